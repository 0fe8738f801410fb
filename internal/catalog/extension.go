package catalog

import "slices"

// Extension records that CREATE EXTENSION has made some built-in functions and types
// available in a schema. It is immutable.
type Extension struct {
	OID       OID
	Namespace OID
	Name      string
	Version   string
}

// An extension has a fixed id, so that what uses its members can depend on it. That
// of citext is also the id of its type.
const (
	PLpgSQLExtension OID = 13096 + IDStep*iota
	CitextExtension
	UUIDExtension
	CryptoExtension
	VisibilityExtension
)

var available = []Extension{
	{OID: PLpgSQLExtension, Namespace: SystemSchema, Name: "plpgsql", Version: "1.0"},
	{OID: CitextExtension, Name: "citext", Version: "1.8"},
	{OID: UUIDExtension, Name: "uuid-ossp", Version: "1.1"},
	{OID: CryptoExtension, Name: "pgcrypto", Version: "1.4"},
	{OID: VisibilityExtension, Name: "pg_visibility", Version: "1.2"},
}

// AvailableExtensions returns the extensions that can be created. Namespace is zero
// in those that can lie in any schema.
func AvailableExtensions() []Extension { return slices.Clone(available) }

// AvailableExtension finds one of AvailableExtensions.
func AvailableExtension(name string) (Extension, bool) {
	if i := slices.IndexFunc(available, func(e Extension) bool { return e.Name == name }); i >= 0 {
		return available[i], true
	}
	return Extension{}, false
}

// ID returns the extension's OID.
func (e *Extension) ID() OID { return e.OID }

func (e *Extension) key() nameKey { return nameKey{extensionClass, 0, e.Name} }

// Dependencies returns nothing.
func (*Extension) Dependencies() []Dependency { return nil }

// Extension implements Resolver.
func (s *Scope) Extension(name string) *Extension {
	known, _ := AvailableExtension(name)
	e, _ := s.Object(known.OID).(*Extension)
	return e
}

// FindsExtension implements Resolver.
func (s *Scope) FindsExtension(name, schema string) bool {
	e := s.Extension(name)
	if e == nil {
		return false
	}
	for n := range s.search(s.image(), Name{Schema: schema}, functionClass) {
		if n.OID == e.Namespace {
			return true
		}
	}
	return schema == "" && e.Namespace == SystemSchema
}

// Summary returns the comment that the extension is created with.
func (e *Extension) Summary() string {
	return map[OID]string{
		PLpgSQLExtension:    "PL/pgSQL procedural language",
		CitextExtension:     "data type for case-insensitive character strings",
		UUIDExtension:       "generate universally unique identifiers (UUIDs)",
		CryptoExtension:     "cryptographic functions",
		VisibilityExtension: "examine the visibility map (VM) and page-level visibility info",
	}[e.OID]
}
