package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func (p *planner) scan(s *ir.TableScan, need Columns, filters []ir.Expr) Node {
	n := &Scan{Relation: s.Relation, Alias: s.Alias, Cursor: s.Cursor, source: s, own: setOf(s.Output())}
	rows := p.tables.Rows(s.Relation)
	if p.sampling {
		p.plan.sizes = append(p.plan.sizes, size{s.Relation, rows})
	}
	n.rows = float64(max(rows, 1))
	if n.tableRows = n.rows; s.Cursor != nil {
		n.rows = 1
	}
	for id, c := range s.Columns {
		if c.ID != 0 && need[c.ID] {
			n.output, n.Columns = append(n.output, c), append(n.Columns, id)
		}
	}
	if n.RowIDs = s.RowID.ID != 0 && need[s.RowID.ID]; n.RowIDs {
		n.output = append(n.output, s.RowID)
	}
	if len(s.Indexes) > 0 && rows > vector.MaxRows {
		n.Misses = p.tables.Misses(s.Relation, len(n.Columns))
	}
	filters = withMomentBounds(filters, n.own)
	p.use(n, p.bestPath(access{scan: n, filters: filters}, func(path *IndexPath) bool { return path.score() > 0 }))
	p.remember(n)
	own := n.own
	for _, f := range filters {
		call, ok := f.(*ir.Call)
		if !ok || call.Func.Comparison == ir.NoComparison || call.Func.Comparison == ir.NotEqual {
			continue
		}
		column, value, comparison := ir.Unlabelled(call.Args[0]), call.Args[1], call.Func.Comparison
		if !own.has(column) {
			column, value, comparison = ir.Unlabelled(value), call.Args[0], mirrored[comparison]
		}
		if !own.has(column) || own.usedBy(value) || ir.Contains(value, runsQuery) {
			continue
		}
		switch id := slices.IndexFunc(s.Columns, func(c ir.Column) bool { return c.ID == column.(*ir.Ref).Column.ID }); {
		case id < 0:
		case column.Type().Kind == sqltype.Int:
			n.Bounds = append(n.Bounds, Bound{id, comparison, value})
		case s.Relation.IsSystem() && comparison == ir.Equal && column.Type().Is(systype.Name) && value.Type().Bytewise:
			n.Names = append(n.Names, Bound{id, comparison, value})
		}
	}
	return n
}

var mirrored = map[ir.Comparison]ir.Comparison{
	ir.Equal: ir.Equal, ir.NotEqual: ir.NotEqual,
	ir.Less: ir.Greater, ir.LessOrEqual: ir.GreaterOrEqual,
	ir.Greater: ir.Less, ir.GreaterOrEqual: ir.LessOrEqual,
}
