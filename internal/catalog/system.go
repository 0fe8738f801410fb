package catalog

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// systemRelations holds the relations of the system schemas, which are
// the same in every database and so are in no image. It is read-only once the program
// has started.
var systemRelations = struct {
	byName map[nameKey]*Relation
	byID   map[OID]*Relation
	// byType has each under the ids of its row type and of arrays of that.
	byType map[OID]*Relation
}{map[nameKey]*Relation{}, map[OID]*Relation{}, map[OID]*Relation{}}

// FirstRowType is where the ids of the system's row types begin. Every type below it
// is built in.
const FirstRowType = 10000

// DefineSystem adds a relation to a system schema. It may be called only while
// packages are being initialized.
func DefineSystem(r *Relation) {
	systemRelations.byName[r.key()], systemRelations.byID[r.OID] = r, r
	r.rowType = r.defineRowType(FirstRowType + OID(len(systemRelations.byType)))
	systemRelations.byType[r.rowType.OID], systemRelations.byType[r.rowType.Array.OID] = r, r
}

// IsSystem reports whether the relation's rows are computed from the catalog.
func (r *Relation) IsSystem() bool { return isSystemSchema(r.Namespace) }

func isSystemSchema(id OID) bool {
	return id == SystemSchema || id == InformationSchema || id == BargeSchema
}

func systemRelation(namespace OID, name string) *Relation {
	return systemRelations.byName[nameKey{relationClass, namespace, name}]
}

func checkSystemLock(r *Relation, mode lock.Mode) error {
	if r.IsSystem() && mode > lock.AccessShare {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, r.Name)
	}
	return nil
}

func (m *image) relationByID(id OID) *Relation {
	if r, ok := m.object(id).(*Relation); ok && !r.IsState() {
		return r
	}
	return systemRelations.byID[id]
}

// Frozen returns the scope as it is now, for reading only. That takes no locks
// and is safe for concurrent use.
func (s *Scope) Frozen() *Scope {
	return &Scope{Txn: &Txn{layer: s.frozen(), shared: s.shared.frozen(), tempName: s.tempName}, Path: s.Path, Role: s.Role}
}

func (t *layer) frozen() layer {
	c := &Catalog{database: t.catalog.database}
	c.head.Store(&commit{image: t.image()})
	return layer{catalog: c}
}

// Objects returns all objects but state tables, the system's relations included, in order of id. The
// result is read-only.
func (t *Txn) Objects() []Object { return t.image().inOrder(systemRelations.byID) }

func (m *image) inOrder(system map[OID]*Relation) []Object {
	if known := m.sorted.Load(); known != nil {
		return *known
	}
	all := make([]Object, 0, m.objects.Len()+len(system))
	for _, r := range system {
		all = append(all, r)
	}
	for it := m.objects.Iterator(); !it.Done(); {
		if _, o, _ := it.Next(); !isState(o) {
			all = append(all, o)
		}
	}
	slices.SortFunc(all, func(a, b Object) int { return cmp.Compare(a.ID(), b.ID()) })
	m.sorted.Store(&all)
	return all
}

// Namespaces returns all schemas, the oldest first.
func (t *Txn) Namespaces() []*Namespace { return slices.Clone(t.image().schemas) }

// Named returns the relations, types, functions and constraints that have a name, in
// whichever schema, in order of id.
func (t *Txn) Named(name string) (found []Object) {
	m := t.image()
	for _, n := range m.schemas {
		if r := systemRelation(n.OID, name); r != nil {
			found = append(found, r)
		}
		for _, class := range [...]nameClass{relationClass, typeClass, functionClass} {
			found = append(found, m.named(nameKey{class, n.OID, name})...)
		}
		for _, c := range t.constraintsNamed(n.OID, name) {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b Object) int { return cmp.Compare(a.ID(), b.ID()) })
	return found
}

// Schemas implements Resolver.
func (s *Scope) Schemas(implicit bool) (names []string) {
	m := s.image()
	if implicit && !slices.Contains(s.Path, TemporaryAlias) && m.namespace(s.tempName) != nil {
		names = append(names, s.tempName)
	}
	if implicit && !slices.Contains(s.Path, systemSchemaName) {
		names = append(names, systemSchemaName)
	}
	for _, name := range s.Path {
		if n := s.namespaceIn(m, name); n != nil && s.searches(n) && !slices.Contains(names, n.Name) {
			names = append(names, n.Name)
		}
	}
	return names
}

// Definer returns the object that has an id, or that defines the type with it, or nil.
func (t *Txn) Definer(id OID) Object {
	if r := systemRelations.byID[id]; r != nil {
		return r
	}
	if o := t.image().definerOf(id); !isState(o) {
		return o
	}
	return nil
}
