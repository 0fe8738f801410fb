package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// check runs the program, which must fail if and only if wantErr has an error.
func check(t *testing.T, stdin io.Reader, wantOut, wantErr string, args ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, stdin, &stdout, &stderr)
	fails := strings.Contains(wantErr, "ERROR") || strings.HasPrefix(wantErr, "barge:")
	if stdout.String() != wantOut || !strings.HasPrefix(stderr.String(), wantErr) || wantErr == "" && stderr.Len() > 0 || fails != (status != 0) {
		t.Errorf("%q: status %d\nstdout:\n%s\nwant:\n%s\nstderr:\n%s\nwant:\n%s", args, status, &stdout, wantOut, &stderr, wantErr)
	}
}

// The expected output is from psql -X -f testdata/script.sql.
func TestScriptPrintsAsPsqlDoes(t *testing.T) {
	want, err := os.ReadFile("testdata/script.out")
	must(t, err)
	check(t, nil, string(want), "", "sql", "-f", "testdata/script.sql")

	f, err := os.Open("testdata/script.sql")
	must(t, err)
	defer f.Close()
	check(t, iotest.OneByteReader(f), string(want), "", "sql")
}

func TestCSV(t *testing.T) {
	check(t, nil, "a,\"b,c\",d,e,f\n,\"\",\"say \"\"hi\"\"\",\"x\ny\",\"\\.\"\n", "", "sql", "--csv", "-c", "create table t ()",
		"-c", `select null a, '' "b,c", 'say "hi"' d, E'x\ny' e, '\.' f`)
}

func TestDirectoryKeepsCommittedWork(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	check(t, strings.NewReader("1\n2\n"), "CREATE TABLE\nCOPY 2\n", "", "sql", "-D", dir, "-c", "create table t (a int)", "-c", "copy t from stdin")
	check(t, strings.NewReader("\uFEFFinsert into t values (4);\nselect a,\n  nothing from t;\ninsert into t values (8);"), "INSERT 0 1\n",
		"<stdin>:3: ERROR:  column \"nothing\" does not exist (SQLSTATE 42703)\nLINE 3:   nothing from t;\n          ^\n", "sql", "-D", dir)
	check(t, strings.NewReader("copy t from stdin;\n16\nx\n\\.\n"), "",
		"<stdin>:1: ERROR:  invalid input syntax for type integer: \"x\" (SQLSTATE 22P02)\nCONTEXT:  COPY t, line 2, column a: \"x\"\n", "sql", "-D", dir)
	check(t, io.MultiReader(strings.NewReader("32\n"), iotest.ErrReader(errors.New("bad disk"))), "",
		"ERROR:  COPY from stdin failed: bad disk", "sql", "-D", dir, "-c", "copy t from stdin")
	check(t, nil, "BEGIN\nINSERT 0 1\n", "WARNING:  the input ended inside a transaction block", "sql", "-D", dir, "-c", "begin; insert into t values (64)")
	check(t, nil, "sum\n7\n", "", "sql", "-D", dir, "--csv", "-c", "select sum(a) from t")
}

func TestBadUsage(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	check(t, nil, "", "barge: open ", "sql", "-f", dir)
	check(t, nil, "", "barge: unknown flag", "sql", "--nothing")
	check(t, nil, "", "barge: -D takes a directory", "sql", "-D", ":memory:", "-c", "select")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused command created its directory")
	}
}
