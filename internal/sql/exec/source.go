package exec

import (
	"context"
	"math"
	"slices"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func (r *run) scan(ctx context.Context, n *plan.Scan) (stream, error) {
	table, err := r.env.Table(n.Relation, r.env.Snapshot)
	if err != nil {
		return stream{}, err
	}
	o := tableam.ScanOptions{
		Schema: n.Relation.Schema, Snapshot: r.env.Snapshot, Columns: n.Columns,
		RowIDs: n.RowIDs, Stats: &r.env.Profile.Of(n).Scan,
	}
	if n.Cursor != nil {
		return r.scanCurrent(ctx, n, table, o)
	}
	if n.Index != nil {
		if s, err := r.openIndex(ctx, n, table, o); err != nil {
			return stream{}, err
		} else if s != nil {
			return s.stream(), nil
		}
		r.env.Profile.Of(n).TableScans.Add(1)
	}
	if r.env.Reads != nil {
		if err := r.env.Reads.ReadTable(n.Relation.OID); err != nil {
			return stream{}, err
		}
	}
	o.Filters = r.ranges(ctx, n.Bounds)
	sieves := r.sieves[n]
	for _, s := range sieves {
		o.Filters = append(o.Filters, tableam.Range{Column: n.Columns[s.at], Min: s.least, Max: s.most})
	}
	scan, err := r.narrow(ctx, table, n.Names).Scan(ctx, o)
	if err != nil {
		return stream{}, err
	}
	r.env.count(n.Relation, activity.Use{Scans: 1})
	return stream{scan.Morsels(), func(w *worker, out consumer) (producer, error) {
		cursor := scan.Cursor()
		w.closers = append(w.closers, cursor.Close)
		var ids rowIDs
		for _, s := range slices.Backward(sieves) {
			out = s.apply(out)
		}
		return func(morsel int) error {
			for cursor.Seek(morsel); ; {
				if err := w.cancelled(); err != nil {
					return err
				}
				b, err := cursor.Next(w.ctx())
				if err != nil || b == nil {
					return err
				}
				if r.env.count(n.Relation, activity.Use{Read: int64(b.Len())}); n.RowIDs {
					b = ids.attach(n, b, cursor.RowIDs())
				}
				if err := out(b); err != nil {
					return err
				}
			}
		}, nil
	}}, nil
}

func (env *Env) count(rel *catalog.Relation, use activity.Use) {
	if !rel.IsSystem() {
		env.Backend.Count(rel.OID, use)
	}
}

// A directory is a table that can go straight to the rows with a name in a column.
type directory interface {
	// Named returns a table that has at least those rows.
	Named(column int, name string) tableam.Table
}

// narrow tells a table of the names whose values are known by now.
func (r *run) narrow(ctx context.Context, table tableam.Table, names []plan.Bound) tableam.Table {
	for _, b := range names {
		if d, ok := table.(directory); ok {
			if v := r.knownValue(ctx, b); v != nil {
				table = d.Named(b.Column, string(v.Bytes(0)))
			}
		}
	}
	return table
}

// knownValue returns the value of a bound, or nil if it is NULL or not known yet.
func (r *run) knownValue(ctx context.Context, b plan.Bound) *vector.Vector {
	// The Filter above reports an error, unless an earlier condition is never true.
	e, err := r.newWorker(ctx).compiler(nil).compile(b.Value)
	if k, ok := e.(*constant); err == nil && ok && !k.value.IsNull(0) {
		return k.value
	}
	return nil
}

// ranges turns the bounds whose values are known by now into filters.
func (r *run) ranges(ctx context.Context, bounds []plan.Bound) []tableam.Range {
	var ranges []tableam.Range
	for _, b := range bounds {
		v := r.knownValue(ctx, b)
		if v == nil {
			continue
		}
		x, keep := v.Words[0], tableam.Range{Column: b.Column, Min: math.MinInt64, Max: math.MaxInt64}
		switch b.Comparison {
		case ir.Equal:
			keep.Min, keep.Max = x, x
		case ir.Less:
			keep.Max = max(x, math.MinInt64+1) - 1
		case ir.LessOrEqual:
			keep.Max = x
		case ir.Greater:
			keep.Min = min(x, math.MaxInt64-1) + 1
		default:
			keep.Min = x
		}
		ranges = append(ranges, keep)
	}
	return ranges
}

// unit is the input of expressions that read no column.
func unit() *vector.Batch { return &vector.Batch{Rows: 1} }

func values(n *plan.Values) stream {
	return stream{1, func(w *worker, out consumer) (producer, error) {
		return func(int) error {
			rows, c, in := newRowBuffer(n.Output(), out), w.compiler(nil), unit()
			for _, row := range n.List {
				for i, e := range row {
					v, err := c.evaluate(e, in)
					if err != nil {
						return err
					}
					rows.batch.Columns[i].AppendRow(v, 0)
				}
				if err := rows.endRow(); err != nil {
					return err
				}
				if w.env.RowByRow {
					if err := rows.flush(); err != nil {
						return err
					}
				}
			}
			return rows.flush()
		}, nil
	}}
}

// replay is a stream of batches that have been collected.
func replay(batches []*vector.Batch) stream {
	return stream{1, func(w *worker, out consumer) (producer, error) {
		return func(int) error {
			for _, b := range batches {
				if err := w.cancelled(); err != nil {
					return err
				}
				if err := out(b); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}}
}

// transition is a stream of the rows of a transition table.
func (r *run) transition(which ir.Transition) stream {
	return stream{1, func(w *worker, out consumer) (producer, error) {
		return func(int) error {
			return r.env.Firing.Transition(which == ir.NewRows, func(b *vector.Batch) error {
				if err := w.cancelled(); err != nil {
					return err
				}
				return out(b)
			})
		}, nil
	}}
}

func (r *run) concatenate(ctx context.Context, n *plan.Append) (stream, error) {
	inputs := make([]stream, len(n.Inputs()))
	// ends has the number of the first morsel after each input.
	ends := make([]int, len(inputs))
	total := 0
	for i, in := range n.Inputs() {
		var err error
		if inputs[i], err = r.build(ctx, in); err != nil {
			return stream{}, err
		}
		total += inputs[i].morsels
		ends[i] = total
	}
	return stream{total, func(w *worker, out consumer) (producer, error) {
		producers := make([]producer, len(inputs))
		for i, in := range inputs {
			var err error
			if producers[i], err = in.open(w, out); err != nil {
				return nil, err
			}
		}
		return func(morsel int) error {
			i, _ := slices.BinarySearch(ends, morsel+1)
			return producers[i](morsel - ends[i] + inputs[i].morsels)
		}, nil
	}}, nil
}
