package plan

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// Guesses that stand in for statistics.
const (
	equalitySelectivity = 0.1
	otherSelectivity    = 0.4
	groupSelectivity    = 0.1
	rowsPerSet          = 1000
)

// Tables is what the planner may ask about tables.
type Tables interface {
	// Rows estimates the size of a table.
	Rows(*catalog.Relation) int64
	// Misses estimates what fetching so many columns of a random row costs for want of cache,
	// in rows of a scan.
	Misses(table *catalog.Relation, columns int) float64
	// Statistics returns what is known about a column. With sample set, it first
	// reads some of the table, unless it has done so lately.
	Statistics(table *catalog.Relation, column int, sample bool) (_ Statistics, known bool)
	// Count returns the number of rows of a batch for which the one expression of a
	// plan made by Exprs is true, unless that fails.
	Count(*Plan, *vector.Batch) (n int, ok bool)
	// CanUse reports whether the statement's snapshot can read an index.
	CanUse(table, index *catalog.Relation) bool
	// Err returns why the statement is no longer wanted, or nil.
	Err() error
}

// Statistics describes a column.
type Statistics struct {
	// Present is the share of rows that are not NULL.
	Present, Distinct float64
	// Sample, which may be nil, has the values of some rows.
	Sample *vector.Vector
}

// size is the number of rows that a plan expects a table to have.
type size struct {
	table *catalog.Relation
	rows  int64
}

// Holds reports whether a plan can be run again: its indexes can be read, and its
// tables are about as large as when its joins were ordered.
func (p *Plan) Holds(tables Tables) bool {
	const slack = 10
	return !slices.ContainsFunc(p.IndexScans, func(s *Scan) bool { return !tables.CanUse(s.Relation, s.Index.Index) }) &&
		!slices.ContainsFunc(p.sizes, func(s size) bool {
			now := tables.Rows(s.table)
			return now > 2*s.rows+slack || s.rows > 2*now+slack
		})
}

// origin is the column of a table that a column of the statement repeats.
type origin struct {
	table  *catalog.Relation
	column int
}

// remember notes where a scan's columns come from, unless there is at most one row to
// estimate anything about.
func (p *planner) remember(s *Scan) {
	if s.rows <= 1 {
		return
	}
	if p.origins == nil {
		p.origins = map[ir.ColumnID]origin{}
	}
	for i, column := range s.Columns {
		p.origins[s.output[i].ID] = origin{s.Relation, column}
	}
}

// trace notes the targets that repeat a column of a table.
func (p *planner) trace(targets []ir.Target) {
	for _, t := range targets {
		if o, ok := p.originOf(t.Expr); ok {
			p.origins[t.ID] = o
		}
	}
}

func (p *planner) originOf(e ir.Expr) (o origin, ok bool) {
	if ref, isRef := ir.Unlabelled(e).(*ir.Ref); isRef {
		o, ok = p.origins[ref.Column.ID]
	}
	return o, ok
}

func (p *planner) statistics(e ir.Expr) (Statistics, bool) {
	o, ok := p.originOf(e)
	if !ok {
		return Statistics{}, false
	}
	return p.tables.Statistics(o.table, o.column, p.sampling)
}

// unfiltered returns the rows of a node, or those that it reads if it filters a table.
func unfiltered(n Node) float64 {
	if s, _ := scanUnder(n); s != nil && s.Index == nil {
		return s.rows
	}
	return n.Rows()
}

// distinctIn estimates the values that an expression over n has before any filter.
func (p *planner) distinctIn(n Node, e ir.Expr) float64 {
	if s, known := p.statistics(e); known {
		return max(s.Distinct, 1)
	}
	return unfiltered(n)
}

// filtered estimates the rows of a node that meet some conditions. Those on a table are
// tried on a sample of it, which knows about skew, patterns and related columns.
func (p *planner) filtered(in Node, conditions []ir.Expr) float64 {
	const enoughHits = 5
	s, ok := in.(*Scan)
	if !ok || !p.sampling || s.rows <= 1 {
		return in.Rows() * p.selectivity(conditions)
	}
	tried, rest := partition(conditions, func(e ir.Expr) bool {
		return !ir.Contains(e, func(e ir.Expr) bool { return runsQuery(e) || ir.IsVolatile(e) || ir.IsSerial(e) }) &&
			!isCorrelated(&ir.Query{From: s.source, Where: e})
	})
	share := p.selectivity(tried)
	if hits, rows := p.try(s, tried); hits >= enoughHits || rows >= s.tableRows {
		share = hits / rows
	} else if rows > 0 {
		share = min(share, (hits+0.5)/rows)
	}
	return min(s.tableRows*share*p.selectivity(rest), s.rows)
}

// try counts the rows of a table's sample, and those that meet some conditions.
func (p *planner) try(s *Scan, conditions []ir.Expr) (hits, rows float64) {
	columns := Columns{}.with(conditions...).among(s.output)
	if len(columns) == 0 {
		return 0, 0
	}
	b := &vector.Batch{}
	for _, c := range columns {
		known, _ := p.statistics(c.Ref())
		if known.Sample == nil || !known.Sample.Type.Is(c.Type) || b.Rows != 0 && b.Rows != known.Sample.Len() {
			return 0, 0
		}
		b.Columns, b.Rows = append(b.Columns, known.Sample), known.Sample.Len()
	}
	test := connect(ir.And, conditions)
	n, ok := p.tables.Count(Exprs([]ir.Expr{test}, columns, p.tables), b)
	if !ok {
		return 0, 0
	}
	// Other values of the parameters may call for another plan, which matters only
	// where running it costs more than planning.
	const smallTable = 1000
	p.plan.Transient = p.plan.Transient || s.tableRows > smallTable && ir.Contains(test, isParam)
	return float64(n), float64(b.Rows)
}

func isParam(e ir.Expr) bool {
	_, ok := e.(*ir.Param)
	return ok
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
		if e.Func.Syntax == ir.AnySyntax && e.Func.Of.Comparison == ir.Equal {
			return min(float64(KeyMatch{Array: e.Args[1]}.count())*p.matching(e.Args[0]), otherSelectivity)
		}
		switch e.Func.Comparison {
		case ir.Equal:
			return p.matching(e.Args...)
		case ir.NotEqual:
			return 1 - p.matching(e.Args...)
		}
	case *ir.In:
		return min(float64(len(e.Tests))*p.matching(e.Operand.Expr), 1)
	case *ir.Logic:
		if e.Op == ir.And {
			return p.selectivity(e.Args)
		}
		failing := 1.0
		for _, arg := range e.Args {
			failing *= 1 - p.passing(arg)
		}
		if e.Op == ir.Not {
			return failing
		}
		return 1 - failing
	case *ir.Is:
		if e.Test != ir.IsNull {
			break
		}
		// After an outer join, a column that has no NULLs of its own may have many.
		if s, known := p.statistics(e.Arg); known && e.Negate {
			return s.Present
		} else if known && s.Present < 1 {
			return 1 - s.Present
		}
	}
	return otherSelectivity
}

// matching goes by the side with more values, taking the other's to be among them.
func (p *planner) matching(sides ...ir.Expr) float64 {
	share, found := 1.0, false
	for _, side := range sides {
		if s, known := p.statistics(side); known {
			share, found = min(share, s.Present/max(s.Distinct, 1)), true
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
		s, known := p.statistics(key)
		if !known {
			return rows*groupSelectivity + 1
		}
		if s.Present < 1 {
			s.Distinct++
		}
		combinations *= s.Distinct
	}
	return max(min(combinations, rows), 1)
}

// groupsOf is groups for some of a node's columns.
func (p *planner) groupsOf(in Node, columns []ir.Column) float64 {
	return p.groups(exprsOf(passThrough(columns)), in.Rows())
}
