package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge"
)

// importing is a database in memory, and a working directory for files.
type importing struct {
	t    *testing.T
	url  string
	conn *pgconn.PgConn
}

func startImporting(t *testing.T) *importing {
	t.Helper()
	t.Chdir(t.TempDir())
	db, err := barge.Open("")
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = db.Serve(l, barge.WithTrust()) }()
	m := &importing{t: t, url: fmt.Sprintf("postgres://postgres@%s/postgres?sslmode=disable&timezone=UTC", l.Addr())}
	m.conn, err = pgconn.Connect(t.Context(), m.url)
	must(t, err)
	t.Cleanup(func() { _ = m.conn.Close(context.Background()) })
	return m
}

func (m *importing) write(name, text string) string {
	must(m.t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

// run returns the status and all output.
func (m *importing) run(args ...string) (int, string) {
	var out bytes.Buffer
	return run(m.t.Context(), append([]string{"import", "--url", m.url}, args...), nil, &out, &out), out.String()
}

// query returns the last result, with | between values, " / " between rows and ∅ for NULL.
func (m *importing) query(sql string) string {
	m.t.Helper()
	results, err := m.conn.Exec(m.t.Context(), sql).ReadAll()
	must(m.t, err)
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		for i := range row {
			if row[i] == nil {
				row[i] = []byte("∅")
			}
		}
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(rows, " / ")
}

// table returns the columns and the rows of a table, or nothing if there is none.
func (m *importing) table(name string) string {
	m.t.Helper()
	columns := m.query(`select string_agg(attname || ' ' || typname, ', ' order by attnum) from pg_attribute join pg_type t on t.oid = atttypid
		where attnum > 0 and attrelid = to_regclass('` + name + `')`)
	if columns == "∅" {
		return ""
	}
	return columns + ": " + m.query("table "+name)
}

// importCase is a file for the table t. If want is empty the import must fail, and change nothing.
type importCase struct {
	file, flags, want string
	// says is part of the output.
	says string
}

func (m *importing) check(setup string, cases []importCase) {
	m.t.Helper()
	for _, c := range cases {
		m.query("drop table if exists t; " + setup)
		want, wantStatus := c.want, 0
		if want == "" {
			want, wantStatus = m.table("t"), 1
		}
		status, out := m.run(append(strings.Fields(c.flags), m.write("t.csv", c.file))...)
		got := m.table("t")
		if setup != "" && c.want != "" {
			_, got, _ = strings.Cut(got, ": ")
		}
		if got != want || status != wantStatus || !strings.Contains(out, c.says) {
			m.t.Errorf("%.300q %s: status %d\n got %s\nwant %s\nand %q in:\n%s", c.file, c.flags, status, got, want, c.says, out)
		}
	}
}

func TestImportAppends(t *testing.T) {
	m := startImporting(t)
	m.check(`create table t (id int, "Full Name" text, price numeric(6,2), day date, note text default 'none')`, []importCase{
		{"PRICE;Full Name;id\n1.234,50;007;12,0\n", "", "12|007|1234.50|∅|none", "Appended 1 row"},
		{"full_name,day\nNA,31/01/2024\n01/02/2024,NA\n", "", "∅|NA|∅|2024-01-31|none / ∅|01/02/2024|∅|∅|none", `"NA" is NULL`},
		{"1,Ann,2.5,2024-01-01 00:00,\n", "", "1|Ann|2.50|2024-01-01|∅", ""},
		{"id,day\n1e3,20240131\n", "", "1000|∅|∅|2024-01-31|none", ""},
		{"1,Ann\n", "", "", "--columns"},
		{"1,Ann\n", "--columns id,note", "1|∅|∅|∅|Ann", ""},
		{"id,extra\n1,x\n", "", "", `column "extra" is not in table t`},
		{"id,extra\n1,x\n", "--exclude extra", "1|∅|∅|∅|none", ""},
		{"id,price\n1,2.50\n2,2.505\n", "", "", `t.csv, line 3: column price: "2.505" would be rounded`},
		{"id,price\n1.5,2\n", "", "", `line 2: column id: "1.5" would be rounded`},
		{"id,price\n007,2\n", "", "", `line 2: column id: "007" would lose its leading zero`},
		{"id,price\n007,2\n", "--type id=integer", "7|∅|2.00|∅|none", ""},
		{"id,price\n+4912,2\n", "", "", "would lose its plus sign"},
		{"id,price\n1,$2\n", "", "", "--strip '$'"},
		{"id,day\n1,2024-01-01 10:00\n", "", "", "would lose its time of day"},
		{"id,day\n1,01/02/2024\n", "", "", "--date-order"},
		// The server finds these, in rewritten rows and in a file that is sent as it is.
		{"Title\n\nid,note\n1,\"a\nb\"\n\n3000000000,c\n", "", "", "t.csv, line 7, column id"},
		{"Title\n\nid,note\n1,\"a\nb\"\n2,\"c\nd\"\n3000000000,e\n4,f\n", "", "", "t.csv, line 8, column id"},
		{"id,note\r\n1,\"a\nb\"\r\n2,\"c\r\nd\"\r\n3000000000,e\r\n4,f\r\n", "", "", "t.csv, line 6, column id"},
	})
	m.check(`create table t (r real, at timestamp(0), ok bool, j jsonb, twice real generated always as (r * 2) stored)`, []importCase{
		{"r,ok,j\n0.1,1,[1]\n,off,\"\"\n", "", "0.1|∅|t|[1]|0.2 / ∅|∅|f|∅|∅", ""},
		{"r,ok\n123456789,t\n", "", "", "would be rounded"},
		{"r,at\n1,2024-01-01 10:00:00.5\n", "", "", "would be rounded"},
		{"r,at\n1,2024-01-01 10:00+02\n", "", "", "would lose its time zone"},
		{"r,twice\n1,2\n", "", "", "is generated"},
	})
}

func TestImportSeveralFiles(t *testing.T) {
	m := startImporting(t)
	a := m.write("2024 Sales.csv", "id,Day,n\n1,31/01/2024,5\n")
	b := m.write("order.v2.tsv", "n\tday\tID\tmore\n1,5\t01/02/2024 10:30\t007\tx\n")
	if status, out := m.run("--table", `public."A ""b"`, a, b); status != 0 {
		t.Fatal(out)
	}
	want := "id text, day timestamp, n numeric, more text: 1|2024-01-31 00:00:00|5|∅ / 007|2024-02-01 10:30:00|1.5|x"
	if got := m.table(`"A ""b"`); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	m.query("create table bad (id int check (id > 0))")
	if status, out := m.run(a, m.write("bad.csv", "id\n1\n0\n")); status != 1 || m.table("_2024_sales") != "" || !strings.Contains(out, "bad.csv, line 3") {
		t.Errorf("a failure in the second file: status %d\n%s", status, out)
	}
	if status, out := m.run("--date-order", "mdy", "--all-text", a, b); status != 0 || m.table("_2024_sales") == "" || m.table("order_v2") == "" {
		t.Errorf("a table for each: status %d\n%s", status, out)
	}
}

func TestImportRejects(t *testing.T) {
	m := startImporting(t)
	m.query("create table t (id int primary key, price numeric(4,1))")
	m.write("t.csv", "Prices\n\nid;price\n1;1,5\n\n2;2,55\n1;3,5\n4;4;4\n\"5\n5\";1\n6\n7;7,5\n")
	m.write("u.csv", "id,price\n8,1\n7,1\n")
	if status, out := m.run("--table", "t", "--reject-table", `"it's bad"`, "t.csv", "u.csv"); status != 0 || !strings.Contains(out, "6 bad rows") {
		t.Fatal(out)
	}
	if got := m.query("table t"); got != "1|1.5 / 7|7.5 / 8|1.0" {
		t.Errorf("loaded %s", got)
	}
	want := "t.csv|6|2;2,55|22000 / t.csv|7|1;3,5|23505 / t.csv|8|4;4;4|22P04 / t.csv|9|\"5\n5\";1|22P02 / t.csv|11|6|22P04 / u.csv|3|7,1|23505"
	if got := m.query(`select file, line, raw, sqlstate from "it's bad"`); got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestImportCommandLine(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a.csv", []byte("Zip,\"x\"\"; drop\"\n01234,1.5\n"), 0o600))
	create := "CREATE TABLE \"a\" (\n    \"zip\" text,\n    \"x_drop\" numeric\n);\n"
	check(t, nil, create, "a.csv: 1 row, comma-separated", "import", "--dry-run", "-D", "data", "a.csv")
	for _, args := range []string{
		"a.csv", "-D data -", "-D data -t t - -", "-D data none.csv", "-D data .", "-D data --encoding klingon a.csv", "-D data --type nope=text a.csv",
		"-D data --type zip=text);drop a.csv", "-D data --delimiter ;; a.csv", "-D data --skip -1 a.csv", "-D data -t a.b.c a.csv", "-D data -t t --format jsonl --skip 1",
	} {
		if status := run(t.Context(), strings.Fields("import "+args), strings.NewReader(""), io.Discard, io.Discard); status != 2 {
			t.Errorf("%s: status %d", args, status)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	stalled := readerFunc(func([]byte) (int, error) {
		interrupt()
		<-t.Context().Done()
		return 0, io.EOF
	})
	if status := run(ctx, strings.Fields("import -D data -t t"), stalled, io.Discard, io.Discard); status != 130 {
		t.Errorf("interrupted: status %d", status)
	}
	if left, _ := filepath.Glob("*"); len(left) != 1 {
		t.Errorf("commands that load nothing have left %v", left)
	}
	check(t, strings.NewReader("n\n1\n2\n"), "Loaded 2 rows into the new table t.\n", "stdin: 2 rows", "import", "-D", "data", "-t", "t")
	check(t, nil, "sum\n3\n", "", "sql", "-D", "data", "--csv", "-c", "select sum(n) from t")
}
