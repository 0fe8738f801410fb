package deparse

import (
	"strings"

	"github.com/barge/barge/internal/sql/ir"
)

// declareCalls chooses the spelling of the columns that stand for a query's
// ordered-set aggregates, groupings and window calls.
func (p *printer) declareCalls(q *ir.Query) {
	for _, a := range q.Aggregates {
		if a.WithinGroup {
			delete(p.aggregates, a.ID)
			p.names[a.ID] = p.spell(func() { p.orderedSet(a) })
		}
	}
	for _, g := range q.Groupings {
		p.names[g.ID] = p.spell(func() {
			p.write("GROUPING")
			p.keyList(q, g.Keys)
		})
	}
	for _, w := range q.Windows {
		for _, call := range w.Calls {
			p.names[call.ID] = p.spell(func() {
				p.windowCall(call)
				p.write(" OVER (", strings.TrimSpace(p.spell(func() { p.window(w) })), ")")
			})
		}
	}
}

// spell returns what write writes.
func (p *printer) spell(write func()) string {
	defer func(outer *strings.Builder) { p.Builder = outer }(p.Builder)
	p.Builder = new(strings.Builder)
	write()
	return p.String()
}

// DescribeWindow returns a window's definition for people to read.
func DescribeWindow(w *ir.Window) string {
	p := newPrinter()
	p.readable = true
	p.window(w)
	return strings.TrimSpace(p.String())
}

func (p *printer) groupBy(q *ir.Query) {
	switch {
	case q.Sets != nil:
		p.write(" GROUP BY GROUPING SETS (")
		p.each(len(q.Sets), ", ", func(i int) { p.keyList(q, q.Sets[i]) })
		p.write(")")
	case len(q.GroupBy) > 0:
		p.write(" GROUP BY ")
		p.each(len(q.GroupBy), ", ", func(i int) { p.expr(q.GroupBy[i].Expr) })
	}
}

func (p *printer) keyList(q *ir.Query, keys []int) {
	p.write("(")
	p.each(len(keys), ", ", func(i int) { p.expr(q.GroupBy[keys[i]].Expr) })
	p.write(")")
}

func (p *printer) orderedSet(a *ir.Aggregate) {
	p.functionName(a.Func.Name)
	p.list(a.Args[:len(a.Args)-len(a.OrderBy)])
	p.write(" WITHIN GROUP (", strings.TrimSpace(p.spell(func() { p.orderBy(a.OrderBy, p.expr) })), ")")
	p.filter(a.Filter)
}

func (p *printer) filter(e ir.Expr) {
	if e != nil {
		p.clause(" FILTER (WHERE ", e)
		p.write(")")
	}
}

func (p *printer) windowCall(call *ir.WindowCall) {
	if call.Func.Accumulator != nil {
		p.aggregate(&ir.Aggregate{Func: call.Func, Args: call.Args, Filter: call.Filter})
		return
	}
	p.functionName(call.Func.Name)
	p.list(call.Args)
}

func (p *printer) window(w *ir.Window) {
	if len(w.PartitionBy) > 0 {
		p.write("PARTITION BY ")
		p.each(len(w.PartitionBy), ", ", func(i int) { p.expr(w.PartitionBy[i]) })
	}
	p.orderBy(w.OrderBy, p.expr)
	if f := w.Frame; f != (ir.Frame{End: ir.FrameBound{Kind: ir.CurrentRow}}) {
		p.write(" ", f.Unit.String(), " BETWEEN ")
		p.frameBound(f.Start, "UNBOUNDED PRECEDING")
		p.write(" AND ")
		p.frameBound(f.End, "UNBOUNDED FOLLOWING")
		p.write([...]string{
			ir.ExcludeCurrentRow: " EXCLUDE CURRENT ROW", ir.ExcludeGroup: " EXCLUDE GROUP", ir.ExcludeTies: " EXCLUDE TIES",
		}[f.Exclude])
	}
}

func (p *printer) frameBound(b ir.FrameBound, unbounded string) {
	p.clause("", b.Offset)
	p.write([...]string{ir.Unbounded: unbounded, ir.Preceding: " PRECEDING", ir.CurrentRow: "CURRENT ROW", ir.Following: " FOLLOWING"}[b.Kind])
}
