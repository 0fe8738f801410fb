package promise

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	const record = "# comment\na\nc\n"
	for _, c := range []struct {
		facts  string
		update bool
		// report matches the error, and after is the record once compared.
		report, after string
	}{
		{"c a", false, `^<nil>$`, record},
		{"a b c", false, `product\.\nNew.*\n\+ b$`, record},
		{"a", false, `BREAKS.*\n- c$`, record},
		{"a d", false, `BREAKS.*\n- c\nNew.*\n\+ d$`, record},
		{"c b a b", true, `^<nil>$`, "# comment\na\nb\nc\n"},
		{"a d", true, `BREAKS.*\n- c\n`, record},
	} {
		path := filepath.Join(t.TempDir(), "record.txt")
		if err := os.WriteFile(path, []byte(record), 0o666); err != nil {
			t.Fatal(err)
		}
		report := fmt.Sprint(compare(path, strings.Fields(c.facts), c.update))
		after, _ := os.ReadFile(path)
		if !regexp.MustCompile(c.report).MatchString(report) || string(after) != c.after {
			t.Errorf("%q, update %v: reported %q and left %q", c.facts, c.update, report, after)
		}
	}
}
