package catalog

import "slices"

// Indexes, constraints and owned sequences are objects of their own that name
// their table. The lists in the table's descriptor are derived from them, anew
// in each image, so two transactions can add to one table and their changes
// still commute.

// ownerOf returns what an object is dropped with, or zero.
func ownerOf(o Object) OID {
	switch o := o.(type) {
	case *Comments:
		return o.On
	case *Access:
		return o.On
	case *DefaultPrivileges:
		return o.Namespace
	case *Constraint:
		return o.Table
	case *Trigger:
		return o.Table
	case *Relation:
		if o.Index != nil {
			return o.Index.Table
		} else if o.Sequence != nil {
			return o.Sequence.Owner
		} else if o.IsState() {
			return o.Uses[0]
		}
	}
	return 0
}

// tablesOf returns the tables whose writers obey an index, a constraint or a trigger.
func tablesOf(o Object) []OID {
	switch o := o.(type) {
	case *Constraint:
		if o.Kind == ForeignKey {
			return []OID{o.Table, o.Referenced}
		}
		return []OID{o.Table}
	case *Trigger:
		return []OID{o.Table}
	case *Relation:
		if o.Index != nil {
			return []OID{o.Index.Table}
		}
	}
	return nil
}

// markLinked notes the tables whose lists may change with an object.
func markLinked(stale map[OID]bool, o Object) {
	for _, id := range tablesOf(o) {
		stale[id] = true
	}
	if r, ok := o.(*Relation); ok && r.Sequence != nil {
		stale[r.Sequence.Owner] = true
	} else if ok && r.Index == nil {
		stale[r.OID] = true
	}
}

// link gives a table a new descriptor, unless its lists are right.
func (m *image) link(id OID) {
	old, ok := m.object(id).(*Relation)
	if !ok {
		return
	}
	r := *old
	r.Indexes, r.Sequences, r.Constraints, r.ReferencedBy, r.Triggers = nil, nil, nil, nil, nil
	for _, p := range slices.Backward(slices.Collect(m.dependentsOf(id))) {
		if p.column == WholeObject {
			r.list(m.object(p.id))
		}
	}
	if slices.Equal(r.Indexes, old.Indexes) && slices.Equal(r.Sequences, old.Sequences) && slices.Equal(r.Triggers, old.Triggers) &&
		slices.Equal(r.Constraints, old.Constraints) && slices.Equal(r.ReferencedBy, old.ReferencedBy) {
		return
	}
	m.replace(old, &r)
}

func (r *Relation) list(dependent Object) {
	switch o := dependent.(type) {
	case *Trigger:
		r.listTrigger(o)
	case *Constraint:
		if o.Table == r.OID {
			r.Constraints = append(r.Constraints, o)
		}
		if o.Referenced == r.OID {
			r.ReferencedBy = append(r.ReferencedBy, o)
		}
	case *Relation:
		switch {
		case ownerOf(o) != r.OID, o.IsState():
		case o.Sequence != nil:
			r.Sequences = append(r.Sequences, o)
		case !o.Index.Retired:
			r.Indexes = append(r.Indexes, o)
		}
	}
}

// Indexable reports whether the relation's rows are kept by an access method.
func (r *Relation) Indexable() bool {
	return r.Kind == Table || r.Kind == MaterializedView || r.IsState()
}

// Constraint returns the table's constraint with a name, or nil.
func (r *Relation) Constraint(name string) *Constraint {
	return first(r.Constraints, func(c *Constraint) bool { return c.Name == name })
}

// PrimaryKey returns the table's primary key, or nil.
func (r *Relation) PrimaryKey() *Constraint {
	return first(r.Constraints, func(c *Constraint) bool { return c.Kind == PrimaryKey })
}

// KeyOf returns the primary or unique key that an index enforces, or nil.
func (r *Relation) KeyOf(index OID) *Constraint {
	return first(r.Constraints, func(c *Constraint) bool { return c.Index == index && c.Kind != ForeignKey })
}

// SequenceOf returns the oldest sequence that a column owns, or nil. For an
// identity column it is the one that gives its values.
func (r *Relation) SequenceOf(column int) *Relation {
	rules := r.Rules[column]
	return first(r.Sequences, func(s *Relation) bool {
		return s.Sequence.OwnerColumn == column && (rules.Identity == NoIdentity || slices.Contains(rules.DefaultUses, s.OID))
	})
}

func first[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

// constraintsNamed returns the constraints of a schema that have a name, which
// is unique only within a table.
func (t *Txn) constraintsNamed(namespace OID, name string) []*Constraint {
	m := t.image()
	var found []*Constraint
	set, _ := m.constraints.Get(nameKey{constraintClass, namespace, name})
	for p := range newestFirst(set) {
		found = append(found, m.object(p.id).(*Constraint))
	}
	return found
}

// HasConstraint reports whether constraintsNamed would find any.
func (t *Txn) HasConstraint(namespace OID, name string) bool {
	_, ok := t.image().constraints.Get(nameKey{constraintClass, namespace, name})
	return ok
}

// Constraints returns those with a name in the first schema that has any.
func (s *Scope) Constraints(name Name) []*Constraint {
	for n := range s.search(s.image(), name, relationClass) {
		if found := s.constraintsNamed(n.OID, name.Name); found != nil {
			return found
		}
	}
	return nil
}

// TablesIn returns the tables and materialized views of a schema, oldest first.
func (t *Txn) TablesIn(namespace OID) []OID {
	m := t.image()
	var ids []OID
	for p := range m.dependentsOf(namespace) {
		if r, ok := m.object(p.id).(*Relation); ok && r.Indexable() {
			ids = append(ids, p.id)
		}
	}
	slices.Reverse(ids)
	return ids
}
