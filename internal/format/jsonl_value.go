package format

import (
	"bytes"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// jsonlColumn converts JSON values other than null to the type of a column, by the rules of
// json_populate_record.
type jsonlColumn struct {
	*Column
	style  *datum.Style
	target *datum.JSONTarget[datum.JSON]
	// borrowable is the length up to which a text is its own value, or -1.
	borrowable                     int
	isJSON, isContainer, isInteger bool
}

func newJSONLColumn(l *Layout, c *Column) jsonlColumn {
	t := c.Type
	to := jsonlColumn{
		Column: c, style: l.Style, target: datum.NewJSONTarget[datum.JSON](l.Forms, l.Style, c.Name, t), borrowable: -1,
		isJSON:      t.Is(sqltype.JSON) || t.Is(sqltype.JSONB),
		isContainer: t.Category == sqltype.Array || t.Category == sqltype.Composite,
		isInteger:   t.Is(sqltype.Int2) || t.Is(sqltype.Int4) || t.Is(sqltype.Int8),
	}
	to.target.AllowRagged()
	if t.Is(sqltype.Text) || t.Is(sqltype.Varchar) {
		if to.borrowable = vector.MaxValue; t.Mod != sqltype.NoMod {
			to.borrowable = t.Length()
		}
	}
	return to
}

// borrow makes a row of a text vector point at a value without escapes, which is at the
// given offset of its arena.
func (c *jsonlColumn) borrow(value []byte, offset int, v *vector.Vector, row int) error {
	size := len(value)
	if value[0] == '"' {
		offset, size = offset+1, size-2
	}
	if v.Words[row] = vector.Span(offset, size); size > c.borrowable {
		return datum.ApplyMod(c.Type, false, v, row)
	}
	return nil
}

func (c *jsonlColumn) set(value []byte, mayBeEscaped bool, v *vector.Vector, row int) error {
	switch quoted := value[0] == '"'; {
	case c.isJSON:
		return c.Parse(c.style, value, v, row)
	case c.isContainer, quoted && mayBeEscaped && bytes.IndexByte(value, '\\') >= 0:
		return c.target.Set(value, v, row)
	case quoted:
		return c.Parse(c.style, value[1:len(value)-1], v, row)
	case c.isInteger && value[0] <= '9':
		value = asInteger(value)
	}
	return c.Parse(c.style, value, v, row)
}

// asInteger spells a whole number such as 7.0 or 1e3 in digits alone, and returns any other
// as it is. JSON has one kind of number, and many programs write all of them as floats.
func asInteger(number []byte) []byte {
	digits := 1
	for digits < len(number) && number[digits]-'0' <= 9 {
		digits++
	}
	if digits == len(number) {
		return number
	}
	text := number
	if bytes.ContainsAny(number, "eE") {
		x, err := datum.ParseNumeric(number)
		if err != nil {
			return number
		}
		text = []byte(x.String())
	}
	const longest = len("-9223372036854775808")
	if whole, fraction, _ := bytes.Cut(text, []byte(".")); len(whole) <= longest && len(bytes.TrimLeft(fraction, "0")) == 0 {
		return whole
	}
	return number
}

// shown returns a value as the input function saw it, if that is text.
func (c *jsonlColumn) shown(value datum.JSON) []byte {
	if _, err := value.Checked(); err != nil || c.isJSON {
		return value
	}
	return value.AppendText([]byte{})
}
