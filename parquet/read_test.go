package parquet_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// forms has the table for the files that testdata/generate.py writes in many ways.
const forms = `CREATE TABLE t (id int, big bigint, flag bool, ratio float8, word text, price numeric(12,2), at timestamp, list int[], doc jsonb);`

func TestForms(t *testing.T) {
	t.Parallel()
	s := open(t, forms+`CREATE TABLE want (LIKE t);
		INSERT INTO want SELECT i, (i - 75) * 100000000000000000, i % 3 = 0, i / 4.0, repeat('é', i % 4) || i % 20, (i * 37 - 999) / 100.0,
			timestamp '1969-12-30' + i * interval '1 hour 1 us', ('{1,NULL,3,4}'::int[])[1:i % 5],
			jsonb_build_object('n', nullif(i % 2, 0), 'tags', CASE i % 3 WHEN 0 THEN '{}' ELSE jsonb_build_object('a', ARRAY[i % 3], 'b', '[]'::jsonb) END)
		FROM generate_series(0, 149) i WHERE i % 7 <> 3;
		INSERT INTO want SELECT generate_series(3, 149, 7)`)
	paths, _ := filepath.Glob("testdata/form_*.parquet")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		t.Log(path)
		s.check(s.load("t", "", s.read(path)))
		s.expect("TABLE t; TRUNCATE t", s.query("TABLE want ORDER BY id"))
	}
	s.check(s.load("t", "", s.read("testdata/polars.parquet")))
	s.expect("TABLE t", s.query("UPDATE want SET doc = NULL; TABLE want ORDER BY id"))
}

func TestEdges(t *testing.T) {
	t.Parallel()
	s := open(t, "")
	file := s.read("testdata/edges.parquet")
	want := "smallint;bigint;numeric(20,0);real;numeric(60,1);time without time zone;timestamp with time zone;interval;interval[];bytea;-;jsonb;text"
	if got := strings.Join(s.describe(file), ";"); got != want {
		t.Errorf("got %s", got)
	}
	for _, c := range []struct{ column, typ, want, failure string }{
		{"u8", "smallint", "255\n0", ""},
		{"u32", "bigint", "4294967295\n0", ""},
		{"u32", "int", "", `22003 value "4294967295" is out of range for type integer / COPY t, row 1, column u32: "4294967295"`},
		{"u64", "numeric", "18446744073709551615\n0", ""},
		{"u64", "bigint", "", "22003"},
		{"half", "real", "-1.5\n5.9604645e-08", ""},
		{"wide", "numeric", "-" + strings.Repeat("9", 50) + ".5\n0.5", ""},
		{"ms", "time", "23:59:59.999\n00:00:00", ""},
		{"ns", "timestamptz", "1970-01-01 00:00:00.000002+00\n1970-01-01 00:00:00+00", ""},
		{"ns", "text", "1970-01-01 00:00:00.0000015+00\n1969-12-31 23:59:59.999999999+00", ""},
		{"span", "interval", "25:01:01\n-00:00:01", ""},
		{"span", "bigint", "90061\n-1", ""},
		{"spans", "interval[]", "{00:00:00.001}\nNULL", ""},
		{"fixed", "bytea", "\\x00ff\nNULL", ""},
		{"nothing", "date[]", "NULL\nNULL", ""},
		{"ragged", "json", "[[1],[2,3]]\n[[1,2],[3,4]]", ""},
		{"ragged", "jsonb[]", `{[1],"[2, 3]"}` + "\n" + `{"[1, 2]","[3, 4]"}`, ""},
		{"ragged", "int[]", "", "22P02 multidimensional arrays must have sub-arrays with matching dimensions / COPY t, row 1, column ragged"},
		{"broken", "text", "", "22021"},
	} {
		s.query("DROP TABLE IF EXISTS t; CREATE TABLE t (" + c.column + " " + c.typ + ")")
		if err := s.load("t ("+c.column+")", "", file); c.failure != "" {
			s.fails(err, c.failure)
		} else {
			s.check(err)
			s.expect("TABLE t", c.want)
		}
	}
}

func TestConversions(t *testing.T) {
	t.Parallel()
	s := open(t, "CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN positive AS int CHECK (VALUE > 0); SET TimeZone = 'Asia/Tokyo'")
	for _, c := range []struct{ value, typ, want string }{
		{"32768", "smallint", "22003"},
		{"7", "float8", "7"},
		{"7", "numeric(4,1)", "7.0"},
		{"'-9223372036854775808'::bigint", "numeric", "-9223372036854775808"},
		{"1e15::float8", "bigint", "1000000000000000"},
		{"1.5::float8", "bigint", "22P02"},
		{"0.1::float8", "numeric", "0.1"},
		{"1e300::float8", "real", "22003"},
		{"1.255", "numeric(4,2)", "1.26"},
		{"100.25::numeric(9,2)", "numeric(4,2)", "22003"},
		{"'abcd'", "varchar(3)", "22001"},
		{"'a'", "char(2)", "a "},
		{"'sad'", "mood", "22P02"},
		{"-1", "positive", "23514"},
		{"'2026-01-02'", "date", "2026-01-02"},
		{"timestamp '2026-01-02 03:04:05.6'", "timestamptz(0)", "2026-01-02 03:04:06+09"},
		{"timestamptz '2026-01-02 20:00+00'", "date", "2026-01-03"},
		{"'ab'::bytea", "text", "ab"},
		{"ARRAY[1, 40000]", "smallint[]", "22003"},
		{"ARRAY[1, 2]", "text[]", "{1,2}"},
		{"ARRAY['a', NULL]", "jsonb", `["a", null]`},
	} {
		s.query("DROP TABLE IF EXISTS t; CREATE TABLE t (v " + c.typ + ")")
		if err := s.load("t", "", s.export("(SELECT "+c.value+" AS v)", "")); err != nil {
			s.fails(err, c.want+" ")
		} else {
			s.expect("TABLE t", c.want)
		}
	}
}

func TestColumnsMatchByName(t *testing.T) {
	t.Parallel()
	s := open(t, "CREATE TABLE t (id serial, a int, b text DEFAULT 'none')")
	s.check(s.load("t", "", s.export(`(SELECT 'x' AS "B", 5 AS a)`, "")))
	extra := s.export(`(SELECT 6 AS a, 7 AS "A", 8 AS other)`, "")
	s.check(s.load("t (a, b)", "", extra))
	s.expect("TABLE t", "1|5|x\n2|6|none")
	s.fails(s.load("t", "", extra), "42701")
	s.fails(s.load("t (b)", "", extra), "22P04 Parquet file has none of the columns")
	s.fails(s.load("t", "", s.export("(SELECT 1 AS other)", "")), `22P04 column "other" of the file is not in the table`)
}

func TestBadRows(t *testing.T) {
	t.Parallel()
	s := open(t, "CREATE TABLE t (id int CHECK (id <> 2500), n smallint, list smallint[])")
	file := s.export(`(SELECT i AS id, CASE WHEN i IN (1, 2049) THEN 40000 ELSE i END AS n,
		ARRAY[CASE i WHEN 3000 THEN 50000 END, 1] AS list FROM generate_series(1, 3000) i)`, "")
	s.check(s.load("t", ", REJECT_TABLE bad", file))
	s.expect("SELECT count(*), count(*) FILTER (WHERE id = n) FROM t; SELECT line, raw FROM bad", `2996|2996
1|{"id":1,"n":40000,"list":[null,1]}
2049|{"id":2049,"n":40000,"list":[null,1]}
2500|{"id":2500,"n":2500,"list":[null,1]}
3000|{"id":3000,"n":3000,"list":[50000,1]}`)
}

func TestNotParquet(t *testing.T) {
	t.Parallel()
	s := open(t, forms)
	good := s.read("testdata/form_snappy_fallback.parquet")
	flipped := slices.Clone(good)
	flipped[100] ^= 1
	deep := bytes.Repeat([]byte{0xfc}, 1<<20)
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "22P04 file is not in Parquet format"},
		{[]byte("id,name\n1,a\n2,b\n"), "22P04 file is not in Parquet format"},
		{good[:len(good)-1], "22P04 Parquet file is damaged"},
		{flipped, "22P04 Parquet file is damaged"},
		{[]byte("PAR1\xff\xff\xff\x7fPAR1"), "22P04 Parquet file is damaged"},
		{slices.Concat([]byte("PAR1"), deep, binary.LittleEndian.AppendUint32(nil, uint32(len(deep))), []byte("PAR1")), "22P04"},
		{[]byte("PARE\x00\x00\x00\x00PARE"), "0A000 encrypted"},
	} {
		s.fails(s.load("t", "", c.file), c.want)
	}
}

var mutations = flag.Int("mutations", 40, "how many times to damage each Parquet file")

const damageTables = forms + `CREATE TYPE doc AS (n int, tags jsonb); CREATE TABLE u (LIKE t); ALTER TABLE u DROP doc, ADD doc doc;
	CREATE TABLE edges (u8 int, u32 text, u64 text, half real, wide numeric, ms time, ns date,
		span interval, spans interval[], fixed bytea, nothing int, ragged int[], broken text)`

func TestDamage(t *testing.T) {
	t.Parallel()
	s := open(t, damageTables)
	seed := rand.Uint64()
	random := rand.New(rand.NewPCG(seed, 0))
	paths, _ := filepath.Glob("testdata/*.parquet")
	for _, path := range paths {
		good := s.read(path)
		for i := range *mutations {
			file, table := slices.Clone(good), "tu"[i%2:][:1]
			if strings.Contains(path, "edges") {
				table = "edges"
			}
			for range 1 + random.IntN(3) {
				at := random.IntN(len(file))
				file[at] = []byte{byte(random.Uint32()), file[at] ^ 1<<random.IntN(8), 0xff, 0}[random.IntN(4)]
			}
			s.query("BEGIN")
			err := s.load(table, ", ON_ERROR ignore", file)
			if e, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || strings.HasPrefix(e.Code, "XX")) {
				t.Fatalf("%s with seed %d: %#v", path, seed, err)
			}
			s.query("ROLLBACK")
		}
	}
}
