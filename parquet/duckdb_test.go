package parquet_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// common has types of both systems, with values that both read from the same text.
var common = []struct{ barge, duck, values string }{
	{"bool", "bool", "true;false"},
	{"int2", "tinyint", "-128;127"},
	{"int2", "utinyint", "255"},
	{"int2", "smallint", "-32768;32767"},
	{"int4", "usmallint", "65535"},
	{"int4", "int", "-2147483648;2147483647"},
	{"int8", "uinteger", "4294967295"},
	{"int8", "bigint", "-9223372036854775808;9223372036854775807"},
	{"numeric(20)", "ubigint", "18446744073709551615;0"},
	{"float4", "float", "NaN;-Infinity;3.4e38;0.1"},
	{"float8", "double", "Infinity;5e-324;0.1;-0"},
	{"numeric(4,1)", "decimal(4,1)", "-999.9;0"},
	{"numeric(18,6)", "decimal(18,6)", "999999999999.999999;-0.000001"},
	{"numeric(38,10)", "decimal(38,10)", "-9999999999999999999999999999.9999999999;1;-1"},
	{"numeric", "decimal(38,3)", "1.250;-123456789012345678901234567890.001"},
	{"text", "text", `;é€😀;a,"b";NULL`},
	{"varchar(2)", "text", "éé"},
	{"bytea", "blob", `\x00;\xff;`},
	{"date", "date", "infinity;-infinity;0001-01-01;1969-12-31;9999-12-31"},
	{"time", "time", "00:00:00;23:59:59.999999"},
	{"timetz", "timetz", "01:02:03+00"},
	{"timestamp", "timestamp", "infinity;-infinity;0001-01-01 00:00:00;1969-12-31 23:59:59.999999"},
	{"timestamp", "timestamp_s", "1969-12-31 23:59:59"},
	{"timestamp", "timestamp_ms", "1969-12-31 23:59:59.999"},
	{"timestamp", "timestamp_ns", "1969-12-31 23:59:59.999999;infinity"},
	{"timestamptz", "timestamptz", "infinity;2026-03-01 01:02:03.000004+05:45"},
	{"interval", "interval", "1 year 2 months 3 days 04:05:06.789;0 seconds"},
	{"uuid", "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11;00000000-0000-0000-0000-000000000001"},
	{"json", "json", `{"a" : 1};null`},
	{"jsonb", "json", `{"a": [1, "b"]}`},
	{"mood", "mood", "sad;ok"},
}

// commonTable makes t in the dialect of either, with a column of each type, and one of its lists.
// There are enough rows for dictionaries.
func commonTable(duck bool) string {
	var columns []string
	for i, c := range common {
		typ := c.barge
		if duck {
			typ = c.duck
		}
		values := append(strings.Split(c.values, ";"), "")
		for k, v := range values {
			values[k] = "'" + v + "'::" + typ
		}
		values[len(values)-1] = "NULL"
		list := "ARRAY[" + strings.Join(values, ", ") + "]"
		columns = append(columns, fmt.Sprintf("(%s)[i %% %d + 1]::%s AS c%d", list, len(values), typ, i),
			fmt.Sprintf("(CASE i %% 3 WHEN 0 THEN %s WHEN 1 THEN ARRAY[]::%s[] END)::%[2]s[] AS l%d", list, typ, i))
	}
	return "CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TABLE t AS SELECT i::int AS id, 'row ' || i AS label, ARRAY[[i, 2], [3, NULL]]::int[][] AS grid, " +
		strings.Join(columns, ", ") + " FROM generate_series(1, 60) AS s (i);"
}

func duckDB(s session, script string) string {
	s.Helper()
	cmd := exec.Command(filepath.Join(os.Getenv("BARGE_PEERS"), "duckdb"), "-no-init", "-bail", "-list", "-noheader")
	cmd.Stdin = strings.NewReader("SET autoinstall_known_extensions = false;\n" + script)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func withDuckDB(t *testing.T) (s session, dir string) {
	if os.Getenv("BARGE_PEERS") == "" {
		t.Skip("BARGE_PEERS does not name the directory of duckdb")
	}
	t.Parallel()
	return open(t, commonTable(false)), t.TempDir()
}

func TestDuckDBReadsBarge(t *testing.T) {
	s, dir := withDuckDB(t)
	for _, name := range []string{"none", "gzip", "zstd"} {
		s.query(fmt.Sprintf("COPY t TO '%s/%s.parquet' (FORMAT parquet, COMPRESSION %[2]s)", dir, name))
	}
	s.check(os.WriteFile(dir+"/client.parquet", s.export("t", ""), 0o600))
	s.check(os.WriteFile(dir+"/empty.parquet", s.export("(TABLE t LIMIT 0)", ""), 0o600))
	s.query("COPY (SELECT 1.5 AS n, 2::int2 AS i, now() AS at, now()::timestamp AS local, interval '-1 mon 1 us' AS span) TO '" + dir + "/types' (FORMAT parquet)")
	got := duckDB(s, commonTable(true)+strings.ReplaceAll(`
		CREATE TABLE got AS FROM t LIMIT 0;
		INSERT INTO got FROM 'DIR/*.parquet';
		SELECT count(*) FROM got;
		FROM got EXCEPT FROM t; FROM t EXCEPT FROM got;
		SELECT count(*) FROM 'DIR/zstd.parquet' WHERE id = 60 AND label >= 'row 60' OR c13 < -1;
		SELECT count(*) FROM 'DIR/zstd.parquet' WHERE c9 > 'Infinity';
		SELECT typeof(n), typeof(i), typeof("at"), typeof(local), span::interval FROM read_parquet('DIR/types');`, "DIR", dir))
	if want := "240\n15\n12\nDECIMAL(38,1)|SMALLINT|TIMESTAMP WITH TIME ZONE|TIMESTAMP|-1 month 00:00:00.000001"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestBargeReadsDuckDB(t *testing.T) {
	s, dir := withDuckDB(t)
	script := commonTable(true) + "COPY (FROM t LIMIT 0) TO 'DIR/empty.parquet';"
	options := []string{"COMPRESSION snappy", "COMPRESSION zstd, PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 1", "COMPRESSION lz4", "COMPRESSION brotli"}
	for i, option := range options {
		script += fmt.Sprintf("COPY t TO 'DIR/%d.parquet' (%s);", i, option)
	}
	duckDB(s, strings.ReplaceAll(script, "DIR", dir))
	want := s.query("CREATE TABLE got (LIKE t); TABLE t")
	for i := range options {
		path := fmt.Sprintf("%s/%d.parquet", dir, i)
		s.expect("COPY got FROM '"+path+"' (FORMAT parquet); TABLE got; TRUNCATE got", want)
		s.check(s.load("got", "", s.read(path)))
		s.expect("TABLE got; TRUNCATE got", want)
	}
	s.expect("COPY got FROM '"+dir+"/empty.parquet' (FORMAT parquet); SELECT count(*) FROM got", "0")
}
