package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// joinable returns the subquery that a filter is, if a join can take its place.
func (p *planner) joinable(e ir.Expr) (_ *ir.Subquery, kind joinKind, ok bool) {
	kind = semiJoin
	if not, ok := e.(*ir.Logic); ok && not.Op == ir.Not {
		e, kind = not.Args[0], antiJoin
	}
	s, ok := e.(*ir.Subquery)
	// A join is built anew for each outer row, where a subquery keeps its result.
	if !ok || p.repeated > 0 || isVolatile(s) {
		return nil, 0, false
	}
	if s.Kind == ir.Any {
		return s, kind, kind == semiJoin && !slices.ContainsFunc(s.Comparisons(), func(c *ir.Call) bool { return c.Func.Comparison != ir.Equal })
	}
	// Under a limit, testing rows as they come may end long before a join is built.
	return s, kind, s.Kind == ir.Exists && !p.stopsEarly
}

func (p *planner) hasJoinable(filters []ir.Expr) bool {
	return slices.ContainsFunc(filters, func(e ir.Expr) bool {
		_, _, ok := p.joinable(e)
		return ok
	})
}

// addSubqueries turns IN, EXISTS and NOT EXISTS among the conditions into items.
func (g *graph) addSubqueries() {
	outer := Columns{}
	for id := range g.home {
		outer[id] = true
	}
	g.pending = slices.DeleteFunc(g.pending, func(e ir.Expr) bool {
		s, kind, ok := g.p.joinable(e)
		if !ok {
			return false
		}
		source, on := unnest(s, outer)
		if keys, _, _ := equalities(on, outer, setOf(outputOf(source))); len(keys) == 0 {
			return false
		}
		g.newItem(source, kind).on = on
		return true
	})
}

func outputOf(s ir.Source) []ir.Column {
	if s == nil {
		return nil
	}
	return s.Output()
}

// unnest returns a source that mentions no outer column, and the conditions under
// which one of its rows makes s true, or nothing.
func unnest(s *ir.Subquery, outer Columns) (ir.Source, []ir.Expr) {
	q := s.Query
	var on []ir.Expr
	for _, c := range s.Comparisons() {
		on = append(on, c)
	}
	if s.Kind == ir.Any && !q.Contains(outer.has) {
		return &ir.Subselect{Query: q}, on
	}
	if q.From == nil || !selectsOnly(q) || ir.SourceContains(q.From, outer.has) {
		return nil, nil
	}
	where := conjuncts(q.Where)
	definitions := map[ir.ColumnID]ir.Expr{}
	for _, t := range q.Targets {
		if definitions[t.ID] = t.Expr; s.Kind == ir.Any && mayFail(t.Expr) {
			return nil, nil
		}
	}
	for i, e := range on {
		on[i] = substitute(e, definitions)
	}
	// A join would test these on rows that no outer row leads to.
	if slices.ContainsFunc(where, func(e ir.Expr) bool { return !outer.usedBy(e) && !ir.Contains(e, isSubquery) && mayFail(e) }) {
		return nil, nil
	}
	return q.From, append(on, where...)
}

// loosen makes a semi join with a small side an inner join with that side's distinct
// keys, which can then come first and lead into an index.
func (g *graph) loosen(it *item) {
	left := Columns{}
	for _, other := range it.after {
		if other.kind != innerJoin || other != it.after[0] || other.node.Rows() < 2*it.node.Rows() {
			return
		}
		left = setOf(other.node.Output())
	}
	_, keys, rest := equalities(it.on, left, setOf(it.node.Output()))
	if len(rest) != 0 {
		return
	}
	targets := make([]ir.Target, len(keys))
	for i, key := range keys {
		targets[i] = ir.Target{Column: g.p.newColumn(describe(key), key.Type()), Expr: key}
		g.home[targets[i].ID] = it
	}
	on := it.on
	it.node, it.kind, it.on, it.after = g.p.distinct(g.p.compute(it.node, targets)), innerJoin, nil, nil
	for i, e := range on {
		c := *e.(*ir.Call)
		c.Args = slices.Clone(c.Args)
		c.Args[slices.Index(c.Args, keys[i])] = targets[i].Ref()
		g.equate(&c)
	}
}
