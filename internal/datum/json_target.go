package datum

import (
	"fmt"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Document is [JSON] or [JSONB].
type Document[D any] interface {
	~[]byte
	Checked() (D, error)
	Kind() JSONKind
	Len() int
	Field(key []byte) D
	Index(i int) D
	Next(position int) (key []byte, value D, next int)
	AppendText(dst []byte) []byte
	AppendJSON(dst []byte) []byte
}

// JSONTarget converts parts of documents to one SQL type. It has working memory, so it
// serves one goroutine.
type JSONTarget[D Document[D]] struct {
	t sqltype.Type
	// key is the name of the field that the values are for.
	key            string
	style          *Style
	parse          Parser
	isJSON, ragged bool

	element *JSONTarget[D]
	// fields is nil for a dropped field, and places has the others by name.
	fields []*JSONTarget[D]
	places map[string]int

	value       vector.Vector
	text, cells []byte
	given       []D
	dims        []Dim
	subscripts  [MaxDims]int
}

// NewJSONTarget returns the target for the values of a key, which errors name.
func NewJSONTarget[D Document[D]](forms Forms, s *Style, key string, t sqltype.Type) *JSONTarget[D] {
	to := &JSONTarget[D]{t: t, key: key, style: s, parse: forms.TextParser(t), isJSON: t.Is(sqltype.JSON) || t.Is(sqltype.JSONB)}
	switch t.Category {
	case sqltype.Array:
		to.element = NewJSONTarget[D](forms, s, key, t.Elem())
	case sqltype.Composite:
		to.fields, to.places, to.given = make([]*JSONTarget[D], len(t.Fields)), map[string]int{}, make([]D, len(t.Fields))
		for i, f := range t.Fields {
			if !f.Dropped {
				to.fields[i], to.places[f.Name] = NewJSONTarget[D](forms, s, f.Name, f.Type), i
			}
		}
	}
	return to
}

// Type returns the type that values are converted to.
func (to *JSONTarget[D]) Type() sqltype.Type { return to.t }

// Set converts a value into row i of v.
func (to *JSONTarget[D]) Set(doc D, v *vector.Vector, i int) error { return to.set(doc, nil, v, i) }

// set is Set for a row that takes the fields that it lacks from the cells of base.
func (to *JSONTarget[D]) set(doc D, base []byte, v *vector.Vector, i int) (err error) {
	var data []byte
	switch kind := doc.Kind(); {
	case kind == JSONNull:
		v.SetNull(i)
		return nil
	case to.isJSON:
		to.text = doc.AppendJSON(to.text[:0])
		return to.parse(to.style, to.text, v, i)
	case kind == JSONString:
		if doc, err = doc.Checked(); err != nil {
			return err
		}
		fallthrough
	case to.element == nil && to.fields == nil:
		to.text = doc.AppendText(to.text[:0])
		return to.parse(to.style, to.text, v, i)
	case to.element != nil:
		data, err = to.appendArray(v.Data, doc, MaxDims+1)
		if err != nil && to.ragged && kind == JSONArray {
			data, err = to.appendArray(v.Data, doc, 1)
		}
	default:
		data, err = to.AppendRow(v.Data, doc, base)
	}
	if err == nil {
		start := len(v.Data)
		v.Data = data
		v.SetTail(i, start)
	}
	return err
}

// AllowRagged makes an array that is not rectangular one of a single dimension, wherever
// its elements can themselves be arrays. That is how [Forms.JSONEncoder] writes them.
func (to *JSONTarget[D]) AllowRagged() {
	if to.element != nil {
		to.ragged = to.element.isJSON || to.element.element != nil
		to.element.AllowRagged()
	}
	for _, field := range to.fields {
		if field != nil {
			field.AllowRagged()
		}
	}
}

// appendCell converts a value. A row takes the fields that it lacks from the cell base,
// which may be empty.
func (to *JSONTarget[D]) appendCell(dst []byte, doc D, base []byte) ([]byte, error) {
	v := &to.value
	if v.Reset(to.t, 1); to.fields != nil {
		ReadCell(base, v, 0)
		to.cells = append(to.cells[:0], v.Bytes(0)...)
		v.Reset(to.t, 1)
	}
	if err := to.set(doc, to.cells, v, 0); err != nil {
		return nil, err
	}
	return AppendCell(dst, v, 0), nil
}

// AppendRow converts an object. The fields that it lacks come from the cells of base, or
// are NULL.
func (to *JSONTarget[D]) AppendRow(dst []byte, doc D, base []byte) (_ []byte, err error) {
	switch kind := doc.Kind(); {
	case kind.IsScalar():
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot call populate_composite on a scalar")
	case kind == JSONArray:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot call populate_composite on an array")
	}
	clear(to.given)
	for key, value, next := doc.Next(0); value != nil; key, value, next = doc.Next(next) {
		if i, ok := to.places[string(key)]; ok {
			to.given[i] = value
		}
	}
	for i, value := range to.given {
		var cell []byte
		switch cell, base = CutCells(base, 1); {
		case value != nil:
			if dst, err = to.fields[i].appendCell(dst, value, cell); err != nil {
				return nil, err
			}
		case len(cell) == 0:
			dst = AppendCell(dst, nil, 0)
		default:
			dst = append(dst, cell...)
		}
	}
	return dst, nil
}

// appendArray takes the dimensions from the first elements, and holds the rest to them.
func (to *JSONTarget[D]) appendArray(dst []byte, doc D, depth int) ([]byte, error) {
	to.dims = to.dims[:0]
	for first := doc; first != nil && first.Kind() == JSONArray && len(to.dims) < depth; first = first.Index(0) {
		to.dims = append(to.dims, Dim{Len: int32(first.Len()), Lower: 1})
	}
	if len(to.dims) == 0 {
		return nil, errExpectedJSONArray.WithHint(`See the value of key "%s".`, to.key)
	}
	if err := CheckDims(to.dims); err != nil {
		return nil, err
	}
	return to.appendElements(AppendDims(dst, to.dims), doc, to.subscripts[:0])
}

var errExpectedJSONArray = pgerr.New(pgerr.InvalidTextRepresentation, "expected JSON array")

// appendElements converts the part of an array that has the given subscripts.
func (to *JSONTarget[D]) appendElements(dst []byte, doc D, subscripts []int) (_ []byte, err error) {
	depth := len(subscripts)
	switch {
	case depth == len(to.dims):
		return to.element.appendCell(dst, doc, nil)
	case doc.Kind() != JSONArray:
		var place []byte
		for _, i := range subscripts {
			place = fmt.Appendf(place, "[%d]", i)
		}
		return nil, errExpectedJSONArray.WithHint(`See the array element %s of key "%s".`, place, to.key)
	}
	subscripts = append(subscripts, 0)
	for _, value, next := doc.Next(0); value != nil; _, value, next = doc.Next(next) {
		if dst, err = to.appendElements(dst, value, subscripts); err != nil {
			return nil, err
		}
		subscripts[depth]++
	}
	if subscripts[depth] != int(to.dims[depth].Len) {
		return nil, pgerr.New(pgerr.InvalidTextRepresentation, "malformed JSON array").
			WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
	}
	return dst, nil
}
