package plan

import (
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// implies reports whether a row that meets all conditions must meet predicate. It
// errs only towards false.
func implies(conditions []ir.Expr, predicate ir.Expr) bool {
	if slices.ContainsFunc(conditions, func(c ir.Expr) bool { return impliesAlone(c, predicate) }) {
		return true
	}
	holds := func(e ir.Expr) bool { return implies(conditions, e) }
	switch l, _ := predicate.(*ir.Logic); {
	case l == nil || l.Op == ir.Not:
		return false
	case l.Op == ir.Or:
		return slices.ContainsFunc(l.Args, holds)
	default:
		return !slices.ContainsFunc(l.Args, func(e ir.Expr) bool { return !holds(e) })
	}
}

func impliesAlone(condition, predicate ir.Expr) bool {
	if bind.Equal(condition, predicate) {
		return true
	}
	c, ok := condition.(*ir.Call)
	if !ok || c.Func.Comparison == ir.NoComparison {
		return false
	}
	if is, ok := predicate.(*ir.Is); ok && is.Test == ir.IsNull && is.Negate {
		return sameKey(is.Arg, c.Args[0]) || sameKey(is.Arg, c.Args[1])
	}
	q, ok := predicate.(*ir.Call)
	if !ok || q.Func.Comparison == ir.NoComparison || c.Args[0].Type().Bytewise != q.Args[0].Type().Bytewise || !sameKey(q.Args[0], c.Args[0]) {
		return false
	}
	have, want := constantOf(c.Args[1]), constantOf(q.Args[1])
	if have == nil || want == nil {
		return false
	}
	// The condition allows some of the values below, at and above its constant.
	// Each such stretch must lie within what the predicate allows.
	order := datum.Comparer(c.Args[1].Type())(have, 0, want, 0)
	allowed, needed := sides[c.Func.Comparison], sides[q.Func.Comparison]
	at := needed[1+max(-1, min(order, 1))]
	return (!allowed[0] || needed[0] && (order <= 0 || needed[1] && needed[2])) &&
		(!allowed[1] || at) &&
		(!allowed[2] || needed[2] && (order >= 0 || needed[1] && needed[0]))
}

// sides says whether a comparison holds below, at and above its right side.
var sides = map[ir.Comparison][3]bool{
	ir.Equal: {false, true, false}, ir.NotEqual: {true, false, true},
	ir.Less: {true, false, false}, ir.LessOrEqual: {true, true, false},
	ir.Greater: {false, false, true}, ir.GreaterOrEqual: {false, true, true},
}

func constantOf(e ir.Expr) *vector.Vector {
	if k, ok := unwrap(e).(*ir.Const); ok && !k.IsNull() {
		return k.Value
	}
	return nil
}
