package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// groups is a set of groups with the states of their aggregates.
type groups struct {
	node  *plan.Aggregate
	table *keyTable
	probe keyProbe
	// keys has each group's key as first seen. shown lists those that the table
	// does not hold in that form, and that are therefore collected apart.
	keys   []*vector.Vector
	shown  []int
	states []ir.Accumulator
}

func newGroups(n *plan.Aggregate) *groups {
	g := &groups{node: n, table: newKeyTable(n.Keys)}
	g.keys = slices.Clone(g.table.keys)
	for i, k := range n.Keys {
		if !isCanonical(k.Type) {
			g.keys[i], g.shown = vector.New(k.Type), append(g.shown, i)
		}
	}
	for _, call := range n.Calls {
		state := call.Func.Accumulator(typesOf(call.Args))
		state.Grow(g.len())
		g.states = append(g.states, state)
	}
	return g
}

func (g *groups) len() int {
	if len(g.keys) == 0 {
		return 1
	}
	return g.table.len()
}

// assign returns the group of each of n rows, or nil if there is only one.
func (g *groups) assign(keys []*vector.Vector, n int) ([]int32, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	numbers, fresh, err := g.table.insert(&g.probe, keys, n)
	if err != nil || len(fresh) == 0 {
		return numbers, err
	}
	for _, state := range g.states {
		state.Grow(g.len())
	}
	return numbers, collect(pickVectors(nil, g.keys, g.shown), pickVectors(nil, keys, g.shown), fresh)
}

// merge folds some groups of other into g.
func (g *groups) merge(other *groups, rows []int32, scratch []*vector.Vector) error {
	for from := range slices.Chunk(rows, vector.MaxRows) {
		for i, v := range other.keys {
			scratch[i].Gather(v, from)
		}
		into, err := g.assign(scratch, len(from))
		if err != nil {
			return err
		}
		if into == nil {
			into = []int32{0}
		}
		for i, state := range g.states {
			if err := state.Merge(other.states[i], from, into); err != nil {
				return err
			}
		}
	}
	return nil
}

// push outputs a range of groups, using b.
func (g *groups) push(w *worker, from, to int, b *vector.Batch, out consumer) error {
	for ; from < to; from += b.Rows {
		if err := w.cancelled(); err != nil {
			return err
		}
		b.Rows = min(vector.MaxRows, to-from)
		for i, v := range g.keys {
			b.Columns[i].Slice(v, from, from+b.Rows)
			b.Columns[i].UnifyScale()
		}
		for i, state := range g.states {
			at := len(g.keys) + i
			v := b.Columns[at]
			v.Reset(g.node.Output()[at].Type, b.Rows)
			if err := state.Result(from, v); err != nil {
				return err
			}
			v.UnifyScale()
		}
		if err := out(b); err != nil {
			return err
		}
	}
	return nil
}

// aggregate groups in two steps. Each worker groups its own morsels; then the
// groups are divided by hash, and each division is merged as a morsel of the
// output. Aggregates whose states cannot be merged take all rows in order.
func (r *run) aggregate(ctx context.Context, n *plan.Aggregate, in stream) (stream, error) {
	layout := inputsOf(n)
	in = in.through(rearrange(positions(n.Inputs()[0].Output(), layout)))
	if slices.ContainsFunc(n.Calls, func(c plan.AggregateCall) bool { return c.Distinct || c.Func.Ordered }) {
		in = r.inOrder(in)
	} else {
		in = in.through(flatten)
	}
	var mu sync.Mutex
	var partial []*groups
	err := r.drain(ctx, in, r.workersFor(in), func(w *worker) (sink, error) {
		g := newGroups(n)
		feeds := newFeeds(w, g, layout)
		var keys []*vector.Vector
		at := positions(layout, n.Keys)
		return sink{
			push: func(b *vector.Batch) error {
				keys = pickVectors(keys[:0], b.Columns, at)
				numbers, err := g.assign(keys, b.Rows)
				for i := 0; i < len(feeds) && err == nil; i++ {
					err = feeds[i].add(b, numbers)
				}
				return err
			},
			done: func() error {
				for _, f := range feeds {
					if err := f.finish(); err != nil {
						return err
					}
				}
				g.table.slots = nil
				r.hold(g.table.size())
				mu.Lock()
				defer mu.Unlock()
				partial = append(partial, g)
				return nil
			},
		}, nil
	})
	if err != nil {
		return stream{}, err
	}
	if len(partial) > 1 {
		return mergeGroups(ctx, n, partial)
	}
	g := partial[0]
	return stream{morselsFor(int64(g.len())), func(w *worker, out consumer) (producer, error) {
		b := &vector.Batch{Columns: newVectors(n.Output())}
		return func(morsel int) error {
			return g.push(w, morsel*morselRows, min(g.len(), (morsel+1)*morselRows), b, out)
		}, nil
	}}, nil
}

// inputsOf returns the columns that an aggregate reads, once each.
func inputsOf(n *plan.Aggregate) []ir.Column {
	all := slices.Clone(n.Keys)
	for _, call := range n.Calls {
		all = append(append(all, call.Args...), call.Filter)
		all = append(all, keyColumns(call.OrderBy)...)
	}
	var columns []ir.Column
	for _, c := range all {
		if c.ID != 0 && position(columns, c.ID) < 0 {
			columns = append(columns, c)
		}
	}
	return columns
}

func mergeGroups(ctx context.Context, n *plan.Aggregate, partial []*groups) (stream, error) {
	total := 0
	for _, g := range partial {
		total += g.len()
	}
	divisions := max(1, morselsFor(int64(total)))
	starts, rows := make([][]int32, len(partial)), make([][]int32, len(partial))
	err := work.Parallel(ctx, len(partial), func(_ context.Context, i int) error {
		division := make([]int32, partial[i].len())
		for j, hash := range partial[i].table.hashes {
			// The high bits, since the low ones choose the slot.
			division[j] = int32(uint64(hash) * uint64(divisions) >> 32)
		}
		starts[i], rows[i] = listByKey(division, divisions)
		return nil
	})
	return stream{divisions, func(w *worker, out consumer) (producer, error) {
		b, scratch := &vector.Batch{Columns: newVectors(n.Output())}, newVectors(n.Keys)
		return func(d int) error {
			merged := newGroups(n)
			merged.table.reserve(total / divisions)
			for i, g := range partial {
				if err := merged.merge(g, rows[i][starts[i][d]:starts[i][d+1]], scratch); err != nil {
					return err
				}
			}
			return merged.push(w, 0, merged.len(), b, out)
		}, nil
	}}, err
}
