package ir

import "github.com/barge/barge/internal/catalog"

// The classes of object that only GRANT and REVOKE name as such.
const (
	DatabaseClass ObjectClass = "database"
	LanguageClass ObjectClass = "language"
)

// GrantAction is what a GRANT or a REVOKE does to each of its objects.
type GrantAction struct {
	Revoke bool
	// Class is that of the keyword after ON. OnTables takes in sequences too.
	Class catalog.Securable
	// Privileges is zero if All is set, and if only columns are named.
	Privileges catalog.Privileges
	All        bool
	Grantees   []RoleSpec
	// Option is WITH GRANT OPTION, or GRANT OPTION FOR.
	Option, Cascade bool
}

// Grant is GRANT or REVOKE on objects.
type Grant struct {
	GrantAction
	Columns []ColumnGrant
	// Objects are the schemas of ALL ... IN SCHEMA, if AllOf is the class that it asks for.
	Objects []ObjectName
	AllOf   ObjectClass
	// Grantor is nil without GRANTED BY.
	Grantor *RoleSpec
}

// ColumnGrant is some privileges on one column.
type ColumnGrant struct {
	Name       string
	Privileges catalog.Privileges
}

// Command returns "GRANT" or "REVOKE".
func (s *Grant) Command() string {
	if s.Revoke {
		return "REVOKE"
	}
	return "GRANT"
}

// AlterDefaults is ALTER DEFAULT PRIVILEGES. With no Roles it is for the current one, and
// with no Schemas for all.
type AlterDefaults struct {
	GrantAction
	Roles   []RoleSpec
	Schemas []string
}

// Command returns "ALTER DEFAULT PRIVILEGES".
func (*AlterDefaults) Command() string { return "ALTER DEFAULT PRIVILEGES" }

// ReassignOwned gives all that some roles own to another.
type ReassignOwned struct {
	Roles []RoleSpec
	To    RoleSpec
}

// Command returns "REASSIGN OWNED".
func (*ReassignOwned) Command() string { return "REASSIGN OWNED" }

// DropOwned drops what some roles own, and revokes what they have been granted.
type DropOwned struct {
	Roles   []RoleSpec
	Cascade bool
}

// Command returns "DROP OWNED".
func (*DropOwned) Command() string { return "DROP OWNED" }
