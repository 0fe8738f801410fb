package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/internal/work"
)

// survey makes up counts for the next few tables that were found on disk.
func (a *autovacuum) survey(ctx context.Context) error {
	n := min(len(a.unsurveyed), surveyTables)
	var errs []error
	for _, id := range a.unsurveyed[:n] {
		if err := work.Err(ctx); err != nil {
			return err
		}
		errs = append(errs, a.visit(ctx, id, a.guessActivity))
	}
	if a.unsurveyed = a.unsurveyed[n:]; len(a.unsurveyed) > 0 {
		a.wake()
	}
	return errors.Join(errs...)
}

// guessActivity takes every page that is not all-visible to be full of dead rows.
func (a *autovacuum) guessActivity(ctx context.Context, t *Txn, rel *catalog.Relation) error {
	// deadPerUnit stands in for the density of a table that has few rows left.
	const deadPerUnit = 100
	e := a.engine
	a.sampling.Lock()
	defer a.sampling.Unlock()
	return t.inspect(rel, func(g *generation) error {
		if rows, large := g.files(e.store).Size(); rows+large < surveyBytes {
			return nil
		}
		stored, err := g.openStored(e, rel)
		if err != nil {
			return err
		}
		s, err := stored.Table.Summary(ctx)
		if err == nil && g.madeBy == 0 {
			dead := (s.Units - s.AllVisible) * max(s.Rows/max(s.Units, 1), deadPerUnit)
			e.activities.assume(rel.OID, Activity{Dead: dead, Changed: s.Rows, stored: stored})
		}
		return err
	})
}

// touchOld finds the tables that hold the horizon back, and reports whether one of the
// catalog's does. All databases have one horizon, so it wakes the idle ones that are to blame.
func (a *autovacuum) touchOld() (catalogIsOld bool) {
	e := a.engine
	if next := e.store.NextWriteID(); e.store.FrozenID()+freezeAge > next {
		return false
	}
	holding := e.store.HoldingBack()
	if len(holding) == 0 {
		return false
	}
	for _, g := range e.generations.among(holding) {
		e.activities.touch(g.relation)
	}
	overdue := func(g *generation) bool {
		oldest := e.store.OldestAborted(g.Generation)
		return oldest != 0 && oldest+freezeAge <= e.store.NextWriteID()
	}
	for _, other := range e.Databases() {
		if other != e && (slices.ContainsFunc(holding, other.holdsCatalog) || slices.ContainsFunc(other.generations.among(holding), overdue)) {
			other.autovacuum.wake()
		}
	}
	return slices.ContainsFunc(holding, e.holdsCatalog)
}

func (e *Engine) holdsCatalog(generation uint64) bool { return systable.Owns(generation - e.base) }

// among returns the newest generations of permanent relations that have some numbers,
// which are sorted.
func (s *generations) among(numbers []uint64) (found []*generation) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, list := range s.lists {
		g := list[len(list)-1]
		if _, ok := slices.BinarySearch(numbers, g.Generation); ok && !g.temporary {
			found = append(found, g)
		}
	}
	return found
}
