package deparse

import (
	"strings"

	"github.com/barge/barge/internal/chars"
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
				if p.write(" OVER "); w.Name != "" {
					p.write(chars.QuoteName(w.Name))
				} else {
					p.windowDefinition(w)
				}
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
	p.window(w.PartitionBy, w.OrderBy, w)
	return strings.TrimSpace(p.String())
}

func (p *printer) groupBy(q *ir.Query) {
	p.objects = append(p.objects, q.PrimaryKeys...)
	if len(q.GroupClause) > 0 {
		p.write(" GROUP BY ")
	}
	if q.GroupDistinct {
		p.write("DISTINCT ")
	}
	p.groupItems(q, q.GroupClause)
}

func (p *printer) groupItems(q *ir.Query, items []ir.GroupItem) {
	p.each(len(items), ", ", func(i int) {
		if item := items[i]; item.Kind == ir.GroupKey {
			p.expr(q.GroupBy[item.Key].Expr)
		} else {
			p.write(item.Kind.Keyword(), "(")
			p.groupItems(q, item.Items)
			p.write(")")
		}
	})
}

func (p *printer) keyList(q *ir.Query, keys []int) {
	p.write("(")
	p.each(len(keys), ", ", func(i int) { p.expr(q.GroupBy[keys[i]].Expr) })
	p.write(")")
}

func (p *printer) orderedSet(a *ir.Aggregate) {
	p.functionName(a.Func.Name, nil)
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
		p.aggregate(&ir.Aggregate{Func: call.Func, Args: call.Args, Filter: call.Filter, Notation: call.Notation})
		return
	}
	p.functionName(call.Func.Name, nil)
	p.list(call.Args)
}

func (p *printer) windowClause(windows []*ir.Window) {
	if len(windows) > 0 {
		p.write(" WINDOW ")
	}
	p.each(len(windows), ", ", func(i int) {
		p.write(chars.QuoteName(windows[i].Name), " AS ")
		p.windowDefinition(windows[i])
	})
}

func (p *printer) windowDefinition(w *ir.Window) {
	text := p.spell(func() {
		if w.Base != nil {
			p.write(chars.QuoteName(w.Base.Name))
		}
		partitionBy, orderBy := w.OwnKeys()
		p.window(partitionBy, orderBy, w)
	})
	p.write("(", strings.TrimSpace(text), ")")
}

func (p *printer) window(partitionBy []ir.Expr, orderBy []ir.SortKey, w *ir.Window) {
	if len(partitionBy) > 0 {
		p.write("PARTITION BY ")
		p.exprs(partitionBy)
	}
	p.orderBy(orderBy, p.expr)
	if f := w.Frame; w.Framing != ir.NoFrame {
		if p.write(" ", f.Unit.String(), " "); w.Framing == ir.StartOnly {
			p.frameBound(f.Start, "UNBOUNDED PRECEDING")
		} else {
			p.write("BETWEEN ")
			p.frameBound(f.Start, "UNBOUNDED PRECEDING")
			p.write(" AND ")
			p.frameBound(f.End, "UNBOUNDED FOLLOWING")
		}
		p.write([...]string{
			ir.ExcludeCurrentRow: " EXCLUDE CURRENT ROW", ir.ExcludeGroup: " EXCLUDE GROUP", ir.ExcludeTies: " EXCLUDE TIES",
		}[f.Exclude])
	}
}

func (p *printer) frameBound(b ir.FrameBound, unbounded string) {
	p.clause("", b.Offset)
	p.write([...]string{ir.Unbounded: unbounded, ir.Preceding: " PRECEDING", ir.CurrentRow: "CURRENT ROW", ir.Following: " FOLLOWING"}[b.Kind])
}
