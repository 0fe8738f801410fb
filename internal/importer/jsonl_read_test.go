package importer

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/barge/barge/internal/infer"
)

// readObjects returns the line and the members of each object, and then any error.
func readObjects(input io.Reader, lenient bool) string {
	r := objectReader{name: "f", input: input, lenient: lenient}
	var out []string
	for {
		o, err := r.next()
		if err != nil {
			out = append(out, err.Error())
		}
		if o == nil {
			return strings.Join(out, "; ")
		}
		text := fmt.Sprint(o.line)
		for _, m := range o.members {
			text += fmt.Sprintf(" %s=%s", m.key, m.value)
		}
		if o.broken {
			text += " broken " + string(o.raw)
		}
		out = append(out, text)
	}
}

func TestObjectsInAnyLayout(t *testing.T) {
	for _, c := range []struct{ input, want, lenient string }{
		{"{\"a\":12}\r\n\r\n{}\r{\"b\":[\"]\"]}", `1 "a"=12; 3; 4 "b"=["]"]`, ""},
		{"[\n {\n  \"a\": true\n },\n {\"a\": -1e3}\n]\n[{}]", `2 "a"=true; 5 "a"=-1e3; 7`, ""},
		{"\x1e{}{},\n\ufeff{\"a\":\"\\u00e9\"}\n\x1a", `1; 1; 2 "a"="\u00e9"`, ""},
		{`{"a":NaN,"b":-Infinity}`, `1 "a"=NaN "b"=-Infinity`, ""},
		{"[]", "", ""},
		{"```jsonl\n// {}\n{\"a\":1,} # b\n```", `3 "a"=1`, ""},
		{`[{},`, "1; f, line 1: the file ends before its array is closed", ""},
		{"[{},\n1]", "1; f, line 2: invalid JSON: expected an object", ""},
		{"{\n\"a\": [1,\n,2]}\n", "f, line 3: invalid JSON: invalid character ',' looking for beginning of value, in the object that starts on line 1", ""},
		{"{}\n{\"a\":Na", "1; f, line 2: the file ends in the middle of an object", `1; 2 broken {"a":Na`},
		{"{\"a\":\n{}\n{}\n", `f, line 3: invalid JSON: expected "," or "}"`, `1 broken {"a":; 2; 3`},
		{"{} x\n[1]\n{}", "1; f, line 1: invalid JSON: expected an object", "1 broken {} x; 2 broken [1]; 3"},
		{"{'a':1}\n", "f, line 1: invalid JSON: expected a key in double quotes", "1 broken {'a':1}"},
	} {
		for lenient, want := range map[bool]string{false: c.want, true: c.lenient} {
			if want == "" {
				want = c.want
			}
			for _, input := range []io.Reader{strings.NewReader(c.input), iotest.OneByteReader(strings.NewReader(c.input))} {
				if got, _, _ := strings.Cut(readObjects(input, lenient), ", but found"); got != want {
					t.Errorf("%q, lenient %t\n got %s\nwant %s", c.input, lenient, got, want)
				}
			}
		}
	}
}

func TestLongArrayNeedsLittleMemory(t *testing.T) {
	element := `{"a":"` + strings.Repeat("x", 1000) + `"},`
	const count = 8 * objectBufferSize / 1000
	r, n := objectReader{input: strings.NewReader("[" + strings.Repeat(element, count) + "{}]")}, 0
	for o, _ := r.next(); o != nil; o, _ = r.next() {
		n++
	}
	if n != count+1 || cap(r.buf) > 2*objectBufferSize {
		t.Errorf("read %d objects with a buffer of %d bytes", n, cap(r.buf))
	}
}

func TestTypesOfJSONValues(t *testing.T) {
	for values, want := range map[string]string{
		`null`:                        "",
		`1 null -9223372036854775808`: "bigint",
		`1 9223372036854775808`:       "numeric",
		`1 2.50 1E-300`:               "numeric",
		`1 NaN "Infinity"`:            "numeric",
		`1 1e999999`:                  "text",
		`"NaN"`:                       "text",
		`"01234" "12"`:                "text",
		`"12"`:                        "text",
		`12 "12"`:                     "text",
		`true 1`:                      "text",
		`true false`:                  "boolean",
		`"2024-02-29" null`:           "date",
		`"2024-02-29" ""`:             "text",
		`"2024-02-29" "n/a"`:          "text",
		`"2024-02-29" 1`:              "text",
		`"13/02/2024"`:                "date",
		`[1] 1 "x"`:                   "jsonb",
		`{}`:                          "jsonb",
		`"\ud83d\ude00" "\\u0000"`:    "text",
		`"a" "\u0000"`:                "json",
		`{"a":"\ud83d"}`:              "json",
	} {
		v := jsonValues{strings: infer.NewColumn(&infer.Rules{NoNullWords: true})}
		for value := range strings.FieldsSeq(values) {
			r := objectReader{input: strings.NewReader(`{"a":` + value + "}")}
			o, err := r.next()
			if err != nil {
				t.Fatal(err)
			}
			v.add(&o.members[0], 1)
		}
		c := v.column("a")
		if c.evidence != nil {
			c.typ = c.evidence.Guess(infer.Setting{}).Type
		}
		if c.typ != want {
			t.Errorf("%s: got %s, want %s", values, c.typ, want)
		}
	}
}
