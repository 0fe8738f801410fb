package bind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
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
	return builtin.RowOf(sqltype.RecordOf(fields), args), nil
}

func hasSyntax(e ir.Expr, syntax ir.Syntax) bool {
	call, ok := e.(*ir.Call)
	return ok && call.Func.Syntax == syntax
}

func isWholeRow(e ir.Expr) bool { return hasSyntax(e, ir.WholeRowSyntax) }

// wholeRow returns the row of a FROM item as one value.
func (b *binder) wholeRow(it *item, owner *scope, at int32) ir.Expr {
	if it.scalar {
		return b.use(it.fields[0].expr, owner, at)
	}
	b.nodes += len(it.fields)
	if it.relation == nil || !it.relation.HasRowType() {
		args, fields := make([]ir.Expr, len(it.fields)), make([]sqltype.Field, len(it.fields))
		for i, f := range it.fields {
			args[i], fields[i] = b.use(f.expr, owner, at), sqltype.Field{Name: f.name, Type: f.expr.Type()}
		}
		return builtin.WholeRow(sqltype.RecordOf(fields), args, it.padded)
	}
	t := it.relation.RowType()
	args := slices.Repeat([]ir.Expr{ir.Null(sqltype.Bool)}, len(t.Fields))
	for _, f := range it.fields {
		args[f.position-1] = b.use(f.expr, owner, at)
	}
	// In RETURNING, the old or the new version of a row may be missing.
	padded := it.padded || owner.clause == inReturning && (it.name == "old" || it.name == "new")
	if it.padded {
		if id := b.systemField(it, "ctid"); id != nil {
			args = append(args, b.use(id.expr, owner, at))
		}
	}
	return builtin.WholeRow(t, args, padded)
}

// storedWholeRow reads what canonical SQL writes for the whole row of a FROM item
// that is no relation. It returns nil for any other call.
func (b *binder) storedWholeRow(n *ast.FuncCall) (ir.Expr, error) {
	name := lastName(n.Funcname)
	if !b.stored || name != builtin.WholeRowName && name != builtin.PaddedRowName {
		return nil, nil
	}
	args, fields := make([]ir.Expr, len(n.Args)), make([]sqltype.Field, len(n.Args))
	for i, node := range n.Args {
		x, err := b.expr(node.GetNamedArgExpr().GetArg())
		if err != nil {
			return nil, err
		}
		args[i], fields[i] = x.Expr, sqltype.Field{Name: node.GetNamedArgExpr().GetName(), Type: x.Type()}
	}
	return builtin.WholeRow(sqltype.RecordOf(fields), args, name == builtin.PaddedRowName), nil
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
