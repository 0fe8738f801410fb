package exec

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// replicate outputs each batch once for each grouping set. One more morsel has the rows
// that give the empty sets their groups.
func replicate(n *plan.Replicate, in stream) stream {
	layout := n.Inputs()[0].Output()
	at := positions(layout, n.Keys)
	return stream{in.morsels + 1, func(w *worker, out consumer) (producer, error) {
		added := newVectors(n.Output()[len(layout):])
		nulls, tags := added[:len(at)], added[len(at):]
		var result vector.Batch
		push := func(b *vector.Batch, set plan.GroupingSet) error {
			result = vector.Batch{Columns: append(append(result.Columns[:0], b.Columns...), added...), Rows: b.Rows, Sel: b.Sel}
			for i, has := range set.Has {
				if has {
					result.Columns[len(layout)+i] = b.Columns[at[i]]
				} else if nulls[i].Len() != b.Rows {
					setAllNull(nulls[i], nulls[i].Type, b.Rows)
				}
			}
			for i, v := range tags {
				v.Repeat(ir.Int(v.Type, set.Tags[i]).Value, 0, b.Rows)
			}
			if err := w.cancelled(); err != nil {
				return err
			}
			return out(&result)
		}
		produce, err := in.open(w, func(b *vector.Batch) (err error) {
			for i := 0; i < len(n.Sets) && err == nil; i++ {
				err = push(b, n.Sets[i])
			}
			return err
		})
		return func(morsel int) error {
			if morsel < in.morsels {
				return produce(morsel)
			}
			blank := &vector.Batch{Columns: newVectors(layout), Rows: 1}
			for _, v := range blank.Columns {
				v.AppendNull()
			}
			for _, set := range n.Sets {
				if !set.IsEmpty() {
					continue
				}
				set.Tags = append(slices.Clone(set.Tags[:len(set.Tags)-1]), 0)
				if err := push(blank, set); err != nil {
					return err
				}
			}
			return nil
		}, err
	}}
}
