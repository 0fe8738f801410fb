package sysview

// uncounted has the views of statistics that Barge does not keep.
var uncounted = []outline{
	{12151, "pg_stat_xact_all_tables", `relid:oid schemaname relname seq_scan:int8 seq_tup_read:int8 idx_scan:int8
		idx_tup_fetch:int8 n_tup_ins:int8 n_tup_upd:int8 n_tup_del:int8 n_tup_hot_upd:int8 n_tup_newpage_upd:int8`},
	{12161, "pg_stat_xact_sys_tables", `relid:oid schemaname relname seq_scan:int8 seq_tup_read:int8 idx_scan:int8
		idx_tup_fetch:int8 n_tup_ins:int8 n_tup_upd:int8 n_tup_del:int8 n_tup_hot_upd:int8 n_tup_newpage_upd:int8`},
	{12170, "pg_stat_xact_user_tables", `relid:oid schemaname relname seq_scan:int8 seq_tup_read:int8 idx_scan:int8
		idx_tup_fetch:int8 n_tup_ins:int8 n_tup_upd:int8 n_tup_del:int8 n_tup_hot_upd:int8 n_tup_newpage_upd:int8`},
	{12279, "pg_stat_user_functions", `funcid:oid schemaname funcname calls:int8 total_time:float8 self_time:float8`},
	{12284, "pg_stat_xact_user_functions", `funcid:oid schemaname funcname calls:int8 total_time:float8 self_time:float8`},
	{12301, "pg_stat_io", `backend_type:text object:text context:text reads:int8 read_bytes:numeric read_time:float8 writes:int8
		write_bytes:numeric write_time:float8 writebacks:int8 writeback_time:float8 extends:int8 extend_bytes:numeric
		extend_time:float8 hits:int8 evictions:int8 reuses:int8 fsyncs:int8 fsync_time:float8 stats_reset:timestamptz`},
	{12309, "pg_stat_progress_analyze", `pid:int4 datid:oid datname relid:oid phase:text sample_blks_total:int8
		sample_blks_scanned:int8 ext_stats_total:int8 ext_stats_computed:int8 child_tables_total:int8 child_tables_done:int8
		current_child_table_relid:oid delay_time:float8`},
	{12314, "pg_stat_progress_vacuum", `pid:int4 datid:oid datname relid:oid phase:text heap_blks_total:int8
		heap_blks_scanned:int8 heap_blks_vacuumed:int8 index_vacuum_count:int8 max_dead_tuple_bytes:int8 dead_tuple_bytes:int8
		num_dead_item_ids:int8 indexes_total:int8 indexes_processed:int8 delay_time:float8`},
	{12319, "pg_stat_progress_cluster", `pid:int4 datid:oid datname relid:oid command:text phase:text cluster_index_relid:oid
		heap_tuples_scanned:int8 heap_tuples_written:int8 heap_blks_total:int8 heap_blks_scanned:int8 index_rebuild_count:int8`},
	{12324, "pg_stat_progress_create_index", `pid:int4 datid:oid datname relid:oid index_relid:oid command:text phase:text
		lockers_total:int8 lockers_done:int8 current_locker_pid:int8 blocks_total:int8 blocks_done:int8 tuples_total:int8
		tuples_done:int8 partitions_total:int8 partitions_done:int8`},
	{12329, "pg_stat_progress_basebackup", `pid:int4 phase:text backup_total:int8 backup_streamed:int8 tablespaces_total:int8
		tablespaces_streamed:int8`},
}

// uncountedTotals has those that always have one row, which is all NULL.
var uncountedTotals = []outline{
	{12244, "pg_stat_recovery_prefetch", `stats_reset:timestamptz prefetch:int8 hit:int8 skip_init:int8 skip_new:int8
		skip_fpw:int8 skip_rep:int8 wal_distance:int4 block_distance:int4 io_depth:int4`},
	{12289, "pg_stat_archiver", `archived_count:int8 last_archived_wal:text last_archived_time:timestamptz failed_count:int8
		last_failed_wal:text last_failed_time:timestamptz stats_reset:timestamptz`},
	{12293, "pg_stat_bgwriter", `buffers_clean:int8 maxwritten_clean:int8 buffers_alloc:int8 stats_reset:timestamptz`},
	{12297, "pg_stat_checkpointer", `num_timed:int8 num_requested:int8 num_done:int8 restartpoints_timed:int8
		restartpoints_req:int8 restartpoints_done:int8 write_time:float8 sync_time:float8 buffers_written:int8 slru_written:int8
		stats_reset:timestamptz`},
	{12305, "pg_stat_wal", `wal_records:int8 wal_fpi:int8 wal_bytes:numeric wal_buffers_full:int8 stats_reset:timestamptz`},
}

func defineUncounted() {
	for _, o := range uncounted {
		o.define(none)
	}
	for _, o := range uncountedTotals {
		o.define(single)
	}
}
