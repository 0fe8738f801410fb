package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// inExportDirectory moves to an empty directory, and returns that of a database.
func inExportDirectory(t *testing.T, setup string) string {
	dir := filepath.Join(t.TempDir(), "data")
	check(t, nil, "", "", "sql", "-q", "-D", dir, "-c", setup)
	t.Chdir(t.TempDir())
	return dir
}

func expectFile(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || !strings.HasPrefix(string(got), want) {
		t.Errorf("%s has %.100q, want %q: %v", name, got, want, err)
	}
}

func TestExportNames(t *testing.T) {
	dir := inExportDirectory(t, `create table t as select 1 a; create view "T" as select 2 a; create schema s;
		create materialized view s.m as select 3 a; create table s."Odd one" as select 4 a; create table "x""; --.y" as select 5 a;
		create table "order" as select 6 a`)
	for name, want := range map[string]int{"t": 1, "T": 2, "S.M": 3, "s.Odd one": 4, `s."Odd one"`: 4, `x"; --.y`: 5, "ORDER": 6} {
		check(t, nil, fmt.Sprintf("a\n%d\n", want), "", "export", "-D", dir, "--table", name)
	}
	for _, name := range []string{"t where false", "t;", "a.b.c", "."} {
		check(t, nil, "", "ERROR:  relation", "export", "-D", dir, "--table", name)
	}
	check(t, nil, "", "", "export", "-D", dir, "t", "1.csv")
	check(t, nil, "", "", "export", "-D", dir, "t", "-o", "2.tsv")
	expectFile(t, "1.csv", "a\n1\n")
	expectFile(t, "2.tsv", "a\n1\n")
}

func TestExportFormats(t *testing.T) {
	t.Chdir(t.TempDir())
	const query, object = "select 1 a, null b, 'x;é' c; -- last\n;", `{"a":1,"b":null,"c":"x;é"}` + "\n"
	for name, want := range map[string]string{
		"f.CSV": "a,b,c\n1,,x;é\n", "f.tsv": "a\tb\tc\n1\t\tx;é\n", "f.jsonl": object, "f.ndjson": object,
		"f.csv.gz": "\x1f\x8b", "f.jsonl.zst": "\x28\xb5\x2f\xfd", "f.parquet": "PAR1",
	} {
		check(t, nil, "", "", "export", "--query", query, name)
		expectFile(t, name, want)
	}
	check(t, nil, object, "", "export", "-c", query, "--format", "jsonl", "-")
	check(t, nil, "\uFEFF1;\\'N;\"x;é\"\n", "", "export", "--query", query, "--delimiter", ";", "--null", `\'N`, "--no-header", "--bom")
}

func TestExportEscapesFormulas(t *testing.T) {
	const query = `select -5 "-n", -1.5 "=m", '-5' a, e'=1,"x"\n+2' b, '@x' c, '+' d, e'\tx' e, e'\rx' f, 'a=b' g, '' h, null i, interval '-1 day' j`
	const want = `"'-n","'=m",a,b,c,d,e,f,g,h,i,j` + "\n" +
		`-5,-1.5,"'-5","'=1,""x""` + "\n" + `+2","'@x","'+","'` + "\tx\",\"'\rx\"," + `a=b,,-,"'-1 days"` + "\n"
	args := []string{"export", "--escape-formulas", "--null", "-", "--query", query}
	check(t, nil, want, "", args...)
	if url := os.Getenv("BARGE_ORACLE"); url != "" {
		check(t, nil, want, "", append(args, "--url", url)...)
	}
}

func TestExportRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		status int
		text   string
		args   []string
	}{
		{1, `at or near ")"`, []string{"--query", "select 1) to stdout; --"}},
		{1, `at or near ")"`, []string{"--query", "select 1) union (select 2"}},
		{1, "LINE 1: select nothing\n", []string{"--query", "select nothing"}},
		{1, "no columns", []string{"--query", "create table t ()"}},
		{1, "open missing/f.csv:", []string{"--query", "select 1", "missing/f.csv"}},
		{2, "one statement", []string{"--query", "select 1; select 2"}},
		{2, "--format", []string{"--query", "select 1", "f.xlsx"}},
		{2, "--format", []string{"--query", "select 1", "f.gz"}},
		{2, "--compression", []string{"--query", "select 1", "f.parquet.gz"}},
		{2, "for CSV and TSV", []string{"--query", "select 1", "--bom", "f.jsonl"}},
		{2, "--delimiter", []string{"--query", "select 1", "--delimiter", "ab"}},
		{2, "only one", []string{"--query", "select 1", "-o", "f.csv", "g.csv"}},
		{2, "one of --table", []string{"-D", "data", "f.csv"}},
		{2, "one of --table", []string{"-D", "data", "-t", "t", "--query", "select 1"}},
		{2, "-D DIR", []string{"-t", "t"}},
		{3, "does not exist", []string{"-D", "data", "t"}},
		{3, "holds no database", []string{"-D", ".", "t"}},
	} {
		expect(t, transcript(t, "", append([]string{"export"}, c.args...)...), c.text, fmt.Sprintf("exit status %d\n", c.status))
	}
	if names, _ := filepath.Glob("*"); len(names) > 0 {
		t.Errorf("refusals left %q", names)
	}
	expect(t, transcript(t, "", "__complete", "export", "--format", ""), "tsv\njsonl\nparquet\n")
}

// onWrite calls a function when the program prints.
type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestUnfinishedExportsLeaveTheOldFile(t *testing.T) {
	dir := inExportDirectory(t, `create table t as select 1 a; create function stall() returns int language plpgsql as
		$$ begin raise notice 'stalled'; perform pg_sleep(600); return 1; end $$`)
	must(t, os.WriteFile("f.csv", []byte("old"), 0o644))
	for query, want := range map[string]int{"select 1 / (20000 - i) from generate_series(1, 20000) i": 1, "select stall()": 130} {
		for _, args := range [][]string{{"export", "--query", query, "f.csv"}, {"sql", "-c", `\copy (` + query + ") to f.csv"}} {
			ctx, interrupt := context.WithCancel(t.Context())
			status := run(ctx, append(args, "-D", dir), nil, onWrite(func() {}), onWrite(interrupt))
			if names, _ := filepath.Glob("*"); status != want || !slices.Equal(names, []string{"f.csv"}) {
				t.Errorf("%q: status %d, leaving %q", args, status, names)
			}
			expectFile(t, "f.csv", "old")
		}
	}
	// Rows that could not be written are not deleted.
	const moving = "delete from t returning a"
	closed, err := os.Create("closed")
	must(t, err)
	must(t, closed.Close())
	if status := run(t.Context(), []string{"export", "-D", dir, "--query", moving}, nil, closed, onWrite(func() {})); status != 1 {
		t.Errorf("status %d", status)
	}
	check(t, nil, "a\n1\n", "", "export", "-D", dir, "--query", moving)
	check(t, nil, "a\n", "", "export", "-D", dir, "t")
}

func TestShellCompressesByName(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, nil, "a\n1\n1\n", "", "sql", "--csv", "-c", "create table t (a int)", "-c", `\copy (select 1) to a.gz`,
		"-c", `\copy (select 1) to b.gz (compression gzip)`, "-c", `\copy t from a.gz`, "-c", `\copy t from b.gz`, "-c", "table t")
	expectFile(t, "a.gz", "\x1f\x8b")
}

func TestExportKeepsBinaryOffTerminals(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("no pseudo-terminal: ", err)
	}
	defer pty.Close()
	for flag, want := range map[string]int{"--format=parquet": 2, "--compression=gzip": 2, "--format=jsonl": 0} {
		var stderr strings.Builder
		if status := run(t.Context(), []string{"export", "--query", "select 1", flag}, nil, pty, &stderr); status != want {
			t.Errorf("%s: status %d: %s", flag, status, &stderr)
		}
	}
}
