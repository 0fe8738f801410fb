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
	type database = *catalog.Database
	text := func(name string, value func(database) string) column[database] {
		return cheap(name, sqltype.Text, func(_ *Source, d database, out *vector.Vector) {
			appendUnlessEmpty(out, value(d))
		})
	}
	define(view[database]{oid: 1262, name: "pg_database", own: databases, columns: []column[database]{
		oid("oid", func(d database) catalog.OID { return d.Number }),
		identifier("datname", func(_ *Source, d database) string { return d.Name }),
		ownerID[database]("datdba"),
		fixed[database]("encoding", sqltype.Int4, "6"),
		letter("datlocprovider", func(d database) byte { return d.Provider }),
		flag("datistemplate", func(d database) bool { return d.IsTemplate }),
		flag("datallowconn", func(d database) bool { return !d.RefusesConnections }),
		never[database]("dathasloginevt"),
		number("datconnlimit", sqltype.Int4, func(d database) int { return int(d.ConnectionLimit) }),
		xid("datfrozenxid", func(s *Source, _ database) uint64 { return uint64(s.Txn.Engine().FrozenID()) }),
		fixed[database]("datminmxid", sqltype.Xid, "1"),
		fixed[database]("dattablespace", sqltype.Oid, "1663"),
		text("datcollate", func(d database) string { return d.Collate }),
		text("datctype", func(d database) string { return d.Ctype }),
		text("datlocale", func(d database) string { return d.Locale }),
		null[database]("daticurules", sqltype.Text),
		null[database]("datcollversion", sqltype.Text),
		null[database]("datacl", sqltype.TextArray),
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

func databases(s *Source) (rows []*catalog.Database) {
	for _, e := range s.Txn.Engine().Databases() {
		if e == s.Txn.Engine() {
			rows = append(rows, s.Catalog.Database())
		} else {
			rows = append(rows, e.Database())
		}
	}
	return rows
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
