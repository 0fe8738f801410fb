package catalog

import (
	"cmp"
	"slices"
)

// ColumnFinder returns the ids of the columns of a relation that a canonical query
// reads, as columns or as fields of its row type. If overRow is set, unqualified columns
// are the relation's. Dependencies on columns are not stored, since only dropping or
// retyping a column asks for them.
type ColumnFinder func(canonical string, relation OID, overRow bool) ([]int, error)

// Dependents returns the parts that need an object or a type that it defines, the
// oldest first.
func (t *Txn) Dependents(id OID) []Part {
	m := t.image()
	var parts []Part
	for p := range m.dependentsOf(id) {
		switch o := m.object(p.id); o.(type) {
		case *Comments, *Access, *DefaultPrivileges:
		default:
			if !isState(o) {
				parts = append(parts, Part{o, p.column, p.typed})
			}
		}
	}
	slices.Reverse(parts)
	return parts
}

// ColumnUsers returns what uses a column: the relation's own indexes, constraints and
// sequences, which go with it, and the other parts, which stand in the way.
func (t *Txn) ColumnUsers(rel *Relation, column int, find ColumnFinder) (own []Object, others []Part, err error) {
	reads := func(p Part) bool {
		return slices.ContainsFunc(queriesOf(p), func(query string) bool {
			ids, failure := find(query, rel.OID, p.Object.ID() == rel.OID || ownerOf(p.Object) == rel.OID)
			err = cmp.Or(err, failure)
			return slices.Contains(ids, column)
		})
	}
	for id, rules := range rel.Rules {
		if id != column && rules.Generated != "" && reads(Part{rel, id, false}) {
			others = append(others, Part{rel, id, true})
		}
	}
	for _, p := range t.Dependents(rel.OID) {
		c, isConstraint := p.Object.(*Constraint)
		_, isTrigger := p.Object.(*Trigger)
		switch owned := ownerOf(p.Object) == rel.OID; {
		case owned && isTrigger && (lists(p.Object, column, nil) || reads(p)):
			others = append(others, p)
		case owned && (lists(p.Object, column, own) || reads(p)):
			own = append(own, p.Object)
		case isConstraint && c.Referenced == rel.OID && slices.Contains(c.ReferencedColumns, column), !owned && reads(p):
			others = append(others, p)
		}
	}
	return own, others, err
}

// lists reports whether an index, constraint, trigger or sequence is declared on a column of
// its table, or is the key of one of some indexes.
func lists(o Object, column int, indexes []Object) bool {
	switch o := o.(type) {
	case *Trigger:
		return slices.Contains(o.Columns, column)
	case *Constraint:
		return slices.Contains(o.Columns, column) ||
			o.Kind != ForeignKey && slices.ContainsFunc(indexes, func(index Object) bool { return index.ID() == o.Index })
	case *Relation:
		if o.Sequence != nil {
			return o.Sequence.OwnerColumn == column
		}
		return slices.ContainsFunc(o.Index.Columns, func(c IndexColumn) bool { return c.Column == column })
	}
	return false
}

// queriesOf returns the canonical SQL in a part, with each expression made a query.
func queriesOf(p Part) (queries []string) {
	add := func(prefix string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				queries = append(queries, prefix+text)
			}
		}
	}
	const expression = "SELECT "
	switch o := p.Object.(type) {
	case *Constraint:
		add(expression, o.Expr)
	case *Trigger:
		add("", o.When)
	case *Function:
		if o.Canonical {
			add("", o.Body)
		}
	case *Type:
		if p.Column == WholeObject {
			add(expression, o.Default)
		} else {
			add(expression, o.Checks[p.Column].Expr)
		}
	case *Relation:
		switch {
		case o.Index != nil:
			add(expression, o.Index.Predicate)
			for _, c := range o.Index.Columns {
				add(expression, c.Expr)
			}
		case p.Column == WholeObject:
			add("", o.Query)
		case !p.Typed:
			add(expression, o.Rules[p.Column].Default, o.Rules[p.Column].Generated)
		}
	}
	return queries
}
