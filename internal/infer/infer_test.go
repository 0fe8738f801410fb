package infer

import (
	"strings"
	"testing"
)

// read returns the type of a column and its values as they are sent. The values are added in
// two parts, which meet at cut.
func read(t *testing.T, values []string, cut int) string {
	rules := &Rules{}
	c, rest := NewColumn(rules), NewColumn(rules)
	for i, v := range values {
		if i < cut {
			c.Add([]byte(v), int64(i+1))
		} else {
			rest.Add([]byte(v), int64(i+1))
		}
	}
	c.Merge(rest)
	g := c.Guess(Setting{Delimiter: ';'})
	if g.Type == "text" || g.Type == "" {
		return g.Type
	}
	r, _, err := g.As(g.Type, false)
	if err != nil {
		return "ambiguous"
	}
	sent := make([]string, len(values))
	for i, v := range values {
		out, err := r.Append(nil, []byte(v))
		if sent[i] = string(out); err != nil {
			t.Errorf("%q does not read as the %s that it was taken for: %v", v, g.Type, err)
		}
	}
	return g.Type + " " + strings.Join(sent, "|")
}

func TestColumns(t *testing.T) {
	for values, want := range map[string]string{
		"1| 2 |-3|+4||NA":                          "bigint 1|2|-3|4||",
		"9223372036854775807|-9223372036854775808": "bigint 9223372036854775807|-9223372036854775808",
		"1|9223372036854775808":                    "numeric 1|9223372036854775808",
		"1|.5|2.50|1.5E-3|1e5":                     "numeric 1|.5|2.50|1.5E-3|1e5",
		"1|nan|-inf":                               "numeric 1|NaN|-Infinity",
		"1.234|5,5|1.234.567,8":                    "numeric 1234|5.5|1234567.8",
		"1,234|12,34,567.5|1'000|0.123":            "numeric 1234|1234567.5|1000|0.123",
		"1 234,5|1\u00A0234|1\u202F000":            "numeric 1234.5|1234|1000",
		"−1.5|(2.50)|3.5-":                         "numeric -1.5|-2.50|-3.5",
		"83.200.000|9.000":                         "bigint 83200000|9000",
		"1.234|2":                                  "ambiguous",
		"1,234":                                    "ambiguous",
		"yes|No|TRUE|-":                            "boolean t|f|t|",
		"t|f":                                      "boolean t|f",
		"NA|null|":                                 "",

		"2024-02-29|2024/3/1|31 Jan 2024|January 5th, 2024|15-Jan-70|Sept. 1, 2024|NaT": "date 2024-02-29|2024-03-01|2024-01-31|2024-01-05|1970-01-15|2024-09-01|",
		"01.02.2024|13.02.2024":      "date 2024-02-01|2024-02-13",
		"1/2/24|2/13/69":             "date 2024-01-02|2069-02-13",
		"01/01/2024|2024-05-06":      "date 2024-01-01|2024-05-06",
		"01/02/2024|2024-12-31":      "ambiguous",
		"9:05|12:00:01.5 AM|12:30pm": "time 09:05:00|00:00:01.5|12:30:00",
		"2024-01-01|2024-01-01T10:00:00.123456000|Mon Jan  1 23:00:00 2024": "timestamp 2024-01-01 00:00:00|2024-01-01 10:00:00.123456|2024-01-01 23:00:00",
		"Mon, 01 Jan 2024 10:00:00 GMT|01/Jan/2024:10:00:00 -0530":          "timestamptz 2024-01-01 10:00:00+00:00:00|2024-01-01 10:00:00-05:30:00",
		"A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11":                              "uuid A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11",
	} {
		for cut := range strings.Count(values, "|") + 1 {
			if got := read(t, strings.Split(values, "|"), cut); got != want {
				t.Errorf("%s, cut at %d:\n got %s\nwant %s", values, cut, got, want)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, values := range []string{
		"1|01234", "-01", "00.5", "+4912345|+331", "+49 123 456", "192.168.100.200", "123 456 789", "12E3|1E5", "(1)|(2)", "1.|2.", "1.2.3", "1,23,4",
		"$1.50", "5%", "1.5|2,5", "1e9999", "1|x|2", "1|true", "F|F", "NA|DE", "1_000", "0x1F",
		"2023-02-29", "13/01/2024|01/13/2024", "24-01-15", "1.2.10", "2024.1.2", "0000-00-00", "May", "2024-01", "24:00", "23:59:60", "13:00 PM",
		"2024-01-01 10:00:00.1234567", "2024-01-01 10:00 EST", "2024-01-01 10:00Z|2024-01-01 10:00", "2024-01-01|10:00", "10:00-11:00",
	} {
		for cut := range strings.Count(values, "|") + 1 {
			if got := read(t, strings.Split(values, "|"), cut); got != "text" {
				t.Errorf("%s, cut at %d: got %s", values, cut, got)
			}
		}
	}
}

func TestWiden(t *testing.T) {
	for _, c := range [][3]string{
		{"", "date", "date"}, {"smallint", "bigint", "bigint"}, {"numeric(9,2)", "integer", "numeric"}, {"bigint", "double precision", "numeric"},
		{"date", "timestamp", "timestamp"}, {"timestamp", "timestamptz", "text"}, {"boolean", "jsonb", "jsonb"}, {"json", "jsonb", "json"},
	} {
		if a, b := Widen(c[0], c[1]), Widen(c[1], c[0]); a != c[2] || b != c[2] {
			t.Errorf("%q: got %s and %s", c, a, b)
		}
	}
}

func TestValuesAreNotAllocated(t *testing.T) {
	for _, text := range []string{"-1.234,50", "31.01.2024 10:30", "2024-01-01T10:00:00Z", "yes"} {
		c, value, out := NewColumn(&Rules{}), []byte(text), make([]byte, 0, 64)
		c.Add(value, 1)
		g := c.Guess(Setting{})
		r, _, _ := g.As(g.Type, false)
		if n := testing.AllocsPerRun(10, func() { c.Add(value, 2); _, _ = r.Append(out, value) }); n != 0 {
			t.Errorf("%s: %v allocations", text, n)
		}
	}
}
