package sysview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const roleCatalog, databaseCatalog = 1260, 1262

func defineRoles() {
	defineRoleLists()
	defineMemberships()
	defineSharedDetails()
	provideText("pg_get_userbyid", 1, func(c call) (string, error) {
		if name := c.Catalog.Roles().Name(c.id(0)); name != "" {
			return name, nil
		}
		return fmt.Sprintf("unknown (OID=%d)", c.id(0)), nil
	}, systype.Oid).returning(systype.Name)
	for _, role := range []sqltype.Type{systype.Name, systype.Oid} {
		provideWord("pg_has_role", sqltype.Bool, hasRole, role, sqltype.Text)
		provideWord("pg_has_role", sqltype.Bool, hasRole, systype.Name, role, sqltype.Text)
		provideWord("pg_has_role", sqltype.Bool, hasRole, systype.Oid, role, sqltype.Text)
	}
}

func defineRoleLists() {
	type role = *catalog.Role
	var facts []column[role]
	// Each fact has one name among the roles, and another among the users.
	both := func(c column[role], alias string) {
		facts = append(facts, c)
		c.name = alias
		facts = append(facts, c)
	}
	both(oid("oid", role.ID), "usesysid")
	both(identifier("rolname", func(_ *Source, r role) string { return r.Name }), "usename")
	both(flag("rolsuper", func(r role) bool { return r.Superuser }), "usesuper")
	both(flag("rolcreatedb", func(r role) bool { return r.CreateDB }), "usecreatedb")
	both(flag("rolreplication", func(r role) bool { return r.Replication }), "userepl")
	both(flag("rolbypassrls", func(r role) bool { return r.BypassRLS }), "usebypassrls")
	both(cheap("rolvaliduntil", sqltype.Timestamptz, func(_ *Source, r role, out *vector.Vector) {
		if r.Expires {
			out.AppendInt(r.ValidUntil)
		} else {
			out.AppendNull()
		}
	}), "valuntil")
	both(cheap("rolconfig", systype.TextArray, func(s *Source, r role, out *vector.Vector) {
		if settings := s.Catalog.Roles().Defaults(0, r.OID); settings != nil {
			out.AppendBytes(datum.AppendTextList(nil, each(settings, settingText)))
		} else {
			out.AppendNull()
		}
	}), "useconfig")
	facts = append(facts,
		flag("rolinherit", func(r role) bool { return r.Inherit }),
		flag("rolcreaterole", func(r role) bool { return r.CreateRole }),
		flag("rolcanlogin", func(r role) bool { return r.Login }),
		number("rolconnlimit", sqltype.Int4, func(r role) int32 { return r.ConnectionLimit }))
	verifier := func(r role) string { return r.Verifier }
	secret := append(slices.Clone(facts), text("rolpassword", verifier), text("passwd", verifier))
	masked := append(facts, fixed[role]("rolpassword", sqltype.Text, "********"), fixed[role]("passwd", sqltype.Text, "********"))

	all := func(s *Source) []role { return s.Catalog.Roles().All() }
	users := func(s *Source) []role { return slices.DeleteFunc(all(s), func(r role) bool { return !r.Login }) }
	groups := func(s *Source) []role { return slices.DeleteFunc(all(s), func(r role) bool { return r.Login }) }
	const ofUsers = "usename usesysid usecreatedb usesuper userepl usebypassrls passwd valuntil useconfig"
	define(view[role]{oid: roleCatalog, name: "pg_authid", own: all, columns: layout(`oid rolname rolsuper rolinherit
		rolcreaterole rolcreatedb rolcanlogin rolreplication rolbypassrls rolconnlimit rolpassword rolvaliduntil`, secret...)})
	define(view[role]{oid: 12000, name: "pg_roles", own: all, columns: layout(`rolname rolsuper rolinherit rolcreaterole
		rolcreatedb rolcanlogin rolreplication rolconnlimit rolpassword rolvaliduntil rolbypassrls rolconfig oid`, masked...)})
	define(view[role]{oid: 12005, name: "pg_shadow", own: users, columns: layout(ofUsers, secret...)})
	define(view[role]{oid: 12014, name: "pg_user", own: users, columns: layout(ofUsers, masked...)})
	define(view[role]{oid: 12010, name: "pg_group", own: groups, columns: []column[role]{
		identifier("groname", func(_ *Source, r role) string { return r.Name }),
		oid("grosysid", role.ID),
		cheap("grolist", oidArray, func(s *Source, r role, out *vector.Vector) {
			members := each(s.Catalog.Roles().Members(r.OID), func(m *catalog.Membership) catalog.OID { return m.Member })
			out.AppendBytes(datum.AppendIntList(nil, 1, members))
		}),
	}})
	enabled := func(s *Source) []role {
		return slices.DeleteFunc(all(s), func(r role) bool { return !s.Catalog.Roles().HasPrivilegesOf(s.Role, r.OID) })
	}
	define(view[role]{oid: 13445, name: "enabled_roles", own: enabled, columns: []column[role]{
		identifier("role_name", func(_ *Source, r role) string { return r.Name }),
	}})
}

func settingText(s catalog.Setting) string { return s.Name + "=" + s.Value }

func defineMemberships() {
	type grant = *catalog.Membership
	all := func(s *Source) []grant { return s.Catalog.Roles().Memberships() }
	define(view[grant]{oid: 1261, name: "pg_auth_members", own: all, columns: []column[grant]{
		oid("oid", grant.ID),
		oid("roleid", func(g grant) catalog.OID { return g.Role }),
		oid("member", func(g grant) catalog.OID { return g.Member }),
		oid("grantor", func(g grant) catalog.OID { return g.Grantor }),
		flag("admin_option", func(g grant) bool { return g.Admin }),
		flag("inherit_option", func(g grant) bool { return g.Inherit }),
		flag("set_option", func(g grant) bool { return g.Set }),
	}})
	applicable := func(s *Source) (rows []grant) {
		seen := map[catalog.Membership]bool{}
		for _, g := range append(all(s), &catalog.Membership{Role: catalog.DatabaseOwnerRole, Member: s.Catalog.Database().Owner}) {
			shown := catalog.Membership{Role: g.Role, Member: g.Member, Admin: g.Admin}
			if !seen[shown] && s.Catalog.Roles().HasPrivilegesOf(s.Role, g.Member) {
				seen[shown], rows = true, append(rows, g)
			}
		}
		return rows
	}
	administrable := func(s *Source) []grant {
		return slices.DeleteFunc(applicable(s), func(g grant) bool { return !g.Admin })
	}
	columns := func() []column[grant] {
		return []column[grant]{
			identifier("grantee", func(s *Source, g grant) string { return s.Catalog.Roles().Name(g.Member) }),
			identifier("role_name", func(s *Source, g grant) string { return s.Catalog.Roles().Name(g.Role) }),
			yesNo("is_grantable", func(g grant) bool { return g.Admin }),
		}
	}
	define(view[grant]{oid: 13357, name: "applicable_roles", own: applicable, columns: columns()})
	define(view[grant]{oid: 13362, name: "administrable_role_authorizations", own: administrable, columns: columns()})
}

// defineSharedDetails adds the settings and the comments of roles and databases.
func defineSharedDetails() {
	type defaults = *catalog.Defaults
	all := func(s *Source) []defaults { return s.Catalog.Roles().AllDefaults() }
	define(view[defaults]{oid: 2964, name: "pg_db_role_setting", own: all, columns: []column[defaults]{
		oid("setdatabase", func(d defaults) catalog.OID { return d.Database }),
		oid("setrole", func(d defaults) catalog.OID { return d.Role }),
		texts("setconfig", systype.TextArray, func(d defaults) []string { return each(d.Settings, settingText) }),
	}})
	define(view[comment]{oid: 2396, name: "pg_shdescription", own: sharedComments, columns: []column[comment]{
		oid("objoid", func(c comment) catalog.OID { return c.id }),
		oid("classoid", func(c comment) catalog.OID { return c.catalog }),
		text("description", func(c comment) string { return c.text }),
	}})
	provideText("shobj_description", 2, func(c call) (string, error) {
		if d := c.Catalog.DatabaseByID(c.id(0)); d != nil && c.text(1) == "pg_database" {
			return d.Comment, nil
		} else if r := c.Catalog.Roles().ByID(c.id(0)); r != nil && c.text(1) == "pg_authid" {
			return r.Comment, nil
		}
		return "", nil
	}, systype.Oid, systype.Name)
}

func sharedComments(s *Source) (rows []comment) {
	for _, d := range databases(s) {
		rows = append(rows, comment{address{databaseCatalog, d.Number, 0}, d.Comment})
	}
	for _, r := range s.Catalog.Roles().All() {
		rows = append(rows, comment{address{roleCatalog, r.OID, 0}, r.Comment})
	}
	return slices.DeleteFunc(rows, func(c comment) bool { return c.text == "" })
}

// roleID returns an argument that is an id, or the id of the role that it names.
func (c call) roleID(arg int) (catalog.OID, error) {
	if !c.isText(arg) {
		return c.id(arg), nil
	}
	if r := c.Catalog.Roles().ByName(c.text(arg)); r != nil {
		return r.OID, nil
	}
	return 0, catalog.ErrNoRole(c.text(arg))
}

// hasRole is true if any of a list of relationships holds.
func hasRole(c call) (holds int64, known bool, err error) {
	member, last := c.Role, len(c.args)-1
	if last == 2 {
		if member, err = c.roleID(0); err != nil {
			return 0, false, err
		}
	}
	role, err := c.roleID(last - 1)
	if err != nil {
		return 0, false, err
	}
	tests := map[string]func(catalog.Roles, catalog.OID, catalog.OID) bool{
		"MEMBER": catalog.Roles.IsMember, "USAGE": catalog.Roles.HasPrivilegesOf, "SET": catalog.Roles.CanSet,
	}
	for word := range strings.SplitSeq(c.text(last), ",") {
		word = strings.TrimSpace(word)
		kind, option, _ := strings.Cut(strings.ToUpper(word), " ")
		test := tests[kind]
		if test == nil || option != "" && option != "WITH ADMIN OPTION" && option != "WITH GRANT OPTION" {
			return 0, false, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, word)
		}
		if choose(option == "", test, catalog.Roles.IsAdmin)(c.Catalog.Roles(), member, role) {
			holds = 1
		}
	}
	return holds, true, nil
}
