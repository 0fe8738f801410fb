create table t (a int, b text);
-- CREATE TABLE
insert into t values (1, 'one'), (2, 'two');
-- INSERT 0 2
create view v (x) as select a, upper(b) from t where a > 1;
-- CREATE VIEW
create materialized view m (p, q) as select * from v;
-- SELECT 1
create materialized view mm as select count(*) from m with no data;
-- CREATE MATERIALIZED VIEW
insert into t values (3, 'three');
-- INSERT 0 1
select * from m;
-- |2|TWO|
-- SELECT 1
refresh materialized view m;
-- REFRESH MATERIALIZED VIEW
select * from m;
-- |2|TWO|
-- |3|THREE|
-- SELECT 2
refresh materialized view mm;
-- REFRESH MATERIALIZED VIEW
select * from mm;
-- |2|
-- SELECT 1
create or replace view v (x) as select a, b upper, 0 extra from t;
-- CREATE VIEW
refresh materialized view m;
-- REFRESH MATERIALIZED VIEW
select * from m;
-- |1|one|
-- |2|two|
-- |3|three|
-- SELECT 3
begin;
-- BEGIN
refresh materialized view m with no data;
-- REFRESH MATERIALIZED VIEW
refresh materialized view mm;
-- ERROR 55000 materialized view "m" has not been populated
--   Use the REFRESH MATERIALIZED VIEW command.
rollback;
-- ROLLBACK
select count(*) from m;
-- |3|
-- SELECT 1
refresh materialized view concurrently m with no data;
-- ERROR 42601 CONCURRENTLY and WITH NO DATA options cannot be used together
insert into m values (1, 'x');
-- ERROR 42809 cannot change materialized view "m"
alter materialized view m alter q set storage external, alter q set compression lz4;
-- ALTER MATERIALIZED VIEW
alter materialized view if exists nope alter q set storage main;
-- NOTICE 00000 relation "nope" does not exist, skipping
-- ALTER MATERIALIZED VIEW
create table shadow (like v);
-- CREATE TABLE
select * from shadow;
-- SELECT 0
create schema other;
-- CREATE SCHEMA
create table other.t (a int, b text);
-- CREATE TABLE
set search_path = other, public;
-- SET
select count(*) from v;
-- |3|
-- SELECT 1
drop table public.t;
-- ERROR 2BP01 cannot drop table public.t because other objects depend on it
--   view v depends on table public.t
--   materialized view m depends on view v
--   materialized view mm depends on materialized view m
--   Use DROP ... CASCADE to drop the dependent objects too.
reset search_path;
-- RESET
create materialized view failing as select 1 / (4 - a) from t;
-- SELECT 3
insert into t values (4, 'four');
-- INSERT 0 1
refresh materialized view failing;
-- ERROR 22012 division by zero
select * from failing;
-- |0|
-- |0|
-- |1|
-- SELECT 3
create view loop1 as select 1 a;
-- CREATE VIEW
create view loop2 as select * from loop1;
-- CREATE VIEW
create or replace view loop1 as select * from loop2;
-- CREATE VIEW
select * from loop1;
-- ERROR 42P17 infinite recursion detected in rules for relation "loop1"
drop view loop1 cascade;
-- NOTICE 00000 drop cascades to view loop2
-- DROP VIEW
create view named as select 'other.t'::regclass::text;
-- CREATE VIEW
drop table other.t;
-- ERROR 2BP01 cannot drop table other.t because other objects depend on it
--   view named depends on table other.t
--   Use DROP ... CASCADE to drop the dependent objects too.
create temp view tv as select * from v;
-- CREATE VIEW
create view on_temp as select * from tv;
-- NOTICE 00000 view "on_temp" will be a temporary view
-- CREATE VIEW
drop view tv cascade;
-- NOTICE 00000 drop cascades to view on_temp
-- DROP VIEW
drop materialized view m, mm, m;
-- DROP MATERIALIZED VIEW
drop table t, shadow cascade;
-- NOTICE 00000 drop cascades to 2 other objects
--   drop cascades to view v
--   drop cascades to materialized view failing
-- DROP TABLE
