-- Every statement that fills a table, and what it leaves behind.
CREATE UNLOGGED TABLE src (c int);
--> CREATE TABLE
INSERT INTO src SELECT generate_series(1, 150000);
--> INSERT 0 150000
CREATE MATERIALIZED VIEW mv AS SELECT * FROM src;
--> SELECT 150000
CREATE TABLE copied AS SELECT * FROM src;
--> SELECT 150000
SELECT c, c * 2 AS twice INTO picked FROM src WHERE c % 1000 = 0;
--> SELECT 150
INSERT INTO src SELECT c + 150000 FROM src;
--> INSERT 0 150000
SELECT count(*), sum(c) FROM mv;
--> [count bigint, sum bigint]
--> 150000|11250075000
REFRESH MATERIALIZED VIEW mv;
--> REFRESH MATERIALIZED VIEW
SELECT count(*), sum(c) FROM mv;
--> [count bigint, sum bigint]
--> 300000|45000150000
SELECT count(*), sum(c) FROM copied;
--> [count bigint, sum bigint]
--> 150000|11250075000
SELECT count(*), sum(twice) FROM picked;
--> [count bigint, sum bigint]
--> 150|22650000

-- Rows read back in the order in which they were written.
SELECT c FROM copied OFFSET 65534 LIMIT 4;
--> [c integer]
--> 65535
--> 65536
--> 65537
--> 65538
SELECT c FROM picked OFFSET 64 LIMIT 4;
--> [c integer]
--> 65000
--> 66000
--> 67000
--> 68000
CREATE TABLE backwards AS SELECT c FROM copied ORDER BY c DESC;
--> SELECT 150000
SELECT c FROM backwards OFFSET 131070 LIMIT 4;
--> [c integer]
--> 18930
--> 18929
--> 18928
--> 18927
CREATE TABLE mixed (n int);
--> CREATE TABLE
INSERT INTO mixed VALUES (1), (2);
--> INSERT 0 2
INSERT INTO mixed SELECT generate_series(3, 20000);
--> INSERT 0 19998
SELECT n FROM mixed LIMIT 4;
--> [n integer]
--> 1
--> 2
--> 3
--> 4

-- Decimals keep their own scale.
CREATE TABLE wide AS SELECT i, i + 0.01 AS a, i + 0.1 AS b, i / 7.0 AS c, (i % 3)::numeric / 4 AS d,
  CASE i % 3 WHEN 0 THEN 1.5 WHEN 1 THEN 2.250 ELSE 1e30 END AS e FROM generate_series(1, 9000) i;
--> SELECT 9000
CREATE MATERIALIZED VIEW wide_mv (n) AS SELECT * FROM wide;
--> SELECT 9000
SELECT * FROM wide_mv WHERE n IN (1, 4500, 8999) ORDER BY n;
--> [n integer, a numeric, b numeric, c numeric, d numeric, e numeric]
--> 1|1.01|1.1|0.14285714285714285714|0.25000000000000000000|2.250
--> 4500|4500.01|4500.1|642.8571428571428571|0.00000000000000000000|1.5
--> 8999|8999.01|8999.1|1285.5714285714285714|0.50000000000000000000|1000000000000000000000000000000
SELECT sum(a), sum(b), sum(c), max(d), sum(e) FROM wide_mv;
--> [sum numeric, sum numeric, sum numeric, max numeric, sum numeric]
--> 40504590.00|40505400.0|5786357.14285714285714290000|0.50000000000000000000|3000000000000000000000000000011250.000

-- Column lists, and WITH NO DATA.
CREATE TABLE named (x, y) AS SELECT 1, 'a'::varchar(3), 2.5::numeric(4,1) WITH NO DATA;
--> CREATE TABLE AS
SELECT * FROM named;
--> [x integer, y character varying(3), numeric numeric(4,1)]
INSERT INTO named VALUES (1, 'long');
--> ERROR 22001
CREATE TABLE too_many (a, b) AS SELECT 1;
--> ERROR 42601
CREATE TABLE twice AS SELECT 1 AS a, 2 AS a;
--> ERROR 42701
CREATE TABLE named AS SELECT 1;
--> ERROR 42P07
CREATE TABLE IF NOT EXISTS named AS SELECT 1 / 0;
--> CREATE TABLE AS
CREATE TABLE nothing AS SELECT FROM generate_series(1, 5000);
--> SELECT 5000
SELECT count(*) FROM nothing;
--> [count bigint]
--> 5000
CREATE MATERIALIZED VIEW later AS SELECT n FROM mixed WHERE n < 3 WITH NO DATA;
--> CREATE MATERIALIZED VIEW
SELECT * FROM later;
--> ERROR 55000
REFRESH MATERIALIZED VIEW later;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM later;
--> [n integer]
--> 1
--> 2
INSERT INTO later VALUES (5);
--> ERROR 42809
REFRESH MATERIALIZED VIEW later WITH NO DATA;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM later;
--> ERROR 55000
REFRESH MATERIALIZED VIEW mixed;
--> ERROR 0A000

-- A failed statement leaves nothing.
CREATE TABLE never AS SELECT 1 / (140000 - c) AS q FROM copied;
--> ERROR 22012
SELECT to_regclass('never');
--> [to_regclass regclass]
--> NULL
INSERT INTO mixed SELECT 1 / (140000 - c) FROM copied;
--> ERROR 22012
SELECT count(*) FROM mixed;
--> [count bigint]
--> 20000
CREATE MATERIALIZED VIEW fragile AS SELECT 100 / n AS q FROM mixed;
--> SELECT 20000
INSERT INTO mixed VALUES (0);
--> INSERT 0 1
REFRESH MATERIALIZED VIEW fragile;
--> ERROR 22012
SELECT count(*), sum(q) FROM fragile;
--> [count bigint, sum bigint]
--> 20000|482

-- Defaults, NOT NULL and LIKE.
CREATE TABLE ruled (id int NOT NULL, tag text DEFAULT 'x' || 'y', amount numeric(6,2) DEFAULT 1.005, r float8 DEFAULT random());
--> CREATE TABLE
INSERT INTO ruled (id) SELECT generate_series(1, 6000);
--> INSERT 0 6000
SELECT count(DISTINCT r), min(tag), sum(amount) FROM ruled;
--> [count bigint, min text, sum numeric]
--> 6000|xy|6060.00
INSERT INTO ruled (id) SELECT nullif(g, 5999) FROM generate_series(1, 6000) g;
--> ERROR 23502
CREATE TABLE bare (LIKE ruled);
--> CREATE TABLE
CREATE TABLE dressed (extra int, LIKE ruled INCLUDING DEFAULTS);
--> CREATE TABLE
INSERT INTO bare (id) VALUES (1);
--> INSERT 0 1
INSERT INTO bare DEFAULT VALUES;
--> ERROR 23502
INSERT INTO dressed (id, r, tag) VALUES (1, 0, DEFAULT), (2, 0, NULL);
--> INSERT 0 2
SELECT * FROM bare;
--> [id integer, tag text, amount numeric(6,2), r double precision]
--> 1|NULL|NULL|NULL
SELECT * FROM dressed;
--> [extra integer, id integer, tag text, amount numeric(6,2), r double precision]
--> NULL|1|xy|1.01|0
--> NULL|2|NULL|1.01|0

-- Assignment casts apply to stored data too.
CREATE TABLE narrow (a smallint, b varchar(2), c numeric(5,1));
--> CREATE TABLE
INSERT INTO narrow SELECT id, tag, amount FROM ruled;
--> INSERT 0 6000
SELECT sum(a), max(b), sum(c) FROM narrow;
--> [sum bigint, max text, sum numeric]
--> 18003000|xy|6000.0
INSERT INTO narrow (a) SELECT c FROM copied;
--> ERROR 22003
INSERT INTO narrow (b) SELECT tag || 'z' FROM ruled;
--> ERROR 22001

-- Dependencies.
CREATE MATERIALIZED VIEW top AS SELECT max(c) AS m FROM mv;
--> SELECT 1
DROP TABLE src;
--> ERROR 2BP01
DROP TABLE mv;
--> ERROR 42809
DROP MATERIALIZED VIEW mv;
--> ERROR 2BP01
DROP TABLE IF EXISTS nowhere, src, copied CASCADE;
--> DROP TABLE
SELECT to_regclass('top'), to_regclass('mv'), to_regclass('copied'), to_regclass('picked');
--> [to_regclass regclass, to_regclass regclass, to_regclass regclass, to_regclass regclass]
--> NULL|NULL|NULL|picked
TRUNCATE picked, backwards, nowhere;
--> ERROR 42P01
TRUNCATE picked, backwards;
--> TRUNCATE TABLE
SELECT (SELECT count(*) FROM picked), (SELECT count(*) FROM backwards), pg_relation_size('picked');
--> [count bigint, count bigint, pg_relation_size bigint]
--> 0|0|0
CHECKPOINT;
--> CHECKPOINT
