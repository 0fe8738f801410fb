-- Joins and groupings that are too large for the smallest memory limit. Rows are
-- compared by their count and by a sum that depends on every column.
create table h_left as
  select g as id, nullif(g % 9000, 7) as k, (g % 9000) * 1000003000::bigint as sparse, 'key ' || g % 9000 as word,
    (case when g % 2 = 0 then (g % 9000)::numeric(10, 2) else g % 9000 end) as amount, case when g % 3 = 0 then 5 else g end as skewed
  from generate_series(1, 15000) g;
--> SELECT 15000
create table h_right as
  select g as id, nullif(g % 12000 + 3000, 4000) as k, (g % 12000 + 3000) * 1000003000::bigint as sparse, 'key ' || g % 12000 + 3000 as word,
    (g % 12000 + 3000)::numeric(12, 1) as amount, case when g % 5000 = 0 then 5 else -g end as skewed, md5(g::text) as pad
  from generate_series(1, 14000) g;
--> SELECT 14000
analyze;
--> ANALYZE

select count(*), sum(l.id * 3 + r.id), max(pad) from h_left l join h_right r using (k);
--> [count bigint, sum bigint, max text]
--> 12997|405932000|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(l.id * 3 + r.id), max(pad) from h_left l join h_right r using (id);
--> [count bigint, sum bigint, max text]
--> 14000|392028000|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(l.id * 3 + r.id), max(pad) from h_left l join h_right r using (sparse);
--> [count bigint, sum bigint, max text]
--> 13001|406062000|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(l.id * 3 + r.id), max(pad) from h_left l join h_right r using (word, amount);
--> [count bigint, sum bigint, max text]
--> 13001|406062000|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(l.id), sum(r.id), max(pad) from h_left l left join h_right r on l.k = r.k and l.id < r.id;
--> [count bigint, sum bigint, sum bigint, max text]
--> 15000|112507500|26000000|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(l.id), sum(r.id), max(pad) from h_left l right join h_right r on l.word = r.word and l.id < r.id;
--> [count bigint, sum bigint, sum bigint, max text]
--> 14000|8004000|98007000|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(l.id), sum(r.id), max(pad) from h_left l full join h_right r on l.k = r.k and (l.id + r.id) % 7 > 2;
--> [count bigint, sum bigint, sum bigint, max text]
--> 24144|122227928|106729857|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(id) from h_left l where exists (select from h_right r where r.word = l.word);
--> [count bigint, sum bigint]
--> 9001|76510500
select count(*), sum(id) from h_left l where not exists (select from h_right r where r.k = l.k);
--> [count bigint, sum bigint]
--> 6001|36014000
select count(*), sum(id) from h_left l where exists (select from h_right r where r.k = l.k and r.pad > md5(l.word));
--> [count bigint, sum bigint]
--> 5148|43792090
select count(*), sum(id) from h_left l where not exists (select from h_right r where r.k = l.k and r.pad > md5(l.word));
--> [count bigint, sum bigint]
--> 9852|68715410
select count(*), sum(id), max(pad) from h_right r where exists (select from h_left l where r.k = l.k);
--> [count bigint, sum bigint, max text]
--> 7998|43996000|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(id), max(pad) from h_right r where not exists (select from h_left l where r.sparse = l.sparse);
--> [count bigint, sum bigint, max text]
--> 6000|53997000|ffe4a40fecc90fa1120088e704712fb2
select count(*), sum(id), max(pad) from h_right r where exists (select from h_left l where r.k = l.k and l.id > r.id);
--> [count bigint, sum bigint, max text]
--> 5998|17996000|ffeed84c7cb1ae7bf4ec4bd78275bb98
select count(*), sum(id), max(pad) from h_right r where not exists (select from h_left l where r.k = l.k and l.id > r.id);
--> [count bigint, sum bigint, max text]
--> 8002|80011000|fffb8ef15de06d87e6ba6c830f3b6284

-- One key has more rows than fit.
create table h_crowd as select g as id, case when g > 50 then 5 else g end as k, repeat(md5(g::text), 3) as pad from generate_series(1, 9000) g;
--> SELECT 9000
select count(*), sum(c.id), sum(r.id), max(c.pad) from h_right r join h_crowd c on c.k = r.skewed;
--> [count bigint, sum bigint, sum bigint, max text]
--> 17902|81006460|134265000|ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98
select count(*), sum(c.id), sum(r.id), max(c.pad) from h_right r full join h_crowd c on c.k = r.skewed and c.id * 5 = r.id;
--> [count bigint, sum bigint, sum bigint, max text]
--> 22998|40504500|98007000|ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98
select count(*), sum(c.id), sum(r.id), max(c.pad) from h_right r left join h_crowd c on c.k = r.skewed and c.id + r.id < 5060;
--> [count bigint, sum bigint, sum bigint, max text]
--> 14009|500|98052000|e4da3b7fbbce2345d7772b0674a318d5e4da3b7fbbce2345d7772b0674a318d5e4da3b7fbbce2345d7772b0674a318d5
select count(*), sum(id) from h_right r where exists (select from h_crowd c where c.k = r.skewed and c.pad = repeat(r.pad, 3) || '');
--> [count bigint, sum bigint]
--> 1|5000
select count(*), sum(id) from h_right r where exists (select from h_crowd c where c.k = r.skewed and left(c.pad, 32 + r.id * 0) = r.pad);
--> [count bigint, sum bigint]
--> 1|5000
select count(*), sum(id) from h_right r where not exists (select from h_crowd c where c.k = r.skewed and left(c.pad, 32 + r.id * 0) = r.pad);
--> [count bigint, sum bigint]
--> 13999|98002000
select count(*), sum(id), max(pad) from h_crowd c where not exists (select from h_right r where c.k = r.skewed and c.id > r.id);
--> [count bigint, sum bigint, max text]
--> 5000|12502500|ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98
select count(*), sum(c.id), sum(r.id), max(c.pad) from (select * from h_right where id % 2500 + id % 2 + id % 5 = 0) r left join h_crowd c on c.id > r.id * 2;
--> [count bigint, sum bigint, sum bigint, max text]
--> 4004|28002000|10035000|ffe10334251de1dc98339d99ae4743baffe10334251de1dc98339d99ae4743baffe10334251de1dc98339d99ae4743ba

-- What a table's keys say about a scan must not cost the rows of an outer join.
create table h_few as select g * 700 as k, g as n from generate_series(1, 12) g;
--> SELECT 12
analyze h_few;
--> ANALYZE
select count(*), sum(l.id), sum(r.id) from (h_left l left join h_right r using (k)) join h_few f on f.k = l.k;
--> [count bigint, sum bigint, sum bigint]
--> 26|204000|109000
select count(*), sum(l.id), sum(r.id) from (h_left l full join h_right r on l.k = r.k) join h_few f on f.k = r.k;
--> [count bigint, sum bigint, sum bigint]
--> 18|154000|109000
select count(*), sum(c) from (select k, count(*) c from h_left group by k) g join h_few using (k);
--> [count bigint, sum numeric]
--> 12|20
select count(*), sum(id) from (select k, id from h_left union all select id, k from h_right) u join h_few using (k);
--> [count bigint, sum bigint]
--> 32|242400
select count(*), sum(id) from (select k, id from h_left order by id limit 3000) u join h_few using (k);
--> [count bigint, sum bigint]
--> 4|7000
select count(*), sum(id) from (select distinct on (id / 3) k, id from h_left order by id / 3, id) u join h_few using (k);
--> [count bigint, sum bigint]
--> 6|45300
select count(*), sum(id) from h_left join h_few on sparse = h_few.k * 1000003000::bigint;
--> [count bigint, sum bigint]
--> 20|151800
select count(*) from h_left join h_few on h_left.k = nullif(h_few.k, h_few.k);
--> [count bigint]
--> 0
select count(*), count(n) from h_left left join (select * from h_few where n > 99) f using (k);
--> [count bigint, count bigint]
--> 15000|0
select a, b from (values (-9223372036854775808), (9223372036854775807), (0), (null)) x (a)
  join (values (9223372036854775807), (-9223372036854775808), (null)) y (b) on a = b order by 1;
--> [a bigint, b bigint]
--> -9223372036854775808|-9223372036854775808
--> 9223372036854775807|9223372036854775807

select count(*), sum(c * id), sum(s), max(m) from (select id, count(*) c, sum(amount) s, max(pad) m from h_right group by id) g;
--> [count bigint, sum numeric, sum numeric, max text]
--> 14000|98007000|115995000.0|fffb8ef15de06d87e6ba6c830f3b6284
select count(*), sum(c * amount), sum(a) from (select amount::int, count(k) c, avg(id) filter (where id > 100) a from h_left group by h_left.amount, word) g;
--> [count bigint, sum numeric, sum numeric]
--> 9000|58498486|67954500.0000000000000000
select count(*), count(distinct word), count(distinct amount), sum(distinct k), count(distinct id) filter (where k < 50) from h_left;
--> [count bigint, count bigint, count bigint, sum bigint, count bigint]
--> 15000|9000|9000|40495493|97
select count(distinct pad) from h_right;
--> [count bigint]
--> 14000
select count(*), sum(a * k), sum(b), sum(c) from (select k, count(distinct id) a, count(distinct skewed) b, sum(id) c from h_left group by k) g;
--> [count bigint, sum numeric, sum numeric, sum numeric]
--> 9000|58498486|13000|112507500
select count(distinct id) filter (where false), count(distinct k) from h_left where id < 0;
--> [count bigint, count bigint]
--> 0|0
select k % 2, count(distinct id) filter (where k % 2 = 0) from h_left group by 1 order by 1;
--> [?column? integer, count bigint]
--> 0|7500
--> 1|0
--> NULL|0
select md5(string_agg(s, ';' order by k)) from (select k, string_agg(pad, ',' order by id desc) s from h_right group by k) g;
--> [md5 text]
--> 02bf0b2337e2187dcc79588cc896ede8
select md5(string_agg(s, ';' order by k)) from (select k, string_agg(pad, ',') s from (select * from h_crowd order by id desc) c group by k) g;
--> [md5 text]
--> 1f13e3e3930784877b31869f9da02a9a
select md5(string_agg(a::text || c, ';' order by skewed)) from (select skewed, array_agg(distinct word) a, count(*) c from h_left group by skewed) g;
--> [md5 text]
--> 22aa206a40c91b5dccc11905f68ef7c3
select md5(string_agg(distinct pad, '' order by pad desc)), md5(string_agg(pad, '' order by id % 7, id)) from h_crowd;
--> [md5 text, md5 text]
--> 9deb4b786617fd2b153527777b720e29|1d6640a18d6bd51979ca49881f9b9e0d
select count(*), sum(k) from (select distinct word, k from h_right) d;
--> [count bigint, sum bigint]
--> 12000|107990000
select count(*), sum(id) from (select distinct on (word) id from h_right order by word, id desc) d;
--> [count bigint, sum bigint]
--> 12000|96006000
select count(*), count(distinct pad) from (select distinct on (pad, k) pad from (select pad, k from h_right union all select pad, k from h_right) u) d;
--> [count bigint, count bigint]
--> 14000|14000
select md5(string_agg(k::text, ',')) from (select distinct on (k, pad) k from (select pad, k from h_right union all select pad, k from h_right) u order by k desc) d;
--> [md5 text]
--> 0cd1616801b4f7a7a844b65b09002b1c
select count(*), sum(k) from (select word, k from h_left union select word, k from h_right) s;
--> [count bigint, sum bigint]
--> 15001|112492493
select count(*), sum(k) from (select word, k from h_left intersect all select word, k from h_right) s;
--> [count bigint, sum bigint]
--> 7998|43990000
select count(*), sum(k) from (select word, k from h_left except all select word, k from h_right) s;
--> [count bigint, sum bigint]
--> 7002|14508486

-- Few keys that repeat, some equal in more than one form.
select a, b, trim_scale(c), count(*) from (
  select (array['', null, 'a', 'a ', 'seven77', 'eight888'])[g % 6 + 1] as a, (array['x', 'x ', null]::bpchar[])[g % 3 + 1]::char(9) as b,
    (array[0, null, 1.0, 1.00, 10, 1e30, 1e30])[g % 7 + 1] as c
  from generate_series(1, 3000) g) v group by a, b, c order by 1, 2, 3;
--> [a text, b character(9), trim_scale numeric, count bigint]
--> |x        |0|71
--> |x        |1|142
--> |x        |10|72
--> |x        |1000000000000000000000000000000|144
--> |x        |NULL|71
--> a|NULL|0|72
--> a|NULL|1|143
--> a|NULL|10|71
--> a|NULL|1000000000000000000000000000000|142
--> a|NULL|NULL|72
--> a |x        |0|71
--> a |x        |1|144
--> a |x        |10|71
--> a |x        |1000000000000000000000000000000|142
--> a |x        |NULL|72
--> eight888|NULL|0|71
--> eight888|NULL|1|143
--> eight888|NULL|10|72
--> eight888|NULL|1000000000000000000000000000000|143
--> eight888|NULL|NULL|71
--> seven77|x        |0|71
--> seven77|x        |1|144
--> seven77|x        |10|72
--> seven77|x        |1000000000000000000000000000000|142
--> seven77|x        |NULL|71
--> NULL|x        |0|72
--> NULL|x        |1|142
--> NULL|x        |10|71
--> NULL|x        |1000000000000000000000000000000|143
--> NULL|x        |NULL|72

-- A lookup in an index finds far more rows than the statistics promise.
create table h_indexed as select g as id, g as k, repeat(md5(g::text), 3) as pad from generate_series(1, 20000) g;
--> SELECT 20000
create index on h_indexed (k);
--> CREATE INDEX
create table h_two as select 5 as k, 9000 as n union all select -1, 0;
--> SELECT 2
analyze h_indexed, h_two;
--> ANALYZE
insert into h_indexed select id, 5, pad from h_crowd;
--> INSERT 0 9000
select t.k, count(*), sum(id), max(pad) from h_two t left join h_indexed i using (k) group by 1 order by 1;
--> [k integer, count bigint, sum bigint, max text]
--> -1|1|NULL|NULL
--> 5|9001|40504505|ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98ffeed84c7cb1ae7bf4ec4bd78275bb98
select k from h_two t where exists (select from h_indexed i where i.k = t.k and i.id + length(i.pad) - 96 = t.n);
--> [k integer]
--> 5
select k from h_two t where not exists (select from h_indexed i where i.k = t.k and i.id + length(i.pad) - 97 = t.n % 9000);
--> [k integer]
--> -1
