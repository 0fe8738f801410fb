-- Procedures, DO, and the parameters, results and attributes of routines.
CREATE TABLE log (n int, note text);
CREATE PROCEDURE add(n int, note text DEFAULT 'none') LANGUAGE sql AS 'INSERT INTO log VALUES (n, note)';
CALL add(1);
CALL add(note => 'named', n => 1 + 1);
CALL add();
CALL add((SELECT 1));
CALL add(count(*));
CALL lower('a');
SELECT add(1);
CREATE PROCEDURE tally(IN lo int, OUT total bigint, INOUT label text) LANGUAGE plpgsql AS $$
  BEGIN SELECT sum(n) INTO total FROM log WHERE n >= lo; label := label || '!'; END $$;
CALL tally(1, NULL, 'x');
CALL tally(1, 'x');
CREATE PROCEDURE twice(INOUT a anyelement) LANGUAGE sql AS 'SELECT a + a';
CALL twice(2.5);
DO $$ DECLARE t int; l text := 'a'; BEGIN CALL tally(2, label => l, total => t); CALL add(t, l); END $$;
DO $$ BEGIN CALL tally(2, NULL, 'a'); END $$;
DO LANGUAGE sql 'SELECT 1';
DO LANGUAGE nosuch '';
DO 'BEGIN RETURN 1; END';
SELECT * FROM log ORDER BY 1, 2;
CREATE OR REPLACE FUNCTION add(n int, note text) RETURNS void LANGUAGE sql AS '';
CREATE PROCEDURE bad() LANGUAGE sql STRICT AS '';
CREATE PROCEDURE bad() LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE PROCEDURE bad(a int DEFAULT 1, OUT b int) LANGUAGE sql AS 'SELECT 1';

-- Ending the transaction.
TRUNCATE log;
CREATE PROCEDURE batches(upto int) LANGUAGE plpgsql AS $$
  DECLARE r record;
  BEGIN
    FOR r IN SELECT g FROM generate_series(1, upto) g LOOP
      INSERT INTO log VALUES (r.g);
      IF r.g % 2 = 0 THEN COMMIT; ELSE ROLLBACK; END IF;
    END LOOP;
  END $$;
CALL batches(4);
DO $$ BEGIN CALL batches(2); INSERT INTO log VALUES (7); COMMIT AND CHAIN; INSERT INTO log VALUES (8); RAISE 'late'; END $$;
SELECT n FROM log ORDER BY 1;
BEGIN;
CALL batches(1);
ROLLBACK;
DO $$ BEGIN BEGIN COMMIT; EXCEPTION WHEN division_by_zero THEN END; END $$;
DO $$ BEGIN EXECUTE 'CALL batches(1)'; END $$;
DO $$ BEGIN BEGIN PERFORM 1/0; EXCEPTION WHEN OTHERS THEN INSERT INTO log VALUES (9); COMMIT; END; RAISE 'late'; END $$;
DO $$ DECLARE c CURSOR FOR SELECT n FROM log WHERE n > 6; BEGIN FOR r IN c LOOP INSERT INTO log VALUES (-r.n); COMMIT; END LOOP; END $$;
DO $$ BEGIN COMMIT; SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; INSERT INTO log VALUES (10, current_setting('transaction_isolation')); END $$;
SELECT * FROM log ORDER BY 1;
CREATE FUNCTION wraps() RETURNS void LANGUAGE plpgsql AS 'BEGIN CALL batches(1); END';
SELECT wraps();
ALTER PROCEDURE batches SET timezone = 'UTC';
CALL batches(1);
ALTER ROUTINE batches(int) RESET ALL;
CALL batches(1);

-- Settings and attributes.
CREATE SCHEMA hidden;
CREATE TABLE hidden.log AS SELECT 42 AS n;
CREATE FUNCTION peek() RETURNS text LANGUAGE sql SECURITY DEFINER LEAKPROOF PARALLEL SAFE COST 5 SET search_path = hidden, pg_temp SET app.who TO 'me'
  AS $$ SELECT max(n) || current_setting('search_path') || current_setting('app.who') FROM log $$;
SELECT peek(), current_setting('search_path');
ALTER FUNCTION peek() RESET search_path;
SELECT peek();
ALTER FUNCTION peek() SET nosuch = 1;
ALTER FUNCTION peek() ROWS 5;
ALTER FUNCTION batches STRICT;
ALTER PROCEDURE peek SECURITY INVOKER;
ALTER FUNCTION nosuch() STRICT;
CREATE FUNCTION or_zero(a int) RETURNS int LANGUAGE sql AS 'SELECT coalesce(a, 0)';
ALTER FUNCTION or_zero(int) STRICT IMMUTABLE;
SELECT or_zero(NULL);

-- Rows as parameters and results of SQL functions.
CREATE FUNCTION newest() RETURNS log LANGUAGE sql AS 'SELECT n::bigint, note FROM log ORDER BY n DESC';
SELECT newest(), (newest()).n;
CREATE FUNCTION above(lo int) RETURNS SETOF log LANGUAGE sql AS 'SELECT log FROM log WHERE n > lo ORDER BY n';
SELECT * FROM above(7);
CREATE FUNCTION doubled(l log) RETURNS log LANGUAGE sql AS 'SELECT l.n * 2, doubled.l.note || ($1).n';
SELECT doubled(log) FROM log WHERE n = 10;
CREATE FUNCTION split(OUT int, a int, OUT a text) LANGUAGE sql AS 'SELECT $1 + 1, a::text';
SELECT * FROM split(1);
CREATE FUNCTION squares(upto int) RETURNS TABLE (n int, square numeric) LANGUAGE sql AS 'SELECT g, g * g FROM generate_series(1, upto) g';
SELECT * FROM squares(2);
CREATE FUNCTION shapeless() RETURNS SETOF record LANGUAGE sql AS $$ VALUES (1, 'a'), (2, 'b') $$;
SELECT shapeless();
SELECT * FROM shapeless() AS t (a bigint, b text);
SELECT * FROM shapeless() AS t (a int);
CREATE FUNCTION both_ways(a anyelement, OUT same anyelement, OUT list anyarray) LANGUAGE sql AS 'SELECT a, ARRAY[a, a]';
SELECT both_ways(1), both_ways('x'::text);
CREATE FUNCTION total(VARIADIC xs int[]) RETURNS bigint LANGUAGE sql AS 'SELECT sum(x) FROM unnest(xs) x';
SELECT total(1, 2, 3), total(VARIADIC '{4}');
CREATE FUNCTION logged(n log.n%TYPE) RETURNS log LANGUAGE sql AS 'INSERT INTO log VALUES (n, ''new'') RETURNING *';
SELECT * FROM logged(20);
CREATE FUNCTION atomic_pair(a int, OUT x int, OUT y text) BEGIN ATOMIC SELECT a, 'y'; END;
SELECT * FROM atomic_pair(1);
CREATE FUNCTION atomic_add(a int) RETURNS bigint BEGIN ATOMIC INSERT INTO hidden.log VALUES (a); RETURN (SELECT sum(n) FROM hidden.log); END;
SELECT atomic_add(1);
DROP TABLE hidden.log;
CREATE FUNCTION bad() RETURNS log LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad() RETURNS log LANGUAGE sql AS 'SELECT 1, 2, 3';
CREATE FUNCTION bad() RETURNS log LANGUAGE sql AS 'SELECT now(), 2';
CREATE FUNCTION bad(OUT a int) RETURNS text LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad(a int) RETURNS anyelement LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad(VARIADIC a int) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad(VARIADIC a int[], b int) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad(OUT a int DEFAULT 1) LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad(a record) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad() RETURNS trigger LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad(a anyelement) RETURNS int RETURN 1;
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql RETURN 1;
CREATE OR REPLACE FUNCTION squares(upto int) RETURNS TABLE (m int, square numeric) LANGUAGE sql AS 'SELECT 1, 1';
