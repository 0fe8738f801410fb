package plan

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

func isLateral(j *ir.Join) bool {
	return ir.SourceContains(j.Right, setOf(j.Left.Output()).has)
}

// confined splits conditions into those that can be tested on one side of a
// join alone, because they do not mention the other, and the rest.
func confined(conditions []ir.Expr, other ir.Source) (yes, no []ir.Expr) {
	columns := setOf(other.Output())
	return partition(conditions, func(e ir.Expr) bool { return !columns.usedBy(e) && !isVolatile(e) })
}

func (p *planner) join(j *ir.Join, need Columns, filters []ir.Expr) Node {
	if isLateral(j) {
		return p.lateral(j, need, filters)
	}
	if j.Kind == ir.InnerJoin {
		return p.innerJoins(j, need, filters)
	}
	left, right, on := j.Left, j.Right, conjuncts(j.On)
	if j.Kind == ir.RightJoin {
		left, right = right, left
	}
	// A filter may move to the side that keeps its rows, and a join condition to
	// the side that does not.
	var leftFilters, rightFilters []ir.Expr
	if j.Kind != ir.FullJoin {
		leftFilters, filters = confined(filters, right)
		rightFilters, on = confined(on, left)
	}
	need = need.with(filters...)
	below := need.with(on...)
	n := p.hashJoin(p.source(left, below, leftFilters), p.source(right, below, rightFilters), on, need, true, j.Kind == ir.FullJoin)
	return p.filter(n, filters)
}

func (p *planner) lateral(j *ir.Join, need Columns, filters []ir.Expr) Node {
	leftFilters, filters := confined(filters, j.Right)
	on := conjuncts(j.On)
	need = need.with(slices.Concat(filters, on)...)
	below := need.with()
	ir.SourceContains(j.Right, below.collect)
	left := p.source(j.Left, below, leftFilters)
	if f, ok := j.Right.(*ir.FunctionScan); ok && j.Kind == ir.InnerJoin {
		return p.filter(p.expand(left, need, f), append(on, filters...))
	}
	right := p.source(j.Right, need, on)
	output := slices.Concat(left.Output(), right.Output())
	return p.filter(&Lateral{header{output, left.Rows() * right.Rows(), []Node{left, right}}, j.Kind == ir.LeftJoin}, filters)
}

// flatten returns the items of a tree of inner joins, and their conditions.
func flatten(s ir.Source) (items []ir.Source, conditions []ir.Expr) {
	j, ok := s.(*ir.Join)
	if !ok || j.Kind != ir.InnerJoin || isLateral(j) {
		return []ir.Source{s}, nil
	}
	items, conditions = flatten(j.Left)
	rightItems, rightConditions := flatten(j.Right)
	return append(items, rightItems...), slices.Concat(conditions, rightConditions, conjuncts(j.On))
}

// innerJoins orders a tree of inner joins greedily: the largest input streams
// through hash tables of the others, smallest first, and a cross join comes only
// when no equality connects what is left.
func (p *planner) innerJoins(j *ir.Join, need Columns, filters []ir.Expr) Node {
	items, conditions := flatten(j)
	last, conditions := partition(append(conditions, filters...), isVolatile)
	need = need.with(last...)

	// waiting has the columns of the items that are not joined yet.
	waiting := setOf(j.Output())
	takeReady := func(joined []ir.Column) (ready []ir.Expr) {
		for _, c := range joined {
			delete(waiting, c.ID)
		}
		conditions, ready = partition(conditions, waiting.usedBy)
		return ready
	}
	local := make([][]ir.Expr, len(items))
	for i, item := range items {
		local[i] = takeReady(item.Output())
		for _, c := range item.Output() {
			waiting[c.ID] = true
		}
	}
	below := need.with(conditions...)
	nodes := make([]Node, len(items))
	for i, item := range items {
		nodes[i] = p.source(item, below, local[i])
	}

	slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Rows(), b.Rows()) })
	n, nodes := nodes[len(nodes)-1], nodes[:len(nodes)-1]
	takeReady(n.Output())
	for len(nodes) > 0 {
		i := max(0, slices.IndexFunc(nodes, func(next Node) bool {
			keys, _, _ := equalities(conditions, n, next, waiting)
			return len(keys) > 0
		}))
		on := takeReady(nodes[i].Output())
		n = p.hashJoin(n, nodes[i], on, need.with(conditions...), false, false)
		nodes = slices.Delete(nodes, i, i+1)
	}
	return p.filter(n, last)
}

// equalities splits conditions into the two sides of equalities between a and b,
// and the rest. It passes over those that need a column of waiting beyond b's.
func equalities(conditions []ir.Expr, a, b Node, waiting Columns) (aKeys, bKeys, rest []ir.Expr) {
	inA, inB := setOf(a.Output()), setOf(b.Output())
	elsewhere := func(e ir.Expr) bool { return waiting.has(e) && !inB.has(e) }
	only := func(e ir.Expr, this, other Columns) bool { return this.usedBy(e) && !other.usedBy(e) }
	for _, e := range conditions {
		c, ok := e.(*ir.Call)
		ok = ok && c.Func.Comparison == ir.Equal && !isVolatile(e) && !ir.Contains(e, elsewhere)
		switch {
		case ok && only(c.Args[0], inA, inB) && only(c.Args[1], inB, inA):
			aKeys, bKeys = append(aKeys, c.Args[0]), append(bKeys, c.Args[1])
		case ok && only(c.Args[0], inB, inA) && only(c.Args[1], inA, inB):
			aKeys, bKeys = append(aKeys, c.Args[1]), append(bKeys, c.Args[0])
		default:
			rest = append(rest, e)
		}
	}
	return aKeys, bKeys, rest
}

// hashJoin joins a and b, hashing the smaller, or else looking its keys up in an
// index of the larger.
func (p *planner) hashJoin(a, b Node, on []ir.Expr, need Columns, keepA, keepB bool) Node {
	if a.Rows() < b.Rows() {
		a, b, keepA, keepB = b, a, keepB, keepA
	}
	p.plan.Transient = true
	aKeys, bKeys, residual := equalities(on, a, b, nil)
	p.planSubqueries(residual)
	need = need.with(residual...)
	n := &Join{
		Residual: cheapFirst(residual), KeepProbe: keepA, KeepBuild: keepB,
		Probe: need.among(a.Output()), Build: need.among(b.Output()),
	}
	if !keepA && p.lookUp(a, aKeys, b.Rows()) {
		n.Lookup, n.KeepProbe, n.KeepBuild, n.Probe, n.Build = true, keepB, false, n.Build, n.Probe
		a, b, aKeys, bKeys = b, a, bKeys, aKeys
	}
	probe, build := p.inputs(a, n.Probe), p.inputs(b, n.Build)
	n.ProbeKeys, n.BuildKeys = probe.columns(aKeys), build.columns(bKeys)
	rows := a.Rows()
	if len(aKeys) == 0 {
		rows = max(rows, rows*b.Rows()*p.selectivity(residual))
	}
	n.header = header{slices.Concat(n.Probe, n.Build), rows, []Node{probe.node(), build.node()}}
	return n
}
