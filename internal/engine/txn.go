package engine

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Txn is a transaction. Unless a method says otherwise, it is for one goroutine
// at a time. The relations given to its methods must be locked by it.
type Txn struct {
	conn    *Conn
	storage *host.Txn
	schema  catalog.Txn
	isolation
	firstWrite, lastWrite tableam.WriteID
	savepoints            []savepoint
	// made has every generation that the transaction has begun, and newest the
	// last that it has listed for each relation.
	made   []*generation
	newest map[catalog.OID]*generation
	// recorded has the versions that it has added to the records of views, in order.
	recorded []*record
	// refreshing is the innermost refresh that is under way, or nil.
	refreshing atomic.Pointer[Refreshing]
	// writers has the writers that are open, the innermost statement's last.
	writers []*writer
	// reshaping has the former descriptors of the tables that are being reshaped.
	reshaping []*catalog.Relation
	// changes is nil until the transaction first comes to the write path.
	changes *table.Txn
}

// Engine returns the database.
func (t *Txn) Engine() *Engine { return t.conn.engine }

// Scope returns the catalog under a search path, with the means to change it.
func (t *Txn) Scope(searchPath []string) *catalog.Scope {
	return &catalog.Scope{Txn: &t.schema, Path: searchPath}
}

// NewWrite returns the write id of a statement.
func (t *Txn) NewWrite() (tableam.Write, error) {
	if t.ended() {
		return nil, errEnded()
	}
	w, err := t.storage.NewWrite(t.waitForWrite)
	if err != nil {
		return nil, err
	}
	if t.lastWrite = w.ID(); t.firstWrite == tableam.NoID {
		t.setID(t.lastWrite)
	}
	return w, nil
}

// ID returns the number by which users know the transaction: its first write id,
// or NoID if it has none yet.
func (t *Txn) ID() tableam.WriteID { return t.firstWrite }

func (t *Txn) setID(id tableam.WriteID) {
	t.firstWrite = id
	t.conn.backend.Update(func(s *activity.Status) { s.WriteID = uint64(id) })
}

func (t *Txn) ended() bool { return t.conn.current != t }

func errEnded() error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "the transaction has already ended")
}

// Commit makes the transaction's work durable and visible. If it fails, the
// transaction has ended all the same.
func (t *Txn) Commit() error { return t.commitKeeping(nil) }

// CommitAndContinue runs the deferred checks and commits. The same Txn then goes
// on as a new transaction at READ COMMITTED, which has its locks on keep. If the
// commit fails it has ended.
func (t *Txn) CommitAndContinue(ctx context.Context, keep ...catalog.OID) error {
	if err := t.CheckDeferred(ctx); err != nil {
		return err
	}
	tags := make([]lock.Tag, len(keep))
	for i, id := range keep {
		tags[i] = catalog.LockTag(id)
	}
	if err := t.commitKeeping(tags); err != nil {
		return err
	}
	t.conn.start(t)
	t.setID(tableam.NoID)
	return nil
}

func (t *Txn) commitKeeping(keep []lock.Tag) error {
	if t.ended() {
		return errEnded()
	}
	if t.conn.mailbox.Pending() {
		return t.conn.mailbox.Commit(func() error { return t.commitAndEnd(keep) })
	}
	return t.commitAndEnd(keep)
}

func (t *Txn) commitAndEnd(keep []lock.Tag) error {
	if err := work.Protect(t.commit); err != nil {
		t.Abort()
		return err
	}
	t.end(true, keep)
	return nil
}

func (t *Txn) commit() error {
	t.storage.Statement = nil // a commit is not cancelled
	if err := t.applyOnCommit(); err != nil {
		return err
	}
	changes, shared := t.schema.Changes(), t.schema.SharedChanges()
	if err := t.prepareSerializable(changes); err != nil {
		return err
	}
	if len(changes) == 0 && len(shared) == 0 && len(t.made) == 0 && len(t.recorded) == 0 {
		return t.storage.Commit()
	}
	t.disuseIncomplete(changes)
	if err := t.lapseOvertaken(); err != nil {
		return err
	}
	e := t.Engine()
	w, err := t.NewWrite()
	if err != nil {
		return err
	}
	if t.frees(changes, shared) {
		defer t.storage.Freeing(w)()
	}
	stored, err := e.write(w, t.storedChanges(changes))
	if err != nil {
		return err
	}
	storedShared, err := e.first.write(w, storedSharedChanges(shared))
	if err != nil {
		return err
	}
	visible := func() bool { return e.store.Status(w.ID()) == tableam.Committed }
	if err := t.schema.Commit(t.storage.Commit, visible); err != nil {
		return err
	}
	made := t.made
	t.made = nil // from here on, not even a panic may discard them
	t.commitRecords(changes)
	stored()
	storedShared()
	e.schedule.follow(t.conn, changes)
	e.reaper.retire(t.obsolete(changes, made), w.ID())
	return nil
}

// frees reports whether the transaction drops something, or replaces storage that was
// there before it. A full disk must not refuse its commit.
func (t *Txn) frees(changes, shared []catalog.Change) bool {
	for relation := range t.newest {
		if list := t.Engine().generations.of(relation); len(list) > 1 && list[0].madeBy != t.storage.ID() {
			return true
		}
	}
	drops := func(c catalog.Change) bool { return c.Old != nil && c.New == nil }
	return slices.ContainsFunc(changes, drops) || slices.ContainsFunc(shared, drops)
}

// write is systable.Tables.Write, for a database that may have no such tables.
func (e *Engine) write(w tableam.Write, changes []systable.Change) (committed func(), err error) {
	if e.tables == nil || len(changes) == 0 {
		return func() {}, nil
	}
	if err := e.storeInitial(); err != nil {
		return nil, err
	}
	e.autovacuum.catalogChanged(len(changes))
	return e.tables.Write(context.Background(), w, changes)
}

func storedSharedChanges(changes []catalog.Change) (stored []systable.Change) {
	for _, c := range changes {
		stored = append(stored, systable.Change{ID: c.ID, Entry: systable.Entry{Object: c.New}})
	}
	return stored
}

// storedChanges returns what the catalog's tables must be told.
func (t *Txn) storedChanges(changes []catalog.Change) []systable.Change {
	if t.Engine().tables == nil {
		return nil
	}
	var stored []systable.Change
	storageOnly := maps.Clone(t.newest)
	for _, c := range changes {
		delete(storageOnly, c.ID)
		if c.Temporary || c.Old == nil && c.New == nil {
			continue
		}
		entry := systable.Entry{Object: c.New}
		if g := t.Engine().generations.newest(c.ID); g != nil {
			entry.Storage = g.Storage
		}
		stored = append(stored, systable.Change{ID: c.ID, Entry: entry})
	}
	for _, id := range slices.Sorted(maps.Keys(storageOnly)) {
		if g := storageOnly[id]; !g.temporary {
			entry := systable.Entry{Object: t.schema.Object(id), Storage: g.Storage}
			stored = append(stored, systable.Change{ID: id, Entry: entry, StorageOnly: true})
		}
	}
	return t.withRecords(stored)
}

// obsolete returns the generations that the commit has replaced or dropped.
func (t *Txn) obsolete(changes []catalog.Change, made []*generation) []*generation {
	all := &t.Engine().generations
	var found []*generation
	for _, c := range changes {
		if c.New == nil {
			found = append(found, all.of(c.ID)...)
		}
	}
	for _, g := range made {
		if !g.listed {
			found = append(found, g)
		} else if g == t.newest[g.relation] {
			list := all.of(g.relation)
			found = append(found, list[:len(list)-1]...)
		}
	}
	return found
}

// Abort undoes the transaction. It does nothing if that has ended.
func (t *Txn) Abort() {
	if t.ended() {
		return
	}
	t.rollbackRecords(tableam.NoID)
	t.storage.Abort()
	t.conn.mailbox.RollbackTo(activity.Mark{})
	e := t.Engine()
	for _, g := range t.made {
		e.generations.remove(g)
	}
	t.end(false, nil)
	// After a failed fsync the commit record may yet be on disk, so only recovery
	// can tell which generations are orphans.
	if len(t.made) > 0 && e.store.Err() == nil {
		e.reaper.discard(t.made)
	}
}

func (t *Txn) end(committed bool, keep []lock.Tag) {
	t.conn.current = nil
	t.endIsolation(committed)
	t.endStorage(committed)
	t.conn.locks.ReleaseAll(keep...)
	// A snapshot holds back the deletions of every database.
	for _, database := range t.Engine().Databases() {
		database.reaper.wake()
	}
}
