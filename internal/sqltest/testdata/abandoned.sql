-- A reader that stops early leaves whole the work that it shares with others.
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 300000) g;
--> SELECT 300000
WITH c AS MATERIALIZED (SELECT g FROM generate_series(1, 2000000) g WHERE g % 1000 = 0)
  SELECT EXISTS (SELECT FROM t WHERE k < 70000 AND md5(k::text) < '0001' OR k >= 70000 AND k > (SELECT max(g) FROM c)), (SELECT count(*) FROM c);
--> [exists boolean, count bigint]
--> t|2000
WITH c AS MATERIALIZED (SELECT g FROM generate_series(1, 2000000) g WHERE g % 1000 = 0)
  SELECT EXISTS (SELECT FROM t WHERE k < 700 AND length(repeat(k::text, 20000)) > 40000 OR k >= 700 AND k > (SELECT max(g) FROM c)), (SELECT count(*) FROM c);
--> [exists boolean, count bigint]
--> t|2000
WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 50000)
  SELECT EXISTS (SELECT 1 FROM (VALUES (1)) v UNION ALL SELECT n FROM c), (SELECT count(*) FROM c);
--> [exists boolean, count bigint]
--> t|50000
