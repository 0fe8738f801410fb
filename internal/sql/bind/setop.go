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

func (b *binder) setOperation(n *ast.SelectStmt) (*selection, error) {
	op, name := &ir.SetOp{Kind: ir.Union, All: n.All}, "UNION"
	switch n.Op {
	case ast.SetOperation_SETOP_INTERSECT:
		op.Kind, name = ir.Intersect, "INTERSECT"
	case ast.SetOperation_SETOP_EXCEPT:
		op.Kind, name = ir.Except, "EXCEPT"
	}
	if into := leftmost(n.Rarg).IntoClause; into != nil {
		return nil, b.failAt(into.Rel.Location, pgerr.SyntaxError, "INTO is only allowed on first SELECT of UNION/INTERSECT/EXCEPT")
	}
	if arms := slices.Concat(n.Larg.LockingClause, n.Rarg.LockingClause); len(arms) > 0 {
		return nil, b.newLocking(arms[0].GetLockingClause()).refuse(nowhere, "is not allowed with UNION/INTERSECT/EXCEPT")
	}
	left, err := b.selectStmt(n.Larg)
	if err != nil {
		return nil, err
	}
	right, err := b.selectStmt(n.Rarg)
	if err != nil {
		return nil, err
	}
	if len(left.Targets) != len(right.Targets) {
		return nil, b.failAt(firstLocation(right.locations), pgerr.SyntaxError, "each %s query must have the same number of columns", name)
	}
	types := make([]sqltype.Type, len(left.Targets))
	for i, t := range left.Targets {
		if types[i], err = b.commonType([]operand{left.output(i), right.output(i)}, name); err != nil {
			return nil, err
		}
		if op.Kind != ir.Union || !op.All {
			if err := cmp.Or(b.checkComparable(types[i], "equality", left.locations[i]), b.checkCollated(types[i], left.output(i), right.output(i))); err != nil {
				return nil, err
			}
		}
		op.Columns = append(op.Columns, b.newColumn(t.Name, types[i]))
	}
	if op.Left, err = b.retype(left, types, builtin.Implicit); err != nil {
		return nil, err
	}
	if op.Right, err = b.retype(right, types, builtin.Implicit); err != nil {
		return nil, err
	}
	s := &selection{b.project(op), left.locations}
	return s, b.orderSetOperation(s, op, n.SortClause)
}

func firstLocation(locations []int32) int32 {
	if len(locations) == 0 {
		return nowhere
	}
	return locations[0]
}

func (b *binder) orderSetOperation(s *selection, op *ir.SetOp, nodes []*ast.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	it, err := b.newItem("", op.Columns, nil)
	if err != nil {
		return err
	}
	b.scope.visible = expose(it)
	sorted, err := b.orderBy(s, nodes)
	b.scope.visible = nil
	if err != nil || len(s.Hidden) == 0 {
		return err
	}
	at := sorted[slices.IndexFunc(sorted, func(c sortedColumn) bool { return c.ID == s.Hidden[0].ID })].at
	return b.errorAt(at, pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
		WithDetail("Only result column names can be used, not expressions or functions.").
		WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause."))
}

// retype converts the outputs of a query to exactly the given types. The casts
// go in a query around it if they would change what it sorts or compares.
func (b *binder) retype(s *selection, types []sqltype.Type, context builtin.CastContext) (*ir.Query, error) {
	needsCast := false
	for i, t := range types {
		if x := s.output(i); isUnknown(s.Targets[i].Type) {
			e, err := b.convertBase(x, t, context)
			if err != nil {
				return nil, err
			}
			s.setOutput(i, e)
		}
		needsCast = needsCast || s.Targets[i].Type != t
	}
	if !needsCast {
		return s.Query, nil
	}
	if _, isSetOp := s.From.(*ir.SetOp); isSetOp || s.Distinct || len(s.OrderBy) > 0 {
		s = &selection{b.project(&ir.Subselect{Query: s.Query}), s.locations}
	}
	for i, t := range types {
		e, err := b.convert(s.output(i), t, context)
		if err != nil {
			return nil, err
		}
		s.setOutput(i, e)
	}
	return s.Query, nil
}

func (b *binder) valuesStmt(n *ast.SelectStmt) (*selection, error) {
	rows := make([][]operand, len(n.ValuesLists))
	for i, list := range n.ValuesLists {
		var err error
		if rows[i], err = b.row(inValues, list.GetList().Items, false); err != nil {
			return nil, err
		}
		if len(rows[i]) != len(rows[0]) {
			return nil, b.raggedValues(rows[i])
		}
	}
	values, err := b.unifyRows(rows)
	if err != nil {
		return nil, err
	}
	it, err := b.newItem("*VALUES*", values.Columns, nil)
	if err != nil {
		return nil, err
	}
	b.scope.visible = expose(it)
	s := b.selectionOf(values)
	_, err = b.orderBy(s, n.SortClause)
	return s, err
}

func (b *binder) raggedValues(row []operand) error {
	at := int32(nowhere)
	if len(row) > 0 {
		at = row[0].at
	}
	return b.failAt(at, pgerr.SyntaxError, "VALUES lists must all be the same length")
}

// row binds one list of VALUES. DEFAULT, if allowed, gives a nil expression.
func (b *binder) row(c clause, nodes []*ast.Node, allowDefault bool) ([]operand, error) {
	row := make([]operand, 0, len(nodes))
	for _, node := range nodes {
		if d := node.GetSetToDefault(); d != nil && allowDefault {
			row = append(row, operand{nil, d.Location})
		} else if expands(node) {
			fields, err := b.expand(c, node)
			if err != nil {
				return nil, err
			}
			for _, f := range fields {
				row = append(row, operand{f.expr, ownLocation(node)})
			}
		} else {
			x, err := b.exprIn(c, node)
			if err != nil {
				return nil, err
			}
			row = append(row, x)
		}
	}
	return row, nil
}

func (b *binder) unifyRows(rows [][]operand) (*ir.Values, error) {
	width := len(rows[0])
	if width > maxTargets {
		return nil, errTooManyTargets
	}
	if width == 0 {
		return nil, pgerr.Unsupported("VALUES with no columns")
	}
	values := &ir.Values{Rows: slices.Collect(slices.Chunk(make([]ir.Expr, len(rows)*width), width))}
	column := make([]operand, len(rows))
	for j := range width {
		for i, row := range rows {
			column[i] = row[j]
		}
		exprs, t, err := b.unify(column, "VALUES")
		if err != nil {
			return nil, err
		}
		for i, e := range exprs {
			values.Rows[i][j] = e
		}
		values.Columns = append(values.Columns, b.newColumn("column"+strconv.Itoa(j+1), t))
	}
	return values, nil
}
