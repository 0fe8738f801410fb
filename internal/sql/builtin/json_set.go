package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// jsonRefusals has, for each function that takes a container apart, its messages for a
// scalar and for the other kind of container.
var jsonRefusals = map[string][2]string{
	"json_each":                 {"cannot deconstruct a scalar", "cannot deconstruct an array as an object"},
	"json_each_text":            {"cannot deconstruct a scalar", "cannot deconstruct an array as an object"},
	"jsonb_each":                {"cannot call jsonb_each on a non-object", "cannot call jsonb_each on a non-object"},
	"jsonb_each_text":           {"cannot call jsonb_each_text on a non-object", "cannot call jsonb_each_text on a non-object"},
	"json_object_keys":          {"cannot call json_object_keys on a scalar", "cannot call json_object_keys on an array"},
	"jsonb_object_keys":         {"cannot call jsonb_object_keys on a scalar", "cannot call jsonb_object_keys on an array"},
	"json_array_elements":       {"cannot call json_array_elements on a scalar", "cannot call json_array_elements on a non-array"},
	"json_array_elements_text":  {"cannot call json_array_elements_text on a scalar", "cannot call json_array_elements_text on a non-array"},
	"jsonb_array_elements":      {"cannot extract elements from a scalar", "cannot extract elements from an object"},
	"jsonb_array_elements_text": {"cannot extract elements from a scalar", "cannot extract elements from an object"},
	"json_populate_recordset":   {"cannot call json_populate_recordset on a scalar", "cannot call json_populate_recordset on an object"},
	"json_to_recordset":         {"cannot call json_to_recordset on a scalar", "cannot call json_to_recordset on an object"},
	"jsonb_populate_recordset":  {"cannot call jsonb_populate_recordset on a non-array", "cannot call jsonb_populate_recordset on a non-array"},
	"jsonb_to_recordset":        {"cannot call jsonb_to_recordset on a non-array", "cannot call jsonb_to_recordset on a non-array"},
}

func addJSONSets[D document[D]](t *table, typ sqltype.Type) {
	add := func(suffix string, kind datum.JSONKind, result sqltype.Type, emit func(*jsonSet[D], []byte, D, *vector.Vector)) {
		name := typ.Name + suffix
		// Elements that stay JSON are the only results that decode no string.
		verbatim := result.Is(typ)
		t.set(name, of(typ), result, func() ir.Generator {
			return &jsonSet[D]{jsonCursor: jsonCursor[D]{function: name, kind: kind, verbatim: verbatim}, emit: emit}
		})
	}
	element := func(_ *jsonSet[D], _ []byte, value D, out *vector.Vector) { appendJSONPart(out, value) }
	for suffix, value := range map[string]sqltype.Type{"": typ, "_text": tText} {
		add("_array_elements"+suffix, datum.JSONArray, value, element)
		add("_each"+suffix, datum.JSONObject, systype.RecordOf([]sqltype.Field{{Name: "key", Type: tText}, {Name: "value", Type: value}}), (*jsonSet[D]).pair)
	}
	add("_object_keys", datum.JSONObject, tText, func(_ *jsonSet[D], key []byte, _ D, out *vector.Vector) { out.AppendBytes(key) })
}

// appendJSONPart adds a value to a vector of its own type, or of text.
func appendJSONPart[D document[D]](out *vector.Vector, value D) {
	switch {
	case !out.Type.Is(tText):
		out.AppendBytes(value)
	case value.Kind() == datum.JSONNull:
		out.AppendNull()
	default:
		start := len(out.Data)
		out.Data = value.AppendText(out.Data)
		out.SetTail(out.Extend(1), start)
	}
}

// jsonCursor reads the members or the elements of a function's argument.
type jsonCursor[D document[D]] struct {
	function string
	kind     datum.JSONKind
	verbatim bool

	doc      D
	position int
}

func (c *jsonCursor[D]) open(doc D) (err error) {
	switch kind := doc.Kind(); {
	case kind.IsScalar():
		return invalidParameter("%s", jsonRefusals[c.function][0])
	case kind != c.kind:
		return invalidParameter("%s", jsonRefusals[c.function][1])
	}
	if c.doc, c.position = doc, 0; !c.verbatim {
		c.doc, err = doc.Checked()
	}
	return err
}

// read calls emit for at most n items, and stops early once out is large.
func (c *jsonCursor[D]) read(out *vector.Vector, n int, emit func(key []byte, value D) error) error {
	for start := len(out.Data); c.doc != nil && n > 0 && len(out.Data)-start < vector.TargetBytes; n-- {
		key, value, next := c.doc.Next(c.position)
		if c.position = next; value == nil {
			break
		}
		if err := emit(key, value); err != nil {
			return err
		}
	}
	return nil
}

// jsonSet makes a row of each member or element.
type jsonSet[D document[D]] struct {
	jsonCursor[D]
	emit  func(s *jsonSet[D], key []byte, value D, out *vector.Vector)
	field vector.Vector
}

func (s *jsonSet[D]) Start(_ *ir.Context, args []*vector.Vector, i int) error {
	return s.open(args[0].Bytes(i))
}

func (s *jsonSet[D]) Next(out *vector.Vector, n int) error {
	return s.read(out, n, func(key []byte, value D) error {
		s.emit(s, key, value, out)
		return nil
	})
}

func (s *jsonSet[D]) pair(key []byte, value D, out *vector.Vector) {
	start := len(out.Data)
	s.field.Reset(out.Type.Fields[1].Type, 0)
	s.field.AppendBytes(key)
	appendJSONPart(&s.field, value)
	out.Data = datum.AppendCell(datum.AppendCell(out.Data, &s.field, 0), &s.field, 1)
	out.SetTail(out.Extend(1), start)
}
