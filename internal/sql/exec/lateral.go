package exec

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// nested runs a node with some more outer columns, each one row of a vector.
func (r *run) nested(ctx context.Context, n plan.Node, ids []ir.ColumnID, values []*vector.Vector, emit consumer) error {
	inner := r.child(ctx, ids)
	defer inner.close()
	if len(ids) != 0 {
		inner.workers, inner.outer = 1, make(map[ir.ColumnID]*vector.Vector, len(r.outer)+len(ids))
		maps.Copy(inner.outer, r.outer)
		for i, id := range ids {
			inner.outer[id] = values[i]
		}
	}
	return inner.stream(ctx, n, emit)
}

// scopeOf returns the outermost run in which none of refs changes its value.
func (r *run) scopeOf(refs plan.Columns) *run {
	for r.parent != nil && !slices.ContainsFunc(r.bound, func(id ir.ColumnID) bool { return refs[id] }) {
		r = r.parent
	}
	return r
}

// lateral runs the node's second input for each row.
func lateral(n *plan.Lateral) operator {
	left, right := n.Inputs()[0].Output(), n.Inputs()[1]
	ids := make([]ir.ColumnID, len(left))
	for i, c := range left {
		ids[i] = c.ID
	}
	return func(w *worker, out consumer) (consumer, error) {
		row, rows := newVectors(left), newRowBuffer(n.Output(), out)
		add := func(b *vector.Batch, at int) error {
			for i, v := range rows.batch.Columns {
				switch {
				case i < len(row):
					v.AppendRow(row[i], 0)
				case b == nil:
					v.AppendNull()
				default:
					v.AppendRow(b.Columns[i-len(row)], at)
				}
			}
			return rows.endRow()
		}
		keyed, err := w.compiler(left).keyedLookup(n.ByKey, ids, -1)
		if err != nil {
			return nil, err
		}
		return flatten(w, func(b *vector.Batch) error {
			table, err := keyed.find(b, nil, b.Rows)
			if err != nil {
				return err
			}
			for i := range b.Rows {
				sliceRow(row, b.Columns, i)
				matched := false
				emit := func(b *vector.Batch) (err error) {
					matched = true
					for at := 0; at < b.Rows && err == nil; at++ {
						err = add(b, at)
					}
					return err
				}
				if table != nil && keyed.answers(i) {
					err = keyed.emit(i, emit)
				} else {
					err = w.nested(w.ctx(), right, ids, row, emit)
				}
				if err == nil && !matched && n.KeepLeft {
					err = add(nil, 0)
				}
				if err == nil && w.env.RowByRow {
					err = rows.flush()
				}
				if err != nil {
					// The rows so far come first: a LIMIT may be content with them.
					return cmp.Or(rows.flush(), err)
				}
			}
			return rows.flush()
		})
	}
}
