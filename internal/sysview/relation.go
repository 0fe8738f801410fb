package sysview

import (
	"context"
	"math"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

type relation = *catalog.Relation

func defineRelations() {
	define(view[relation]{oid: 1259, name: "pg_class", rows: ofType[relation], key: "oid", columns: classColumns()})
	var (
		schema     = identifier("schemaname", (*Source).schemaName)
		tablespace = null[relation]("tablespace", sqltype.Name)
		indexed    = flag("hasindexes", hasIndexes)
		query      = definitionText("definition", viewDefinition)
	)
	define(view[relation]{oid: 12028, name: "pg_views", rows: ofKind(catalog.View), columns: []column[relation]{
		schema, identifier("viewname", nameOf), identifier("viewowner", ownerName), query,
	}})
	define(view[relation]{oid: 12033, name: "pg_tables", rows: ofKind(catalog.Table), columns: []column[relation]{
		schema, identifier("tablename", nameOf), identifier("tableowner", ownerName), tablespace, indexed,
		never[relation]("hasrules"), flag("hastriggers", hasForeignKeys), never[relation]("rowsecurity"),
	}})
	define(view[relation]{oid: 12038, name: "pg_matviews", rows: ofKind(catalog.MaterializedView), columns: []column[relation]{
		schema, identifier("matviewname", nameOf), identifier("matviewowner", ownerName), tablespace, indexed,
		populated("ispopulated"), query,
	}})
}

func classColumns() []column[relation] {
	return []column[relation]{
		oid("oid", relation.ID),
		identifier("relname", nameOf),
		oid("relnamespace", func(r relation) catalog.OID { return r.Namespace }),
		noID[relation]("reltype"),
		noID[relation]("reloftype"),
		ownerID[relation]("relowner"),
		oid("relam", methodOf),
		cheap("relfilenode", sqltype.Oid, func(s *Source, r relation, out *vector.Vector) {
			out.AppendInt(int64(s.Txn.StorageID(r, s.Snapshot) & math.MaxUint32))
		}),
		noID[relation]("reltablespace"),
		pages("relpages", func(e engine.Extent) int64 { return e.Pages }),
		{"reltuples", sqltype.Float4, putRowCount, true},
		pages("relallvisible", func(e engine.Extent) int64 { return e.AllVisible }),
		pages("relallfrozen", func(e engine.Extent) int64 { return e.Frozen }),
		noID[relation]("reltoastrelid"),
		flag("relhasindex", hasIndexes),
		never[relation]("relisshared"),
		letter("relpersistence", func(r relation) catalog.Persistence { return r.Persistence }),
		letter("relkind", kindOf),
		number("relnatts", sqltype.Int2, func(r relation) int { return len(r.Schema.Columns) }),
		number("relchecks", sqltype.Int2, func(r relation) int { return countConstraints(r, catalog.Check) }),
		flag("relhasrules", func(r relation) bool { return kindOf(r) == catalog.View || r.Kind == catalog.MaterializedView }),
		flag("relhastriggers", hasForeignKeys),
		never[relation]("relhassubclass"),
		never[relation]("relrowsecurity"),
		never[relation]("relforcerowsecurity"),
		populated("relispopulated"),
		letter("relreplident", func(r relation) byte { return choose[byte](holdsRows(r), 'd', 'n') }),
		never[relation]("relispartition"),
		noID[relation]("relrewrite"),
		xid("relfrozenxid", frozenID),
		xid("relminmxid", func(_ *Source, r relation) uint64 { return choose[uint64](holdsRows(r), 1, 0) }),
		null[relation]("relacl", sqltype.TextArray),
		cheap("reloptions", sqltype.TextArray, putOptions),
		null[relation]("relpartbound", sqltype.Text),
	}
}

func nameOf(_ *Source, r relation) string { return r.Name }

func ownerName(s *Source, _ relation) string { return s.User }

func hasIndexes(r relation) bool { return len(r.Indexes) > 0 }

// hasForeignKeys reports what gives a table triggers in PostgreSQL.
func hasForeignKeys(r relation) bool {
	return len(r.ReferencedBy) > 0 || countConstraints(r, catalog.ForeignKey) > 0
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

func putOptions(_ *Source, r relation, out *vector.Vector) {
	var list []string
	for _, o := range r.Schema.Options {
		list = append(list, o.Name+"="+o.Value)
	}
	if list == nil {
		out.AppendNull()
	} else {
		out.AppendBytes(datum.AppendTextList(nil, list))
	}
}

func (s *Source) bindEnv() bind.Env {
	return bind.Env{Catalog: s.Catalog, Style: datum.DefaultStyle(), Database: s.Database}
}

func viewDefinition(ctx context.Context, s *Source, r relation) (string, error) {
	if r.IsSystem() {
		return "", nil
	}
	q, err := bind.ViewQuery(ctx, s.bindEnv(), r)
	if err != nil {
		return "", err
	}
	return " " + deparse.PortableQuery(q, s.Catalog) + ";", nil
}

// spell returns stored expressions over a table as users write them, leaving out
// the empty ones.
func (s *Source) spell(ctx context.Context, table catalog.OID, canonical ...string) ([]string, error) {
	canonical = slices.DeleteFunc(canonical, func(sql string) bool { return sql == "" })
	exprs, _, _, err := bind.Stored(ctx, s.bindEnv(), s.relation(table), canonical)
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = deparse.PortableExpr(e, s.Catalog)
	}
	return texts, err
}
