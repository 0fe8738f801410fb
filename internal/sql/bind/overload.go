package bind

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// candidate is an overload that takes as many arguments as a call has.
type candidate struct {
	// params has the type that each argument must take, in the call's order.
	params []sqltype.Type
	// One of builtin and user is set.
	builtin *ir.Func
	user    *catalog.Function
	// slots has the parameter of each argument, where names or defaults apply.
	slots []int
	// collected counts the last arguments, which make up the array of a user's
	// variadic function.
	collected int
	// result is the type of the call, once the candidate has been resolved.
	result sqltype.Type
}

func typesOf(xs []operand) []sqltype.Type {
	types := make([]sqltype.Type, len(xs))
	for i, x := range xs {
		types[i] = x.Type()
	}
	return types
}

func sameBases(a, b []sqltype.Type) bool { return slices.EqualFunc(a, b, sqltype.Type.Is) }

// choose narrows candidates down by the steps of PostgreSQL's type conversion
// rules. It returns none if none fits, and several if the call is ambiguous.
func choose(candidates []candidate, args []sqltype.Type) []candidate {
	best := accepting(candidates, args)
	best = keepMost(best, args, func(arg, param sqltype.Type) bool { return sameType(bare(arg), param) })
	best = keepMost(best, args, func(arg, param sqltype.Type) bool {
		return arg.Is(param) || param.Preferred && param.Category == arg.Category
	})
	if len(best) < 2 || !slices.ContainsFunc(args, isUnknown) {
		return best
	}
	if narrowed := byCategory(best, args); len(narrowed) > 0 {
		best = narrowed
	}
	if alike, ok := allAlike(args); ok && len(best) > 1 {
		if narrowed := accepting(best, alike); len(narrowed) == 1 {
			return narrowed
		}
	}
	return best
}

func passes(arg, param sqltype.Type) bool {
	return IsPolymorphic(param) || canCoerce(arg, param, builtin.Implicit)
}

func accepting(candidates []candidate, args []sqltype.Type) []candidate {
	var out []candidate
	for _, c := range candidates {
		if !slices.EqualFunc(args, c.params, passes) {
			continue
		}
		if _, ok := deduce(c.params, args); ok {
			out = append(out, c)
		}
	}
	return out
}

// keepMost keeps the candidates for which the most typed arguments match.
func keepMost(candidates []candidate, args []sqltype.Type, match func(arg, param sqltype.Type) bool) []candidate {
	best, most := candidates[:0], 0
	for _, c := range candidates {
		n := 0
		for i, arg := range args {
			if !isUnknown(arg) && match(arg, c.params[i]) {
				n++
			}
		}
		if n > most {
			best, most = best[:0], n
		}
		if n == most {
			best = append(best, c)
		}
	}
	return best
}

// byCategory settles a category for each untyped argument, and keeps the
// candidates that take it, or its preferred type if any does.
func byCategory(candidates []candidate, args []sqltype.Type) []candidate {
	out := slices.Clone(candidates)
	for i, arg := range args {
		if !isUnknown(arg) {
			continue
		}
		some := func(match func(sqltype.Type) bool) bool {
			return slices.ContainsFunc(candidates, func(c candidate) bool { return match(c.params[i]) })
		}
		category := candidates[0].params[i].Category
		if some(func(t sqltype.Type) bool { return t.Category == sqltype.String }) {
			category = sqltype.String
		} else if some(func(t sqltype.Type) bool { return t.Category != category }) {
			return nil
		}
		preferred := some(func(t sqltype.Type) bool { return t.Category == category && t.Preferred })
		out = slices.DeleteFunc(out, func(c candidate) bool {
			return c.params[i].Category != category || preferred && !c.params[i].Preferred
		})
	}
	return out
}

// allAlike gives every argument the type of the typed ones, if they have just one.
func allAlike(args []sqltype.Type) ([]sqltype.Type, bool) {
	typed := slices.CompactFunc(slices.DeleteFunc(slices.Clone(args), isUnknown), sqltype.Type.Is)
	return slices.Repeat(typed, len(args)), len(typed) == 1
}

func (b *binder) arguments(params []sqltype.Type, args []operand) ([]ir.Expr, error) {
	exprs := make([]ir.Expr, len(args))
	for i, x := range args {
		var err error
		if exprs[i], err = b.convertBase(x, params[i], builtin.Implicit); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// builtinCall applies a chosen overload to all its arguments.
func (b *binder) builtinCall(f *ir.Func, params []sqltype.Type, args []operand) (*ir.Call, error) {
	c := candidate{params: params, builtin: f, result: f.Result}
	// Rows of different types are compared in the form that carries their shape.
	mixed := len(args) == 2 && params[0].Is(systype.Record) && params[1].Is(systype.Record) && !args[0].Type().Is(args[1].Type())
	if !mixed && slices.ContainsFunc(params, standsForOthers) {
		var err error
		if c, err = resolve(c, typesOf(args)); err != nil {
			return nil, err
		}
	}
	exprs, err := b.arguments(c.params, args)
	if err == nil {
		c.result, err = b.collateCall(f.Collation, args, exprs, c.result)
	}
	return &ir.Call{Func: f, Args: exprs, T: c.result}, err
}
