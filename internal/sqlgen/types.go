package sqlgen

import "strings"

// kind is a type, with the ways to write a value of it.
type kind struct {
	name, sql string
	// exact is set if equal values print alike, so that it does not matter which of them
	// a grouping or a sort keeps. Otherwise canonical, if any, makes them so.
	exact     bool
	canonical string
	// unordered is set if it has no comparisons.
	unordered bool
	// declared has other types that its columns may have.
	declared, literals []string
	// In a form, {name} stands for an expression of that kind, {a|b} for one of some
	// words, and {T} for one kind throughout. Those in safe never fail.
	safe, risky []string
}

func list(s string) []string {
	items := strings.Split(s, ";;")
	for i, item := range items {
		items[i] = strings.Join(strings.Fields(item), " ")
	}
	return items
}

// anyKind has the forms that suit every kind.
var anyKind = list(`CASE WHEN {bool} THEN {T} ELSE {T} END ;; CASE {small} WHEN 1 THEN {T} WHEN 2 THEN {T} END ;; coalesce({T}, {T}) ;; nullif({T}, {T})`)

var kinds = []*kind{
	{
		name: "small", sql: "int", exact: true, declared: list("smallint ;; modest"), literals: list("0 ;; 1 ;; 2 ;; 3 ;; 4 ;; 5 ;; -1 ;; -2"),
		safe: list(`({int} % 6) ;; (({small} {+|-|*} {small}) % 7) ;; (length({text}) % 5) ;; ({bool})::int ;; (cardinality({ints}) % 9) ;;
			num_nulls({int}, {text}) ;; array_position({ints}, {small}) ;; (strpos({text}, {text}) % 9) ;; family({inet})`),
	},
	{
		name: "int", sql: "int", exact: true, literals: list("0 ;; 1 ;; 2 ;; 3 ;; 7 ;; -5 ;; 100 ;; 32768 ;; 2147483647 ;; -2147483648"),
		safe: list(`{small} ;; ({int} / {2|3|1000}) ;; ({int} {&|#} {int}) ;; ({small} * 1000 + {small}) ;; ({ints})[{small}] ;; ({pair}).a ;; ascii({text}) ;;
			octet_length({bytea}) ;; length({char}) ;; masklen({inet}) ;; ({int} >> 3) ;; {greatest|least}({int}, {int}) ;; array_length({ints}, 1) ;; clamp({int}) ;;
			clamp({int}, high => {small}) ;; safe_int({text}) ;; regexp_count({text}, '[a-c]') ;; (ROW({int} * 1, 1)).f1 ;; strpos({citext}, {citext})`),
		risky: list(`({int} {+|-|*|/|%} {int}) ;; ({big})::int ;; ({num})::int ;; ({float})::int ;; ({text})::int ;; abs({int}) ;; (- {int}) ;; ({date} - {date}) ;;
			({int})::smallint::int ;; {gcd|lcm}({int}, {int}) ;; ({jsonb})::int ;; jsonb_array_length({jsonb}) ;; ({int})::positive::int ;; get_byte({bytea}, {small}) ;;
			width_bucket({num}, 0, 10, {small})`),
	},
	{
		name: "big", sql: "bigint", exact: true, literals: list("0 ;; 1 ;; 2 ;; 3 ;; -7 ;; 4294967296 ;; 9223372036854775807 ;; -9223372036854775808"),
		safe:  list(`({int})::bigint ;; (({int})::bigint {+|-|*} {int}) ;; ({big} {/|%} {3|1000}) ;; ({big} & {int}) ;; {coalesce|greatest|least}({small}, {big})`),
		risky: list(`({big} {+|-|*|/|%} {big}) ;; ({num})::bigint ;; ({float})::bigint ;; ({big} << {small})`),
	},
	{
		name: "num", sql: "numeric", canonical: "trim_scale(%s)", declared: list("amount"),
		literals: list(`0 ;; 1 ;; 1.0 ;; 2.50 ;; -0.5 ;; 3.14159 ;; 0.000001 ;; 99999.99 ;; 9223372036854775808 ;; 123456789012345678901234567890.123456789 ;; 1e-20 ;;
			NaN ;; Infinity ;; -Infinity`),
		safe: list(`({num} {+|-|*} {num}) ;; ({int})::numeric ;; ({big} * 1.5) ;; ({num} {/|%} {3|0.7|1000}) ;; {round|trunc}({num}, {small}) ;; {abs|ceil|floor|sign}({num}) ;;
			(- {num}) ;; ({small})::numeric(8,2) ;; extract({year|epoch} FROM {ts}) ;; extract({hour|second|epoch} FROM {time}) ;; extract({day|month|epoch} FROM {span}) ;;
			extract({dow|doy|week|quarter|isoyear} FROM {date}) ;; {price} ;; ({price} {+|-|*} {price}) ;; ({price} * (1 - {price}) * {big}) ;; (ROW(1, {num} * 1)).f2 ;;
			coalesce({int}, {price}, {num}) ;; CASE WHEN {bool} THEN {big} ELSE {num} END ;; ({big} + {num})`),
		risky: list(`({num} {/|%} {num}) ;; ({num})::numeric({5,2|20,10|3,-1}) ;; div({num}, {num}) ;; sqrt({num}) ;; ({float})::numeric ;; power({num}, {small}) ;;
			({text})::numeric ;; to_number({text}, '99D99')`),
	},
	{
		name: "price", sql: "numeric(18,2)", canonical: "trim_scale(%s)", literals: list("0 ;; 1 ;; 2.5 ;; -0.01 ;; 19.99 ;; 9999999999999999.99 ;; -9999999999999999.99"),
		safe: list("({int} / 7.0)::numeric(18,2) ;; (- {price})"),
	},
	{name: "real", sql: "real", canonical: "(%s + 0::real)", literals: list("0 ;; -0 ;; 1 ;; 0.1 ;; 16777217 ;; 3e38 ;; NaN ;; -Infinity"), safe: list("({int})::real ;; abs({real})")},
	{
		name: "float", sql: "float8", canonical: "(%s + 0)", literals: list("0 ;; -0 ;; 1 ;; 2.5 ;; -0.1 ;; 1e308 ;; 5e-324 ;; 1e15 ;; NaN ;; Infinity ;; -Infinity"),
		safe: list(`({int})::float8 ;; ({big})::float8 ;; ({float} {+|-} {small}) ;; {abs|ceil|floor|round|trunc|sign}({float}) ;; (- {float}) ;; sqrt(abs({float})) ;;
			({real})::float8 ;; coalesce({int}, {real}, {float})`),
		risky: list(`({float} {+|-|*|/} {float}) ;; ({num})::float8 ;; ({float})::real::float8 ;; sqrt({float})`),
	},
	{
		name: "text", sql: "text", exact: true, declared: list("varchar(30) ;; label"),
		literals: list(`a ;; b ;; ab ;; abc ;; B ;; ;; a b ;; 12 ;; 1.5 ;; é€😀 ;; it''s ;; a,b,c ;; 50% ;; x"y ;; NULL ;; 2024-02-29`),
		safe: list(`({text} || {text}) ;; {upper|lower|initcap|reverse|md5|btrim|quote_ident|quote_literal}({text}) ;; {left|right|repeat}({text}, {small}) ;;
			substr({text}, {small}) ;; {replace|translate}({text}, {text}, {text}) ;; {lpad|rpad}({text}, {small}, {text}) ;; split_part({text}, ',', {1|2|-1}) ;; ({T})::text ;;
			concat({T}, {bool}) ;; concat_ws('-', {T}, {int}) ;; format('%s:%L', {T}, {text}) ;; ({jsonb} ->> {text}) ;; ({jsonb} ->> {small}) ;; ({jsonb} #>> {texts}) ;;
			jsonb_typeof({jsonb}) ;; to_json({T})::text ;; array_to_string({ints}, ',', '*') ;; ({texts})[{small}] ;; ({pair}).b ;; encode({bytea}, '{hex|base64|escape}') ;;
			regexp_replace({text}, '{[ab]+|(.)\1|^.|\d$}', '<\&>', '{g|i}') ;; substring({text} FROM '{[a-z]+|(\d)\.}') ;; {host|abbrev|text}({inet}) ;; to_hex({int}) ;;
			to_char({ts}, '{YYYY-MM-DD HH24:MI|FMDay, DDth Mon|IYYY-IW|HH12:MI:SS.MS AM}') ;; to_char({small} * 1.25, '{990.00|FM0.99|S9G999|999PR}') ;; pg_typeof({T})::text ;;
			describe({int}, {text}) ;; ({json})::text ;; ({json} ->> {text}) ;; ({json} #>> {texts}) ;; json_typeof({json})`),
		risky: list(`substr({text}, {small}, {small}) ;; chr({int}) ;; ({text})::varchar(2)::text ;; split_part({text}, {text}, {small}) ;; convert_from({bytea}, 'UTF8') ;;
			overlay({text} PLACING {text} FROM {small}) ;; to_char({num}, '9999.99')`),
	},
	{name: "char", sql: "char(4)", canonical: "(%s)::char(6)", literals: list("a ;; ab ;; abcd ;; ;; é"), safe: list("({text})::char(3) ;; ({char})::char(2)")},
	{
		// Its collation is the only one that columns have, so that none conflict.
		name: "word", sql: "word", exact: true, literals: list("a ;; A ;; ä ;; ab ;; B ;; b ;; ;; z ;; Öl ;; a b ;; 12 ;; ß"),
		safe: list("({text})::word ;; {upper|lower}({word})::word ;; ({word} || {text})::word ;; {greatest|least}({word}, {word})"),
	},
	{
		name: "citext", sql: "citext", canonical: "lower((%s)::text)::citext", literals: list("a ;; A ;; ab ;; aB ;; B ;; b ;; ;; é ;; _"),
		safe: list("({text})::citext"),
	},
	{
		name: "bool", sql: "boolean", exact: true, literals: list("true ;; false"),
		safe: list(`({T} {=|<>|<|<=|>|>=} {T}) ;; ({T} {=|<>|<|>=} {T}) ;; ({small} {=|<|>} {small}) ;; ({int} {=|<|>=} {big}) ;; ({int} {=|<|>} {num}) ;; ({date} {=|<|>=} {ts}) ;;
			({T} IS {NULL|NOT NULL}) ;; ({T} IS {|NOT} DISTINCT FROM {T}) ;; ({bool} {AND|OR} {bool}) ;; ({bool} OR {bool}) ;; (NOT {bool}) ;; ({bool} IS {NOT TRUE|FALSE|UNKNOWN}) ;;
			({T} {|NOT} IN ({T}, {T}, {T})) ;; ({T} {|NOT} BETWEEN {|SYMMETRIC} {T} AND {T}) ;; ({text} {LIKE|ILIKE|NOT LIKE} '{a%|%b%|_|%\%|a_c}') ;; ({char} LIKE 'a%') ;;
			({text} {~|~*|!~} '{^a|b$|\d+|[[:alpha:]][[:alpha:]]}') ;; ({small} {=|<>|<} {ANY|ALL} ({ints})) ;; ({ints} {@>|<@|&&} {ints}) ;; ({jsonb} {@>|<@} {jsonb}) ;;
			({jsonb} ? {text}) ;; ({jsonb} ?& {texts}) ;; ({inet} {<<|>>=|&&} {inet}) ;; (({small}, {text}) {=|<|>=|<>} ({small}, {text})) ;; ({char} = {text}) ;;
			starts_with({text}, {text}) ;; ({text} IS JSON) ;; isfinite({ts}) ;; ({citext} {LIKE|~} '{a|A%|b}') ;; ({small} = ANY (ARRAY[{small}, 2])) ;;
			({real} {=|<} {float}) ;; ({price} {=|<|>=} {num}) ;; ({ts} {=|<} {tstz}) ;; ({tstz} {=|<=|>} {date}) ;;
			({int} {|NOT} IN ({big}, 1.0, {small})) ;; ({text} {=|<>} {ANY|ALL} ({texts})) ;; ({int} = ANY ({ints})) ;;
			({int} {= ANY|<> ALL} (ARRAY[0, 2, 3, 5, 7, 8, 9, 11, 100, {1|NULL}])) ;; ({char} {<|>=} {char}) ;;
			({word} {<|>=|=} {text}) ;; ({word} COLLATE "{C|sv-x-icu|en-US-x-icu}" {<|>=} {word}) ;; (({T}, {small}) IS {|NOT} NULL) ;; (({date}, {date}) OVERLAPS ({date}, {date}))`),
		risky: list(`({text})::boolean ;; ({text} ~ {text}) ;; ({text} SIMILAR TO {text})`),
	},
	{
		name: "date", sql: "date", exact: true, literals: list("2024-02-29 ;; 2024-03-01 ;; 1999-12-31 ;; 2000-01-01 ;; 0044-03-15 BC ;; 9999-12-31 ;; infinity ;; -infinity"),
		safe:  list(`({date} {+|-} {small}) ;; ({ts})::date ;; ({tstz})::date`),
		risky: list(`({date} + {int}) ;; make_date(2023, {small}, {int}) ;; ({text})::date ;; to_date({text}, 'YYYY-MM-DD')`),
	},
	{
		name: "ts", sql: "timestamp", exact: true, declared: list("timestamp(2)"),
		literals: list("2024-02-29 12:30:45.678 ;; 2024-03-10 02:30 ;; 2024-11-03 01:30 ;; 1999-12-31 23:59:59.999999 ;; 2000-01-01 ;; 1900-06-15 06:00 ;; infinity ;; -infinity"),
		safe: list(`({ts} {+|-} {span}) ;; ({date} + {time}) ;; ({date})::timestamp ;; date_trunc('{hour|day|week|month|quarter|year}', {ts}) ;; ({ts})::timestamp(0) ;;
			({tstz} AT TIME ZONE '{UTC|America/New_York|Asia/Kolkata}') ;; date_bin('15 minutes', {ts}, '2001-01-01') ;; {coalesce|greatest}({date}, {ts})`),
	},
	{
		name: "tstz", sql: "timestamptz", exact: true, literals: list("2024-03-10 07:00+00 ;; 2024-11-03 05:30+00 ;; 1970-01-01 00:00-08 ;; 2038-01-19 03:14:08+05:30 ;; infinity"),
		safe:  list(`({tstz} {+|-} {span}) ;; ({ts} AT TIME ZONE '{Europe/Berlin|America/New_York}') ;; to_timestamp({int}) ;; date_trunc('day', {tstz}, 'Asia/Tokyo')`),
		risky: list("to_timestamp({float})"),
	},
	{
		name: "span", sql: "interval", literals: list("0 ;; 1 day ;; 24 hours ;; 1 mon ;; 30 days ;; -1 year 2 mons ;; 1 day -01:00:00.5 ;; 36:00:00"),
		safe:  list(`({span} {+|-} {span}) ;; ({span} * {small}) ;; ({span} / {2|7}) ;; {justify_days|justify_hours|justify_interval}({span}) ;; ({time} - {time}) ;; make_interval(days => {small})`),
		risky: list(`({ts} - {ts}) ;; age({ts}, {ts}) ;; ({span} * {float})`),
	},
	{
		name: "time", sql: "time", exact: true, literals: list("00:00 ;; 12:00 ;; 23:59:59.999999 ;; 24:00 ;; 06:15:30.5"),
		safe: list("({time} {+|-} {span}) ;; ({ts})::time ;; ({time})::time(0)"), risky: list("make_time({small}, {int}, {float})"),
	},
	{
		name: "timetz", sql: "timetz", exact: true, literals: list("00:00+00 ;; 12:00+02 ;; 10:00+00 ;; 23:59:59.5-11:30 ;; 24:00+14"),
		safe: list("({timetz} {+|-} {span}) ;; ({tstz})::timetz ;; ({time})::timetz ;; ({timetz} AT TIME ZONE 'UTC') ;; ({timetz})::timetz(0)"),
	},
	{
		name: "uuid", sql: "uuid", exact: true, safe: list("md5({text})::uuid"), risky: list("({text})::uuid"),
		literals: list("00000000-0000-0000-0000-000000000000 ;; ffffffff-ffff-ffff-ffff-ffffffffffff ;; 0190b6e2-7c3a-7def-8123-456789abcdef"),
	},
	{
		name: "bytea", sql: "bytea", exact: true, literals: list(`\x ;; \x00 ;; \x0000 ;; \xff00 ;; abc`),
		safe: list("({bytea} || {bytea}) ;; convert_to({text}, 'UTF8') ;; sha256({bytea}) ;; substr({bytea}, {small})"), risky: list("decode({text}, 'hex')"),
	},
	{
		name: "inet", sql: "inet", exact: true, literals: list("10.0.0.1 ;; 10.0.0.0/8 ;; 10.1.2.3/16 ;; 255.255.255.255 ;; ::1 ;; 2001:db8::/32"),
		safe: list("{broadcast|netmask}({inet}) ;; network({inet})::inet ;; set_masklen({inet}, {8|24})"), risky: list("({inet} + {big}) ;; ({inet} & {inet})"),
	},
	{
		name: "jsonb", sql: "jsonb",
		literals: list(`null ;; 1 ;; 1.50 ;; "a" ;; true ;; [] ;; {} ;; [1, "a", null] ;; {"a": 1, "b": [2, 3]} ;; {"a": {"b": null}, "ab": "x"} ;; [[1], {"a": 1}]`),
		safe: list(`({jsonb} -> {text}) ;; ({jsonb} -> {small}) ;; ({jsonb} #> {texts}) ;; ({jsonb} || {jsonb}) ;; to_jsonb({T}) ;; jsonb_build_array({T}, {int}) ;;
			jsonb_build_object('a', {T}, 'k', {text}) ;; jsonb_strip_nulls({jsonb}) ;; ({jsonb})[{text}] ;; ({json})::jsonb`),
		risky: list(`({jsonb} - {text}) ;; ({jsonb} - {small}) ;; ({jsonb} #- {texts}) ;; {jsonb_set|jsonb_insert}({jsonb}, {texts}, {jsonb}) ;; ({text})::jsonb`),
	},
	{
		name: "json", sql: "json", unordered: true,
		literals: list(`null ;; 1e2 ;; "a\u00e9" ;; [ ] ;; [1,"a" , null] ;; {"b":1, "a": [2,3], "b": 2} ;; {"a": {"b": null}}`),
		safe: list(`({json} -> {text}) ;; ({json} -> {small}) ;; ({json} #> {texts}) ;; to_json({T}) ;; ({jsonb})::json ;; json_build_array({T}, {json}) ;;
			json_build_object('a', {T}, 'a', {json}) ;; json_strip_nulls({json}) ;; row_to_json(ROW({T}, {json})) ;; array_to_json({ints})`),
		risky: list("({text})::json ;; json_object({texts})"),
	},
	{
		name: "ints", sql: "int[]", exact: true, declared: list("counts"), literals: list("{} ;; {1} ;; {1,2,3} ;; {3,NULL,1} ;; {2,2} ;; [0:1]={4,5}"),
		safe: list(`ARRAY[{small}, {int}] ;; ({ints} || {int}) ;; ({ints} || {ints}) ;; ({ints})[{small}:{small}] ;; array_remove({ints}, {small}) ;;
			array_replace({ints}, {small}, {int}) ;; {array_sort|array_reverse}({ints}) ;; array_positions({ints}, {small})`),
		risky: list("({texts})::int[] ;; trim_array({ints}, {small})"),
	},
	{
		name: "texts", sql: "text[]", exact: true, literals: list(`{} ;; {a} ;; {a,b} ;; {b,0} ;; {"",NULL,"x y"}`),
		safe: list(`ARRAY[{text}, {text}] ;; string_to_array({text}, {text}) ;; ({ints})::text[] ;; regexp_split_to_array({text}, '[, ]') ;; regexp_match({text}, '(a)(b)?')`),
	},
	{name: "mood", sql: "mood", exact: true, literals: list("sad ;; calm ;; glad"), safe: list("enum_{first|last}({mood})"), risky: list("({text})::mood")},
	{name: "pair", sql: "pair", exact: true, literals: list(`(1,a) ;; (1,) ;; (,) ;; (2,"x y")`), safe: list("ROW({small}, {text})::pair")},
}

// preamble makes the types and functions that the forms use.
var preamble = list(`CREATE TYPE mood AS ENUM ('sad', 'glad') ;; ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad' ;; CREATE TYPE pair AS (a int, b text) ;;
	CREATE DOMAIN positive AS int CHECK (VALUE > 0) ;; CREATE DOMAIN modest AS int CHECK (abs(VALUE) < 100) ;; CREATE DOMAIN amount AS numeric ;;
	CREATE DOMAIN label AS text CHECK (VALUE <> 'never') ;; CREATE DOMAIN counts AS int[] ;; CREATE EXTENSION citext ;;
	CREATE DOMAIN word AS text COLLATE "de-x-icu" ;;
	CREATE FUNCTION clamp(n int, low int DEFAULT -3, high int DEFAULT 3) RETURNS int LANGUAGE sql IMMUTABLE RETURN least(greatest(n, low), high) ;;
	CREATE FUNCTION safe_int(s text) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN s::int; EXCEPTION WHEN data_exception THEN RETURN -1; END $$ ;;
	CREATE FUNCTION describe(n int, s text) RETURNS text LANGUAGE plpgsql STABLE AS $$ DECLARE r text := ''; BEGIN
		FOR i IN 1..least(coalesce(n, 0), 3) LOOP CONTINUE WHEN i = 2; r := r || i || s; END LOOP; RETURN r; END $$ ;;
	CREATE FUNCTION countdown(n int) RETURNS TABLE (k int, label text) LANGUAGE plpgsql STABLE AS $$ BEGIN
		k := n; WHILE k > 0 LOOP label := 'n' || k; RETURN NEXT; k := k - 2; END LOOP; END $$ ;;
	CREATE TABLE audit (id int, what text) ;;
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO audit VALUES (coalesce(NEW.id, OLD.id), TG_WHEN || TG_OP);
		IF TG_OP = 'DELETE' THEN RETURN OLD; ELSIF NEW.id % 11 = 0 THEN RETURN NULL; END IF; RETURN NEW; END $$ ;;
	CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO audit SELECT count(*) + coalesce(sum(k), 0), TG_LEVEL || TG_OP FROM changed; RETURN NULL; END $$ ;;
	CREATE PROCEDURE shift(name text, step int, INOUT total bigint DEFAULT 0) LANGUAGE plpgsql AS $$ DECLARE r record; BEGIN
		FOR r IN EXECUTE format('SELECT id, k::int FROM %I WHERE id %% 5 = $1 ORDER BY id', name) USING step LOOP BEGIN
			EXECUTE format('UPDATE %I SET k = $1 WHERE id = $2', name) USING r.id % 4, r.id; total := total + 10 / r.k;
		EXCEPTION WHEN division_by_zero THEN total := -total; END; END LOOP; END $$`)
