CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL CONSTRAINT positive CHECK (a > 0), b int GENERATED ALWAYS AS (a * 2) STORED);
--> CREATE TABLE
CREATE INDEX t_a ON t ((a + 1));
--> CREATE INDEX
CREATE VIEW v AS SELECT id, a FROM t;
--> CREATE VIEW
CREATE MATERIALIZED VIEW m AS SELECT * FROM v;
--> SELECT 0
INSERT INTO t VALUES (1, 1);
--> INSERT 0 1
ALTER TABLE t RENAME TO u;
--> ALTER TABLE
ALTER TABLE u RENAME a TO z;
--> ALTER TABLE
SELECT * FROM v;
--> [id integer, a integer]
--> 1|1
SELECT * FROM u;
--> [id integer, z integer, b integer]
--> 1|1|2
SELECT * FROM t;
--> ERROR 42P01
INSERT INTO u VALUES (2, 0);
--> ERROR 23514
INSERT INTO u VALUES (1, 1);
--> ERROR 23505
ALTER TABLE u RENAME TO v;
--> ERROR 42P07
ALTER TABLE u RENAME TO u;
--> ERROR 42P07
ALTER TABLE nosuch RENAME TO x;
--> ERROR 42P01
ALTER TABLE IF EXISTS nosuch RENAME TO x;
--> ALTER TABLE
ALTER TABLE IF EXISTS nosuch RENAME a TO x;
--> ALTER TABLE
ALTER TABLE u RENAME nosuch TO x;
--> ERROR 42703
ALTER TABLE u RENAME z TO id;
--> ERROR 42701
ALTER TABLE u RENAME z TO xmin;
--> ERROR 42701
ALTER TABLE u RENAME ctid TO x;
--> ERROR 0A000
ALTER VIEW u RENAME TO x;
--> ERROR 42809
ALTER MATERIALIZED VIEW v RENAME TO x;
--> ERROR 42809
ALTER SEQUENCE v RENAME TO x;
--> ERROR 42809
ALTER VIEW v RENAME COLUMN a TO amount;
--> ALTER VIEW
ALTER TABLE v RENAME TO w;
--> ALTER TABLE
ALTER MATERIALIZED VIEW m RENAME id TO key;
--> ALTER MATERIALIZED VIEW
ALTER MATERIALIZED VIEW m RENAME TO n;
--> ALTER MATERIALIZED VIEW
REFRESH MATERIALIZED VIEW n;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM w, n;
--> [id integer, amount integer, key integer, a integer]
--> 1|1|1|1
ALTER TABLE u RENAME CONSTRAINT positive TO above;
--> ALTER TABLE
ALTER TABLE u RENAME CONSTRAINT nosuch TO x;
--> ERROR 42704
ALTER TABLE u RENAME CONSTRAINT above TO t_pkey;
--> ERROR 42710
ALTER TABLE u RENAME CONSTRAINT t_pkey TO t_a;
--> ERROR 42P07
ALTER TABLE u RENAME CONSTRAINT t_pkey TO u_pkey;
--> ALTER TABLE
ALTER TABLE u RENAME CONSTRAINT t_a_not_null TO needed;
--> ALTER TABLE
SELECT to_regclass('u_pkey');
--> [to_regclass regclass]
--> u_pkey
ALTER INDEX u_pkey RENAME TO u_key;
--> ALTER INDEX
ALTER INDEX IF EXISTS nosuch RENAME TO x;
--> ALTER INDEX
ALTER INDEX t_a RENAME TO u_z;
--> ALTER INDEX
INSERT INTO u VALUES (1, 1);
--> ERROR 23505
SELECT conname FROM pg_constraint WHERE conrelid = 'u'::regclass ORDER BY 1;
--> [conname name]
--> above
--> needed
--> t_id_not_null
--> u_key
BEGIN;
--> BEGIN
CREATE TABLE u2 AS SELECT 5 AS id;
--> SELECT 1
ALTER TABLE u RENAME TO swap;
--> ALTER TABLE
ALTER TABLE u2 RENAME TO u;
--> ALTER TABLE
ALTER TABLE swap RENAME TO u2;
--> ALTER TABLE
COMMIT;
--> COMMIT
SELECT * FROM u, w;
--> [id integer, id integer, amount integer]
--> 5|1|1
CREATE SCHEMA s;
--> CREATE SCHEMA
ALTER TABLE u2 SET SCHEMA s;
--> ALTER TABLE
ALTER TABLE s.u2 SET SCHEMA s;
--> ALTER TABLE
ALTER TABLE u SET SCHEMA nosuch;
--> ERROR 3F000
ALTER TABLE IF EXISTS nosuch SET SCHEMA s;
--> ALTER TABLE
ALTER TABLE s.u_z SET SCHEMA public;
--> ERROR 42809
CREATE TABLE s.u ();
--> CREATE TABLE
ALTER TABLE u SET SCHEMA s;
--> ERROR 42P07
CREATE TABLE u_z ();
--> CREATE TABLE
ALTER TABLE s.u2 SET SCHEMA public;
--> ERROR 42P07
ALTER VIEW w SET SCHEMA s;
--> ALTER VIEW
ALTER MATERIALIZED VIEW n SET SCHEMA s;
--> ALTER MATERIALIZED VIEW
ALTER SCHEMA s RENAME TO r;
--> ALTER SCHEMA
ALTER SCHEMA r RENAME TO public;
--> ERROR 42P06
ALTER SCHEMA r RENAME TO pg_r;
--> ERROR 42939
ALTER SCHEMA s RENAME TO q;
--> ERROR 3F000
ALTER SCHEMA r OWNER TO CURRENT_USER;
--> ALTER SCHEMA
SELECT *, 'r.u_key'::regclass FROM r.w;
--> [id integer, amount integer, regclass regclass]
--> 1|1|r.u_key
CREATE FUNCTION f(int) RETURNS int LANGUAGE sql RETURN $1 + 1;
--> CREATE FUNCTION
CREATE FUNCTION g(int) RETURNS int LANGUAGE sql RETURN f($1);
--> CREATE FUNCTION
CREATE FUNCTION g(text) RETURNS int LANGUAGE sql RETURN 0;
--> CREATE FUNCTION
ALTER FUNCTION f RENAME TO g;
--> ERROR 42723
ALTER FUNCTION g RENAME TO h;
--> ERROR 42725
ALTER FUNCTION f(text) RENAME TO h;
--> ERROR 42883
ALTER PROCEDURE f(int) RENAME TO h;
--> ERROR 42809
ALTER ROUTINE f(int) RENAME TO h;
--> ALTER ROUTINE
ALTER FUNCTION h SET SCHEMA r;
--> ALTER FUNCTION
ALTER FUNCTION r.h(int) OWNER TO CURRENT_USER;
--> ALTER FUNCTION
SELECT g(1), r.h(1);
--> [g integer, h integer]
--> 2|2
DROP PROCEDURE g(int);
--> ERROR 42809
DROP PROCEDURE nosuch;
--> ERROR 42883
DROP PROCEDURE IF EXISTS nosuch(int);
--> DROP PROCEDURE
-- Comments.
COMMENT ON TABLE r.u2 IS 'a table''s note';
--> COMMENT
COMMENT ON COLUMN r.u2.z IS 'a column';
--> COMMENT
COMMENT ON COLUMN r.w.amount IS 'of a view';
--> COMMENT
COMMENT ON VIEW r.w IS 'a view';
--> COMMENT
COMMENT ON MATERIALIZED VIEW r.n IS 'stored';
--> COMMENT
COMMENT ON INDEX r.u_z IS 'an index';
--> COMMENT
COMMENT ON SCHEMA r IS 'a schema';
--> COMMENT
COMMENT ON FUNCTION r.h(int) IS 'a function';
--> COMMENT
COMMENT ON CONSTRAINT above ON r.u2 IS 'a check';
--> COMMENT
COMMENT ON CONSTRAINT needed ON r.u2 IS 'not null';
--> COMMENT
COMMENT ON TYPE r.u2 IS 'its rows';
--> COMMENT
SELECT obj_description('r.u2'::regclass), obj_description('r.w'::regclass, 'pg_class'), obj_description('r.w'::regclass, 'pg_type'), obj_description('r'::regnamespace, 'pg_namespace');
--> [obj_description text, obj_description text, obj_description text, obj_description text]
--> a table's note|a view|NULL|a schema
SELECT col_description('r.u2'::regclass, 2), col_description('r.u2'::regclass, 1), col_description('r.w'::regclass, 2), col_description(0, 1);
--> [col_description text, col_description text, col_description text, col_description text]
--> a column|NULL|of a view|NULL
CREATE TABLE alike (x int, LIKE r.u2 INCLUDING ALL);
--> CREATE TABLE
SELECT col_description('alike'::regclass, 3), obj_description('alike'::regclass), obj_description('alike_expr_idx'::regclass);
--> [col_description text, obj_description text, obj_description text]
--> a column|NULL|an index
SELECT obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE conname = 'above';
--> [obj_description text]
--> a check
--> a check
CREATE OR REPLACE VIEW r.w AS SELECT id, z AS amount, 1 AS extra FROM r.u2;
--> CREATE VIEW
COMMENT ON TABLE r.u2 IS NULL;
--> COMMENT
COMMENT ON INDEX r.u_z IS '';
--> COMMENT
SELECT obj_description('r.u2'::regclass), obj_description('r.u_z'::regclass), obj_description('r.w'::regclass);
--> [obj_description text, obj_description text, obj_description text]
--> NULL|NULL|a view
ALTER TABLE alike DROP z CASCADE;
--> ALTER TABLE
SELECT col_description('alike'::regclass, 3);
--> [col_description text]
--> NULL
COMMENT ON TABLE r.w IS 'x';
--> ERROR 42809
COMMENT ON TABLE nosuch IS 'x';
--> ERROR 42P01
COMMENT ON COLUMN r.u2.nosuch IS 'x';
--> ERROR 42703
COMMENT ON COLUMN z IS 'x';
--> ERROR 42601
COMMENT ON COLUMN r.u_key.id IS 'x';
--> ERROR 42809
COMMENT ON CONSTRAINT nosuch ON r.u2 IS 'x';
--> ERROR 42704
COMMENT ON SCHEMA nosuch IS 'x';
--> ERROR 3F000
COMMENT ON FUNCTION nosuch() IS 'x';
--> ERROR 42883
COMMENT ON TYPE nosuch IS 'x';
--> ERROR 42704
COMMENT ON SCHEMA public IS 'ours';
--> COMMENT
DROP SCHEMA r;
--> ERROR 2BP01
DROP SCHEMA r CASCADE;
--> DROP SCHEMA
-- Extensions.
CREATE EXTENSION plpgsql;
--> ERROR 42710
CREATE EXTENSION IF NOT EXISTS plpgsql WITH SCHEMA pg_catalog;
--> CREATE EXTENSION
COMMENT ON EXTENSION plpgsql IS 'a language';
--> COMMENT
CREATE EXTENSION nosuch;
--> ERROR 0A000
DROP EXTENSION citext;
--> ERROR 42704
DROP EXTENSION IF EXISTS citext;
--> DROP EXTENSION
CREATE EXTENSION citext SCHEMA nosuch;
--> ERROR 3F000
CREATE EXTENSION citext VERSION '0.0';
--> ERROR 22023
CREATE SCHEMA ext;
--> CREATE SCHEMA
CREATE EXTENSION citext WITH SCHEMA ext CASCADE;
--> CREATE EXTENSION
CREATE TABLE mail (a citext);
--> ERROR 42704
CREATE TABLE mail (a ext.citext, b int);
--> CREATE TABLE
ALTER EXTENSION citext UPDATE;
--> ALTER EXTENSION
ALTER EXTENSION citext SET SCHEMA public;
--> ALTER EXTENSION
DROP SCHEMA ext;
--> DROP SCHEMA
DROP TYPE citext;
--> ERROR 2BP01
DROP EXTENSION citext;
--> ERROR 2BP01
DROP EXTENSION citext CASCADE;
--> DROP EXTENSION
SELECT * FROM mail;
--> [b integer]
