create table p (a int primary key, b text unique, c int, d int, unique (c, d) include (b), check (c > 0), check (c > d), check (c < 100), check (true))
-- CREATE TABLE
alter table p drop constraint p_c_check, drop constraint p_check, drop constraint p_c_check1, drop constraint p_check1
-- ALTER TABLE
drop index p_pkey
-- ERROR 2BP01 cannot drop index p_pkey because constraint p_pkey on table p requires it
--   You can drop constraint p_pkey on table p instead.
drop index p_c_d_b_key
-- ERROR 2BP01 cannot drop index p_c_d_b_key because constraint p_c_d_b_key on table p requires it
--   You can drop constraint p_c_d_b_key on table p instead.
drop index concurrently p_b_key
-- ERROR 2BP01 cannot drop index p_b_key because constraint p_b_key on table p requires it
--   You can drop constraint p_b_key on table p instead.
create table x (a int primary key, b int primary key)
-- ERROR 42P16 multiple primary keys for table "x" are not allowed
create table x (a int, primary key (b))
-- ERROR 42703 column "b" named in key does not exist
create table x (a int, unique (a, a))
-- ERROR 42701 column "a" appears twice in unique constraint
create table x (a int, primary key (a, a))
-- ERROR 42701 column "a" appears twice in primary key constraint
create table x (a int, unique (a) include (b))
-- ERROR 42703 column "b" named in key does not exist
create table x (a int null primary key)
-- ERROR 42601 conflicting NULL/NOT NULL declarations for column "a" of table "x"
create table x (a int constraint c check (a > 0), constraint c check (a > 1))
-- ERROR 42710 check constraint "c" already exists
create table x (a int constraint c check (a > 0), constraint c unique (a))
-- ERROR 42710 constraint "c" for relation "x" already exists
create table x (a int constraint p unique)
-- ERROR 42P07 relation "p" already exists
create table x (a int check (a))
-- ERROR 42804 argument of CHECK must be type boolean, not type integer
create table x (a int check (b > 0))
-- ERROR 42703 column "b" does not exist
create table x (a int check (a > (select 1)))
-- ERROR 0A000 cannot use subquery in check constraint
create table x (a int check (sum(a) > 0))
-- ERROR 42803 aggregate functions are not allowed in check constraints
create table x (a int check (a > $1))
-- ERROR 42P02 there is no parameter $1
create table x (a int check (a > 0) deferrable)
-- ERROR 42601 misplaced DEFERRABLE clause
create table x (a int not null initially deferred)
-- ERROR 42601 misplaced INITIALLY DEFERRED clause
create table x (a int deferrable)
-- ERROR 42601 misplaced DEFERRABLE clause
create table x (a int unique deferrable not deferrable)
-- ERROR 42601 multiple DEFERRABLE/NOT DEFERRABLE clauses not allowed
create table x (a int unique initially deferred initially immediate)
-- ERROR 42601 multiple INITIALLY IMMEDIATE/DEFERRED clauses not allowed
create table x (a int unique not deferrable initially deferred)
-- ERROR 42601 constraint declared INITIALLY DEFERRED must be DEFERRABLE
create table x (a int unique initially deferred not deferrable)
-- ERROR 42601 constraint declared INITIALLY DEFERRED must be DEFERRABLE
create table x (a int unique enforced)
-- ERROR 42601 misplaced ENFORCED clause
create table x (a int, unique using index p_pkey)
-- ERROR 0A000 cannot use an existing index in CREATE TABLE
create table dup (a int unique primary key, constraint named unique (a), b int unique, unique (b), unique (b) deferrable, check (dup.a > 0) not valid)
-- CREATE TABLE
select to_regclass('dup_pkey'), to_regclass('named'), to_regclass('dup_a_key'), to_regclass('dup_b_key'), to_regclass('dup_b_key1'), to_regclass('dup_b_key2')
-- ||named||dup_b_key|dup_b_key1||
-- SELECT 1
create table x (a int references zz)
-- ERROR 42P01 relation "zz" does not exist
create table x (a int references zz.zz)
-- ERROR 3F000 schema "zz" does not exist
create table x (a int references p (z))
-- ERROR 42703 column "z" referenced in foreign key constraint does not exist
create table x (a int references p (c))
-- ERROR 42830 there is no unique constraint matching given keys for referenced table "p"
create table x (a int references p (ctid))
-- ERROR 0A000 system columns cannot be used in foreign keys
create table x (a int, foreign key (z) references p)
-- ERROR 42703 column "z" referenced in foreign key constraint does not exist
create table x (a int, b int, foreign key (a, b) references p)
-- ERROR 42830 number of referencing and referenced columns for foreign key disagree
create table x (a int, b int, foreign key (a, b) references p (a, a))
-- ERROR 42830 foreign key referenced-columns list must not contain duplicates
create table x (a text references p)
-- ERROR 42804 foreign key constraint "x_a_fkey" cannot be implemented
--   Key columns "a" of the referencing table and "a" of the referenced table are of incompatible types: text and integer.
create table x (a numeric references p)
-- ERROR 42804 foreign key constraint "x_a_fkey" cannot be implemented
--   Key columns "a" of the referencing table and "a" of the referenced table are of incompatible types: numeric and integer.
create table x (a int references x)
-- ERROR 42704 there is no primary key for referenced table "x"
create table x (a int references p_pkey)
-- ERROR 42809 cannot open relation "p_pkey"
--   This operation is not supported for indexes.
create view v as select 1 a
-- CREATE VIEW
create table x (a int references v)
-- ERROR 42809 referenced relation "v" is not a table
create table x (a int, b int, foreign key (a) references p on delete set null (b))
-- ERROR 42P10 column "b" referenced in ON DELETE SET action must be part of foreign key
create table x (a int generated always as (1) stored references p on update cascade)
-- ERROR 42601 invalid ON UPDATE action for foreign key constraint containing generated column
create table x (a int generated always as (1) stored references p on delete set null)
-- ERROR 42601 invalid ON DELETE action for foreign key constraint containing generated column
create temp table x (a int references p)
-- ERROR 42P16 constraints on temporary tables may reference only temporary tables
create temp table tp (a int primary key)
-- CREATE TABLE
create table x (a int references tp)
-- ERROR 42P16 constraints on permanent tables may reference only permanent tables
create unlogged table x (a int references tp)
-- ERROR 42P16 constraints on unlogged tables may reference only permanent or unlogged tables
create table def (a int primary key deferrable, b int unique initially deferred)
-- CREATE TABLE
create table x (a int references def)
-- ERROR 55000 cannot use a deferrable primary key for referenced table "def"
create table x (a int references def (b))
-- ERROR 55000 cannot use a deferrable unique constraint for referenced table "def"
create table c (a bigint references p, b varchar(3) references p (b), c int, d smallint, foreign key (d, c) references p (d, c) match full, id int primary key, up int references c)
-- CREATE TABLE
drop table p
-- ERROR 2BP01 cannot drop table p because other objects depend on it
--   constraint c_a_fkey on table c depends on table p
--   constraint c_b_fkey on table c depends on table p
--   constraint c_d_c_fkey on table c depends on table p
--   Use DROP ... CASCADE to drop the dependent objects too.
alter table p drop constraint p_pkey
-- ERROR 2BP01 cannot drop constraint p_pkey on table p because other objects depend on it
--   constraint c_a_fkey on table c depends on index p_pkey
--   Use DROP ... CASCADE to drop the dependent objects too.
alter table p drop constraint p_b_key cascade
-- NOTICE 00000 drop cascades to constraint c_b_fkey on table c
-- ALTER TABLE
truncate p
-- ERROR 0A000 cannot truncate a table referenced in a foreign key constraint
--   Table "c" references "p".
--   Truncate table "c" at the same time, or use TRUNCATE ... CASCADE.
create table g (id int references c)
-- CREATE TABLE
truncate p, c
-- ERROR 0A000 cannot truncate a table referenced in a foreign key constraint
--   Table "g" references "c".
--   Truncate table "g" at the same time, or use TRUNCATE ... CASCADE.
truncate p cascade
-- NOTICE 00000 truncate cascades to table "c"
-- NOTICE 00000 truncate cascades to table "g"
-- TRUNCATE TABLE
truncate p, g, c
-- TRUNCATE TABLE
create unique index ui on p (c); alter table g add foreign key (id) references p (c), add foreign key (id) references p (c) not valid
-- CREATE INDEX
-- ALTER TABLE
drop index ui
-- ERROR 2BP01 cannot drop index ui because other objects depend on it
--   constraint g_id_fkey1 on table g depends on index ui
--   constraint g_id_fkey2 on table g depends on index ui
--   Use DROP ... CASCADE to drop the dependent objects too.
drop index concurrently ui
-- ERROR 2BP01 cannot drop index ui because other objects depend on it
--   constraint g_id_fkey1 on table g depends on index ui
--   constraint g_id_fkey2 on table g depends on index ui
--   Use DROP ... CASCADE to drop the dependent objects too.
reindex table concurrently p
-- REINDEX
drop index ui cascade
-- NOTICE 00000 drop cascades to 2 other objects
--   drop cascades to constraint g_id_fkey1 on table g
--   drop cascades to constraint g_id_fkey2 on table g
-- DROP INDEX
alter table c alter constraint c_a_fkey deferrable initially deferred
-- ALTER TABLE
alter table c alter constraint c_pkey deferrable
-- ERROR 42809 constraint "c_pkey" of relation "c" is not a foreign key constraint
alter table c alter constraint zz deferrable
-- ERROR 42704 constraint "zz" of relation "c" does not exist
alter table c validate constraint c_pkey
-- ERROR 42809 cannot validate constraint "c_pkey" of relation "c"
--   This operation is not supported for this type of constraint.
alter table c validate constraint zz
-- ERROR 42704 constraint "zz" of relation "c" does not exist
alter table c validate constraint c_id_not_null, validate constraint c_a_fkey
-- ALTER TABLE
alter table c drop constraint zz
-- ERROR 42704 constraint "zz" of relation "c" does not exist
alter table c drop constraint if exists zz
-- NOTICE 00000 constraint "zz" of relation "c" does not exist, skipping
-- ALTER TABLE
set constraints all deferred
-- WARNING 25P01 SET CONSTRAINTS can only be used in transaction blocks
-- SET CONSTRAINTS
begin; set constraints c_a_fkey, def_pkey immediate; set constraints public.c_pkey immediate; commit
-- BEGIN
-- SET CONSTRAINTS
-- SET CONSTRAINTS
-- COMMIT
begin; set constraints c_pkey deferred
-- BEGIN
-- ERROR 42809 constraint "c_pkey" is not deferrable
rollback; begin; set constraints zz deferred
-- ROLLBACK
-- BEGIN
-- ERROR 42704 constraint "zz" does not exist
rollback; begin; set constraints zz.zz deferred
-- ROLLBACK
-- BEGIN
-- ERROR 3F000 schema "zz" does not exist
rollback; begin; insert into c (id, a) values (1, 7); alter table c drop constraint c_a_fkey
-- ROLLBACK
-- BEGIN
-- INSERT 0 1
-- ERROR 55006 cannot ALTER TABLE "c" because it has pending trigger events
rollback; begin; insert into c (id, a) values (1, 7); truncate c cascade
-- ROLLBACK
-- BEGIN
-- INSERT 0 1
-- ERROR 55006 cannot TRUNCATE "c" because it has pending trigger events
rollback; begin; insert into c (id, a) values (1, 7); create index on c (a)
-- ROLLBACK
-- BEGIN
-- INSERT 0 1
-- ERROR 55006 cannot CREATE INDEX "c" because it has pending trigger events
rollback; begin; insert into c (id, a) values (1, 7); drop table c cascade
-- NOTICE 00000 drop cascades to constraint g_id_fkey on table g
-- ROLLBACK
-- BEGIN
-- INSERT 0 1
-- ERROR 55006 cannot DROP TABLE "c" because it has pending trigger events
rollback; insert into p (a) values (7); insert into c (id, a) values (1, 7)
-- ROLLBACK
-- INSERT 0 1
-- INSERT 0 1
begin; delete from p; alter table c drop constraint c_a_fkey
-- BEGIN
-- DELETE 1
-- ERROR 55006 cannot ALTER TABLE "p" because it has pending trigger events
rollback; begin; delete from p; drop table c cascade; commit
-- NOTICE 00000 drop cascades to constraint g_id_fkey on table g
-- ROLLBACK
-- BEGIN
-- DELETE 1
-- DROP TABLE
-- COMMIT
drop table p, g
-- DROP TABLE
create table t (a int, b int, c int constraint cn not null); insert into t values (1, null, 1), (1, 2, 2)
-- CREATE TABLE
-- INSERT 0 2
alter table t add primary key (a)
-- ERROR 23505 could not create unique index "t_pkey"
--   Key (a)=(1) is duplicated.
alter table t add primary key (b)
-- ERROR 23502 column "b" of relation "t" contains null values
alter table t add primary key (z)
-- ERROR 42703 column "z" of relation "t" does not exist
alter table t add unique (z)
-- ERROR 42703 column "z" named in key does not exist
alter table t add check (a > 1)
-- ERROR 23514 check constraint "t_a_check" of relation "t" is violated by some row
alter table t add constraint k check (a > 1) not valid
-- ALTER TABLE
alter table t validate constraint k
-- ERROR 23514 check constraint "k" of relation "t" is violated by some row
alter table t add constraint k unique (c)
-- ERROR 42710 constraint "k" for relation "t" already exists
alter table t add constraint cn check (true)
-- ERROR 42710 constraint "cn" for relation "t" already exists
alter table t add constraint k not null a
-- ERROR 42710 constraint "k" for relation "t" already exists
alter table t add constraint other not null c
-- ERROR 55000 cannot create not-null constraint "other" on column "c" of table "t"
--   A not-null constraint named "cn" already exists for this column.
alter table t add constraint bn not null b
-- ERROR 23502 column "b" of relation "t" contains null values
alter table only t add primary key (c, a), drop constraint k, add foreign key (b) references t (c), add unique (c)
-- ALTER TABLE
alter table t add primary key (c)
-- ERROR 42P16 multiple primary keys for table "t" are not allowed
alter table t alter a drop not null
-- ERROR 42P16 column "a" is in a primary key
alter table t drop constraint t_a_not_null
-- ERROR 42P16 column "a" is in a primary key
alter table t drop constraint t_a_not_null, drop constraint t_pkey
-- ERROR 42P16 column "a" is in a primary key
alter table t drop constraint t_pkey, drop constraint t_a_not_null, drop constraint cn; insert into t values (null, null, null)
-- ALTER TABLE
-- INSERT 0 1
alter table t add foreign key (c) references dup
-- ERROR 23503 insert or update on table "t" violates foreign key constraint "t_c_fkey"
--   Key (c)=(1) is not present in table "dup".
alter table t add foreign key (c) references dup not valid
-- ALTER TABLE
alter table t validate constraint t_c_fkey
-- ERROR 23503 insert or update on table "t" violates foreign key constraint "t_c_fkey"
--   Key (c)=(1) is not present in table "dup".
insert into dup values (1), (2); alter table t validate constraint t_c_fkey
-- INSERT 0 2
-- ALTER TABLE
alter table v add check (true)
-- ERROR 42809 ALTER action ADD CONSTRAINT cannot be performed on relation "v"
--   This operation is not supported for views.
create table u (a int, b int); create unique index u1 on u (a); create index u2 on u (a); create unique index u3 on u (a desc); create unique index u4 on u ((a + 1)); create unique index u5 on u (a) where b > 0; create unique index u6 on u (b) nulls not distinct
-- CREATE TABLE
-- CREATE INDEX
-- CREATE INDEX
-- CREATE INDEX
-- CREATE INDEX
-- CREATE INDEX
-- CREATE INDEX
alter table u add unique using index zz
-- ERROR 42704 index "zz" does not exist
alter table u add unique using index v
-- ERROR 42809 "v" is not an index
alter table u add unique using index named
-- ERROR 55000 index "named" is already associated with a constraint
alter table u add unique using index u2
-- ERROR 42809 "u2" is not a unique index
--   Cannot create a primary key or unique constraint using such an index.
alter table u add unique using index u3
-- ERROR 42809 index "u3" column number 1 does not have default sorting behavior
--   Cannot create a primary key or unique constraint using such an index.
alter table u add unique using index u4
-- ERROR 42809 index "u4" contains expressions
--   Cannot create a primary key or unique constraint using such an index.
alter table u add unique using index u5
-- ERROR 42809 "u5" is a partial index
--   Cannot create a primary key or unique constraint using such an index.
alter table u add primary key using index u6
-- ERROR 42P16 primary keys cannot use NULLS NOT DISTINCT indexes
alter table u add constraint v primary key using index u1
-- NOTICE 00000 ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "u1" to "v"
-- ERROR 42P07 relation "v" already exists
alter table u add constraint uk primary key using index u1, add unique using index u6 deferrable
-- NOTICE 00000 ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "u1" to "uk"
-- ALTER TABLE
alter table u add unique using index uk
-- ERROR 55000 index "uk" is already associated with a constraint
insert into u values (null, 1)
-- ERROR 23502 null value in column "a" of relation "u" violates not-null constraint
--   Failing row contains (null, 1).
insert into u values (1, 1), (1, 2)
-- ERROR 23505 duplicate key value violates unique constraint "uk"
--   Key (a)=(1) already exists.
create function f(int) returns bool immutable return $1 > 0
-- CREATE FUNCTION
create table w (a int check (f(a)), b bool generated always as (f(a)) stored)
-- CREATE TABLE
drop function f
-- ERROR 2BP01 cannot drop function f(integer) because other objects depend on it
--   column b of table w depends on function f(integer)
--   constraint w_a_check on table w depends on function f(integer)
--   Use DROP ... CASCADE to drop the dependent objects too.
alter table w alter b drop expression; drop function f cascade
-- NOTICE 00000 drop cascades to constraint w_a_check on table w
-- ALTER TABLE
-- DROP FUNCTION
create schema s; create table s.p (a serial primary key, b int check (b > 0)); create table s.c (a int references s.p); create table outside (a int references s.p default nextval('s.p_a_seq'))
-- CREATE SCHEMA
-- CREATE TABLE
-- CREATE TABLE
-- CREATE TABLE
drop schema s
-- ERROR 2BP01 cannot drop schema s because other objects depend on it
--   table s.p depends on schema s
--   default value for column a of table outside depends on sequence s.p_a_seq
--   constraint outside_a_fkey on table outside depends on table s.p
--   table s.c depends on schema s
--   Use DROP ... CASCADE to drop the dependent objects too.
drop schema s cascade
-- NOTICE 00000 drop cascades to 4 other objects
--   drop cascades to table s.p
--   drop cascades to default value for column a of table outside
--   drop cascades to constraint outside_a_fkey on table outside
--   drop cascades to table s.c
-- DROP SCHEMA
