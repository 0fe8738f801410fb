package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// aggregate adds a call to the current query, and returns its column.
func (b *binder) aggregate(site *callSite, c candidate) (ir.Expr, error) {
	s := b.scope
	if len(site.args) == 0 && !site.AggStar {
		return nil, b.failAt(site.Location, pgerr.WrongObjectType,
			"%s(*) must be used to call a parameterless aggregate function", site.name)
	}
	a := &ir.Aggregate{Func: c.builtin, Distinct: site.AggDistinct}
	if err := b.aggregateInputs(a, site, c); err != nil {
		return nil, err
	}
	if err := b.forbidSets(site.sets, "aggregate function calls cannot contain set-returning function calls"); err != nil {
		return nil, err
	}
	switch {
	case s.aggregateCalls > site.aggregates:
		return nil, b.failAt(s.aggregateAt, pgerr.GroupingError, "aggregate function calls cannot be nested")
	case b.belongsOutside(a):
		return nil, b.refuseAt(site.Location, "an aggregate over the columns of an outer query")
	case !s.clause.aggregates:
		return nil, b.failAt(site.Location, pgerr.GroupingError, "aggregate functions are not allowed in %s", s.clause.name)
	}
	s.aggregateCalls++
	s.aggregateAt = site.Location
	if i := slices.IndexFunc(s.aggregates, func(other *ir.Aggregate) bool { return equalAggregates(a, other) }); i >= 0 {
		a = s.aggregates[i]
	} else {
		a.Column = b.newColumn(c.builtin.Name, c.result)
		s.aggregates = append(s.aggregates, a)
	}
	ref := a.Ref()
	b.mentions = append(b.mentions, mention{ref, site.Location})
	return ref, nil
}

func (b *binder) aggregateInputs(a *ir.Aggregate, site *callSite, c candidate) (err error) {
	if a.Args, err = b.arguments(c.params, site.args); err != nil {
		return err
	}
	for i := 0; a.Distinct && i < len(a.Args); i++ {
		if a.Args[i], err = b.sortable(operand{a.Args[i], site.args[i].at}, "equality"); err != nil {
			return err
		}
	}
	if site.AggFilter != nil {
		if a.Filter, err = b.condition(inFilter, site.AggFilter, "FILTER"); err != nil {
			return err
		}
	}
	for _, node := range site.AggOrder {
		x, err := b.expr(node.GetSortBy().Node)
		if err != nil {
			return err
		}
		if x.Expr, err = b.sortable(x, "ordering"); err != nil {
			return err
		}
		key, err := b.sortKey(node.GetSortBy(), x.Expr)
		if err != nil {
			return err
		}
		if a.Distinct && !slices.ContainsFunc(a.Args, func(arg ir.Expr) bool { return Equal(arg, x.Expr) }) {
			return b.failAt(x.at, pgerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
		a.OrderBy = append(a.OrderBy, key)
	}
	return nil
}

// sortable gives x a type, and checks that its values can be compared.
func (b *binder) sortable(x operand, operator string) (ir.Expr, error) {
	e, err := b.orText(x)
	if err != nil {
		return nil, err
	}
	return e, b.checkComparable(e.Type(), operator, x.at)
}

// belongsOutside reports whether an aggregate uses outer columns and none of
// its own query, which in SQL makes it the outer query's aggregate.
func (b *binder) belongsOutside(a *ir.Aggregate) bool {
	inputs := a.Inputs()
	if !b.scope.correlated || slices.ContainsFunc(inputs, func(e ir.Expr) bool { return b.ownColumn(e) != nil }) {
		return false
	}
	isOuter := func(e ir.Expr) bool {
		ref, ok := e.(*ir.Ref)
		for s := b.scope.parent; ok && s != nil; s = s.parent {
			if b.origins[ref.Column.ID].scope == s {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(inputs, func(e ir.Expr) bool { return ir.Contains(e, isOuter) })
}

func (b *binder) groupBy(s *selection, nodes []*ast.Node) error {
	for _, node := range nodes {
		// A parenthesised list is just more keys.
		if row := node.GetRowExpr(); row != nil && row.RowFormat == ast.CoercionForm_COERCE_IMPLICIT_CAST {
			if err := b.groupBy(s, row.Args); err != nil {
				return err
			}
			continue
		}
		x, err := b.groupKey(s, node)
		if err != nil {
			return err
		}
		if indexOfExpr(s.GroupBy, x.Expr) >= 0 {
			continue
		}
		if len(s.GroupBy) == maxTargets {
			return errTooManyTargets
		}
		name := ""
		if ref, ok := x.Expr.(*ir.Ref); ok {
			name = ref.Column.Name
		}
		s.GroupBy = append(s.GroupBy, b.newTarget(name, x.Expr))
	}
	return nil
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
	if ref := b.aggregateIn(x.Expr); ref != nil {
		return x, b.failAt(b.locationOf(ref), pgerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
	}
	if b.scope.setCalls > 0 && returnsSet(x.Expr) {
		return x, b.refuseAt(x.at, "a set-returning function in GROUP BY")
	}
	return x, nil
}

func (b *binder) aggregateIn(e ir.Expr) (found *ir.Ref) {
	ir.Contains(e, func(e ir.Expr) bool {
		ref, ok := e.(*ir.Ref)
		if ok && slices.ContainsFunc(b.scope.aggregates, func(a *ir.Aggregate) bool { return a.ID == ref.Column.ID }) {
			found = ref
		}
		return found != nil
	})
	return found
}

// returnsSet reports whether e calls a set-returning function outside subqueries.
func returnsSet(e ir.Expr) bool {
	return ir.ReturnsSet(e) || slices.ContainsFunc(ir.Children(e), returnsSet)
}

// regroup rewrites what a grouped query computes after grouping in terms of
// its keys.
func (b *binder) regroup(q *ir.Query) error {
	g := grouping{b: b, keys: q.GroupBy}
	for _, targets := range [][]ir.Target{q.Targets, q.Hidden} {
		for i := range targets {
			targets[i].Expr = g.rewrite(targets[i].Expr)
		}
	}
	if q.Having != nil {
		q.Having = g.rewrite(q.Having)
	}
	q.GroupBy = g.keys
	return g.err
}

type grouping struct {
	b    *binder
	keys []ir.Target
	err  error
}

func (g *grouping) rewrite(e ir.Expr) ir.Expr {
	if isA[*ir.Const](e) || isA[*ir.Param](e) {
		return e
	}
	if i := g.key(e); i >= 0 {
		return g.keys[i].Ref()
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
// its table's primary key is among them.
func (g *grouping) key(e ir.Expr) int {
	ref, ok := e.(*ir.Ref)
	if i := indexOfExpr(g.keys, e); i >= 0 || !ok {
		return i
	}
	o := g.b.origins[ref.Column.ID]
	if o.scope != g.b.scope {
		return -1
	}
	scan, ok := o.item.source.(*ir.TableScan)
	if !ok || !slices.ContainsFunc(scan.Relation.Constraints, func(c *catalog.Constraint) bool {
		ungrouped := func(id int) bool { return indexOfExpr(g.keys, scan.Columns[id].Ref()) < 0 }
		return c.Kind == catalog.PrimaryKey && !c.Deferrable && !slices.ContainsFunc(c.Columns, ungrouped)
	}) {
		return -1
	}
	g.keys = append(g.keys, g.b.newTarget(ref.Column.Name, ref.Column.Ref()))
	return len(g.keys) - 1
}

// redirect points a reference inside a subquery at its key, in place. There,
// only a plain column can match a key.
func (g *grouping) redirect(e ir.Expr) (stop bool) {
	ref, ok := e.(*ir.Ref)
	if !ok || g.b.origins[ref.Column.ID].scope != g.b.scope {
		return false
	}
	if i := g.key(ref); i >= 0 {
		ref.Column = g.keys[i].Column
	} else {
		g.check(ref, `subquery uses ungrouped column "%s.%s" from outer query`)
	}
	return g.err != nil
}

func (g *grouping) check(ref *ir.Ref, format string) {
	if o := g.b.origins[ref.Column.ID]; o.scope == g.b.scope && g.err == nil {
		g.err = g.b.failAt(g.b.locationOf(ref), pgerr.GroupingError, format, cmp.Or(o.item.name, "unnamed_subquery"), o.column)
	}
}
