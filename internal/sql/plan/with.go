package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// SharedScan reads the rows of a WITH query, which the first of its readers computes.
type SharedScan struct {
	header
	CTE     *ir.CTE
	Subplan *Subplan
	// Lazy computes rows only as they are read, for a LIMIT.
	Lazy bool
}

// Recursion outputs the rows of its first input, and then those that its second makes of
// the rows before, until it makes none. Columns are matched by position.
type Recursion struct {
	header
	Name string
	// Distinct drops the rows that have been output already.
	Distinct bool
	// Round is what the second input's WorkTable refers to.
	Round ir.ColumnID
	// Streams is set if the second input takes each row of the WorkTable by itself, so
	// that one pipeline, with its hash tables, can serve for all rounds.
	Streams bool
}

// WorkTable reads the latest rows of a Recursion.
type WorkTable struct {
	header
	Round ir.ColumnID
	Alias string
}

// Guesses at the size of a recursion.
const (
	rowsPerRound = 10
	rounds       = 10
)

func (p *planner) cteScan(s *ir.CTEScan) Node {
	cte := s.CTE
	if cte.Transition != ir.NoTransition {
		return &CTEScan{header{output: s.Columns, rows: rowsPerSet}, cte}
	}
	if cte.Change != nil || cte.Ahead {
		p.plan.CTEs = append(p.plan.CTEs, cte)
		n := &CTEScan{header{output: s.Columns, rows: rowsPerSet}, cte}
		if cte.Ahead && cte.Query.Limit != nil {
			n.rows = limitedRows(n.rows, cte.Query)
		}
		return n
	}
	sub := p.plan.Subplans[cte.Query]
	if sub == nil {
		sub = &Subplan{Number: len(p.plan.Subplans) + 1, Refs: Columns{}}
		if p.plan.Subplans == nil {
			p.plan.Subplans = map[*ir.Query]*Subplan{}
		}
		p.plan.Subplans[cte.Query] = sub
		for _, e := range cte.Visible {
			sub.Refs.collect(e)
		}
		sub.Root = p.exact(cte.Query)
	}
	return &SharedScan{header{output: s.Columns, rows: sub.Root.Rows()}, cte, sub, cte.Gradual && p.limited}
}

func (p *planner) recursion(r *ir.Recursion) Node {
	start, step, uses := p.exact(r.Start), p.exact(r.Step), 0
	r.Step.Contains(func(e ir.Expr) bool {
		if ref, ok := e.(*ir.Ref); ok && ref.Column.ID == r.Round.ID {
			uses++
		}
		return false
	})
	n := &Recursion{Name: r.Name, Distinct: !r.All, Round: r.Round.ID}
	if n.Streams = uses == 1 && n.streams(step); n.Streams {
		step = p.probeWithWorkTable(n, step)
	}
	n.header = header{r.Columns, rounds * max(start.Rows(), step.Rows()), []Node{start, step}}
	return n
}

// streams reports whether the work table's rows pass through n with no need to see each
// other, or would if inner joins hashed their other side.
func (r *Recursion) streams(n Node) bool {
	switch n := n.(type) {
	case *WorkTable:
		return n.Round == r.Round
	case *Filter, *Project, *Lateral:
		return r.streams(n.Inputs()[0])
	case *Expand:
		return r.streams(n.inputs[0])
	case *Join:
		if r.streams(n.inputs[0]) {
			return !n.KeepBuild && n.Match != BuildSemi && n.Match != BuildAnti
		}
		return n.Match == Pairs && !n.Lookup && !n.KeepProbe && r.streams(n.inputs[1])
	}
	return false
}

// probeWithWorkTable turns round the joins that would hash the work table. Hashing the
// larger side once beats reading it in every round.
func (p *planner) probeWithWorkTable(r *Recursion, n Node) Node {
	inputs := n.Inputs()
	if len(inputs) == 0 {
		return n
	}
	j, ok := n.(*Join)
	if !ok || r.streams(inputs[0]) {
		inputs[0] = p.probeWithWorkTable(r, inputs[0])
		return n
	}
	turned := &Join{
		header:    header{slices.Concat(j.Build, j.Probe), j.rows, []Node{p.probeWithWorkTable(r, inputs[1]), inputs[0]}},
		ProbeKeys: j.BuildKeys, BuildKeys: j.ProbeKeys, Residual: j.Residual, Probe: j.Build, Build: j.Probe, KeepProbe: j.KeepBuild,
	}
	return p.project(turned, passThrough(j.output))
}

func workTable(s *ir.WorkTable) Node {
	return &WorkTable{header{output: s.Columns, rows: rowsPerRound}, s.Round.Column.ID, s.Alias}
}
