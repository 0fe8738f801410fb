-- From SQL values.
create table things (id int, n numeric, f float8, b bool, t text, c char(3), d date, ts timestamp, tz timestamptz, i interval, y bytea, a int[], j json, jb jsonb);
--> CREATE TABLE
insert into things values (1, 1.50, 1e30, true, E'a"\n', 'x', '2020-01-02', '2020-01-02 03:04:05.6', '2020-01-02 03:04:05+02', '1 day', '\x01', '{{1,2},{3,null}}', '{"b": 1,  "a":2}', '{"b":1,"a":2}'),
  (2, 'NaN', '-Infinity', false, '', '', '0044-03-15 BC', 'infinity', '0001-01-01 BC', '0', '', '{}', 'null', '[]');
--> INSERT 0 2
insert into things (id) values (3);
--> INSERT 0 1
select json_build_array(id, n, f, b, t, c, d, ts, tz, i, y, a, j, jb) from things order by id;
--> [json_build_array json]
--> [1, 1.50, 1e+30, true, "a\"\n", "x  ", "2020-01-02", "2020-01-02T03:04:05.6", "2020-01-02T01:04:05+00:00", "1 day", "\\x01", [[1,2],[3,null]], {"b": 1,  "a":2}, {"a": 2, "b": 1}]
--> [2, "NaN", "-Infinity", false, "", "   ", "0044-03-15 BC", "infinity", "0001-01-01T00:00:00+00:00 BC", "00:00:00", "\\x", [], null, []]
--> [3, null, null, null, null, null, null, null, null, null, null, null, null, null]
select jsonb_build_array(id, n, f, b, t, c, d, ts, tz, i, y, a, j, jb) from things order by id;
--> [jsonb_build_array jsonb]
--> [1, 1.50, 1000000000000000000000000000000, true, "a\"\n", "x  ", "2020-01-02", "2020-01-02T03:04:05.6", "2020-01-02T01:04:05+00:00", "1 day", "\\x01", [[1, 2], [3, null]], {"a": 2, "b": 1}, {"a": 2, "b": 1}]
--> [2, "NaN", "-Infinity", false, "", "   ", "0044-03-15 BC", "infinity", "0001-01-01T00:00:00+00:00 BC", "00:00:00", "\\x", [], null, []]
--> [3, null, null, null, null, null, null, null, null, null, null, null, null, null]
select to_json(n), to_jsonb(f), to_json(t), to_jsonb(a), array_to_json(a, true), to_jsonb(j), to_json(jb) from things order by id;
--> [to_json json, to_jsonb jsonb, to_json json, to_jsonb jsonb, array_to_json json, to_jsonb jsonb, to_json json]
--> 1.50|1000000000000000000000000000000|"a\"\n"|[[1, 2], [3, null]]|[[1,2],
-->  [3,null]]|{"a": 2, "b": 1}|{"a": 2, "b": 1}
--> "NaN"|"-Infinity"|""|[]|[]|null|[]
--> NULL|NULL|NULL|NULL|NULL|NULL|NULL
select to_json('a');
--> ERROR 42804
select json_build_object('a', 1, 2, null, true, 'x', 1.50, date '2020-01-01'), jsonb_build_object('b', 1, 'a', 2, 'b', '3'), json_build_object(), jsonb_build_array(), json_build_array(null);
--> [json_build_object json, jsonb_build_object jsonb, json_build_object json, jsonb_build_array jsonb, json_build_array json]
--> {"a" : 1, "2" : null, "true" : "x", "1.50" : "2020-01-01"}|{"a": 2, "b": "3"}|{}|[]|[null]
select json_build_object('a');
--> ERROR 22023
select json_build_object(null, 1);
--> ERROR 22004
select jsonb_build_object('a', 1, null, 1);
--> ERROR 22023
select json_build_object('{}'::json, 1);
--> ERROR 22023
select json_object('{a,1,b,null}'), jsonb_object('{{b,1},{a,2}}'), json_object('{a,b}', '{1,2}'), json_object('{}'), jsonb_object('{}', '{}');
--> [json_object json, jsonb_object jsonb, json_object json, json_object json, jsonb_object jsonb]
--> {"a" : "1", "b" : null}|{"a": "2", "b": "1"}|{"a" : "1", "b" : "2"}|{}|{}
select json_object('{a}');
--> ERROR 2202E
select json_object('{{a,b,c}}');
--> ERROR 2202E
select json_object('{a}', '{a,b}');
--> ERROR 2202E
select jsonb_object('{null,a}');
--> ERROR 22004

-- Aggregates.
select json_agg(n order by id), jsonb_agg(j order by id desc), json_agg(a order by id), json_agg_strict(b order by id), jsonb_agg_strict(t) filter (where id = 3), json_agg(id) filter (where false) from things;
--> [json_agg json, jsonb_agg jsonb, json_agg json, json_agg_strict json, jsonb_agg_strict jsonb, json_agg json]
--> [1.50, "NaN", null]|[null, null, {"a": 2, "b": 1}]|[[[1,2],[3,null]], 
-->  [], null]|[true, false]|[]|NULL
select json_object_agg(id, t order by id), jsonb_object_agg(id % 2, id order by id), json_object_agg_strict(id, b order by id), jsonb_object_agg_unique_strict(id, b) from things;
--> [json_object_agg json, jsonb_object_agg jsonb, json_object_agg_strict json, jsonb_object_agg_unique_strict jsonb]
--> { "1" : "a\"\n", "2" : "", "3" : null }|{"0": 2, "1": 3}|{ "1" : true, "2" : false }|{"1": true, "2": false}
select g % 3, jsonb_agg(distinct g % 2), json_agg(g order by g desc) from generate_series(1, 7) g group by 1 order by 1;
--> [?column? integer, jsonb_agg jsonb, json_agg json]
--> 0|[0, 1]|[6, 3]
--> 1|[0, 1]|[7, 4, 1]
--> 2|[0, 1]|[5, 2]
select json_object_agg(t, id) from things;
--> ERROR 22004
select jsonb_object_agg(t, id) from things;
--> ERROR 22023
select json_object_agg_unique(1, id) from things;
--> ERROR 22030
select jsonb_object_agg_unique(1, id) from things;
--> ERROR 22030

-- To columns.
select * from json_to_record('{"a":1,"b":[[1,2],[3,null]],"c":{"x": 1},"d":"2020-01-02","e":"s","f":1.234,"z":0,"g":"{1}","h":null}')
  as x (a int, b int[], c json, d date, e jsonb, f numeric(3,1), missing text, g int[], h json);
--> [a integer, b integer[], c json, d date, e jsonb, f numeric(3,1), missing text, g integer[], h json]
--> 1|{{1,2},{3,NULL}}|{"x": 1}|2020-01-02|"s"|1.2|NULL|{1}|NULL
select * from jsonb_to_recordset('[{"a":1,"b":{"k":[]}},{"b":true},{}]') as x (a int, b text);
--> [a integer, b text]
--> 1|{"k": []}
--> NULL|true
--> NULL|NULL
select * from json_populate_recordset(null::record, '[{"a":[]}]') as x (a text[]);
--> [a text[]]
--> {}
select * from jsonb_to_recordset(null) as x (a int);
--> [a integer]
select * from jsonb_to_record(null) as x (a int);
--> [a integer]
--> NULL
select * from jsonb_to_record('{"a":"x"}') as x (a int);
--> ERROR 22P02
select * from jsonb_to_record('{"a":"long"}') as x (a varchar(2));
--> ERROR 22001
select * from jsonb_to_record('{"a":1}') as x (a int[]);
--> ERROR 22P02
select * from json_to_record('{"a":[[1],2]}') as x (a int[]);
--> ERROR 22P02
select * from json_to_record('{"a":[[1],[2,3]]}') as x (a int[]);
--> ERROR 22P02
select * from json_to_record('[]') as x (a int);
--> ERROR 22023
select * from json_to_recordset('[1]') as x (a int);
--> ERROR 22023
select * from jsonb_to_recordset('{}') as x (a int);
--> ERROR 22023
select json_to_record('{}');
--> ERROR 0A000
select json_populate_record(1, '{}');
--> ERROR 42804

-- Whole rows.
select row_to_json(x), to_jsonb(x) from things x order by id;
--> [row_to_json json, to_jsonb jsonb]
--> {"id":1,"n":1.50,"f":1e+30,"b":true,"t":"a\"\n","c":"x  ","d":"2020-01-02","ts":"2020-01-02T03:04:05.6","tz":"2020-01-02T01:04:05+00:00","i":"1 day","y":"\\x01","a":[[1,2],[3,null]],"j":{"b": 1,  "a":2},"jb":{"a": 2, "b": 1}}|{"a": [[1, 2], [3, null]], "b": true, "c": "x  ", "d": "2020-01-02", "f": 1000000000000000000000000000000, "i": "1 day", "j": {"a": 2, "b": 1}, "n": 1.50, "t": "a\"\n", "y": "\\x01", "id": 1, "jb": {"a": 2, "b": 1}, "ts": "2020-01-02T03:04:05.6", "tz": "2020-01-02T01:04:05+00:00"}
--> {"id":2,"n":"NaN","f":"-Infinity","b":false,"t":"","c":"   ","d":"0044-03-15 BC","ts":"infinity","tz":"0001-01-01T00:00:00+00:00 BC","i":"00:00:00","y":"\\x","a":[],"j":null,"jb":[]}|{"a": [], "b": false, "c": "   ", "d": "0044-03-15 BC", "f": "-Infinity", "i": "00:00:00", "j": null, "n": "NaN", "t": "", "y": "\\x", "id": 2, "jb": [], "ts": "infinity", "tz": "0001-01-01T00:00:00+00:00 BC"}
--> {"id":3,"n":null,"f":null,"b":null,"t":null,"c":null,"d":null,"ts":null,"tz":null,"i":null,"y":null,"a":null,"j":null,"jb":null}|{"a": null, "b": null, "c": null, "d": null, "f": null, "i": null, "j": null, "n": null, "t": null, "y": null, "id": 3, "jb": null, "ts": null, "tz": null}
select row_to_json(row(1, 'a', row(2, array[row(3)])), true), json_agg(s), jsonb_agg(s) from (values (1, 'a'), (2, null)) s (x, "Y");
--> [row_to_json json, json_agg json, jsonb_agg jsonb]
--> {"f1":1,
-->  "f2":"a",
-->  "f3":{"f1":2,"f2":[{"f1":3}]}}|[{"x":1,"Y":"a"}, 
-->  {"x":2,"Y":null}]|[{"Y": "a", "x": 1}, {"Y": null, "x": 2}]
select id, n, a, jb from jsonb_populate_record(null::things, '{"id":7,"a":[1],"jb":{"x":[]},"other":1}');
--> [id integer, n numeric, a integer[], jb jsonb]
--> 7|NULL|{1}|{"x": []}
select to_jsonb(jsonb_populate_record(null::things, to_jsonb(x))) = to_jsonb(x) from things x order by id;
--> [?column? boolean]
--> t
--> t
--> t
select r.id, r.n, r.t from things, json_populate_recordset(things, '[{"t":"new"},{"n":null}]') r where things.id = 1;
--> [id integer, n numeric, t text]
--> 1|1.50|new
--> 1|NULL|a"
-->
select json_populate_record(null::things, null) is null, jsonb_populate_record(row(1, 2), '{"f2":5}'), jsonb_populate_record_valid(null::things, '{"id":"x"}'), jsonb_populate_record_valid(null::things, '{"id":1}');
--> [?column? boolean, jsonb_populate_record record, jsonb_populate_record_valid boolean, jsonb_populate_record_valid boolean]
--> t|(1,5)|f|t
select json_extract_path('{"a":{"b":1}}', variadic array['a', 'b']), jsonb_build_object(variadic array['a', 'b']), json_build_array(variadic array[1, null]);
--> [json_extract_path json, jsonb_build_object jsonb, json_build_array json]
--> 1|{"a": "b"}|[1, null]

-- Subscripts.
create table edited (j jsonb);
--> CREATE TABLE
insert into edited values ('{"a":1,"l":[1]}');
--> INSERT 0 1
select j['a'], j['l'][0], j['l']['-1'], j['x']['y'], j[null] from edited;
--> [j jsonb, j jsonb, j jsonb, j jsonb, j jsonb]
--> 1|1|1|NULL|NULL
update edited set j['a']['b'] = '1';
--> ERROR 22023
update edited set j['l'][-3] = '1';
--> ERROR 22023
update edited set j[null] = '1';
--> ERROR 22004
update edited set j['l']['x'] = '1';
--> ERROR 22P02
update edited set j['n'][2]['k'] = '1', j['l'][3] = null, j['m']['1'] = '2', j['z'][-1] = '1' returning j;
--> [j jsonb]
--> {"a": 1, "l": [1, null, null, null], "m": [null, 2], "n": [null, null, {"k": 1}], "z": [1]}
update edited set j = null;
--> UPDATE 1
update edited set j[1] = '1' returning j;
--> [j jsonb]
--> [null, 1]
