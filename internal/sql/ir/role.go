package ir

import "github.com/barge/barge/internal/catalog"

// RoleSpec is a role as a statement gives it.
type RoleSpec struct {
	Kind RoleKind
	// Name is set for a NamedRole.
	Name string
}

// RoleKind tells a role's name from the key words that may stand in its place.
type RoleKind uint8

// The kinds of RoleSpec.
const (
	NamedRole RoleKind = iota
	CurrentRole
	SessionRole
	PublicRole
)

// RoleOptions has the attributes that a statement gives to a role. The others are nil.
type RoleOptions struct {
	Superuser, Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS *bool
	ConnectionLimit                                                         *int32
	// ValidUntil is the text of a timestamptz.
	ValidUntil *string
	// Password is as it was written. NoPassword is PASSWORD NULL.
	Password   *string
	NoPassword bool
}

// Apply gives a role the attributes, apart from its password and how long that is valid.
func (o *RoleOptions) Apply(r *catalog.Role) {
	for attribute, given := range map[*bool]*bool{
		&r.Superuser: o.Superuser, &r.Inherit: o.Inherit, &r.CreateRole: o.CreateRole, &r.CreateDB: o.CreateDB,
		&r.Login: o.Login, &r.Replication: o.Replication, &r.BypassRLS: o.BypassRLS,
	} {
		if given != nil {
			*attribute = *given
		}
	}
	if o.ConnectionLimit != nil {
		r.ConnectionLimit = *o.ConnectionLimit
	}
}

// RoleStatement is a statement that acts on roles or on their memberships.
type RoleStatement interface {
	Statement
	onRoles()
}

type roleStatement struct{}

func (roleStatement) onRoles() {}

// CreateRole is CREATE ROLE, USER or GROUP.
type CreateRole struct {
	roleStatement
	Name string
	RoleOptions
	// The role is granted those of In, and is granted to Members and Admins.
	In, Members, Admins []RoleSpec
}

// Command returns "CREATE ROLE".
func (*CreateRole) Command() string { return "CREATE ROLE" }

// AlterRole changes attributes or, as ALTER GROUP, members.
type AlterRole struct {
	roleStatement
	Role RoleSpec
	RoleOptions
	Members     []RoleSpec
	DropMembers bool
}

// Command returns "ALTER ROLE".
func (*AlterRole) Command() string { return "ALTER ROLE" }

// AlterRoleSet changes the settings with which sessions begin.
type AlterRoleSet struct {
	roleStatement
	// Role is nil, and Database empty, for all.
	Role     *RoleSpec
	Database string
	// Setting is a Set or a Reset.
	Setting Statement
}

// Command returns "ALTER ROLE".
func (*AlterRoleSet) Command() string { return "ALTER ROLE" }

// RenameRole is ALTER ROLE ... RENAME TO.
type RenameRole struct {
	roleStatement
	Name, NewName string
}

// Command returns "ALTER ROLE".
func (*RenameRole) Command() string { return "ALTER ROLE" }

// CommentOnRole removes the comment if Text is empty.
type CommentOnRole struct {
	roleStatement
	Name, Text string
}

// Command returns "COMMENT".
func (*CommentOnRole) Command() string { return "COMMENT" }

// DropRole is DROP ROLE, USER or GROUP.
type DropRole struct {
	roleStatement
	Roles    []RoleSpec
	IfExists bool
}

// Command returns "DROP ROLE".
func (*DropRole) Command() string { return "DROP ROLE" }

// MembershipOptions has the options that a GRANT sets, or that a REVOKE takes away in
// place of the membership. The others are nil.
type MembershipOptions struct{ Admin, Inherit, Set *bool }

// GrantRole grants or revokes memberships.
type GrantRole struct {
	roleStatement
	Revoke, Cascade bool
	Roles           []string
	Members         []RoleSpec
	// Grantor is nil without GRANTED BY.
	Grantor *RoleSpec
	MembershipOptions
}

// Command returns "GRANT ROLE" or "REVOKE ROLE".
func (s *GrantRole) Command() string {
	if s.Revoke {
		return "REVOKE ROLE"
	}
	return "GRANT ROLE"
}
