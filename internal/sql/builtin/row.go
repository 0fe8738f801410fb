package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addRows(t *table) {
	record := systype.Record
	t.checkedComparisons(record, compareRows)
	for name, sign := range extremeSigns {
		t.polymorphicAggregate(name, of(record), record, func(args []sqltype.Type) ir.Accumulator {
			return rowKeeper{newKeeper(args[0], sign)}
		})
	}
}

// compareRows compares whole values, in which a NULL field equals another and comes
// last. Records must prove to have fields of the same types.
func compareRows(c *ir.Context, a, b *vector.Vector, out []int64, needsOrder bool) error {
	if a.Type.Is(b.Type) && !a.Type.Is(systype.Record) {
		return compareValues(c, a, b, out, needsOrder)
	}
	records := [2]*vector.Vector{a, b}
	for k, v := range records {
		var err error
		if records[k], err = Convert(c, v, systype.Record); err != nil {
			return err
		}
	}
	var checked [2]*datum.Shape
	for i := range out {
		x, _ := datum.CutRecord(records[0].Bytes(i))
		y, _ := datum.CutRecord(records[1].Bytes(i))
		if pair := [2]*datum.Shape{x, y}; pair != checked {
			if err := checkComparableRows(x.Type, y.Type, needsOrder); err != nil {
				return err
			}
			checked = pair
		}
	}
	return compareValues(c, records[0], records[1], out, needsOrder)
}

func checkComparableRows(a, b sqltype.Type, needsOrder bool) error {
	left, right := fieldTypes(a), fieldTypes(b)
	for k := range min(len(left), len(right)) {
		if !left[k].Is(right[k]) && (!left[k].IsRow() || !right[k].IsRow()) {
			return pgerr.New(pgerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d",
				left[k].SQLName, right[k].SQLName, k+1)
		}
	}
	if len(left) != len(right) {
		return pgerr.New(pgerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	return checkComparable(a, needsOrder)
}

// rowKeeper is min or max of rows, which give a record whatever the type of the rows.
type rowKeeper struct{ *keeper }

func (k rowKeeper) Merge(other ir.Accumulator, from, into []int32) error {
	return k.keeper.Merge(other.(rowKeeper).keeper, from, into)
}

func (k rowKeeper) Result(first int, out *vector.Vector) error {
	if k.best.Type.Is(out.Type) {
		return k.keeper.Result(first, out)
	}
	var rows vector.Vector
	rows.Slice(k.best, first, first+out.Len())
	return castToRecord(nil, []*vector.Vector{&rows}, out)
}
