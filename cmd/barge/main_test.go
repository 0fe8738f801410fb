package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5"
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
	serve := []string{"serve", "--listen", "127.0.0.1:0"}
	check(t, nil, "", "barge: serve needs a data directory", serve...)
	check(t, nil, "", `barge: authentication method "md5" is not supported (SQLSTATE 0A000)`, append(serve, "-D", dir, "--auth", "md5")...)
	check(t, nil, "", `barge: unrecognized configuration parameter "x" (SQLSTATE 42704)`, append(serve, "-D", dir, "-c", "x=1")...)
	check(t, nil, "", "barge: -c work_mem requires a value", append(serve, "-D", dir, "-c", "work_mem")...)
	check(t, nil, "", "barge: open ", "sql", "-f", dir)
	check(t, nil, "", "barge: unknown flag", "sql", "--nothing")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused command created its directory")
	}
}

func TestOnlyLoopbackIsAllowed(t *testing.T) {
	for listen, want := range map[string]string{
		"127.0.0.1:0": "127.0.0.1:0", "localhost:7": "127.0.0.1:7", "[::1]:7": "[::1]:7",
		":7": "", "0.0.0.0:7": "", "[::]:7": "", "192.0.2.1:7": "", "host.invalid:7": "", "127.0.0.1": "",
	} {
		if got, err := loopbackAddress(listen); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", listen, got, err)
		}
	}
}

func TestServe(t *testing.T) {
	dir, profile := t.TempDir(), filepath.Join(t.TempDir(), "cpu")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- run(ctx, []string{"serve", "-D", dir, "--listen", "127.0.0.1:0", "--auth", "trust", "-c", "my.x=5", "--cpuprofile", profile}, nil, stdout, t.Output())
	}()
	line, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	address := strings.TrimSpace(strings.TrimPrefix(line, "Barge is listening on "))
	conn, err := pgx.Connect(t.Context(), "postgres://postgres@"+address+"/postgres")
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "create table t as select current_setting('my.x') x; commit; begin; truncate t")
	must(t, err)
	check(t, nil, "", "barge: ", "sql", "-D", dir, "-c", "select 1")

	interrupt()
	if got := <-status; got != 0 {
		t.Errorf("exit status %d", got)
	}
	check(t, nil, "x\n5\n", "", "sql", "-D", dir, "--csv", "-c", "table t")
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Errorf("no profile: %v", err)
	}
}
