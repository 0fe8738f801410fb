package catalog

import (
	"cmp"
	"slices"
	"testing"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func TestLabelsKeepTheirOrderUntilThereIsNoRoom(t *testing.T) {
	for name, test := range map[string]struct {
		place   func(labels int) int
		after   bool
		atLeast int
	}{
		"at the end":          {func(n int) int { return n }, true, 30_000},
		"at the start":        {func(int) int { return 0 }, false, 30_000},
		"each after the last": {func(n int) int { return n - 1 }, true, 250},
		"after the same one":  {func(int) int { return 1 }, true, 40},
	} {
		enum := &Type{Kind: Enum, Labels: NewLabels([]string{"a", "b"})}
		var err error
		for err == nil {
			err = enum.InsertLabel("", test.place(len(enum.Labels)), test.after)
		}
		if pgerr.CodeOf(err) != pgerr.ProgramLimitExceeded || len(enum.Labels) < test.atLeast {
			t.Errorf("%s: %v after %d labels", name, err, len(enum.Labels))
		}
		// Equal words count as out of order.
		if !slices.IsSortedFunc(enum.Labels, func(a, b sqltype.Label) int { return cmp.Or(cmp.Compare(a.Word, b.Word), -1) }) {
			t.Errorf("%s: the words do not rise", name)
		}
	}
}
