package builtin

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/chars"
)

// Unbuilt reports whether PostgreSQL has a function of this name that Barge lacks. The
// lists never hide one that is built, whose wrong calls must fail as in PostgreSQL.
func Unbuilt(name string) bool {
	if len(Functions(name)) > 0 {
		return chars.HasWord(partlyBuilt, name)
	}
	return slices.ContainsFunc(strings.Fields(unbuiltPrefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) }) ||
		slices.ContainsFunc(unbuiltFunctions, func(family string) bool { return chars.HasWord(family, name) })
}

// partlyBuilt has the functions that lack some of their forms.
const partlyBuilt = "to_ascii"

const unbuiltPrefixes = `jsonb_path_ pg_control_ pg_event_trigger_ pg_logical_ pg_ls_ pg_replication_ pg_snapshot_ pg_stat_
	pg_ts_ pg_wal_ txid_snapshot_`

// unbuiltFunctions leaves out those that exist only to implement an operator, a type or an index.
var unbuiltFunctions = []string{
	// Text search.
	`array_to_tsvector get_current_ts_config json_to_tsvector jsonb_to_tsvector numnode phraseto_tsquery plainto_tsquery querytree
	setweight strip to_tsquery to_tsvector ts_debug ts_delete ts_filter ts_headline ts_lexize ts_parse ts_rank ts_rank_cd
	ts_rewrite ts_stat ts_token_type tsquery_phrase tsvector_update_trigger tsvector_update_trigger_column websearch_to_tsquery`,
	// XML.
	`cursor_to_xml cursor_to_xmlschema database_to_xml database_to_xml_and_xmlschema database_to_xmlschema query_to_xml
	query_to_xml_and_xmlschema query_to_xmlschema schema_to_xml schema_to_xml_and_xmlschema schema_to_xmlschema table_to_xml
	table_to_xml_and_xmlschema table_to_xmlschema xml xml_is_well_formed xml_is_well_formed_content xml_is_well_formed_document
	xmlagg xmlcomment xmlexists xmltext xmlvalidate xpath xpath_exists`,
	// Ranges.
	`datemultirange daterange int4multirange int4range int8multirange int8range isempty lower_inc lower_inf multirange
	nummultirange numrange range_agg range_intersect_agg range_merge tsmultirange tsrange tstzmultirange tstzrange upper_inc
	upper_inf`,
	// Geometry.
	`area bound_box box center circle diagonal diameter height isclosed ishorizontal isopen isparallel isperp isvertical line lseg
	npoints path pclose point polygon popen radius slope width`,
	// Large objects.
	`lo_close lo_creat lo_create lo_export lo_from_bytea lo_get lo_import lo_lseek lo_lseek64 lo_open lo_put lo_tell lo_tell64
	lo_truncate lo_truncate64 lo_unlink loread lowrite`,
	// Privileges.
	// The server and its catalogs.
	`gin_clean_pending_list mxid_age pg_available_wal_summaries pg_backup_start pg_backup_stop pg_clear_attribute_stats
	pg_clear_relation_stats pg_collation_actual_version pg_column_toast_chunk_id pg_conf_load_time
	pg_copy_logical_replication_slot pg_copy_physical_replication_slot pg_create_logical_replication_slot
	pg_create_physical_replication_slot pg_create_restore_point pg_current_logfile pg_current_snapshot pg_current_wal_flush_lsn
	pg_current_wal_insert_lsn pg_current_wal_lsn pg_current_xact_id pg_current_xact_id_if_assigned pg_cursor
	pg_database_collation_actual_version pg_drop_replication_slot pg_encoding_max_length pg_extension_config_dump
	pg_extension_update_paths pg_filenode_relation pg_get_aios pg_get_backend_memory_contexts pg_get_catalog_foreign_keys
	pg_get_loaded_modules pg_get_multixact_members pg_get_object_address pg_get_publication_tables pg_get_replication_slots
	pg_get_shmem_allocations pg_get_shmem_allocations_numa pg_get_wait_events pg_get_wal_replay_pause_state
	pg_get_wal_resource_managers pg_get_wal_summarizer_state pg_hba_file_rules pg_ident_file_mappings
	pg_identify_object_as_address pg_import_system_collations pg_indexam_progress_phasename pg_is_wal_replay_paused
	pg_jit_available pg_last_committed_xact pg_last_wal_receive_lsn pg_last_wal_replay_lsn pg_last_xact_replay_timestamp
	pg_lock_status pg_log_backend_memory_contexts pg_log_standby_snapshot pg_mcv_list_items pg_numa_available
	pg_prepared_statement pg_prepared_xact pg_promote pg_read_binary_file pg_read_file pg_relation_filepath pg_reload_conf
	pg_restore_attribute_stats pg_restore_relation_stats pg_rotate_logfile pg_sequence_parameters pg_settings_get_flags
	pg_show_all_file_settings pg_show_all_settings pg_show_replication_origin_status pg_split_walfile_name pg_switch_wal
	pg_sync_replication_slots pg_tablespace_databases pg_timezone_abbrevs_abbrevs pg_timezone_abbrevs_zone pg_visible_in_snapshot
	pg_walfile_name pg_walfile_name_offset pg_xact_commit_timestamp pg_xact_commit_timestamp_origin pg_xact_status system_user
	txid_current_snapshot txid_status txid_visible_in_snapshot`,
	// The rest.
	`cash_words hashint4 hashint8 icu_unicode_version jsonb_hash jsonb_hash_extended macaddr8_set7bit
	suppress_redundant_updates_trigger`,
}
