package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// withMomentBounds adds to filters the bounds, in a column's own type, that follow from
// comparing it with a date or a timestamp of another type. Those can skip blocks and
// lead into an index.
func withMomentBounds(filters []ir.Expr, own Columns) []ir.Expr {
	for _, f := range filters {
		c, ok := f.(*ir.Call)
		if !ok || c.Func.Syntax != ir.OperatorSyntax || len(c.Args) != 2 || c.Func.Comparison != ir.NoComparison {
			continue
		}
		column, value := c.Args[0], c.Args[1]
		lower, upper := slices.Contains([]string{">", ">=", "="}, c.Func.Name), slices.Contains([]string{"<", "<=", "="}, c.Func.Name)
		if !own.has(column) {
			column, value, lower, upper = value, column, upper, lower
		}
		if !own.has(column) || own.usedBy(value) || isVolatile(value) || !convertsInOrder(value.Type(), column.Type()) {
			continue
		}
		t := column.Type().WithMod(sqltype.NoMod)
		cast, _, _ := builtin.Cast(value.Type().WithMod(sqltype.NoMod), t)
		low, high := ir.Expr(&ir.Cast{Arg: value, T: t, Func: cast}), ir.Expr(&ir.Cast{Arg: value, T: t, Func: cast})
		if t.Is(sqltype.Date) && value.Type().Is(sqltype.Timestamptz) {
			// A zone may skip or repeat a day.
			low, high = call(builtin.Operators("-"), low, ir.Int(sqltype.Int4, 1)), call(builtin.Operators("+"), high, ir.Int(sqltype.Int4, 1))
		}
		if lower {
			filters = append(slices.Clip(filters), call(builtin.Operators(">="), column, low))
		}
		if upper {
			filters = append(slices.Clip(filters), call(builtin.Operators("<="), column, high))
		}
	}
	return filters
}

func convertsInOrder(from, to sqltype.Type) bool {
	switch {
	case from.Is(sqltype.Date):
		return to.Is(sqltype.Timestamp) || to.Is(sqltype.Timestamptz)
	case from.Is(sqltype.Timestamp):
		return to.Is(sqltype.Date) || to.Is(sqltype.Timestamptz)
	}
	return from.Is(sqltype.Timestamptz) && to.Is(sqltype.Date)
}
