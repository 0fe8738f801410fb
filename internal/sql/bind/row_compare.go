package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// comparesRows reports whether an operator between two operands works field by field,
// where a NULL makes the outcome unknown. Between values of row types it does not.
func comparesRows(left, right *ast.Node) bool {
	return left.GetRowExpr() != nil && (right.GetRowExpr() != nil || right.GetSubLink().GetSubLinkType() == ast.SubLinkType_EXPR_SUBLINK)
}

// infix binds an operator with its operands, which may be rows.
func (b *binder) infix(name string, at int32, left, right *ast.Node) (ir.Expr, error) {
	if !comparesRows(left, right) {
		return b.apply(name, at, left, right)
	}
	before := b.nodes
	l, r, err := b.rowOperands(at, left, right)
	if err != nil {
		return nil, err
	}
	if name != "=" && name != "<>" {
		// The operands are used twice.
		b.nodes += b.nodes - before
	}
	return b.compareRows(name, at, l, r)
}

func (b *binder) rowOperands(at int32, left, right *ast.Node) (l, r []operand, err error) {
	sets := b.scope.setCalls
	if l, err = b.rowFields(left.GetRowExpr()); err != nil {
		return nil, nil, err
	}
	if link := right.GetSubLink(); link != nil {
		if err = b.checkSubquery(link); err == nil {
			r, err = b.subqueryRow(link)
		}
		if err == nil {
			err = b.checkSubqueryWidth(len(r), len(l), at)
		}
	} else if r, err = b.rowFields(right.GetRowExpr()); err == nil && len(l) != len(r) {
		err = b.failAt(at, pgerr.SyntaxError, "unequal number of entries in row expressions")
	}
	if err == nil && b.scope.setCalls > sets {
		err = b.failAt(at, pgerr.DatatypeMismatch, "row comparison operator must not return a set")
	}
	return l, r, err
}

func (b *binder) checkSubqueryWidth(width, wanted int, at int32) error {
	switch {
	case width > wanted:
		return b.failAt(at, pgerr.SyntaxError, "subquery has too many columns")
	case width < wanted:
		return b.failAt(at, pgerr.SyntaxError, "subquery has too few columns")
	}
	return nil
}

// pairwise applies an operator to the fields of two rows.
func (b *binder) pairwise(name string, at int32, left, right []operand) ([]*ir.Call, error) {
	if len(left) == 0 {
		return nil, b.failAt(at, pgerr.FeatureNotSupported, "cannot compare rows of zero length")
	}
	pairs := make([]*ir.Call, len(left))
	for i := range pairs {
		var err error
		if pairs[i], err = b.operator(name, at, left[i], right[i]); err != nil {
			return nil, err
		}
		if t := pairs[i].T; !t.Is(sqltype.Bool) {
			return nil, b.failAt(at, pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", t.SQLName)
		}
	}
	return pairs, nil
}

// compareRows spells out a comparison of rows. That of order begins with a bound on
// the first fields, as in a >= x AND (a > x OR b > y), which an index can use.
func (b *binder) compareRows(name string, at int32, left, right []operand) (ir.Expr, error) {
	pairs, err := b.pairwise(name, at, left, right)
	if err != nil {
		return nil, err
	}
	tests := make([]ir.Expr, len(pairs))
	for i, pair := range pairs {
		tests[i] = pair
	}
	switch {
	case name == "=" || len(tests) == 1:
		return connect(ir.And, tests...), nil
	case name == "<>":
		return connect(ir.Or, tests...), nil
	case !chars.HasWord("< <= > >=", name):
		return nil, b.errorAt(at, pgerr.New(pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", name).
			WithHint("Row comparison operators must be associated with btree operator families."))
	}
	result := tests[len(tests)-1]
	for _, pair := range slices.Backward(pairs[:len(pairs)-1]) {
		l, r := operand{pair.Args[0], at}, operand{pair.Args[1], at}
		strict, err := b.operator(name[:1], at, l, r)
		if err != nil {
			return nil, err
		}
		loose, err := b.operator(name[:1]+"=", at, l, r)
		if err != nil {
			return nil, err
		}
		result = connect(ir.And, loose, connect(ir.Or, strict, result))
	}
	return result, nil
}

// distinctRows binds IS DISTINCT FROM between two constructors.
func (b *binder) distinctRows(n *ast.A_Expr) (ir.Expr, error) {
	left, right, err := b.rowOperands(n.Location, n.Lexpr, n.Rexpr)
	if err != nil || len(left) == 0 {
		return ir.Int(sqltype.Bool, 0), err
	}
	pairs, err := b.pairwise("=", n.Location, left, right)
	if err != nil {
		return nil, err
	}
	tests := make([]ir.Expr, len(pairs))
	for i, pair := range pairs {
		tests[i] = &ir.Distinct{Equal: pair}
	}
	return connect(ir.Or, tests...), nil
}

// rowInList binds IN or NOT IN with a constructor on the left.
func (b *binder) rowInList(n *ast.A_Expr) (ir.Expr, error) {
	op, items := lastName(n.Name), n.Rexpr.GetList().Items
	tests := make([]ir.Expr, len(items))
	for i, item := range items {
		var err error
		if item.GetRowExpr() != nil {
			tests[i], err = b.infix(op, n.Location, n.Lexpr, item)
		} else {
			tests[i], err = b.apply(op, n.Location, n.Lexpr, item)
		}
		if err != nil {
			return nil, err
		}
	}
	if op == "=" {
		return connect(ir.Or, tests...), nil
	}
	return connect(ir.And, tests...), nil
}

// castRowInList binds IN or NOT IN with a cast constructor on the left. As in PostgreSQL,
// another constructor is compared with it field by field, unless it is one of several
// items that use no column. Those are compared as values.
func (b *binder) castRowInList(subject operand, items []operand, op string, at int32) (ir.Expr, error) {
	if err := b.unifyConstantItems(subject, items, op, at); err != nil {
		return nil, err
	}
	varies := func(x operand) bool { return b.ownColumn(x.Expr) != nil }
	constants := len(slices.DeleteFunc(slices.Clone(items), varies))
	var tests []ir.Expr
	var values []operand
	for _, x := range items {
		if !hasSyntax(x.Expr, ir.RowSyntax) || !x.Type().Is(subject.Type()) || constants > 1 && !varies(x) {
			values = append(values, x)
			continue
		}
		test, err := b.compareRows(op, at, constructorFields(subject), constructorFields(x))
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if values != nil {
		test, err := b.in(subject, values, op, at)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if op == "=" {
		return connect(ir.Or, tests...), nil
	}
	return connect(ir.And, tests...), nil
}

func constructorFields(row operand) (fields []operand) {
	for i, arg := range row.Expr.(*ir.Call).Args {
		if !row.Type().Fields[i].Dropped {
			fields = append(fields, operand{arg, row.at})
		}
	}
	return fields
}

// quantified binds IN, ANY or ALL over a subquery.
func (b *binder) quantified(n *ast.SubLink, q *ir.Query) (ir.Expr, error) {
	left, err := b.quantifiedOperands(n)
	if err != nil {
		return nil, err
	}
	if err := b.checkSubqueryWidth(len(q.Targets), len(left), n.Location); err != nil {
		return nil, err
	}
	name, kind := "=", ir.Any
	if len(n.OperName) > 0 {
		if name, err = b.operatorName(n.OperName, n.Location); err != nil {
			return nil, err
		}
	}
	if n.SubLinkType == ast.SubLinkType_ALL_SUBLINK {
		kind = ir.All
	}
	right := make([]operand, len(left))
	for i, t := range q.Targets {
		right[i] = operand{t.Ref(), nowhere}
	}
	switch {
	case len(left) == 1:
		pairs, err := b.pairwise(name, n.Location, left, right)
		if err != nil {
			return nil, err
		}
		return &ir.Subquery{Kind: kind, Query: q, Compare: pairs[0]}, nil
	case name == "=" && kind == ir.Any, name == "<>" && kind == ir.All:
		pairs, err := b.pairwise("=", n.Location, left, right)
		return &ir.Subquery{Kind: kind, Query: q, Pairs: pairs}, err
	}
	// The rest are rare, and become true = ANY (SELECT comparison FROM q).
	test, err := b.compareRows(name, n.Location, left, right)
	if err != nil {
		return nil, err
	}
	outcomes := &ir.Query{From: &ir.Subselect{Query: q}, Targets: []ir.Target{b.newTarget("", test)}}
	compare, err := b.operator("=", nowhere, operand{ir.Int(sqltype.Bool, 1), nowhere}, operand{outcomes.Targets[0].Ref(), nowhere})
	return &ir.Subquery{Kind: kind, Query: outcomes, Compare: compare}, err
}

// quantifiedOperands binds what stands before IN, ANY or ALL.
func (b *binder) quantifiedOperands(n *ast.SubLink) (left []operand, err error) {
	sets, before := b.scope.setCalls, b.nodes
	if row := n.Testexpr.GetRowExpr(); row != nil {
		left, err = b.rowFields(row)
		// A comparison of order uses them twice.
		b.nodes += b.nodes - before
	} else {
		left, err = b.exprs([]*ast.Node{n.Testexpr})
	}
	if err == nil && b.scope.setCalls > sets {
		err = b.failAt(n.Location, pgerr.DatatypeMismatch, "row comparison operator must not return a set")
	}
	return left, err
}
