-- session
CREATE TABLE t (n int);
--> CREATE TABLE
SAVEPOINT a;
--> ERROR 25P01
RELEASE a;
--> ERROR 25P01
ROLLBACK TO a;
--> ERROR 25P01
SELECT 1; SAVEPOINT a;
--> ERROR 25P01
LOCK t;
--> ERROR 25P01
SELECT 1; LOCK t;
--> [?column? integer]
--> 1
--> LOCK TABLE

-- Names may repeat, and the latest one counts.
BEGIN;
--> BEGIN
INSERT INTO t VALUES (1);
--> INSERT 0 1
SAVEPOINT a;
--> SAVEPOINT
INSERT INTO t VALUES (2);
--> INSERT 0 1
SAVEPOINT b;
--> SAVEPOINT
INSERT INTO t SELECT generate_series(100, 5000);
--> INSERT 0 4901
SAVEPOINT a;
--> SAVEPOINT
INSERT INTO t VALUES (4);
--> INSERT 0 1
ROLLBACK TO a;
--> ROLLBACK
INSERT INTO t VALUES (5);
--> INSERT 0 1
ROLLBACK TO SAVEPOINT a;
--> ROLLBACK
SELECT count(*), sum(n) FROM t;
--> [count bigint, sum bigint]
--> 4903|12497553
RELEASE a;
--> RELEASE
ROLLBACK TO a;
--> ROLLBACK
SELECT n FROM t;
--> [n integer]
--> 1
ROLLBACK TO b;
--> ERROR 3B001
SELECT 1;
--> ERROR 25P02
SAVEPOINT c;
--> ERROR 25P02
RELEASE a;
--> ERROR 25P02
ROLLBACK TO nothing;
--> ERROR 3B001
ROLLBACK TO a;
--> ROLLBACK
INSERT INTO t VALUES (6);
--> INSERT 0 1
COMMIT;
--> COMMIT
SELECT n FROM t ORDER BY n;
--> [n integer]
--> 1
--> 6

-- COMMIT in a failed block rolls all of it back.
BEGIN;
--> BEGIN
INSERT INTO t VALUES (7);
--> INSERT 0 1
SAVEPOINT a;
--> SAVEPOINT
SELECT 1 / 0;
--> ERROR 22012
COMMIT;
--> ROLLBACK
SELECT n FROM t ORDER BY n;
--> [n integer]
--> 1
--> 6

-- An error with no savepoint left fails the whole block.
BEGIN;
--> BEGIN
SAVEPOINT a;
--> SAVEPOINT
RELEASE a;
--> RELEASE
SELECT 1 / 0;
--> ERROR 22012
ROLLBACK TO a;
--> ERROR 3B001
ROLLBACK;
--> ROLLBACK

-- The catalog and the storage of tables.
BEGIN;
--> BEGIN
CREATE TABLE kept AS SELECT 1 AS n;
--> SELECT 1
SAVEPOINT a;
--> SAVEPOINT
CREATE TABLE lost AS SELECT generate_series(1, 5000) AS n;
--> SELECT 5000
TRUNCATE t;
--> TRUNCATE TABLE
INSERT INTO t SELECT * FROM lost;
--> INSERT 0 5000
DROP TABLE kept;
--> DROP TABLE
CREATE TEMP TABLE scratch (n int);
--> CREATE TABLE
ROLLBACK TO a;
--> ROLLBACK
SELECT to_regclass('lost'), to_regclass('scratch'), (SELECT n FROM kept), (SELECT count(*) FROM t);
--> [to_regclass regclass, to_regclass regclass, n integer, count bigint]
--> NULL|NULL|1|2
DROP TABLE t;
--> DROP TABLE
ROLLBACK TO a;
--> ROLLBACK
CREATE TABLE lost (other text);
--> CREATE TABLE
CREATE TEMP TABLE scratch AS SELECT 2 AS n;
--> SELECT 1
COMMIT;
--> COMMIT
SELECT (SELECT count(other) FROM lost), (SELECT n FROM scratch), (SELECT count(*) FROM t);
--> [count bigint, n integer, count bigint]
--> 0|2|2

-- The first load of a new table.
BEGIN;
--> BEGIN
CREATE TABLE fresh (k int PRIMARY KEY);
--> CREATE TABLE
SAVEPOINT a;
--> SAVEPOINT
INSERT INTO fresh SELECT generate_series(1, 5000);
--> INSERT 0 5000
ROLLBACK TO a;
--> ROLLBACK
INSERT INTO fresh VALUES (7), (8);
--> INSERT 0 2
SAVEPOINT b;
--> SAVEPOINT
UPDATE fresh SET k = k + 10;
--> UPDATE 2
DELETE FROM fresh WHERE k = 17;
--> DELETE 1
INSERT INTO fresh VALUES (7);
--> INSERT 0 1
ROLLBACK TO b;
--> ROLLBACK
INSERT INTO fresh VALUES (8);
--> ERROR 23505
ROLLBACK TO b;
--> ROLLBACK
INSERT INTO fresh VALUES (18);
--> INSERT 0 1
COMMIT;
--> COMMIT
SELECT k FROM fresh ORDER BY k;
--> [k integer]
--> 7
--> 8
--> 18

-- COPY FREEZE needs a table that is newer than every savepoint.
BEGIN;
--> BEGIN
TRUNCATE t;
--> TRUNCATE TABLE
SAVEPOINT a;
--> SAVEPOINT
COPY t FROM STDIN (FREEZE);
1
\.
--> ERROR 55000
ROLLBACK TO a;
--> ROLLBACK
TRUNCATE t;
--> TRUNCATE TABLE
RELEASE a;
--> RELEASE
COPY t FROM STDIN (FREEZE);
2
\.
--> COPY 1
COMMIT;
--> COMMIT
SELECT n FROM t;
--> [n integer]
--> 2

-- Deferred checks.
CREATE TABLE child (k int REFERENCES fresh DEFERRABLE INITIALLY DEFERRED);
--> CREATE TABLE
BEGIN;
--> BEGIN
SAVEPOINT a;
--> SAVEPOINT
INSERT INTO child VALUES (1);
--> INSERT 0 1
ROLLBACK TO a;
--> ROLLBACK
COMMIT;
--> COMMIT
BEGIN;
--> BEGIN
INSERT INTO child VALUES (1);
--> INSERT 0 1
SAVEPOINT a;
--> SAVEPOINT
INSERT INTO fresh VALUES (1);
--> INSERT 0 1
SET CONSTRAINTS ALL IMMEDIATE;
--> SET CONSTRAINTS
ROLLBACK TO a;
--> ROLLBACK
COMMIT;
--> ERROR 23503
INSERT INTO child VALUES (2);
--> ERROR 23503
SELECT count(*) FROM child;
--> [count bigint]
--> 0

-- Settings.
BEGIN;
--> BEGIN
SET work_mem = '1MB';
--> SET
SAVEPOINT a;
--> SAVEPOINT
SET work_mem = '2MB';
--> SET
SET LOCAL lock_timeout = '3s';
--> SET
ROLLBACK TO a;
--> ROLLBACK
SELECT current_setting('work_mem'), current_setting('lock_timeout');
--> [current_setting text, current_setting text]
--> 1MB|0
SET LOCAL lock_timeout = '4s';
--> SET
SET TRANSACTION READ ONLY;
--> SET
RELEASE a;
--> RELEASE
SELECT current_setting('lock_timeout'), current_setting('transaction_read_only');
--> [current_setting text, current_setting text]
--> 4s|off
COMMIT;
--> COMMIT
SELECT current_setting('work_mem'), current_setting('lock_timeout');
--> [current_setting text, current_setting text]
--> 1MB|0

-- Modes.
BEGIN READ ONLY;
--> BEGIN
LOCK t;
--> LOCK TABLE
SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
--> SET
SAVEPOINT a;
--> SAVEPOINT
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
--> ERROR 25001
ROLLBACK TO a;
--> ROLLBACK
SET TRANSACTION READ WRITE;
--> ERROR 25001
ROLLBACK TO a;
--> ROLLBACK
SET TRANSACTION DEFERRABLE;
--> ERROR 25001
ROLLBACK AND CHAIN;
--> ROLLBACK
SHOW transaction_isolation;
--> [transaction_isolation text]
--> serializable
SELECT 1;
--> [?column? integer]
--> 1
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
--> ERROR 25001
ROLLBACK;
--> ROLLBACK

-- LOCK TABLE.
CREATE MATERIALIZED VIEW m AS SELECT 1;
--> SELECT 1
CREATE VIEW v AS SELECT * FROM m, t;
--> CREATE VIEW
CREATE FUNCTION locked() RETURNS int LANGUAGE sql AS 'LOCK t IN SHARE MODE; SELECT 1';
--> CREATE FUNCTION
SELECT locked();
--> [locked integer]
--> 1
BEGIN; LOCK TABLE ONLY t, v IN SHARE ROW EXCLUSIVE MODE NOWAIT; SAVEPOINT a;
--> BEGIN
--> LOCK TABLE
--> SAVEPOINT
LOCK m;
--> ERROR 42809
ROLLBACK TO a;
--> ROLLBACK
LOCK nothing;
--> ERROR 42P01
ROLLBACK TO a;
--> ROLLBACK
LOCK nowhere.t;
--> ERROR 3F000
ROLLBACK;
--> ROLLBACK

-- Advisory locks and transaction ids.
SELECT pg_advisory_lock(1), pg_try_advisory_lock_shared(-1, -1), pg_advisory_xact_lock(NULL);
--> [pg_advisory_lock void, pg_try_advisory_lock_shared boolean, pg_advisory_xact_lock void]
--> |t|NULL
SELECT pg_advisory_unlock_shared(1), pg_advisory_unlock(1), pg_advisory_unlock(1), pg_advisory_unlock_shared(-1, -1);
--> [pg_advisory_unlock_shared boolean, pg_advisory_unlock boolean, pg_advisory_unlock boolean, pg_advisory_unlock_shared boolean]
--> f|t|f|t
SELECT count(*) FROM (SELECT pg_advisory_lock(n) FROM generate_series(1, 100) n LIMIT 3) s;
--> [count bigint]
--> 3
SELECT pg_advisory_unlock(3), pg_advisory_unlock(4), pg_advisory_unlock_all(), pg_advisory_unlock(2);
--> [pg_advisory_unlock boolean, pg_advisory_unlock boolean, pg_advisory_unlock_all void, pg_advisory_unlock boolean]
--> t|f||f
BEGIN;
--> BEGIN
SELECT txid_current_if_assigned();
--> [txid_current_if_assigned bigint]
--> NULL
CREATE TABLE id AS SELECT txid_current() AS id;
--> SELECT 1
INSERT INTO id VALUES (txid_current_if_assigned());
--> INSERT 0 1
SELECT count(DISTINCT id), count(id) FROM id;
--> [count bigint, count bigint]
--> 1|2
COMMIT;
--> COMMIT
SELECT bool_and(txid_current() > id) FROM id;
--> [bool_and boolean]
--> t
