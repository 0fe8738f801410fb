-- session
-- PostgreSQL publishes a session's counts when it is next idle, if it is told to.
CREATE TABLE parent (id int PRIMARY KEY, v int) WITH (autovacuum_enabled = off);
--> CREATE TABLE
CREATE TABLE child (parent int REFERENCES parent, note text) WITH (autovacuum_enabled = off);
--> CREATE TABLE
CREATE VIEW counts AS SELECT relname, seq_scan, seq_tup_read, idx_scan, idx_tup_fetch, n_tup_ins, n_tup_upd, n_tup_del, n_live_tup
  FROM pg_stat_user_tables ORDER BY 1;
--> CREATE VIEW
SELECT pg_stat_force_next_flush();
--> [pg_stat_force_next_flush void]
-->
SELECT pg_stat_reset();
--> [pg_stat_reset void]
-->
SELECT * FROM counts;
--> [relname name, seq_scan bigint, seq_tup_read bigint, idx_scan bigint, idx_tup_fetch bigint, n_tup_ins bigint, n_tup_upd bigint, n_tup_del bigint, n_live_tup bigint]
--> child|0|0|NULL|NULL|0|0|0|0
--> parent|0|0|0|0|0|0|0|0
SELECT last_seq_scan, last_idx_scan, last_vacuum, last_autoanalyze, vacuum_count, total_vacuum_time FROM pg_stat_user_tables WHERE relname = 'parent';
--> [last_seq_scan timestamp with time zone, last_idx_scan timestamp with time zone, last_vacuum timestamp with time zone, last_autoanalyze timestamp with time zone, vacuum_count bigint, total_vacuum_time double precision]
--> NULL|NULL|NULL|NULL|0|0
INSERT INTO parent SELECT i, 0 FROM generate_series(1, 3000) i;
--> INSERT 0 3000
SELECT v FROM parent WHERE id = 7;
--> [v integer]
--> 0
SELECT sum(v) FROM parent;
--> [sum bigint]
--> 0
INSERT INTO child VALUES (1, 'a'), (2, 'b');
--> INSERT 0 2
SELECT pg_stat_force_next_flush();
--> [pg_stat_force_next_flush void]
-->
SELECT * FROM counts;
--> [relname name, seq_scan bigint, seq_tup_read bigint, idx_scan bigint, idx_tup_fetch bigint, n_tup_ins bigint, n_tup_upd bigint, n_tup_del bigint, n_live_tup bigint]
--> child|0|0|NULL|NULL|2|0|0|2
--> parent|1|3000|3|3|3000|0|0|3000
SELECT relname, indexrelname, idx_scan, idx_tup_read, idx_tup_fetch, last_idx_scan <= now() FROM pg_stat_user_indexes;
--> [relname name, indexrelname name, idx_scan bigint, idx_tup_read bigint, idx_tup_fetch bigint, ?column? boolean]
--> parent|parent_pkey|3|3|3|t
UPDATE child SET note = 'c';
--> UPDATE 2
DELETE FROM parent WHERE id = 9;
--> DELETE 1
BEGIN;
--> BEGIN
INSERT INTO child VALUES (NULL, 'undone');
--> INSERT 0 1
ROLLBACK;
--> ROLLBACK
INSERT INTO parent VALUES (5, 1), (3001, 1) ON CONFLICT (id) DO UPDATE SET v = 1;
--> INSERT 0 2
COPY child FROM STDIN;
\N	copied
\.
--> COPY 1
SELECT pg_stat_force_next_flush();
--> [pg_stat_force_next_flush void]
-->
SELECT relname, seq_scan, n_tup_ins, n_tup_upd, n_tup_del, n_live_tup, n_dead_tup, n_mod_since_analyze FROM pg_stat_user_tables ORDER BY 1;
--> [relname name, seq_scan bigint, n_tup_ins bigint, n_tup_upd bigint, n_tup_del bigint, n_live_tup bigint, n_dead_tup bigint, n_mod_since_analyze bigint]
--> child|2|4|2|0|3|3|5
--> parent|1|3001|1|1|3000|2|3003
SELECT pg_stat_get_tuples_inserted('child'::regclass), pg_stat_get_live_tuples('child'::regclass), pg_stat_get_last_vacuum_time('child'::regclass);
--> [pg_stat_get_tuples_inserted bigint, pg_stat_get_live_tuples bigint, pg_stat_get_last_vacuum_time timestamp with time zone]
--> 4|3|NULL
VACUUM parent;
--> VACUUM
ANALYZE child;
--> ANALYZE
VACUUM ANALYZE child;
--> VACUUM
SELECT relname, n_live_tup, n_dead_tup, n_ins_since_vacuum, n_mod_since_analyze, vacuum_count, analyze_count, last_vacuum <= now(), last_analyze <= now()
  FROM pg_stat_user_tables ORDER BY 1;
--> [relname name, n_live_tup bigint, n_dead_tup bigint, n_ins_since_vacuum bigint, n_mod_since_analyze bigint, vacuum_count bigint, analyze_count bigint, ?column? boolean, ?column? boolean]
--> child|3|0|0|0|1|2|t|t
--> parent|3000|0|0|3003|1|0|t|NULL
UPDATE child SET note = 'd';
--> UPDATE 3
TRUNCATE child;
--> TRUNCATE TABLE
SELECT pg_stat_force_next_flush();
--> [pg_stat_force_next_flush void]
-->
SELECT n_tup_upd, n_live_tup, n_dead_tup FROM pg_stat_user_tables WHERE relid = 'child'::regclass;
--> [n_tup_upd bigint, n_live_tup bigint, n_dead_tup bigint]
--> 5|0|0
SELECT pg_stat_reset_single_table_counters('child'::regclass);
--> [pg_stat_reset_single_table_counters void]
-->
SELECT relname, n_tup_ins, vacuum_count FROM pg_stat_user_tables ORDER BY 1;
--> [relname name, n_tup_ins bigint, vacuum_count bigint]
--> child|0|0
--> parent|3001|1
CREATE MATERIALIZED VIEW m AS SELECT id FROM parent;
--> SELECT 3000
CREATE TEMP TABLE scratch AS SELECT 1 AS a;
--> SELECT 1
CREATE SEQUENCE s;
--> CREATE SEQUENCE
SELECT pg_stat_force_next_flush();
--> [pg_stat_force_next_flush void]
-->
SELECT relname, n_tup_ins, n_live_tup FROM pg_stat_all_tables WHERE relname IN ('m', 'scratch', 'counts', 's') ORDER BY 1;
--> [relname name, n_tup_ins bigint, n_live_tup bigint]
--> m|3000|3000
--> scratch|1|1
SELECT schemaname, relname FROM pg_stat_sys_tables WHERE relname IN ('pg_class', 'pg_tables', 'parent');
--> [schemaname name, relname name]
--> pg_catalog|pg_class
SELECT relname FROM pg_statio_user_tables UNION ALL SELECT indexrelname FROM pg_statio_user_indexes UNION ALL SELECT relname FROM pg_statio_user_sequences ORDER BY 1;
--> [relname name]
--> child
--> m
--> parent
--> parent_pkey
--> s
--> scratch

-- The columns are PostgreSQL's.
SELECT * FROM pg_stat_activity LIMIT 0;
--> [datid oid, datname name, pid integer, leader_pid integer, usesysid oid, usename name, application_name text, client_addr inet, client_hostname text, client_port integer, backend_start timestamp with time zone, xact_start timestamp with time zone, query_start timestamp with time zone, state_change timestamp with time zone, wait_event_type text, wait_event text, state text, backend_xid xid, backend_xmin xid, query_id bigint, query text, backend_type text]
SELECT * FROM pg_stat_ssl, pg_stat_gssapi, pg_wait_events LIMIT 0;
--> [pid integer, ssl boolean, version text, cipher text, bits integer, client_dn text, client_serial numeric, issuer_dn text, pid integer, gss_authenticated boolean, principal text, encrypted boolean, credentials_delegated boolean, type text, name text, description text]
SELECT * FROM pg_locks LIMIT 0;
--> [locktype text, database oid, relation oid, page integer, tuple smallint, virtualxid text, transactionid xid, classid oid, objid oid, objsubid smallint, virtualtransaction text, pid integer, mode text, granted boolean, fastpath boolean, waitstart timestamp with time zone]
SELECT * FROM pg_stat_all_tables LIMIT 0;
--> [relid oid, schemaname name, relname name, seq_scan bigint, last_seq_scan timestamp with time zone, seq_tup_read bigint, idx_scan bigint, last_idx_scan timestamp with time zone, idx_tup_fetch bigint, n_tup_ins bigint, n_tup_upd bigint, n_tup_del bigint, n_tup_hot_upd bigint, n_tup_newpage_upd bigint, n_live_tup bigint, n_dead_tup bigint, n_mod_since_analyze bigint, n_ins_since_vacuum bigint, last_vacuum timestamp with time zone, last_autovacuum timestamp with time zone, last_analyze timestamp with time zone, last_autoanalyze timestamp with time zone, vacuum_count bigint, autovacuum_count bigint, analyze_count bigint, autoanalyze_count bigint, total_vacuum_time double precision, total_autovacuum_time double precision, total_analyze_time double precision, total_autoanalyze_time double precision]
SELECT * FROM pg_stat_all_indexes LIMIT 0;
--> [relid oid, indexrelid oid, schemaname name, relname name, indexrelname name, idx_scan bigint, last_idx_scan timestamp with time zone, idx_tup_read bigint, idx_tup_fetch bigint]
SELECT * FROM pg_statio_all_tables, pg_statio_all_indexes, pg_statio_all_sequences LIMIT 0;
--> [relid oid, schemaname name, relname name, heap_blks_read bigint, heap_blks_hit bigint, idx_blks_read bigint, idx_blks_hit bigint, toast_blks_read bigint, toast_blks_hit bigint, tidx_blks_read bigint, tidx_blks_hit bigint, relid oid, indexrelid oid, schemaname name, relname name, indexrelname name, idx_blks_read bigint, idx_blks_hit bigint, relid oid, schemaname name, relname name, blks_read bigint, blks_hit bigint]
SELECT * FROM pg_stat_database, pg_stat_database_conflicts LIMIT 0;
--> [datid oid, datname name, numbackends integer, xact_commit bigint, xact_rollback bigint, blks_read bigint, blks_hit bigint, tup_returned bigint, tup_fetched bigint, tup_inserted bigint, tup_updated bigint, tup_deleted bigint, conflicts bigint, temp_files bigint, temp_bytes bigint, deadlocks bigint, checksum_failures bigint, checksum_last_failure timestamp with time zone, blk_read_time double precision, blk_write_time double precision, session_time double precision, active_time double precision, idle_in_transaction_time double precision, sessions bigint, sessions_abandoned bigint, sessions_fatal bigint, sessions_killed bigint, parallel_workers_to_launch bigint, parallel_workers_launched bigint, stats_reset timestamp with time zone, datid oid, datname name, confl_tablespace bigint, confl_lock bigint, confl_snapshot bigint, confl_bufferpin bigint, confl_deadlock bigint, confl_active_logicalslot bigint]
