CREATE TABLE a (k int, x text);
--> CREATE TABLE
CREATE TABLE b (k bigint, y text);
--> CREATE TABLE
INSERT INTO a VALUES (1, 'one'), (2, 'two'), (2, 'deux'), (NULL, 'none'), (4, 'four'), (0, 'zero');
--> INSERT 0 6
INSERT INTO b VALUES (2, 'B'), (2, 'BB'), (3, 'C'), (NULL, 'N'), (4, NULL);
--> INSERT 0 5
SELECT * FROM a JOIN b USING (k) ORDER BY 1, 2, 3;
--> [k bigint, x text, y text]
--> 2|deux|B
--> 2|deux|BB
--> 2|two|B
--> 2|two|BB
--> 4|four|NULL
SELECT * FROM a LEFT JOIN b ON a.k = b.k ORDER BY 1, 2, 4;
--> [k integer, x text, k bigint, y text]
--> 0|zero|NULL|NULL
--> 1|one|NULL|NULL
--> 2|deux|2|B
--> 2|deux|2|BB
--> 2|two|2|B
--> 2|two|2|BB
--> 4|four|4|NULL
--> NULL|none|NULL|NULL
SELECT * FROM a RIGHT JOIN b ON a.k = b.k ORDER BY 3, 4, 2;
--> [k integer, x text, k bigint, y text]
--> 2|deux|2|B
--> 2|two|2|B
--> 2|deux|2|BB
--> 2|two|2|BB
--> NULL|NULL|3|C
--> 4|four|4|NULL
--> NULL|NULL|NULL|N
SELECT * FROM a NATURAL FULL JOIN b ORDER BY 1, 2, 3;
--> [k bigint, x text, y text]
--> 0|zero|NULL
--> 1|one|NULL
--> 2|deux|B
--> 2|deux|BB
--> 2|two|B
--> 2|two|BB
--> 3|NULL|C
--> 4|four|NULL
--> NULL|none|NULL
--> NULL|NULL|N
SELECT * FROM a LEFT JOIN b ON a.k = b.k AND y <> 'B' AND x <> 'four' ORDER BY 1, 2, 4;
--> [k integer, x text, k bigint, y text]
--> 0|zero|NULL|NULL
--> 1|one|NULL|NULL
--> 2|deux|2|BB
--> 2|two|2|BB
--> 4|four|NULL|NULL
--> NULL|none|NULL|NULL
SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE y IS NULL ORDER BY 1, 2;
--> [k integer, x text, k bigint, y text]
--> 0|zero|NULL|NULL
--> 1|one|NULL|NULL
--> 4|four|4|NULL
--> NULL|none|NULL|NULL
SELECT * FROM a FULL JOIN b ON a.k = b.k AND length(x) > length(y) + 1 ORDER BY 1, 2, 3, 4;
--> [k integer, x text, k bigint, y text]
--> 0|zero|NULL|NULL
--> 1|one|NULL|NULL
--> 2|deux|2|B
--> 2|deux|2|BB
--> 2|two|2|B
--> 4|four|NULL|NULL
--> NULL|none|NULL|NULL
--> NULL|NULL|3|C
--> NULL|NULL|4|NULL
--> NULL|NULL|NULL|N
SELECT * FROM a LEFT JOIN b ON a.k > b.k ORDER BY 1, 2, 4;
--> [k integer, x text, k bigint, y text]
--> 0|zero|NULL|NULL
--> 1|one|NULL|NULL
--> 2|deux|NULL|NULL
--> 2|two|NULL|NULL
--> 4|four|2|B
--> 4|four|2|BB
--> 4|four|3|C
--> NULL|none|NULL|NULL
SELECT * FROM a LEFT JOIN b ON false ORDER BY 1, 2;
--> [k integer, x text, k bigint, y text]
--> 0|zero|NULL|NULL
--> 1|one|NULL|NULL
--> 2|deux|NULL|NULL
--> 2|two|NULL|NULL
--> 4|four|NULL|NULL
--> NULL|none|NULL|NULL
SELECT * FROM a LEFT JOIN (SELECT k, 1 AS one, coalesce(y, '-') AS y FROM b) c USING (k) WHERE one IS NULL OR y = '-' ORDER BY 1;
--> [k bigint, x text, one integer, y text]
--> 0|zero|NULL|NULL
--> 1|one|NULL|NULL
--> 4|four|1|-
--> NULL|none|NULL|NULL
SELECT count(*) FROM a, b;
--> [count bigint]
--> 30
SELECT count(*) FROM a, b WHERE false;
--> [count bigint]
--> 0
SELECT count(*) FROM a JOIN (SELECT * FROM b WHERE false) e USING (k);
--> [count bigint]
--> 0
SELECT count(*), count(e.k) FROM (SELECT * FROM b WHERE false) e FULL JOIN a USING (k);
--> [count bigint, count bigint]
--> 6|0
SELECT a.x, c.x FROM a, b, a c WHERE a.k + 1 = b.k AND c.k * 2 = b.k + a.k + 1 ORDER BY 1, 2;
--> [x text, x text]
--> one|deux
--> one|deux
--> one|two
--> one|two
SELECT a.x, s.y FROM a, LATERAL (SELECT y FROM b WHERE b.k >= a.k ORDER BY y LIMIT 1) s ORDER BY 1;
--> [x text, y text]
--> deux|B
--> four|NULL
--> one|B
--> two|B
--> zero|B
SELECT a.x, s.y FROM a LEFT JOIN LATERAL (SELECT y FROM b WHERE b.k = a.k) s ON s.y <> 'B' ORDER BY 1;
--> [x text, y text]
--> deux|BB
--> four|NULL
--> none|NULL
--> one|NULL
--> two|BB
--> zero|NULL

-- Keys are equal as values, not as bits.
SELECT * FROM (VALUES (1.0), (2.50), ('NaN'), (1e30)) l (n) JOIN (VALUES (1.000), (2.5), ('NaN'), (1e30 + 0.0)) r (n) ON l.n = r.n ORDER BY 1;
--> [n numeric, n numeric]
--> 1.0|1.000
--> 2.50|2.5
--> 1000000000000000000000000000000|1000000000000000000000000000000.0
--> NaN|NaN
SELECT * FROM (VALUES (0::float8), ('NaN')) l (f) JOIN (VALUES ('-0'::float4), ('NaN')) r (f) ON l.f = r.f ORDER BY 1;
--> [f double precision, f real]
--> 0|-0
--> NaN|NaN
SELECT * FROM (VALUES ('a'::char(3))) l (c) JOIN (VALUES ('a'::char(1))) r (c) ON l.c = r.c;
--> [c character(3), c character(1)]
--> a  |a
SELECT * FROM (VALUES (date '2024-01-01')) l (d) JOIN (VALUES (timestamp '2024-01-01')) r (t) ON d = t;
--> [d date, t timestamp without time zone]
--> 2024-01-01|2024-01-01 00:00:00
SELECT * FROM (VALUES (1)) l (i) JOIN (VALUES (1.0)) r (n) ON i = n;
--> [i integer, n numeric]
--> 1|1.0

-- Many morsels on either side.
CREATE TABLE big AS SELECT g AS id, nullif(g % 1000, 7) AS k, 'v' || g % 13 AS s FROM generate_series(1, 140000) g;
--> SELECT 140000
CREATE TABLE dim AS SELECT g AS k, 'v' || g % 13 AS s, g * 1.5 AS w FROM generate_series(500, 3500) g;
--> SELECT 3001
SELECT count(*), sum(id), sum(w) FROM big JOIN dim USING (k);
--> [count bigint, sum bigint, sum numeric]
--> 70000|4917465000|78697500.0
SELECT count(*), sum(id), sum(w) FROM big JOIN dim USING (k, s);
--> [count bigint, sum bigint, sum numeric]
--> 5500|361622250|6183375.0
SELECT count(*), count(id), count(w) FROM big FULL JOIN dim USING (k);
--> [count bigint, count bigint, count bigint]
--> 142501|140000|72501
SELECT count(*), count(id), sum(w) FROM dim LEFT JOIN big ON big.k = dim.k AND id % 2 = 0 AND id > w * 100;
--> [count bigint, count bigint, sum numeric]
--> 9906|7122|15657759.0
SELECT count(*), sum(l.id - r.id) FROM big l JOIN big r ON l.id = r.id + 5;
--> [count bigint, sum bigint]
--> 139995|699975
SELECT count(*), sum(l.id::bigint * r.id) FROM big l JOIN big r USING (s) WHERE l.id < 20 AND r.id < 90000;
--> [count bigint, sum numeric]
--> 131537|59190632319
CREATE TABLE joined AS SELECT id, dim.k, w FROM big RIGHT JOIN dim USING (k);
--> SELECT 72501
SELECT count(*), count(id), sum(w) FROM joined;
--> [count bigint, count bigint, sum numeric]
--> 72501|70000|87138375.0

-- Subqueries.
SELECT x, (SELECT max(y) FROM b WHERE b.k = a.k), EXISTS (SELECT FROM b WHERE b.k = a.k), k IN (SELECT k FROM b),
  k IN (SELECT k FROM b WHERE k IS NOT NULL), k NOT IN (SELECT k FROM b WHERE false), k > ALL (SELECT k FROM b WHERE k < 4),
  k < ANY (SELECT k FROM b), k = ANY (SELECT b.k FROM b WHERE b.k <= a.k) FROM a ORDER BY 1;
--> [x text, max text, exists boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> deux|BB|t|t|t|t|f|t|t
--> four|NULL|t|t|t|t|t|NULL|t
--> none|NULL|f|NULL|NULL|t|NULL|NULL|f
--> one|NULL|f|NULL|f|t|f|t|f
--> two|BB|t|t|t|t|f|t|t
--> zero|NULL|f|NULL|f|t|f|t|f
SELECT (SELECT k FROM b);
--> ERROR 21000
SELECT (SELECT k FROM b WHERE false), (SELECT 2.50), (SELECT (SELECT a.k + b.k) FROM b WHERE y = 'C') FROM a WHERE k = 1;
--> [k bigint, ?column? numeric, ?column? bigint]
--> NULL|2.50|4
SELECT count(*) FROM big WHERE k IN (SELECT k FROM dim) AND id > (SELECT avg(id) FROM big);
--> [count bigint]
--> 35000
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k) FROM a GROUP BY k HAVING count(*) >= (SELECT 1) ORDER BY 1;
--> [k integer, count bigint]
--> 0|0
--> 1|0
--> 2|2
--> 4|1
--> NULL|0
