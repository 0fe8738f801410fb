-- session
-- What lists everything does not list the schema barge.
CREATE VIEW listed AS SELECT (SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'b%') AS schemas,
  (SELECT count(*) FROM pg_class WHERE relname = 'matviews') AS relations, (SELECT count(*) FROM pg_type WHERE typname LIKE '%matviews' AND typname !~ 'pg_') AS types,
  (SELECT count(*) FROM pg_attribute WHERE attname = 'last_refresh') AS columns, (SELECT count(*) FROM pg_proc WHERE prokind = 'p') AS procedures,
  (SELECT count(*) FROM information_schema.schemata) AS schemata, (SELECT count(*) FROM information_schema.tables WHERE table_name = 'matviews') AS tables;
--> CREATE VIEW
TABLE listed;
--> [schemas bigint, relations bigint, types bigint, columns bigint, procedures bigint, schemata bigint, tables bigint]
--> 0|0|0|0|0|3|0
SELECT nspname FROM pg_namespace WHERE nspname <> 'barge' AND current_user <> 'barge' ORDER BY 1;
--> [nspname name]
--> information_schema
--> pg_catalog
--> public
SELECT count(*) FROM pg_depend WHERE refobjid > 13799 AND refobjid < 14000;
--> [count bigint]
--> 0
-- It is listed to those who ask for it.
SET search_path = public, barge;
--> SET
TABLE listed;
--> [schemas bigint, relations bigint, types bigint, columns bigint, procedures bigint, schemata bigint, tables bigint]
--> 1|1|2|1|4|4|1
SELECT count(*) FROM matviews;
--> [count bigint]
--> 0
CALL refresh_stale();
--> CALL
RESET search_path;
--> RESET
SELECT relname, relkind FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname ~ '^(barge)$';
--> [relname name, relkind "char"]
--> matviews|v
SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'barge.matviews'::regclass AND attnum > 0;
--> [string_agg text]
--> schemaname name, matviewname name, incremental boolean, refresh_interval interval, populated boolean, stale boolean, last_refresh timestamp with time zone, duration interval, rows bigint, mode text, reason text, rows_inserted bigint, rows_deleted bigint, last_error text, last_error_at timestamp with time zone
SELECT routine_name, routine_type, external_language FROM information_schema.routines WHERE routine_schema = 'barge' ORDER BY 1;
--> [routine_name name, routine_type character varying, external_language character varying]
--> refresh_stale|PROCEDURE|INTERNAL
--> refresh_stale|PROCEDURE|INTERNAL
--> replace_matview|PROCEDURE|INTERNAL
--> send_backup|PROCEDURE|INTERNAL
PREPARE named(name) AS SELECT count(*) FROM pg_views WHERE schemaname = $1;
--> PREPARE
EXECUTE named('barge');
--> [count bigint]
--> 1
-- It cannot be changed.
CREATE SCHEMA IF NOT EXISTS barge;
--> ERROR 42939
ALTER SCHEMA public RENAME TO barge;
--> ERROR 42939
ALTER SCHEMA barge RENAME TO other;
--> ERROR 42501
DROP SCHEMA barge CASCADE;
--> ERROR 2BP01
CREATE TABLE barge.t ();
--> ERROR 42501
CREATE FUNCTION barge.f() RETURNS int RETURN 1;
--> ERROR 42501
CREATE EXTENSION citext SCHEMA barge;
--> ERROR 42501
ALTER VIEW listed SET SCHEMA barge;
--> ERROR 42501
ALTER DEFAULT PRIVILEGES IN SCHEMA barge GRANT SELECT ON TABLES TO PUBLIC;
--> ERROR 42501
DROP VIEW barge.matviews;
--> ERROR 42501
DELETE FROM barge.matviews;
--> ERROR 42501
DROP PROCEDURE barge.refresh_stale();
--> ERROR 42501
ALTER PROCEDURE barge.replace_matview SECURITY DEFINER;
--> ERROR 42501
-- A role of that name has no schema of its own.
CREATE ROLE barge;
--> CREATE ROLE
CREATE SCHEMA AUTHORIZATION barge;
--> ERROR 42939
GRANT CREATE ON SCHEMA public TO barge;
--> GRANT
REVOKE EXECUTE ON PROCEDURE barge.refresh_stale() FROM PUBLIC;
--> REVOKE
SET ROLE barge;
--> SET
CREATE TABLE mine AS SELECT current_schemas(false);
--> SELECT 1
TABLE public.mine;
--> [current_schemas name[]]
--> {public}
CALL barge.refresh_stale();
--> ERROR 42501
-- Users' objects may refer to its members.
CREATE VIEW behind AS SELECT m.matviewname FROM barge.matviews m WHERE m.stale;
--> CREATE VIEW
CREATE FUNCTION is_behind(m barge.matviews) RETURNS boolean RETURN m.stale;
--> CREATE FUNCTION
CREATE TABLE history AS SELECT array_agg(m) FROM barge.matviews m;
--> ERROR 0A000
CREATE MATERIALIZED VIEW one WITH (refresh_interval = '36 hours') AS SELECT 1 AS n WITH NO DATA;
--> CREATE MATERIALIZED VIEW
SELECT pg_get_viewdef('behind') ~ 'FROM barge.matviews m', * FROM behind;
--> [?column? boolean, matviewname name]
--> t|one
SELECT is_behind(m), * FROM barge.matviews m;
--> [is_behind boolean, schemaname name, matviewname name, incremental boolean, refresh_interval interval, populated boolean, stale boolean, last_refresh timestamp with time zone, duration interval, rows bigint, mode text, reason text, rows_inserted bigint, rows_deleted bigint, last_error text, last_error_at timestamp with time zone]
--> t|public|one|f|36:00:00|f|t|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
