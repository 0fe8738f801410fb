package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// index is an index with its table.
type index struct {
	*catalog.Index
	rel, table relation
}

func indexes(s *Source, objects []catalog.Object) (rows []index) {
	for _, rel := range ofType[relation](s, objects) {
		if rel.Index != nil && !rel.Index.Retired {
			rows = append(rows, index{rel.Index, rel, s.relation(rel.Index.Table)})
		}
	}
	return rows
}

func defineIndexes() {
	define(view[index]{oid: 2610, name: "pg_index", rows: indexes, keys: []string{"indexrelid", "indrelid"}, columns: []column[index]{
		oid("indexrelid", func(x index) catalog.OID { return x.rel.OID }),
		oid("indrelid", func(x index) catalog.OID { return x.Table }),
		number("indnatts", sqltype.Int2, func(x index) int { return len(x.Columns) }),
		number("indnkeyatts", sqltype.Int2, func(x index) int { return x.Keys }),
		flag("indisunique", func(x index) bool { return x.Unique }),
		flag("indnullsnotdistinct", func(x index) bool { return x.NullsNotDistinct }),
		flag("indisprimary", index.isPrimary),
		never[index]("indisexclusion"),
		flag("indimmediate", func(x index) bool { return !x.Deferrable }),
		flag("indisclustered", func(x index) bool { return x.Clustered }),
		flag("indisvalid", func(x index) bool { return x.Valid }),
		never[index]("indcheckxmin"),
		always[index]("indisready"),
		always[index]("indislive"),
		flag("indisreplident", func(x index) bool { return x.table.ReplicaIndex == x.rel.OID }),
		numbers("indkey", systype.Int2Vector, func(x index) []int {
			return each(x.Columns, func(c catalog.IndexColumn) int { return c.Column + 1 })
		}),
		numbers("indcollation", systype.OidVector, func(x index) []catalog.OID {
			return each(x.rel.Schema.Columns[:x.Keys], func(c tableam.Column) catalog.OID { return collation.OID(c.Type) })
		}),
		numbers("indclass", systype.OidVector, index.classes),
		numbers("indoption", systype.Int2Vector, func(x index) []int {
			return each(x.Columns[:x.Keys], func(c catalog.IndexColumn) int { return choose(c.Desc, 1, 0) | choose(c.NullsFirst, 2, 0) })
		}),
		nodeTree("indexprs", func(x index) string {
			computed := slices.ContainsFunc(x.Columns, func(c catalog.IndexColumn) bool { return c.Column < 0 })
			return choose(computed, tree{keysTree, x.rel.OID, 0}.String(), "")
		}),
		nodeTree("indpred", func(x index) string { return choose(x.Predicate != "", tree{predicateTree, x.rel.OID, 0}.String(), "") }),
	}})
	define(view[index]{oid: 12043, name: "pg_indexes", rows: indexes, keys: []string{"tablename", "indexname"}, columns: []column[index]{
		identifier("schemaname", func(s *Source, x index) string { return s.schemaName(x.table) }),
		identifier("tablename", func(_ *Source, x index) string { return x.table.Name }),
		identifier("indexname", func(_ *Source, x index) string { return x.rel.Name }),
		null[index]("tablespace", systype.Name),
		definitionText("indexdef", sqltype.Text, speller.index),
	}})
	defineClasses()
}

func (x index) isPrimary() bool {
	return slices.ContainsFunc(x.table.Constraints, func(c *catalog.Constraint) bool {
		return c.Kind == catalog.PrimaryKey && c.Index == x.rel.OID
	})
}

func (x index) classes() []catalog.OID {
	found := make([]catalog.OID, x.Keys)
	for i := range found {
		found[i] = classID(x.Columns[i].Class, x.rel.Schema.Columns[i].Type)
	}
	return found
}
