-- Set-returning functions.
SELECT generate_series(1, 3), generate_series(10, 14), 'k';
--> [generate_series integer, generate_series integer, ?column? text]
--> 1|10|k
--> 2|11|k
--> 3|12|k
--> NULL|13|k
--> NULL|14|k
SELECT generate_series(1, generate_series(1, 3)) * 2;
--> [?column? integer]
--> 2
--> 2
--> 4
--> 2
--> 4
--> 6
SELECT g, generate_series(g, 3) FROM generate_series(1, 4) g;
--> [g integer, generate_series integer]
--> 1|1
--> 1|2
--> 1|3
--> 2|2
--> 2|3
--> 3|3
SELECT generate_series(1, NULL::int), generate_series(1, 2);
--> [generate_series integer, generate_series integer]
--> NULL|1
--> NULL|2
SELECT * FROM generate_series(1, NULL::int);
--> [generate_series integer]
SELECT * FROM generate_series(5, 1, -2) WITH ORDINALITY;
--> [generate_series integer, ordinality bigint]
--> 5|1
--> 3|2
--> 1|3
SELECT * FROM generate_series(1, 3, 0);
--> ERROR 22023
SELECT * FROM generate_series(0.5, 2, 0.75);
--> [generate_series numeric]
--> 0.5
--> 1.25
--> 2.00
SELECT * FROM generate_series(timestamp '2024-01-31', '2024-04-01', '1 month');
--> [generate_series timestamp without time zone]
--> 2024-01-31 00:00:00
--> 2024-02-29 00:00:00
--> 2024-03-29 00:00:00
SELECT * FROM generate_series(2147483646, 2147483647);
--> [generate_series integer]
--> 2147483646
--> 2147483647
SELECT * FROM ROWS FROM (generate_series(1, 2), generate_series(1, 3), upper('a')) WITH ORDINALITY r (a, b, c, n);
--> [a integer, b integer, c text, n bigint]
--> 1|1|A|1
--> 2|2|NULL|2
--> NULL|3|NULL|3
SELECT count(*), sum(g), sum(n), sum(g * n) FROM generate_series(400000, 1, -3) WITH ORDINALITY s (g, n);
--> [count bigint, sum bigint, sum numeric, sum numeric]
--> 133334|26666866667|8889044445|1185211852029630
SELECT count(*), sum(a), sum(b), sum(n) FROM generate_series(1, 300) a, generate_series(1, a * 20) WITH ORDINALITY s (b, n);
--> [count bigint, sum bigint, sum bigint, sum numeric]
--> 903000|180901000|1809461500|1809461500
SELECT count(*), count(a), count(b) FROM (SELECT generate_series(1, g * 1500) a, generate_series(1, 2500) b FROM generate_series(1, 3) g) s;
--> [count bigint, count bigint, count bigint]
--> 10000|9000|7500
SELECT a, b FROM generate_series(0, 2) a LEFT JOIN generate_series(1, a) b ON b <> 1 ORDER BY 1, 2;
--> [a integer, b integer]
--> 0|NULL
--> 1|NULL
--> 2|2
SELECT generate_series(1, 2) AS x, count(*) FROM generate_series(1, 5) ORDER BY 1 DESC;
--> [x integer, count bigint]
--> 2|5
--> 1|5
SELECT count(*) FROM (SELECT generate_series(1, 3)) s;
--> [count bigint]
--> 3
SELECT * FROM (SELECT g, generate_series(1, 3) AS h FROM generate_series(1, 2) g) s WHERE h > g;
--> [g integer, h integer]
--> 1|2
--> 1|3
--> 2|3
SELECT 1 WHERE generate_series(1, 2) > 1;
--> ERROR 0A000
SELECT sum(generate_series(1, 2));
--> ERROR 0A000

-- Set operations.
CREATE TABLE l AS SELECT nullif(g % 5, 0) AS n FROM generate_series(1, 12) g;
--> SELECT 12
CREATE TABLE r AS SELECT nullif(g % 3, 0) AS n FROM generate_series(1, 5) g;
--> SELECT 5
SELECT n FROM l UNION SELECT n + 3 FROM r ORDER BY 1;
--> [n integer]
--> 1
--> 2
--> 3
--> 4
--> 5
--> NULL
SELECT n FROM l WHERE n > 3 UNION ALL SELECT 1.5 UNION ALL (SELECT n FROM r ORDER BY n LIMIT 1);
--> [n numeric]
--> 4
--> 4
--> 1.5
--> 1
SELECT n FROM l INTERSECT SELECT n FROM r ORDER BY 1;
--> [n integer]
--> 1
--> 2
--> NULL
SELECT n FROM l INTERSECT ALL SELECT n FROM r ORDER BY 1;
--> [n integer]
--> 1
--> 1
--> 2
--> 2
--> NULL
SELECT n FROM l EXCEPT SELECT n FROM r ORDER BY 1;
--> [n integer]
--> 3
--> 4
SELECT n FROM l EXCEPT ALL SELECT n FROM r ORDER BY 1;
--> [n integer]
--> 1
--> 2
--> 3
--> 3
--> 4
--> 4
--> NULL
CREATE TABLE u AS SELECT g, 'a' AS side FROM generate_series(1, 70000) g UNION ALL SELECT n, 'b' FROM l UNION ALL SELECT g, 'c' FROM generate_series(1, 70000) g;
--> SELECT 140012
SELECT * FROM u OFFSET 69999 LIMIT 3;
--> [g integer, side text]
--> 70000|a
--> 1|b
--> 2|b
SELECT side, count(*) FROM u GROUP BY 1 ORDER BY 1;
--> [side text, count bigint]
--> a|70000
--> b|12
--> c|70000
WITH w AS (SELECT n FROM r WHERE n IS NOT NULL) SELECT count(*) FROM w, w x;
--> [count bigint]
--> 16
VALUES (1, 'a'), (2.5, NULL) ORDER BY 1 DESC;
--> [column1 numeric, column2 text]
--> 2.5|NULL
--> 1|a
