-- Keys are equal just when their values are, and give each value back as it was.
CREATE TABLE k (id int, f float8, n numeric, c bpchar, b bytea, v interval);
--> CREATE TABLE
INSERT INTO k VALUES (1, '-0', 1.50, 'a  ', '\x0000', '1 day'), (2, 'NaN', 'NaN', '', '\x', '-1 mon'),
  (3, -1.5, -1e30, 'a b', '\x00ff', '25 hours'), (4, NULL, NULL, NULL, NULL, NULL);
--> INSERT 0 4
CREATE UNIQUE INDEX ON k (f DESC);
--> CREATE INDEX
CREATE UNIQUE INDEX ON k (n NULLS FIRST) INCLUDE (c);
--> CREATE INDEX
CREATE UNIQUE INDEX ON k (c DESC NULLS LAST);
--> CREATE INDEX
CREATE UNIQUE INDEX ON k (b DESC);
--> CREATE INDEX
CREATE UNIQUE INDEX ON k (v);
--> CREATE INDEX
INSERT INTO k (f) VALUES (0);
--> ERROR 23505
INSERT INTO k (f) VALUES ('NaN');
--> ERROR 23505
INSERT INTO k (n) VALUES (1.5);
--> ERROR 23505
INSERT INTO k (c) VALUES ('a');
--> ERROR 23505
INSERT INTO k (v) VALUES ('24 hours');
--> ERROR 23505
INSERT INTO k (id, b) VALUES (5, '\x00');
--> INSERT 0 1
SELECT f FROM k WHERE f = 0;
--> [f double precision]
--> -0
SELECT f FROM k WHERE f > -2 ORDER BY f;
--> [f double precision]
--> -1.5
--> -0
--> NaN
SELECT n, c FROM k WHERE n = 1.5;
--> [n numeric, c character]
--> 1.50|a  
SELECT c FROM k WHERE c = 'a';
--> [c character]
--> a  
SELECT b FROM k WHERE b >= '\x00' ORDER BY b DESC;
--> [b bytea]
--> \x00ff
--> \x0000
--> \x00
SELECT v FROM k WHERE v = '24 hours';
--> [v interval]
--> 1 day

-- A key may be long if it compresses.
CREATE TABLE l (t text PRIMARY KEY);
--> CREATE TABLE
INSERT INTO l SELECT repeat('long', 2500) || g FROM generate_series(1, 30) g;
--> INSERT 0 30
INSERT INTO l VALUES (repeat('long', 2500) || 7);
--> ERROR 23505
INSERT INTO l SELECT left(string_agg(md5(g::text), '' ORDER BY g), 2692) FROM generate_series(1, 100) g;
--> INSERT 0 1
INSERT INTO l SELECT string_agg(md5(g::text), '' ORDER BY g) FROM generate_series(1, 100) g;
--> ERROR 54000
SELECT length(t), right(t, 6) FROM l WHERE t > repeat('long', 2500) || 7 ORDER BY t;
--> [length integer, right text]
--> 10001|glong8
--> 10001|glong9
REINDEX TABLE l;
--> REINDEX
SELECT count(*) FROM l WHERE t = repeat('long', 2500) || 12;
--> [count bigint]
--> 1
CREATE TABLE m AS SELECT string_agg(md5(g::text), '' ORDER BY g) AS t FROM generate_series(1, 100) g;
--> SELECT 1
CREATE INDEX ON m (t);
--> ERROR 54000
CREATE INDEX ON m (length(t)) INCLUDE (t);
--> ERROR 54000
