package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addJSONEncoders(t *table) {
	for _, typ := range of(tJSON, tJSONB) {
		t.fn("to_"+typ.Name, of(systype.AnyElement), typ, perBatch(func(c *ir.Context, args []*vector.Vector) ir.Kernel {
			convert := newJSONConverter(c, args[0].Type, typ)
			return texts(func(r *row, dst []byte) ([]byte, error) { return convert(dst, args[0], r.i) })
		}), stable)
	}
	container := perBatch(func(c *ir.Context, args []*vector.Vector) ir.Kernel {
		plain, lined := newJSONEncoder(c, args[0].Type, ","), datum.JSONEncoder(nil)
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
	t.optional("array_to_json", 1, of(systype.AnyArray, tBool), tJSON, container, stable)
	t.optional("row_to_json", 1, of(systype.Record, tBool), tJSON, container, stable)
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
		return func(dst []byte, v *vector.Vector, i int) ([]byte, error) { return encode.OrNull(dst, v, i), nil }
	}
	var (
		b    datum.JSONBBuilder
		text []byte
	)
	isJSONB, isString := from.Is(tJSONB), datum.IsOwnText(from)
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

func newJSONEncoder(c *ir.Context, t sqltype.Type, separator string) datum.JSONEncoder {
	forms := datum.Forms{Printer: func(t sqltype.Type) datum.Printer { return printer(c, t) }}
	return forms.JSONEncoder(c.Style, t, separator)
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
