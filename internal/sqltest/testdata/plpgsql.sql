-- PL/pgSQL: variables, control flow, results and errors. What a block would only
-- print goes into a returned text instead.
CREATE TABLE item (id int PRIMARY KEY, name varchar(5) NOT NULL, price numeric(6,2));
INSERT INTO item VALUES (1, 'one', 1.5), (2, 'two', 2.25), (3, 'three', NULL);
CREATE FUNCTION eval(declarations text, body text) RETURNS text LANGUAGE plpgsql AS $f$
  DECLARE result text;
  BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION probe() RETURNS text LANGUAGE plpgsql AS %L',
      'DECLARE o text := ''''; ' || declarations || ' BEGIN ' || body || ' RETURN o; END');
    EXECUTE 'SELECT probe()' INTO result;
    RETURN result;
  END $f$;

-- Declarations and assignment.
SELECT eval('a int := 1; b int DEFAULT a + 1; c CONSTANT text = ''x''; d int;', 'o := concat(a, b, c, d IS NULL);');
SELECT eval('a numeric(4,1); b varchar(3); c char(3); d date;', $$a := 1.26; b := 12; c := 'a'; d := '2020-01-02'; o := concat_ws('|', a, b, c, d);$$);
SELECT eval('b varchar(3);', $$b := 'abcd';$$);
SELECT eval('i int;', $$i := 1.5; o := i; i := '7'::text; o := o || i;$$);
SELECT eval('i int;', $$i := 'x';$$);
SELECT eval('b bool;', $$b := 1; o := b;$$);
SELECT eval('c CONSTANT int := 1;', 'c := 2;');
SELECT eval('c int NOT NULL;', '');
SELECT eval('c int NOT NULL := 1;', 'c := NULL;');
SELECT eval('a int; a text;', '');
SELECT eval('a nosuch;', '');
SELECT eval('a anyelement;', '');
SELECT eval('', 'nosuch := 1;');
SELECT eval('a item.price%TYPE := 1; b a%TYPE := 2.555; c item.id%TYPE[] := ''{1}''; d ALIAS FOR a;', 'd := d + 1; o := concat_ws('' '', a, b, c);');
SELECT eval('a item.nosuch%TYPE;', '');
SELECT eval('a nosuch%ROWTYPE;', '');
SELECT eval('x int := 1;', '<<inner1>> DECLARE x int := x + 1; BEGIN DECLARE x int := 5; BEGIN o := concat(x, inner1.x); inner1.x := 9; END; o := o || x; END inner1; o := o || x;');
SELECT eval('"A b" int := 1; next int := 2;', '"A b" = "A b" + next; next := 4; o := "A b" || '''' || next;');
SELECT eval('n int;', 'n := count(*) FROM item; o := n; n := id FROM item WHERE false; o := o || (n IS NULL);');
SELECT eval('n int;', 'n := id FROM item;');
SELECT eval('n int;', 'n := 1, 2;');
SELECT eval('', 'FOR i IN 1..2 LOOP DECLARE n int; BEGIN o := o || coalesce(n, 0); n := 5; END; END LOOP;');

-- Rows, records and arrays.
SELECT eval('r item%ROWTYPE;', $$o := r IS NULL; r.price := 1.239; r.id := '4'; o := o || r::text;$$);
SELECT eval('r item;', $$r := (1, 'a', 2); o := r; r := '(2,b,3)'; o := o || r.name; r := NULL; o := o || (r.id IS NULL);$$);
SELECT eval('r item;', $$r.name := 'too long';$$);
SELECT eval('r item;', $$r.nosuch := 1;$$);
SELECT eval('r record;', 'o := r.a;');
SELECT eval('r record;', 'r := 1;');
SELECT eval('r record;', $$SELECT 1 AS a INTO r; o := r.b;$$);
SELECT eval('r record;', $$FOR i IN 1..2 LOOP IF i = 1 THEN SELECT 1 AS a INTO r; ELSE SELECT 'x' AS b, 2.5 AS a INTO r; END IF; o := o || r.a; END LOOP;$$);
SELECT eval('r record;', $$SELECT * INTO r FROM item WHERE false; o := concat(r, r IS NULL, found);$$);
SELECT eval('r item;', $$SELECT * INTO r FROM item WHERE id = 1; r.id := 10; INSERT INTO item VALUES (r.*); r.id := 11; INSERT INTO item SELECT r.*; DELETE FROM item WHERE id >= 10; GET DIAGNOSTICS o = ROW_COUNT;$$);
SELECT eval('a item; b item;', $$a.id := 1; b.id := 1; o := a.* IS DISTINCT FROM b.*; b.name := 'x'; o := o || (a IS DISTINCT FROM b);$$);
SELECT eval('a int[];', $$a[2] := 5; a[4] := '7'::text; o := a; a[2:3] := ARRAY[1, 2]; o := o || a::text || a[4];$$);
SELECT eval('a item[];', $$a[1].name := 'x'; a[2] := (1, 'b', 2); a[2].id := 7; o := a;$$);
SELECT eval('r record;', $$SELECT ARRAY[1, 2] AS a INTO r; r.a[2] := 9; o := r;$$);
SELECT eval('i int;', $$i[1] := 1;$$);

-- Branches and loops.
SELECT eval('', $$FOR i IN 1..4 LOOP IF i = 1 THEN o := o || 'a'; ELSIF i = 2 THEN o := o || 'b'; ELSEIF NULL THEN NULL; ELSE o := o || 'c'; END IF; END LOOP;$$);
SELECT eval('', $$FOR i IN 1..4 LOOP CASE i WHEN 1, 2 THEN o := o || 'a'; WHEN 3 THEN ELSE o := o || 'z'; END CASE; CASE WHEN i > 0 THEN o := o || i; END CASE; END LOOP;$$);
SELECT eval('', $$CASE 1 WHEN 2 THEN NULL; END CASE;$$);
SELECT eval('n int := 3;', $$FOR i IN REVERSE 10..n BY n LOOP o := o || i || ' '; END LOOP; FOR i IN 2..1 LOOP END LOOP; o := o || found;$$);
SELECT eval('', $$FOR i IN 2147483646..2147483647 LOOP o := o || i; END LOOP;$$);
SELECT eval('', $$FOR i IN 1..NULL LOOP END LOOP;$$);
SELECT eval('', $$FOR i IN 1..2 BY 0 LOOP END LOOP;$$);
SELECT eval('n int := 0;', $$<<a>> WHILE n < 9 LOOP n := n + 1; LOOP CONTINUE a WHEN n % 2 = 0; EXIT a WHEN n > 6; EXIT; END LOOP; o := o || n; END LOOP a;$$);
SELECT eval('', $$<<b>> BEGIN o := 'in'; EXIT b; o := 'no'; END; <<l>> FOR i IN 1..1 LOOP o := o || l.i; END LOOP;$$);
SELECT eval('', 'EXIT;');
SELECT eval('', '<<b>> BEGIN CONTINUE b; END;');
SELECT eval('', '<<b>> LOOP END LOOP c;');
SELECT eval('r record; a int; b text;', $$FOR r IN SELECT * FROM item ORDER BY id LOOP o := o || r.name; EXIT WHEN r.id = 2; END LOOP; FOR a, b IN EXECUTE 'SELECT id, name FROM item WHERE id > $1 ORDER BY 1' USING 1 LOOP o := o || a || b; END LOOP; o := o || found;$$);
SELECT eval('n int := 1; r record;', $$FOR r IN SELECT g + n AS v FROM generate_series(1, 5000) g LOOP n := r.v; END LOOP; o := n;$$);
SELECT eval('r record;', $$FOR r IN UPDATE item SET price = price WHERE id = 1 RETURNING name LOOP o := r.name; END LOOP;$$);
SELECT eval('r record;', $$FOR r IN UPDATE item SET price = price LOOP END LOOP;$$);
SELECT eval('r record;', $$FOR r IN SELECT id FROM item LOOP INSERT INTO item VALUES (r.id + 10, 'x'); END LOOP; o := count(*) FROM item; DELETE FROM item WHERE id > 10;$$);
SELECT eval('x int; s int[];', $$FOREACH x IN ARRAY '{{1,2},{3,NULL}}'::int[] LOOP o := concat(o, x, ','); END LOOP; FOREACH s SLICE 1 IN ARRAY '{{1,2},{3,4}}'::int[] LOOP o := o || s::text; END LOOP;$$);
SELECT eval('a int; b text;', $$FOREACH a, b IN ARRAY ARRAY[(1, 'x'::text), (2, 'y'::text)] LOOP o := o || a || b; END LOOP;$$);
SELECT eval('x int;', $$FOREACH x IN ARRAY NULL::int[] LOOP END LOOP;$$);
SELECT eval('x int;', $$FOREACH x IN ARRAY 1 LOOP END LOOP;$$);
SELECT eval('x int[];', $$FOREACH x SLICE 2 IN ARRAY ARRAY[1] LOOP END LOOP;$$);
SELECT eval('x int[];', $$FOREACH x IN ARRAY ARRAY[1] LOOP END LOOP;$$);

-- SQL statements.
SELECT eval('a int; b text;', $$SELECT id, name INTO a, b FROM item ORDER BY id DESC; o := concat(a, b, found); SELECT INTO a, b 7; o := concat(o, a, b);$$);
SELECT eval('a int;', 'SELECT id INTO STRICT a FROM item;');
SELECT eval('a int;', 'SELECT id INTO STRICT a FROM item WHERE false;');
SELECT eval('a int;', 'UPDATE item SET price = price RETURNING id INTO a;');
SELECT eval('a int;', 'UPDATE item SET price = price INTO a;');
SELECT eval('', 'SELECT 1;');
SELECT eval('n bigint;', 'PERFORM * FROM item; GET DIAGNOSTICS n := ROW_COUNT; o := concat(n, found); UPDATE item SET id = 0 WHERE false; o := o || found;');
SELECT eval('id int := 2;', 'o := name FROM item WHERE id = 1;');
SELECT eval('n int := 2;', 'o := string_agg(name, '','') FROM (SELECT name FROM item ORDER BY id LIMIT n) s;');
SELECT eval('n int := 2;', 'CREATE TABLE made AS SELECT n AS a; o := a FROM made; DROP TABLE made;');
SELECT eval('n int := 2;', 'CREATE VIEW made AS SELECT n;');
SELECT eval('', 'FOR i IN 1..2 LOOP EXECUTE format(''CREATE TABLE made (a %s)'', (ARRAY[''int'', ''text''])[i]); INSERT INTO made VALUES (i); o := o || (SELECT pg_typeof(a) FROM made); DROP TABLE made; END LOOP;');
SELECT eval('a int; n int;', $$EXECUTE 'SELECT id FROM item WHERE name <> $2 AND id > $1 ORDER BY 1' INTO a USING 0, 'one'; GET DIAGNOSTICS n = ROW_COUNT; o := concat(a, n, found);$$);
SELECT eval('a int;', $$EXECUTE 'CREATE TABLE made (a int); INSERT INTO made VALUES (4); SELECT a FROM made' INTO a; DROP TABLE made; o := a; EXECUTE '';$$);
SELECT eval('', 'EXECUTE NULL;');
SELECT eval('', $$EXECUTE 'SELEC';$$);
SELECT eval('', $$EXECUTE 'COMMIT';$$);
SELECT eval('', $$EXECUTE 'SELECT 1 INTO made';$$);
SELECT eval('', 'SAVEPOINT s;');
SELECT eval('', 'COMMIT;');
SELECT eval('', 'VACUUM item;');
SELECT eval('', 'IF false THEN SELEC 1; END IF;');
SELECT eval('', 'IF false THEN PERFORM FROM nosuch; END IF;');
SELECT eval('', 'IF true THEN');
SELECT eval('', 'o := (1;');
SELECT eval('t text;', $$FOR i IN 1..2 LOOP PERFORM set_config('app.x', i::text, true); o := o || current_setting('app.x'); END LOOP; SET LOCAL timezone = 'Asia/Tokyo'; SHOW timezone INTO t; o := o || t || '2020-01-01 00:00+00'::timestamptz;$$);
CREATE FUNCTION by_column(id int) RETURNS text LANGUAGE plpgsql AS $$
  #variable_conflict use_column
  BEGIN RETURN (SELECT name FROM item WHERE id = by_column.id); END $$;
CREATE FUNCTION by_variable(id int) RETURNS text LANGUAGE plpgsql AS $$
  #variable_conflict use_variable
  BEGIN RETURN (SELECT name FROM item WHERE item.id = id); END $$;
SELECT by_column(2), by_variable(3);

-- Errors and handlers.
SELECT eval('', $$BEGIN RAISE 'a % b %% %', 1, NULL; EXCEPTION WHEN raise_exception THEN o := SQLSTATE || SQLERRM; END;$$);
SELECT eval('', $$RAISE 'a %';$$);
SELECT eval('', $$RAISE 'a', 1;$$);
SELECT eval('', $$RAISE division_by_zero;$$);
SELECT eval('', $$RAISE SQLSTATE 'AB123';$$);
SELECT eval('', $$RAISE nosuch;$$);
SELECT eval('', $$RAISE 'x' USING MESSAGE = 'y';$$);
SELECT eval('', $$RAISE 'x' USING HINT = NULL;$$);
SELECT eval('', $$RAISE USING ERRCODE = 'nosuch';$$);
SELECT eval('', $$RAISE USING nosuch = 1;$$);
SELECT eval('', $$RAISE;$$);
SELECT eval('', $$RAISE NOTICE 'x'; RAISE WARNING unique_violation; RAISE DEBUG 'y'; o := 'went on';$$);
SELECT eval('a text; b text; c text; d text; e text;', $$BEGIN RAISE USING ERRCODE = 'check_violation', DETAIL = 1, HINT := 'h', TABLE = 't', DATATYPE = 'd'; EXCEPTION WHEN integrity_constraint_violation THEN GET STACKED DIAGNOSTICS o = MESSAGE_TEXT, a = PG_EXCEPTION_DETAIL, b = PG_EXCEPTION_HINT, c = TABLE_NAME, d = PG_DATATYPE_NAME, e = COLUMN_NAME; o := concat_ws('|', o, a, b, c, d, e); END;$$);
SELECT eval('n int := 0;', $$BEGIN n := 1; INSERT INTO item VALUES (4, 'four'); CREATE TABLE made (); INSERT INTO item VALUES (1, 'dup'); EXCEPTION WHEN SQLSTATE '22012' OR unique_violation THEN GET STACKED DIAGNOSTICS o = CONSTRAINT_NAME; END; o := concat(o, n, (SELECT count(*) FROM item), to_regclass('made'));$$);
SELECT eval('', $$BEGIN BEGIN PERFORM 1/0; EXCEPTION WHEN OTHERS THEN RAISE; END; EXCEPTION WHEN division_by_zero THEN o := SQLERRM; END;$$);
SELECT eval('', $$BEGIN PERFORM 1/0; EXCEPTION WHEN unique_violation THEN END;$$);
SELECT eval('', $$BEGIN DECLARE n int := 1/0; BEGIN EXCEPTION WHEN OTHERS THEN o := 'inner'; END; EXCEPTION WHEN OTHERS THEN o := 'outer'; END;$$);
SELECT eval('', $$BEGIN ASSERT 1 = 2, 'no'; EXCEPTION WHEN OTHERS THEN END;$$);
SELECT eval('', $$ASSERT true; BEGIN ASSERT NULL; EXCEPTION WHEN assert_failure THEN o := SQLERRM; END;$$);
SELECT eval('', $$GET STACKED DIAGNOSTICS o = MESSAGE_TEXT;$$);
SELECT eval('', $$GET DIAGNOSTICS o = MESSAGE_TEXT;$$);
SELECT eval('', $$BEGIN PERFORM set_config('app.y', 'in', false); RAISE 'x'; EXCEPTION WHEN OTHERS THEN o := '[' || current_setting('app.y') || ']'; END;$$);
CREATE FUNCTION thrower(n int) RETURNS int LANGUAGE plpgsql AS $$
  BEGIN
    RAISE 'boom';
  END $$;
SELECT replace(eval('', $$BEGIN PERFORM thrower(1); EXCEPTION WHEN OTHERS THEN GET STACKED DIAGNOSTICS o = PG_EXCEPTION_CONTEXT; END;$$), E'\n', ' / ');
SELECT replace(eval('', $$GET DIAGNOSTICS o = PG_CONTEXT;$$), E'\n', ' / ');

-- Cursors.
SELECT eval('c CURSOR (lo int, hi int) FOR SELECT id FROM item WHERE id BETWEEN lo AND hi ORDER BY 1; n int;', $$OPEN c(hi := 3, lo := 2); LOOP FETCH c INTO n; EXIT WHEN NOT found; o := o || n; END LOOP; CLOSE c; FOR r IN c(1, 2) LOOP o := o || r.id; END LOOP;$$);
SELECT eval('c refcursor; r item;', $$OPEN c SCROLL FOR SELECT * FROM item ORDER BY id; FETCH LAST FROM c INTO r; o := r.id; FETCH PRIOR FROM c INTO r; o := o || r.id; MOVE FORWARD ALL IN c; FETCH RELATIVE -3 FROM c INTO r; o := o || r.id; FETCH ABSOLUTE 9 FROM c INTO r; o := o || found; MOVE BACKWARD 2 FROM c; FETCH NEXT FROM c INTO r; o := o || r.id; MOVE FIRST FROM c; MOVE c; FETCH RELATIVE 0 FROM c INTO r; o := o || r.id;$$);
SELECT eval('c refcursor := ''named''; n int;', $$OPEN c FOR EXECUTE 'SELECT $1' USING 5; FETCH c INTO n; o := c::text || n; OPEN c FOR SELECT 1;$$);
SELECT eval('c refcursor; n int;', $$OPEN c NO SCROLL FOR SELECT id FROM item; FETCH c INTO n; FETCH PRIOR FROM c INTO n;$$);
SELECT eval('c refcursor; n int;', $$FETCH c INTO n;$$);
SELECT eval('c refcursor := ''named'';', $$CLOSE c;$$);
SELECT eval('c refcursor; n int;', $$FETCH ALL FROM c INTO n;$$);
SELECT eval('c refcursor; n int;', $$BEGIN OPEN c FOR SELECT 1; RAISE 'x'; EXCEPTION WHEN OTHERS THEN FETCH c INTO n; END;$$);
SELECT eval('c CURSOR FOR SELECT 1;', $$FOR r IN c LOOP CLOSE c; END LOOP;$$);
SELECT eval('c CURSOR (a int) FOR SELECT a;', $$OPEN c;$$);
SELECT eval('c int;', $$CLOSE c;$$);

-- Results.
CREATE FUNCTION sum_and_product(a int, INOUT b int, OUT product bigint) LANGUAGE plpgsql AS $$ BEGIN product := a * $2; b := a + b; END $$;
SELECT sum_and_product(2, 3), (sum_and_product(b => 4, a => 5)).product;
SELECT * FROM sum_and_product(2, 3);
CREATE FUNCTION listing(lo int DEFAULT 2) RETURNS TABLE (n int, label text) LANGUAGE plpgsql AS $$
  BEGIN
    n := 0; label := 'first'; RETURN NEXT;
    RETURN QUERY SELECT id, name::text FROM item WHERE id >= lo ORDER BY id;
    RETURN QUERY EXECUTE 'SELECT $1, $2' USING 9, found::text;
    RETURN;
  END $$;
SELECT * FROM listing();
SELECT listing(3);
CREATE FUNCTION items() RETURNS SETOF item LANGUAGE plpgsql AS $$
  DECLARE r record;
  BEGIN FOR r IN SELECT * FROM item ORDER BY id LOOP RETURN NEXT r; END LOOP; RETURN QUERY TABLE item LIMIT 1; END $$;
SELECT name FROM items();
CREATE FUNCTION mismatched() RETURNS TABLE (a text) LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY SELECT name FROM item; END $$;
SELECT * FROM mismatched();
CREATE FUNCTION evens(n int) RETURNS SETOF int LANGUAGE plpgsql STRICT AS $$ BEGIN FOR i IN 2..n BY 2 LOOP RETURN NEXT i; END LOOP; END $$;
SELECT evens(5), evens(NULL);
CREATE FUNCTION pair(n int) RETURNS record LANGUAGE plpgsql AS $$ BEGIN RETURN (n, date '2020-01-01'); END $$;
SELECT pair(1);
SELECT * FROM pair(1) AS (a int, b date);
SELECT * FROM pair(1) AS (a text, b date);
SELECT eval('r record;', 'r := pair(3); o := r.f2;');
CREATE FUNCTION name_of(r record) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN r.name; END $$;
SELECT name_of(item) FROM item ORDER BY id;
CREATE FUNCTION biggest(VARIADIC xs anyarray) RETURNS anyelement LANGUAGE plpgsql AS $$
  DECLARE best ALIAS FOR $0; x best%TYPE;
  BEGIN FOREACH x IN ARRAY xs LOOP IF best IS NULL OR x > best THEN best := x; END IF; END LOOP; RETURN best; END $$;
SELECT biggest(1, 5, 3), biggest('a'::text, 'c'), biggest(VARIADIC ARRAY[1.5, 0.5]);
CREATE FUNCTION nothing() RETURNS void LANGUAGE plpgsql AS 'BEGIN END';
SELECT nothing(), nothing() IS NULL;
CREATE FUNCTION no_return() RETURNS int LANGUAGE plpgsql AS 'BEGIN END';
SELECT no_return();
CREATE FUNCTION not_a_row() RETURNS item LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
SELECT not_a_row();
CREATE FUNCTION bad() RETURNS void LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN; END';
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN NEXT 1; END';
CREATE FUNCTION bad() RETURNS SETOF int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE FUNCTION bad(OUT a int) LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql AS '';
CREATE FUNCTION bad(a int) RETURNS TABLE (a int) LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION bad(a int) RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION for_trigger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.a := TG_OP; RETURN NEW; END';
SELECT for_trigger();

-- Volatility, recursion and batches.
CREATE FUNCTION fib(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN IF n < 2 THEN RETURN n; END IF; RETURN fib(n - 1) + fib(n - 2); END';
SELECT fib(15);
CREATE FUNCTION endless(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN endless(n + 1); END';
SELECT endless(0);
CREATE TABLE seen (n bigint);
CREATE FUNCTION count_seen() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM seen); END';
CREATE FUNCTION indirect() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN PERFORM 1/0; EXCEPTION WHEN OTHERS THEN RETURN count_seen(); END';
INSERT INTO seen SELECT indirect() FROM generate_series(1, 4);
SELECT n FROM seen ORDER BY 1;
ALTER FUNCTION count_seen STABLE;
INSERT INTO seen SELECT count_seen() FROM generate_series(1, 2);
SELECT n FROM seen ORDER BY 1;
CREATE FUNCTION sneaky() RETURNS void LANGUAGE plpgsql STABLE AS 'BEGIN DELETE FROM seen; END';
SELECT sneaky();
