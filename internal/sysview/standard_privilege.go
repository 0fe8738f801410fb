package sysview

import (
	"cmp"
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
	if rights.Superuser() || strings.HasSuffix(view, "_privileges") && view != "data_type_privileges" || strings.HasSuffix(view, "_grants") {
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
//
//go:noinline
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
	return slices.DeleteFunc(schemas(s), func(n *catalog.Namespace) bool { return !rights.Owns(n) && !rights.Has(n, catalog.OnSchemas.All()) })
}

// A granted is one privilege of one grant.
type granted struct {
	holding
	catalog.Grant
}

// A grantFamily is a pair of views: one of the grants that concern the current role or
// PUBLIC, and one without those that concern only PUBLIC.
type grantFamily struct {
	privilegesID, grantsID catalog.OID
	// subject is the word in the names of both, and named the prefix of the columns that name it.
	subject, named string
	shown          catalog.Privileges
	holdings       func(*Source, []catalog.Object) []holding
}

func (f grantFamily) list(public bool) func(*Source, []catalog.Object) []granted {
	return func(s *Source, objects []catalog.Object) (rows []granted) {
		rights := s.Catalog.Rights()
		for _, h := range f.holdings(s, objects) {
			acl, owner := s.grantsOn(h), s.accessTo(h).Owner
			if h.about.Column() >= 0 {
				acl = s.grantsOn(itself(h.Object)).Plus(acl...)
			}
			for _, g := range acl {
				toPublic := g.Grantee == catalog.Public
				if !rights.Inherits(g.Grantor) && !choose(toPublic, public, rights.Inherits(g.Grantee)) {
					continue
				}
				if !toPublic && s.Catalog.RightsOf(g.Grantee).Inherits(owner) {
					g.Options = g.Privileges
				}
				for p := range (g.Privileges & f.shown).Each() {
					rows = append(rows, granted{h, catalog.Grant{Grantee: g.Grantee, Grantor: g.Grantor, Privileges: p, Options: g.Options & p}})
				}
			}
		}
		return rows
	}
}

// define takes the layout of the columns between the grantee and the privilege, and after it.
func (f grantFamily) define(middle, last string) {
	place := func(_ *Source, g granted) (catalog.OID, string) {
		return catalog.NamespaceOf(g.Object), catalog.NameOf(g.Object)
	}
	name := strings.ReplaceAll("*_catalog *_schema *_name", "*", f.named)
	columns := layout("grantor grantee "+strings.Replace(middle, "*", name, 1)+" privilege_type is_grantable "+last, slices.Concat(
		fullName(f.named, place),
		fullName("specific", func(_ *Source, g granted) (catalog.OID, string) {
			return routine{Function: g.Object.(*catalog.Function)}.specificName()
		}),
		[]column[granted]{
			identifier("grantor", func(s *Source, g granted) string { return s.Catalog.Roles().Name(g.Grantor) }),
			identifier("grantee", func(s *Source, g granted) string { return cmp.Or(s.Catalog.Roles().Name(g.Grantee), "PUBLIC") }),
			identifier("column_name", func(_ *Source, g granted) string { return g.Object.(relation).Schema.Columns[g.about.Column()].Name }),
			characters("object_type", func(g granted) string {
				return choose(catalog.SecurableOf(g.Object, g.about) == catalog.OnTypes, "DOMAIN", "SEQUENCE")
			}),
			characters("privilege_type", func(g granted) string { return choose(g.about == catalog.RowType, "TYPE ", "") + g.Privileges.String() }),
			yesNo("is_grantable", func(g granted) bool { return g.Options != 0 }),
			yesNo("with_hierarchy", func(g granted) bool { return g.Privileges == catalog.MaySelect }),
		})...)
	keys := []string{f.named + "_name"}
	define(view[granted]{oid: f.privilegesID, name: f.subject + "_privileges", rows: f.list(true), keys: keys, columns: columns})
	define(view[granted]{oid: f.grantsID, name: "role_" + f.subject + "_grants", rows: f.list(false), keys: keys, columns: columns})
}

func defineGrants() {
	grantFamily{13536, 13541, "table", "table", ^catalog.MayMaintain, tablesAndViews}.define("*", "with_hierarchy")
	grantFamily{13406, 13464, "column", "table", catalog.OnColumns.All(), grantableColumns}.define("* column_name", "")
	grantFamily{13473, 13478, "routine", "routine", catalog.MayExecute, grantableRoutines}.define("specific_catalog specific_schema specific_name *", "")
	grantFamily{13574, 13579, "usage", "object", catalog.MayUse, usables}.define("* object_type", "")
	grantFamily{13565, 13570, "udt", "udt", catalog.MayUse, rowTypes}.define("*", "")
}

func tablesAndViews(s *Source, objects []catalog.Object) (rows []holding) {
	for _, r := range ofType[relation](s, objects) {
		if r.Kind == catalog.Table || r.Kind == catalog.View {
			rows = append(rows, itself(r))
		}
	}
	return rows
}

func grantableColumns(s *Source, objects []catalog.Object) (rows []holding) {
	for _, table := range tablesAndViews(s, objects) {
		for _, id := range table.Object.(relation).LiveColumns() {
			rows = append(rows, holding{table.Object, catalog.ColumnSubject(id)})
		}
	}
	return rows
}

func grantableRoutines(s *Source, objects []catalog.Object) []holding {
	return each(routines(s, objects), routine.holding)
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
