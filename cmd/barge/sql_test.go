package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/barge/barge"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the expected output of the scripts that are not psql's")

// transcript returns both outputs of the program, and its status unless that is zero.
func transcript(t *testing.T, stdin string, args ...string) string {
	var out strings.Builder
	if status := run(t.Context(), args, strings.NewReader(stdin), &out, &out); status != 0 {
		fmt.Fprintf(&out, "exit status %d\n", status)
	}
	return out.String()
}

func expect(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func TestScripts(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/shell/*.sql")
	if len(scripts) == 0 {
		t.Fatal("no scripts")
	}
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			got, golden := transcript(t, "", "sql", "-f", script), strings.TrimSuffix(script, ".sql")+".out"
			if *rewrite && !strings.Contains(script, "psql_") {
				must(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			want, err := os.ReadFile(golden)
			must(t, err)
			if got != string(want) {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestExitStatus(t *testing.T) {
	for _, c := range []struct {
		status int
		text   string
		args   []string
	}{
		{1, "division by zero", []string{"sql", "-c", "select 1/0"}},
		{1, "ERROR:  division by zero (SQLSTATE 22012)\n7\n", []string{"sql", "-At", "-c", `\set ON_ERROR_STOP off`, "-c", "select 1/0", "-c", "select 7"}},
		{1, "zero byte", []string{"sql", "-c", "select 1\x00 where false"}},
		{2, `Run "barge --help"`, []string{"nothing"}},
		{2, `Run "barge sql --help"`, []string{"sql", "extra"}},
		{2, "unknown command", []string{"completion", "nothing"}},
		{2, "more than one format", []string{"sql", "--csv", "--json"}},
		{2, "unknown format", []string{"sql", "--format", "xml"}},
		{2, "unrecognized configuration parameter", []string{"sql", "--set", "x=1"}},
		{2, "cannot be combined", []string{"sql", "-D", t.TempDir(), "--url", "host=" + t.TempDir()}},
		{3, `database "nothing" does not exist`, []string{"sql", "-d", "nothing"}},
		{3, `role "nobody" does not exist`, []string{"sql", "-U", "nobody"}},
		{3, "failed to connect", []string{"sql", "--url", "port=5580 host=" + t.TempDir()}},
	} {
		expect(t, transcript(t, "", c.args...), c.text, fmt.Sprintf("exit status %d\n", c.status))
	}
}

func TestFilesOfTheShell(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	got := transcript(t, strings.ReplaceAll(`\set ON_ERROR_STOP off
		create table t as select n, 'a,' || n as s from generate_series(1, 2) n;
		\copy t to 'DIR/it''s.bin' (format binary)
		\copy missing to 'DIR/it''s.bin'
		\copy t from 'DIR/it''s.bin' (format binary);
		\o DIR/out.csv
		select count(*), max(s) from t;
		\o
		select 'back' as here;`, "DIR", dir), "sql", "--csv")
	expect(t, got, `<stdin>:4: ERROR:  relation "missing"`, "\nhere\nback\n")
	content, err := os.ReadFile(dir + "/out.csv")
	if must(t, err); string(content) != "count,max\n4,\"a,2\"\n" {
		t.Errorf("got %q after:\n%s", content, got)
	}
	must(t, os.WriteFile(dir+"/self.sql", []byte(`\ir self.sql`), 0o644))
	expect(t, transcript(t, "", "sql", "-f", dir+"/self.sql"), "self.sql:1: scripts include each other")
	expect(t, transcript(t, "1\n2\n", "sql", "-c", "create table t (a int)", "-c", `\copy t from stdin`), "COPY 2\n")
}

// Each side has more to send than the connection holds.
func TestNoticesDuringCopy(t *testing.T) {
	got := transcript(t, strings.Repeat(strings.Repeat("x", 4000)+"\n", 5000), "sql", "-c", `create table t (a text);
		create function f() returns trigger language plpgsql as $$ begin raise notice '%', left(new.a, 200); return null; end $$;
		create trigger f before insert on t for each row execute function f()`, "-c", "copy t from stdin")
	if n := strings.Count(got, "NOTICE"); n != 5000 || !strings.HasSuffix(got, "COPY 0\n") {
		t.Errorf("%d notices, and then %q", n, got[max(len(got)-300, 0):])
	}
}

// The result never ends, so it must be printed as it comes.
func TestEndlessTableIntoClosedPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("not tried on Windows")
	}
	r, w, err := os.Pipe()
	must(t, err)
	defer w.Close()
	var stderr strings.Builder
	status := make(chan int, 1)
	go func() {
		status <- run(t.Context(), []string{"sql", "-tc", "select repeat('x', 1000) || n from generate_series(1, 1e15::int8) n"}, nil, w, &stderr)
	}()
	line, err := bufio.NewReader(r).ReadString('\n')
	must(t, err)
	expect(t, line, "xx1\n")
	must(t, r.Close())
	if got := <-status; got != 141 || stderr.Len() > 0 {
		t.Errorf("status %d: %s", got, &stderr)
	}
}

func TestInterruptedCopyIsNotCommitted(t *testing.T) {
	dir := t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stdin, producer := io.Pipe()
	go func() {
		_, _ = io.WriteString(producer, "1\n")
		interrupt()
		producer.Close()
	}()
	if status := run(ctx, []string{"sql", "-D", dir, "-c", "create table t (a int)", "-c", "copy t from stdin"}, stdin, io.Discard, io.Discard); status != 130 {
		t.Errorf("status %d", status)
	}
	expect(t, transcript(t, "", "sql", "-D", dir, "-c", "table t"), "(0 rows)")
}

func TestURL(t *testing.T) {
	dir := t.TempDir()
	db, err := barge.Open(dir, barge.WithSuperuser("ada", "secret"))
	must(t, err)
	defer db.Close()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = db.Serve(l) }()
	url := "postgres://ada:secret@" + l.Addr().String() + "/postgres"
	expect(t, transcript(t, "", "sql", "-D", dir), "is in use", "--url", "exit status 3")
	expect(t, transcript(t, "", "sql", "--url", strings.Replace(url, "secret", "wrong", 1)), "28P01", "exit status 3")
	expect(t, transcript(t, "select current_user, current_setting('my.x');", "sql", "-At", "--url", url, "--set", "my.x=5"), "ada|5\n")

	expect(t, transcript(t, `create role "b ob" login password 'other'; create database "it's";`, "sql", "--url", url), "CREATE DATABASE")
	passwords := filepath.Join(t.TempDir(), "pgpass")
	must(t, os.WriteFile(passwords, []byte("*:*:it's:b ob:other\n"), 0o600))
	t.Setenv("PGPASSFILE", passwords)
	t.Setenv("PGPASSWORD", "")
	for _, url := range []string{"postgres://ada@" + l.Addr().String() + "/postgres", fmt.Sprint("host=127.0.0.1 port=", l.Addr().(*net.TCPAddr).Port)} {
		expect(t, transcript(t, "select current_user, current_database()", "sql", "-At", "--url", url, "-U", "b ob", "-d", "it's"), "b ob|it's\n")
	}
}

func TestNotificationsAndLostSessions(t *testing.T) {
	expect(t, transcript(t, "listen c; notify c, E'hi\\033';", "sql"), `Asynchronous notification "c" with payload "hi\x1B"`)
	expect(t, transcript(t, "select pg_terminate_backend(pg_backend_pid()), pg_sleep(1000);", "sql"), "57P01", "exit status 3")
}

func TestVersionHelpAndCompletion(t *testing.T) {
	expect(t, transcript(t, "", "version"), transcript(t, "", "--version"), "barge ", runtime.Version())
	for _, command := range []string{"", "sql", "serve", "version", "completion", "help"} {
		expect(t, transcript(t, "", strings.Fields(command+" --help")...), "Examples:\n")
	}
	for _, name := range []string{"bash", "zsh", "fish", "powershell"} {
		expect(t, transcript(t, "", "completion", name), "__complete")
	}
	expect(t, transcript(t, "", "__complete", "serve", "-c", "memory_l"), "memory_limit=\t")
	expect(t, transcript(t, "", "__complete", "sql", "--set", "autovacuum="), "autovacuum=off\n")
	expect(t, transcript(t, "", "__complete", "sql", "-D", ""), "FilterDirs")
}
