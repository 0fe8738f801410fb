CREATE FUNCTION outcome(statement text, who text DEFAULT 'none') RETURNS text LANGUAGE plpgsql AS $$ DECLARE context text; detail text; BEGIN
  PERFORM set_config('role', who, true); EXECUTE statement; RETURN 'done';
  EXCEPTION WHEN OTHERS THEN GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT, detail = PG_EXCEPTION_DETAIL;
  RETURN concat_ws(' / ', SQLSTATE, SQLERRM, nullif(detail, ''), substring(context FROM 'refresh of [^\n]*')); END $$;
--> CREATE FUNCTION
CREATE FUNCTION replacing(view text, query text, who text DEFAULT 'none') RETURNS text RETURN outcome(format('CALL barge.replace_matview(%L, %L)', view, query), who);
--> CREATE FUNCTION
BEGIN;
--> BEGIN
CREATE ROLE reader;
--> CREATE ROLE
CREATE TABLE t AS SELECT n, 't' || n AS label FROM generate_series(1, 3) n;
--> SELECT 3
CREATE TABLE u AS SELECT n, 'u' || n AS label FROM generate_series(7, 8) n;
--> SELECT 2
CREATE MATERIALIZED VIEW m (id) WITH (refresh_interval = '1 day') AS TABLE t;
--> SELECT 3
CREATE UNIQUE INDEX m_id ON m (id);
--> CREATE INDEX
ALTER MATERIALIZED VIEW m ALTER label SET STORAGE external;
--> ALTER MATERIALIZED VIEW
COMMENT ON COLUMN m.label IS 'kept';
--> COMMENT
GRANT SELECT, MAINTAIN ON m TO reader;
--> GRANT
CREATE VIEW whole AS SELECT m AS one FROM m;
--> CREATE VIEW
CREATE MATERIALIZED VIEW stored AS SELECT m AS one FROM m;
--> SELECT 3
CREATE TABLE holder AS SELECT m AS one FROM m;
--> SELECT 3
CREATE INDEX ON holder (one);
--> CREATE INDEX
CREATE FUNCTION counted() RETURNS bigint RETURN (SELECT count(*) FROM m);
--> CREATE FUNCTION
CREATE TABLE before AS SELECT 'm'::regclass::oid AS id;
--> SELECT 1
COMMIT;
--> COMMIT
-- What is attached to the view stays, and its dependencies follow the query.
CALL barge.replace_matview('m', 'SELECT n AS id, label FROM u; -- the end');
--> CALL
SELECT oid = (TABLE before), reloptions, has_table_privilege('reader', oid, 'SELECT'), col_description(oid, 2), attstorage, counted()
  FROM pg_class JOIN pg_attribute ON attrelid = oid AND attnum = 2 WHERE relname = 'm';
--> [?column? boolean, reloptions text[], has_table_privilege boolean, col_description text, attstorage "char", counted bigint]
--> t|{"refresh_interval=1 day"}|t|kept|e|2
SELECT * FROM whole WHERE (one).id = 8;
--> [one -]
--> (8,u8)
SELECT matviewname, stale, rows FROM barge.matviews ORDER BY 1;
--> [matviewname name, stale boolean, rows bigint]
--> m|f|2
--> stored|t|3
DROP TABLE u;
--> ERROR 2BP01
DROP TABLE t;
--> DROP TABLE
-- A failure keeps the query and the rows.
SELECT replacing('m', query) FROM unnest(ARRAY[
  'SELECT 1 AS id, label FROM u', 'SELECT 1 / (n - 8) AS id, label FROM u',
  'SELECT n AS id FROM u', 'TABLE u', 'SELECT n::bigint AS id, label FROM u', 'SELECT n AS id, label COLLATE "POSIX" FROM u',
  'SELECT n AS id, label, n AS id FROM u', 'SELECT n AS id, label, ROW(n) FROM u',
  '', 'TABLE u; TABLE u', 'DELETE FROM u RETURNING n AS id, label', 'SELECT n AS id, label FROM u WITH NO DATA', 'SELECT n AS id, label INTO x FROM u',
  'WITH d AS (DELETE FROM u RETURNING n AS id, label) TABLE d', 'SELECT $1 AS id, label FROM u', 'TABLE nothing',
  'TABLE m', 'SELECT n AS id, label FROM u, whole', 'SELECT n AS id, label FROM u, stored', 'SELECT n AS id, label FROM u, holder',
  'SELECT counted()::int AS id, label FROM u',
  'SELECT n AS id, label, NULL::m[] FROM u', NULL]) query;
--> [replacing text]
--> 23505 / could not create unique index "m_id" / Key (id)=(1) is duplicated. / refresh of materialized view m
--> 22012 / division by zero / refresh of materialized view m
--> 42P16 / cannot drop columns from view
--> 42P16 / cannot change name of view column "id" to "n"
--> 42P16 / cannot change data type of view column "id" from integer to bigint
--> 42P16 / cannot change collation of view column "label" from "default" to "POSIX"
--> 42701 / column "id" specified more than once
--> 42P16 / column "row" has pseudo-type record
--> 42601 / the query of a materialized view must be a single SELECT, TABLE or VALUES
--> 42601 / the query of a materialized view must be a single SELECT, TABLE or VALUES
--> 42601 / the query of a materialized view must be a single SELECT, TABLE or VALUES
--> 42601 / syntax error at or near "WITH"
--> 42601 / SELECT ... INTO is not allowed here
--> 0A000 / materialized views must not use data-modifying statements in WITH
--> 42P02 / there is no parameter $1
--> 42P01 / relation "nothing" does not exist
--> 42P17 / materialized view "m" cannot depend on itself
--> 42P17 / materialized view "m" cannot depend on itself / It would do so through view "whole".
--> 42P17 / materialized view "m" cannot depend on itself / It would do so through materialized view "stored".
--> 42P17 / materialized view "m" cannot depend on itself / It would do so through table "holder".
--> 42P17 / materialized view "m" cannot depend on itself / It would do so through function "counted".
--> 42P17 / materialized view "m" cannot depend on itself
--> 22004 / argument "query" of barge.replace_matview() must not be null
SELECT outcome($$CREATE TEMPORARY TABLE brief AS TABLE m; CALL barge.replace_matview('m', 'TABLE brief')$$);
--> [outcome text]
--> 0A000 / materialized views must not use temporary tables or views
SELECT replacing('whole', 'TABLE u'), replacing(NULL, 'TABLE u'), replacing('m', 'SELECT n AS id, label FROM u', 'reader');
--> [replacing text, replacing text, replacing text]
--> 42809 / "whole" is not a materialized view|22004 / argument "name" of barge.replace_matview() must not be null|42501 / must be owner of materialized view m
BEGIN READ ONLY;
--> BEGIN
CALL barge.replace_matview('m', 'SELECT n AS id, label FROM u');
--> ERROR 25006
ROLLBACK;
--> ROLLBACK
BEGIN;
--> BEGIN
CALL barge.replace_matview(query => $$SELECT 0 AS id, 'none' AS label, 1 AS more$$, name => 'm');
--> CALL
TABLE m;
--> [id integer, label text, more integer]
--> 0|none|1
ROLLBACK;
--> ROLLBACK
SELECT *, regexp_replace(pg_get_viewdef('m'), '\s+', ' ', 'g') AS query FROM m ORDER BY 1;
--> [id integer, label text, query text]
--> 7|u7| SELECT n AS id, label FROM u;
--> 8|u8| SELECT n AS id, label FROM u;
-- Rows of its type gain the new columns, as after ADD COLUMN.
CALL barge.replace_matview('m', 'SELECT n AS id, label, n * 1.5 AS more FROM u');
--> CALL
SELECT 'whole', one FROM whole UNION ALL SELECT 'stored', one FROM stored ORDER BY 1, 2;
--> [?column? text, one -]
--> stored|(1,t1,)
--> stored|(2,t2,)
--> stored|(3,t3,)
--> whole|(7,u7,10.5)
--> whole|(8,u8,12.0)
SELECT * FROM holder WHERE one = (2, 't2', NULL)::m;
--> [one -]
--> (2,t2,)
CALL barge.refresh_stale('stored');
--> CALL
SELECT * FROM stored ORDER BY 1;
--> [one -]
--> (7,u7,10.5)
--> (8,u8,12.0)
-- Names are found on the caller's path, and the owner must be able to read them.
BEGIN;
--> BEGIN
CREATE SCHEMA other CREATE TABLE u (n int);
--> CREATE SCHEMA
CREATE MATERIALIZED VIEW empty AS SELECT n FROM u WITH NO DATA;
--> CREATE MATERIALIZED VIEW
SET LOCAL search_path = other, public;
--> SET
CALL barge.replace_matview('empty', 'SELECT n, -n AS minus FROM u');
--> CALL
COMMIT;
--> COMMIT
SELECT ispopulated, definition ~ 'other.u' FROM pg_matviews WHERE matviewname = 'empty';
--> [ispopulated boolean, ?column? boolean]
--> f|t
REFRESH MATERIALIZED VIEW empty;
--> REFRESH MATERIALIZED VIEW
ALTER MATERIALIZED VIEW empty OWNER TO reader;
--> ALTER MATERIALIZED VIEW
SELECT replacing('empty', 'SELECT n, -n AS minus FROM u', who) FROM unnest(ARRAY['reader', 'none']) who;
--> [replacing text]
--> 42501 / permission denied for table u
--> 42501 / permission denied for table u / refresh of materialized view empty
SELECT replacing('empty', 'SELECT id AS n, -id AS minus FROM m', 'reader');
--> [replacing text]
--> done
SELECT * FROM empty ORDER BY 1;
--> [n integer, minus integer]
--> 7|-7
--> 8|-8
-- An incremental view starts anew, and goes on from there.
CREATE MATERIALIZED VIEW sums WITH (incremental = true) AS SELECT n % 2 AS parity, sum(n) AS total FROM u GROUP BY 1;
--> SELECT 2
SELECT replacing('sums', 'SELECT n AS parity, sum(n) OVER () AS total FROM u');
--> [replacing text]
--> 0A000 / a window function is not supported in an incremental materialized view
CALL barge.replace_matview('sums', 'SELECT n % 2 AS parity, count(*) AS total, max(label) FROM u GROUP BY 1');
--> CALL
INSERT INTO u VALUES (9, 'u9');
--> INSERT 0 1
REFRESH MATERIALIZED VIEW sums;
--> REFRESH MATERIALIZED VIEW
SELECT s.*, mode FROM sums s, barge.matviews WHERE matviewname = 'sums' ORDER BY 1;
--> [parity integer, total bigint, max text, mode text]
--> 0|1|u8|incremental
--> 1|2|u9|incremental
-- So does one that keeps no groups, though its input has not changed.
CREATE MATERIALIZED VIEW picked WITH (incremental = true) AS SELECT n FROM u WHERE n > 8;
--> SELECT 1
CALL barge.replace_matview('picked', 'SELECT n FROM u WHERE n < 8');
--> CALL
SELECT p.*, mode, reason, stale FROM picked p, barge.matviews WHERE matviewname = 'picked';
--> [n integer, mode text, reason text, stale boolean]
--> 7|full|materialized view "picked" was redefined|f
