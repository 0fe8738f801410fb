CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE pair AS (x int, y text);
CREATE DOMAIN code AS varchar(4) CHECK (VALUE <> '');
CREATE TABLE t (id bigint PRIMARY KEY, gone int, name varchar(20), price numeric(8,2), born date, seen timestamptz, tags text[], doc jsonb,
  feel mood, c code, p pair, u uuid, raw bytea, ok boolean, n smallint, f real, ch char(3), span interval, ip inet);
ALTER TABLE t DROP gone;
CREATE TABLE r (id bigint, qty int, note text);
CREATE VIEW v AS SELECT name, id, id + 1 AS next FROM t;
CREATE MATERIALIZED VIEW m AS SELECT qty FROM r;
CREATE FUNCTION twice(a int, b text DEFAULT 'x') RETURNS int LANGUAGE sql RETURN a * 2;
CREATE PROCEDURE bump(a bigint, INOUT b numeric) LANGUAGE sql AS 'SELECT b + a';

-- Where columns come from.
select * from t;
--> () [bigint from t.1, character varying(20) from t.3, numeric(8,2) from t.4, date from t.5, timestamp with time zone from t.6, text[] from t.7, jsonb from t.8, mood from t.9, character varying(4) from t.10, pair from t.11, uuid from t.12, bytea from t.13, boolean from t.14, smallint from t.15, real from t.16, character(3) from t.17, interval from t.18, inet from t.19]
select name as other, id + 0, id::bigint, id::int, name::text, name::varchar(20), (name), name collate "C" from t;
--> () [character varying(20) from t.3, bigint, bigint from t.1, integer, text, character varying(20) from t.3, character varying(20) from t.3, character varying(20)]
select * from v;
--> () [character varying(20) from v.1, bigint from v.2, bigint from v.3]
select * from m;
--> () [integer from m.1]
select * from (select note, qty from r) s (a, b);
--> () [text from r.3, integer from r.2]
select * from (select * from (select price, 1 from t) a) b;
--> () [numeric(8,2) from t.4, integer]
select * from t join r using (id) limit 0;
--> () [bigint from t.1, character varying(20) from t.3, numeric(8,2) from t.4, date from t.5, timestamp with time zone from t.6, text[] from t.7, jsonb from t.8, mood from t.9, character varying(4) from t.10, pair from t.11, uuid from t.12, bytea from t.13, boolean from t.14, smallint from t.15, real from t.16, character(3) from t.17, interval from t.18, inet from t.19, integer from r.2, text from r.3]
select id from t left join r using (id);
--> () [bigint from t.1]
select id from t right join r using (id);
--> () [bigint from r.1]
select id from t full join r using (id);
--> () [bigint]
select qty, count(*) from r group by qty;
--> () [integer from r.2, bigint]
select id, name from t group by id;
--> () [bigint from t.1, character varying(20) from t.3]
select qty, note from r group by rollup (qty, note);
--> () [integer from r.2, text from r.3]
select distinct note from r order by 1;
--> () [text from r.3]
select qty, rank() over (order by id) from r;
--> () [integer from r.2, bigint]
select id from t union select id from r;
--> () [bigint]
with w as (select note from r) select * from w, w again;
--> () [text from r.3, text from r.3]
with w as materialized (select note, qty from r) select qty from w;
--> () [integer from r.2]
with w as (delete from r returning note) select * from w;
--> () [text from r.3]
with recursive w as (select qty from r union all select qty + 1 from w) select * from w;
--> () [integer]
select x.* from r, lateral (select r.note, 1) x;
--> () [text from r.3, integer]
select (select qty from r), (p).x from r, t;
--> () [integer, integer]
select qty from r tablesample system (1);
--> () [integer from r.2]
select * from generate_series(1, 2), (values (1)) z;
--> () [integer, integer]
select relname, oid from pg_class;
--> () [name from pg_class.2, oid from pg_class.1]
select note from r for update;
--> () [text from r.3]
insert into t (id) values (1) returning name, id, id + 1;
--> () [character varying(20) from t.3, bigint from t.1, bigint]
update r set qty = 1 from t returning r.note, t.price, old.qty, new.qty;
--> () [text from r.3, numeric(8,2) from t.4, integer from r.2, integer from r.2]
delete from r returning *;
--> () [bigint from r.1, integer from r.2, text from r.3]
merge into r using t on t.id = r.id when matched then delete returning merge_action(), r.qty, t.name;
--> () [text, integer from r.2, character varying(20) from t.3]
explain select qty from r;
--> () [text]
show timezone;
--> () [text]

-- What parameters turn out to be.
select $1;
--> (text) [text]
select $1, $2::int, cast($3 as date), $4::varchar(3), $5::numeric(4,1), $6::int[], $7::mood, $8::code, $9::pair;
--> (text, integer, date, character varying, numeric, integer[], mood, code, pair) [text, integer, date, character varying(3), numeric(4,1), integer[], mood, character varying(4), pair]
select $2::int;
--> ERROR 42P18
select $1 is null;
--> ERROR 42P18
select $1::int is null or $1 = 3;
--> (integer) [boolean]
select $1 is null or id = $1 from t;
--> ERROR 42P08
select id = $1 or $1 is null from t;
--> (bigint) [boolean]
select $1 = $2;
--> (text, text) [boolean]
select $1 + $2;
--> ERROR 42725
select $1 + 1, $2 * 1.5, 2::bigint - $3, $4 / 2::real, $5 % 2, -$6::int;
--> (integer, numeric, bigint, real, integer, integer) [integer, numeric, bigint, real, integer, integer]
select $1 || 'a', 'a' || $2, $3 || $4, name || $5, tags || $6, doc || $7, raw || $8 from t;
--> (text, text, text, text, text, text[], jsonb, bytea) [text, text, text, text, text[], jsonb, bytea]
select 1 from t where id = $1 and name = $2 and price > $3 and born < $4 and seen >= $5 and tags = $6 and doc = $7 and feel = $8 and c = $9;
--> (bigint, text, numeric, date, timestamp with time zone, text[], jsonb, mood, text) [integer]
select 1 from t where u = $1 and raw = $2 and ok = $3 and n = $4 and f = $5 and ch = $6 and span > $7 and ip <<= $8;
--> (uuid, bytea, boolean, smallint, real, character, interval, inet) [integer]
select 1 from t where p = $1;
--> (record) [integer]
select 1 from t where $1;
--> (boolean) [integer]
select 1 from t where not $1 and ($2 or $3) and $4 is true;
--> (boolean, boolean, boolean, boolean) [integer]
select 1 from t where id in ($1, $2) and name in ($3) and name not in ($4, $5) and $6 in (1, 2);
--> (bigint, bigint, text, character varying, character varying, integer) [integer]
select 1 from t where id = any ($1) and name = any ($2) and feel <> all ($3) and $4 = any (tags) and c = any ($5) and u = any ($6);
--> (bigint[], text[], mood[], text, text[], uuid[]) [integer]
select $1 = any ($2);
--> (text, text[]) [boolean]
select 1 from t where id between $1 and $2 and $3 between born and born and name like $4 and name ilike '%' || $5 || '%' and name ~ $6;
--> (bigint, bigint, date, text, text, text) [integer]
select 1 from t where name like $1 escape $2 and name similar to $3 and ch like $4;
--> (text, text, text, text) [integer]
select 1 from t where (id, name) = ($1, $2) and (id, born) > ($3, $4) and (id, n) in (($5, $6), ($7, $8));
--> (bigint, text, bigint, date, bigint, smallint, bigint, smallint) [integer]
select 1 from t where id is distinct from $1 and $2 is not distinct from name;
--> (bigint, text) [integer]
select 1 from t where $1 in (select id from r) and id in (select $2::int) and exists (select from r where qty = $3);
--> (bigint, integer, integer) [integer]
select 1 from t where id = (select $1);
--> ERROR 42883
select 1 from t limit $1 offset $2;
--> (bigint, bigint) [integer]
select 1 from t order by id fetch first $1 rows only;
--> (bigint) [integer]
select 1 from t order by $1;
--> (text) [integer]
select count(*) from t group by $1;
--> (text) [bigint]
select count(*) from t having count(*) > $1 and sum(price) > $2 and avg(f) > $3 and max(name) = $4;
--> (bigint, numeric, double precision, text) [bigint]
select coalesce($1, 1), coalesce(name, $2), coalesce($3, $4), nullif($5, 0), nullif(name, $6), greatest(price, $7), least($8, $9) from t;
--> (integer, character varying, text, text, integer, text, numeric, text, text) [integer, character varying, text, integer, text, numeric, text]
select case when $1 then $2 else 0 end, case id when $3 then $4 end, case $5 when 1 then 1 end from t;
--> ERROR 42883
select case when $1 then $2 else name end, case id when $3 then $4 end from t;
--> (boolean, character varying, bigint, text) [character varying, text]
select array[$1, $2], array[$3, 1], array[$4]::int[], row($5::int, 1);
--> (text, text, integer, integer, integer) [text[], integer[], integer[], record]
select row($1);
--> ERROR 42P18
select tags[$1], tags[$2:$3], doc[$4] from t;
--> (integer, integer, integer, text) [text, text[], jsonb]
select doc -> $1, doc ->> $2, doc #> $3, doc @> $4, doc ? $5, doc ?| $6, doc - $7, tags @> $8, tags && $9 from t;
--> (text, text, text[], jsonb, text, text[], text, text[], text[]) [jsonb, text, jsonb, boolean, boolean, boolean, jsonb, boolean, boolean]
select jsonb_set(doc, $1, $2), jsonb_extract_path(doc, $3, $4), $5::json ->> 'a' from t;
--> (text[], jsonb, text, text, json) [jsonb, jsonb, text]
select jsonb_build_object('a', $1);
--> ERROR 42P18
select jsonb_build_object($1::text, $2::int), json_build_array($3::bool);
--> (text, integer, boolean) [jsonb, json]
select to_jsonb($1);
--> ERROR 42804
select concat($1, 'a');
--> ERROR 42P18
select concat_ws($1, name), format($2, 1) from t;
--> (text, text) [text, text]
select lower($1), length($2), substr($3, $4, $5), replace($6, $7, $8), lpad($9, $10), md5($11), trim($12), split_part($13, $14, $15);
--> (text, text, text, integer, integer, text, text, text, text, integer, text, text, text, text, integer) [text, integer, text, text, text, text, text, text]
select substring($1 from $2 for $3), position($4 in $5), overlay($6 placing $7 from $8), trim(both $9 from $10);
--> (text, text, text, text, text, text, text, integer, text, text) [text, integer, text, text]
select abs($1), round($2), round($3, $4), power($5, $6), sqrt($7), floor($8), mod($9, 2);
--> (double precision, double precision, numeric, integer, double precision, double precision, double precision, double precision, integer) [double precision, double precision, numeric, double precision, double precision, double precision, integer]
select seen + $1, seen - $2, born - $3, $4 * span, now() - $5::interval, $6 + interval '1 day', interval '1 second' * $7 from t;
--> (interval, timestamp with time zone, date, double precision, interval, interval, double precision) [timestamp with time zone, interval, integer, interval, timestamp with time zone, interval, interval]
select born + $1 from t;
--> ERROR 42725
select date_trunc($1, seen), to_char(seen, $2), to_timestamp($3), to_date($4, $5), seen at time zone $6, make_interval(days => $7), age($8, seen) from t;
--> (text, text, double precision, text, text, text, integer, timestamp with time zone) [timestamp with time zone, text, timestamp with time zone, date, timestamp without time zone, interval, interval]
select date_trunc('day', $1);
--> ERROR 42725
select extract(year from $1);
--> ERROR 42725
select $1 at time zone 'UTC';
--> (timestamp with time zone) [timestamp without time zone]
select * from unnest($1::int[], $2::text[]) with ordinality;
--> (integer[], text[]) [integer, text, bigint]
select * from generate_series($1, $2);
--> ERROR 42725
select * from generate_series(1, $1), generate_series($2::date, $3, $4) d;
--> (integer, date, timestamp with time zone, interval) [integer, timestamp with time zone]
select array_length($1, 1);
--> ERROR 42804
select array_append(tags, $1), array_position(tags, $2), array_cat($3, tags), array_to_string(tags, $4), string_to_array($5, $6) from t;
--> (text, text, text[], text, text, text) [text[], integer, text[], text, text[]]
select * from jsonb_to_recordset($1) as x (a int), jsonb_array_elements($2), jsonb_populate_record(null::r, $3);
--> (jsonb, jsonb, jsonb) [integer, jsonb, bigint, integer, text]
select count($1);
--> ERROR 42P18
select sum($1);
--> ERROR 42725
select max($1), string_agg(name, $2), count(*) filter (where id > $3), percentile_cont($4::float8) within group (order by f) from t;
--> (text, text, bigint, double precision) [text, text, bigint, double precision]
select lag(id, $1, $2) over (), ntile($3) over (), sum(n) over (order by id rows between $4 preceding and $5 following) from t;
--> (integer, bigint, integer, bigint, bigint) [bigint, integer, bigint]
select sum(n) over (order by seen range $1 preceding), sum(n) over (order by price range $2 preceding) from t;
--> (interval, numeric) [bigint, bigint]
select twice($1), twice($2, $3), twice(b => $4, a => $5);
--> (integer, integer, text, text, integer) [integer, integer, integer]
select nextval($1), setval($2, $3, $4), pg_advisory_lock($5), pg_advisory_lock($6, $7), set_config($8, $9, $10), current_setting($11);
--> (regclass, regclass, bigint, boolean, bigint, integer, integer, text, text, boolean, text) [bigint, bigint, void, void, text, text]
select pg_notify($1, $2), pg_terminate_backend($3, $4), pg_cancel_backend($5), pg_blocking_pids($6), pg_sleep($7);
--> (text, text, integer, bigint, integer, integer, double precision) [void, boolean, boolean, integer[], void]
select 1 from pg_class where relname = $1 and oid = $2 and relkind = $3 and relnamespace = $4::regnamespace and oid = any ($5) and relname = any ($6);
--> (name, oid, "char", regnamespace, oid[], name[]) [integer]
select format_type($1, $2), to_regclass($3), $4::regclass::oid, pg_get_indexdef($5), obj_description($6, $7);
--> (oid, integer, text, regclass, oid, oid, name) [text, regclass, oid, text, text]
select pg_typeof($1);
--> ERROR 42P18
select $1 collate "C";
--> (text) [text]
select $1::text, $1::int;
--> (text) [text, integer]
select $1::int, $1;
--> (integer) [integer, integer]
select $1, $1::int;
--> ERROR 42P08
select $1 union select 1;
--> (integer) [integer]
select 1 union all select $1 union all select $2;
--> (integer, integer) [integer]
select $1 union select $2;
--> (text, text) [text]
values ($1, $2), (1, $3);
--> (integer, text, text) [integer, text]
select * from (values ($1, $2::int), ($3, $4)) z;
--> (text, integer, text, integer) [text, integer]
select * from (select $1) z;
--> (text) [text]
with w as (select $1::int as a) select a + $2 from w;
--> (integer, integer) [integer]
with recursive w (n) as (select $1::bigint union all select n + $2 from w where n < $3) select * from w;
--> (bigint, bigint, bigint) [bigint]
select qty from r tablesample bernoulli ($1) repeatable ($2);
--> (real, double precision) [integer from r.2]
select 1 from t join r on r.id = t.id and qty = $1;
--> (integer) [integer]
insert into t values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18);
--> (bigint, character varying, numeric, date, timestamp with time zone, text[], jsonb, mood, code, pair, uuid, bytea, boolean, smallint, real, character, interval, inet) []
insert into r values ($1, $2, $3), ($4, $5, default);
--> (bigint, integer, text, bigint, integer) []
insert into r select $1, $2, $3;
--> (bigint, integer, text) []
insert into r select $1, $2, $3 where not exists (select from r where id = $1);
--> (bigint, integer, text) []
insert into r select * from (values ($1, $2)) z;
--> ERROR 42804
insert into r (id, qty) values ($1, $1);
--> ERROR 42P08
insert into r values ($1 + 1, (select qty from r where note = $2), upper($3));
--> (integer, text, text) []
insert into t (id, tags[1], p.x) values ($1, $2, $3);
--> (bigint, text, integer) []
insert into t (id, name) values ($1, $2) on conflict (id) do update set name = $2, price = t.price + $3 where t.n < $4 returning $5;
--> (bigint, character varying, numeric, smallint, text) [text]
insert into t (id, name) values ($1, $2) on conflict (id) do update set price = excluded.price * $3;
--> (bigint, character varying, numeric) []
insert into v (id, name) values ($1, $2);
--> (bigint, character varying) []
update t set name = $1, price = price + $2, tags[$3] = $4, doc['a'] = $5, p.y = $6, feel = $7, c = $8 where id = $9;
--> (character varying, numeric, integer, text, jsonb, text, mood, code, bigint) []
update t set (name, n) = ($1, $2), born = coalesce($3, born);
--> (character varying, smallint, date) []
update t set (name, n) = (select $1, $2::int);
--> (text, integer) []
update t set name = $1 where name <> $1;
--> (text) []
update t set n = $1 where id = $1;
--> (bigint) []
update r set qty = z.q from unnest($1::bigint[], $2::int[]) z (id, q) where z.id = r.id;
--> (bigint[], integer[]) []
delete from r using t where t.id = r.id and t.name = $1 and qty < $2;
--> (text, integer) []
merge into r using (select $1::bigint as id) s on r.id = s.id when matched and qty > $2 then update set note = $3 when not matched then insert values (s.id, $4);
--> (bigint, integer, text, integer) []
call bump($1, $2);
--> (bigint, numeric) [numeric]
explain select 1 from t where id = $1;
--> (bigint) [text]
declare c cursor for select 1 from t where id = $1;
--> (bigint) []
create table made as select $1::int as a;
--> (integer) []
set timezone = $1;
--> ERROR 42601
notify c, $1;
--> ERROR 42601
select $0;
--> ERROR 42P02
CREATE TABLE whole (gone int, id int PRIMARY KEY, big bigint, name varchar(9));
ALTER TABLE whole DROP gone;
CREATE VIEW whole_view AS SELECT id FROM whole;
select w, v, row(w.*), w.id from whole w left join whole_view v using (id);
--> () [whole from whole.0, whole_view from whole_view.0, record, integer from whole.2]
select s, s.w, (select w) from (select w from whole w) s;
--> () [record, whole from whole.0, whole]
select s, j, f from (select * from whole) s, (whole a join whole b using (id)) j, unnest(null::whole[]) f;
--> () [record, record, whole]
select w from whole w group by w;
--> () [whole from whole.0]
select w from whole w group by id;
--> () [whole from whole.0]
with c as (select w from whole w) select c, w from c;
--> () [record, whole from whole.0]
update whole set id = 1 returning whole, old, new;
--> () [whole from whole.0, whole from whole.0, whole from whole.0]
insert into whole values (1) returning whole;
--> () [whole from whole.0]
select unnest($1);
--> ERROR 42725
select * from unnest($1);
--> ERROR 42725
select $1 in (1, 2.5);
--> (numeric) [boolean]
select $1 in (1, true);
--> ERROR 42P08
select $1 not in (id, name) from whole;
--> ERROR 42P08
select $1 in (id, big) from whole;
--> ERROR 42P08
select $1 in (id, id + 1) from whole;
--> (integer) [boolean]
select $1 in (id, 2.5) from whole;
--> ERROR 42P08
select $1 in (id, 2.5, 3) from whole;
--> (numeric) [boolean]
select $1 in (name, 'a'::varchar, 'b'::varchar) from whole;
--> (text) [boolean]
select $1 in ($2, $3);
--> (text, text, text) [boolean]
select $1 in ($2, 1);
--> (integer, integer) [boolean]
