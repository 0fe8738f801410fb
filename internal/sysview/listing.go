package sysview

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Tools take any schema that they do not know for a user's, and would dump it, migrate it or
// drop it. So the schema barge is listed only to those who ask for it: in their search path,
// or in their query. That is settled for a whole statement, whatever its plan.

// listed leaves the schema barge and its members out of some objects, unless they are asked for.
func listed[O catalog.Object](s *Source, objects []O) []O {
	hidden := func(o O) bool { return catalog.IsBarge(o.ID()) }
	if s.AsksForBarge || slices.Contains(s.Catalog.Path, catalog.BargeSchemaName) || !slices.ContainsFunc(objects, hidden) {
		return objects
	}
	return slices.DeleteFunc(slices.Clone(objects), hidden)
}

// AsksForBarge reports whether a query compares something with the id of the schema barge or
// of a member, or the name of a schema with that one's.
func AsksForBarge(q *ir.Query, params []*vector.Vector) bool {
	return q.Contains(func(e ir.Expr) bool {
		call, ok := e.(*ir.Call)
		if !ok || len(call.Args) != 2 || call.Func.Comparison != ir.Equal && call.Func.Name != "~" {
			return false
		}
		a, b := uncast(call.Args[0]), uncast(call.Args[1])
		return picksBarge(a, b, params) || picksBarge(b, a, params)
	})
}

func uncast(e ir.Expr) ir.Expr {
	for cast, ok := e.(*ir.Cast); ok; cast, ok = e.(*ir.Cast) {
		e = cast.Arg
	}
	return e
}

func picksBarge(left, right ir.Expr, params []*vector.Vector) bool {
	var value *vector.Vector
	switch e := right.(type) {
	case *ir.Const:
		value = e.Value
	case *ir.Param:
		if e.Index < len(params) {
			value = params[e.Index]
		}
	}
	ref, isColumn := left.(*ir.Ref)
	if !isColumn || value == nil || value.IsNull(0) {
		return false
	}
	switch name := ref.Column.Name; {
	case ref.Type().Is(systype.Oid):
		return value.Type.Kind == sqltype.Int && catalog.IsBarge(catalog.OID(value.Words[0]))
	case name == "nspname" || strings.Contains(name, "schema"):
		// The second is how psql spells a name that has no wildcard.
		return value.Type.Category == sqltype.String && slices.Contains([]string{catalog.BargeSchemaName, "^(" + catalog.BargeSchemaName + ")$"}, string(value.Bytes(0)))
	}
	return false
}
