package format

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// jsonlField writes one member of each object.
type jsonlField struct {
	// label is all that comes between the value and the one before it.
	label  []byte
	encode datum.JSONEncoder
}

// newJSONLEncoder returns a function that appends a row as row_to_json spells it, and a
// line end. It has working memory, so it serves one goroutine.
func newJSONLEncoder(l *Layout) (func(dst []byte, b *vector.Batch, row int) []byte, error) {
	fields, names := make([]jsonlField, len(l.Columns)), map[string]bool{}
	before := ""
	for i, c := range l.Columns {
		if names[c.Name] {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, c.Name).
				WithDetail("The keys of an object must differ.").WithHint("Give the columns names of their own with AS.")
		}
		names[c.Name] = true
		fields[i] = jsonlField{append(datum.AppendJSONString([]byte(before), []byte(c.Name)), ':'), l.Forms.JSONEncoder(l.Style, c.Type, ",")}
		if before = ","; c.Type.Contains(mayHoldLineEnds) {
			fields[i].encode = onOneLine(fields[i].encode)
		}
	}
	return func(dst []byte, b *vector.Batch, row int) []byte {
		dst = append(dst, '{')
		for i, v := range b.Columns {
			if len(dst) > maxPrinted {
				break
			}
			dst = fields[i].encode.OrNull(append(dst, fields[i].label...), v, row)
		}
		return append(dst, '}', '\n')
	}, nil
}

// mayHoldLineEnds is true of json, which keeps its spacing, and of rows of unknown fields.
func mayHoldLineEnds(t sqltype.Type) bool { return t.Is(sqltype.JSON) || t.Is(systype.Record) }

func onOneLine(encode datum.JSONEncoder) datum.JSONEncoder {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		start := len(dst)
		dst = encode(dst, v, row)
		datum.JoinJSONLines(dst[start:])
		return dst
	}
}
