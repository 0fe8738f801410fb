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
SELECT id, ROW(k, s)::pair IN (ROW(1, NULL)::pair) AS one, ROW(k, s)::pair NOT IN (ROW(k, s)::pair, '(9,z)') AS own,
    ROW(k, s)::pair IN (ROW(1, NULL)::pair, ROW(2, 'c')::pair) AS constants, ROW(k, s)::pair = ROW(1, NULL)::pair AS equal FROM t ORDER BY 1;
--> ERROR 0A000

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
