package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// spread returns the share of rows in which e is not NULL and its number of distinct
// values, if it is a column of an analyzed table.
func (p *planner) spread(e ir.Expr) (present, distinct float64, known bool) {
	ref, ok := unwrap(e).(*ir.Ref)
	if !ok {
		return 0, 0, false
	}
	s := p.scans[ref.Column.ID]
	if s == nil {
		return 0, 0, false
	}
	return p.tables.Spread(s.Relation, slices.IndexFunc(s.Columns, func(c ir.Column) bool { return c.ID == ref.Column.ID }))
}

// remember lets spread find a scan's columns, unless there is at most one row to
// estimate anything about.
func (p *planner) remember(s *Scan) {
	if s.rows <= 1 {
		return
	}
	if p.scans == nil {
		p.scans = map[ir.ColumnID]*ir.TableScan{}
	}
	for _, c := range s.output {
		if c.ID != s.source.RowID.ID {
			p.scans[c.ID] = s.source
		}
	}
}

// selectivity estimates the share of rows that meet all conditions.
func (p *planner) selectivity(conditions []ir.Expr) float64 {
	s := 1.0
	for _, e := range conditions {
		s *= p.passing(e)
	}
	return s
}

func (p *planner) passing(e ir.Expr) float64 {
	switch e := e.(type) {
	case *ir.Call:
		if e.Func.Comparison == ir.Equal {
			return p.matching(e.Args[0], e.Args[1])
		}
	case *ir.Is:
		if present, _, known := p.spread(e.Arg); known && e.Test == ir.IsNull {
			if e.Negate {
				return present
			}
			return 1 - present
		}
	}
	return otherSelectivity
}

// matching goes by the side with more values, taking the other's to be among them.
func (p *planner) matching(a, b ir.Expr) float64 {
	share, found := 1.0, false
	for _, side := range [...]ir.Expr{a, b} {
		if present, distinct, known := p.spread(side); known {
			share, found = min(share, present/max(distinct, 1)), true
		}
	}
	if !found {
		return equalitySelectivity
	}
	return share
}

// groups estimates the combinations of keys among some number of rows.
func (p *planner) groups(keys []ir.Expr, rows float64) float64 {
	combinations := 1.0
	for _, key := range keys {
		present, distinct, known := p.spread(key)
		if !known {
			return rows*groupSelectivity + 1
		}
		if present < 1 {
			distinct++
		}
		combinations *= distinct
	}
	return max(min(combinations, rows), 1)
}

// groupsOf is groups for some of a node's columns.
func (p *planner) groupsOf(in Node, columns []ir.Column) float64 {
	keys := exprsOf(passThrough(columns))
	if computed, ok := in.(*Project); ok {
		for i, c := range columns {
			if at := slices.IndexFunc(in.Output(), func(o ir.Column) bool { return o.ID == c.ID }); at >= 0 {
				keys[i] = computed.Exprs[at]
			}
		}
	}
	return p.groups(keys, in.Rows())
}
