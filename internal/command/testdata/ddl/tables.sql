create table t (a int not null default 1 + 1, b varchar(3) default 'ab', c numeric(5,2) default 1.005, d text storage external compression lz4 collate "C", e date null, constraint named not null b);
-- CREATE TABLE
insert into t (d) values (repeat('x', 5000));
-- INSERT 0 1
insert into t (b) values (null);
-- ERROR 23502 null value in column "b" of relation "t" violates not-null constraint
--   Failing row contains (2, null, 1.01, null, null).
select a, b, c, length(d), pg_column_compression(d), e from t;
-- |2|ab|1.01|5000|||
-- SELECT 1
create table plain (like t);
-- CREATE TABLE
insert into plain (a, b, d) values (1, 'x', repeat('x', 5000));
-- INSERT 0 1
insert into plain (b) values ('x');
-- ERROR 23502 null value in column "a" of relation "plain" violates not-null constraint
--   Failing row contains (null, x, null, null, null).
select a, b, c, pg_column_compression(d) is null from plain;
-- |1|x||f|
-- SELECT 1
create table everything (z int, like t including all excluding defaults, y int default 7);
-- CREATE TABLE
insert into everything (a, b, d) values (1, 'x', repeat('x', 5000));
-- INSERT 0 1
select z, c, pg_column_compression(d), y from everything;
-- ||||7|
-- SELECT 1
create table defaults (like t including defaults);
-- CREATE TABLE
insert into defaults default values;
-- INSERT 0 1
select * from defaults;
-- |2|ab|1.01|||
-- SELECT 1
alter table defaults alter a drop default, alter b set default 'long', alter d set compression pglz;
-- ALTER TABLE
insert into defaults (a) values (1);
-- ERROR 22001 value too long for type character varying(3)
insert into defaults (b) values ('x');
-- ERROR 23502 null value in column "a" of relation "defaults" violates not-null constraint
--   Failing row contains (null, x, 1.01, null, null).
alter table defaults alter a drop not null, alter b set default 'z', alter b drop default;
-- ALTER TABLE
insert into defaults (d) values (repeat('x', 5000));
-- INSERT 0 1
select a, b, pg_column_compression(d) from defaults;
-- |2|ab||
-- ||z|pglz|
-- SELECT 2
create table nothing ();
-- CREATE TABLE
insert into nothing default values;
-- INSERT 0 1
insert into nothing select from generate_series(1, 5000);
-- INSERT 0 5000
create table nothing_copy as table nothing;
-- SELECT 5001
select count(*) from nothing_copy;
-- |5001|
-- SELECT 1
create unlogged table big (x, y) using heap with (fillfactor = 50, autovacuum_enabled = off, toast.autovacuum_enabled) as select i, nullif(i, 9000) from generate_series(1, 10000) i;
-- SELECT 10000
alter table big alter x set not null;
-- ALTER TABLE
alter table big alter y set not null;
-- ERROR 23502 column "y" of relation "big" contains null values
create table strict_copy (x int, y int not null);
-- CREATE TABLE
insert into strict_copy select * from big;
-- ERROR 23502 null value in column "y" of relation "strict_copy" violates not-null constraint
--   Failing row contains (9000, null).
insert into strict_copy select * from big where x <> 9000;
-- INSERT 0 9999
begin;
-- BEGIN
truncate big, strict_copy;
-- TRUNCATE TABLE
insert into big values (1, 1);
-- INSERT 0 1
insert into big values (2, 2);
-- INSERT 0 1
select * from big;
-- |1|1|
-- |2|2|
-- SELECT 2
drop table t;
-- DROP TABLE
create table t as select 'new' a;
-- SELECT 1
select * from t;
-- |new|
-- SELECT 1
rollback;
-- ROLLBACK
select count(*), (select count(*) from strict_copy), (select a from t) from big;
-- |10000|9999|2|
-- SELECT 1
begin;
-- BEGIN
create table own (a int);
-- CREATE TABLE
insert into own select generate_series(1, 3);
-- INSERT 0 3
insert into own select a + 10 from own;
-- INSERT 0 3
truncate own;
-- TRUNCATE TABLE
insert into own select a from own;
-- INSERT 0 0
insert into own values (5);
-- INSERT 0 1
commit;
-- COMMIT
select * from own;
-- |5|
-- SELECT 1
create temp table own (b text) on commit preserve rows;
-- CREATE TABLE
insert into own values ('temporary');
-- INSERT 0 1
select * from own;
-- |temporary|
-- SELECT 1
select * from public.own;
-- |5|
-- SELECT 1
create table pg_temp.also as select * from own;
-- SELECT 1
drop table own, pg_temp.also;
-- DROP TABLE
select * from own;
-- |5|
-- SELECT 1
begin;
-- BEGIN
create schema "a ""b";
-- CREATE SCHEMA
create table "a ""b"."c; --" ("d ' e" text default 'it''s \');
-- CREATE TABLE
insert into "a ""b"."c; --" default values;
-- INSERT 0 1
create view quoted as select * from "a ""b"."c; --";
-- CREATE VIEW
commit;
-- COMMIT
select * from quoted;
-- |it's \|
-- SELECT 1
drop schema "a ""b" cascade;
-- NOTICE 00000 drop cascades to 2 other objects
--   drop cascades to table "a ""b"."c; --"
--   drop cascades to view quoted
-- DROP SCHEMA
with x as (select 1 a) select a, a + 1 b into union_into from x union all select 3, 4 order by 1 desc;
-- SELECT 2
select * from union_into;
-- |3|4|
-- |1|2|
-- SELECT 2
