package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	tJSON  = sqltype.JSON
	tJSONB = sqltype.JSONB
)

// document is a value of json or of jsonb, which most functions read alike.
type document[D any] = datum.Document[D]

func addJSON(t *table) {
	addJSONReaders(t, tJSON, datum.JSON.Index)
	addJSONReaders(t, tJSONB, func(j datum.JSONB, i int) datum.JSONB {
		// In PostgreSQL a scalar on its own is an array of one, which shows here.
		if j.Kind().IsScalar() && (i == 0 || i == -1) {
			return j
		}
		return j.Index(i)
	})
	addJSONSets[datum.JSON](t, tJSON)
	addJSONSets[datum.JSONB](t, tJSONB)
	addJSONRecords[datum.JSON](t, tJSON)
	addJSONRecords[datum.JSONB](t, tJSONB)
	for _, typ := range of(tJSON, tJSONB) {
		addJSONConstructors(t, typ)
		addJSONAggregates(t, typ)
	}
	addJSONEncoders(t)
	addJSONCasts(t)
	addJSONTests(t)
	addJSONEdits(t)
}

// jsonOperator adds an operator, and the function that is its other name.
func (t *table) jsonOperator(symbol, name string, args []sqltype.Type, result sqltype.Type, k ir.Kernel) {
	t.op(symbol, args, result, k)
	t.fn(name, args, result, k)
}

// perBatch makes a kernel anew for each batch, so that it can have working memory.
func perBatch(prepare func(c *ir.Context, args []*vector.Vector) ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		return prepare(c, args)(c, args, out)
	}
}

// jsonFinder looks for a part of the first argument, and returns nil if there is none.
// The path is its own to use.
type jsonFinder[D document[D]] func(r *row, doc D, path *jsonPath) D

// value makes the kernel that returns the part, without copying it.
func (find jsonFinder[D]) value() ir.Kernel {
	return perBatch(func(*ir.Context, []*vector.Vector) ir.Kernel {
		var path jsonPath
		return parts(func(r *row) ([]byte, error) {
			doc, err := D(r.bytes(0)).Checked()
			if doc = find(r, doc, &path); doc == nil {
				r.setNull()
			}
			return doc, err
		})
	})
}

// text makes the kernel that returns the part as text.
func (find jsonFinder[D]) text() ir.Kernel {
	return perBatch(func(*ir.Context, []*vector.Vector) ir.Kernel {
		var path jsonPath
		return texts(func(r *row, dst []byte) ([]byte, error) {
			doc, err := D(r.bytes(0)).Checked()
			if doc = find(r, doc, &path); doc == nil || doc.Kind() == datum.JSONNull {
				r.setNull()
				return dst, err
			}
			return doc.AppendText(dst), err
		})
	})
}

func addJSONReaders[D document[D]](t *table, typ sqltype.Type, index func(D, int) D) {
	var (
		byKey   jsonFinder[D] = func(r *row, doc D, _ *jsonPath) D { return doc.Field(r.bytes(1)) }
		byIndex jsonFinder[D] = func(r *row, doc D, _ *jsonPath) D { return index(doc, int(r.int(1))) }
		byArray jsonFinder[D] = func(r *row, doc D, p *jsonPath) D { return followJSONPath(doc, p.fromArray(r.bytes(1))) }
		byArgs  jsonFinder[D] = func(r *row, doc D, p *jsonPath) D { return followJSONPath(doc, p.fromArgs(r, 1)) }
	)
	name := typ.Name
	t.jsonOperator("->", name+"_object_field", of(typ, tText), typ, byKey.value())
	t.jsonOperator("->>", name+"_object_field_text", of(typ, tText), tText, byKey.text())
	t.jsonOperator("->", name+"_array_element", of(typ, tInt4), typ, byIndex.value())
	t.jsonOperator("->>", name+"_array_element_text", of(typ, tInt4), tText, byIndex.text())
	t.op("#>", of(typ, systype.TextArray), typ, byArray.value())
	t.op("#>>", of(typ, systype.TextArray), tText, byArray.text())
	t.fn(name+"_extract_path", of(typ, tText), typ, byArgs.value(), variadic)
	t.fn(name+"_extract_path_text", of(typ, tText), tText, byArgs.text(), variadic)
	if typ.Is(tJSONB) {
		t.fn("jsonb_subscript", of(typ, tAny), typ, byArgs.value(), variadic)
	}

	t.fn(name+"_typeof", of(typ), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		return append(dst, D(r.bytes(0)).Kind().String()...), nil
	}))
	t.fn(name+"_array_length", of(typ), tInt4, ints(func(r *row) (int64, error) {
		switch doc := D(r.bytes(0)); doc.Kind() {
		case datum.JSONArray:
			return int64(doc.Len()), nil
		case datum.JSONObject:
			return 0, invalidParameter("cannot get array length of a non-array")
		}
		return 0, invalidParameter("cannot get array length of a scalar")
	}))
}

func addJSONCasts(t *table) {
	t.cast(tJSON, tJSONB, Assignment, fromText(tJSONB))
	t.cast(tJSONB, tJSON, Assignment, toText)

	t.cast(tJSONB, tBool, Explicit, fromJSONB(datum.JSONBoolean, func(j datum.JSONB, out *vector.Vector, i int) error {
		out.Words[i] = flag(j.Bool())
		return nil
	}))
	t.cast(tJSONB, tNumeric, Explicit, fromJSONB(datum.JSONNumber, func(j datum.JSONB, out *vector.Vector, i int) error {
		j.Numeric().Store(out, i)
		return nil
	}))
	for _, typ := range intTypes {
		t.cast(tJSONB, typ, Explicit, fromJSONB(datum.JSONNumber, func(j datum.JSONB, out *vector.Vector, i int) (err error) {
			out.Words[i], err = j.Numeric().Int(typ)
			return err
		}))
	}
	for typ, convert := range map[sqltype.Type]func(datum.Numeric) (float64, error){tFloat4: datum.Numeric.Float32, tFloat8: datum.Numeric.Float64} {
		t.cast(tJSONB, typ, Explicit, fromJSONB(datum.JSONNumber, func(j datum.JSONB, out *vector.Vector, i int) (err error) {
			out.Floats()[i], err = convert(j.Numeric())
			return err
		}))
	}
}

// fromJSONB makes a cast that takes one kind of scalar, and turns null into NULL.
func fromJSONB(want datum.JSONKind, store func(j datum.JSONB, out *vector.Vector, i int) error) ir.Kernel {
	return each(func(r *row) error {
		j := datum.JSONB(r.bytes(0))
		switch j.Kind() {
		case want:
			return store(j, r.out, r.i)
		case datum.JSONNull:
			r.setNull()
			return nil
		case datum.JSONNumber:
			return invalidParameter("cannot cast jsonb numeric to type %s", r.out.Type.SQLName)
		}
		return invalidParameter("cannot cast jsonb %s to type %s", j.Kind(), r.out.Type.SQLName)
	})
}
