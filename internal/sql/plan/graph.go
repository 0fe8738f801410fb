package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// maxItems bounds a join, since ordering it keeps an estimate for every pair.
const maxItems = 1000

// graph is a FROM clause and its conditions, taken apart so that its joins can be
// made in any order.
type graph struct {
	p     *planner
	items []*item
	// home has the item that each column comes from.
	home map[ir.ColumnID]*item
	// pending has the conditions that have not been given a place.
	pending    []ir.Expr
	classes    []*class
	conditions []condition
	// definitions has the targets of the subqueries that have been merged in.
	definitions []ir.Target
}

// item is a source that is planned on its own.
type item struct {
	number  int
	source  ir.Source
	filters []ir.Expr
	node    Node
	// Unless kind is innerJoin, the item is the right side of such a join, with the
	// conditions on, and can only be joined to a tree that has the items in after.
	kind  joinKind
	on    []ir.Expr
	after []*item
	// keys are its side of the equalities in on, and fanout its matches for each row.
	keys   []ir.Expr
	fanout float64
}

// class is some expressions, each over a different item, that must all be equal.
type class struct {
	// equal can compare any member with a later one.
	equal   *ir.Call
	members []member
}

type member struct {
	expr ir.Expr
	item *item
	// distinct estimates its values before the item is filtered.
	distinct float64
}

// condition is tested as soon as its items have been joined.
type condition struct {
	expr  ir.Expr
	items []*item
	share float64
}

// joins plans a source that is a join, or that has filters which can become joins.
func (p *planner) joins(s ir.Source, need Columns, filters []ir.Expr) Node {
	p.sampling = true
	last, filters := partition(filters, isVolatile)
	g := &graph{p: p, home: map[ir.ColumnID]*item{}, pending: filters}
	g.add(s)
	volatile, _ := partition(g.pending, isVolatile)
	g.pending, last = slices.DeleteFunc(g.pending, isVolatile), append(volatile, last...)
	need = need.with(last...)
	g.addSubqueries()
	for _, e := range factor(g.pending) {
		g.place(e)
	}
	g.spreadConstants()

	merged, _ := partition(g.definitions, func(t ir.Target) bool { return need[t.ID] })
	used := need.with(exprsOf(merged)...)
	g.planItems(used)
	n := g.order().plan(g, used)
	if len(merged) != 0 {
		n = p.compute(n, append(passThrough(need.among(n.Output())), merged...))
	}
	return p.filter(n, last)
}

func (g *graph) newItem(s ir.Source, kind joinKind) *item {
	if len(g.items) == maxItems {
		work.Abort(pgerr.New(pgerr.StatementTooComplex, "too many tables in one join (maximum %d)", maxItems))
	}
	it := &item{number: len(g.items), source: s, kind: kind}
	g.items = append(g.items, it)
	for _, c := range s.Output() {
		g.home[c.ID] = it
	}
	return it
}

// add takes a source apart as far as its joins can move.
func (g *graph) add(s ir.Source) {
	g.p.check()
	switch s := s.(type) {
	case *ir.Join:
		if !isLateral(s) && g.addJoin(s) {
			return
		}
	case *ir.Subselect:
		if (s.View == nil || !s.View.IsSecurityBarrier()) && g.merge(s.Query) {
			return
		}
	}
	g.newItem(s, innerJoin)
}

func (g *graph) addJoin(j *ir.Join) bool {
	left, right, on := j.Left, j.Right, conjuncts(j.On)
	// Padding rows that a later condition is sure to drop need not be made.
	keepLeft := (j.Kind == ir.LeftJoin || j.Kind == ir.FullJoin) && !rejectNulls(g.pending, setOf(right.Output()))
	keepRight := (j.Kind == ir.RightJoin || j.Kind == ir.FullJoin) && !rejectNulls(g.pending, setOf(left.Output()))
	switch {
	case !keepLeft && !keepRight:
		g.pending = append(on, g.pending...)
		g.add(left)
		g.add(right)
		return true
	case keepLeft && keepRight, slices.ContainsFunc(on, isVolatile):
		return false
	case keepRight:
		left, right = right, left
	}
	// The item comes first, so that merging a subquery on the left rewrites its conditions.
	it := g.newItem(right, leftJoin)
	it.on = on
	g.add(left)
	return true
}

// merge takes in the sources of a subquery that only filters and renames them.
func (g *graph) merge(q *ir.Query) bool {
	if q.From == nil || !selectsOnly(q) || len(q.OrderBy) != 0 || q.Where != nil && isVolatile(q.Where) {
		return false
	}
	definitions := map[ir.ColumnID]ir.Expr{}
	for _, t := range q.Targets {
		if _, plain := t.Expr.(*ir.Ref); !plain {
			return false
		}
		definitions[t.ID] = t.Expr
	}
	lists := [][]ir.Expr{g.pending}
	for _, it := range g.items {
		lists = append(lists, it.on)
	}
	// References inside a subquery cannot be rewritten.
	own := setOf(q.Columns())
	if slices.ContainsFunc(slices.Concat(lists...), func(e ir.Expr) bool { return own.usedBy(e) && ir.Contains(e, isSubquery) }) {
		return false
	}
	for _, list := range lists {
		for i, e := range list {
			if own.usedBy(e) {
				list[i] = substitute(e, definitions)
			}
		}
	}
	for i, t := range g.definitions {
		g.definitions[i].Expr = substitute(t.Expr, definitions)
	}
	g.definitions, g.pending = append(g.definitions, q.Targets...), append(conjuncts(q.Where), g.pending...)
	g.add(q.From)
	return true
}

// itemsOf returns the items that an expression mentions.
func (g *graph) itemsOf(e ir.Expr) (items []*item) {
	g.p.check()
	ir.Contains(e, func(e ir.Expr) bool {
		if r, ok := e.(*ir.Ref); ok && g.home[r.Column.ID] != nil && !slices.Contains(items, g.home[r.Column.ID]) {
			items = append(items, g.home[r.Column.ID])
		}
		return false
	})
	return items
}

// sole returns the one item that e mentions, if that is not the right side of a join.
func (g *graph) sole(e ir.Expr) *item {
	if items := g.itemsOf(e); len(items) == 1 && items[0].kind == innerJoin {
		return items[0]
	}
	return nil
}

func (g *graph) place(e ir.Expr) {
	items := g.itemsOf(e)
	if len(items) == 0 {
		items = append(items, g.items[slices.IndexFunc(g.items, func(it *item) bool { return it.kind == innerJoin })])
	}
	if len(items) == 1 && items[0].kind == innerJoin {
		items[0].filters = append(items[0].filters, e)
		return
	}
	if c, ok := equality(e); ok && g.sole(c.Args[0]) != nil && g.sole(c.Args[1]) != nil {
		g.equate(c)
		return
	}
	g.conditions = append(g.conditions, condition{expr: e, items: items})
	for _, it := range items {
		if implied := restriction(e, func(e ir.Expr) bool { return g.sole(e) == it }); implied != nil {
			it.filters = append(it.filters, implied)
		}
	}
}

// equate adds a class for an equality, and folds into it those that share a member.
func (g *graph) equate(c *ir.Call) {
	fresh := &class{c, []member{{expr: c.Args[0], item: g.sole(c.Args[0])}, {expr: c.Args[1], item: g.sole(c.Args[1])}}}
	g.classes = append(slices.DeleteFunc(g.classes, fresh.absorb), fresh)
}

func (c *class) uniform() bool { return c.equal.Args[0].Type().Is(c.equal.Args[1].Type()) }

func (c *class) absorb(other *class) bool {
	if !c.uniform() || !other.uniform() || c.equal.Func != other.equal.Func {
		return false
	}
	var added []member
	for _, m := range other.members {
		if i := slices.IndexFunc(c.members, func(own member) bool { return own.item == m.item }); i < 0 {
			added = append(added, m)
		} else if !bind.Equal(c.members[i].expr, m.expr) {
			return false
		}
	}
	if len(added) == len(other.members) {
		return false
	}
	c.members = append(c.members, added...)
	return true
}

// spreadConstants gives all members of a class the value that one is known to have.
func (g *graph) spreadConstants() {
	for _, c := range g.classes {
		if !c.uniform() {
			continue
		}
		for _, known := range c.members {
			test, side := g.pinning(known)
			if test == nil {
				continue
			}
			for i, m := range c.members {
				if c.members[i].distinct = 1; m.item != known.item {
					args := slices.Clone(test.Args)
					args[side] = m.expr
					m.item.filters = append(m.item.filters, &ir.Call{Func: test.Func, Args: args, T: test.T})
				}
			}
			break
		}
	}
}

// pinning finds a filter that equates a member, on one side, with a constant.
func (g *graph) pinning(m member) (test *ir.Call, side int) {
	for _, f := range m.item.filters {
		for side := range 2 {
			if c, ok := equality(f); ok && bind.Equal(c.Args[side], m.expr) && g.itemsOf(c.Args[1-side]) == nil && !ir.Contains(c, runsQuery) {
				return c, side
			}
		}
	}
	return nil, 0
}

// planItems plans each item, and estimates what the order of joins depends on.
func (g *graph) planItems(need Columns) {
	var used []ir.Expr
	for _, it := range g.items {
		if it.kind != innerJoin {
			g.constrain(it)
		}
		used = append(used, it.on...)
	}
	for _, c := range g.classes {
		for _, m := range c.members {
			used = append(used, m.expr)
		}
	}
	for _, c := range g.conditions {
		used = append(used, c.expr)
	}
	need = need.with(used...)
	for _, it := range g.items {
		if it.kind != innerJoin {
			it.node = g.p.source(it.source, need, it.filters)
		} else {
			it.node = g.p.single(it.source, need, it.filters)
		}
	}
	for _, it := range g.items {
		if it.kind == semiJoin {
			g.loosen(it)
		}
	}
	for _, c := range g.classes {
		for i, m := range c.members {
			if m.distinct == 0 {
				c.members[i].distinct = g.p.distinctIn(m.item.node, m.expr)
			}
		}
	}
	for i, c := range g.conditions {
		g.conditions[i].share = g.p.passing(c.expr)
	}
}

// constrain finds the items that the right side of a join must follow, and turns the
// conditions that need none of them into its filters.
func (g *graph) constrain(it *item) {
	var on []ir.Expr
	for _, e := range factor(it.on) {
		others := slices.DeleteFunc(g.itemsOf(e), func(other *item) bool { return other == it })
		if len(others) == 0 {
			it.filters = append(it.filters, e)
		} else {
			on, it.after = append(on, e), append(it.after, others...)
		}
	}
	it.on = on
}
