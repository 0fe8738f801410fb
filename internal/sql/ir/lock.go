package ir

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
)

// LockTable locks tables, and views with all that they read.
type LockTable struct {
	Tables []catalog.Name
	Mode   lock.Mode
	NoWait bool
}

// Command returns "LOCK TABLE".
func (*LockTable) Command() string { return "LOCK TABLE" }

// Transaction is the transaction that runs a statement, with its connection's locks.
type Transaction interface {
	Locks() *lock.Owner
	// Unlock undoes one Pin, or warns that there was none.
	Unlock(lock.Tag, lock.Mode) bool
	// TransactionID returns 0 if the transaction has not written, unless assign is set.
	TransactionID(assign bool) (int64, error)
}
