\format json
select 9223372036854775807 as big, 123456789012345678901234567890.000000000000000000010 as exact, 1e100::float8 as float,
  'NaN'::numeric as nan, '-Infinity'::float4 as infinite, true as yes, false as no, null::int as nothing, '' as empty;
select E'"\\\n\t\001\177é' as text, '\x00ff'::bytea as bytes, date '2024-02-29' as day, row(1, 'a b') as record;
select E'{"a":\n [1.10, 1e400], "a": null}'::json as json, '{"b": "x y"}'::jsonb as jsonb, 'null'::jsonb as json_null;
select array[[1, 2], [null, 4]] as matrix, array['NULL', null, '', 'a,"b"\{'] as texts, '[0:1]={t,f}'::bool[] as bounds,
  '{}'::int[] as none, array['{"a": [1]}'::jsonb, null] as documents, array['NaN'::float8, 0.5] as floats;
select 1 as a, 2 as a, 3 as a_2, 4, 5;
select 1 where false;
select from generate_series(1, 2);
begin;
create type mood as enum ('ok', 'so so');
create domain amount as numeric;
select m, array[m, null] as moods, array[1.50::amount] as amounts from unnest(enum_range(null::mood)) m;
rollback;
\format jsonl
select n, n % 2 = 0 as even from generate_series(1, 2) n;
select 1 where false;
\format csv
select null as a, '' as b, 'x,y' as c;
\format unaligned
select null as a, '' as b, 'x,y' as c;
\format aligned
select E'\033[2J\u009b\u202e\r' as controls, E'a\tb\nlonger than 8\tc' as tabs, '👩‍👩‍👧' as family, E'e\u0301' as accent, 1 as n;
\x
select E'two\nlines' as "two
names", null as b;
select E'a string that is '
'continued\';' as c;
