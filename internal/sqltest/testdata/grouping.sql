CREATE TABLE t AS SELECT g AS id, nullif(g % 5, 0) AS k, 'name' || g % 3 AS s, (g % 1000) / 8.0::numeric(4,1) AS d,
  (g % 16) / 4.0::float8 AS f, date '2024-01-01' + g % 400 AS day FROM generate_series(1, 150000) g;
--> SELECT 150000
SELECT k, count(*), count(k), sum(id), avg(id), min(s), max(day), sum(d), sum(f), bool_and(id > 2) FROM t GROUP BY k ORDER BY k;
--> [k integer, count bigint, count bigint, sum bigint, avg numeric, min text, max date, sum numeric, sum double precision, bool_and boolean]
--> 1|30000|30000|2249955000|74998.500000000000|name0|2025-01-31|1869375.00000000000000000000|56250|f
--> 2|30000|30000|2249985000|74999.500000000000|name0|2025-02-01|1873125.00000000000000000000|56250|f
--> 3|30000|30000|2250015000|75000.500000000000|name0|2025-02-02|1876875.00000000000000000000|56250|t
--> 4|30000|30000|2250045000|75001.500000000000|name0|2025-02-03|1880625.00000000000000000000|56250|t
--> NULL|30000|0|2250075000|75002.500000000000|name0|2025-01-30|1865625.00000000000000000000|56250|t
SELECT s, k IS NULL AS missing, count(*) FROM t GROUP BY 1, missing HAVING sum(id) > 1e9 ORDER BY 1, 2;
--> [s text, missing boolean, count bigint]
--> name0|f|40000
--> name1|f|40000
--> name2|f|40000
SELECT count(*), sum(id), max(s), string_agg(s, ',') FROM t WHERE id < 0;
--> [count bigint, sum bigint, max text, string_agg text]
--> 0|NULL|NULL|NULL
SELECT k, count(*) FROM t WHERE id < 0 GROUP BY k;
--> [k integer, count bigint]
SELECT 1 FROM t HAVING count(*) > 5;
--> [?column? integer]
--> 1
SELECT count(*) FROM t HAVING false;
--> [count bigint]
SELECT * FROM (SELECT k, count(*) AS n FROM t GROUP BY k) s WHERE k > 2 AND n > 0 ORDER BY 1;
--> [k integer, n bigint]
--> 3|30000
--> 4|30000
SELECT * FROM (SELECT count(*) AS n FROM t) s WHERE false;
--> [n bigint]
SELECT count(DISTINCT k), count(DISTINCT d), sum(DISTINCT f), string_agg(DISTINCT s, '+'), count(DISTINCT id) FROM t;
--> [count bigint, count bigint, sum double precision, string_agg text, count bigint]
--> 4|1000|30|name0+name1+name2|150000
SELECT s, count(DISTINCT day), sum(12 / (k - 1)) FILTER (WHERE k > 1), count(*) FILTER (WHERE k = 1), max(id) FILTER (WHERE false) FROM t GROUP BY s ORDER BY s;
--> [s text, count bigint, sum bigint, count bigint, max integer]
--> name0|400|220000|10000|NULL
--> name1|400|220000|10000|NULL
--> name2|400|220000|10000|NULL
SELECT k, md5(string_agg(id::text, ',' ORDER BY s DESC, id)) FROM t GROUP BY k ORDER BY k;
--> [k integer, md5 text]
--> 1|a4abc22ad0b6da23afb410a9126fca4b
--> 2|eb998597af264c94b0bacca8fcf68340
--> 3|1d685aa180dd0f274994aaef27c4e8c1
--> 4|70bde24cc2d5b87d53b7328912517c7c
--> NULL|b31261a5b41c2cc194702ca6008b98c9
SELECT string_agg(id::text, ' ') FROM (SELECT id FROM t WHERE id % 30000 = 0 ORDER BY id DESC) s;
--> [string_agg text]
--> 150000 120000 90000 60000 30000

-- More groups than one morsel holds, merged from several workers.
CREATE TABLE g AS SELECT id % 70001 AS a, s, count(*) AS n, sum(d) AS total, min(day) AS first FROM t GROUP BY 1, 2;
--> SELECT 150000
SELECT count(*), sum(n), sum(n * a), sum(total), sum(first - date '2024-01-01') FROM g;
--> [count bigint, sum numeric, sum numeric, sum numeric, sum bigint]
--> 150000|150000|4950055001|9365625.00000000000000000000|29925000
SELECT count(*) FROM (SELECT DISTINCT id / 2, 'k' || id / 4 FROM t) s;
--> [count bigint]
--> 75001

-- Equal values are one group, whatever their bits.
SELECT count(*) FROM (VALUES (1.0), (1.00), (1), (NULL), (NULL), (0), (1e30), (1e30 + 0.0)) v (n) GROUP BY n ORDER BY n;
--> [count bigint]
--> 1
--> 3
--> 2
--> 2
SELECT count(*) FROM (VALUES (0::float8), ('-0'), ('NaN'), ('NaN'), (NULL)) v (f) GROUP BY f ORDER BY f;
--> [count bigint]
--> 2
--> 2
--> 1
SELECT s, count(*) FROM (VALUES (''), (NULL), ('')) v (s) GROUP BY s ORDER BY s;
--> [s text, count bigint]
--> |2
--> NULL|1
SELECT DISTINCT ON (k) k, id FROM t ORDER BY k, id DESC;
--> [k integer, id integer]
--> 1|149996
--> 2|149997
--> 3|149998
--> 4|149999
--> NULL|150000
