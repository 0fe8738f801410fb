package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

const defaultCollation, collationC = 100, 950

// collationRow is a collation. All of them order text by its bytes.
type collationRow struct {
	id       catalog.OID
	name     string
	provider byte
}

var collations = []collationRow{{defaultCollation, "default", 'd'}, {collationC, "C", 'c'}, {951, "POSIX", 'c'}}

func defineCollations() {
	type row = collationRow
	locale := func(c row) string { return choose(c.provider == 'c', c.name, "") }
	define(view[row]{oid: 3456, name: "pg_collation", own: func(*Source) []row { return collations }, columns: []column[row]{
		oid("oid", func(c row) catalog.OID { return c.id }),
		identifier("collname", func(_ *Source, c row) string { return c.name }),
		oid("collnamespace", func(row) catalog.OID { return catalog.SystemSchema }),
		ownerID[row]("collowner"),
		letter("collprovider", func(c row) byte { return c.provider }),
		always[row]("collisdeterministic"),
		fixed[row]("collencoding", sqltype.Int4, "-1"),
		text("collcollate", locale),
		text("collctype", locale),
		null[row]("colllocale", sqltype.Text),
		null[row]("collicurules", sqltype.Text),
		null[row]("collversion", sqltype.Text),
	}})
}

// collation returns the id of the collation of a type, or zero if it takes none.
func collation(t sqltype.Type) catalog.OID {
	switch {
	case t.Category == sqltype.Array:
		return collation(t.Elem())
	case t.Is(sqltype.Name):
		return collationC
	case t.Category == sqltype.String:
		return defaultCollation
	}
	return 0
}

// collationName names the collation of a type unless that is the default.
func collationName(t sqltype.Type) string {
	id := collation(t)
	if i := slices.IndexFunc(collations, func(c collationRow) bool { return c.id == id }); i >= 0 && id != defaultCollation {
		return collations[i].name
	}
	return ""
}
