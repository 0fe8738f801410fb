package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// group plans the FROM, WHERE and GROUP BY of q, and the aggregates in need, for the
// rows that meet filters.
func (p *planner) group(q *ir.Query, need Columns, filters []ir.Expr) Node {
	calls, _ := partition(q.Aggregates, func(a *ir.Aggregate) bool {
		return need[a.ID] || slices.ContainsFunc(a.Inputs(), isVolatile)
	})
	used := exprsOf(q.GroupBy)
	for _, a := range calls {
		used = append(used, a.Inputs()...)
	}
	from := p.source(q.From, Columns{}.with(used...), append(conjuncts(q.Where), filters...))
	p.trace(q.GroupBy)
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
	conditions := make([]ir.Column, len(calls))
	for i, a := range calls {
		if a.Filter != nil {
			conditions[i] = in.column(a.Filter)
		}
	}
	if slices.ContainsFunc(conditions, func(c ir.Column) bool { return c.ID != 0 }) {
		for _, c := range (Columns{}).with(used...).among(in.from.Output()) {
			in.column(c.Ref())
		}
		in = p.inputs(in.expanded(), slices.Concat(n.Keys, uniqueColumns(conditions, n.Keys)))
	}
	for i, a := range calls {
		n.Calls = append(n.Calls, aggregateCall(a, conditions[i], in))
		n.output = append(n.output, a.Column)
	}
	n.inputs = []Node{in.expanded()}
	if q.Sets != nil || len(q.Groupings) > 0 {
		p.groupBySets(n, q)
	}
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
			e = ir.OnlyIf(filter.Ref(), e)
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
	for i, k := range a.OrderBy {
		key := SortKey{Desc: k.Desc, NullsFirst: k.NullsFirst}
		if a.WithinGroup {
			key.Column = call.Args[len(a.Args)-len(a.OrderBy)+i]
		} else {
			key.Column = column(k.Expr)
		}
		call.OrderBy = append(call.OrderBy, key)
	}
	if a.Distinct {
		// PostgreSQL finds distinct values by sorting, and users rely on that order.
		for _, arg := range call.Args {
			call.OrderBy = append(call.OrderBy, SortKey{Column: arg})
		}
	}
	return call
}
