-- The order of the rules, and the first row that breaks one.
create table r (a int not null, b int constraint z check (b > 0) constraint y check (b <> -1), c int generated always as (a * 2) stored check (c < 100), d text);
--> CREATE TABLE
insert into r (a, b) values (1, 1), (2, null);
--> INSERT 0 2
insert into r (a, b) values (3, -1);
--> ERROR 23514
insert into r (a, b) values (3, -2), (null, 1);
--> ERROR 23514
insert into r (a, b) values (null, -2);
--> ERROR 23502
insert into r (a, b, d) values (50, 1, 'x' || repeat('é', 40));
--> ERROR 23514
insert into r (a, b) select g, g from generate_series(1, 60) g where g % 20 = 0 and g < 50;
--> INSERT 0 2
update r set a = a + 1 where a < 10 returning *;
--> [a integer, b integer, c integer, d text]
--> 2|1|4|NULL
--> 3|NULL|6|NULL
update r set a = a * 2;
--> ERROR 23514
update r set b = 0 where a = 1000;
--> UPDATE 0
select * from r order by a;
--> [a integer, b integer, c integer, d text]
--> 2|1|4|NULL
--> 3|NULL|6|NULL
--> 20|20|40|NULL
--> 40|40|80|NULL
create table guarded (a int constraint a_first check (a <> 0) constraint b_second check (10 / a > 0));
--> CREATE TABLE
insert into guarded values (1), (0);
--> ERROR 23514
alter table r add constraint small check (a < 30);
--> ERROR 23514
alter table r add constraint small check (a < 30) not valid;
--> ALTER TABLE
update r set d = 'x';
--> ERROR 23514
delete from r where a = 40;
--> DELETE 1
alter table r validate constraint small;
--> ALTER TABLE

-- Only the first of several source rows changes a row, so only it is checked.
create table once (id int primary key, v int check (v < 10), w int generated always as (100 / v) stored);
--> CREATE TABLE
insert into once values (1, 1), (2, 2);
--> INSERT 0 2
update once set v = s.v from (values (1, 5), (1, 5), (2, 4)) s (id, v) where once.id = s.id;
--> UPDATE 2
select * from once order by id;
--> [id integer, v integer, w integer]
--> 1|5|20
--> 2|4|25

-- Unique keys.
create table u (id int primary key, "Mail" text, n numeric, live bool);
--> CREATE TABLE
create unique index u_mail on u (lower("Mail")) where live;
--> CREATE INDEX
create unique index u_n on u (n, "Mail") nulls not distinct;
--> CREATE INDEX
insert into u values (1, 'A', 1.0, true), (2, 'a', 2, false), (3, null, null, true);
--> INSERT 0 3
insert into u values (1, 'b', 3, true);
--> ERROR 23505
insert into u values (4, 'a', 4, true);
--> ERROR 23505
insert into u values (4, null, null, false);
--> ERROR 23505
insert into u values (4, 'A', 1.00, false);
--> ERROR 23505
insert into u values (5, 'c', 5, true), (6, 'd', 6, true), (5, 'e', 7, true);
--> ERROR 23505
update u set live = true where id = 2;
--> ERROR 23505
update u set live = false where id = 1;
--> UPDATE 1
update u set live = true where id = 2;
--> UPDATE 1
select id from u where lower("Mail") = 'a' and live;
--> [id integer]
--> 2
create table s (id int primary key);
--> CREATE TABLE
insert into s select generate_series(1, 5);
--> INSERT 0 5
update s set id = id + 1;
--> ERROR 23505
update s set id = id - 1;
--> UPDATE 5
update s set id = id + 10;
--> UPDATE 5
update s set id = id;
--> UPDATE 5
delete from s where id = 10;
--> DELETE 1
insert into s values (10);
--> INSERT 0 1
select * from s order by id;
--> [id integer]
--> 10
--> 11
--> 12
--> 13
--> 14
create unique index on u (live);
--> ERROR 23505
create unique index on u ((id % 2));
--> ERROR 23505

-- A load into the transaction's own table builds its indexes at the end.
begin;
--> BEGIN
create table fresh (a int primary key, b int unique);
--> CREATE TABLE
savepoint p;
--> SAVEPOINT
insert into fresh values (9, 1), (3, 2), (9, 3), (3, 4);
--> ERROR 23505
rollback to p;
--> ROLLBACK
insert into fresh select g, -g from generate_series(1, 3000) g;
--> INSERT 0 3000
rollback to p;
--> ROLLBACK
insert into fresh select g, -g from generate_series(2, 3000) g;
--> INSERT 0 2999
insert into fresh values (1, -1);
--> INSERT 0 1
savepoint q;
--> SAVEPOINT
truncate fresh;
--> TRUNCATE TABLE
insert into fresh values (7, 7);
--> INSERT 0 1
rollback to q;
--> ROLLBACK
select a from fresh where b = -7;
--> [a integer]
--> 7
commit;
--> COMMIT
insert into fresh values (2999, 0);
--> ERROR 23505
insert into fresh select g % 2500 + 5000, g from generate_series(1, 2501) g;
--> ERROR 23505
update fresh set b = b - 10000 where a % 2 = 0;
--> UPDATE 1500
select count(*), sum(a) from fresh where b < -10000;
--> [count bigint, sum bigint]
--> 1500|2251500
create materialized view m as select a % 3000 as k from fresh;
--> SELECT 3000
create unique index m_k on m (k);
--> CREATE INDEX
insert into fresh values (3001, 1);
--> INSERT 0 1
refresh materialized view m;
--> ERROR 23505

-- ON CONFLICT.
create table c (id int primary key, k int unique, v int not null default 0);
--> CREATE TABLE
insert into c values (1, 1, 0), (2, null, 0), (1, 3, 0), (4, 1, 0), (5, null, 0), (4, 4, 0) on conflict do nothing returning *;
--> [id integer, k integer, v integer]
--> 1|1|0
--> 2|NULL|0
--> 5|NULL|0
--> 4|4|0
insert into c values (1, 9, 1), (6, 6, 1) on conflict (id) do update set v = c.v + excluded.v returning *;
--> [id integer, k integer, v integer]
--> 1|1|1
--> 6|6|1
insert into c values (7, 7, 1), (7, 8, 1) on conflict (id) do update set v = 1;
--> ERROR 21000
insert into c values (1, 7, 1), (1, 8, 1) on conflict (id) do update set v = 1;
--> ERROR 21000
insert into c values (8, 1, 1) on conflict (id) do nothing;
--> ERROR 23505
insert into c values (1, 1, null) on conflict do nothing;
--> ERROR 23502
insert into c select g % 3000, g % 3000 + 100, 1 from generate_series(1, 4000) g on conflict do nothing;
--> INSERT 0 2995
select count(*), count(k), sum(v) from c;
--> [count bigint, count bigint, sum bigint]
--> 3000|2998|2997

-- Deferrable keys.
create table d (id int primary key deferrable, k int unique deferrable initially deferred);
--> CREATE TABLE
insert into d select g, g from generate_series(1, 5) g;
--> INSERT 0 5
update d set id = id + 1;
--> UPDATE 5
update d set id = 3 where id = 4;
--> ERROR 23505
update d set k = 1 where k = 2;
--> ERROR 23505
begin;
--> BEGIN
update d set k = 1 where id = 3;
--> UPDATE 1
update d set id = id + 10;
--> UPDATE 5
savepoint p;
--> SAVEPOINT
update d set k = 2 where id = 12;
--> UPDATE 1
set constraints all immediate;
--> SET CONSTRAINTS
rollback to p;
--> ROLLBACK
commit;
--> ERROR 23505
begin;
--> BEGIN
update d set k = 1 where id = 3;
--> UPDATE 1
delete from d where id = 2;
--> DELETE 1
commit;
--> COMMIT
begin;
--> BEGIN
set constraints d_pkey deferred;
--> SET CONSTRAINTS
insert into d values (3, 30);
--> INSERT 0 1
set constraints d_pkey immediate;
--> ERROR 23505
rollback;
--> ROLLBACK
begin;
--> BEGIN
create table dd (a int unique deferrable initially deferred);
--> CREATE TABLE
insert into dd values (1), (2), (1);
--> INSERT 0 3
commit;
--> ERROR 23505
select * from d order by id;
--> [id integer, k integer]
--> 3|1
--> 4|3
--> 5|4
--> 6|5
