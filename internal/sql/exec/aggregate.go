package exec

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// groupSpec says what a grouping computes.
type groupSpec struct {
	node  plan.Node
	keys  []ir.Column
	calls []plan.AggregateCall
	// layout is that of the input, which begins with the keys.
	layout, output []ir.Column
	// If passes is set, the last input column numbers the pass that a row came in, and
	// each call takes the rows of one.
	passes []int
}

// grouping puts the rows of one or more streams into groups.
type grouping interface {
	consume(ctx context.Context, in stream) error
	result(ctx context.Context) (stream, error)
}

func (r *run) newGrouping(spec *groupSpec) grouping {
	if slices.ContainsFunc(spec.calls, func(c plan.AggregateCall) bool { return c.Func.Ordered || len(c.OrderBy) != 0 }) {
		return r.newOrderedGrouping(spec)
	}
	return r.newHashGrouping(spec)
}

// aggregate groups its input. The arguments of a call with DISTINCT first go, with the
// keys, through a grouping of their own, whose result is a further pass of input. So
// they are found in parallel and spill like any other groups.
func (r *run) aggregate(ctx context.Context, n *plan.Aggregate, in stream) (stream, error) {
	spec := &groupSpec{node: n, keys: n.Keys, calls: n.Calls, layout: keysFirst(n.Keys, inputsOf(n.Calls...)), output: n.Output()}
	layout := spec.layout
	in = in.through(rearrange(positions(n.Inputs()[0].Output(), layout)))
	sets, passes := r.distinctSets(n)
	if len(sets) == 0 {
		g := r.newGrouping(spec)
		if err := g.consume(ctx, in); err != nil {
			return stream{}, err
		}
		return g.result(ctx)
	}
	if slices.Min(passes) != slices.Max(passes) {
		spec.layout, spec.passes = append(slices.Clip(layout), ir.Column{Type: sqltype.Int4}), passes
	}
	in = in.through(flatten)
	for _, set := range sets {
		in = in.through(set.tap(positions(layout, set.spec.keys)))
	}
	var err error
	g := r.newGrouping(spec)
	if slices.Contains(passes, 0) {
		err = g.consume(ctx, in.through(spec.asPass(0, layout)))
	} else {
		err = r.drain(ctx, in, r.workersFor(in), func(*worker) (sink, error) {
			return sink{push: func(*vector.Batch) error { return nil }}, nil
		})
	}
	for i := 0; i < len(sets) && err == nil; i++ {
		if in, err = sets[i].result(ctx); err == nil {
			err = g.consume(ctx, in.through(spec.asPass(i+1, sets[i].spec.keys)))
		}
		sets[i].close()
	}
	if err != nil {
		return stream{}, err
	}
	return g.result(ctx)
}

// distinctSets returns a grouping for each set of columns that calls with DISTINCT
// read. The pass of a call is its set's, counted from 1, or else 0.
func (r *run) distinctSets(n *plan.Aggregate) (sets []*hashGrouping, passes []int) {
	passes = make([]int, len(n.Calls))
	for i, call := range n.Calls {
		if !call.Distinct {
			continue
		}
		keys := keysFirst(n.Keys, inputsOf(call))
		passes[i] = 1 + slices.IndexFunc(sets, func(set *hashGrouping) bool {
			return slices.EqualFunc(set.spec.keys, keys, func(a, b ir.Column) bool { return a.ID == b.ID })
		})
		if passes[i] == 0 {
			sets = append(sets, r.newHashGrouping(&groupSpec{node: n, keys: keys, layout: keys, output: keys}))
			passes[i] = len(sets)
		}
	}
	return sets, passes
}

// inputsOf returns the columns that calls read, some perhaps more than once.
func inputsOf(calls ...plan.AggregateCall) (columns []ir.Column) {
	for _, call := range calls {
		columns = slices.Concat(columns, call.Args, keyColumns(call.OrderBy))
		if call.Filter.ID != 0 {
			columns = append(columns, call.Filter)
		}
	}
	return columns
}

// asPass makes input from flat batches that have some of its columns.
func (s *groupSpec) asPass(pass int, columns []ir.Column) operator {
	at := positions(columns, s.layout)
	return func(_ *worker, out consumer) (consumer, error) {
		own := newVectors(s.layout)
		result := vector.Batch{Columns: slices.Clone(own)}
		return func(b *vector.Batch) error {
			for i, v := range own {
				switch {
				case at[i] >= 0:
					result.Columns[i] = b.Columns[at[i]]
				case s.passes != nil && i == len(own)-1:
					v.Reset(v.Type, b.Rows)
					for row := range v.Words {
						v.Words[row] = int64(pass)
					}
				default:
					setAllNull(v, v.Type, b.Rows)
				}
			}
			result.Rows = b.Rows
			return out(&result)
		}, nil
	}
}
