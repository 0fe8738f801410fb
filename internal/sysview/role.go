package sysview

import (
	"github.com/barge/barge/internal/catalog"
)

// role is the one user, a superuser, or a role that stands for that user.
type role struct {
	id   catalog.OID
	name string
}

// databaseOwner owns the schema public.
var databaseOwner = role{catalog.DatabaseOwnerRole, "pg_database_owner"}

func (s *Source) schemaOwner(n *catalog.Namespace) role {
	return choose(n.OID == catalog.PublicSchema, databaseOwner, role{owner, s.User})
}

func userName[R any](name string) column[R] {
	return identifier(name, func(s *Source, _ R) string { return s.User })
}
