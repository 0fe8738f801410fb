package plan

import "github.com/barge/barge/internal/sql/ir"

// Sample keeps a random share of a table's rows, chosen by their ids.
type Sample struct {
	header
	Method *ir.Sample
}

func (p *planner) sample(s *ir.Sample, need Columns) Node {
	const usualShare = 0.1
	p.planSubqueries([]ir.Expr{s.Percent})
	if s.Seed != nil {
		p.planSubqueries([]ir.Expr{s.Seed})
	}
	in := p.source(s.Scan, need.with(s.Scan.RowID.Ref()), nil)
	return &Sample{over(in, max(1, in.Rows()*usualShare)), s}
}
