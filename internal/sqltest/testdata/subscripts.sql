SELECT ARRAY[1, 2, NULL], ARRAY[1, 2.5], ARRAY['a', 'b c'], ARRAY[[1, 2], [3, 4]], ARRAY[ARRAY[1], ARRAY[2.5]], ARRAY[NULL];
--> [array integer[], array numeric[], array text[], array integer[], array numeric[], array text[]]
--> {1,2,NULL}|{1,2.5}|{a,"b c"}|{{1,2},{3,4}}|{{1},{2.5}}|{NULL}
SELECT ARRAY[]::int[], ARRAY['1', '2']::int[], ARRAY[1.6]::int[], ARRAY['abcd']::varchar(2)[], ARRAY[[], []]::text[], ARRAY[1, 'a'::text]::text[];
--> [array integer[], array integer[], array integer[], array character varying(2)[], array text[], array text[]]
--> {}|{1,2}|{2}|{ab}|{}|{1,a}
SELECT pg_typeof(ARRAY[1::int2, 2::int8]), pg_typeof(ARRAY['a'::varchar]), pg_typeof(ARRAY[ROW(1)]), pg_typeof(ARRAY[ARRAY['a']]);
--> [pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype]
--> bigint[]|character varying[]|record[]|text[]
SELECT ARRAY[];
--> ERROR 42P18
SELECT ARRAY[1, true];
--> ERROR 42804
SELECT ARRAY[1, 'a'];
--> ERROR 22P02
SELECT ARRAY[[1], [2, 3]];
--> ERROR 2202E
SELECT ARRAY[ARRAY[1], NULL];
--> ERROR 2202E
SELECT ARRAY[ARRAY[1], 2];
--> ERROR 42804
SELECT ARRAY[NULL::int[], '{}'], ARRAY['[0:1]={1,2}'::int[], '[0:1]={3,4}'];
--> [array integer[], array integer[]]
--> {}|[1:2][0:1]={{1,2},{3,4}}
SELECT ARRAY[[[[[[[1]]]]]]];
--> ERROR 54000
SELECT ARRAY(SELECT g FROM generate_series(1, 4) g ORDER BY g DESC), ARRAY(SELECT 1 WHERE false), ARRAY(SELECT ARRAY[g, -g] FROM generate_series(1, 2) g);
--> [array integer[], array integer[], array integer[]]
--> {4,3,2,1}|{}|{{1,-1},{2,-2}}
SELECT g, ARRAY(SELECT 'x' || h FROM generate_series(1, g) h) FROM generate_series(0, 2) g;
--> [g integer, array text[]]
--> 0|{}
--> 1|{x1}
--> 2|{x1,x2}
SELECT ARRAY(SELECT 1, 2);
--> ERROR 42601
CREATE TABLE a (id int PRIMARY KEY, v int[], m text[][], n numeric(4,1)[], j jsonb);
--> CREATE TABLE
INSERT INTO a VALUES (1, '{10,20,30}', '{{a,b,c},{d,e,f},{g,h,i}}', '{1.25,NULL}', '{"a": {"b": [1, 2]}}'), (2, '[0:1]={5,NULL}', '{}', ARRAY[2.55], '[1, 2]'), (3, NULL, NULL, NULL, NULL);
--> INSERT 0 3
SELECT v[1], v[0], v[id], v[4], v[NULL], v[1][1], v[1.6], v['2'], m[2][3], m[2], n[1] FROM a ORDER BY id;
--> [v integer, v integer, v integer, v integer, v integer, v integer, v integer, v integer, m text, m text, n numeric(4,1)]
--> 10|NULL|10|NULL|NULL|NULL|20|20|f|NULL|1.3
--> NULL|5|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|2.6
--> NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
SELECT v[1:2], v[:1], v[2:], v[:], v[3:2], v[-5:50], v[NULL:1], v[1:1][1:1] FROM a ORDER BY id;
--> [v integer[], v integer[], v integer[], v integer[], v integer[], v integer[], v integer[], v integer[]]
--> {10,20}|{10}|{20,30}|{10,20,30}|{}|{10,20,30}|NULL|{}
--> {NULL}|{5,NULL}|{}|{5,NULL}|{}|{5,NULL}|NULL|{}
--> NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
SELECT m[2:3], m[2:3][2:], m[2][2:3], m[:][3:3], m[4:5][1:1], (m[2:3][2:3])[1][2] FROM a ORDER BY id;
--> [m text[], m text[], m text[], m text[], m text[], m text]
--> {{d,e,f},{g,h,i}}|{{e,f},{h,i}}|{{b,c},{e,f}}|{{c},{f},{i}}|{}|f
--> {}|{}|{}|{}|{}|NULL
--> NULL|NULL|NULL|NULL|NULL|NULL
SELECT (ARRAY[1, 2, 3])[2], (string_to_array('a,b', ','))[2], (SELECT v FROM a WHERE id = 1)[3], ('1 2'::int2vector)[0];
--> [array integer, string_to_array text, v integer, int2vector smallint]
--> 2|b|30|1
SELECT id[1] FROM a;
--> ERROR 42804
SELECT v[true] FROM a;
--> ERROR 42804
SELECT v[1][1][1][1][1][1][1] FROM a;
--> ERROR 54000
SELECT j['a'], j['a']['b'][1], j[0], j[-1], j[NULL] FROM a ORDER BY id;
--> [j jsonb, j jsonb, j jsonb, j jsonb, j jsonb]
--> {"b": [1, 2]}|2|NULL|NULL|NULL
--> NULL|NULL|1|2|NULL
--> NULL|NULL|NULL|NULL|NULL
SELECT j[1:2] FROM a;
--> ERROR 42804
SELECT j[1.5] FROM a;
--> ERROR 42804
SELECT ('{}'::json)['a'];
--> ERROR 42804
UPDATE a SET v[2] = -1, n[2] = 7.77 RETURNING id, v, n;
--> [id integer, v integer[], n numeric(4,1)[]]
--> 1|{10,-1,30}|{1.3,7.8}
--> 2|[0:2]={5,NULL,-1}|{2.6,7.8}
--> 3|[2:2]={-1}|[2:2]={7.8}
UPDATE a SET v[5] = 5, v[-2] = 2 RETURNING id, v;
--> [id integer, v integer[]]
--> 1|[-2:5]={2,NULL,NULL,10,-1,30,NULL,5}
--> 2|[-2:5]={2,NULL,5,NULL,-1,NULL,NULL,5}
--> 3|[-2:5]={2,NULL,NULL,NULL,-1,NULL,NULL,5}
UPDATE a SET v = '{1,2,3}';
--> UPDATE 3
UPDATE a SET v[2:3] = '{8,9,10}' WHERE id = 1 RETURNING v;
--> [v integer[]]
--> {1,8,9}
UPDATE a SET v[5:6] = ARRAY[5, 6], v[:1] = '{0}' WHERE id = 1 RETURNING v;
--> [v integer[]]
--> {0,8,9,NULL,5,6}
UPDATE a SET v[-2:-1] = ARRAY[5, 6] WHERE id = 2 RETURNING v;
--> [v integer[]]
--> [-2:3]={5,6,NULL,1,2,3}
UPDATE a SET v[0:4] = '{1,2,3,4,5}', m[2:3] = '{p,q}' WHERE id = 3 RETURNING v, m;
--> [v integer[], m text[]]
--> [0:4]={1,2,3,4,5}|[2:3]={p,q}
UPDATE a SET v[1:2] = NULL WHERE id = 3 RETURNING v;
--> [v integer[]]
--> [0:4]={1,2,3,4,5}
UPDATE a SET m[2][2] = 'X', m[1:2][3:3] = '{Y,Z}', m[3:3] = '{1,2,3}' WHERE id = 1 RETURNING m;
--> [m text[]]
--> {{a,b,Y},{d,X,Z},{1,2,3}}
UPDATE a SET m[4][1] = 'X' WHERE id = 1;
--> ERROR 2202E
UPDATE a SET m[1] = 'X' WHERE id = 1;
--> ERROR 2202E
UPDATE a SET m[:2] = '{a,b}' WHERE id = 2;
--> ERROR 2202E
UPDATE a SET v[1:3] = '{1}';
--> ERROR 2202E
UPDATE a SET v[3:1] = '{1}';
--> ERROR 2202E
UPDATE a SET v[NULL] = 1;
--> ERROR 22004
UPDATE a SET v[2147483647] = 1;
--> ERROR 54000
UPDATE a SET v[1] = true;
--> ERROR 42804
UPDATE a SET v[1] = DEFAULT;
--> ERROR 0A000
UPDATE a SET v[1] = 1, v = '{}';
--> ERROR 42601
UPDATE a SET id[1] = 1;
--> ERROR 42804
UPDATE a SET n[1] = 12345;
--> ERROR 22003
UPDATE a SET (v[1], v[2]) = (v[2], v[1]) WHERE id = 1 RETURNING v;
--> [v integer[]]
--> {8,0,9,NULL,5,6}
UPDATE a SET j['a']['c'] = '"new"', j['d'] = to_jsonb(id) WHERE id <> 2 RETURNING j;
--> [j jsonb]
--> {"a": {"c": "new"}, "d": 3}
--> {"a": {"b": [1, 2], "c": "new"}, "d": 1}
INSERT INTO a (id, v[1], v[3], m[1][1]) VALUES (4, 1, 3, 'a') RETURNING *;
--> [id integer, v integer[], m text[], n numeric(4,1)[], j jsonb]
--> 4|{1,NULL,3}|{{a}}|NULL|NULL
INSERT INTO a (id, v[2:3]) VALUES (5, '{1,2}'), (6, '{3,4}') RETURNING id, v;
--> [id integer, v integer[]]
--> 5|[2:3]={1,2}
--> 6|[2:3]={3,4}
INSERT INTO a (id, v[1]) SELECT 7, '7' RETURNING id, v;
--> [id integer, v integer[]]
--> 7|{7}
INSERT INTO a (id, v[1], v) VALUES (8, 1, '{}');
--> ERROR 42701
INSERT INTO a (id) VALUES (7) ON CONFLICT (id) DO UPDATE SET v[2] = excluded.id RETURNING v;
--> [v integer[]]
--> {7,7}
SELECT 1 = ANY ('{1,2}'), 3 = ANY ('{1,NULL}'), 1 = ANY ('{}'), NULL::int = ANY ('{}'), 1 = ANY (NULL), 1 < ALL ('{2,3}'), 1 <> ALL ('{{2},{NULL}}'), NULL::int > ALL ('{}');
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> t|NULL|f|f|NULL|t|NULL|t
SELECT 1.5 > ANY (ARRAY[1, 2]), 'a' = ANY (ARRAY['a', 'b']), 2::int8 = ANY ('{2}'::int2[]), 'b'::varchar = SOME ('{b}'::varchar[]), 1 = ANY (ARRAY[[1], [2]]);
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> t|t|t|t|t
SELECT s, s LIKE ANY (ARRAY['a%', '%z']), s NOT ILIKE ALL ('{A%,B%}'), s ~ ANY ('{^c,NULL}') FROM unnest('{ab,bz,c,d,NULL}'::text[]) s;
--> [s text, ?column? boolean, ?column? boolean, ?column? boolean]
--> ab|t|f|NULL
--> bz|t|f|NULL
--> c|f|t|t
--> d|f|t|NULL
--> NULL|NULL|NULL|NULL
SELECT id, id = ANY (v), 0 <= ALL (v) FROM a ORDER BY id;
--> [id integer, ?column? boolean, ?column? boolean]
--> 1|NULL|NULL
--> 2|t|NULL
--> 3|t|t
--> 4|NULL|NULL
--> 5|f|t
--> 6|f|t
--> 7|t|t
SELECT count(*) FILTER (WHERE g = ANY (ARRAY(SELECT generate_series(1, 5000, 2)))), count(*) FILTER (WHERE g <> ALL ('{1,2,3,4,5,6,7,8,9,10,11,12,13}')),
    count(g = ANY ('{1,2,3,4,5,6,7,8,9,10,11,12,NULL}')), count(*) FILTER (WHERE g / 2.0 = ANY ('{1,2,3,4,5,6,7,8,9,10,11,12.50}')),
    count(*) FILTER (WHERE g::text IN ('1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12', 'x')),
    count(g NOT IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, NULL))
    FROM generate_series(1, 300) g;
--> [count bigint, count bigint, count bigint, count bigint, count bigint, count bigint]
--> 150|287|12|12|12|12
SELECT 1 = ANY (1);
--> ERROR 42809
SELECT 1 + ANY ('{1}');
--> ERROR 42809
SELECT 1 = ANY ('{a}'::text[]);
--> ERROR 42883
SELECT ARRAY[1] = ANY ('{1}');
--> ERROR 42704
SELECT concat(VARIADIC ARRAY[1, NULL, 3]), concat_ws('-', VARIADIC '{a,b}'::text[]), format('%s %s', VARIADIC ARRAY['x', 'y']), concat(VARIADIC NULL::int[]) IS NULL, concat(VARIADIC '{}'::int[]), num_nulls(VARIADIC ARRAY[1, NULL]);
--> [concat text, concat_ws text, format text, ?column? boolean, concat text, num_nulls integer]
--> 13|a-b|x y|t||1
SELECT jsonb_extract_path('{"a": {"b": 1}}', VARIADIC '{a,b}'), json_build_object(VARIADIC ARRAY['a', 'b']), jsonb_build_array(VARIADIC '{}'::int[]), jsonb_extract_path('1', VARIADIC '{}');
--> [jsonb_extract_path jsonb, json_build_object json, jsonb_build_array jsonb, jsonb_extract_path jsonb]
--> 1|{"a" : "b"}|[]|1
SELECT concat(VARIADIC 1);
--> ERROR 42804
SELECT array_append('{1}', 2.5), array_cat(ARRAY[1], ARRAY[1.5]), ARRAY[1] || '{2}', ARRAY['a'] || 'b'::text, 'a' || ARRAY['b']::text;
--> [array_append numeric[], array_cat numeric[], ?column? integer[], ?column? text[], ?column? text]
--> {1,2.5}|{1,1.5}|{1,2}|{a,b}|a{b}
SELECT array_length('{1}', 1);
--> ERROR 42804
SELECT ARRAY[1] || true;
--> ERROR 42883
SELECT coalesce(ARRAY[1], ARRAY[1.5]), CASE WHEN false THEN ARRAY[1] ELSE '{2}' END, greatest(ARRAY[1], ARRAY[1, 2]);
--> [coalesce numeric[], case integer[], greatest integer[]]
--> {1}|{2}|{1,2}
SELECT coalesce(ARRAY[1], ARRAY[true]);
--> ERROR 42846
CREATE VIEW parts AS SELECT id, v[1] AS one, v[:2] AS few, m[1][1:2] AS grid, ARRAY[id, 1] AS pair, ARRAY[]::text[] AS none, id = ANY (v) AS has, j['a']['b'] AS b,
    ARRAY(SELECT unnest(v) ORDER BY 1) AS sorted, concat_ws('/', VARIADIC v) AS joined, id < ALL (ARRAY[3, 4]) AS small, ARRAY[v[1:1], v[1:1]] AS twice FROM a;
--> CREATE VIEW
SELECT * FROM parts ORDER BY id;
--> [id integer, one integer, few integer[], grid text[], pair integer[], none text[], has boolean, b jsonb, sorted integer[], joined text, small boolean, twice integer[]]
--> 1|8|{8,0}|{{a,b}}|{1,1}|{}|NULL|[1, 2]|{0,5,6,8,9,NULL}|8/0/9/5/6|t|{{8},{8}}
--> 2|1|{5,6,NULL,1,2}|{}|{2,1}|{}|t|NULL|{1,2,3,5,6,NULL}|5/6/1/2/3|t|{{1},{1}}
--> 3|2|{1,2,3}|{}|{3,1}|{}|t|NULL|{1,2,3,4,5}|1/2/3/4/5|f|{{2},{2}}
--> 4|1|{1,NULL}|{{a}}|{4,1}|{}|NULL|NULL|{1,3,NULL}|1/3|f|{{1},{1}}
--> 5|NULL|{1}|NULL|{5,1}|{}|f|NULL|{1,2}|1/2|f|{}
--> 6|NULL|{3}|NULL|{6,1}|{}|f|NULL|{3,4}|3/4|f|{}
--> 7|7|{7,7}|NULL|{7,1}|{}|t|NULL|{7,7}|7/7|f|{{7},{7}}
CREATE INDEX ON a ((v[1]));
--> CREATE INDEX
SELECT id FROM a WHERE v[1] = 7;
--> [id integer]
--> 7
SELECT v[1], count(*) FROM a GROUP BY v[1] ORDER BY 1;
--> [v integer, count bigint]
--> 1|2
--> 2|1
--> 7|1
--> 8|1
--> NULL|2
CREATE TABLE k (s text DEFAULT (ARRAY['a', 'b'])[2] CHECK (s = ANY ('{a,b}')), tags varchar(3)[] DEFAULT ARRAY['x'], t time(1)[] DEFAULT '{01:02:03.46}');
--> CREATE TABLE
INSERT INTO k DEFAULT VALUES RETURNING *;
--> [s text, tags character varying(3)[], t time(1) without time zone[]]
--> b|{x}|{01:02:03.5}
INSERT INTO k VALUES ('c');
--> ERROR 23514
INSERT INTO k (tags) VALUES (ARRAY['long']);
--> ERROR 22001
SELECT pg_typeof(CURRENT_TIME), pg_typeof(LOCALTIME(2)), LOCALTIME = now()::time;
--> [pg_typeof regtype, pg_typeof regtype, ?column? boolean]
--> time with time zone|time without time zone|t
