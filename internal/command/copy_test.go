package command_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge"
)

// copyClient is a connection to a database of its own.
type copyClient struct {
	*testing.T
	conn *pgx.Conn
}

func newCopyClient(t *testing.T, setup string) copyClient {
	db, err := barge.Open("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	conn, err := db.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c := copyClient{t, conn}
	c.expect(setup, "", "")
	return c
}

// run returns what a statement copies out, or its SQLSTATE and context.
func (c copyClient) run(sql string, in io.Reader) string {
	var (
		out strings.Builder
		err error
	)
	if strings.Contains(sql, "from stdin") {
		_, err = c.conn.PgConn().CopyFrom(c.Context(), in, sql)
	} else {
		_, err = c.conn.PgConn().CopyTo(c.Context(), &out, sql)
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.TrimSpace(e.Code + " " + e.Where)
	} else if err != nil {
		c.Fatal(err)
	}
	return out.String()
}

func (c copyClient) expect(sql, in, want string) {
	c.Helper()
	if got := c.run(sql, strings.NewReader(in)); got != want {
		c.Errorf("%s\n got %.200q\nwant %.200q", sql, got, want)
	}
}

func TestCopyRefusals(t *testing.T) {
	c := newCopyClient(t, "create table t (a int, b text); create view v as select 1; create materialized view m as select 1 with no data")
	for code, statements := range map[string][]string{
		"0A000": {
			"t to stdout (header match)", "t to stdout (header, format binary)", "t to stdout (delimiter 'xx')",
			"t to stdout (quote 'a')", "t to stdout (force_quote *)", "t from stdin (format csv, force_quote *)",
			"m to stdout", "(select 1 into x) to stdout", "(insert into t values (1)) to stdout", "t to program 'true'",
			"t to stdout (default 'x')", "t to stdout (encoding 'johab')",
		},
		"22023": {
			"t to stdout (format x)", "t to stdout (freeze)", `t to stdout (delimiter e'\n')`, `t to stdout (null e'\n')`,
			"t to stdout (delimiter 'a')", "t to stdout (delimiter 'N')", "t to stdout (format csv, quote ',')",
			`t to stdout (format csv, null '"')`, "t to stdout (format csv, force_quote 1)",
			"t to stdout (format csv, force_null *)", "t to stdout (encoding 'x')",
		},
		"42601": {
			"t to stdout (format)", "t to stdout (format csv, format csv)", "t to stdout (foo 1)", "t to stdout (freeze 2)",
			"t to stdout (header 'yes')", "t to stdout (null 'x', format binary)",
		},
		"42602": {"t to 'relative'"},
		"42701": {"t (a, a) to stdout"},
		"42703": {"t (z) from stdin", "(select 1 a) to stdout (format csv, force_quote (z))"},
		"42809": {"v to stdout", "v from stdin", "m from stdin"},
		"42P10": {"t (a) to stdout (format csv, force_quote (b))"},
		"55000": {"t from stdin (freeze)"},
	} {
		for _, statement := range statements {
			c.expect("copy "+statement, "", code)
		}
	}
	c.expect("begin read only", "", "")
	c.expect("copy t from stdin", "", "25006")
}

func TestCopyColumnsAndOptions(t *testing.T) {
	c := newCopyClient(t, "create table t (a int, b text default 'none', c numeric(5,2), d date)")
	c.expect("copy t (c, a) from stdin", "1.005\t1\n\\N\t2\n\\.\nignored", "")
	c.expect("copy t from stdin with delimiter ';' null 'NA' csv header quote '''' force not null b", "h\n3;NA;NA;'2024-02-29'\n", "")
	c.expect("copy t to stdout", "", "1\tnone\t1.01\t\\N\n2\tnone\t\\N\t\\N\n3\tNA\t\\N\t2024-02-29\n")
	c.expect("copy t (d, a) to stdout csv header force quote *", "", "d,a\n,\"1\"\n,\"2\"\n\"2024-02-29\",\"3\"\n")
	c.expect(`copy (select 'é' as "x,y", 't'::regclass) to stdout (format csv, header, encoding latin1)`, "", "\"x,y\",regclass\n\xe9,t\n")

	c.expect("begin; create table u (like t)", "", "")
	c.expect("copy u from stdin (format binary, freeze)", c.run("copy binary t to stdout", nil), "")
	c.expect("commit; copy u to stdout", "", c.run("copy t to stdout", nil))
}

func TestCopyDefaultsSeeEarlierRows(t *testing.T) {
	c := newCopyClient(t, `create table t (a text, n bigint);
		create function so_far() returns bigint volatile language sql as 'select count(*) from t';
		alter table t alter n set default so_far()`)
	c.expect("copy t (a) from stdin", "x\ny\nz\n", "")
	c.expect("copy t to stdout", "", "x\t0\ny\t1\nz\t2\n")
}

func TestCopyLargeDefaults(t *testing.T) {
	c := newCopyClient(t, "create table t (a int not null, b text default repeat('x', 20000 + (random() * 0)::int))")
	rows := strings.Repeat("1\n", 2000)
	c.expect("copy t (a) from stdin", rows+"\\N\n", `23502 COPY t, line 2001: "\N"`)
	c.expect("copy t (a) from stdin", rows, "")
	c.expect("copy (select count(*), sum(length(b)) from t) to stdout", "", "2000\t40000000\n")
}

func TestCopyOfSeveralChunks(t *testing.T) {
	const rows = 100_000
	var file strings.Builder
	for i := range rows {
		fmt.Fprintf(&file, "%d,\"two\nlines %0170d\"\n", i, i)
	}
	for _, method := range []string{"heap", "hybrid"} {
		c := newCopyClient(t, "create table t (a int not null, b text) using "+method)
		// The quoted line end of the first row is not counted.
		c.expect("copy t from stdin csv", file.String()+",x\nbad,y\n", fmt.Sprintf(`23502 COPY t, line %d: ",x"`, 2*rows))
		c.expect("copy t from stdin csv", file.String(), "")
		c.expect("copy t to stdout csv", "", file.String())
	}
}

func TestCopyThatTheClientAbandons(t *testing.T) {
	c := newCopyClient(t, "create table t (a int)")
	for _, data := range []string{"1\n2", "1\n\\.\n"} {
		in := io.MultiReader(strings.NewReader(data), iotest.ErrReader(errors.New("gave up")))
		if got := c.run("copy t from stdin", in); !strings.HasPrefix(got, "57014") {
			t.Errorf("got %q", got)
		}
	}
	c.expect("copy t to stdout", "", "")
}

func TestCopyFiles(t *testing.T) {
	c := newCopyClient(t, "create table t (a int)")
	dir := t.TempDir()
	path := func(name string) string { return "'" + strings.ReplaceAll(filepath.Join(dir, name), "'", "''") + "'" }
	c.expect("copy (select generate_series(1, 3)) to "+path("rows"), "", "")
	for _, name := range []string{"rows", "new"} {
		c.expect("copy (select 1 / (200000 - i) from generate_series(1, 200000) i) to "+path(name), "", "22012")
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("failed statements left %v, %v", entries, err)
	}
	c.expect("copy t from "+path("rows"), "", "")
	c.expect("copy t to stdout", "", "1\n2\n3\n")
	c.expect("copy t from "+path("missing"), "", "58P01")
	c.expect("copy t to "+path("missing/file"), "", "58P01")
	c.expect("copy t from "+path(""), "", "42809")
}

func TestCopyChecksDomains(t *testing.T) {
	c := newCopyClient(t, "create domain positive as int not null check (value > 0); create table t (a positive, b positive[])")
	c.expect("copy t from stdin", "1\t{1}\n2\t{2}\n3\t{3,0}\n", `23514 COPY t, line 3, column b: "{3,0}"`)
	c.expect("copy t (a) from stdin", "1\n\\N\n3\n", "23502 COPY t, line 2, column a: null input")
}
