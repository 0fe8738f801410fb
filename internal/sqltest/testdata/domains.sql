CREATE DOMAIN positive AS int CHECK (VALUE > 0);
--> CREATE DOMAIN
CREATE DOMAIN small AS positive NOT NULL DEFAULT 3 CHECK (VALUE < 10);
--> CREATE DOMAIN
CREATE DOMAIN code AS varchar(3) CHECK (VALUE = upper(VALUE));
--> CREATE DOMAIN
CREATE DOMAIN needed AS text NOT NULL;
--> CREATE DOMAIN
CREATE DOMAIN rising AS int[] CHECK (VALUE[1] < VALUE[2]);
--> CREATE DOMAIN
CREATE TYPE pair AS (a positive, b needed);
--> CREATE TYPE
CREATE DOMAIN big_pair AS pair CHECK ((VALUE).a > 5);
--> CREATE DOMAIN
CREATE TYPE mood AS ENUM ('sad', 'fine');
--> CREATE TYPE
SELECT 1::positive, '2'::small, 2.6::positive, NULL::positive, 'ABCD'::code, positive(4), ARRAY[1, 2]::rising, '{1,2}'::positive[], '(1,x)'::pair, ROW(6, 'x')::big_pair;
--> [positive integer, small integer, positive integer, positive integer, code character varying(3), positive integer, array integer[], positive -, pair -, row -]
--> 1|2|3|NULL|ABC|4|{1,2}|{1,2}|(1,x)|(6,x)
SELECT 0::positive;
--> ERROR 23514
SELECT 0::small;
--> ERROR 23514
SELECT 10::small;
--> ERROR 23514
SELECT NULL::small;
--> ERROR 23502
SELECT true::code;
--> ERROR 23514
SELECT now()::positive;
--> ERROR 42846
SELECT 1::positive(3);
--> ERROR 42601
SELECT ARRAY[1, 0]::positive[];
--> ERROR 23514
SELECT '{1,NULL}'::small[];
--> ERROR 23502
SELECT '{1,0}'::int[]::positive[];
--> ERROR 23514
SELECT '(0,x)'::pair;
--> ERROR 23514
SELECT '(1,)'::pair;
--> ERROR 23502
SELECT ROW(1, NULL)::pair;
--> ERROR 23502
SELECT '(1,x)'::big_pair;
--> ERROR 23514
SELECT '{"(0,x)"}'::pair[];
--> ERROR 23514
SELECT g::positive FROM generate_series(3, 0, -1) g;
--> ERROR 23514
SELECT 0::positive WHERE false;
--> [positive integer]
SELECT pg_typeof(p), pg_typeof(p + 1), pg_typeof(-p), pg_typeof(coalesce(p, p)), pg_typeof(coalesce(p, 1)), pg_typeof(nullif(p, 1)), pg_typeof(ARRAY[p]), pg_typeof((ARRAY[p])[1]),
    pg_typeof(p::int), pg_typeof(greatest(p, p)), pg_typeof(CASE WHEN true THEN p END), pg_typeof((SELECT p)), pg_typeof(ARRAY[p] || 1), pg_typeof(ARRAY(SELECT p)) FROM (SELECT 1::positive AS p) s;
--> [pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype]
--> positive|integer|integer|positive|integer|integer|positive[]|positive|integer|positive|integer|positive|integer[]|positive[]
SELECT pg_typeof(max(p)), pg_typeof(array_agg(p)), 1 = ANY (array_agg(p)) FROM (SELECT 1::positive AS p UNION SELECT 2::positive) s;
--> [pg_typeof regtype, pg_typeof regtype, ?column? boolean]
--> integer|positive[]|t
SELECT (r)[1], r[1:1], cardinality(r), r || 3, 2 = ANY (r), pg_typeof(r || r), pg_typeof(ARRAY[r]), r = '{1,2}' FROM (SELECT '{1,2}'::rising AS r) s;
--> [r integer, r integer[], cardinality integer, ?column? integer[], ?column? boolean, pg_typeof regtype, pg_typeof regtype, ?column? boolean]
--> 1|{1}|2|{1,2,3}|t|integer[]|rising[]|t
CREATE TABLE d (p positive, s small, c code DEFAULT 'AB', r rising, ps positive[], b big_pair);
--> CREATE TABLE
INSERT INTO d DEFAULT VALUES RETURNING *;
--> [p integer, s integer, c character varying(3), r integer[], ps -, b -]
--> NULL|3|AB|NULL|NULL|NULL
INSERT INTO d VALUES (1, DEFAULT, 'X', '{1,2}', '{1}', '(6,x)'), (2, 2, 'Y', NULL, NULL, NULL);
--> INSERT 0 2
INSERT INTO d (p) VALUES (1), (2), (0);
--> ERROR 23514
INSERT INTO d (s) VALUES (1), (NULL);
--> ERROR 23502
INSERT INTO d (c) VALUES ('ABCD');
--> ERROR 22001
INSERT INTO d (c) SELECT 'a';
--> ERROR 23514
INSERT INTO d (ps) VALUES (ARRAY[1, -1]);
--> ERROR 23514
INSERT INTO d (s) SELECT x.s FROM d LEFT JOIN d x ON false WHERE false;
--> INSERT 0 0
INSERT INTO d (r[1], r[2], b.a, b.b) VALUES (1, 2, 7, 'y') RETURNING r, b;
--> [r integer[], b -]
--> {1,2}|(7,y)
UPDATE d SET p = p - 1;
--> ERROR 23514
UPDATE d SET r[1] = 5 WHERE p = 1;
--> ERROR 23514
UPDATE d SET r[1] = 5, r[2] = 6 WHERE p = 1 RETURNING r;
--> [r integer[]]
--> {5,6}
UPDATE d SET ps[2] = 0;
--> ERROR 23514
UPDATE d SET b.a = 1 WHERE p = 1;
--> ERROR 23514
UPDATE d SET s = DEFAULT WHERE p = 2 RETURNING s;
--> [s integer]
--> 3
COPY d (p, ps) FROM STDIN;
5	{5}
\.
--> COPY 1
SELECT * FROM d ORDER BY p, r;
--> [p integer, s integer, c character varying(3), r integer[], ps -, b -]
--> 1|3|X|{5,6}|{1}|(6,x)
--> 2|3|Y|NULL|NULL|NULL
--> 5|3|AB|NULL|{5}|NULL
--> NULL|3|AB|{1,2}|NULL|(7,y)
--> NULL|3|AB|NULL|NULL|NULL
CREATE TABLE n (k int, x needed);
--> CREATE TABLE
INSERT INTO n (k) VALUES (1);
--> ERROR 23502
INSERT INTO n (k) SELECT 1 WHERE false;
--> INSERT 0 0
CREATE TABLE m (m mood DEFAULT 'fine' CHECK (m = ANY ('{sad,fine}')), p pair DEFAULT '(1,x)');
--> CREATE TABLE
CREATE VIEW dv AS SELECT p::small AS a, 'ABCD'::code AS b, '{1}'::positive[] AS c, 'sad'::mood AS d, ROW(p, 'x')::pair AS e, (b).a AS f, NULL::mood AS g FROM d WHERE p = 1;
--> CREATE VIEW
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
--> ALTER TYPE
ALTER TYPE mood RENAME VALUE 'fine' TO 'good';
--> ALTER TYPE
ALTER DOMAIN small RENAME TO tiny;
--> ALTER DOMAIN
SELECT * FROM dv;
--> [a integer, b character varying(3), c -, d -, e -, f integer, g -]
--> 1|ABC|{1}|blue|(1,x)|6|NULL
INSERT INTO m DEFAULT VALUES RETURNING *;
--> [m -, p -]
--> good|(1,x)
DROP DOMAIN tiny;
--> ERROR 2BP01
CREATE FUNCTION which(int) RETURNS text LANGUAGE sql RETURN 'int';
--> CREATE FUNCTION
CREATE FUNCTION which(positive) RETURNS text LANGUAGE sql RETURN 'positive';
--> CREATE FUNCTION
CREATE FUNCTION less(x positive) RETURNS positive LANGUAGE sql RETURN x - 1;
--> CREATE FUNCTION
SELECT which(1), which(1::positive), which(1::tiny), less(2);
--> [which text, which text, which text, less integer]
--> int|positive|int|1
SELECT less(0);
--> ERROR 23514
SELECT less(1);
--> ERROR 23514
CREATE FUNCTION total(first int, VARIADIC rest numeric[] DEFAULT '{}') RETURNS numeric LANGUAGE sql AS 'SELECT first + coalesce(sum(x), 0) FROM unnest(rest) x';
--> CREATE FUNCTION
CREATE FUNCTION total(int, numeric) RETURNS numeric LANGUAGE sql RETURN -1;
--> CREATE FUNCTION
CREATE FUNCTION head(VARIADIC anyarray) RETURNS anyelement LANGUAGE sql AS 'SELECT $1[1]';
--> CREATE FUNCTION
CREATE FUNCTION both_of(a anycompatible, b anycompatible DEFAULT 0) RETURNS anycompatiblearray LANGUAGE sql AS 'SELECT ARRAY[a, b]';
--> CREATE FUNCTION
CREATE FUNCTION label(x d) RETURNS text LANGUAGE sql AS 'SELECT x.c || $1.s';
--> CREATE FUNCTION
CREATE FUNCTION same(x d.c%TYPE) RETURNS d.c%TYPE LANGUAGE sql RETURN x;
--> CREATE FUNCTION
CREATE VIEW calls AS SELECT total(1) AS a, total(1, 2) AS b, total(1, 2, 3.5) AS c, total(1, VARIADIC '{5}'::numeric[]) AS d, head(4, 5) AS e, head(VARIADIC ARRAY['x']) AS f, both_of(1.5) AS g, both_of(b => 1, a => 2::int8) AS h;
--> CREATE VIEW
SELECT * FROM calls;
--> [a numeric, b numeric, c numeric, d numeric, e integer, f text, g numeric[], h bigint[]]
--> 1|-1|6.5|6|4|x|{1.5,0}|{2,1}
SELECT head(1, 2.5);
--> ERROR 42883
SELECT head('a');
--> ERROR 42804
SELECT d.label, label(d), label(d.*), same(c) FROM d WHERE p = 1;
--> [label text, label text, label text, same character varying(3)]
--> X3|X3|X3|X
