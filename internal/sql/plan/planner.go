// Package plan turns a bound query into a tree of operators.
//
// The planner works top down. It tells each part of the query which columns are
// needed and which filters may be applied there, so that unused columns are
// never read and rows are dropped early. Only Filter, Project, Values and a
// join's residual compute expressions of a row, besides the nodes that lock and
// change rows; the others take columns.
//
// A reference to a column that a node's input lacks is to an outer query, and is
// constant while that node runs. Plans are immutable, and the package has no lock.
package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
)

// Query plans q.
func Query(q *ir.Query, tables Tables) (_ *Plan, err error) {
	defer work.Recover(&err)
	p := newPlanner(tables)
	p.plan.Root = p.exact(q)
	p.examine(q.Contains)
	return p.plan, nil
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
	// origins has the columns that statistics apply to.
	origins map[ir.ColumnID]origin
	// sampling is set once estimates matter enough to read tables for them.
	sampling bool
	// repeated counts the enclosing plans that run for each row of another.
	repeated int
	// limited is set once some LIMIT has been met.
	limited bool
	// stopsEarly is set while planning rows of which only the first few may be read.
	stopsEarly bool
	// lastID falls from zero, so the planner's columns never meet the binder's.
	lastID ir.ColumnID
}

func newPlanner(tables Tables) *planner {
	return &planner{plan: &Plan{}, tables: tables}
}

// check leaves the planner if the statement has been cancelled. Every step that is
// repeated for each query, item or condition of a statement calls it.
func (p *planner) check() { work.Abort(p.tables.Err()) }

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
	p.trace(targets)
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
	if p.check(); len(conditions) == 0 {
		return in
	}
	p.planSubqueries(conditions)
	return &Filter{over(in, max(1, p.filtered(in, conditions))), cheapFirst(conditions)}
}

// cheapFirst moves conditions that run queries behind the others.
func cheapFirst(conditions []ir.Expr) []ir.Expr {
	costly, cheap := partition(conditions, func(e ir.Expr) bool { return ir.Contains(e, runsQuery) })
	return append(cheap, costly...)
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

// splitsByKey reports whether the result of q for the rows with some value of a key can
// be found in its result for all rows, once they are grouped by that key too.
func splitsByKey(q *ir.Query) bool {
	return q.Sets == nil && q.Windows == nil && q.DistinctOn == nil && q.Locks == nil && !q.WithTies
}

// canStream reports whether q can give its first rows without reading all of its FROM.
func canStream(q *ir.Query) bool {
	table, _ := q.From.(*ir.TableScan)
	return !q.Grouped && q.Windows == nil && (len(q.OrderBy) == 0 || table != nil && len(table.Indexes) != 0)
}

// selectsOnly reports whether q has a row for each row of its FROM that meets its WHERE.
func selectsOnly(q *ir.Query) bool {
	return splitsByKey(q) && !q.Grouped && !q.Distinct && q.Limit == nil && q.Offset == nil && !slices.ContainsFunc(slices.Concat(q.Targets, q.Hidden), hasSet)
}

func isUserCall(e ir.Expr) bool {
	_, ok := e.(*ir.UserCall)
	return ok
}

func runsQuery(e ir.Expr) bool { return isUserCall(e) || isSubquery(e) }
