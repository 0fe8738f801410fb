package sysview

import (
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// attribute is a column of a relation.
type attribute struct {
	table catalog.OID
	id    int
	*tableam.Column
	*catalog.ColumnRules
}

func attributes(s *Source, objects []catalog.Object) (rows []attribute) {
	var none catalog.ColumnRules
	for _, r := range ofType[relation](s, objects) {
		for id := range r.Schema.Columns {
			a := attribute{r.OID, id, &r.Schema.Columns[id], &none}
			if id < len(r.Rules) && !a.Dropped {
				a.ColumnRules = &r.Rules[id]
			}
			rows = append(rows, a)
		}
	}
	return rows
}

func defineColumns() {
	define(view[attribute]{oid: 1249, name: "pg_attribute", rows: attributes, key: "attrelid", columns: []column[attribute]{
		oid("attrelid", func(a attribute) catalog.OID { return a.table }),
		identifier("attname", func(_ *Source, a attribute) string {
			if a.Dropped {
				return "........pg.dropped." + strconv.Itoa(a.id+1) + "........"
			}
			return a.Name
		}),
		oid("atttypid", func(a attribute) catalog.OID { return choose(a.Dropped, 0, a.Type.OID) }),
		number("attlen", sqltype.Int2, func(a attribute) int16 { return a.Type.Size }),
		number("attnum", sqltype.Int2, func(a attribute) int { return a.id + 1 }),
		number("atttypmod", sqltype.Int4, func(a attribute) int32 { return a.Type.Mod }),
		number("attndims", sqltype.Int2, func(a attribute) int { return choose(a.Type.Category == sqltype.Array, 1, 0) }),
		flag("attbyval", func(a attribute) bool { return a.Type.Size > 0 && a.Type.Size <= 8 }),
		letter("attalign", func(a attribute) byte { return alignment(a.Type) }),
		letter("attstorage", func(a attribute) sqltype.Storage { return choose(a.Storage == 0, a.Type.Storage, a.Storage) }),
		letter("attcompression", func(a attribute) tableam.Compression { return a.Compression }),
		flag("attnotnull", func(a attribute) bool { return a.NotNull }),
		flag("atthasdef", func(a attribute) bool {
			return a.Generated != "" || a.Default != "" && a.Identity == catalog.NoIdentity
		}),
		flag("atthasmissing", func(a attribute) bool { return a.Missing != nil && !a.Dropped }),
		letter("attidentity", func(a attribute) catalog.Identity { return a.Identity }),
		letter("attgenerated", func(a attribute) byte { return choose[byte](a.Generated != "", 's', 0) }),
		flag("attisdropped", func(a attribute) bool { return a.Dropped }),
		always[attribute]("attislocal"),
		fixed[attribute]("attinhcount", sqltype.Int2, "0"),
		oid("attcollation", func(a attribute) catalog.OID { return collation(a.Type) }),
		null[attribute]("attstattarget", sqltype.Int2),
		null[attribute]("attacl", sqltype.TextArray),
		null[attribute]("attoptions", sqltype.TextArray),
		null[attribute]("attfdwoptions", sqltype.TextArray),
	}})
}

func alignment(t sqltype.Type) byte {
	switch {
	case t.Size == 1, t.Is(sqltype.Name):
		return 'c'
	case t.Size == 2:
		return 's'
	case t.Size >= 8:
		return 'd'
	}
	return 'i'
}

func collation(t sqltype.Type) catalog.OID {
	const defaultCollation, collationC = 100, 950
	switch {
	case t.Is(sqltype.Name):
		return collationC
	case t.Category == sqltype.String:
		return defaultCollation
	}
	return 0
}
