package sysview

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// attribute is a column of a relation.
type attribute struct {
	table relation
	id    int
	*tableam.Column
	*catalog.ColumnRules
}

func attributes(s *Source, objects []catalog.Object) (rows []attribute) {
	var none catalog.ColumnRules
	for _, r := range ofType[relation](s, objects) {
		for id := range r.Schema.Columns {
			a := attribute{r, id, &r.Schema.Columns[id], &none}
			if id < len(r.Rules) && !a.Dropped {
				a.ColumnRules = &r.Rules[id]
			}
			rows = append(rows, a)
		}
	}
	return rows
}

func liveAttributes(s *Source, relations []relation) []attribute {
	all := attributes(s, each(relations, func(r relation) catalog.Object { return r }))
	return slices.DeleteFunc(all, func(a attribute) bool { return a.Dropped })
}

func defineColumns() {
	define(view[attribute]{oid: attributeCatalog, name: "pg_attribute", rows: attributes, keys: []string{"attrelid"}, columns: []column[attribute]{
		oid("attrelid", func(a attribute) catalog.OID { return a.table.OID }),
		identifier("attname", func(_ *Source, a attribute) string {
			if a.Dropped {
				return "........pg.dropped." + strconv.Itoa(a.id+1) + "........"
			}
			return a.Name
		}),
		oid("atttypid", func(a attribute) catalog.OID { return choose(a.Dropped, 0, a.Type.ID()) }),
		number("attlen", sqltype.Int2, func(a attribute) int16 { return length(a.Type) }),
		number("attnum", sqltype.Int2, func(a attribute) int { return a.id + 1 }),
		number("atttypmod", sqltype.Int4, func(a attribute) int32 { return choose(a.Type.Domain == nil, a.Type.Mod, sqltype.NoMod) }),
		number("attndims", sqltype.Int2, func(a attribute) int { return choose(isArray(a.Type), 1, 0) }),
		flag("attbyval", func(a attribute) bool { return byValue(a.Type) }),
		letter("attalign", func(a attribute) byte { return alignment(a.Type) }),
		letter("attstorage", func(a attribute) sqltype.Storage { return choose(a.Storage == 0, a.Type.Storage, a.Storage) }),
		letter("attcompression", func(a attribute) tableam.Compression { return a.Compression }),
		flag("attnotnull", func(a attribute) bool { return a.NotNull }),
		flag("atthasdef", func(a attribute) bool { return a.expression() != "" }),
		flag("atthasmissing", func(a attribute) bool { return a.Missing != nil && !a.Dropped }),
		letter("attidentity", func(a attribute) catalog.Identity { return a.Identity }),
		letter("attgenerated", func(a attribute) byte { return choose(a.Generated != "", choose[byte](a.Virtual, 'v', 's'), 0) }),
		flag("attisdropped", func(a attribute) bool { return a.Dropped }),
		always[attribute]("attislocal"),
		fixed[attribute]("attinhcount", sqltype.Int2, "0"),
		oid("attcollation", func(a attribute) catalog.OID { return collation.OID(a.Type) }),
		maybe("attstattarget", sqltype.Int2, func(a attribute) (int, bool) { return a.Statistics - 1, a.Statistics > 0 }),
		aclOf("attacl", attribute.holding),
		null[attribute]("attoptions", systype.TextArray),
		null[attribute]("attfdwoptions", systype.TextArray),
		null[attribute]("attmissingval", systype.AnyArray),
	}})
	define(view[attribute]{oid: defaultCatalog, name: "pg_attrdef", rows: defaults, keys: []string{"oid", "adrelid"}, columns: []column[attribute]{
		oid("oid", attribute.defaultID),
		oid("adrelid", func(a attribute) catalog.OID { return a.table.OID }),
		number("adnum", sqltype.Int2, func(a attribute) int { return a.id + 1 }),
		nodeTree("adbin", func(a attribute) string { return tree{defaultTree, a.table.OID, a.id}.String() }),
	}})
}

// expression returns the canonical SQL of what pg_attrdef lists, or nothing.
func (a attribute) expression() string {
	return choose(a.Identity == catalog.NoIdentity, cmp.Or(a.Generated, a.Default), "")
}

func (a attribute) defaultID() catalog.OID { return partID(a.table.OID, defaultParts+a.id) }

func defaults(s *Source, objects []catalog.Object) []attribute {
	return slices.DeleteFunc(attributes(s, objects), func(a attribute) bool { return a.expression() == "" })
}
