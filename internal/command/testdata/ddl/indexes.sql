create table t (a int, b text, c varchar(5), d char(3), n numeric, ts timestamptz)
-- CREATE TABLE
insert into t values (1, 'x'), (1, 'y'), (null, 'z'), (null, 'z')
-- INSERT 0 4
create view v as select * from t; create materialized view m as select a from t; create sequence s
-- CREATE VIEW
-- SELECT 4
-- CREATE SEQUENCE
create index on t (a); create index on t (a); create index on t (a, a) include (a, b)
-- CREATE INDEX
-- CREATE INDEX
-- CREATE INDEX
create index on t (lower(b), (a + 1), (a + 2), (n::int), (a)) where a > 0
-- CREATE INDEX
drop index t_a_idx, t_a_idx1, t_a_a1_a2_b_idx, t_lower_expr_expr1_n_a_idx
-- DROP INDEX
create index i on t (a desc nulls last, b collate "C" text_pattern_ops, c varchar_pattern_ops, d bpchar_pattern_ops, n numeric_ops) with (fillfactor = 70, deduplicate_items = off)
-- CREATE INDEX
create index i on t (a)
-- ERROR 42P07 relation "i" already exists
create index if not exists i on t (b)
-- NOTICE 42P07 relation "i" already exists, skipping
-- CREATE INDEX
create index if not exists v on t (b)
-- NOTICE 42P07 relation "v" already exists, skipping
-- CREATE INDEX
create table i ()
-- ERROR 42P07 relation "i" already exists
create index on m (a); refresh materialized view m; drop index m_a_idx
-- CREATE INDEX
-- REFRESH MATERIALIZED VIEW
-- DROP INDEX
create materialized view e as select a from t with no data; create index on e (a); refresh materialized view e; reindex table e; select count(*) from e where a = 1
-- CREATE MATERIALIZED VIEW
-- CREATE INDEX
-- REFRESH MATERIALIZED VIEW
-- REINDEX
-- |2|
-- SELECT 1
create index on v (a)
-- ERROR 42809 cannot create index on relation "v"
--   This operation is not supported for views.
create index on s (last_value)
-- ERROR 42809 cannot create index on relation "s"
--   This operation is not supported for sequences.
create index on i (a)
-- ERROR 42809 cannot open relation "i"
--   This operation is not supported for indexes.
create index on missing (a)
-- ERROR 42P01 relation "missing" does not exist
create index on t (z)
-- ERROR 42703 column "z" does not exist
create index on t (ctid)
-- ERROR 0A000 index creation on system columns is not supported
create index on t using zz (a)
-- ERROR 42704 access method "zz" does not exist
create index on t ((random()))
-- ERROR 42P17 functions in index expression must be marked IMMUTABLE
create index joined on t ((b || a), (n || b), quote_literal(a)); drop index joined
-- CREATE INDEX
-- DROP INDEX
create index on t ((b || ts))
-- ERROR 42P17 functions in index expression must be marked IMMUTABLE
create index on t ((ts::date))
-- ERROR 42P17 functions in index expression must be marked IMMUTABLE
create index on t (a) where ts < now()
-- ERROR 42P17 functions in index predicate must be marked IMMUTABLE
create index on t (a) where a
-- ERROR 42804 argument of WHERE must be type boolean, not type integer
create index on t (((select 1)))
-- ERROR 0A000 cannot use subquery in index expression
create index on t (a) where a in (select 1)
-- ERROR 0A000 cannot use subquery in index predicate
create index on t (sum(a))
-- ERROR 42803 aggregate functions are not allowed in index expressions
create index on t (generate_series(1, a))
-- ERROR 0A000 set-returning functions are not allowed in index expressions
create index on t (('x'))
-- ERROR 42704 data type unknown has no default operator class for access method "btree"
--   You must specify an operator class for the index or define a default operator class for the data type.
create index on t (a) include ((a + 1))
-- ERROR 0A000 expressions are not supported in included columns
create index on t (a) include (b desc)
-- ERROR 42P17 including column does not support ASC/DESC options
create index on t (a) include (b nulls first)
-- ERROR 42P17 including column does not support NULLS FIRST/LAST options
create index on t (a) include (b text_ops)
-- ERROR 42P17 including column does not support an operator class
create index on t (a text_ops)
-- ERROR 42804 operator class "text_ops" does not accept data type integer
create index on t (a zz)
-- ERROR 42704 operator class "zz" does not exist for access method "btree"
create index on t (a int4_ops (x = 1))
-- ERROR 22023 operator class int4_ops has no options
create index on t (a collate "C")
-- ERROR 42804 collations are not supported by type integer
create index on t (a) with (fillfactor = 5)
-- ERROR 22023 value 5 out of bounds for option "fillfactor"
--   Valid values are between "10" and "100".
create index on t (a) with (fillfactor = x)
-- ERROR 22023 invalid value for integer option "fillfactor": x
create index on t (a) with (fillfactor = 50, fillfactor = 60)
-- ERROR 22023 parameter "fillfactor" specified more than once
create index on t (a) with (deduplicate_items = 7)
-- ERROR 22023 invalid value for boolean option "deduplicate_items": 7
create index on t (a) with (x = 1)
-- ERROR 22023 unrecognized parameter "x"
create index on t (a) with (x.y = 1)
-- ERROR 22023 unrecognized parameter namespace "x"
create index on t (a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a)
-- ERROR 54011 cannot use more than 32 columns in an index
create unique index u on t (a)
-- ERROR 23505 could not create unique index "u"
--   Key (a)=(1) is duplicated.
create unique index u on t (a, b) nulls not distinct
-- ERROR 23505 could not create unique index "u"
--   Key (a, b)=(null, z) is duplicated.
create unique index u on t (a, b); drop index u
-- CREATE INDEX
-- DROP INDEX
create table a_table_with_a_very_long_name_that_takes_up_most_of_the_room (a_column_with_a_long_name_of_its_own_as_well int unique, "ééééééééééééééééééééééééééééé" int unique)
-- CREATE TABLE
drop index a_table_with_a_very_long_name_a_column_with_a_long_name_of__key
-- ERROR 2BP01 cannot drop index a_table_with_a_very_long_name_a_column_with_a_long_name_of__key because constraint a_table_with_a_very_long_name_a_column_with_a_long_name_of__key on table a_table_with_a_very_long_name_that_takes_up_most_of_the_room requires it
--   You can drop constraint a_table_with_a_very_long_name_a_column_with_a_long_name_of__key on table a_table_with_a_very_long_name_that_takes_up_most_of_the_room instead.
drop index "a_table_with_a_very_long_name_éééééééééééééé_key"
-- ERROR 2BP01 cannot drop index "a_table_with_a_very_long_name_éééééééééééééé_key" because constraint a_table_with_a_very_long_name_éééééééééééééé_key on table a_table_with_a_very_long_name_that_takes_up_most_of_the_room requires it
--   You can drop constraint a_table_with_a_very_long_name_éééééééééééééé_key on table a_table_with_a_very_long_name_that_takes_up_most_of_the_room instead.
drop index t
-- ERROR 42809 "t" is not an index
--   Use DROP TABLE to remove a table.
drop table i
-- ERROR 42809 "i" is not a table
--   Use DROP INDEX to remove an index.
drop index zz
-- ERROR 42704 index "zz" does not exist
drop index if exists zz, nowhere.zz
-- NOTICE 00000 index "zz" does not exist, skipping
-- NOTICE 00000 schema "nowhere" does not exist, skipping
-- DROP INDEX
select * from i
-- ERROR 42809 cannot open relation "i"
--   This operation is not supported for indexes.
insert into i values (1)
-- ERROR 42809 cannot open relation "i"
--   This operation is not supported for indexes.
copy i to stdout
-- ERROR 42809 cannot open relation "i"
--   This operation is not supported for indexes.
truncate i
-- ERROR 42809 "i" is not a table
create table x (like i)
-- ERROR 42809 relation "i" is invalid in LIKE clause
--   This operation is not supported for indexes.
alter table i alter a set not null
-- ERROR 42809 ALTER action ALTER COLUMN ... SET NOT NULL cannot be performed on relation "i"
--   This operation is not supported for indexes.
create function f(int) returns int immutable return $1 + 1
-- CREATE FUNCTION
create index fi on t (f(a)); create index fj on t (b) where f(a) > 0
-- CREATE INDEX
-- CREATE INDEX
drop function f
-- ERROR 2BP01 cannot drop function f(integer) because other objects depend on it
--   index fi depends on function f(integer)
--   index fj depends on function f(integer)
--   Use DROP ... CASCADE to drop the dependent objects too.
drop function f cascade
-- NOTICE 00000 drop cascades to 2 other objects
--   drop cascades to index fi
--   drop cascades to index fj
-- DROP FUNCTION
drop index fi
-- ERROR 42704 index "fi" does not exist
begin
-- BEGIN
create index concurrently on t (a)
-- ERROR 25001 CREATE INDEX CONCURRENTLY cannot run inside a transaction block
rollback
-- ROLLBACK
create index concurrently ci on t (a)
-- CREATE INDEX
create index concurrently if not exists ci on t (a)
-- NOTICE 42P07 relation "ci" already exists, skipping
-- CREATE INDEX
reindex index concurrently ci
-- REINDEX
reindex table concurrently t
-- REINDEX
select to_regclass('ci'), to_regclass('ci_ccnew'), to_regclass('ci_ccold')
-- |ci|||
-- SELECT 1
drop index concurrently ci, i
-- ERROR 0A000 DROP INDEX CONCURRENTLY does not support dropping multiple objects
drop index concurrently ci cascade
-- ERROR 0A000 DROP INDEX CONCURRENTLY does not support CASCADE
drop index concurrently ci
-- DROP INDEX
drop index concurrently if exists ci
-- NOTICE 00000 index "ci" does not exist, skipping
-- DROP INDEX
reindex index i; reindex table t
-- REINDEX
-- REINDEX
reindex table m
-- NOTICE 00000 table "m" has no indexes to reindex
-- REINDEX
reindex table concurrently m
-- NOTICE 00000 table "m" has no indexes that can be reindexed concurrently
-- REINDEX
reindex table v
-- ERROR 42809 "v" is not a table or materialized view
reindex index t
-- ERROR 42809 "t" is not an index
reindex index zz
-- ERROR 42P01 relation "zz" does not exist
reindex (zz) table t
-- ERROR 42601 unrecognized REINDEX option "zz"
reindex schema public
-- REINDEX
reindex schema concurrently public
-- REINDEX
reindex schema zz
-- ERROR 3F000 schema "zz" does not exist
reindex database
-- REINDEX
reindex database other
-- ERROR 0A000 can only reindex the currently open database
select 1; reindex schema public
-- |1|
-- SELECT 1
-- ERROR 25001 REINDEX SCHEMA cannot run inside a transaction block
alter table t cluster on i; alter table t set without cluster
-- ALTER TABLE
-- ALTER TABLE
alter table t cluster on zz
-- ERROR 42704 index "zz" for table "t" does not exist
alter table t cluster on v
-- ERROR 42809 "v" is not an index
alter table m cluster on i
-- ERROR 42809 "i" is not an index for table "m"
alter table v cluster on i
-- ERROR 42809 ALTER action CLUSTER ON cannot be performed on relation "v"
--   This operation is not supported for views.
create index p on t (a) where a > 0
-- CREATE INDEX
alter table t cluster on p
-- ERROR 0A000 cannot cluster on partial index "p"
alter table t set (fillfactor = 50, autovacuum_enabled = false), reset (zz); alter table t set (fillfactor = 60); alter materialized view m set (fillfactor = 50)
-- ALTER TABLE
-- ALTER TABLE
-- ALTER MATERIALIZED VIEW
alter table t set (fillfactor = 5)
-- ERROR 22023 value 5 out of bounds for option "fillfactor"
--   Valid values are between "10" and "100".
alter table t set (zz = 5)
-- ERROR 22023 unrecognized parameter "zz"
alter table t reset (fillfactor = 5)
-- ERROR 42601 RESET must not include values for parameters
alter table s set (fillfactor = 50)
-- ERROR 42809 ALTER action SET cannot be performed on relation "s"
--   This operation is not supported for sequences.
select pg_indexes_size('t') = pg_relation_size('i') + pg_relation_size('p'), pg_indexes_size('t') > 0, pg_total_relation_size('t') = pg_table_size('t') + pg_indexes_size('t'), pg_indexes_size('m')
-- |t|t|t|0|
-- SELECT 1
begin; drop index p; savepoint a; create index q on t (b); drop index i; rollback to a; commit
-- BEGIN
-- DROP INDEX
-- SAVEPOINT
-- CREATE INDEX
-- DROP INDEX
-- ROLLBACK
-- COMMIT
select to_regclass('p'), to_regclass('q'), to_regclass('i')
-- |||i|
-- SELECT 1
create temp table tt (a int)
-- CREATE TABLE
create index concurrently on tt (a)
-- CREATE INDEX
reindex table concurrently tt
-- REINDEX
drop index concurrently tt_a_idx
-- DROP INDEX
drop table t cascade
-- NOTICE 00000 drop cascades to 3 other objects
--   drop cascades to view v
--   drop cascades to materialized view m
--   drop cascades to materialized view e
-- DROP TABLE
select to_regclass('i')
-- ||
-- SELECT 1
