package catalog

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/benbjohnson/immutable"
)

// Object is the descriptor of a schema object, such as a *Relation or a *Type.
type Object interface {
	ID() OID
	key() nameKey
	// Dependencies returns what the object needs, apart from what its own
	// fields name: its schema, its table and so on.
	Dependencies() []Dependency
}

// Dependency says that an object, or one of its column defaults, uses another.
type Dependency struct {
	// Column is the id of the column whose default it is, the index of a domain's
	// check, or WholeObject.
	Column int
	// Typed is set if the column itself needs the other object, as its type.
	Typed bool
	On    OID
}

// WholeObject stands in place of a column id for the object itself.
const WholeObject = -1

// A nameKey is a name within a schema. Each class has names of its own.
type nameKey struct {
	class     nameClass
	namespace OID
	name      string
}

type nameClass uint8

const (
	namespaceClass nameClass = iota
	relationClass
	functionClass
	constraintClass
	typeClass
	extensionClass
	commentsClass
	databaseClass
	triggerClass
	accessClass
	defaultPrivilegesClass
	roleClass
	membershipClass
	defaultsClass
)

// ID returns the schema's OID.
func (n *Namespace) ID() OID { return n.OID }

// ID returns the relation's OID.
func (r *Relation) ID() OID { return r.OID }

// ID returns the function's OID.
func (f *Function) ID() OID { return f.OID }

// ID returns the constraint's OID.
func (c *Constraint) ID() OID { return c.OID }

func (c *Constraint) key() nameKey { return nameKey{constraintClass, c.Namespace, c.Name} }
func (n *Namespace) key() nameKey  { return nameKey{namespaceClass, 0, n.Name} }
func (r *Relation) key() nameKey   { return nameKey{relationClass, r.Namespace, r.Name} }
func (f *Function) key() nameKey   { return nameKey{functionClass, f.Namespace, f.Name} }

// Dependencies returns nothing.
func (*Namespace) Dependencies() []Dependency { return nil }

// Dependencies returns those of the query and of the column defaults.
func (r *Relation) Dependencies() []Dependency {
	deps := appendUses(nil, WholeObject, r.Uses)
	for i, rules := range r.Rules {
		deps = appendUses(deps, i, rules.DefaultUses)
	}
	return deps
}

// Dependencies returns those of the parameters and the body.
func (f *Function) Dependencies() []Dependency { return appendUses(nil, WholeObject, f.Uses) }

// Dependencies returns those of a check's expression.
func (c *Constraint) Dependencies() []Dependency { return appendUses(nil, WholeObject, c.Uses) }

func appendUses(deps []Dependency, column int, uses []OID) []Dependency {
	for _, id := range uses {
		deps = append(deps, Dependency{Column: column, On: id})
	}
	return deps
}

// needs returns all the dependencies of an object.
func needs(o Object) []Dependency {
	if o, ok := o.(sharedObject); ok {
		return appendUses(nil, WholeObject, o.names())
	}
	on := tablesOf(o)
	// What belongs to a table needs its schema only through that table.
	if parent := cmp.Or(ownerOf(o), NamespaceOf(o)); on == nil && parent != 0 {
		on = append(on, parent)
	}
	if c, ok := o.(*Constraint); ok && c.Index != 0 {
		on = append(on, c.Index)
	}
	if t, ok := o.(*Trigger); ok {
		on = append(on, t.Function, cmp.Or(t.From, t.Table))
	}
	if f, ok := o.(*Function); ok && f.Language == PLpgSQL {
		on = append(on, PLpgSQLExtension)
	}
	deps := appendTypeUses(appendUses(o.Dependencies(), WholeObject, on), o)
	for i := range deps {
		deps[i].On = Owner(deps[i].On)
	}
	return deps
}

// NamespaceOf returns the schema that an object lies in, or zero.
func NamespaceOf(o Object) OID {
	if e, ok := o.(*Extension); ok {
		return e.Namespace
	}
	return o.key().namespace
}

// NameOf returns an object's name within its schema.
func NameOf(o Object) string { return o.key().name }

// A part is an object, or what a Dependency names within it.
type part struct {
	id     OID
	column int
	typed  bool
}

func whole(id OID) part { return part{id: id, column: WholeObject} }

type partOrder struct{}

func (partOrder) Compare(a, b part) int {
	order := cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.column, b.column))
	switch {
	case order != 0 || a.typed == b.typed:
		return order
	case a.typed:
		return 1
	}
	return -1
}

type partSet = *immutable.SortedMap[part, struct{}]

type hasher[K comparable] struct{}

var hashSeed = maphash.MakeSeed()

func (hasher[K]) Hash(k K) uint32   { return uint32(maphash.Comparable(hashSeed, k)) }
func (hasher[K]) Equal(a, b K) bool { return a == b }

// An image is one state of the catalog. Once shared, it never changes.
type image struct {
	// version is unique within the process.
	version uint64
	objects *immutable.Map[OID, Object]
	// names has one object for each key, apart from overloaded functions.
	names      *immutable.Map[nameKey, []Object]
	dependents *immutable.Map[OID, partSet]
	// constraints are kept out of names, since any number may share a name.
	constraints *immutable.Map[nameKey, partSet]
	// scheduled has the materialized views with a refresh_interval.
	scheduled partSet
	// schemas is in order of id.
	schemas []*Namespace
	// sorted holds the result of Txn.Objects, once that has been asked for.
	sorted *atomic.Pointer[[]Object]
}

var versions atomic.Uint64

func emptyImage() *image {
	return &image{
		sorted:     new(atomic.Pointer[[]Object]),
		objects:    immutable.NewMap[OID, Object](hasher[OID]{}),
		names:      immutable.NewMap[nameKey, []Object](hasher[nameKey]{}),
		dependents: immutable.NewMap[OID, partSet](hasher[OID]{}),

		constraints: immutable.NewMap[nameKey, partSet](hasher[nameKey]{}),
		scheduled:   immutable.NewSortedMap[part, struct{}](partOrder{}),
	}
}

// with returns the image after some changes, in which a nil object is a drop.
func (m *image) with(changes map[OID]Object) *image {
	next := *m
	next.version, next.sorted = versions.Add(1), new(atomic.Pointer[[]Object])
	stale, fresh := map[OID]bool{}, make(map[OID]bool, len(changes))
	for id, o := range changes {
		if old := next.object(id); old != nil {
			next.remove(old)
			markLinked(stale, old)
		}
		if o != nil {
			next.add(o)
			markLinked(stale, o)
			fresh[id] = true
		}
	}
	(&retyping{image: &next, before: m, fresh: fresh, stale: stale}).run()
	for id := range stale {
		next.link(id)
	}
	return &next
}

func (m *image) add(o Object) {
	m.objects = m.objects.Set(o.ID(), o)
	if isScheduled(o) {
		m.scheduled = m.scheduled.Set(whole(o.ID()), struct{}{})
	}
	if n, ok := o.(*Namespace); ok {
		at, _ := slices.BinarySearchFunc(m.schemas, n.OID, func(n *Namespace, id OID) int { return cmp.Compare(n.OID, id) })
		m.schemas = slices.Insert(slices.Clip(m.schemas), at, n)
	}
	if key := o.key(); key.class == constraintClass {
		m.constraints = include(m.constraints, key, whole(o.ID()))
	} else {
		m.names = m.names.Set(key, append(slices.Clip(m.named(key)), o))
	}
	for _, d := range needs(o) {
		m.dependents = include(m.dependents, d.On, part{o.ID(), d.Column, d.Typed})
	}
}

func (m *image) remove(o Object) {
	m.objects = m.objects.Delete(o.ID())
	if isScheduled(o) {
		m.scheduled = m.scheduled.Delete(whole(o.ID()))
	}
	if n, ok := o.(*Namespace); ok {
		m.schemas = slices.DeleteFunc(slices.Clone(m.schemas), func(other *Namespace) bool { return other.OID == n.OID })
	}
	if key := o.key(); key.class == constraintClass {
		m.constraints = exclude(m.constraints, key, whole(o.ID()))
	} else if rest := slices.DeleteFunc(slices.Clone(m.named(key)), func(n Object) bool { return n == o }); len(rest) > 0 {
		m.names = m.names.Set(key, rest)
	} else {
		m.names = m.names.Delete(key)
	}
	for _, d := range needs(o) {
		m.dependents = exclude(m.dependents, d.On, part{o.ID(), d.Column, d.Typed})
	}
}

func include[K comparable](sets *immutable.Map[K, partSet], key K, p part) *immutable.Map[K, partSet] {
	set, ok := sets.Get(key)
	if !ok {
		set = immutable.NewSortedMap[part, struct{}](partOrder{})
	}
	return sets.Set(key, set.Set(p, struct{}{}))
}

func exclude[K comparable](sets *immutable.Map[K, partSet], key K, p part) *immutable.Map[K, partSet] {
	set, ok := sets.Get(key)
	if !ok {
		return sets
	}
	if set = set.Delete(p); set.Len() > 0 {
		return sets.Set(key, set)
	}
	return sets.Delete(key)
}

func (m *image) object(id OID) Object {
	o, _ := m.objects.Get(id)
	return o
}

func (m *image) named(key nameKey) []Object {
	objects, _ := m.names.Get(key)
	return objects
}

func (m *image) namespace(name string) *Namespace {
	if found := m.named(nameKey{namespaceClass, 0, name}); len(found) > 0 {
		return found[0].(*Namespace)
	}
	return nil
}

func (m *image) relation(namespace OID, name string) *Relation {
	if found := m.named(nameKey{relationClass, namespace, name}); len(found) > 0 {
		return found[0].(*Relation)
	}
	return nil
}

// rival returns the object that has the name, and the parameter types, of o.
func (m *image) rival(o Object) Object {
	if t, ok := o.(*Type); ok {
		return m.typeOwner(t.Namespace, t.Name)
	}
	f, isFunction := o.(*Function)
	for _, other := range m.named(o.key()) {
		if !isFunction || f.sameParams(other.(*Function)) {
			return other
		}
	}
	if r, ok := o.(*Relation); ok && r.HasRowType() {
		return m.typeOwner(r.Namespace, r.Name)
	}
	return nil
}

// dependentsOf yields the parts that need an object, the newest first.
func (m *image) dependentsOf(id OID) iter.Seq[part] {
	set, _ := m.dependents.Get(id)
	return newestFirst(set)
}

func newestFirst(set partSet) iter.Seq[part] {
	return func(yield func(part) bool) {
		if set == nil {
			return
		}
		it := set.Iterator()
		for it.Last(); !it.Done(); {
			if p, _, _ := it.Prev(); !yield(p) {
				return
			}
		}
	}
}

// temporarySchema returns the temporary schema that o is or lies in, or nil.
func (m *image) temporarySchema(o Object) *Namespace {
	switch o.(type) {
	case sharedObject:
		return nil
	case *Comments, *Access, *Trigger:
		if owner := m.object(ownerOf(o)); owner != nil {
			return m.temporarySchema(owner)
		}
		return nil
	}
	if namespace := o.key().namespace; namespace != 0 {
		o = m.object(namespace)
	}
	if n, ok := o.(*Namespace); ok && n.Temporary {
		return n
	}
	return nil
}
