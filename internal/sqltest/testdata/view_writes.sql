CREATE TABLE log (n bigint, line text);
--> CREATE TABLE
CREATE FUNCTION say(what text) RETURNS void LANGUAGE sql AS 'INSERT INTO log SELECT count(*), what FROM log';
--> CREATE FUNCTION
CREATE FUNCTION said() RETURNS SETOF text LANGUAGE sql AS 'WITH gone AS (DELETE FROM log RETURNING *) SELECT line FROM gone ORDER BY n';
--> CREATE FUNCTION
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  PERFORM say(concat_ws(' ', TG_NAME, TG_TABLE_NAME, TG_WHEN, TG_LEVEL, TG_OP, OLD::text, NEW::text, TG_ARGV::text));
  IF TG_OP = 'DELETE' THEN RETURN OLD; END IF; RETURN NEW; END $$;
--> CREATE FUNCTION

-- Simple views pass writes on.
CREATE TABLE t (k int PRIMARY KEY, gone int, a int DEFAULT 1, b text DEFAULT 'table', g int GENERATED ALWAYS AS (a * 2) STORED);
--> CREATE TABLE
ALTER TABLE t DROP gone;
--> ALTER TABLE
CREATE VIEW v AS SELECT b AS label, k AS id, a, a + 1 AS more, g FROM t WHERE a > 0 ORDER BY k;
--> CREATE VIEW
CREATE VIEW w AS SELECT id, label, more, (SELECT count(*) FROM t x WHERE x.k < v.id) AS place FROM v WHERE id < 100;
--> CREATE VIEW
INSERT INTO v VALUES ('one', 1);
--> INSERT 0 1
INSERT INTO v (id) VALUES (2), (3) RETURNING *;
--> [label text, id integer, a integer, more integer, g integer]
--> table|2|1|2|2
--> table|3|1|2|2
INSERT INTO v VALUES (DEFAULT, 4, -1), ('five', 5, DEFAULT) RETURNING v, old.id, new.more;
--> [v -, id integer, more integer]
--> (table,4,-1,0,-2)|NULL|0
--> (five,5,1,2,2)|NULL|2
INSERT INTO v VALUES ('x', 6, 1, 2);
--> ERROR 0A000
INSERT INTO v VALUES ('x', 6, 1, 2, 3, 4);
--> ERROR 42601
INSERT INTO v (id, more) VALUES (6, 2);
--> ERROR 0A000
INSERT INTO v (id, g) VALUES (6, 2);
--> ERROR 428C9
INSERT INTO v (id, g) VALUES (6, DEFAULT);
--> INSERT 0 1
INSERT INTO v (id, id) VALUES (6, 2);
--> ERROR 42701
INSERT INTO v (k) VALUES (6);
--> ERROR 42703
INSERT INTO v DEFAULT VALUES;
--> ERROR 23502
INSERT INTO w (id, more) VALUES (7, 1);
--> ERROR 0A000
ALTER VIEW v ALTER label SET DEFAULT 'view';
--> ALTER VIEW
ALTER VIEW v ALTER a SET DEFAULT 9;
--> ALTER VIEW
INSERT INTO w SELECT 7 RETURNING *;
--> [id integer, label text, more integer, place bigint]
--> 7|view|10|6
ALTER VIEW w ALTER label SET DEFAULT 'top';
--> ALTER VIEW
INSERT INTO w VALUES (8, DEFAULT), (200, 'far');
--> INSERT 0 2
SELECT * FROM t ORDER BY k;
--> [k integer, a integer, b text, g integer]
--> 1|1|one|2
--> 2|1|table|2
--> 3|1|table|2
--> 4|-1|table|-2
--> 5|1|five|2
--> 6|1|table|2
--> 7|9|view|18
--> 8|9|top|18
--> 200|9|far|18
UPDATE v SET a = more + a WHERE id IN (1, 4) RETURNING *, old.more;
--> [label text, id integer, a integer, more integer, g integer, more integer]
--> one|1|3|4|6|2
UPDATE w AS x SET label = label || place WHERE x.place > 5 RETURNING x.*;
--> [id integer, label text, more integer, place bigint]
--> 7|view6|10|6
--> 8|top7|10|7
UPDATE v SET label = DEFAULT, id = 11 WHERE id = 1 RETURNING *;
--> [label text, id integer, a integer, more integer, g integer]
--> view|11|3|4|6
CREATE VIEW plain AS TABLE t;
--> CREATE VIEW
UPDATE plain SET b = DEFAULT WHERE k = 2 RETURNING *;
--> [k integer, a integer, b text, g integer]
--> 2|1|NULL|2
UPDATE plain SET g = DEFAULT WHERE k = 2 RETURNING *;
--> ERROR 428C9
UPDATE v SET more = 1;
--> ERROR 0A000
UPDATE v SET g = 1;
--> ERROR 428C9
UPDATE v SET b = 'x';
--> ERROR 42703
UPDATE v SET a = 1 WHERE ctid IS NULL;
--> ERROR 42703
UPDATE v SET (a, label) = (SELECT s.n, 'joined') FROM (VALUES (3, 30), (4, 40)) s(id, n) WHERE s.id = v.id RETURNING v.*, s.n;
--> [label text, id integer, a integer, more integer, g integer, n integer]
--> joined|3|30|31|60|30
DELETE FROM w USING v WHERE w.id = v.id AND v.a = 9 RETURNING w.id, w.more;
--> [id integer, more integer]
--> 7|10
--> 8|10
DELETE FROM v WHERE id = 4;
--> DELETE 0
INSERT INTO v VALUES ('up', 3, 5), ('new', 12, 5), ('hidden', 4, 5) ON CONFLICT (id) DO UPDATE SET label = excluded.label || v.more || excluded.more RETURNING *;
--> [label text, id integer, a integer, more integer, g integer]
--> up316|3|30|31|60
--> new|12|5|6|10
--> hidden06|4|-1|0|-2
INSERT INTO v (id) VALUES (3) ON CONFLICT ON CONSTRAINT t_pkey DO NOTHING;
--> ERROR 42704
INSERT INTO v (id) VALUES (3) ON CONFLICT (label) DO NOTHING;
--> ERROR 42P10
INSERT INTO v (id) VALUES (3) ON CONFLICT (id) DO UPDATE SET more = 1;
--> ERROR 0A000
MERGE INTO w USING (VALUES (2), (3), (13)) s(id) ON w.id = s.id WHEN MATCHED AND w.more = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET label = 'merged' WHEN NOT MATCHED THEN INSERT VALUES (s.id) WHEN NOT MATCHED BY SOURCE THEN UPDATE SET label = 'left';
--> MERGE 7
MERGE INTO v USING (VALUES (4)) s(id) ON v.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id);
--> ERROR 23505
MERGE INTO v USING (VALUES (3)) s(id) ON v.id = s.id WHEN MATCHED THEN UPDATE SET a = 2 RETURNING merge_action(), v.*;
--> [merge_action text, label text, id integer, a integer, more integer, g integer]
--> UPDATE|merged|3|2|3|4
MERGE INTO v USING (VALUES (3)) s(id) ON v.id = s.id WHEN MATCHED THEN UPDATE SET more = 2;
--> ERROR 0A000
WITH moved AS (DELETE FROM v WHERE id = 13 RETURNING id), put AS (INSERT INTO w SELECT id + 1 FROM moved) SELECT * FROM moved;
--> [id integer]
--> 13
SELECT * FROM t ORDER BY k;
--> [k integer, a integer, b text, g integer]
--> 3|2|merged|4
--> 4|-1|hidden06|-2
--> 5|1|left|2
--> 6|1|left|2
--> 11|3|left|6
--> 12|5|left|10
--> 14|9|top|18
--> 200|9|far|18
CREATE VIEW marked AS SELECT k, 'here' AS mark FROM t;
--> CREATE VIEW
INSERT INTO marked VALUES (19) RETURNING old.mark, new.mark;
--> [mark text, mark text]
--> NULL|here
UPDATE marked SET k = 18 WHERE k = 19 RETURNING old.mark, new.mark;
--> [mark text, mark text]
--> here|here
DELETE FROM marked WHERE k = 18 RETURNING old.mark, new.mark;
--> [mark text, mark text]
--> here|NULL
CREATE VIEW twice AS SELECT k, a, a AS again FROM t;
--> CREATE VIEW
INSERT INTO twice VALUES (20, 1, 2);
--> ERROR 42601
INSERT INTO twice (k, a, again) VALUES (20, 1, 2);
--> ERROR 42601
UPDATE twice SET a = 1, again = 2;
--> ERROR 42601
INSERT INTO twice (k, again) VALUES (20, 3) RETURNING *;
--> [k integer, a integer, again integer]
--> 20|3|3
COPY v FROM STDIN;
\.
--> ERROR 42809
TRUNCATE v;
--> ERROR 42809
CREATE TRIGGER s AFTER UPDATE ON v EXECUTE FUNCTION tell();
--> CREATE TRIGGER
CREATE TRIGGER r AFTER UPDATE OF b ON t FOR EACH ROW EXECUTE FUNCTION tell();
--> CREATE TRIGGER
UPDATE v SET label = 'fired' WHERE id = 20;
--> UPDATE 1
SELECT said();
--> [said text]
--> r t AFTER ROW UPDATE (20,3,table,6) (20,3,fired,6)
DROP TRIGGER r ON t;
--> DROP TRIGGER

-- Other views do not.
CREATE VIEW n1 AS SELECT DISTINCT k FROM t;
--> CREATE VIEW
CREATE VIEW n2 AS SELECT count(*) AS k FROM t;
--> CREATE VIEW
CREATE VIEW n3 AS SELECT k FROM t LIMIT 1;
--> CREATE VIEW
CREATE VIEW n4 AS SELECT t.k FROM t, v;
--> CREATE VIEW
CREATE VIEW n5 AS SELECT k FROM t UNION ALL SELECT 1;
--> CREATE VIEW
CREATE VIEW n6 AS WITH x AS (SELECT k FROM t) SELECT k FROM x;
--> CREATE VIEW
CREATE VIEW n7 AS SELECT k, row_number() OVER () FROM t;
--> CREATE VIEW
CREATE VIEW n8 AS SELECT k, generate_series(1, 2) FROM t;
--> CREATE VIEW
CREATE VIEW n9 AS SELECT k + 1 AS k FROM t;
--> CREATE VIEW
CREATE VIEW n10 AS SELECT 1 AS k;
--> CREATE VIEW
CREATE VIEW n11 AS SELECT k FROM n1;
--> CREATE VIEW
CREATE VIEW n12 AS SELECT k FROM (SELECT k FROM t) s;
--> CREATE VIEW
INSERT INTO n1 VALUES (1);
--> ERROR 55000
UPDATE n2 SET k = 1;
--> ERROR 55000
DELETE FROM n3;
--> ERROR 55000
DELETE FROM n4;
--> ERROR 55000
DELETE FROM n5;
--> ERROR 55000
DELETE FROM n6;
--> ERROR 55000
DELETE FROM n7;
--> ERROR 55000
DELETE FROM n8;
--> ERROR 55000
UPDATE n9 SET k = 1;
--> ERROR 55000
DELETE FROM n9 WHERE k = 21 RETURNING *;
--> [k integer]
--> 21
DELETE FROM n10;
--> ERROR 55000
DELETE FROM n11;
--> ERROR 55000
DELETE FROM n12;
--> ERROR 55000
MERGE INTO n1 USING n10 ON true WHEN MATCHED THEN DELETE;
--> ERROR 55000

-- Check options.
CREATE TABLE c (k int PRIMARY KEY, n int DEFAULT 50);
--> CREATE TABLE
CREATE TABLE allowed AS SELECT generate_series(1, 20) AS k;
--> SELECT 20
CREATE VIEW positive AS SELECT * FROM c WHERE n > 0;
--> CREATE VIEW
CREATE VIEW near AS SELECT * FROM positive WHERE n < 10 WITH LOCAL CHECK OPTION;
--> CREATE VIEW
CREATE VIEW deep AS SELECT * FROM positive WHERE n < 10 WITH CHECK OPTION;
--> CREATE VIEW
CREATE VIEW above AS SELECT * FROM near WHERE n <> 5;
--> CREATE VIEW
CREATE VIEW listed WITH (check_option = local, security_invoker) AS SELECT * FROM c WHERE k IN (SELECT k FROM allowed) AND EXISTS (SELECT FROM allowed a WHERE a.k = c.n);
--> CREATE VIEW
INSERT INTO near VALUES (1, -1);
--> INSERT 0 1
INSERT INTO near VALUES (2, 1), (3, 10);
--> ERROR 44000
INSERT INTO near VALUES (2, NULL);
--> ERROR 44000
INSERT INTO near VALUES (2);
--> ERROR 44000
INSERT INTO near VALUES (1, 10);
--> ERROR 23505
INSERT INTO deep VALUES (2, -1);
--> ERROR 44000
INSERT INTO above VALUES (2, 5);
--> INSERT 0 1
INSERT INTO above VALUES (3, 11);
--> ERROR 44000
INSERT INTO listed VALUES (3, 3), (4, 4);
--> INSERT 0 2
INSERT INTO listed VALUES (30, 3);
--> ERROR 44000
UPDATE listed SET n = n * 6;
--> ERROR 44000
UPDATE deep SET n = n - 3;
--> ERROR 44000
UPDATE deep SET n = n + 1;
--> UPDATE 3
INSERT INTO deep VALUES (2, 1) ON CONFLICT (k) DO UPDATE SET n = 99;
--> ERROR 44000
INSERT INTO deep VALUES (2, 99) ON CONFLICT (k) DO UPDATE SET n = 1;
--> INSERT 0 1
MERGE INTO deep USING (VALUES (9)) s(k) ON deep.k = s.k WHEN NOT MATCHED THEN INSERT VALUES (s.k, 0);
--> ERROR 44000
WITH i AS (INSERT INTO deep VALUES (9, 0)) SELECT 1;
--> ERROR 44000
CREATE FUNCTION negate() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := -NEW.n; RETURN NEW; END';
--> CREATE FUNCTION
CREATE TRIGGER negate BEFORE INSERT ON c FOR EACH ROW EXECUTE FUNCTION negate();
--> CREATE TRIGGER
INSERT INTO deep VALUES (5, 1);
--> ERROR 44000
INSERT INTO deep VALUES (5, -1);
--> INSERT 0 1
DROP TRIGGER negate ON c;
--> DROP TRIGGER
ALTER VIEW positive SET (check_option = cascaded);
--> ALTER VIEW
INSERT INTO near VALUES (6, -1);
--> ERROR 44000
ALTER VIEW positive RESET (check_option);
--> ALTER VIEW
INSERT INTO near VALUES (6, -1);
--> INSERT 0 1
CREATE OR REPLACE VIEW deep AS SELECT * FROM positive WHERE n < 10;
--> CREATE VIEW
INSERT INTO deep VALUES (7, 70);
--> INSERT 0 1
SELECT * FROM c ORDER BY k;
--> [k integer, n integer]
--> 1|-1
--> 2|1
--> 3|4
--> 4|5
--> 5|1
--> 6|-1
--> 7|70
CREATE VIEW bad AS SELECT DISTINCT k FROM c WITH CHECK OPTION;
--> ERROR 0A000
CREATE VIEW bad WITH (check_option = sometimes) AS TABLE c;
--> ERROR 22023
CREATE VIEW bad WITH (check_option = local) AS TABLE c WITH CHECK OPTION;
--> ERROR 22023
ALTER VIEW n1 SET (check_option = local);
--> ERROR 0A000

-- A barrier keeps functions from the rows that it hides.
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM c WHERE k IN (SELECT k FROM allowed WHERE k % 2 = 0);
--> CREATE VIEW
CREATE FUNCTION leak(k int) RETURNS bool LANGUAGE plpgsql IMMUTABLE COST 0.001 AS 'BEGIN IF k % 2 = 1 THEN RAISE ''saw %'', k; END IF; RETURN true; END';
--> CREATE FUNCTION
SELECT k FROM guarded WHERE leak(k) ORDER BY k;
--> [k integer]
--> 2
--> 4
--> 6
SELECT g.k FROM guarded g JOIN allowed a USING (k) WHERE leak(g.k) ORDER BY k;
--> [k integer]
--> 2
--> 4
--> 6
UPDATE guarded SET n = n WHERE leak(k) AND n > 0;
--> UPDATE 2

-- INSTEAD OF triggers.
CREATE TABLE person (id int PRIMARY KEY, name text);
--> CREATE TABLE
CREATE TABLE phone (id int, number text);
--> CREATE TABLE
CREATE VIEW card AS SELECT id, name, number FROM person LEFT JOIN phone USING (id);
--> CREATE VIEW
ALTER VIEW card ALTER number SET DEFAULT 'none';
--> ALTER VIEW
CREATE FUNCTION keep_card() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  IF coalesce(NEW.name, OLD.name) = 'skip' THEN RETURN NULL; END IF;
  IF TG_OP <> 'INSERT' THEN DELETE FROM person WHERE id = OLD.id; DELETE FROM phone WHERE id = OLD.id; END IF;
  IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
  NEW.name := initcap(NEW.name); INSERT INTO person VALUES (NEW.id, NEW.name); INSERT INTO phone VALUES (NEW.id, NEW.number); RETURN NEW; END $$;
--> CREATE FUNCTION
CREATE TRIGGER keep INSTEAD OF INSERT OR UPDATE ON card FOR EACH ROW EXECUTE FUNCTION keep_card();
--> CREATE TRIGGER
CREATE TRIGGER tell INSTEAD OF INSERT OR UPDATE ON card FOR EACH ROW EXECUTE FUNCTION tell();
--> CREATE TRIGGER
CREATE TRIGGER bs BEFORE INSERT OR UPDATE OR DELETE ON card EXECUTE FUNCTION tell();
--> CREATE TRIGGER
CREATE TRIGGER zs AFTER INSERT OR UPDATE OR DELETE ON card EXECUTE FUNCTION tell();
--> CREATE TRIGGER
INSERT INTO card VALUES (1, 'ann', '11'), (2, 'skip', '22');
--> INSERT 0 1
INSERT INTO card (id, name) VALUES (2, 'bo') RETURNING *;
--> [id integer, name text, number text]
--> 2|Bo|none
INSERT INTO card VALUES (3, 'cy') ON CONFLICT DO NOTHING;
--> INSERT 0 1
INSERT INTO card VALUES (3, 'cy') ON CONFLICT (id) DO NOTHING;
--> ERROR 42P10
COPY card (id, name) FROM STDIN;
4	di
5	skip
\.
--> COPY 2
UPDATE card SET name = name || ' lee' WHERE id = 1 RETURNING old.name, *;
--> [name text, id integer, name text, number text]
--> Ann|1|Ann Lee|11
UPDATE card SET name = 'skip';
--> UPDATE 0
UPDATE card SET number = s.n FROM (VALUES (2, '2')) s(id, n) WHERE card.id = s.id;
--> UPDATE 1
DELETE FROM card;
--> ERROR 55000
MERGE INTO card USING (VALUES (4)) s(id) ON card.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id);
--> ERROR 55000
SELECT said();
--> [said text]
--> bs card BEFORE STATEMENT INSERT
--> tell card INSTEAD OF ROW INSERT (1,Ann,11)
--> zs card AFTER STATEMENT INSERT
--> bs card BEFORE STATEMENT INSERT
--> tell card INSTEAD OF ROW INSERT (2,Bo,none)
--> zs card AFTER STATEMENT INSERT
--> bs card BEFORE STATEMENT INSERT
--> tell card INSTEAD OF ROW INSERT (3,Cy,none)
--> zs card AFTER STATEMENT INSERT
--> bs card BEFORE STATEMENT INSERT
--> tell card INSTEAD OF ROW INSERT (4,Di,none)
--> zs card AFTER STATEMENT INSERT
--> bs card BEFORE STATEMENT UPDATE
--> tell card INSTEAD OF ROW UPDATE (1,Ann,11) (1,"Ann Lee",11)
--> zs card AFTER STATEMENT UPDATE
--> bs card BEFORE STATEMENT UPDATE
--> zs card AFTER STATEMENT UPDATE
--> bs card BEFORE STATEMENT UPDATE
--> tell card INSTEAD OF ROW UPDATE (2,Bo,none) (2,Bo,2)
--> zs card AFTER STATEMENT UPDATE
CREATE TRIGGER remove INSTEAD OF DELETE ON card FOR EACH ROW EXECUTE FUNCTION keep_card();
--> CREATE TRIGGER
DELETE FROM card WHERE id = 3 RETURNING name;
--> [name text]
--> Cy
MERGE INTO card USING (VALUES (4), (6)) s(id) ON card.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'ed') WHEN NOT MATCHED BY SOURCE AND card.id = 2 THEN UPDATE SET number = 'lost';
--> MERGE 3
CREATE VIEW short AS SELECT name AS who, id FROM card WHERE length(name) < 4 WITH CHECK OPTION;
--> CREATE VIEW
INSERT INTO short VALUES ('flo', 7) RETURNING *;
--> [who text, id integer]
--> Flo|7
INSERT INTO short VALUES ('gilbert', 8);
--> ERROR 44000
UPDATE short SET who = 'al' WHERE id < 3 RETURNING *;
--> [who text, id integer]
--> Al|2
DELETE FROM short WHERE id IN (1, 7);
--> DELETE 1
SELECT * FROM card ORDER BY id;
--> [id integer, name text, number text]
--> 1|Ann Lee|11
--> 2|Al|lost
--> 6|Ed|none
CREATE TRIGGER i INSTEAD OF INSERT ON plain FOR EACH ROW EXECUTE FUNCTION tell();
--> CREATE TRIGGER
MERGE INTO plain USING (VALUES (4)) s(k) ON plain.k = s.k WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.k);
--> ERROR 0A000
INSERT INTO plain VALUES (99) RETURNING *;
--> [k integer, a integer, b text, g integer]
--> 99|NULL|NULL|NULL
DELETE FROM plain WHERE k IN (99, 200);
--> DELETE 1
DROP VIEW card CASCADE;
--> DROP VIEW
