CREATE FUNCTION add(a int, b int DEFAULT 10) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT a + $2';
--> CREATE FUNCTION
CREATE FUNCTION add(a text, b text) RETURNS text STRICT LANGUAGE sql AS $$ SELECT concat(a, b) $$;
--> CREATE FUNCTION
SELECT add(1, 2), add(1), add(b => 1, a => 5), add('x', 'y'), add('x', NULL), add(NULL::int);
--> [add integer, add integer, add integer, add text, add text, add integer]
--> 3|11|6|xy|NULL|NULL
SELECT sum(add(g, g)) FROM generate_series(1, 3000) g;
--> [sum bigint]
--> 9003000
SELECT add(1.5);
--> ERROR 42883
CREATE FUNCTION add(a int, b int) RETURNS int LANGUAGE sql AS 'SELECT 1';
--> ERROR 42723
CREATE OR REPLACE FUNCTION add(a int, b int DEFAULT 10) RETURNS bigint LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE MATERIALIZED VIEW uses AS SELECT add(2, 3) AS n;
--> SELECT 1
CREATE OR REPLACE FUNCTION add(a int, b int DEFAULT 10) RETURNS int LANGUAGE sql AS 'SELECT a * b';
--> CREATE FUNCTION
REFRESH MATERIALIZED VIEW uses;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM uses;
--> [n integer]
--> 6
DROP FUNCTION add(int, int);
--> ERROR 2BP01
DROP FUNCTION add(int, int) CASCADE;
--> DROP FUNCTION
SELECT * FROM uses;
--> ERROR 42P01
CREATE FUNCTION wrong() RETURNS int LANGUAGE sql AS 'SELECT true';
--> ERROR 42P13
CREATE FUNCTION wrong() RETURNS int LANGUAGE sql AS 'SELECT n FROM nowhere';
--> ERROR 42P01
CREATE FUNCTION wrong() RETURNS int LANGUAGE sql AS '';
--> ERROR 42P13

CREATE FUNCTION first_of(n int) RETURNS int LANGUAGE sql AS 'SELECT generate_series(5, n)';
--> CREATE FUNCTION
CREATE FUNCTION evens(n int) RETURNS SETOF int STABLE LANGUAGE sql AS 'SELECT g FROM generate_series(1, n) g WHERE g % 2 = 0';
--> CREATE FUNCTION
SELECT first_of(9), first_of(1), evens(5);
--> [first_of integer, first_of integer, evens integer]
--> 5|NULL|2
--> 5|NULL|4
SELECT count(*), sum(e) FROM generate_series(1, 3) g, evens(g * 3000) e;
--> [count bigint, sum bigint]
--> 9000|31509000
SELECT * FROM first_of(7);
--> [first_of integer]
--> 5
CREATE FUNCTION fact(n int) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT CASE WHEN n <= 1 THEN 1 ELSE n * fact(n - 1) END';
--> CREATE FUNCTION
SELECT fact(25);
--> [fact numeric]
--> 15511210043330985984000000
CREATE FUNCTION forever(n int) RETURNS int LANGUAGE sql AS 'SELECT forever(n + 1)';
--> CREATE FUNCTION
SELECT forever(1);
--> ERROR 54001
CREATE FUNCTION ratio(a int, b int) RETURNS int LANGUAGE sql AS 'SELECT CASE WHEN g > 1 THEN a / b ELSE 0 END FROM generate_series(1, 1) g WHERE b <> 0';
--> CREATE FUNCTION
SELECT ratio(1, 2);
--> [ratio integer]
--> 0
CREATE FUNCTION digits(int) RETURNS text LANGUAGE sql AS $$ SELECT string_agg(random()::text, '') FROM generate_series(1, $1); $$;
--> CREATE FUNCTION
SELECT count(DISTINCT digits(20)) FROM generate_series(1, 300);
--> [count bigint]
--> 300

-- A volatile function sees the rows written so far; a stable one and a subquery do not.
CREATE TABLE f (id int, volatile bigint, stable bigint, sub bigint);
--> CREATE TABLE
CREATE FUNCTION count_volatile() RETURNS bigint VOLATILE LANGUAGE sql AS 'SELECT count(*) FROM f';
--> CREATE FUNCTION
CREATE FUNCTION count_stable() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM f';
--> CREATE FUNCTION
INSERT INTO f SELECT g, count_volatile(), count_stable(), (SELECT count(*) FROM f) FROM generate_series(1, 300) g;
--> INSERT 0 300
SELECT count(DISTINCT volatile), max(volatile), max(stable), max(sub) FROM f;
--> [count bigint, max bigint, max bigint, max bigint]
--> 300|299|0|0
INSERT INTO f (id, volatile) VALUES (301, count_volatile()), (302, count_volatile());
--> INSERT 0 2
ALTER TABLE f ALTER volatile SET DEFAULT count_volatile();
--> ALTER TABLE
COPY f (id) FROM STDIN;
303
304
\.
--> COPY 2
SELECT id, volatile FROM f WHERE id > 300 ORDER BY id;
--> [id integer, volatile bigint]
--> 301|300
--> 302|301
--> 303|302
--> 304|303
BEGIN;
--> BEGIN
TRUNCATE f;
--> TRUNCATE TABLE
INSERT INTO f (id) SELECT generate_series(1, 3);
--> INSERT 0 3
COMMIT;
--> COMMIT
SELECT id, volatile FROM f ORDER BY id;
--> [id integer, volatile bigint]
--> 1|0
--> 2|1
--> 3|2

-- Effects happen once for each row, and only for the rows that LIMIT keeps.
CREATE TABLE log (n int);
--> CREATE TABLE
CREATE FUNCTION logged(n int) RETURNS int LANGUAGE sql AS 'INSERT INTO log VALUES (n); SELECT n';
--> CREATE FUNCTION
CREATE TABLE kept AS SELECT logged(g) FROM generate_series(1, 5000) g LIMIT 3;
--> SELECT 3
SELECT count(*) FROM (SELECT logged(g + 10) FROM generate_series(1, 2) g) s;
--> [count bigint]
--> 2
SELECT g FROM generate_series(21, 5000) g WHERE logged(g) % 2 = 0 LIMIT 1;
--> [g integer]
--> 22
SELECT logged(g), 1 / (g - 32) FROM generate_series(31, 32) g;
--> ERROR 22012
SELECT n FROM log ORDER BY n;
--> [n integer]
--> 1
--> 2
--> 3
--> 11
--> 12
--> 21
--> 22
CREATE FUNCTION sneaky() RETURNS int STABLE LANGUAGE sql AS 'INSERT INTO log VALUES (0); SELECT 1';
--> CREATE FUNCTION
SELECT sneaky();
--> ERROR 0A000
CREATE FUNCTION reset_log() RETURNS void LANGUAGE sql AS 'TRUNCATE log';
--> CREATE FUNCTION
SELECT reset_log() IS NULL;
--> [?column? boolean]
--> t
SELECT count(*) FROM log;
--> [count bigint]
--> 0
