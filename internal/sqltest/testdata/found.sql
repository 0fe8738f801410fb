-- Reduced from queries on which TestRandomSQL once found Barge and PostgreSQL to disagree.
CREATE TYPE pair AS (a int, b text);
--> CREATE TYPE
CREATE TABLE t (id int PRIMARY KEY, k int, s varchar(30), words text[]);
--> CREATE TABLE
INSERT INTO t VALUES (1, 1, 'a', '{a}'), (2, 1, NULL, '{b}'), (3, 2, 'c', NULL), (4, NULL, 'd', '{d,d}'), (5, 3, 'e', '{}');
--> INSERT 0 5
CREATE VIEW v AS SELECT id, k, id * 2 AS x FROM t WHERE id < 9;
--> CREATE VIEW

-- A correlated filter reads a column of a subquery that nothing else needs.
SELECT id, (SELECT 'found' FROM v WHERE v.id = t.id AND v.x > t.k + 3 ORDER BY 1) FROM t ORDER BY 1;
--> [id integer, ?column? text]
--> 1|NULL
--> 2|NULL
--> 3|found
--> 4|NULL
--> 5|found
SELECT id FROM t WHERE NOT EXISTS (SELECT DISTINCT ON (v.k % 7) 1 FROM v WHERE v.k = t.k AND v.x < t.id + 2) ORDER BY 1;
--> [id integer]
--> 3
--> 4
--> 5

-- IN compares two constructors field by field, even if they are cast.
SELECT id, ROW(k, s)::pair IN (ROW(1, NULL)::pair) AS one, ROW(k, s)::pair NOT IN (ROW(k, s)::pair, '(9,z)'::pair) AS own,
    ROW(k, s)::pair IN (ROW(1, NULL)::pair, ROW(2, 'c')::pair) AS constants, ROW(k, s)::pair = ROW(1, NULL)::pair AS equal FROM t ORDER BY 1;
--> [id integer, one boolean, own boolean, constants boolean, equal boolean]
--> 1|NULL|f|f|f
--> 2|NULL|NULL|t|t
--> 3|f|f|t|f
--> 4|NULL|NULL|f|f
--> 5|f|f|f|f

-- The items of an IN list of arrays are not given a common type.
SELECT words IN (ARRAY['a'::varchar], '{b}') FROM t;
--> ERROR 42883
SELECT id, words IN ('{a}', '{b}') FROM t ORDER BY 1;
--> [id integer, ?column? boolean]
--> 1|t
--> 2|t
--> 3|NULL
--> 4|f
--> 5|f

-- A common table is the first to use a hidden column of an outer query.
SELECT t.id, (WITH w AS MATERIALIZED (SELECT d::text AS whole) SELECT whole FROM w)
    FROM t LEFT JOIN (SELECT DISTINCT k, NULL::int FROM t) d ON d.k = t.id ORDER BY 1;
--> [id integer, whole text]
--> 1|(1,)
--> 2|(2,)
--> 3|(3,)
--> 4|NULL
--> 5|NULL
SELECT id, (WITH w AS MATERIALIZED (SELECT t.ctid AS place) SELECT u.id FROM w, t u WHERE u.ctid = w.place) FROM t ORDER BY 1;
--> [id integer, id integer]
--> 1|1
--> 2|2
--> 3|3
--> 4|4
--> 5|5

-- An untyped container could be of several types.
SELECT 1 <@ NULL;
--> ERROR 42725
SELECT '[1,5)' @> id FROM t;
--> ERROR 42725
SELECT id @> '1' FROM t;
--> ERROR 42883

-- NULLIF keeps the type of a row that it compares with one of another type.
CREATE TABLE pairs (p pair);
--> CREATE TABLE
INSERT INTO pairs VALUES ('(1,a)'), ('(2,b)'), (NULL);
--> INSERT 0 3
CREATE VIEW unequal AS SELECT nullif(p, NULL) AS a, nullif(p, ROW(1, 'a'::text)) AS b FROM pairs;
--> CREATE VIEW
SELECT pg_typeof(a), pg_typeof(b), a, (b).b FROM unequal ORDER BY a;
--> [pg_typeof regtype, pg_typeof regtype, a -, b text]
--> pair|pair|(1,a)|NULL
--> pair|pair|(2,b)|b
--> pair|pair|NULL|NULL

-- A view keeps the aliases of a subquery's columns, which its whole row shows.
CREATE VIEW aliased AS WITH w AS (SELECT 1 AS a, 2 AS b)
  SELECT to_jsonb(d) AS d, to_jsonb(e) AS e, d.c1 FROM (SELECT 1 AS n, 2 AS m, 3 AS o) d (c0, c1) LEFT JOIN w e (b, a) ON true;
--> CREATE VIEW
TABLE aliased;
--> [d jsonb, e jsonb, c1 integer]
--> {"o": 3, "c0": 1, "c1": 2}|{"a": 2, "b": 1}|2
DO $$ BEGIN EXECUTE 'CREATE VIEW aliased_again AS ' || pg_get_viewdef('aliased'); END $$;
--> DO
TABLE aliased_again;
--> [d jsonb, e jsonb, c1 integer]
--> {"o": 3, "c0": 1, "c1": 2}|{"a": 2, "b": 1}|2

-- The scale of a power follows from a logarithm that rounds to a whole number.
SELECT power(-9999999999999998.99, -1), power(99999999.0, -1), power(1000.0, -2);
--> [power numeric, power numeric, power numeric]
--> -0.00000000000000010000000000000001|0.00000001000000010000000|0.0000010000000000000000
SELECT trunc('1.5');
--> ERROR 42725

-- A constant NULL settles IN, but not NOT IN.
SELECT count(*) FROM generate_series(1, 3) g WHERE NULL::int IN (SELECT g);
--> [count bigint]
--> 0
SELECT count(*) FROM generate_series(1, 3) g LEFT JOIN generate_series(1, 1) h ON h = g WHERE h NOT IN (SELECT 1 WHERE false);
--> [count bigint]
--> 3
