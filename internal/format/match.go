package format

import (
	"slices"
	"strings"

	"github.com/barge/barge/pgerr"
)

// Match returns the column that a name in a file stands for: the one with that very
// name, or else the only one that differs from it in case alone. If there is none, it
// returns -1 where the statement lists its columns, and otherwise an error, since the
// values would be lost unasked.
func (l *Layout) Match(name string) (int, error) {
	if i := slices.IndexFunc(l.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return i, nil
	}
	alike := func(c Column) bool { return strings.EqualFold(c.Name, name) }
	switch i := slices.IndexFunc(l.Columns, alike); {
	case i >= 0 && slices.ContainsFunc(l.Columns[i+1:], alike):
		return -1, pgerr.New(pgerr.AmbiguousColumn, `column "%s" of the file matches more than one of the table`, name)
	case i >= 0 || l.Listed:
		return i, nil
	}
	return -1, malformed(`column "%s" of the file is not in the table`, name).
		WithHint("Add it to the table, or list the columns to load after the table's name.")
}
