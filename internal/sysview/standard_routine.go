package sysview

import (
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// blankFacets lists the columns about a type that are NULL for a parameter or a result,
// which have no modifier.
const blankFacets = ` character_maximum_length:int4 character_octet_length:int4 character_set_catalog character_set_schema
	character_set_name collation_catalog collation_schema collation_name numeric_precision:int4 numeric_precision_radix:int4
	numeric_scale:int4 datetime_precision:int4 interval_type:varchar interval_precision:int4 `

// longestName is in bytes.
const longestName = 63

// specificName tells overloads apart.
func (r routine) specificName() (schema catalog.OID, name string) {
	suffix := "_" + strconv.FormatUint(uint64(r.OID), 10)
	return r.Namespace, strings.ToValidUTF8(r.Name[:min(len(r.Name), longestName-len(suffix))], "") + suffix
}

// returned gives no type for a procedure.
func (r routine) returned() sqltype.Type { return choose(r.Procedure, sqltype.Type{}, r.Result) }

func defineStandardRoutines() {
	define(view[routine]{oid: 13497, name: "routines", rows: routines, keys: []string{"routine_name"}, columns: layout(`
		specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name routine_type
		module_catalog module_schema module_name udt_catalog udt_schema udt_name data_type`+blankFacets+`
		type_udt_catalog type_udt_schema type_udt_name scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier
		routine_body routine_definition external_name:varchar external_language parameter_style is_deterministic sql_data_access
		is_null_call sql_path:varchar schema_level_routine max_dynamic_result_sets is_user_defined_cast:yesno
		is_implicitly_invocable:yesno security_type to_sql_specific_catalog to_sql_specific_schema to_sql_specific_name as_locator
		created:time_stamp last_altered:time_stamp new_savepoint_level:yesno is_udt_dependent result_cast_from_data_type:varchar
		result_cast_as_locator:yesno result_cast_char_max_length:int4 result_cast_char_octet_length:int4 result_cast_char_set_catalog
		result_cast_char_set_schema result_cast_char_set_name result_cast_collation_catalog result_cast_collation_schema
		result_cast_collation_name result_cast_numeric_precision:int4 result_cast_numeric_precision_radix:int4
		result_cast_numeric_scale:int4 result_cast_datetime_precision:int4 result_cast_interval_type:varchar
		result_cast_interval_precision:int4 result_cast_type_udt_catalog result_cast_type_udt_schema result_cast_type_udt_name
		result_cast_scope_catalog result_cast_scope_schema result_cast_scope_name result_cast_maximum_cardinality:int4
		result_cast_dtd_identifier`, slices.Concat(
		fullName("specific", func(_ *Source, r routine) (catalog.OID, string) { return r.specificName() }),
		fullName("routine", func(_ *Source, r routine) (catalog.OID, string) { return r.Namespace, r.Name }),
		typeNames("type_udt", func(_ *Source, r routine) sqltype.Type { return r.returned() }),
		[]column[routine]{
			characters("routine_type", func(r routine) string { return choose(r.kind() == 'f' || r.Procedure, strings.ToUpper(r.Kind()), "") }),
			characters("data_type", func(r routine) string { return dataType(r.returned()) }),
			optional("dtd_identifier", systype.Name, func(_ *Source, r routine) string { return choose(r.Procedure, "", "0") }),
			characters("routine_body", func(r routine) string { return choose(r.language() == sqlLanguage, "SQL", "EXTERNAL") }),
			forOwner(cheap("routine_definition", sqltype.Varchar, func(_ *Source, r routine, out *vector.Vector) { out.AppendString(r.source()) }), routine.holding),
			characters("external_language", func(r routine) string { return strings.ToUpper(r.language().name) }),
			fixed[routine]("parameter_style", sqltype.Varchar, "GENERAL"),
			yesNo("is_deterministic", func(r routine) bool { return r.Volatility == catalog.Immutable }),
			fixed[routine]("sql_data_access", sqltype.Varchar, "MODIFIES"),
			optional("is_null_call", yesOrNo, func(_ *Source, r routine) string { return choose(r.Procedure, "", choose(r.Strict, "YES", "NO")) }),
			fixed[routine]("schema_level_routine", yesOrNo, "YES"),
			fixed[routine]("max_dynamic_result_sets", sqltype.Int4, "0"),
			characters("security_type", func(r routine) string { return choose(r.SecurityDefiner, "DEFINER", "INVOKER") }),
			no[routine]("as_locator"), no[routine]("is_udt_dependent"),
		})...)})

	define(view[parameter]{oid: 13454, name: "parameters", rows: parameters, columns: layout(`specific_catalog specific_schema specific_name
		ordinal_position parameter_mode is_result as_locator parameter_name data_type`+blankFacets+`udt_catalog udt_schema udt_name
		scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier parameter_default`, slices.Concat(
		fullName("specific", func(_ *Source, p parameter) (catalog.OID, string) { return p.of.specificName() }),
		typeNames("udt", func(_ *Source, p parameter) sqltype.Type { return p.Type }),
		[]column[parameter]{
			number("ordinal_position", sqltype.Int4, func(p parameter) int { return p.position }),
			characters("parameter_mode", func(p parameter) string { return choose(p.IsInput(), "IN", "") + choose(p.IsOutput(), "OUT", "") }),
			no[parameter]("is_result"), no[parameter]("as_locator"),
			optional("parameter_name", systype.Name, func(_ *Source, p parameter) string { return p.Name }),
			characters("data_type", func(p parameter) string { return dataType(p.Type) }),
			identifier("dtd_identifier", func(_ *Source, p parameter) string { return strconv.Itoa(p.position) }),
			definitionText("parameter_default", sqltype.Varchar, func(s speller, p parameter) (string, error) { return s.paramDefault(p.Param) }),
		})...)})
}

type parameter struct {
	catalog.Param
	of       routine
	position int
}

func parameters(s *Source, objects []catalog.Object) (rows []parameter) {
	for _, r := range routines(s, objects) {
		for i, p := range r.Params {
			rows = append(rows, parameter{p, r, i + 1})
		}
	}
	return rows
}
