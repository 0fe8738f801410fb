create schema s;
-- CREATE SCHEMA
create schema s;
-- ERROR 42P06 schema "s" already exists
create schema if not exists s;
-- NOTICE 42P06 schema "s" already exists, skipping
-- CREATE SCHEMA
create schema pg_x;
-- ERROR 42939 unacceptable schema name "pg_x"
--   The prefix "pg_" is reserved for system schemas.
create schema pg_catalog;
-- ERROR 42939 unacceptable schema name "pg_catalog"
--   The prefix "pg_" is reserved for system schemas.
create schema information_schema;
-- ERROR 42P06 schema "information_schema" already exists
create schema authorization nobody;
-- ERROR 42704 role "nobody" does not exist
create schema authorization postgres;
-- CREATE SCHEMA
create schema if not exists authorization current_user;
-- NOTICE 42P06 schema "postgres" already exists, skipping
-- CREATE SCHEMA
drop schema postgres;
-- DROP SCHEMA
drop schema nope;
-- ERROR 3F000 schema "nope" does not exist
drop schema if exists nope;
-- NOTICE 00000 schema "nope" does not exist, skipping
-- DROP SCHEMA
drop schema pg_catalog;
-- ERROR 2BP01 cannot drop schema pg_catalog because it is required by the database system
drop schema pg_temp;
-- ERROR 3F000 schema "pg_temp" does not exist
create table nope.t(a int);
-- ERROR 3F000 schema "nope" does not exist
create table pg_catalog.t(a int);
-- ERROR 42501 permission denied to create "pg_catalog.t"
--   System catalog modifications are currently disallowed.
create temp table s.t(a int);
-- ERROR 42P16 cannot create temporary relation in non-temporary schema
create unlogged table pg_temp.t(a int);
-- ERROR 42P16 only temporary relations may be created in temporary schemas
create table other.public.t(a int);
-- ERROR 0A000 cross-database references are not implemented: "other.public.t"
create table t(a int, a text);
-- ERROR 42701 column "a" specified more than once
create table t(ctid int);
-- ERROR 42701 column name "ctid" conflicts with a system column name
create table t(a void);
-- ERROR 42P16 column "a" has pseudo-type void
create table t(a unknown);
-- ERROR 42P16 column "a" has pseudo-type unknown
create table t(a setof int);
-- ERROR 42P16 column "a" cannot be declared SETOF
create table t(a int null not null);
-- ERROR 42601 conflicting NULL/NOT NULL declarations for column "a" of table "t"
create table t(a int not null not null default 1 default 2);
-- ERROR 42601 multiple default values specified for column "a" of table "t"
create table t(a int storage external);
-- ERROR 0A000 column data type integer can only have storage PLAIN
create table t(a text storage foo);
-- ERROR 22023 invalid storage type "foo"
create table t(a int compression lz4);
-- ERROR 0A000 column data type integer does not support compression
create table t(a text compression foo);
-- ERROR 22023 invalid compression method "foo"
create table t(a int collate "C");
-- ERROR 42804 collations are not supported by type integer
create table t(a int) using nope;
-- ERROR 42704 access method "nope" does not exist
create table t(a int) using btree;
-- ERROR 55000 access method "btree" is not of type TABLE
create table t(a int) with (oids);
-- ERROR 0A000 tables declared WITH OIDS are not supported
create table t(a int) with (foo.bar=1);
-- ERROR 22023 unrecognized parameter namespace "foo"
create table t(a int) with (fillfactor=5);
-- ERROR 22023 value 5 out of bounds for option "fillfactor"
--   Valid values are between "10" and "100".
create table t(a int) with (fillfactor=50, fillfactor=60);
-- ERROR 22023 parameter "fillfactor" specified more than once
create table t(a int) on commit preserve rows;
-- ERROR 42P16 ON COMMIT can only be used on temporary tables
create table t(a int, not null b);
-- ERROR 42703 column "b" of relation "t" does not exist
create table t(a int default 'x');
-- ERROR 22P02 invalid input syntax for type integer: "x"
create table t(a int default (select 1));
-- ERROR 0A000 cannot use subquery in DEFAULT expression
create table t(a int constraint x not null, b int constraint x not null);
-- ERROR 42710 constraint "x" for relation "t" already exists
create table t(a int not null, b text default 'x' , c text storage default compression default) with (oids=false);
-- CREATE TABLE
create table t(a int);
-- ERROR 42P07 relation "t" already exists
create table if not exists t(a int);
-- NOTICE 42P07 relation "t" already exists, skipping
-- CREATE TABLE
create table t as select 1;
-- ERROR 42P07 relation "t" already exists
create table if not exists t as select 1;
-- NOTICE 42P07 relation "t" already exists, skipping
-- CREATE TABLE AS
create table u(like nope);
-- ERROR 42P01 relation "nope" does not exist
create table u(a int, like t);
-- ERROR 42701 column "a" specified more than once
create table u(a,b) as select 1;
-- ERROR 42601 too many column names were specified
create table u as select 1,2;
-- ERROR 42701 column "?column?" specified more than once
create table u as select 1 xmin;
-- ERROR 42701 column name "xmin" conflicts with a system column name
create table u(a) as select 1,2 with no data;
-- CREATE TABLE AS
select 1 a into u2;
-- SELECT 1
select 1 a into temp u3 union select 2;
-- SELECT 2
create materialized view m(a,b) as select 1;
-- ERROR 42601 too many column names were specified
create unlogged materialized view m as select 1;
-- ERROR 0A000 materialized views cannot be unlogged
create materialized view m as select * from u3;
-- ERROR 0A000 materialized views must not use temporary tables or views
create materialized view m as select * from t with no data;
-- CREATE MATERIALIZED VIEW
create materialized view if not exists m as select * from t;
-- NOTICE 42P07 relation "m" already exists, skipping
-- CREATE MATERIALIZED VIEW
select * from m;
-- ERROR 55000 materialized view "m" has not been populated
--   Use the REFRESH MATERIALIZED VIEW command.
refresh materialized view concurrently m;
-- ERROR 0A000 CONCURRENTLY cannot be used when the materialized view is not populated
refresh materialized view concurrently m with no data;
-- ERROR 0A000 CONCURRENTLY cannot be used when the materialized view is not populated
refresh materialized view t;
-- ERROR 0A000 "t" is not a materialized view
refresh materialized view nope;
-- ERROR 42P01 relation "nope" does not exist
refresh materialized view m;
-- REFRESH MATERIALIZED VIEW
create view v(a,b) as select 1;
-- ERROR 42601 CREATE VIEW specifies more column names than columns
create unlogged view v as select 1;
-- ERROR 42601 views cannot be unlogged because they do not have storage
create view v as select 1 a, 2 a;
-- ERROR 42701 column "a" specified more than once
create view v as select 1 into x;
-- ERROR 0A000 views must not contain SELECT INTO
create view v as select * from t;
-- CREATE VIEW
create view v as select * from t;
-- ERROR 42P07 relation "v" already exists
create or replace view t as select 1;
-- ERROR 42809 "t" is not a view
create or replace view v as select a from t;
-- ERROR 42P16 cannot drop columns from view
create or replace view v as select a x, b, c from t;
-- ERROR 42P16 cannot change name of view column "a" to "x"
--   Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.
create or replace view v as select a::bigint, b, c from t;
-- ERROR 42P16 cannot change data type of view column "a" from integer to bigint
create or replace view v as select a, b, c, 1 d from t;
-- CREATE VIEW
create view tv as select * from u3;
-- NOTICE 00000 view "tv" will be a temporary view
-- CREATE VIEW
create view s.tv as select * from u3;
-- NOTICE 00000 view "tv" will be a temporary view
-- ERROR 42P16 cannot create temporary relation in non-temporary schema
create view s.v2 as select * from v;
-- CREATE VIEW
create view "Odd Name" as select 1 ctid from v, m;
-- CREATE VIEW
drop table t;
-- ERROR 2BP01 cannot drop table t because other objects depend on it
--   materialized view m depends on table t
--   view v depends on table t
--   view s.v2 depends on view v
--   view "Odd Name" depends on view v
--   Use DROP ... CASCADE to drop the dependent objects too.
drop table t, u;
-- ERROR 2BP01 cannot drop desired object(s) because other objects depend on them
--   materialized view m depends on table t
--   view v depends on table t
--   view s.v2 depends on view v
--   view "Odd Name" depends on view v
--   Use DROP ... CASCADE to drop the dependent objects too.
drop table v;
-- ERROR 42809 "v" is not a table
--   Use DROP VIEW to remove a view.
drop view t;
-- ERROR 42809 "t" is not a view
--   Use DROP TABLE to remove a table.
drop view m;
-- ERROR 42809 "m" is not a view
--   Use DROP MATERIALIZED VIEW to remove a materialized view.
drop materialized view v;
-- ERROR 42809 "v" is not a materialized view
--   Use DROP VIEW to remove a view.
drop table nope;
-- ERROR 42P01 table "nope" does not exist
drop view nope.x;
-- ERROR 3F000 schema "nope" does not exist
drop materialized view s.x;
-- ERROR 42P01 materialized view "x" does not exist
drop table if exists nope, nope.x, s.x;
-- NOTICE 00000 table "nope" does not exist, skipping
-- NOTICE 00000 schema "nope" does not exist, skipping
-- NOTICE 00000 table "x" does not exist, skipping
-- DROP TABLE
drop table a.b.c.d;
-- ERROR 42601 improper relation name (too many dotted names): a.b.c.d
drop view v, s.v2;
-- ERROR 2BP01 cannot drop desired object(s) because other objects depend on them
--   view "Odd Name" depends on view v
--   Use DROP ... CASCADE to drop the dependent objects too.
truncate v;
-- ERROR 42809 "v" is not a table
truncate m;
-- ERROR 42809 "m" is not a table
truncate nope;
-- ERROR 42P01 relation "nope" does not exist
truncate nope.x;
-- ERROR 3F000 schema "nope" does not exist
truncate t, t, u restart identity cascade;
-- TRUNCATE TABLE
alter table nope alter a set not null;
-- ERROR 42P01 relation "nope" does not exist
alter table if exists nope alter a set not null;
-- NOTICE 00000 relation "nope" does not exist, skipping
-- ALTER TABLE
alter table t alter z set not null;
-- ERROR 42703 column "z" of relation "t" does not exist
alter table t alter ctid set not null;
-- ERROR 0A000 cannot alter system column "ctid"
alter table t alter a set storage external;
-- ERROR 0A000 column data type integer can only have storage PLAIN
alter table t alter a set compression lz4;
-- ERROR 0A000 column data type integer does not support compression
alter table t alter a set compression default;
-- ALTER TABLE
alter table t alter z set default 1;
-- ERROR 42703 column "z" of relation "t" does not exist
alter table t alter a set default 'x'::text;
-- ERROR 42804 column "a" is of type integer but default expression is of type text
--   You will need to rewrite or cast the expression.
alter table m alter b set storage external;
-- ALTER TABLE
alter table m alter b set default 1;
-- ERROR 42809 ALTER action ALTER COLUMN ... SET DEFAULT cannot be performed on relation "m"
--   This operation is not supported for materialized views.
alter materialized view m alter b set not null;
-- ERROR 42809 ALTER action ALTER COLUMN ... SET NOT NULL cannot be performed on relation "m"
--   This operation is not supported for materialized views.
alter materialized view m alter b drop not null;
-- ERROR 42809 ALTER action ALTER COLUMN ... DROP NOT NULL cannot be performed on relation "m"
--   This operation is not supported for materialized views.
alter materialized view t alter b set storage main;
-- ERROR 42809 "t" is not a materialized view
alter view t alter b set default 1;
-- ERROR 42809 "t" is not a view
alter table v alter b set storage main;
-- ERROR 42809 ALTER action ALTER COLUMN ... SET STORAGE cannot be performed on relation "v"
--   This operation is not supported for views.
alter table v alter b set compression lz4;
-- ERROR 42809 ALTER action ALTER COLUMN ... SET COMPRESSION cannot be performed on relation "v"
--   This operation is not supported for views.
insert into t values (1, null, 'x');
-- INSERT 0 1
alter table t alter b set not null;
-- ERROR 23502 column "b" of relation "t" contains null values
alter table t alter b set not null, alter b drop not null;
-- ERROR 23502 column "b" of relation "t" contains null values
insert into t values (null, repeat('é', 40), null);
-- ERROR 23502 null value in column "a" of relation "t" violates not-null constraint
--   Failing row contains (null, éééééééééééééééééééééééééééééééé..., null).
create function f(a int) returns int language sql as 'select a';
-- CREATE FUNCTION
create function f(b int) returns int language sql as 'select b';
-- ERROR 42723 function "f" already exists with same argument types
create or replace function f(b int) returns int language sql as 'select b';
-- ERROR 42P13 cannot change name of input parameter "a"
--   Use DROP FUNCTION f(integer) first.
create or replace function f(a int) returns text language sql as 'select ''x''';
-- ERROR 42P13 cannot change return type of existing function
--   Use DROP FUNCTION f(integer) first.
create or replace function f(a int) returns setof int language sql as 'select 1';
-- ERROR 42P13 cannot change return type of existing function
--   Use DROP FUNCTION f(integer) first.
create or replace function f(a int default 1) returns int language sql as 'select a';
-- CREATE FUNCTION
create or replace function f(a int) returns int language sql as 'select a';
-- ERROR 42P13 cannot remove parameter defaults from existing function
--   Use DROP FUNCTION f(integer) first.
create function g(a int, a int) returns int language sql as 'select 1';
-- ERROR 42P13 parameter name "a" used more than once
create function g(a int default 1, b int) returns int language sql as 'select 1';
-- ERROR 42P13 input parameters after one with a default value must also have defaults
create function g(a int default 'x'::text) returns int language sql as 'select 1';
-- ERROR 42804 argument of DEFAULT must be type integer, not type text
create function g(a setof int) returns int language sql as 'select 1';
-- ERROR 42P13 functions cannot accept set arguments
create function g(a void) returns int language sql as 'select 1';
-- ERROR 42P13 SQL functions cannot have arguments of type void
create function g() returns nope language sql as 'select 1';
-- ERROR 42704 type "nope" does not exist
create function g() returns unknown language sql as 'select 1';
-- ERROR 42P13 SQL functions cannot return type unknown
create function g() returns int as 'select 1';
-- ERROR 42P13 no language specified
create function g() returns int language sql;
-- ERROR 42P13 no function body specified
create function g() language sql as 'select 1';
-- ERROR 42P13 function result type must be specified
create function g() returns int language nope as 'select 1';
-- ERROR 42704 language "nope" does not exist
create function g() returns int language sql as 'select 1' return 1;
-- ERROR 42P13 duplicate function body specified
create function g() returns int language sql as 'select 1', 'x';
-- ERROR 42P13 only one AS item needed for language "sql"
create function g() returns int language sql strict strict as 'select 1';
-- ERROR 42601 conflicting or redundant options
create function g() returns int language sql cost 0 as 'select 1';
-- ERROR 22023 COST must be positive
create function g() returns int language sql rows 5 as 'select 1';
-- ERROR 22023 ROWS is not applicable when function does not return a set
create function g() returns setof int language sql rows 0 as 'select 1';
-- ERROR 22023 ROWS must be positive
create function g() returns int language sql parallel foo as 'select 1';
-- ERROR 42601 parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE
create function g() returns int language sql as 'select ''x''::text';
-- ERROR 42P13 return type mismatch in function declared to return integer
--   Actual return type is text.
create function g() returns int language sql as '';
-- ERROR 42P13 return type mismatch in function declared to return integer
--   Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.
create function g() returns int language sql as 'select * from nope';
-- ERROR 42P01 relation "nope" does not exist
create function g() returns int begin atomic end;
-- ERROR 42P13 return type mismatch in function declared to return integer
--   Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.
create function g() returns int return 'x'::text;
-- ERROR 42P13 return type mismatch in function declared to return integer
--   Actual return type is text.
create function g() returns bigint return (select count(*) + f(1) from t);
-- CREATE FUNCTION
create function f(text) returns int begin atomic select 1; select length($1); end;
-- CREATE FUNCTION
select g(), f('abc'::text);
-- |2|3|
-- SELECT 1
create table d(a int default f(1), b int);
-- CREATE TABLE
drop function f;
-- ERROR 42725 function name "f" is not unique
--   Specify the argument list to select the function unambiguously.
drop function nope;
-- ERROR 42883 could not find a function named "nope"
drop function nope(int, text);
-- ERROR 42883 function nope(integer, text) does not exist
drop function if exists nope(int, text), nope, nope.f(), f(nope);
-- NOTICE 00000 function nope(pg_catalog.int4,text) does not exist, skipping
-- NOTICE 00000 function nope() does not exist, skipping
-- NOTICE 00000 schema "nope" does not exist, skipping
-- NOTICE 00000 type "nope" does not exist, skipping
-- DROP FUNCTION
drop function nope.f();
-- ERROR 3F000 schema "nope" does not exist
drop function length(text);
-- ERROR 2BP01 cannot drop function length(text) because it is required by the database system
drop function f(int);
-- ERROR 2BP01 cannot drop function f(integer) because other objects depend on it
--   function g() depends on function f(integer)
--   default value for column a of table d depends on function f(integer)
--   Use DROP ... CASCADE to drop the dependent objects too.
drop function f(int) cascade;
-- NOTICE 00000 drop cascades to 2 other objects
--   drop cascades to function g()
--   drop cascades to default value for column a of table d
-- DROP FUNCTION
drop routine f;
-- DROP ROUTINE
insert into d(b) values (1);
-- INSERT 0 1
select * from d;
-- ||1|
-- SELECT 1
drop schema s;
-- ERROR 2BP01 cannot drop schema s because other objects depend on it
--   view s.v2 depends on schema s
--   Use DROP ... CASCADE to drop the dependent objects too.
drop table t cascade;
-- NOTICE 00000 drop cascades to 4 other objects
--   drop cascades to materialized view m
--   drop cascades to view v
--   drop cascades to view s.v2
--   drop cascades to view "Odd Name"
-- DROP TABLE
create table s.a(); create table s.b(); create view s.c as select from s.a; create function s.f() returns void language sql as '';
-- CREATE TABLE
-- CREATE TABLE
-- CREATE VIEW
-- CREATE FUNCTION
drop schema s cascade;
-- NOTICE 00000 drop cascades to 4 other objects
--   drop cascades to table s.a
--   drop cascades to table s.b
--   drop cascades to view s.c
--   drop cascades to function s.f()
-- DROP SCHEMA
begin read only;
-- BEGIN
create temp table ro(a int);
-- ERROR 25006 cannot execute CREATE TABLE in a read-only transaction
rollback;
-- ROLLBACK
begin read only;
-- BEGIN
truncate u3;
-- ERROR 25006 cannot execute TRUNCATE TABLE in a read-only transaction
rollback;
-- ROLLBACK
begin read only;
-- BEGIN
checkpoint;
-- CHECKPOINT
select 1 into x;
-- ERROR 25006 cannot execute SELECT INTO in a read-only transaction
rollback;
-- ROLLBACK
set search_path = nope;
-- SET
create table x();
-- ERROR 3F000 no schema has been selected to create in
