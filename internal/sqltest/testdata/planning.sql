-- Subqueries that become joins or keyed lookups, and joins that change places.
CREATE TABLE o AS SELECT i AS id, CASE WHEN i % 11 <> 0 THEN i % 40 END AS k, (i % 7)::bigint AS g, 'o' || i % 5 AS s FROM generate_series(1, 300) i;
--> SELECT 300
CREATE TABLE d AS SELECT i AS id, CASE WHEN i % 13 <> 0 THEN i % 55 + 10 END AS k, i % 9 AS g, i * 1.5 AS x, 'o' || i % 8 AS s FROM generate_series(1, 900) i;
--> SELECT 900
CREATE TABLE u (id int PRIMARY KEY, k int, name text);
--> CREATE TABLE
INSERT INTO u SELECT i, i % 20, 'n' || i FROM generate_series(15, 5000) i;
--> INSERT 0 4986
CREATE TABLE z AS SELECT i AS k, i - 100 AS v, CASE WHEN i < 100 THEN i::text ELSE 'bad' END AS t FROM generate_series(1, 100) i;
--> SELECT 100
CREATE TABLE none (k int);
--> CREATE TABLE
CREATE VIEW ou AS SELECT o.id, o.k, u.name, u.k AS uk FROM o JOIN u ON u.id = o.id WHERE o.g < 6;
--> CREATE VIEW
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM d WHERE d.k = o.k);
--> [count bigint, sum bigint]
--> 201|30587
SELECT count(*), sum(id) FROM o WHERE NOT EXISTS (SELECT FROM d WHERE d.k = o.k);
--> [count bigint, sum bigint]
--> 99|14563
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM d WHERE d.k = o.k AND d.g > o.g + 4 AND d.x < 90);
--> [count bigint, sum bigint]
--> 25|4179
SELECT count(*), sum(id) FROM o WHERE NOT EXISTS (SELECT FROM d WHERE d.k = o.k AND o.g = 2);
--> [count bigint, sum bigint]
--> 271|41032
SELECT count(*), sum(id) FROM o WHERE NOT EXISTS (SELECT FROM none WHERE none.k = o.k);
--> [count bigint, sum bigint]
--> 300|45150
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM u WHERE u.id = o.id AND u.k <> o.k) AND o.id < 40;
--> [count bigint, sum bigint]
--> 18|535
SELECT count(*), sum(id) FROM o WHERE NOT EXISTS (SELECT FROM u WHERE u.id = o.k) AND o.id < 30;
--> [count bigint, sum bigint]
--> 15|127
SELECT count(*), sum(id) FROM o WHERE k IN (SELECT k FROM d);
--> [count bigint, sum bigint]
--> 201|30587
SELECT count(*), sum(id) FROM o WHERE k NOT IN (SELECT k FROM d);
--> [count bigint, sum bigint]
--> 0|NULL
SELECT count(*), sum(id) FROM o WHERE k NOT IN (SELECT k FROM d WHERE k > 20);
--> [count bigint, sum bigint]
--> 152|22802
SELECT count(*), sum(id) FROM o WHERE k <> ALL (SELECT k FROM d WHERE k > 20);
--> [count bigint, sum bigint]
--> 152|22802
SELECT count(*), sum(id) FROM o WHERE g IN (SELECT k - 8 FROM d WHERE id < 4);
--> [count bigint, sum bigint]
--> 129|19479
SELECT count(*), sum(id) FROM o WHERE k IN (SELECT k FROM d GROUP BY k HAVING sum(x) > 10200);
--> [count bigint, sum bigint]
--> 115|17557
SELECT count(*), sum(id) FROM o WHERE k IN (SELECT d.k FROM d WHERE d.s = o.s AND d.id < 60);
--> [count bigint, sum bigint]
--> 29|4484
SELECT count(*), sum(id) FROM o WHERE k NOT IN (SELECT d.k FROM d WHERE d.s = o.s AND d.id < 30);
--> [count bigint, sum bigint]
--> 197|29579
SELECT count(*), sum(id) FROM o WHERE k > ALL (SELECT d.k FROM d WHERE d.g = o.g AND d.id < 13);
--> [count bigint, sum bigint]
--> 137|20552
SELECT count(*), sum(id) FROM o WHERE g = 1 OR EXISTS (SELECT FROM d WHERE d.k = o.k AND d.id < 20);
--> [count bigint, sum bigint]
--> 152|22894
SELECT count(*), sum(id) FROM o WHERE id > (SELECT avg(x) / 4 FROM d WHERE d.k = o.k);
--> [count bigint, sum bigint]
--> 92|21349
SELECT count(*), sum(id) FROM o WHERE (SELECT count(*) FROM d WHERE d.k = o.k) = 0;
--> [count bigint, sum bigint]
--> 99|14563
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT count(*) FROM d WHERE d.k = o.k);
--> [count bigint, sum bigint]
--> 300|45150
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT count(*) FROM d WHERE d.k = o.k HAVING count(*) > 15);
--> [count bigint, sum bigint]
--> 96|14699
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM d WHERE d.k = o.k LIMIT 0);
--> [count bigint, sum bigint]
--> 0|NULL
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM d WHERE d.k = o.k OFFSET 15);
--> [count bigint, sum bigint]
--> 96|14699
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM d WHERE d.k = o.k AND EXISTS (SELECT FROM u WHERE u.id = d.id AND u.k = o.g));
--> [count bigint, sum bigint]
--> 39|5262
SELECT count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM z WHERE z.k = o.k AND z.t::int > 5) AND false;
--> [count bigint, sum bigint]
--> 0|NULL
SELECT count(*), sum(id) FROM o WHERE id IN (SELECT id FROM ou WHERE uk = 3);
--> [count bigint, sum bigint]
--> 12|1836
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT count(*) + 1 FROM d WHERE d.k = o.k) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 300|516524
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT coalesce(sum(x), -1) FROM d WHERE d.k = o.k AND d.g = o.g) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 300|34732763.5
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT max(x) + o.id FROM d WHERE d.k = o.k) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 201|46219725.0
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT count(*) FROM d WHERE d.k = o.k AND d.id < o.id) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 300|109439
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT x FROM d WHERE d.k = o.k ORDER BY id DESC LIMIT 1) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 201|40120698.0
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT x FROM d WHERE d.k = o.k ORDER BY id LIMIT 1 OFFSET 15) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 96|19614520.5
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT x FROM d WHERE d.k = o.k AND d.id < o.id ORDER BY id DESC LIMIT 1) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 195|7746603.0
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT k FROM u WHERE u.id = o.id) AS v FROM o) q;
--> [count bigint, sum bigint]
--> 286|435035
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT DISTINCT k FROM d WHERE d.k = o.k) AS v FROM o) q;
--> [count bigint, sum bigint]
--> 201|734347
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT count(*) FROM d WHERE d.k = o.k GROUP BY g ORDER BY 1 DESC LIMIT 1) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 201|61174
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT sum(1000 / v) FROM z WHERE z.k = o.k) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 266|-485996
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT t::int FROM z WHERE z.k = o.k) AS v FROM o) q;
--> [count bigint, sum bigint]
--> 266|781120
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT x FROM d WHERE d.k = o.k) AS v FROM o) q;
--> ERROR 21000
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT count(*) FROM d JOIN u ON u.id = d.id WHERE d.k = o.k AND u.k < o.g) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 300|74163
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT count(DISTINCT g) FROM d WHERE d.s = o.s AND d.k = o.k + 1) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 300|63906
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT (SELECT count(*) FROM u WHERE u.k = d.g AND u.id < o.id) FROM d WHERE d.id = o.id) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 300|419628
SELECT count(v), sum(v * id) FROM (SELECT id, (SELECT count(*) FROM d WHERE d.k = o.k LIMIT 0) AS v FROM o) q;
--> [count bigint, sum numeric]
--> 0|NULL
SELECT sum(CASE WHEN k < 5 THEN (SELECT x FROM d WHERE d.k = o.k) ELSE 1 END) FROM o;
--> [sum numeric]
--> 264
SELECT count(*), sum(o.id * l.x) FROM o, LATERAL (SELECT x FROM d WHERE d.k = o.k ORDER BY id DESC LIMIT 2) l;
--> [count bigint, sum numeric]
--> 402|77475666.0
SELECT count(*), sum(o.id * l.x) FROM o LEFT JOIN LATERAL (SELECT x FROM d WHERE d.k = o.k ORDER BY id LIMIT 3) l ON true;
--> [count bigint, sum numeric]
--> 702|10780891.5
SELECT count(*), sum(o.id * l.x) FROM o LEFT JOIN LATERAL (SELECT x FROM d WHERE d.k = o.k ORDER BY id LIMIT 3) l ON l.x > o.id;
--> [count bigint, sum numeric]
--> 391|4339894.5
SELECT count(*), sum(o.id * l.n) FROM o, LATERAL (SELECT count(*) AS n FROM d WHERE d.k = o.k) l;
--> [count bigint, sum numeric]
--> 300|471374
SELECT count(*), sum(id) FROM u WHERE id IN (SELECT k FROM o WHERE id < 50);
--> [count bigint, sum bigint]
--> 23|620
SELECT count(*), count(d.id), count(u.id) FROM o LEFT JOIN d ON d.k = o.k AND d.g = 1 LEFT JOIN u ON u.id = d.id JOIN z ON z.k = o.g;
--> [count bigint, count bigint, count bigint]
--> 386|295|283
SELECT count(*), count(d.id) FROM o LEFT JOIN d ON d.k = o.k WHERE d.g = 1 OR o.g = 1;
--> [count bigint, count bigint]
--> 727|711
SELECT count(*), count(d.id) FROM o LEFT JOIN d ON d.k = o.k WHERE coalesce(d.g, 1) = 1;
--> [count bigint, count bigint]
--> 442|343
SELECT count(*) FROM o LEFT JOIN d ON d.k = o.k WHERE d.id IS NULL;
--> [count bigint]
--> 99
SELECT count(*) FROM o LEFT JOIN d ON d.k = o.k WHERE (d.g = 1) IS NOT TRUE;
--> [count bigint]
--> 2854
SELECT count(*) FROM o LEFT JOIN d ON d.k = o.k WHERE NOT (d.g = 1 AND o.g = 1);
--> [count bigint]
--> 3135
SELECT count(*), count(o.id), count(d.id) FROM o FULL JOIN d ON d.k = o.k WHERE d.g IN (1, 2);
--> [count bigint, count bigint, count bigint]
--> 789|692|789
SELECT count(*), count(o.id), count(d.id) FROM o FULL JOIN d ON d.k = o.k WHERE o.g < 3;
--> [count bigint, count bigint, count bigint]
--> 1338|1338|1294
SELECT count(*), count(d.id) FROM z JOIN (o LEFT JOIN d ON d.id < 3) ON z.k = coalesce(d.k, o.k);
--> [count bigint, count bigint]
--> 600|600
SELECT count(*), count(o.id) FROM o RIGHT JOIN d ON d.k = o.k AND d.g = 2 WHERE NOT EXISTS (SELECT FROM z WHERE z.k = o.id);
--> [count bigint, count bigint]
--> 1087|239
SELECT count(*) FROM o, d, z WHERE o.k = d.k AND d.k = z.k AND z.k = 12;
--> [count bigint]
--> 112
SELECT count(*) FROM o, d, z WHERE o.k = d.k AND o.id = d.k AND z.k = o.g;
--> [count bigint]
--> 354
SELECT count(*) FROM o, d WHERE o.k = d.k AND o.g = 1 AND d.g = 2 OR o.k = d.k AND o.g = 3 AND d.x < 100;
--> [count bigint]
--> 85
SELECT count(*) FROM o, d WHERE o.k = d.k OR o.k = d.k AND o.g = 3;
--> [count bigint]
--> 3098
SELECT count(*), min(ou.name), sum(ou.id) FROM ou JOIN d ON d.k = ou.uk LEFT JOIN z ON z.k = ou.id WHERE ou.k > 3;
--> [count bigint, min text, sum bigint]
--> 1791|n112|279441
SELECT count(*), sum(a.id) FROM (SELECT id AS id, k FROM ou) a JOIN ou b ON b.k = a.k WHERE EXISTS (SELECT FROM z WHERE z.k = b.id);
--> [count bigint, sum bigint]
--> 380|57844
SELECT count(*) FROM (SELECT k FROM o UNION ALL SELECT k FROM d UNION ALL SELECT 12) q WHERE k = 12;
--> [count bigint]
--> 24
UPDATE o SET g = (SELECT count(*) FROM d WHERE d.k = o.k) WHERE EXISTS (SELECT FROM z WHERE z.k = o.id);
--> UPDATE 100
DELETE FROM u WHERE id IN (SELECT id FROM o WHERE g = 15);
--> DELETE 29
SELECT sum(g), (SELECT count(*) FROM u) FROM o;
--> [sum numeric, count bigint]
--> 1593|4957
SELECT id FROM u WHERE id IN (SELECT k FROM o WHERE id < 18) ORDER BY id FOR UPDATE;
--> [id integer]
--> 15
--> 16
SELECT count(*), sum(t59.v) FROM z t0
  JOIN z t1 ON t1.k = t0.k + 1
  JOIN z t2 ON t2.k = t0.k + 0
  JOIN z t3 ON t3.k = t2.k + 1
  JOIN z t4 ON t4.k = t0.k + 0
  JOIN z t5 ON t5.k = t0.k + 1
  JOIN z t6 ON t6.k = t5.k + 0
  LEFT JOIN z t7 ON t7.k = t0.k + 1
  JOIN z t8 ON t8.k = t0.k + 0
  JOIN z t9 ON t9.k = t8.k + 1
  JOIN z t10 ON t10.k = t0.k + 0
  JOIN z t11 ON t11.k = t0.k + 1
  JOIN z t12 ON t12.k = t11.k + 0
  JOIN z t13 ON t13.k = t0.k + 1
  LEFT JOIN z t14 ON t14.k = t0.k + 0
  JOIN z t15 ON t15.k = t14.k + 1
  JOIN z t16 ON t16.k = t0.k + 0
  JOIN z t17 ON t17.k = t0.k + 1
  JOIN z t18 ON t18.k = t17.k + 0
  JOIN z t19 ON t19.k = t0.k + 1
  JOIN z t20 ON t20.k = t0.k + 0
  LEFT JOIN z t21 ON t21.k = t20.k + 1
  JOIN z t22 ON t22.k = t0.k + 0
  JOIN z t23 ON t23.k = t0.k + 1
  JOIN z t24 ON t24.k = t23.k + 0
  JOIN z t25 ON t25.k = t0.k + 1
  JOIN z t26 ON t26.k = t0.k + 0
  JOIN z t27 ON t27.k = t26.k + 1
  LEFT JOIN z t28 ON t28.k = t0.k + 0
  JOIN z t29 ON t29.k = t0.k + 1
  JOIN z t30 ON t30.k = t29.k + 0
  JOIN z t31 ON t31.k = t0.k + 1
  JOIN z t32 ON t32.k = t0.k + 0
  JOIN z t33 ON t33.k = t32.k + 1
  JOIN z t34 ON t34.k = t0.k + 0
  LEFT JOIN z t35 ON t35.k = t0.k + 1
  JOIN z t36 ON t36.k = t35.k + 0
  JOIN z t37 ON t37.k = t0.k + 1
  JOIN z t38 ON t38.k = t0.k + 0
  JOIN z t39 ON t39.k = t38.k + 1
  JOIN z t40 ON t40.k = t0.k + 0
  JOIN z t41 ON t41.k = t0.k + 1
  LEFT JOIN z t42 ON t42.k = t41.k + 0
  JOIN z t43 ON t43.k = t0.k + 1
  JOIN z t44 ON t44.k = t0.k + 0
  JOIN z t45 ON t45.k = t44.k + 1
  JOIN z t46 ON t46.k = t0.k + 0
  JOIN z t47 ON t47.k = t0.k + 1
  JOIN z t48 ON t48.k = t47.k + 0
  LEFT JOIN z t49 ON t49.k = t0.k + 1
  JOIN z t50 ON t50.k = t0.k + 0
  JOIN z t51 ON t51.k = t50.k + 1
  JOIN z t52 ON t52.k = t0.k + 0
  JOIN z t53 ON t53.k = t0.k + 1
  JOIN z t54 ON t54.k = t53.k + 0
  JOIN z t55 ON t55.k = t0.k + 1
  LEFT JOIN z t56 ON t56.k = t0.k + 0
  JOIN z t57 ON t57.k = t56.k + 1
  JOIN z t58 ON t58.k = t0.k + 0
  JOIN z t59 ON t59.k = t0.k + 1;
--> [count bigint, sum bigint]
--> 99|-4851

-- Dates and timestamps of different types still lead into an index.
CREATE TABLE moments AS SELECT DATE '1999-12-25' + i / 3 AS d, TIMESTAMPTZ '1999-12-25' + i * INTERVAL '8 hours' AS z, (i % 5)::text::char(3) AS c FROM generate_series(1, 60) i;
--> SELECT 60
CREATE INDEX ON moments (d);
--> CREATE INDEX
CREATE INDEX ON moments (z);
--> CREATE INDEX
SELECT t, (SELECT count(*) FROM moments WHERE d < t), (SELECT count(*) FROM moments WHERE d <= t), (SELECT count(*) FROM moments WHERE t = d),
  (SELECT count(*) FROM moments WHERE t < d), (SELECT count(*) FROM moments WHERE d >= t::timestamptz), (SELECT count(*) FROM moments WHERE z > t::date)
  FROM unnest('{1999-12-30,1999-12-30 01:00,2000-01-01,2000-01-03 23:00,infinity,-infinity}'::timestamp[]) t;
--> [t timestamp without time zone, count bigint, count bigint, count bigint, count bigint, count bigint, count bigint]
--> 1999-12-30 00:00:00|14|17|3|43|46|45
--> 1999-12-30 01:00:00|17|17|0|43|43|45
--> 2000-01-01 00:00:00|20|23|3|37|40|39
--> 2000-01-03 23:00:00|29|29|0|31|31|33
--> infinity|60|60|0|0|0|0
--> -infinity|0|0|0|60|60|60
SELECT count(*) FILTER (WHERE d < TIMESTAMP '1999-12-30 01:00'), count(*) FILTER (WHERE d > TIMESTAMP '1999-12-30'), count(*) FILTER (WHERE d <> TIMESTAMP '2000-01-02'),
  count(*) FILTER (WHERE c = '1'), count(*) FILTER (WHERE '1    ' = c), count(*) FILTER (WHERE c = ''), count(*) FILTER (WHERE c = c) FROM moments;
--> [count bigint, count bigint, count bigint, count bigint, count bigint, count bigint, count bigint]
--> 17|43|57|12|12|0|60
SELECT id FROM u WHERE id = ANY ('{4000,20,NULL,20,3}'::bigint[]) ORDER BY id DESC;
--> [id integer]
--> 4000
-- Correlated subqueries whose outer values recur, or are equal without being the same.
SELECT sum((SELECT count(*) FROM d WHERE d.k < o.k AND d.s > o.s) * id), count(*) FILTER (WHERE EXISTS (SELECT FROM d WHERE d.id < o.k - o.g * 5)) FROM o;
--> [sum numeric, count bigint]
--> 4017122|125
SELECT md5(string_agg(concat_ws('/', (SELECT x FROM d WHERE d.id < o.k ORDER BY id DESC LIMIT 1), ARRAY(SELECT s FROM d WHERE d.id < o.g)), ',' ORDER BY id)) FROM o;
--> [md5 text]
--> 7990ef361928a82dd70cb1dd82e60464
SELECT r, count(*) FROM (SELECT (SELECT n * count(*) || '/' || f FROM none WHERE k < n) AS r FROM (
  SELECT round(1, id % 3) AS n, (ARRAY['0', '-0'])[id % 2 + 1]::float8 AS f FROM o OFFSET 0) v) w GROUP BY 1 ORDER BY 1;
--> [r text, count bigint]
--> 0.0/-0|50
--> 0.0/0|50
--> 0.00/-0|50
--> 0.00/0|50
--> 0/-0|50
--> 0/0|50
SELECT g, (SELECT sum((SELECT count(*) FROM z WHERE z.k < o.k + a.g)) FROM o) FROM generate_series(1, 3) a (g) ORDER BY 1;
--> [g integer, sum numeric]
--> 1|5152
--> 2|5425
--> 3|5698
SELECT sum((SELECT (SELECT round(1e30 / b.g, b.g::int) FROM z WHERE z.k > 99 + b.g - b.g) FROM (SELECT o.g + 1 AS g) b)) FROM o;
--> [sum numeric]
--> 113261729691876750700280112044801.00000000000000000
SELECT count((SELECT v FROM z WHERE z.k > 130 - o.k)) FROM o;
--> ERROR 21000
-- A statement that changes a setting between the runs of a subquery.
SELECT string_agg(a || ':' || b || ':' || c, ' ') FROM (SELECT set_config('app.x', id::text, true) AS a,
  (SELECT current_setting('app.x') FROM z WHERE z.k > 99 + o.g - o.g) AS b,
  (SELECT max(current_setting('app.x')::int + v) FROM z WHERE z.k = o.g + 1) AS c FROM o WHERE id <= 30 OFFSET 0) r;
--> [string_agg text]
--> 1:1:-98 2:2:-97 3:3:-96 4:4:-95 5:5:-94 6:6:-93 7:7:-92 8:8:-91 9:9:-90 10:10:-74 11:11:-88 12:12:-71 13:13:-70 14:14:-70 15:15:-68 16:16:-67 17:17:-67 18:18:-65 19:19:-64 20:20:-64 21:21:-62 22:22:-77 23:23:-61 24:24:-59 25:25:-58 26:26:-57 27:27:-57 28:28:-55 29:29:-54 30:30:-54
