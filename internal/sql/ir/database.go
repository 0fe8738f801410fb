package ir

import "github.com/barge/barge/internal/catalog"

// CreateDatabase makes a database with the contents of a template.
type CreateDatabase struct {
	Name, Template string
	Owner          RoleSpec
	// Options sets the options that were given.
	Options func(*catalog.Database)
}

// Command returns "CREATE DATABASE".
func (*CreateDatabase) Command() string { return "CREATE DATABASE" }

// AlterDatabase does one of the things that its fields describe.
type AlterDatabase struct {
	Name, NewName string
	Owner         *RoleSpec
	Options       func(*catalog.Database)
	// Setting is a Set or a Reset.
	Setting Statement
	// IsComment marks COMMENT ON DATABASE, which Options carries out.
	IsComment bool
}

// Command returns "ALTER DATABASE" or "COMMENT".
func (s *AlterDatabase) Command() string {
	if s.IsComment {
		return "COMMENT"
	}
	return "ALTER DATABASE"
}

// DropDatabase removes a database.
type DropDatabase struct {
	Name            string
	IfExists, Force bool
}

// Command returns "DROP DATABASE".
func (*DropDatabase) Command() string { return "DROP DATABASE" }
