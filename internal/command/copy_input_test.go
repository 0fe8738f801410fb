package command_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/klauspost/compress/zstd"

	"github.com/barge/barge"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

// inputFiles returns a directory with some files in it, and a separator at its end.
func inputFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir() + string(filepath.Separator)
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(dir+name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(dir+name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// twoCopyClients returns connections to one database.
func twoCopyClients(t *testing.T, setup string) (a, b copyClient) {
	db, err := barge.Open("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	for _, c := range []*copyClient{&a, &b} {
		c.T = t
		if c.conn, err = db.Connect(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	a.expect(setup, "", "")
	return a, b
}

// await repeats a query until it gives some rows, for what another connection is about to do.
func (c copyClient) await(query, want string) {
	for giveUp := time.Now().Add(30 * time.Second); c.run("copy ("+query+") to stdout csv", nil) != want; time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			c.Fatalf("%s never gives %q", query, want)
		}
	}
}

func TestCopyGlobs(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	dir := inputFiles(t, map[string]string{
		"b.csv.gz": gzipped("a\n2\n") + gzipped("3"), "a.csv": "a\r\n1\r\n", "c.csv.zst": string(encoder.EncodeAll([]byte("a\n4\n"), nil)),
		"empty.csv": "", ".hidden.csv": "a\n9\n", "x/y/d.csv": "a\n5\n", "x/e.csv": "a\n6\n", "x/[e].csv": "a\n7\n",
	})
	c := newCopyClient(t, "create table t (a int)")
	for pattern, want := range map[string]string{
		"*": "1 2 3 4", "?.csv*": "1 2 3 4", "[!a].*": "2 3 4", ".*": "9", "*/e.csv": "6", "x/[e].csv": "7", "**/?.csv": "1 6 5", "x/**": "7 6 5",
	} {
		c.expect("truncate t; copy t from '"+dir+pattern+"' csv header", "", "")
		c.expect("copy t to stdout", "", strings.ReplaceAll(want, " ", "\n")+"\n")
	}
	c.expect("copy t from ''", "", "58P01")
	c.expect("copy (select 'to' from t) to $$$$", "", "42602")
	c.expect("copy t from stdin where a::text is distinct from ''", "1\n", "")
	for _, pattern := range []string{"*.tsv", "missing/*", "[a", "a.csv/*"} {
		c.expect("copy t from '"+dir+pattern+"'", "", "58P01")
	}
}

func TestCopyOfCompressedInput(t *testing.T) {
	c := newCopyClient(t, "create table t (a int)")
	data := gzipped("1\n2\n")
	c.expect("copy t from stdin", data, "")
	c.expect("copy t from stdin (compression gzip)", data, "")
	c.expect("copy t from stdin (format binary)", gzipped(c.run("copy binary t to stdout", nil)), "")
	c.expect("copy t from stdin (compression none)", data, "22021 COPY t, line 1")
	c.expect("copy t from stdin (compression zstd)", data, "22P04 COPY t, line 1")
	c.expect("copy t from stdin", data[:len(data)-1], "22P04 COPY t, line 3")
	c.expect("copy t to stdout", "", strings.Repeat("1\n2\n", 4))
}

func TestCopyOptionsBeyondPostgreSQL(t *testing.T) {
	c := newCopyClient(t, "create table t (a int)")
	for code, options := range map[string][]string{
		"0A000": {"compression snappy", "format jsonl, header", "format jsonl, quote 'x'", "format parquet, force_null *"},
		"22023": {"compression lz4", "reject_table r, on_error stop"},
		"42601": {"compression", "format jsonl, delimiter ','", "format jsonl, default 'x'", "format parquet, null ''", "format parquet, encoding latin1"},
		"42602": {"reject_table ''"},
	} {
		for _, option := range options {
			c.expect("copy t from stdin ("+option+")", "", code)
		}
	}
	c.expect("copy t to stdout (reject_table r)", "", "22023")
}

func TestCopyOfAGlobLeavesNothingIfItFails(t *testing.T) {
	many := strings.Repeat("1\n", 5000)
	dir := inputFiles(t, map[string]string{"1": many, "2": many, "3": "2\n", "4": "3\nx\n"})
	for _, method := range []string{"heap", "hybrid"} {
		c, other := twoCopyClients(t, "create table t (a int check (a <> 2 or pg_advisory_xact_lock_shared(1) is not null)) using "+method)
		c.expect("copy t from '"+dir+"*'", "", fmt.Sprintf(`22P02 COPY t, file "%s4", line 2, column a: "x"`, dir))

		other.expect("select pg_advisory_lock(1)", "", "")
		result := make(chan string)
		go func() { result <- c.run("copy t from '"+dir+"[1-3]'", nil) }()
		other.await("select count(*) from pg_locks where not granted", "1\n")
		other.expect("copy (select type, bytes_processed, bytes_total from pg_stat_progress_copy where command = 'COPY FROM') to stdout csv", "", "FILE,20002,20002\n")
		other.expect(fmt.Sprintf("select pg_cancel_backend(%d)", c.conn.PgConn().PID()), "", "")
		if got := <-result; !strings.HasPrefix(got, "57014") {
			t.Errorf("got %q", got)
		}
		c.expect("copy t to stdout", "", "")
	}
}

func TestCopyProgress(t *testing.T) {
	c, other := twoCopyClients(t, "create table t (a int); create role stranger")
	progress := fmt.Sprintf(`copy (select datname, relid::regclass, command, type, bytes_processed, bytes_total, tuples_processed,
		tuples_excluded, tuples_skipped from pg_stat_progress_copy where pid = %d) to stdout csv`, c.conn.PgConn().PID())
	// The statement outlasts the end marker, until the client says that it has finished.
	rest, finish := io.Pipe()
	done := make(chan pgconn.CommandTag)
	go func() {
		in := io.MultiReader(strings.NewReader("1\n2\n3\nx\n4\n5\n\\.\n"+strings.Repeat(" ", 8<<20-15)), rest)
		tag, _ := c.conn.PgConn().CopyFrom(t.Context(), in, "copy t from stdin (on_error ignore) where a > 2")
		done <- tag
	}()
	other.await("select tuples_processed, tuples_skipped from pg_stat_progress_copy where command = 'COPY FROM'", "3,1\n")
	other.expect(progress, "", "postgres,t,COPY FROM,PIPE,8388608,0,3,2,1\n")
	other.expect("set role stranger", "", "")
	other.expect(progress, "", "postgres,,,,,,,,\n")
	other.expect("reset role", "", "")
	finish.Close()
	if tag := <-done; tag.String() != "COPY 3" {
		t.Errorf("got %q", tag)
	}
	other.expect(progress, "", "")
	c.expect("copy (select relid, command, type from pg_stat_progress_copy) to stdout csv", "", "0,COPY TO,PIPE\n")
}

func TestCopyDrawsVolatileDefaultsInOrder(t *testing.T) {
	files, want := map[string]string{}, ""
	for i := range 12 {
		files[fmt.Sprintf("%02d", i)] = fmt.Sprintf("%d,D\n0,0\n%d,D\n", 2*i+1, 2*i+2)
		want += fmt.Sprintf("%d,%[1]d\n0,0\n%d,%[2]d\n", 2*i+1, 2*i+2)
	}
	c := newCopyClient(t, "create table t (a int, n serial, u uuid default gen_random_uuid())")
	c.expect("copy t (a, n) from '"+inputFiles(t, files)+"*' (format csv, default 'D')", "", "")
	c.expect("copy t (a, n) to stdout csv", "", want)
	c.expect("copy (select count(distinct u) from t) to stdout", "", "36\n")
}
