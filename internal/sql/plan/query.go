package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// query plans q to produce at least the targets in need, for the rows that meet
// filters.
func (p *planner) query(q *ir.Query, need Columns, filters []ir.Expr) Node {
	pushed, filters := pushInto(q, filters)
	need = need.with(filters...)
	targets := usedTargets(q, need)
	p.limited = p.limited || q.Limit != nil
	if len(q.Locks) != 0 {
		return p.filter(p.locking(q, targets, append(conjuncts(q.Where), pushed...)), filters)
	}

	var n Node
	if below := (Columns{}).with(exprsOf(targets)...); q.Grouped {
		having := append(conjuncts(q.Having), pushed...)
		n = p.filter(p.group(q, below.with(having...)), having)
	} else {
		n = p.source(q.From, below, append(conjuncts(q.Where), pushed...))
	}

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

// pushInto splits filters on the output of q into those that can be tested
// before its targets are computed, rewritten for that, and the rest.
func pushInto(q *ir.Query, filters []ir.Expr) (pushed, rest []ir.Expr) {
	if len(filters) == 0 || q.Limit != nil || q.Offset != nil || q.Distinct {
		return nil, filters
	}
	definitions := map[ir.ColumnID]ir.Expr{}
	for _, t := range slices.Concat(q.Targets, q.Hidden) {
		if hasSet(t) || isVolatile(t.Expr) {
			return nil, filters
		}
		definitions[t.ID] = t.Expr
	}
	for _, f := range filters {
		if isVolatile(f) || ir.Contains(f, isSubquery) {
			rest = append(rest, f)
		} else if e := substitute(f, definitions); isSmall(e) {
			pushed = append(pushed, e)
		} else {
			rest = append(rest, f)
		}
	}
	return pushed, rest
}

// isSmall bounds the growth of a filter that is pushed through nested
// subqueries, which could double at each.
func isSmall(e ir.Expr) bool {
	const maxNodes = 200
	nodes := 0
	return !ir.Contains(e, func(ir.Expr) bool {
		nodes++
		return nodes > maxNodes
	})
}

func substitute(e ir.Expr, definitions map[ir.ColumnID]ir.Expr) ir.Expr {
	if r, ok := e.(*ir.Ref); ok && definitions[r.Column.ID] != nil {
		return definitions[r.Column.ID]
	}
	return ir.MapChildren(e, func(c ir.Expr) ir.Expr { return substitute(c, definitions) })
}

// group plans the FROM, WHERE and GROUP BY of q, and the aggregates in need.
func (p *planner) group(q *ir.Query, need Columns) Node {
	calls, _ := partition(q.Aggregates, func(a *ir.Aggregate) bool {
		return need[a.ID] || slices.ContainsFunc(a.Inputs(), isVolatile)
	})
	used := exprsOf(q.GroupBy)
	for _, a := range calls {
		used = append(used, a.Inputs()...)
	}
	from := p.source(q.From, Columns{}.with(used...), conjuncts(q.Where))
	if len(q.GroupBy) == 0 && len(calls) == 1 {
		from = p.extreme(from, calls[0])
	}
	in := p.inputs(from, nil)

	n := &Aggregate{Keys: in.columns(exprsOf(q.GroupBy))}
	n.output, n.rows = ir.ColumnsOf(q.GroupBy), 1
	if len(n.Keys) != 0 {
		n.rows = p.groups(exprsOf(q.GroupBy), in.from.Rows())
	}
	// A filter is computed first, since it decides where the arguments are.
	filters := make([]ir.Column, len(calls))
	for i, a := range calls {
		if a.Filter != nil {
			filters[i] = in.column(a.Filter)
		}
	}
	if slices.ContainsFunc(filters, func(c ir.Column) bool { return c.ID != 0 }) {
		for _, c := range (Columns{}).with(used...).among(in.from.Output()) {
			in.column(c.Ref())
		}
		in = p.inputs(in.node(), slices.Concat(n.Keys, uniqueColumns(filters, n.Keys)))
	}
	for i, a := range calls {
		n.Calls = append(n.Calls, aggregateCall(a, filters[i], in))
		n.output = append(n.output, a.Column)
	}
	n.inputs = []Node{in.node()}
	return n
}

// uniqueColumns returns the columns, once each, that have an id and are not in seen.
func uniqueColumns(columns, seen []ir.Column) []ir.Column {
	set := setOf(seen)
	var out []ir.Column
	for _, c := range columns {
		if c.ID != 0 && !set[c.ID] {
			set[c.ID] = true
			out = append(out, c)
		}
	}
	return out
}

func aggregateCall(a *ir.Aggregate, filter ir.Column, in *inputs) AggregateCall {
	column := func(e ir.Expr) ir.Column {
		if filter.ID != 0 && !in.present.has(e) {
			e = &ir.Case{Whens: []ir.When{{Cond: filter.Ref(), Then: e}}, Else: ir.Null(e.Type()), T: e.Type()}
		}
		return in.column(e)
	}
	call := AggregateCall{Func: a.Func, Distinct: a.Distinct, Filter: filter}
	for _, arg := range a.Args {
		call.Args = append(call.Args, column(arg))
	}
	if !a.Func.Ordered {
		return call
	}
	for _, k := range a.OrderBy {
		call.OrderBy = append(call.OrderBy, SortKey{column(k.Expr), k.Desc, k.NullsFirst})
	}
	if a.Distinct {
		// PostgreSQL finds distinct values by sorting, and users rely on that order.
		for _, arg := range call.Args {
			call.OrderBy = append(call.OrderBy, SortKey{Column: arg})
		}
	}
	return call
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
	n.output = need.with(exprsOf(passThrough(q.DistinctOn))...).among(in.Output())
	repeatable := !slices.ContainsFunc([]ir.Expr{q.Limit, q.Offset}, func(e ir.Expr) bool { return e != nil && isVolatile(e) })
	if q.Limit != nil && len(q.DistinctOn) == 0 && repeatable {
		n.Top = &Window{q.Limit, q.Offset}
	}
	return n
}

func (p *planner) limit(in Node, q *ir.Query) Node {
	if q.Limit == nil && q.Offset == nil {
		return in
	}
	rows := in.Rows()
	if k, ok := integer(q.Limit); ok {
		rows = min(rows, float64(max(k, 1)))
	}
	for _, e := range []ir.Expr{q.Limit, q.Offset} {
		if e != nil {
			p.planSubqueries([]ir.Expr{e})
		}
	}
	return &Limit{over(in, rows), Window{q.Limit, q.Offset}}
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
