-- session
-- The views of a session's own state.
SET work_mem = '8MB';
--> SET
SELECT name, setting, unit, context, vartype, source, min_val, max_val, enumvals, boot_val, reset_val FROM pg_settings
  WHERE name IN ('work_mem', 'bytea_output', 'seq_page_cost', 'enable_sort', 'statement_timeout') ORDER BY 1;
--> [name text, setting text, unit text, context text, vartype text, source text, min_val text, max_val text, enumvals text[], boot_val text, reset_val text]
--> bytea_output|hex|NULL|user|enum|default|NULL|NULL|{escape,hex}|hex|hex
--> enable_sort|on|NULL|user|bool|default|NULL|NULL|NULL|on|on
--> seq_page_cost|1|NULL|user|real|default|0|1.79769e+308|NULL|1|1
--> statement_timeout|0|ms|user|integer|default|0|2147483647|NULL|0|0
--> work_mem|8192|kB|user|integer|session|64|2147483647|NULL|4096|4096
PREPARE one (int, text) AS SELECT $1 + 1, $2;
--> PREPARE
CREATE TEMPORARY TABLE scratch (a int PRIMARY KEY);
--> CREATE TABLE
PREPARE two AS DELETE FROM scratch;
--> PREPARE
SELECT name, statement, parameter_types, result_types, from_sql, prepare_time <= now() FROM pg_prepared_statements ORDER BY 1;
--> [name text, statement text, parameter_types regtype[], result_types regtype[], from_sql boolean, ?column? boolean]
--> one|PREPARE one (int, text) AS SELECT $1 + 1, $2;
--> |{integer,text}|{integer,text}|t|t
--> two|PREPARE two AS DELETE FROM scratch;
--> |{}|NULL|t|t
DEALLOCATE one;
--> DEALLOCATE
SELECT name FROM pg_prepared_statements;
--> [name text]
--> two
BEGIN;
--> BEGIN
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT 1;
--> DECLARE CURSOR
DECLARE plain NO SCROLL CURSOR FOR SELECT 2;
--> DECLARE CURSOR
SELECT name, statement, is_holdable, is_binary, is_scrollable, creation_time >= now() FROM pg_cursors ORDER BY 1;
--> [name text, statement text, is_holdable boolean, is_binary boolean, is_scrollable boolean, ?column? boolean]
--> held|DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT 1;
--> |t|f|t|t
--> plain|DECLARE plain NO SCROLL CURSOR FOR SELECT 2;
--> |f|f|f|t
COMMIT;
--> COMMIT
SELECT name FROM pg_cursors;
--> [name text]
--> held
SELECT table_type, table_schema = pg_my_temp_schema()::regnamespace::text FROM information_schema.tables WHERE table_name = 'scratch';
--> [table_type character varying, ?column? boolean]
--> LOCAL TEMPORARY|t
SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'scratch';
--> [column_name name, data_type character varying]
--> a|integer
SELECT pg_get_indexdef('scratch_pkey'::regclass), pg_is_other_temp_schema(pg_my_temp_schema());
--> [pg_get_indexdef text, pg_is_other_temp_schema boolean]
--> CREATE UNIQUE INDEX scratch_pkey ON pg_temp.scratch USING btree (a)|f
SET search_path = information_schema;
--> SET
SELECT count(*), 'tables'::regclass FROM tables WHERE table_name = 'scratch';
--> [count bigint, regclass regclass]
--> 1|tables
