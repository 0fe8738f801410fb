package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/table"
)

// Activity counts the changes to the present generation of a table.
type Activity struct {
	Table catalog.OID
	// Inserted counts the rows added, unless frozen, and Dead the versions left for a
	// vacuum to remove, both since the last one. Changed counts the rows inserted,
	// updated or deleted since the last analysis.
	Inserted, Dead, Changed int64

	stored *table.Stored
}

// activities has an entry for each table with a count above zero.
type activities struct {
	mu     sync.Mutex
	tables map[catalog.OID]Activity
}

// Activity returns the counts of the tables that have any, temporary ones apart.
func (e *Engine) Activity() []Activity {
	e.activities.mu.Lock()
	defer e.activities.mu.Unlock()
	return slices.Collect(maps.Values(e.activities.tables))
}

// DeductActivity takes away counts that a vacuum or an analysis has dealt with.
func (e *Engine) DeductActivity(done Activity) {
	e.activities.mu.Lock()
	defer e.activities.mu.Unlock()
	a := e.activities.tables[done.Table]
	a.Inserted, a.Dead, a.Changed = max(a.Inserted-done.Inserted, 0), max(a.Dead-done.Dead, 0), max(a.Changed-done.Changed, 0)
	if a.Inserted+a.Dead+a.Changed == 0 {
		delete(e.activities.tables, done.Table)
	} else {
		e.activities.tables[done.Table] = a
	}
}

// record adds what a transaction has done, while it still has its table locks.
func (e *Engine) record(tallies []table.Tally, committed bool) {
	if len(tallies) == 0 {
		return
	}
	e.activities.mu.Lock()
	defer e.activities.mu.Unlock()
	if e.activities.tables == nil {
		e.activities.tables = map[catalog.OID]Activity{}
	}
	for _, n := range tallies {
		if g := e.generations.last(n.Table); g == nil || g.temporary || g.stored.Load() != n.Stored {
			continue
		}
		a := e.activities.tables[n.Table]
		if a.stored != n.Stored {
			a = Activity{Table: n.Table, stored: n.Stored}
		}
		a.add(n, committed && !n.Undone)
		e.activities.tables[n.Table] = a
	}
}

func (a *Activity) add(n table.Tally, committed bool) {
	if !committed {
		a.Dead += n.Inserted + n.Updated
		return
	}
	if !n.Frozen {
		a.Inserted += n.Inserted
	}
	a.Dead += n.Updated - n.Chained + n.Deleted
	a.Changed += n.Inserted + n.Updated + n.Deleted
}

// forget drops the counts of generations that are being deleted.
func (s *activities) forget(gone []*generation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range gone {
		if s.tables[g.relation].stored == g.stored.Load() {
			delete(s.tables, g.relation)
		}
	}
}
