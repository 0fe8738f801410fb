CREATE TABLE calls (n int);
--> CREATE TABLE
CREATE FUNCTION note(x int) RETURNS bigint VOLATILE LANGUAGE sql AS 'INSERT INTO calls VALUES (x); SELECT count(*) FROM calls';
--> CREATE FUNCTION
SELECT g, note(g) FROM generate_series(1, 4) g ORDER BY g DESC;
--> [g integer, note bigint]
--> 4|1
--> 3|2
--> 2|3
--> 1|4
SELECT note(g) FROM generate_series(11, 20) g ORDER BY -g LIMIT 2 OFFSET 1;
--> [note bigint]
--> 6
--> 7
SELECT g % 2, note(sum(g)::int) FROM generate_series(1, 4) g GROUP BY 1 ORDER BY 1;
--> [?column? integer, note bigint]
--> 0|8
--> 1|9
SELECT * FROM (SELECT g, g + 1 AS h, note(g) AS n FROM generate_series(21, 23) g ORDER BY h DESC) s WHERE n > 10;
--> [g integer, h integer, n bigint]
--> 22|23|11
--> 21|22|12
SELECT note(g) FROM generate_series(31, 33) g ORDER BY 1 DESC LIMIT 1;
--> [note bigint]
--> 15
SELECT note(g) FROM generate_series(41, 45) g LIMIT 1 OFFSET 2;
--> [note bigint]
--> 18
SELECT n FROM calls;
--> [n integer]
--> 4
--> 3
--> 2
--> 1
--> 20
--> 19
--> 18
--> 6
--> 4
--> 23
--> 22
--> 21
--> 31
--> 32
--> 33
--> 41
--> 42
--> 43
CREATE TABLE counts (n bigint);
--> CREATE TABLE
CREATE FUNCTION counted(x int) RETURNS bigint VOLATILE LANGUAGE sql AS 'SELECT count(*) + 0 * x FROM counts';
--> CREATE FUNCTION
INSERT INTO counts SELECT n FROM generate_series(1, 3) g, LATERAL (SELECT counted(g) AS n) s;
--> INSERT 0 3
SELECT n FROM counts;
--> [n bigint]
--> 0
--> 1
--> 2
SELECT * FROM generate_series(1, 5) g, LATERAL (SELECT 6 / (3 - g) AS q OFFSET 0) s LIMIT 2;
--> [g integer, q integer]
--> 1|3
--> 2|6
SELECT * FROM generate_series(1, 5) g, LATERAL (SELECT 6 / (3 - g) AS q OFFSET 0) s LIMIT 3;
--> ERROR 22012
SELECT count(DISTINCT (SELECT (SELECT random()) + 0 * g)) FROM generate_series(1, 10) g;
--> [count bigint]
--> 1
SELECT g, (SELECT (SELECT (SELECT g * 2))) FROM generate_series(1, 3) g;
--> [g integer, ?column? integer]
--> 1|2
--> 2|4
--> 3|6
SELECT * FROM calls WHERE false AND n = 1 / 0;
--> [n integer]
SELECT * FROM calls WHERE n = 1 / 0;
--> ERROR 22012
SELECT EXISTS (SELECT FROM generate_series(1, 200000) g WHERE length(md5(g::text)) / (65537 - g) > 31);
--> [exists boolean]
--> t
SELECT count(*) FROM generate_series(1, 200000) g WHERE 1 / (65537 - g) > 0;
--> ERROR 22012
SELECT g FROM generate_series(1, 200000) g WHERE 1 / (65537 - g) > 0;
--> ERROR 22012
SELECT DISTINCT ON (g % 2) note(g) FROM generate_series(51, 54) g ORDER BY g % 2, g DESC;
--> [note bigint]
--> 19
--> 20
SELECT EXISTS (SELECT note(61)), EXISTS (SELECT 1 / (g - 1) FROM generate_series(1, 2) g ORDER BY 1);
--> [exists boolean, exists boolean]
--> t|t
SELECT EXISTS (SELECT generate_series(1, 0)), EXISTS (SELECT count(*) WHERE false), EXISTS (SELECT 1 LIMIT 0), EXISTS (SELECT 1 OFFSET 1);
--> [exists boolean, exists boolean, exists boolean, exists boolean]
--> f|t|f|f
SELECT n FROM calls WHERE n > 50;
--> [n integer]
--> 54
--> 53
