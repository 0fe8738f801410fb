package datum

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// IsOwnText reports whether the values of a type are held as their text form.
func IsOwnText(t sqltype.Type) bool { return t.Category == sqltype.String || t.Is(systype.Unknown) }

// JSONEncoder appends a value that is not NULL as JSON text. It has working memory, so
// it serves one goroutine.
type JSONEncoder func(dst []byte, v *vector.Vector, i int) []byte

// OrNull appends a value that may be NULL.
func (encode JSONEncoder) OrNull(dst []byte, v *vector.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, "null"...)
	}
	return encode(dst, v, i)
}

// JSONEncoder returns the encoder of a type. The separator goes between the
// outermost elements or fields.
func (f Forms) JSONEncoder(s *Style, t sqltype.Type, separator string) JSONEncoder {
	switch {
	case IsOwnText(t):
		return func(dst []byte, v *vector.Vector, i int) []byte { return AppendJSONString(dst, v.Bytes(i)) }
	case t.Is(sqltype.Bool):
		return func(dst []byte, v *vector.Vector, i int) []byte { return strconv.AppendBool(dst, v.Words[i] != 0) }
	case t.Category == sqltype.Array:
		return f.newJSONArrayEncoder(s, t, separator)
	case t.Category == sqltype.Composite:
		encode := f.newJSONRowEncoder(s, t, separator)
		return func(dst []byte, v *vector.Vector, i int) []byte { return encode(dst, v.Bytes(i)) }
	case t.IsRow():
		encoders := map[*Shape]func(dst, row []byte) []byte{}
		return func(dst []byte, v *vector.Vector, i int) []byte {
			shape, row := CutRecord(v.Bytes(i))
			if encoders[shape] == nil {
				encoders[shape] = f.newJSONRowEncoder(s, shape.Type, separator)
			}
			return encoders[shape](dst, row)
		}
	}
	show := f.TextPrinter(t)
	var text []byte
	switch t.Base {
	case sqltype.JSON.Base, sqltype.JSONB.Base, sqltype.Int2.Base, sqltype.Int4.Base, sqltype.Int8.Base:
		return func(dst []byte, v *vector.Vector, i int) []byte { return show(s, dst, v, i) }
	case sqltype.Float4.Base, sqltype.Float8.Base, sqltype.Numeric.Base:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			// NaN and the infinities end in a letter, and JSON has no such numbers.
			if text = show(s, text[:0], v, i); text[len(text)-1] > '9' {
				return AppendJSONString(dst, text)
			}
			return append(dst, text...)
		}
	case sqltype.Date.Base, sqltype.Timestamp.Base, sqltype.Timestamptz.Base:
		style := *s
		style.Dates = ISODates
		return func(dst []byte, v *vector.Vector, i int) []byte {
			if text = show(&style, text[:0], v, i); !t.Is(sqltype.Date) {
				text = xsdTimestamp(text)
			}
			return AppendJSONString(dst, text)
		}
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		text = show(s, text[:0], v, i)
		return AppendJSONString(dst, text)
	}
}

// xsdTimestamp turns the text form of a timestamp into that of XML Schema, which has a
// T before the time and always shows the minutes of an offset.
func xsdTimestamp(text []byte) []byte {
	clock := bytes.IndexByte(text, ' ')
	if clock < 0 {
		return text
	}
	text[clock] = 'T'
	end := len(bytes.TrimSuffix(text, []byte(" BC")))
	if sign := text[end-len("+00")]; sign == '+' || sign == '-' {
		return slices.Insert(text, end, ':', '0', '0')
	}
	return text
}

// jsonCellEncoder encodes the elements of an array, or one field of rows.
type jsonCellEncoder struct {
	t      sqltype.Type
	encode JSONEncoder
	value  vector.Vector
}

func (f Forms) newJSONCellEncoder(s *Style, t sqltype.Type) *jsonCellEncoder {
	return &jsonCellEncoder{t: t, encode: f.JSONEncoder(s, t, ",")}
}

// next appends the first of some cells, and returns the others.
func (e *jsonCellEncoder) next(dst, cells []byte) (_, rest []byte) {
	e.value.Reset(e.t, 1)
	rest = ReadCell(cells, &e.value, 0)
	return e.encode.OrNull(dst, &e.value, 0), rest
}

// array appends as many cells as fill some dimensions, and returns the others.
func (e *jsonCellEncoder) array(dst, cells []byte, dims []Dim, separator string) (_, rest []byte) {
	if len(dims) == 0 {
		return e.next(dst, cells)
	}
	dst = append(dst, '[')
	for i, start := int32(0), len(dst); i < dims[0].Len && !overgrown(dst, start); i++ {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst, cells = e.array(dst, cells, dims[1:], ",")
	}
	return append(dst, ']'), cells
}

func (f Forms) newJSONArrayEncoder(s *Style, t sqltype.Type, separator string) JSONEncoder {
	element := f.newJSONCellEncoder(s, t.Elem())
	var room [MaxDims]Dim
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dims, cells := CutArray(v.Bytes(i), room[:0])
		if len(dims) == 0 {
			return append(dst, "[]"...)
		}
		dst, _ = element.array(dst, cells, dims, separator)
		return dst
	}
}

func (f Forms) newJSONRowEncoder(s *Style, t sqltype.Type, separator string) func(dst, row []byte) []byte {
	// A label is all that comes between a field and the one before it.
	labels, fields := make([][]byte, len(t.Fields)), make([]*jsonCellEncoder, len(t.Fields))
	before := ""
	for i, field := range t.Fields {
		if !field.Dropped {
			labels[i] = append(AppendJSONString([]byte(before), []byte(field.Name)), ':')
			fields[i], before = f.newJSONCellEncoder(s, field.Type), separator
		}
	}
	return func(dst, row []byte) []byte {
		dst = append(dst, '{')
		start := len(dst)
		for i, field := range fields {
			if field == nil || overgrown(dst, start) {
				_, row = CutCells(row, 1)
			} else {
				dst, row = field.next(append(dst, labels[i]...), row)
			}
		}
		return append(dst, '}')
	}
}
