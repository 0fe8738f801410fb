package parquet_test

import (
	"bytes"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/parquet"
)

func (s session) describe(file []byte) (found []string) {
	s.Helper()
	f, err := parquet.ReadFooter(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	s.check(err)
	columns, err := f.Describe()
	s.check(err)
	for _, c := range columns {
		found = append(found, c.Type.String())
	}
	return found
}

func TestRoundTrip(t *testing.T) {
	t.Parallel()
	s := open(t, `CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN cents AS numeric(5,2);
		CREATE TYPE item AS (n numeric, gone int, tags text[], m mood); ALTER TYPE item DROP ATTRIBUTE gone;
		SET extra_float_digits = 1; SET DateStyle = 'German'; SET IntervalStyle = 'sql_standard'; SET TimeZone = 'Asia/Kathmandu'`)
	for _, c := range []struct{ typ, imported, values string }{
		{"boolean", "", "t;f"},
		{"smallint", "", "-32768;32767"},
		{"integer", "", "-2147483648;2147483647;7;7;7;7;7"},
		{"bigint", "", "-9223372036854775808;9223372036854775807"},
		{"real", "", "NaN;-0;Infinity;1e-45;0.1"},
		{"double precision", "", "-Infinity;-0;0;5e-324;0.1"},
		{"numeric(9,2)", "", "-9999999.99;0"},
		{"numeric(18,18)", "", "-0.999999999999999999;0"},
		{"numeric(38,20)", "", "-999999999999999999.99999999999999999999;1;0"},
		{"numeric(38,0)", "", "-9223372036854775808;9223372036854775808;-1"},
		{"numeric(60,2)", "", "1e50;2"},
		{"numeric(3,-2)", "", "12300"},
		{"numeric", "", "1.50;2.5;0;-100;0.33333333333333333333;1e17"},
		{"numeric", "", "NaN;-Infinity;1.0"},
		{"numeric", "", "1e38;1"},
		{"text", "", ";é€😀;a\nb;" + strings.Repeat("long", 100)},
		{"character varying(3)", "", "ééé;a"},
		{"character(3)", "", "a;"},
		{"bytea", "", `\x00ff;\x`},
		{"date", "", "infinity;-infinity;4714-11-24 BC;5874897-12-31;1969-12-31"},
		{"timestamp(3) without time zone", "", "infinity;-infinity;4714-11-24 BC;1969-12-31 23:59:59.999"},
		{"timestamp with time zone", "", "294246-01-01 00:00+00;2026-03-01 01:02:03.000004-07"},
		{"time without time zone", "", "24:00;00:00:00.000001"},
		{"time with time zone", "", "01:02:03+05:45"},
		{"interval", "", "-1 mon +2 days -00:00:00.000001;-1 day +1 hour;infinity;178000000 years"},
		{"uuid", "", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"json", "", `{"a" : 1, "a": 2};null`},
		{"jsonb", "", `{"a": [1.10]};"x"`},
		{"inet", "", "10.0.0.1/8;::1"},
		{"oid", "", "4294967295"},
		{`"char"`, "", `a;\377`},
		{"regclass", "text", "pg_class"},
		{"mood", "text", "ok;sad"},
		{"cents", "numeric(5,2)", "1.5"},
		{"integer[]", "", "{};{NULL};{1,NULL,3}"},
		{"integer[]", "", "{{{1,2},{3,4},{5,6}},{{7,8},{9,NULL},{1,2}}};{};{{{1}},{{2}}}"},
		{"integer[]", "", "{1};{{1},{2}}"},
		{"integer[]", "", "[0:1]={1,2}"},
		{"numeric[]", "", "{1.0,2.25,NULL};{3}"},
		{"character varying(2)[]", "", `{"","a,",NULL}`},
		{"jsonb[]", "", `{{"[1]"},{"{}"}}`},
		{"item", "jsonb", `(1.10,"{a,NULL}",ok);(,,);(2,{},)`},
		{"item[]", "jsonb", `{"(1,{a},sad)",NULL,"(,,)"};{}`},
	} {
		s.query(`DROP TABLE IF EXISTS a, b; CREATE TABLE a (v ` + c.typ + `); CREATE TABLE b (LIKE a);
			INSERT INTO a VALUES (NULL), ('` + strings.ReplaceAll(c.values, ";", "'), ('") + `'), (NULL)`)
		file := s.export("a", "")
		s.check(s.load("b", "", file))
		s.expect("TABLE b", s.query("TABLE a"))
		if c.imported == "" {
			c.imported = c.typ
		}
		if got := s.describe(file); !slices.Equal(got, []string{c.imported}) {
			t.Errorf("%s is described as %s", c.typ, got)
		}
		s.check(s.load("b", "", s.export("(TABLE a LIMIT 0)", "")))
	}
}

// Wide rows make several row groups, and blocks that end at different rows. The last row
// changes what the numbers and the arrays need.
func TestRowGroups(t *testing.T) {
	t.Parallel()
	s := open(t, `CREATE TABLE a AS SELECT i, CASE i WHEN 5000 THEN 0.12345 ELSE i END AS n, repeat('x', i % 3 * 7000) || i % 900 AS body,
			CASE WHEN i = 5000 THEN '{{1}}' WHEN i % 5 > 0 THEN ARRAY[i] END AS shifting, array_fill(i, ARRAY[i % 20]) AS list
		FROM generate_series(1, 5000) i; CREATE TABLE b (LIKE a)`)
	s.check(s.load("b", "", s.export("a", "")))
	const summary = "SELECT count(*), md5(string_agg((i, n, length(body), right(body, 3), shifting, list)::text, '' ORDER BY i)) FROM "
	s.expect(summary+"b", s.query(summary+"a"))
}

func TestCompression(t *testing.T) {
	t.Parallel()
	s := open(t, `CREATE TABLE a AS SELECT i, 'the row number ' || i AS label FROM generate_series(1, 2000) i; CREATE TABLE b (LIKE a)`)
	plain := s.export("a", ", COMPRESSION none")
	for _, name := range []string{"snappy", "zstd", "gzip"} {
		file := s.export("a", ", COMPRESSION "+name)
		if len(file) > len(plain)/2 {
			t.Errorf("%s makes %d bytes of %d", name, len(file), len(plain))
		}
		s.query("TRUNCATE b")
		s.check(s.load("b", "", file))
		s.expect("TABLE b", s.query("TABLE a"))
	}
}

func TestWhatCannotBeWritten(t *testing.T) {
	t.Parallel()
	s := open(t, "")
	for query, want := range map[string]string{
		"SELECT 1 a, 2 a":                       `42701 column "a" specified more than once`,
		"SELECT":                                "0A000",
		"SELECT 'NaN'::numeric(5,2) n":          "0A000 Parquet's DECIMAL cannot hold NaN / COPY to Parquet, column n",
		"SELECT timestamp '294276-01-01' AS at": "22008",
	} {
		_, err := s.conn.CopyTo(t.Context(), io.Discard, "COPY ("+query+") TO STDOUT (FORMAT parquet)")
		s.fails(err, want)
	}
}

func TestRecordedTypesAreNotTrusted(t *testing.T) {
	t.Parallel()
	s := open(t, "")
	file := s.export("(SELECT 1::bigint AS a, 'x'::varchar(20) AS b)", "")
	file = bytes.Replace(file, []byte(`"oid":20`), []byte(`"oid":21`), 1)
	file = bytes.Replace(file, []byte(`character varying(20)`), []byte(`int); DROP TABLE t;--`), 1)
	if got := s.describe(file); !slices.Equal(got, []string{"bigint", "character varying(20)"}) {
		t.Error(got)
	}
}

func TestLibraryDoesNotLinkParquet(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-deps", "..", "../bargetest").Output()
	if err != nil || !bytes.Contains(out, []byte("internal/format")) {
		t.Fatalf("%v: %s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, "parquet") || strings.Contains(line, "brotli") {
			t.Errorf("the library links %s", line)
		}
	}
}
