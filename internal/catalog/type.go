package catalog

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// TypeKind tells types apart, with PostgreSQL's letters.
type TypeKind byte

// The kinds of Type. A composite type is a Relation, as in PostgreSQL.
const (
	Enum   TypeKind = 'e'
	Domain TypeKind = 'd'
)

// Type describes an enum or a domain. It is immutable.
type Type struct {
	OID       OID
	Namespace OID
	Name      string
	Kind      TypeKind
	// Labels has an enum's values, in order.
	Labels []sqltype.Label

	// Over is the type that a domain constrains. If that is a domain too, its checks
	// apply first, and so does its NOT NULL.
	Over sqltype.Type
	// Default is the canonical SQL of an expression, or empty. A domain starts with
	// that of the domain underneath.
	Default string
	// Uses lists the objects that Default names.
	Uses []OID
	// NotNullName is the name of the constraint that NotNull reports.
	NotNull     bool
	NotNullName string
	// Checks are in order of name, which is the order in which they apply.
	Checks []DomainCheck

	defined sqltype.Type
	// latest passes from an enum to its clones. It is set as the enum first enters an image.
	latest *atomic.Pointer[[]sqltype.Label]
}

// DomainCheck is a CHECK constraint of a domain.
type DomainCheck struct {
	OID  OID
	Name string
	// Expr is canonical SQL in which column "#1" is VALUE, and Uses lists the objects
	// that it names.
	Expr string
	Uses []OID
	// Validated is clear after NOT VALID.
	Validated bool
}

// ID returns the type's OID.
func (t *Type) ID() OID { return t.OID }

func (t *Type) key() nameKey { return nameKey{typeClass, t.Namespace, t.Name} }

// Dependencies returns those of a domain's default and checks.
func (t *Type) Dependencies() []Dependency {
	deps := appendUses(nil, WholeObject, t.Uses)
	for i, c := range t.Checks {
		deps = appendUses(deps, i, c.Uses)
	}
	return deps
}

// Clone returns a copy that may be changed until it is put in the catalog.
func (t *Type) Clone() *Type {
	c := *t
	c.Labels, c.Checks = slices.Clone(t.Labels), slices.Clone(t.Checks)
	return &c
}

// SQLType returns the type as values have it. t must have come from the catalog.
func (t *Type) SQLType() sqltype.Type { return t.defined }

func (t *Type) define() sqltype.Type {
	id := identity(t.OID, t.OID+arrayOffset, t.Name)
	if t.Kind == Domain {
		return systype.NewDomain(id, t.Over)
	}
	if t.latest == nil {
		t.latest = new(atomic.Pointer[[]sqltype.Label])
	}
	enum := systype.NewEnum(id, t.Labels)
	enum.Latest = t.latest
	return enum
}

func identity(id, array OID, name string) systype.Identity {
	odd := func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	spelled := name
	if name == "" || name[0] <= '9' || strings.ContainsFunc(name, odd) {
		spelled = chars.QuoteName(name)
	}
	return systype.Identity{OID: id, ArrayOID: array, Name: name, SQLName: spelled}
}

// HasRowType reports whether the relation's name is also that of a type.
func (r *Relation) HasRowType() bool {
	return r.Kind != IndexRelation && r.Kind != SequenceRelation && !r.IsState()
}

// RowType returns the composite type of the relation's rows. It has a field for each
// column id, dropped columns included.
func (r *Relation) RowType() sqltype.Type {
	if r.rowType.Base != nil {
		return r.rowType
	}
	return r.defineRowType(r.OID)
}

func (r *Relation) defineRowType(id OID) sqltype.Type {
	fields := make([]sqltype.Field, len(r.Schema.Columns))
	for i, c := range r.Schema.Columns {
		fields[i] = sqltype.Field{Name: c.Name, Type: c.Type, Dropped: c.Dropped}
	}
	return systype.NewComposite(identity(id+rowTypeOffset, id+arrayOffset, r.Name), fields)
}

// DefinedType returns the type that an object of the catalog gives its name to. Its
// Base is nil if there is none.
func DefinedType(o Object) sqltype.Type {
	switch o := o.(type) {
	case *Type:
		return o.defined
	case *Relation:
		return o.rowType
	}
	return sqltype.Type{}
}

// typeOwner returns the enum, domain or relation that has a name as a type, or nil.
func (m *image) typeOwner(namespace OID, name string) Object {
	if found := m.named(nameKey{typeClass, namespace, name}); len(found) > 0 {
		return found[0]
	}
	if r := m.relation(namespace, name); r != nil && r.HasRowType() {
		return r
	}
	return nil
}

// definerOf returns the object that defines a type or the elements of one, or nil.
func (m *image) definerOf(id OID) Object {
	if r := systemRelations.byType[id]; r != nil {
		return r
	}
	// The comments on the schema public have the id of a built-in type.
	if _, builtin := systype.ByOID(id); builtin && id < firstStepped {
		return nil
	}
	return m.object(Owner(id))
}

func (m *image) typeByID(id OID) (sqltype.Type, bool) {
	if t, ok := systype.ByOID(id); ok {
		return t, true
	}
	t := DefinedType(m.definerOf(id))
	if t.Base != nil && t.ID() != id {
		t = t.ArrayOf()
	}
	return t, t.Base != nil && t.ID() == id
}

// typeIn finds a type, or with a leading underscore the type of arrays of it.
func (m *image) typeIn(namespace OID, name string) sqltype.Type {
	find := func(name string) sqltype.Type {
		if r := systemRelation(namespace, name); r != nil {
			return r.rowType
		}
		if e, ok := m.object(CitextExtension).(*Extension); ok && e.Namespace == namespace && name == e.Name {
			return sqltype.Citext
		}
		return DefinedType(m.typeOwner(namespace, name))
	}
	t := find(name)
	if element, ok := strings.CutPrefix(name, "_"); ok && t.Base == nil {
		if t = find(element); t.Base != nil {
			return t.ArrayOf()
		}
	}
	return t
}

// Type implements Resolver.
func (s *Scope) Type(name Name) (sqltype.Type, bool) {
	m := s.image()
	for n := range s.search(m, name, relationClass) {
		if t := m.typeIn(n.OID, name.Name); t.Base != nil {
			return t, true
		}
	}
	if name.Schema != "" {
		return sqltype.Type{}, false
	}
	t := m.typeIn(SystemSchema, name.Name)
	return t, t.Base != nil
}

// TypeByID implements Resolver.
func (t *Txn) TypeByID(id OID) (sqltype.Type, bool) { return t.image().typeByID(id) }

// TypeDefinition implements Resolver.
func (t *Txn) TypeDefinition(id OID) *Type {
	definition, _ := t.Object(id).(*Type)
	return definition
}

// VisibleTypeName implements Resolver.
func (s *Scope) VisibleTypeName(id OID) (Name, bool) {
	m := s.image()
	o := m.definerOf(id)
	if _, ok := m.typeByID(id); !ok || o == nil {
		return Name{}, false
	}
	name := Name{Name: o.key().name}
	_, hidden := systype.ByName(name.Name)
	if t, ok := s.Type(name); !ok || m.definerOf(t.ID()) != o || hidden && o.ID() != CitextExtension {
		name.Schema = m.object(NamespaceOf(o)).key().name
	}
	return name, true
}
