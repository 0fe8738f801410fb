package builtin

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// construct describes a piece of syntax that is evaluated as a call. The binder
// types such a call itself, so it declares no types.
func construct(name string, syntax ir.Syntax, k ir.Kernel, list ...traits) *ir.Func {
	f := newScalar(name, nil, tAny, k, list...)
	f.Syntax = syntax
	return f
}

var (
	rowFunc       = construct("row", ir.RowSyntax, gathering(buildRow), takesNulls)
	wholeRowFunc  = construct(WholeRowName, ir.WholeRowSyntax, gathering(buildRow), takesNulls)
	paddedRowFunc = construct(PaddedRowName, ir.WholeRowSyntax, gathering(buildPaddedRow), takesNulls)
	fieldFunc     = construct("field", ir.FieldSyntax, each(selectField))
	setFieldFunc  = construct("set_field", ir.FunctionSyntax, texts(replaceField), takesNulls)
	allNullFunc   = construct("IS NULL", ir.PostfixSyntax, testFields(true), takesNulls)
	noneNullFunc  = construct("IS NOT NULL", ir.PostfixSyntax, testFields(false), takesNulls)
	listFunc      = construct("array", ir.ArraySyntax, gathering(buildList), takesNulls)
	stackFunc     = construct("array", ir.ArraySyntax, gathering(buildStack), takesNulls)
)

// The names of the calls that WholeRow makes.
const (
	WholeRowName  = "#row"
	PaddedRowName = "#padded row"
)

// RowOf returns the row of type t that has one argument for each field. That of a
// dropped field is a NULL of any type.
func RowOf(t sqltype.Type, args []ir.Expr) ir.Expr { return &ir.Call{Func: rowFunc, Args: args, T: t} }

// WholeRow is RowOf for the columns of a FROM item. A padded row is NULL if all its
// arguments are, and may have one more than t has fields, to tell that it is there.
func WholeRow(t sqltype.Type, args []ir.Expr, padded bool) ir.Expr {
	if padded {
		return &ir.Call{Func: paddedRowFunc, Args: args, T: t}
	}
	return &ir.Call{Func: wholeRowFunc, Args: args, T: t}
}

// FieldOf returns field i, from 0 and counting dropped ones, of a row of known shape.
func FieldOf(row ir.Expr, i int) ir.Expr {
	return &ir.Call{Func: fieldFunc, Args: []ir.Expr{row, ir.Int(tInt4, int64(i))}, T: row.Type().Fields[i].Type}
}

// WithField returns a row, which may be NULL, with another value for field i. The
// result has no domain.
func WithField(row ir.Expr, i int, value ir.Expr) ir.Expr {
	t := row.Type()
	return &ir.Call{Func: setFieldFunc, Args: []ir.Expr{row, ir.Int(tInt4, int64(i)), value}, T: t.WithMod(t.Mod)}
}

// RowIsNull returns IS NULL of a row, which holds if all its fields are NULL, or IS
// NOT NULL, which holds if none is.
func RowIsNull(row ir.Expr, negate bool) ir.Expr {
	if negate {
		return &ir.Call{Func: noneNullFunc, Args: []ir.Expr{row}, T: tBool}
	}
	return &ir.Call{Func: allNullFunc, Args: []ir.Expr{row}, T: tBool}
}

// ListOf returns the array of type t that has the given elements.
func ListOf(t sqltype.Type, elements []ir.Expr) ir.Expr {
	return &ir.Call{Func: listFunc, Args: elements, T: t}
}

// StackOf returns the array that has one dimension more than some others of its type.
func StackOf(t sqltype.Type, arrays []ir.Expr) ir.Expr {
	return &ir.Call{Func: stackFunc, Args: arrays, T: t}
}

// ListElements returns the elements of what ListOf has made, and otherwise nil.
func ListElements(e ir.Expr) []ir.Expr {
	if call, ok := e.(*ir.Call); ok && call.Func == listFunc {
		return call.Args
	}
	return nil
}

// gathering is texts for a function that copies all its arguments, which may be one large value
// many times over.
func gathering(f func(r *row, dst []byte) ([]byte, error)) ir.Kernel {
	k := texts(f)
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		var n int64
		for _, v := range args {
			if v.Type.Kind == sqltype.Bytes {
				n += totalLength(v)
			}
		}
		if n > vector.TargetBytes {
			// A header that did not fit would have it all copied.
			const header = 16
			if err := reserve(c, out, n+header*int64(len(args)+1)*int64(out.Len())); err != nil {
				return err
			}
		}
		return k(c, args, out)
	}
}

func buildRow(r *row, dst []byte) ([]byte, error) { return datum.AppendRow(dst, r.args, r.i), nil }

func buildPaddedRow(r *row, dst []byte) ([]byte, error) {
	if !slices.ContainsFunc(r.args, func(v *vector.Vector) bool { return !v.IsNull(r.i) }) {
		r.setNull()
		return dst, nil
	}
	return datum.AppendRow(dst, r.args[:len(r.out.Type.Fields)], r.i), nil
}

func selectField(r *row) error {
	datum.ReadField(r.bytes(0), int(r.int(1)), r.out, r.i)
	return nil
}

func replaceField(r *row, dst []byte) ([]byte, error) {
	cells := r.bytes(0)
	for i := range r.out.Type.Fields {
		var cell []byte
		switch cell, cells = datum.CutCells(cells, 1); {
		case i == int(r.int(1)):
			dst = datum.AppendCell(dst, r.args[2], r.i)
		case len(cell) == 0:
			dst = datum.AppendCell(dst, nil, 0)
		default:
			dst = append(dst, cell...)
		}
	}
	return dst, nil
}

// testFields makes the test that every field of a row is NULL, or that none is.
func testFields(null bool) ir.Kernel {
	return bools(func(r *row) (bool, error) {
		if r.isNull(0) {
			return null, nil
		}
		t, cells := r.args[0].Type, r.bytes(0)
		if t.Is(systype.Record) {
			shape, fields := datum.CutRecord(cells)
			t, cells = shape.Type, fields
		}
		for _, f := range t.Fields {
			var cell []byte
			cell, cells = datum.CutCells(cells, 1)
			if !f.Dropped && (len(cell) == 0 || datum.HasNullCell(cell)) != null {
				return false, nil
			}
		}
		return true, nil
	})
}

func buildList(r *row, dst []byte) ([]byte, error) {
	dst = datum.AppendDims(dst, []datum.Dim{{Len: int32(len(r.args)), Lower: 1}})
	return datum.AppendRow(dst, r.args, r.i), nil
}

func buildStack(r *row, dst []byte) ([]byte, error) {
	var first, other [datum.MaxDims + 1]datum.Dim
	dims := append(first[:0], datum.Dim{Len: int32(len(r.args)), Lower: 1})
	r.scratch = r.scratch[:0]
	for arg := range r.args {
		// A NULL counts as an empty array.
		inner, cells := r.arrayOrEmpty(arg, other[:0])
		if arg == 0 {
			dims = append(dims, inner...)
		} else if !slices.Equal(inner, dims[1:]) {
			return nil, subscriptError("multidimensional arrays must have array expressions with matching dimensions")
		}
		r.scratch = append(r.scratch, cells...)
	}
	if len(dims) == 1 {
		return datum.AppendDims(dst, nil), nil
	}
	return append(datum.AppendDims(dst, dims), r.scratch...), datum.CheckDims(dims)
}

// Quantified returns the function that applies a boolean operator to a value and to
// any or all of the elements of an array. The executor supplies the loop.
func Quantified(operator *ir.Func, all bool) *ir.Func {
	f := &ir.Func{
		Name: operator.Name, Syntax: ir.AnySyntax, Of: operator, Result: tBool,
		Volatility: operator.Volatility, Serial: operator.Serial, TakesNulls: true,
	}
	if all {
		f.Syntax = ir.AllSyntax
	}
	return f
}

// Spread returns a variadic function as VARIADIC calls it: with an array whose
// elements are its last arguments.
func Spread(f *ir.Func) *ir.Func {
	spread := *f
	spread.Syntax, spread.Of, spread.TakesPacked, spread.Total = ir.VariadicSyntax, f, false, false
	spread.Kernel = func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		var (
			last             = len(args) - 1
			elements, result vector.Vector
			values           []*vector.Vector
		)
		return each(func(r *row) error {
			elements.Reset(args[last].Type.Elem(), 0)
			if !r.isNull(last) {
				datum.ReadArray(r.bytes(last), nil, &elements)
			}
			// Only format takes a NULL array for an empty one.
			if r.isNull(last) && f.Name != "format" || !f.TakesNulls && elements.HasNulls() {
				r.setNull()
				return nil
			}
			n := last + elements.Len()
			for len(values) < n {
				values = append(values, new(vector.Vector))
			}
			for j, v := range args[:last] {
				values[j].Slice(v, r.i, r.i+1)
			}
			for j := range elements.Len() {
				values[last+j].Slice(&elements, j, j+1)
			}
			result.Reset(out.Type, 1)
			if err := f.Kernel(c, values[:n], &result); err != nil {
				return err
			}
			out.Set(r.i, &result, 0)
			return nil
		})(c, args, out)
	}
	return &spread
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
