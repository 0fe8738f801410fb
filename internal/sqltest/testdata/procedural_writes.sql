-- session
-- Routines that undo, commit or redefine things in the middle of others' work.
CREATE TABLE log (n int PRIMARY KEY);
--> CREATE TABLE
CREATE TABLE dst (n int UNIQUE, ok bool);
--> CREATE TABLE
CREATE FUNCTION try(n int) RETURNS bool LANGUAGE plpgsql AS $$
  BEGIN INSERT INTO log VALUES (n % 50); PERFORM count(*) FROM dst; RETURN 1 / (n % 3) >= 0;
  EXCEPTION WHEN OTHERS THEN RETURN false; END $$;
--> CREATE FUNCTION
INSERT INTO dst SELECT g, try(g) FROM generate_series(1, 200) g;
--> INSERT 0 200
SELECT count(*), count(*) FILTER (WHERE ok), (SELECT count(*) FROM log) FROM dst;
--> [count bigint, count bigint, count bigint]
--> 200|50|50
TRUNCATE log;
--> TRUNCATE TABLE
UPDATE dst SET ok = try(n + 1), n = n + 1000;
--> UPDATE 200
SELECT count(*), min(n), count(*) FILTER (WHERE ok), (SELECT count(*) FROM log) FROM dst;
--> [count bigint, min integer, count bigint, count bigint]
--> 200|1001|50|50
BEGIN;
--> BEGIN
TRUNCATE log, dst;
--> TRUNCATE TABLE
WITH w AS (INSERT INTO dst SELECT g, try(g) FROM generate_series(1, 100) g RETURNING *) SELECT count(*) FILTER (WHERE ok) FROM w;
--> [count bigint]
--> 50
INSERT INTO dst SELECT g, try(g) FROM generate_series(90, 120) g ON CONFLICT (n) DO UPDATE SET ok = try(excluded.n + 7);
--> INSERT 0 31
MERGE INTO dst USING generate_series(110, 130) g ON n = g WHEN MATCHED AND try(g) THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (g, try(g));
--> MERGE 10
COMMIT;
--> COMMIT
SELECT count(*), (SELECT count(*) FROM log) FROM dst;
--> [count bigint, count bigint]
--> 130|50
CREATE FUNCTION safe_int(s text) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
  BEGIN RETURN s::int; EXCEPTION WHEN OTHERS THEN RETURN NULL; END $$;
--> CREATE FUNCTION
CREATE TABLE texts AS SELECT CASE WHEN g % 3 = 0 THEN 'x' ELSE '' END || g AS s FROM generate_series(1, 3000) g;
--> SELECT 3000
CREATE INDEX ON texts (safe_int(s));
--> CREATE INDEX
INSERT INTO texts SELECT s || '0' FROM texts;
--> INSERT 0 3000
CREATE TABLE ints AS SELECT safe_int(s) AS n FROM texts;
--> SELECT 6000
ALTER TABLE texts ADD CHECK (safe_int(s) > 0), ADD n int GENERATED ALWAYS AS (safe_int(s)) STORED;
--> ALTER TABLE
UPDATE texts SET s = s || '1' WHERE n % 7 = 0 OR n IS NULL;
--> UPDATE 2572
VACUUM FULL texts;
--> VACUUM
SELECT count(n), sum(n), (SELECT count(n) FROM ints), (SELECT count(*) FROM texts WHERE safe_int(s) = 71) FROM texts;
--> [count bigint, sum bigint, count bigint, count bigint]
--> 4000|75514043|4000|2
ALTER TABLE ints ALTER n TYPE bigint USING coalesce(safe_int('x' || n), n);
--> ALTER TABLE

-- Storage that a block made goes with the block.
DO $$ DECLARE r record; total int := 0; BEGIN
  CREATE TABLE made (n int PRIMARY KEY);
  FOR i IN 1..4 LOOP
    BEGIN
      INSERT INTO made SELECT g FROM generate_series(i * 1000, i * 1000 + 999) g;
      FOR r IN SELECT * FROM made LOOP total := total + 1; END LOOP;
      EXECUTE format('ALTER TABLE made ADD c%s serial', i);
      IF i % 2 = 1 THEN RAISE 'odd'; END IF;
    EXCEPTION WHEN raise_exception THEN NULL; END;
  END LOOP;
  INSERT INTO log VALUES (total);
  END $$;
--> DO
SELECT m FROM made m WHERE n % 1000 = 5 ORDER BY n;
--> [m -]
--> (2005,6,6)
--> (4005,2006,1006)
SELECT max(n) FROM log;
--> [max integer]
--> 6000

-- A loop's query goes on under writes and rollbacks.
DO $$ DECLARE r record; BEGIN
  FOR r IN SELECT n FROM made WHERE n % 100 = 0 ORDER BY n LOOP
    BEGIN
      DELETE FROM made WHERE n = r.n + 100;
      UPDATE made SET n = -n WHERE n = r.n;
      IF r.n % 300 = 0 THEN RAISE 'undo'; END IF;
    EXCEPTION WHEN raise_exception THEN NULL; END;
  END LOOP;
  END $$;
--> DO
SELECT count(*), sum(n) FROM made;
--> [count bigint, sum bigint]
--> 1988|6902700

-- Deferred checks and temporary tables meet the commits of a procedure.
CREATE TABLE child (n int REFERENCES log DEFERRABLE INITIALLY DEFERRED);
--> CREATE TABLE
CREATE TEMP TABLE emptied (n int PRIMARY KEY) ON COMMIT DELETE ROWS;
--> CREATE TABLE
CREATE SEQUENCE counter;
--> CREATE SEQUENCE
CREATE PROCEDURE rounds(INOUT seen int) LANGUAGE plpgsql AS $$ DECLARE r record; c CURSOR FOR SELECT 1 UNION ALL SELECT 2; BEGIN
  FOR r IN c LOOP
    CREATE TEMP TABLE dropped ON COMMIT DROP AS SELECT nextval('counter') AS n;
    INSERT INTO emptied SELECT generate_series(1, 2000);
    BEGIN INSERT INTO child VALUES (-1); RAISE 'undo'; EXCEPTION WHEN OTHERS THEN TRUNCATE dropped; END;
    seen := seen + (SELECT count(*) FROM emptied) + nextval('counter');
    COMMIT;
    seen := seen + (SELECT count(*) FROM emptied) + nextval('counter');
    INSERT INTO log VALUES (-seen);
    ROLLBACK;
  END LOOP;
  END $$;
--> CREATE PROCEDURE
CALL rounds(0);
--> [seen integer]
--> 4016
DO $$ BEGIN INSERT INTO log VALUES (-7); COMMIT; INSERT INTO child VALUES (-8); COMMIT; INSERT INTO log VALUES (-8); END $$;
--> ERROR 23503
SELECT n FROM log WHERE n < 0;
--> [n integer]
--> -7
BEGIN;
--> BEGIN
INSERT INTO emptied VALUES (1);
--> INSERT 0 1
SAVEPOINT s;
--> SAVEPOINT
TRUNCATE emptied;
--> TRUNCATE TABLE
ROLLBACK TO s;
--> ROLLBACK
COMMIT;
--> COMMIT
SELECT count(*) FROM emptied;
--> [count bigint]
--> 0
BEGIN;
--> BEGIN
INSERT INTO emptied VALUES (1);
--> INSERT 0 1
ALTER TABLE emptied ALTER n TYPE text;
--> ALTER TABLE
COMMIT;
--> COMMIT
SELECT count(*) FROM emptied;
--> [count bigint]
--> 0
BEGIN;
--> BEGIN
CREATE TEMP TABLE brief (n int) ON COMMIT DROP;
--> CREATE TABLE
CREATE TEMP TABLE holder (k int, b brief);
--> CREATE TABLE
CREATE TEMP VIEW over_holder AS SELECT b FROM holder;
--> CREATE VIEW
CREATE INDEX ON holder (b);
--> CREATE INDEX
INSERT INTO holder VALUES (1, ROW(2));
--> INSERT 0 1
COMMIT;
--> COMMIT
SELECT * FROM holder;
--> [k integer]
--> 1
INSERT INTO holder VALUES (2);
--> INSERT 0 1
SELECT to_regclass('over_holder');
--> [to_regclass regclass]
--> NULL

-- A variable outlives the type that it was declared with.
CREATE TYPE shape AS (a int, b int);
--> CREATE TYPE
CREATE FUNCTION reshaped() RETURNS text LANGUAGE plpgsql AS $$ DECLARE v shape := (1000000, 2); BEGIN
  ALTER TYPE shape ADD ATTRIBUTE c text; RETURN v.a; END $$;
--> CREATE FUNCTION
SELECT reshaped();
--> [reshaped text]
--> 1000000
CREATE FUNCTION polluted() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT count(*) FROM later); END $$;
--> CREATE FUNCTION
BEGIN;
--> BEGIN
CREATE TABLE later AS SELECT 1 AS n;
--> SELECT 1
SELECT polluted();
--> [polluted integer]
--> 1
ROLLBACK;
--> ROLLBACK
SELECT polluted();
--> ERROR 42P01
