package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// unit is the row of a view that has one or none.
type unit struct{}

// defaultTablespace is the only one.
const defaultTablespace = 1663

func defineDatabase() {
	type schema = *catalog.Namespace
	define(view[schema]{oid: schemaCatalog, name: "pg_namespace", own: schemas, columns: []column[schema]{
		oid("oid", schema.ID),
		identifier("nspname", func(_ *Source, n schema) string { return n.Name }),
		ownerOf("nspowner", itself[schema]),
		aclOf("nspacl", itself[schema]),
	}})
	type database = *catalog.Database
	define(view[database]{oid: 1262, name: "pg_database", own: databases, columns: []column[database]{
		oid("oid", func(d database) catalog.OID { return d.Number }),
		identifier("datname", func(_ *Source, d database) string { return d.Name }),
		ownerOf("datdba", itself[database]),
		fixed[database]("encoding", sqltype.Int4, "6"),
		letter("datlocprovider", func(d database) byte { return d.Provider }),
		flag("datistemplate", func(d database) bool { return d.IsTemplate }),
		flag("datallowconn", func(d database) bool { return !d.RefusesConnections }),
		never[database]("dathasloginevt"),
		number("datconnlimit", sqltype.Int4, func(d database) int { return int(d.ConnectionLimit) }),
		xid("datfrozenxid", func(s *Source, _ database) uint64 { return uint64(s.Txn.Engine().FrozenID()) }),
		fixed[database]("datminmxid", systype.Xid, "1"),
		oid("dattablespace", func(database) catalog.OID { return defaultTablespace }),
		text("datcollate", func(d database) string { return d.Collate }),
		text("datctype", func(d database) string { return d.Ctype }),
		text("datlocale", func(d database) string { return d.Locale }),
		null[database]("daticurules", sqltype.Text),
		null[database]("datcollversion", sqltype.Text),
		aclOf("datacl", itself[database]),
	}})
	methods := func(s *Source) []string { return append(s.Txn.Engine().MethodNames(), indexMethod) }
	define(view[string]{oid: 2601, name: "pg_am", own: methods, columns: []column[string]{
		foundID("oid", (*Source).methodID),
		identifier("amname", func(_ *Source, name string) string { return name }),
		supportedBy("amhandler", func(name string) string {
			return choose(name == indexMethod, "bthandler", choose(name == "heap", "heap_tableam_handler", "tableam_handler"))
		}),
		letter("amtype", func(name string) byte { return choose[byte](name == indexMethod, 'i', 't') }),
	}})
	define(view[unit]{oid: 1213, name: "pg_tablespace", own: single, columns: layout("oid spcname spcowner spcacl:_aclitem spcoptions:_text",
		oid("oid", func(unit) catalog.OID { return defaultTablespace }), fixed[unit]("spcname", systype.Name, "pg_default"), ownerID[unit]("spcowner"))})
}

func single(*Source) []unit { return []unit{{}} }

func schemas(s *Source) []*catalog.Namespace { return listed(s, s.Catalog.Namespaces()) }

func databases(s *Source) []*catalog.Database { return s.Catalog.Databases() }

const indexMethod = "btree"

const heapID, btreeID, firstOtherMethod = 2, 403, 14000

// methodID numbers the methods that PostgreSQL lacks below the ids of users' objects, so
// that a dump does not try to create them.
func (s *Source) methodID(name string) catalog.OID {
	switch name {
	case "heap":
		return heapID
	case indexMethod:
		return btreeID
	}
	return firstOtherMethod + catalog.OID(slices.Index(s.Txn.Engine().MethodNames(), name))
}

func (s *Source) methodOf(r relation) catalog.OID {
	switch {
	case r.Index != nil:
		return btreeID
	case holdsRows(r):
		return s.methodID(r.Method)
	}
	return 0
}
