-- session: a crash would skip sequence values.
-- What CREATE TABLE and ALTER TABLE declare is kept, and is obeyed.
create table owners (
  id int generated always as identity (start 10 increment 10) primary key,
  name varchar(8) not null check (name <> '') unique,
  loud varchar(6) generated always as (upper(name)) stored,
  rank serial);
--> CREATE TABLE
create unique index on owners (lower(name)) where rank > 0;
--> CREATE INDEX
insert into owners (name) values ('ann'), ('bob') returning *;
--> [id integer, name character varying(8), loud character varying(6), rank integer]
--> 10|ann|ANN|1
--> 20|bob|BOB|2
insert into owners (name) values ('ANN');
--> ERROR 23505
insert into owners (name) values ('');
--> ERROR 23514
insert into owners (name) values ('too long');
--> ERROR 22001
truncate owners restart identity;
--> TRUNCATE TABLE
copy owners (name) from stdin;
ann
bob
\.
--> COPY 2
copy owners from stdin;
7	cy	0
\.
--> COPY 1
copy owners (name, loud) to stdout;
--> ERROR 42P10
copy owners to stdout;
--> 10	ann	1
--> 20	bob	2
--> 7	cy	0
--> COPY 3
select * from owners order by id;
--> [id integer, name character varying(8), loud character varying(6), rank integer]
--> 7|cy|CY|0
--> 10|ann|ANN|1
--> 20|bob|BOB|2

create table pets (
  owner bigint default 7 references owners on delete set default on update cascade,
  name text,
  friend text,
  unique nulls not distinct (owner, name),
  foreign key (friend, owner) references pets (name, owner) on delete set null (friend) deferrable initially deferred);
--> CREATE TABLE
insert into pets values (10, 'rex', 'tom'), (10, 'tom', null), (20, null, null);
--> INSERT 0 3
insert into pets values (20, null, null);
--> ERROR 23505
insert into pets values (30, 'x', null);
--> ERROR 23503
delete from pets where name = 'tom';
--> DELETE 1
delete from owners where id = 10;
--> DELETE 1
select * from pets order by 1, 2;
--> [owner bigint, name text, friend text]
--> 7|rex|NULL
--> 20|NULL|NULL

-- LIKE moves expressions and keys to the columns' new places.
create table twins (tag text, like owners including all);
--> CREATE TABLE
insert into twins (tag, name, rank) values ('t', 'ann', 1) returning *;
--> [tag text, id integer, name character varying(8), loud character varying(6), rank integer]
--> t|10|ann|ANN|1
insert into twins (name, rank) values ('Ann', 1);
--> ERROR 23505
insert into twins (name, rank) values ('ann', 0);
--> ERROR 23505
insert into twins (name, rank) values ('', 0);
--> ERROR 23514
insert into twins (id, name, rank) overriding system value values (10, 'x', 0);
--> ERROR 23505
create table plain (like owners including defaults);
--> CREATE TABLE
insert into plain (name, rank) values ('x', 1);
--> ERROR 23502
insert into plain values (1, '', 'any', 1), (1, '', 'any', 1) returning *;
--> [id integer, name character varying(8), loud character varying(6), rank integer]
--> 1||any|1
--> 1||any|1

-- Keys that are added to loaded rows.
create table loaded as select g as id, g % 100 as owner from generate_series(1, 5000) g;
--> SELECT 5000
alter table loaded add primary key (id), add check (owner < 100);
--> ALTER TABLE
insert into loaded values (5000, 0);
--> ERROR 23505
alter table loaded add constraint known foreign key (owner) references owners not valid;
--> ALTER TABLE
insert into loaded values (5001, 0);
--> ERROR 23503
alter table loaded validate constraint known;
--> ERROR 23503
delete from loaded where owner not in (7, 20);
--> DELETE 4900
alter table loaded validate constraint known;
--> ALTER TABLE
reindex table concurrently owners;
--> REINDEX
reindex table loaded;
--> REINDEX
insert into loaded values (7, 7);
--> ERROR 23505
insert into loaded values (8, 8);
--> ERROR 23503
delete from owners where id = 20;
--> ERROR 23503
create unique index concurrently late on loaded (owner, id);
--> CREATE INDEX
alter table loaded drop constraint loaded_pkey, add constraint loaded_pkey primary key using index late;
--> ALTER TABLE
insert into loaded values (7, 20);
--> INSERT 0 1
insert into loaded values (7, 7);
--> ERROR 23505
select count(*) from loaded where owner = 20 and id < 200;
--> [count bigint]
--> 3
drop table owners cascade;
--> DROP TABLE
insert into loaded values (8, 8);
--> INSERT 0 1
insert into twins (name, rank) values ('bob', 1) returning *;
--> [tag text, id integer, name character varying(8), loud character varying(6), rank integer]
--> NULL|50|bob|BOB|1
