package builtin

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// construct describes a piece of syntax that is evaluated as a call. The binder
// types such a call itself, so it declares no types.
func construct(name string, syntax ir.Syntax, k ir.Kernel, list ...traits) *ir.Func {
	f := newScalar(name, nil, tAny, k, list...)
	f.Syntax = syntax
	return f
}

var (
	rowFunc   = construct("row", ir.RowSyntax, texts(buildRow), takesNulls)
	fieldFunc = construct("field", ir.FieldSyntax, each(selectField))
)

// RowOf returns the row of type t that has one argument for each field. That of a
// dropped field is a NULL of any type.
func RowOf(t sqltype.Type, args []ir.Expr) ir.Expr { return &ir.Call{Func: rowFunc, Args: args, T: t} }

// FieldOf returns field i, from 0 and counting dropped ones, of a row of known shape.
func FieldOf(row ir.Expr, i int) ir.Expr {
	return &ir.Call{Func: fieldFunc, Args: []ir.Expr{row, ir.Int(tInt4, int64(i))}, T: row.Type().Fields[i].Type}
}

func buildRow(r *row, dst []byte) ([]byte, error) { return datum.AppendRow(dst, r.args, r.i), nil }

func selectField(r *row) error {
	datum.ReadField(r.bytes(0), int(r.int(1)), r.out, r.i)
	return nil
}

// params names the parameters of the overload of a function that was added last.
// One written "name=SQL" has a default.
func (t *table) params(function string, names ...string) {
	f := t.functions[function][len(t.functions[function])-1]
	for i, name := range names {
		p := catalog.Param{Type: f.Args[i]}
		p.Name, p.Default, _ = strings.Cut(name, "=")
		f.Params = append(f.Params, p)
	}
}
