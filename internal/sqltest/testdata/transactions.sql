-- DDL and bulk writes inside transactions.
CREATE TABLE kept (n int);
--> CREATE TABLE
INSERT INTO kept VALUES (1);
--> INSERT 0 1
BEGIN;
--> BEGIN
CREATE SCHEMA s;
--> CREATE SCHEMA
CREATE TABLE s.t AS SELECT g FROM generate_series(1, 20000) g;
--> SELECT 20000
INSERT INTO kept SELECT g FROM s.t;
--> INSERT 0 20000
DROP TABLE kept;
--> DROP TABLE
SELECT count(*) FROM s.t;
--> [count bigint]
--> 20000
ROLLBACK;
--> ROLLBACK
SELECT * FROM kept;
--> [n integer]
--> 1
SELECT * FROM s.t;
--> ERROR 42P01

BEGIN;
--> BEGIN
CREATE TABLE t (n int, note text);
--> CREATE TABLE
INSERT INTO t SELECT g, 'bulk' FROM generate_series(1, 20000) g;
--> INSERT 0 20000
INSERT INTO t VALUES (0, 'small');
--> INSERT 0 1
INSERT INTO t SELECT n, note || ' again' FROM t;
--> INSERT 0 20001
CREATE MATERIALIZED VIEW m AS SELECT note, count(*) FROM t GROUP BY note;
--> SELECT 4
TRUNCATE kept;
--> TRUNCATE TABLE
INSERT INTO kept SELECT n FROM t WHERE n > 19998;
--> INSERT 0 4
COMMIT;
--> COMMIT
SELECT * FROM m ORDER BY 1;
--> [note text, count bigint]
--> bulk|20000
--> bulk again|20000
--> small|1
--> small again|1
SELECT * FROM kept ORDER BY 1;
--> [n integer]
--> 19999
--> 19999
--> 20000
--> 20000

BEGIN;
--> BEGIN
TRUNCATE t;
--> TRUNCATE TABLE
REFRESH MATERIALIZED VIEW m;
--> REFRESH MATERIALIZED VIEW
SELECT count(*) FROM m;
--> [count bigint]
--> 0
INSERT INTO t VALUES (1, 'new');
--> INSERT 0 1
REFRESH MATERIALIZED VIEW m;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM m;
--> [note text, count bigint]
--> new|1
ROLLBACK;
--> ROLLBACK
SELECT count(*), (SELECT count(*) FROM m) FROM t;
--> [count bigint, count bigint]
--> 40002|4

-- A name can be dropped and made again.
BEGIN;
--> BEGIN
DROP TABLE kept;
--> DROP TABLE
CREATE TABLE kept AS SELECT 'text' AS other;
--> SELECT 1
COMMIT;
--> COMMIT
SELECT * FROM kept;
--> [other text]
--> text

-- An error aborts the whole block.
BEGIN;
--> BEGIN
INSERT INTO kept VALUES ('lost');
--> INSERT 0 1
SELECT 1 / 0;
--> ERROR 22012
SELECT 1;
--> ERROR 25P02
COMMIT;
--> ROLLBACK
INSERT INTO kept VALUES ('lost too'); CREATE TABLE gone (); SELECT 1 / 0;
--> ERROR 22012
SELECT *, to_regclass('gone') FROM kept;
--> [other text, to_regclass regclass]
--> text|NULL

BEGIN READ ONLY;
--> BEGIN
INSERT INTO kept VALUES ('no');
--> ERROR 25006
ROLLBACK;
--> ROLLBACK
BEGIN READ ONLY;
--> BEGIN
CREATE TABLE no AS SELECT 1;
--> ERROR 25006
ROLLBACK;
--> ROLLBACK
