CREATE TABLE t AS SELECT g AS id, nullif(g * 7919 % 1009, 5) - 500 AS k, CASE WHEN g % 11 > 0 THEN repeat('x', g % 20) || md5((g % 5000)::text) END AS s,
  CASE g % 4 WHEN 0 THEN g / 7.0 WHEN 1 THEN -g WHEN 2 THEN g * 1e20 END AS d, sqrt(g) - 200 AS f FROM generate_series(1, 100000) g;
--> SELECT 100000
SELECT md5(string_agg(id::text, ',')) FROM (SELECT id FROM t ORDER BY k, id DESC) s;
--> [md5 text]
--> 1025a4908789f23bcfaeb8b9d76cc0ed
SELECT md5(string_agg(concat(id, s, d, f), ',')) FROM (SELECT * FROM t ORDER BY s DESC NULLS LAST, k NULLS FIRST, id) s;
--> [md5 text]
--> b1161a8b04ceef7ca86839a5228fdbbe
SELECT md5(string_agg(d::text, ',')) FROM (SELECT d FROM t ORDER BY d) s;
--> [md5 text]
--> b2b9b6bd884f031b3fcccfb8c6bffd57
SELECT md5(string_agg(id::text, ',')) FROM (SELECT id FROM t ORDER BY f * f, id) s;
--> [md5 text]
--> 3f13ad83dd3b21ed1428e87412b23c46
SELECT md5(string_agg(k::text, ',')) FROM (SELECT k / 400 AS k FROM t ORDER BY 1 DESC) s;
--> [md5 text]
--> d73f441166871ca3ea21f36a6b1038e3
CREATE TABLE sorted AS SELECT k, s FROM t ORDER BY k, s;
--> SELECT 100000
SELECT md5(string_agg(concat(k, s), ',')) FROM sorted;
--> [md5 text]
--> a9078e3de8acac34473e091219d9a08a

-- Top-N.
SELECT id, k FROM t ORDER BY k DESC, id LIMIT 3;
--> [id integer, k integer]
--> 211|NULL
--> 1220|NULL
--> 2229|NULL
SELECT id, k FROM t ORDER BY k, id DESC LIMIT 3 OFFSET 20000;
--> [id integer, k integer]
--> 17000|-298
--> 15991|-298
--> 14982|-298
SELECT id FROM t ORDER BY id DESC LIMIT 2;
--> [id integer]
--> 100000
--> 99999
SELECT id FROM t ORDER BY id LIMIT 9223372036854775807 OFFSET 99998;
--> [id integer]
--> 99999
--> 100000
SELECT id FROM t WHERE id < 0 ORDER BY 1;
--> [id integer]
SELECT count(*) FROM (SELECT FROM t ORDER BY s LIMIT 70000) s;
--> [count bigint]
--> 70000

SELECT * FROM (VALUES ('a'), (''), (NULL), ('ab'), ('B'), ('é'), ('a ')) v (s) ORDER BY s;
--> [s text]
-->
--> B
--> a
--> a 
--> ab
--> é
--> NULL
SELECT * FROM (VALUES ('\x00'::bytea), (''), ('\x0000'), ('\x00ff'), ('\xff'), ('\x01')) v (b) ORDER BY b DESC;
--> [b bytea]
--> \xff
--> \x01
--> \x00ff
--> \x0000
--> \x00
--> \x
SELECT * FROM (VALUES ('NaN'::float8), ('-inf'), (0), ('inf'), (-1e-300)) v (f) ORDER BY f;
--> [f double precision]
--> -Infinity
--> -1e-300
--> 0
--> Infinity
--> NaN
SELECT * FROM (VALUES ('NaN'::numeric), ('-inf'), (0.10), ('inf'), (-1e-30), (0.09), (10), (9.999)) v (n) ORDER BY n;
--> [n numeric]
--> -Infinity
--> -0.000000000000000000000000000001
--> 0.09
--> 0.10
--> 9.999
--> 10
--> Infinity
--> NaN
SELECT * FROM (VALUES ('-9223372036854775808'::int8), (9223372036854775807), (0), (-1)) v (n) ORDER BY n DESC;
--> [n bigint]
--> 9223372036854775807
--> 0
--> -1
--> -9223372036854775808

-- Bounds that let a scan skip blocks lose no row.
SELECT count(*), min(id), max(id) FROM t WHERE id > 65536 AND id <= 67584;
--> [count bigint, min integer, max integer]
--> 2048|65537|67584
SELECT count(*) FROM t WHERE 2049 > id;
--> [count bigint]
--> 2048
SELECT count(*) FROM t WHERE id = 100000::bigint;
--> [count bigint]
--> 1
SELECT count(*) FROM t WHERE id < 5000000000 AND id > 99998.5;
--> [count bigint]
--> 2
SELECT count(*) FROM t WHERE k >= 508 AND id <> 3;
--> [count bigint]
--> 99
SELECT count(*) FROM t WHERE id = NULL;
--> [count bigint]
--> 0
