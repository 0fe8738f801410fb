package format

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var (
	postgres = flag.String("postgres", "", "rewrite the expected results from the PostgreSQL server at this `URL`")
	caseFile = flag.String("cases", "testdata/cases.tsv", "the file of cases")
)

const caseTable = "create temp table t (a text not null, b int, c varchar(3))"

// dialects are COPY's options for reading and writing, and what they mean.
var dialects = map[string]struct {
	from, to string
	kind     Kind
	adjust   func(*Layout)
}{
	"text":   {"format text", "", Text, func(*Layout) {}},
	"csv":    {"format csv", "", CSV, func(*Layout) {}},
	"binary": {"format binary", "", Binary, func(*Layout) {}},
	"pipe": {"delimiter '|', null 'x', header", "", Text, func(l *Layout) {
		l.Delimiter, l.Null, l.Header = '|', "x", WithHeader
	}},
	"escape": {`format csv, escape '\', null 'x'`, "", CSV, func(l *Layout) { l.Escape, l.Null = '\\', "x" }},
	"match":  {"format csv, header match", "format csv, header", CSV, func(l *Layout) { l.Header = MatchHeader }},
	"force": {"format csv, force_not_null (a, c), force_null (b, c)", "format csv, force_quote (b)", CSV, func(l *Layout) {
		l.Columns[0].ForceNotNull, l.Columns[2].ForceNotNull = true, true
		l.Columns[1].ForceNull, l.Columns[2].ForceNull, l.Columns[1].ForceQuote = true, true, true
	}},
	"latin1":  {"encoding 'latin1'", "", Text, func(l *Layout) { l.Encoding, _ = FindEncoding("ISO-8859-1") }},
	"win1252": {"encoding 'win1252'", "", Text, func(l *Layout) { l.Encoding, _ = FindEncoding("Win1252") }},
}

// TestCases runs lines of a dialect, a quoted input, and what PostgreSQL made of
// it: the rows written back, or the error. The input is cut at every position.
func TestCases(t *testing.T) {
	if *postgres != "" {
		rewrite(t)
	}
	for n, fields := range readCases(t) {
		d := dialects[fields[0]]
		layout := newLayout(d.kind, sqltype.Text, sqltype.Int4, sqltype.Varchar.WithLength(3))
		d.adjust(&layout)
		input, _ := strconv.Unquote(fields[1])
		everyCut(Reader{Layout: layout, Table: "t"}, len(input), func(r Reader) bool {
			got, err := readBack(t.Context(), r, iotest.DataErrReader(strings.NewReader(input)))
			if e := pgerr.From(err); e != nil {
				got = describe(string(e.Code), e.Message, e.Hint, e.Where)
			}
			if got = strconv.Quote(got); got != fields[2] {
				t.Errorf("line %d, chunks of %d: %s %s\n got %s\nwant %s", n+1, r.ChunkSize, fields[0], fields[1], got, fields[2])
			}
			return got == fields[2]
		})
	}
}

func describe(code, message, hint, where string) string {
	if code == string(pgerr.NotNullViolation) {
		message = ""
	}
	return strings.Join([]string{code, message, hint, where}, "; ")
}

func readCases(t *testing.T) (cases [][]string) {
	data, err := os.ReadFile(*caseFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		cases = append(cases, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return cases
}

func rewrite(t *testing.T) {
	ctx := t.Context()
	conn, err := pgconn.Connect(ctx, *postgres)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(context.Background())
	var out bytes.Buffer
	for _, fields := range readCases(t) {
		d := dialects[fields[0]]
		if d.to == "" {
			d.to = d.from
		}
		input, _ := strconv.Unquote(fields[1])
		var rows strings.Builder
		if err = conn.Exec(ctx, "begin;"+caseTable).Close(); err == nil {
			_, err = conn.CopyFrom(ctx, strings.NewReader(input), "copy t from stdin ("+d.from+")")
		}
		if err == nil {
			_, err = conn.CopyTo(ctx, &rows, "copy t to stdout ("+d.to+")")
		}
		if e, ok := errors.AsType[*pgconn.PgError](err); ok {
			rows.WriteString(describe(e.Code, e.Message, e.Hint, e.Where))
			err = nil
		}
		if err = errors.Join(err, conn.Exec(ctx, "rollback").Close()); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&out, "%s\t%q\t%q\n", fields[0], input, rows.String())
	}
	if err := os.WriteFile(*caseFile, out.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}
