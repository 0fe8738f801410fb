-- session
CREATE TABLE t (v text);
--> CREATE TABLE
INSERT INTO t VALUES ('a'), ('b'), ('c');
--> INSERT 0 3
ALTER TABLE t ADD id serial PRIMARY KEY, ADD n bigint GENERATED ALWAYS AS IDENTITY (START 10 INCREMENT 5);
--> ALTER TABLE
INSERT INTO t VALUES ('d');
--> INSERT 0 1
SELECT * FROM t ORDER BY id;
--> [v text, id integer, n bigint]
--> a|1|10
--> b|2|15
--> c|3|20
--> d|4|25
ALTER TABLE t ALTER n TYPE smallint, ALTER id TYPE bigint;
--> ALTER TABLE
SELECT setval('t_n_seq', 32765);
--> [setval bigint]
--> 32765
INSERT INTO t VALUES ('e');
--> ERROR 2200H
ALTER TABLE t ALTER n TYPE text;
--> ERROR 22023
ALTER TABLE t DROP n;
--> ALTER TABLE
SELECT to_regclass('t_n_seq');
--> [to_regclass regclass]
--> NULL
CREATE TABLE other (x int DEFAULT nextval('t_id_seq'));
--> CREATE TABLE
ALTER TABLE t DROP id;
--> ERROR 2BP01
ALTER SEQUENCE t_id_seq RENAME TO counter;
--> ALTER SEQUENCE
INSERT INTO other DEFAULT VALUES RETURNING x;
--> [x integer]
--> 6
CREATE SCHEMA far;
--> CREATE SCHEMA
ALTER SEQUENCE counter SET SCHEMA far;
--> ERROR 0A000
ALTER TABLE t SET SCHEMA far;
--> ALTER TABLE
SELECT to_regclass('far.counter'), to_regclass('far.t_pkey');
--> [to_regclass regclass, to_regclass regclass]
--> far.counter|far.t_pkey
ALTER TABLE far.t DROP id CASCADE;
--> ALTER TABLE
INSERT INTO other DEFAULT VALUES RETURNING x;
--> [x integer]
--> NULL
CREATE FUNCTION tally() RETURNS bigint LANGUAGE sql VOLATILE AS 'INSERT INTO other VALUES (0); SELECT count(*) FROM other';
--> CREATE FUNCTION
ALTER TABLE far.t ADD seen bigint DEFAULT tally();
--> ALTER TABLE
SELECT * FROM far.t ORDER BY v;
--> [v text, seen bigint]
--> a|3
--> b|4
--> c|5
--> d|6
-- ON COMMIT.
CREATE TEMP TABLE gone (a int) ON COMMIT DROP;
--> CREATE TABLE
SELECT * FROM gone;
--> ERROR 42P01
CREATE TABLE lasting (a int) ON COMMIT DROP;
--> ERROR 42P16
CREATE TEMP TABLE emptied (a int PRIMARY KEY) ON COMMIT DELETE ROWS;
--> CREATE TABLE
INSERT INTO emptied VALUES (1);
--> INSERT 0 1
SELECT count(*) FROM emptied;
--> [count bigint]
--> 0
BEGIN;
--> BEGIN
INSERT INTO emptied VALUES (1), (2);
--> INSERT 0 2
CREATE TEMP TABLE gone ON COMMIT DROP AS SELECT * FROM emptied;
--> SELECT 2
CREATE TEMP TABLE loaded ON COMMIT DELETE ROWS AS SELECT * FROM emptied;
--> SELECT 2
CREATE VIEW over_gone AS SELECT * FROM gone;
--> CREATE VIEW
ALTER TABLE gone RENAME TO going;
--> ALTER TABLE
COMMENT ON TABLE going IS 'soon';
--> COMMENT
SELECT count(*) FROM over_gone;
--> [count bigint]
--> 2
COMMIT;
--> COMMIT
SELECT (SELECT count(*) FROM emptied), (SELECT count(*) FROM loaded), to_regclass('going'), to_regclass('over_gone');
--> [count bigint, count bigint, to_regclass regclass, to_regclass regclass]
--> 0|0|NULL|NULL
BEGIN;
--> BEGIN
DROP TABLE emptied;
--> DROP TABLE
ROLLBACK;
--> ROLLBACK
INSERT INTO emptied SELECT generate_series(1, 5000);
--> INSERT 0 5000
SELECT count(*) FROM emptied;
--> [count bigint]
--> 0
ALTER TABLE emptied SET SCHEMA far;
--> ERROR 0A000
ALTER TABLE other SET SCHEMA pg_temp;
--> ERROR 0A000
ALTER TABLE emptied SET LOGGED;
--> ERROR 42P16
CREATE TYPE pg_temp.brief AS ENUM ('a');
--> CREATE TYPE
SELECT 'a'::brief;
--> [brief -]
--> a
CREATE SCHEMA built
  CREATE VIEW v AS SELECT * FROM items
  CREATE INDEX ON items (id)
  CREATE TABLE items (id int DEFAULT nextval('ids'))
  CREATE SEQUENCE ids;
--> CREATE SCHEMA
INSERT INTO built.items DEFAULT VALUES;
--> INSERT 0 1
SELECT *, to_regclass('built.items_id_idx'), current_schema FROM built.v;
--> [id integer, to_regclass regclass, current_schema name]
--> 1|built.items_id_idx|public
CREATE SCHEMA wrong CREATE TABLE far.x (a int);
--> ERROR 42P15
