package exec

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// groups is a set of groups with the states of their aggregates.
type groups struct {
	spec  *groupSpec
	table *keyTable
	probe keyProbe
	// keys has each group's key as first seen. shown lists those that the table
	// does not hold in that form, and that are therefore collected apart.
	keys  []*vector.Vector
	shown []int
	feeds []*feed
	// kept is the size of the first text that each group's calls were given, which is a
	// guess at what states such as those of min and max keep.
	kept int
	// charged is what growth has reported so far.
	charged int
	// fed counts the rows that the calls have been given.
	fed int
}

func newGroups(spec *groupSpec) *groups {
	g := &groups{spec: spec, table: newKeyTable(spec.keys)}
	g.keys = slices.Clone(g.table.keys)
	for i, k := range spec.keys {
		if !isCanonical(k.Type) {
			g.keys[i], g.shown = vector.New(k.Type), append(g.shown, i)
		}
	}
	for i := range spec.calls {
		f := newFeed(spec, i)
		f.state.Grow(g.len())
		g.feeds = append(g.feeds, f)
	}
	return g
}

func (g *groups) len() int {
	if len(g.keys) == 0 {
		return 1
	}
	return g.table.len()
}

// growth returns by how many bytes the groups have grown since the last call. It
// goes by their number and allows for spare capacity, since the size of the buffers
// would show a doubling only once it had happened.
func (g *groups) growth() int {
	const perGroup, perKey, perState = 30, 12, 40
	text := g.kept
	for _, v := range g.table.keys {
		text += len(v.Data)
	}
	for _, i := range g.shown {
		text += len(g.keys[i].Data)
	}
	before := g.charged
	g.charged = g.len()*(perGroup+perKey*(len(g.keys)+len(g.shown))+perState*len(g.feeds)) + text + text/2
	return g.charged - before
}

// assign returns the group of each of n rows, or nil if there is only one, and the
// rows that began a group.
func (g *groups) assign(keys []*vector.Vector, n int) (numbers, fresh []int32, err error) {
	if len(keys) == 0 {
		return nil, nil, nil
	}
	if numbers, fresh, err = g.table.insert(&g.probe, keys, n); err != nil || len(fresh) == 0 {
		return numbers, nil, err
	}
	for _, f := range g.feeds {
		f.state.Grow(g.len())
	}
	return numbers, fresh, collect(pickVectors(nil, g.keys, g.shown), pickVectors(nil, keys, g.shown), fresh)
}

// add takes a flat batch.
func (g *groups) add(w *worker, b *vector.Batch) error {
	// Doubling a large table takes long, so it is done here, where it can be cancelled.
	if len(g.keys) != 0 && len(g.table.slots) > cachedSlots {
		if err := g.table.reserveWithin(w.ctx(), b.Rows); err != nil {
			return err
		}
	}
	numbers, fresh, err := g.assign(b.Columns[:len(g.keys)], b.Rows)
	if err != nil {
		return err
	}
	for _, f := range g.feeds {
		if len(f.call.Args) != 0 && f.call.Args[0].Type.Kind == sqltype.Bytes && f.call.Func.Result.Kind == sqltype.Bytes {
			for _, row := range fresh {
				g.kept += vector.SpanLen(b.Columns[f.at[0]].Words[row])
			}
		}
	}
	return g.feed(w, b, numbers, nil)
}

// feed gives a flat batch to the calls, given the group of each row. It leaves out
// the skipped rows.
func (g *groups) feed(w *worker, b *vector.Batch, numbers, skipped []int32) error {
	g.fed += b.Rows
	for _, f := range g.feeds {
		if err := f.add(w, b, numbers, skipped); err != nil {
			return err
		}
	}
	return nil
}

// finish comes after the last row.
func (g *groups) finish(w *worker) error {
	g.table.slots = nil
	for _, f := range g.feeds {
		if err := f.finish(w); err != nil {
			return err
		}
	}
	return nil
}

// close drops the rows that calls hold back.
func (g *groups) close() {
	for _, f := range g.feeds {
		f.close()
	}
}

// merge folds some groups of other into g.
func (g *groups) merge(other *groups, rows []int32, scratch []*vector.Vector) error {
	for from := range slices.Chunk(rows, vector.MaxRows) {
		for i, v := range other.keys {
			scratch[i].Gather(v, from)
		}
		into, _, err := g.assign(scratch, len(from))
		if err != nil {
			return err
		}
		if into == nil {
			into = []int32{0}
		}
		for i, f := range g.feeds {
			if err := f.state.Merge(other.feeds[i].state, from, into); err != nil {
				return err
			}
		}
	}
	return nil
}

// stream returns the groups in the order in which they began.
func (g *groups) stream() stream {
	return stream{morselsFor(int64(g.len())), func(w *worker, out consumer) (producer, error) {
		o := newGroupOutput(w, g.spec.output, out)
		return func(morsel int) error { return o.push(g, morsel*morselRows, min(g.len(), (morsel+1)*morselRows)) }, nil
	}}
}

// groupOutput turns groups into rows, for one worker.
type groupOutput struct {
	w       *worker
	columns []ir.Column
	batch   vector.Batch
	out     consumer
	gauge
}

func newGroupOutput(w *worker, columns []ir.Column, out consumer) *groupOutput {
	return &groupOutput{w, columns, vector.Batch{Columns: newVectors(columns)}, out, w.gauge()}
}

// push outputs a range of groups.
func (o *groupOutput) push(g *groups, from, to int) error {
	for b := &o.batch; from < to; from += b.Rows {
		if err := o.w.cancelled(); err != nil {
			return err
		}
		b.Rows = min(vector.MaxRows, to-from)
		for i, v := range b.Columns {
			if i < len(g.keys) {
				v.Slice(g.keys[i], from, from+b.Rows)
			} else {
				v.Reset(o.columns[i].Type, b.Rows)
				if err := o.result(g, g.feeds[i-len(g.keys)], from, v); err != nil {
					return err
				}
				if err := o.cover(b.Columns[:i+1]...); err != nil {
					return err
				}
			}
			v.UnifyScale()
		}
		if err := o.out(b); err != nil {
			return err
		}
	}
	return nil
}

// result has a call's state set v. One that keeps its rows may do most of its work only now, as
// in sorting the keys of a jsonb object. Nothing uses it or v again after an error.
func (o *groupOutput) result(g *groups, f *feed, from int, v *vector.Vector) error {
	const manyRows = 1 << 15
	state := f.state
	if !f.call.Func.Ordered || g.fed < manyRows {
		return state.Result(from, v)
	}
	_, err := work.Detach(o.w.ctx(), func() (struct{}, error) { return struct{}{}, state.Result(from, v) })
	return err
}
