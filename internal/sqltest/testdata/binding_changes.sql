-- session: a crash would skip sequence values.
create table item (id int generated always as identity primary key, code text, n int default 7, twice int generated always as (n * 2) stored, gone bool default false);
--> CREATE TABLE
create unique index on item (lower(code)) where not gone and n > 0;
--> CREATE INDEX
insert into item (code) values ('a'), ('b') returning *;
--> [id integer, code text, n integer, twice integer, gone boolean]
--> 1|a|7|14|f
--> 2|b|7|14|f
insert into item values (9, 'c');
--> ERROR 428C9
insert into item values (default, 'c'), (9, 'd');
--> ERROR 428C9
insert into item (code, twice) overriding system value values ('c', 1);
--> ERROR 428C9
insert into item overriding system value values (9, 'c', 1, default) returning id, twice;
--> [id integer, twice integer]
--> 9|2
insert into item overriding user value values (50, 'd'), (51, 'e') returning id;
--> [id integer]
--> 3
--> 4
insert into item overriding user value select 60, 'f' returning id;
--> [id integer]
--> 5
update item set id = 1;
--> ERROR 428C9
update item set twice = 1;
--> ERROR 428C9
update item set id = default, twice = default, n = default where id = 9 returning old.id, id, old.twice, new.twice;
--> [id integer, id integer, twice integer, twice integer]
--> 9|6|2|14
insert into item (code) values ('A') on conflict (lower(code)) do nothing;
--> ERROR 42P10
insert into item (code) values ('A') on conflict (lower(code)) where not gone and n > -1 do nothing;
--> ERROR 42P10
insert into item (code) values ('A') on conflict (code) where not gone and n > 0 do nothing;
--> ERROR 42P10
insert into item (code) values ('A') on conflict (lower(code)) where gone = false and n in (3, 4) do nothing;
--> INSERT 0 0
insert into item as i (code, n) values ('A', 2), ('g', 3) on conflict (lower(code)) where 5 <= n and not gone
  do update set n = i.n + excluded.n returning code, n, xmax = 0 as inserted, old.n;
--> [code text, n integer, inserted boolean, n integer]
--> a|9|f|7
--> g|3|t|NULL
insert into item (code) values ('A') on conflict on constraint item_pkey do nothing;
--> ERROR 23505
create table late (a int unique deferrable, b int constraint positive check (b > 0));
--> CREATE TABLE
insert into late values (1) on conflict (a) do nothing;
--> ERROR 55000
insert into late values (1) on conflict do nothing;
--> ERROR 55000
insert into late values (1) on conflict on constraint positive do nothing;
--> ERROR 42809
select id, code, count(*), (select n) from item group by id order by twice, id limit 2;
--> [id integer, code text, count bigint, n integer]
--> 9|g|1|3
--> 2|b|1|7
select code from item group by n;
--> ERROR 42803
with w as (update item set (code, n) = (select 'z' || item.id, count(*) from late) where id < 3 returning id, code, n) select * from w order by 1;
--> [id integer, code text, n integer]
--> 1|z1|0
--> 2|z2|0
update item set (code, n) = (select 'q', 1 where false) where id = 2 returning code, n;
--> [code text, n integer]
--> NULL|NULL
update item set (code, n) = (select 'q', 1 from item) where id = 2;
--> ERROR 21000
create sequence ticket;
--> CREATE SEQUENCE
update item set (code, n) = (select x::text, x from nextval('ticket') x) where id = 2 returning code, n;
--> [code text, n integer]
--> 1|1
with w as (select nextval('ticket') x from generate_series(1, 3) order by 1 desc) select * from w, w v where w.x = v.x order by 1;
--> [x bigint, x bigint]
--> 2|2
--> 3|3
--> 4|4
with w as (select nextval('ticket') x) select g, (select x + g from w) from generate_series(1, 2) g;
--> [g integer, ?column? bigint]
--> 1|6
--> 2|7
create view tickets as with w as (select nextval('ticket') x), v as (select x + nextval('ticket') y from w) select * from v, v u, w;
--> ERROR 42701
select * from tickets;
--> ERROR 42P01
create table dup as select g % 3 as k from generate_series(1, 9) g;
--> SELECT 9
delete from dup where ctid not in (select min(ctid) from dup group by k);
--> DELETE 6
delete from dup where ctid in (select ctid from dup order by k limit 1) returning k;
--> [k integer]
--> 0
update dup set k = 5 where ctid = (select ctid::text::tid from dup where k = 2) returning k;
--> [k integer]
--> 5
create view kept as select k from dup;
--> CREATE VIEW
create view locked as select * from kept for share skip locked;
--> CREATE VIEW
select * from locked order by 1;
--> [k integer]
--> 1
--> 5
select d.k from dup d left join kept on kept.k = d.k for update;
--> ERROR 0A000
select d.k from dup d left join kept on kept.k = d.k where kept.k > 1 for update;
--> [k integer]
--> 5
create materialized view still as select 1 a;
--> SELECT 1
select * from still for update;
--> ERROR 42809
update still set a = 1;
--> ERROR 42809
delete from ticket;
--> ERROR 42809
create function pop() returns text language sql as 'delete from dup where k = 5 returning k';
--> CREATE FUNCTION
select pop(), pop();
--> [pop text, pop text]
--> 5|NULL
create function lost() returns int language sql as 'delete from dup';
--> ERROR 42P13
copy (update dup set k = k + 1 returning old.k, k) to stdout;
--> 1	2
--> COPY 1
copy (delete from dup) to stdout;
--> ERROR 0A000
with moved as (delete from dup returning k), added as (insert into late values (1, 1)) select * from moved;
--> [k integer]
--> 2
select * from late;
--> [a integer, b integer]
--> 1|1
create view bad as with w as (delete from dup returning k) select * from w;
--> ERROR 0A000
