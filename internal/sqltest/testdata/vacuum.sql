create table t (a int primary key, b text, c numeric);
--> CREATE TABLE
insert into t select g, 'v' || g % 7, case when g % 4 > 0 then g % 10 end from generate_series(1, 1000) g;
--> INSERT 0 1000
create index t_upper on t (upper(b) desc, a);
--> CREATE INDEX
create index t_c on t (c nulls first, a desc) include (b);
--> CREATE INDEX
create index t_part on t (b) where a > 5;
--> CREATE INDEX
create table u (a int);
--> CREATE TABLE
create view v as select 1;
--> CREATE VIEW
create sequence s;
--> CREATE SEQUENCE
create materialized view m as select a, b from t where a < 6;
--> SELECT 5
create materialized view unfilled as select 1 as a with no data;
--> CREATE MATERIALIZED VIEW
create index m_a on m (a desc);
--> CREATE INDEX
analyze t (b);
--> ANALYZE
select attname from pg_stats where tablename = 't';
--> [attname name]
--> b
analyze;
--> ANALYZE
select attname, null_frac, n_distinct from pg_stats where tablename = 't' order by 1;
--> [attname name, null_frac real, n_distinct real]
--> a|0|-1
--> b|0|7
--> c|0.25|10
select attname, avg_width from pg_stats where tablename = 't' and attname < 'c' order by 1;
--> [attname name, avg_width integer]
--> a|4
--> b|3
delete from t where a > 12;
--> DELETE 988
update t set b = 'w' where a = 3;
--> UPDATE 1
vacuum t;
--> VACUUM
select * from t order by a;
--> [a integer, b text, c numeric]
--> 1|v1|1
--> 2|v2|2
--> 3|w|3
--> 4|v4|NULL
--> 5|v5|5
--> 6|v6|6
--> 7|v0|7
--> 8|v1|NULL
--> 9|v2|9
--> 10|v3|0
--> 11|v4|1
--> 12|v5|NULL
select reltuples from pg_class where relname = 't';
--> [reltuples real]
--> 12
vacuum freeze analyze t, u, m, unfilled;
--> VACUUM
vacuum v, s, t_pkey, pg_class;
--> VACUUM
vacuum (truncate off, index_cleanup auto, parallel 2, skip_locked, buffer_usage_limit '1MB') t;
--> VACUUM
vacuum (process_main off, disable_page_skipping) t;
--> VACUUM
vacuum (only_database_stats);
--> VACUUM
vacuum full t, u, m, unfilled;
--> VACUUM
select * from unfilled;
--> ERROR 55000
select a from t where upper(b) = 'W';
--> [a integer]
--> 3
insert into t values (3);
--> ERROR 23505
cluster t;
--> ERROR 42704
cluster t using t_upper;
--> CLUSTER
select * from t;
--> [a integer, b text, c numeric]
--> 3|w|3
--> 6|v6|6
--> 5|v5|5
--> 12|v5|NULL
--> 4|v4|NULL
--> 11|v4|1
--> 10|v3|0
--> 2|v2|2
--> 9|v2|9
--> 1|v1|1
--> 8|v1|NULL
--> 7|v0|7
cluster t using t_c;
--> CLUSTER
select * from t;
--> [a integer, b text, c numeric]
--> 12|v5|NULL
--> 8|v1|NULL
--> 4|v4|NULL
--> 10|v3|0
--> 11|v4|1
--> 1|v1|1
--> 2|v2|2
--> 3|w|3
--> 5|v5|5
--> 6|v6|6
--> 7|v0|7
--> 9|v2|9
select indexrelid::regclass from pg_index where indisclustered;
--> [indexrelid regclass]
--> t_c
insert into t values (0, 'first');
--> INSERT 0 1
cluster t;
--> CLUSTER
select a from t;
--> [a integer]
--> 12
--> 8
--> 4
--> 0
--> 10
--> 11
--> 1
--> 2
--> 3
--> 5
--> 6
--> 7
--> 9
cluster m using m_a;
--> CLUSTER
select * from m;
--> [a integer, b text]
--> 5|v5
--> 4|v4
--> 3|v3
--> 2|v2
--> 1|v1
begin;
--> BEGIN
delete from t where a > 6;
--> DELETE 6
cluster t using t_pkey;
--> CLUSTER
analyze t, u;
--> ANALYZE
select a from t;
--> [a integer]
--> 0
--> 1
--> 2
--> 3
--> 4
--> 5
--> 6
rollback;
--> ROLLBACK
cluster;
--> CLUSTER
select a from t;
--> [a integer]
--> 12
--> 8
--> 4
--> 0
--> 10
--> 11
--> 1
--> 2
--> 3
--> 5
--> 6
--> 7
--> 9
vacuum t, nope;
--> ERROR 42P01
vacuum nowhere.t;
--> ERROR 3F000
vacuum t (a);
--> ERROR 0A000
analyze t (z);
--> ERROR 42703
analyze t (a, a);
--> ERROR 42701
vacuum (foo) t;
--> ERROR 42601
analyze (full) t;
--> ERROR 42601
vacuum (full 3) t;
--> ERROR 42601
vacuum (parallel) t;
--> ERROR 42601
vacuum (parallel 2000) t;
--> ERROR 42601
vacuum (full, parallel 2) t;
--> ERROR 0A000
vacuum (full, disable_page_skipping) t;
--> ERROR 0A000
vacuum (full, process_toast off) t;
--> ERROR 0A000
vacuum (only_database_stats) t;
--> ERROR 0A000
vacuum (only_database_stats, analyze);
--> ERROR 0A000
vacuum (buffer_usage_limit '1kB') t;
--> ERROR 22023
cluster t using t_part;
--> ERROR 0A000
cluster t using nope;
--> ERROR 42704
cluster u using t_pkey;
--> ERROR 42809
cluster t using u;
--> ERROR 42809
cluster v;
--> ERROR 42809
cluster (foo) t;
--> ERROR 42601
begin;
--> BEGIN
vacuum t;
--> ERROR 25001
rollback;
--> ROLLBACK
begin;
--> BEGIN
cluster;
--> ERROR 25001
rollback;
--> ROLLBACK
create function tidy() returns void language sql as 'vacuum t';
--> CREATE FUNCTION
select tidy();
--> ERROR 25001
create function study() returns int language sql as 'analyze t; cluster t; select 1';
--> CREATE FUNCTION
select study();
--> [study integer]
--> 1
