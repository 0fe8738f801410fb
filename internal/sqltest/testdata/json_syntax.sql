select json_object('a': 1, 'b' value null), json_object('a': 1, 'b': null absent on null), json_object(), json_object('a': '{"x":1}'::jsonb), json_object(1: '[1]' format json returning jsonb);
--> [json_object json, json_object json, json_object json, json_object jsonb, json_object jsonb]
--> {"a" : 1, "b" : null}|{"a" : 1}|{}|{"a": {"x": 1}}|{"1": [1]}
select pg_typeof(json_object('a': '{}'::jsonb)), json_object('a': '{}'::jsonb returning text), json_object('a': 1 returning bytea), pg_typeof(json_array(returning varchar));
--> [pg_typeof regtype, json_object text, json_object bytea, pg_typeof regtype]
--> jsonb|{"a" : {}}|\x7b226122203a20317d|character varying
select json_object('a': 1, 'a': 2 with unique);
--> ERROR 22030
select json_object('a': null, 'a': 2 absent on null with unique keys returning jsonb);
--> ERROR 22030
select json_object('a': 1 returning int);
--> ERROR 42846
select json_object('a': 1 returning varchar(3));
--> ERROR 22001
select json_array(1, null, 'a', json_array(2)), json_array(1, null null on null), json_array(), json_array('\x5b5d'::bytea format json encoding utf8);
--> [json_array json, json_array json, json_array json, json_array json]
--> [1, "a", [2]]|[1, null]|[]|[[]]
select json_array(1 format json);
--> ERROR 42804
select json_array('1' format json encoding utf8);
--> ERROR 42804
select json_array(select g from generate_series(1, 3) g order by g desc), json_array(select 1 where false), json_array(values (null), ('a') returning jsonb);
--> [json_array json, json_array json, json_array jsonb]
--> [3, 2, 1]|NULL|["a"]
select json_array(select 1, 2);
--> ERROR 42601
select json_arrayagg(nullif(g, 2) order by g desc), json_arrayagg(nullif(g, 2) order by g null on null returning jsonb), json_objectagg(g: nullif(g, 2) absent on null) filter (where g < 3) from generate_series(1, 3) g;
--> [json_arrayagg json, json_arrayagg jsonb, json_objectagg json]
--> [3, 1]|[1, null, 3]|{ "1" : 1 }
select json_objectagg(1: g with unique keys) from generate_series(1, 2) g;
--> ERROR 22030
select t, t is json, t is not json, t is json object, t is json array, t is json scalar, t is json with unique keys
  from (values ('1'), (' [] '), ('[{"a":1,"a":2}]'), ('{}'), ('{'), (''), (null)) v (t);
--> [t text, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> 1|t|f|f|f|t|t
-->  [] |t|f|f|t|f|t
--> [{"a":1,"a":2}]|t|f|f|t|f|f
--> {}|t|f|t|f|f|t
--> {|f|t|f|f|f|f
--> |f|t|f|f|f|f
--> NULL|NULL|NULL|NULL|NULL|NULL|NULL
select '{}'::jsonb is json object, '\x31'::bytea is json;
--> [?column? boolean, ?column? boolean]
--> t|t
select 1 is json;
--> ERROR 42804
select json('{"a": 1, "a":2}'), json('[1]'::jsonb), json(null), json('{"a":1}' with unique keys), json_scalar('a'), json_scalar(1.0), json_scalar(null), json_serialize('{"a" :1}'), json_serialize('1' returning bytea);
--> [json json, json json, json json, json json, json_scalar json, json_scalar json, json_scalar json, json_serialize text, json_serialize bytea]
--> {"a": 1, "a":2}|[1]|NULL|{"a":1}|"a"|1.0|NULL|{"a" :1}|\x31
select json('{"a":1,"a":2}' with unique keys);
--> ERROR 22030
select json(1);
--> ERROR 42846
select json_serialize('1' returning int);
--> ERROR 42804
select json_serialize(1);
--> ERROR 42804
create view shaped as select json_object('g': g, 'n': null absent on null returning jsonb), json_array(select g), g::text is json scalar as ok, jsonb_set('{}', '{a}', to_jsonb(g)) #>> '{a}' as a from generate_series(1, 2) g;
--> CREATE VIEW
select * from shaped;
--> [json_object jsonb, json_array json, ok boolean, a text]
--> {"g": 1}|[1]|t|1
--> {"g": 2}|[2]|t|2
