package sysview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/sqltype"
)

// defineRoles adds the views of the one role, which is a superuser.
func defineRoles() {
	facts := []column[unit]{ownerID[unit]("oid"), ownerID[unit]("usesysid"), userName[unit]("rolname"), userName[unit]("usename")}
	facts = append(facts, fixed[unit]("rolconnlimit", sqltype.Int4, "-1"))
	for name := range strings.FieldsSeq(`rolsuper rolinherit rolcreaterole rolcreatedb rolcanlogin rolreplication rolbypassrls
		usecreatedb usesuper userepl usebypassrls`) {
		facts = append(facts, always[unit](name))
	}
	masked := append(slices.Clone(facts), fixed[unit]("rolpassword", sqltype.Text, "********"), fixed[unit]("passwd", sqltype.Text, "********"))
	define(view[unit]{oid: 1260, name: "pg_authid", own: single, columns: layout(`oid rolname rolsuper rolinherit rolcreaterole rolcreatedb
		rolcanlogin rolreplication rolbypassrls rolconnlimit rolpassword:text rolvaliduntil:timestamptz`, facts...)})
	define(view[unit]{oid: 12000, name: "pg_roles", own: single, columns: layout(`rolname rolsuper rolinherit rolcreaterole rolcreatedb
		rolcanlogin rolreplication rolconnlimit rolpassword rolvaliduntil:timestamptz rolbypassrls rolconfig:_text oid`, masked...)})
	define(view[unit]{oid: 12014, name: "pg_user", own: single, columns: layout(`usename usesysid usecreatedb usesuper userepl usebypassrls
		passwd valuntil:timestamptz useconfig:_text`, masked...)})
	provideText("pg_get_userbyid", 1, func(c call) (string, error) {
		return choose(c.id(0) == owner, c.User, fmt.Sprintf("unknown (OID=%d)", c.id(0))), nil
	}, sqltype.Oid).returning(sqltype.Name)
}

func userName[R any](name string) column[R] {
	return identifier(name, func(s *Source, _ R) string { return s.User })
}
