package catalog

import (
	"strings"
	"testing"
)

func TestDefaultNamesFit(t *testing.T) {
	a, b := func(n int) string { return strings.Repeat("a", n) }, func(n int) string { return strings.Repeat("b", n) }
	for _, c := range []struct {
		table, columns string
		attempt        int
		want           string
	}{
		{"t", "", 0, "t_key"},
		{"t", "a_b", 12, "t_a_b_key12"},
		{a(63), "", 0, a(59) + "_key"},
		{a(63), "b", 0, a(57) + "_b_key"},
		{"a", b(63), 0, "a_" + b(57) + "_key"},
		{a(63), b(63), 1, a(29) + "_" + b(28) + "_key1"},
		{strings.Repeat("é", 31), "", 0, strings.Repeat("é", 29) + "_key"},
	} {
		if got := DefaultName(c.table, c.columns, "key", c.attempt); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
