package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// set binds the assignments of an update.
func (c changing) set(nodes []*ast.Node) (ir.Action, error) {
	values, err := c.setValues(nodes)
	if err != nil {
		return ir.Action{}, err
	}
	fields := c.base
	action := ir.Action{Kind: ir.DoUpdate, Values: make([]ir.Expr, len(fields)), Assigned: make([]int, 0, len(nodes))}
	partial := make([]bool, len(fields))
	for j, node := range nodes {
		i, err := c.setColumn(node.GetResTarget())
		if err != nil {
			return action, err
		}
		path := node.GetResTarget().Indirection
		if action.Values[i] != nil && (len(path) == 0 || !partial[i]) {
			return action, errAssignedTwice(fields[i].name)
		}
		if partial[i] = len(path) > 0; partial[i] {
			action.Values[i], err = c.setPart(cmp.Or(action.Values[i], fields[i].expr), fields[i], path, values[j])
		} else {
			action.Values[i], err = c.setValue(values[j], fields[i].position-1, node.GetResTarget().Name)
		}
		if err != nil {
			return action, err
		}
		if !slices.Contains(action.Assigned, i) {
			action.Assigned = append(action.Assigned, i)
		}
	}
	c.needToAssign(&c.destination, catalog.MayUpdate, nodes)
	for i, f := range fields {
		switch {
		case partial[i]:
			if action.Values[i], err = c.coerce(action.Values[i], f.expr.Type(), builtin.Assignment); err != nil {
				return action, err
			}
		case action.Values[i] != nil:
		case c.rel.Rules[f.position-1].Generated != "":
			action.Values[i] = ir.Null(f.expr.Type())
		default:
			action.Values[i] = f.expr
		}
	}
	return action, nil
}

// setColumn returns the place of an assigned column among the live ones.
func (c changing) setColumn(t *ast.ResTarget) (int, error) {
	i := slices.IndexFunc(c.target.fields, func(f field) bool { return f.name == t.Name })
	switch {
	case i < 0 && c.named.Kind != catalog.View && chars.HasWord(systemColumns, t.Name):
		return 0, c.failAt(t.Location, pgerr.FeatureNotSupported, `cannot assign to system column "%s"`, t.Name)
	case i < 0:
		err := catalog.ErrNoColumn(c.named, t.Name)
		if len(t.Indirection) > 0 && t.Name == c.target.name {
			err = err.WithHint("SET target columns cannot be qualified with the relation name.")
		}
		return 0, c.errorAt(t.Location, err)
	case len(c.layers) > 0:
		id, err := c.column(i)
		return slices.IndexFunc(c.base, func(f field) bool { return f.position-1 == id }), err
	}
	return i, nil
}

func (c changing) setValue(x operand, id int, name string) (ir.Expr, error) {
	// Unlike an INSERT, an UPDATE does not fall back on the defaults below a view.
	if x.Expr == nil && len(c.layers) > 0 {
		var err error
		if x.Expr, err = c.columnDefault(c.named, c.named.Column(name)); err != nil {
			return nil, err
		}
	}
	if x.Expr == nil {
		return c.columnDefault(c.rel, id)
	}
	e, err := c.assignTo(x, &c.rel.Schema.Columns[id])
	if err == nil && isComputed(&c.rel.Rules[id]) {
		return nil, errComputed(c.rel, id, `column "%s" can only be updated to DEFAULT`)
	}
	return e, err
}

// setPart changes a part of a column, whose value so far is whole.
func (c changing) setPart(whole ir.Expr, column field, path []*ast.Node, x operand) (ir.Expr, error) {
	if id := column.position - 1; isComputed(&c.rel.Rules[id]) {
		return nil, errComputed(c.rel, id, `column "%s" can only be updated to DEFAULT`)
	}
	defer func(outer clause) { c.scope.clause = outer }(c.scope.clause)
	c.scope.clause = inSet
	return c.assignInside(whole, column.name, path, x)
}

func (b *binder) assignTo(x operand, c *tableam.Column) (ir.Expr, error) {
	if !canCoerce(x.Type(), c.Type, builtin.Assignment) {
		return nil, b.errorAt(x.at, mismatch(c.Name, c.Type, "expression", x.Type()))
	}
	e, err := b.convert(x, c.Type, builtin.Assignment)
	if err != nil {
		return nil, err
	}
	return foldCasts(b.env.Style, e), nil
}

// isComputed reports whether a column is GENERATED ALWAYS, in either sense.
func isComputed(r *catalog.ColumnRules) bool {
	return r.Generated != "" || r.Identity == catalog.IdentityAlways
}

func errComputed(rel *catalog.Relation, id int, format string) *pgerr.Error {
	name := rel.Schema.Columns[id].Name
	err := pgerr.New(pgerr.GeneratedAlways, format, name)
	if rel.Rules[id].Generated != "" {
		return err.WithDetail(`Column "%s" is a generated column.`, name)
	}
	return err.WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, name)
}

// setValues binds the right side of each assignment. DEFAULT gives a nil
// expression.
func (b *binder) setValues(nodes []*ast.Node) ([]operand, error) {
	values := make([]operand, 0, len(nodes))
	for len(values) < len(nodes) {
		node := nodes[len(values)].GetResTarget().Val
		if several := node.GetMultiAssignRef(); several != nil {
			row, err := b.setRow(several)
			if err != nil {
				return nil, err
			}
			values = append(values, row...)
		} else if d := node.GetSetToDefault(); d != nil {
			values = append(values, operand{nil, d.Location})
		} else {
			x, err := b.exprIn(inSet, node)
			if err != nil {
				return nil, err
			}
			values = append(values, x)
		}
	}
	return values, nil
}

// setRow binds the source of SET (a, b) = ....
func (b *binder) setRow(n *ast.MultiAssignRef) (row []operand, err error) {
	at := ownLocation(n.Source)
	if link := n.Source.GetSubLink(); link.GetSubLinkType() == ast.SubLinkType_EXPR_SUBLINK {
		row, err = b.subqueryRow(link)
	} else if list := n.Source.GetRowExpr(); list != nil {
		at = list.Location
		row, err = b.row(inSet, list.Args, true)
	} else {
		err = b.failAt(at, pgerr.FeatureNotSupported,
			"source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	if err == nil && len(row) != int(n.Ncolumns) {
		err = b.failAt(at, pgerr.SyntaxError, "number of columns does not match number of values")
	}
	return row, err
}

// subqueryRow makes a scalar subquery of each column of a query, which is thus
// read as a WITH query with that many uses.
func (b *binder) subqueryRow(n *ast.SubLink) ([]operand, error) {
	defer func(outer *scope) { b.scope = outer }(b.scope)
	w := &withQuery{CommonTableExpr: &ast.CommonTableExpr{Ctename: "row", Ctequery: n.Subselect}}
	if err := b.defineWith(w); err != nil {
		return nil, err
	}
	row := make([]operand, len(w.first.Targets))
	if len(row) > 1 && w.volatile && w.correlated {
		return nil, b.refuseAt(n.Location, "assigning several columns from a volatile correlated subquery")
	}
	for i := range row {
		q, err := b.readWith(b.scope, n.Location)
		if err != nil {
			return nil, err
		}
		c := q.Targets[i].Column
		one := &ir.Query{From: &ir.Subselect{Query: q}, Targets: []ir.Target{b.newTarget(c.Name, c.Ref())}}
		row[i] = operand{&ir.Subquery{Kind: ir.Scalar, Query: one}, n.Location}
	}
	return row, nil
}
