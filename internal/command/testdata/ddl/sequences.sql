create sequence s; create table t (a int, b int not null, c text not null, d int not null default 1)
-- CREATE SEQUENCE
-- CREATE TABLE
create sequence s
-- ERROR 42P07 relation "s" already exists
create sequence if not exists t
-- NOTICE 42P07 relation "t" already exists, skipping
-- CREATE SEQUENCE
create sequence x as text
-- ERROR 22023 sequence type must be smallint, integer, or bigint
create sequence x increment 0
-- ERROR 22023 INCREMENT must not be zero
create sequence x cache 0
-- ERROR 22023 CACHE (0) must be greater than zero
create sequence x minvalue 5 maxvalue 5
-- ERROR 22023 MINVALUE (5) must be less than MAXVALUE (5)
create sequence x start 0
-- ERROR 22023 START value (0) cannot be less than MINVALUE (1)
create sequence x increment -1 start 1
-- ERROR 22023 START value (1) cannot be greater than MAXVALUE (-1)
create sequence x as smallint maxvalue 40000
-- ERROR 22023 MAXVALUE (40000) is out of range for sequence data type smallint
create sequence x as int minvalue -3000000000
-- ERROR 22023 MINVALUE (-3000000000) is out of range for sequence data type integer
create sequence x maxvalue 9223372036854775808
-- ERROR 22003 value "9223372036854775808" is out of range for type bigint
create sequence x start 1.5
-- ERROR 22P02 invalid input syntax for type bigint: "1.5"
create sequence x restart 0
-- ERROR 22023 RESTART value (0) cannot be less than MINVALUE (1)
create sequence x cycle no cycle
-- ERROR 42601 conflicting or redundant options
create sequence x sequence name y
-- ERROR 42601 invalid sequence option SEQUENCE NAME
create sequence x owned by t
-- ERROR 42601 invalid OWNED BY option
--   Specify OWNED BY table.column or OWNED BY NONE.
create sequence x owned by t.z
-- ERROR 42703 column "z" of relation "t" does not exist
create sequence x owned by zz.a
-- ERROR 42P01 relation "zz" does not exist
create sequence x owned by s.last_value
-- ERROR 42809 sequence cannot be owned by relation "s"
--   This operation is not supported for sequences.
create temp sequence x owned by t.a
-- ERROR 55000 sequence must be in same schema as table it is linked to
create sequence down as smallint increment by -2 cycle minvalue -4; select nextval('down'), nextval('down'), nextval('down')
-- CREATE SEQUENCE
-- |-1|-3|-1|
-- SELECT 1
create sequence r start 5 restart 7; select nextval('r'); alter sequence r restart; select nextval('r'); alter sequence r increment 10; select nextval('r')
-- CREATE SEQUENCE
-- |7|
-- SELECT 1
-- ALTER SEQUENCE
-- |5|
-- SELECT 1
-- ALTER SEQUENCE
-- |15|
-- SELECT 1
alter sequence r maxvalue 10
-- ERROR 22023 RESTART value (15) cannot be greater than MAXVALUE (10)
alter sequence r minvalue 6
-- ERROR 22023 START value (5) cannot be less than MINVALUE (6)
begin; alter sequence r restart 100; select nextval('r'); rollback; select nextval('r')
-- BEGIN
-- ALTER SEQUENCE
-- |100|
-- SELECT 1
-- ROLLBACK
-- |25|
-- SELECT 1
create sequence small as smallint start 32767; select nextval('small')
-- CREATE SEQUENCE
-- |32767|
-- SELECT 1
select nextval('small')
-- ERROR 2200H nextval: reached maximum value of sequence "small" (32767)
alter sequence small as int; select nextval('small')
-- ALTER SEQUENCE
-- |32768|
-- SELECT 1
alter sequence small as smallint
-- ERROR 22023 RESTART value (32768) cannot be greater than MAXVALUE (32767)
alter sequence small as smallint restart 1 no maxvalue no minvalue; select setval('small', 32768)
-- ALTER SEQUENCE
-- ERROR 22003 setval: value 32768 is out of bounds for sequence "small" (1..32767)
alter sequence t restart
-- ERROR 42809 cannot open relation "t"
--   This operation is not supported for tables.
alter sequence zz restart
-- ERROR 42P01 relation "zz" does not exist
alter sequence if exists zz restart
-- NOTICE 00000 relation "zz" does not exist, skipping
-- ALTER SEQUENCE
drop sequence t
-- ERROR 42809 "t" is not a sequence
--   Use DROP TABLE to remove a table.
drop table s
-- ERROR 42809 "s" is not a table
--   Use DROP SEQUENCE to remove a sequence.
drop sequence zz
-- ERROR 42P01 sequence "zz" does not exist
drop sequence if exists zz
-- NOTICE 00000 sequence "zz" does not exist, skipping
-- DROP SEQUENCE
truncate s
-- ERROR 42809 "s" is not a table
copy s to stdout
-- ERROR 42809 cannot copy from sequence "s"
copy s from stdin
-- ERROR 42809 cannot copy to sequence "s"
insert into s values (1)
-- ERROR 42809 cannot change sequence "s"
create table x (like s)
-- ERROR 42809 relation "s" is invalid in LIKE clause
--   This operation is not supported for sequences.
alter sequence s owned by t.a; create table u (a int default nextval('s'))
-- ALTER SEQUENCE
-- CREATE TABLE
drop sequence s
-- ERROR 2BP01 cannot drop sequence s because other objects depend on it
--   default value for column a of table u depends on sequence s
--   Use DROP ... CASCADE to drop the dependent objects too.
drop table t
-- ERROR 2BP01 cannot drop table t because other objects depend on it
--   default value for column a of table u depends on sequence s
--   Use DROP ... CASCADE to drop the dependent objects too.
alter sequence s owned by none; begin; drop table t; select nextval('s'); rollback
-- ALTER SEQUENCE
-- BEGIN
-- DROP TABLE
-- |1|
-- SELECT 1
-- ROLLBACK
drop sequence s cascade
-- NOTICE 00000 drop cascades to default value for column a of table u
-- DROP SEQUENCE
create table x (a serial default 1)
-- ERROR 42601 multiple default values specified for column "a" of table "x"
create table x (a serial null)
-- ERROR 42601 conflicting NULL/NOT NULL declarations for column "a" of table "x"
create table x (a serial(3))
-- ERROR 42601 type modifier is not allowed for type "integer"
create table x (a serial[])
-- ERROR 0A000 array of serial is not implemented
create table x (a serial generated always as identity)
-- ERROR 42601 both default and identity specified for column "a" of table "x"
create table x (a text generated always as identity)
-- ERROR 22023 identity column type must be smallint, integer, or bigint
create table x (a int null generated always as identity)
-- ERROR 42601 conflicting NULL/NOT NULL declarations for column "a" of table "x"
create table x (a int generated always as identity generated always as identity)
-- ERROR 42601 multiple identity specifications for column "a" of table "x"
create table x (a int generated always as identity generated always as (1) stored)
-- ERROR 42601 both identity and generation expression specified for column "a" of table "x"
create table x (a int default 1 generated always as (1) stored)
-- ERROR 42601 both default and generation expression specified for column "a" of table "x"
create table x (a int generated always as identity (as int))
-- ERROR 42601 conflicting or redundant options
create table x (a smallint generated always as identity (start 40000))
-- ERROR 22023 START value (40000) cannot be greater than MAXVALUE (32767)
create table x (a int generated always as identity (sequence name t))
-- ERROR 42P07 relation "t" already exists
create table x (a int generated always as (a) stored)
-- ERROR 42P17 cannot use generated column "a" in column generation expression
--   A generated column cannot reference another generated column.
create table x (a int generated always as (b) stored, b int generated always as (1) stored)
-- ERROR 42P17 cannot use generated column "b" in column generation expression
--   A generated column cannot reference another generated column.
create table x (a float8 generated always as (random()) stored)
-- ERROR 42P17 generation expression is not immutable
create table x (a int generated always as ((select 1)) stored)
-- ERROR 0A000 cannot use subquery in column generation expression
create table x (a int generated always as (sum(1)) stored)
-- ERROR 42803 aggregate functions are not allowed in column generation expressions
create table x (a int generated always as (true) stored)
-- ERROR 42804 column "a" is of type integer but default expression is of type boolean
--   You will need to rewrite or cast the expression.
create table x (a int generated always as (z) stored)
-- ERROR 42703 column "z" does not exist
create sequence i_s_seq; create table i (s smallserial, a int generated always as identity (start 10 increment 5), b bigint generated by default as identity (sequence name own), g numeric(4, 1) generated always as (a / 3.0) stored)
-- CREATE SEQUENCE
-- CREATE TABLE
insert into i default values; insert into i default values; select *, currval('own'), currval('i_s_seq1') from i
-- INSERT 0 1
-- INSERT 0 1
-- |1|10|1|3.3|2|2|
-- |2|15|2|5.0|2|2|
-- SELECT 2
drop sequence i_a_seq
-- ERROR 2BP01 cannot drop sequence i_a_seq because column a of table i requires it
--   You can drop column a of table i instead.
drop sequence i_s_seq1
-- ERROR 2BP01 cannot drop sequence i_s_seq1 because other objects depend on it
--   default value for column s of table i depends on sequence i_s_seq1
--   Use DROP ... CASCADE to drop the dependent objects too.
alter sequence i_a_seq owned by none
-- ERROR 0A000 cannot change ownership of identity sequence
--   Sequence "i_a_seq" is linked to table "i".
alter table i alter a drop not null
-- ERROR 42601 column "a" of relation "i" is an identity column
alter table i drop constraint i_a_not_null
-- ERROR 55000 column "a" of relation "i" is an identity column
alter table i alter a set default 1
-- ERROR 42601 column "a" of relation "i" is an identity column
alter table i alter a drop default
-- ERROR 42601 column "a" of relation "i" is an identity column
--   Use ALTER TABLE ... ALTER COLUMN ... DROP IDENTITY instead.
alter table i alter g set default 1
-- ERROR 42601 column "g" of relation "i" is a generated column
--   Use ALTER TABLE ... ALTER COLUMN ... SET EXPRESSION instead.
alter table i alter g drop default
-- ERROR 42601 column "g" of relation "i" is a generated column
--   Use ALTER TABLE ... ALTER COLUMN ... DROP EXPRESSION instead.
alter table i alter a add generated always as identity
-- ERROR 55000 column "a" of relation "i" is already an identity column
alter table i alter s set generated always
-- ERROR 55000 column "s" of relation "i" is not an identity column
alter table i alter s drop identity
-- ERROR 55000 column "s" of relation "i" is not an identity column
alter table i alter s drop identity if exists, alter s drop expression if exists
-- NOTICE 00000 column "s" of relation "i" is not an identity column, skipping
-- NOTICE 00000 column "s" of relation "i" is not a generated column, skipping
-- ALTER TABLE
alter table i alter s drop expression
-- ERROR 55000 column "s" of relation "i" is not a generated column
alter table i alter a set generated by default set increment by 100 restart with 1000; insert into i (a) values (default), (default), (3); select a from i
-- ALTER TABLE
-- INSERT 0 3
-- |10|
-- |15|
-- |1000|
-- |1100|
-- |3|
-- SELECT 5
alter table i alter a set generated always set generated always
-- ERROR 42601 conflicting or redundant options
truncate i; insert into i default values; select * from i
-- TRUNCATE TABLE
-- INSERT 0 1
-- |6|1200|6|400.0|
-- SELECT 1
truncate i restart identity; insert into i default values; select * from i
-- TRUNCATE TABLE
-- INSERT 0 1
-- |1|10|1|3.3|
-- SELECT 1
alter table i alter a drop identity, alter g drop expression; insert into i (a, g) values (1, 2); select *, to_regclass('i_a_seq') from i
-- ALTER TABLE
-- INSERT 0 1
-- |1|10|1|3.3||
-- |2|1|2|2.0||
-- SELECT 2
alter table t alter a add generated always as identity
-- ERROR 55000 column "a" of relation "t" must be declared NOT NULL before identity can be added
alter table t alter c add generated always as identity
-- ERROR 22023 identity column type must be smallint, integer, or bigint
alter table t alter d add generated always as identity
-- ERROR 55000 column "d" of relation "t" already has a default value
alter table t alter a add generated always as identity, alter a set not null, alter d add generated by default as identity (start 9), alter d drop default; insert into t (b, c) values (0, '') returning *
-- ALTER TABLE
-- |1|0||9|
-- INSERT 0 1
drop table i; select to_regclass('own'), to_regclass('i_s_seq1'), to_regclass('i_s_seq')
-- DROP TABLE
-- |||i_s_seq|
-- SELECT 1
create temp table tmp (a serial); insert into tmp default values returning a; drop table tmp
-- CREATE TABLE
-- |1|
-- INSERT 0 1
-- DROP TABLE
