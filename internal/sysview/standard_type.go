package sysview

import (
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

//go:noinline
func databaseName[R any](name string) column[R] {
	return identifier(name, func(s *Source, _ R) string { return s.Database })
}

func defineStandardCollations() {
	define(view[unit]{oid: 13348, name: "information_schema_catalog_name", own: single, columns: []column[unit]{databaseName[unit]("catalog_name")}})
	define(view[unit]{oid: 13371, name: "character_sets", own: single, columns: layout(`character_set_catalog
		character_set_schema character_set_name character_repertoire form_of_use default_collate_catalog default_collate_schema
		default_collate_name`, append(
		fullName("default_collate", func(s *Source, _ unit) (catalog.OID, string) {
			return catalog.SystemSchema, s.Catalog.Database().Collate
		}),
		fixed[unit]("character_set_name", systype.Name, "UTF8"), fixed[unit]("character_repertoire", systype.Name, "UCS"),
		fixed[unit]("form_of_use", systype.Name, "UTF8"))...)})
	type row = collation.Description
	all := func(*Source) []row { return collation.All() }
	named := fullName("collation", func(_ *Source, c row) (catalog.OID, string) { return catalog.SystemSchema, c.Name })
	define(view[row]{oid: 13386, name: "collations", own: all, columns: append(slices.Clip(named), fixed[row]("pad_attribute", sqltype.Varchar, "NO PAD"))})
	define(view[row]{oid: 13391, name: "collation_character_set_applicability", own: all, columns: append(slices.Clip(named),
		null[row]("character_set_catalog", systype.Name), null[row]("character_set_schema", systype.Name), fixed[row]("character_set_name", systype.Name, "UTF8"))})
}

func defineStandardComposites() {
	composites := ofKind(catalog.CompositeType)
	define(view[relation]{oid: 13583, name: "user_defined_types", rows: composites, keys: []string{"user_defined_type_name"}, columns: layout(`
		user_defined_type_catalog user_defined_type_schema user_defined_type_name user_defined_type_category:varchar
		is_instantiable:yesno is_final:yesno ordering_form:varchar ordering_category:varchar ordering_routine_catalog
		ordering_routine_schema ordering_routine_name reference_type:varchar data_type:varchar character_maximum_length:int4
		character_octet_length:int4 character_set_catalog character_set_schema character_set_name collation_catalog collation_schema
		collation_name numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4 datetime_precision:int4
		interval_type:varchar interval_precision:int4 source_dtd_identifier ref_dtd_identifier`, append(relationName("user_defined_type", self[relation]),
		fixed[relation]("user_defined_type_category", sqltype.Varchar, "STRUCTURED"), fixed[relation]("is_instantiable", yesOrNo, "YES"))...)})

	fields := func(s *Source, objects []catalog.Object) []attribute {
		return liveAttributes(s, composites(s, objects))
	}
	define(view[attribute]{oid: 13366, name: "attributes", rows: fields, keys: []string{"udt_name"}, columns: layout(`
		udt_catalog udt_schema udt_name attribute_name ordinal_position:int4 attribute_default:varchar is_nullable:yesno
		data_type:varchar character_maximum_length:int4 character_octet_length:int4 character_set_catalog character_set_schema
		character_set_name collation_catalog collation_schema collation_name numeric_precision:int4 numeric_precision_radix:int4
		numeric_scale:int4 datetime_precision:int4 interval_type:varchar interval_precision:int4 attribute_udt_catalog
		attribute_udt_schema attribute_udt_name scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier
		is_derived_reference_attribute:yesno`, slices.Concat(
		// The first of two columns with one name counts.
		relationName("udt", func(a attribute) relation { return a.table }),
		typeNames("attribute_udt", func(_ *Source, a attribute) sqltype.Type { return a.Type }),
		[]column[attribute]{
			identifier("attribute_name", func(_ *Source, a attribute) string { return a.Name }),
			number("ordinal_position", sqltype.Int4, func(a attribute) int { return a.id + 1 }),
			optional("is_nullable", yesOrNo, isNullable),
			characters("data_type", func(a attribute) string { return dataType(a.Type) }),
			identifier("dtd_identifier", func(_ *Source, a attribute) string { return strconv.Itoa(a.id + 1) }),
			no[attribute]("is_derived_reference_attribute"),
		},
		typeFacets(func(a attribute) sqltype.Type { return a.Type }))...)})
}

// descriptor is a place where an object names a type, such as a column or a parameter.
type descriptor struct {
	schema     catalog.OID
	name, kind string
	// place tells it from the object's others.
	place int
	t     sqltype.Type
}

func descriptors(s *Source, objects []catalog.Object) (rows []descriptor) {
	for _, a := range slices.Concat(liveAttributes(s, ofKind(catalog.CompositeType)(s, objects)), standardColumns(s, objects)) {
		kind := choose(a.table.Kind == catalog.CompositeType, "USER-DEFINED TYPE", "TABLE")
		rows = append(rows, descriptor{a.table.Namespace, a.table.Name, kind, a.id + 1, a.Type})
	}
	for _, d := range domains(s, objects) {
		rows = append(rows, descriptor{d.Namespace, d.Name, "DOMAIN", 1, d.Over})
	}
	for _, r := range routines(s, objects) {
		schema, name := r.specificName()
		if !r.Procedure {
			rows = append(rows, descriptor{schema, name, "ROUTINE", 0, r.Result})
		}
		for i, p := range r.Params {
			rows = append(rows, descriptor{schema, name, "ROUTINE", i + 1, p.Type})
		}
	}
	return rows
}

func defineDescriptors() {
	object := append(fullName("object", func(_ *Source, d descriptor) (catalog.OID, string) { return d.schema, d.name }),
		characters("object_type", func(d descriptor) string { return d.kind }))
	place := func(name, prefix string) column[descriptor] {
		return identifier(name, func(_ *Source, d descriptor) string { return prefix + strconv.Itoa(d.place) })
	}
	define(view[descriptor]{oid: 13608, name: "data_type_privileges", rows: descriptors, columns: append(slices.Clip(object), place("dtd_identifier", ""))})
	arrays := func(s *Source, objects []catalog.Object) []descriptor {
		return slices.DeleteFunc(descriptors(s, objects), func(d descriptor) bool { return !isArray(d.t) })
	}
	define(view[descriptor]{oid: 13613, name: "element_types", rows: arrays, columns: layout(`
		object_catalog object_schema object_name object_type:varchar collection_type_identifier data_type:varchar
		character_maximum_length:int4 character_octet_length:int4 character_set_catalog character_set_schema character_set_name
		collation_catalog collation_schema collation_name numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4
		datetime_precision:int4 interval_type:varchar interval_precision:int4 udt_catalog udt_schema udt_name scope_catalog
		scope_schema scope_name maximum_cardinality:int4 dtd_identifier`, slices.Concat(object,
		typeNames("udt", func(_ *Source, d descriptor) sqltype.Type { return d.t.Elem() }),
		fullName("collation", func(_ *Source, d descriptor) (catalog.OID, string) { return catalog.SystemSchema, collationName(d.t) }),
		[]column[descriptor]{
			place("collection_type_identifier", ""), place("dtd_identifier", "a"),
			characters("data_type", func(d descriptor) string { return dataType(d.t.Elem()) }),
		})...)})
}
