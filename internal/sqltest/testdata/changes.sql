CREATE TABLE t (id int PRIMARY KEY, grp int, note text, twice int GENERATED ALWAYS AS (id * 2) STORED);
--> CREATE TABLE
INSERT INTO t SELECT g, g % 10, 'n' || g FROM generate_series(1, 9000) g;
--> INSERT 0 9000
UPDATE t SET note = upper(note) WHERE grp = 3;
--> UPDATE 900
UPDATE t SET id = -id WHERE id IN (1, 8999) RETURNING old.id, new.id, twice, old.twice, note;
--> [id integer, id integer, twice integer, twice integer, note text]
--> 1|-1|-2|2|n1
--> 8999|-8999|-17998|17998|n8999
DELETE FROM t WHERE grp = 4;
--> DELETE 900
DELETE FROM t WHERE id = 5 RETURNING *, new.id, old.note;
--> [id integer, grp integer, note text, twice integer, id integer, note text]
--> 5|5|n5|10|NULL|n5
UPDATE t SET grp = 1 / 0 WHERE false;
--> ERROR 22012
UPDATE t SET grp = 100 / (id - 7000);
--> ERROR 22012
SELECT count(*), sum(id), sum(twice), md5(string_agg(note, '' ORDER BY id)) FROM t;
--> [count bigint, sum bigint, sum bigint, md5 text]
--> 8099|36437395|72874790|9123a9be53ba892d0b55da87628a3eaf

-- A row that several source rows match changes once.
CREATE TABLE s AS SELECT g % 20 AS id, 7 AS delta FROM generate_series(1, 60) g;
--> SELECT 60
UPDATE t SET grp = grp + delta FROM s WHERE s.id = t.id;
--> UPDATE 15
DELETE FROM t USING s WHERE s.id = t.id AND s.id > 17 RETURNING t.id, s.delta, t.grp;
--> [id integer, delta integer, grp integer]
--> 18|7|15
--> 19|7|16
UPDATE t SET (grp, note) = (SELECT count(*), 'counted' FROM s WHERE s.id = t.id) WHERE id < 4;
--> UPDATE 4
UPDATE t SET grp = (SELECT max(grp) FROM t) + 1 WHERE id BETWEEN 10 AND 11;
--> UPDATE 2
SELECT * FROM t WHERE id < 13 ORDER BY id;
--> [id integer, grp integer, note text, twice integer]
--> -8999|0|counted|-17998
--> -1|0|counted|-2
--> 2|3|counted|4
--> 3|3|counted|6
--> 6|13|n6|12
--> 7|14|n7|14
--> 8|15|n8|16
--> 9|16|n9|18
--> 10|17|n10|20
--> 11|17|n11|22
--> 12|9|n12|24

-- ON CONFLICT keeps the order of its input.
CREATE TABLE kv (k int PRIMARY KEY, v text, hits int DEFAULT 1, tag text UNIQUE);
--> CREATE TABLE
INSERT INTO kv (k, v) VALUES (2, 'b'), (4, 'd');
--> INSERT 0 2
INSERT INTO kv (k, v) VALUES (1, 'A'), (2, 'B'), (3, 'C'), (4, 'D'), (5, 'E')
  ON CONFLICT (k) DO UPDATE SET v = kv.v || excluded.v, hits = kv.hits + 1 WHERE excluded.v <> 'D' RETURNING k, v, hits, old.v;
--> [k integer, v text, hits integer, v text]
--> 1|A|1|NULL
--> 2|bB|2|b
--> 3|C|1|NULL
--> 5|E|1|NULL
INSERT INTO kv (k, v) VALUES (6, 'x'), (6, 'y'), (1, 'z') ON CONFLICT DO NOTHING RETURNING k, v;
--> [k integer, v text]
--> 6|x
INSERT INTO kv (k) VALUES (7), (7) ON CONFLICT (k) DO UPDATE SET hits = 0;
--> ERROR 21000
INSERT INTO kv (k) VALUES (1), (1) ON CONFLICT (k) DO UPDATE SET hits = 0;
--> ERROR 21000
INSERT INTO kv (k, v) VALUES (1, 'moves'), (1, 'takes its place') ON CONFLICT (k) DO UPDATE SET k = 100;
--> INSERT 0 2
INSERT INTO kv (k, tag) VALUES (8, 't'), (9, 't') ON CONFLICT (k) DO NOTHING;
--> ERROR 23505
SELECT * FROM kv ORDER BY k;
--> [k integer, v text, hits integer, tag text]
--> 1|takes its place|1|NULL
--> 2|bB|2|NULL
--> 3|C|1|NULL
--> 4|d|1|NULL
--> 5|E|1|NULL
--> 6|x|1|NULL
--> 100|A|1|NULL
INSERT INTO kv (k) SELECT g FROM generate_series(1, 6000) g ON CONFLICT (k) DO UPDATE SET hits = kv.hits + 10;
--> INSERT 0 6000
SELECT count(*), sum(hits) FROM kv;
--> [count bigint, sum bigint]
--> 6000|6071

-- Duplicates far apart in one statement.
CREATE TABLE far (k int PRIMARY KEY, n int);
--> CREATE TABLE
INSERT INTO far SELECT g % 50000, g FROM generate_series(1, 50001) g;
--> ERROR 23505
INSERT INTO far SELECT g % 50000, g FROM generate_series(1, 50001) g ON CONFLICT (k) DO UPDATE SET n = 0;
--> ERROR 21000
INSERT INTO far SELECT g % 50000, g FROM generate_series(1, 50001) g ON CONFLICT DO NOTHING;
--> INSERT 0 50000
SELECT count(*), (SELECT n FROM far WHERE k = 1) FROM far;
--> [count bigint, n integer]
--> 50000|1

-- MERGE.
CREATE TABLE stock (item int PRIMARY KEY, amount int);
--> CREATE TABLE
INSERT INTO stock VALUES (1, 10), (2, 5), (3, 1), (4, 0);
--> INSERT 0 4
WITH m AS (MERGE INTO stock USING (VALUES (1, 5), (2, -5), (5, 7), (6, -1)) d (item, change) ON d.item = stock.item
  WHEN MATCHED AND amount + change = 0 THEN DELETE
  WHEN MATCHED THEN UPDATE SET amount = amount + change
  WHEN NOT MATCHED AND change < 0 THEN DO NOTHING
  WHEN NOT MATCHED THEN INSERT VALUES (d.item, change)
  WHEN NOT MATCHED BY SOURCE AND amount = 0 THEN DELETE
  WHEN NOT MATCHED BY SOURCE THEN UPDATE SET amount = -1
  RETURNING merge_action() AS action, stock.*, d.change, old.amount AS was, new.amount AS now) SELECT * FROM m ORDER BY item;
--> [action text, item integer, amount integer, change integer, was integer, now integer]
--> UPDATE|1|15|5|10|15
--> DELETE|2|5|-5|5|NULL
--> UPDATE|3|-1|NULL|1|-1
--> DELETE|4|0|NULL|0|NULL
--> INSERT|5|7|7|NULL|7
MERGE INTO stock USING (VALUES (1), (1)) d (item) ON d.item = stock.item WHEN MATCHED THEN UPDATE SET amount = 0;
--> ERROR 21000
MERGE INTO stock USING generate_series(1, 5000) g ON item = g WHEN MATCHED THEN UPDATE SET amount = amount * 2 WHEN NOT MATCHED THEN INSERT VALUES (g, 1);
--> MERGE 5000
MERGE INTO stock USING (SELECT 9000 AS item) d ON false WHEN NOT MATCHED THEN INSERT VALUES (d.item);
--> MERGE 1
SELECT count(*), sum(amount) FROM stock;
--> [count bigint, sum bigint]
--> 5001|5039

-- The parts of one statement share its snapshot.
CREATE TABLE archive (LIKE stock);
--> CREATE TABLE
WITH moved AS (DELETE FROM stock WHERE item > 3 RETURNING *) INSERT INTO archive SELECT * FROM moved;
--> INSERT 0 4998
WITH unread AS (UPDATE stock SET amount = 0) SELECT sum(amount) FROM stock;
--> [sum bigint]
--> 29
WITH late AS (UPDATE stock SET amount = 1) UPDATE stock SET amount = 2 WHERE item = 1;
--> UPDATE 1
WITH a AS (INSERT INTO stock VALUES (7, 7), (8, 8) RETURNING item), b AS (INSERT INTO archive SELECT item, -7 FROM a) SELECT item FROM a ORDER BY 1 LIMIT 1;
--> [item integer]
--> 7
WITH freed AS (DELETE FROM stock WHERE item = 7) INSERT INTO stock VALUES (7, 0);
--> ERROR 23505
SELECT *, (SELECT count(*) FROM archive) FROM stock ORDER BY item;
--> [item integer, amount integer, count bigint]
--> 1|2|5000
--> 2|1|5000
--> 3|1|5000
--> 7|7|5000
--> 8|8|5000
SELECT item FROM stock WHERE amount > 0 ORDER BY amount DESC LIMIT 2 FOR UPDATE;
--> [item integer]
--> 8
--> 7
SELECT item FROM stock JOIN archive USING (item) WHERE archive.amount < 0 ORDER BY 1 FOR SHARE;
--> [item integer]
--> 7
--> 8
