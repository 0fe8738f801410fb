package sysview

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

type relation = *catalog.Relation

func defineRelations() {
	define(view[relation]{oid: classCatalog, name: "pg_class", rows: ofType[relation], keys: []string{"oid", "relname", "reltype"}, columns: classColumns()})
	var (
		schema     = identifier("schemaname", (*Source).schemaName)
		tablespace = null[relation]("tablespace", systype.Name)
		indexed    = flag("hasindexes", hasIndexes)
		query      = definitionText("definition", sqltype.Text, speller.view)
	)
	define(view[relation]{oid: 12028, name: "pg_views", rows: ofKind(catalog.View), keys: []string{"viewname"}, columns: []column[relation]{
		schema, identifier("viewname", nameOf), identifier("viewowner", ownerName[relation]), query,
	}})
	define(view[relation]{oid: 12033, name: "pg_tables", rows: ofKind(catalog.Table), keys: []string{"tablename"}, columns: []column[relation]{
		schema, identifier("tablename", nameOf), identifier("tableowner", ownerName[relation]), tablespace, indexed,
		never[relation]("hasrules"), flag("hastriggers", hasTriggers), never[relation]("rowsecurity"),
	}})
	define(view[relation]{oid: 12038, name: "pg_matviews", rows: ofKind(catalog.MaterializedView), keys: []string{"matviewname"}, columns: []column[relation]{
		schema, identifier("matviewname", nameOf), identifier("matviewowner", ownerName[relation]), tablespace, indexed,
		populated("ispopulated"), query,
	}})
	define(view[relation]{oid: ruleCatalog, name: "pg_rewrite", rows: withQueries, keys: []string{"oid", "ev_class"}, columns: []column[relation]{
		oid("oid", func(r relation) catalog.OID { return partID(r.OID, rulePart) }),
		fixed[relation]("rulename", systype.Name, ruleName),
		oid("ev_class", relation.ID),
		fixed[relation]("ev_type", systype.Char, "1"),
		fixed[relation]("ev_enabled", systype.Char, "O"),
		always[relation]("is_instead"),
		nodeTree("ev_qual", func(relation) string { return "<>" }),
		nodeTree("ev_action", func(r relation) string { return r.Query }),
	}})
}

// sharedCatalogs have the same rows in every database.
var sharedCatalogs = []catalog.OID{1213, 1214, 1260, 1261, 1262, 2396, 2964, 3592, 6000, 6100, 6243}

// ruleName is what PostgreSQL calls the rule that holds the query of a view.
const ruleName = "_RETURN"

// withQueries lists the users' views and materialized views.
func withQueries(s *Source, objects []catalog.Object) []relation {
	return slices.DeleteFunc(ofType[relation](s, objects), func(r relation) bool { return r.Query == "" })
}

func classColumns() []column[relation] {
	return []column[relation]{
		oid("oid", relation.ID),
		identifier("relname", nameOf),
		oid("relnamespace", func(r relation) catalog.OID { return r.Namespace }),
		oid("reltype", func(r relation) catalog.OID {
			if !r.HasRowType() {
				return 0
			}
			return r.RowType().OID
		}),
		noID[relation]("reloftype"),
		ownerOf("relowner", itself[relation]),
		foundID("relam", (*Source).methodOf),
		cheap("relfilenode", systype.Oid, func(s *Source, r relation, out *vector.Vector) {
			out.AppendInt(int64(s.Txn.StorageID(r, s.Snapshot) & math.MaxUint32))
		}),
		noID[relation]("reltablespace"),
		pages("relpages", func(e engine.Extent) int64 { return e.Pages }),
		{"reltuples", sqltype.Float4, putRowCount, true},
		pages("relallvisible", func(e engine.Extent) int64 { return e.AllVisible }),
		pages("relallfrozen", func(e engine.Extent) int64 { return e.Frozen }),
		noID[relation]("reltoastrelid"),
		flag("relhasindex", hasIndexes),
		flag("relisshared", func(r relation) bool { return slices.Contains(sharedCatalogs, r.OID) }),
		letter("relpersistence", func(r relation) catalog.Persistence { return r.Persistence }),
		letter("relkind", kindOf),
		number("relnatts", sqltype.Int2, func(r relation) int { return len(r.Schema.Columns) }),
		number("relchecks", sqltype.Int2, func(r relation) int { return countConstraints(r, catalog.Check) }),
		flag("relhasrules", func(r relation) bool { return kindOf(r) == catalog.View || r.Kind == catalog.MaterializedView }),
		flag("relhastriggers", hasTriggers),
		never[relation]("relhassubclass"),
		never[relation]("relrowsecurity"),
		never[relation]("relforcerowsecurity"),
		populated("relispopulated"),
		letter("relreplident", func(r relation) byte { return choose(holdsRows(r), cmp.Or(r.ReplicaIdentity, 'd'), 'n') }),
		never[relation]("relispartition"),
		noID[relation]("relrewrite"),
		xid("relfrozenxid", frozenID),
		xid("relminmxid", func(_ *Source, r relation) uint64 { return choose[uint64](holdsRows(r), 1, 0) }),
		aclOf("relacl", itself[relation]),
		texts("reloptions", systype.TextArray, func(r relation) []string {
			// No table of large values shows the options that PostgreSQL would keep with one.
			own := slices.DeleteFunc(slices.Clone(r.Options()), func(o tableam.Option) bool { return strings.HasPrefix(o.Name, "toast.") })
			return each(own, func(o tableam.Option) string { return o.Name + "=" + o.Value })
		}),
		null[relation]("relpartbound", systype.NodeTree),
	}
}

func nameOf(_ *Source, r relation) string { return r.Name }

func hasIndexes(r relation) bool { return len(r.Indexes) > 0 }

// hasTriggers counts foreign keys, which are triggers in PostgreSQL.
func hasTriggers(r relation) bool {
	return len(r.Triggers) > 0 || len(r.ReferencedBy) > 0 || countConstraints(r, catalog.ForeignKey) > 0
}

func countConstraints(r relation, kind catalog.ConstraintKind) (n int) {
	for _, c := range r.Constraints {
		n += choose(c.Kind == kind, 1, 0)
	}
	return n
}

// holdsRows reports whether an access method stores the relation.
func holdsRows(r relation) bool {
	return !r.IsSystem() && (r.Kind == catalog.Table || r.Kind == catalog.MaterializedView)
}

func frozenID(s *Source, r relation) uint64 {
	switch {
	case kindOf(r) != catalog.Table && !holdsRows(r):
		return 0
	case !r.IsSystem():
		if id := s.Txn.FrozenID(r, s.Snapshot); id != 0 {
			return uint64(id)
		}
	}
	return uint64(s.Txn.Engine().FrozenID())
}

func populated(name string) column[relation] {
	return cheap(name, sqltype.Bool, func(s *Source, r relation, out *vector.Vector) {
		out.AppendInt(choose[int64](r.Kind != catalog.MaterializedView || s.Txn.Populated(r, s.Snapshot), 1, 0))
	})
}

func pages(name string, pick func(engine.Extent) int64) column[relation] {
	return column[relation]{name, sqltype.Int4, func(ctx context.Context, s *Source, r relation, out *vector.Vector) error {
		e, err := s.Txn.Extent(ctx, r, s.Snapshot)
		out.AppendInt(min(pick(e), math.MaxInt32))
		return err
	}, true}
}

// putRowCount gives an index the rows of its table, and -1 where none are counted.
func putRowCount(ctx context.Context, s *Source, r relation, out *vector.Vector) (err error) {
	if r.Index != nil {
		r = s.relation(r.Index.Table)
	}
	e := engine.Extent{Rows: choose[int64](r.Sequence != nil, 1, -1)}
	if holdsRows(r) {
		e, err = s.Txn.Extent(ctx, r, s.Snapshot)
	}
	out.AppendFloat(float64(float32(e.Rows)))
	return err
}
