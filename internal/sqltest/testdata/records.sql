SELECT ROW(1, 'a b', NULL), (1, 2), ROW(), ROW(ROW(1, ''), ARRAY[1, 2]), pg_typeof(ROW(1));
--> [row record, row record, row record, row record, pg_typeof regtype]
--> (1,"a b",)|(1,2)|()|("(1,"""")","{1,2}")|record
SELECT (ROW(1, 2.5)).f2, (ROW(1, 2)).*;
--> [f2 numeric, f1 integer, f2 integer]
--> 2.5|1|2
SELECT (ROW(1)).f2;
--> ERROR 42703
SELECT (1).a;
--> ERROR 42809
SELECT (1).*;
--> ERROR 42809
CREATE TABLE t (id int PRIMARY KEY, gone int, name text);
--> CREATE TABLE
ALTER TABLE t DROP COLUMN gone;
--> ALTER TABLE
CREATE TABLE u (id int, note text);
--> CREATE TABLE
INSERT INTO t VALUES (1, 'one'), (2, NULL), (3, 'three');
--> INSERT 0 3
INSERT INTO u VALUES (1, 'x'), (NULL, NULL);
--> INSERT 0 2
SELECT t, t.*::text, ROW(t.*, 9), (t).name, name(t), pg_typeof(t), row_to_json(t.*), t.to_jsonb FROM t ORDER BY t DESC;
--> ERROR 42702
SELECT (t).* FROM t ORDER BY 1;
--> [id integer, name text]
--> 1|one
--> 2|NULL
--> 3|three
SELECT (t).nope FROM t;
--> ERROR 42703
SELECT t.text FROM t;
--> ERROR 42703
SELECT t.id, u, u IS NULL, u IS NOT NULL, u IS DISTINCT FROM NULL, to_json(u) FROM t LEFT JOIN u ON t.id = coalesce(u.id, 2) ORDER BY 1;
--> [id integer, u -, ?column? boolean, ?column? boolean, ?column? boolean, to_json json]
--> 1|(1,x)|f|t|t|{"id":1,"note":"x"}
--> 2|(,)|t|f|t|{"id":null,"note":null}
--> 3|NULL|t|f|f|NULL
SELECT t.id, s, count(s) FROM t LEFT JOIN (SELECT id, 5 AS five FROM u) s USING (id) GROUP BY t.id, s ORDER BY 1;
--> [id integer, s record, count bigint]
--> 1|(1,5)|1
--> 2|NULL|0
--> 3|NULL|0
SELECT t.id, s FROM t LEFT JOIN (SELECT id FROM u) s ON t.id = coalesce(s.id, 2) ORDER BY 1;
--> [id integer, s record]
--> 1|(1)
--> 2|()
--> 3|NULL
SELECT t, u FROM t FULL JOIN u USING (id) ORDER BY t.id, u.id;
--> [t -, u -]
--> (1,one)|(1,x)
--> (2,)|NULL
--> (3,three)|NULL
--> NULL|(,)
SELECT j, to_json(j) FROM (t JOIN u USING (id)) j;
--> [j record, to_json json]
--> (1,one,x)|{"id":1,"name":"one","note":"x"}
SELECT v, to_json(v) FROM (VALUES (1, 'a')) v (p, q);
--> [v record, to_json json]
--> (1,a)|{"p":1,"q":"a"}
SELECT g, e FROM generate_series(1, 1) g, json_each('{"a": 1}') e;
--> [g integer, e record]
--> 1|(a,1)
SELECT array_agg(t ORDER BY id), json_agg(t ORDER BY id)::jsonb, count(DISTINCT t), count(t.*) FROM t;
--> [array_agg -, json_agg jsonb, count bigint, count bigint]
--> {"(1,one)","(2,)","(3,three)"}|[{"id": 1, "name": "one"}, {"id": 2, "name": null}, {"id": 3, "name": "three"}]|3|3
SELECT t, count(*) FROM t GROUP BY id ORDER BY id;
--> [t -, count bigint]
--> (1,one)|1
--> (2,)|1
--> (3,three)|1
SELECT u FROM u GROUP BY id;
--> ERROR 42803
SELECT (SELECT t FROM u LIMIT 1), ((SELECT x FROM t x WHERE x.id = t.id)).name FROM t ORDER BY id;
--> [t -, name text]
--> (1,one)|one
--> (2,)|NULL
--> (3,three)|three
SELECT ROW(1, 'x')::t, (ROW('7', 8)::t).*, '(4,four)'::t, NULL::t IS NULL, ROW(NULL, NULL)::t IS NULL;
--> [row -, id integer, name text, t -, ?column? boolean, ?column? boolean]
--> (1,x)|7|8|(4,four)|t|t
SELECT ROW(1)::t;
--> ERROR 42846
SELECT ROW(1, 2, 3)::t;
--> ERROR 42846
SELECT ROW(now(), 2)::t;
--> ERROR 42846
SELECT t::u FROM t ORDER BY id;
--> ERROR 42846
SELECT id FROM t WHERE t = ROW(2, NULL)::t OR t = '(1,one)'::t OR t = ROW(3, 'three'::text) ORDER BY 1;
--> [id integer]
--> 1
--> 2
--> 3
SELECT ROW(1, NULL) IS NULL, ROW(1, NULL) IS NOT NULL, ROW(NULL, NULL) IS NULL, ROW(ROW(NULL)) IS NULL, ROW() IS NULL, ROW() IS NOT NULL;
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> f|f|t|f|t|t
SELECT a, b, (a, b) = (1, 2) AS eq, (a, b) <> (1, 2) AS ne, (a, b) < (1, 2) AS lt, (a, b) <= (1, 2) AS le, (a, b) > (1, 2) AS gt, (a, b, 0) >= (1, 2, 0.5) AS ge,
    (a, b) IS DISTINCT FROM (1, NULL) AS d, (a, b) IN ((1, 2), (0, 3)) AS i, (a, b) NOT IN ((1, 2), (0, NULL)) AS ni, (a, b) BETWEEN (0, 3) AND (1, 2) AS bt
    FROM unnest('{0,1,2,NULL}'::int[]) a, unnest('{1,2,3,NULL}'::int[]) b ORDER BY 1, 2;
--> [a integer, b integer, eq boolean, ne boolean, lt boolean, le boolean, gt boolean, ge boolean, d boolean, i boolean, ni boolean, bt boolean]
--> 0|1|f|t|t|t|f|f|t|f|NULL|f
--> 0|2|f|t|t|t|f|f|t|f|NULL|f
--> 0|3|f|t|t|t|f|f|t|t|NULL|t
--> 0|NULL|f|t|t|t|f|f|t|NULL|NULL|NULL
--> 1|1|f|t|t|t|f|f|t|f|t|t
--> 1|2|t|f|f|t|f|f|t|t|f|t
--> 1|3|f|t|f|f|t|t|t|f|t|f
--> 1|NULL|NULL|NULL|NULL|NULL|NULL|NULL|f|NULL|NULL|NULL
--> 2|1|f|t|f|f|t|t|t|f|t|f
--> 2|2|f|t|f|f|t|t|t|f|t|f
--> 2|3|f|t|f|f|t|t|t|f|t|f
--> 2|NULL|f|t|f|f|t|t|t|f|t|f
--> NULL|1|f|t|NULL|NULL|NULL|NULL|t|f|NULL|NULL
--> NULL|2|NULL|NULL|NULL|NULL|NULL|NULL|t|NULL|NULL|NULL
--> NULL|3|f|t|NULL|NULL|NULL|NULL|t|NULL|NULL|NULL
--> NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|t|NULL|NULL|NULL
SELECT (1, 2) = (1, 2, 3);
--> ERROR 42601
SELECT ROW() = ROW();
--> ERROR 0A000
SELECT (1, 2) + (1, 2);
--> ERROR 42804
SELECT ('a', 'b') ~~ ('a', 'b');
--> ERROR 0A000
SELECT (1, true) = (1, 2);
--> ERROR 42883
SELECT id, (id, name) IN (SELECT id, 'one' FROM u), (id, name) NOT IN (SELECT 1, 'one'), (id, name) = (SELECT 1, 'one'), (id, name) > (SELECT 2, 'a'),
    (id, name) < ANY (SELECT id, 'p' FROM u), (id, name) >= ALL (VALUES (1, 'z'), (2, 'a')), (id, 1) = (SELECT id, 1 FROM u WHERE u.id = t.id) FROM t ORDER BY 1;
--> [id integer, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> 1|t|f|t|f|t|f|t
--> 2|NULL|t|f|NULL|NULL|NULL|NULL
--> 3|f|t|f|t|NULL|t|NULL
SELECT (1, 2) IN (SELECT 1);
--> ERROR 42601
SELECT (1, 2) = (SELECT 1, 2, 3);
--> ERROR 42601
SELECT (1, 'x') = (SELECT * FROM u);
--> ERROR 21000
SELECT ROW(1, 2) = ANY (ARRAY[ROW(1, 2), ROW(3, 4)]), ROW(1, NULL::int) = ANY (ARRAY[ROW(1, NULL::int)]), (1, 2) = ANY (ARRAY(SELECT (id, 2) FROM t));
--> [?column? boolean, ?column? boolean, ?column? boolean]
--> t|t|t
SELECT CASE WHEN id = 1 THEN ROW(1, 'a') WHEN id = 2 THEN ROW(2.5, 'b') END, CASE WHEN id = 1 THEN ROW(1) ELSE ROW('a', 'b') END FROM t ORDER BY id;
--> [case record, row record]
--> (1,a)|(1)
--> (2.5,b)|(a,b)
--> NULL|(a,b)
SELECT ROW(1, 'a'::text) UNION SELECT ROW(1, 'a'::text) UNION SELECT ROW(2, 'a'::text) ORDER BY 1;
--> [row record]
--> (1,a)
--> (2,a)
SELECT coalesce(t, ROW(0, 'none')) FROM t ORDER BY id;
--> ERROR 42804
SELECT coalesce(t, 1) FROM t;
--> ERROR 42804
SELECT '(1)'::record;
--> ERROR 0A000
SELECT '{}'::json AS j GROUP BY 1;
--> ERROR 42883
SELECT DISTINCT ARRAY['{}'::json];
--> ERROR 42883
SELECT '{}'::json ORDER BY 1;
--> ERROR 42883
CREATE TABLE holder (k int, r t, rs t[]);
--> CREATE TABLE
INSERT INTO holder VALUES (1, ROW(1, 'a'), ARRAY[ROW(2, 'b')]::t[]), (2, (3, NULL), '{}'), (3, NULL, NULL);
--> INSERT 0 3
INSERT INTO holder (k, r.name, rs[1].id, rs[1].name, rs[2]) VALUES (4, 'n', 5, 'five', '(6,six)');
--> INSERT 0 1
INSERT INTO holder (k, r) SELECT 10 + id, t FROM t WHERE id = 1;
--> INSERT 0 1
UPDATE holder SET r.id = (r).id + 1, rs[1].name = 'z' || k;
--> UPDATE 5
SELECT k, r, rs, rs[1].name, (holder.r).id, (rs[1]).* FROM holder ORDER BY k;
--> [k integer, r -, rs -, name text, id integer, id integer, name text]
--> 1|(2,a)|{"(2,z1)"}|z1|2|2|z1
--> 2|(4,)|{"(,z2)"}|z2|4|NULL|z2
--> 3|(,)|{"(,z3)"}|z3|NULL|NULL|z3
--> 4|(,n)|{"(5,z4)","(6,six)"}|z4|NULL|5|z4
--> 11|(2,one)|{"(,z11)"}|z11|2|NULL|z11
UPDATE holder SET r.nope = 1;
--> ERROR 42703
UPDATE holder SET k.nope = 1;
--> ERROR 42804
UPDATE holder SET r.id = true;
--> ERROR 42804
UPDATE holder SET r.id = DEFAULT;
--> ERROR 0A000
UPDATE t SET (id, name) = ROW((ROW(id, upper(name))).*) WHERE id = 1 RETURNING t, old, new;
--> [t -, old -, new -]
--> (1,ONE)|(1,one)|(1,ONE)
INSERT INTO t VALUES (4, 'four') RETURNING old, new, t;
--> [old -, new -, t -]
--> NULL|(4,four)|(4,four)
CREATE VIEW wholes AS SELECT t, to_json(s) AS s, to_json(u) AS u, (t).name, ROW(t.id, 'x')::u AS made, u IS NULL AS missing, (t.id, t.name) > (1, 'a') AS later,
    (t.id, 'x') IN (SELECT * FROM u) AS listed, to_json(CASE WHEN t.id = 1 THEN ROW(t.id, 'k') END) AS maybe, ROW(t.id, NULL::int) = ANY (ARRAY[ROW(1, NULL::int)]) AS same,
    (t.id, 1) = (SELECT 1, 1) AS one, (t.id, 1) < ALL (SELECT 2, 2) AS below
    FROM t LEFT JOIN (SELECT id, id * 2 FROM u) s (id, "twice.it") ON s.id = t.id LEFT JOIN u ON u.id = t.id;
--> CREATE VIEW
SELECT * FROM wholes ORDER BY 1;
--> [t -, s json, u json, name text, made -, missing boolean, later boolean, listed boolean, maybe json, same boolean, one boolean, below boolean]
--> (1,ONE)|{"id":1,"twice.it":2}|{"id":1,"note":"x"}|ONE|(1,x)|f|f|t|{"f1":1,"f2":"k"}|t|t|t
--> (2,)|NULL|NULL|NULL|(2,x)|t|t|NULL|NULL|f|f|t
--> (3,three)|NULL|NULL|three|(3,x)|t|t|NULL|NULL|f|f|f
--> (4,four)|NULL|NULL|four|(4,x)|t|t|NULL|NULL|f|f|f
CREATE VIEW follows AS SELECT to_json(t) FROM t WHERE id = 1;
--> CREATE VIEW
DROP VIEW wholes;
--> DROP VIEW
ALTER TABLE t ADD COLUMN extra int;
--> ALTER TABLE
ALTER TABLE t RENAME COLUMN name TO title;
--> ALTER TABLE
SELECT * FROM follows;
--> [to_json json]
--> {"id":1,"title":"ONE","extra":null}
SELECT r, (r).extra FROM holder WHERE k = 1;
--> [r -, extra integer]
--> (2,a,)|NULL
CREATE VIEW anonymous AS SELECT ROW(1, 2);
--> ERROR 42P16
CREATE TABLE anonymous2 AS SELECT ROW(1, 2);
--> ERROR 42P16
CREATE TABLE w (a int PRIMARY KEY, b text, CHECK (w IS NOT NULL));
--> CREATE TABLE
INSERT INTO w VALUES (1, 'a'), (2, 'b');
--> INSERT 0 2
INSERT INTO w VALUES (3, NULL);
--> ERROR 23514
INSERT INTO w VALUES (1, 'a'), (2, 'c') ON CONFLICT (a) DO UPDATE SET b = excluded.b WHERE (w.*) IS DISTINCT FROM (excluded.*) RETURNING *;
--> [a integer, b text]
--> 2|c
INSERT INTO w VALUES (1, 'z') ON CONFLICT (a) DO UPDATE SET b = to_json(excluded)::text || pg_typeof(excluded) WHERE w <> excluded RETURNING *;
--> [a integer, b text]
--> 1|{"a":1,"b":"z"}w
CREATE TABLE g (a int, b bool GENERATED ALWAYS AS (g IS NULL) STORED);
--> ERROR 42P17
CREATE INDEX ON w ((w.*));
--> CREATE INDEX
WITH c AS (SELECT a, NULL::int AS n FROM w) SELECT c, d FROM c LEFT JOIN c d ON d.a = c.a + 1 ORDER BY c.a;
--> [c record, d record]
--> (1,)|(2,)
--> (2,)|NULL
WITH c AS (SELECT NULL::int AS n) SELECT to_json(c), c IS NULL FROM w LEFT JOIN c ON a = 1 ORDER BY a;
--> [to_json json, ?column? boolean]
--> {"n":null}|t
--> NULL|t
SELECT a, row_to_json(s.*) FROM w LEFT JOIN LATERAL (SELECT note FROM u WHERE u.id IS NULL AND w.a = 1 LIMIT 1) s ON true ORDER BY a;
--> [a integer, row_to_json json]
--> 1|{"note":null}
--> 2|NULL
SELECT a, s FROM w LEFT JOIN (SELECT NULL::int UNION SELECT 2 ORDER BY 1) s (n) ON a = coalesce(n, 1) ORDER BY a;
--> [a integer, s record]
--> 1|()
--> 2|(2)
SELECT a, f FROM w LEFT JOIN follows f ON a = 1 ORDER BY a;
--> [a integer, f -]
--> 1|("{""id"":1,""title"":""ONE"",""extra"":null}")
--> 2|NULL
SELECT r, pg_typeof(r) FROM unnest(ARRAY(SELECT w FROM w WHERE a = 2)) r;
--> [r -, pg_typeof regtype]
--> (2,c)|w
SELECT count(DISTINCT (a % 1, 'x'::text)), max(ARRAY[a]), array_agg((a, a) ORDER BY (-a, b)) FROM w;
--> [count bigint, max integer[], array_agg record[]]
--> 1|{2}|{"(2,2)","(1,1)"}
SELECT (a, 1), (SELECT w.a) FROM w GROUP BY (a, b) ORDER BY (a, 1) DESC;
--> [row record, a integer]
--> (2,1)|2
--> (1,1)|1
SELECT (DATE '2020-01-01', DATE '2020-02-01') OVERLAPS (DATE '2020-01-15', INTERVAL '1 day');
--> [overlaps boolean]
--> t
SELECT (json_each('{"a": 1, "b": 2}')).*, (unnest(ARRAY[ROW(1, 'x')::u])).note;
--> [key text, value json, note text]
--> a|1|x
--> b|2|NULL
SELECT w.a FROM w JOIN w x ON w = x AND (w.a, w.b) = (x.a, x.b) WHERE w IN (SELECT w FROM w) ORDER BY 1;
--> [a integer]
--> 1
--> 2
SELECT nullif((1, 2), (1, 2)), CASE (1, 2) WHEN (1, 2) THEN 'same' END, greatest((1, 2), (1, 3));
--> [nullif record, case text, greatest record]
--> NULL|same|(1,3)
SELECT a FROM w WHERE (a, b) > (1, 'zz') AND (w.*) IS NOT NULL AND ROW(w.*) <> ROW(0, '') ORDER BY a, b LIMIT 1;
--> [a integer]
--> 1
DELETE FROM w WHERE (a, b) IN (VALUES (2, 'c')) RETURNING w, new IS NULL, to_jsonb(old) - 'a';
--> [w -, ?column? boolean, ?column? jsonb]
--> (2,c)|t|{"b": "c"}
CREATE TABLE empty ();
--> CREATE TABLE
INSERT INTO empty DEFAULT VALUES;
--> INSERT 0 1
SELECT e, to_json(e), x FROM empty e LEFT JOIN empty x ON true;
--> [e -, to_json json, x -]
--> ()|{}|()
