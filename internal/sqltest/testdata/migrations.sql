create type state as enum ('draft', 'live');
--> CREATE TYPE
create table posts (id int, status varchar(10) default 'draft' check (status in ('draft', 'live')), kind text check (kind in ('draft', 'live')), tags text[]);
--> CREATE TABLE
insert into posts (id) values (1);
--> INSERT 0 1
alter table posts alter status drop default, alter status type state using status::state, alter status set default 'live';
--> ALTER TABLE
alter table posts alter kind type state using kind::state;
--> ERROR 42883
alter type state add value 'gone';
--> ALTER TYPE
insert into posts (status) values ('gone');
--> ERROR 23514
insert into posts (id) values (2) returning status, pg_typeof(status);
--> [status -, pg_typeof regtype]
--> live|state
create index on posts (status enum_ops, tags array_ops);
--> CREATE INDEX
select hashtext(repeat('é1', n) || 'x'), hashtextextended(repeat('a', n), n - 3) from generate_series(0, 13) n;
--> [hashtext integer, hashtextextended bigint]
--> 1074944137|-243987137913634625
--> 447758109|9186704083671242626
--> -1345422374|462899183632833065
--> -1760229759|-8420068894902782587
--> 1577821850|7678007130265405133
--> 534205977|-2437621843201904624
--> -104590862|-2026291448966036035
--> 1580216900|-5038830463424036787
--> 1259588129|-4068709204662334227
--> 449337295|4210519824269818279
--> 1271349391|-14826453794755457
--> 1743217883|6794102479662258249
--> 43302218|-2420948241043680405
--> 1731854627|-8356152359993112074
select hashtext(''), hashtext(null), 65::"char", 'a'::"char"::int, 0::"char" = '', (-1)::"char"::int;
--> [hashtext integer, hashtext integer, char "char", int4 integer, ?column? boolean, int4 integer]
--> -1477818771|NULL|A|97|t|-1
select 128::"char";
--> ERROR 22003
select set_config('datestyle', 'German', true), set_config('datestyle', null, true);
--> [set_config text, set_config text]
--> German, DMY|ISO, MDY
do $$ begin execute format('comment on database %I is %L', current_database(), 'the shop'); end $$;
--> DO
select shobj_description(oid, 'pg_database'), shobj_description(oid, 'pg_authid') from pg_database where datname = current_database();
--> [shobj_description text, shobj_description text]
--> the shop|NULL
comment on database nowhere is 'x';
--> COMMENT
do $$ begin execute 'explain (analyze, buffers, settings, format json) select 1'; execute 'explain (summary) select 1'; end $$;
--> DO
create table loaded (a int check (a > 0), b text default 'x', c int generated always as (a * 2) stored);
--> CREATE TABLE
copy loaded (a) from stdin where a > 1 and loaded.b = 'x';
-1
2
\N
3
\.
--> COPY 2
select * from loaded order by a;
--> [a integer, b text, c integer]
--> 2|x|4
--> 3|x|6
copy loaded from 'missing' where c > 0;
--> ERROR 42P10
copy loaded from 'missing' where a in (select 1);
--> ERROR 0A000
copy loaded from 'missing' where count(*) > 0;
--> ERROR 42803
select 1 is null is null, not 1 = 1 is true is not false, null is not null /* again */ is false isnull, 1 is null is not distinct from false;
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> f|f|f|t
create view chained as select id from posts where kind is null is true is not unknown;
--> CREATE VIEW
select * from chained order by id;
--> [id integer]
--> 1
--> 2
select 1 is distinct from null is null;
--> ERROR 42601
