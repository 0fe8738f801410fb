\set ON_ERROR_STOP off
create table t (a int primary key);
select '日本語',
	nothing from t;
insert into t values (1), (1);
do $$ begin raise notice 'said %', E'\033[31m' using hint = 'a hint'; raise exception 'failed' using detail = 'a detail', hint = 'a hint'; end $$;
copy missing from stdin;
drop table t;
\.
copy t from stdin; select count(*) from t;
one
drop table t;
\.
\nothing
\! ls
\timing maybe
\format xml
\i
\i testdata/shell/missing.sql
\echo 'open
\copy t
\copy t from program 'ls'
\d missing
\dt a.b.c
\restrict abc
\echo hidden
\unrestrict wrong
\unrestrict abc
\ir included.inc
begin;
\c missing
\echo not reached
