CREATE SCHEMA s;
CREATE TYPE s.mood AS ENUM ('sad', 'glad');
CREATE DOMAIN s.positive AS int NOT NULL CONSTRAINT above_zero CHECK (VALUE > 0);
CREATE TABLE s.parent (id int PRIMARY KEY, name varchar(5) NOT NULL, mail text UNIQUE, age int CHECK (age >= 0), price numeric(4,2));
CREATE TABLE s.child (id int GENERATED ALWAYS AS IDENTITY, parent int REFERENCES s.parent, twice int GENERATED ALWAYS AS (parent * 2) STORED);
CREATE UNIQUE INDEX by_name ON s.parent (lower(name), age);
CREATE VIEW s.adults AS SELECT * FROM s.parent WHERE age > 17 WITH CHECK OPTION;
SET search_path = s;
insert into parent values (1, 'ann', 'a@b', 30), (2, 'bob', null, 30);
insert into child (parent) values (1), (1), (null);

-- Constraints.
insert into parent values (1, 'x');
--> ERROR 23505 duplicate key value violates unique constraint "parent_pkey"
-->   detail: Key (id)=(1) already exists.
-->   schema: s
-->   table: parent
-->   constraint: parent_pkey
insert into parent values (3, 'ANN', null, 30);
--> ERROR 23505 duplicate key value violates unique constraint "by_name"
-->   detail: Key (lower(name::text), age)=(ann, 30) already exists.
-->   schema: s
-->   table: parent
-->   constraint: by_name
update parent set mail = 'a@b' where id = 2;
--> ERROR 23505 duplicate key value violates unique constraint "parent_mail_key"
-->   detail: Key (mail)=(a@b) already exists.
-->   schema: s
-->   table: parent
-->   constraint: parent_mail_key
insert into parent (id) values (3);
--> ERROR 23502 null value in column "name" of relation "parent" violates not-null constraint
-->   detail: Failing row contains (3, null, null, null, null).
-->   schema: s
-->   table: parent
-->   column: name
update parent set name = null where id = 1;
--> ERROR 23502 null value in column "name" of relation "parent" violates not-null constraint
-->   detail: Failing row contains (1, null, a@b, 30, null).
-->   schema: s
-->   table: parent
-->   column: name
insert into parent values (3, 'x', null, -1);
--> ERROR 23514 new row for relation "parent" violates check constraint "parent_age_check"
-->   detail: Failing row contains (3, x, null, -1, null).
-->   schema: s
-->   table: parent
-->   constraint: parent_age_check
insert into child (parent) values (9);
--> ERROR 23503 insert or update on table "child" violates foreign key constraint "child_parent_fkey"
-->   detail: Key (parent)=(9) is not present in table "parent".
-->   schema: s
-->   table: child
-->   constraint: child_parent_fkey
delete from parent where id = 1;
--> ERROR 23503 update or delete on table "parent" violates foreign key constraint "child_parent_fkey" on table "child"
-->   detail: Key (id)=(1) is still referenced from table "child".
-->   schema: s
-->   table: child
-->   constraint: child_parent_fkey
update parent set id = 5 where id = 1;
--> ERROR 23503 update or delete on table "parent" violates foreign key constraint "child_parent_fkey" on table "child"
-->   detail: Key (id)=(1) is still referenced from table "child".
-->   schema: s
-->   table: child
-->   constraint: child_parent_fkey
insert into adults values (3, 'kid', null, 3);
--> ERROR 44000 new row violates check option for view "adults"
-->   detail: Failing row contains (3, kid, null, 3, null).
select 0::positive;
--> ERROR 23514 value for domain positive violates check constraint "above_zero"
-->   schema: s
-->   type: positive
-->   constraint: above_zero
select null::positive;
--> ERROR 23502 domain positive does not allow null values
-->   schema: s
-->   type: positive
create unique index on child (parent);
--> ERROR 23505 could not create unique index "child_parent_idx"
-->   detail: Key (parent)=(1) is duplicated.
-->   schema: s
-->   table: child
-->   constraint: child_parent_idx
alter table child add primary key (parent);
--> ERROR 23505 could not create unique index "child_pkey"
-->   detail: Key (parent)=(1) is duplicated.
-->   schema: s
-->   table: child
-->   constraint: child_pkey
alter table child alter parent set not null;
--> ERROR 23502 column "parent" of relation "child" contains null values
-->   schema: s
-->   table: child
-->   column: parent
alter table child add check (parent > 1);
--> ERROR 23514 check constraint "child_parent_check" of relation "child" is violated by some row
-->   schema: s
-->   table: child
-->   constraint: child_parent_check
alter table child add foreign key (id) references parent;
--> ERROR 23503 insert or update on table "child" violates foreign key constraint "child_id_fkey"
-->   detail: Key (id)=(3) is not present in table "parent".
-->   schema: s
-->   table: child
-->   constraint: child_id_fkey
alter table child add extra int not null;
--> ERROR 23502 column "extra" of relation "child" contains null values
-->   schema: s
-->   table: child
-->   column: extra
create table late (a int unique deferrable initially deferred, b int references parent on delete restrict, d positive default 1);
insert into late values (1), (1);
--> ERROR 23505 duplicate key value violates unique constraint "late_a_key"
-->   detail: Key (a)=(1) already exists.
-->   schema: s
-->   table: late
-->   constraint: late_a_key
insert into late values (1, 2);
delete from parent where id = 2;
--> ERROR 23001 update or delete on table "parent" violates RESTRICT setting of foreign key constraint "late_b_fkey" on table "late"
-->   detail: Key (id)=(2) is referenced from table "late".
-->   schema: s
-->   table: late
-->   constraint: late_b_fkey
alter domain positive add check (value > 5);
--> ERROR 23514 column "d" of table "late" contains values that violate the new constraint
-->   schema: s
-->   table: late
-->   column: d
insert into parent values (1, 'x'), (1, 'y') on conflict (id) do update set age = 1;
--> ERROR 21000 ON CONFLICT DO UPDATE command cannot affect row a second time
-->   hint: Ensure that no rows proposed for insertion within the same command have duplicate constrained values.
insert into parent values (1, 'x') on conflict (age) do nothing;
--> ERROR 42P10 there is no unique or exclusion constraint matching the ON CONFLICT specification
insert into child values (1, 1);
--> ERROR 428C9 cannot insert a non-DEFAULT value into column "id"
-->   detail: Column "id" is an identity column defined as GENERATED ALWAYS.
-->   hint: Use OVERRIDING SYSTEM VALUE to override.
update child set twice = 1;
--> ERROR 428C9 column "twice" can only be updated to DEFAULT
-->   detail: Column "twice" is a generated column.
truncate parent;
--> ERROR 0A000 cannot truncate a table referenced in a foreign key constraint
-->   detail: Table "child" references "parent".
-->   hint: Truncate table "child" at the same time, or use TRUNCATE ... CASCADE.

-- Values.
insert into parent values (3, 'too long');
--> ERROR 22001 value too long for type character varying(5)
insert into parent values (3, 'x', null, 1, 100);
--> ERROR 22003 numeric field overflow
-->   detail: A field with precision 4, scale 2 must round to an absolute value less than 10^2.
insert into parent values ('x', 'x');
--> ERROR 22P02 invalid input syntax for type integer: "x"
-->   position: 28
insert into parent values (3, 'x', null, now());
--> ERROR 42804 column "age" is of type integer but expression is of type timestamp with time zone
-->   hint: You will need to rewrite or cast the expression.
-->   position: 42
select 1 / 0;
--> ERROR 22012 division by zero
select 2147483647 + 1;
--> ERROR 22003 integer out of range
select '99999999999'::int;
--> ERROR 22003 value "99999999999" is out of range for type integer
-->   position: 8
select 'x'::uuid, 1;
--> ERROR 22P02 invalid input syntax for type uuid: "x"
-->   position: 8
select 'x'::boolean;
--> ERROR 22P02 invalid input syntax for type boolean: "x"
-->   position: 8
select 'x'::mood;
--> ERROR 22P02 invalid input value for enum mood: "x"
-->   position: 8
select '2024-13-01'::date;
--> ERROR 22008 date/time field value out of range: "2024-13-01"
-->   hint: Perhaps you need a different "DateStyle" setting.
-->   position: 8
select '2024-02-30'::date;
--> ERROR 22008 date/time field value out of range: "2024-02-30"
-->   position: 8
select 'soon'::timestamptz;
--> ERROR 22007 invalid input syntax for type timestamp with time zone: "soon"
-->   position: 8
select 'x'::interval;
--> ERROR 22007 invalid input syntax for type interval: "x"
-->   position: 8
select '{1,'::int[];
--> ERROR 22P02 malformed array literal: "{1,"
-->   detail: Unexpected end of input.
-->   position: 8
select '1'::int[];
--> ERROR 22P02 malformed array literal: "1"
-->   detail: Array value must start with "{" or dimension information.
-->   position: 8
select '{"a": }'::jsonb;
--> ERROR 22P02 invalid input syntax for type json
-->   detail: Expected JSON value, but found "}".
-->   position: 8
-->   where: JSON data, line 1: {"a": }
select '{"a": tru}'::json;
--> ERROR 22P02 invalid input syntax for type json
-->   detail: Token "tru" is invalid.
-->   position: 8
-->   where: JSON data, line 1: {"a": tru...
select '(1'::parent;
--> ERROR 22P02 malformed record literal: "(1"
-->   detail: Unexpected end of input.
-->   position: 8
select '300.1.1.1'::inet;
--> ERROR 22P02 invalid input syntax for type inet: "300.1.1.1"
-->   position: 8
select '10.0.0.1/8'::cidr;
--> ERROR 22P02 invalid cidr value: "10.0.0.1/8"
-->   detail: Value has bits set to right of mask.
-->   position: 8
select 'nowhere'::regclass;
--> ERROR 42P01 relation "nowhere" does not exist
-->   position: 8
select mail::int from parent;
--> ERROR 22P02 invalid input syntax for type integer: "a@b"
select (select id from parent);
--> ERROR 21000 more than one row returned by a subquery used as an expression
select 'a' ~ '(';
--> ERROR 2201B invalid regular expression: parentheses () not balanced
select now() at time zone 'Mars';
--> ERROR 22023 time zone "Mars" not recognized
select to_date('x', 'YYYY');
--> ERROR 22007 invalid value "x" for "YYYY"
-->   detail: Value must be an integer.
select '1'::jsonb::bool;
--> ERROR 22023 cannot cast jsonb numeric to type boolean
select 1 limit -1;
--> ERROR 2201W LIMIT must not be negative
select currval('child_id_seq'), nextval('parent');
--> ERROR 42809 cannot open relation "parent"
-->   detail: This operation is not supported for tables.

-- Names and syntax.
selec 1;
--> ERROR 42601 syntax error at or near "selec"
-->   position: 1
select 1 from;
--> ERROR 42601 syntax error at or near ";"
-->   position: 14
select 'é', (1;
--> ERROR 42601 syntax error at or near ";"
-->   position: 15
select 'open;
--> ERROR 42601 unterminated quoted string at or near "'open;
--> "
-->   position: 8
select * from nowhere;
--> ERROR 42P01 relation "nowhere" does not exist
-->   position: 15
select * from nothing.parent;
--> ERROR 42P01 relation "nothing.parent" does not exist
-->   position: 15
select nme from parent;
--> ERROR 42703 column "nme" does not exist
-->   hint: Perhaps you meant to reference the column "parent.name".
-->   position: 8
select p.nme from parent p;
--> ERROR 42703 column p.nme does not exist
-->   hint: Perhaps you meant to reference the column "p.name".
-->   position: 8
select parent.id from parent p;
--> ERROR 42P01 invalid reference to FROM-clause entry for table "parent"
-->   hint: Perhaps you meant to reference the table alias "p".
-->   position: 8
select id from parent, child;
--> ERROR 42702 column reference "id" is ambiguous
-->   position: 8
select * from parent, parent;
--> ERROR 42712 table name "parent" specified more than once
select nothing(1, 'a');
--> ERROR 42883 function nothing(integer, unknown) does not exist
-->   hint: No function matches the given name and argument types. You might need to add explicit type casts.
-->   position: 8
select lower(1);
--> ERROR 42883 function lower(integer) does not exist
-->   hint: No function matches the given name and argument types. You might need to add explicit type casts.
-->   position: 8
select 1 + true;
--> ERROR 42883 operator does not exist: integer + boolean
-->   hint: No operator matches the given name and argument types. You might need to add explicit type casts.
-->   position: 10
select mail = 1 from parent;
--> ERROR 42883 operator does not exist: text = integer
-->   hint: No operator matches the given name and argument types. You might need to add explicit type casts.
-->   position: 13
select '1' + '2';
--> ERROR 42725 operator is not unique: unknown + unknown
-->   hint: Could not choose a best candidate operator. You might need to add explicit type casts.
-->   position: 12
select 1::nothing;
--> ERROR 42704 type "nothing" does not exist
-->   position: 11
select true::date;
--> ERROR 42846 cannot cast type boolean to date
-->   position: 12
select name, count(*) from parent;
--> ERROR 42803 column "parent.name" must appear in the GROUP BY clause or be used in an aggregate function
-->   position: 8
select 1 from parent where count(*) > 0;
--> ERROR 42803 aggregate functions are not allowed in WHERE
-->   position: 28
select 1 from parent where id;
--> ERROR 42804 argument of WHERE must be type boolean, not type integer
-->   position: 28
select rank() from parent;
--> ERROR 42809 window function rank requires an OVER clause
-->   position: 8
select 1 order by 2;
--> ERROR 42P10 ORDER BY position 2 is not in select list
-->   position: 19
select distinct name from parent order by id;
--> ERROR 42P10 for SELECT DISTINCT, ORDER BY expressions must appear in select list
-->   position: 43
select 1 union select 1, 2;
--> ERROR 42601 each UNION query must have the same number of columns
-->   position: 23
select 1 union select now();
--> ERROR 42804 UNION types integer and timestamp with time zone cannot be matched
-->   position: 23
select case when true then 1 else now() end;
--> ERROR 42804 CASE types timestamp with time zone and integer cannot be matched
-->   position: 28
select 1 from parent where id in (select 1, 2);
--> ERROR 42601 subquery has too many columns
-->   position: 31
select '{}'::json = '{}';
--> ERROR 42883 operator does not exist: json = unknown
-->   hint: No operator matches the given name and argument types. You might need to add explicit type casts.
-->   position: 19
select distinct '{}'::json;
--> ERROR 42883 could not identify an equality operator for type json
-->   position: 17
select array[];
--> ERROR 42P18 cannot determine type of empty array
-->   hint: Explicitly cast to the desired type, for example ARRAY[]::integer[].
-->   position: 8
select $1;
--> ERROR 42P02 there is no parameter $1
-->   position: 8
select count(*) from parent for update;
--> ERROR 0A000 FOR UPDATE is not allowed with aggregate functions
insert into parent (nope) values (1);
--> ERROR 42703 column "nope" of relation "parent" does not exist
-->   position: 21
insert into parent (id, id) values (1, 1);
--> ERROR 42701 column "id" specified more than once
-->   position: 25
insert into parent (id) values (1, 2);
--> ERROR 42601 INSERT has more expressions than target columns
-->   position: 36
insert into parent (id, name) values (1);
--> ERROR 42601 INSERT has more target columns than expressions
-->   position: 25
update parent set nope = 1;
--> ERROR 42703 column "nope" of relation "parent" does not exist
-->   position: 19
update parent set age = 1, age = 2;
--> ERROR 42601 multiple assignments to same column "age"
update parent p set p.age = 1;
--> ERROR 42703 column "p" of relation "parent" does not exist
-->   hint: SET target columns cannot be qualified with the relation name.
-->   position: 21

-- Definitions.
create table parent ();
--> ERROR 42P07 relation "parent" already exists
create table if not exists parent ();
--> NOTICE 42P07 relation "parent" already exists, skipping
create table twice (a int, a int);
--> ERROR 42701 column "a" specified more than once
create table odd (a nothing);
--> ERROR 42704 type "nothing" does not exist
-->   position: 21
create table odd (a int primary key, b int primary key);
--> ERROR 42P16 multiple primary keys for table "odd" are not allowed
-->   position: 44
create table odd (a int references parent (age));
--> ERROR 42830 there is no unique constraint matching given keys for referenced table "parent"
create table odd (a text references parent);
--> ERROR 42804 foreign key constraint "odd_a_fkey" cannot be implemented
-->   detail: Key columns "a" of the referencing table and "id" of the referenced table are of incompatible types: text and integer.
create table odd (a int default 'x');
--> ERROR 22P02 invalid input syntax for type integer: "x"
-->   position: 33
create table odd (a int, primary key (b));
--> ERROR 42703 column "b" named in key does not exist
-->   position: 26
create schema s;
--> ERROR 42P06 schema "s" already exists
create type mood as enum ();
--> ERROR 42710 type "mood" already exists
create index by_name on parent (id);
--> ERROR 42P07 relation "by_name" already exists
create index on parent (nope);
--> ERROR 42703 column "nope" does not exist
alter table parent add id int;
--> ERROR 42701 column "id" of relation "parent" already exists
alter table parent add if not exists id int;
--> NOTICE 42701 column "id" of relation "parent" already exists, skipping
alter table parent drop nope;
--> ERROR 42703 column "nope" of relation "parent" does not exist
alter table parent drop constraint nope;
--> ERROR 42704 constraint "nope" of relation "parent" does not exist
alter table parent drop constraint if exists nope;
--> NOTICE 00000 constraint "nope" of relation "parent" does not exist, skipping
alter table parent alter age type bigint;
--> ERROR 0A000 cannot alter type of a column used by a view or rule
-->   detail: rule _RETURN on view adults depends on column "age"
alter table late alter a type date;
--> ERROR 42804 column "a" cannot be cast automatically to type date
-->   hint: You might need to specify "USING a::date".
alter table parent rename nope to other;
--> ERROR 42703 column "nope" does not exist
alter table parent drop age;
--> ERROR 2BP01 cannot drop column age of table parent because other objects depend on it
-->   detail: view adults depends on column age of table parent
-->   hint: Use DROP ... CASCADE to drop the dependent objects too.
alter type mood add value 'sad';
--> ERROR 42710 enum label "sad" already exists
drop table nowhere;
--> ERROR 42P01 table "nowhere" does not exist
drop table if exists nowhere;
--> NOTICE 00000 table "nowhere" does not exist, skipping
drop table adults;
--> ERROR 42809 "adults" is not a table
-->   hint: Use DROP VIEW to remove a view.
drop view parent;
--> ERROR 42809 "parent" is not a view
-->   hint: Use DROP TABLE to remove a table.
drop index parent_pkey;
--> ERROR 2BP01 cannot drop index parent_pkey because constraint parent_pkey on table parent requires it
-->   hint: You can drop constraint parent_pkey on table parent instead.
drop table parent;
--> ERROR 2BP01 cannot drop table parent because other objects depend on it
-->   detail: constraint child_parent_fkey on table child depends on table parent
--> view adults depends on table parent
--> constraint late_b_fkey on table late depends on table parent
-->   hint: Use DROP ... CASCADE to drop the dependent objects too.
drop domain positive;
--> ERROR 2BP01 cannot drop type positive because other objects depend on it
-->   detail: column d of table late depends on type positive
-->   hint: Use DROP ... CASCADE to drop the dependent objects too.
drop function nothing(int);
--> ERROR 42883 function nothing(integer) does not exist
create or replace view adults as select 1 as one;
--> ERROR 42P16 cannot drop columns from view
create table aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa ();
--> NOTICE 42622 identifier "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" will be truncated to "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

-- Sessions.
set nothing = 1;
--> ERROR 42704 unrecognized configuration parameter "nothing"
set statement_timeout = 'x';
--> ERROR 22023 invalid value for parameter "statement_timeout": "x"
set statement_timeout = '1 week';
--> ERROR 22023 invalid value for parameter "statement_timeout": "1 week"
-->   hint: Valid units for this parameter are "us", "ms", "s", "min", "h", and "d".
set bytea_output = loud;
--> ERROR 22023 invalid value for parameter "bytea_output": "loud"
-->   hint: Available values: escape, hex.
set timezone = 'Mars';
--> ERROR 22023 invalid value for parameter "TimeZone": "Mars"
commit;
--> WARNING 25P01 there is no transaction in progress
savepoint a;
--> ERROR 25P01 SAVEPOINT can only be used in transaction blocks
execute nothing;
--> ERROR 26000 prepared statement "nothing" does not exist
fetch nothing;
--> ERROR 34000 cursor "nothing" does not exist
begin read only; delete from child;
--> ERROR 25006 cannot execute DELETE in a read-only transaction
select 1;
--> ERROR 25P02 current transaction is aborted, commands ignored until end of transaction block
rollback;
begin; vacuum;
--> ERROR 25001 VACUUM cannot run inside a transaction block
rollback;
select pg_notify('', 'a');
--> ERROR 22023 channel name cannot be empty
select pg_notify(null, 'a');
--> ERROR 22023 channel name cannot be empty
select pg_notify(repeat('c', 64), 'a');
--> ERROR 22023 channel name too long
select pg_notify('c', repeat('p', 8000));
--> ERROR 22023 payload string too long
select pg_cancel_backend(2000000000), pg_terminate_backend(-1);
--> WARNING 01000 PID 2000000000 is not a PostgreSQL backend process
--> WARNING 01000 PID -1 is not a PostgreSQL backend process
select pg_terminate_backend(1, timeout => -1);
--> ERROR 22003 "timeout" must not be negative

-- COPY.
copy parent (id, name) from stdin;
7	a
x	b
\.
--> ERROR 22P02 invalid input syntax for type integer: "x"
-->   where: COPY parent, line 2, column id: "x"
copy parent (id, name) from stdin;
7
\.
--> ERROR 22P04 missing data for column "name"
-->   where: COPY parent, line 1: "7"
copy parent (id, name) from stdin;
7	\N
\.
--> ERROR 23502 null value in column "name" of relation "parent" violates not-null constraint
-->   detail: Failing row contains (7, null, null, null, null).
-->   where: COPY parent, line 1: "7	\N"
-->   schema: s
-->   table: parent
-->   column: name
copy child (parent) from stdin;
8
\.
--> ERROR 23503 insert or update on table "child" violates foreign key constraint "child_parent_fkey"
-->   detail: Key (parent)=(8) is not present in table "parent".
-->   schema: s
-->   table: child
-->   constraint: child_parent_fkey

-- Routines.
do $$ begin raise exception 'no %', 1 using detail = 'd', hint = 'h', errcode = '23505', column = 'c', constraint = 'k', datatype = 'y', table = 't', schema = 's'; end $$;
--> ERROR 23505 no 1
-->   detail: d
-->   hint: h
-->   where: PL/pgSQL function inline_code_block line 1 at RAISE
-->   schema: s
-->   table: t
-->   column: c
-->   type: y
-->   constraint: k
do $$ begin raise notice 'hello' using hint = 'h'; raise warning 'careful'; raise info 'so'; end $$;
--> NOTICE 00000 hello
-->   hint: h
-->   where: PL/pgSQL function inline_code_block line 1 at RAISE
--> WARNING 01000 careful
-->   where: PL/pgSQL function inline_code_block line 1 at RAISE
--> INFO 00000 so
-->   where: PL/pgSQL function inline_code_block line 1 at RAISE
do $$ begin assert false, 'untrue'; end $$;
--> ERROR P0004 untrue
-->   where: PL/pgSQL function inline_code_block line 1 at ASSERT
do $$ begin insert into parent values (1, 'x'); end $$;
--> ERROR 23505 duplicate key value violates unique constraint "parent_pkey"
-->   detail: Key (id)=(1) already exists.
-->   where: SQL statement "insert into parent values (1, 'x')"
--> PL/pgSQL function inline_code_block line 1 at SQL statement
-->   schema: s
-->   table: parent
-->   constraint: parent_pkey
do $$ begin insert into parent values (1, 'x'); exception when others then raise; end $$;
--> ERROR 23505 duplicate key value violates unique constraint "parent_pkey"
-->   detail: Key (id)=(1) already exists.
-->   where: SQL statement "insert into parent values (1, 'x')"
--> PL/pgSQL function inline_code_block line 1 at SQL statement
-->   schema: s
-->   table: parent
-->   constraint: parent_pkey
do $$ declare n int; begin select id into strict n from parent; end $$;
--> ERROR P0003 query returned more than one row
-->   hint: Make sure the query returns a single row, or use LIMIT 1.
-->   where: PL/pgSQL function inline_code_block line 1 at SQL statement
do $$ declare n int; begin select nope into n from parent; end $$;
--> ERROR 42703 column "nope" does not exist
-->   hint: Perhaps you meant to reference the column "parent.name".
-->   internal position: 8
-->   internal query: select nope        from parent
-->   where: PL/pgSQL function inline_code_block line 1 at SQL statement
do $$ declare n int; begin n := 1 + nope; end $$;
--> ERROR 42703 column "nope" does not exist
-->   internal position: 10
-->   internal query: n := 1 + nope
-->   where: PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare n int; begin n := 1 / 0; end $$;
--> ERROR 22012 division by zero
-->   where: PL/pgSQL assignment "n := 1 / 0"
--> PL/pgSQL function inline_code_block line 1 at assignment
do $$ begin if nope then null; end if; end $$;
--> ERROR 42703 column "nope" does not exist
-->   internal position: 1
-->   internal query: nope
-->   where: PL/pgSQL function inline_code_block line 1 at IF
do $$ begin perform nothing(); end $$;
--> ERROR 42883 function nothing() does not exist
-->   hint: No function matches the given name and argument types. You might need to add explicit type casts.
-->   internal position: 8
-->   internal query: SELECT nothing()
-->   where: PL/pgSQL function inline_code_block line 1 at PERFORM
do $$ begin perform 1 / 0; end $$;
--> ERROR 22012 division by zero
-->   where: SQL statement "SELECT 1 / 0"
--> PL/pgSQL function inline_code_block line 1 at PERFORM
do $$ begin delete from nowhere; end $$;
--> ERROR 42P01 relation "nowhere" does not exist
-->   internal position: 13
-->   internal query: delete from nowhere
-->   where: PL/pgSQL function inline_code_block line 1 at SQL statement
do $$ begin select 1; end $$;
--> ERROR 42601 query has no destination for result data
-->   hint: If you want to discard the results of a SELECT, use PERFORM instead.
-->   where: PL/pgSQL function inline_code_block line 1 at SQL statement
do $$ begin update parent set age = 1, age = 2; end $$;
--> ERROR 42601 multiple assignments to same column "age"
-->   where: SQL statement "update parent set age = 1, age = 2"
--> PL/pgSQL function inline_code_block line 1 at SQL statement
do $$ declare id int; begin perform id from parent; end $$;
--> ERROR 42702 column reference "id" is ambiguous
-->   detail: It could refer to either a PL/pgSQL variable or a table column.
-->   internal position: 8
-->   internal query: SELECT id from parent
-->   where: PL/pgSQL function inline_code_block line 1 at PERFORM
do $$ declare r record; begin for r in select * from nowhere loop end loop; end $$;
--> ERROR 42P01 relation "nowhere" does not exist
-->   internal position: 15
-->   internal query: select * from nowhere
-->   where: PL/pgSQL function inline_code_block line 1 at FOR over SELECT rows
do $$ begin execute 'select * from nowhere'; end $$;
--> ERROR 42P01 relation "nowhere" does not exist
-->   internal position: 15
-->   internal query: select * from nowhere
-->   where: PL/pgSQL function inline_code_block line 1 at EXECUTE
do $$ begin execute 'selec 1'; end $$;
--> ERROR 42601 syntax error at or near "selec"
-->   internal position: 1
-->   internal query: selec 1
-->   where: PL/pgSQL function inline_code_block line 1 at EXECUTE
do $$ begin execute 'select 1 / 0'; end $$;
--> ERROR 22012 division by zero
-->   where: SQL statement "select 1 / 0"
--> PL/pgSQL function inline_code_block line 1 at EXECUTE
do $$ begin nope := 1; end $$;
--> ERROR 42601 "nope" is not a known variable
-->   position: 13
do $$ begin if true then null; end; end $$;
--> ERROR 42601 syntax error at or near ";"
-->   position: 35
do $$ begin select 1 fro m x; end $$;
--> ERROR 42601 syntax error at or near "m"
-->   position: 26
create function broken() returns int language plpgsql as $$ begin return 1 +; end $$;
--> ERROR 42601 syntax error at end of input
-->   position: 77
create function broken() returns int language plpgsql as 'begin retur 1; end';
--> ERROR 42601 syntax error at or near "retur"
-->   position: 65
create function broken() returns int language sql as $$ select nope from parent $$;
--> ERROR 42703 column "nope" does not exist
-->   hint: Perhaps you meant to reference the column "parent.name".
-->   position: 64
create function broken() returns int language sql as $$ selec 1 $$;
--> ERROR 42601 syntax error at or near "selec"
-->   position: 57
create function broken() returns int language sql as 'select ''a'' || nope';
--> ERROR 42703 column "nope" does not exist
-->   position: 71
create function broken() returns int language sql as $$ select now() $$;
--> ERROR 42P13 return type mismatch in function declared to return integer
-->   detail: Actual return type is timestamp with time zone.
-->   where: SQL function "broken"
create function silent() returns int language plpgsql as $$ begin end $$;
select silent();
--> ERROR 2F005 control reached end of function without RETURN
-->   where: PL/pgSQL function silent()
create function adds() returns void language sql as $$ select 1; insert into parent values (1, 'x') $$;
select adds();
--> ERROR 23505 duplicate key value violates unique constraint "parent_pkey"
-->   detail: Key (id)=(1) already exists.
-->   where: SQL function "adds" statement 2
-->   schema: s
-->   table: parent
-->   constraint: parent_pkey
create function reads() returns bigint language sql as $$ select 1; select count(*) from late $$;
drop table late;
select reads();
--> ERROR 42P01 relation "late" does not exist
-->   internal position: 33
-->   internal query:  select 1; select count(*) from late 
-->   where: SQL function "reads" statement 2
create function refuse() returns trigger language plpgsql as $$ begin raise 'not %', new.parent; end $$;
create trigger refuse before insert on child for each row execute function refuse();
do $$ begin insert into child (parent) values (2); end $$;
--> ERROR P0001 not 2
-->   where: PL/pgSQL function refuse() line 1 at RAISE
--> SQL statement "insert into child (parent) values (2)"
--> PL/pgSQL function inline_code_block line 1 at SQL statement
drop table parent cascade;
--> NOTICE 00000 drop cascades to 2 other objects
-->   detail: drop cascades to constraint child_parent_fkey on table child
--> drop cascades to view adults
select unnest('{1}');
--> ERROR 42725 function unnest(unknown) is not unique
-->   hint: Could not choose a best candidate function. You might need to add explicit type casts.
-->   position: 8
select * from nowhere.t;
--> ERROR 42P01 relation "nowhere.t" does not exist
-->   position: 15
create table nowhere.t (a int);
--> ERROR 3F000 schema "nowhere" does not exist
-->   position: 14
create table nowhere.t as select 1;
--> ERROR 3F000 schema "nowhere" does not exist
create table liking (like nowhere.t);
--> ERROR 3F000 schema "nowhere" does not exist
-->   position: 27
create table liking (like nothing);
--> ERROR 42P01 relation "nothing" does not exist
-->   position: 27
create index on nowhere.t (a);
--> ERROR 3F000 schema "nowhere" does not exist
create index on nothing (a);
--> ERROR 42P01 relation "nothing" does not exist
alter table nowhere.t add a int;
--> ERROR 3F000 schema "nowhere" does not exist
alter table nothing add a int;
--> ERROR 42P01 relation "nothing" does not exist
alter table if exists nowhere.t add a int;
--> NOTICE 00000 relation "t" does not exist, skipping
copy nowhere.t to stdout;
--> ERROR 3F000 schema "nowhere" does not exist
copy nothing to stdout;
--> ERROR 42P01 relation "nothing" does not exist
refresh materialized view nowhere.t;
--> ERROR 3F000 schema "nowhere" does not exist
create trigger refuse before insert on nowhere.t execute function refuse();
--> ERROR 3F000 schema "nowhere" does not exist
create table counted (id int generated always as identity);
alter table counted alter id type date;
--> ERROR 22023 identity column type must be smallint, integer, or bigint
alter table counted alter id type text;
--> ERROR 22023 identity column type must be smallint, integer, or bigint
set client_min_messages = loud;
--> ERROR 22023 invalid value for parameter "client_min_messages": "loud"
-->   hint: Available values: debug5, debug4, debug3, debug2, debug1, log, notice, warning, error.
set client_min_messages = INFO;
reset client_min_messages;
do $$ declare é int; x nothing; begin end $$;
--> ERROR 42704 type "nothing" does not exist
-->   position: 24
do $$ begin raise notice 'never'; if false then declare x nowhere.t[]; begin end; end if; end $$;
--> ERROR 3F000 schema "nowhere" does not exist
-->   position: 59
create function untyped() returns int language plpgsql as $$ declare x nothing; begin end $$;
--> ERROR 42704 type "nothing" does not exist
-->   position: 72
create domain positive as int check (value > 0);
--> ERROR 42710 type "positive" already exists
do $$ declare x int; begin x := 'a'; end $$;
--> ERROR 22P02 invalid input syntax for type integer: "a"
-->   internal position: 6
-->   internal query: x := 'a'
-->   where: PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x int; begin x := 'a'::text; end $$;
--> ERROR 22P02 invalid input syntax for type integer: "a"
-->   where: PL/pgSQL assignment "x := 'a'::text"
--> PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x int; begin x := 10000000000; end $$;
--> ERROR 22003 integer out of range
-->   where: PL/pgSQL assignment "x := 10000000000"
--> PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x int[]; begin x[1] := 10000000000; end $$;
--> ERROR 22003 integer out of range
-->   where: PL/pgSQL assignment "x[1] := 10000000000"
--> PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x counted; begin x.id := 10000000000; end $$;
--> ERROR 22003 integer out of range
-->   where: PL/pgSQL assignment "x.id := 10000000000"
--> PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x varchar(1); begin x := 'abc'; end $$;
--> ERROR 22001 value too long for type character varying(1)
-->   where: PL/pgSQL assignment "x := 'abc'"
--> PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x int; y text = 'a'; begin x := y; end $$;
--> ERROR 22P02 invalid input syntax for type integer: "a"
-->   where: PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x int; y text = 'a'; begin x := (select y); end $$;
--> ERROR 22P02 invalid input syntax for type integer: "a"
-->   where: PL/pgSQL assignment "x := (select y)"
--> PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x int; begin x := 1e10 + random(); end $$;
--> ERROR 22003 integer out of range
-->   where: PL/pgSQL function inline_code_block line 1 at assignment
do $$ declare x positive = 1; begin x := 0; end $$;
--> ERROR 23514 value for domain positive violates check constraint "above_zero"
-->   where: PL/pgSQL function inline_code_block line 1 at assignment
-->   schema: s
-->   type: positive
-->   constraint: above_zero
do $$ declare x int not null = 1; begin x := (select null::int); end $$;
--> ERROR 22004 null value cannot be assigned to variable "x" declared NOT NULL
-->   where: PL/pgSQL function inline_code_block line 1 at assignment
