package exec

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// build returns the stream of a node, first running the pipelines that it
// depends on.
func (r *run) build(ctx context.Context, n plan.Node) (stream, error) {
	if err := work.Err(ctx); err != nil {
		return stream{}, err
	}
	s, err := r.buildNode(ctx, n)
	if err != nil {
		return s, err
	}
	return r.observed(n, s), nil
}

// observed cuts a node's batches and adds them to the profile, if the Env asks for either.
func (r *run) observed(n plan.Node, s stream) stream {
	if r.env.BatchRows != 0 {
		s = s.through(chop(r.env.BatchRows))
	}
	if r.env.Profile == nil {
		return s
	}
	stats := r.env.Profile.Of(n)
	stats.Runs.Add(1)
	return s.through(func(_ *worker, out consumer) (consumer, error) {
		return func(b *vector.Batch) error {
			stats.Rows.Add(int64(b.Len()))
			return out(b)
		}, nil
	})
}

func (r *run) buildNode(ctx context.Context, n plan.Node) (stream, error) {
	switch n := n.(type) {
	case *plan.Scan:
		return r.scan(ctx, n)
	case *plan.Values:
		return values(n), nil
	case *plan.CTEScan:
		if n.CTE.Transition != ir.NoTransition {
			return r.transition(n.CTE.Transition), nil
		}
		return r.env.CTEs[n.CTE].stream(), nil
	case *plan.Append:
		return r.concatenate(ctx, n)
	case *plan.Keyed:
		return r.keyed(ctx, n)
	case *plan.Join:
		return r.join(ctx, n)
	case *plan.SharedScan:
		return r.sharedScan(ctx, n)
	case *plan.Recursion:
		return r.recursion(ctx, n)
	case *plan.WorkTable:
		return r.workTable(n), nil
	case *plan.WindowAgg:
		return r.windowAgg(ctx, n)
	case *plan.Limit, *plan.TiedLimit:
		if r.drawsBatches {
			r.drawsBatches = false
			defer r.expectAll()
		}
		if tied, ok := n.(*plan.TiedLimit); ok {
			return r.tiedLimit(ctx, tied)
		}
		return r.limit(ctx, n.(*plan.Limit))
	}
	in, err := r.build(ctx, n.Inputs()[0])
	if err != nil {
		return stream{}, err
	}
	switch n := n.(type) {
	case *plan.Filter:
		if s, ok := n.Inputs()[0].(*plan.Scan); ok && s.Index != nil && s.Index.Settled == len(n.Conditions) {
			return in, nil
		}
		return in.through(filter(n.Conditions, n.Output())), nil
	case *plan.Project:
		if slices.EqualFunc(n.Exprs, n.Inputs()[0].Output(), isColumn) {
			return in, nil
		}
		return in.through(project(n, r.drawsBatches)), nil
	case *plan.Expand:
		return r.expand(ctx, n, in)
	case *plan.Lateral:
		return in.through(lateral(n)), nil
	case *plan.Aggregate:
		return r.aggregate(ctx, n, in)
	case *plan.Replicate:
		return replicate(n, in), nil
	case *plan.Sample:
		return r.sample(ctx, n, in)
	case *plan.Sort:
		return r.sort(ctx, n, in)
	case *plan.Lock:
		return in.through(lock(n)), nil
	case *plan.Modify:
		return serial(in).through(modify(n)), nil
	case *plan.Unique:
		return r.unique(n, in), nil
	}
	return stream{}, pgerr.Internal("cannot run a plan node of type %T", n)
}
