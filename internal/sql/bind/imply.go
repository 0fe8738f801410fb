package bind

import (
	"slices"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
)

// implies reports whether goal can be shown to be true wherever fact is.
func implies(fact, goal ir.Expr) bool {
	fails := func(fact, goal ir.Expr) bool { return !implies(fact, goal) }
	if all := argumentsOf(goal, ir.And); all != nil {
		return !slices.ContainsFunc(all, func(g ir.Expr) bool { return fails(fact, g) })
	}
	if cases := argumentsOf(fact, ir.Or); cases != nil {
		return !slices.ContainsFunc(cases, func(f ir.Expr) bool { return fails(f, goal) })
	}
	if either := argumentsOf(goal, ir.Or); either != nil {
		if slices.ContainsFunc(either, func(g ir.Expr) bool { return implies(fact, g) }) {
			return true
		}
	}
	if facts := argumentsOf(fact, ir.And); facts != nil {
		return slices.ContainsFunc(facts, func(f ir.Expr) bool { return implies(f, goal) })
	}
	return Equal(plainTest(fact), plainTest(goal)) || impliesNotNull(fact, goal) || impliesBound(fact, goal)
}

// argumentsOf returns the arguments of a connective, or nil if e is not that one.
// An IN list counts as OR.
func argumentsOf(e ir.Expr, op ir.LogicOp) []ir.Expr {
	if logic, ok := e.(*ir.Logic); ok && logic.Op == op {
		return logic.Args
	}
	in, ok := e.(*ir.In)
	if !ok || op != ir.Or {
		return nil
	}
	var spell func(ir.Expr) ir.Expr
	spell = func(e ir.Expr) ir.Expr {
		if ref, ok := e.(*ir.Ref); ok && ref.Column.ID == in.Operand.ID {
			return in.Operand.Expr
		}
		return ir.MapChildren(e, spell)
	}
	return ir.Children(spell(&ir.Logic{Op: ir.Or, Args: in.Tests}))
}

// plainTest turns "x = true" into "x", and "x = false" into "NOT x".
func plainTest(e ir.Expr) ir.Expr {
	if x, op, c := asBound(e); c != nil && x.Type().Is(e.Type()) && (op == ir.Equal || op == ir.NotEqual) {
		return negatedIf((c.Value.Words[0] != 0) != (op == ir.Equal), x)
	}
	return e
}

func impliesNotNull(fact, goal ir.Expr) bool {
	is, ok := goal.(*ir.Is)
	return ok && is.Test == ir.IsNull && is.Negate && nullWith(fact, is.Arg)
}

// nullWith reports whether e is NULL whenever x is.
func nullWith(e, x ir.Expr) bool {
	call, ok := e.(*ir.Call)
	strict := ok && !call.Func.TakesNulls || isA[*ir.Cast](e) || argumentsOf(e, ir.Not) != nil
	return Equal(e, x) || strict && slices.ContainsFunc(ir.Children(e), func(arg ir.Expr) bool { return nullWith(arg, x) })
}

// asBound takes apart a comparison with a constant. c is nil if e is none.
func asBound(e ir.Expr) (x ir.Expr, op ir.Comparison, c *ir.Const) {
	call, ok := e.(*ir.Call)
	if !ok || call.Func.Comparison == ir.NoComparison {
		return nil, op, nil
	}
	op = call.Func.Comparison
	if c, ok := call.Args[1].(*ir.Const); ok && !c.IsNull() {
		return call.Args[0], op, c
	}
	if c, ok := call.Args[0].(*ir.Const); ok && !c.IsNull() {
		mirrored := [...]ir.Comparison{
			ir.Equal: ir.Equal, ir.NotEqual: ir.NotEqual, ir.Less: ir.Greater, ir.LessOrEqual: ir.GreaterOrEqual,
			ir.Greater: ir.Less, ir.GreaterOrEqual: ir.LessOrEqual,
		}
		return call.Args[1], mirrored[op], c
	}
	return nil, op, nil
}

// impliesBound compares two bounds on one value. The constants cut its domain
// into five parts at most, and it tries a point of each.
func impliesBound(fact, goal ir.Expr) bool {
	x, factOp, known := asBound(fact)
	y, goalOp, wanted := asBound(goal)
	if known == nil || wanted == nil || !Equal(x, y) {
		return false
	}
	place := 2 * datum.Comparer(collation.With(known.Type(), collation.Of(x.Type())))(wanted.Value, 0, known.Value, 0)
	for point := -3; point <= 3; point++ {
		if holds(factOp, point) && !holds(goalOp, point-place) {
			return false
		}
	}
	return true
}

func holds(op ir.Comparison, difference int) bool {
	switch {
	case difference < 0:
		return op == ir.Less || op == ir.LessOrEqual || op == ir.NotEqual
	case difference > 0:
		return op == ir.Greater || op == ir.GreaterOrEqual || op == ir.NotEqual
	}
	return op == ir.Equal || op == ir.LessOrEqual || op == ir.GreaterOrEqual
}

// Implies reports whether a row that meets all facts can be shown to meet goal.
func Implies(facts []ir.Expr, goal ir.Expr) bool {
	return len(facts) != 0 && implies(&ir.Logic{Op: ir.And, Args: facts}, goal)
}
