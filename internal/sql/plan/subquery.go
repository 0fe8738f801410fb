package plan

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
)

// Subplan is the plan of a subquery in an expression.
type Subplan struct {
	// Number counts from 1, in the order of planning.
	Number int
	// Root produces no column for EXISTS, the right side of each comparison for ANY
	// and ALL, and otherwise the value.
	Root Node
	// Refs has every column that the subquery mentions, outer ones among them.
	Refs Columns
	// Volatile is set if two runs for the same outer row may differ.
	Volatile bool
	// Pure is set if nothing can tell how often it has run, and Stable if its result may depend
	// on the session's settings.
	Pure, Stable bool
	// ByKey, unless nil, can stand in for Root.
	ByKey *Keyed
}

// Keyed answers many runs of a correlated query from one. Its input produces a column
// for each key and then the output, for all outer rows at once. A run gives the rows
// whose keys equal Values.
//
// As a node, its second input is the plain way to get those rows. That serves until
// enough runs have been asked for, and whenever the first input fails on a row that
// no run may need.
type Keyed struct {
	header
	// Values are computed from outer columns alone.
	Values []ir.Expr
	// Refs has the columns that the first input mentions.
	Refs Columns
	// After is the number of plain runs that cost as much as the first input.
	After float64
	// Offset rows of each key are passed over. Limit, unless negative, are kept.
	Offset, Limit int64
	// Total is set if a key without rows still has a result, the same for all such.
	Total bool
	// Stable is as in Subplan.
	Stable bool
}

func isStable(e ir.Expr) bool { return ir.VolatilityOf(e) == catalog.Stable }

// maxKeyedDepth bounds the nesting of Keyed nodes, each of which plans its input twice.
const maxKeyedDepth = 3

// planSubqueries plans the subqueries directly in exprs.
func (p *planner) planSubqueries(exprs []ir.Expr) {
	for _, e := range exprs {
		if s, ok := e.(*ir.Subquery); ok && p.plan.Subplans[s.Query] == nil {
			p.planSubquery(s)
		}
		p.planSubqueries(ir.Children(e))
	}
}

func (p *planner) planSubquery(s *ir.Subquery) {
	q, sub := s.Query, &Subplan{Number: len(p.plan.Subplans) + 1, Refs: Columns{}}
	if p.plan.Subplans == nil {
		p.plan.Subplans = map[*ir.Query]*Subplan{}
	}
	p.plan.Subplans[q] = sub
	q.Contains(sub.Refs.collect)
	sub.Volatile, sub.Stable = q.Contains(ir.IsVolatile), q.Contains(isStable)
	sub.Pure = !sub.Volatile && !q.Contains(isUserCall) && !locksRows(&ir.Subselect{Query: q})
	var outputs []ir.Target
	if s.Kind == ir.Scalar || s.Kind == ir.Array {
		outputs = passThrough(q.Columns())
	}
	for _, c := range s.Comparisons() {
		outputs = append(outputs, ir.Target{Column: p.newColumn(describe(c.Args[1]), c.Args[1].Type()), Expr: c.Args[1]})
	}
	plan := func() Node {
		if s.Kind == ir.Exists {
			return p.project(p.exists(q), nil)
		}
		return p.project(p.exact(q), outputs)
	}
	// The subquery's limits say nothing about the query around it.
	defer func(limited, stopsEarly bool) { p.limited, p.stopsEarly = limited, stopsEarly }(p.limited, p.stopsEarly)
	if p.limited, p.stopsEarly = s.Kind == ir.Exists, s.Kind == ir.Exists; !isCorrelated(q) {
		sub.Root = plan()
		return
	}
	sub.Root = p.repeatedly(plan)
	sub.ByKey = p.byKey(q, outputs, sub.Root)
}

// isCorrelated reports whether the WHERE of q itself reads an outer column.
func isCorrelated(q *ir.Query) bool {
	own := setOf(outputOf(q.From))
	var outer func(e ir.Expr) bool
	outer = func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Ref:
			return !own[e.Column.ID]
		case *ir.In:
			own[e.Operand.ID] = true
		case *ir.Case:
			if e.Operand != nil {
				own[e.Operand.ID] = true
			}
		}
		return slices.ContainsFunc(ir.Children(e), outer)
	}
	return q.Where != nil && outer(q.Where)
}

// repeatedly plans something that runs for each row of an outer query.
func (p *planner) repeatedly(plan func() Node) Node {
	p.repeated++
	defer func() { p.repeated-- }()
	return plan()
}

// correlation splits conditions on some columns into equalities with outer columns,
// and the rest.
func correlation(conditions []ir.Expr, own Columns) (keys, values, rest []ir.Expr) {
	outer := Columns{}.with(conditions...)
	for id := range own {
		delete(outer, id)
	}
	direct, rest := partition(conditions, func(e ir.Expr) bool { return !ir.Contains(e, runsQuery) })
	keys, values, others := equalities(direct, own, outer)
	return keys, values, append(others, rest...)
}

// byKey plans q, whose plain plan is given, for all outer rows at once. It returns nil
// unless q is tied to them by equalities in its WHERE.
func (p *planner) byKey(q *ir.Query, outputs []ir.Target, plain Node) *Keyed {
	if q.From == nil || !splitsByKey(q) || locksRows(q.From) || q.Contains(ir.IsVolatile) || q.Contains(isUserCall) || p.repeated > maxKeyedDepth {
		return nil
	}
	keys, values, rest := correlation(conjuncts(q.Where), setOf(q.From.Output()))
	n := &Keyed{Values: values, Limit: -1, Total: q.Grouped && len(q.GroupBy) == 0, Refs: Columns{}, Stable: q.Contains(isStable)}
	if len(keys) == 0 || n.Total && q.Having != nil || !constantCount(q.Limit, &n.Limit) || !constantCount(q.Offset, &n.Offset) {
		return nil
	}
	all := *q
	all.Where, all.Limit, all.Offset = nil, nil, nil
	if len(rest) != 0 {
		all.Where = connect(ir.And, rest)
	}
	var targets []ir.Target
	for _, key := range keys {
		if q.Grouped {
			group := ir.Target{Column: p.newColumn(describe(key), key.Type()), Expr: key}
			all.GroupBy, key = append(slices.Clip(all.GroupBy), group), group.Ref()
		}
		targets = append(targets, ir.Target{Column: p.newColumn(describe(key), key.Type()), Expr: key})
	}
	all.Targets = slices.Concat(targets, q.Targets)
	all.Contains(n.Refs.collect)
	if slices.ContainsFunc(values, n.Refs.usedBy) || all.Where != nil && isCorrelated(&all) {
		return nil
	}
	targets = append(passThrough(ir.ColumnsOf(targets)), outputs...)
	defer func(outer bool) { p.stopsEarly = outer }(p.stopsEarly)
	p.sampling, p.stopsEarly = true, false
	in := p.project(p.query(&all, Columns{}.with(exprsOf(targets)...), nil), targets)
	n.header, n.After = header{plain.Output(), plain.Rows(), []Node{in, plain}}, Work(in)/Work(plain)
	return n
}

func constantCount(e ir.Expr, count *int64) bool {
	if e == nil {
		return true
	}
	x, ok := integer(e)
	*count = x
	return ok && x >= 0
}

// keyedSource returns a node that serves many runs of a source from one, where each
// would otherwise read all of it, or nil.
func (p *planner) keyedSource(s ir.Source, need Columns, filters []ir.Expr, plain Node) Node {
	if p.repeated == 0 || p.repeated > maxKeyedDepth || !isShared(s) {
		return nil
	}
	own := setOf(s.Output())
	keys, values, rest := correlation(filters, own)
	if len(keys) == 0 || slices.ContainsFunc(filters, isVolatile) || readsIndexByOuter(plain, values) {
		return nil
	}
	inside, outside := partition(rest, func(e ir.Expr) bool { return !isCorrelated(&ir.Query{From: s, Where: e}) && !ir.Contains(e, runsQuery) })
	output := need.with(outside...).among(plain.Output())
	var targets []ir.Target
	for _, key := range keys {
		targets = append(targets, ir.Target{Column: p.newColumn(describe(key), key.Type()), Expr: key})
	}
	targets = append(targets, passThrough(output)...)
	used := Columns{}.with(exprsOf(targets)...)
	p.repeated--
	in := p.project(p.plain(s, used, inside), targets)
	p.repeated++
	n := &Keyed{Values: values, Limit: -1, After: 2, Refs: used.with(inside...)}
	ir.SourceContains(s, n.Refs.collect)
	n.Stable = ir.SourceContains(s, isStable) || slices.ContainsFunc(filters, func(e ir.Expr) bool { return ir.Contains(e, isStable) })
	n.header = header{output, plain.Rows(), []Node{in, p.project(plain, passThrough(output))}}
	return p.filter(n, outside)
}

// readsIndexByOuter reports whether a plan finds its rows by some values in an index.
func readsIndexByOuter(n Node, values []ir.Expr) bool {
	if s, ok := n.(*Scan); ok {
		return s.Index != nil && slices.ContainsFunc(s.Index.Keys, func(k KeyMatch) bool { return len(k.Values) == 1 && slices.Contains(values, k.Values[0]) })
	}
	return slices.ContainsFunc(n.Inputs(), func(in Node) bool { return readsIndexByOuter(in, values) })
}

// isShared reports whether a source gives the same rows whenever it is read.
func isShared(s ir.Source) bool {
	switch s.(type) {
	case *ir.TableScan, *ir.CTEScan, *ir.Subselect:
		return !locksRows(s) && !ir.SourceContains(s, ir.IsVolatile) && !ir.SourceContains(s, isUserCall)
	}
	return false
}

// Work estimates the cost of one run of a plan, in rows scanned.
func Work(n Node) float64 {
	const startRows, fetchRows = 1500, 150
	total := startRows + n.Rows()
	inputs := n.Inputs()
	if s, _ := scanUnder(n); s != nil && s.Index != nil {
		return startRows + fetchRows*n.Rows()
	} else if _, ok := n.(*Keyed); ok {
		// What it saves is no reason to put off saving more.
		inputs = inputs[1:]
	}
	for _, in := range inputs {
		total += Work(in)
	}
	return total
}
