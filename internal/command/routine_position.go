package command

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
)

// placeInStatement turns a position in the body of a routine into one in the client's
// statement, if that quotes the body just once. The position then says all that the context did.
func (x *execution) placeInStatement(err error, f *catalog.Function) error {
	e, ok := errors.AsType[*pgerr.Error](err)
	if !ok || e.InternalPosition == 0 || e.InternalQuery != f.Body {
		return err
	}
	statement, before := x.Session.Statement(), string([]rune(f.Body)[:min(e.InternalPosition-1, utf8.RuneCountInString(f.Body))])
	quoted := "$" + f.Body + "$"
	if !strings.Contains(statement, quoted) {
		doubled := strings.NewReplacer("'", "''")
		quoted, before = "'"+doubled.Replace(f.Body)+"'", doubled.Replace(before)
	}
	if strings.Count(statement, quoted) != 1 {
		return err
	}
	opening, _, _ := strings.Cut(statement, quoted)
	placed := *e
	placed.InternalQuery, placed.InternalPosition, placed.Where = "", 0, ""
	placed.Position = utf8.RuneCountInString(opening+quoted[:1]+before) + 1
	return &placed
}
