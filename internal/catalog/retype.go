package catalog

import (
	"iter"
	"slices"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Descriptors hold the types of their columns and parameters by value, so when a
// type is altered, those that use it are made anew in that image. What is stored
// names types by id and so does not change, and the changes of two transactions still
// commute.

// typeSlots yields the places where an object holds a type, each with the column that
// goes if the type does, or WholeObject.
func typeSlots(o Object) iter.Seq2[int, *sqltype.Type] {
	return func(yield func(int, *sqltype.Type) bool) {
		switch o := o.(type) {
		case *Relation:
			for i := 0; o.Schema != nil && i < len(o.Schema.Columns); i++ {
				column := WholeObject
				if o.Kind == Table || o.Kind == CompositeType {
					column = i
				}
				if !yield(column, &o.Schema.Columns[i].Type) {
					return
				}
			}
		case *Function:
			for i := range o.Params {
				if !yield(WholeObject, &o.Params[i].Type) {
					return
				}
			}
			yield(WholeObject, &o.Result)
		case *Type:
			yield(WholeObject, &o.Over)
		}
	}
}

// appendTypeUses adds an object's dependencies on the types that can be dropped.
func appendTypeUses(deps []Dependency, o Object) []Dependency {
	for column, t := range typeSlots(o) {
		if t.Base != nil && t.ID() >= firstStepped {
			deps = append(deps, Dependency{Column: column, Typed: column != WholeObject, On: t.ID()})
		}
	}
	return deps
}

// A retyping brings the types in the descriptors of a new image up to date.
type retyping struct {
	*image
	// before is the image that the changes were made to.
	before *image
	// fresh has the changed objects that have not had their turn.
	fresh map[OID]bool
	// pending has the objects that use a type that has changed.
	pending []OID
	// stale is as for markLinked.
	stale map[OID]bool
}

func (r *retyping) run() {
	for id := range r.fresh {
		r.first(id)
	}
	for len(r.pending) > 0 {
		id := r.pending[0]
		r.pending = r.pending[1:]
		r.retype(id, DefinedType(r.object(id)))
	}
}

// first gives a changed object its turn, unless it has had it.
func (r *retyping) first(id OID) {
	if r.fresh[id] {
		delete(r.fresh, id)
		r.retype(id, DefinedType(r.before.object(id)))
	}
}

// current returns the present description of a type, with the labels that t has.
func (r *retyping) current(t sqltype.Type) sqltype.Type {
	if t.Base == nil {
		return t
	}
	if _, builtin := systype.ByOID(t.ID()); builtin {
		return t
	}
	r.first(Owner(t.ID()))
	now, ok := r.typeByID(t.ID())
	if !ok {
		// The type has been dropped, and what uses it is about to be.
		return t
	}
	now.Collation = t.Collation
	return now
}

// retype replaces an object's descriptor unless its types are right. It used to
// define the type was.
func (r *retyping) retype(id OID, was sqltype.Type) {
	old := r.object(id)
	o := old
	for _, t := range typeSlots(old) {
		if r.current(*t) != *t {
			o = r.withCurrentTypes(old)
			break
		}
	}
	if o = withDefinedType(o, was); o == old {
		return
	}
	r.replace(old, o)
	markLinked(r.stale, o)
	if was.Base != nil && DefinedType(o) != was {
		for p := range r.dependentsOf(id) {
			r.pending = append(r.pending, p.id)
		}
	}
}

func (r *retyping) withCurrentTypes(o Object) Object {
	switch old := o.(type) {
	case *Relation:
		o = old.Clone()
	case *Type:
		o = old.Clone()
	case *Function:
		f := *old
		f.Params = slices.Clone(old.Params)
		o = &f
	}
	for _, t := range typeSlots(o) {
		*t = r.current(*t)
	}
	if rel, ok := o.(*Relation); ok {
		for i, c := range rel.Schema.Columns {
			if c.Missing != nil {
				rel.Schema.Columns[i].Missing = new(*c.Missing)
				rel.Schema.Columns[i].Missing.Type = c.Type
			}
		}
	}
	return o
}

// withDefinedType returns o with the type that it defines, which is still was if
// nothing about that has changed.
func withDefinedType(o Object, was sqltype.Type) Object {
	switch o := o.(type) {
	case *Type:
		if t := keep(was, o.define()); t != o.defined {
			c := *o
			c.defined = t
			return &c
		}
	case *Relation:
		if !o.HasRowType() || o.Schema == nil {
			break
		}
		if t := keep(was, o.defineRowType(o.OID)); t != o.rowType {
			c := *o
			c.rowType = t
			return &c
		}
	}
	return o
}

func keep(was, t sqltype.Type) sqltype.Type {
	switch {
	case was.Base == nil:
	case t.Domain != nil:
		if was.Domain.Name == t.Domain.Name && was.Base == t.Base {
			return was
		}
	case was.Name == t.Name && was.Latest == t.Latest && slices.Equal(was.Labels, t.Labels) && slices.Equal(was.Fields, t.Fields):
		return was
	}
	return t
}

// replace swaps a descriptor for one with the same name and dependencies.
func (m *image) replace(old, o Object) {
	named := slices.Clone(m.named(o.key()))
	named[slices.Index(named, old)] = o
	m.objects, m.names = m.objects.Set(o.ID(), o), m.names.Set(o.key(), named)
}

// ErrTypeTooComplex is the error for a type that is [systype.TooComplex].
var ErrTypeTooComplex = pgerr.New(pgerr.StatementTooComplex, "type is too complex").
	WithDetail("Arrays and rows can nest %d deep, and have %d fields in all.", systype.MaxDepth, systype.MaxParts)

// checkTypes fails if the change of an object has made its type too complex, or one that holds it.
func (m *image) checkTypes(changed OID, before *image) error {
	seen := map[OID]bool{}
	for queue := []OID{changed}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		t, was := DefinedType(m.object(id)), DefinedType(before.object(id))
		if systype.TooComplex(t) {
			return ErrTypeTooComplex
		}
		if was.Base == nil || t == was || seen[id] {
			continue
		}
		seen[id] = true
		for p := range m.dependentsOf(id) {
			queue = append(queue, p.id)
		}
	}
	return nil
}
