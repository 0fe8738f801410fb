package bind

import (
	"cmp"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// rowFields binds the entries of ROW(...).
func (b *binder) rowFields(n *ast.RowExpr) ([]operand, error) {
	xs, err := b.row(b.scope.clause, n.Args, false)
	if len(xs) > maxTargets {
		return nil, b.failAt(n.Location, pgerr.TooManyColumns, "ROW expressions can have at most %d entries", maxTargets)
	}
	return xs, err
}

func (b *binder) rowExpr(n *ast.RowExpr) (ir.Expr, error) {
	xs, err := b.rowFields(n)
	if err != nil {
		return nil, err
	}
	args, fields := make([]ir.Expr, len(xs)), make([]sqltype.Field, len(xs))
	for i, x := range xs {
		args[i], fields[i] = x.Expr, sqltype.Field{Name: "f" + strconv.Itoa(i+1), Type: x.Type()}
		// The literal itself stays untyped, for a cast of the row to read.
		if isUnknown(x.Type()) {
			fields[i].Type = sqltype.Text
		}
	}
	return builtin.RowOf(systype.RecordOf(fields), args), nil
}

func hasSyntax(e ir.Expr, syntax ir.Syntax) bool {
	call, ok := e.(*ir.Call)
	return ok && call.Func.Syntax == syntax
}

// convertRow converts a record to a row of another shape, field by field.
func (b *binder) convertRow(x operand, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	if !hasSyntax(x.Expr, ir.RowSyntax) {
		e, err := b.convertForm(x, t, context)
		if err != nil {
			return nil, err
		}
		return b.constrain(e, t, context)
	}
	refusal := func(format string, args ...any) error {
		return b.errorAt(x.at, pgerr.New(pgerr.CannotCoerce, "cannot cast type record to %s", typeLabel(t)).WithDetail(format, args...))
	}
	given, args := x.Expr.(*ir.Call).Args, make([]ir.Expr, len(t.Fields))
	n := 0
	for i, f := range t.Fields {
		// A type may gain fields after a row of it has been stored.
		if f.Dropped || b.stored && n == len(given) {
			args[i] = ir.Null(cmp.Or(f.Type, sqltype.Bool))
			if b.stored {
				n = min(n+1, len(given))
			}
			continue
		}
		if n == len(given) {
			return nil, refusal("Input has too few columns.")
		}
		value := operand{given[n], x.at}
		if n++; !canCoerce(value.Type(), f.Type, context) {
			return nil, refusal("Cannot cast type %s to %s in column %d.", typeLabel(value.Type()), typeLabel(f.Type), n)
		}
		var err error
		if args[i], err = b.convert(value, f.Type, context); err != nil {
			return nil, err
		}
	}
	if n < len(given) {
		return nil, refusal("Input has too many columns.")
	}
	return builtin.RowOf(t, args), nil
}

func (b *binder) nullTest(n *ast.NullTest) (ir.Expr, error) {
	x, err := b.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	negate := n.Nulltesttype == ast.NullTestType_IS_NOT_NULL
	if x.Type().IsRow() {
		return builtin.RowIsNull(x.Expr, negate), nil
	}
	return &ir.Is{Arg: x.Expr, Test: ir.IsNull, Negate: negate}, nil
}
