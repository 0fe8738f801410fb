package builtin

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addJSONEncoders(t *table) {
	for _, typ := range of(tJSON, tJSONB) {
		t.fn("to_"+typ.Name, of(sqltype.AnyElement), typ, perBatch(func(c *ir.Context, args []*vector.Vector) ir.Kernel {
			convert := newJSONConverter(c, args[0].Type, typ)
			return texts(func(r *row, dst []byte) ([]byte, error) { return convert(dst, args[0], r.i) })
		}), stable)
	}
	container := perBatch(func(c *ir.Context, args []*vector.Vector) ir.Kernel {
		plain, lined := newJSONEncoder(c, args[0].Type, ","), jsonEncoder(nil)
		if len(args) > 1 {
			lined = newJSONEncoder(c, args[0].Type, ",\n ")
		}
		return texts(func(r *row, dst []byte) ([]byte, error) {
			if r.intOr(1, 0) != 0 {
				return lined(dst, args[0], r.i), nil
			}
			return plain(dst, args[0], r.i), nil
		})
	})
	t.optional("array_to_json", 1, of(sqltype.AnyArray, tBool), tJSON, container, stable)
	t.optional("row_to_json", 1, of(sqltype.Record, tBool), tJSON, container, stable)
	t.fn("jsonb_pretty", of(tJSONB), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		return appendPrettyJSON(dst, r.bytes(0), 0, len(dst)+vector.MaxValue), nil
	}))
}

// jsonConverter appends a value, which may be NULL, as json or as jsonb. It has working
// memory, so it serves one goroutine.
type jsonConverter func(dst []byte, v *vector.Vector, i int) ([]byte, error)

func newJSONConverter(c *ir.Context, from, to sqltype.Type) jsonConverter {
	encode := newJSONEncoder(c, from, ",")
	if to.Is(tJSON) {
		return func(dst []byte, v *vector.Vector, i int) ([]byte, error) { return encode.orNull(dst, v, i), nil }
	}
	var (
		b    datum.JSONBBuilder
		text []byte
	)
	isJSONB, isString := from.Is(tJSONB), isOwnText(from)
	return func(dst []byte, v *vector.Vector, i int) ([]byte, error) {
		switch b.Start(dst); {
		case v.IsNull(i):
			b.Null()
		case isJSONB:
			b.Value(v.Bytes(i))
		case isString:
			b.String(v.Bytes(i))
		default:
			text = encode(text[:0], v, i)
			b.Parse(text)
		}
		return b.Finish()
	}
}

// isOwnText reports whether the values of a type are held as their text form.
func isOwnText(t sqltype.Type) bool { return t.Category == sqltype.String || t.Is(sqltype.Unknown) }

// jsonEncoder appends a value that is not NULL as JSON text. It has working memory, so
// it serves one goroutine.
type jsonEncoder func(dst []byte, v *vector.Vector, i int) []byte

func (encode jsonEncoder) orNull(dst []byte, v *vector.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, "null"...)
	}
	return encode(dst, v, i)
}

// newJSONEncoder returns the encoder of a type. The separator goes between the
// outermost elements or fields.
func newJSONEncoder(c *ir.Context, t sqltype.Type, separator string) jsonEncoder {
	switch {
	case isOwnText(t):
		return func(dst []byte, v *vector.Vector, i int) []byte { return datum.AppendJSONString(dst, v.Bytes(i)) }
	case t.Is(tBool):
		return func(dst []byte, v *vector.Vector, i int) []byte { return strconv.AppendBool(dst, v.Words[i] != 0) }
	case t.Category == sqltype.Array:
		return newJSONArrayEncoder(c, t, separator)
	case t.Category == sqltype.Composite:
		encode := newJSONRowEncoder(c, t, separator)
		return func(dst []byte, v *vector.Vector, i int) []byte { return encode(dst, v.Bytes(i)) }
	case t.IsRow():
		encoders := map[*datum.Shape]func(dst, row []byte) []byte{}
		return func(dst []byte, v *vector.Vector, i int) []byte {
			shape, row := datum.CutRecord(v.Bytes(i))
			if encoders[shape] == nil {
				encoders[shape] = newJSONRowEncoder(c, shape.Type, separator)
			}
			return encoders[shape](dst, row)
		}
	}
	show := printer(c, t)
	var text []byte
	switch t.Base {
	case tJSON.Base, tJSONB.Base, tInt2.Base, tInt4.Base, tInt8.Base:
		return func(dst []byte, v *vector.Vector, i int) []byte { return show(c.Style, dst, v, i) }
	case tFloat4.Base, tFloat8.Base, tNumeric.Base:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			// NaN and the infinities end in a letter, and JSON has no such numbers.
			if text = show(c.Style, text[:0], v, i); text[len(text)-1] > '9' {
				return datum.AppendJSONString(dst, text)
			}
			return append(dst, text...)
		}
	case tDate.Base, tTimestamp.Base, tTimestamptz.Base:
		style := *c.Style
		style.Dates = datum.ISODates
		return func(dst []byte, v *vector.Vector, i int) []byte {
			if text = show(&style, text[:0], v, i); !t.Is(tDate) {
				text = xsdTimestamp(text)
			}
			return datum.AppendJSONString(dst, text)
		}
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		text = show(c.Style, text[:0], v, i)
		return datum.AppendJSONString(dst, text)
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
	encode jsonEncoder
	value  vector.Vector
}

func newJSONCellEncoder(c *ir.Context, t sqltype.Type) *jsonCellEncoder {
	return &jsonCellEncoder{t: t, encode: newJSONEncoder(c, t, ",")}
}

// next appends the first of some cells, and returns the others.
func (e *jsonCellEncoder) next(dst, cells []byte) (_, rest []byte) {
	e.value.Reset(e.t, 1)
	rest = datum.ReadCell(cells, &e.value, 0)
	return e.encode.orNull(dst, &e.value, 0), rest
}

// array appends as many cells as fill some dimensions, and returns the others.
func (e *jsonCellEncoder) array(dst, cells []byte, dims []datum.Dim, separator string) (_, rest []byte) {
	if len(dims) == 0 {
		return e.next(dst, cells)
	}
	dst = append(dst, '[')
	for i := range dims[0].Len {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst, cells = e.array(dst, cells, dims[1:], ",")
	}
	return append(dst, ']'), cells
}

func newJSONArrayEncoder(c *ir.Context, t sqltype.Type, separator string) jsonEncoder {
	element := newJSONCellEncoder(c, t.Elem())
	var room [datum.MaxDims]datum.Dim
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dims, cells := datum.CutArray(v.Bytes(i), room[:0])
		if len(dims) == 0 {
			return append(dst, "[]"...)
		}
		dst, _ = element.array(dst, cells, dims, separator)
		return dst
	}
}

func newJSONRowEncoder(c *ir.Context, t sqltype.Type, separator string) func(dst, row []byte) []byte {
	// A label is all that comes between a field and the one before it.
	labels, fields := make([][]byte, len(t.Fields)), make([]*jsonCellEncoder, len(t.Fields))
	before := ""
	for i, f := range t.Fields {
		if !f.Dropped {
			labels[i] = append(datum.AppendJSONString([]byte(before), []byte(f.Name)), ':')
			fields[i], before = newJSONCellEncoder(c, f.Type), separator
		}
	}
	return func(dst, row []byte) []byte {
		dst = append(dst, '{')
		for i, field := range fields {
			if field == nil {
				_, row = datum.CutCells(row, 1)
			} else {
				dst, row = field.next(append(dst, labels[i]...), row)
			}
		}
		return append(dst, '}')
	}
}

// appendPrettyJSON puts each item on a line of its own. Indenting can make a text vastly
// larger, so it gives up once dst is longer than limit.
func appendPrettyJSON(dst []byte, j datum.JSONB, depth, limit int) []byte {
	kind := j.Kind()
	if kind.IsScalar() {
		return j.AppendJSON(dst)
	}
	opening, closing := kind.Brackets()
	dst = append(dst, opening)
	first := true
	for key, value := range j.All {
		if len(dst) > limit {
			return dst
		}
		if !first {
			dst = append(dst, ',')
		}
		if dst, first = appendJSONIndent(dst, depth+1), false; kind == datum.JSONObject {
			dst = append(datum.AppendJSONString(dst, key), ": "...)
		}
		dst = appendPrettyJSON(dst, value, depth+1, limit)
	}
	return append(appendJSONIndent(dst, depth), closing)
}

func appendJSONIndent(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, "    "...)
	}
	return dst
}
