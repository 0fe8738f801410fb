package sysview

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/vector"
)

// This file has the views of information_schema about privileges, and the rule by which
// its other views show a role only what it has to do with.

// disclosed returns those of some objects that a view of information_schema may describe.
func (s *Source) disclosed(view string, objects []catalog.Object) []catalog.Object {
	rights := s.Catalog.Rights()
	if rights.Superuser() || strings.HasSuffix(view, "_privileges") || strings.HasSuffix(view, "_grants") {
		return objects
	}
	// enough has the privileges that show an object to others than its owner.
	enough := ^catalog.MayMaintain
	switch {
	case view == "table_constraints" || view == "referential_constraints" || view == "triggers" || view == "triggered_update_columns":
		enough &^= catalog.MaySelect
	case view == "check_constraints" || strings.HasSuffix(view, "_usage") && view != "key_column_usage":
		enough = 0
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o catalog.Object) bool {
		if o = s.Catalog.HolderOf(o); rights.Owns(o) {
			return false
		}
		rel, isRelation := o.(relation)
		switch {
		case !isRelation:
			return !rights.Has(o, enough)
		case rel.Kind == catalog.CompositeType:
			held, _ := rights.Held(rel, catalog.RowType)
			return held&enough == 0
		}
		return !rights.HasOnColumns(rel, nil, enough)
	})
}

// disclosesColumn reports whether information_schema shows a column.
func (s *Source) disclosesColumn(rel relation, column int) bool {
	rights := s.Catalog.Rights()
	return rights.Owns(rel) || rights.HasOnColumn(rel, column, catalog.OnColumns.All())
}

// forOwner makes a column NULL for all but the owner of a row's object.
func forOwner[R any](c column[R], pick func(R) holding) column[R] {
	put := c.put
	c.put = func(ctx context.Context, s *Source, row R, out *vector.Vector) error {
		if s.Catalog.Rights().Inherits(s.accessTo(pick(row)).Owner) {
			return put(ctx, s, row, out)
		}
		out.AppendNull()
		return nil
	}
	return c
}

func standardSchemas(s *Source) []*catalog.Namespace {
	rights := s.Catalog.Rights()
	return slices.DeleteFunc(s.Catalog.Namespaces(), func(n *catalog.Namespace) bool { return !rights.Owns(n) && !rights.Has(n, catalog.OnSchemas.All()) })
}

// A granted is one privilege of one grant, on the subject of a row.
type granted[R any] struct {
	on R
	catalog.Grant
}

// A grantFamily is a pair of views: one of the grants that concern the current role or
// PUBLIC, and one without those to PUBLIC alone.
type grantFamily[R any] struct {
	privilegesID, grantsID catalog.OID
	// subject is the word in the names of both.
	subject string
	shown   catalog.Privileges
	rows    func(*Source, []catalog.Object) []R
	// grants returns the grants on a row, and its owner.
	grants func(*Source, R) (catalog.ACL, catalog.OID)
	keys   []string
	names  []column[R]
}

func (f grantFamily[R]) list(public bool) func(*Source, []catalog.Object) []granted[R] {
	return func(s *Source, objects []catalog.Object) (rows []granted[R]) {
		rights := s.Catalog.Rights()
		for _, row := range f.rows(s, objects) {
			acl, owner := f.grants(s, row)
			for _, g := range acl {
				toPublic := g.Grantee == catalog.Public
				if !rights.Inherits(g.Grantor) && !choose(toPublic, public, rights.Inherits(g.Grantee)) {
					continue
				}
				if !toPublic && s.Catalog.RightsOf(g.Grantee).Inherits(owner) {
					g.Options = g.Privileges
				}
				for p := range (g.Privileges & f.shown).Each() {
					rows = append(rows, granted[R]{row, catalog.Grant{Grantee: g.Grantee, Grantor: g.Grantor, Privileges: p, Options: g.Options & p}})
				}
			}
		}
		return rows
	}
}

func (f grantFamily[R]) define(more ...column[granted[R]]) {
	type row = granted[R]
	columns := slices.Concat([]column[row]{
		identifier("grantor", func(s *Source, g row) string { return s.Catalog.Roles().Name(g.Grantor) }),
		identifier("grantee", func(s *Source, g row) string {
			return choose(g.Grantee == catalog.Public, "PUBLIC", s.Catalog.Roles().Name(g.Grantee))
		}),
	}, through(f.names, func(g row) R { return g.on }), []column[row]{
		characters("privilege_type", func(g row) string { return choose(f.subject == "udt", "TYPE ", "") + g.Privileges.String() }),
		yesNo("is_grantable", func(g row) bool { return g.Options != 0 }),
	}, more)
	define(view[row]{oid: f.privilegesID, name: f.subject + "_privileges", rows: f.list(true), keys: f.keys, columns: columns})
	define(view[row]{oid: f.grantsID, name: "role_" + f.subject + "_grants", rows: f.list(false), keys: f.keys, columns: columns})
}

// through makes columns of a row out of those of a part of it.
func through[R, Part any](columns []column[Part], pick func(R) Part) []column[R] {
	return each(columns, func(c column[Part]) column[R] {
		return column[R]{name: c.name, t: c.t, costly: c.costly, put: func(ctx context.Context, s *Source, row R, out *vector.Vector) error {
			return c.put(ctx, s, pick(row), out)
		}}
	})
}

func grantsOf[R any](pick func(R) holding) func(*Source, R) (catalog.ACL, catalog.OID) {
	return func(s *Source, row R) (catalog.ACL, catalog.OID) {
		return s.grantsOn(pick(row)), s.accessTo(pick(row)).Owner
	}
}

func tablesAndViews(s *Source, objects []catalog.Object) []relation {
	return slices.DeleteFunc(ofType[relation](s, objects), func(r relation) bool { return r.Kind != catalog.Table && r.Kind != catalog.View })
}

func defineGrants() {
	grantFamily[relation]{
		13536, 13541, "table", catalog.OnTables.All() &^ catalog.MayMaintain, tablesAndViews, grantsOf(itself[relation]),
		[]string{"table_name"}, relationName("table", self[relation]),
	}.define(yesNo("with_hierarchy", func(g granted[relation]) bool { return g.Privileges == catalog.MaySelect }))

	grantFamily[attribute]{
		13406, 13464, "column", catalog.OnColumns.All(), grantableColumns, columnGrants, []string{"table_name"},
		append(relationName("table", func(a attribute) relation { return a.table }), identifier("column_name", func(_ *Source, a attribute) string { return a.Name })),
	}.define()

	grantFamily[routine]{
		13473, 13478, "routine", catalog.MayExecute, routines,
		func(s *Source, r routine) (catalog.ACL, catalog.OID) {
			a := s.accessTo(r.holding())
			return a.ACL(catalog.OnFunctions, catalog.Itself), a.Owner
		},
		[]string{"routine_name"}, slices.Concat(
			fullName("specific", func(_ *Source, r routine) (catalog.OID, string) { return r.specificName() }),
			fullName("routine", func(_ *Source, r routine) (catalog.OID, string) { return r.Namespace, r.Name })),
	}.define()

	placed := func(_ *Source, h holding) (catalog.OID, string) {
		return catalog.NamespaceOf(h.Object), catalog.NameOf(h.Object)
	}
	grantFamily[holding]{
		13574, 13579, "usage", catalog.MayUse, usables, grantsOf(self[holding]), []string{"object_name"},
		append(fullName("object", placed), characters("object_type", func(h holding) string {
			return choose(catalog.SecurableOf(h.Object, h.about) == catalog.OnTypes, "DOMAIN", "SEQUENCE")
		})),
	}.define()

	grantFamily[holding]{13565, 13570, "udt", catalog.MayUse, rowTypes, grantsOf(self[holding]), []string{"udt_name"}, fullName("udt", placed)}.define()
}

func grantableColumns(s *Source, objects []catalog.Object) []attribute {
	tables := each(tablesAndViews(s, objects), func(r relation) catalog.Object { return r })
	return slices.DeleteFunc(attributes(s, tables), func(a attribute) bool { return a.Dropped })
}

// columnGrants has those on the table too.
func columnGrants(s *Source, a attribute) (catalog.ACL, catalog.OID) {
	return s.grantsOn(itself(a.table)).Plus(s.grantsOn(a.holding())...), s.Catalog.OwnerOf(a.table)
}

// usables lists the domains and the sequences.
func usables(s *Source, objects []catalog.Object) (rows []holding) {
	for _, o := range objects {
		t, _ := o.(*catalog.Type)
		if r, _ := o.(relation); t != nil && t.Kind == catalog.Domain || r != nil && r.Sequence != nil && !s.isIdentity(r) {
			rows = append(rows, itself(o))
		}
	}
	return rows
}

func rowTypes(s *Source, objects []catalog.Object) (rows []holding) {
	for _, r := range ofType[relation](s, objects) {
		if r.HasRowType() {
			rows = append(rows, holding{r, catalog.RowType})
		}
	}
	return rows
}
