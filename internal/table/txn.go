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
	deferred []task
	// postponed has the rows of deferred triggers.
	postponed []*series
	timing    timing
	// last has the options of the latest statement that deferred a check.
	last Options

	tallies []Tally
	// sealed counts the tallies from before the last savepoint.
	sealed int
	// endings counts the calls that have ended row versions.
	endings int64
	// statements has those that are open and have a table open.
	statements []*Statement
	// firing has the relations whose triggers are running.
	firing []catalog.OID
}

// timing is what SET CONSTRAINTS has said. It is immutable.
type timing struct {
	hasAll, all bool
	named       map[catalog.OID]bool
}

// defers reports whether a deferrable constraint is deferred.
func (t timing) defers(id catalog.OID, initially bool) bool {
	if deferred, ok := t.named[id]; ok {
		return deferred
	}
	if t.hasAll {
		return t.all
	}
	return initially
}

// Tally counts changes to one table.
type Tally struct {
	Table  catalog.OID
	Stored *Stored

	Inserted, Updated, Deleted int64
	// Chained counts the updates that needed no index entry.
	Chained int64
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
	return slices.Contains(t.firing, table) || slices.ContainsFunc(t.statements, func(s *Statement) bool { return slices.Contains(s.tables, table) })
}

// Mark is the state of a Txn at a savepoint. The zero value is its start.
type Mark struct {
	rows     rowlock.Mark
	deferred []task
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
	for _, r := range t.postponed {
		r.log.close()
	}
	return t.tallies
}

// HasPendingChecks reports whether changes to a table have left work to do.
func (t *Txn) HasPendingChecks(table catalog.OID) bool {
	return slices.ContainsFunc(t.deferred, func(c task) bool { return c.origin() == table })
}

// CheckDeferred runs every deferred check and trigger, and those that they defer in turn.
func (t *Txn) CheckDeferred(ctx context.Context) error {
	for len(t.deferred) > 0 {
		if err := t.runDue(ctx, true); err != nil {
			return err
		}
	}
	return nil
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
	return t.runDue(ctx, false)
}

func (t *Txn) runDue(ctx context.Context, final bool) error {
	if len(t.deferred) == 0 {
		return nil
	}
	snapshot := t.db.Snapshot()
	defer snapshot.Release()
	s := t.follower(t.last, snapshot)
	defer s.Close()
	s.queue, s.final, t.deferred = slices.Clone(t.deferred), final, nil
	return s.Finish(ctx)
}
