-- PL/pgSQL: variables, control flow, results and errors. What a block would only
-- print goes into a returned text instead.
CREATE TABLE item (id int PRIMARY KEY, name varchar(5) NOT NULL, price numeric(6,2));
--> CREATE TABLE
INSERT INTO item VALUES (1, 'one', 1.5), (2, 'two', 2.25), (3, 'three', NULL);
--> INSERT 0 3
CREATE FUNCTION eval(declarations text, body text) RETURNS text LANGUAGE plpgsql AS $f$
  DECLARE result text;
  BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION probe() RETURNS text LANGUAGE plpgsql AS %L',
      'DECLARE o text := ''''; ' || declarations || ' BEGIN ' || body || ' RETURN o; END');
    EXECUTE 'SELECT probe()' INTO result;
    RETURN result;
  END $f$;
--> CREATE FUNCTION

-- Declarations and assignment.
SELECT eval('a int := 1; b int DEFAULT a + 1; c CONSTANT text = ''x''; d int;', 'o := concat(a, b, c, d IS NULL);');
--> [eval text]
--> 12xt
SELECT eval('a numeric(4,1); b varchar(3); c char(3); d date;', $$a := 1.26; b := 12; c := 'a'; d := '2020-01-02'; o := concat_ws('|', a, b, c, d);$$);
--> [eval text]
--> 1.3|12|a  |2020-01-02
SELECT eval('b varchar(3);', $$b := 'abcd';$$);
--> ERROR 22001
SELECT eval('i int;', $$i := 1.5; o := i; i := '7'::text; o := o || i;$$);
--> [eval text]
--> 27
SELECT eval('i int;', $$i := 'x';$$);
--> ERROR 22P02
SELECT eval('b bool;', $$b := 1; o := b;$$);
--> [eval text]
--> true
SELECT eval('c CONSTANT int := 1;', 'c := 2;');
--> ERROR 22005
SELECT eval('c int NOT NULL;', '');
--> ERROR 22004
SELECT eval('c int NOT NULL := 1;', 'c := NULL;');
--> ERROR 22004
SELECT eval('a int; a text;', '');
--> ERROR 42601
SELECT eval('a nosuch;', '');
--> ERROR 42704
SELECT eval('a anyelement;', '');
--> ERROR 0A000
SELECT eval('', 'nosuch := 1;');
--> ERROR 42601
SELECT eval('a item.price%TYPE := 1; b a%TYPE := 2.555; c item.id%TYPE[] := ''{1}''; d ALIAS FOR a;', 'd := d + 1; o := concat_ws('' '', a, b, c);');
--> [eval text]
--> 2.00 2.56 {1}
SELECT eval('a item.nosuch%TYPE;', '');
--> ERROR 42703
SELECT eval('a nosuch%ROWTYPE;', '');
--> ERROR 42P01
SELECT eval('x int := 1;', '<<inner1>> DECLARE x int := x + 1; BEGIN DECLARE x int := 5; BEGIN o := concat(x, inner1.x); inner1.x := 9; END; o := o || x; END inner1; o := o || x;');
--> [eval text]
--> 5291
SELECT eval('"A b" int := 1; next int := 2;', '"A b" = "A b" + next; next := 4; o := "A b" || '''' || next;');
--> [eval text]
--> 34
SELECT eval('n int;', 'n := count(*) FROM item; o := n; n := id FROM item WHERE false; o := o || (n IS NULL);');
--> [eval text]
--> 3true
SELECT eval('n int;', 'n := id FROM item;');
--> ERROR 21000
SELECT eval('n int;', 'n := 1, 2;');
--> ERROR 42601
SELECT eval('', 'FOR i IN 1..2 LOOP DECLARE n int; BEGIN o := o || coalesce(n, 0); n := 5; END; END LOOP;');
--> [eval text]
--> 00

-- Rows, records and arrays.
SELECT eval('r item%ROWTYPE;', $$o := r IS NULL; r.price := 1.239; r.id := '4'; o := o || r::text;$$);
--> [eval text]
--> true(4,,1.24)
SELECT eval('r item;', $$r := (1, 'a', 2); o := r; r := '(2,b,3)'; o := o || r.name; r := NULL; o := o || (r.id IS NULL);$$);
--> [eval text]
--> (1,a,2.00)btrue
SELECT eval('r item;', $$r.name := 'too long';$$);
--> ERROR 22001
SELECT eval('r item;', $$r.nosuch := 1;$$);
--> ERROR 42703
SELECT eval('r record;', 'o := r.a;');
--> ERROR 55000
SELECT eval('r record;', 'r := 1;');
--> ERROR 0A000
SELECT eval('r record;', $$SELECT 1 AS a INTO r; o := r.b;$$);
--> ERROR 42703
SELECT eval('r record;', $$FOR i IN 1..2 LOOP IF i = 1 THEN SELECT 1 AS a INTO r; ELSE SELECT 'x' AS b, 2 AS a INTO r; END IF; o := o || r.a; END LOOP;$$);
--> [eval text]
--> 12
SELECT eval('r record;', $$SELECT * INTO r FROM item WHERE false; o := concat(r, r IS NULL, found);$$);
--> [eval text]
--> (,,)tf
SELECT eval('r item;', $$SELECT * INTO r FROM item WHERE id = 1; r.id := 10; INSERT INTO item VALUES (r.*); r.id := 11; INSERT INTO item SELECT r.*; DELETE FROM item WHERE id >= 10; GET DIAGNOSTICS o = ROW_COUNT;$$);
--> [eval text]
--> 2
SELECT eval('a item; b item;', $$a.id := 1; b.id := 1; o := a.* IS DISTINCT FROM b.*; b.name := 'x'; o := o || (a IS DISTINCT FROM b);$$);
--> [eval text]
--> falsetrue
SELECT eval('a int[];', $$a[2] := 5; a[4] := '7'::text; o := a; a[2:3] := ARRAY[1, 2]; o := o || a::text || a[4];$$);
--> [eval text]
--> [2:4]={5,NULL,7}[2:4]={1,2,7}7
SELECT eval('a item[];', $$a[1].name := 'x'; a[2] := (1, 'b', 2); a[2].id := 7; o := a;$$);
--> [eval text]
--> {"(,x,)","(7,b,2.00)"}
SELECT eval('r record;', $$SELECT ARRAY[1, 2] AS a INTO r; r.a[2] := 9; o := r;$$);
--> [eval text]
--> ("{1,9}")
SELECT eval('i int;', $$i[1] := 1;$$);
--> ERROR 42804

-- Branches and loops.
SELECT eval('', $$FOR i IN 1..4 LOOP IF i = 1 THEN o := o || 'a'; ELSIF i = 2 THEN o := o || 'b'; ELSEIF NULL THEN NULL; ELSE o := o || 'c'; END IF; END LOOP;$$);
--> [eval text]
--> abcc
SELECT eval('', $$FOR i IN 1..4 LOOP CASE i WHEN 1, 2 THEN o := o || 'a'; WHEN 3 THEN ELSE o := o || 'z'; END CASE; CASE WHEN i > 0 THEN o := o || i; END CASE; END LOOP;$$);
--> [eval text]
--> a1a23z4
SELECT eval('', $$CASE 1 WHEN 2 THEN NULL; END CASE;$$);
--> ERROR 20000
SELECT eval('n int := 3;', $$FOR i IN REVERSE 10..n BY n LOOP o := o || i || ' '; END LOOP; FOR i IN 2..1 LOOP END LOOP; o := o || found;$$);
--> [eval text]
--> 10 7 4 false
SELECT eval('', $$FOR i IN 2147483646..2147483647 LOOP o := o || i; END LOOP;$$);
--> [eval text]
--> 21474836462147483647
SELECT eval('', $$FOR i IN 1..NULL LOOP END LOOP;$$);
--> ERROR 22004
SELECT eval('', $$FOR i IN 1..2 BY 0 LOOP END LOOP;$$);
--> ERROR 22023
SELECT eval('n int := 0;', $$<<a>> WHILE n < 9 LOOP n := n + 1; LOOP CONTINUE a WHEN n % 2 = 0; EXIT a WHEN n > 6; EXIT; END LOOP; o := o || n; END LOOP a;$$);
--> [eval text]
--> 135
SELECT eval('', $$<<b>> BEGIN o := 'in'; EXIT b; o := 'no'; END; <<l>> FOR i IN 1..1 LOOP o := o || l.i; END LOOP;$$);
--> [eval text]
--> in1
SELECT eval('', 'EXIT;');
--> ERROR 42601
SELECT eval('', '<<b>> BEGIN CONTINUE b; END;');
--> ERROR 42601
SELECT eval('', '<<b>> LOOP END LOOP c;');
--> ERROR 42601
SELECT eval('r record; a int; b text;', $$FOR r IN SELECT * FROM item ORDER BY id LOOP o := o || r.name; EXIT WHEN r.id = 2; END LOOP; FOR a, b IN EXECUTE 'SELECT id, name FROM item WHERE id > $1 ORDER BY 1' USING 1 LOOP o := o || a || b; END LOOP; o := o || found;$$);
--> [eval text]
--> onetwo2two3threetrue
SELECT eval('n int := 1; r record;', $$FOR r IN SELECT g + n AS v FROM generate_series(1, 5000) g LOOP n := r.v; END LOOP; o := n;$$);
--> [eval text]
--> 5001
SELECT eval('r record;', $$FOR r IN UPDATE item SET price = price WHERE id = 1 RETURNING name LOOP o := r.name; END LOOP;$$);
--> [eval text]
--> one
SELECT eval('r record;', $$FOR r IN UPDATE item SET price = price LOOP END LOOP;$$);
--> ERROR 42P11
SELECT eval('r record;', $$FOR r IN SELECT id FROM item LOOP INSERT INTO item VALUES (r.id + 10, 'x'); END LOOP; o := count(*) FROM item; DELETE FROM item WHERE id > 10;$$);
--> [eval text]
--> 6
SELECT eval('x int; s int[];', $$FOREACH x IN ARRAY '{{1,2},{3,NULL}}'::int[] LOOP o := concat(o, x, ','); END LOOP; FOREACH s SLICE 1 IN ARRAY '{{1,2},{3,4}}'::int[] LOOP o := o || s::text; END LOOP;$$);
--> [eval text]
--> 1,2,3,,{1,2}{3,4}
SELECT eval('a int; b text;', $$FOREACH a, b IN ARRAY ARRAY[(1, 'x'::text), (2, 'y'::text)] LOOP o := o || a || b; END LOOP;$$);
--> [eval text]
--> 1x2y
SELECT eval('x int;', $$FOREACH x IN ARRAY NULL::int[] LOOP END LOOP;$$);
--> ERROR 22004
SELECT eval('x int;', $$FOREACH x IN ARRAY 1 LOOP END LOOP;$$);
--> ERROR 42804
SELECT eval('x int[];', $$FOREACH x SLICE 2 IN ARRAY ARRAY[1] LOOP END LOOP;$$);
--> ERROR 2202E
SELECT eval('x int[];', $$FOREACH x IN ARRAY ARRAY[1] LOOP END LOOP;$$);
--> ERROR 42804

-- SQL statements.
SELECT eval('a int; b text;', $$SELECT id, name INTO a, b FROM item ORDER BY id DESC; o := concat(a, b, found); SELECT INTO a, b 7; o := concat(o, a, b);$$);
--> [eval text]
--> 3threet7
SELECT eval('a int;', 'SELECT id INTO STRICT a FROM item;');
--> ERROR P0003
SELECT eval('a int;', 'SELECT id INTO STRICT a FROM item WHERE false;');
--> ERROR P0002
SELECT eval('a int;', 'UPDATE item SET price = price RETURNING id INTO a;');
--> ERROR P0003
SELECT eval('a int;', 'UPDATE item SET price = price INTO a;');
--> ERROR 42601
SELECT eval('', 'SELECT 1;');
--> ERROR 42601
SELECT eval('n bigint;', 'PERFORM * FROM item; GET DIAGNOSTICS n := ROW_COUNT; o := concat(n, found); UPDATE item SET id = 0 WHERE false; o := o || found;');
--> [eval text]
--> 3tfalse
SELECT eval('id int := 2;', 'o := name FROM item WHERE id = 1;');
--> ERROR 42702
SELECT eval('n int := 2;', 'o := string_agg(name, '','') FROM (SELECT name FROM item ORDER BY id LIMIT n) s;');
--> [eval text]
--> one,two
SELECT eval('n int := 2;', 'CREATE TABLE made AS SELECT n AS a; o := a FROM made; DROP TABLE made;');
--> [eval text]
--> 2
SELECT eval('n int := 2;', 'CREATE VIEW made AS SELECT n;');
--> ERROR 42703
SELECT eval('', 'FOR i IN 1..2 LOOP EXECUTE format(''CREATE TABLE made (a %s)'', (ARRAY[''int'', ''text''])[i]); INSERT INTO made VALUES (i); o := o || (SELECT pg_typeof(a) FROM made); DROP TABLE made; END LOOP;');
--> [eval text]
--> integertext
SELECT eval('a int; n int;', $$EXECUTE 'SELECT id FROM item WHERE name <> $2 AND id > $1 ORDER BY 1' INTO a USING 0, 'one'; GET DIAGNOSTICS n = ROW_COUNT; o := concat(a, n, found);$$);
--> [eval text]
--> 22f
SELECT eval('a int;', $$EXECUTE 'CREATE TABLE made (a int); INSERT INTO made VALUES (4); SELECT a FROM made' INTO a; DROP TABLE made; o := a; EXECUTE '';$$);
--> [eval text]
--> 4
SELECT eval('', 'EXECUTE NULL;');
--> ERROR 22004
SELECT eval('', $$EXECUTE 'SELEC';$$);
--> ERROR 42601
SELECT eval('', $$EXECUTE 'COMMIT';$$);
--> ERROR 0A000
SELECT eval('', $$EXECUTE 'SELECT 1 INTO made';$$);
--> ERROR 0A000
SELECT eval('', 'SAVEPOINT s;');
--> ERROR 0A000
SELECT eval('', 'COMMIT;');
--> ERROR 2D000
SELECT eval('', 'VACUUM item;');
--> ERROR 25001
SELECT eval('', 'IF false THEN SELEC 1; END IF;');
--> ERROR 42601
SELECT eval('', 'IF false THEN PERFORM FROM nosuch; END IF;');
--> [eval text]
-->
SELECT eval('', 'IF true THEN');
--> ERROR 42601
SELECT eval('', 'o := (1;');
--> ERROR 42601
SELECT eval('t text;', $$FOR i IN 1..2 LOOP PERFORM set_config('app.x', i::text, true); o := o || current_setting('app.x'); END LOOP; SET LOCAL timezone = 'Asia/Tokyo'; SHOW timezone INTO t; o := o || t || '2020-01-01 00:00+00'::timestamptz;$$);
--> [eval text]
--> 12Asia/Tokyo2020-01-01 09:00:00+09
CREATE FUNCTION by_column(id int) RETURNS text LANGUAGE plpgsql AS $$
  #variable_conflict use_column
  BEGIN RETURN (SELECT name FROM item WHERE id = by_column.id); END $$;
--> CREATE FUNCTION
CREATE FUNCTION by_variable(id int) RETURNS text LANGUAGE plpgsql AS $$
  #variable_conflict use_variable
  BEGIN RETURN (SELECT name FROM item WHERE item.id = id); END $$;
--> CREATE FUNCTION
SELECT by_column(2), by_variable(3);
--> [by_column text, by_variable text]
--> two|three

-- Errors and handlers.
SELECT eval('', $$BEGIN RAISE 'a % b %% %', 1, NULL; EXCEPTION WHEN raise_exception THEN o := SQLSTATE || SQLERRM; END;$$);
--> [eval text]
--> P0001a 1 b % <NULL>
SELECT eval('', $$RAISE 'a %';$$);
--> ERROR 42601
SELECT eval('', $$RAISE 'a', 1;$$);
--> ERROR 42601
SELECT eval('', $$RAISE division_by_zero;$$);
--> ERROR 22012
SELECT eval('', $$RAISE SQLSTATE 'AB123';$$);
--> ERROR AB123
SELECT eval('', $$RAISE nosuch;$$);
--> ERROR 42704
SELECT eval('', $$RAISE 'x' USING MESSAGE = 'y';$$);
--> ERROR 42601
SELECT eval('', $$RAISE 'x' USING HINT = NULL;$$);
--> ERROR 22004
SELECT eval('', $$RAISE USING ERRCODE = 'nosuch';$$);
--> ERROR 42704
SELECT eval('', $$RAISE USING nosuch = 1;$$);
--> ERROR 42601
SELECT eval('', $$RAISE;$$);
--> ERROR 0Z002
SELECT eval('', $$RAISE NOTICE 'x'; RAISE WARNING unique_violation; RAISE DEBUG 'y'; o := 'went on';$$);
--> [eval text]
--> went on
SELECT eval('a text; b text; c text; d text; e text;', $$BEGIN RAISE USING ERRCODE = 'check_violation', DETAIL = 1, HINT := 'h', TABLE = 't', DATATYPE = 'd'; EXCEPTION WHEN integrity_constraint_violation THEN GET STACKED DIAGNOSTICS o = MESSAGE_TEXT, a = PG_EXCEPTION_DETAIL, b = PG_EXCEPTION_HINT, c = TABLE_NAME, d = PG_DATATYPE_NAME, e = COLUMN_NAME; o := concat_ws('|', o, a, b, c, d, e); END;$$);
--> [eval text]
--> check_violation|1|h|t|d|
SELECT eval('n int := 0;', $$BEGIN n := 1; INSERT INTO item VALUES (4, 'four'); CREATE TABLE made (); INSERT INTO item VALUES (1, 'dup'); EXCEPTION WHEN SQLSTATE '22012' OR unique_violation THEN GET STACKED DIAGNOSTICS o = CONSTRAINT_NAME; END; o := concat(o, n, (SELECT count(*) FROM item), to_regclass('made'));$$);
--> [eval text]
--> item_pkey13
SELECT eval('', $$BEGIN BEGIN PERFORM 1/0; EXCEPTION WHEN OTHERS THEN RAISE; END; EXCEPTION WHEN division_by_zero THEN o := SQLERRM; END;$$);
--> [eval text]
--> division by zero
SELECT eval('', $$BEGIN PERFORM 1/0; EXCEPTION WHEN unique_violation THEN END;$$);
--> ERROR 22012
SELECT eval('', $$BEGIN DECLARE n int := 1/0; BEGIN EXCEPTION WHEN OTHERS THEN o := 'inner'; END; EXCEPTION WHEN OTHERS THEN o := 'outer'; END;$$);
--> [eval text]
--> outer
SELECT eval('', $$BEGIN ASSERT 1 = 2, 'no'; EXCEPTION WHEN OTHERS THEN END;$$);
--> ERROR P0004
SELECT eval('', $$ASSERT true; BEGIN ASSERT NULL; EXCEPTION WHEN assert_failure THEN o := SQLERRM; END;$$);
--> [eval text]
--> assertion failed
SELECT eval('', $$GET STACKED DIAGNOSTICS o = MESSAGE_TEXT;$$);
--> ERROR 0Z002
SELECT eval('', $$GET DIAGNOSTICS o = MESSAGE_TEXT;$$);
--> ERROR 42601
SELECT eval('', $$BEGIN PERFORM set_config('app.y', 'in', false); RAISE 'x'; EXCEPTION WHEN OTHERS THEN o := '[' || current_setting('app.y') || ']'; END;$$);
--> [eval text]
--> []
CREATE FUNCTION thrower(n int) RETURNS int LANGUAGE plpgsql AS $$
  BEGIN
    RAISE 'boom';
  END $$;
--> CREATE FUNCTION
SELECT replace(eval('', $$BEGIN PERFORM thrower(1); EXCEPTION WHEN OTHERS THEN GET STACKED DIAGNOSTICS o = PG_EXCEPTION_CONTEXT; END;$$), E'\n', ' / ');
--> [replace text]
--> PL/pgSQL function thrower(integer) line 3 at RAISE / SQL statement "SELECT thrower(1)" / PL/pgSQL function probe() line 1 at PERFORM / SQL statement "SELECT probe()" / PL/pgSQL function eval(text,text) line 6 at EXECUTE
SELECT replace(eval('', $$GET DIAGNOSTICS o = PG_CONTEXT;$$), E'\n', ' / ');
--> [replace text]
--> PL/pgSQL function probe() line 1 at GET DIAGNOSTICS / SQL statement "SELECT probe()" / PL/pgSQL function eval(text,text) line 6 at EXECUTE

-- Cursors.
SELECT eval('c CURSOR (lo int, hi int) FOR SELECT id FROM item WHERE id BETWEEN lo AND hi ORDER BY 1; n int;', $$OPEN c(hi := 3, lo := 2); LOOP FETCH c INTO n; EXIT WHEN NOT found; o := o || n; END LOOP; CLOSE c; FOR r IN c(1, 2) LOOP o := o || r.id; END LOOP;$$);
--> [eval text]
--> 2312
SELECT eval('c refcursor; r item;', $$OPEN c SCROLL FOR SELECT * FROM item ORDER BY id; FETCH LAST FROM c INTO r; o := r.id; FETCH PRIOR FROM c INTO r; o := o || r.id; MOVE FORWARD ALL IN c; FETCH RELATIVE -3 FROM c INTO r; o := o || r.id; FETCH ABSOLUTE 9 FROM c INTO r; o := o || found; MOVE BACKWARD 2 FROM c; FETCH NEXT FROM c INTO r; o := o || r.id; MOVE FIRST FROM c; MOVE c; FETCH RELATIVE 0 FROM c INTO r; o := o || r.id;$$);
--> [eval text]
--> 321false32
SELECT eval('c refcursor := ''named''; n int;', $$OPEN c FOR EXECUTE 'SELECT $1' USING 5; FETCH c INTO n; o := c::text || n; OPEN c FOR SELECT 1;$$);
--> ERROR 42P03
SELECT eval('c refcursor; n int;', $$OPEN c NO SCROLL FOR SELECT id FROM item; FETCH c INTO n; FETCH PRIOR FROM c INTO n;$$);
--> ERROR 55000
SELECT eval('c refcursor; n int;', $$FETCH c INTO n;$$);
--> ERROR 22004
SELECT eval('c refcursor := ''named'';', $$CLOSE c;$$);
--> ERROR 34000
SELECT eval('c refcursor; n int;', $$FETCH ALL FROM c INTO n;$$);
--> ERROR 0A000
SELECT eval('c refcursor; n int;', $$BEGIN OPEN c FOR SELECT 1; RAISE 'x'; EXCEPTION WHEN OTHERS THEN FETCH c INTO n; END;$$);
--> ERROR 34000
SELECT eval('c CURSOR FOR SELECT 1;', $$FOR r IN c LOOP CLOSE c; END LOOP;$$);
--> ERROR 24000
SELECT eval('c CURSOR (a int) FOR SELECT a;', $$OPEN c;$$);
--> ERROR 42601
SELECT eval('c int;', $$CLOSE c;$$);
--> ERROR 42804

-- Results.
CREATE FUNCTION sum_and_product(a int, INOUT b int, OUT product bigint) LANGUAGE plpgsql AS $$ BEGIN product := a * $2; b := a + b; END $$;
--> CREATE FUNCTION
SELECT sum_and_product(2, 3), (sum_and_product(b => 4, a => 5)).product;
--> [sum_and_product record, product bigint]
--> (5,6)|20
SELECT * FROM sum_and_product(2, 3);
--> [b integer, product bigint]
--> 5|6
CREATE FUNCTION listing(lo int DEFAULT 2) RETURNS TABLE (n int, label text) LANGUAGE plpgsql AS $$
  BEGIN
    n := 0; label := 'first'; RETURN NEXT;
    RETURN QUERY SELECT id, name::text FROM item WHERE id >= lo ORDER BY id;
    RETURN QUERY EXECUTE 'SELECT $1, $2' USING 9, found::text;
    RETURN;
  END $$;
--> CREATE FUNCTION
SELECT * FROM listing();
--> [n integer, label text]
--> 0|first
--> 2|two
--> 3|three
--> 9|true
SELECT listing(3);
--> [listing record]
--> (0,first)
--> (3,three)
--> (9,true)
CREATE FUNCTION items() RETURNS SETOF item LANGUAGE plpgsql AS $$
  DECLARE r record;
  BEGIN FOR r IN SELECT * FROM item ORDER BY id LOOP RETURN NEXT r; END LOOP; RETURN QUERY TABLE item LIMIT 1; END $$;
--> CREATE FUNCTION
SELECT name FROM items();
--> [name character varying(5)]
--> one
--> two
--> three
--> two
CREATE FUNCTION mismatched() RETURNS TABLE (a text) LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY SELECT name FROM item; END $$;
--> CREATE FUNCTION
SELECT * FROM mismatched();
--> ERROR 42804
CREATE FUNCTION evens(n int) RETURNS SETOF int LANGUAGE plpgsql STRICT AS $$ BEGIN FOR i IN 2..n BY 2 LOOP RETURN NEXT i; END LOOP; END $$;
--> CREATE FUNCTION
SELECT evens(5), evens(NULL);
--> [evens integer, evens integer]
--> 2|NULL
--> 4|NULL
CREATE FUNCTION pair(n int) RETURNS record LANGUAGE plpgsql AS $$ BEGIN RETURN (n, date '2020-01-01'); END $$;
--> CREATE FUNCTION
SELECT pair(1);
--> [pair record]
--> (1,2020-01-01)
SELECT * FROM pair(1) AS (a int, b date);
--> [a integer, b date]
--> 1|2020-01-01
SELECT * FROM pair(1) AS (a text, b date);
--> ERROR 42804
SELECT eval('r record;', 'r := pair(3); o := r.f2;');
--> [eval text]
--> 2020-01-01
CREATE FUNCTION name_of(r record) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN r.name; END $$;
--> CREATE FUNCTION
SELECT name_of(item) FROM item ORDER BY id;
--> [name_of text]
--> one
--> two
--> three
CREATE FUNCTION biggest(VARIADIC xs anyarray) RETURNS anyelement LANGUAGE plpgsql AS $$
  DECLARE best ALIAS FOR $0; x best%TYPE;
  BEGIN FOREACH x IN ARRAY xs LOOP IF best IS NULL OR x > best THEN best := x; END IF; END LOOP; RETURN best; END $$;
--> CREATE FUNCTION
SELECT biggest(1, 5, 3), biggest('a'::text, 'c'), biggest(VARIADIC ARRAY[1.5, 0.5]);
--> [biggest integer, biggest text, biggest numeric]
--> 5|c|1.5
CREATE FUNCTION nothing() RETURNS void LANGUAGE plpgsql AS 'BEGIN END';
--> CREATE FUNCTION
SELECT nothing(), nothing() IS NULL;
--> [nothing void, ?column? boolean]
--> |f
CREATE FUNCTION no_return() RETURNS int LANGUAGE plpgsql AS 'BEGIN END';
--> CREATE FUNCTION
SELECT no_return();
--> ERROR 2F005
CREATE FUNCTION not_a_row() RETURNS item LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
--> CREATE FUNCTION
SELECT not_a_row();
--> ERROR 42804
CREATE FUNCTION bad() RETURNS void LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
--> ERROR 42804
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN; END';
--> ERROR 42601
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN NEXT 1; END';
--> ERROR 42804
CREATE FUNCTION bad() RETURNS SETOF int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
--> ERROR 42804
CREATE FUNCTION bad(OUT a int) LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
--> ERROR 42804
CREATE FUNCTION bad() RETURNS int LANGUAGE plpgsql AS '';
--> ERROR 42601
CREATE FUNCTION bad(a int) RETURNS TABLE (a int) LANGUAGE plpgsql AS 'BEGIN END';
--> ERROR 42P13
CREATE FUNCTION bad(a int) RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
--> ERROR 42P13
CREATE FUNCTION for_trigger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.a := TG_OP; RETURN NEW; END';
--> CREATE FUNCTION
SELECT for_trigger();
--> ERROR 0A000

-- Volatility, recursion and batches.
CREATE FUNCTION fib(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN IF n < 2 THEN RETURN n; END IF; RETURN fib(n - 1) + fib(n - 2); END';
--> CREATE FUNCTION
SELECT fib(15);
--> [fib integer]
--> 610
CREATE FUNCTION endless(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN endless(n + 1); END';
--> CREATE FUNCTION
SELECT endless(0);
--> ERROR 54001
CREATE TABLE seen (n bigint);
--> CREATE TABLE
CREATE FUNCTION count_seen() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM seen); END';
--> CREATE FUNCTION
CREATE FUNCTION indirect() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN PERFORM 1/0; EXCEPTION WHEN OTHERS THEN RETURN count_seen(); END';
--> CREATE FUNCTION
INSERT INTO seen SELECT indirect() FROM generate_series(1, 4);
--> INSERT 0 4
SELECT n FROM seen ORDER BY 1;
--> [n bigint]
--> 0
--> 1
--> 2
--> 3
ALTER FUNCTION count_seen STABLE;
--> ALTER FUNCTION
INSERT INTO seen SELECT count_seen() FROM generate_series(1, 2);
--> INSERT 0 2
SELECT n FROM seen ORDER BY 1;
--> [n bigint]
--> 0
--> 1
--> 2
--> 3
--> 4
--> 4
CREATE FUNCTION sneaky() RETURNS void LANGUAGE plpgsql STABLE AS 'BEGIN DELETE FROM seen; END';
--> CREATE FUNCTION
SELECT sneaky();
--> ERROR 0A000

-- Domains, enums and other types.
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
--> CREATE DOMAIN
CREATE TYPE mood AS ENUM ('sad', 'glad');
--> CREATE TYPE
CREATE TYPE entry AS (m mood, at item, tags text[]);
--> CREATE TYPE
SELECT eval('p positive;', '');
--> ERROR 23502
SELECT eval('p positive := 1;', 'p := p - 1;');
--> ERROR 23514
SELECT eval('p positive := 1; a positive[];', 'a[1] := p; o := pg_typeof(p); a[2] := 0;');
--> ERROR 23514
SELECT eval('e entry;', $$e.m := 'glad'; e.tags[1] := 'x'; e.at := (1, 'a', 1); o := concat(e, (e.at).name, e.m > 'sad');$$);
--> [eval text]
--> (glad,"(1,a,1.00)",{x})at
SELECT eval('j jsonb := ''{}''; r record;', $$j['a'] := '1'; j := j || jsonb_build_object('b', 2); FOR r IN SELECT * FROM jsonb_each_text(j) LOOP o := o || r.key || r.value; END LOOP; o := o || to_jsonb(r);$$);
--> [eval text]
--> a1b2{"key": "b", "value": "2"}
SELECT eval('t regclass := ''item''; b bool := true; ts timestamptz := ''2020-01-01'';', $$BEGIN RAISE '% % % %', t, b, ts, ARRAY[1]; EXCEPTION WHEN OTHERS THEN o := SQLERRM; END; EXECUTE format('SELECT count(*) || $1 FROM %s', t) INTO o USING o;$$);
--> [eval text]
--> 3item t 2020-01-01 00:00:00+00 {1}
SELECT eval('r item;', $$SELECT * INTO r FROM item WHERE id = 2; EXECUTE 'SELECT ($1).name' INTO o USING r;$$);
--> [eval text]
--> two
SELECT eval('n int;', $$WITH moved AS (INSERT INTO item VALUES (9, 'x') ON CONFLICT (id) DO UPDATE SET name = o RETURNING id) SELECT id INTO n FROM moved; MERGE INTO item USING (SELECT n AS k) s ON id = k WHEN MATCHED THEN DELETE; o := n || '' || found;$$);
--> [eval text]
--> 9true
SELECT eval('n int := 2; r record;', $$FOR r IN SELECT id % n AS k, count(*), sum(sum(id) + n) OVER (ORDER BY id % n) FROM item GROUP BY id % n ORDER BY 1 LOOP o := o || r::text; END LOOP;$$);
--> [eval text]
--> (0,1,4)(1,2,10)
SELECT eval('ids int[] := ''{1,3}''; names text[];', $$SELECT array_agg(name ORDER BY id) INTO names FROM item WHERE id = ANY (ids); names := names || 'z'::text; o := names;$$);
--> [eval text]
--> {one,three,z}
SELECT eval('line text;', $$FOR line IN EXPLAIN SELECT 1 LOOP o := 'explained'; END LOOP;$$);
--> [eval text]
--> explained
SELECT eval('r record;', $$r := ROW(1, 'a'); r.f1 := '5'; o := r.f1 + 1; r := NULL; o := o || (r IS NULL);$$);
--> [eval text]
--> 6true
SELECT eval('', $$FOR i IN 1..1 LOOP RETURN found; END LOOP;$$);
--> [eval text]
--> false
SELECT eval('n int := 0;', $$FOR i IN 1..3 LOOP BEGIN INSERT INTO item VALUES (20 + i, 'x'); CONTINUE WHEN i = 1; EXIT; EXCEPTION WHEN OTHERS THEN END; END LOOP; DELETE FROM item WHERE id > 20; GET DIAGNOSTICS o = ROW_COUNT;$$);
--> [eval text]
--> 2
CREATE FUNCTION run_query(query text) RETURNS SETOF item LANGUAGE plpgsql AS 'BEGIN RETURN QUERY EXECUTE query; END';
--> CREATE FUNCTION
SELECT * FROM run_query('SELECT * FROM item WHERE id = 1');
--> [id integer, name character varying(5), price numeric(6,2)]
--> 1|one|1.50
SELECT * FROM run_query('DELETE FROM item WHERE false');
--> ERROR 42601
CREATE FUNCTION any_rows(q text) RETURNS SETOF record LANGUAGE plpgsql AS 'BEGIN RETURN QUERY EXECUTE q; END';
--> CREATE FUNCTION
SELECT * FROM any_rows('SELECT 1, true') AS t (a int, b bool);
--> [a integer, b boolean]
--> 1|t
SELECT any_rows('SELECT 1, true');
--> ERROR 0A000
CREATE FUNCTION only_row(OUT r item) LANGUAGE plpgsql AS 'BEGIN r.id := 5; END';
--> CREATE FUNCTION
SELECT * FROM only_row();
--> [id integer, name character varying(5), price numeric(6,2)]
--> 5|NULL|NULL
CREATE FUNCTION no_row() RETURNS item LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
--> CREATE FUNCTION
SELECT * FROM no_row();
--> [id integer, name character varying(5), price numeric(6,2)]
--> NULL|NULL|NULL
CREATE FUNCTION checked(n int) RETURNS positive LANGUAGE plpgsql AS 'BEGIN RETURN n; EXCEPTION WHEN OTHERS THEN RETURN 1; END';
--> CREATE FUNCTION
SELECT checked(0);
--> ERROR 23514
ALTER TABLE item DROP name, ADD note text DEFAULT 'n';
--> ALTER TABLE
SELECT * FROM items() ORDER BY 1;
--> [id integer, price numeric(6,2), note text]
--> 1|1.50|n
--> 2|2.25|n
--> 2|2.25|n
--> 3|NULL|n
SELECT eval('r item;', $$SELECT * INTO r FROM item WHERE id = 1; r.note := 'm'; o := r;$$);
--> [eval text]
--> (1,1.50,m)
