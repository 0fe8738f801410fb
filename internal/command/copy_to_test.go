package command_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// messageFunc takes each CopyData message.
type messageFunc func(data []byte)

func (f messageFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func TestCopyToKeepsOrderAcrossWorkers(t *testing.T) {
	c := newCopyClient(t, "set max_parallel_workers_per_gather = 4; create table t (i int)")
	const parts, rows = 7, 7 * 4100
	for part := range parts {
		c.expect(fmt.Sprintf("insert into t select generate_series(%d, %d)", part*rows/parts+1, (part+1)*rows/parts), "", "")
	}
	for query, want := range map[string]struct {
		rows  int
		fails bool
	}{
		"select i from t":                                               {rows, false},
		"select i from t group by i order by i":                         {rows, false},
		"select i from t limit 20000":                                   {20000, false},
		"select i + 0 / (i - 20000) from t":                             {19999, true},
		"select i + 0 / (i - 20000) from (select i from t limit 25000)": {19999, true},
	} {
		n := 0
		_, err := c.conn.PgConn().CopyTo(t.Context(), messageFunc(func(data []byte) {
			if n++; string(data) != fmt.Sprintln(n) {
				t.Fatalf("%s: message %d is %.50q", query, n, data)
			}
		}), "copy ("+query+") to stdout")
		if n != want.rows || (err != nil) != want.fails {
			t.Errorf("%s: %d rows, %v", query, n, err)
		}
	}
	c.expect("copy (select 't'::regclass from t) to stdout", "", strings.Repeat("t\n", rows))
	c.expect("copy (select case i when 20000 then '€' end from t) to stdout (encoding latin1)", "", "22P05")
}

func TestCopyToStopsForAClientThatCancels(t *testing.T) {
	c := newCopyClient(t, "set max_parallel_workers_per_gather = 4")
	const endless = "select generate_series from generate_series(1, 1000000000)"
	for _, sql := range []string{"(" + endless + ") to stdout", "(" + endless + " offset 1) to stdout", "(" + endless + ") to stdout (compression gzip)"} {
		conn, cancelled := c.conn.PgConn(), false
		_, err := conn.CopyTo(context.Background(), messageFunc(func([]byte) {
			cancelled = cancelled || conn.CancelRequest(t.Context()) == nil
		}), "copy "+sql)
		if e, ok := err.(*pgconn.PgError); !ok || e.Code != "57014" { //nolint:errorlint // it is not wrapped
			t.Errorf("%s: %v", sql, err)
		}
	}
}

func TestCopyToFramesBinaryAsPostgreSQLDoes(t *testing.T) {
	c := newCopyClient(t, "")
	for rows, want := range [][]int{{21}, {29, 2}, {29, 10, 2}} {
		var sizes []int
		_, err := c.conn.PgConn().CopyTo(t.Context(), messageFunc(func(data []byte) { sizes = append(sizes, len(data)) }),
			fmt.Sprintf("copy (select generate_series(1, %d)) to stdout (format binary)", rows))
		if err != nil || !slices.Equal(sizes, want) {
			t.Errorf("%d rows come in messages of %v, %v", rows, sizes, err)
		}
	}
}

func TestCopyToCompresses(t *testing.T) {
	c := newCopyClient(t, "create table t as select 1 a, 'x' b")
	dir := t.TempDir()
	file := func(name, options string) string {
		path := filepath.Join(dir, name)
		c.expect("copy t to '"+path+"' "+options, "", "")
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	for _, packed := range []string{
		file("t.GZ", "(format jsonl)"), file("t", "(format jsonl, compression gzip)"), c.run("copy t to stdout (format jsonl, compression gzip)", nil),
	} {
		var text bytes.Buffer
		r, err := gzip.NewReader(strings.NewReader(packed))
		if err == nil {
			_, err = io.Copy(&text, r)
		}
		if err != nil || text.String() != `{"a":1,"b":"x"}`+"\n" {
			t.Errorf("got %q, %v", &text, err)
		}
	}
	if plain, packed := file("t.gz", "(compression none)"), file("t.zst", ""); plain != "1\tx\n" || !strings.HasPrefix(packed, "\x28\xb5\x2f\xfd") {
		t.Errorf("got %q and %q", plain, packed)
	}
}

// The expected lines are PostgreSQL's.
func TestCopyToProtectsEveryType(t *testing.T) {
	c := newCopyClient(t, "")
	for options, want := range map[string]string{
		`delimiter '-'`:                      `\-1-1.50-t-2024\-02\-29-eight by\\te\-"\b` + "\x01",
		`format csv, delimiter '.'`:          `-1."1.50".t.2024-02-29."eight by\te-""` + "\b\x01\"",
		`format csv, null 't'`:               `-1,1.50,"t",2024-02-29,"eight by\te-""` + "\b\x01\"",
		`format csv, quote '1', escape '\'`:  `1-\11,1\1.501,t,2024-02-29,eight by\te-"` + "\b\x01",
		`format csv, escape '\', null '1.5'`: `-1,1.50,t,2024-02-29,"eight by\\te-\"` + "\b\x01\"",
	} {
		c.expect(`copy (select -1, 1.50, true, date '2024-02-29', e'eight by\\te-"\b\x01') to stdout (`+options+")", "", want+"\n")
	}
}
