-- NULLs, branches and constants, over whole batches.
CREATE TABLE v AS SELECT g AS id, nullif(g % 4, 3) AS n, CASE WHEN g % 5 > 0 THEN 'w' || g % 7 END AS s,
  CASE g % 3 WHEN 0 THEN true WHEN 1 THEN false END AS p, CASE g / 3 % 3 WHEN 0 THEN true WHEN 1 THEN false END AS q,
  CASE WHEN g % 6 > 0 THEN g / 8.0 END::numeric(10,3) AS d, g / 4.0::float8 AS f FROM generate_series(1, 5000) g;
--> SELECT 5000
SELECT DISTINCT p, q, p AND q, p OR q, NOT p, p IS TRUE, p IS NOT FALSE, p IS NULL, p IS DISTINCT FROM q, nullif(p, q),
  p AND q AND true, p OR NULL OR q FROM v ORDER BY 1, 2;
--> [p boolean, q boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, nullif boolean, ?column? boolean, ?column? boolean]
--> f|f|f|f|t|f|f|f|f|NULL|f|NULL
--> f|t|f|t|t|f|f|f|t|f|f|t
--> f|NULL|f|NULL|t|f|f|f|t|f|f|NULL
--> t|f|f|t|f|t|t|f|t|t|f|t
--> t|t|t|t|f|t|t|f|f|NULL|t|t
--> t|NULL|NULL|t|f|t|t|f|t|t|NULL|t
--> NULL|f|f|NULL|NULL|f|t|t|t|NULL|f|NULL
--> NULL|t|NULL|t|NULL|f|t|t|t|NULL|NULL|t
--> NULL|NULL|NULL|NULL|NULL|f|t|t|f|NULL|NULL|NULL
SELECT count(*), sum(id) FROM v WHERE n <> 0 AND 12 / n > 6;
--> [count bigint, sum bigint]
--> 1250|3123750
SELECT count(*), sum(id) FROM v WHERE n = 0 OR 12 / n > 6;
--> [count bigint, sum bigint]
--> 2500|6251250
SELECT sum(CASE WHEN n = 0 THEN -1 ELSE 12 / n END), sum(12 / nullif(n, 0)), sum(coalesce(n, id, 1 / (id - id))) FROM v;
--> [sum bigint, sum bigint, sum bigint]
--> 21250|22500|3130000
SELECT sum(CASE WHEN id < 0 THEN 1 / 0 END) FROM v;
--> ERROR 22012
SELECT CASE WHEN false THEN 1 / 0 ELSE 2 END, coalesce(1, 1 / 0), false AND 1 / 0 = 1;
--> [case integer, coalesce integer, ?column? boolean]
--> 2|1|f
SELECT 1 / 0 FROM v WHERE id < 0;
--> ERROR 22012
SELECT id, CASE n WHEN 0 THEN 'zero' WHEN 1 THEN s ELSE coalesce(s, 'none') || '!' END, coalesce(d, 0), coalesce(d, 1e25, 7),
  n IN (0, 2), n NOT IN (1, NULL), s BETWEEN 'w2' AND 'w4', greatest(n, 1), least(d, f) FROM v WHERE id % 997 < 2 ORDER BY id;
--> [id integer, case text, coalesce numeric, coalesce numeric, ?column? boolean, ?column? boolean, ?column? boolean, greatest integer, least double precision]
--> 1|w1|0.125|0.125|f|f|f|1|0.125
--> 997|w3|124.625|124.625|f|f|t|1|124.625
--> 998|w4!|124.750|124.750|t|NULL|t|2|124.75
--> 1994|w6!|249.250|249.250|t|NULL|f|2|249.25
--> 1995|none!|249.375|249.375|NULL|NULL|NULL|1|249.375
--> 2991|w2!|373.875|373.875|NULL|NULL|t|1|373.875
--> 2992|zero|374.000|374.000|t|NULL|t|1|374
--> 3988|zero|498.500|498.500|t|NULL|f|1|498.5
--> 3989|w6|498.625|498.625|f|f|f|1|498.625
--> 4985|NULL|623.125|623.125|f|f|NULL|1|623.125
--> 4986|w2!|0|10000000000000000000000000|t|NULL|t|2|1246.5
SELECT count(*) FROM v WHERE CASE WHEN id % 2 = 0 THEN n + 1 IN (1, 3) ELSE CASE n * 2 WHEN 2 THEN true END END;
--> [count bigint]
--> 3750
SELECT count(x) FROM (SELECT CASE (random() * 2)::int WHEN 0 THEN 1 WHEN 1 THEN 1 WHEN 2 THEN 1 END AS x FROM v) r;
--> [count bigint]
--> 5000
SELECT md5(string_agg(concat(upper(s), n + id, d * d, f * n, length(s || s)), ',' ORDER BY id)) FROM v;
--> [md5 text]
--> b84687974654a89efab6ac817f1c18d3
SELECT sum(n + 2147483645) FROM v;
--> [sum bigint]
--> 8053063672500
SELECT sum(n + 2147483646) FROM v;
--> ERROR 22003

-- A row that LIMIT never reaches raises nothing.
SELECT 10 / (5 - g) FROM generate_series(1, 10) g LIMIT 3;
--> [?column? integer]
--> 2
--> 3
--> 5
SELECT g FROM generate_series(1, 10) g WHERE 10 / (5 - g) > 2 LIMIT 2;
--> [g integer]
--> 2
--> 3
SELECT 10 / (5 - g) FROM generate_series(1, 10) g LIMIT 5;
--> ERROR 22012
SELECT id FROM v LIMIT NULL OFFSET 4998;
--> [id integer]
--> 4999
--> 5000
SELECT id FROM v LIMIT 0;
--> [id integer]
SELECT id FROM v LIMIT -1;
--> ERROR 2201W
SELECT id FROM v OFFSET -1;
--> ERROR 2201X
SELECT * FROM (SELECT id FROM v LIMIT 3000) a OFFSET 2998 LIMIT 1;
--> [id integer]
--> 2999
SELECT * FROM (SELECT id FROM v LIMIT 3) a WHERE id > 1;
--> [id integer]
--> 2
--> 3
SELECT generate_series(1, 9223372036854775807) LIMIT 2;
--> [generate_series bigint]
--> 1
--> 2

-- Values that are large only once they are computed.
SELECT count(*), sum(length(repeat('ab', 20000 + id))) FROM v WHERE id <= 2500;
--> [count bigint, sum bigint]
--> 2500|106252500
SELECT count(DISTINCT md5(x)) FROM (SELECT repeat('x', 100000) AS x, id FROM v WHERE id <= 400 ORDER BY id DESC) big;
--> [count bigint]
--> 1

-- Types and names of results.
SELECT 1, 2147483648, 1.5, 1e3, 'a', true, NULL, -32768::int8, 1::int2 + 1::int2, 1 + 1.0, 1 + 1::float4, 1.0 + 1::float8,
  'a'::varchar(2), 'a'::varchar || 'b', '\x01'::bytea, date '2024-02-29' + 1, timestamp '2024-01-01' + interval '1 day';
--> [?column? integer, ?column? bigint, ?column? numeric, ?column? numeric, ?column? text, ?column? boolean, ?column? text, ?column? bigint, ?column? smallint, ?column? numeric, ?column? double precision, ?column? double precision, varchar character varying(2), ?column? text, bytea bytea, ?column? date, ?column? timestamp without time zone]
--> 1|2147483648|1.5|1000|a|t|NULL|-32768|2|2.0|2|2|a|ab|\x01|2024-03-01|2024-01-02 00:00:00
SELECT 1 + 'x';
--> ERROR 22P02
SELECT 1 + true;
--> ERROR 42883
SELECT nosuch FROM v;
--> ERROR 42703
SELECT nosuch(1);
--> ERROR 42883
SELECT id FROM v, v w;
--> ERROR 42702
SELECT id, count(*) FROM v;
--> ERROR 42803
SELEC 1;
--> ERROR 42601
