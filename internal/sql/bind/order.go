package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// outputNamedBy returns the index of the target that a sort or group key stands
// for by its position or its name, or -1 if the key is an expression.
func (b *binder) outputNamedBy(s *selection, node *ast.Node, construct string) (int, error) {
	if c := node.GetAConst(); c != nil {
		if c.GetIval() == nil {
			return 0, b.failAt(c.Location, pgerr.SyntaxError, "non-integer constant in %s", construct)
		}
		n := int(c.GetIval().Ival)
		if n < 1 || n > len(s.Targets) {
			return 0, b.failAt(c.Location, pgerr.InvalidColumnReference, "%s position %d is not in select list", construct, n)
		}
		return n - 1, nil
	}
	ref := node.GetColumnRef()
	if len(ref.GetFields()) != 1 {
		return -1, nil
	}
	name := ref.Fields[0].GetString_().GetSval()
	// GROUP BY prefers an input column to an output of the same name.
	if construct == inGroupBy.name {
		if f, err := b.findColumn(b.scope, name, ref.Location); f != nil || err != nil {
			return -1, err
		}
	}
	found := -1
	for i, t := range s.Targets {
		switch {
		case t.Name != name:
		case found < 0:
			found = i
		case !Equal(s.Targets[found].Expr, t.Expr):
			return 0, b.failAt(ref.Location, pgerr.AmbiguousColumn, `%s "%s" is ambiguous`, construct, name)
		}
	}
	return found, nil
}

func (b *binder) makeSortable(s *selection, i int, operator string, at int32) error {
	e, err := b.sortable(operand{s.Targets[i].Expr, at}, operator)
	if err == nil {
		s.setOutput(i, e)
	}
	return err
}

// keyColumn returns the target that a key of ORDER BY or DISTINCT ON stands
// for, adding a hidden one if there is none.
func (b *binder) keyColumn(s *selection, node *ast.Node, construct, operator string) (ir.Column, int32, error) {
	at := ownLocation(node)
	i, err := b.outputNamedBy(s, node, construct)
	if err != nil {
		return ir.Column{}, at, err
	}
	if i < 0 {
		x, err := b.exprIn(inOrderBy, node)
		if err != nil {
			return ir.Column{}, at, err
		}
		if i, at = indexOfExpr(s.Targets, x.Expr), x.at; i < 0 {
			c, err := b.hiddenColumn(s, x, operator)
			return c, at, err
		}
	}
	err = b.makeSortable(s, i, operator, at)
	return s.Targets[i].Column, at, err
}

func (b *binder) hiddenColumn(s *selection, x operand, operator string) (ir.Column, error) {
	e, err := b.sortable(x, operator)
	if err != nil {
		return ir.Column{}, err
	}
	if i := indexOfExpr(s.Hidden, e); i >= 0 {
		return s.Hidden[i].Column, nil
	}
	if len(s.Hidden) == maxTargets {
		return ir.Column{}, errTooManyTargets
	}
	t := b.newTarget("", e)
	if ref, ok := e.(*ir.Ref); ok {
		t.Name = ref.Column.Name
	}
	s.Hidden = append(s.Hidden, t)
	return t.Column, nil
}

// sortedColumn is a column of ORDER BY, with the place where it is named.
type sortedColumn struct {
	ir.Column
	at int32
}

func (b *binder) orderBy(s *selection, nodes []*ast.Node) ([]sortedColumn, error) {
	var sorted []sortedColumn
	for _, node := range nodes {
		c, at, err := b.keyColumn(s, node.GetSortBy().Node, "ORDER BY", "ordering")
		if err != nil {
			return nil, err
		}
		key, err := b.sortKey(node.GetSortBy(), c.Ref())
		if err != nil {
			return nil, err
		}
		// Sorting by a column again changes nothing.
		if !slices.ContainsFunc(sorted, func(earlier sortedColumn) bool { return earlier.ID == c.ID }) {
			s.OrderBy, sorted = append(s.OrderBy, key), append(sorted, sortedColumn{c, at})
		}
	}
	return sorted, nil
}

func (b *binder) sortKey(n *ast.SortBy, e ir.Expr) (ir.SortKey, error) {
	key := ir.SortKey{Expr: e, Desc: n.SortbyDir == ast.SortByDir_SORTBY_DESC}
	if n.SortbyDir == ast.SortByDir_SORTBY_USING {
		name, err := b.operatorName(n.UseOp, n.Location)
		if err != nil {
			return key, err
		}
		x := operand{e, nowhere}
		if _, err := b.operator(name, n.Location, x, x); err != nil {
			return key, err
		}
		if name != "<" && name != ">" {
			return key, b.errorAt(n.Location, pgerr.New(pgerr.WrongObjectType, "operator %s is not a valid ordering operator", name).
				WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`))
		}
		key.Desc = name == ">"
	}
	key.NullsFirst = n.SortbyNulls == ast.SortByNulls_SORTBY_NULLS_FIRST ||
		key.Desc && n.SortbyNulls != ast.SortByNulls_SORTBY_NULLS_LAST
	return key, nil
}

func (b *binder) distinct(s *selection, nodes []*ast.Node, sorted []sortedColumn) error {
	if s.Distinct = len(nodes) > 0; !s.Distinct {
		return nil
	}
	if nodes[0].GetNode() != nil {
		return b.distinctOn(s, nodes, sorted)
	}
	for _, c := range sorted {
		if len(s.Hidden) > 0 && c.ID == s.Hidden[0].ID {
			return b.failAt(c.at, pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
	}
	if len(s.Targets) == 0 {
		return pgerr.New(pgerr.SyntaxError, "SELECT DISTINCT must have at least one column")
	}
	for i := range s.Targets {
		if err := b.makeSortable(s, i, "equality", s.locations[i]); err != nil {
			return err
		}
	}
	return nil
}

// distinctOn requires that ORDER BY names all the keys before any other column.
func (b *binder) distinctOn(s *selection, nodes []*ast.Node, sorted []sortedColumn) error {
	var locations []int32
	for _, node := range nodes {
		c, at, err := b.keyColumn(s, node, "DISTINCT ON", "equality")
		if err != nil {
			return err
		}
		if !slices.Contains(s.DistinctOn, c) {
			s.DistinctOn, locations = append(s.DistinctOn, c), append(locations, at)
		}
	}
	other := slices.IndexFunc(sorted, func(c sortedColumn) bool { return !slices.Contains(s.DistinctOn, c.Column) })
	for i, key := range s.DistinctOn {
		if other >= 0 && !slices.ContainsFunc(sorted[:other], func(c sortedColumn) bool { return c.ID == key.ID }) {
			return b.failAt(locations[i], pgerr.InvalidColumnReference,
				"SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
	}
	return nil
}
