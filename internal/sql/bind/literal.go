package bind

import (
	"encoding/hex"
	"math"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func (b *binder) constant(c *ast.A_Const) (ir.Expr, error) {
	switch v := c.Val.(type) {
	case *ast.A_Const_Ival:
		return ir.Int(sqltype.Int4, int64(v.Ival.Ival)), nil
	case *ast.A_Const_Fval:
		return b.number(v.Fval.Fval, c.Location)
	case *ast.A_Const_Boolval:
		if v.Boolval.Boolval {
			return ir.Int(sqltype.Bool, 1), nil
		}
		return ir.Int(sqltype.Bool, 0), nil
	case *ast.A_Const_Sval:
		text := vector.New(systype.Unknown)
		text.AppendString(v.Sval.Sval)
		return &ir.Const{Value: text}, nil
	case *ast.A_Const_Bsval:
		return nil, b.refuseAt(c.Location, `type "bit"`)
	}
	return ir.Null(systype.Unknown), nil
}

// number gives a literal the first of integer, bigint and numeric that holds it.
func (b *binder) number(text string, at int32) (ir.Expr, error) {
	if !strings.Contains(text, ".") {
		if v, err := datum.Parse(b.env.Style, sqltype.Int8, text); err == nil {
			if x := v.Words[0]; math.MinInt32 <= x && x <= math.MaxInt32 {
				v.Type = sqltype.Int4
			}
			return &ir.Const{Value: v}, nil
		}
	}
	return b.readLiteral(text, sqltype.Numeric, at)
}

func (b *binder) param(n *ast.ParamRef) (ir.Expr, error) {
	i := int(n.Number) - 1
	if i < 0 || i >= maxParams || i >= len(b.params) && !b.env.InferParams {
		return nil, b.failAt(n.Location, pgerr.UndefinedParameter, "there is no parameter $%d", n.Number)
	}
	if i >= len(b.params) {
		b.params = append(b.params, make([]sqltype.Type, i+1-len(b.params))...)
	}
	if hasType(b.params[i]) {
		// Nothing has checked the value against the domains in its type.
		return b.constrain(&ir.Param{Index: i, T: b.params[i]}, b.params[i], builtin.Implicit)
	}
	p := &ir.Param{Index: i, T: systype.Unknown}
	b.untyped = append(b.untyped, operand{p, n.Location})
	return p, nil
}

func hasType(t sqltype.Type) bool { return t.Base != nil && !isUnknown(t) }

func (b *binder) inferParam(p *ir.Param, t sqltype.Type, at int32) error {
	if earlier := b.params[p.Index]; hasType(earlier) && !earlier.Is(t) {
		return b.errorAt(at, pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", p.Index+1).
			WithDetail("%s versus %s", earlier.SQLName, t.SQLName))
	}
	p.T, b.params[p.Index] = t, t
	return nil
}

func (b *binder) checkParams() error {
	const message = "could not determine data type of parameter $%d"
	for _, x := range b.untyped {
		if p := x.Expr.(*ir.Param); isUnknown(p.T) && hasType(b.params[p.Index]) {
			return b.failAt(x.at, pgerr.AmbiguousParameter, message, p.Index+1)
		}
	}
	for i, t := range b.params {
		if !hasType(t) {
			return pgerr.New(pgerr.IndeterminateDatatype, message, i+1)
		}
	}
	return nil
}

// storedValue reads a constant that canonical SQL has in stored form.
func (b *binder) storedValue(text string, t sqltype.Type) (ir.Expr, error) {
	cell, err := hex.DecodeString(text)
	if err != nil {
		return nil, pgerr.Corrupt("stored SQL has a malformed constant").WithDetail("%s", text)
	}
	v := vector.New(t)
	datum.ReadCell(cell, v, v.Extend(1))
	return b.constrain(&ir.Const{Value: v}, t, builtin.Explicit)
}
