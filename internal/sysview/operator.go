package sysview

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

type operator = *ir.Func

// sees reports whether a built-in function or operator exists in this database.
func (s *Source) sees(f *ir.Func) bool {
	return f.Extension == "" || s.Catalog.Extension(f.Extension) != nil
}

func (s *Source) builtinNamespace(f *ir.Func) catalog.OID {
	if e := s.Catalog.Extension(f.Extension); e != nil {
		return e.Namespace
	}
	return catalog.SystemSchema
}

func operators(s *Source) []operator {
	return slices.DeleteFunc(slices.Clone(builtin.AllOperators()), func(o operator) bool { return !s.sees(o) })
}

// operatorID returns zero if no operator takes exactly some types.
func operatorID(name string, args ...sqltype.Type) catalog.OID {
	for _, o := range builtin.Operators(name) {
		if slices.EqualFunc(o.Args, args, sqltype.Type.Is) {
			return builtin.FunctionOID(o)
		}
	}
	return 0
}

// commutators and negators have the names of the operators that give the same result for
// exchanged operands, and the opposite one.
var (
	commutators = map[string]string{"=": "=", "<>": "<>", "<": ">", ">": "<", "<=": ">=", ">=": "<=", "+": "+", "*": "*", "&&": "&&", "@>": "<@", "<@": "@>"}
	negators    = map[string]string{
		"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
		"~": "!~", "!~": "~", "~*": "!~*", "!~*": "~*", "~~": "!~~", "!~~": "~~", "~~*": "!~~*", "!~~*": "~~*",
	}
)

// No function stands behind an operator, a cast or an aggregate: each is a kernel.
//
//go:noinline
func noFunction[R any](names ...string) []column[R] {
	return each(names, func(name string) column[R] { return fixed[R](name, systype.Regproc, "0") })
}

func defineOperators() {
	joins := func(o operator) bool { return o.Comparison == ir.Equal }
	define(view[operator]{oid: operatorCatalog, name: "pg_operator", own: operators, columns: append([]column[operator]{
		oid("oid", builtin.FunctionOID),
		identifier("oprname", func(_ *Source, o operator) string { return o.Name }),
		foundID("oprnamespace", (*Source).builtinNamespace),
		ownerID[operator]("oprowner"),
		letter("oprkind", func(o operator) byte { return choose[byte](len(o.Args) == 2, 'b', 'l') }),
		flag("oprcanmerge", joins), flag("oprcanhash", joins),
		oid("oprleft", func(o operator) catalog.OID { return choose(len(o.Args) == 2, o.Args[0].OID, 0) }),
		oid("oprright", func(o operator) catalog.OID { return o.Args[len(o.Args)-1].OID }),
		oid("oprresult", func(o operator) catalog.OID { return o.Result.OID }),
		oid("oprcom", func(o operator) catalog.OID {
			return choose(len(o.Args) == 2, operatorID(commutators[o.Name], o.Args[len(o.Args)-1], o.Args[0]), 0)
		}),
		oid("oprnegate", func(o operator) catalog.OID { return operatorID(negators[o.Name], o.Args...) }),
	}, noFunction[operator]("oprcode", "oprrest", "oprjoin")...)})
	provideTest("pg_operator_is_visible", systype.Oid, func(s *Source, id catalog.OID) (bool, bool) {
		o := builtin.OperatorByOID(id)
		return o != nil && (o.Extension == "" || s.Catalog.FindsExtension(o.Extension, "")), o != nil && s.sees(o)
	})
	defineCasts()
	defineAggregates()
}

// cast is a conversion between two types or, from a type to itself, to a modifier.
type cast struct {
	builtin.Conversion
	id catalog.OID
}

// casts numbers them below the ids of users' objects, which is how a dump knows to leave them out.
func casts(s *Source) (rows []cast) {
	for i, c := range builtin.Conversions() {
		if !isCitext(c.From) && !isCitext(c.To) || s.Catalog.Extension("citext") != nil {
			rows = append(rows, cast{c, catalog.FirstRowType + catalog.OID(i)})
		}
	}
	return rows
}

func defineCasts() {
	define(view[cast]{oid: castCatalog, name: "pg_cast", own: casts, columns: []column[cast]{
		oid("oid", func(c cast) catalog.OID { return c.id }),
		oid("castsource", func(c cast) catalog.OID { return c.From.OID }),
		oid("casttarget", func(c cast) catalog.OID { return c.To.OID }),
		noID[cast]("castfunc"),
		letter("castcontext", func(c cast) byte { return "iae"[c.Least] }),
		letter("castmethod", func(c cast) byte { return choose[byte](c.KeepsValue, 'b', 'f') }),
	}})
}

func defineAggregates() {
	aggregates := func(s *Source) []routine {
		return slices.DeleteFunc(routines(s, nil), func(r routine) bool { return r.kind() != 'a' })
	}
	finalModify := func(name string) column[routine] {
		return letter(name, func(r routine) byte { return choose[byte](r.builtin.OrderedSet, 's', 'r') })
	}
	define(view[routine]{oid: 2600, name: "pg_aggregate", own: aggregates, columns: layout(`aggfnoid aggkind aggnumdirectargs aggtransfn
		aggfinalfn aggcombinefn aggserialfn aggdeserialfn aggmtransfn aggminvtransfn aggmfinalfn aggfinalextra aggmfinalextra aggfinalmodify
		aggmfinalmodify aggsortop aggtranstype aggtransspace aggmtranstype aggmtransspace agginitval:text aggminitval:text`, append(
		noFunction[routine]("aggtransfn", "aggfinalfn", "aggcombinefn", "aggserialfn", "aggdeserialfn", "aggmtransfn", "aggminvtransfn", "aggmfinalfn"),
		number("aggfnoid", systype.Regproc, routine.ID),
		letter("aggkind", func(r routine) byte {
			return choose(r.builtin.OrderedSet, choose[byte](r.builtin.Variadic, 'h', 'o'), 'n')
		}),
		number("aggnumdirectargs", sqltype.Int2, func(r routine) int {
			return choose(r.builtin.OrderedSet, cmp.Or(len(r.builtin.Args)-1, choose(r.builtin.Variadic, 1, 0)), 0)
		}),
		never[routine]("aggfinalextra"), never[routine]("aggmfinalextra"), finalModify("aggfinalmodify"), finalModify("aggmfinalmodify"),
		oid("aggsortop", func(r routine) catalog.OID {
			return operatorID(map[string]string{"min": "<", "max": ">"}[r.Name], r.Result, r.Result)
		}),
		oid("aggtranstype", func(routine) catalog.OID { return systype.InternalState.OID }), noID[routine]("aggmtranstype"),
		fixed[routine]("aggtransspace", sqltype.Int4, "0"), fixed[routine]("aggmtransspace", sqltype.Int4, "0"),
	)...)})
}
