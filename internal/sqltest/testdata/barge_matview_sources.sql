CREATE TYPE mood AS ENUM ('a', 'b');
--> CREATE TYPE
CREATE TABLE t (id int PRIMARY KEY, m mood);
--> CREATE TABLE
INSERT INTO t VALUES (1, 'a'), (2, 'a');
--> INSERT 0 2
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT m::text, count(*) FROM t GROUP BY 1;
--> SELECT 1
-- What changes no row of the result leaves a view fresh.
INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING;
--> INSERT 0 0
DO $$ BEGIN INSERT INTO t VALUES (1); EXCEPTION WHEN unique_violation THEN PERFORM FROM t FOR UPDATE; END $$;
--> DO
ALTER TABLE t ADD note text;
--> ALTER TABLE
VACUUM FREEZE t;
--> VACUUM
SELECT stale, mode, reason FROM barge.matviews WHERE matviewname = 'v';
--> [stale boolean, mode text, reason text]
--> f|full|first refresh
-- Definitions count: the labels of an enum, the columns of a whole row, and what a function comes to use.
ALTER TYPE mood RENAME VALUE 'a' TO 'c';
--> ALTER TYPE
SELECT stale, mode, reason FROM barge.matviews WHERE matviewname = 'v';
--> [stale boolean, mode text, reason text]
--> t|full|first refresh
REFRESH MATERIALIZED VIEW v;
--> REFRESH MATERIALIZED VIEW
SELECT stale, mode, reason FROM barge.matviews WHERE matviewname = 'v';
--> [stale boolean, mode text, reason text]
--> f|full|type "mood" was redefined
CREATE MATERIALIZED VIEW whole WITH (incremental) AS SELECT to_jsonb(t) FROM t;
--> SELECT 2
ALTER TABLE t RENAME note TO remark;
--> ALTER TABLE
REFRESH MATERIALIZED VIEW whole;
--> REFRESH MATERIALIZED VIEW
SELECT stale, mode, reason FROM barge.matviews WHERE matviewname = 'whole';
--> [stale boolean, mode text, reason text]
--> f|full|table "t" was redefined
CREATE FUNCTION g() RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 1';
--> CREATE FUNCTION
CREATE VIEW one AS SELECT 1 AS n;
--> CREATE VIEW
CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN g() + (SELECT n FROM one); END';
--> CREATE FUNCTION
CREATE MATERIALIZED VIEW calls WITH (incremental) AS SELECT id + f() FROM t;
--> SELECT 2
REFRESH MATERIALIZED VIEW calls;
--> REFRESH MATERIALIZED VIEW
CREATE OR REPLACE FUNCTION g() RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 2';
--> CREATE FUNCTION
SELECT stale, mode FROM barge.matviews WHERE matviewname = 'calls';
--> [stale boolean, mode text]
--> t|incremental
REFRESH MATERIALIZED VIEW calls;
--> REFRESH MATERIALIZED VIEW
CREATE OR REPLACE VIEW one AS SELECT 2 AS n;
--> CREATE VIEW
REFRESH MATERIALIZED VIEW calls;
--> REFRESH MATERIALIZED VIEW
SELECT stale, mode, reason FROM barge.matviews WHERE matviewname = 'calls';
--> [stale boolean, mode text, reason text]
--> f|full|view "one" was redefined
-- A refresh in a trigger sees all of the statement, or else is not built on.
CREATE FUNCTION keep_up() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN REFRESH MATERIALIZED VIEW v; RETURN NEW; END';
--> CREATE FUNCTION
CREATE TRIGGER keep_up AFTER INSERT ON t EXECUTE FUNCTION keep_up();
--> CREATE TRIGGER
INSERT INTO t VALUES (3, 'b');
--> INSERT 0 1
SELECT stale, mode FROM barge.matviews WHERE matviewname = 'v';
--> [stale boolean, mode text]
--> f|incremental
CREATE OR REPLACE TRIGGER keep_up BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION keep_up();
--> CREATE TRIGGER
INSERT INTO t VALUES (4, 'b'), (5, 'b');
--> INSERT 0 2
REFRESH MATERIALIZED VIEW v;
--> REFRESH MATERIALIZED VIEW
SELECT stale, mode, reason FROM barge.matviews WHERE matviewname = 'v';
--> [stale boolean, mode text, reason text]
--> f|full|the statement that ran the last refresh went on to change an input
SELECT * FROM v ORDER BY 1;
--> [m text, count bigint]
--> b|3
--> c|2
