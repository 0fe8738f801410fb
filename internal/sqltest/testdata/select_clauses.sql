create table w (id int primary key, g text, k int, n numeric, f float8, d date, ts timestamp, iv interval, s text);
--> CREATE TABLE
insert into w select i, (array['a','b',null])[i % 3 + 1], nullif(i * 7 % 5, 3), nullif(i * 11 % 7, 2) * 1.25, nullif(i * 3 % 8, 1) / 10.0,
  date '2024-01-30' + nullif(i * 5 % 6, 4), timestamp '2024-01-01' + i * 9 % 7 * interval '20 hours', i % 4 * interval '1 day', chr(96 + i)
  from generate_series(1, 14) i;
--> INSERT 0 14
select k from w order by k fetch first 4 rows with ties;
--> [k integer]
--> 0
--> 0
--> 1
--> 1
--> 1
select g from w order by k desc, g offset 3 fetch first row with ties;
--> [g text]
--> a
select count(*) from (select from w order by k + 0 fetch first 0 rows with ties) q;
--> [count bigint]
--> 0
select count(*) from (select distinct k / 2, g is null from w order by 1 fetch first 1 row with ties) q;
--> [count bigint]
--> 2
select count(*) from (select id from w order by k fetch first 1 row with ties for update) q;
--> [count bigint]
--> 2
select count(*) from (select i from generate_series(1, 9000) i order by i / 5000 fetch first 1 row with ties) q;
--> [count bigint]
--> 4999
select id from w order by id fetch first 2 rows with ties;
--> [id integer]
--> 1
--> 2
select id from w order by id fetch first null rows with ties;
--> ERROR 2201W
select id from w fetch first 1 row with ties;
--> ERROR 42601
select count(*) from w tablesample bernoulli (100);
--> [count bigint]
--> 14
select count(*) from w x tablesample system (0) repeatable (1) where x.id > 0;
--> [count bigint]
--> 0
create table many as select i from generate_series(1, 20000) i;
--> SELECT 20000
select count(*) between 1600 and 2400 from many tablesample bernoulli (10);
--> [?column? boolean]
--> t
select count(*) between 3000 and 17000 from many tablesample system (50) repeatable (3);
--> [?column? boolean]
--> t
select (select sum(i) from many tablesample bernoulli (5) repeatable (7)) = (select sum(i) from many tablesample bernoulli (5) repeatable (7));
--> [?column? boolean]
--> t
select p, count(id) from (values (0), (100)) v (p) left join w tablesample bernoulli (p) on true group by p order by p;
--> ERROR 42703
select id, s from w tablesample system (100) where id = 1 for update;
--> [id integer, s text]
--> 1|a
create view cv as select k from w tablesample bernoulli (100) repeatable (2) order by k fetch first 1 row with ties;
--> CREATE VIEW
select * from cv;
--> [k integer]
--> 0
--> 0
select * from cv tablesample system (1);
--> ERROR 0A000
select * from w tablesample nope (1);
--> ERROR 42704
select * from w tablesample system (1, 2);
--> ERROR 2202H
select * from w tablesample system (101);
--> ERROR 2202H
select * from w tablesample system (null);
--> ERROR 2202H
select * from w tablesample system (1) repeatable (null);
--> ERROR 2202G
select id from w order by id using > limit 1;
--> [id integer]
--> 14
select j.*, u.id from (w a join w b using (id) as u) j (x) limit 0;
--> ERROR 42P01
select u.id, u.* from w a join w b using (id) as u order by 1 limit 1;
--> [id integer, id integer]
--> 1|1
create type pair as (a int, b text);
--> CREATE TYPE
select * from unnest(array[(1, 'x'), null, (2, null)]::pair[]) with ordinality;
--> [a integer, b text, ordinality bigint]
--> 1|x|1
--> NULL|NULL|2
--> 2|NULL|3
select pg_typeof(p), p::text, p.b from unnest(array[(1, 'x')]::pair[]) p;
--> [pg_typeof regtype, p text, b text]
--> pair|(1,x)|x
select * from unnest(array[1, 2], array['a', 'b', 'c']) with ordinality u (x);
--> [x integer, unnest text, ordinality bigint]
--> 1|a|1
--> 2|b|2
--> NULL|c|3
select * from rows from (generate_series(1, 2), json_each('{"a":1}'), json_to_record('{"z":3}') as (z int)) with ordinality;
--> [generate_series integer, key text, value json, z integer, ordinality bigint]
--> 1|a|1|3|1
--> 2|NULL|NULL|NULL|2
select * from jsonb_to_recordset('[{"a":1,"b":"x"},{"a":2}]') as t (a int, b varchar(3));
--> [a integer, b character varying(3)]
--> 1|x
--> 2|NULL
select e, value, e.value from jsonb_array_elements('[1]') e;
--> [e jsonb, value jsonb, value jsonb]
--> 1|1|1
select * from unnest(array[row(1, 'a'::text)]) as t (x int, y text);
--> [x integer, y text]
--> 1|a
select id, key, value from w left join jsonb_each(jsonb_build_object(s, k)) on k > 1 where id < 4 order by 1;
--> [id integer, key text, value jsonb]
--> 1|a|2
--> 2|b|4
--> 3|NULL|NULL
create view fv as select * from rows from (unnest(array[(1, 'x')]::pair[]), json_each_text('{"a":1}'), json_to_record('{"z":3}') as (z int)) with ordinality t (p);
--> CREATE VIEW
select * from fv;
--> [p integer, b text, key text, value text, z integer, ordinality bigint]
--> 1|x|a|1|3|1
select * from json_to_record('{}');
--> ERROR 42601
select * from generate_series(1, 2) as t (a int);
--> ERROR 42601
select * from json_each('{}') as t (a int, b int);
--> ERROR 42601
select * from json_to_record('{}') as t (a int, a int);
--> ERROR 42701
select * from json_to_record('{}') with ordinality as t (a int);
--> ERROR 42601
select * from unnest(array[row(1, 2)]) as t (x int);
--> ERROR 42804
