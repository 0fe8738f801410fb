package plan

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// Guesses that stand in for statistics.
const (
	equalitySelectivity = 0.1
	otherSelectivity    = 0.4
	groupSelectivity    = 0.1
	rowsPerSet          = 1000
)

// Tables is what the planner may ask about tables.
type Tables interface {
	// Rows estimates the size of a table.
	Rows(*catalog.Relation) int64
	// Spread returns the share of rows in which an analyzed column is not NULL, and
	// its number of distinct values.
	Spread(table *catalog.Relation, column int) (present, distinct float64, known bool)
	// CanUse reports whether the statement's snapshot can read an index.
	CanUse(table, index *catalog.Relation) bool
}

// Query plans q.
func Query(q *ir.Query, tables Tables) *Plan {
	p := newPlanner(tables)
	p.plan.Root = p.exact(q)
	p.examine(q.Contains)
	return p.plan
}

// Exprs plans expressions over some input columns, as the Project at the root.
func Exprs(exprs []ir.Expr, input []ir.Column, tables Tables) *Plan {
	q := &ir.Query{Targets: make([]ir.Target, len(exprs))}
	for i, e := range exprs {
		q.Targets[i] = ir.Target{Column: ir.Column{ID: ir.ColumnID(-1 - i), Type: e.Type()}, Expr: e}
	}
	p := newPlanner(tables)
	p.plan.Root = p.compute(&Values{header: header{output: input, rows: 1}}, q.Targets)
	p.examine(q.Contains)
	return p.plan
}

type planner struct {
	plan   *Plan
	tables Tables
	// scans has the table that each scanned column comes from.
	scans map[ir.ColumnID]*ir.TableScan
	// limited is set once some LIMIT has been met.
	limited bool
	// lastID falls from zero, so the planner's columns never meet the binder's.
	lastID ir.ColumnID
}

func newPlanner(tables Tables) *planner {
	return &planner{plan: &Plan{}, tables: tables}
}

func (p *planner) newColumn(name string, t sqltype.Type) ir.Column {
	p.lastID--
	return ir.Column{ID: p.lastID, Name: name, Type: t}
}

// exact plans q to produce its targets and nothing else.
func (p *planner) exact(q *ir.Query) Node {
	columns := q.Columns()
	return p.project(p.query(q, setOf(columns), nil), passThrough(columns))
}

func oneRow() Node { return &Values{header{rows: 1}, [][]ir.Expr{nil}} }

func isOneRow(n Node) bool {
	switch n := n.(type) {
	case *Values:
		return len(n.List) == 1
	case *Project:
		return isOneRow(n.inputs[0])
	}
	return false
}

func passThrough(columns []ir.Column) []ir.Target {
	targets := make([]ir.Target, len(columns))
	for i, c := range columns {
		targets[i] = ir.Target{Column: c, Expr: c.Ref()}
	}
	return targets
}

func exprsOf(targets []ir.Target) []ir.Expr {
	exprs := make([]ir.Expr, len(targets))
	for i, t := range targets {
		exprs[i] = t.Expr
	}
	return exprs
}

// project computes targets over in, unless in produces them already.
func (p *planner) project(in Node, targets []ir.Target) Node {
	same := slices.EqualFunc(targets, in.Output(), func(t ir.Target, c ir.Column) bool {
		r, ok := t.Expr.(*ir.Ref)
		return ok && t.ID == c.ID && r.Column.ID == c.ID
	})
	if same {
		return in
	}
	return p.compute(in, targets)
}

func (p *planner) compute(in Node, targets []ir.Target) Node {
	exprs := exprsOf(targets)
	p.planSubqueries(exprs)
	return &Project{header{ir.ColumnsOf(targets), in.Rows(), []Node{in}}, exprs}
}

// inputs collects the columns that a node takes from its input, computing
// those that are not there yet.
type inputs struct {
	p       *planner
	from    Node
	present Columns
	targets []ir.Target
}

func (p *planner) inputs(from Node, keep []ir.Column) *inputs {
	return &inputs{p: p, from: from, present: setOf(from.Output()), targets: passThrough(keep)}
}

// column returns a column that holds e.
func (in *inputs) column(e ir.Expr) ir.Column {
	if in.present.has(e) {
		c := e.(*ir.Ref).Column
		if !slices.ContainsFunc(in.targets, func(t ir.Target) bool { return t.ID == c.ID }) {
			in.targets = append(in.targets, ir.Target{Column: c, Expr: e})
		}
		return c
	}
	c := in.p.newColumn(describe(e), e.Type())
	in.targets = append(in.targets, ir.Target{Column: c, Expr: e})
	return c
}

func (in *inputs) columns(exprs []ir.Expr) []ir.Column {
	columns := make([]ir.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = in.column(e)
	}
	return columns
}

// node returns an input that has all the columns asked for.
func (in *inputs) node() Node {
	if !slices.ContainsFunc(in.targets, func(t ir.Target) bool { return !in.present[t.ID] }) {
		return in.from
	}
	return in.p.compute(in.from, in.targets)
}

func (p *planner) filter(in Node, conditions []ir.Expr) Node {
	if len(conditions) == 0 {
		return in
	}
	p.planSubqueries(conditions)
	return &Filter{over(in, max(1, in.Rows()*p.selectivity(conditions))), cheapFirst(conditions)}
}

// cheapFirst moves conditions that run queries behind the others.
func cheapFirst(conditions []ir.Expr) []ir.Expr {
	costly, cheap := partition(conditions, func(e ir.Expr) bool { return ir.Contains(e, runsQuery) })
	return append(cheap, costly...)
}

// conjuncts splits a condition, which may be nil, at its ANDs.
func conjuncts(e ir.Expr) []ir.Expr {
	if e == nil {
		return nil
	}
	l, ok := e.(*ir.Logic)
	if !ok || l.Op != ir.And {
		return []ir.Expr{e}
	}
	var all []ir.Expr
	for _, arg := range l.Args {
		all = append(all, conjuncts(arg)...)
	}
	return all
}

func partition[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

func isVolatile(e ir.Expr) bool { return ir.Contains(e, ir.IsVolatile) }

func isSubquery(e ir.Expr) bool {
	_, ok := e.(*ir.Subquery)
	return ok
}

func runsQuery(e ir.Expr) bool {
	_, call := e.(*ir.UserCall)
	return call || isSubquery(e)
}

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
	sub := &Subplan{Number: len(p.plan.Subplans) + 1, Refs: Columns{}}
	if p.plan.Subplans == nil {
		p.plan.Subplans = map[*ir.Query]*Subplan{}
	}
	p.plan.Subplans[s.Query] = sub
	s.Query.Contains(sub.Refs.collect)
	switch s.Kind {
	case ir.Exists:
		sub.Root = p.project(p.exists(s.Query), nil)
	case ir.Scalar:
		sub.Root = p.exact(s.Query)
	case ir.Any, ir.All:
		right := s.Compare.Args[1]
		sub.Root = p.project(p.exact(s.Query), []ir.Target{{Column: p.newColumn(describe(right), right.Type()), Expr: right}})
	}
}
