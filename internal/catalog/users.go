package catalog

import (
	"cmp"
	"slices"
)

// ColumnFinder returns the ids of the columns of a relation that canonical SQL reads.
// With no relation, the SQL is an expression over one row. Dependencies on columns are
// not stored, since only dropping or retyping a column asks for them.
type ColumnFinder func(canonical string, relation OID) ([]int, error)

// Dependents returns the parts that need an object or a type that it defines, the
// oldest first.
func (t *Txn) Dependents(id OID) []Part {
	m := t.image()
	var parts []Part
	for p := range m.dependentsOf(id) {
		if o := m.object(p.id); p.id != id+commentsOffset {
			parts = append(parts, Part{o, p.column, p.typed})
		}
	}
	slices.Reverse(parts)
	return parts
}

// ColumnUsers returns what uses a column: the relation's own indexes, constraints and
// sequences, which go with it, and the other parts, which stand in the way.
func (t *Txn) ColumnUsers(rel *Relation, column int, find ColumnFinder) (own []Object, others []Part, err error) {
	reads := func(canonical string, relation OID) bool {
		if canonical == "" {
			return false
		}
		ids, failure := find(canonical, relation)
		err = cmp.Or(err, failure)
		return slices.Contains(ids, column)
	}
	for id, rules := range rel.Rules {
		if id != column && reads(rules.Generated, 0) {
			others = append(others, Part{rel, id, true})
		}
	}
	for _, p := range t.Dependents(rel.OID) {
		var belongs, uses bool
		switch o := p.Object.(type) {
		case *Constraint:
			belongs = o.Table == rel.OID && slices.Contains(o.Columns, column)
			uses = o.Referenced == rel.OID && slices.Contains(o.ReferencedColumns, column)
			// A key goes with its index, which may include other columns.
			if o.Kind == PrimaryKey || o.Kind == Unique {
				belongs = slices.ContainsFunc(own, func(index Object) bool { return index.ID() == o.Index })
			}
		case *Function:
			uses = o.Canonical && reads(o.Body, rel.OID)
		case *Relation:
			switch {
			case ownerOf(o) != rel.OID:
				uses = p.Column == WholeObject && reads(o.Query, rel.OID)
			case o.Sequence != nil:
				belongs = o.Sequence.OwnerColumn == column
			default:
				belongs = reads(o.Index.Predicate, 0) ||
					slices.ContainsFunc(o.Index.Columns, func(c IndexColumn) bool { return c.Column == column || reads(c.Expr, 0) })
			}
		}
		if belongs {
			own = append(own, p.Object)
		} else if uses {
			others = append(others, p)
		}
	}
	return own, others, err
}
