package builtin

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

func addArrayTexts(t *table) {
	t.optional("array_to_string", 2, of(tAnyArray, tText, tText), tText, joinElements, stable, takesNulls)
	t.optional("string_to_array", 2, of(tText, tText, tText), systype.TextArray, arrays(splitToArray), takesNulls)
	t.fn("parse_ident", of(tText, tBool), systype.TextArray, texts(parseIdent))
	t.functions["parse_ident"][0].Params = []catalog.Param{{Name: "str", Type: tText}, {Name: "strict", Type: tBool, Default: "true"}}
}

func joinElements(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	show := printer(c, args[0].Type.Elem())
	return arrays(func(r *row, dst []byte) ([]byte, error) {
		if r.isNull(1) {
			r.setNull()
			return dst, nil
		}
		var separator []byte
		elements := &r.array(0).elements
		for k := range elements.Words {
			if err := r.checkGrowth(dst, 0); err != nil {
				return nil, err
			}
			switch {
			case !elements.IsNull(k):
				dst = show(r.Style, append(dst, separator...), elements, k)
			case r.has(2) && !r.isNull(2):
				dst = append(append(dst, separator...), r.bytes(2)...)
			default:
				continue
			}
			separator = r.bytes(1)
		}
		return dst, nil
	})(c, args, out)
}

func splitToArray(r *row, dst []byte) ([]byte, error) {
	var s stringFields
	if err := s.Start(r.Context, r.args, r.i); err != nil {
		return nil, err
	}
	return appendFields(r, dst, &s)
}

// appendFields appends the array of the texts in a set that has been started. They become cells a batch
// at a time, since a vector of them all could take many times the room.
func appendFields(r *row, dst []byte, set ir.Generator) ([]byte, error) {
	fields, count := &r.arrayState(0).elements, 0
	for r.scratch = r.scratch[:0]; ; {
		fields.Reset(tText, 0)
		if err := cmp.Or(set.Next(fields, vector.MaxRows), r.checkGrowth(dst, int64(len(r.scratch))), work.Err(r.Ctx)); err != nil {
			return nil, err
		}
		switch {
		case count == 0 && fields.Len() < vector.MaxRows:
			return datum.AppendList(dst, fields, 0, fields.Len()), nil
		case count+fields.Len() > datum.MaxElements:
			return nil, datum.ErrArraySize
		}
		for i := range fields.Words {
			r.scratch = datum.AppendCell(r.scratch, fields, i)
		}
		if count += fields.Len(); fields.Len() < vector.MaxRows {
			break
		}
	}
	return append(datum.AppendDims(dst, []datum.Dim{{Len: int32(count), Lower: 1}}), r.scratch...), nil
}

func parseIdent(r *row, dst []byte) ([]byte, error) {
	text := r.string(0)
	invalid := func(detail string) ([]byte, error) {
		return nil, invalidParameter(`string is not a valid identifier: "%s"`, text).WithDetail("%s", detail)
	}
	var names []string
	for rest, dotted := text, true; dotted; {
		rest = strings.TrimLeft(rest, chars.Spaces)
		name, after, closed := chars.CutName(rest, ".")
		switch end := identLength(rest); {
		case end > 0:
			name, after = chars.Lower(rest[:end]), rest[end:]
		case strings.HasPrefix(rest, `"`) && !closed:
			return invalid("String has unclosed double quotes.")
		case strings.HasPrefix(rest, `"`) && name == "":
			return invalid("Quoted identifier must not be empty.")
		case strings.HasPrefix(rest, `"`):
		case strings.HasPrefix(rest, "."):
			return invalid(`No valid identifier before ".".`)
		case names != nil:
			return invalid(`No valid identifier after ".".`)
		default:
			return invalid("")
		}
		names = append(names, name)
		if rest, dotted = strings.CutPrefix(strings.TrimLeft(after, chars.Spaces), "."); !dotted && rest != "" && r.int(1) != 0 {
			return invalid("")
		}
	}
	return datum.AppendTextList(dst, names), nil
}

// identLength returns the length of the unquoted name that text starts with.
func identLength(text string) int {
	for i := range len(text) {
		if c := text[i]; !chars.IsAlpha(c) && c != '_' && c < utf8.RuneSelf && (i == 0 || !chars.IsDigit(c) && c != '$') {
			return i
		}
	}
	return len(text)
}
