package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// maxGroupingSets bounds what ROLLUP, CUBE and their products may come to.
const maxGroupingSets = 4096

var errTooManySets = pgerr.New(pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)

// groupBy binds the clause. Its grouping sets are the product of those of its entries.
func (b *binder) groupBy(s *selection, nodes []*ast.Node, distinct bool) error {
	if len(nodes) == 0 {
		return nil
	}
	sets := [][]int{nil}
	for _, node := range nodes {
		item, factor, err := b.groupingSets(s, node)
		if err != nil {
			return err
		}
		s.GroupClause = append(s.GroupClause, item)
		if sets, err = product(sets, factor); err != nil {
			return err
		}
	}
	if s.GroupDistinct = distinct; distinct {
		slices.SortFunc(sets, slices.Compare)
		sets = slices.CompactFunc(sets, slices.Equal)
	}
	if len(sets) > 1 || len(s.GroupBy) == 0 {
		s.Sets = sets
	}
	return nil
}

// product returns the union of each of a with each of b, its keys in order.
func product(a, b [][]int) (sets [][]int, err error) {
	if len(a)*len(b) > maxGroupingSets {
		return nil, errTooManySets
	}
	for _, x := range a {
		for _, y := range b {
			union := slices.Concat(x, y)
			slices.Sort(union)
			sets = append(sets, slices.Compact(union))
		}
	}
	return sets, nil
}

var groupKinds = [...]ir.GroupKind{
	ast.GroupingSetKind_GROUPING_SET_EMPTY: ir.GroupList, ast.GroupingSetKind_GROUPING_SET_SIMPLE: ir.GroupList,
	ast.GroupingSetKind_GROUPING_SET_ROLLUP: ir.GroupRollup, ast.GroupingSetKind_GROUPING_SET_CUBE: ir.GroupCube,
	ast.GroupingSetKind_GROUPING_SET_SETS: ir.GroupSets,
}

// groupingSets returns one entry of GROUP BY with the sets that it stands for.
func (b *binder) groupingSets(s *selection, node *ast.Node) (item ir.GroupItem, sets [][]int, err error) {
	if err := b.enter(); err != nil {
		return item, nil, err
	}
	defer b.leave()
	const maxCube = 12
	n := node.GetGroupingSet()
	// A parenthesised list is just more keys.
	if row := node.GetRowExpr(); row != nil && row.RowFormat == ast.CoercionForm_COERCE_IMPLICIT_CAST {
		n = &ast.GroupingSet{Kind: ast.GroupingSetKind_GROUPING_SET_SIMPLE, Content: row.Args}
	}
	switch {
	case n == nil:
		item.Key, err = b.addGroupKey(s, node)
		return item, [][]int{{item.Key}}, err
	case n.Kind == ast.GroupingSetKind_GROUPING_SET_CUBE && len(n.Content) > maxCube:
		return item, nil, b.failAt(n.Location, pgerr.TooManyColumns, "CUBE is limited to %d elements", maxCube)
	case n.Kind != ast.GroupingSetKind_GROUPING_SET_SETS:
		sets = [][]int{nil}
	}
	item.Kind = groupKinds[n.Kind]
	for _, element := range n.Content {
		part, inner, err := b.groupingSets(s, element)
		if err != nil {
			return item, nil, err
		}
		item.Items = append(item.Items, part)
		switch n.Kind {
		case ast.GroupingSetKind_GROUPING_SET_SETS:
			sets = append(sets, inner...)
		case ast.GroupingSetKind_GROUPING_SET_ROLLUP:
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], inner[0]))
		case ast.GroupingSetKind_GROUPING_SET_CUBE:
			sets, err = product(sets, append(inner, nil))
		default:
			sets, err = product(sets, inner)
		}
		if err != nil || len(sets) > maxGroupingSets {
			return item, nil, errTooManySets
		}
	}
	return item, sets, nil
}

// addGroupKey returns the position of a key in GroupBy.
func (b *binder) addGroupKey(s *selection, node *ast.Node) (int, error) {
	x, err := b.groupKey(s, node)
	if err != nil {
		return 0, err
	}
	if i := indexOfExpr(s.GroupBy, x.Expr); i >= 0 {
		return i, nil
	}
	if len(s.GroupBy) == maxTargets {
		return 0, errTooManyTargets
	}
	name := ""
	if ref, ok := x.Expr.(*ir.Ref); ok {
		name = ref.Column.Name
	}
	s.GroupBy = append(s.GroupBy, b.newTarget(name, x.Expr))
	return len(s.GroupBy) - 1, nil
}

func (b *binder) groupKey(s *selection, node *ast.Node) (x operand, err error) {
	i, err := b.outputNamedBy(s, node, "GROUP BY")
	if err != nil {
		return x, err
	}
	if i >= 0 {
		if err := b.makeSortable(s, i, "equality", ownLocation(node)); err != nil {
			return x, err
		}
		x = operand{s.Targets[i].Expr, s.locations[i]}
	} else {
		if x, err = b.exprIn(inGroupBy, node); err != nil {
			return x, err
		}
		if x.Expr, err = b.sortable(x, "equality"); err != nil {
			return x, err
		}
	}
	if ref := findRef(b.scope.isAggregate, x.Expr); ref != nil {
		return x, b.failAt(b.locationOf(ref), pgerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
	}
	if ref := findRef(b.scope.isWindowCall, x.Expr); ref != nil {
		return x, b.failAt(b.locationOf(ref), pgerr.WindowingError, "window functions are not allowed in GROUP BY")
	}
	return x, nil
}

// returnsSet reports whether e calls a set-returning function outside subqueries.
func returnsSet(e ir.Expr) bool {
	return ir.ReturnsSet(e) || slices.ContainsFunc(ir.Children(e), returnsSet)
}

// regroup rewrites what a grouped query computes after grouping in terms of
// its keys.
func (b *binder) regroup(q *ir.Query) error {
	g := grouping{b: b, q: q}
	for _, call := range b.scope.groupings {
		for _, arg := range call.args {
			key := indexOfExpr(q.GroupBy, arg.Expr)
			if key < 0 {
				return b.failAt(arg.at, pgerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
			}
			call.Keys = append(call.Keys, key)
		}
		q.Groupings = append(q.Groupings, call.Grouping)
	}
	for _, targets := range [][]ir.Target{q.Targets, q.Hidden} {
		for i := range targets {
			targets[i].Expr = g.rewriteWhole(targets[i].Expr)
		}
	}
	if q.Having != nil {
		q.Having = g.rewrite(q.Having)
	}
	for _, w := range q.Windows {
		g.rewriteWindow(w)
	}
	g.checkOnly = true
	for _, a := range q.Aggregates {
		if a.WithinGroup {
			for _, direct := range a.Args[:len(a.Args)-len(a.OrderBy)] {
				g.rewrite(direct)
			}
		}
	}
	return g.err
}

type grouping struct {
	b *binder
	q *ir.Query
	// checkOnly leaves subqueries as they are.
	checkOnly bool
	err       error
}

func (g *grouping) rewriteWindow(w *ir.Window) {
	for i, e := range w.PartitionBy {
		w.PartitionBy[i] = g.rewriteWhole(e)
	}
	for i, k := range w.OrderBy {
		w.OrderBy[i].Expr = g.rewriteWhole(k.Expr)
	}
	for _, call := range w.Calls {
		for i, arg := range call.Args {
			call.Args[i] = g.rewrite(arg)
		}
		if call.Filter != nil {
			call.Filter = g.rewrite(call.Filter)
		}
	}
}

// rewriteWhole also takes a constant for a key, since a grouping set may make that NULL.
func (g *grouping) rewriteWhole(e ir.Expr) ir.Expr {
	if i := indexOfExpr(g.q.GroupBy, e); i >= 0 && g.q.Sets != nil {
		return g.q.GroupBy[i].Ref()
	}
	return g.rewrite(e)
}

func (g *grouping) rewrite(e ir.Expr) ir.Expr {
	if isA[*ir.Const](e) || isA[*ir.Param](e) {
		return e
	}
	work.Abort(work.Err(g.b.ctx))
	if i := g.key(e); i >= 0 {
		return g.q.GroupBy[i].Ref()
	}
	switch e := e.(type) {
	case *ir.Ref:
		g.check(e, `column "%s.%s" must appear in the GROUP BY clause or be used in an aggregate function`)
	case *ir.Subquery:
		e.Query.Contains(g.redirect)
	}
	return ir.MapChildren(e, g.rewrite)
}

// key returns the index of the key that e is, or -1. A column becomes a key if
// its table's primary key is in every grouping set.
func (g *grouping) key(e ir.Expr) int {
	ref, ok := e.(*ir.Ref)
	if i := indexOfExpr(g.q.GroupBy, e); i >= 0 || !ok {
		return i
	}
	o := g.b.origins[ref.Column.ID]
	if o.scope != g.b.scope {
		return -1
	}
	scan, ok := o.item.source.(*ir.TableScan)
	if !ok {
		return -1
	}
	primary := slices.IndexFunc(scan.Relation.Constraints, func(c *catalog.Constraint) bool {
		ungrouped := func(id int) bool {
			key := indexOfExpr(g.q.GroupBy, scan.Columns[id].Ref())
			return key < 0 || slices.ContainsFunc(g.q.Sets, func(set []int) bool { return !slices.Contains(set, key) })
		}
		return c.Kind == catalog.PrimaryKey && !c.Deferrable && !slices.ContainsFunc(c.Columns, ungrouped)
	})
	if primary < 0 {
		return -1
	}
	g.q.PrimaryKeys = append(g.q.PrimaryKeys, scan.Relation.Constraints[primary].OID)
	for i, set := range g.q.Sets {
		g.q.Sets[i] = append(set, len(g.q.GroupBy))
	}
	g.q.GroupBy = append(g.q.GroupBy, g.b.newTarget(ref.Column.Name, ref.Column.Ref()))
	return len(g.q.GroupBy) - 1
}

// redirect points a reference inside a subquery at its key, in place. There,
// only a plain column can match a key.
func (g *grouping) redirect(e ir.Expr) (stop bool) {
	ref, ok := e.(*ir.Ref)
	if !ok || g.b.origins[ref.Column.ID].scope != g.b.scope {
		return false
	}
	if i := g.key(ref); i < 0 {
		g.check(ref, `subquery uses ungrouped column "%s.%s" from outer query`)
	} else if !g.checkOnly {
		ref.Column = g.q.GroupBy[i].Column
	}
	return g.err != nil
}

func (g *grouping) check(ref *ir.Ref, format string) {
	if o := g.b.origins[ref.Column.ID]; o.scope == g.b.scope && g.err == nil {
		g.err = g.b.failAt(g.b.locationOf(ref), pgerr.GroupingError, format, cmp.Or(o.item.name, "unnamed_subquery"), o.column)
	}
}
