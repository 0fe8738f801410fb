package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
)

// Modify takes an action for each row of its input, and outputs the rows for which
// that changed something: Keep, then the Change's New, Result and ActionName.
type Modify struct {
	header
	Change *ir.Change
	// HasSource is NULL in the rows that only the target has. Its id is zero if
	// there are none such.
	HasSource ir.Column
	Keep      []ir.Column
}

// Lock locks the rows of tables that make up each input row. If one has been
// updated meanwhile it takes the latest version, and keeps the row only if that
// meets Recheck.
type Lock struct {
	header
	Locks   []ir.RowLock
	Recheck []ir.Expr
	// Outer has the outer joins to decide anew before Recheck, the innermost first.
	Outer []OuterJoin
	// Lazy locks a row only once the one before has been consumed, for a LIMIT.
	Lazy bool
}

// OuterJoin has the columns that are NULL unless a row meets On.
type OuterJoin struct {
	On       ir.Expr
	Nullable []ir.Column
}

// CTEScan reads what a WITH query has returned.
type CTEScan struct {
	header
	CTE *ir.CTE
}

// Change plans c. The plan has a row for each row changed, with the columns of
// RETURNING.
func Change(c *ir.Change, tables Tables) (_ *Plan, err error) {
	defer work.Recover(&err)
	p, original := newPlanner(tables), c
	if c.On != nil {
		c = new(*c)
		c.On = p.lockOnce(c.On)
	}
	n := &Modify{Change: c}
	exprs := c.Exprs()
	p.planSubqueries(exprs)
	need := Columns{}.with(exprs...)
	if c.ViewRows != nil || slices.ContainsFunc(c.AllActions(), func(a ir.Action) bool { return a.Kind == ir.DoUpdate }) {
		need = need.with(exprsOf(passThrough(c.Target.Output()))...)
	}
	if slices.ContainsFunc(c.Actions, func(a ir.Action) bool { return a.Kind == ir.DoDelete }) {
		old := c.Target.Output()
		for i, column := range c.Result {
			need[old[i].ID] = need[old[i].ID] || need[column.ID]
		}
	}
	var in Node
	if c.Verb == "INSERT" {
		in = p.proposed(c, need)
	} else {
		need[c.Target.RowID.ID] = true
		in, n.HasSource = p.candidates(c, need)
	}
	n.Keep = Columns{}.with(exprsOf(c.Returning)...).among(in.Output())
	n.header = header{slices.Concat(n.Keep, c.New, c.Result), in.Rows(), []Node{in}}
	if c.ActionName.ID != 0 {
		n.output = append(n.output, c.ActionName)
	}
	p.plan.Root = p.project(n, c.Returning)
	p.examine(original.Contains)
	return p.plan, nil
}

// proposed plans the rows of an INSERT, with room for what they conflict with.
func (p *planner) proposed(c *ir.Change, need Columns) Node {
	in := p.source(c.Source, need, nil)
	blank := c.Target.Output()
	if c.OnConflict != nil {
		blank = append(blank, c.OnConflict.Excluded...)
	}
	targets := passThrough(in.Output())
	for _, column := range need.among(blank) {
		targets = append(targets, ir.Target{Column: column, Expr: ir.Null(column.Type)})
	}
	return p.project(in, targets)
}

// candidates joins the target with the source, keeping the unmatched rows of
// either that some action wants.
func (p *planner) candidates(c *ir.Change, need Columns) (_ Node, hasSource ir.Column) {
	if c.Source == nil {
		return p.source(c.TargetRows(), need, conjuncts(c.On)), hasSource
	}
	wants := func(m ir.Match) bool {
		return slices.ContainsFunc(c.Actions, func(a ir.Action) bool { return a.Match == m && a.Kind != ir.DoNothing })
	}
	j := &ir.Join{Left: c.Source, Right: c.TargetRows(), On: c.On}
	if wants(ir.SourceOnly) {
		j.Kind = ir.LeftJoin
	}
	if wants(ir.TargetOnly) {
		j.Kind = map[ir.JoinKind]ir.JoinKind{ir.InnerJoin: ir.RightJoin, ir.LeftJoin: ir.FullJoin}[j.Kind]
		hasSource = p.newColumn("has_source", sqltype.Bool)
		need[hasSource.ID] = true
		marked := append(passThrough(c.Source.Output()), ir.Target{Column: hasSource, Expr: ir.Int(sqltype.Bool, 1)})
		j.Left = &ir.Subselect{Query: &ir.Query{From: c.Source, Targets: marked}}
	}
	return p.source(j, need, nil), hasSource
}

// locking plans a query with FOR UPDATE or the like. Rows are locked in their
// final order, only up to the limit, and the targets are computed from the versions
// that were locked.
func (p *planner) locking(q *ir.Query, targets []ir.Target, where []ir.Expr) Node {
	where = slices.Clone(where)
	for i, e := range where {
		where[i] = p.lockOnce(e)
	}
	recheck := append(joinConditions(q.From), where...)
	need := Columns{}.with(slices.Concat(exprsOf(targets), recheck)...)
	outer := outerJoins(q.From)
	for _, j := range outer {
		need = need.with(conjuncts(j.On)...)
	}
	for _, l := range q.Locks {
		need[l.Scan.RowID.ID] = true
	}
	p.planSubqueries(recheck)
	n := p.source(q.From, need, where)
	if order := sortExprs(q); len(order) != 0 && !p.orderBy(n, order, q.Limit != nil) {
		keep := need.among(n.Output())
		in, sorted := p.inputs(n, keep), new(Sort)
		for _, k := range order {
			sorted.Keys = append(sorted.Keys, SortKey{in.column(k.Expr), k.Desc, k.NullsFirst})
		}
		sorted.header = header{keep, n.Rows(), []Node{in.node()}}
		n = sorted
	}
	// Waiting for a lock belongs to the session's goroutine.
	p.plan.Serial = true
	return p.project(p.limit(&Lock{over(n, n.Rows()), q.Locks, recheck, outer, p.limited}, q), targets)
}

// outerJoins returns those whose preserved side may have a locked table.
func outerJoins(s ir.Source) []OuterJoin {
	j, ok := s.(*ir.Join)
	switch {
	case !ok || j.Kind == ir.FullJoin:
		return nil
	case j.Kind == ir.LeftJoin:
		return append(outerJoins(j.Left), OuterJoin{j.On, j.Right.Output()})
	case j.Kind == ir.RightJoin:
		return append(outerJoins(j.Right), OuterJoin{j.On, j.Left.Output()})
	}
	return append(outerJoins(j.Left), outerJoins(j.Right)...)
}

// joinConditions returns the conditions that every row of s has met.
func joinConditions(s ir.Source) []ir.Expr {
	j, ok := s.(*ir.Join)
	switch {
	case !ok || j.Kind == ir.FullJoin:
		return nil
	case j.Kind == ir.LeftJoin:
		return joinConditions(j.Left)
	case j.Kind == ir.RightJoin:
		return joinConditions(j.Right)
	}
	return slices.Concat(joinConditions(j.Left), joinConditions(j.Right), conjuncts(j.On))
}
