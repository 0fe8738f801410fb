create type mood as enum ('sad', 'so so', 'happy');
--> CREATE TYPE
create type nothing as enum ();
--> CREATE TYPE
create type pair as (n numeric(4,1), label varchar(5));
--> CREATE TYPE
create type nest as (p pair, moods mood[], m mood);
--> CREATE TYPE
select '(1.26,"a ""b")'::pair, '(,)'::pair, '( 1 ,"")'::pair, ' (1,a\,b) '::pair, '(1, x )'::pair;
--> [pair -, pair -, pair -, pair -, pair -]
--> (1.3,"a ""b")|(,)|(1.0,"")|(1.0,"a,b")|(1.0," x ")
select '("(1,a)","{sad,""so so""}",happy)'::nest, array['(1,a b)'::pair, null], '{"(1,x)"}'::pair[];
--> [nest -, array -, pair -]
--> ("(1.0,a)","{sad,""so so""}",happy)|{"(1.0,\"a b\")",NULL}|{"(1.0,x)"}
select '1'::pair;
--> ERROR 22P02
select '(1)'::pair;
--> ERROR 22P02
select '(1,2,3)'::pair;
--> ERROR 22P02
select '(1,2)x'::pair;
--> ERROR 22P02
select '(1,"2'::pair;
--> ERROR 22P02
select '(1,toolong)'::pair;
--> ERROR 22001
select '(1,2)'::record;
--> ERROR 0A000
select row(1, 'a')::pair::text, '(2,b)'::text::pair, array[row(1, 'a')]::pair[], row(row(), null, '', true);
--> [row text, pair -, array -, row record]
--> (1.0,a)|(2.0,b)|{"(1.0,a)"}|("()",,"",t)
select '(1,a)'::pair::nest;
--> ERROR 42846
select '(1,)'::pair = '(1.0,)'::pair, '(1,)'::pair > '(1,z)'::pair, '(1,a)'::pair <> '(1,b)'::pair, greatest('(1,a)'::pair, '(2,a)'::pair);
--> [?column? boolean, ?column? boolean, ?column? boolean, greatest -]
--> t|t|t|(2.0,a)
select a = b from (select row(1, 2) a, row(1, 'x'::text) b) s;
--> ERROR 42804
select a = b from (select row(1, 2) a, row(1, 2, 3) b) s;
--> ERROR 42804
select 'sad'::mood < 'happy', 'so so'::mood::text, 'happy'::text::mood, greatest('sad'::mood, 'happy'), '{happy,sad}'::text[]::mood[], array_sort('{happy,sad}'::mood[]);
--> [?column? boolean, text text, mood -, greatest -, mood -, array_sort -]
--> t|so so|happy|happy|{happy,sad}|{sad,happy}
select 'glad'::mood;
--> ERROR 22P02
select 'sad'::mood = 'sad'::text;
--> ERROR 42883
select 'sad'::mood::int;
--> ERROR 42846
select enum_first(null::mood), enum_last(null::mood), enum_range(null::mood), enum_range('so so'::mood, null), enum_range(null, 'so so'::mood), enum_range('happy'::mood, 'sad'), enum_range(null::nothing);
--> [enum_first -, enum_last -, enum_range -, enum_range -, enum_range -, enum_range -, enum_range -]
--> sad|happy|{sad,"so so",happy}|{"so so",happy}|{sad,"so so"}|{}|{}
select enum_first(null::nothing);
--> ERROR 55000
create table diary (id int, m mood, p pair);
--> CREATE TABLE
insert into diary select g, (enum_range(null::mood))[g % 3 + 1], row(g % 4, nullif(g % 2, 0))::pair from generate_series(1, 6000) g;
--> INSERT 0 6000
create index on diary (p, m);
--> CREATE INDEX
select m, count(*), min(p), max(p), pg_typeof(max(p)) from diary group by m order by m desc;
--> [m -, count bigint, min record, max record, pg_typeof regtype]
--> happy|2000|(0.0,)|(3.0,1)|record
--> so so|2000|(0.0,)|(3.0,1)|record
--> sad|2000|(0.0,)|(3.0,1)|record
select p, min(m), max(m), count(*) from diary group by p order by p;
--> [p -, min -, max -, count bigint]
--> (0.0,)|sad|happy|1500
--> (1.0,1)|sad|happy|1500
--> (2.0,)|sad|happy|1500
--> (3.0,1)|sad|happy|1500
select count(*) from diary where p = '(2,)'::pair and m > 'sad';
--> [count bigint]
--> 1000
select count(*) from diary d join (select distinct p from diary) e on d.p = e.p;
--> [count bigint]
--> 6000
select array_agg(d order by id), max(d) from diary d where id < 3;
--> [array_agg -, max record]
--> {"(1,\"so so\",\"(1.0,1)\")","(2,happy,\"(2.0,)\")"}|(2,happy,"(2.0,)")
select * from unnest(array['(1,a)'::pair, null]);
--> [n numeric(4,1), label character varying(5)]
--> 1.0|a
--> NULL|NULL
create schema hidden;
--> CREATE SCHEMA
create domain hidden.small as int check (value < 10);
--> CREATE DOMAIN
select pg_typeof('sad'::mood), pg_typeof('{}'::pair[]), pg_typeof(1::hidden.small), pg_typeof('{1}'::hidden.small[]), pg_typeof(row(1)), pg_typeof(array[row(1)]), pg_typeof('{a}'::varchar(2)[]);
--> [pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype, pg_typeof regtype]
--> mood|pair[]|hidden.small|hidden.small[]|record|record[]|character varying[]
select 'int[]'::regtype, '_text'::regtype, 'mood array'::regtype, 'diary'::regtype, 'timestamp(3) with time zone'::regtype, '{int4,hidden.small}'::regtype[], pg_basetype('hidden.small');
--> [regtype regtype, regtype regtype, regtype regtype, regtype regtype, regtype regtype, regtype regtype[], pg_basetype regtype]
--> integer[]|text[]|mood[]|diary|timestamp with time zone|{integer,hidden.small}|integer
select 'nope'::regtype;
--> ERROR 42704
select 'int, text'::regtype;
--> ERROR 42601
select to_regtype('nope'), to_regtype('double precision'), to_regtypemod('varchar(3)[]'), to_regtypemod('int'), to_regtypemod('nope');
--> [to_regtype regtype, to_regtype regtype, to_regtypemod integer, to_regtypemod integer, to_regtypemod integer]
--> NULL|double precision|7|-1|NULL
select format_type('varchar[]'::regtype, 14), format_type('bpchar[]'::regtype, -1), format_type('bpchar[]'::regtype, null), format_type('hidden.small[]'::regtype, -1), format_type(1, 1);
--> [format_type text, format_type text, format_type text, format_type text, format_type text]
--> character varying(10)[]|bpchar[]|character[]|hidden.small[]|???
select array['diary'::regclass], '{diary}'::regclass[]::text, row('diary'::regclass, 'public'::regnamespace), array_to_string('{diary}'::regclass[], ',');
--> [array regclass[], text text, row record, array_to_string text]
--> {diary}|{diary}|(diary,public)|diary
create function twice(mood, int[]) returns int language sql return 2;
--> CREATE FUNCTION
create function hidden.twice() returns int language sql return 2;
--> CREATE FUNCTION
select 'twice'::regproc, 'hidden.twice'::regproc, 'twice(mood, int4[])'::regprocedure, 'hidden.twice'::regproc::regprocedure, 'now'::regproc, 'abs(int)'::regprocedure::regproc;
--> [regproc regproc, regproc regproc, regprocedure regprocedure, regprocedure regprocedure, regproc regproc, regproc regproc]
--> twice|hidden.twice|twice(mood,integer[])|hidden.twice()|now|pg_catalog.abs
select to_regproc('abs'), to_regproc('nope'), to_regprocedure('abs(text)'), to_regprocedure('abs(numeric(3,1))'), to_regrole('nobody'), current_user::text::regrole::text = current_user, 0::regproc;
--> [to_regproc regproc, to_regproc regproc, to_regprocedure regprocedure, to_regprocedure regprocedure, to_regrole regrole, ?column? boolean, regproc regproc]
--> NULL|NULL|NULL|abs(numeric)|NULL|t|-
select 'abs'::regproc;
--> ERROR 42725
select 'abs'::regprocedure;
--> ERROR 22P02
select 'nobody'::regrole;
--> ERROR 42704
select pg_input_is_valid('1', 'int'), pg_input_is_valid('x', 'int'), pg_input_is_valid('abc', 'varchar(2)'), pg_input_is_valid('{sad}', 'mood[]'), pg_input_is_valid('11', 'hidden.small'), pg_input_is_valid('1', 'hidden.small'), pg_input_is_valid('nope', 'regclass');
--> [pg_input_is_valid boolean, pg_input_is_valid boolean, pg_input_is_valid boolean, pg_input_is_valid boolean, pg_input_is_valid boolean, pg_input_is_valid boolean, pg_input_is_valid boolean]
--> t|f|f|t|f|t|f
select * from pg_input_error_info('1234.5', 'numeric(3,1)');
--> [message text, detail text, hint text, sql_error_code text]
--> numeric field overflow|A field with precision 3, scale 1 must round to an absolute value less than 10^2.|NULL|22003
select * from pg_input_error_info('1', 'int');
--> [message text, detail text, hint text, sql_error_code text]
--> NULL|NULL|NULL|NULL
select pg_input_is_valid('1', 'nope');
--> ERROR 42704
