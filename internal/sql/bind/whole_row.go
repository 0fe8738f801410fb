package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

func isWholeRow(e ir.Expr) bool { return hasSyntax(e, ir.WholeRowSyntax) }

// wholeRow returns the row of a FROM item as one value.
func (b *binder) wholeRow(it *item, owner *scope, at int32) ir.Expr {
	if it.scalar {
		return b.use(it.fields[0].expr, owner, at)
	}
	b.nodes += len(it.fields)
	t, columns := it.rowType(), it.fields
	args := make([]ir.Expr, len(t.Fields))
	for i, f := range t.Fields {
		if f.Dropped {
			args[i] = ir.Null(sqltype.Bool)
		} else {
			args[i], columns = b.use(b.read(&columns[0]), owner, at), columns[1:]
		}
	}
	if it.padded {
		return b.paddedRow(t, args, it, at)
	}
	// In RETURNING, the old or the new version of a row may be missing.
	return builtin.WholeRow(t, args, owner.clause == inReturning && (it.name == "old" || it.name == "new"))
}

// rowType returns a type with a live field for each column of the item.
func (it *item) rowType() sqltype.Type {
	// A table that is being created has no type yet.
	if it.relation != nil && it.relation.HasRowType() && it.relation.OID != 0 {
		return it.relation.RowType()
	}
	if scan, ok := it.source.(*ir.FunctionScan); ok && len(scan.Calls) == 1 && scan.Ordinality.ID == 0 {
		if t := scan.Calls[0].Type; t.IsRow() && !isAnonymous(t) {
			return bare(t)
		}
	}
	fields := make([]sqltype.Field, len(it.fields))
	for i, f := range it.fields {
		fields[i] = sqltype.Field{Name: f.name, Type: f.expr.Type()}
	}
	return systype.RecordOf(fields)
}

// paddedRow returns a row that is NULL where an outer join has made it up. It asks
// the item that its first column comes from, which for a join is one of its sides.
func (b *binder) paddedRow(t sqltype.Type, args []ir.Expr, it *item, at int32) ir.Expr {
	if i := slices.IndexFunc(args, isA[*ir.Ref]); i >= 0 {
		it = b.origins[args[i].(*ir.Ref).Column.ID].item
	}
	if it != nil {
		if witness := b.witness(it); witness != nil {
			args = append(args, b.use(witness, it.scope, at))
		}
	}
	return builtin.WholeRow(t, args, true)
}

// witness returns a column that is NULL in none of an item's own rows. Functions and
// VALUES have none, so a row of theirs that is all NULL passes for padding.
func (b *binder) witness(it *item) ir.Expr {
	sub, ok := it.source.(*ir.Subselect)
	if !ok {
		if id := b.systemField(it, "ctid"); id != nil {
			return id.expr
		}
		return nil
	}
	if sub.Written == nil {
		q := &ir.Query{From: &ir.Subselect{Query: sub.Query}}
		for _, c := range sub.Output() {
			q.Targets = append(q.Targets, ir.Target{Column: c, Expr: c.Ref()})
		}
		present := b.newTarget("present", ir.Int(sqltype.Bool, 1))
		b.origins[present.ID] = origin{it.scope, it, "*"}
		q.Targets = append(q.Targets, present)
		sub.Written, sub.Query = sub.Query, q
	}
	return sub.Query.Targets[len(sub.Query.Targets)-1].Ref()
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
	if name == builtin.PaddedRowName {
		return b.paddedRow(systype.RecordOf(fields), args, nil, nowhere), nil
	}
	return builtin.WholeRow(systype.RecordOf(fields), args, false), nil
}
