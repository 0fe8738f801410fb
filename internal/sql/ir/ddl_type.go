package ir

import "github.com/barge/barge/internal/catalog"

// CreateType creates an enum or a domain.
type CreateType struct {
	// Schema is as written, and may be empty.
	Schema string
	// Type lacks its OID and Namespace. Its constraints lack OIDs, and may lack names.
	Type *catalog.Type
}

// Command returns "CREATE TYPE" or "CREATE DOMAIN".
func (s *CreateType) Command() string {
	if s.Type.Kind == catalog.Domain {
		return "CREATE DOMAIN"
	}
	return "CREATE TYPE"
}

// AddLabel is ALTER TYPE ... ADD VALUE.
type AddLabel struct {
	AlterObject
	Label string
	// Neighbour is empty to add the label at the end.
	Neighbour          string
	After, IfNotExists bool
}

// RenameLabel is ALTER TYPE ... RENAME VALUE.
type RenameLabel struct {
	AlterObject
	From, To string
}

// AlterDomain changes the default or the constraints of a domain.
type AlterDomain struct {
	AlterObject
	// Change gives one of SetDefault, SetNotNull, DropNotNull, AddDomainCheck,
	// DropConstraint and ValidateConstraint, with no column.
	Change Deferred[*catalog.Type, Alteration]
}

// AddDomainCheck adds a check that lacks its OID, and may lack a name.
type AddDomainCheck struct {
	step
	Check catalog.DomainCheck
}
