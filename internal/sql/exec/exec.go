// Package exec runs plans, a batch at a time and in parallel.
//
// A plan is cut into pipelines at the operators that must see all their input:
// sorts, aggregates and the build side of joins. A pipeline is a stream of
// numbered morsels. Each worker builds its own copy of the pipeline's operators,
// claims morsels in rising order and pushes their batches through to the sink.
// The morsel numbers carry the order of the rows, so no worker waits for another
// to keep it. A pipeline of one morsel runs on the caller's goroutine.
//
// Operators pass stored columns on untouched, and decode only those they read.
//
// Each lock guards one structure that workers share. That of a WITH query's rows, and that of
// work which is done once for all workers, are held while a subplan runs, so they nest as
// the plans do. The others come after those, and are never held while rows are pushed on.
package exec

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/storage/ssi"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Env is what a plan runs against. It does not change while the plan runs.
type Env struct {
	// Context is given to functions, with each worker's own Ctx.
	Context  ir.Context
	Snapshot tableam.Snapshot
	// Table opens a relation as the snapshot sees it.
	Table func(*catalog.Relation, tableam.Snapshot) (tableam.Table, error)
	// Index opens an index of a table, if the snapshot can use it.
	Index func(table, index *catalog.Relation, s tableam.Snapshot) (*index.Index, bool)
	// Reads is told what a serializable transaction reads, and is otherwise nil.
	Reads *ssi.Txn
	// Backend counts the scans.
	Backend *activity.Backend
	// CTEs has the rows of each WITH query that has run.
	CTEs      map[*ir.CTE]*Held
	Statement Statement
	// Firing has the transition tables, if the plan is part of a trigger with any.
	Firing *table.Firing
	// Params has one row for each parameter.
	Params []*vector.Vector
	// RowByRow sends each row on to the sink before a SQL function is called for
	// the next, for functions that could tell the difference.
	RowByRow bool

	Workers  int
	Budget   *mem.Budget
	TempFile func() (vfs.File, error)
	// BatchRows, unless zero, cuts the batches out of every node to so many rows. Tests
	// use it to carry small inputs across the ends of batches.
	BatchRows int
	// Profile, if set, collects what each node did.
	Profile *Profile
}

// Statement is what a plan is part of.
type Statement interface {
	// Changer locks and changes the rows of a table.
	Changer(context.Context, *catalog.Relation) (*table.Changer, error)
	// CurrentRow returns the id in a table of the row that a cursor is on.
	CurrentRow(ctx context.Context, cursor string, table *catalog.Relation) (tableam.RowID, error)
	// Call runs a user's function. It appends the function's value, or all those of its set, to out. Each
	// argument has one row.
	Call(ctx context.Context, f *catalog.Function, args []*vector.Vector, out *vector.Vector) error
}

// Profile collects what the nodes of a plan did.
type Profile struct{ nodes sync.Map }

// NodeStats is what one node did, over all the times that it ran.
type NodeStats struct {
	Runs, Rows   atomic.Int64
	SpilledBytes atomic.Int64
	// TableScans counts the runs in which an index scan read the table instead.
	TableScans atomic.Int64
	Scan       tableam.ScanStats
}

// Of returns the counts of a node. Without a profile, they are thrown away.
func (p *Profile) Of(n plan.Node) *NodeStats {
	if p == nil {
		return new(NodeStats)
	}
	stats, _ := p.nodes.LoadOrStore(n, new(NodeStats))
	return stats.(*NodeStats)
}

// Write runs a plan and appends its rows to w, one part for each morsel. The
// caller finishes or aborts w.
func Write(ctx context.Context, env *Env, p *plan.Plan, w tableam.Writer) error {
	r := newRun(ctx, env, p)
	defer r.close()
	r.expectAll()
	s, err := r.build(ctx, p.Root)
	if err != nil {
		return err
	}
	return r.drain(ctx, s, r.workersFor(s), func(wk *worker) (sink, error) {
		var part tableam.Part
		return sink{
			begin: func(morsel int) { part = w.Part(morsel) },
			push:  func(b *vector.Batch) error { return part.Append(wk.ctx(), b) },
			end:   func() error { return part.Close(wk.ctx()) },
		}, nil
	})
}

// Stream runs a plan and calls emit for its rows, in order and on the calling
// goroutine. The batches have no selection and no stored or packed value.
func Stream(ctx context.Context, env *Env, p *plan.Plan, emit func(*vector.Batch) error) error {
	r := newRun(ctx, env, p)
	defer r.close()
	return r.stream(ctx, p.Root, emit)
}

// Render runs a plan, has its workers render the batches, and calls emit for the pieces, in
// order and on the calling goroutine.
func Render[T any](ctx context.Context, env *Env, p *plan.Plan, render Renderer[T], emit func(T) error) error {
	r := newRun(ctx, env, p)
	defer r.close()
	s, err := r.build(ctx, p.Root)
	if err != nil {
		return err
	}
	s = s.through(flatten)
	// Text is larger than a batch, and a worker that cannot finish its morsel stands idle.
	e := exchange[T]{run: r, render: render, out: emit, window: r.workers + 1, aheadBytes: 16 << 20}
	switch {
	case r.workersFor(s) > 1:
		return e.byMorsel(ctx, s)
	case r.workers > 1:
		return e.byBatch(ctx, s)
	}
	out := func(piece T, _ int) error { return emit(piece) }
	return r.drain(ctx, s, 1, func(*worker) (sink, error) {
		return sink{push: func(b *vector.Batch) error { return render(b, out) }}, nil
	})
}

// Collect runs a plan of few rows and returns them as flat batches.
func Collect(ctx context.Context, env *Env, p *plan.Plan) (batches []*vector.Batch, err error) {
	r := newRun(ctx, env, p)
	defer r.close()
	r.expectAll()
	err = r.stream(ctx, p.Root, func(b *vector.Batch) error {
		batches = append(batches, cloneBatch(b))
		return nil
	})
	return batches, err
}
