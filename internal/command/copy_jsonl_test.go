package command_test

import (
	"testing"

	_ "github.com/barge/barge/cjk"
)

func TestJSONLinesReadBackEqual(t *testing.T) {
	c := newCopyClient(t, `create type mood as enum ('sad', 'o"k');
		create domain positive as int check (value > 0);
		create domain list as int[];
		create type pair as (n positive, m mood[], j jsonb, r regclass);
		set datestyle = 'SQL, DMY'; set timezone = 'Asia/Kolkata'`)
	for typ, values := range map[string]string{
		"bool":        `'t', 'f'`,
		"int8":        `'-9223372036854775808', '9223372036854775807'`,
		"float4":      `'NaN', '-0', '1e-45', '3.4028235e38'`,
		"float8":      `'Infinity', '-Infinity', '0.1', '5e-324'`,
		"numeric":     `'NaN', '-Infinity', '1.500', '1e40', '1e-40'`,
		"text":        `'', 'null', e'"\\\n\r\t\x01', '😀', '\.', '[1]'`,
		"char(3)":     `'a', ''`,
		`"char"`:      `'a', '', '\303'`,
		"name":        `'a b'`,
		"oid":         `'4294967295'`,
		"bytea":       `'', '\x00ff5c22'`,
		"date":        `'2024-02-03', 'infinity', '0044-03-15 BC', '12345-01-02'`,
		"timestamp":   `'2024-02-03 04:05:06.000007', '-infinity', '0044-03-15 12:00 BC', '12345-01-02'`,
		"timestamptz": `'2024-02-03 04:05:06+01', '1800-01-01 00:00Z', '0044-03-15 12:00Z BC'`,
		"time":        `'24:00', '01:02:03.5'`,
		"timetz":      `'01:02-03:30'`,
		"interval":    `'-1 year 2 days -00:00:01.5', 'infinity'`,
		"uuid":        `'00112233-4455-6677-8899-aabbccddeeff'`,
		"inet":        `'::1', '10.0.0.1/8'`,
		"regclass":    `'pg_class'`,
		"json":        `'"x"', '{"b": 1, "b":"\u0000"}', '1.0'`,
		"jsonb":       `'"null"', '{"a": [null, 1.50]}', '"{}"', 'true'`,
		"mood":        `'sad', 'o"k'`,
		"positive":    `'1'`,
		"list":        `'{1,2}', '{}'`,
		"pair":        `'(1,"{sad,NULL}","[1]",pg_type)', '(,,,)'`,
	} {
		c.expect(`create table t (v `+typ+`); insert into t select unnest(array[`+values+`, null]::text[])::`+typ, "", "")
		arrays := "array_agg(v), array[array_agg(v), array_agg(v)]"
		if typ == "list" {
			arrays = "array[v, '{3}']::list[], 0"
		}
		c.expect(`create table u (one, two) as select `+arrays+` from t`, "", "")
		for _, table := range []string{"t", "u"} {
			before := c.run(`copy `+table+` to stdout`, nil)
			file := c.run(`copy `+table+` to stdout (format jsonl)`, nil)
			c.expect(`copy (select row_to_json(r) from `+table+` r) to stdout (format csv, quote e'\x02', delimiter e'\x03')`, "", file)
			c.expect(`truncate `+table, "", "")
			c.expect(`copy `+table+` from stdin (format jsonl)`, file, "")
			c.expect(`copy `+table+` to stdout`, "", before)
		}
		c.expect(`drop table t, u`, "", "")
	}
}

func TestJSONLinesOutput(t *testing.T) {
	c := newCopyClient(t, "create table none (); insert into none default values")
	c.expect(`copy (select j as "a""b", array[j], row(j) from (select e'[1,\r\n"\\n"]'::json j) s) to stdout (format jsonl)`, "",
		`{"a\"b":[1,  "\n"],"array":[[1,  "\n"]],"row":{"f1":[1,  "\n"]}}`+"\n")
	c.expect(`copy none to stdout (format jsonl)`, "", "{}\n")
	c.expect(`copy (select 1, 2) to stdout (format jsonl)`, "", "42701")
}

func TestJSONLinesDefaultsAndRejects(t *testing.T) {
	c := newCopyClient(t, `create domain positive as int check (value > 0);
		create table t (id serial primary key, a text default 'none', b positive[], c int not null default 0)`)
	c.expect(`copy t from stdin (format jsonl, reject_table 'bad')`, `{}
{"a":null,"c":1}

{"id":1}
{"id":7,"c":null}
{"id":8,"b":[0]}
{"id":9,"d":0}
{"id":10,"a":
{"id":11,"a":"x","b":[1]}
`, "")
	c.expect(`copy (select * from t order by id) to stdout (format csv)`, "", "1,none,,0\n2,,,1\n11,x,{1},0\n")
	c.expect(`copy (select line, raw from bad order by 1) to stdout`, "",
		"4\t{\"id\":1}\n5\t{\"id\":7,\"c\":null}\n6\t{\"id\":8,\"b\":[0]}\n7\t{\"id\":9,\"d\":0}\n8\t{\"id\":10,\"a\":\n")
}

func TestCopyInMultibyteEncodings(t *testing.T) {
	c := newCopyClient(t, "create table t (a text)")
	// The second byte of the first character is that of a backslash.
	c.expect(`copy t from stdin (encoding 'sjis')`, "\x95\x5cn\n", "")
	c.expect(`copy t from stdin (format jsonl, encoding 'big5')`, "{\"a\":\"\xa5\x5c\"}\n", "")
	c.expect(`copy t from stdin (encoding 'sjis')`, "a\n\x95\nb\n", "22021 COPY t, line 2")
	c.expect(`copy t from stdin (format jsonl, encoding 'gbk')`, "{}\n{\"a\":\"\xa1\x41\"}\n", "22P05 COPY t, line 2")
	c.expect(`copy t from stdin (format csv, encoding 'sjis', reject_table 'bad')`, "\"\x95\"\n\x85\x40\nz\n\x95", "")
	c.expect(`copy (select line from bad order by 1) to stdout`, "", "1\n2\n4\n")
	c.expect(`copy t to stdout`, "", "表n\n功\nz\n")
	c.expect(`copy t to stdout (encoding 'sjis')`, "", "\x95\x5cn\n\x8c\xf7\nz\n")
	c.expect(`copy (select '¥n') to stdout (encoding 'sjis')`, "", `\\n`+"\n")
	c.expect(`copy (select '¥n') to stdout (format csv, encoding 'sjis')`, "", `\n`+"\n")
	c.expect(`copy (select '‾') to stdout (format csv, delimiter '~', encoding 'sjis')`, "", "22P05")
	c.expect(`copy (select 'ÿÿ' a) to stdout (format jsonl, encoding 'gb18030')`, "", "{\"a\":\"\x81\x30\x8b\x37\x81\x30\x8b\x37\"}\n")
	c.expect(`copy (select convert_from(convert_to(v, 'GB18030'), 'GB18030') from unnest('{ÿÿ,😀ÿ}'::text[]) v) to stdout`, "", "ÿÿ\n😀ÿ\n")
}
