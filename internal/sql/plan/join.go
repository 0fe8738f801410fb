package plan

import (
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

// fixedJoin plans a join that cannot change places with its neighbours.
func (p *planner) fixedJoin(j *ir.Join, need Columns, filters []ir.Expr) Node {
	if isLateral(j) {
		return p.lateral(j, need, filters)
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
	a, b := p.source(left, below, leftFilters), p.source(right, below, rightFilters)
	kind := map[bool]joinKind{false: leftJoin, true: fullJoin}[j.Kind == ir.FullJoin]
	return p.filter(p.hashJoin(kind, a, b, on, need, max(a.Rows(), b.Rows())), filters)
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
	n := &Lateral{KeepLeft: j.Kind == ir.LeftJoin}
	right := p.repeatedly(func() Node { return p.source(j.Right, need, on) })
	if s, ok := j.Right.(*ir.Subselect); ok && !slices.ContainsFunc(on, func(e ir.Expr) bool { return !isTrue(e) }) {
		n.ByKey = p.byKey(s.Query, passThrough(right.Output()), right)
	}
	n.header = header{slices.Concat(left.Output(), right.Output()), left.Rows() * right.Rows(), []Node{left, right}}
	return p.filter(n, filters)
}

// joinKind says what a join of a left side with a right side outputs.
type joinKind uint8

const (
	innerJoin joinKind = iota
	leftJoin
	fullJoin
	// semiJoin outputs the left rows that have a match, and antiJoin the others.
	semiJoin
	antiJoin
)

// equality returns e if it is an equality that can drive a hash table.
func equality(e ir.Expr) (*ir.Call, bool) {
	c, ok := e.(*ir.Call)
	return c, ok && c.Func.Comparison == ir.Equal && !isVolatile(e)
}

// equalities splits conditions into the two sides of equalities between the columns
// of a and those of b, and the rest.
func equalities(conditions []ir.Expr, a, b Columns) (aKeys, bKeys, rest []ir.Expr) {
	only := func(e ir.Expr, this, other Columns) bool { return this.usedBy(e) && !other.usedBy(e) }
	for _, e := range conditions {
		switch c, ok := equality(e); {
		case ok && only(c.Args[0], a, b) && only(c.Args[1], b, a):
			aKeys, bKeys = append(aKeys, c.Args[0]), append(bKeys, c.Args[1])
		case ok && only(c.Args[0], b, a) && only(c.Args[1], a, b):
			aKeys, bKeys = append(aKeys, c.Args[1]), append(bKeys, c.Args[0])
		default:
			rest = append(rest, e)
		}
	}
	return aKeys, bKeys, rest
}

// hashJoin joins a and b into about so many rows. It hashes the smaller, or else
// looks its keys up in an index of the larger.
func (p *planner) hashJoin(kind joinKind, a, b Node, on []ir.Expr, need Columns, rows float64) Node {
	aKeys, bKeys, residual := equalities(on, setOf(a.Output()), setOf(b.Output()))
	p.planSubqueries(residual)
	n := &Join{Residual: cheapFirst(residual)}
	swap := a.Rows() < b.Rows()
	switch {
	case kind != fullJoin && p.lookUp(b, bKeys, a.Rows()):
		n.Lookup, swap = true, false
	case kind == innerJoin && p.lookUp(a, aKeys, b.Rows()):
		n.Lookup, swap = true, true
	case kind >= semiJoin && len(aKeys) == 0:
		swap = false
	}
	switch kind {
	case leftJoin:
		n.KeepProbe, n.KeepBuild = !swap, swap
	case fullJoin:
		n.KeepProbe, n.KeepBuild = true, true
	case semiJoin:
		n.Match = map[bool]Match{false: Semi, true: BuildSemi}[swap]
	case antiJoin:
		n.Match = map[bool]Match{false: Anti, true: BuildAnti}[swap]
	}
	if swap {
		a, b, aKeys, bKeys = b, a, bKeys, aKeys
	}
	need = need.with(residual...)
	n.Probe, n.Build = need.among(a.Output()), need.among(b.Output())
	probe, build := p.inputs(a, n.Probe), p.inputs(b, n.Build)
	n.ProbeKeys, n.BuildKeys = probe.columns(aKeys), build.columns(bKeys)
	n.header = header{slices.Concat(n.Probe, n.Build), rows, []Node{probe.node(), build.node()}}
	switch n.Match {
	case Semi, Anti:
		n.output = n.Probe
	case BuildSemi, BuildAnti:
		n.output = n.Build
	}
	return n
}
