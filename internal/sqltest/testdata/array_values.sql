select '{1,NULL,3}'::int[], ' { { 1 , 2 } , { 3 , 4 } } '::int[], '[0:1][-2:-1]={{a,b},{c,d}}'::text[], '[2]={1,2}'::int[], '{{},{}}'::int[];
--> [int4 integer[], int4 integer[], text text[], int4 integer[], int4 integer[]]
--> {1,NULL,3}|{{1,2},{3,4}}|[0:1][-2:-1]={{a,b},{c,d}}|{1,2}|{}
select '{"",NULL,"NULL",n\ull,"a b", a b ,"\"","\\","{",","}'::text[];
--> [text text[]]
--> {"",NULL,"NULL","null","a b","a b","\"","\\","{",","}
select '{1.50,NaN,1e30,NULL,-0.001}'::numeric[], '{1.5,-0,Infinity}'::float4[], '{t,f}'::bool[], '{"\\x00ff"}'::bytea[];
--> [numeric numeric[], float4 real[], bool boolean[], bytea bytea[]]
--> {1.50,NaN,1000000000000000000000000000000,NULL,-0.001}|{1.5,-0,Infinity}|{t,f}|{"\\x00ff"}
select '{2020-01-02 03:04:05.678}'::timestamp(1)[], '{"1 day",-2 hours}'::interval[], '{a,bc}'::char(3)[], '{abcd}'::varchar(2)[];
--> [timestamp timestamp(1) without time zone[], interval interval[], bpchar character(3)[], varchar character varying(2)[]]
--> {"2020-01-02 03:04:05.7"}|{"1 day",-02:00:00}|{"a  ","bc "}|{ab}
select '{{1},2}'::int[];
--> ERROR 22P02
select '{1,{2}}'::int[];
--> ERROR 22P02
select '{{1},{2,3}}'::int[];
--> ERROR 22P02
select '{{1},{}}'::int[];
--> ERROR 22P02
select '[1:2]={1}'::int[];
--> ERROR 22P02
select '[1:1]={{1}}'::int[];
--> ERROR 22P02
select '[2:1]={1}'::int[];
--> ERROR 2202E
select '[1:2]{1}'::int[];
--> ERROR 22P02
select '{1,}'::int[];
--> ERROR 22P02
select '{1}x'::int[];
--> ERROR 22P02
select '{"1"2}'::int[];
--> ERROR 22P02
select '{1'::int[];
--> ERROR 22P02
select '{"1\'::int[];
--> ERROR 22P02
select ''::int[];
--> ERROR 22P02
select '{x}'::int[];
--> ERROR 22P02
select '{{{{{{{1}}}}}}}'::int[];
--> ERROR 54000
select '[2147483647:2147483647]={1}'::int[];
--> ERROR 54000
select '1 2 3'::int2vector, ('1 2 3'::int2vector)[0], '1 2'::oidvector::oid[], array_lower('4'::int2vector, 1), 2 = any('1 2'::int2vector);
--> [int2vector int2vector, int2vector smallint, oid oid[], array_lower integer, ?column? boolean]
--> 1 2 3|1|[0:1]={1,2}|0|t
select '[3:4]={1.5,NULL}'::numeric[]::int[], '{1,2}'::int[]::text[], '{1,2}'::text[]::int8[], '{1.256}'::numeric[]::numeric(4,2)[], '{1}'::int[]::text;
--> [int4 integer[], text text[], int8 bigint[], numeric numeric(4,2)[], text text]
--> [3:4]={2,NULL}|{1,2}|{1,2}|{1.26}|{1}
select '{1}'::int[]::date[];
--> ERROR 42846
select '{70000}'::int[]::int2[];
--> ERROR 22003
select '{1}'::int[]::int;
--> ERROR 42846
select cardinality(array(select generate_series(1, 5000))::text[]::numeric[]), (array(select generate_series(1, 5000))::text[])[4999];
--> [cardinality integer, array text]
--> 5000|4999
select '{1,2}'::int[] < '{1,2,0}', '{1,NULL}'::int[] > '{1,9}', '{NULL}'::int[] = '{NULL}', '[0:0]={1}'::int[] < '{1}', '{{1,2}}'::int[] > '{1,2}', '{1.0}'::numeric[] = '{1.00}';
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> t|t|t|t|t|t
select '{1}'::int[] = '{1}'::int8[];
--> ERROR 42883
select '{1}'::json[] = '{1}'::json[];
--> ERROR 42883
select greatest('{1,2}'::int[], '{2}', null), least('{b}'::text[], '{a,z}');
--> [greatest integer[], least text[]]
--> {2}|{a,z}
select '{1,2,3}'::int[] @> '{3,1,1}', '{1,NULL}'::int[] @> '{NULL}', '{}'::int[] <@ '{}', '{1,2}'::int[] && '{NULL,2}', '{1}'::int[] && '{}', '{{1,2},{3,4}}'::int[] @> '{4}';
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> t|f|t|t|f|t
select a @> b, a <@ b, a && b from (select array(select g::numeric from generate_series(1, 200) g) a, array(select g * 1.0 from generate_series(50, 99) g) b) s;
--> [?column? boolean, ?column? boolean, ?column? boolean]
--> t|f|t
select array[1] || 2, 0 || array[1], array[1] || array[2.5], null::int[] || 1, array[1] || null, null::int[] || null::int[], array['a'] || 'b'::text, array[1] || '{2}', 'a' || 1;
--> [?column? integer[], ?column? integer[], ?column? numeric[], ?column? integer[], ?column? integer[], ?column? integer[], ?column? text[], ?column? integer[], ?column? text]
--> {1,2}|{0,1}|{1,2.5}|{1}|{1}|NULL|{a,b}|{1,2}|a1
select array_prepend(1, '[5:6]={1,2}'), array_append('[5:6]={1,2}', 3), array_cat('{{1,2}}', array[3, 4]), array_cat(array[3, 4], '{{1,2}}'), '[0:0]={1}'::int[] || '[7:7]={2}'::int[];
--> [array_prepend integer[], array_append integer[], array_cat integer[], array_cat integer[], ?column? integer[]]
--> [5:7]={1,1,2}|[5:7]={1,2,3}|{{1,2},{3,4}}|{{3,4},{1,2}}|[0:1]={1,2}
select array_append('{{1}}', 1);
--> ERROR 22000
select '{{1}}'::int[] || '{{1,2}}'::int[];
--> ERROR 2202E
select '{{{1}}}'::int[] || '{1}'::int[];
--> ERROR 2202E
select array_dims(a), array_ndims(a), cardinality(a), array_length(a, 2), array_lower(a, 1), array_upper(a, 1), array_length(a, 0)
  from (values ('{}'::int[]), ('[0:1][1:3]={{1,2,3},{4,5,6}}'), (null)) v(a);
--> [array_dims text, array_ndims integer, cardinality integer, array_length integer, array_lower integer, array_upper integer, array_length integer]
--> NULL|NULL|0|NULL|NULL|NULL|NULL
--> [0:1][1:3]|2|6|3|0|1|NULL
--> NULL|NULL|NULL|NULL|NULL|NULL|NULL
select array_fill(7, '{2,2}'), array_fill(null::text, '{2}', '{0}'), array_fill(1, '{}'), array_fill(1, '{0}'), array_fill(1.50, '{1}');
--> [array_fill integer[], array_fill text[], array_fill integer[], array_fill integer[], array_fill numeric[]]
--> {{7,7},{7,7}}|[0:1]={NULL,NULL}|{}|{}|{1.50}
select array_fill(1, null);
--> ERROR 22004
select array_fill(1, '{1}', '{1,2}');
--> ERROR 2202E
select array_fill(1, '{-1}');
--> ERROR 54000
select array_fill('a', '{1}');
--> ERROR 42804
select array_position('{a,b,NULL,b}', 'b'), array_position('{a,b,NULL,b}'::text[], null), array_position('[0:2]={1,2,1}', 1, 1), array_position('{1}', 2), array_position(null, 1);
--> [array_position integer, array_position integer, array_position integer, array_position integer, array_position integer]
--> 2|3|2|NULL|NULL
select array_positions('{1,2,1}', 1), array_positions('{}', 1), array_positions(null, 1), array_remove('{1,NULL,1,2}', 1), array_remove('{1,NULL}'::int[], null), array_remove('{1}', 1);
--> [array_positions integer[], array_positions integer[], array_positions integer[], array_remove integer[], array_remove integer[], array_remove integer[]]
--> {1,3}|{}|NULL|{NULL,2}|{1}|{}
select array_replace('{{1,2},{NULL,1}}', 1, 9), array_replace('{1,NULL}', null, 0), array_replace('{1}', 1, null), array_replace(array[1], 1, 2.5);
--> [array_replace integer[], array_replace integer[], array_replace integer[], array_replace numeric[]]
--> {{9,2},{NULL,9}}|{1,0}|{NULL}|{2.5}
select array_position('{{1}}', 1);
--> ERROR 0A000
select array_remove('{{1}}', 1);
--> ERROR 0A000
select array_sort('{3,NULL,1}'::int[]), array_sort('{3,NULL,1}'::int[], true), array_sort('{3,NULL,1}'::int[], descending => true, nulls_first => false), array_sort('{{2,1},{1,NULL},{1,5}}'::int[], true, false);
--> [array_sort integer[], array_sort integer[], array_sort integer[], array_sort integer[]]
--> {1,3,NULL}|{NULL,3,1}|{3,1,NULL}|{{2,1},{1,NULL},{1,5}}
select array_reverse('[3:5]={1,2,3}'::int[]), array_reverse('{{1,2},{3,4}}'::int[]), trim_array('[3:5]={1,2,3}'::int[], 1), trim_array('{}'::int[], 0), trim_array('{{1},{2}}'::int[], 2);
--> [array_reverse integer[], array_reverse integer[], trim_array integer[], trim_array integer[], trim_array integer[]]
--> [3:5]={3,2,1}|{{3,4},{1,2}}|{1,2}|{}|{}
select array_sort(array_shuffle('{1,2,3}'::int[])), array_dims(array_sample('[3:5][2:2]={{1},{2},{3}}'::int[], 2)), array_sample('{1}'::int[], 0);
--> [array_sort integer[], array_dims text, array_sample integer[]]
--> {1,2,3}|[1:2][2:2]|{}
select trim_array('{1}'::int[], 2);
--> ERROR 2202E
select array_sample('{1}'::int[], 2);
--> ERROR 22023
select array_sort('{1,2}'::json[]);
--> ERROR 0A000
select array_to_string('{1,NULL,3}'::int[], ','), array_to_string('{{1,NULL},{3,4}}'::int[], '', '*'), array_to_string('{}'::int[], ','), array_to_string('{t}'::bool[], null), array_to_string('{t,NULL}'::bool[], ',', null);
--> [array_to_string text, array_to_string text, array_to_string text, array_to_string text, array_to_string text]
--> 1,3|1*34||NULL|t
select string_to_array('a,,b', ','), string_to_array('aé', null), string_to_array('ab', ''), string_to_array('', ','), string_to_array('a,b', ',', 'b'), string_to_array(null, ',');
--> [string_to_array text[], string_to_array text[], string_to_array text[], string_to_array text[], string_to_array text[], string_to_array text[]]
--> {a,"",b}|{a,é}|{ab}|{}|{a,NULL}|NULL
select unnest('{{1.5,NULL},{3,1e30}}'::numeric[]), generate_subscripts('[0:2]={a,b,c}'::text[], 1, true), generate_subscripts('{1}'::int[], 2);
--> [unnest numeric, generate_subscripts integer, generate_subscripts integer]
--> 1.5|2|NULL
--> NULL|1|NULL
--> 3|0|NULL
--> 1000000000000000000000000000000|NULL|NULL
select width_bucket(5, '{1,5,9}'), width_bucket(0.5, array[1, 2]), width_bucket('z'::text, '{a,m}'), width_bucket(1, '{}');
--> [width_bucket integer, width_bucket integer, width_bucket integer, width_bucket integer]
--> 2|0|2|0
select width_bucket(1, '{1,NULL}');
--> ERROR 22004
select parse_ident('"A b".Cd . e$1'), parse_ident('f(int)', false), parse_ident('a.b c', strict => false);
--> [parse_ident text[], parse_ident text[], parse_ident text[]]
--> {"A b",cd,e$1}|{f}|{a,b}
select parse_ident('a.');
--> ERROR 22023
select parse_ident('a b');
--> ERROR 22023
select parse_ident('""');
--> ERROR 22023
select array_agg(x order by x desc), array_agg(distinct x), array_agg(x) filter (where false), array_agg(array[x, 1] order by x) from (values (2), (null), (1), (2)) v(x);
--> [array_agg integer[], array_agg integer[], array_agg integer[], array_agg integer[]]
--> {NULL,2,2,1}|{1,2,NULL}|NULL|{{1,1},{2,1},{2,1},{NULL,1}}
select array_agg(x) over (order by x rows 1 preceding) from generate_series(1, 3) x;
--> [array_agg integer[]]
--> {1}
--> {1,2}
--> {2,3}
select array_agg(x) from (values ('{1}'::int[]), (null)) v(x);
--> ERROR 22004
select array_agg(x) from (values ('{}'::int[])) v(x);
--> ERROR 2202E
select array_agg(x) from (values ('{1}'::int[]), ('{1,2}')) v(x);
--> ERROR 2202E
select num_nulls(variadic array[1, null]), concat_ws('-', variadic array['a', null, 'b']), format('%s %s', variadic array[1, 2]), concat(array[1], row(2, 'a'));
--> [num_nulls integer, concat_ws text, format text, concat text]
--> 1|a-b|1 2|{1}(2,a)
create table tagged (id int primary key, tags varchar(3)[], amounts numeric(6,1)[]);
--> CREATE TABLE
insert into tagged select g, array[(g % 5)::text, nullif((g % 3)::text, '0')], array[g % 7 / 2.0] from generate_series(1, 6000) g;
--> INSERT 0 6000
insert into tagged values (0, '{long}', null);
--> ERROR 22001
insert into tagged values (0, array['long'], null);
--> ERROR 22001
create index on tagged (tags desc, amounts);
--> CREATE INDEX
select count(*) from tagged where tags = '{1,NULL}' and amounts > '{1}';
--> [count bigint]
--> 229
select tags, count(*), min(amounts), max(amounts) from tagged group by 1 order by 1 desc limit 4;
--> [tags character varying(3)[], count bigint, min numeric[], max numeric[]]
--> {4,NULL}|400|{0.0}|{3.0}
--> {4,2}|400|{0.0}|{3.0}
--> {4,1}|400|{0.0}|{3.0}
--> {3,NULL}|400|{0.0}|{3.0}
select count(*) from tagged a join (values ('{0.50}'::numeric[]), ('{3}')) v(amounts) using (amounts);
--> [count bigint]
--> 1715
select count(distinct amounts), any_value(tags) is not null from tagged;
--> [count bigint, ?column? boolean]
--> 7|t
create table lists (a numeric[] unique, b text[]);
--> CREATE TABLE
insert into lists values ('{1.0}', array(select md5(g::text) from generate_series(1, 5000) g));
--> INSERT 0 1
insert into lists values ('{1.00}', null);
--> ERROR 23505
select a, cardinality(b), b[5000], b @> array[md5('7')] from lists where a = '{1}';
--> [a numeric[], cardinality integer, b text, ?column? boolean]
--> {1.0}|5000|a35fe7f7fe8217b4369a0af4244d1fca|t
copy lists from stdin;
{2,NULL}	{"a\\\\b","c\td"}
\.
--> COPY 1
copy (select * from lists where a > '{1}') to stdout with (format csv);
--> "{2,NULL}","{""a\\b"",""c	d""}"
--> COPY 1
select array[row(1, 2)] || row(3, 'a'::text, 5), array[row(1)] || array[row('a'::text)], array_prepend(row(true), array[row(1, 2), row('a'::text)]);
--> [?column? record[], ?column? record[], array_prepend record[]]
--> {"(1,2)","(3,a,5)"}|{(1),(a)}|{(t),"(1,2)",(a)}
select array[row(1, 2)] || row(3, 4), array_position(array[row(1, 2)], row(1, 2)), array_to_string(array[row(1, 2)], ';'), array_fill(row(1), '{2}');
--> [?column? record[], array_position integer, array_to_string text, array_fill record[]]
--> {"(1,2)","(3,4)"}|1|(1,2)|{(1),(1)}
select array['a'::varchar] || 'b'::text, array['a  '::char(3)]::text[], array[true]::text[], '{10:00:00.6}'::time(0)[], '{"{\"a\": 1}"}'::jsonb[] = array['{"a":1.0}'::jsonb];
--> [?column? character varying[], array text[], array text[], time time(0) without time zone[], ?column? boolean]
--> {a,b}|{a}|{true}|{10:00:01}|t
select array['a'::varchar] @> array['a'];
--> ERROR 42883
select array[1] || 'a'::text;
--> ERROR 42883
