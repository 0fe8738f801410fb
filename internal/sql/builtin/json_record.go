package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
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
	add(typ.Name+"_to_record", of(typ), systype.Record)
	if typ.Is(tJSON) {
		// The last parameter has long had no meaning.
		add("json_populate_record", of(systype.AnyElement, typ, tBool), systype.AnyElement)
		for _, name := range []string{"json_populate_record", "json_populate_recordset"} {
			t.params(name, "base", "from_json", "use_json_as_text=false")
		}
		return
	}
	add("jsonb_populate_record", of(systype.AnyElement, typ), systype.AnyElement)
	t.fn("jsonb_populate_record_valid", of(systype.AnyElement, typ), tBool, perBatch(populatesValidRow[D]), stable, serial, takesNulls)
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
	target   *datum.JSONTarget[D]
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
		if given.Base == systype.Record.Base {
			shape, row := datum.CutRecord(cells)
			if t.Base == systype.Record.Base {
				t, p.shape = shape.Type, cells[:len(cells)-len(row)]
			}
			given, cells = shape.Type, row
		}
		if !given.Is(t) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match")
		}
		p.base = append([]byte{}, cells...)
	}
	if t.Base == systype.Record.Base {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", p.function).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	}
	if p.target == nil || p.target.Type() != t {
		p.target = datum.NewJSONTarget[D](datum.Forms{}, c.Style, "", t)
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
	return p.target.AppendRow(dst, doc, p.base)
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
