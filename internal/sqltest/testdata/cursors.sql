-- session
CREATE TABLE n AS SELECT i, 'r' || i AS s FROM generate_series(1, 6000) i;
--> SELECT 6000
DECLARE lone CURSOR FOR SELECT 1;
--> ERROR 25P01
BEGIN;
--> BEGIN
DECLARE c SCROLL CURSOR FOR SELECT * FROM n ORDER BY i;
--> DECLARE CURSOR
DELETE FROM n WHERE i < 3;
--> DELETE 2
FETCH 2 FROM c;
--> [i integer, s text]
--> 1|r1
--> 2|r2
MOVE 2044 IN c;
--> MOVE 2044
FETCH FORWARD 4 c;
--> [i integer, s text]
--> 2047|r2047
--> 2048|r2048
--> 2049|r2049
--> 2050|r2050
FETCH BACKWARD 3 c;
--> [i integer, s text]
--> 2049|r2049
--> 2048|r2048
--> 2047|r2047
FETCH 0 c;
--> [i integer, s text]
--> 2047|r2047
FETCH RELATIVE -5 c;
--> [i integer, s text]
--> 2042|r2042
FETCH ABSOLUTE -2 c;
--> [i integer, s text]
--> 5999|r5999
FETCH ALL c;
--> [i integer, s text]
--> 6000|r6000
FETCH NEXT c;
--> [i integer, s text]
FETCH PRIOR c;
--> [i integer, s text]
--> 6000|r6000
MOVE BACKWARD ALL c;
--> MOVE 5999
FETCH FIRST c;
--> [i integer, s text]
--> 1|r1
FETCH LAST c;
--> [i integer, s text]
--> 6000|r6000
DECLARE held CURSOR WITH HOLD FOR SELECT i FROM n WHERE i < 7 ORDER BY i;
--> DECLARE CURSOR
FETCH held;
--> [i integer]
--> 3
SAVEPOINT s;
--> SAVEPOINT
DECLARE onward NO SCROLL CURSOR FOR VALUES (1), (2);
--> DECLARE CURSOR
FETCH onward;
--> [column1 integer]
--> 1
FETCH PRIOR onward;
--> ERROR 55000
ROLLBACK TO s;
--> ROLLBACK
DECLARE c CURSOR FOR SELECT 1;
--> ERROR 42P03
ROLLBACK TO s;
--> ROLLBACK
FETCH onward;
--> ERROR 34000
ROLLBACK TO s;
--> ROLLBACK
COMMIT;
--> COMMIT
FETCH c;
--> ERROR 34000
FETCH 2 held;
--> [i integer]
--> 4
--> 5
BEGIN;
--> BEGIN
DECLARE lost CURSOR WITH HOLD FOR SELECT 1;
--> DECLARE CURSOR
ROLLBACK;
--> ROLLBACK
FETCH lost;
--> ERROR 34000
FETCH held;
--> [i integer]
--> 6
CLOSE held;
--> CLOSE CURSOR
CLOSE held;
--> ERROR 34000
DECLARE bad SCROLL NO SCROLL CURSOR WITH HOLD FOR SELECT 1;
--> ERROR 42P11
CREATE FUNCTION opened(r refcursor) RETURNS refcursor LANGUAGE plpgsql AS $$ BEGIN OPEN r FOR SELECT s FROM n ORDER BY i; RETURN r; END $$;
--> CREATE FUNCTION
BEGIN;
--> BEGIN
SELECT opened('mine');
--> [opened refcursor]
--> mine
FETCH 2 mine;
--> [s text]
--> r3
--> r4
CLOSE ALL;
--> CLOSE CURSOR ALL
FETCH mine;
--> ERROR 34000
ROLLBACK;
--> ROLLBACK
DECLARE left_open CURSOR WITH HOLD FOR SELECT * FROM n;
--> DECLARE CURSOR
