package sysview

import (
	"hash/crc32"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// unit is the row of a view that has one or none.
type unit struct{}

func defineDatabase() {
	type schema = *catalog.Namespace
	define(view[schema]{oid: 2615, name: "pg_namespace", rows: ofType[schema], columns: []column[schema]{
		oid("oid", schema.ID),
		identifier("nspname", func(_ *Source, n schema) string { return n.Name }),
		ownerID[schema]("nspowner"),
		null[schema]("nspacl", sqltype.TextArray),
	}})
	define(view[unit]{oid: 1262, name: "pg_database", own: func(*Source) []unit { return []unit{{}} }, columns: []column[unit]{
		fixed[unit]("oid", sqltype.Oid, "5"),
		identifier("datname", func(s *Source, _ unit) string { return s.Database }),
		ownerID[unit]("datdba"),
		fixed[unit]("encoding", sqltype.Int4, "6"),
		fixed[unit]("datlocprovider", sqltype.Char, "c"),
		never[unit]("datistemplate"),
		always[unit]("datallowconn"),
		never[unit]("dathasloginevt"),
		fixed[unit]("datconnlimit", sqltype.Int4, "-1"),
		xid("datfrozenxid", func(s *Source, _ unit) uint64 { return uint64(s.Txn.Engine().FrozenID()) }),
		fixed[unit]("datminmxid", sqltype.Xid, "1"),
		fixed[unit]("dattablespace", sqltype.Oid, "1663"),
		fixed[unit]("datcollate", sqltype.Text, "C"),
		fixed[unit]("datctype", sqltype.Text, "C"),
		null[unit]("datlocale", sqltype.Text),
		null[unit]("daticurules", sqltype.Text),
		null[unit]("datcollversion", sqltype.Text),
		null[unit]("datacl", sqltype.TextArray),
	}})
	methods := func(s *Source) []string { return append(s.Txn.Engine().MethodNames(), indexMethod) }
	define(view[string]{oid: 2601, name: "pg_am", own: methods, columns: []column[string]{
		oid("oid", methodID),
		identifier("amname", func(_ *Source, name string) string { return name }),
		cheap("amhandler", sqltype.Text, func(_ *Source, name string, out *vector.Vector) {
			out.AppendString(choose(name == indexMethod, "bthandler", name+"_tableam_handler"))
		}),
		letter("amtype", func(name string) byte { return choose[byte](name == indexMethod, 'i', 't') }),
	}})
	defineEmpty()
}

// defineEmpty adds the catalogs of features that Barge lacks, which clients join.
func defineEmpty() {
	none := func(*Source) []unit { return nil }
	define(view[unit]{oid: 2611, name: "pg_inherits", own: none, columns: []column[unit]{
		noID[unit]("inhrelid"), noID[unit]("inhparent"), null[unit]("inhseqno", sqltype.Int4), never[unit]("inhdetachpending"),
	}})
	define(view[unit]{oid: 3350, name: "pg_partitioned_table", own: none, columns: []column[unit]{
		noID[unit]("partrelid"), null[unit]("partstrat", sqltype.Char), null[unit]("partnatts", sqltype.Int2),
		noID[unit]("partdefid"), null[unit]("partattrs", sqltype.Int2Vector), null[unit]("partexprs", sqltype.Text),
	}})
}

const indexMethod = "btree"

// methodID gives the methods that PostgreSQL lacks ids that follow from their
// names, so that they stay the same whichever others a program adds.
func methodID(name string) catalog.OID {
	switch name {
	case "heap":
		return 2
	case indexMethod:
		return 403
	}
	return catalog.OID(crc32.ChecksumIEEE([]byte(name))>>2 | 1<<30)
}

func methodOf(r relation) catalog.OID {
	switch {
	case r.Index != nil:
		return methodID(indexMethod)
	case holdsRows(r):
		return methodID(r.Method)
	}
	return 0
}
