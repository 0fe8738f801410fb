package parquet

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// maxDecimal is the most digits that other readers take in a DECIMAL.
const maxDecimal = 38

// A field is a column that is written, or an element or a field within one. Some types do not
// say what Parquet type their values need: numeric, without a precision, and all arrays, whose
// dimensions are free. Those are surveyed, and settled once every value has been seen.
type field struct {
	name  string
	typ   sqltype.Type
	print datum.Printer
	// shape is scalarShape for anything that is written as its text.
	shape    shape
	children []*field
	// dims is the number of dimensions of an array, or zero while all have been empty.
	dims int
	// precision and scale are those of a DECIMAL, and digits is nil unless it is surveyed.
	precision, scale int
	digits           *digitSurvey
	store            storage
}

type digitSurvey struct {
	// magnitudes has the greatest word of each scale, and wide the whole digits of other values.
	magnitudes [vector.MaxScale + 1]uint64
	wide       int
	notFinite  bool
}

func newField(name string, t sqltype.Type, printer datum.Printer) *field {
	f := &field{name: name, typ: t, print: printer}
	if printer == nil {
		f.print = datum.TextPrinter(t)
	}
	switch {
	case t.Contains(needsSession):
	case t.Is(sqltype.Interval):
		f.print = printInterval
	case t.Is(sqltype.Numeric):
		if isDeclaredDecimal(t) {
			f.precision, f.scale = t.PrecisionScale()
		} else {
			f.digits = &digitSurvey{}
		}
	case t.Category == sqltype.Array && !systype.IsVector(t) && t.Elem().Category != sqltype.Array:
		f.shape, f.children = listShape, []*field{newField("element", t.Elem(), nil)}
	case t.Category == sqltype.Composite:
		for _, part := range t.Fields {
			if !part.Dropped {
				f.shape, f.children = structShape, append(f.children, newField(part.Name, part.Type, nil))
			}
		}
	}
	return f
}

var intervalText = datum.TextPrinter(sqltype.Interval)

// printInterval leaves out the plus signs that follow a negative part, which DuckDB does not take.
func printInterval(s *datum.Style, dst []byte, v *vector.Vector, i int) []byte {
	start := len(dst)
	dst = intervalText(s, dst, v, i)
	return dst[:start+len(slices.DeleteFunc(dst[start:], func(c byte) bool { return c == '+' }))]
}

// needsSession reports whether only the column's own printer can show a type.
func needsSession(t sqltype.Type) bool { return isAny(t, systype.RegTypes...) || t.Is(systype.ACLItem) }

func isDeclaredDecimal(t sqltype.Type) bool {
	precision, scale := t.PrecisionScale()
	return t.Mod != sqltype.NoMod && precision <= maxDecimal && scale >= 0 && scale <= precision
}

func (f *field) needsSurvey() bool {
	return f.digits != nil || f.shape == listShape || slices.ContainsFunc(f.children, (*field).needsSurvey)
}

func (f *field) survey(v *vector.Vector) {
	switch {
	case f.digits != nil:
		f.surveyDigits(v)
	case f.shape == listShape:
		f.surveyArrays(v)
	case f.needsSurvey():
		for i, part := range f.parts(v) {
			f.children[i].survey(part)
		}
	}
}

func (f *field) surveyDigits(v *vector.Vector) {
	s := f.digits
	for i, x := range v.Words {
		if v.IsNull(i) {
			continue
		}
		if scale := v.ScaleAt(i); scale != vector.Wide {
			s.magnitudes[scale], f.scale = max(s.magnitudes[scale], uint64(max(x, -x))), max(f.scale, int(scale))
		} else if x := datum.NumericAt(v, i); x.IsNaN() || x.IsInf() {
			s.notFinite = true
		} else {
			whole, _, _ := bytes.Cut([]byte(x.Abs().String()), []byte("."))
			s.wide, f.scale = max(s.wide, len(bytes.TrimLeft(whole, "0"))), max(f.scale, x.Scale())
		}
	}
}

func (f *field) surveyArrays(v *vector.Vector) {
	var room [datum.MaxDims]datum.Dim
	var elements *vector.Vector
	if f.children[0].needsSurvey() {
		elements = vector.New(f.typ.Elem())
	}
	for i := range v.Words {
		if v.IsNull(i) {
			continue
		}
		dims := datum.ReadArray(v.Bytes(i), room[:0], elements)
		if f.dims == 0 {
			f.dims = len(dims)
		}
		if len(dims) > 0 && len(dims) != f.dims || slices.ContainsFunc(dims, func(d datum.Dim) bool { return d.Lower != 1 }) {
			f.shape, f.children = scalarShape, nil
			return
		}
	}
	if elements != nil {
		f.children[0].survey(elements)
	}
}

// parts takes rows apart into a vector for each child. A NULL row has NULL fields.
func (f *field) parts(rows *vector.Vector) []*vector.Vector {
	all := make([]*vector.Vector, len(f.typ.Fields))
	for i, part := range f.typ.Fields {
		if !part.Dropped {
			all[i] = vector.New(part.Type)
		}
	}
	for i := range rows.Words {
		datum.ReadRow(rows.Bytes(i), all)
	}
	return slices.DeleteFunc(all, func(v *vector.Vector) bool { return v == nil })
}

// settle chooses how the leaves are stored.
func (f *field) settle() {
	if s := f.digits; s != nil {
		whole := s.wide
		for scale, greatest := range s.magnitudes {
			if greatest > 0 {
				whole = max(whole, len(strconv.FormatUint(greatest, 10))-scale)
			}
		}
		if !s.notFinite && whole+f.scale <= maxDecimal {
			f.precision = maxDecimal
		}
	}
	if f.dims = max(f.dims, 1); f.shape == scalarShape {
		f.store = storageOf(f)
	}
	for _, child := range f.children {
		child.settle()
	}
}

func group(name string, repetition pq.FieldRepetitionType, children int) pq.SchemaElement {
	return pq.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(int32(children))}
}

// appendSchema lists the elements of a settled field.
func (f *field) appendSchema(dst []pq.SchemaElement) []pq.SchemaElement {
	switch f.shape {
	case scalarShape:
		e := f.store.element
		e.Name, e.RepetitionType = f.name, thrift.New(pq.Optional)
		return append(dst, e)
	case listShape:
		for dim, name := 0, f.name; dim < f.dims; dim, name = dim+1, "element" {
			dst = append(dst, annotated(group(name, pq.Optional, 1), &pq.ListType{}, deprecated.List), group("list", pq.Repeated, 1))
		}
	default:
		dst = append(dst, group(f.name, pq.Optional, len(f.children)))
	}
	for _, child := range f.children {
		dst = child.appendSchema(dst)
	}
	return dst
}

// entries are the values at one depth of a column, with a NULL for each place where something
// above them is NULL or empty.
type entries struct {
	values *vector.Vector
	path   []string
	// defs counts what is defined above each value. Both are empty at the top of a column, and
	// reps is until there is a list.
	defs, reps []uint8
	def, rep   uint8
}

func levelAt(levels []uint8, i int) uint8 {
	if len(levels) == 0 {
		return 0
	}
	return levels[i]
}

// shred calls leaf with the entries of each leaf under f, whose levels count the leaf too.
func (f *field) shred(e entries, leaf func(*field, entries) error) error {
	defs := make([]uint8, e.values.Len())
	copy(defs, e.defs)
	for i := range defs {
		if !e.values.IsNull(i) {
			defs[i]++
		}
	}
	e.path, e.defs, e.def = append(slices.Clip(e.path), f.name), defs, e.def+1
	switch f.shape {
	case scalarShape:
		return leaf(f, e)
	case listShape:
		return f.children[0].shred(f.elements(e), leaf)
	}
	for i, part := range f.parts(e.values) {
		e.values = part
		if err := f.children[i].shred(e, leaf); err != nil {
			return err
		}
	}
	return nil
}

// elements spreads arrays out. Each dimension is a list, and all but the first are optional
// elements of the one before.
func (f *field) elements(e entries) entries {
	out := entries{values: vector.New(f.typ.Elem()), path: append(e.path, "list"), def: e.def + uint8(2*f.dims-1), rep: e.rep + uint8(f.dims)}
	for range f.dims - 1 {
		out.path = append(out.path, "element", "list")
	}
	var room [datum.MaxDims]datum.Dim
	for i := range e.values.Words {
		var dims []datum.Dim
		if !e.values.IsNull(i) {
			dims = datum.ReadArray(e.values.Bytes(i), room[:0], out.values)
		}
		if out.reps = append(out.reps, levelAt(e.reps, i)); len(dims) == 0 {
			out.values.AppendNull()
			out.defs = append(out.defs, e.defs[i])
			continue
		}
		out.defs = append(out.defs, out.def)
		for k, n := 1, datum.Cardinality(dims); k < n; k++ {
			// The list that goes on is that of the last dimension whose subscript is not the first.
			dim := len(dims) - 1
			for rest := k; dim > 0 && rest%int(dims[dim].Len) == 0; dim-- {
				rest /= int(dims[dim].Len)
			}
			out.defs, out.reps = append(out.defs, out.def), append(out.reps, e.rep+uint8(dim)+1)
		}
	}
	return out
}

// depth returns how deep the schema of a field can be.
func (f *field) depth() (n int) {
	for _, child := range f.children {
		n = max(n, child.depth())
	}
	if f.shape == listShape {
		return n + 2*datum.MaxDims
	}
	return n + 1
}
