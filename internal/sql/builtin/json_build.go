package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	errJSONKeyNull      = pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for object key")
	errJSONKeyNotScalar = invalidParameter("key value must be scalar, not array, composite, or json")
)

// jsonShape says what a constructor or an aggregate makes.
type jsonShape struct {
	t    sqltype.Type
	kind datum.JSONKind
	// strict leaves out NULL values, and unique refuses a key that comes twice.
	strict, unique bool
}

// jsonShapes returns the variants of an array or of an object, by the suffixes of
// their functions.
func jsonShapes(t sqltype.Type, kind datum.JSONKind) map[string]jsonShape {
	shapes := map[string]jsonShape{"": {t, kind, false, false}, "_strict": {t, kind, true, false}}
	if kind == datum.JSONObject {
		shapes["_unique"], shapes["_unique_strict"] = jsonShape{t, kind, false, true}, jsonShape{t, kind, true, true}
	}
	return shapes
}

// addJSONConstructors gives the constructors the same variants as the aggregates, which
// PostgreSQL does not. JSON_ARRAY and JSON_OBJECT are calls of them.
func addJSONConstructors(t *table, typ sqltype.Type) {
	for _, kind := range []datum.JSONKind{datum.JSONArray, datum.JSONObject} {
		for suffix, shape := range jsonShapes(typ, kind) {
			name, k := typ.Name+"_build_"+kind.String()+suffix, perBatch(shape.constructor)
			t.fn(name, nil, typ, k, stable)
			t.fn(name, of(tAny), typ, k, stable, variadic, takesNulls)
		}
	}
	t.optional(typ.Name+"_object", 1, of(systype.TextArray, systype.TextArray), typ, perBatch(jsonShape{t: typ, kind: datum.JSONObject}.fromArrays))
}

// jsonAssembler joins values that are already json or jsonb into one container.
type jsonAssembler struct {
	jsonShape
	// padding goes inside the brackets of json, and lines breaks the line before each
	// later element that is not null.
	padding string
	lines   bool

	binary datum.JSONBBuilder
	text   []byte
	empty  bool
	seen   map[string]struct{}
}

func (a *jsonAssembler) start(dst []byte) {
	clear(a.seen)
	if a.t.Is(tJSONB) {
		a.binary.Start(dst)
		a.binary.Open(a.kind)
		return
	}
	opening, _ := a.kind.Brackets()
	a.text, a.empty = append(append(dst, opening), a.padding...), true
}

// add leaves out a value that is empty, though its key still counts as seen.
func (a *jsonAssembler) add(key, value []byte) error {
	if a.unique {
		if err := a.checkUnique(key); err != nil {
			return err
		}
	}
	switch {
	case len(value) == 0:
		return nil
	case a.t.Is(tJSONB):
		a.binary.Member(key, value)
		return nil
	case a.empty:
	case a.lines && string(value) != "null":
		a.text = append(a.text, ", \n "...)
	default:
		a.text = append(a.text, ", "...)
	}
	if a.kind == datum.JSONObject {
		a.text = append(datum.AppendJSONString(a.text, key), " : "...)
	}
	a.text, a.empty = append(a.text, value...), false
	return nil
}

func (a *jsonAssembler) checkUnique(key []byte) error {
	switch _, seen := a.seen[string(key)]; {
	case seen && a.t.Is(tJSONB):
		return datum.ErrJSONKeyRepeated
	case seen:
		return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "%s: %s", datum.ErrJSONKeyRepeated.Message, datum.AppendJSONString(nil, key))
	case a.seen == nil:
		a.seen = map[string]struct{}{}
	}
	a.seen[string(key)] = struct{}{}
	return nil
}

func (a *jsonAssembler) finish() ([]byte, error) {
	if a.t.Is(tJSONB) {
		a.binary.Close()
		return a.binary.Finish()
	}
	_, closing := a.kind.Brackets()
	return append(append(a.text, a.padding...), closing), nil
}

// jsonItemReader converts the arguments that make one element or member.
type jsonItemReader struct {
	strict  bool
	key     datum.JSONEncoder
	convert jsonConverter

	encoded, keyText, valueText []byte
}

// reader is given the value's argument, after the key's in an object.
func (s jsonShape) reader(c *ir.Context, args []*vector.Vector) *jsonItemReader {
	r := &jsonItemReader{strict: s.strict, convert: newJSONConverter(c, args[len(args)-1].Type, s.t)}
	if s.kind == datum.JSONObject && !datum.IsOwnText(args[0].Type) {
		r.key = newJSONEncoder(c, args[0].Type, ",")
	}
	return r
}

// read returns what to give to an assembler, which is valid until the next call.
func (r *jsonItemReader) read(args []*vector.Vector, i int) (key, value []byte, err error) {
	switch k := args[0]; {
	case len(args) == 1:
	case k.IsNull(i):
		return nil, nil, errJSONKeyNull
	case r.key == nil:
		key = k.Bytes(i)
	case k.Type.Category == sqltype.Array, k.Type.IsRow(), k.Type.Is(tJSON), k.Type.Is(tJSONB):
		return nil, nil, errJSONKeyNotScalar
	default:
		r.encoded = r.key(r.encoded[:0], k, i)
		r.keyText = datum.JSON(r.encoded).AppendText(r.keyText[:0])
		key = r.keyText
	}
	v := args[len(args)-1]
	if r.strict && v.IsNull(i) {
		return key, nil, nil
	}
	r.valueText, err = r.convert(r.valueText[:0], v, i)
	return key, r.valueText, err
}

func (s jsonShape) constructor(c *ir.Context, args []*vector.Vector) ir.Kernel {
	width := 1
	if s.kind == datum.JSONObject {
		width = 2
	}
	readers := make([]*jsonItemReader, len(args)/width)
	for i := range readers {
		readers[i] = s.reader(c, args[i*width:][:width])
	}
	a := jsonAssembler{jsonShape: s}
	return texts(func(r *row, dst []byte) ([]byte, error) {
		if len(args)%width != 0 {
			return nil, invalidParameter("argument list must have even number of elements").
				WithHint("The arguments of %s_build_object() must consist of alternating keys and values.", s.t.Name)
		}
		a.start(dst)
		var size int64
		for i, reader := range readers {
			if width == 2 && r.isNull(2*i) && s.t.Is(tJSONB) {
				return nil, invalidParameter("argument %d: key must not be null", 2*i+1)
			}
			key, value, err := reader.read(args[i*width:][:width], r.i)
			if err == nil {
				size += int64(len(key) + len(value))
				err = r.checkGrowth(dst, size)
			}
			if err == nil {
				err = a.add(key, value)
			}
			if err != nil {
				return nil, err
			}
			if cap(reader.valueText) > vector.TargetBytes {
				reader.valueText = nil
			}
		}
		return a.finish()
	})
}

// fromArrays is json_object, of keys and values in turn or in an array each.
func (s jsonShape) fromArrays(c *ir.Context, _ []*vector.Vector) ir.Kernel {
	var (
		keys, values vector.Vector
		text         []byte
	)
	a, convert := jsonAssembler{jsonShape: s}, newJSONConverter(c, tText, s.t)
	return texts(func(r *row, dst []byte) ([]byte, error) {
		keys.Reset(tText, 0)
		values.Reset(tText, 0)
		var err error
		if r.has(1) {
			err = readJSONColumns(r.bytes(0), r.bytes(1), &keys, &values)
		} else {
			err = readJSONPairs(r.bytes(0), &keys, &values)
		}
		a.start(dst)
		for i := 0; err == nil && i < keys.Len(); i++ {
			if keys.IsNull(i) {
				return nil, errJSONKeyNull
			}
			if text, err = convert(text[:0], &values, i); err == nil {
				err = a.add(keys.Bytes(i), text)
			}
		}
		if err != nil {
			return nil, err
		}
		return a.finish()
	})
}

func readJSONColumns(keyArray, valueArray []byte, keys, values *vector.Vector) error {
	switch a, b := datum.ReadArray(keyArray, nil, keys), datum.ReadArray(valueArray, nil, values); {
	case len(a) > 1 || len(a) != len(b):
		return errJSONDimensions
	case keys.Len() != values.Len():
		return pgerr.New(pgerr.ArraySubscriptError, "mismatched array dimensions")
	}
	return nil
}

func readJSONPairs(array []byte, keys, values *vector.Vector) error {
	dims, cells := datum.CutArray(array, nil)
	switch {
	case len(dims) > 2:
		return errJSONDimensions
	case len(dims) == 2 && dims[1].Len != 2:
		return pgerr.New(pgerr.ArraySubscriptError, "array must have two columns")
	case len(dims) == 1 && dims[0].Len%2 != 0:
		return pgerr.New(pgerr.ArraySubscriptError, "array must have even number of elements")
	}
	for len(cells) > 0 {
		cells = datum.ReadCell(datum.ReadCell(cells, keys, keys.Extend(1)), values, values.Extend(1))
	}
	return nil
}
