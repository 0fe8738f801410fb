create table p (id int primary key, v text);
--> CREATE TABLE
create table plain (id int, p int references p);
--> CREATE TABLE
insert into p select g, 'v' from generate_series(1, 9) g;
--> INSERT 0 9
insert into plain values (1, 1), (2, null), (3, 2);
--> INSERT 0 3
insert into plain values (4, 1), (5, 77), (6, 66);
--> ERROR 23503
update plain set p = 10 where id = 1;
--> ERROR 23503
update plain set p = 3 where id = 1;
--> UPDATE 1
delete from p where id < 4;
--> ERROR 23503
update p set id = 20 where id = 2;
--> ERROR 23503
update p set v = 'w', id = id;
--> UPDATE 9
delete from p where id = 1;
--> DELETE 1
with gone as (delete from plain where p = 2) delete from p where id = 2;
--> DELETE 1
with made as (insert into p values (30, 'x')) insert into plain values (7, 30);
--> INSERT 0 1
insert into plain values (8, 88) on conflict do nothing;
--> ERROR 23503
merge into plain using (values (9, 99)) s (id, p) on plain.id = s.id when not matched then insert values (s.id, s.p);
--> ERROR 23503
copy plain from stdin;
10	3
11	111
\.
--> ERROR 23503

-- NO ACTION lets another row take the key over, and RESTRICT does not.
create table k (id int primary key);
--> CREATE TABLE
create table lax (k int references k);
--> CREATE TABLE
create table strict (k int references k on update restrict on delete restrict deferrable initially deferred);
--> CREATE TABLE
insert into k values (1), (2), (11), (12);
--> INSERT 0 4
insert into lax values (1);
--> INSERT 0 1
insert into strict values (11);
--> INSERT 0 1
update k set id = id - 1 where id < 10;
--> UPDATE 2
update k set id = id - 1 where id > 10;
--> ERROR 23001
begin;
--> BEGIN
delete from k where id = 11;
--> ERROR 23001
rollback;
--> ROLLBACK

-- Every action, with an index on the referring side and without.
create table top (a int, b text, primary key (b, a));
--> CREATE TABLE
create table casc (id int primary key, a smallint, b varchar(3), foreign key (a, b) references top (a, b) on update cascade on delete cascade);
--> CREATE TABLE
create index on casc (a);
--> CREATE INDEX
create table nulled (id int, a bigint, b text, foreign key (a, b) references top (a, b) on update set null on delete set null (b));
--> CREATE TABLE
create table defaulted (id int, a int default 0, b text default 'z', twice int generated always as (id * 2) stored,
  foreign key (a, b) references top (a, b) on update set default on delete set default);
--> CREATE TABLE
create table below (casc int not null references casc on delete cascade);
--> CREATE TABLE
insert into top values (0, 'z'), (1, 'a'), (1, 'b'), (2, 'a'), (3, 'a');
--> INSERT 0 5
insert into casc values (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'a'), (4, 3, 'a'), (5, 9, null);
--> INSERT 0 5
insert into nulled select * from casc;
--> INSERT 0 5
insert into defaulted select * from casc;
--> INSERT 0 5
insert into below select id from casc;
--> INSERT 0 5
update top set a = a + 10 where b = 'a' and a < 3;
--> UPDATE 2
update top set a = 100000 where a = 3;
--> ERROR 22003
update top set b = 'long' where a = 3;
--> ERROR 22001
delete from top where a in (1, 3);
--> DELETE 2
select * from casc order by id;
--> [id integer, a smallint, b character varying(3)]
--> 1|11|a
--> 3|12|a
--> 5|9|NULL
select * from nulled order by id;
--> [id integer, a bigint, b text]
--> 1|NULL|NULL
--> 2|1|NULL
--> 3|NULL|NULL
--> 4|3|NULL
--> 5|9|NULL
select * from defaulted order by id;
--> [id integer, a integer, b text, twice integer]
--> 1|0|z|2
--> 2|0|z|4
--> 3|0|z|6
--> 4|0|z|8
--> 5|9|NULL|10
select * from below order by 1;
--> [casc integer]
--> 1
--> 3
--> 5
delete from top where a = 0;
--> ERROR 23503
create table needed (p int not null references p on delete set null);
--> CREATE TABLE
insert into needed values (5);
--> INSERT 0 1
delete from p where id = 5;
--> ERROR 23502

create table whole (a int, b text, foreign key (a, b) references top (a, b) match full);
--> CREATE TABLE
insert into whole values (null, null), (0, 'z');
--> INSERT 0 2
insert into whole values (0, null);
--> ERROR 23503
update whole set b = null;
--> ERROR 23503

-- A table that refers to itself, and a cycle of two.
create table tree (id int primary key, up int references tree on delete cascade on update cascade);
--> CREATE TABLE
create index on tree (up);
--> CREATE INDEX
insert into tree select g, nullif(g + 1, 301) from generate_series(1, 300) g;
--> INSERT 0 300
insert into tree values (500, 500);
--> INSERT 0 1
update tree set id = id + 1000;
--> UPDATE 301
select count(*), min(up), max(up) from tree;
--> [count bigint, min integer, max integer]
--> 301|1002|1500
delete from tree where id in (1290, 1500);
--> DELETE 2
select count(*), min(id) from tree;
--> [count bigint, min integer]
--> 10|1291
create table hen (id int primary key, egg int);
--> CREATE TABLE
create table egg (id int primary key, hen int references hen on delete cascade deferrable initially deferred);
--> CREATE TABLE
alter table hen add foreign key (egg) references egg on delete cascade;
--> ALTER TABLE
begin;
--> BEGIN
insert into egg values (1, 1), (2, 1);
--> INSERT 0 2
insert into hen values (1, 2);
--> INSERT 0 1
commit;
--> COMMIT
delete from egg where id = 2;
--> DELETE 1
select (select count(*) from hen), (select count(*) from egg);
--> [count bigint, count bigint]
--> 0|0

-- Deferred checks look at what is there in the end.
create table late (p int constraint late_p references p deferrable initially deferred);
--> CREATE TABLE
begin;
--> BEGIN
insert into late values (40), (41), (42), (6);
--> INSERT 0 4
delete from late where p = 40;
--> DELETE 1
update late set p = 7 where p = 41;
--> UPDATE 1
insert into p values (42);
--> INSERT 0 1
delete from p where id = 6;
--> DELETE 1
insert into p values (6);
--> INSERT 0 1
commit;
--> COMMIT
begin;
--> BEGIN
insert into late values (50);
--> INSERT 0 1
savepoint s;
--> SAVEPOINT
insert into p values (50);
--> INSERT 0 1
set constraints late_p immediate;
--> SET CONSTRAINTS
rollback to s;
--> ROLLBACK
insert into late values (51);
--> INSERT 0 1
delete from late where p = 51;
--> DELETE 1
commit;
--> ERROR 23503
begin;
--> BEGIN
savepoint s;
--> SAVEPOINT
insert into late values (50);
--> INSERT 0 1
rollback to s;
--> ROLLBACK
commit;
--> COMMIT
begin;
--> BEGIN
delete from p where id = 7;
--> DELETE 1
commit;
--> ERROR 23503
begin;
--> BEGIN
insert into late values (50);
--> INSERT 0 1
truncate late;
--> ERROR 55006
rollback;
--> ROLLBACK
select * from late order by 1;
--> [p integer]
--> 6
--> 7
--> 42

-- Keys of different types.
create table typed (n numeric unique, f float8 unique, c char(4) unique, t text unique, d date unique, s timestamp unique);
--> CREATE TABLE
create table other (n int references typed (n) on update cascade, f real references typed (f), c text references typed (c) on delete cascade,
  t char(5) references typed (t), d timestamp references typed (d), s date references typed (s));
--> CREATE TABLE
insert into typed values (1.00, 0.5, 'ab', 'cd', '2020-01-01', '2020-01-02');
--> INSERT 0 1
insert into other values (1, 0.5, 'ab ', 'cd', '2020-01-01', '2020-01-02');
--> INSERT 0 1
insert into other (n) values (2);
--> ERROR 23503
insert into other (f) values (0.1);
--> ERROR 23503
insert into other (t) values ('x');
--> ERROR 23503
insert into other (d) values ('2020-01-01 12:00');
--> ERROR 23503
insert into other (s) values ('2020-01-01');
--> ERROR 23503
update typed set n = 5;
--> UPDATE 1
update typed set n = 5.5;
--> ERROR 23503
update typed set t = 'ef';
--> ERROR 23503
update typed set d = '2021-01-01';
--> ERROR 23503
update typed set s = '2020-01-02 01:00';
--> ERROR 23503
select * from other;
--> [n integer, f real, c text, t character(5), d timestamp without time zone, s date]
--> 5|0.5|ab |cd   |2020-01-01 00:00:00|2020-01-02
delete from typed;
--> ERROR 23503
select count(*) from other;
--> [count bigint]
--> 1

-- Validation and loads go by batches.
create table wide (id int primary key);
--> CREATE TABLE
insert into wide select generate_series(1, 3000);
--> INSERT 0 3000
create table many (w bigint);
--> CREATE TABLE
insert into many select g % 3001 + 1 from generate_series(1, 5000) g;
--> INSERT 0 5000
alter table many add constraint many_w foreign key (w) references wide on delete cascade;
--> ERROR 23503
alter table many add constraint many_w foreign key (w) references wide on delete cascade not valid;
--> ALTER TABLE
update many set w = w;
--> UPDATE 5000
alter table many validate constraint many_w;
--> ERROR 23503
delete from many where w = 3001;
--> DELETE 1
alter table many validate constraint many_w;
--> ALTER TABLE
insert into many select g from generate_series(1, 3001) g;
--> ERROR 23503
delete from wide where id > 100;
--> DELETE 2900
select count(*), max(w) from many;
--> [count bigint, max bigint]
--> 199|100
