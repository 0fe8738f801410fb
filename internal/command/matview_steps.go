package command

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/maintain"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// refreshSteps implements maintain.Runner. Each step is a statement of its own.
type refreshSteps struct {
	// x has the snapshot from before the first step.
	x *execution
	// last is nil unless changes are being applied.
	last     *engine.Baseline
	standIns standIns
	scratch  []*engine.Scratch
	// readClock is set once a text such as 'today' has been cast to a date.
	readClock atomic.Bool
}

func newRefreshSteps(x *execution) *refreshSteps { return &refreshSteps{x: x, standIns: standIns{}} }

func (r *refreshSteps) close() {
	for _, s := range r.scratch {
		_ = s.Drop() // What stays behind is removed at the next start.
	}
}

// A refreshStep is one query, ready to run.
type refreshStep struct {
	*execution
	env  *exec.Env
	plan *plan.Plan
}

func (r *refreshSteps) run(ctx context.Context, q *ir.Query, body func(refreshStep) error) error {
	snapshot := r.x.Txn.Prolong(r.x.snapshot.(*host.Snapshot))
	defer snapshot.Release()
	x := r.x.running(r.x.binding.Bound, snapshot)
	defer x.close()
	env, style := x.env(ctx), *x.Settings.Style
	style.Now = func() int64 {
		r.readClock.Store(true)
		return x.Settings.Style.Now()
	}
	env.Context.Style = &style
	r.standIns.serve(env)
	p, err := plan.Query(q, standInTables{x.estimator(ctx), r.standIns})
	if err != nil {
		return err
	}
	if err := body(refreshStep{x, env, p}); err != nil {
		return err
	}
	return x.finishWriting(ctx)
}

func (r *refreshSteps) Scratch(columns []tableam.Column) (*catalog.Relation, error) {
	s, err := r.x.Txn.Engine().NewScratch()
	if err != nil {
		return nil, err
	}
	r.scratch = append(r.scratch, s)
	rel := &catalog.Relation{Name: "changes", Kind: catalog.StateTable, Schema: &tableam.Schema{Columns: columns}}
	r.standIns[rel] = &standIn{Table: s.Table}
	return rel, nil
}

func (r *refreshSteps) Insert(ctx context.Context, into *catalog.Relation, q *ir.Query) (rows int64, err error) {
	scratch := r.standIns[into]
	if scratch == nil {
		return r.load(ctx, into, q, engine.InsertOptions{})
	}
	err = r.run(ctx, q, func(s refreshStep) error {
		write, err := s.write()
		if err != nil {
			return err
		}
		w, err := scratch.Insert(ctx, tableam.WriteOptions{Schema: into.Schema, Write: write, Compression: tableam.LZ4})
		if err != nil {
			return err
		}
		defer w.Abort()
		if err := exec.Write(ctx, s.env, s.plan, w); err != nil {
			return err
		}
		stats, err := w.Finish(ctx)
		rows = stats.Rows
		return err
	})
	scratch.rows += rows
	return rows, err
}

func (r *refreshSteps) Replace(ctx context.Context, into *catalog.Relation, q *ir.Query) (rows int64, err error) {
	return r.load(ctx, into, q, engine.InsertOptions{Replace: true})
}

func (r *refreshSteps) load(ctx context.Context, into *catalog.Relation, q *ir.Query, o engine.InsertOptions) (rows int64, err error) {
	// An empty generation takes its first rows in place, or its readers would find it replaced.
	o.Flushes = !o.Replace
	err = r.run(ctx, q, func(s refreshStep) (err error) {
		rows, err = s.insert(ctx, into, s.env, o, func(w tableam.Writer) error { return exec.Write(ctx, s.env, s.plan, w) })
		return err
	})
	return rows, err
}

func (r *refreshSteps) Delete(ctx context.Context, from *catalog.Relation, ids *ir.Query) (rows int64, err error) {
	err = r.run(ctx, ids, func(s refreshStep) error {
		changer, err := s.Changer(ctx, from)
		if err != nil {
			return err
		}
		var batch []tableam.RowID
		return exec.Stream(ctx, s.env, s.plan, func(b *vector.Batch) error {
			batch = batch[:0]
			for _, id := range b.Columns[0].Words {
				batch = append(batch, tableam.RowID(id))
			}
			rows += int64(len(batch))
			return deleteRows(ctx, changer, from, batch)
		})
	})
	return rows, err
}

// deleteRows is for a relation that has no dropped column, and no other writer.
func deleteRows(ctx context.Context, changer *table.Changer, rel *catalog.Relation, ids []tableam.RowID) error {
	old := &vector.Batch{Columns: make([]*vector.Vector, len(rel.Schema.Columns)), Rows: len(ids)}
	if needed := changer.NeedsOld(); len(needed) != 0 {
		values, err := changer.Fetch(ctx, ids, needed)
		if err != nil {
			return err
		}
		for i, column := range needed {
			old.Columns[column] = values[i]
		}
	}
	outcomes, err := changer.Delete(ctx, ids, old)
	if err == nil && slices.ContainsFunc(outcomes, func(o tableam.Outcome) bool { return o.Result != tableam.Done }) {
		return pgerr.Internal(`a row of "%s" was changed during its refresh`, rel.Name)
	}
	return err
}

func (r *refreshSteps) Integers(ctx context.Context, q *ir.Query) (values []int64, err error) {
	err = r.run(ctx, q, func(s refreshStep) error {
		return exec.Stream(ctx, s.env, s.plan, func(b *vector.Batch) error {
			for _, v := range b.Columns {
				values = append(values, v.Words[0])
			}
			return nil
		})
	})
	return values, err
}

// Compare takes a state table's changes to be those of this refresh.
func (r *refreshSteps) Compare(ctx context.Context, rel *catalog.Relation) (*maintain.Changes, error) {
	t, since := r.x.Txn, tableam.Comparison{Base: r.x.snapshot, Agreed: r.last.Agreed}
	snapshot := t.Prolong(r.x.snapshot.(*host.Snapshot))
	defer snapshot.Release()
	rows, err := t.Read(rel, snapshot)
	if err != nil {
		return nil, err
	}
	if !rel.IsState() {
		// Finding no change is a read as well.
		if reads := t.Serializable(); reads != nil {
			err = reads.ReadTable(rel.OID)
		}
		if since.Base = r.last.Snapshot; err != nil || !r.last.Changed(rel) {
			return nil, err
		}
	}
	comparer, ok := rows.(tableam.Comparer)
	if !ok {
		return nil, maintain.Declined(pgerr.From(maintain.RefuseMethod(rel)).Message)
	}
	return r.standIns.compare(ctx, comparison{rel, comparer, since, snapshot, t.EstimateRows(ctx, rel), r.last.CanUse})
}
