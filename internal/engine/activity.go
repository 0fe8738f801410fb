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
	// Inserted counts the rows added, unless frozen, and Dead the versions left
	// behind, both since the last vacuum. Changed counts the rows inserted, updated or
	// deleted since the last analysis.
	Inserted, Dead, Changed int64

	stored *table.Stored
}

// activities has an entry for each table with a count above zero, temporary ones apart.
type activities struct {
	mu     sync.Mutex
	tables map[catalog.OID]Activity
	// touched has the tables that autovacuum has yet to look at.
	touched map[catalog.OID]struct{}
}

func newActivities() activities {
	return activities{tables: map[catalog.OID]Activity{}, touched: map[catalog.OID]struct{}{}}
}

// Activity returns the counts of the tables that have any.
func (e *Engine) Activity() []Activity {
	e.activities.mu.Lock()
	defer e.activities.mu.Unlock()
	return slices.Collect(maps.Values(e.activities.tables))
}

// ActivityOf returns the counts of one table, and whether any are kept for it.
func (e *Engine) ActivityOf(id catalog.OID) (_ Activity, kept bool) {
	g := e.generations.newest(id)
	if g == nil || g.temporary {
		return Activity{}, false
	}
	if a := e.activities.of(id); a.stored == g.stored.Load() {
		return a, true
	}
	return Activity{}, true
}

func (s *activities) of(id catalog.OID) Activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tables[id]
}

// deduct takes away counts that a vacuum or an analysis has dealt with.
func (s *activities) deduct(id catalog.OID, done Activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.tables[id]
	a.Inserted, a.Dead, a.Changed = max(a.Inserted-done.Inserted, 0), max(a.Dead-done.Dead, 0), max(a.Changed-done.Changed, 0)
	if a.Inserted+a.Dead+a.Changed == 0 {
		delete(s.tables, id)
	} else {
		s.tables[id] = a
	}
}

// assume raises the counts of a generation to at least those given.
func (s *activities) assume(id catalog.OID, least Activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.tables[id]; a.stored == least.stored {
		least.Inserted, least.Dead, least.Changed = a.Inserted, max(a.Dead, least.Dead), max(a.Changed, least.Changed)
	}
	s.tables[id], s.touched[id] = least, struct{}{}
}

func (s *activities) touch(id catalog.OID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.touched[id] = struct{}{}
}

func (s *activities) takeTouched() []catalog.OID {
	s.mu.Lock()
	touched := s.touched
	s.touched = map[catalog.OID]struct{}{}
	s.mu.Unlock()
	return slices.Sorted(maps.Keys(touched))
}

// record adds what a transaction has done, while it still has its table locks.
func (e *Engine) record(tallies []table.Tally, committed bool) {
	if len(tallies) == 0 {
		return
	}
	defer e.autovacuum.wake()
	e.activities.mu.Lock()
	defer e.activities.mu.Unlock()
	for _, n := range tallies {
		if g := e.generations.newest(n.Table); g == nil || g.temporary || g.stored.Load() != n.Stored {
			continue
		}
		a := e.activities.tables[n.Table]
		if a.stored != n.Stored {
			a = Activity{stored: n.Stored}
		}
		a.add(n, committed && !n.Undone)
		e.activities.tables[n.Table], e.activities.touched[n.Table] = a, struct{}{}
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
	// Pruning may remove the predecessor in a chain, but not its large values.
	a.Dead += n.Updated + n.Deleted
	a.Changed += n.Inserted + n.Updated + n.Deleted
}

// forget drops the counts of generations that are being deleted.
func (s *activities) forget(gone []*generation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range gone {
		if s.tables[g.relation].stored == g.stored.Load() {
			delete(s.tables, g.relation)
			delete(s.touched, g.relation)
		}
	}
}
