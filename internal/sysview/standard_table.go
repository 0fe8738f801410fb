package sysview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// standardTables lists the tables and views. The standard has no materialized views.
var standardTables = inReach(func(s *Source, objects []catalog.Object) []relation {
	return slices.DeleteFunc(ofType[relation](s, objects), func(r relation) bool { return r.Kind != catalog.Table && r.Kind != catalog.View })
})

func defineStandardTables() {
	type schema = *catalog.Namespace
	define(view[schema]{oid: 13502, name: "schemata", own: standardSchemas, columns: layout(`catalog_name schema_name schema_owner
		default_character_set_catalog default_character_set_schema default_character_set_name sql_path:varchar`,
		identifier("catalog_name", func(s *Source, _ schema) string { return s.Database }),
		identifier("schema_name", func(_ *Source, n schema) string { return n.Name }),
		identifier("schema_owner", ownerName[schema]))})

	named, byName := relationName("table", self[relation]), []string{"table_name"}
	writable := func(name string) column[relation] {
		return definitionText(name, yesOrNo, func(p speller, r relation) (string, error) { return p.isWritable(r, catalog.WholeObject) })
	}
	define(view[relation]{oid: 13545, name: "tables", rows: standardTables, keys: byName, columns: layout(`table_catalog table_schema
		table_name table_type self_referencing_column_name reference_generation:varchar user_defined_type_catalog
		user_defined_type_schema user_defined_type_name is_insertable_into is_typed commit_action:varchar`, append(named,
		characters("table_type", func(r relation) string {
			return choose(r.Persistence == catalog.Temporary, "LOCAL TEMPORARY", choose(kindOf(r) == catalog.View, "VIEW", "BASE TABLE"))
		}),
		writable("is_insertable_into"), no[relation]("is_typed"))...)})

	intercepted := func(name string, event catalog.Events) column[relation] {
		return yesNo(name, func(r relation) bool { return r.HasRowTrigger(catalog.InsteadOf, event) })
	}
	define(view[relation]{oid: 13603, name: "views", rows: inReach(ofKind(catalog.View)), keys: byName, columns: slices.Concat(named, []column[relation]{
		forOwner(definitionText("view_definition", sqltype.Varchar, speller.view), itself[relation]),
		characters("check_option", func(r relation) string { return strings.ToUpper(cmp.Or(r.CheckOption(), "none")) }),
		writable("is_updatable"), writable("is_insertable_into"),
		intercepted("is_trigger_updatable", catalog.OnUpdate), intercepted("is_trigger_deletable", catalog.OnDelete),
		intercepted("is_trigger_insertable_into", catalog.OnInsert),
	})})
	defineStandardColumns()
	defineUsages()
	defineStandardCollations()
	defineStandardComposites()
	defineDescriptors()
	defineStandardDomains()
	defineGrants()
}

// isWritable tells whether a relation, or one column of it, takes changes without a trigger.
func (p speller) isWritable(r relation, column int) (_ string, err error) {
	writable := kindOf(r) == catalog.Table
	if r.Kind == catalog.View {
		var columns []bool
		columns, _, err = bind.ViewUpdatability(p.Names.Ctx, p.env, r)
		writable = column == catalog.WholeObject && slices.Contains(columns, true) || column != catalog.WholeObject && columns[column]
	}
	return choose(writable, "YES", "NO"), err
}

func standardColumns(s *Source, objects []catalog.Object) []attribute {
	tables := each(standardTables(s, objects), func(r relation) catalog.Object { return r })
	return slices.DeleteFunc(attributes(s, tables), func(a attribute) bool { return a.Dropped || !s.disclosesColumn(a.table, a.id) })
}

func isNullable(s *Source, a attribute) string {
	return choose(a.NotNull || a.Type.Domain != nil && s.Catalog.TypeDefinition(a.Type.ID()).NotNull, "NO", "YES")
}

func defineStandardColumns() {
	identity := func(name string, value func(*catalog.Sequence) int64) column[attribute] {
		return characters(name, func(a attribute) string {
			if a.Identity == catalog.NoIdentity {
				return ""
			}
			return strconv.FormatInt(value(a.table.SequenceOf(a.id).Sequence), 10)
		})
	}
	expression := func(name string, generated bool) column[attribute] {
		return definitionText(name, sqltype.Varchar, func(p speller, a attribute) (string, error) {
			return p.assigned(a.table, choose(generated == (a.Generated != ""), a.expression(), ""), a.Type)
		})
	}
	define(view[attribute]{oid: 13416, name: "columns", rows: standardColumns, keys: []string{"table_name"}, columns: layout(`
		table_catalog table_schema table_name column_name ordinal_position column_default is_nullable data_type
		character_maximum_length character_octet_length numeric_precision numeric_precision_radix numeric_scale datetime_precision
		interval_type interval_precision:int4 character_set_catalog character_set_schema character_set_name
		collation_catalog collation_schema collation_name domain_catalog domain_schema domain_name udt_catalog udt_schema udt_name
		scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier is_self_referencing is_identity
		identity_generation identity_start identity_increment identity_maximum identity_minimum identity_cycle
		is_generated generation_expression is_updatable`, slices.Concat(
		relationName("table", func(a attribute) relation { return a.table }),
		typeFacets(func(a attribute) sqltype.Type { return a.Type }),
		typeNames("domain", func(_ *Source, a attribute) sqltype.Type { return choose(a.Type.Domain != nil, a.Type, sqltype.Type{}) }),
		[]column[attribute]{
			identifier("column_name", func(_ *Source, a attribute) string { return a.Name }),
			number("ordinal_position", sqltype.Int4, func(a attribute) int { return a.id + 1 }),
			expression("column_default", false),
			optional("is_nullable", yesOrNo, isNullable),
			identifier("dtd_identifier", func(_ *Source, a attribute) string { return strconv.Itoa(a.id + 1) }),
			no[attribute]("is_self_referencing"),
			yesNo("is_identity", func(a attribute) bool { return a.Identity != catalog.NoIdentity }),
			characters("identity_generation", func(a attribute) string {
				return choose(a.Identity == catalog.IdentityAlways, "ALWAYS", choose(a.Identity == catalog.IdentityByDefault, "BY DEFAULT", ""))
			}),
			identity("identity_start", func(s *catalog.Sequence) int64 { return s.Start }),
			identity("identity_increment", func(s *catalog.Sequence) int64 { return s.Increment }),
			identity("identity_maximum", func(s *catalog.Sequence) int64 { return s.Max }),
			identity("identity_minimum", func(s *catalog.Sequence) int64 { return s.Min }),
			yesNo("identity_cycle", func(a attribute) bool {
				return a.Identity != catalog.NoIdentity && a.table.SequenceOf(a.id).Sequence.Cycle
			}),
			characters("is_generated", func(a attribute) string { return choose(a.Generated != "", "ALWAYS", "NEVER") }),
			expression("generation_expression", true),
			definitionText("is_updatable", yesOrNo, func(p speller, a attribute) (string, error) { return p.isWritable(a.table, a.id) }),
		})...)})
}

func domains(s *Source, objects []catalog.Object) []*catalog.Type {
	return slices.DeleteFunc(ofType[*catalog.Type](s, objects), func(t *catalog.Type) bool { return t.Kind != catalog.Domain })
}

func defineStandardDomains() {
	type domain = *catalog.Type
	define(view[domain]{oid: 13440, name: "domains", rows: domains, keys: []string{"domain_name"}, columns: layout(`
		domain_catalog domain_schema domain_name data_type character_maximum_length character_octet_length
		character_set_catalog character_set_schema character_set_name collation_catalog collation_schema collation_name
		numeric_precision numeric_precision_radix numeric_scale datetime_precision interval_type interval_precision:int4 domain_default
		udt_catalog udt_schema udt_name scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier`, slices.Concat(
		fullName("domain", func(_ *Source, d domain) (catalog.OID, string) { return d.Namespace, d.Name }),
		typeFacets(domain.SQLType),
		[]column[domain]{
			definitionText("domain_default", sqltype.Varchar, speller.domainDefault),
			fixed[domain]("dtd_identifier", systype.Name, "1"),
		})...)})
}
