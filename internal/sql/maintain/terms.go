package maintain

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
)

// A term is the rows that a source has gained, or lost, through one scan in it. A join of A
// and B has
//
//	gained   added(A) × now(B)       and   kept(A) × added(B)
//	lost     removed(A) × before(B)  and   kept(A) × removed(B)
//
// So each row is counted once, at the first scan that accounts for it, and no expression ever
// meets a pair of rows that did not exist together.
type term struct {
	from ir.Source
	lost bool
}

// sign is what each row of the term counts for.
func (t term) sign() ir.Expr {
	if t.lost {
		return number(-1)
	}
	return number(1)
}

// terms returns those that may have rows, the gains first.
func (r *refresh) terms(from ir.Source) []term {
	var gains, losses []term
	for _, scan := range scansOf(nil, from) {
		c := r.changes[scan.Relation]
		if c == nil {
			continue
		}
		if c.Added != nil {
			gains = append(gains, term{from: r.through(from, scan, c.Added, now)})
		}
		if c.Removed != nil {
			losses = append(losses, term{r.through(from, scan, c.Removed, before), true})
		}
	}
	return append(gains, losses...)
}

func hasLosses(terms []term) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.lost })
}

func scansOf(found []*ir.TableScan, s ir.Source) []*ir.TableScan {
	switch s := s.(type) {
	case *ir.TableScan:
		return append(found, s)
	case *ir.Subselect:
		return scansOf(found, s.Query.From)
	case *ir.Join:
		return scansOf(scansOf(found, s.Left), s.Right)
	case *ir.SetOp:
		return scansOf(scansOf(found, s.Left.From), s.Right.From)
	}
	return found
}

// A version picks what stands for a table. Nil is the table itself.
type version func(*Changes) *catalog.Relation

func now(*Changes) *catalog.Relation      { return nil }
func before(c *Changes) *catalog.Relation { return c.Before }
func kept(c *Changes) *catalog.Relation   { return c.Kept }

// through returns the rows of s that come from part, read in the place of one scan. It returns
// nil if s does not have that scan.
func (r *refresh) through(s ir.Source, scan *ir.TableScan, part *catalog.Relation, rest version) ir.Source {
	switch s := s.(type) {
	case *ir.TableScan:
		if s == scan {
			return &ir.TableScan{Relation: part, Alias: s.Alias, Columns: s.Columns}
		}
	case *ir.Subselect:
		if from := r.through(s.Query.From, scan, part, rest); from != nil {
			return &ir.Subselect{Query: withFrom(s.Query, from), View: s.View}
		}
	case *ir.Join:
		if left := r.through(s.Left, scan, part, rest); left != nil {
			return &ir.Join{Left: left, Right: r.at(s.Right, rest), On: s.On}
		}
		if right := r.through(s.Right, scan, part, rest); right != nil {
			return &ir.Join{Left: r.at(s.Left, kept), Right: right, On: s.On}
		}
	case *ir.SetOp:
		for _, branch := range []*ir.Query{s.Left, s.Right} {
			if from := r.through(&ir.Subselect{Query: branch}, scan, part, rest); from != nil {
				return &ir.Subselect{Query: &ir.Query{From: from, Targets: define(s.Columns, refs(branch.Columns()))}}
			}
		}
	}
	return nil
}

// at returns s with every table in one version.
func (r *refresh) at(s ir.Source, v version) ir.Source {
	switch s := s.(type) {
	case *ir.TableScan:
		if c := r.changes[s.Relation]; c != nil && v(c) != nil {
			out := *s
			out.Relation = v(c)
			return &out
		}
	case *ir.Subselect:
		return &ir.Subselect{Query: withFrom(s.Query, r.at(s.Query.From, v)), View: s.View}
	case *ir.Join:
		return &ir.Join{Left: r.at(s.Left, v), Right: r.at(s.Right, v), On: s.On}
	case *ir.SetOp:
		out := *s
		out.Left, out.Right = withFrom(s.Left, r.at(s.Left.From, v)), withFrom(s.Right, r.at(s.Right.From, v))
		return &out
	}
	return s
}

func withFrom(q *ir.Query, from ir.Source) *ir.Query {
	out := *q
	out.From = from
	return &out
}
