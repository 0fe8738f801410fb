CREATE TABLE t AS SELECT g AS id, nullif(g % 50, 7) AS a, nullif(g % 37, 3) AS b, ('k' || g % 900)::varchar(8) AS s, (g % 200) / 4.0 AS d,
  g % 1000 = 0 AS rare FROM generate_series(1, 12000) g;
--> SELECT 12000
ALTER TABLE t ADD PRIMARY KEY (id);
--> ALTER TABLE
CREATE INDEX ON t (a, b DESC) INCLUDE (d);
--> CREATE INDEX
CREATE INDEX ON t (upper(s));
--> CREATE INDEX
CREATE INDEX ON t (s DESC NULLS LAST, id);
--> CREATE INDEX
CREATE INDEX ON t (d) WHERE rare;
--> CREATE INDEX
CREATE INDEX ON t (b) WHERE id > 11000;
--> CREATE INDEX
UPDATE t SET rare = true WHERE id = 77;
--> UPDATE 1
UPDATE t SET a = 1, b = NULL WHERE id IN (500, 501);
--> UPDATE 2
DELETE FROM t WHERE id % 101 = 0;
--> DELETE 118
SELECT * FROM t WHERE id = 77;
--> [id integer, a integer, b integer, s character varying(8), d numeric, rare boolean]
--> 77|27|NULL|k77|19.2500000000000000|t
SELECT id FROM t WHERE id = 101;
--> [id integer]
SELECT id FROM t WHERE id IN (9, 3, 3, NULL, 101, 5000000000) ORDER BY id DESC;
--> [id integer]
--> 9
--> 3
SELECT id FROM t WHERE id = 4 OR 2 = id ORDER BY id;
--> [id integer]
--> 2
--> 4
SELECT id FROM t WHERE id = NULL;
--> [id integer]
SELECT id FROM t WHERE id > 11997;
--> [id integer]
--> 11998
--> 11999
--> 12000
SELECT id FROM t WHERE id >= 5 AND id < 8 AND id <= 6;
--> [id integer]
--> 5
--> 6
SELECT id FROM t WHERE id > 8 AND id < 5;
--> [id integer]
SELECT id FROM t WHERE id < 2.5;
--> [id integer]
--> 1
--> 2
SELECT id FROM t WHERE id = (SELECT max(id) - 1 FROM t);
--> [id integer]
--> 11999
SELECT count(*), sum(id) FROM t WHERE id > 10;
--> [count bigint, sum bigint]
--> 11872|71296824
SELECT count(*), sum(d) FROM t WHERE a = 1;
--> [count bigint, sum numeric]
--> 238|4521.75000000000000000000
SELECT b, d FROM t WHERE a = 1 AND b > 34 ORDER BY b, d;
--> [b integer, d numeric]
--> 35|0.25000000000000000000
--> 35|0.25000000000000000000
--> 35|12.7500000000000000
--> 35|25.2500000000000000
--> 35|25.2500000000000000
--> 35|37.7500000000000000
--> 35|37.7500000000000000
--> 36|0.25000000000000000000
--> 36|12.7500000000000000
--> 36|25.2500000000000000
--> 36|25.2500000000000000
--> 36|37.7500000000000000
--> 36|37.7500000000000000
SELECT count(*) FROM t WHERE a = 1 AND b < 2;
--> [count bigint]
--> 14
SELECT count(*) FROM t WHERE a IS NULL AND b IS NULL;
--> [count bigint]
--> 5
SELECT count(*) FROM t WHERE a IN (1, 2) AND b IN (4, 5, 6);
--> [count bigint]
--> 39
SELECT a, b FROM t WHERE a IN (2, 1) AND b >= 36 ORDER BY a DESC, b LIMIT 9;
--> [a integer, b integer]
--> 2|36
--> 2|36
--> 2|36
--> 2|36
--> 2|36
--> 2|36
--> 2|36
--> 1|36
--> 1|36
SELECT a, b FROM t ORDER BY a, b DESC LIMIT 2 OFFSET 6;
--> [a integer, b integer]
--> 0|36
--> 0|36
SELECT a, b FROM t ORDER BY a DESC, b LIMIT 2;
--> [a integer, b integer]
--> NULL|0
--> NULL|0
SELECT a, b FROM t ORDER BY a, b LIMIT 2;
--> [a integer, b integer]
--> 0|0
--> 0|0
SELECT a FROM t ORDER BY a NULLS FIRST LIMIT 1;
--> [a integer]
--> NULL
SELECT b FROM t WHERE a = 9 ORDER BY a, b LIMIT 1;
--> [b integer]
--> 0
SELECT s, id FROM t ORDER BY s DESC NULLS LAST, id LIMIT 2;
--> [s character varying(8), id integer]
--> k99|99
--> k99|999
SELECT count(*) FROM t WHERE upper(s) = 'K12';
--> [count bigint]
--> 14
SELECT count(*) FROM t WHERE s > 'k98' AND s <= 'k99';
--> [count bigint]
--> 13
SELECT count(*) FROM t WHERE s = 'k5 '::char(4);
--> [count bigint]
--> 14
SELECT id, d FROM t WHERE rare AND d < 20 ORDER BY id;
--> [id integer, d numeric]
--> 77|19.2500000000000000
--> 1000|0.00000000000000000000
--> 2000|0.00000000000000000000
--> 3000|0.00000000000000000000
--> 4000|0.00000000000000000000
--> 5000|0.00000000000000000000
--> 6000|0.00000000000000000000
--> 7000|0.00000000000000000000
--> 8000|0.00000000000000000000
--> 9000|0.00000000000000000000
--> 10000|0.00000000000000000000
--> 11000|0.00000000000000000000
--> 12000|0.00000000000000000000
SELECT count(*) FROM t WHERE b = 5 AND id > 11500;
--> [count bigint]
--> 14
SELECT count(*) FROM t WHERE b = 5 AND id >= 11000;
--> [count bigint]
--> 27
SELECT count(*) FROM t WHERE b = 5 AND id <> 11000;
--> [count bigint]
--> 322
SELECT (SELECT min(id) FROM t), (SELECT max(a) FROM t), (SELECT min(b) FROM t WHERE a = 1), (SELECT max(s) FROM t), (SELECT max(id) FROM t WHERE id < 0);
--> [min integer, max integer, min integer, max text, max integer]
--> 1|49|0|k99|NULL

-- Joins that look keys up.
SELECT k, t.id FROM (VALUES (3), (101), (NULL), (3), (12000)) v (k) LEFT JOIN t ON t.id = k ORDER BY 1;
--> [k integer, id integer]
--> 3|3
--> 3|3
--> 101|NULL
--> 12000|12000
--> NULL|NULL
SELECT k, count(t.id), sum(d) FROM (VALUES (1, 4), (2, 5), (7, 1)) v (k, m) LEFT JOIN t ON a = k AND b = m AND id > 3000 GROUP BY k ORDER BY k;
--> [k integer, count bigint, sum numeric]
--> 1|5|76.25000000000000000000
--> 2|5|77.50000000000000000000
--> 7|0|NULL
SELECT count(*) FROM generate_series(1, 5) g JOIN t ON a = g AND b IN (1, 2) AND id % 5 <> g - 1;
--> [count bigint]
--> 66
SELECT x.id, y.id FROM t x JOIN t y ON y.id = x.id + x.a WHERE x.id IN (1, 7, 20) ORDER BY 1;
--> [id integer, id integer]
--> 1|2
--> 20|40
SELECT g, (SELECT count(*) FROM t WHERE a = g) FROM generate_series(6, 8) g ORDER BY 1;
--> [g integer, count bigint]
--> 6|237
--> 7|0
--> 8|237
