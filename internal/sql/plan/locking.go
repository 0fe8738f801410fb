package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// locksRows reports whether reading a source locks rows, so that reading more of it, or
// reading it again, has an effect.
func locksRows(s ir.Source) bool {
	switch s := s.(type) {
	case *ir.Subselect:
		return s.Query.Locks != nil || locksRows(s.Query.From)
	case *ir.Join:
		return locksRows(s.Left) || locksRows(s.Right)
	}
	return false
}

// lockOnce rewrites a condition that is tested again on rows that have changed. A locking
// subquery that becomes a join would then run a second time, and lock other rows, so it
// is made to share the rows of its first run.
func (p *planner) lockOnce(condition ir.Expr) ir.Expr {
	parts := conjuncts(condition)
	shared := slices.Clone(parts)
	for i, e := range parts {
		if s, _, ok := p.joinable(e); ok && s.Kind == ir.Any && locksRows(&ir.Subselect{Query: s.Query}) {
			rewritten := *s
			rewritten.Query = p.share(s.Query)
			shared[i] = &rewritten
		}
	}
	if slices.Equal(shared, parts) {
		return condition
	}
	return connect(ir.And, shared)
}

// share returns a query with the columns of q that reads it as a WITH query.
func (p *planner) share(q *ir.Query) *ir.Query {
	scan := &ir.CTEScan{CTE: &ir.CTE{Name: "locked", Query: q}, Alias: "locked"}
	q.Contains(func(e ir.Expr) bool {
		if _, ok := e.(*ir.Ref); ok {
			scan.CTE.Visible = append(scan.CTE.Visible, e)
		}
		return false
	})
	reader := &ir.Query{From: scan}
	for _, c := range q.Columns() {
		own := p.newColumn(c.Name, c.Type)
		scan.Columns, reader.Targets = append(scan.Columns, own), append(reader.Targets, ir.Target{Column: c, Expr: own.Ref()})
	}
	return reader
}
