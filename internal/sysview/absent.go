package sysview

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// An outline is a relation with no computed column. They are listed as layout wants them.
type outline struct {
	oid           catalog.OID
	name, columns string
}

func (o outline) define(rows func(*Source) []unit) {
	define(view[unit]{oid: o.oid, name: o.name, own: rows, columns: layout[unit](o.columns)})
}

func none(*Source) []unit { return nil }

// absent has the catalogs of features that Barge lacks, which clients join all the same.
var absent = []outline{
	{1417, "pg_foreign_server", `oid:oid srvname srvowner:oid srvfdw:oid srvtype:text srvversion:text srvacl:_aclitem srvoptions:_text`},
	{1418, "pg_user_mapping", `oid:oid umuser:oid umserver:oid umoptions:_text`},
	{2328, "pg_foreign_data_wrapper", `oid:oid fdwname fdwowner:oid fdwhandler:oid fdwvalidator:oid fdwacl:_aclitem fdwoptions:_text`},
	{2607, "pg_conversion", `oid:oid conname connamespace:oid conowner:oid conforencoding:int4 contoencoding:int4 conproc:regproc
		condefault:bool`},
	{2611, "pg_inherits", `inhrelid:oid inhparent:oid inhseqno:int4 inhdetachpending:bool`},
	{2613, "pg_largeobject", `loid:oid pageno:int4 data:bytea`},
	{2995, "pg_largeobject_metadata", `oid:oid lomowner:oid lomacl:_aclitem`},
	{3118, "pg_foreign_table", `ftrelid:oid ftserver:oid ftoptions:_text`},
	{3256, "pg_policy", `oid:oid polname polrelid:oid polcmd:char polpermissive:bool polroles:_oid polqual:pg_node_tree polwithcheck:pg_node_tree`},
	{3350, "pg_partitioned_table", `partrelid:oid partstrat:char partnatts:int2 partdefid:oid partattrs:int2vector partclass:oidvector
		partcollation:oidvector partexprs:pg_node_tree`},
	{3381, "pg_statistic_ext", `oid:oid stxrelid:oid stxname stxnamespace:oid stxowner:oid stxkeys:int2vector stxstattarget:int2
		stxkind:_char stxexprs:pg_node_tree`},
	{3466, "pg_event_trigger", `oid:oid evtname evtevent evtowner:oid evtfoid:oid evtenabled:char evttags:_text`},
	{3541, "pg_range", `rngtypid:oid rngsubtype:oid rngmultitypid:oid rngcollation:oid rngsubopc:oid rngcanonical:regproc
		rngsubdiff:regproc`},
	{3576, "pg_transform", `oid:oid trftype:oid trflang:oid trffromsql:regproc trftosql:regproc`},
	{3592, "pg_shseclabel", `objoid:oid classoid:oid provider:text label:text`},
	{3596, "pg_seclabel", `objoid:oid classoid:oid objsubid:int4 provider:text label:text`},
	{3600, "pg_ts_dict", `oid:oid dictname dictnamespace:oid dictowner:oid dicttemplate:oid dictinitoption:text`},
	{3601, "pg_ts_parser", `oid:oid prsname prsnamespace:oid prsstart:regproc prstoken:regproc prsend:regproc prsheadline:regproc
		prslextype:regproc`},
	{3602, "pg_ts_config", `oid:oid cfgname cfgnamespace:oid cfgowner:oid cfgparser:oid`},
	{3603, "pg_ts_config_map", `mapcfg:oid maptokentype:int4 mapseqno:int4 mapdict:oid`},
	{3764, "pg_ts_template", `oid:oid tmplname tmplnamespace:oid tmplinit:regproc tmpllexize:regproc`},
	{6100, "pg_subscription", `oid:oid subdbid:oid subskiplsn:pg_lsn subname subowner:oid subenabled:bool subbinary:bool substream:char
		subtwophasestate:char subdisableonerr:bool subpasswordrequired:bool subrunasowner:bool subfailover:bool subconninfo:text subslotname
		subsynccommit:text subpublications:_text suborigin:text`},
	{6102, "pg_subscription_rel", `srsubid:oid srrelid:oid srsubstate:char srsublsn:pg_lsn`},
	{6104, "pg_publication", `oid:oid pubname pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool pubdelete:bool
		pubtruncate:bool pubviaroot:bool pubgencols:char`},
	{6106, "pg_publication_rel", `oid:oid prpubid:oid prrelid:oid prqual:pg_node_tree prattrs:int2vector`},
	{6237, "pg_publication_namespace", `oid:oid pnpubid:oid pnnspid:oid`},
	{6243, "pg_parameter_acl", `oid:oid parname:text paracl:_aclitem`},
	{12018, "pg_policies", `schemaname tablename policyname permissive:text roles:_name cmd:text qual:text with_check:text`},
	{12023, "pg_rules", `schemaname tablename rulename definition:text`},
	{12068, "pg_publication_tables", `pubname schemaname tablename attnames:_name rowfilter:text`},
	{12090, "pg_prepared_xacts", `transaction:xid gid:text prepared:timestamptz owner database`},
	{12099, "pg_seclabels", `objoid:oid classoid:oid objsubid:int4 objtype:text objnamespace:oid objname:text provider:text
		label:text`},
	{12261, "pg_replication_slots", `slot_name plugin slot_type:text datoid:oid database temporary:bool active:bool active_pid:int4
		xmin:xid catalog_xmin:xid restart_lsn:pg_lsn confirmed_flush_lsn:pg_lsn wal_status:text safe_wal_size:int8 two_phase:bool
		two_phase_at:pg_lsn inactive_since:timestamptz conflicting:bool invalidation_reason:text failover:bool synced:bool`},
	{2603, "pg_amproc", `oid:oid amprocfamily:oid amproclefttype:oid amprocrighttype:oid amprocnum:int2 amproc:regproc`},
	{3429, "pg_statistic_ext_data", `stxoid:oid stxdinherit:bool stxdndistinct:pg_ndistinct stxddependencies:pg_dependencies
		stxdmcv:pg_mcv_list stxdexpr:_pg_statistic`},
	{6000, "pg_replication_origin", `roident:oid roname:text`},
	{12058, "pg_stats_ext", `schemaname tablename statistics_schemaname statistics_name statistics_owner attnames:_name
		exprs:_text kinds:_char inherited:bool n_distinct:pg_ndistinct dependencies:pg_dependencies most_common_vals:_text
		most_common_val_nulls:_bool most_common_freqs:_float8 most_common_base_freqs:_float8`},
	{12063, "pg_stats_ext_exprs", `schemaname tablename statistics_schemaname statistics_name statistics_owner expr:text
		inherited:bool null_frac:float4 avg_width:int4 n_distinct:float4 most_common_vals:anyarray most_common_freqs:_float4
		histogram_bounds:anyarray correlation:float4 most_common_elems:anyarray most_common_elem_freqs:_float4
		elem_count_histogram:_float4`},
	{12110, "pg_file_settings", `sourcefile:text sourceline:int4 seqno:int4 name:text setting:text applied:bool error:text`},
	{12114, "pg_hba_file_rules", `rule_number:int4 file_name:text line_number:int4 type:text database:_text user_name:_text
		address:text netmask:text auth_method:text options:_text error:text`},
	{12118, "pg_ident_file_mappings", `map_number:int4 file_name:text line_number:int4 map_name:text sys_name:text
		pg_username:text error:text`},
	{12134, "pg_shmem_allocations", `name:text off:int8 size:int8 allocated_size:int8`},
	{12138, "pg_shmem_allocations_numa", `name:text numa_node:int4 size:int8`},
	{12142, "pg_backend_memory_contexts", `name:text ident:text type:text level:int4 path:_int4 total_bytes:int8
		total_nblocks:int8 free_bytes:int8 free_chunks:int8 used_bytes:int8`},
	{12231, "pg_stat_replication", `pid:int4 usesysid:oid usename application_name:text client_addr:inet client_hostname:text
		client_port:int4 backend_start:timestamptz backend_xmin:xid state:text sent_lsn:pg_lsn write_lsn:pg_lsn flush_lsn:pg_lsn
		replay_lsn:pg_lsn write_lag:interval flush_lag:interval replay_lag:interval sync_priority:int4 sync_state:text
		reply_time:timestamptz`},
	{12236, "pg_stat_slru", `name:text blks_zeroed:int8 blks_hit:int8 blks_read:int8 blks_written:int8 blks_exists:int8
		flushes:int8 truncates:int8 stats_reset:timestamptz`},
	{12240, "pg_stat_wal_receiver", `pid:int4 status:text receive_start_lsn:pg_lsn receive_start_tli:int4 written_lsn:pg_lsn
		flushed_lsn:pg_lsn received_tli:int4 last_msg_send_time:timestamptz last_msg_receipt_time:timestamptz latest_end_lsn:pg_lsn
		latest_end_time:timestamptz slot_name:text sender_host:text sender_port:int4 conninfo:text`},
	{12248, "pg_stat_subscription", `subid:oid subname worker_type:text pid:int4 leader_pid:int4 relid:oid received_lsn:pg_lsn
		last_msg_send_time:timestamptz last_msg_receipt_time:timestamptz latest_end_lsn:pg_lsn latest_end_time:timestamptz`},
	{12266, "pg_stat_replication_slots", `slot_name:text spill_txns:int8 spill_count:int8 spill_bytes:int8 stream_txns:int8
		stream_count:int8 stream_bytes:int8 total_txns:int8 total_bytes:int8 stats_reset:timestamptz`},
	{12338, "pg_user_mappings", `umid:oid srvid:oid srvname umuser:oid usename umoptions:_text`},
	{12343, "pg_replication_origin_status", `local_id:oid external_id:text remote_lsn:pg_lsn local_lsn:pg_lsn`},
	{12347, "pg_stat_subscription_stats", `subid:oid subname apply_error_count:int8 sync_error_count:int8 confl_insert_exists:int8
		confl_update_origin_differs:int8 confl_update_exists:int8 confl_update_missing:int8 confl_delete_origin_differs:int8
		confl_delete_missing:int8 confl_multiple_unique_conflicts:int8 stats_reset:timestamptz`},
	{12355, "pg_aios", `pid:int4 io_id:int4 io_generation:int8 state:text operation:text off:int8 length:int8 target:text
		handle_data_len:int2 raw_result:int4 result:text target_desc:text f_sync:bool f_localmem:bool f_buffered:bool`},
	{13511, "sql_features", `feature_id:varchar feature_name:varchar sub_feature_id:varchar sub_feature_name:varchar
		is_supported:yesno is_verified_by:varchar comments:varchar`},
	{13521, "sql_parts", `feature_id:varchar feature_name:varchar is_supported:yesno is_verified_by:varchar comments:varchar`},
	{13550, "transforms", `udt_catalog udt_schema udt_name specific_catalog specific_schema specific_name group_name
		transform_type:varchar`},
	{13618, "_pg_foreign_table_columns", `nspname:name relname:name attname:name attfdwoptions:_text`},
	{13623, "column_options", `table_catalog table_schema table_name column_name option_name option_value:varchar`},
	{13627, "_pg_foreign_data_wrappers", `oid:oid fdwowner:oid fdwoptions:_text foreign_data_wrapper_catalog
		foreign_data_wrapper_name authorization_identifier foreign_data_wrapper_language:varchar`},
	{13631, "foreign_data_wrapper_options", `foreign_data_wrapper_catalog foreign_data_wrapper_name option_name
		option_value:varchar`},
	{13635, "foreign_data_wrappers", `foreign_data_wrapper_catalog foreign_data_wrapper_name authorization_identifier
		library_name:varchar foreign_data_wrapper_language:varchar`},
	{13639, "_pg_foreign_servers", `oid:oid srvoptions:_text foreign_server_catalog foreign_server_name
		foreign_data_wrapper_catalog foreign_data_wrapper_name foreign_server_type:varchar foreign_server_version:varchar
		authorization_identifier`},
	{13643, "foreign_server_options", `foreign_server_catalog foreign_server_name option_name option_value:varchar`},
	{13647, "foreign_servers", `foreign_server_catalog foreign_server_name foreign_data_wrapper_catalog foreign_data_wrapper_name
		foreign_server_type:varchar foreign_server_version:varchar authorization_identifier`},
	{13651, "_pg_foreign_tables", `foreign_table_catalog foreign_table_schema foreign_table_name ftoptions:_text
		foreign_server_catalog foreign_server_name authorization_identifier`},
	{13656, "foreign_table_options", `foreign_table_catalog foreign_table_schema foreign_table_name option_name
		option_value:varchar`},
	{13660, "foreign_tables", `foreign_table_catalog foreign_table_schema foreign_table_name foreign_server_catalog
		foreign_server_name`},
	{13664, "_pg_user_mappings", `oid:oid umoptions:_text umuser:oid authorization_identifier foreign_server_catalog
		foreign_server_name srvowner`},
	{13669, "user_mapping_options", `authorization_identifier foreign_server_catalog foreign_server_name option_name
		option_value:varchar`},
	{13674, "user_mappings", `authorization_identifier foreign_server_catalog foreign_server_name`},
}

func defineAbsent() {
	for _, o := range absent {
		o.define(none)
	}
	// Nothing is a partition, or has a partition key or extended statistics.
	nothing := func(call) (string, error) { return "", nil }
	for _, name := range []string{"pg_get_partkeydef", "pg_get_partition_constraintdef", "pg_get_statisticsobjdef", "pg_get_statisticsobjdef_columns"} {
		provideText(name, 1, nothing, systype.Oid)
	}
	provideText("pg_get_statisticsobjdef_expressions", 1, nothing, systype.Oid).returning(systype.TextArray)
	for _, kind := range []string{"statistics_obj", "conversion", "ts_config", "ts_dict", "ts_parser", "ts_template"} {
		provideTest("pg_"+kind+"_is_visible", systype.Oid, func(*Source, catalog.OID) (yes, known bool) { return false, false })
	}
	provideWord("pg_partition_root", systype.Regclass, func(call) (int64, bool, error) { return 0, false, nil }, systype.Regclass)
	provideSet("pg_partition_ancestors", systype.Regclass, func(call, *vector.Vector) error { return nil }, systype.Regclass)
	provideRows("pg_partition_tree", []sqltype.Type{systype.Regclass}, func(call) ([]unit, error) { return nil, nil },
		layout[unit]("relid:regclass parentrelid:regclass isleaf:bool level:int4")...)
}
