package table

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

// A shape is what writers need to know about one descriptor of a table. It is
// shared by statements. Columns are named by their positions among the live ones,
// which is how batches hold them.
type shape struct {
	rel *catalog.Relation
	// live has the id of the column at each position, and all has every position.
	live, all []int
	notNull   []int
	// generated has the columns that generators computes.
	generated  []int
	generators *Expressions
	// checks is in order of name.
	checks  []*checkShape
	indexes []*indexShape
	// keys has the columns that a foreign key could refer to.
	keys []int
	// references has the table's own foreign keys, and referencedBy those that refer
	// to it, with this table's columns in both.
	references, referencedBy []keyShape
	// referenced has every column of referencedBy.
	referenced []int
	// conditions has those of the triggers.
	conditions map[*catalog.Trigger]*Expressions
}

type checkShape struct {
	name string
	test *Expressions
}

type indexShape struct {
	rel *catalog.Relation
	*catalog.Index
	// number is its place in shape.indexes.
	number int
	// sources has the position of each column, or -1 for the next of exprs.
	sources []int
	// plain has the sources that are columns.
	plain            []int
	exprs, predicate *Expressions
	// constraint is set if the index is deferrable.
	constraint *catalog.Constraint
}

type keyShape struct {
	constraint *catalog.Constraint
	columns    []int
}

func newShape(rel *catalog.Relation) *shape {
	s := &shape{rel: rel}
	s.addColumns()
	for _, c := range rel.Constraints {
		switch c.Kind {
		case catalog.Check:
			s.checks = append(s.checks, &checkShape{c.Name, s.condition(c.Expr)})
		case catalog.ForeignKey:
			if !c.ReferringOff {
				s.references = append(s.references, keyShape{c, s.positions(c.Columns)})
			}
		}
	}
	slices.SortFunc(s.checks, func(a, b *checkShape) int { return cmp.Compare(a.name, b.name) })
	for _, c := range rel.ReferencedBy {
		if c.ReferencedOff {
			continue
		}
		key := keyShape{c, s.positions(c.ReferencedColumns)}
		s.referencedBy, s.referenced = append(s.referencedBy, key), union(s.referenced, key.columns)
	}
	for i, r := range rel.Indexes {
		ix := s.newIndex(r)
		ix.number, s.indexes = i, append(s.indexes, ix)
		if ix.Unique && ix.exprs == nil && ix.predicate == nil {
			s.keys = union(s.keys, ix.sources[:ix.Keys])
		}
	}
	s.conditions = make(map[*catalog.Trigger]*Expressions, len(rel.Triggers))
	for _, t := range rel.Triggers {
		s.conditions[t] = &Expressions{Relation: rel, Trigger: t}
	}
	return s
}

func (s *shape) addColumns() {
	for id, c := range s.rel.Schema.Columns {
		if c.Dropped {
			continue
		}
		rules := &s.rel.Rules[id]
		if rules.NotNull {
			s.notNull = append(s.notNull, len(s.live))
		}
		if rules.Generated != "" {
			s.generated = append(s.generated, len(s.live))
			s.generators = s.extend(s.generators, rules.Generated, c.Type)
		}
		s.live, s.all = append(s.live, id), append(s.all, len(s.live))
	}
}

func (s *shape) newIndex(rel *catalog.Relation) *indexShape {
	ix := &indexShape{rel: rel, Index: rel.Index}
	for i, c := range ix.Columns {
		if c.Column < 0 {
			ix.sources, ix.exprs = append(ix.sources, -1), s.extend(ix.exprs, c.Expr, rel.Schema.Columns[i].Type)
		} else {
			ix.sources, ix.plain = append(ix.sources, s.position(c.Column)), append(ix.plain, s.position(c.Column))
		}
	}
	if ix.Predicate != "" {
		ix.predicate = s.condition(ix.Predicate)
	}
	for _, c := range s.rel.Constraints {
		if ix.Deferrable && c.Index == rel.OID && c.Kind != catalog.ForeignKey {
			ix.constraint = c
		}
	}
	return ix
}

func (s *shape) condition(sql string) *Expressions { return s.extend(nil, sql, sqltype.Bool) }

// extend adds an expression to x, which may be nil.
func (s *shape) extend(x *Expressions, sql string, t sqltype.Type) *Expressions {
	if x == nil {
		x = &Expressions{Relation: s.rel}
	}
	x.Canonical, x.Types = append(x.Canonical, sql), append(x.Types, t)
	return x
}

func (s *shape) hasDropped() bool { return len(s.live) < len(s.rel.Schema.Columns) }

// position returns the position of the column with an id.
func (s *shape) position(id int) int {
	at, _ := slices.BinarySearch(s.live, id)
	return at
}

func (s *shape) positions(ids []int) []int {
	positions := make([]int, len(ids))
	for i, id := range ids {
		positions[i] = s.position(id)
	}
	return positions
}

func (s *shape) ids(positions []int) []int {
	ids := make([]int, len(positions))
	for i, at := range positions {
		ids[i] = s.live[at]
	}
	return ids
}

func (s *shape) types(ids []int) []sqltype.Type {
	types := make([]sqltype.Type, len(ids))
	for i, id := range ids {
		types[i] = s.rel.Schema.Columns[id].Type
	}
	return types
}

// index returns nil if the table has no such index.
func (s *shape) index(id catalog.OID) *indexShape {
	for _, ix := range s.indexes {
		if ix.rel.OID == id {
			return ix
		}
	}
	return nil
}

// union returns a new sorted list without repeats.
func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
