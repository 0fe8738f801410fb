package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestImportParquet(t *testing.T) {
	dir := t.TempDir()
	data, first, second := filepath.Join(dir, "data"), filepath.Join(dir, "1.parquet"), filepath.Join(dir, "2.bin")
	succeed := func(args ...string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		if run(t.Context(), args, nil, &stdout, &stderr) != 0 {
			t.Fatalf("%q: %s", args, &stderr)
		}
		return stdout.String()
	}
	succeed("sql", "-D", data, "-c", `
		COPY (SELECT 'a' AS "Unit Price", 1.50 AS unit_price, 2 AS "x""; --", interval '1 day' AS span, 'no' AS secret, ARRAY[1] AS list)
			TO '`+first+`' (FORMAT parquet);
		COPY (SELECT 'b' AS "Unit Price", 2.125 AS unit_price, 3000000000 AS "x""; --", NULL::interval AS span, 'no' AS secret, ARRAY[3000000000] AS list)
			TO '`+second+`' (FORMAT parquet)`)
	succeed("import", "-D", data, "--table", "t", "--exclude", "secret", first, second)
	got := succeed("sql", "-D", data, "-A", "-c", "TABLE t", "-t", "-c", "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum")
	if want := "a|1.50|2|1 day|{1}\nb|2.125|3000000000||{3000000000}\ntext\nnumeric\nbigint\ninterval\nbigint[]\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
