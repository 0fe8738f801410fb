package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// source plans an item of FROM to produce at least the columns in need, for the
// rows that meet filters.
func (p *planner) source(s ir.Source, need Columns, filters []ir.Expr) Node {
	filters = settle(filters)
	if _, ok := s.(*ir.Join); ok || s != nil && p.hasJoinable(filters) {
		return p.joins(s, need, filters)
	}
	return p.single(s, need, filters)
}

// single is source for an item whose joins, if any, stay where they are.
func (p *planner) single(s ir.Source, need Columns, filters []ir.Expr) Node {
	if p.check(); p.repeated > 0 {
		// Filters on outer columns are tested above a Keyed node, whichever input it reads.
		need = need.with(filters...)
	}
	n := p.plain(s, need, filters)
	if keyed := p.keyedSource(s, need, filters, n); keyed != nil {
		return keyed
	}
	return n
}

func (p *planner) plain(s ir.Source, need Columns, filters []ir.Expr) Node {
	switch s := s.(type) {
	case *ir.Subselect:
		var leaky []ir.Expr
		if s.View != nil && s.View.IsSecurityBarrier() {
			leaky, filters = partition(filters, ir.MayLeak)
		}
		n := p.filter(p.query(s.Query, need.with(leaky...), filters), leaky)
		p.trace(s.Query.GroupBy)
		p.trace(s.Query.Targets)
		return n
	case *ir.Join:
		return p.fixedJoin(s, need, filters)
	case *ir.TableScan:
		return p.filter(p.scan(s, need.with(filters...), filters), filters)
	case *ir.FunctionScan:
		return p.filter(p.expand(oneRow(), nil, s), filters)
	case *ir.SetOp:
		s, filters = pushIntoBranches(s, filters)
		return p.filter(p.setOp(s, need.with(filters...)), filters)
	case *ir.CTEScan:
		return p.filter(p.cteScan(s), filters)
	case *ir.Recursion:
		return p.filter(p.recursion(s), filters)
	case *ir.WorkTable:
		return p.filter(workTable(s), filters)
	case *ir.Sample:
		return p.filter(p.sample(s, need.with(filters...)), filters)
	case *ir.Values:
		for _, row := range s.Rows {
			p.planSubqueries(row)
		}
		return p.filter(&Values{header{output: s.Columns, rows: float64(len(s.Rows))}, s.Rows}, filters)
	}
	return p.filter(oneRow(), filters)
}

// pushIntoBranches moves filters into both sides of a UNION ALL, and returns the rest.
func pushIntoBranches(s *ir.SetOp, filters []ir.Expr) (*ir.SetOp, []ir.Expr) {
	rest, pushed := partition(filters, func(e ir.Expr) bool { return isVolatile(e) || ir.Contains(e, isSubquery) })
	if s.Kind != ir.Union || !s.All || len(pushed) == 0 {
		return s, filters
	}
	filtered := func(q *ir.Query) *ir.Query {
		definitions := map[ir.ColumnID]ir.Expr{}
		for i, c := range s.Columns {
			definitions[c.ID] = q.Targets[i].Ref()
		}
		return &ir.Query{From: &ir.Subselect{Query: q}, Where: substitute(connect(ir.And, pushed), definitions), Targets: passThrough(q.Columns())}
	}
	return &ir.SetOp{Kind: ir.Union, All: true, Left: filtered(s.Left), Right: filtered(s.Right), Columns: s.Columns}, rest
}

func (p *planner) setOp(s *ir.SetOp, need Columns) Node {
	switch {
	case s.Kind != ir.Union:
		return p.intersectOrExcept(s)
	case s.All:
		return p.concatenate(s, need, ir.Column{})
	}
	return p.distinct(p.concatenate(s, setOf(s.Columns), ir.Column{}))
}

// concatenate appends the columns in need of both sides. If fromRight has an
// id, it is added as a column that tells the sides apart.
func (p *planner) concatenate(s *ir.SetOp, need Columns, fromRight ir.Column) Node {
	n := &Append{header{output: need.among(s.Columns)}}
	if fromRight.ID != 0 {
		n.output = append(n.output, fromRight)
	}
	for side, q := range []*ir.Query{s.Left, s.Right} {
		var targets []ir.Target
		for i, c := range s.Columns {
			if need[c.ID] {
				targets = append(targets, ir.Target{Column: q.Targets[i].Column, Expr: q.Targets[i].Ref()})
			}
		}
		in := p.query(q, setOf(ir.ColumnsOf(targets)), nil)
		if fromRight.ID != 0 {
			targets = append(targets, ir.Target{Column: fromRight, Expr: ir.Int(fromRight.Type, int64(side))})
		}
		n.rows += in.Rows()
		n.inputs = append(n.inputs, p.project(in, targets))
	}
	return n
}

// intersectOrExcept counts each distinct row on both sides, and repeats it as
// often as those counts call for.
func (p *planner) intersectOrExcept(s *ir.SetOp) Node {
	fromRight := p.newColumn("from_right", sqltype.Int4)
	all, right := p.newColumn("count", sqltype.Int8), p.newColumn("count_right", sqltype.Int8)
	in := p.concatenate(s, setOf(s.Columns), fromRight)
	counts := &Aggregate{
		header: header{append(slices.Clone(s.Columns), all, right), in.Rows()*groupSelectivity + 1, []Node{in}},
		Keys:   s.Columns,
		Calls: []AggregateCall{
			{Func: call(builtin.Functions("count")).Func},
			{Func: call(builtin.Functions("sum"), fromRight.Ref()).Func, Args: []ir.Column{fromRight}},
		},
	}
	zero, one := ir.Int(sqltype.Int8, 0), ir.Int(sqltype.Int8, 1)
	left := call(builtin.Operators("-"), all.Ref(), right.Ref())
	if !s.All {
		test := map[ir.SetOpKind]string{ir.Intersect: ">", ir.Except: "="}[s.Kind]
		return p.filter(counts, []ir.Expr{call(builtin.Operators(">"), left, zero), call(builtin.Operators(test), right.Ref(), zero)})
	}
	copies := call(builtin.Operators("-"), left, right.Ref())
	if s.Kind == ir.Intersect {
		copies = &ir.Call{Func: builtin.Extremum(false, sqltype.Int8), Args: []ir.Expr{left, right.Ref()}, T: sqltype.Int8}
	}
	series := ir.Target{Column: p.newColumn("copy", sqltype.Int8), Expr: call(builtin.Functions("generate_series"), one, copies)}
	return p.expand(counts, setOf(s.Columns), &ir.FunctionScan{Calls: []ir.Target{series}})
}

// call applies the overload that takes exactly the types of args.
func call(overloads []*ir.Func, args ...ir.Expr) *ir.Call {
	f := overloads[slices.IndexFunc(overloads, func(f *ir.Func) bool {
		return slices.EqualFunc(f.Args, args, func(t sqltype.Type, e ir.Expr) bool { return t.Is(e.Type()) })
	})]
	return &ir.Call{Func: f, Args: args, T: f.Result}
}
