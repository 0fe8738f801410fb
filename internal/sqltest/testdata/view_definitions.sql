-- The text of views, in PostgreSQL's layout.
CREATE TABLE t (id int PRIMARY KEY, name varchar(20), n numeric(8,2), b bigint, s text, d date, ts timestamptz, ok boolean, tags text[], j jsonb, f float8, sm smallint);
--> CREATE TABLE
CREATE TABLE u (id int, t_id int, amount numeric, note text);
--> CREATE TABLE
CREATE FUNCTION shown(v regclass) RETURNS SETOF text LANGUAGE sql AS 'VALUES (pg_get_viewdef(v)), (pg_get_viewdef(v, true))';
--> CREATE FUNCTION
CREATE VIEW v01 AS SELECT id, name AS who, n * 2 AS twice, 1 AS one, 'x' AS x, NULL AS nothing FROM t WHERE id > 5 AND (name = 'a' OR NOT ok) ORDER BY name DESC, 1 LIMIT 10 OFFSET 2;
--> CREATE VIEW
SELECT shown('v01');
--> [shown text]
-->  SELECT id,
-->     name AS who,
-->     (n * (2)::numeric) AS twice,
-->     1 AS one,
-->     'x'::text AS x,
-->     NULL::text AS nothing
-->    FROM t
-->   WHERE ((id > 5) AND (((name)::text = 'a'::text) OR (NOT ok)))
-->   ORDER BY name DESC, id
-->  OFFSET 2
-->  LIMIT 10;
-->  SELECT id,
-->     name AS who,
-->     n * 2::numeric AS twice,
-->     1 AS one,
-->     'x'::text AS x,
-->     NULL::text AS nothing
-->    FROM t
-->   WHERE id > 5 AND (name::text = 'a'::text OR NOT ok)
-->   ORDER BY name DESC, id
-->  OFFSET 2
-->  LIMIT 10;
CREATE VIEW v02 AS SELECT t.id, sum(u.amount) AS total, count(*), count(DISTINCT u.note) FILTER (WHERE u.amount > 0) AS notes FROM t LEFT JOIN u ON u.t_id = t.id AND u.amount > 1.5 JOIN u w ON w.id = u.id GROUP BY t.id HAVING count(*) > 1;
--> CREATE VIEW
SELECT shown('v02');
--> [shown text]
-->  SELECT t.id,
-->     sum(u.amount) AS total,
-->     count(*) AS count,
-->     count(DISTINCT u.note) FILTER (WHERE (u.amount > (0)::numeric)) AS notes
-->    FROM ((t
-->      LEFT JOIN u ON (((u.t_id = t.id) AND (u.amount > 1.5))))
-->      JOIN u w ON ((w.id = u.id)))
-->   GROUP BY t.id
-->  HAVING (count(*) > 1);
-->  SELECT t.id,
-->     sum(u.amount) AS total,
-->     count(*) AS count,
-->     count(DISTINCT u.note) FILTER (WHERE u.amount > 0::numeric) AS notes
-->    FROM t
-->      LEFT JOIN u ON u.t_id = t.id AND u.amount > 1.5
-->      JOIN u w ON w.id = u.id
-->   GROUP BY t.id
-->  HAVING count(*) > 1;
CREATE VIEW v03 AS SELECT a.id FROM t a, u WHERE a.id = u.id AND EXISTS (SELECT 1 FROM t WHERE t.id = u.t_id) AND a.id IN (SELECT id FROM u) AND a.b NOT IN (1, 2) AND a.id IN (3, 4) AND name IN ('a', 'b');
--> CREATE VIEW
SELECT shown('v03');
--> [shown text]
-->  SELECT a.id
-->    FROM t a,
-->     u
-->   WHERE ((a.id = u.id) AND (EXISTS ( SELECT 1
-->            FROM t
-->           WHERE (t.id = u.t_id))) AND (a.id IN ( SELECT u_1.id
-->            FROM u u_1)) AND (a.b <> ALL (ARRAY[(1)::bigint, (2)::bigint])) AND (a.id = ANY (ARRAY[3, 4])) AND ((a.name)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[])));
-->  SELECT a.id
-->    FROM t a,
-->     u
-->   WHERE a.id = u.id AND (EXISTS ( SELECT 1
-->            FROM t
-->           WHERE t.id = u.t_id)) AND (a.id IN ( SELECT u_1.id
-->            FROM u u_1)) AND (a.b <> ALL (ARRAY[1::bigint, 2::bigint])) AND (a.id = ANY (ARRAY[3, 4])) AND (a.name::text = ANY (ARRAY['a'::character varying, 'b'::character varying]::text[]));
CREATE VIEW v04 AS SELECT id, CASE WHEN n > 0 THEN 'plus' WHEN n < 0 THEN 'minus' END AS sign, CASE id WHEN 1 THEN 2 ELSE 3 END AS other, (SELECT max(amount) FROM u) AS most, COALESCE(name, 'x') AS c, NULLIF(id, 0) AS z FROM t;
--> CREATE VIEW
SELECT shown('v04');
--> [shown text]
-->  SELECT id,
-->         CASE
-->             WHEN (n > (0)::numeric) THEN 'plus'::text
-->             WHEN (n < (0)::numeric) THEN 'minus'::text
-->             ELSE NULL::text
-->         END AS sign,
-->         CASE id
-->             WHEN 1 THEN 2
-->             ELSE 3
-->         END AS other,
-->     ( SELECT max(u.amount) AS max
-->            FROM u) AS most,
-->     COALESCE(name, 'x'::character varying) AS c,
-->     NULLIF(id, 0) AS z
-->    FROM t;
-->  SELECT id,
-->         CASE
-->             WHEN n > 0::numeric THEN 'plus'::text
-->             WHEN n < 0::numeric THEN 'minus'::text
-->             ELSE NULL::text
-->         END AS sign,
-->         CASE id
-->             WHEN 1 THEN 2
-->             ELSE 3
-->         END AS other,
-->     ( SELECT max(u.amount) AS max
-->            FROM u) AS most,
-->     COALESCE(name, 'x'::character varying) AS c,
-->     NULLIF(id, 0) AS z
-->    FROM t;
CREATE VIEW v05 AS SELECT id FROM t UNION SELECT id FROM u UNION ALL SELECT 3 ORDER BY 1;
--> CREATE VIEW
SELECT shown('v05');
--> [shown text]
--> (
-->          SELECT t.id
-->            FROM t
-->         UNION
-->          SELECT u.id
-->            FROM u
--> ) UNION ALL
-->  SELECT 3 AS id
-->   ORDER BY 1;
--> (
-->          SELECT t.id
-->            FROM t
-->         UNION
-->          SELECT u.id
-->            FROM u
--> ) UNION ALL
-->  SELECT 3 AS id
-->   ORDER BY 1;
CREATE VIEW v06 AS WITH a AS (SELECT id, n FROM t WHERE ok), b AS (SELECT id FROM u) SELECT a.id, n FROM a JOIN b ON a.id = b.id;
--> CREATE VIEW
SELECT shown('v06');
--> [shown text]
-->  WITH a AS (
-->          SELECT t.id,
-->             t.n
-->            FROM t
-->           WHERE t.ok
-->         ), b AS (
-->          SELECT u.id
-->            FROM u
-->         )
-->  SELECT a.id,
-->     a.n
-->    FROM (a
-->      JOIN b ON ((a.id = b.id)));
-->  WITH a AS (
-->          SELECT t.id,
-->             t.n
-->            FROM t
-->           WHERE t.ok
-->         ), b AS (
-->          SELECT u.id
-->            FROM u
-->         )
-->  SELECT a.id,
-->     a.n
-->    FROM a
-->      JOIN b ON a.id = b.id;
CREATE VIEW v07 AS SELECT DISTINCT ON (name) name, row_number() OVER (PARTITION BY name ORDER BY id DESC) AS rn, sum(n) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS run FROM t ORDER BY name, id;
--> CREATE VIEW
SELECT shown('v07');
--> [shown text]
-->  SELECT DISTINCT ON (name) name,
-->     row_number() OVER (PARTITION BY name ORDER BY id DESC) AS rn,
-->     sum(n) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS run
-->    FROM t
-->   ORDER BY name, id;
-->  SELECT DISTINCT ON (name) name,
-->     row_number() OVER (PARTITION BY name ORDER BY id DESC) AS rn,
-->     sum(n) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS run
-->    FROM t
-->   ORDER BY name, id;
CREATE VIEW v08 AS SELECT s.k, g, x.a FROM (SELECT id + 1 AS k FROM t) s CROSS JOIN generate_series(1, 3) g, (VALUES (1, 'a'), (2, 'b')) x (a, b), LATERAL (SELECT s.k AS again) l;
--> CREATE VIEW
SELECT shown('v08');
--> [shown text]
-->  SELECT s.k,
-->     g.g,
-->     x.a
-->    FROM (( SELECT (t.id + 1) AS k
-->            FROM t) s
-->      CROSS JOIN generate_series(1, 3) g(g)),
-->     ( VALUES (1,'a'::text), (2,'b'::text)) x(a, b),
-->     LATERAL ( SELECT s.k AS again) l;
-->  SELECT s.k,
-->     g.g,
-->     x.a
-->    FROM ( SELECT t.id + 1 AS k
-->            FROM t) s
-->      CROSS JOIN generate_series(1, 3) g(g),
-->     ( VALUES (1,'a'::text), (2,'b'::text)) x(a, b),
-->     LATERAL ( SELECT s.k AS again) l;
CREATE VIEW v09 AS SELECT id::text AS a, n::int AS b, (id + 1) * 2 - (3 - id) AS c, -id AS d, -1 AS e, 5::bigint AS f, s || name AS g, s LIKE 'a%' AS h, id BETWEEN 1 AND 2 AS i, s IS NULL AS j, (id > 1) IS NOT TRUE AS k, id IS DISTINCT FROM 3 AS l, tags[1] AS m, ARRAY[1, 2] AS n, j ->> 'k' AS o, ts + interval '1 day' AS p, b + 1 AS q, f > 0 AS r, id = ANY (ARRAY[1, 2]) AS s, upper(name) AS t, n + 1 AS u, sm = 1 AS v FROM t;
--> CREATE VIEW
SELECT shown('v09');
--> [shown text]
-->  SELECT (id)::text AS a,
-->     (n)::integer AS b,
-->     (((id + 1) * 2) - (3 - id)) AS c,
-->     (- id) AS d,
-->     '-1'::integer AS e,
-->     (5)::bigint AS f,
-->     (s || (name)::text) AS g,
-->     (s ~~ 'a%'::text) AS h,
-->     ((id >= 1) AND (id <= 2)) AS i,
-->     (s IS NULL) AS j,
-->     ((id > 1) IS NOT TRUE) AS k,
-->     (id IS DISTINCT FROM 3) AS l,
-->     tags[1] AS m,
-->     ARRAY[1, 2] AS n,
-->     (j ->> 'k'::text) AS o,
-->     (ts + '1 day'::interval) AS p,
-->     (b + 1) AS q,
-->     (f > (0)::double precision) AS r,
-->     (id = ANY (ARRAY[1, 2])) AS s,
-->     upper((name)::text) AS t,
-->     (n + (1)::numeric) AS u,
-->     (sm = 1) AS v
-->    FROM t;
-->  SELECT id::text AS a,
-->     n::integer AS b,
-->     (id + 1) * 2 - (3 - id) AS c,
-->     - id AS d,
-->     '-1'::integer AS e,
-->     5::bigint AS f,
-->     s || name::text AS g,
-->     s ~~ 'a%'::text AS h,
-->     id >= 1 AND id <= 2 AS i,
-->     s IS NULL AS j,
-->     (id > 1) IS NOT TRUE AS k,
-->     id IS DISTINCT FROM 3 AS l,
-->     tags[1] AS m,
-->     ARRAY[1, 2] AS n,
-->     j ->> 'k'::text AS o,
-->     ts + '1 day'::interval AS p,
-->     b + 1 AS q,
-->     f > 0::double precision AS r,
-->     id = ANY (ARRAY[1, 2]) AS s,
-->     upper(name::text) AS t,
-->     n + 1::numeric AS u,
-->     sm = 1 AS v
-->    FROM t;
CREATE VIEW v10 AS SELECT CURRENT_DATE AS a, CURRENT_TIMESTAMP AS b, now() AS c, extract(year FROM d) AS d, substring(s FROM 1 FOR 2) AS e, trim(s) AS f, ts AT TIME ZONE 'UTC' AS g, CURRENT_USER AS h, date_trunc('day', ts) AS i, greatest(id, 1) AS j, position('a' IN s) AS k, 'a'::varchar(3) AS l, 1.50::numeric(4,1) AS m, concat(s, 'x', 1) AS n, LOCALTIMESTAMP(0) AS o, now()::date AS p FROM t;
--> CREATE VIEW
SELECT shown('v10');
--> [shown text]
-->  SELECT CURRENT_DATE AS a,
-->     CURRENT_TIMESTAMP AS b,
-->     now() AS c,
-->     EXTRACT(year FROM d) AS d,
-->     SUBSTRING(s FROM 1 FOR 2) AS e,
-->     TRIM(BOTH FROM s) AS f,
-->     (ts AT TIME ZONE 'UTC'::text) AS g,
-->     CURRENT_USER AS h,
-->     date_trunc('day'::text, ts) AS i,
-->     GREATEST(id, 1) AS j,
-->     POSITION(('a'::text) IN (s)) AS k,
-->     'a'::character varying(3) AS l,
-->     1.50::numeric(4,1) AS m,
-->     concat(s, 'x', 1) AS n,
-->     LOCALTIMESTAMP(0) AS o,
-->     (now())::date AS p
-->    FROM t;
-->  SELECT CURRENT_DATE AS a,
-->     CURRENT_TIMESTAMP AS b,
-->     now() AS c,
-->     EXTRACT(year FROM d) AS d,
-->     SUBSTRING(s FROM 1 FOR 2) AS e,
-->     TRIM(BOTH FROM s) AS f,
-->     (ts AT TIME ZONE 'UTC'::text) AS g,
-->     CURRENT_USER AS h,
-->     date_trunc('day'::text, ts) AS i,
-->     GREATEST(id, 1) AS j,
-->     POSITION(('a'::text) IN (s)) AS k,
-->     'a'::character varying(3) AS l,
-->     1.50::numeric(4,1) AS m,
-->     concat(s, 'x', 1) AS n,
-->     LOCALTIMESTAMP(0) AS o,
-->     now()::date AS p
-->    FROM t;
CREATE VIEW v11 AS WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 5) SELECT n FROM r;
--> CREATE VIEW
SELECT shown('v11');
--> [shown text]
-->  WITH RECURSIVE r AS (
-->          SELECT 1 AS n
-->         UNION ALL
-->          SELECT (r_1.n + 1)
-->            FROM r r_1
-->           WHERE (r_1.n < 5)
-->         )
-->  SELECT n
-->    FROM r;
-->  WITH RECURSIVE r AS (
-->          SELECT 1 AS n
-->         UNION ALL
-->          SELECT r_1.n + 1
-->            FROM r r_1
-->           WHERE r_1.n < 5
-->         )
-->  SELECT n
-->    FROM r;
CREATE VIEW v12 AS SELECT 1;
--> CREATE VIEW
SELECT shown('v12');
--> [shown text]
-->  SELECT 1 AS "?column?";
-->  SELECT 1 AS "?column?";
CREATE VIEW v13 AS VALUES (1, 'a'), (2, 'b');
--> CREATE VIEW
SELECT shown('v13');
--> [shown text]
-->  VALUES (1,'a'::text), (2,'b'::text);
-->  VALUES (1,'a'::text), (2,'b'::text);
CREATE VIEW v14 AS SELECT name, ok, count(*) AS count, string_agg(s, ',' ORDER BY id) AS l, percentile_cont(0.5) WITHIN GROUP (ORDER BY f) AS p FROM t GROUP BY GROUPING SETS ((name, ok), (name), ());
--> CREATE VIEW
SELECT shown('v14');
--> [shown text]
-->  SELECT name,
-->     ok,
-->     count(*) AS count,
-->     string_agg(s, ','::text ORDER BY id) AS l,
-->     percentile_cont((0.5)::double precision) WITHIN GROUP (ORDER BY f) AS p
-->    FROM t
-->   GROUP BY GROUPING SETS ((name, ok), (name), ());
-->  SELECT name,
-->     ok,
-->     count(*) AS count,
-->     string_agg(s, ','::text ORDER BY id) AS l,
-->     percentile_cont(0.5::double precision) WITHIN GROUP (ORDER BY f) AS p
-->    FROM t
-->   GROUP BY GROUPING SETS ((name, ok), (name), ());
CREATE VIEW v15 AS SELECT lower(s) AS l, count(*) AS c FROM t GROUP BY lower(s) ORDER BY count(*) DESC NULLS LAST, lower(s);
--> CREATE VIEW
SELECT shown('v15');
--> [shown text]
-->  SELECT lower(s) AS l,
-->     count(*) AS c
-->    FROM t
-->   GROUP BY (lower(s))
-->   ORDER BY (count(*)) DESC NULLS LAST, (lower(s));
-->  SELECT lower(s) AS l,
-->     count(*) AS c
-->    FROM t
-->   GROUP BY (lower(s))
-->   ORDER BY (count(*)) DESC NULLS LAST, (lower(s));
CREATE VIEW v16 AS (SELECT id FROM t ORDER BY id LIMIT 1) EXCEPT (SELECT id FROM u INTERSECT SELECT t_id FROM u);
--> CREATE VIEW
SELECT shown('v16');
--> [shown text]
--> ( SELECT t.id
-->    FROM t
-->   ORDER BY t.id
-->  LIMIT 1)
--> EXCEPT (
-->          SELECT u.id
-->            FROM u
-->         INTERSECT
-->          SELECT u.t_id AS id
-->            FROM u
--> );
--> ( SELECT t.id
-->    FROM t
-->   ORDER BY t.id
-->  LIMIT 1)
--> EXCEPT (
-->          SELECT u.id
-->            FROM u
-->         INTERSECT
-->          SELECT u.t_id AS id
-->            FROM u
--> );
CREATE VIEW v17 (x, y) AS SELECT DISTINCT id, who FROM v01 WHERE id > ALL (SELECT id FROM u) AND twice > (SELECT 1);
--> CREATE VIEW
SELECT shown('v17');
--> [shown text]
-->  SELECT DISTINCT id AS x,
-->     who AS y
-->    FROM v01
-->   WHERE ((id > ALL ( SELECT u.id
-->            FROM u)) AND (twice > (( SELECT 1))::numeric));
-->  SELECT DISTINCT id AS x,
-->     who AS y
-->    FROM v01
-->   WHERE (id > ALL ( SELECT u.id
-->            FROM u)) AND twice > (( SELECT 1))::numeric;
CREATE VIEW v18 AS SELECT q.id FROM (SELECT id FROM t UNION SELECT id FROM u) q FULL JOIN (u JOIN t ON t.id = u.t_id) ON q.id = u.id;
--> CREATE VIEW
SELECT shown('v18');
--> [shown text]
-->  SELECT q.id
-->    FROM (( SELECT t_1.id
-->            FROM t t_1
-->         UNION
-->          SELECT u_1.id
-->            FROM u u_1) q
-->      FULL JOIN (u
-->      JOIN t ON ((t.id = u.t_id))) ON ((q.id = u.id)));
-->  SELECT q.id
-->    FROM ( SELECT t_1.id
-->            FROM t t_1
-->         UNION
-->          SELECT u_1.id
-->            FROM u u_1) q
-->      FULL JOIN (u
-->      JOIN t ON t.id = u.t_id) ON q.id = u.id;
CREATE VIEW v19 AS WITH m AS (SELECT id FROM t) SELECT x.id, y.id AS other FROM m x, m y, unnest(ARRAY[1]) WITH ORDINALITY o (v, i);
--> CREATE VIEW
SELECT shown('v19');
--> [shown text]
-->  WITH m AS (
-->          SELECT t.id
-->            FROM t
-->         )
-->  SELECT x.id,
-->     y.id AS other
-->    FROM m x,
-->     m y,
-->     unnest(ARRAY[1]) WITH ORDINALITY o(v, i);
-->  WITH m AS (
-->          SELECT t.id
-->            FROM t
-->         )
-->  SELECT x.id,
-->     y.id AS other
-->    FROM m x,
-->     m y,
-->     unnest(ARRAY[1]) WITH ORDINALITY o(v, i);
CREATE VIEW v20 AS SELECT id FROM t WHERE NOT (ok AND id = 1) AND (ok OR id > 2 AND id < 9) FOR UPDATE;
--> CREATE VIEW
SELECT shown('v20');
--> [shown text]
-->  SELECT id
-->    FROM t
-->   WHERE ((NOT (ok AND (id = 1))) AND (ok OR ((id > 2) AND (id < 9))))
-->  FOR UPDATE OF t;
-->  SELECT id
-->    FROM t
-->   WHERE NOT (ok AND id = 1) AND (ok OR id > 2 AND id < 9)
-->  FOR UPDATE OF t;
CREATE VIEW v21 AS SELECT row_to_json(t) AS r, t AS whole, (t).id AS i, tags[1:2] AS part FROM t;
--> CREATE VIEW
SELECT shown('v21');
--> [shown text]
-->  SELECT row_to_json(t.*) AS r,
-->     t.*::t AS whole,
-->     id AS i,
-->     tags[1:2] AS part
-->    FROM t;
-->  SELECT row_to_json(t.*) AS r,
-->     t.*::t AS whole,
-->     id AS i,
-->     tags[1:2] AS part
-->    FROM t;
CREATE VIEW v22 AS SELECT id FROM t WHERE (id, b) IN (SELECT id, t_id FROM u) AND NOT EXISTS (SELECT FROM u WHERE u.id = t.id) AND id NOT IN (SELECT id FROM u);
--> CREATE VIEW
SELECT shown('v22');
--> [shown text]
-->  SELECT id
-->    FROM t
-->   WHERE (((id, b) IN ( SELECT u.id,
-->             u.t_id
-->            FROM u)) AND (NOT (EXISTS ( SELECT
-->            FROM u
-->           WHERE (u.id = t.id)))) AND (NOT (id IN ( SELECT u.id
-->            FROM u))));
-->  SELECT id
-->    FROM t
-->   WHERE ((id, b) IN ( SELECT u.id,
-->             u.t_id
-->            FROM u)) AND NOT (EXISTS ( SELECT
-->            FROM u
-->           WHERE u.id = t.id)) AND NOT (id IN ( SELECT u.id
-->            FROM u));
CREATE VIEW v23 AS SELECT CASE WHEN ok THEN CASE WHEN id > 1 THEN 'a' ELSE 'b' END ELSE s END AS nested, sum(CASE WHEN ok THEN 1 ELSE 0 END) AS total FROM t GROUP BY 1;
--> CREATE VIEW
SELECT shown('v23');
--> [shown text]
-->  SELECT
-->         CASE
-->             WHEN ok THEN
-->             CASE
-->                 WHEN (id > 1) THEN 'a'::text
-->                 ELSE 'b'::text
-->             END
-->             ELSE s
-->         END AS nested,
-->     sum(
-->         CASE
-->             WHEN ok THEN 1
-->             ELSE 0
-->         END) AS total
-->    FROM t
-->   GROUP BY
-->         CASE
-->             WHEN ok THEN
-->             CASE
-->                 WHEN (id > 1) THEN 'a'::text
-->                 ELSE 'b'::text
-->             END
-->             ELSE s
-->         END;
-->  SELECT
-->         CASE
-->             WHEN ok THEN
-->             CASE
-->                 WHEN id > 1 THEN 'a'::text
-->                 ELSE 'b'::text
-->             END
-->             ELSE s
-->         END AS nested,
-->     sum(
-->         CASE
-->             WHEN ok THEN 1
-->             ELSE 0
-->         END) AS total
-->    FROM t
-->   GROUP BY (
-->         CASE
-->             WHEN ok THEN
-->             CASE
-->                 WHEN id > 1 THEN 'a'::text
-->                 ELSE 'b'::text
-->             END
-->             ELSE s
-->         END);
CREATE VIEW v24 AS SELECT id FROM t WHERE id = 1 UNION ALL SELECT id FROM t WHERE id = 2 UNION ALL SELECT id FROM t WHERE id = 3;
--> CREATE VIEW
SELECT shown('v24');
--> [shown text]
-->  SELECT t.id
-->    FROM t
-->   WHERE (t.id = 1)
--> UNION ALL
-->  SELECT t.id
-->    FROM t
-->   WHERE (t.id = 2)
--> UNION ALL
-->  SELECT t.id
-->    FROM t
-->   WHERE (t.id = 3);
-->  SELECT t.id
-->    FROM t
-->   WHERE t.id = 1
--> UNION ALL
-->  SELECT t.id
-->    FROM t
-->   WHERE t.id = 2
--> UNION ALL
-->  SELECT t.id
-->    FROM t
-->   WHERE t.id = 3;
CREATE VIEW v25 AS SELECT id + 1 AS k, ts::date AS day, id::text AS label, count(*) AS c FROM t GROUP BY 1, 2, 3 ORDER BY 1, 2;
--> CREATE VIEW
SELECT shown('v25');
--> [shown text]
-->  SELECT (id + 1) AS k,
-->     (ts)::date AS day,
-->     (id)::text AS label,
-->     count(*) AS c
-->    FROM t
-->   GROUP BY (id + 1), ((ts)::date), (id)::text
-->   ORDER BY (id + 1), ((ts)::date);
-->  SELECT id + 1 AS k,
-->     ts::date AS day,
-->     id::text AS label,
-->     count(*) AS c
-->    FROM t
-->   GROUP BY (id + 1), (ts::date), (id::text)
-->   ORDER BY (id + 1), (ts::date);
CREATE VIEW v26 AS SELECT id AS b, b AS id FROM t ORDER BY t.id;
--> CREATE VIEW
SELECT shown('v26');
--> [shown text]
-->  SELECT id AS b,
-->     b AS id
-->    FROM t
-->   ORDER BY t.id;
-->  SELECT id AS b,
-->     b AS id
-->    FROM t
-->   ORDER BY t.id;
CREATE VIEW v27 AS SELECT ARRAY(SELECT note FROM u WHERE t_id = t.id ORDER BY note) AS notes FROM t;
--> CREATE VIEW
SELECT shown('v27');
--> [shown text]
-->  SELECT ARRAY( SELECT u.note
-->            FROM u
-->           WHERE (u.t_id = t.id)
-->           ORDER BY u.note) AS notes
-->    FROM t;
-->  SELECT ARRAY( SELECT u.note
-->            FROM u
-->           WHERE u.t_id = t.id
-->           ORDER BY u.note) AS notes
-->    FROM t;
CREATE VIEW v28 AS SELECT t.id, e.value FROM t LEFT JOIN LATERAL jsonb_array_elements(t.j) e ON true;
--> CREATE VIEW
SELECT shown('v28');
--> [shown text]
-->  SELECT t.id,
-->     e.value
-->    FROM (t
-->      LEFT JOIN LATERAL jsonb_array_elements(t.j) e(value) ON (true));
-->  SELECT t.id,
-->     e.value
-->    FROM t
-->      LEFT JOIN LATERAL jsonb_array_elements(t.j) e(value) ON true;
CREATE VIEW v29 AS SELECT id FROM t TABLESAMPLE bernoulli (10) REPEATABLE (1);
--> CREATE VIEW
SELECT shown('v29');
--> [shown text]
-->  SELECT id
-->    FROM t TABLESAMPLE bernoulli (10) REPEATABLE (1);
-->  SELECT id
-->    FROM t TABLESAMPLE bernoulli (10) REPEATABLE (1);
CREATE VIEW v30 AS SELECT 1 - (2 - 3) AS a, 1 - 2 - 3 AS b, id % 2 * 3 AS c, 2 ^ f AS d, -(id + 1) AS e, 'it''s' || s || 'x' AS g, 3000000000 AS h, -1.5 AS i FROM t;
--> CREATE VIEW
SELECT shown('v30');
--> [shown text]
-->  SELECT (1 - (2 - 3)) AS a,
-->     ((1 - 2) - 3) AS b,
-->     ((id % 2) * 3) AS c,
-->     ((2)::double precision ^ f) AS d,
-->     (- (id + 1)) AS e,
-->     (('it''s'::text || s) || 'x'::text) AS g,
-->     '3000000000'::bigint AS h,
-->     '-1.5'::numeric AS i
-->    FROM t;
-->  SELECT 1 - (2 - 3) AS a,
-->     1 - 2 - 3 AS b,
-->     id % 2 * 3 AS c,
-->     2::double precision ^ f AS d,
-->     - (id + 1) AS e,
-->     ('it''s'::text || s) || 'x'::text AS g,
-->     '3000000000'::bigint AS h,
-->     '-1.5'::numeric AS i
-->    FROM t;
CREATE VIEW v31 AS SELECT "Odd name".id AS "select" FROM t "Odd name", u;
--> CREATE VIEW
SELECT shown('v31');
--> [shown text]
-->  SELECT "Odd name".id AS "select"
-->    FROM t "Odd name",
-->     u;
-->  SELECT "Odd name".id AS "select"
-->    FROM t "Odd name",
-->     u;
CREATE VIEW hidden AS WITH t AS (SELECT id FROM u), later AS (SELECT id FROM t WHERE id > 1) SELECT (SELECT max(id) FROM later) AS most, s COLLATE "C" AS s FROM public.t;
--> CREATE VIEW
SELECT shown('hidden');
--> [shown text]
-->  WITH t AS (
-->          SELECT u.id
-->            FROM u
-->         ), later AS (
-->          SELECT t_1.id
-->            FROM t t_1
-->           WHERE (t_1.id > 1)
-->         )
-->  SELECT ( SELECT max(later.id) AS max
-->            FROM later) AS most,
-->     (s COLLATE "C") AS s
-->    FROM public.t;
-->  WITH t AS (
-->          SELECT u.id
-->            FROM u
-->         ), later AS (
-->          SELECT t_1.id
-->            FROM t t_1
-->           WHERE t_1.id > 1
-->         )
-->  SELECT ( SELECT max(later.id) AS max
-->            FROM later) AS most,
-->     s COLLATE "C" AS s
-->    FROM public.t;
ALTER TABLE u RENAME TO renamed;
--> ALTER TABLE
ALTER TABLE renamed RENAME t_id TO parent;
--> ALTER TABLE
SELECT shown('v03');
--> [shown text]
-->  SELECT a.id
-->    FROM t a,
-->     renamed
-->   WHERE ((a.id = renamed.id) AND (EXISTS ( SELECT 1
-->            FROM t
-->           WHERE (t.id = renamed.parent))) AND (a.id IN ( SELECT renamed_1.id
-->            FROM renamed renamed_1)) AND (a.b <> ALL (ARRAY[(1)::bigint, (2)::bigint])) AND (a.id = ANY (ARRAY[3, 4])) AND ((a.name)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[])));
-->  SELECT a.id
-->    FROM t a,
-->     renamed
-->   WHERE a.id = renamed.id AND (EXISTS ( SELECT 1
-->            FROM t
-->           WHERE t.id = renamed.parent)) AND (a.id IN ( SELECT renamed_1.id
-->            FROM renamed renamed_1)) AND (a.b <> ALL (ARRAY[1::bigint, 2::bigint])) AND (a.id = ANY (ARRAY[3, 4])) AND (a.name::text = ANY (ARRAY['a'::character varying, 'b'::character varying]::text[]));
SELECT definition FROM pg_views WHERE viewname = 'v12';
--> [definition text]
-->  SELECT 1 AS "?column?";
SELECT pg_get_viewdef('v12'), pg_get_viewdef('t'::regclass), pg_get_viewdef(0);
--> [pg_get_viewdef text, pg_get_viewdef text, pg_get_viewdef text]
-->  SELECT 1 AS "?column?";|NULL|NULL
SELECT pg_get_viewdef('missing');
--> ERROR 42P01
SELECT pg_get_ruledef(oid), pg_get_ruledef(oid, true) FROM pg_rewrite WHERE ev_class = 'v12'::regclass;
--> [pg_get_ruledef text, pg_get_ruledef text]
--> CREATE RULE "_RETURN" AS
-->     ON SELECT TO public.v12 DO INSTEAD  SELECT 1 AS "?column?";|CREATE RULE "_RETURN" AS
-->     ON SELECT TO v12 DO INSTEAD  SELECT 1 AS "?column?";

-- What adds nothing to the meaning is kept too.
CREATE TABLE x (id int, b bigint, s text, name varchar(9));
--> CREATE TABLE
CREATE FUNCTION padded(a int, b int DEFAULT 1, c text DEFAULT 'x') RETURNS int RETURN a + b;
--> CREATE FUNCTION
CREATE VIEW w1 AS WITH RECURSIVE n (i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 3), m AS MATERIALIZED (SELECT id FROM x)
  SELECT id, padded(i), padded(c => 'y', a => id) AS named, rank() OVER (w ORDER BY i) AS place, sum(i) OVER (w ROWS 1 PRECEDING) AS near, count(*) OVER w AS peers
  FROM x FULL JOIN m USING (id), n GROUP BY DISTINCT ROLLUP (id, (i, b)), CUBE (i), GROUPING SETS ((), i) WINDOW w AS (PARTITION BY id);
--> CREATE VIEW
SELECT shown('w1');
--> [shown text]
-->  WITH RECURSIVE n(i) AS (
-->          VALUES (1)
-->         UNION
-->          SELECT (n_1.i + 1)
-->            FROM n n_1
-->           WHERE (n_1.i < 3)
-->         ), m AS MATERIALIZED (
-->          SELECT x_1.id
-->            FROM x x_1
-->         )
-->  SELECT id,
-->     padded(n.i) AS padded,
-->     padded(c => 'y'::text, a => id) AS named,
-->     rank() OVER (w ORDER BY n.i) AS place,
-->     sum(n.i) OVER (w ROWS 1 PRECEDING) AS near,
-->     count(*) OVER w AS peers
-->    FROM (x
-->      FULL JOIN m USING (id)),
-->     n
-->   GROUP BY DISTINCT ROLLUP(id, (n.i, x.b)), CUBE(n.i), GROUPING SETS ((), (n.i))
-->   WINDOW w AS (PARTITION BY id);
-->  WITH RECURSIVE n(i) AS (
-->          VALUES (1)
-->         UNION
-->          SELECT n_1.i + 1
-->            FROM n n_1
-->           WHERE n_1.i < 3
-->         ), m AS MATERIALIZED (
-->          SELECT x_1.id
-->            FROM x x_1
-->         )
-->  SELECT id,
-->     padded(n.i) AS padded,
-->     padded(c => 'y'::text, a => id) AS named,
-->     rank() OVER (w ORDER BY n.i) AS place,
-->     sum(n.i) OVER (w ROWS 1 PRECEDING) AS near,
-->     count(*) OVER w AS peers
-->    FROM x
-->      FULL JOIN m USING (id),
-->     n
-->   GROUP BY DISTINCT ROLLUP(id, (n.i, x.b)), CUBE(n.i), GROUPING SETS ((), (n.i))
-->   WINDOW w AS (PARTITION BY id);
CREATE VIEW w2 AS SELECT btrim(s) AS a, TRIM(TRAILING 'x' FROM name) AS b, JSON_OBJECT('k': id ABSENT ON NULL) AS c, s IS JSON ARRAY AS d, '2'::bigint AS e, 2::bigint AS f FROM x;
--> CREATE VIEW
SELECT shown('w2');
--> [shown text]
-->  SELECT btrim(s) AS a,
-->     TRIM(TRAILING 'x'::text FROM name) AS b,
-->     JSON_OBJECT('k' : id ABSENT ON NULL RETURNING json) AS c,
-->     (s IS JSON ARRAY) AS d,
-->     '2'::bigint AS e,
-->     (2)::bigint AS f
-->    FROM x;
-->  SELECT btrim(s) AS a,
-->     TRIM(TRAILING 'x'::text FROM name) AS b,
-->     JSON_OBJECT('k' : id ABSENT ON NULL RETURNING json) AS c,
-->     s IS JSON ARRAY AS d,
-->     '2'::bigint AS e,
-->     2::bigint AS f
-->    FROM x;
CREATE TABLE converted (a date DEFAULT now()::date, b date DEFAULT now(), c bigint DEFAULT 0::bigint, d bigint DEFAULT '0', e bigint DEFAULT 0, f text DEFAULT 5);
--> CREATE TABLE
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'converted'::regclass ORDER BY adnum;
--> [pg_get_expr text]
--> (now())::date
--> now()
--> (0)::bigint
--> '0'::bigint
--> 0
--> 5
-- A view takes the defaults that a function has when it runs.
CREATE VIEW w3 AS SELECT padded(1);
--> CREATE VIEW
CREATE OR REPLACE FUNCTION padded(a int, b int DEFAULT 5, c text DEFAULT 'x') RETURNS int RETURN a + b;
--> CREATE FUNCTION
TABLE w3;
--> [padded integer]
--> 6
-- The text of USING keeps its meaning when a column is renamed, or another takes the name.
CREATE TABLE l AS SELECT 1 AS k, 2 AS x;
--> SELECT 1
CREATE TABLE r AS SELECT 1 AS k, 3 AS y;
--> SELECT 1
CREATE VIEW w4 AS SELECT * FROM l FULL JOIN r USING (k);
--> CREATE VIEW
ALTER TABLE l RENAME k TO old;
--> ALTER TABLE
ALTER TABLE l RENAME x TO k;
--> ALTER TABLE
DO $$ BEGIN EXECUTE 'CREATE VIEW w5 AS ' || pg_get_viewdef('w4'); END $$;
--> DO
TABLE w5;
--> [k integer, x integer, y integer]
--> 1|2|3
