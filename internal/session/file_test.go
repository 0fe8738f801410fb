package session

import (
	"slices"
	"strings"
	"testing"
)

func TestParseFile(t *testing.T) {
	got, err := ParseFile("f", "\uFEFF# note\r\n\nport=1\r\n  Work_Mem  64MB # note\nsearch_path = '\"a#b\", c'#note\nmy.x = 'it''s \\'\\101\\n\\\\'\nmy.y = ''\nTimeZone = Europe/Paris")
	want := []Setting{{"port", "1"}, {"Work_Mem", "64MB"}, {"search_path", `"a#b", c`}, {"my.x", "it's 'A\n\\"}, {"my.y", ""}, {"TimeZone", "Europe/Paris"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for line, want := range map[string]string{
		"port": "syntax error", "port =": "syntax error", "port = 1 2": "syntax error", "my.x = 'open": "syntax error", "= 1": "syntax error",
		"search_path = a,b": "syntax error", "port = x": "invalid value", "nothing = 1": "unrecognized", "include 'g'": "include is not supported",
		"block_size = 1": `parameter "block_size" cannot be changed`,
	} {
		if _, err := ParseFile("f", "port = 1\n\n"+line); err == nil || !strings.HasPrefix(err.Error(), "f:3: "+want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}
