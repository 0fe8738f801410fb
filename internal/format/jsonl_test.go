package format

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// jsonlOutcome returns a line for each row that is loaded or skipped, or else the error.
func jsonlOutcome(ctx context.Context, r Reader, input io.Reader) string {
	var (
		mu      sync.Mutex
		parts   = map[int][]string{}
		skipped []string
	)
	r.Table = "t"
	r.Part = func(_, n int) Part {
		return partFunc(func(_ context.Context, b *Rows) error {
			mu.Lock()
			defer mu.Unlock()
			for row := range b.Rows {
				var cells []string
				for i, v := range b.Columns {
					switch {
					case len(b.Absent[i]) > 0 && b.Absent[i][row]:
						cells = append(cells, "DEFAULT")
					case v.IsNull(row):
						cells = append(cells, "NULL")
					default:
						cells = append(cells, datum.Text(r.Style, v, row))
					}
				}
				parts[n] = append(parts[n], strings.Join(cells, "|"))
			}
			return nil
		})
	}
	r.Skipped = func(_ context.Context, rows []BadRow) error {
		for _, bad := range rows {
			skipped = append(skipped, fmt.Sprintf("line %d %s %s", bad.Line, pgerr.CodeOf(bad.Err), bad.Raw))
		}
		return nil
	}
	if _, err := r.Read(ctx, stream{input}); err != nil {
		e := pgerr.From(err)
		outcome := string(e.Code) + " " + e.Where[strings.LastIndexByte(e.Where, '\n')+1:]
		if strings.Contains(e.Hint, "barge import") {
			outcome += " (import)"
		}
		return outcome
	}
	var lines []string
	for _, n := range slices.Sorted(maps.Keys(parts)) {
		lines = append(lines, parts[n]...)
	}
	return strings.Join(append(lines, skipped...), "\n")
}

func expectJSONL(t *testing.T, r Reader, input, want string) {
	t.Helper()
	for _, size := range []int{0, 1, 17} {
		r.Workers, r.ChunkSize, r.BatchRows = 3, size, size%5
		if got := jsonlOutcome(t.Context(), r, strings.NewReader(input)); got != want {
			t.Errorf("%.200q in chunks of %d\n got %.300q\nwant %.300q", input, size, got, want)
		}
	}
}

func TestJSONLLines(t *testing.T) {
	r := Reader{Layout: newLayout(JSONL, sqltype.Int4, sqltype.Text)}
	for input, want := range map[string]string{
		"": "",
		"\ufeff\r\n \t\n{\"a\":1,\"b\":\"é\"}\r\n\n" + ` { "b" : null , "A" : 2 } ` + "\n{}": "1|é\n2|NULL\nDEFAULT|DEFAULT",
		`{"\u0061":3,"b":"\ud83d\ude00\n\"\/"}` + "\n" + `{"a":4,"b":"plain"}`:               "3|😀\n\"/\n4|plain",

		"\n\n{\"a\":\"x\"}\r\n":       `22P02 COPY t, line 3, column a: "x"`,
		`{"a":1,"a":1}`:               `22P04 COPY t, line 1: "{"a":1,"a":1}"`,
		`{"a":null,"A":1}`:            `22P04 COPY t, line 1: "{"a":null,"A":1}"`,
		"{}\n{\"c\":1}\r\n":           `22P04 COPY t, line 2: "{"c":1}"`,
		`{"c":1`:                      `22P02 COPY t, line 1: "{"c":1"`,
		`{"a":01}`:                    `22P02 COPY t, line 1: "{"a":01}"`,
		`{"a":1,}`:                    `22P02 COPY t, line 1: "{"a":1,}"`,
		`{"a":NaN}`:                   `22P02 COPY t, line 1: "{"a":NaN}"`,
		"{\"b\":\"\t\"}":              "22P02 COPY t, line 1: \"{\"b\":\"\t\"}\"",
		"{}\n{\"b\":\"\xe9\"}\n":      `22021 COPY t, line 2`,
		"{\"b\":\"\x00\"}":            `22021 COPY t, line 1`,
		`{"b":"\u0000"}`:              `22P05 COPY t, line 1, column b: ""\u0000""`,
		`{"b":"\ud83d"}`:              `22P02 COPY t, line 1, column b: ""\ud83d""`,
		`{"\u0000":1}`:                `22P05 COPY t, line 1: "{"\u0000":1}"`,
		"{\"b\":\"\\u0000\"}\n{\"a\"": `22P05 COPY t, line 1, column b: ""\u0000""`,

		"null":              `22P04 COPY t, line 1: "null" (import)`,
		`{"a":1}{"a":2}`:    `22P02 COPY t, line 1: "{"a":1}{"a":2}" (import)`,
		"{\"a\":1,\n\"b\"}": `22P02 COPY t, line 1: "{"a":1," (import)`,
	} {
		expectJSONL(t, r, input, want)
	}
	r.Listed = true
	expectJSONL(t, r, `{"x":{"a":[1,"}"]},"a":1,"y":"\u0000"}`, "1|DEFAULT")
	expectJSONL(t, r, `{"x":[1,],"a":1}`, `22P02 COPY t, line 1: "{"x":[1,],"a":1}"`)
}

func TestJSONOfAnotherShapeIsRefusedAtOnce(t *testing.T) {
	r := Reader{Layout: newLayout(JSONL, sqltype.Int4), Workers: 1, Tolerated: RowFault}
	for _, start := range []string{`[{"a":1},`, "\ufeff[\r\n  {\r\n", "{\n  \"a\": 1\n}\n", "\xff\xfe{\x00"} {
		input := io.MultiReader(strings.NewReader(start+strings.Repeat(" ", jsonlHeadSize)), iotest.ErrReader(io.ErrNoProgress))
		if got := jsonlOutcome(t.Context(), r, input); got != "22P04  (import)" {
			t.Errorf("%q: got %q", start, got)
		}
	}
}

func TestJSONLValues(t *testing.T) {
	pair := systype.NewComposite(systype.Identity{OID: 20000, ArrayOID: 20001, Name: "pair"}, []sqltype.Field{{Name: "n", Type: sqltype.Int4}, {Name: "s", Type: systype.TextArray}})
	for _, c := range []struct {
		typ         sqltype.Type
		value, want string
	}{
		{sqltype.Int8, `9007199254740993`, "9007199254740993"},
		{sqltype.Int8, `-7.00`, "-7"},
		{sqltype.Int8, `1.5e3`, "1500"},
		{sqltype.Int8, `"12"`, "12"},
		{sqltype.Int8, `1.5`, "22P02"},
		{sqltype.Int8, `1e-400`, "22P02"},
		{sqltype.Int8, `true`, "22P02"},
		{sqltype.Int2, `32768`, "22003"},
		{sqltype.Numeric, `0.10000000000000000000000010`, "0.10000000000000000000000010"},
		{sqltype.Float8, `"-Infinity"`, "-Infinity"},
		{sqltype.Bool, `false`, "f"},
		{sqltype.Text, `1.50e1`, "1.50e1"},
		{sqltype.Text, `{"k": [null, "\u0000"]}`, `{"k": [null, "\u0000"]}`},
		{sqltype.Text, `"null"`, "null"},
		{sqltype.Varchar.WithLength(2), `"éé "`, "éé"},
		{sqltype.Varchar.WithLength(2), `"abc"`, "22001"},
		{sqltype.Varchar.WithLength(2), `"a\tc"`, "22001"},
		{sqltype.Bytea, `"\\x00ff"`, `\x00ff`},
		{sqltype.JSON, `"{\u0000}"`, `"{\u0000}"`},
		{sqltype.JSONB, `"[1]"`, `"[1]"`},
		{sqltype.JSONB, `{"b":1.0,"a":null}`, `{"a": null, "b": 1.0}`},
		{sqltype.JSONB, `["\u0000"]`, "22P05"},
		{sqltype.JSON, strings.Repeat("[", datum.MaxJSONDepth), "54001"},
		{sqltype.Int4.ArrayOf(), `[[1,null],["3",4]]`, "{{1,NULL},{3,4}}"},
		{sqltype.Int4.ArrayOf(), `[]`, "{}"},
		{sqltype.Int4.ArrayOf(), `"[0:0]={1}"`, "[0:0]={1}"},
		{sqltype.Int4.ArrayOf(), `[[1],[2,3]]`, "22P02"},
		{sqltype.Int4.ArrayOf(), `1`, "22P02"},
		{systype.TextArray, `["\u0000"]`, "22P05"},
		{sqltype.JSONB.ArrayOf(), `[[1],"x"]`, `{[1],"\"x\""}`},
		{pair, `{"s":["a b"]}`, `(,"{""a b""}")`},
		{pair.ArrayOf(), `[{"n":1},null]`, `{"(1,)",NULL}`},
		{pair, `[1]`, "22023"},
	} {
		r := Reader{Layout: newLayout(JSONL, c.typ), Workers: 1}
		got := jsonlOutcome(t.Context(), r, strings.NewReader(`{"a":`+c.value+"}"))
		if got, _, _ = strings.Cut(got, " COPY t"); got != c.want {
			t.Errorf("%.40s as %s: got %s, want %s", c.value, c.typ, got, c.want)
		}
	}
}

func TestJSONLFaults(t *testing.T) {
	lines := []string{`{"a":1,"b":1}`, `{"a":2,"b":"x"}`, ``, `{"a":"y","b":"z"}`, `{"a":3}`, `{"a":`, "\xff", `[1]`, `{"a":4,"b":4}`}
	r := Reader{Layout: newLayout(JSONL, sqltype.Int4, sqltype.Int4)}
	input := strings.Join(lines, "\r\n")
	expectJSONL(t, r, input, `22P02 COPY t, line 2, column b: "x"`)
	r.Tolerated = ValueFault
	expectJSONL(t, r, input, `22P02 COPY t, line 6: "{"a":" (import)`)
	r.Tolerated = RowFault
	expectJSONL(t, r, input, "1|1\n3|DEFAULT\n4|4\nline 2 22P02 "+lines[1]+"\nline 4 22P02 "+lines[3]+
		"\nline 6 22P02 {\"a\":\nline 7 22021 \xff\nline 8 22P04 [1]")

	r.Workers = 1
	cut := io.MultiReader(strings.NewReader("{}\n{}"), iotest.ErrReader(pgerr.New(pgerr.QueryCanceled, "gave up")))
	if got := jsonlOutcome(t.Context(), r, cut); got != "57014 COPY t, line 2" {
		t.Errorf("got %q", got)
	}
}

func TestJSONLKeysThatNeverRepeat(t *testing.T) {
	r := Reader{Layout: newLayout(JSONL, sqltype.Int4), Workers: 1}
	r.Listed = true
	var input, want []string
	for i := range maxKnownKeys + 10 {
		input, want = append(input, fmt.Sprintf(`{"k%d":0,"a":%[1]d}`, i)), append(want, fmt.Sprint(i))
	}
	if got := jsonlOutcome(t.Context(), r, strings.NewReader(strings.Join(input, "\n"))); got != strings.Join(want, "\n") {
		t.Errorf("got %.100q", got)
	}
}

// jsonlRecords returns a reader that drops its rows, and a file for it.
func jsonlRecords(rows int) (Reader, []byte) {
	r := Reader{Workers: 1, Layout: newLayout(JSONL, sqltype.Int8, sqltype.Timestamp, sqltype.NumericOf(12, 2), sqltype.Bool,
		sqltype.Text, sqltype.Text, systype.TextArray)}
	r.Part = func(_, _ int) Part { return partFunc(func(context.Context, *Rows) error { return nil }) }
	var file strings.Builder
	for i := range rows {
		note := []string{`,"f":"plain words"`, `,"f":"a \"quoted\" word"`, `,"f":null`, ``}[i%4]
		fmt.Fprintf(&file, `{"a":%d,"b":"2024-03-01T10:%02d:07","c":%d.25,"d":%t,"e":"%x"%s,"g":["x","y"]}`+"\n", i, i%60, i%999, i%3 == 0, i*7919, note)
	}
	return r, []byte(file.String())
}
