create table t (a int);
-- CREATE TABLE
create function add(a int, b int default 10) returns int immutable strict parallel safe cost 1 language sql as 'select a + b';
-- CREATE FUNCTION
select add(1), add(b => 1, a => 2), add(null);
-- |11|3||
-- SELECT 1
create function series(n int) returns setof bigint rows 5 language sql as 'select generate_series(1, n)';
-- CREATE FUNCTION
select * from series(2);
-- |1|
-- |2|
-- SELECT 2
create function note(int) returns void language sql as 'insert into t values ($1)';
-- CREATE FUNCTION
select note(i) from generate_series(1, 2) i;
-- ||
-- ||
-- SELECT 2
create function total(extra numeric(3,1) = 0.55) returns numeric stable return (select sum(a) + extra from t);
-- CREATE FUNCTION
create function atomic_body(p text) returns setof text begin atomic select 1; select p || a from t; end;
-- CREATE FUNCTION
create function nothing() returns void begin atomic end;
-- CREATE FUNCTION
select total(), atomic_body('x'), nothing();
-- |3.55|x1||
-- |3.55|x2||
-- SELECT 2
create view v as select add(a) from t;
-- CREATE VIEW
create or replace function add(a int, b int default 20) returns int language sql return a * b;
-- CREATE FUNCTION
select add(2), add(null);
-- |40||
-- SELECT 1
create table d (a int default add(1, 2), b int default add(2, 3));
-- CREATE TABLE
create table d2 (like d including defaults);
-- CREATE TABLE
drop function add;
-- ERROR 2BP01 cannot drop function add(integer,integer) because other objects depend on it
--   view v depends on function add(integer,integer)
--   default value for column a of table d depends on function add(integer,integer)
--   default value for column b of table d depends on function add(integer,integer)
--   default value for column a of table d2 depends on function add(integer,integer)
--   default value for column b of table d2 depends on function add(integer,integer)
--   Use DROP ... CASCADE to drop the dependent objects too.
begin;
-- BEGIN
drop function add(a int, int) cascade;
-- NOTICE 00000 drop cascades to 5 other objects
--   drop cascades to view v
--   drop cascades to default value for column a of table d
--   drop cascades to default value for column b of table d
--   drop cascades to default value for column a of table d2
--   drop cascades to default value for column b of table d2
-- DROP FUNCTION
insert into d default values;
-- INSERT 0 1
select * from d;
-- |||
-- SELECT 1
rollback;
-- ROLLBACK
insert into d2 default values;
-- INSERT 0 1
select * from d2;
-- |2|6|
-- SELECT 1
drop table d, d2;
-- DROP TABLE
create function fact(n int) returns int language sql as 'select case when n < 2 then 1 else n * fact(n - 1) end';
-- CREATE FUNCTION
select fact(5);
-- |120|
-- SELECT 1
set check_function_bodies = off;
-- SET
create function later() returns int language sql as 'select x from later_table';
-- CREATE FUNCTION
reset check_function_bodies;
-- RESET
create table later_table as select 42 x;
-- SELECT 1
select later();
-- |42|
-- SELECT 1
create function pg_temp.mine() returns int return 1;
-- CREATE FUNCTION
select pg_temp.mine();
-- |1|
-- SELECT 1
select mine();
-- ERROR 42883 function mine() does not exist
--   No function matches the given name and argument types. You might need to add explicit type casts.
create function wipe() returns int language sql as 'truncate t; select 1';
-- CREATE FUNCTION
insert into t select wipe();
-- ERROR 55006 cannot TRUNCATE "t" because it is being used by active queries in this session
create function gone() returns int language sql as 'drop table later_table; select 1';
-- CREATE FUNCTION
insert into later_table select gone();
-- ERROR 55006 cannot DROP TABLE "later_table" because it is being used by active queries in this session
create function build() returns void language sql as 'create table if not exists built as select 1 a';
-- CREATE FUNCTION
select build(), build();
-- NOTICE 42P07 relation "built" already exists, skipping
-- |||
-- SELECT 1
select * from built;
-- |1|
-- SELECT 1
create function count_own() returns bigint language sql as 'select count(*) from built';
-- CREATE FUNCTION
begin;
-- BEGIN
truncate built;
-- TRUNCATE TABLE
insert into built select count_own() from generate_series(1, 3);
-- INSERT 0 3
commit;
-- COMMIT
select * from built;
-- |0|
-- |1|
-- |2|
-- SELECT 3
drop table t cascade;
-- NOTICE 00000 drop cascades to 3 other objects
--   drop cascades to function total(numeric)
--   drop cascades to function atomic_body(text)
--   drop cascades to view v
-- DROP TABLE
