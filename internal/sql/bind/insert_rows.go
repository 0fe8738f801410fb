package bind

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// fromRows binds VALUES with several rows, of which there may be very many.
func (in *insertion) fromRows(lists []*ast.Node) (*ir.Query, error) {
	values := &ir.Values{Rows: make([][]ir.Expr, len(lists))}
	literals := in.newLiteralReader()
	plain := !slices.ContainsFunc(in.columns, func(i int) bool { return in.ignores(i) || in.refuses(i) })
	for i, list := range lists {
		// The first row takes the long way, which checks the number of values.
		if nodes := list.GetList().Items; plain && i > 0 && len(nodes) == len(values.Rows[0]) {
			if values.Rows[i] = literals.row(nodes); values.Rows[i] != nil {
				continue
			}
		}
		row, err := in.row(inValues, list.GetList().Items, true)
		if err != nil {
			return nil, err
		}
		if i > 0 && len(row) != len(values.Rows[0]) {
			return nil, in.raggedValues(row)
		}
		if values.Rows[i], err = in.assignRow(row); err != nil {
			return nil, err
		}
	}
	refs := make([]ir.Expr, len(values.Rows[0]))
	for j := range refs {
		t := in.valueType(j)
		values.Columns = append(values.Columns, in.newColumn(in.rel.Schema.Columns[in.columns[j]].Name, t))
		refs[j] = values.Columns[j].Ref()
		// Plain literals have been read without regard to domains.
		if plain {
			var err error
			if refs[j], err = in.constrain(refs[j], t, builtin.Assignment); err != nil {
				return nil, err
			}
		}
	}
	return in.complete(values, refs)
}

// foldCasts applies immutable casts to a constant, so that a long list of
// literals stays a list of constants. A cast that fails is left to fail when
// the statement runs.
func foldCasts(style *datum.Style, e ir.Expr) ir.Expr {
	cast, ok := e.(*ir.Cast)
	if !ok || ir.VolatilityOf(cast) != catalog.Immutable || ir.IsSerial(cast) {
		return e
	}
	arg, ok := foldCasts(style, cast.Arg).(*ir.Const)
	switch {
	case !ok:
		return e
	case arg.IsNull():
		return ir.Null(cast.T)
	case cast.Func == nil:
		return relabel(arg, cast.T, cast.Explicit)
	}
	out := new(vector.Vector)
	out.Reset(cast.T, 1)
	if cast.Func.Kernel(&ir.Context{Ctx: context.Background(), Style: style}, []*vector.Vector{arg.Value}, out) != nil {
		return e
	}
	return &ir.Const{Value: out}
}

// literalReader reads rows of plain literals straight into their columns' types.
type literalReader struct {
	style   *datum.Style
	columns []literalColumn
	text    []byte
}

type literalColumn struct {
	t     sqltype.Type
	parse datum.Parser
	null  *ir.Const
}

// literal is a constant with its storage, so that a row takes one allocation.
type literal struct {
	ir.Const
	value vector.Vector
	word  [1]int64
}

func (in *insertion) newLiteralReader() *literalReader {
	r := &literalReader{style: in.env.Style}
	for j := range in.columns {
		t := in.valueType(j)
		r.columns = append(r.columns, literalColumn{t, datum.TextParser(t), ir.Null(t)})
	}
	return r
}

// row returns nil if any value needs the general rules, or an error from them.
func (r *literalReader) row(nodes []*ast.Node) []ir.Expr {
	if slices.ContainsFunc(nodes, func(n *ast.Node) bool { return n.GetAConst() == nil }) {
		return nil
	}
	row, literals := make([]ir.Expr, len(nodes)), make([]literal, len(nodes))
	for j, node := range nodes {
		c, column, l := node.GetAConst(), r.columns[j], &literals[j]
		if c.Isnull {
			row[j] = column.null
			continue
		}
		l.Value, l.value = &l.value, vector.Vector{Type: column.t, Words: l.word[:]}
		if !r.spell(c, column.t) || column.parse(r.style, r.text, l.Value, 0) != nil {
			return nil
		}
		// The literal -0.0 is a numeric, which has no negative zero.
		if column.t.Kind == sqltype.Float && c.GetFval() != nil && l.word[0] == math.MinInt64 {
			return nil
		}
		row[j] = &l.Const
	}
	return row
}

// spell sets r.text, and reports whether reading that as a t assigns c to it.
func (r *literalReader) spell(c *ast.A_Const, t sqltype.Type) bool {
	// The unsigned types have names of objects for text, and casts of their own.
	isNumber := t.Category == sqltype.Number && !t.Unsigned
	switch v := c.Val.(type) {
	case *ast.A_Const_Sval:
		r.text = append(r.text[:0], v.Sval.Sval...)
		return ir.ReadsAsAssigned(t)
	case *ast.A_Const_Ival:
		r.text = strconv.AppendInt(r.text[:0], int64(v.Ival.Ival), 10)
		return isNumber
	case *ast.A_Const_Fval:
		r.text = append(r.text[:0], v.Fval.Fval...)
		return isNumber
	case *ast.A_Const_Boolval:
		r.text = strconv.AppendBool(r.text[:0], v.Boolval.Boolval)
		return t.Is(sqltype.Bool)
	}
	return false
}
