create table w (id int primary key, g text, k int, n numeric, f float8, d date, ts timestamp, iv interval, s text);
--> CREATE TABLE
insert into w select i, (array['a','b',null])[i % 3 + 1], nullif(i * 7 % 5, 3), nullif(i * 11 % 7, 2) * 1.25, nullif(i * 3 % 8, 1) / 10.0,
  date '2024-01-30' + nullif(i * 5 % 6, 4), timestamp '2024-01-01' + i * 9 % 7 * interval '20 hours', i % 4 * interval '1 day', chr(96 + i)
  from generate_series(1, 14) i;
--> INSERT 0 14
select g, k, grouping(g, k), count(*), sum(n) from w group by rollup (g, k) order by 3, 1, 2;
--> [g text, k integer, grouping integer, count bigint, sum numeric]
--> a|1|0|1|6.25
--> a|2|0|1|3.75
--> a|4|0|1|7.50
--> a|NULL|0|1|1.25
--> b|0|0|1|6.25
--> b|1|0|1|3.75
--> b|2|0|1|5.00
--> b|4|0|1|0.00
--> b|NULL|0|1|NULL
--> NULL|0|0|1|7.50
--> NULL|1|0|1|5.00
--> NULL|2|0|1|NULL
--> NULL|4|0|1|1.25
--> NULL|NULL|0|1|0.00
--> a|NULL|1|4|18.75
--> b|NULL|1|5|15.00
--> NULL|NULL|1|5|13.75
--> NULL|NULL|3|14|47.50
select g, k > 1, grouping(k > 1), grouping(g), count(distinct k), string_agg(s, '' order by s), max(id) filter (where id < 5) from w group by cube (1, 2) order by 3, 4, 1, 2;
--> [g text, ?column? boolean, grouping integer, grouping integer, count bigint, string_agg text, max integer]
--> a|f|0|0|1|c|3
--> a|t|0|0|2|fl|NULL
--> a|NULL|0|0|0|i|NULL
--> b|f|0|0|2|jm|NULL
--> b|t|0|0|2|ag|1
--> b|NULL|0|0|0|d|4
--> NULL|f|0|0|2|eh|NULL
--> NULL|t|0|0|2|bk|2
--> NULL|NULL|0|0|0|n|NULL
--> NULL|f|0|1|2|cehjm|3
--> NULL|t|0|1|2|abfgkl|2
--> NULL|NULL|0|1|0|din|4
--> a|NULL|1|0|3|cfil|3
--> b|NULL|1|0|4|adgjm|4
--> NULL|NULL|1|0|4|behkn|2
--> NULL|NULL|1|1|4|abcdefghijklmn|4
select g, k, count(*) from w where id < 4 group by grouping sets ((g, k), g, (), (), rollup (k)) order by 1, 2, 3;
--> [g text, k integer, count bigint]
--> a|1|1
--> a|NULL|1
--> b|2|1
--> b|NULL|1
--> NULL|1|1
--> NULL|2|1
--> NULL|4|1
--> NULL|4|1
--> NULL|NULL|1
--> NULL|NULL|3
--> NULL|NULL|3
--> NULL|NULL|3
select g, k, count(*) from w where id < 4 group by distinct rollup (g, k), rollup (g) order by 1, 2, 3;
--> [g text, k integer, count bigint]
--> a|1|1
--> a|NULL|1
--> b|2|1
--> b|NULL|1
--> NULL|4|1
--> NULL|NULL|1
--> NULL|NULL|3
select g, k, d, count(*) from w where id < 4 group by g, rollup ((k, d)) order by 1, 2, 3;
--> [g text, k integer, d date, count bigint]
--> a|1|2024-02-02|1
--> a|NULL|NULL|1
--> b|2|2024-02-04|1
--> b|NULL|NULL|1
--> NULL|4|NULL|1
--> NULL|NULL|NULL|1
select g, count(*), count(1), sum(k), array_agg(k), count(*) filter (where true) from w where false group by grouping sets (g, (), ());
--> [g text, count bigint, count bigint, sum bigint, array_agg integer[], count bigint]
--> NULL|0|0|NULL|NULL|0
--> NULL|0|0|NULL|NULL|0
select 1 from w group by ();
--> [?column? integer]
--> 1
select 1 where false group by ();
--> [?column? integer]
--> 1
select grouping(g), g from w group by g order by 2;
--> [grouping integer, g text]
--> 0|a
--> 0|b
--> 0|NULL
select 'x' a, count(*) from w group by rollup (1) order by 1;
--> [a text, count bigint]
--> x|14
--> NULL|14
select g, count(*) from w group by rollup (g) having g is null order by 2;
--> [g text, count bigint]
--> NULL|5
--> NULL|14
select * from (select g, count(*) c from w group by rollup (g)) q where g is null order by c;
--> [g text, c bigint]
--> NULL|5
--> NULL|14
select g, (select grouping(g)), (select g || '!'), rank() over (partition by grouping(g) order by g) from w group by rollup (g) order by 2, 1;
--> [g text, grouping integer, ?column? text, rank bigint]
--> a|0|a!|1
--> b|0|b!|2
--> NULL|0|NULL|3
--> NULL|1|NULL|1
select id, s, k from w where id < 3 group by id, rollup (k) order by 1, 3;
--> [id integer, s text, k integer]
--> 1|a|2
--> 1|a|NULL
--> 2|b|4
--> 2|b|NULL
select id, s from w group by rollup (id);
--> ERROR 42803
select grouping(k) from w group by g;
--> ERROR 42803
select grouping(k) from w;
--> ERROR 42803
select 1 from w where grouping(g) = 0 group by g;
--> ERROR 42803
select sum(grouping(g)) from w group by g;
--> ERROR 42803
select 1 from w group by cube (1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
--> ERROR 54011
select 1 from w group by cube (id, id, id, id, id, id, id), cube (id, id, id, id, id, id);
--> ERROR 54001
select g from w group by rollup (g) for update;
--> ERROR 0A000
select unnest(array[k, 1]) x, count(*) from w group by 1 order by 1;
--> [x integer, count bigint]
--> 0|2
--> 1|17
--> 2|3
--> 4|3
--> NULL|3
select * from (select g, k, count(*) from w group by g, k having k > 0 and count(*) > 0) q where g = 'a' order by k;
--> [g text, k integer, count bigint]
--> a|1|1
--> a|2|1
--> a|4|1
select * from (select distinct on (g) g, id from w order by g, id) q where g = 'a' or id = 5;
--> [g text, id integer]
--> a|3
select * from (select distinct on (g) g, id from w order by g, id) q where id > 2 and g > '';
--> [g text, id integer]
--> a|3
select g, (select sum(w.k)), (select count(*) from w v where v.id < max(w.k)), (select max(v.id + min(w.id)) from w v) from w group by g order by g;
--> [g text, sum bigint, count bigint, max integer]
--> a|7|3|17
--> b|7|3|15
--> NULL|7|3|16
select (select max(w.id) from w v limit 1) from w;
--> [max integer]
--> 14
select (select count(*) filter (where w.id > 3)) from w;
--> [count bigint]
--> 11
select g from w group by g having exists (select from w v where v.id = count(w.k) + 10) order by g;
--> [g text]
--> a
--> b
--> NULL
select id, (select max(w.k)) from w;
--> ERROR 42803
select 1 from w where (select max(w.k)) = 1;
--> ERROR 42803
select 1 from w, lateral (select max(w.k)) q;
--> ERROR 42803
select max((select max(w.k))) from w;
--> ERROR 42803
select sum(count(*)) from w;
--> ERROR 42803
select g, percentile_cont(0.5) within group (order by k), percentile_disc(0.5) within group (order by s desc), mode() within group (order by k),
  percentile_cont(0.3) within group (order by iv), percentile_disc(1) within group (order by n) filter (where id > 6) from w group by rollup (g) order by 1, 2, 3;
--> [g text, percentile_cont double precision, percentile_disc text, mode integer, percentile_cont interval, percentile_disc numeric]
--> a|2|i|1|21:36:00|7.50
--> b|1.5|g|0|1 day|6.25
--> NULL|1.5|h|0|1 day 04:48:00|5.00
--> NULL|2|h|1|1 day|7.50
select percentile_cont(array[0, 0.25, null, 1]) within group (order by f), percentile_disc('{{0.1,0.5},{0.9,1}}'::float8[]) within group (order by d),
  percentile_cont(array[0.5]) within group (order by iv), percentile_disc(null::float8) within group (order by k), percentile_disc('{}'::float8[]) within group (order by k) from w;
--> [percentile_cont double precision[], percentile_disc date[], percentile_cont interval[], percentile_disc integer, percentile_disc integer[]]
--> {0,0.275,NULL,0.7}|{{2024-01-30,2024-02-01},{2024-02-04,2024-02-04}}|{"1 day 12:00:00"}|NULL|{}
select rank(2) within group (order by k), dense_rank(2) within group (order by k desc), percent_rank(2.5) within group (order by k nulls first),
  cume_dist(2, 'b') within group (order by k, g desc), rank(null) within group (order by k), dense_rank('z', 9) within group (order by g, k) from w;
--> [rank bigint, dense_rank bigint, percent_rank double precision, cume_dist double precision, rank bigint, dense_rank bigint]
--> 6|3|0.7857142857142857|0.5333333333333333|12|10
select rank(1) within group (order by k), percent_rank(1) within group (order by k), cume_dist(1) within group (order by k), mode() within group (order by k),
  percentile_cont(0.5) within group (order by k) from w where false;
--> [rank bigint, percent_rank double precision, cume_dist double precision, mode integer, percentile_cont double precision]
--> 1|0|1|NULL|NULL
select k, rank(k * 3) within group (order by id) from w group by k order by k;
--> [k integer, rank bigint]
--> 0|1
--> 1|1
--> 2|2
--> 4|3
--> NULL|4
select percentile_cont(2) within group (order by k) from w;
--> ERROR 22003
select percentile_cont(f) within group (order by k) from w;
--> ERROR 42803
select percentile_cont(0.5, k) from w;
--> ERROR 42809
select percentile_cont(0.5) within group (order by k) over () from w;
--> ERROR 0A000
select sum() within group (order by k) from w;
--> ERROR 42809
select abs() within group (order by k) from w;
--> ERROR 42809
select rank(1) within group (order by s) from w;
--> ERROR 42804
select rank(1) from w;
--> ERROR 42809
select mode() within group (order by count(*)) from w;
--> ERROR 42803
create view gv as select g, k > 1 big, grouping(k > 1, g) gr, percentile_disc(0.5) within group (order by id desc) p, rank(3) within group (order by id) r,
  (select sum(w.k)) o from w group by rollup (g, k > 1);
--> CREATE VIEW
select * from gv order by gr, g, big;
--> [g text, big boolean, gr integer, p integer, r bigint, o bigint]
--> a|f|0|3|1|1
--> a|t|0|12|1|6
--> a|NULL|0|9|1|NULL
--> b|f|0|13|1|1
--> b|t|0|7|2|6
--> b|NULL|0|4|1|NULL
--> NULL|f|0|8|1|1
--> NULL|t|0|11|2|6
--> NULL|NULL|0|14|1|NULL
--> a|NULL|2|9|1|7
--> b|NULL|2|7|2|7
--> NULL|NULL|2|8|2|7
--> NULL|NULL|3|8|3|21
