package engine

import (
	"slices"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/tableam"
)

// A savepoint is the state of each part of a transaction at one moment.
type savepoint struct {
	lastWrite tableam.WriteID
	schema    catalog.Savepoint
	storage   storageMark
	locks     lock.Mark
	mail      activity.Mark
}

// Savepoint adds a savepoint. They are numbered from 0, the outermost first.
func (t *Txn) Savepoint() {
	t.savepoints = append(t.savepoints, savepoint{t.lastWrite, t.schema.Savepoint(), t.markStorage(), t.conn.locks.Mark(), t.conn.mailbox.Mark()})
}

// Release forgets a savepoint and the later ones, and keeps what was done since.
func (t *Txn) Release(number int) {
	t.savepoints = slices.Delete(t.savepoints, number, len(t.savepoints))
}

// RollbackTo undoes everything since a savepoint, which stays. Writes are aborted
// before locks are released, so that whoever wakes finds them gone.
func (t *Txn) RollbackTo(number int) {
	t.Release(number + 1)
	s := t.savepoints[number]
	t.rollbackRecords(s.lastWrite)
	if t.lastWrite > s.lastWrite {
		t.storage.AbortFrom(s.lastWrite + 1)
	}
	t.rollbackStorage(s.storage)
	t.schema.RollbackTo(s.schema)
	t.conn.mailbox.RollbackTo(s.mail)
	t.conn.locks.ReleaseSince(s.locks)
}

// sinceSavepoint reports whether one of the transaction's writes came after every
// savepoint that it has.
func (t *Txn) sinceSavepoint(id tableam.WriteID) bool {
	return len(t.savepoints) == 0 || id > t.savepoints[len(t.savepoints)-1].lastWrite
}
