package deparse

import (
	"slices"
	"strconv"

	"github.com/barge/barge/internal/sql/ir"
)

func (p *printer) cteName(cte *ir.CTE) string {
	if !slices.Contains(p.ctes, cte) {
		p.ctes = append(p.ctes, cte)
	}
	number := slices.Index(p.ctes, cte)
	// An inner query of the same name would hide the uses that have been spelled out in it.
	if p.portable != nil && !slices.ContainsFunc(p.ctes[:number], func(other *ir.CTE) bool { return other != nil && other.Name == cte.Name }) {
		return p.quote(cte.Name)
	}
	return quoteName("with " + strconv.Itoa(number))
}

// with writes a WITH clause, and returns the function that ends its scope.
func (p *printer) with(ctes []*ir.CTE) (end func()) {
	if len(ctes) == 0 {
		return func() {}
	}
	p.write("WITH ")
	p.each(len(ctes), ", ", func(i int) {
		p.write(p.cteName(ctes[i]), " AS MATERIALIZED ")
		p.nested(ctes[i].Query)
	})
	p.write(" ")
	return func() {
		for _, cte := range ctes {
			p.ctes[slices.Index(p.ctes, cte)] = nil
		}
	}
}

// recursion writes a query that is all of a recursion's rows.
func (p *printer) recursion(q *ir.Query, r *ir.Recursion) {
	name := "recursion"
	if p.portable != nil {
		name = r.Name
	}
	name = p.quote(p.uniqueAlias(name))
	p.names[r.Round.ID] = name
	p.write("WITH RECURSIVE ", name)
	if len(q.Targets) > 0 {
		p.write("(")
		p.each(len(q.Targets), ", ", func(i int) { p.write(p.quote(q.Targets[i].Name)) })
		p.write(")")
	}
	p.write(" AS (")
	defer p.with(q.With)()
	p.setOperation(&ir.SetOp{Kind: ir.Union, All: r.All, Left: r.Start, Right: r.Step})
	p.write(") SELECT * FROM ", name)
}
