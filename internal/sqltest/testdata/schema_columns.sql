CREATE TABLE t (id int PRIMARY KEY, a text, b numeric(6,2));
--> CREATE TABLE
INSERT INTO t SELECT g, 'v' || g, g / 4.0 FROM generate_series(1, 300) g;
--> INSERT 0 300
ALTER TABLE t ADD c int DEFAULT 7 NOT NULL, ADD COLUMN d text DEFAULT 'x' || 'y', ADD e date, ADD f numeric DEFAULT 1e40, ADD g numeric(5,2) DEFAULT 1.5;
--> ALTER TABLE
SELECT * FROM t WHERE id < 3 ORDER BY id;
--> [id integer, a text, b numeric(6,2), c integer, d text, e date, f numeric, g numeric(5,2)]
--> 1|v1|0.25|7|xy|NULL|10000000000000000000000000000000000000000|1.50
--> 2|v2|0.50|7|xy|NULL|10000000000000000000000000000000000000000|1.50
INSERT INTO t (id, d) VALUES (301, NULL);
--> INSERT 0 1
ALTER TABLE t ALTER c SET DEFAULT 8;
--> ALTER TABLE
UPDATE t SET a = 'new' WHERE id = 1;
--> UPDATE 1
SELECT c, d, count(*) FROM t GROUP BY 1, 2 ORDER BY 1, 2;
--> [c integer, d text, count bigint]
--> 7|xy|300
--> 7|NULL|1
SELECT count(*) FROM t WHERE c = 7 AND d IS NOT NULL;
--> [count bigint]
--> 300
CREATE INDEX ON t (d, c);
--> CREATE INDEX
SELECT count(*) FROM t WHERE d = 'xy' AND c = 7;
--> [count bigint]
--> 300
ALTER TABLE t ADD c int;
--> ERROR 42701
ALTER TABLE t ADD IF NOT EXISTS c int CHECK (c < 0), ADD IF NOT EXISTS h bool DEFAULT true;
--> ALTER TABLE
ALTER TABLE t ADD ctid int;
--> ERROR 42701
ALTER TABLE t ADD i int NOT NULL;
--> ERROR 23502
ALTER TABLE t ADD i int DEFAULT 0 CHECK (i > 0);
--> ERROR 23514
ALTER TABLE t ADD i int DEFAULT 0 UNIQUE;
--> ERROR 23505
ALTER TABLE t ADD i int PRIMARY KEY;
--> ERROR 42P16
ALTER TABLE t ADD i int DEFAULT 999 REFERENCES t;
--> ERROR 23503
ALTER TABLE t ADD i int DEFAULT 'x';
--> ERROR 22P02
ALTER TABLE t ADD i int DEFAULT 1 / 0;
--> ERROR 22012
ALTER TABLE t ADD i varchar(2) DEFAULT 'abc';
--> ERROR 22001
ALTER TABLE t ADD i int DEFAULT id;
--> ERROR 0A000
ALTER TABLE t ADD i record;
--> ERROR 42P16
ALTER TABLE t ADD i nosuch;
--> ERROR 42704
ALTER TABLE t ADD i t;
--> ERROR 42P16
ALTER TABLE t ADD i t[];
--> ERROR 42P16
ALTER TABLE t ADD i int, ADD i int;
--> ERROR 42701
ALTER TABLE t ADD i int CHECK (i < j), ADD j int DEFAULT 1 REFERENCES t, ADD UNIQUE (i, j), ALTER j SET NOT NULL;
--> ALTER TABLE
INSERT INTO t (id, i) VALUES (400, 5);
--> ERROR 23514
INSERT INTO t (id, j) VALUES (400, 999);
--> ERROR 23503
ALTER TABLE t DROP j, DROP COLUMN IF EXISTS nosuch, DROP e, DROP f, DROP h;
--> ALTER TABLE
INSERT INTO t (id, i) VALUES (400, 5), (401, 5);
--> INSERT 0 2
SELECT * FROM t WHERE id IN (1, 2, 400) ORDER BY id;
--> [id integer, a text, b numeric(6,2), c integer, d text, g numeric(5,2), i integer]
--> 1|new|0.25|7|xy|1.50|NULL
--> 2|v2|0.50|7|xy|1.50|NULL
--> 400|NULL|NULL|8|xy|1.50|5
ALTER TABLE t DROP nosuch;
--> ERROR 42703
ALTER TABLE t DROP xmin;
--> ERROR 0A000
ALTER TABLE t ADD r float8 DEFAULT random(), ADD twice int GENERATED ALWAYS AS (id * 2) STORED, ADD more int GENERATED ALWAYS AS (id + c);
--> ALTER TABLE
SELECT count(DISTINCT r) > 290, sum(twice), sum(more), count(c), count(d) FROM t;
--> [?column? boolean, sum bigint, sum bigint, count bigint, count bigint]
--> t|92504|48375|303|302
ALTER TABLE t ALTER twice SET EXPRESSION AS (id * 3);
--> ALTER TABLE
SELECT sum(twice) FROM t;
--> [sum bigint]
--> 138756
ALTER TABLE t ALTER c SET EXPRESSION AS (1);
--> ERROR 55000
ALTER TABLE t ALTER more DROP EXPRESSION;
--> ERROR 0A000
CREATE INDEX ON t (more);
--> ERROR 0A000
ALTER TABLE t ALTER c TYPE bigint;
--> ERROR 0A000
ALTER TABLE t DROP c;
--> ERROR 2BP01
ALTER TABLE t DROP c CASCADE;
--> ALTER TABLE
ALTER TABLE t ALTER twice TYPE numeric(8,1);
--> ALTER TABLE
ALTER TABLE t ALTER twice TYPE text USING 'a';
--> ERROR 42611
SELECT id, a, twice FROM t WHERE id = 2;
--> [id integer, a text, twice numeric(8,1)]
--> 2|v2|6.0
ALTER TABLE t ALTER twice DROP EXPRESSION, DROP r;
--> ALTER TABLE
-- Types.
ALTER TABLE t ALTER id TYPE bigint, ALTER b TYPE numeric(5,1), ALTER a SET DATA TYPE varchar(10), ALTER g TYPE int;
--> ALTER TABLE
SELECT *, pg_typeof(id) FROM t WHERE id = 3;
--> [id bigint, a character varying(10), b numeric(5,1), d text, g integer, i integer, twice numeric(8,1), pg_typeof regtype]
--> 3|v3|0.8|xy|2|NULL|9.0|bigint
INSERT INTO t (id) VALUES (3);
--> ERROR 23505
INSERT INTO t (id) VALUES (5000000000) RETURNING *;
--> [id bigint, a character varying(10), b numeric(5,1), d text, g integer, i integer, twice numeric(8,1)]
--> 5000000000|NULL|NULL|xy|2|NULL|NULL
ALTER TABLE t ALTER id TYPE int;
--> ERROR 22003
ALTER TABLE t ALTER a TYPE varchar(2);
--> ERROR 22001
ALTER TABLE t ALTER a TYPE varchar(20), ALTER b TYPE numeric(9,1), ALTER d TYPE varchar;
--> ALTER TABLE
SELECT a, b, d FROM t WHERE d = 'xy' AND id = 10;
--> [a character varying(20), b numeric(9,1), d character varying]
--> v10|2.5|xy
ALTER TABLE t ALTER a TYPE int;
--> ERROR 42804
ALTER TABLE t ALTER a TYPE int USING a::int;
--> ERROR 22P02
ALTER TABLE t ALTER a TYPE int USING a || 'x';
--> ERROR 42804
ALTER TABLE t ALTER a TYPE int USING (SELECT 1);
--> ERROR 0A000
ALTER TABLE t ALTER a TYPE int USING count(*);
--> ERROR 42803
ALTER TABLE t ALTER a TYPE int USING generate_series(1, 2);
--> ERROR 0A000
ALTER TABLE t ALTER a TYPE int USING nosuch;
--> ERROR 42703
ALTER TABLE t ALTER d TYPE int USING length(d);
--> ERROR 42804
ALTER TABLE t ALTER d DROP DEFAULT, ALTER d TYPE int USING length(d), ALTER d SET DEFAULT 9;
--> ALTER TABLE
ALTER TABLE t ALTER id TYPE bigint USING id / 2 * 0;
--> ERROR 23505
ALTER TABLE t ALTER id TYPE bigint USING nullif(id, 3);
--> ERROR 23502
ALTER TABLE t ALTER a TYPE text USING b || a, ALTER b TYPE int USING length(a), DROP g;
--> ALTER TABLE
SELECT * FROM t WHERE id = 10;
--> [id bigint, a text, b integer, d integer, i integer, twice numeric(8,1)]
--> 10|2.5v10|3|2|NULL|30.0
ALTER TABLE t ALTER b TYPE bigint, ALTER b TYPE numeric;
--> ERROR 0A000
ALTER TABLE t ALTER nosuch TYPE int;
--> ERROR 42703
CREATE TABLE k (n int CHECK (n > 0), s text, m int, CHECK (n < m));
--> CREATE TABLE
CREATE UNIQUE INDEX k_lower ON k (lower(s)) WHERE n > 1;
--> CREATE INDEX
CREATE INDEX k_sum ON k ((n + 1)) INCLUDE (s);
--> CREATE INDEX
INSERT INTO k VALUES (1, 'a', 10), (2, 'b', 10), (3, 'C', 10);
--> INSERT 0 3
ALTER TABLE k ALTER n TYPE text;
--> ERROR 42883
ALTER TABLE k ALTER n TYPE numeric USING n - 1;
--> ERROR 23514
ALTER TABLE k ALTER n TYPE numeric USING n + 0.5, ALTER m TYPE float8;
--> ALTER TABLE
SELECT * FROM k WHERE n + 1 = 3.5;
--> [n numeric, s text, m double precision]
--> 2.5|b|10
INSERT INTO k VALUES (4, 'c', 10);
--> ERROR 23505
ALTER TABLE k ALTER s TYPE int USING 1;
--> ERROR 42883
ALTER TABLE k ALTER s TYPE text USING 'same';
--> ERROR 23505
ALTER TABLE k DROP s;
--> ALTER TABLE
SELECT to_regclass('k_lower'), to_regclass('k_sum');
--> [to_regclass regclass, to_regclass regclass]
--> NULL|NULL
ALTER TABLE k DROP n, DROP m;
--> ALTER TABLE
SELECT count(*) FROM k;
--> [count bigint]
--> 3
ALTER TABLE k ADD n int DEFAULT -1;
--> ALTER TABLE
SELECT * FROM k;
--> [n integer]
--> -1
--> -1
--> -1
-- Foreign keys.
CREATE TABLE parent (id int PRIMARY KEY, x int);
--> CREATE TABLE
CREATE TABLE child (p int REFERENCES parent, q int);
--> CREATE TABLE
INSERT INTO parent VALUES (1, 1), (2, 2);
--> INSERT 0 2
INSERT INTO child VALUES (1, 1);
--> INSERT 0 1
ALTER TABLE parent ALTER id TYPE bigint;
--> ALTER TABLE
ALTER TABLE parent ALTER id TYPE text;
--> ERROR 42804
ALTER TABLE parent ALTER id TYPE int USING id + 5;
--> ERROR 23503
ALTER TABLE child ALTER p TYPE smallint USING p + 5;
--> ERROR 23503
ALTER TABLE child ALTER p TYPE smallint USING p + 1;
--> ALTER TABLE
DELETE FROM parent WHERE id = 2;
--> ERROR 23503
ALTER TABLE parent DROP id;
--> ERROR 2BP01
ALTER TABLE parent DROP id CASCADE;
--> ALTER TABLE
INSERT INTO child VALUES (9, 9);
--> INSERT 0 1
-- Views.
CREATE TABLE base (a int, b int, c int, d int);
--> CREATE TABLE
INSERT INTO base VALUES (1, 2, 3, 4);
--> INSERT 0 1
CREATE VIEW va AS SELECT a FROM base x WHERE EXISTS (SELECT FROM base y WHERE y.b > x.a);
--> CREATE VIEW
CREATE VIEW vva AS SELECT * FROM va;
--> CREATE VIEW
CREATE MATERIALIZED VIEW mc AS SELECT c FROM base;
--> SELECT 1
CREATE VIEW whole AS SELECT count(*) FROM base;
--> CREATE VIEW
ALTER TABLE base ALTER b TYPE bigint;
--> ERROR 0A000
ALTER TABLE base ALTER c TYPE bigint;
--> ERROR 0A000
ALTER TABLE base ALTER d TYPE bigint;
--> ALTER TABLE
ALTER TABLE base DROP b;
--> ERROR 2BP01
ALTER TABLE base DROP d, ADD e int DEFAULT 5;
--> ALTER TABLE
SELECT * FROM vva;
--> [a integer]
--> 1
ALTER TABLE base DROP b CASCADE;
--> ALTER TABLE
SELECT to_regclass('va'), to_regclass('vva'), to_regclass('mc'), * FROM whole;
--> [to_regclass regclass, to_regclass regclass, to_regclass regclass, count bigint]
--> NULL|NULL|mc|1
REFRESH MATERIALIZED VIEW mc;
--> REFRESH MATERIALIZED VIEW
ALTER TABLE whole ADD x int;
--> ERROR 42809
ALTER TABLE mc DROP c;
--> ERROR 42809
ALTER VIEW base ALTER a SET DEFAULT 1;
--> ERROR 42809
ALTER TABLE IF EXISTS nosuch ADD x int;
--> ALTER TABLE
-- Rolling back.
BEGIN;
--> BEGIN
ALTER TABLE base ALTER a TYPE text USING 'x' || a, ADD f int DEFAULT 6;
--> ALTER TABLE
INSERT INTO base VALUES ('y', 1);
--> INSERT 0 1
SAVEPOINT s;
--> SAVEPOINT
ALTER TABLE base ALTER a TYPE int USING length(a), DROP e;
--> ALTER TABLE
SELECT * FROM base ORDER BY 1;
--> [a integer, c integer, f integer]
--> 1|1|6
--> 2|3|6
ROLLBACK TO s;
--> ROLLBACK
SELECT * FROM base ORDER BY 1;
--> [a text, c integer, e integer, f integer]
--> x1|3|5|6
--> y|1|5|6
ROLLBACK;
--> ROLLBACK
SELECT * FROM base;
--> [a integer, c integer, e integer]
--> 1|3|5
BEGIN;
--> BEGIN
CREATE TABLE fresh (a int);
--> CREATE TABLE
ALTER TABLE fresh ADD b float8 DEFAULT random(), ALTER a TYPE text;
--> ALTER TABLE
INSERT INTO fresh (a) VALUES ('a');
--> INSERT 0 1
ALTER TABLE fresh ALTER b TYPE bool USING b < 2, ALTER b DROP DEFAULT;
--> ALTER TABLE
COMMIT;
--> COMMIT
SELECT * FROM fresh;
--> [a text, b boolean]
--> a|t
-- Properties.
ALTER TABLE t SET ACCESS METHOD heap;
--> ALTER TABLE
SELECT count(*), sum(b) FROM t WHERE id < 100;
--> [count bigint, sum bigint]
--> 99|289
ALTER TABLE t SET ACCESS METHOD DEFAULT, ADD z int DEFAULT 1;
--> ALTER TABLE
SELECT count(*), sum(z) FROM t WHERE id < 100;
--> [count bigint, sum bigint]
--> 99|99
ALTER TABLE t SET ACCESS METHOD nosuch;
--> ERROR 42704
ALTER TABLE t SET ACCESS METHOD btree;
--> ERROR 55000
ALTER MATERIALIZED VIEW mc SET ACCESS METHOD heap;
--> ALTER MATERIALIZED VIEW
SELECT * FROM mc;
--> [c integer]
--> 3
ALTER TABLE t SET UNLOGGED;
--> ALTER TABLE
SELECT relpersistence FROM pg_class WHERE relname IN ('t', 't_pkey');
--> [relpersistence "char"]
--> u
--> u
CREATE UNLOGGED TABLE u (id bigint REFERENCES t);
--> CREATE TABLE
ALTER TABLE u SET LOGGED;
--> ERROR 42P16
ALTER TABLE t SET LOGGED;
--> ALTER TABLE
ALTER TABLE u SET LOGGED;
--> ALTER TABLE
ALTER TABLE t SET UNLOGGED;
--> ERROR 42P16
ALTER TABLE t ALTER a SET STATISTICS 500, ALTER b SET STATISTICS DEFAULT, SET WITHOUT OIDS, SET TABLESPACE pg_default, OWNER TO CURRENT_USER;
--> ALTER TABLE
ALTER TABLE t ALTER a SET STATISTICS -2;
--> ERROR 22023
ALTER TABLE t OWNER TO nobody;
--> ERROR 42704
ALTER TABLE t REPLICA IDENTITY FULL;
--> ALTER TABLE
ALTER TABLE t REPLICA IDENTITY USING INDEX t_pkey;
--> ALTER TABLE
ALTER TABLE t REPLICA IDENTITY USING INDEX nosuch;
--> ERROR 42704
ALTER INDEX t_pkey SET (fillfactor = 70);
--> ALTER INDEX
ALTER INDEX t_pkey SET (fillfactor = 7);
--> ERROR 22023
ALTER INDEX t_pkey RESET (fillfactor);
--> ALTER INDEX
ALTER VIEW whole SET (security_barrier = true);
--> ALTER VIEW
ALTER VIEW whole SET (nosuch = true);
--> ERROR 22023
ALTER VIEW whole ALTER count SET DEFAULT 1;
--> ALTER VIEW
-- Large values.
CREATE TABLE big (id int, v text);
--> CREATE TABLE
INSERT INTO big SELECT g, (SELECT string_agg(md5(g::text || h), '') FROM generate_series(1, 400) h) FROM generate_series(1, 5) g;
--> INSERT 0 5
ALTER TABLE big ALTER id TYPE text, ADD w text DEFAULT repeat('ab', 20000);
--> ALTER TABLE
ALTER TABLE big ADD x text DEFAULT repeat('cd', 20000);
--> ALTER TABLE
UPDATE big SET id = 'one' WHERE id = '1';
--> UPDATE 1
SELECT id, md5(v), length(w), length(x) FROM big ORDER BY 1;
--> [id text, md5 text, length integer, length integer]
--> 2|90f6d5523311ecfb53b8af2e6d25f42f|40000|40000
--> 3|acfb7161bf45a07e3308f8ba423e6ecd|40000|40000
--> 4|312c08899246a539c87e3f70885981ba|40000|40000
--> 5|82497fd8905f39f0b23bfd214740dea9|40000|40000
--> one|c6052c6e8b8d72d526242c9c16cf250d|40000|40000
ALTER TABLE big DROP v;
--> ALTER TABLE
VACUUM FULL big;
--> VACUUM
SELECT id, length(x) FROM big ORDER BY 1;
--> [id text, length integer]
--> 2|40000
--> 3|40000
--> 4|40000
--> 5|40000
--> one|40000
CREATE TABLE vague (a int DEFAULT NULL);
--> CREATE TABLE
ALTER TABLE vague ALTER a TYPE date USING NULL;
--> ALTER TABLE
