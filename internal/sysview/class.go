package sysview

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// class is an operator class. Those of one type all sort alike.
type class struct {
	id        catalog.OID
	name      string
	t         sqltype.Type
	isDefault bool
}

// family has the classes of types that compare with each other.
type family struct {
	id      catalog.OID
	name    string
	classes []class
}

// alone is a family with one class, which has its name.
func alone(id, classID catalog.OID, name string, t sqltype.Type) family {
	return family{id, name, []class{{classID, name, t, true}}}
}

var operatorFamilies = []family{
	{1976, "integer_ops", []class{{1979, "int2_ops", sqltype.Int2, true}, {1978, "int4_ops", sqltype.Int4, true}, {3124, "int8_ops", sqltype.Int8, true}}},
	{1970, "float_ops", []class{{10012, "float4_ops", sqltype.Float4, true}, {3123, "float8_ops", sqltype.Float8, true}}},
	{434, "datetime_ops", []class{
		{3122, "date_ops", sqltype.Date, true}, {3127, "timestamptz_ops", sqltype.Timestamptz, true}, {3128, "timestamp_ops", sqltype.Timestamp, true},
	}},
	{1994, "text_ops", []class{{3126, "text_ops", sqltype.Text, true}, {10028, "name_ops", systype.Name, true}, {10044, "varchar_ops", sqltype.Text, false}}},
	{2095, "text_pattern_ops", []class{{4217, "text_pattern_ops", sqltype.Text, false}, {4218, "varchar_pattern_ops", sqltype.Text, false}}},
	{2097, "bpchar_pattern_ops", []class{{4219, "bpchar_pattern_ops", sqltype.Bpchar, false}}},
	{1974, "network_ops", []class{{10009, "cidr_ops", sqltype.Inet, false}, {10015, "inet_ops", sqltype.Inet, true}}},
	alone(397, 10000, "array_ops", systype.AnyArray), alone(424, 10003, "bool_ops", sqltype.Bool),
	alone(426, 10004, "bpchar_ops", sqltype.Bpchar), alone(428, 10006, "bytea_ops", sqltype.Bytea),
	alone(429, 10007, "char_ops", systype.Char), alone(1982, 10022, "interval_ops", sqltype.Interval),
	alone(1988, 3125, "numeric_ops", sqltype.Numeric), alone(1989, 1981, "oid_ops", systype.Oid),
	alone(1996, 10038, "time_ops", sqltype.Time), alone(2000, 10041, "timetz_ops", sqltype.Timetz),
	alone(2789, 10050, "tid_ops", systype.Tid), alone(2968, 10065, "uuid_ops", sqltype.UUID),
	alone(2994, 10034, "record_ops", systype.Record), alone(3253, 10067, "pg_lsn_ops", systype.LSN),
	alone(3522, 10069, "enum_ops", systype.AnyEnum), alone(4033, 10088, "jsonb_ops", sqltype.JSONB), citextFamily,
}

var citextFamily = alone(13101, 13102, "citext_ops", sqltype.Citext)

// classType returns the type whose operator classes serve another.
func classType(t sqltype.Type) sqltype.Type {
	switch {
	case t.Is(sqltype.Varchar):
		return sqltype.Text
	case t.Is(sqltype.Cidr):
		return sqltype.Inet
	case t.Category == sqltype.Array:
		return systype.AnyArray
	case t.Category == sqltype.Enum:
		return systype.AnyEnum
	case t.IsRow():
		return systype.Record
	case t.Unsigned:
		return systype.Oid
	}
	return t
}

// classID finds a class by its name or, without one, the default class of a type.
func classID(name string, t sqltype.Type) catalog.OID {
	for _, f := range operatorFamilies {
		for _, c := range f.classes {
			if choose(name == "", c.isDefault && c.t.Is(classType(t)), c.name == name) {
				return c.id
			}
		}
	}
	return 0
}

// membership is a class or an operator of a family.
type membership struct {
	family
	class    class
	operator operator
	// strategy counts from 1 for less, and id is that of the operator's membership.
	strategy int
	id       catalog.OID
}

func availableFamilies(s *Source) []family {
	return slices.DeleteFunc(slices.Clone(operatorFamilies), func(f family) bool {
		return f.id == citextFamily.id && s.Catalog.Extension("citext") == nil
	})
}

func availableClasses(s *Source) (rows []membership) {
	for _, f := range availableFamilies(s) {
		for _, c := range f.classes {
			rows = append(rows, membership{family: f, class: c})
		}
	}
	return rows
}

func familyOperators(s *Source) (rows []membership) {
	for _, f := range availableFamilies(s) {
		foreign := func(t sqltype.Type) bool {
			return !slices.ContainsFunc(f.classes, func(c class) bool { return c.t.Is(t) })
		}
		names := choose(strings.HasSuffix(f.name, "_pattern_ops"), []string{"~<~", "~<=~", "=", "~>=~", "~>~"}, []string{"<", "<=", "=", ">=", ">"})
		for i, name := range names {
			for _, o := range builtin.Operators(name) {
				if !slices.ContainsFunc(o.Args, foreign) {
					rows = append(rows, membership{family: f, operator: o, strategy: i + 1, id: catalog.FirstRowType + catalog.OID(len(rows))})
				}
			}
		}
	}
	return rows
}

func (s *Source) familyNamespace(f family) catalog.OID { return s.typeNamespace(f.classes[0].t) }

func defineClasses() {
	btree := func(membership) catalog.OID { return btreeID }
	familyID := func(m membership) catalog.OID { return m.family.id }
	define(view[membership]{oid: classesCatalog, name: "pg_opclass", own: availableClasses, columns: []column[membership]{
		oid("oid", func(m membership) catalog.OID { return m.class.id }),
		oid("opcmethod", btree),
		identifier("opcname", func(_ *Source, m membership) string { return m.class.name }),
		foundID("opcnamespace", func(s *Source, m membership) catalog.OID { return s.familyNamespace(m.family) }),
		ownerID[membership]("opcowner"),
		oid("opcfamily", familyID),
		oid("opcintype", func(m membership) catalog.OID { return m.class.t.OID }),
		flag("opcdefault", func(m membership) bool { return m.class.isDefault }),
		noID[membership]("opckeytype"),
	}})
	define(view[family]{oid: familyCatalog, name: "pg_opfamily", own: availableFamilies, columns: []column[family]{
		oid("oid", func(f family) catalog.OID { return f.id }),
		oid("opfmethod", func(family) catalog.OID { return btreeID }),
		identifier("opfname", func(_ *Source, f family) string { return f.name }),
		foundID("opfnamespace", (*Source).familyNamespace),
		ownerID[family]("opfowner"),
	}})
	define(view[membership]{oid: 2602, name: "pg_amop", own: familyOperators, columns: []column[membership]{
		oid("oid", func(m membership) catalog.OID { return m.id }),
		oid("amopfamily", familyID),
		oid("amoplefttype", func(m membership) catalog.OID { return m.operator.Args[0].OID }),
		oid("amoprighttype", func(m membership) catalog.OID { return m.operator.Args[1].OID }),
		number("amopstrategy", sqltype.Int2, func(m membership) int { return m.strategy }),
		fixed[membership]("amoppurpose", systype.Char, "s"),
		oid("amopopr", func(m membership) catalog.OID { return builtin.FunctionOID(m.operator) }),
		oid("amopmethod", btree),
		noID[membership]("amopsortfamily"),
	}})
	visible := func(idOf func(membership) catalog.OID) func(*Source, catalog.OID) (bool, bool) {
		return func(s *Source, id catalog.OID) (yes, known bool) {
			for _, m := range availableClasses(s) {
				if idOf(m) == id {
					return m.family.id != citextFamily.id || s.Catalog.FindsExtension("citext", ""), true
				}
			}
			return false, false
		}
	}
	provideTest("pg_opclass_is_visible", systype.Oid, visible(func(m membership) catalog.OID { return m.class.id }))
	provideTest("pg_opfamily_is_visible", systype.Oid, visible(familyID))
}
