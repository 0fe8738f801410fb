package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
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
		numbers("indkey", sqltype.Int2Vector, func(x index) []int {
			return each(x.Columns, func(c catalog.IndexColumn) int { return c.Column + 1 })
		}),
		numbers("indcollation", sqltype.OidVector, func(x index) []catalog.OID {
			return each(x.rel.Schema.Columns[:x.Keys], func(c tableam.Column) catalog.OID { return collation.OID(c.Type) })
		}),
		numbers("indclass", sqltype.OidVector, index.classes),
		numbers("indoption", sqltype.Int2Vector, func(x index) []int {
			return each(x.Columns[:x.Keys], func(c catalog.IndexColumn) int { return choose(c.Desc, 1, 0) | choose(c.NullsFirst, 2, 0) })
		}),
		text("indexprs", func(x index) string {
			computed := slices.ContainsFunc(x.Columns, func(c catalog.IndexColumn) bool { return c.Column < 0 })
			return choose(computed, tree{keysTree, x.rel.OID, 0}.String(), "")
		}),
		text("indpred", func(x index) string { return choose(x.Predicate != "", tree{predicateTree, x.rel.OID, 0}.String(), "") }),
	}})
	define(view[index]{oid: 12043, name: "pg_indexes", rows: indexes, keys: []string{"tablename", "indexname"}, columns: []column[index]{
		identifier("schemaname", func(s *Source, x index) string { return s.schemaName(x.table) }),
		identifier("tablename", func(_ *Source, x index) string { return x.table.Name }),
		identifier("indexname", func(_ *Source, x index) string { return x.rel.Name }),
		null[index]("tablespace", sqltype.Name),
		definitionText("indexdef", sqltype.Text, speller.index),
	}})
	defineClasses()
}

func (x index) isPrimary() bool {
	return slices.ContainsFunc(x.table.Constraints, func(c *catalog.Constraint) bool {
		return c.Kind == catalog.PrimaryKey && c.Index == x.rel.OID
	})
}

// class is an operator class. Those of one type all sort alike.
type class struct {
	id        catalog.OID
	name      string
	t         sqltype.Type
	isDefault bool
}

var classes = []class{
	{1978, "int4_ops", sqltype.Int4, true}, {1979, "int2_ops", sqltype.Int2, true}, {1981, "oid_ops", sqltype.Oid, true},
	{3122, "date_ops", sqltype.Date, true}, {3123, "float8_ops", sqltype.Float8, true}, {3124, "int8_ops", sqltype.Int8, true},
	{3125, "numeric_ops", sqltype.Numeric, true}, {3126, "text_ops", sqltype.Text, true},
	{3127, "timestamptz_ops", sqltype.Timestamptz, true}, {3128, "timestamp_ops", sqltype.Timestamp, true},
	{4217, "text_pattern_ops", sqltype.Text, false}, {4218, "varchar_pattern_ops", sqltype.Text, false},
	{4219, "bpchar_pattern_ops", sqltype.Bpchar, false}, {10000, "array_ops", sqltype.AnyArray, true},
	{10003, "bool_ops", sqltype.Bool, true}, {10004, "bpchar_ops", sqltype.Bpchar, true}, {10006, "bytea_ops", sqltype.Bytea, true},
	{10007, "char_ops", sqltype.Char, true}, {10009, "cidr_ops", sqltype.Inet, false}, {10012, "float4_ops", sqltype.Float4, true},
	{10015, "inet_ops", sqltype.Inet, true}, {10022, "interval_ops", sqltype.Interval, true}, {10028, "name_ops", sqltype.Name, true},
	{10034, "record_ops", sqltype.Record, true}, {10038, "time_ops", sqltype.Time, true}, {10041, "timetz_ops", sqltype.Timetz, true},
	{10044, "varchar_ops", sqltype.Text, false}, {10050, "tid_ops", sqltype.Tid, true}, {10065, "uuid_ops", sqltype.UUID, true},
	{10069, "enum_ops", sqltype.AnyEnum, true}, {10088, "jsonb_ops", sqltype.JSONB, true}, {13102, "citext_ops", sqltype.Citext, true},
}

// classType returns the type whose operator classes serve another.
func classType(t sqltype.Type) sqltype.Type {
	switch {
	case t.Is(sqltype.Varchar):
		return sqltype.Text
	case t.Is(sqltype.Cidr):
		return sqltype.Inet
	case t.Category == sqltype.Array:
		return sqltype.AnyArray
	case t.Category == sqltype.Enum:
		return sqltype.AnyEnum
	case t.IsRow():
		return sqltype.Record
	case t.Unsigned:
		return sqltype.Oid
	}
	return t
}

func (x index) classes() []catalog.OID {
	found := make([]catalog.OID, x.Keys)
	for i := range found {
		name, t := x.Columns[i].Class, classType(x.rel.Schema.Columns[i].Type)
		if j := slices.IndexFunc(classes, func(c class) bool { return choose(name == "", c.isDefault && c.t.Is(t), c.name == name) }); j >= 0 {
			found[i] = classes[j].id
		}
	}
	return found
}

func defineClasses() {
	available := func(s *Source) []class {
		return slices.DeleteFunc(slices.Clone(classes), func(c class) bool { return c.t.Is(sqltype.Citext) && s.Catalog.Extension("citext") == nil })
	}
	define(view[class]{oid: 2616, name: "pg_opclass", own: available, columns: []column[class]{
		oid("oid", func(c class) catalog.OID { return c.id }),
		oid("opcmethod", func(class) catalog.OID { return methodID(indexMethod) }),
		identifier("opcname", func(_ *Source, c class) string { return c.name }),
		foundID("opcnamespace", func(s *Source, c class) catalog.OID { return s.typeNamespace(c.t) }),
		ownerID[class]("opcowner"),
		noID[class]("opcfamily"),
		oid("opcintype", func(c class) catalog.OID { return c.t.OID }),
		flag("opcdefault", func(c class) bool { return c.isDefault }),
		noID[class]("opckeytype"),
	}})
}
