-- session
CREATE SCHEMA a;
--> CREATE SCHEMA
CREATE SCHEMA b;
--> CREATE SCHEMA
CREATE TABLE a.t AS SELECT 'a' AS who;
--> SELECT 1
CREATE TABLE b.t AS SELECT 'b' AS who;
--> SELECT 1
SET search_path = a, b;
--> SET
SHOW search_path;
--> [search_path text]
--> a, b
SELECT who, current_schema() FROM t;
--> [who text, current_schema name]
--> a|a
CREATE MATERIALIZED VIEW b.m AS SELECT who FROM t;
--> SELECT 1
SET search_path = b;
--> SET
REFRESH MATERIALIZED VIEW m;
--> REFRESH MATERIALIZED VIEW
SELECT m.who, t.who, 'a.t'::regclass, 'b.t'::regclass FROM m, t;
--> [who text, who text, regclass regclass, regclass regclass]
--> a|b|a.t|t
CREATE TEMP TABLE t AS SELECT 'temp' AS who FROM generate_series(1, 9000);
--> SELECT 9000
SELECT DISTINCT who FROM t;
--> [who text]
--> temp
CREATE MATERIALIZED VIEW from_temp AS SELECT * FROM t;
--> ERROR 0A000
DROP TABLE t;
--> DROP TABLE
SELECT who FROM t;
--> [who text]
--> b
DROP SCHEMA a;
--> ERROR 2BP01
DROP SCHEMA a CASCADE;
--> DROP SCHEMA
SELECT * FROM m;
--> ERROR 42P01
SET search_path = nowhere;
--> SET
CREATE TABLE lost ();
--> ERROR 3F000
RESET search_path;
--> RESET

-- A stored query does not depend on the settings of whoever refreshes it.
SET TimeZone = 'America/New_York';
--> SET
CREATE MATERIALIZED VIEW stamp AS SELECT '2024-07-01 12:00'::timestamptz AS at, 0.1::float8 AS f, '01/02/2024'::date AS d;
--> SELECT 1
SELECT * FROM stamp;
--> [at timestamp with time zone, f double precision, d date]
--> 2024-07-01 12:00:00-04|0.1|2024-01-02
SET TimeZone = 'Asia/Tokyo';
--> SET
SET DateStyle = 'ISO, DMY';
--> SET
REFRESH MATERIALIZED VIEW stamp;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM stamp;
--> [at timestamp with time zone, f double precision, d date]
--> 2024-07-02 01:00:00+09|0.1|2024-01-02
BEGIN;
--> BEGIN
SET LOCAL TimeZone = 'UTC';
--> SET
SET application_name = 'undone';
--> SET
ROLLBACK;
--> ROLLBACK
SHOW TimeZone;
--> [TimeZone text]
--> Asia/Tokyo
SET default_table_access_method = nosuch;
--> ERROR 22023
SET default_toast_compression = nosuch;
--> ERROR 22023
SET nosuch = 1;
--> ERROR 42704
CREATE TABLE odd () USING nosuch;
--> ERROR 42704
