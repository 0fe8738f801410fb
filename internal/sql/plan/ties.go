package plan

import "github.com/barge/barge/internal/sql/ir"

// TiedLimit is a Limit that also keeps the rows whose keys equal those of its last.
type TiedLimit struct {
	Limit
	Keys []ir.Column
}

// withTies extends a limit over rows that are in the order of q.
func (p *planner) withTies(limit *Limit, q *ir.Query) Node {
	n, from := &TiedLimit{Limit: *limit}, limit.inputs[0]
	in := p.inputs(from, from.Output())
	for i, k := range sortExprs(q) {
		// Unless the targets have been computed, the keys are computed here.
		if computed := q.OrderBy[i].Expr; in.present.has(computed) {
			k.Expr = computed
		}
		n.Keys = append(n.Keys, in.column(k.Expr))
	}
	n.header = over(in.node(), limit.rows)
	return n
}
