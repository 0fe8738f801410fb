// Package table is the one path by which the rows of a table change. It enforces
// the rules of SQL on each batch, hands the batch to the access method in the form
// in which it came, so that stored data can pass through undecoded, and keeps the
// indexes in step.
//
// A row goes through these steps: its predecessor is locked, generated columns are
// computed, NOT NULL and check constraints are tested, the method stores it, the
// indexes take it, and its keys join the work that is due at the end of the
// statement. Since every update and delete locks first, a method never waits.
//
// Foreign keys and deferrable unique keys are remembered by value, not by row. A
// check asks whether some key is in breach now, so it does not matter what has
// become of the row that called for it.
//
// BEFORE ROW and INSTEAD OF triggers come after the lock, and take rows one at a time.
// For AFTER triggers, whole batches are copied to a log, which spills and which is also
// the transition tables. They fire at the end of the statement, after its checks.
//
// A [Sieve] finds all the faulty rows of a batch and stores the rest.
//
// Lock order: Statement.serial, reservations.gate, the method's own locks, then writer.mu or Watch.mu.
// Nothing but Statement.serial is held while waiting for another transaction.
package table

import (
	"context"
	"sync/atomic"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/storage/ssi"
	"github.com/barge/barge/tableam"
)

// Database is the engine, as one transaction sees it.
type Database interface {
	// Relation locks a relation. It returns nil if there is none.
	Relation(ctx context.Context, id catalog.OID, mode lock.Mode) (*catalog.Relation, error)
	// Namespace returns the name of a schema.
	Namespace(id catalog.OID) string
	// Open returns the present generation of a locked table. It fails with 40001 if
	// the snapshot reads an older one.
	Open(rel *catalog.Relation, snapshot tableam.Snapshot) (*Stored, error)
	// OpenIndex returns the generation of an index that writers maintain.
	OpenIndex(ix *catalog.Relation) (*index.Index, error)
	// ReadIndex returns one that a snapshot can use, if there is any.
	ReadIndex(rel, ix *catalog.Relation, snapshot tableam.Snapshot) (*index.Index, bool)

	// Snapshot is what a statement would see, and Latest is that under READ COMMITTED.
	Snapshot() *host.Snapshot
	Latest() *host.Snapshot
	NewWrite() (tableam.Write, error)
	// Repeatable reports whether the isolation level is above READ COMMITTED.
	Repeatable() bool
	// Serializable is nil unless reads and writes must be reported.
	Serializable() *ssi.Txn
	// Backend counts the searches for keys.
	Backend() *activity.Backend
}

// Stored is one generation of a table, with what its writers share.
type Stored struct {
	Table    tableam.Table
	locks    rowlock.Table
	shape    atomic.Pointer[shape]
	reserved reservations
}

// NewStored wraps the table that a method has opened on s.
func NewStored(t tableam.Table, s tableam.Storage) *Stored {
	return &Stored{Table: t, locks: rowlock.Table{Status: s.Status}}
}

func (s *Stored) status(id tableam.WriteID) tableam.Status { return s.locks.Status(id) }

func (s *Stored) shapeOf(rel *catalog.Relation) *shape {
	sh := s.shape.Load()
	if sh == nil || sh.rel != rel {
		sh = newShape(rel)
		s.shape.Store(sh)
	}
	return sh
}

// RowError is an error caused by one row of a batch.
type RowError struct {
	// Row is the position in the batch's vectors.
	Row int
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }

// Unwrap returns the error with its SQLSTATE.
func (e *RowError) Unwrap() error { return e.Err }
