package sysview

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// This file has the owners and the ACLs that the catalogs show.

const defaultACLCatalog = 826

// A holding is an object, or a part of one, that has an ACL. Its Object is nil for
// something built in that has no descriptor.
type holding struct {
	catalog.Object
	about catalog.Subject
}

func itself[O catalog.Object](o O) holding { return holding{Object: o} }

func (s *Source) accessTo(h holding) *catalog.Access {
	if h.Object == nil {
		return catalog.InitialAccess(nil)
	}
	return s.Catalog.AccessTo(h.Object)
}

// grantsOn returns an ACL with its default spelled out.
func (s *Source) grantsOn(h holding) catalog.ACL {
	return s.accessTo(h).ACL(catalog.SecurableOf(h.Object, h.about), h.about)
}

//go:noinline
func ownerOf[R any](name string, pick func(R) holding) column[R] {
	return foundID(name, func(s *Source, row R) catalog.OID { return s.accessTo(pick(row)).Owner })
}

func ownerName[O catalog.Object](s *Source, o O) string {
	return s.Catalog.Roles().Name(s.Catalog.OwnerOf(o))
}

//go:noinline
func aclColumn[R any](name string, value func(*Source, R) catalog.ACL) column[R] {
	return cheap(name, systype.ACLItemArray, func(s *Source, row R, out *vector.Vector) {
		if acl := value(s, row); acl != nil {
			out.AppendBytes(builtin.AppendACL(nil, acl))
		} else {
			out.AppendNull()
		}
	})
}

//go:noinline
func aclOf[R any](name string, pick func(R) holding) column[R] {
	return aclColumn(name, func(s *Source, row R) catalog.ACL {
		h := pick(row)
		return s.accessTo(h).ACLs[h.about]
	})
}

func (a attribute) holding() holding { return holding{a.table, catalog.ColumnSubject(a.id)} }

func (r routine) holding() holding { return itself(r.Function) }

func (l language) holding() holding {
	for _, known := range [...]catalog.Language{catalog.SQL, catalog.PLpgSQL} {
		if known.ID() == l.id {
			return itself(known)
		}
	}
	return holding{}
}

// holding gives an array type, which has the owner of its elements, a part with no ACL.
func (t typeRow) holding() holding {
	const arrays catalog.Subject = -1
	_, isRelation := t.definer.(relation)
	return holding{t.definer, choose(isArray(t.Type), arrays, choose(isRelation, catalog.RowType, catalog.Itself))}
}

// A located is the address that the catalogs have for a holding, with what they say of it.
type located struct {
	class, object catalog.OID
	column        int
	acl           catalog.ACL
	// In pg_shdepend, the holding has a role as its owner ('o') or in its ACL ('a').
	database, role catalog.OID
	kind           byte
}

func locate(h holding, acl catalog.ACL) located {
	l := located{class: catalogOf(h.Object), object: h.ID(), column: h.about.Column() + 1, acl: acl}
	switch o := h.Object.(type) {
	case catalog.Language:
		l.class = languageCatalog
	case *catalog.Database:
		l.class = databaseCatalog
	case *catalog.DefaultPrivileges:
		l.class = defaultACLCatalog
	case relation:
		if h.about == catalog.RowType || o.Kind == catalog.CompositeType {
			l.class, l.object = typeCatalog, o.RowType().OID
		}
	}
	return l
}

func defineACLs() {
	type defaults = *catalog.DefaultPrivileges
	define(view[defaults]{oid: defaultACLCatalog, name: "pg_default_acl", rows: ofType[defaults], columns: []column[defaults]{
		oid("oid", defaults.ID),
		oid("defaclrole", func(d defaults) catalog.OID { return d.Role }),
		oid("defaclnamespace", func(d defaults) catalog.OID { return d.Namespace }),
		letter("defaclobjtype", func(d defaults) catalog.Securable { return choose(d.Class == catalog.OnSequences, 'S', d.Class) }),
		aclColumn("defaclacl", func(_ *Source, d defaults) catalog.ACL { return d.ACL }),
	}})
	define(view[located]{oid: 3394, name: "pg_init_privs", rows: initialACLs, keys: []string{"objoid"}, columns: []column[located]{
		oid("objoid", func(l located) catalog.OID { return l.object }),
		oid("classoid", func(l located) catalog.OID { return l.class }),
		number("objsubid", sqltype.Int4, func(l located) int { return l.column }),
		fixed[located]("privtype", systype.Char, "i"),
		aclColumn("initprivs", func(_ *Source, l located) catalog.ACL { return l.acl }),
	}})
	define(view[located]{oid: 1214, name: "pg_shdepend", own: roleUses, columns: []column[located]{
		oid("dbid", func(l located) catalog.OID { return l.database }),
		oid("classid", func(l located) catalog.OID { return l.class }),
		oid("objid", func(l located) catalog.OID { return l.object }),
		number("objsubid", sqltype.Int4, func(l located) int { return l.column }),
		oid("refclassid", func(located) catalog.OID { return roleCatalog }),
		oid("refobjid", func(l located) catalog.OID { return l.role }),
		letter("deptype", func(l located) byte { return l.kind }),
	}})
	provide("pg_get_acl", 3, []sqltype.Type{systype.Oid, systype.Oid, sqltype.Int4}, systype.ACLItemArray, func(c call, out *vector.Vector) error {
		if acl := c.aclAt(c.id(0), c.id(1), c.int(2)); acl != nil {
			out.SetString(c.row, string(builtin.AppendACL(nil, acl)))
		} else {
			setNull(out, c.row)
		}
		return nil
	})
}

func (s *Source) aclAt(class, id catalog.OID, column int) catalog.ACL {
	o := s.Catalog.Definer(id)
	switch class {
	case languageCatalog:
		o = language{id: id}.holding().Object
	case databaseCatalog:
		if d := s.Catalog.DatabaseByID(id); d != nil {
			o = d
		}
	}
	for about, acl := range s.accessTo(holding{Object: o}).ACLs {
		if l := locate(holding{o, about}, acl); l.class == class && l.object == id && l.column == column {
			return acl
		}
	}
	return nil
}

// initialACLs leaves out information_schema, as PostgreSQL does.
func initialACLs(_ *Source, objects []catalog.Object) (rows []located) {
	for _, o := range objects {
		acl := catalog.InitialAccess(o).ACLs[catalog.Itself]
		if acl != nil && cmp.Or(catalog.NamespaceOf(o), o.ID()) != catalog.InformationSchema {
			rows = append(rows, locate(itself(o), acl))
		}
	}
	return rows
}

// roleUses lists those of the databases, and of the objects in the current one.
func roleUses(s *Source) (rows []located) {
	add := func(database catalog.OID, o catalog.Object, a *catalog.Access) {
		use := func(h holding, role catalog.OID, kind byte) {
			if r := s.Catalog.Roles().ByID(role); r != nil && !r.IsPinned() {
				l := locate(h, nil)
				l.database, l.role, l.kind = database, role, kind
				rows = append(rows, l)
			}
		}
		use(itself(o), a.Owner, 'o')
		for _, about := range a.Subjects() {
			var named []catalog.OID
			for _, g := range a.ACLs[about] {
				named = append(named, g.Grantee, g.Grantor)
			}
			slices.Sort(named)
			for _, role := range slices.Compact(named) {
				if role != a.Owner {
					use(holding{o, about}, role, 'a')
				}
			}
		}
	}
	for _, d := range s.Catalog.Databases() {
		add(0, d, s.Catalog.AccessTo(d))
	}
	current := s.Catalog.Database().Number
	for _, o := range s.Catalog.Objects() {
		switch o := o.(type) {
		case *catalog.Access:
			add(current, s.Catalog.Governed(o), o)
		case *catalog.DefaultPrivileges:
			add(current, o, s.Catalog.AccessTo(o))
		}
	}
	return rows
}
