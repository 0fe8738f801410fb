-- Text forms.
select '{"b":1.0,"a":1e2,"b":2.50}'::jsonb, '{"b":1,  "b":2}'::json, ' [ 1 ,-0, -0.0, -0.10, 1E-3, 1e+2, 12345678901234567890.50 ] '::jsonb;
--> [jsonb jsonb, json json, jsonb jsonb]
--> {"a": 100, "b": 2.50}|{"b":1,  "b":2}|[1, 0, 0.0, -0.10, 0.001, 100, 12345678901234567890.50]
select '{"bb":1,"a":{"z":1,"y":[{"q":1,"p":2}]},"c":null,"":true,"a":{"k":false,"j":{}}}'::jsonb;
--> [jsonb jsonb]
--> {"": true, "a": {"j": {}, "k": false}, "c": null, "bb": 1}
select '"a\"\\\/\b\f\n\r\t\u0001\u00e9\ud83d\ude00 é\u007f long enough for a word"'::jsonb, '"\u0000 \ud800"'::json;
--> [jsonb jsonb, json json]
--> "a\"\\/\b\f\n\r\t\u0001é😀 é long enough for a word"|"\u0000 \ud800"
select '[1,]'::json;
--> ERROR 22P02
select '{"a" 1}'::jsonb;
--> ERROR 22P02
select '{"a":1,}'::json;
--> ERROR 22P02
select '{1}'::json;
--> ERROR 22P02
select '[1 2]'::json;
--> ERROR 22P02
select '{"a":1 "b"}'::json;
--> ERROR 22P02
select '1 2'::json;
--> ERROR 22P02
select '01'::json;
--> ERROR 22P02
select '1.'::json;
--> ERROR 22P02
select '-'::jsonb;
--> ERROR 22P02
select '1e'::json;
--> ERROR 22P02
select 'tru'::json;
--> ERROR 22P02
select 'nullx'::json;
--> ERROR 22P02
select '"a'::json;
--> ERROR 22P02
select '"a\'::json;
--> ERROR 22P02
select '"\x"'::json;
--> ERROR 22P02
select '"\u12"'::json;
--> ERROR 22P02
select '"\u12'::json;
--> ERROR 22P02
select '"\u0000"'::jsonb;
--> ERROR 22P05
select '"\ud800"'::jsonb;
--> ERROR 22P02
select '"\ud800\ud800"'::jsonb;
--> ERROR 22P02
select '"\ud800x"'::jsonb;
--> ERROR 22P02
select '"\udc00"'::jsonb;
--> ERROR 22P02
select E'"\n"'::json;
--> ERROR 22P02
select ''::json;
--> ERROR 22P02
select '['::jsonb;
--> ERROR 22P02
select '''a'''::json;
--> ERROR 22P02
select '1e1000000'::jsonb;
--> ERROR 22003
select repeat('[', 1000000)::json;
--> ERROR 54001
select repeat('{"a":', 1000000)::jsonb;
--> ERROR 54001
select length((repeat('[', 1000) || repeat(']', 1000))::jsonb::text);
--> [length integer]
--> 2000

-- Order, equality and keys.
create table docs (id int, j jsonb);
--> CREATE TABLE
insert into docs values (1, '[]'), (2, 'null'), (3, '"a"'), (4, '"b"'), (5, '"aa"'), (6, '1'), (7, 'true'), (8, 'false'), (9, '[1]'),
  (10, '[[]]'), (11, '[null]'), (12, '[{}]'), (13, '{}'), (14, '[1,2]'), (15, '{"b":1}'), (16, '{"aa":1}'), (17, '1.0'), (18, '-2'),
  (19, '{"b":1.00}'), (20, '{"a":2,"b":1}'), (21, null), (22, '""'), (23, '1e30');
--> INSERT 0 23
select id, j from docs order by j, id;
--> [id integer, j jsonb]
--> 1|[]
--> 2|null
--> 22|""
--> 3|"a"
--> 5|"aa"
--> 4|"b"
--> 18|-2
--> 6|1
--> 17|1.0
--> 23|1000000000000000000000000000000
--> 8|false
--> 7|true
--> 11|[null]
--> 9|[1]
--> 10|[[]]
--> 12|[{}]
--> 14|[1, 2]
--> 13|{}
--> 16|{"aa": 1}
--> 15|{"b": 1}
--> 19|{"b": 1.00}
--> 20|{"a": 2, "b": 1}
--> 21|NULL
select count(*), count(distinct j) from docs;
--> [count bigint, count bigint]
--> 23|20
select min(id), count(*) from docs group by j having count(*) > 1 order by 1;
--> [min integer, count bigint]
--> 6|2
--> 15|2
select a.id, b.id from docs a join docs b on a.j = b.j and a.id < b.id order by 1;
--> [id integer, id integer]
--> 6|17
--> 15|19
select a.id, count(*) filter (where b.j < a.j), sum(sign(jsonb_cmp(a.j, b.j))) from docs a, docs b group by 1 order by 1;
--> [id integer, count bigint, sum double precision]
--> 1|0|-21
--> 2|1|-19
--> 3|3|-15
--> 4|5|-11
--> 5|4|-13
--> 6|7|-6
--> 7|11|1
--> 8|10|-1
--> 9|13|5
--> 10|14|7
--> 11|12|3
--> 12|15|9
--> 13|17|13
--> 14|16|11
--> 15|19|18
--> 16|18|15
--> 17|7|-6
--> 18|6|-9
--> 19|19|18
--> 20|21|21
--> 21|0|NULL
--> 22|2|-17
--> 23|9|-3
create unique index on docs (j);
--> ERROR 23505
create index on docs (j);
--> CREATE INDEX
select id from docs where j = '1.000' order by 1;
--> [id integer]
--> 6
--> 17
select greatest('1'::jsonb, '"a"'), jsonb_eq('1', '1.0'), jsonb_lt('1', '2');
--> [greatest jsonb, jsonb_eq boolean, jsonb_lt boolean]
--> 1|t|t
select '1'::json = '1'::json;
--> ERROR 42883
select j::json from docs order by 1;
--> ERROR 42883
select distinct j::json from docs;
--> ERROR 42883

-- Reading.
create table texts (id int, t json);
--> CREATE TABLE
insert into texts values (1, ' {"a" : {"b":[1, 2 ,{"c":"x\ty"}]}, "n":null, "\u006b":"]}\"", "0":7, "d":1, "d":2 } '), (2, '[ 1.50, "two", null, [3], {"a":true} ]'),
  (3, '"s" '), (4, 'null'), (5, '{ }'), (6, '[ ]'), (7, null), (8, '5');
--> INSERT 0 8
select id, t->'a', t->>'k', t->'n', t->>'n', t->>'d', t->0, t->>1, t->>2, t->-1, t->-9, t->9, t->'0' from texts order by id;
--> [id integer, ?column? json, ?column? text, ?column? json, ?column? text, ?column? text, ?column? json, ?column? text, ?column? text, ?column? json, ?column? json, ?column? json, ?column? json]
--> 1|{"b":[1, 2 ,{"c":"x\ty"}]}|]}"|null|NULL|2|NULL|NULL|NULL|NULL|NULL|NULL|7
--> 2|NULL|NULL|NULL|NULL|NULL|1.50|two|NULL|{"a":true}|NULL|NULL|NULL
--> 3|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 4|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 5|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 6|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 7|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 8|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
select id, j->'a', j->>'k', j->'n', j->>'n', j->>'d', j->0, j->>1, j->>2, j->-1, j->-9, j->9, j->'0' from (select id, t::jsonb j from texts) s order by id;
--> [id integer, ?column? jsonb, ?column? text, ?column? jsonb, ?column? text, ?column? text, ?column? jsonb, ?column? text, ?column? text, ?column? jsonb, ?column? jsonb, ?column? jsonb, ?column? jsonb]
--> 1|{"b": [1, 2, {"c": "x\ty"}]}|]}"|null|NULL|2|NULL|NULL|NULL|NULL|NULL|NULL|7
--> 2|NULL|NULL|NULL|NULL|NULL|1.50|two|NULL|{"a": true}|NULL|NULL|NULL
--> 3|NULL|NULL|NULL|NULL|NULL|"s"|NULL|NULL|"s"|NULL|NULL|NULL
--> 4|NULL|NULL|NULL|NULL|NULL|null|NULL|NULL|null|NULL|NULL|NULL
--> 5|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 6|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 7|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 8|NULL|NULL|NULL|NULL|NULL|5|NULL|NULL|5|NULL|NULL|NULL
select id, t#>'{a,b,2}', t#>>'{a,b,-1,c}', t#>'{}', t#>>'{}', t#>'{0}', t#>'{3,0}', t#>'{a,null}', json_extract_path(t, 'a', 'b'), json_extract_path_text(t, '4', 'a'), json_typeof(t) from texts order by id;
--> [id integer, ?column? json, ?column? text, ?column? json, ?column? text, ?column? json, ?column? json, ?column? json, json_extract_path json, json_extract_path_text text, json_typeof text]
--> 1|{"c":"x\ty"}|x	y|{"a" : {"b":[1, 2 ,{"c":"x\ty"}]}, "n":null, "\u006b":"]}\"", "0":7, "d":1, "d":2 }|{"a" : {"b":[1, 2 ,{"c":"x\ty"}]}, "n":null, "\u006b":"]}\"", "0":7, "d":1, "d":2 }|7|NULL|NULL|[1, 2 ,{"c":"x\ty"}]|NULL|object
--> 2|NULL|NULL|[ 1.50, "two", null, [3], {"a":true} ]|[ 1.50, "two", null, [3], {"a":true} ]|1.50|3|NULL|NULL|true|array
--> 3|NULL|NULL|"s"|s|NULL|NULL|NULL|NULL|NULL|string
--> 4|NULL|NULL|null|NULL|NULL|NULL|NULL|NULL|NULL|null
--> 5|NULL|NULL|{ }|{ }|NULL|NULL|NULL|NULL|NULL|object
--> 6|NULL|NULL|[ ]|[ ]|NULL|NULL|NULL|NULL|NULL|array
--> 7|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 8|NULL|NULL|5|5|NULL|NULL|NULL|NULL|NULL|number
select id, j#>'{a,b,2}', j#>>'{a,b,-1,c}', j#>'{}', j#>>'{}', j#>'{0}', j#>'{3,0}', j#>'{a,null}', jsonb_extract_path(j, 'a', 'b'), jsonb_extract_path_text(j, '4', 'a'), jsonb_typeof(j) from (select id, t::jsonb j from texts) s order by id;
--> [id integer, ?column? jsonb, ?column? text, ?column? jsonb, ?column? text, ?column? jsonb, ?column? jsonb, ?column? jsonb, jsonb_extract_path jsonb, jsonb_extract_path_text text, jsonb_typeof text]
--> 1|{"c": "x\ty"}|x	y|{"0": 7, "a": {"b": [1, 2, {"c": "x\ty"}]}, "d": 2, "k": "]}\"", "n": null}|{"0": 7, "a": {"b": [1, 2, {"c": "x\ty"}]}, "d": 2, "k": "]}\"", "n": null}|7|NULL|NULL|[1, 2, {"c": "x\ty"}]|NULL|object
--> 2|NULL|NULL|[1.50, "two", null, [3], {"a": true}]|[1.50, "two", null, [3], {"a": true}]|1.50|3|NULL|NULL|true|array
--> 3|NULL|NULL|"s"|s|NULL|NULL|NULL|NULL|NULL|string
--> 4|NULL|NULL|null|NULL|NULL|NULL|NULL|NULL|NULL|null
--> 5|NULL|NULL|{}|{}|NULL|NULL|NULL|NULL|NULL|object
--> 6|NULL|NULL|[]|[]|NULL|NULL|NULL|NULL|NULL|array
--> 7|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 8|NULL|NULL|5|5|NULL|NULL|NULL|NULL|NULL|number
select '{"a":1,"b":"\u0000"}'::json->'a';
--> ERROR 22P05
select '{"a":1}'->'a';
--> ERROR 42725
select json_array_length('[1,[2,3],"]"]'), jsonb_array_length('[]');
--> [json_array_length integer, jsonb_array_length integer]
--> 3|0
select json_array_length('{}');
--> ERROR 22023
select jsonb_array_length('1');
--> ERROR 22023
select j->>'k1', j->>'k300', j->>'k20000', j->'k0', length(j::text), md5(j::text) from (select jsonb_object_agg('k' || g, g) j from generate_series(1, 20000) g) s;
--> [?column? text, ?column? text, ?column? text, ?column? jsonb, length integer, md5 text]
--> 1|300|20000|NULL|317788|8b7882f2ccdb0cfc7b670a36a0d17c8a
select n, j->0, j->-1, jsonb_array_length(j) from (select n, jsonb_agg(g order by g) j from generate_series(85, 92) n, generate_series(1, n) g group by n) s order by n;
--> [n integer, ?column? jsonb, ?column? jsonb, jsonb_array_length integer]
--> 85|1|85|85
--> 86|1|86|86
--> 87|1|87|87
--> 88|1|88|88
--> 89|1|89|89
--> 90|1|90|90
--> 91|1|91|91
--> 92|1|92|92

-- Casts.
select '1.5'::jsonb::int, '2.50'::jsonb::numeric, '1e2'::jsonb::float8, '0.1'::jsonb::real, 'true'::jsonb::bool, 'null'::jsonb::int, '7'::jsonb::bigint, '"a"'::jsonb::text, '{"a":1}'::jsonb::json;
--> [int4 integer, numeric numeric, float8 double precision, float4 real, bool boolean, int4 integer, int8 bigint, text text, json json]
--> 2|2.50|100|0.1|t|NULL|7|"a"|{"a": 1}
select '"1"'::jsonb::int;
--> ERROR 22023
select '1'::jsonb::bool;
--> ERROR 22023
select '[]'::jsonb::numeric;
--> ERROR 22023
select '40000'::jsonb::smallint;
--> ERROR 22003
select '1'::json::int;
--> ERROR 42846
select 1::jsonb;
--> ERROR 42846
insert into texts select id, j from docs where id = 20 returning t;
--> [t json]
--> {"a": 2, "b": 1}
insert into docs values (1, '1'::text);
--> ERROR 42804

-- Containment and existence.
select a, b, a @> b, b <@ a from (values ('[1,2,[3,4]]'::jsonb, '[[3],1.0,1]'::jsonb), ('[1,[3]]', '[3]'), ('[1]', '1'), ('1', '[1]'), ('1', '1'), ('{"a":[1]}', '{"a":1}'),
  ('{"a":{"b":1,"c":2}}', '{"a":{"c":2}}'), ('{"a":1}', '{}'), ('{}', '[]'), ('[{"a":1,"b":2}]', '[{"b":2},{}]'), ('{"a":null}', '{"b":null}'), ('"a"', '[]')) v (a, b);
--> [a jsonb, b jsonb, ?column? boolean, ?column? boolean]
--> [1, 2, [3, 4]]|[[3], 1.0, 1]|t|t
--> [1, [3]]|[3]|f|f
--> [1]|1|t|t
--> 1|[1]|f|f
--> 1|1|t|t
--> {"a": [1]}|{"a": 1}|f|f
--> {"a": {"b": 1, "c": 2}}|{"a": {"c": 2}}|t|t
--> {"a": 1}|{}|t|t
--> {}|[]|f|f
--> [{"a": 1, "b": 2}]|[{"b": 2}, {}]|t|t
--> {"a": null}|{"b": null}|f|f
--> "a"|[]|f|f
select j, j ? 'a', j ?| '{x,a,null}', j ?& '{a,b,null}', j ?& '{}', j ?| '{}' from (values ('{"a":null,"b":1}'::jsonb), ('["a",["b"]]'), ('"a"'), ('1')) v (j);
--> [j jsonb, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> {"a": null, "b": 1}|t|t|t|t|f
--> ["a", ["b"]]|t|t|f|t|f
--> "a"|t|t|f|t|f
--> 1|f|f|f|t|f

-- Changes.
select a || b from (values ('{"a":1,"c":{"x":1}}'::jsonb, '{"c":2,"b":3}'::jsonb), ('[1]', '[2]'), ('1', '2'), ('{"a":1}', '[2]'), ('[]', '{}'), ('null', '{}')) v (a, b);
--> [?column? jsonb]
--> {"a": 1, "b": 3, "c": 2}
--> [1, 2]
--> [1, 2]
--> [{"a": 1}, 2]
--> [{}]
--> [null, {}]
select '{"a":1,"b":2}'::jsonb - 'a', '["a",1,"a"]'::jsonb - 'a', '{"a":1,"b":2,"c":3}'::jsonb - '{a,c,null}'::text[], '[1,2,3]'::jsonb - -1, '[1]'::jsonb - 5, '{"a":[1,{"b":2}]}'::jsonb #- '{a,1,b}', '[1,2]'::jsonb #- '{-3}';
--> [?column? jsonb, ?column? jsonb, ?column? jsonb, ?column? jsonb, ?column? jsonb, ?column? jsonb, ?column? jsonb]
--> {"b": 2}|[1]|{"b": 2}|[1, 2]|[1]|{"a": [1, {}]}|[1, 2]
select '1'::jsonb - 'a';
--> ERROR 22023
select '{}'::jsonb - 1;
--> ERROR 22023
select '1'::jsonb #- '{a}';
--> ERROR 22023
select '[1]'::jsonb #- '{a}';
--> ERROR 22P02
select p, jsonb_set(j, p, '9'), jsonb_set(j, p, '9', false), j #- p from (values ('{"a":[0,1],"e":[],"o":{},"s":1}'::jsonb)) d (j),
  (values ('{}'::text[]), ('{a}'), ('{z}'), ('{a,0}'), ('{a,-1}'), ('{a,5}'), ('{a,-5}'), ('{e,3}'), ('{o,k}'), ('{z,y}'), ('{s,y}'), ('{a,5,x}')) v (p) order by p;
--> [p text[], jsonb_set jsonb, jsonb_set jsonb, ?column? jsonb]
--> {}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {a}|{"a": 9, "e": [], "o": {}, "s": 1}|{"a": 9, "e": [], "o": {}, "s": 1}|{"e": [], "o": {}, "s": 1}
--> {a,-1}|{"a": [0, 9], "e": [], "o": {}, "s": 1}|{"a": [0, 9], "e": [], "o": {}, "s": 1}|{"a": [0], "e": [], "o": {}, "s": 1}
--> {a,-5}|{"a": [9, 0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {a,0}|{"a": [9, 1], "e": [], "o": {}, "s": 1}|{"a": [9, 1], "e": [], "o": {}, "s": 1}|{"a": [1], "e": [], "o": {}, "s": 1}
--> {a,5}|{"a": [0, 1, 9], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {a,5,x}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {e,3}|{"a": [0, 1], "e": [9], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {o,k}|{"a": [0, 1], "e": [], "o": {"k": 9}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {s,y}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {z}|{"a": [0, 1], "e": [], "o": {}, "s": 1, "z": 9}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
--> {z,y}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}|{"a": [0, 1], "e": [], "o": {}, "s": 1}
select jsonb_insert('[0,1]', '{1}', '9'), jsonb_insert('[0,1]', '{1}', '9', true), jsonb_insert('[0,1]', '{-9}', '9', insert_after => true), jsonb_insert('{"a":{}}', '{a,b}', '9');
--> [jsonb_insert jsonb, jsonb_insert jsonb, jsonb_insert jsonb, jsonb_insert jsonb]
--> [0, 9, 1]|[0, 1, 9]|[9, 0, 1]|{"a": {"b": 9}}
select jsonb_insert('{"a":1}', '{a}', '1');
--> ERROR 22023
select jsonb_set('{"a":1}', '{a,null}', '1');
--> ERROR 22004
select jsonb_set('1', '{a}', '1');
--> ERROR 22023
select jsonb_set('{}', '{{a}}', '1');
--> ERROR 2202E
select jsonb_set('{}', '{a}', null), jsonb_set_lax('{"a":1}', '{a}', null), jsonb_set_lax('{"a":1}', '{a}', null, true, 'delete_key'), jsonb_set_lax('{"a":1}', '{a}', null, null_value_treatment => 'return_target'), jsonb_set_lax(null, '{a}', '1');
--> [jsonb_set jsonb, jsonb_set_lax jsonb, jsonb_set_lax jsonb, jsonb_set_lax jsonb, jsonb_set_lax jsonb]
--> NULL|{"a": null}|{}|{"a": 1}|NULL
select jsonb_set_lax('{}', '{a}', null, true, 'raise_exception');
--> ERROR 22004
select jsonb_set_lax('{}', '{a}', null, true, 'x');
--> ERROR 22023
select json_strip_nulls(t), json_strip_nulls(t, true), jsonb_strip_nulls(t::jsonb), jsonb_strip_nulls(t::jsonb, true)
  from (values ('{"a":null, "b":[null,{"c":null},null, 1, null], "d":null,"e":"\u0041", "f":null}'::json), (' null'), ('[null]')) v (t);
--> [json_strip_nulls json, json_strip_nulls json, jsonb_strip_nulls jsonb, jsonb_strip_nulls jsonb]
--> {"b":[null,{},null,1,null],"e":"A"}|{"b":[{},1],"e":"A"}|{"b": [null, {}, null, 1, null], "e": "A"}|{"b": [{}, 1], "e": "A"}
--> null|null|null|null
--> [null]|[]|[null]|[]
select jsonb_pretty('{"a":[],"b":{},"c":[1,{"x":"y"}]}'), jsonb_pretty('1');
--> [jsonb_pretty text, jsonb_pretty text]
--> {
-->     "a": [
-->     ],
-->     "b": {
-->     },
-->     "c": [
-->         1,
-->         {
-->             "x": "y"
-->         }
-->     ]
--> }|1

-- Sets.
select * from json_each('{"b": [1, 2], "a":"x\n", "b":null}');
--> [key text, value json]
--> b|[1, 2]
--> a|"x\n"
--> b|null
select key, value, value is null from jsonb_each_text('{"b": [1, 2], "a":"x", "c":null}');
--> [key text, value text, ?column? boolean]
--> a|x|f
--> b|[1, 2]|f
--> c|NULL|t
select jsonb_each('{"a":{"b":1}}'), json_object_keys('{"b":1,"\u0061":2}');
--> [jsonb_each record, json_object_keys text]
--> (a,"{""b"": 1}")|b
--> NULL|a
select * from jsonb_array_elements('[1,"a",null,[]]');
--> [value jsonb]
--> 1
--> "a"
--> null
--> []
select e, e is null from json_array_elements_text('[1.0, "a",null,[ ]]') e;
--> [e text, ?column? boolean]
--> 1.0|f
--> a|f
--> NULL|t
--> [ ]|f
select count(*), sum(e::int) from jsonb_array_elements((select jsonb_agg(g) from generate_series(1, 5000) g)) e;
--> [count bigint, sum bigint]
--> 5000|12502500
select json_each('1');
--> ERROR 22023
select json_each('[]');
--> ERROR 22023
select jsonb_each('1');
--> ERROR 22023
select json_array_elements('{}');
--> ERROR 22023
select jsonb_array_elements('1');
--> ERROR 22023
select jsonb_object_keys('[]');
--> ERROR 22023

-- Among other types.
select to_json('docs'::regclass), array['{"a":1}'::jsonb], '{"{}"}'::json[], 'a' || '"b"', '{"a":1}'::jsonb || '{"b":1}', '{"a":1}'::jsonb->>'a' || 'x', 'x' || '1'::jsonb::text, 'x'::text || '1'::jsonb;
--> [to_json json, array jsonb[], json json[], ?column? text, ?column? jsonb, ?column? text, ?column? text, ?column? text]
--> "docs"|{"{\"a\": 1}"}|{"{}"}|a"b"|{"a": 1, "b": 1}|1x|x1|x1
select '{"a":1}' - 'a';
--> ERROR 42725
select '{1}' @> '{1}';
--> ERROR 42725
select j from docs where id < 4 union select '[]' order by 1;
--> [j jsonb]
--> []
--> null
--> "a"
select id from docs where j in ('1', 'true') or j = any ('{null,[]}') order by 1;
--> [id integer]
--> 1
--> 6
--> 7
--> 17
