package sysview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/sqltype"
)

// role is the one user, a superuser, or a role that stands for that user.
type role struct {
	id   catalog.OID
	name string
}

// databaseOwner owns the schema public.
var databaseOwner = role{builtin.DatabaseOwnerOID, builtin.DatabaseOwner}

func (s *Source) roles() []role { return []role{{owner, s.User}, databaseOwner} }

func (s *Source) schemaOwner(n *catalog.Namespace) role {
	return choose(n.OID == catalog.PublicSchema, databaseOwner, role{owner, s.User})
}

func defineRoles() {
	id, name := func(r role) catalog.OID { return r.id }, func(_ *Source, r role) string { return r.name }
	facts := []column[role]{
		oid("oid", id), oid("usesysid", id), identifier("rolname", name), identifier("usename", name),
		always[role]("rolinherit"), fixed[role]("rolconnlimit", sqltype.Int4, "-1"),
	}
	for power := range strings.FieldsSeq(`rolsuper rolcreaterole rolcreatedb rolcanlogin rolreplication rolbypassrls
		usecreatedb usesuper userepl usebypassrls`) {
		facts = append(facts, flag(power, func(r role) bool { return r.id == owner }))
	}
	masked := append(slices.Clone(facts), fixed[role]("rolpassword", sqltype.Text, "********"), fixed[role]("passwd", sqltype.Text, "********"))
	define(view[role]{oid: 1260, name: "pg_authid", own: (*Source).roles, columns: layout(`oid rolname rolsuper rolinherit rolcreaterole
		rolcreatedb rolcanlogin rolreplication rolbypassrls rolconnlimit rolpassword:text rolvaliduntil:timestamptz`, facts...)})
	define(view[role]{oid: 12000, name: "pg_roles", own: (*Source).roles, columns: layout(`rolname rolsuper rolinherit rolcreaterole
		rolcreatedb rolcanlogin rolreplication rolconnlimit rolpassword rolvaliduntil:timestamptz rolbypassrls rolconfig:_text oid`, masked...)})
	define(view[role]{oid: 12014, name: "pg_user", own: func(s *Source) []role { return s.roles()[:1] }, columns: layout(`usename usesysid
		usecreatedb usesuper userepl usebypassrls passwd valuntil:timestamptz useconfig:_text`, masked...)})
	provideText("pg_get_userbyid", 1, func(c call) (string, error) {
		for _, r := range c.roles() {
			if r.id == c.id(0) {
				return r.name, nil
			}
		}
		return fmt.Sprintf("unknown (OID=%d)", c.id(0)), nil
	}, sqltype.Oid).returning(sqltype.Name)
}

func userName[R any](name string) column[R] {
	return identifier(name, func(s *Source, _ R) string { return s.User })
}
