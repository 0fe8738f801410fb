package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// query plans q to produce at least the targets in need, for the rows that meet
// filters.
func (p *planner) query(q *ir.Query, need Columns, filters []ir.Expr) Node {
	p.check()
	pushed, filters := pushInto(q, filters)
	need = need.with(filters...)
	targets := usedTargets(q, need)
	p.limited = p.limited || q.Limit != nil
	defer func(outer bool) { p.stopsEarly = outer }(p.stopsEarly)
	p.stopsEarly = (p.stopsEarly || q.Limit != nil) && canStream(q)
	if len(q.Locks) != 0 {
		return p.filter(p.locking(q, targets, append(conjuncts(q.Where), pushed...)), filters)
	}

	var n Node
	above := Columns{}.with(exprsOf(targets)...)
	windows := windowsIn(q, above)
	if below := forWindows(above, windows); q.Grouped {
		early, having := pushBelowGroups(q, append(conjuncts(q.Having), pushed...))
		n = p.filter(p.group(q, below.with(having...), early), having)
	} else {
		n = p.source(q.From, below, append(conjuncts(q.Where), pushed...))
	}
	n = p.window(n, windows, above)

	if !q.Distinct && !slices.ContainsFunc(targets, hasSet) && (len(q.OrderBy) == 0 || p.orderBy(n, sortExprs(q), q.Limit != nil)) {
		if q.Offset != nil && slices.ContainsFunc(exprsOf(targets), isVolatile) {
			// The rows that OFFSET skips still have their effects.
			return p.filter(p.limit(p.project(n, targets), q), filters)
		}
		// Targets are computed only for the rows that the limit keeps.
		return p.filter(p.project(p.limit(n, q), targets), filters)
	}
	if early, late := splitAtSort(q, targets, n.Output()); late != nil {
		n = sort(p.project(n, early), q, Columns{}.with(exprsOf(late)...))
		return p.filter(p.limit(p.project(p.distinctOn(n, q), late), q), filters)
	}
	n = p.expandTargets(n, targets)
	if q.Distinct && len(q.DistinctOn) == 0 {
		n = p.distinct(n)
	}
	if len(q.OrderBy) != 0 {
		n = sort(n, q, need)
	}
	return p.filter(p.limit(p.distinctOn(n, q), q), filters)
}

// sortExprs returns the keys of ORDER BY as expressions over the query's input.
func sortExprs(q *ir.Query) []ir.SortKey {
	keys, targets := slices.Clone(q.OrderBy), slices.Concat(q.Targets, q.Hidden)
	for i, k := range keys {
		keys[i].Expr = targets[slices.IndexFunc(targets, func(t ir.Target) bool { return t.ID == k.Expr.(*ir.Ref).Column.ID })].Expr
	}
	return keys
}

func (p *planner) distinctOn(in Node, q *ir.Query) Node {
	if len(q.DistinctOn) == 0 {
		return in
	}
	return &Unique{over(in, p.groupsOf(in, q.DistinctOn)), q.DistinctOn}
}

// exists plans q for EXISTS. Its targets and order are left out unless they
// could decide whether there is a row.
func (p *planner) exists(q *ir.Query) Node {
	if q.Grouped || q.Limit != nil || q.Offset != nil || len(q.Locks) != 0 || slices.ContainsFunc(slices.Concat(q.Targets, q.Hidden), hasSet) {
		return p.query(q, Columns{}, nil)
	}
	return p.source(q.From, Columns{}, conjuncts(q.Where))
}

// splitAtSort puts off the volatile targets that are no sort keys, so that they
// are computed in the order of the result and only up to its limit. It returns
// what to compute from input before the sort and what after it, or nothing if
// no target has to wait.
func splitAtSort(q *ir.Query, targets []ir.Target, input []ir.Column) (early, late []ir.Target) {
	if len(q.OrderBy) == 0 || q.Distinct && len(q.DistinctOn) == 0 || slices.ContainsFunc(targets, hasSet) {
		return nil, nil
	}
	keys := setOf(q.DistinctOn)
	for _, k := range q.OrderBy {
		keys.collect(k.Expr)
	}
	late, early = partition(targets, func(t ir.Target) bool { return !keys[t.ID] && isVolatile(t.Expr) })
	if late == nil {
		return nil, nil
	}
	ready := ir.ColumnsOf(early)
	carried := uniqueColumns(Columns{}.with(exprsOf(late)...).among(input), ready)
	return append(early, passThrough(carried)...), append(late, passThrough(ready)...)
}

// usedTargets returns the targets that are needed, or whose absence would show.
func usedTargets(q *ir.Query, need Columns) []ir.Target {
	keep := setOf(q.DistinctOn)
	for _, k := range q.OrderBy {
		keep.collect(k.Expr)
	}
	all := q.Distinct && len(q.DistinctOn) == 0
	used, _ := partition(slices.Concat(q.Targets, q.Hidden), func(t ir.Target) bool {
		return all || need[t.ID] || keep[t.ID] || hasSet(t) || isVolatile(t.Expr)
	})
	return used
}

func firstRow(in Node) Node { return &Limit{over(in, 1), Window{Limit: ir.Int(sqltype.Int8, 1)}} }

func (p *planner) distinct(in Node) Node {
	if len(in.Output()) == 0 {
		return firstRow(in)
	}
	return &Aggregate{header: over(in, p.groupsOf(in, in.Output())), Keys: in.Output()}
}

func sort(in Node, q *ir.Query, need Columns) Node {
	n := &Sort{header: over(in, in.Rows())}
	for _, k := range q.OrderBy {
		n.Keys = append(n.Keys, SortKey{k.Expr.(*ir.Ref).Column, k.Desc, k.NullsFirst})
	}
	keep := need.with(exprsOf(passThrough(q.DistinctOn))...)
	for i := 0; q.WithTies && i < len(n.Keys); i++ {
		keep[n.Keys[i].Column.ID] = true
	}
	n.output = keep.among(in.Output())
	repeatable := !slices.ContainsFunc([]ir.Expr{q.Limit, q.Offset}, func(e ir.Expr) bool { return e != nil && isVolatile(e) })
	if q.Limit != nil && len(q.DistinctOn) == 0 && !q.WithTies && repeatable {
		n.Top = &Window{q.Limit, q.Offset}
	}
	return n
}

func (p *planner) limit(in Node, q *ir.Query) Node {
	if q.Limit == nil && q.Offset == nil {
		return in
	}
	for _, e := range []ir.Expr{q.Limit, q.Offset} {
		if e != nil {
			p.planSubqueries([]ir.Expr{e})
		}
	}
	n := &Limit{over(in, limitedRows(in.Rows(), q)), Window{q.Limit, q.Offset}}
	if q.WithTies {
		return p.withTies(n, q)
	}
	return n
}

func limitedRows(rows float64, q *ir.Query) float64 {
	if k, ok := integer(q.Limit); ok {
		return min(rows, float64(max(k, 1)))
	}
	return rows
}

// integer returns the value of an integer constant.
func integer(e ir.Expr) (int64, bool) {
	switch e := e.(type) {
	case *ir.Const:
		return e.Value.Words[0], e.Type().Kind == sqltype.Int && e.Type().Category == sqltype.Number && !e.IsNull()
	case *ir.Cast:
		if e.Func == nil {
			return integer(e.Arg)
		}
	}
	return 0, false
}
