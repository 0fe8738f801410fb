CREATE FUNCTION outcome(statement text, who text DEFAULT 'none') RETURNS text LANGUAGE plpgsql AS $$ DECLARE context text; detail text; BEGIN
  PERFORM set_config('role', who, true); EXECUTE statement; RETURN 'done';
  EXCEPTION WHEN OTHERS THEN GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT, detail = PG_EXCEPTION_DETAIL;
  RETURN concat_ws(' / ', SQLSTATE, SQLERRM, nullif(detail, ''), substring(context FROM 'refresh of [^\n]*')); END $$;
--> CREATE FUNCTION
-- The views that have been refreshed since the last call.
CREATE TABLE noted (matviewname name, last_refresh timestamptz);
--> CREATE TABLE
CREATE FUNCTION refreshed() RETURNS text LANGUAGE sql AS $$ WITH new AS (INSERT INTO noted
  SELECT matviewname, last_refresh FROM barge.matviews WHERE last_refresh IS NOT NULL EXCEPT TABLE noted RETURNING matviewname)
  SELECT coalesce(string_agg(matviewname, ' ' ORDER BY matviewname), 'none') FROM new $$;
--> CREATE FUNCTION
CREATE VIEW behind AS SELECT coalesce(string_agg(matviewname, ' ' ORDER BY matviewname), 'none') AS stale FROM barge.matviews WHERE stale;
--> CREATE VIEW
-- A diamond whose top is older than its sides, which it reads through a plain view.
BEGIN;
--> BEGIN
CREATE TABLE t AS SELECT generate_series(1, 4) AS n;
--> SELECT 4
CREATE TABLE u AS SELECT 1 AS n;
--> SELECT 1
CREATE VIEW sides AS SELECT 0::bigint AS total;
--> CREATE VIEW
CREATE MATERIALIZED VIEW top AS SELECT sum(total) AS total FROM sides;
--> SELECT 1
CREATE MATERIALIZED VIEW base WITH (incremental = true) AS SELECT n FROM t WHERE n > 0;
--> SELECT 4
CREATE MATERIALIZED VIEW odd AS SELECT sum(n) AS total FROM base WHERE n % 2 = 1;
--> SELECT 1
CREATE MATERIALIZED VIEW even WITH (incremental = true) AS SELECT sum(n) AS total FROM base WHERE n % 2 = 0;
--> SELECT 1
CREATE MATERIALIZED VIEW apart AS SELECT 10 / n AS n FROM u WITH NO DATA;
--> CREATE MATERIALIZED VIEW
CREATE OR REPLACE VIEW sides AS TABLE odd UNION ALL TABLE even;
--> CREATE VIEW
COMMIT;
--> COMMIT
SELECT refreshed(), * FROM behind;
--> [refreshed text, stale text]
--> base even odd top|apart top
CALL barge.refresh_stale();
--> CALL
SELECT refreshed(), * FROM behind, top;
--> [refreshed text, stale text, total numeric]
--> apart top|none|10
CALL barge.refresh_stale();
--> CALL
SELECT refreshed();
--> [refreshed text]
--> none
-- With an argument, only that view and what it reads.
INSERT INTO t VALUES (5), (6);
--> INSERT 0 2
CALL barge.refresh_stale(name => 'even');
--> CALL
SELECT refreshed(), * FROM behind, even;
--> [refreshed text, stale text, total bigint]
--> base even|odd top|12
SELECT matviewname, incremental, populated, rows, mode, reason, rows_inserted, rows_deleted, duration >= '0', last_refresh <= clock_timestamp(), last_error
  FROM barge.matviews WHERE matviewname IN ('base', 'even', 'odd') ORDER BY 1;
--> [matviewname name, incremental boolean, populated boolean, rows bigint, mode text, reason text, rows_inserted bigint, rows_deleted bigint, ?column? boolean, ?column? boolean, last_error text]
--> base|t|t|6|incremental|NULL|2|0|t|t|NULL
--> even|t|t|1|incremental|NULL|1|1|t|t|NULL
--> odd|f|t|1|full|NULL|NULL|NULL|t|t|NULL
DO $$ DECLARE view text := 'public.top'; BEGIN CALL barge.refresh_stale(view); END $$;
--> DO
SELECT refreshed(), * FROM behind, top;
--> [refreshed text, stale text, total numeric]
--> odd top|none|21
-- A refresh that changes no row leaves its readers fresh.
INSERT INTO t VALUES (-1);
--> INSERT 0 1
TABLE behind;
--> [stale text]
--> base even odd top
CALL barge.refresh_stale();
--> CALL
SELECT refreshed(), * FROM behind;
--> [refreshed text, stale text]
--> base|none
-- It sees its transaction's writes, and is undone with them.
BEGIN ISOLATION LEVEL REPEATABLE READ;
--> BEGIN
INSERT INTO t VALUES (100);
--> INSERT 0 1
CALL barge.refresh_stale();
--> CALL
SELECT * FROM behind, top;
--> [stale text, total numeric]
--> none|121
ROLLBACK;
--> ROLLBACK
SELECT refreshed(), * FROM behind, top;
--> [refreshed text, stale text, total numeric]
--> none|none|21
-- All or nothing.
INSERT INTO t VALUES (7);
--> INSERT 0 1
UPDATE u SET n = 0;
--> UPDATE 1
SELECT outcome('CALL barge.refresh_stale()');
--> [outcome text]
--> 22012 / division by zero / refresh of materialized view apart
SELECT refreshed(), * FROM behind, top;
--> [refreshed text, stale text, total numeric]
--> none|apart base even odd top|21
UPDATE u SET n = 2;
--> UPDATE 1
-- Privileges.
CREATE ROLE keeper;
--> CREATE ROLE
GRANT MAINTAIN ON apart, odd TO keeper;
--> GRANT
SELECT outcome($$CALL barge.refresh_stale('odd')$$, 'keeper');
--> [outcome text]
--> 42501 / permission denied for materialized view base
SELECT outcome('CALL barge.refresh_stale()', 'keeper');
--> [outcome text]
--> done
SELECT * FROM behind, apart;
--> [stale text, n integer]
--> base even odd top|5
REFRESH MATERIALIZED VIEW base;
--> REFRESH MATERIALIZED VIEW
SELECT outcome($$CALL barge.refresh_stale('odd')$$, 'keeper');
--> [outcome text]
--> done
SELECT * FROM behind, odd;
--> [stale text, total bigint]
--> even top|16
-- An input that only a function reads.
CREATE FUNCTION total() RETURNS numeric STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT total FROM public.last); END $$;
--> CREATE FUNCTION
CREATE MATERIALIZED VIEW called AS SELECT total() WITH NO DATA;
--> CREATE MATERIALIZED VIEW
CREATE MATERIALIZED VIEW last AS TABLE top;
--> SELECT 1
REFRESH MATERIALIZED VIEW called;
--> REFRESH MATERIALIZED VIEW
CALL barge.refresh_stale('called');
--> CALL
SELECT * FROM behind, called;
--> [stale text, total numeric]
--> none|28
-- Bad calls.
SELECT outcome(format('CALL barge.refresh_stale(%s)', argument)) FROM unnest(ARRAY['NULL', '0', '99999999', '''t''', '''sides''', '''pg_class''', '''nothing''']) argument;
--> [outcome text]
--> 22004 / argument "name" of barge.refresh_stale() must not be null
--> 42P01 / relation with OID 0 does not exist
--> 42P01 / relation with OID 99999999 does not exist
--> 42809 / "t" is not a materialized view
--> 42809 / "sides" is not a materialized view
--> 42809 / "pg_class" is not a materialized view
--> 42P01 / relation "nothing" does not exist
BEGIN READ ONLY;
--> BEGIN
CALL barge.refresh_stale();
--> ERROR 25006
ROLLBACK;
--> ROLLBACK
