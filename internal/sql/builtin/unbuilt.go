package builtin

import "strings"

// Unbuilt reports whether PostgreSQL has a function of this name that Barge
// lacks, in all or some of its forms.
func Unbuilt(name string) bool {
	for prefix := range strings.FieldsSeq(unbuiltPrefixes) {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return listed(unbuiltFunctions, name)
}

func listed(list, name string) bool {
	for word := range strings.FieldsSeq(list) {
		if word == name {
			return true
		}
	}
	return false
}

const unbuiltPrefixes = `json_ jsonb_ array_ pg_stat_ pg_get_ pg_advisory_ pg_try_advisory_ pg_ls_ pg_current_
pg_replication_ pg_logical_ pg_partition_ pg_snapshot_ txid_ ts_ lo_ inet_ range_ enum_ uuid_extract_`

const unbuiltFunctions = `
row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
mode percentile_cont percentile_disc xmlagg xpath xpath_exists xmlcomment query_to_xml table_to_xml
unnest cardinality generate_subscripts string_to_array trim_array parse_ident
regexp_match regexp_matches regexp_split_to_array to_json to_jsonb row_to_json
to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery setweight
gen_random_uuid uuidv4 uuidv7 setseed
to_char to_date to_number to_timestamp to_ascii make_time timeofday overlaps
normalize is_normalized unistr unicode_version unicode_assigned convert
int4range int8range numrange daterange tsrange tstzrange isempty lower_inc upper_inc lower_inf upper_inf
host masklen netmask network broadcast point box circle polygon area
obj_description col_description shobj_description to_regproc to_regprocedure to_regrole
to_regtypemod current_query system_user
has_table_privilege has_column_privilege has_any_column_privilege has_schema_privilege has_database_privilege
has_function_privilege has_sequence_privilege has_type_privilege pg_has_role
pg_type_is_visible pg_function_is_visible pg_my_temp_schema pg_is_other_temp_schema
pg_database_size pg_tablespace_size pg_relation_filenode pg_relation_filepath pg_column_toast_chunk_id
pg_cancel_backend pg_terminate_backend pg_blocking_pids pg_reload_conf pg_postmaster_start_time pg_conf_load_time
pg_switch_wal pg_wal_lsn_diff pg_backup_start pg_backup_stop pg_export_snapshot pg_notify pg_listening_channels
pg_read_file pg_read_binary_file pg_input_is_valid pg_input_error_info pg_encoding_to_char pg_char_to_encoding
pg_visibility_map_summary pg_collation_for pg_trigger_depth pg_describe_object pg_options_to_table pg_xact_status`

const unbuiltTypes = `time timetz json jsonb jsonpath uuid xml money inet cidr macaddr macaddr8 bit varbit
point line lseg box path polygon circle tsvector tsquery int4range int8range numrange daterange tsrange tstzrange
xid8 cid pg_lsn record cstring regproc regprocedure regrole regoper regoperator regconfig`
