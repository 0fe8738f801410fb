-- Changes of columns and types over rows that are stored already: in segments and pages,
-- in indexes, out of line, and in the planner's samples.
CREATE TABLE big AS SELECT g AS k, g % 7 AS m, (g / 8.0)::numeric(10, 3) AS d, ('v' || g % 50)::varchar(10) AS s,
  CASE WHEN g % 1000 = 0 THEN (SELECT string_agg(md5(h::text), '') FROM generate_series(1, 300) h) ELSE 'short' END AS note
  FROM generate_series(1, 6000) g;
--> SELECT 6000
CREATE UNIQUE INDEX ON big (k);
--> CREATE INDEX
CREATE INDEX ON big (s, d);
--> CREATE INDEX
CREATE TABLE few AS SELECT g AS k FROM generate_series(1, 9) g;
--> SELECT 9
INSERT INTO big VALUES (0, 0, 0, 'zero', 'in a page');
--> INSERT 0 1
DELETE FROM big WHERE k % 11 = 5;
--> DELETE 546
ALTER TABLE big ADD extra int DEFAULT 4, ADD words text DEFAULT repeat('long', 1000), ALTER s TYPE text, ALTER d TYPE numeric;
--> ALTER TABLE
UPDATE big SET extra = 9 WHERE k % 1000 = 0;
--> UPDATE 6
SELECT count(*), sum(extra), sum(d), sum(length(words)), max(s) FROM big WHERE extra > 3;
--> [count bigint, sum bigint, sum numeric, sum bigint, max text]
--> 5455|21850|2045454.375|21820000|zero
SELECT count(*) FROM big WHERE extra < 4 OR extra IS NULL;
--> [count bigint]
--> 0
SELECT few.k, count(*) FROM big JOIN few ON few.k = big.extra GROUP BY 1 ORDER BY 1;
--> [k integer, count bigint]
--> 4|5449
--> 9|6
INSERT INTO big VALUES (-1, 0, 1.2345678, 'wider than ten letters', 'x');
--> INSERT 0 1
SELECT s, d FROM big WHERE s = 'wider than ten letters';
--> [s text, d numeric]
--> wider than ten letters|1.2345678
CREATE TABLE copied AS SELECT * FROM big;
--> SELECT 5456
SELECT count(*), md5(string_agg(c::text, '' ORDER BY k)) FROM copied c;
--> [count bigint, md5 text]
--> 5456|3656bbe373fd7400af8ca60b4b62d10a
ALTER TABLE big DROP m, ALTER extra SET DEFAULT 5;
--> ALTER TABLE
CREATE TABLE alike (LIKE big);
--> CREATE TABLE
INSERT INTO alike SELECT * FROM big;
--> INSERT 0 5456
SELECT count(*), md5(string_agg(c::text, '' ORDER BY k)) FROM alike c;
--> [count bigint, md5 text]
--> 5456|4eb958954a52f3a67362630d3bd0df70
ALTER TABLE copied DROP m, DROP extra, DROP words, ADD extra int DEFAULT 6, ADD words text;
--> ALTER TABLE
INSERT INTO copied SELECT * FROM big;
--> INSERT 0 5456
INSERT INTO big SELECT k + 10000, d, s, note, extra, words FROM copied WHERE extra = 6;
--> INSERT 0 5456
SELECT extra, count(*), count(words) FROM copied GROUP BY 1 ORDER BY 1;
--> [extra integer, count bigint, count bigint]
--> 4|5450|5450
--> 6|5456|0
--> 9|6|6
DELETE FROM big WHERE k % 3 > 0;
--> DELETE 7273
VACUUM big;
--> VACUUM
SELECT count(*), md5(string_agg(c::text, '' ORDER BY k)) FROM big c;
--> [count bigint, md5 text]
--> 3639|787874137a39f0898349c1dd2320f091
ALTER TABLE big ALTER k TYPE bigint, ALTER extra TYPE text USING extra || s, ADD doubled bigint GENERATED ALWAYS AS (k * 2) STORED;
--> ALTER TABLE
SELECT count(*), md5(string_agg(c::text, '' ORDER BY k)) FROM big c;
--> [count bigint, md5 text]
--> 3639|f0c07f4b004a7a19985803fd9408fd9a
SELECT k, length(note), extra FROM big WHERE k = 3000;
--> [k bigint, length integer, extra text]
--> 3000|9600|9v0
ALTER TABLE big DROP doubled, ALTER k TYPE int USING k / 100;
--> ERROR 23505
ALTER TABLE alike ALTER note TYPE bytea USING note::bytea, ALTER words TYPE varchar;
--> ALTER TABLE
VACUUM FULL alike;
--> VACUUM
SELECT count(*), md5(string_agg(c::text, '' ORDER BY k)) FROM alike c;
--> [count bigint, md5 text]
--> 5456|c1f67e20505fed5b61b2039bdb6f922d

-- A column id that was rolled back is given out again, with another type.
BEGIN;
--> BEGIN
ALTER TABLE alike ADD again text DEFAULT 'first';
--> ALTER TABLE
INSERT INTO alike SELECT k, d, s, note, extra, words, repeat(k::text, 3) FROM alike;
--> INSERT 0 5456
INSERT INTO alike (k, again) VALUES (1, repeat('x', 300));
--> INSERT 0 1
SELECT count(*) FROM alike a JOIN few USING (k) WHERE again = 'first';
--> [count bigint]
--> 8
ROLLBACK;
--> ROLLBACK
ALTER TABLE alike ADD again int DEFAULT 1;
--> ALTER TABLE
CREATE INDEX ON alike (again);
--> CREATE INDEX
SELECT count(*) FROM alike a JOIN few USING (k) WHERE again = 1;
--> [count bigint]
--> 8
VACUUM alike;
--> VACUUM
BEGIN;
--> BEGIN
SAVEPOINT s;
--> SAVEPOINT
ALTER TABLE alike ALTER again TYPE text USING 'text';
--> ALTER TABLE
INSERT INTO alike (k, again) VALUES (1, 'more');
--> INSERT 0 1
SAVEPOINT t;
--> SAVEPOINT
ALTER TABLE alike ALTER again TYPE float8 USING length(again);
--> ALTER TABLE
ROLLBACK TO t;
--> ROLLBACK
SELECT again, count(*) FROM alike WHERE again > 'a' GROUP BY 1 ORDER BY 1;
--> [again text, count bigint]
--> more|1
--> text|5456
ROLLBACK TO s;
--> ROLLBACK
UPDATE alike SET again = 2 WHERE k < 5;
--> UPDATE 6
COMMIT;
--> COMMIT
SELECT count(*) FROM alike WHERE again = 2;
--> [count bigint]
--> 6

-- A deferrable key is checked by a rewrite.
CREATE TABLE lax (k numeric UNIQUE DEFERRABLE INITIALLY DEFERRED);
--> CREATE TABLE
INSERT INTO lax VALUES (1.1), (1.2);
--> INSERT 0 2
ALTER TABLE lax ALTER k TYPE int;
--> ERROR 23505

-- A function that reads the table while its columns are changing.
CREATE TABLE midway (a int);
--> CREATE TABLE
INSERT INTO midway VALUES (100), (200);
--> INSERT 0 2
CREATE FUNCTION rows_of_midway() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM midway';
--> CREATE FUNCTION
ALTER TABLE midway ADD b bigint DEFAULT rows_of_midway();
--> ALTER TABLE
SELECT * FROM midway;
--> [a integer, b bigint]
--> 100|2
--> 200|2

-- Indexes follow the types of their columns.
CREATE TYPE mood AS ENUM ('a', 'z');
--> CREATE TYPE
CREATE TYPE pair AS (x int, y int);
--> CREATE TYPE
CREATE TABLE typed (k int, m mood, ms mood[], p pair UNIQUE, ps pair[]);
--> CREATE TABLE
CREATE INDEX ON typed (m) INCLUDE (ms);
--> CREATE INDEX
CREATE INDEX ON typed (ps);
--> CREATE INDEX
INSERT INTO typed SELECT g, 'a', '{a}', (g, g)::pair, ARRAY[(g, g)::pair] FROM generate_series(1, 5000) g;
--> INSERT 0 5000
CREATE VIEW sad AS SELECT count(*) FROM typed WHERE m = 'a';
--> CREATE VIEW
ALTER TYPE mood ADD VALUE 'm' AFTER 'a';
--> ALTER TYPE
ALTER TYPE mood RENAME VALUE 'a' TO 'b';
--> ALTER TYPE
INSERT INTO typed VALUES (0, 'm', '{m,b}');
--> INSERT 0 1
VACUUM typed;
--> VACUUM
SELECT m, ms FROM typed WHERE m = 'm';
--> [m -, ms -]
--> m|{m,b}
SELECT m, ms FROM typed ORDER BY m LIMIT 1;
--> [m -, ms -]
--> b|{b}
SELECT * FROM sad;
--> [count bigint]
--> 5000
BEGIN;
--> BEGIN
SELECT k FROM typed WHERE p = (7, 7)::pair;
--> [k integer]
--> 7
ALTER TYPE pair ADD ATTRIBUTE z text;
--> ALTER TYPE
INSERT INTO typed (k, p, ps) VALUES (-1, (7, 7, 'one')::pair, ARRAY[(7, 7, 'one')::pair]);
--> INSERT 0 1
COMMIT;
--> COMMIT
SELECT k, p FROM typed WHERE p = (7, 7, 'one')::pair;
--> [k integer, p -]
--> -1|(7,7,one)
SELECT k, p FROM typed WHERE p = (7, 7, NULL)::pair;
--> [k integer, p -]
--> 7|(7,7,)
SELECT k FROM typed WHERE ps = ARRAY[(7, 7, 'one')::pair];
--> [k integer]
--> -1
DELETE FROM typed WHERE k = -1;
--> DELETE 1
VACUUM typed;
--> VACUUM
ALTER TYPE pair DROP ATTRIBUTE y;
--> ALTER TYPE
SELECT k, p FROM typed WHERE p = (8, NULL)::pair;
--> [k integer, p -]
--> 8|(8,)
SELECT k FROM typed WHERE ps = ARRAY[(8, NULL)::pair];
--> [k integer]
--> 8
INSERT INTO typed (p) VALUES ((8, NULL)::pair);
--> ERROR 23505

-- So they do when a field goes with its type.
CREATE DOMAIN doomed AS int;
--> CREATE DOMAIN
CREATE TYPE inner_row AS (x int, y doomed);
--> CREATE TYPE
CREATE TYPE outer_row AS (i inner_row, z int);
--> CREATE TYPE
CREATE TABLE nested (k int, o outer_row);
--> CREATE TABLE
CREATE INDEX ON nested (o);
--> CREATE INDEX
CREATE INDEX ON nested ((ROW(k, 1)::inner_row));
--> CREATE INDEX
INSERT INTO nested SELECT g, ROW(ROW(g, g), g)::outer_row FROM generate_series(1, 5000) g;
--> INSERT 0 5000
DROP DOMAIN doomed CASCADE;
--> DROP DOMAIN
SELECT k FROM nested WHERE o = ROW(ROW(8), 8)::outer_row;
--> [k integer]
--> 8
