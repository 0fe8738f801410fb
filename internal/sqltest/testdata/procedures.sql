-- Procedures, DO, and the parameters, results and attributes of routines.
CREATE TABLE log (n int, note text);
--> CREATE TABLE
CREATE PROCEDURE add(n int, note text DEFAULT 'none') LANGUAGE sql AS 'INSERT INTO log VALUES (n, note)';
--> CREATE PROCEDURE
CALL add(1);
--> CALL
CALL add(note => 'named', n => 1 + 1);
--> CALL
CALL add();
--> ERROR 42883
CALL add((SELECT 1));
--> ERROR 0A000
CALL add(count(*));
--> ERROR 42803
CALL lower('a');
--> ERROR 42809
SELECT add(1);
--> ERROR 42809
CREATE PROCEDURE tally(IN lo int, OUT total bigint, INOUT label text) LANGUAGE plpgsql AS $$
  BEGIN SELECT sum(n) INTO total FROM log WHERE n >= lo; label := label || '!'; END $$;
--> CREATE PROCEDURE
CALL tally(1, NULL, 'x');
--> [total bigint, label text]
--> 3|x!
CALL tally(1, 'x');
--> ERROR 42883
CREATE PROCEDURE twice(INOUT a anyelement) LANGUAGE sql AS 'SELECT a + a';
--> CREATE PROCEDURE
CALL twice(2.5);
--> [a numeric]
--> 5.0
DO $$ DECLARE t bigint; l text := 'a'; BEGIN CALL tally(2, label => l, total => t); CALL add(t::int, l); END $$;
--> DO
DO $$ BEGIN CALL tally(2, NULL, 'a'); END $$;
--> ERROR 42601
DO LANGUAGE sql 'SELECT 1';
--> ERROR 0A000
DO LANGUAGE nosuch '';
--> ERROR 42704
DO 'BEGIN RETURN 1; END';
--> ERROR 42804
SELECT * FROM log ORDER BY 1, 2;
--> [n integer, note text]
--> 1|none
--> 2|a!
--> 2|named
CREATE OR REPLACE FUNCTION add(n int, note text) RETURNS void LANGUAGE sql AS '';
--> ERROR 42809
CREATE PROCEDURE bad() LANGUAGE sql STRICT AS '';
--> ERROR 42P13
CREATE PROCEDURE bad() LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
--> ERROR 42601
CREATE PROCEDURE bad(a int DEFAULT 1, OUT b int) LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13

-- Ending the transaction.
TRUNCATE log;
--> TRUNCATE TABLE
CREATE PROCEDURE batches(upto int) LANGUAGE plpgsql AS $$
  DECLARE r record;
  BEGIN
    FOR r IN SELECT g FROM generate_series(1, upto) g LOOP
      INSERT INTO log VALUES (r.g);
      IF r.g % 2 = 0 THEN COMMIT; ELSE ROLLBACK; END IF;
    END LOOP;
  END $$;
--> CREATE PROCEDURE
CALL batches(4);
--> CALL
DO $$ BEGIN CALL batches(2); INSERT INTO log VALUES (7); COMMIT AND CHAIN; INSERT INTO log VALUES (8); RAISE 'late'; END $$;
--> ERROR P0001
SELECT n FROM log ORDER BY 1;
--> [n integer]
--> 2
--> 2
--> 4
--> 7
BEGIN;
--> BEGIN
CALL batches(1);
--> ERROR 2D000
ROLLBACK;
--> ROLLBACK
DO $$ BEGIN BEGIN COMMIT; EXCEPTION WHEN division_by_zero THEN END; END $$;
--> ERROR 2D000
DO $$ BEGIN EXECUTE 'CALL batches(1)'; END $$;
--> ERROR 2D000
DO $$ BEGIN BEGIN PERFORM 1/0; EXCEPTION WHEN OTHERS THEN INSERT INTO log VALUES (9); COMMIT; END; RAISE 'late'; END $$;
--> ERROR P0001
DO $$ DECLARE c CURSOR FOR SELECT n FROM log WHERE n > 6; BEGIN FOR r IN c LOOP INSERT INTO log VALUES (-r.n); COMMIT; END LOOP; END $$;
--> DO
DO $$ BEGIN COMMIT; SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; INSERT INTO log VALUES (10, current_setting('transaction_isolation')); END $$;
--> DO
SELECT * FROM log ORDER BY 1;
--> [n integer, note text]
--> -9|NULL
--> -7|NULL
--> 2|NULL
--> 2|NULL
--> 4|NULL
--> 7|NULL
--> 9|NULL
--> 10|repeatable read
CREATE FUNCTION wraps() RETURNS void LANGUAGE plpgsql AS 'BEGIN CALL batches(1); END';
--> CREATE FUNCTION
SELECT wraps();
--> ERROR 2D000
ALTER PROCEDURE batches SET timezone = 'UTC';
--> ALTER PROCEDURE
CALL batches(1);
--> ERROR 2D000
ALTER ROUTINE batches(int) RESET ALL;
--> ALTER ROUTINE
CALL batches(1);
--> CALL

-- Settings and attributes.
CREATE SCHEMA hidden;
--> CREATE SCHEMA
CREATE TABLE hidden.log AS SELECT 42 AS n;
--> SELECT 1
CREATE FUNCTION peek() RETURNS text LANGUAGE sql SECURITY DEFINER LEAKPROOF PARALLEL SAFE COST 5 SET search_path = hidden, pg_temp SET app.who TO 'me'
  AS $$ SELECT max(n) || current_setting('search_path') || current_setting('app.who') FROM log $$;
--> CREATE FUNCTION
SELECT peek(), current_setting('search_path');
--> [peek text, current_setting text]
--> 42hidden, pg_tempme|"$user", public
ALTER FUNCTION peek() RESET search_path;
--> ALTER FUNCTION
SELECT peek();
--> [peek text]
--> 10"$user", publicme
ALTER FUNCTION peek() SET nosuch = 1;
--> ERROR 42704
ALTER FUNCTION peek() ROWS 5;
--> ERROR 22023
ALTER FUNCTION batches STRICT;
--> ERROR 42883
ALTER PROCEDURE peek SECURITY INVOKER;
--> ERROR 42883
ALTER FUNCTION nosuch() STRICT;
--> ERROR 42883
CREATE FUNCTION or_zero(a int) RETURNS int LANGUAGE sql AS 'SELECT coalesce(a, 0)';
--> CREATE FUNCTION
ALTER FUNCTION or_zero(int) STRICT IMMUTABLE;
--> ALTER FUNCTION
SELECT or_zero(NULL);
--> [or_zero integer]
--> NULL

-- Rows as parameters and results of SQL functions.
CREATE FUNCTION newest() RETURNS log LANGUAGE sql AS 'SELECT n::bigint, note FROM log ORDER BY n DESC';
--> CREATE FUNCTION
SELECT newest(), (newest()).n;
--> [newest -, n integer]
--> (10,"repeatable read")|10
CREATE FUNCTION above(lo int) RETURNS SETOF log LANGUAGE sql AS 'SELECT log FROM log WHERE n > lo ORDER BY n';
--> CREATE FUNCTION
SELECT * FROM above(7);
--> [n integer, note text]
--> 9|NULL
--> 10|repeatable read
CREATE FUNCTION doubled(l log) RETURNS log LANGUAGE sql AS 'SELECT l.n * 2, doubled.l.note || ($1).n';
--> CREATE FUNCTION
SELECT doubled(log) FROM log WHERE n = 10;
--> [doubled -]
--> (20,"repeatable read10")
CREATE FUNCTION split(OUT int, a int, OUT a text) LANGUAGE sql AS 'SELECT $1 + 1, a::text';
--> CREATE FUNCTION
SELECT * FROM split(1);
--> [column1 integer, a text]
--> 2|1
CREATE FUNCTION squares(upto int) RETURNS TABLE (n int, square numeric) LANGUAGE sql AS 'SELECT g, g * g FROM generate_series(1, upto) g';
--> CREATE FUNCTION
SELECT * FROM squares(2);
--> [n integer, square numeric]
--> 1|1
--> 2|4
CREATE FUNCTION shapeless() RETURNS SETOF record LANGUAGE sql AS $$ VALUES (1, 'a'), (2, 'b') $$;
--> CREATE FUNCTION
SELECT shapeless();
--> [shapeless record]
--> (1,a)
--> (2,b)
SELECT * FROM shapeless() AS t (a bigint, b text);
--> [a bigint, b text]
--> 1|a
--> 2|b
SELECT * FROM shapeless() AS t (a int);
--> ERROR 42P13
CREATE FUNCTION both_ways(a anyelement, OUT same anyelement, OUT list anyarray) LANGUAGE sql AS 'SELECT a, ARRAY[a, a]';
--> CREATE FUNCTION
SELECT both_ways(1), both_ways('x'::text);
--> [both_ways record, both_ways record]
--> (1,"{1,1}")|(x,"{x,x}")
CREATE FUNCTION total(VARIADIC xs int[]) RETURNS bigint LANGUAGE sql AS 'SELECT sum(x) FROM unnest(xs) x';
--> CREATE FUNCTION
SELECT total(1, 2, 3), total(VARIADIC '{4}');
--> [total bigint, total bigint]
--> 6|4
CREATE FUNCTION logged(n log.n%TYPE) RETURNS log LANGUAGE sql AS 'INSERT INTO log VALUES (n, ''new'') RETURNING *';
--> CREATE FUNCTION
SELECT * FROM logged(20);
--> [n integer, note text]
--> 20|new
CREATE FUNCTION atomic_pair(a int, OUT x int, OUT y text) BEGIN ATOMIC SELECT a, 'y'; END;
--> CREATE FUNCTION
SELECT * FROM atomic_pair(1);
--> [x integer, y text]
--> 1|y
CREATE FUNCTION atomic_add(a int) RETURNS bigint BEGIN ATOMIC INSERT INTO hidden.log VALUES (a); RETURN (SELECT sum(n) FROM hidden.log); END;
--> CREATE FUNCTION
SELECT atomic_add(1);
--> [atomic_add bigint]
--> 43
DROP TABLE hidden.log;
--> ERROR 2BP01
CREATE FUNCTION bad() RETURNS log LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad() RETURNS log LANGUAGE sql AS 'SELECT 1, 2, 3';
--> ERROR 42P13
CREATE FUNCTION bad() RETURNS log LANGUAGE sql AS 'SELECT now(), 2';
--> ERROR 42P13
CREATE FUNCTION bad(OUT a int) RETURNS text LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad(a int) RETURNS anyelement LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad(VARIADIC a int) RETURNS int LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad(VARIADIC a int[], b int) RETURNS int LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad(OUT a int DEFAULT 1) LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad(a record) RETURNS int LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad() RETURNS trigger LANGUAGE sql AS 'SELECT 1';
--> ERROR 42P13
CREATE FUNCTION bad(a anyelement) RETURNS int RETURN 1;
--> ERROR 42P13
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql RETURN 1;
--> ERROR 42P13
CREATE OR REPLACE FUNCTION squares(upto int) RETURNS TABLE (m int, square numeric) LANGUAGE sql AS 'SELECT 1, 1';
--> ERROR 42P13

-- Statements that a function cannot run.
CREATE FUNCTION commits() RETURNS void LANGUAGE sql AS 'COMMIT';
--> CREATE FUNCTION
SELECT commits();
--> ERROR 0A000
CREATE FUNCTION locks() RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN PERFORM FROM log FOR UPDATE; RETURN 1; END';
--> CREATE FUNCTION
SELECT locks();
--> ERROR 0A000
