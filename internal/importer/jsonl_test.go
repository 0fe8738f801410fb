package importer

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/encoding/unicode"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/internal/shell"
)

// importJSON loads a file into the table t, and returns the table's columns and rows, and
// those of any reject table; or else the error.
func importJSON(t *testing.T, o Options, setup, file string) string {
	t.Helper()
	db, err := barge.Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	config, err := db.ConnConfig()
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	m := Import{Options: o, Stdin: strings.NewReader(file), Stdout: io.Discard, Stderr: io.Discard}
	m.Table = "t"
	defer m.Close()
	if err := m.Scan(t.Context(), []string{shell.StandardInput}); err != nil {
		return err.Error()
	}
	err = shell.Connect(t.Context(), "test", shell.Options{Config: &config.Config, Stdout: io.Discard, Stderr: io.Discard}, func(c *shell.Client) error {
		if err := c.Conn.Exec(t.Context(), "set timezone = 'UTC';"+setup).Close(); err != nil {
			return err
		}
		if _, err := m.load(t.Context(), c); err != nil {
			return err
		}
		queries := []string{`(select string_agg(attname || ' ' || atttypid::regtype, '; ' order by attnum)
			from pg_attribute where attrelid = 't'::regclass and attnum > 0)`, "t"}
		if o.RejectTable != "" {
			queries = append(queries, "(select line, sqlstate, raw from bad order by 1)")
		}
		for _, query := range queries {
			if _, err := c.Conn.CopyTo(t.Context(), &out, "copy "+query+" to stdout (delimiter '|', null '~')"); err != nil {
				return err
			}
		}
		return nil
	})
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Where + ": " + e.Message
	} else if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(out.String())
}

func TestJSONAsItIsSaved(t *testing.T) {
	const (
		first  = `{"id": 1, "name": "Zoë", "zip": "01234", "day": "2024-02-03"}`
		second = `{"id": 2, "zip": "12", "day": "2024-12-13", "tags": ["a", {"b": 1.50}]}`
		lines  = first + "\n" + second + "\n"
		want   = "id bigint; name text; zip text; day date; tags jsonb\n1|Zoë|01234|2024-02-03|~\n" + `2|~|12|2024-12-13|["a", {"b": 1.50}]`
	)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(lines) }
	for name, file := range map[string]string{
		"plain":           lines,
		"Windows":         "\ufeff" + replaced("\n", "\r\n\r\n"),
		"CR":              replaced("\n", "\r"),
		"UTF-16":          wide,
		"Windows-1252":    replaced("ë", "\xeb"),
		"escapes":         replaced("ë", `\u00eb`, `"id": 2`, `"\u0069d": 2`),
		"array":           "[" + first + "," + second + "]",
		"pretty":          replaced("{", "{\r\n  ", ", ", ",\r\n  "),
		"capitals":        replaced(`"id"`, `"ID"`, `"name"`, `" Name "`),
		"trailing commas": replaced("}\n", ",},\n"),
		"comments":        "// exported\n" + lines + "# end",
		"Markdown":        "```jsonl\n" + lines + "```\n",
		"day first":       replaced("2024-02-03", "03/02/2024", "2024-12-13", "13/12/2024"),
		"month names":     replaced("2024-02-03", "3 Feb 2024", "2024-12-13", "13 Dec 2024"),
	} {
		if got := importJSON(t, Options{}, "", file); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestJSONKeepsEveryValue(t *testing.T) {
	for _, c := range []struct {
		options           Options
		setup, file, want string
	}{
		{file: `{"a b":1,"A_B":2,"":3,"x\"; drop":4}`, want: "a_b bigint; a_b_2 bigint; column_3 bigint; x_drop bigint\n1|2|3|4"},
		{file: `{"a":NaN,"b":1,"c":null}{"a":0.1,"b":"x"}`, want: "a numeric; b text; c text\nNaN|1|~\n0.1|x|~"},
		{file: `{"a":"x\u0000"}`, want: "a json\n" + `"x\\u0000"`},
		{Options{Nulls: []string{"n/a"}}, "", `{"a":"n/a"}{"a":1}`, "a bigint\n~\n1"},
		{Options{Exclude: []string{"a"}}, "", `{"a":1,"b":2}{"a":3}`, "b bigint\n2\n~"},
		{Options{Types: map[string]string{"a": "int"}}, "", `{"a":"007"}`, "a integer\n7"},
		{Options{Rules: infer.Rules{Order: "dmy"}}, "", `{"a":"03/02/2024"}`, "a date\n2024-02-03"},
		{setup: `create table t ("Id" int, d date, n int default 5)`, file: `{"id":1.0,"d":""}{"d":"13.01.2024"}`,
			want: "Id integer; d date; n integer\n1|~|5\n~|2024-01-13|5"},
		{Options{RejectTable: "bad"}, "create table t (a int primary key, d date)",
			"{\"A\":1}\n\n{\"A\":\n{\"A\":1} {\"A\":2}\n{\"A\":3,\"d\":\"soon\"}\n",
			"a integer; d date\n1|~\n2|~\n3|22P02|{\"A\":\n4|23505|{\"A\":1}\n5|22007|{\"A\":3,\"d\":\"soon\"}"},
	} {
		if got := importJSON(t, c.options, c.setup, c.file); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestJSONRefusals(t *testing.T) {
	for _, c := range []struct{ setup, file, want string }{
		{"", `{"a":"03/02/2024"}`, "line 1: column a: day and month cannot be told apart"},
		{"create table t (a date)", "{\"a\":\"\"}\n{\"a\":\"03/02/2024\"}", "line 2: column a: day and month cannot be told apart"},
		{"create table t (a int)", `{"a":"007"}`, "would lose its leading zero"},
		{"create table t (a int)", "[\n{\"a\":1},{\"a\":2},\n\n{\n\"a\":true}]", `line 4, column a: "true"`},
		{"", `{"a":1,"a":2}`, `more than one value for column "a"`},
		{"", `{"a":` + strings.Repeat("[", 20000) + "]}", "exceeded max depth"},
	} {
		if got := importJSON(t, Options{}, c.setup, c.file); !strings.Contains(got, c.want) {
			t.Errorf("%.50s\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}
