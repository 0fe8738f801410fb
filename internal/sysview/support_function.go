package sysview

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// supportIDs has the OIDs of the functions that the catalogs name as serving a type or an
// access method. Drivers choose their codecs by those names.
var supportIDs = map[string]catalog.OID{}

// supportedBy is a column that names such a function, or none.
//
//go:noinline
func supportedBy[R any](name string, function func(R) string) column[R] {
	return number(name, systype.Regproc, func(row R) catalog.OID { return supportIDs[function(row)] })
}

// supportFunction returns PostgreSQL's name for a function that reads or writes a type.
func supportFunction(t sqltype.Type, suffix string) string {
	switch {
	case t.Domain != nil && (suffix == "in" || suffix == "recv"):
		return "domain_" + suffix
	case t.Category == sqltype.Array && !systype.IsVector(t):
		return "array_" + suffix
	case t.Category == sqltype.Enum:
		return "enum_" + suffix
	case t.IsRow():
		return "record_" + suffix
	case t.Is(systype.Refcursor):
		return "text" + suffix
	case t.Is(sqltype.UUID), t.Is(sqltype.JSON), t.Is(sqltype.JSONB), t.Is(sqltype.Numeric), strings.HasPrefix(t.Name, "pg_"),
		slices.Contains([]sqltype.Category{sqltype.DateTime, sqltype.Timespan, sqltype.Network, sqltype.Pseudo}, t.Category):
		return t.Name + "_" + suffix
	}
	return t.Name + suffix
}

func provideSupport() {
	state, cstring := systype.InternalState, systype.CString
	// add takes no kernel for a function that only the system could call.
	add := func(name string, arg, result sqltype.Type, kernel ir.Kernel, more ...sqltype.Type) {
		if kernel == nil {
			kernel = func(*ir.Context, []*vector.Vector, *vector.Vector) error {
				return pgerr.Unsupported("calling %s", name)
			}
		}
		f := &ir.Func{Name: name, Args: append([]sqltype.Type{arg}, more...), Result: result, Volatility: catalog.Stable, Serial: true, Kernel: kernel}
		if isCitext(arg) || isCitext(result) {
			f.Extension = "citext"
		}
		supportIDs[name] = builtin.FunctionOID(f)
		builtin.Provide(f)
	}
	// Input that depends on more than the function's name is told the type, and perhaps its modifier.
	typeAndModifier := []sqltype.Type{systype.Oid, sqltype.Int4}
	for prefix, t := range map[string]sqltype.Type{"array_": systype.AnyArray, "enum_": systype.AnyEnum, "record_": systype.Record, "domain_": systype.Any} {
		told := typeAndModifier[:choose(t.Is(systype.AnyEnum), 1, 2)]
		add(prefix+"in", cstring, t, nil, told...)
		if add(prefix+"recv", state, t, nil, told...); !t.Is(systype.Any) {
			add(prefix+"out", t, cstring, builtin.Output)
			add(prefix+"send", t, sqltype.Bytea, send)
		}
	}
	for _, t := range systype.Builtins() {
		if supportIDs[supportFunction(t, "in")] != 0 {
			continue
		}
		hasValues, told := t.Category != sqltype.Pseudo, choose(slices.ContainsFunc(modifiable, t.Is), typeAndModifier, nil)
		add(supportFunction(t, "in"), cstring, t, choose(hasValues && told == nil, builtin.Input, nil), told...)
		if add(supportFunction(t, "out"), t, cstring, choose(hasValues, builtin.Output, nil)); hasValues {
			add(supportFunction(t, "recv"), state, t, nil, told...)
			add(supportFunction(t, "send"), t, sqltype.Bytea, send)
		}
	}
	for _, t := range modifiable {
		add(t.Name+"typmodin", cstring.ArrayOf(), sqltype.Int4, nil)
		add(t.Name+"typmodout", sqltype.Int4, cstring, nil)
	}
	add("array_typanalyze", state, sqltype.Bool, nil)
	for _, name := range []string{
		"array_subscript_handler", "raw_array_subscript_handler", "jsonb_subscript_handler",
		"bthandler", "heap_tableam_handler", "tableam_handler", "plpgsql_call_handler",
	} {
		add(name, state, state, nil)
	}
}

func send(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	write := datum.BinaryPrinter(args[0].Type)
	for i := range out.Words {
		start := len(out.Data)
		if out.Data = write(c.Style, out.Data, args[0], i); len(out.Data) > mem.MaxArena && out.Len() > 1 {
			return mem.ErrBatchTooLarge
		}
		out.SetTail(i, start)
	}
	return nil
}
