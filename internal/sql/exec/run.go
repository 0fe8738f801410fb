package exec

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// run is one execution of a plan, or of a subplan for one outer row.
type run struct {
	// lifetime ends with the run, where the context of a pipeline ends once its consumer has enough.
	lifetime context.Context
	env      *Env
	plan     *plan.Plan
	workers  int
	// outer has one row for each column of an enclosing query.
	outer map[ir.ColumnID]*vector.Vector
	// bound lists those that parent does not have.
	parent *run
	bound  []ir.ColumnID

	// drawsBatches is set while building nodes whose every row will be used, if
	// they may take a batch of values from a sequence at once.
	drawsBatches bool

	// joinKeys has the keys that a join is looking up.
	joinKeys []*vector.Vector
	// sieves has what the joins being built know about the rows that they can use.
	sieves map[*plan.Scan][]placedSieve

	cleanups []func()
	reserved atomic.Int64
	// sharesRows is set once subqueries has any to close.
	sharesRows atomic.Bool
	subqueries sync.Map // *ir.Query to *sharedResult, memoOf to *memo, *ir.CTE to *sharedRows, and a round to its *recursion
}

func newRun(ctx context.Context, env *Env, p *plan.Plan) *run {
	r := &run{lifetime: ctx, env: env, plan: p, workers: max(env.Workers, 1)}
	if p.Serial || p.Volatile && env.Context.Seeded() {
		r.workers = 1
	}
	return r
}

// child returns a run within r, in which the bound columns have values of their own.
func (r *run) child(ctx context.Context, bound []ir.ColumnID) *run {
	return &run{lifetime: ctx, env: r.env, plan: r.plan, workers: r.workers, outer: r.outer, parent: r, bound: bound}
}

// settingsMayChange reports whether a function or a trigger could change them between two rows.
func (r *run) settingsMayChange() bool { return r.plan.Acts || r.env.RowByRow }

// expectAll says that the consumer of the plan will not stop early.
func (r *run) expectAll() { r.drawsBatches = r.plan.Draws == plan.IndependentDraws && !r.env.RowByRow }

func (r *run) close() {
	if r.sharesRows.Load() {
		r.closeShared()
	}
	for _, f := range slices.Backward(r.cleanups) {
		f()
	}
	r.env.Budget.Release(r.reserved.Swap(0))
}

// hold accounts for memory that stays in use until the run ends.
func (r *run) hold(bytes int) {
	r.reserved.Add(int64(bytes))
	r.env.Budget.Reserve(int64(bytes))
}

func (r *run) stream(ctx context.Context, n plan.Node, emit consumer) error {
	s, err := r.build(ctx, n)
	if err != nil {
		return err
	}
	if s.morsels == 1 {
		emit = (&flattener{out: emit}).push
	} else {
		s = r.inOrder(s)
	}
	return work.Protect(func() error {
		w := r.newWorker(ctx)
		defer w.stop()
		produce, err := s.open(w, emit)
		if err != nil {
			return err
		}
		return produce(0)
	})
}

// sharedTask is work that the first of several workers does for them all. If that one's
// pipeline is stopped midway, the next starts afresh, since it may belong to another.
type sharedTask struct {
	mu   sync.Mutex
	done atomic.Bool
	err  error
}

func (t *sharedTask) do(ctx context.Context, task func() error) error {
	if t.done.Load() {
		return t.err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.done.Load() {
		t.err = work.Protect(task)
		t.done.Store(t.err == nil || ctx.Err() == nil)
	}
	return t.err
}
