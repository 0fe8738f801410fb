package table

import (
	"context"
	"maps"
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/rowlock"
)

// Txn is what the write path keeps for one transaction: its row locks, its
// deferred checks and a tally of its changes. It is for one goroutine at a time.
type Txn struct {
	db   Database
	rows rowlock.Owner
	// pin keeps the versions under KeyShare locks, which others may replace, from
	// being pruned. Their ids would pass to other rows with the locks still on them.
	pin *host.Snapshot

	// deferred is only appended to or replaced, since marks share it.
	deferred []*check
	timing   timing
	// last has the options of the latest statement that deferred a check.
	last Options

	tallies []Tally
	// sealed counts the tallies from before the last savepoint.
	sealed int
	// endings counts the calls that have ended row versions.
	endings int64
	// statements has those that are open and have a table open.
	statements []*Statement
}

// timing is what SET CONSTRAINTS has said. It is immutable.
type timing struct {
	hasAll, all bool
	named       map[catalog.OID]bool
}

func (t timing) defers(c *catalog.Constraint) bool {
	if deferred, ok := t.named[c.OID]; ok {
		return c.Deferrable && deferred
	}
	if t.hasAll {
		return c.Deferrable && t.all
	}
	return c.InitiallyDeferred
}

// Tally counts changes to one table.
type Tally struct {
	Table  catalog.OID
	Stored *Stored

	Inserted, Updated, Deleted int64
	// Frozen says that the rows were inserted frozen, and Undone that all was rolled
	// back to a savepoint.
	Frozen, Undone bool
}

// NewTxn returns the state of a transaction that waits as locks.
func NewTxn(db Database, locks *lock.Owner) *Txn {
	return &Txn{db: db, rows: rowlock.Owner{Locks: locks}}
}

// tally returns where to count changes. It is valid until the next call.
func (t *Txn) tally(to *target) *Tally {
	const recent = 8
	for i := len(t.tallies) - 1; i >= max(t.sealed, len(t.tallies)-recent); i-- {
		if t.tallies[i].Stored == to.stored && !t.tallies[i].Frozen {
			return &t.tallies[i]
		}
	}
	t.tallies = append(slices.Grow(t.tallies, 4), Tally{Table: to.rel.OID, Stored: to.stored})
	return &t.tallies[len(t.tallies)-1]
}

// HasChanged reports whether the transaction has changed rows of a table.
func (t *Txn) HasChanged(table catalog.OID) bool {
	return slices.ContainsFunc(t.tallies, func(n Tally) bool { return n.Table == table && !n.Undone })
}

// InUse reports whether an open statement is locking or changing rows of a table.
func (t *Txn) InUse(table catalog.OID) bool {
	return slices.ContainsFunc(t.statements, func(s *Statement) bool { return slices.Contains(s.tables, table) })
}

// Mark is the state of a Txn at a savepoint. The zero value is its start.
type Mark struct {
	rows     rowlock.Mark
	deferred []*check
	timing   timing
	tallies  int
}

// Mark returns the present state.
func (t *Txn) Mark() Mark {
	t.sealed = len(t.tallies)
	return Mark{t.rows.Mark(), t.deferred, t.timing, t.sealed}
}

// RollbackTo goes back to a mark. The writes since then must have been aborted.
func (t *Txn) RollbackTo(m Mark) {
	t.rows.ReleaseSince(m.rows)
	t.deferred, t.timing, t.sealed = m.deferred, m.timing, len(t.tallies)
	for i := m.tallies; i < len(t.tallies); i++ {
		t.tallies[i].Undone = true
	}
}

// End releases the row locks, once the commit or abort is visible, and returns
// what the transaction has done.
func (t *Txn) End() []Tally {
	t.rows.ReleaseSince(rowlock.Mark{})
	if t.pin != nil {
		t.pin.Release()
	}
	return t.tallies
}

// HasPendingChecks reports whether changes to a table have left work to do.
func (t *Txn) HasPendingChecks(table catalog.OID) bool {
	return slices.ContainsFunc(t.deferred, func(c *check) bool { return c.origin() == table })
}

// CheckDeferred runs every deferred check.
func (t *Txn) CheckDeferred(ctx context.Context) error {
	t.timing = timing{hasAll: true}
	return t.runDue(ctx)
}

// SetConstraints sets when all constraints, or some, are checked, and runs the
// checks that this makes due.
func (t *Txn) SetConstraints(ctx context.Context, all bool, constraints []catalog.OID, deferred bool) error {
	if all {
		t.timing = timing{hasAll: true, all: deferred}
	} else {
		named := map[catalog.OID]bool{}
		maps.Copy(named, t.timing.named)
		for _, id := range constraints {
			named[id] = deferred
		}
		t.timing.named = named
	}
	return t.runDue(ctx)
}

func (t *Txn) runDue(ctx context.Context) error {
	if len(t.deferred) == 0 {
		return nil
	}
	snapshot := t.db.Snapshot()
	defer snapshot.Release()
	s := t.follower(t.last, snapshot)
	defer s.Close()
	s.queue, t.deferred = slices.Clone(t.deferred), nil
	return s.Finish(ctx)
}
