package sysview

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/sqltype"
)

func defineCollations() {
	type row = collation.Description
	const anyEncoding, utf8 = -1, 6
	libcLocale := func(c row) string { return choose(c.Provider == collation.Libc, c.Locale, "") }
	define(view[row]{oid: 3456, name: "pg_collation", own: func(*Source) []row { return collation.All() }, columns: []column[row]{
		oid("oid", func(c row) catalog.OID { return c.OID }),
		identifier("collname", func(_ *Source, c row) string { return c.Name }),
		oid("collnamespace", func(row) catalog.OID { return catalog.SystemSchema }),
		ownerID[row]("collowner"),
		letter("collprovider", func(c row) byte { return byte(c.Provider) }),
		always[row]("collisdeterministic"),
		number("collencoding", sqltype.Int4, func(c row) int { return choose(c.AnyEncoding, anyEncoding, utf8) }),
		text("collcollate", libcLocale),
		text("collctype", libcLocale),
		text("colllocale", func(c row) string { return choose(c.Provider == collation.Libc, "", c.Locale) }),
		null[row]("collicurules", sqltype.Text),
		null[row]("collversion", sqltype.Text),
	}})
}

// collationName names the collation of a type unless that is the default.
func collationName(t sqltype.Type) string {
	c := collation.Of(t)
	return choose(collation.IsDefault(c), "", collation.Name(c))
}
