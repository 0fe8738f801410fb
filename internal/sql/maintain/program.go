// Package maintain brings a materialized view up to date from the rows that its inputs have
// gained and lost. It only writes queries; a [Runner] plans and runs them.
//
// A query is cut at each GROUP BY and DISTINCT. Those are kept in state tables, which the
// rest reads like any other input. What lies between them filters, projects, joins and
// concatenates, so each of its rows comes from one row of each input, and its change is a sum
// of terms (terms.go). A grouping merges its terms with its state (group.go), and the view
// takes those of the last piece (view.go).
package maintain

import (
	"fmt"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/tableam"
)

// stateVersion is part of every signature. Raising it, when the fields of a state or their
// hashes change, has each view recomputed once.
const stateVersion = 1

// Program is a query in the form in which it is maintained. It serves one refresh.
type Program struct {
	builder
	// view is a scan of the view itself.
	view *ir.TableScan
	// groupings has each after those that it reads.
	groupings []*grouping
	// result gives the view's rows, and has no grouping.
	result *ir.Query
	inputs []*catalog.Relation
	// styled is set if a function in the query follows the settings.
	styled bool
}

// Compile fails with 0A000, naming the construct, for a query that cannot be maintained.
// Its WITH queries must have been inlined. No column has an id from spare on.
func Compile(view *ir.TableScan, q *ir.Query, spare ir.ColumnID) (_ *Program, err error) {
	p := &Program{builder: builder{next: spare}, view: view}
	if p.result, err = p.query(q); err != nil {
		return nil, err
	}
	if len(q.OrderBy) != 0 {
		return nil, refuse("ORDER BY").WithHint("Sort when reading the view.")
	}
	return p, p.checkExprs(q)
}

// Inputs returns the tables and materialized views that the query reads.
func (p *Program) Inputs() []*catalog.Relation { return p.inputs }

// States returns the columns of each state table that the view needs.
func (p *Program) States() (states [][]tableam.Column) {
	for _, g := range p.groupings {
		states = append(states, schemaOf(g.state.Columns))
	}
	return states
}

// Attach gives the program its state tables, before it runs.
func (p *Program) Attach(states []*catalog.Relation) {
	for i, g := range p.groupings {
		g.state.Relation = states[i]
	}
}

// Signature describes what the rows depend on, beyond the inputs and the definitions.
func (p *Program) Signature(style *datum.Style) string {
	if !p.styled {
		return fmt.Sprint(stateVersion)
	}
	return fmt.Sprint(stateVersion, " ", style.Zone, " ", style.FloatDigits, style.ByteaEscape, style.DateOrder, style.Dates, style.Intervals)
}

// query returns q with its groupings replaced by scans of their states.
func (p *Program) query(q *ir.Query) (*ir.Query, error) {
	if err := checkClauses(q); err != nil {
		return nil, err
	}
	from, err := p.source(q.From)
	if err != nil {
		return nil, err
	}
	out := &ir.Query{From: from, Where: q.Where, Targets: q.Targets}
	if q.Grouped {
		groups, err := p.group(from, q.Where, q.GroupBy, q.Aggregates)
		if err != nil {
			return nil, err
		}
		out.From, out.Where = &ir.Subselect{Query: groups}, q.Having
	}
	if q.Distinct {
		return p.distinct(out)
	}
	return out, nil
}

// distinct returns a query with the columns of q.
func (p *Program) distinct(q *ir.Query) (*ir.Query, error) {
	inner, keys := *q, slices.Clone(q.Targets)
	inner.Targets = nil
	for i, t := range q.Targets {
		inner.Targets = append(inner.Targets, p.target(t.Expr))
		keys[i].Expr = inner.Targets[i].Ref()
	}
	return p.group(&ir.Subselect{Query: &inner}, nil, keys, nil)
}

func (p *Program) source(s ir.Source) (_ ir.Source, err error) {
	if err := checkSource(s); err != nil {
		return nil, err
	}
	switch s := s.(type) {
	case *ir.TableScan:
		if !slices.Contains(p.inputs, s.Relation) {
			p.inputs = append(p.inputs, s.Relation)
		}
	case *ir.Subselect:
		out := *s
		out.Query, err = p.query(s.Query)
		return &out, err
	case *ir.Join:
		out := *s
		if out.Left, err = p.source(s.Left); err == nil {
			out.Right, err = p.source(s.Right)
		}
		return &out, err
	case *ir.SetOp:
		return p.union(s)
	}
	return s, nil
}

func (p *Program) union(s *ir.SetOp) (_ ir.Source, err error) {
	all := &ir.SetOp{Kind: ir.Union, All: true, Columns: s.Columns}
	if all.Left, err = p.query(s.Left); err != nil {
		return nil, err
	}
	if all.Right, err = p.query(s.Right); err != nil || s.All {
		return all, err
	}
	all.Columns = p.renumber(s.Columns)
	groups, err := p.group(all, nil, define(s.Columns, refs(all.Columns)), nil)
	return &ir.Subselect{Query: groups}, err
}
