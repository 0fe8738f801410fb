package sysview

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

type comment struct {
	address
	text string
}

func comments(s *Source, objects []catalog.Object) (rows []comment) {
	add := func(at address, owner catalog.OID, about catalog.Subject) {
		if text := s.Catalog.Comment(owner, about); text != "" {
			rows = append(rows, comment{at, text})
		}
	}
	for _, o := range objects {
		if catalogOf(o) == 0 || !s.Catalog.HasComments(o.ID()) {
			continue
		}
		if r, ok := o.(relation); ok {
			for _, id := range r.LiveColumns() {
				add(columnAddress(r.OID, id), r.OID, catalog.ColumnSubject(id))
			}
			add(address{typeCatalog, r.RowType().OID, 0}, r.OID, catalog.RowType)
		}
		if catalogOf(o) != constraintCatalog {
			add(addressOf(o), o.ID(), catalog.Itself)
		}
		if o.ID() == catalog.PLpgSQLExtension {
			add(address{languageCatalog, plpgsqlLanguage.id, 0}, o.ID(), catalog.Itself)
		}
		for _, c := range constraints(s, []catalog.Object{o}) {
			add(address{constraintCatalog, c.OID, 0}, c.owner, c.subject)
		}
	}
	return rows
}

func defineComments() {
	define(view[comment]{oid: 2609, name: "pg_description", rows: comments, keys: []string{"objoid"}, columns: []column[comment]{
		oid("objoid", func(c comment) catalog.OID { return c.id }),
		oid("classoid", func(c comment) catalog.OID { return c.catalog }),
		number("objsubid", sqltype.Int4, func(c comment) int { return c.position }),
		text("description", func(c comment) string { return c.text }),
	}})
	provideText("obj_description", 1, func(c call) (string, error) {
		return c.comment(0, func(in catalog.OID) bool { return !c.has(1) || c.relation(in).Name == c.text(1) }), nil
	}, systype.Oid, systype.Name)
	provideText("col_description", 2, func(c call) (string, error) {
		return c.comment(c.int(1), func(in catalog.OID) bool { return in == classCatalog }), nil
	}, systype.Oid, sqltype.Int4)
}

// comment returns the one on the first argument, or on a column of it, in a catalog.
func (c call) comment(position int, listedIn func(catalog.OID) bool) string {
	if o := c.owner(c.id(0)); o != nil {
		for _, found := range comments(c.Source, []catalog.Object{o}) {
			if found.id == c.id(0) && found.position == position && listedIn(found.catalog) {
				return found.text
			}
		}
	}
	return ""
}
