package bind

import (
	"bytes"
	"slices"

	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
)

// Equal reports whether two expressions are written the same, up to spelling.
// Either may be nil.
func Equal(x, y ir.Expr) bool { return aliases(nil).equal(x, y) }

// aliases pairs the operand columns of the CASE and IN expressions being compared.
type aliases [][2]ir.ColumnID

func (a aliases) equal(x, y ir.Expr) bool {
	if x == nil || y == nil || x == y {
		return x == y
	}
	if !identical(x.Type(), y.Type()) {
		return false
	}
	var same bool
	switch x := x.(type) {
	case *ir.Const:
		y, ok := y.(*ir.Const)
		return ok && equalConsts(x, y)
	case *ir.Ref:
		y, ok := y.(*ir.Ref)
		return ok && (x.Column.ID == y.Column.ID || slices.Contains(a, [2]ir.ColumnID{x.Column.ID, y.Column.ID}))
	case *ir.Param:
		y, ok := y.(*ir.Param)
		return ok && x.Index == y.Index
	case *ir.Subquery:
		y, ok := y.(*ir.Subquery)
		return ok && deparse.Same(x, y)
	case *ir.Case:
		y, ok := y.(*ir.Case)
		if same = ok && (x.Operand == nil) == (y.Operand == nil); same && x.Operand != nil {
			a = append(a, [2]ir.ColumnID{x.Operand.ID, y.Operand.ID})
		}
	case *ir.In:
		y, ok := y.(*ir.In)
		if same = ok; same {
			a = append(a, [2]ir.ColumnID{x.Operand.ID, y.Operand.ID})
		}
	default:
		same = sameOperation(x, y)
	}
	return same && slices.EqualFunc(ir.Children(x), ir.Children(y), a.equal)
}

// sameOperation compares two nodes of one type apart from their children, whose
// types settle the overload.
func sameOperation(x, y ir.Expr) bool {
	switch x := x.(type) {
	case *ir.Call:
		y, ok := y.(*ir.Call)
		return ok && x.Func.Name == y.Func.Name && x.Func.Syntax == y.Func.Syntax
	case *ir.UserCall:
		y, ok := y.(*ir.UserCall)
		return ok && x.Function.OID == y.Function.OID
	case *ir.Logic:
		y, ok := y.(*ir.Logic)
		return ok && x.Op == y.Op
	case *ir.Is:
		y, ok := y.(*ir.Is)
		return ok && x.Test == y.Test && x.Negate == y.Negate
	case *ir.Cast:
		y, ok := y.(*ir.Cast)
		return ok && x.Collate == y.Collate
	case *ir.Constrain:
		return isA[*ir.Constrain](y)
	case *ir.Distinct:
		return isA[*ir.Distinct](y)
	case *ir.NullIf:
		return isA[*ir.NullIf](y)
	case *ir.Coalesce:
		return isA[*ir.Coalesce](y)
	}
	return false
}

func isA[T ir.Expr](e ir.Expr) bool {
	_, ok := e.(T)
	return ok
}

func equalConsts(x, y *ir.Const) bool {
	u, v := x.Value, y.Value
	switch {
	case x.IsNull() || y.IsNull():
		return x.IsNull() == y.IsNull()
	case u.ScaleAt(0) != v.ScaleAt(0):
		return false
	case u.IsSpan(0):
		return bytes.Equal(u.Bytes(0), v.Bytes(0))
	}
	return u.Words[0] == v.Words[0]
}

func equalAggregates(x, y *ir.Aggregate) bool {
	return x.Func.Name == y.Func.Name && x.Distinct == y.Distinct && Equal(x.Filter, y.Filter) &&
		slices.EqualFunc(x.Args, y.Args, Equal) &&
		slices.EqualFunc(x.OrderBy, y.OrderBy, func(k, l ir.SortKey) bool {
			return k.Desc == l.Desc && k.NullsFirst == l.NullsFirst && Equal(k.Expr, l.Expr)
		})
}

func indexOfExpr(targets []ir.Target, e ir.Expr) int {
	return slices.IndexFunc(targets, func(t ir.Target) bool { return Equal(t.Expr, e) })
}
