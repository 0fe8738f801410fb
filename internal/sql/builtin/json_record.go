package builtin

import (
	"fmt"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addJSONRecords[D document[D]](t *table, typ sqltype.Type) {
	add := func(name string, args []sqltype.Type, result sqltype.Type) {
		t.fn(name, args, result, func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
			p := jsonPopulator[D]{function: name}
			return texts(func(r *row, dst []byte) ([]byte, error) {
				doc, err := p.start(c, args, r.i, out.Type)
				switch {
				case err != nil:
					return nil, err
				case doc == nil && p.base == nil:
					r.setNull()
					return dst, nil
				}
				return p.appendRow(dst, doc)
			})(c, args, out)
		}, stable, takesNulls)
		t.set(name+"set", args, result, func() ir.Generator {
			return &jsonRecordSet[D]{cursor: jsonCursor[D]{function: name + "set", kind: datum.JSONArray}, populator: jsonPopulator[D]{function: name + "set"}}
		}, stable, takesNulls)
	}
	add(typ.Name+"_to_record", of(typ), sqltype.Record)
	if typ.Is(tJSON) {
		// The last parameter has long had no meaning.
		add("json_populate_record", of(sqltype.AnyElement, typ, tBool), sqltype.AnyElement)
		for _, name := range []string{"json_populate_record", "json_populate_recordset"} {
			t.params(name, "base", "from_json", "use_json_as_text=false")
		}
		return
	}
	add("jsonb_populate_record", of(sqltype.AnyElement, typ), sqltype.AnyElement)
	t.fn("jsonb_populate_record_valid", of(sqltype.AnyElement, typ), tBool, perBatch(populatesValidRow[D]), stable, serial, takesNulls)
}

func populatesValidRow[D document[D]](c *ir.Context, args []*vector.Vector) ir.Kernel {
	p, t := jsonPopulator[D]{function: "jsonb_populate_record"}, args[0].Type
	hasDomain := t.Contains(func(part sqltype.Type) bool { return part.Domain != nil })
	var made vector.Vector
	return bools(func(r *row) (bool, error) {
		doc, err := p.start(c, args, r.i, t)
		if doc == nil && p.base == nil {
			r.setNull()
		}
		if err != nil || doc == nil {
			return true, err
		}
		made.Reset(t, 1)
		made.Data, err = p.appendRow(made.Data, doc)
		if made.SetTail(0, 0); err == nil && hasDomain {
			err = c.Types.CheckDomains(c.Ctx, string(printer(c, t)(c.Style, nil, &made, 0)), t)
		}
		if code := pgerr.CodeOf(err); err != nil && code[:2] != "22" && code[:2] != "23" {
			return false, err
		}
		return err == nil, nil
	})
}

// jsonPopulator makes rows of objects, for a call whose arguments are a document, or a
// row of defaults and a document.
type jsonPopulator[D document[D]] struct {
	function string
	target   *jsonTarget[D]
	// base has the cells of the defaults, or is nil. shape comes before the cells of a
	// result whose type does not tell its fields.
	base, shape []byte
}

// start reads a row of the arguments, and returns its document or nil.
func (p *jsonPopulator[D]) start(c *ir.Context, args []*vector.Vector, i int, t sqltype.Type) (doc D, err error) {
	if !t.IsRow() {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "first argument of %s must be a row type", p.function)
	}
	p.base, p.shape = nil, nil
	if base := args[0]; len(args) > 1 && !base.IsNull(i) {
		given, cells := base.Type, base.Bytes(i)
		if given.Base == sqltype.Record.Base {
			shape, row := datum.CutRecord(cells)
			if t.Base == sqltype.Record.Base {
				t, p.shape = shape.Type, cells[:len(cells)-len(row)]
			}
			given, cells = shape.Type, row
		}
		if !given.Is(t) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match")
		}
		p.base = append([]byte{}, cells...)
	}
	if t.Base == sqltype.Record.Base {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", p.function).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	}
	if p.target == nil || p.target.t != t {
		p.target = newJSONTarget[D](c, "", t)
	}
	if v := args[min(1, len(args)-1)]; !v.IsNull(i) {
		return D(v.Bytes(i)).Checked()
	}
	return nil, nil
}

func (p *jsonPopulator[D]) appendRow(dst []byte, doc D) ([]byte, error) {
	if dst = append(dst, p.shape...); doc == nil {
		return append(dst, p.base...), nil
	}
	return p.target.appendRow(dst, doc, p.base)
}

// jsonRecordSet makes a row of each object in an array.
type jsonRecordSet[D document[D]] struct {
	cursor    jsonCursor[D]
	populator jsonPopulator[D]

	// The arguments wait for the first call of Next, which tells the type of the rows.
	context *ir.Context
	args    []*vector.Vector
	row     int
}

func (s *jsonRecordSet[D]) Start(c *ir.Context, args []*vector.Vector, i int) error {
	s.context, s.args, s.row, s.cursor.doc = c, args, i, nil
	return nil
}

func (s *jsonRecordSet[D]) Next(out *vector.Vector, n int) error {
	if s.args != nil {
		doc, err := s.populator.start(s.context, s.args, s.row, out.Type)
		if s.args = nil; err == nil && doc != nil {
			err = s.cursor.open(doc)
		}
		if err != nil {
			return err
		}
	}
	return s.cursor.read(out, n, func(_ []byte, value D) error {
		if value.Kind() != datum.JSONObject {
			return invalidParameter("argument of %s must be an array of objects", s.cursor.function)
		}
		start := len(out.Data)
		data, err := s.populator.appendRow(out.Data, value)
		if err == nil {
			out.Data = data
			out.SetTail(out.Extend(1), start)
		}
		return err
	})
}

// jsonTarget converts parts of documents to one SQL type.
type jsonTarget[D document[D]] struct {
	t sqltype.Type
	// key is the name of the field that the values are for.
	key   string
	style *datum.Style
	parse datum.Parser

	element *jsonTarget[D]
	// fields is nil for a dropped field, and places has the others by name.
	fields []*jsonTarget[D]
	places map[string]int

	value       vector.Vector
	text, cells []byte
	given       []D
	dims        []datum.Dim
}

func newJSONTarget[D document[D]](c *ir.Context, key string, t sqltype.Type) *jsonTarget[D] {
	to := &jsonTarget[D]{t: t, key: key, style: c.Style, parse: datum.TextParser(t)}
	switch t.Category {
	case sqltype.Array:
		to.element = newJSONTarget[D](c, key, t.Elem())
	case sqltype.Composite:
		to.fields, to.places, to.given = make([]*jsonTarget[D], len(t.Fields)), map[string]int{}, make([]D, len(t.Fields))
		for i, f := range t.Fields {
			if !f.Dropped {
				to.fields[i], to.places[f.Name] = newJSONTarget[D](c, f.Name, f.Type), i
			}
		}
	}
	return to
}

// appendCell converts a value. A row takes the fields that it lacks from the cell base,
// which may be empty.
func (to *jsonTarget[D]) appendCell(dst []byte, doc D, base []byte) (_ []byte, err error) {
	v := &to.value
	v.Reset(to.t, 1)
	switch kind := doc.Kind(); {
	case kind == datum.JSONNull:
		v.SetNull(0)
	case to.t.Is(tJSON), to.t.Is(tJSONB):
		to.text = doc.AppendJSON(to.text[:0])
		err = to.parse(to.style, to.text, v, 0)
	case to.element != nil && kind != datum.JSONString:
		v.Data, err = to.appendArray(v.Data, doc)
		v.SetTail(0, 0)
	case to.fields != nil && kind != datum.JSONString:
		datum.ReadCell(base, v, 0)
		to.cells = append(to.cells[:0], v.Bytes(0)...)
		v.Reset(to.t, 1)
		v.Data, err = to.appendRow(v.Data, doc, to.cells)
		v.SetTail(0, 0)
	default:
		to.text = doc.AppendText(to.text[:0])
		err = to.parse(to.style, to.text, v, 0)
	}
	if err != nil {
		return nil, err
	}
	return datum.AppendCell(dst, v, 0), nil
}

func (to *jsonTarget[D]) appendRow(dst []byte, doc D, base []byte) (_ []byte, err error) {
	switch kind := doc.Kind(); {
	case kind.IsScalar():
		return nil, invalidParameter("cannot call populate_composite on a scalar")
	case kind == datum.JSONArray:
		return nil, invalidParameter("cannot call populate_composite on an array")
	}
	clear(to.given)
	for key, value, next := doc.Next(0); value != nil; key, value, next = doc.Next(next) {
		if i, ok := to.places[string(key)]; ok {
			to.given[i] = value
		}
	}
	for i, value := range to.given {
		var cell []byte
		switch cell, base = datum.CutCells(base, 1); {
		case value != nil:
			if dst, err = to.fields[i].appendCell(dst, value, cell); err != nil {
				return nil, err
			}
		case len(cell) == 0:
			dst = datum.AppendCell(dst, nil, 0)
		default:
			dst = append(dst, cell...)
		}
	}
	return dst, nil
}

// appendArray takes the dimensions from the first elements, and holds the rest to them.
func (to *jsonTarget[D]) appendArray(dst []byte, doc D) ([]byte, error) {
	to.dims = to.dims[:0]
	for first := doc; first != nil && first.Kind() == datum.JSONArray && len(to.dims) <= datum.MaxDims; first = first.Index(0) {
		to.dims = append(to.dims, datum.Dim{Len: int32(first.Len()), Lower: 1})
	}
	if len(to.dims) == 0 {
		return nil, errExpectedJSONArray.WithHint(`See the value of key "%s".`, to.key)
	}
	if err := datum.CheckDims(to.dims); err != nil {
		return nil, err
	}
	var room [datum.MaxDims]int
	return to.appendElements(datum.AppendDims(dst, to.dims), doc, room[:0])
}

var errExpectedJSONArray = pgerr.New(pgerr.InvalidTextRepresentation, "expected JSON array")

// appendElements converts the part of an array that has the given subscripts.
func (to *jsonTarget[D]) appendElements(dst []byte, doc D, subscripts []int) (_ []byte, err error) {
	depth := len(subscripts)
	switch {
	case depth == len(to.dims):
		return to.element.appendCell(dst, doc, nil)
	case doc.Kind() != datum.JSONArray:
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
