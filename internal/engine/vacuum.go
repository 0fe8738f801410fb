package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/tableam"
)

// VacuumOptions says how to vacuum.
type VacuumOptions struct {
	Freeze bool
	// Truncate says whether files may be shortened. Nil leaves that to the table's option.
	Truncate *bool
	// SkipRows and SkipLarge leave out the rows with their indexes, and the large values.
	SkipRows, SkipLarge bool
	// Retention is how long a bookmark may hold the table. Nil means Options.Retention.
	Retention *time.Duration
}

// VacuumReport is what a vacuum has done.
type VacuumReport struct {
	tableam.VacuumStats
	// IndexScans counts the passes over the indexes.
	IndexScans int
	// HeldBy names the incremental views that dead rows may have been kept for, and Lapsed those
	// that have lost their hold on the table.
	HeldBy, Lapsed []string
}

// Vacuum removes from a table and its indexes what no snapshot can see. The table
// is locked in ShareUpdateExclusive mode or above, by a transaction that has not
// written.
func (t *Txn) Vacuum(ctx context.Context, rel *catalog.Relation, o VacuumOptions) (r VacuumReport, err error) {
	e := t.Engine()
	g := e.generations.newest(rel.OID)
	if g == nil {
		return r, errNoStorage(rel)
	}
	stored, err := g.open(e, rel)
	if err != nil {
		return r, err
	}
	lapsed, err := e.lapseOld(g, *cmp.Or(o.Retention, &e.retention))
	if err != nil {
		return r, err
	}
	r.Lapsed = t.viewNames(lapsed)
	holders := e.holders(g)
	e.autovacuum.outwait()
	before, began := e.activities.of(rel.OID), activity.Now()
	r.VacuumStats, err = o.run(ctx, g.files(e.store), stored, rel.Schema, func(dead *tableam.RowSet) error {
		r.IndexScans += min(len(rel.Indexes), 1)
		return e.forget(ctx, rel, g, dead)
	})
	if err != nil || o.SkipRows {
		return r, err
	}
	if t.done(rel, activity.ManualVacuum, activity.AutomaticVacuum, began); g.temporary {
		return r, nil
	}
	e.activities.deduct(rel.OID, Activity{Inserted: before.Inserted, Dead: max(before.Dead-r.Kept, 0)})
	switch {
	case r.Kept == 0:
		e.autovacuum.unpark(rel.OID)
	case len(holders) == 0:
		// The snapshot in the way may end with no further change to the table.
		e.autovacuum.revisit(rel.OID)
	default:
		e.autovacuum.park(rel.OID, g, min(r.Kept, before.Dead), holders)
		views := make([]catalog.OID, len(holders))
		for i, h := range holders {
			views[i] = h.view
		}
		r.HeldBy = t.viewNames(views)
	}
	return r, nil
}

// forget removes rows from the indexes of one generation of a table.
func (e *Engine) forget(ctx context.Context, rel *catalog.Relation, rows *generation, dead *tableam.RowSet) error {
	for _, ix := range rel.Indexes {
		list := e.generations.of(ix.OID)
		if len(list) == 0 {
			return errNoStorage(ix)
		}
		if err := list[len(list)-1].openIndex(e, ix).Vacuum(ctx, dead); err != nil {
			return err
		}
		if len(list) > 1 {
			if err := e.forgetInReplaced(ctx, ix, rows, dead); err != nil {
				return err
			}
		}
	}
	return nil
}

// forgetInReplaced serves the snapshots from before a REINDEX, whose entries must not
// outlive the ids that they hold.
func (e *Engine) forgetInReplaced(ctx context.Context, ix *catalog.Relation, rows *generation, dead *tableam.RowSet) error {
	e.reaper.deleting.Lock()
	defer e.reaper.deleting.Unlock()
	list := e.generations.of(ix.OID)
	for _, g := range list[:len(list)-1] {
		if g.indexes(rows) {
			if err := g.openIndex(e, ix).Vacuum(ctx, dead); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o VacuumOptions) run(ctx context.Context, files *host.Generation, t tableam.Table, schema *tableam.Schema,
	forget func(*tableam.RowSet) error,
) (stats tableam.VacuumStats, err error) {
	truncate := tableOptions(schema.Options).flag("vacuum_truncate")
	if o.Truncate != nil {
		truncate = *o.Truncate
	}
	defer files.KeepAborted()()
	done := files.BeginVacuum()
	if !o.SkipRows {
		stats, err = t.Vacuum(ctx, tableam.VacuumOptions{Schema: schema, Freeze: o.Freeze, KeepSize: !truncate, Forget: forget})
	}
	if err == nil && !o.SkipLarge {
		err = files.VacuumLarge(ctx)
	}
	if err == nil && !o.SkipRows && !o.SkipLarge {
		err = done()
	}
	if err != nil {
		return stats, err
	}
	return stats, files.Reclaim()
}

// VacuumCatalog vacuums the tables that the catalog is stored in.
func (e *Engine) VacuumCatalog(ctx context.Context, o VacuumOptions) error {
	if e.tables == nil {
		return nil
	}
	return e.tables.Maintain(func(generation uint64, t tableam.Table, schema *tableam.Schema) error {
		_, err := o.run(ctx, e.store.Generation(e.base+generation, false), t, schema, func(*tableam.RowSet) error { return nil })
		return err
	})
}

// Reap returns once the replaced generations that no snapshot needs have been deleted.
func (e *Engine) Reap() error {
	e.autovacuum.outwait()
	return e.reaper.reap()
}
