-- The expected output of the files named psql_* is from psql -X -f.
create temp table t (id int, "long name" text, price numeric);
insert into t values (1, E'two\nlines', 1.50), (20, '日本語', null), (300, '', -3) returning id;
\pset null '(null)'
table t order by id;
\t
table t order by id;
\t
\x
select id, price from t order by id;
select 'a value that is wider than the label' as a, 1 as b;
select id as a_name_wider_than_the_label from t where id = 1;
select id from t where false;
\x off
select 1 as one \gx
select 2 as two
\echo in the 'middle of' "a statement" 'it''s'
, 3 as three \g
\g
select 'forgotten'
\echo -n a \echo b \\ , 'not' as c;
\copy (select id, "long name" from t order by id) to stdout with csv header
\copy t (id) from stdin
4000
\.
select E'a\';' as "odd; \name", $a$ $$; \echo $a$ as dollars /* \echo /* ; */ ; */;
create function pg_temp.f(a int) returns int language sql begin atomic
  select 1;
  select case when a > 0 then a end;
end;
select pg_temp.f(max(id)) from t;
\q
select 'not reached';
