-- Users' types.
create type mood as enum ('sad','ok');
--> CREATE TYPE
create domain pos as int check (value > 0);
--> CREATE DOMAIN
create type pair as (p pos, m mood);
--> CREATE TYPE
create type nest as (r pair, rs pair[], u uuid, t time);
--> CREATE TYPE
select to_json('ok'::mood), to_jsonb(1::pos), json_build_object('ok'::mood, array[2::pos]), to_jsonb(row(row(1,'sad'), null, null, null)::nest);
--> [to_json json, to_jsonb jsonb, json_build_object json, to_jsonb jsonb]
--> "ok"|1|{"ok" : [2]}|{"r": {"m": "sad", "p": 1}, "t": null, "u": null, "rs": null}
select * from jsonb_populate_record(row(row(1,'sad'), null, null, null)::nest, '{"r":{"m":"ok"},"rs":[{"p":2},null,"(3,sad)"]}');
--> [r -, rs -, u uuid, t time without time zone]
--> (1,ok)|{"(2,)",NULL,"(3,sad)"}|NULL|NULL
select jsonb_populate_record(null::pair, '{"p":0}');
--> ERROR 23514
select * from jsonb_populate_recordset(null::pair, '[{"p":0}]');
--> ERROR 23514
select json_populate_recordset(null::pair, '[{"p":1},{"p":2}]');
--> [json_populate_recordset -]
--> (1,)
--> (2,)
select * from json_to_record('{"p":-1}') as x (p pos);
--> ERROR 23514
select jsonb_populate_record(null::nest, '{"r":1}');
--> ERROR 22023
create view pairs as select *, jsonb_populate_record(null::pair, '{"p":4}') from jsonb_populate_recordset(null::pair, '[{"p":3}]');
--> CREATE VIEW
select * from pairs;
--> [p integer, m -, jsonb_populate_record -]
--> 3|NULL|(4,)

-- As window functions.
select g, json_agg(g) over (order by g), json_arrayagg(g) over (order by g rows 1 preceding) from generate_series(1,3) g;
--> [g integer, json_agg json, json_arrayagg json]
--> 1|[1]|[1]
--> 2|[1, 2]|[1, 2]
--> 3|[1, 2, 3]|[2, 3]

select jsonb_populate_record_valid(null::pair, '{"p":0}'), jsonb_populate_record_valid(null::pair, '{"p":1}'), jsonb_populate_record_valid(null::pair, null);
--> [jsonb_populate_record_valid boolean, jsonb_populate_record_valid boolean, jsonb_populate_record_valid boolean]
--> f|t|NULL
