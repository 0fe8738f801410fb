package datum

import (
	"cmp"
	"math"
	"slices"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The limits of an array.
const (
	MaxDims     = 6
	MaxElements = 1<<27 - 1
)

// ErrArraySize is the error for an array of more than MaxElements.
var ErrArraySize error = pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxElements)

// CheckDims fails unless an array can have the given dimensions.
func CheckDims(dims []Dim) error {
	if len(dims) > MaxDims {
		return tooManyDims(len(dims))
	}
	n := int64(1)
	for _, d := range dims {
		if n *= int64(d.Len); d.Len < 0 || n > MaxElements {
			return ErrArraySize
		}
	}
	for _, d := range dims {
		if int64(d.Lower)+int64(d.Len) > math.MaxInt32 {
			return pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return nil
}

func tooManyDims(n int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", n, MaxDims)
}

// arrayType is the meaning of a type of arrays.
type arrayType struct {
	element member
	// fromZero marks int2vector and oidvector.
	fromZero bool
}

func (f Forms) arrayCodec(t sqltype.Type) codec {
	a := &arrayType{element: f.member(t.Elem()), fromZero: systype.IsVector(t)}
	c := codec{parse: a.parse, receive: a.receive, print: a.print, send: a.send, compare: a.compare, key: a.key}
	if a.fromZero {
		c.parse, c.print = a.parseVector, a.printVector
	}
	return c
}

// storeArray sets row i to an array of the cells in w.
func (w *workspace) storeArray(dims []Dim, v *vector.Vector, i int) {
	start := len(v.Data)
	v.Data = append(AppendDims(v.Data, dims), w.cells...)
	v.SetTail(i, start)
}

// fitArray applies a modifier to each element.
func fitArray(t sqltype.Type, explicit bool, v *vector.Vector, i int) error {
	w, element := newWorkspace(), t.Elem()
	defer w.release()
	var room [MaxDims]Dim
	dims, cells := CutArray(v.Bytes(i), room[:0])
	for len(cells) > 0 {
		w.parsed.Reset(element, 1)
		if cells = ReadCell(cells, &w.parsed, 0); !w.parsed.IsNull(0) {
			if err := ApplyMod(element, explicit, &w.parsed, 0); err != nil {
				return err
			}
		}
		w.cells = AppendCell(w.cells, &w.parsed, 0)
	}
	w.storeArray(dims, v, i)
	return nil
}

// compare goes by the elements, and only then by the shape.
func (a *arrayType) compare(x *vector.Vector, i int, y *vector.Vector, j int) int {
	w := newWorkspace()
	defer w.release()
	var xRoom, yRoom [MaxDims]Dim
	xDims, xCells := CutArray(x.Bytes(i), xRoom[:0])
	yDims, yCells := CutArray(y.Bytes(j), yRoom[:0])
	for len(xCells) > 0 && len(yCells) > 0 {
		var c, d cell
		c, xCells = cutCell(xCells)
		d, yCells = cutCell(yCells)
		if order := w.compare(&a.element, c, d); order != 0 {
			return order
		}
	}
	return cmp.Or(
		cmp.Compare(len(xCells), len(yCells)),
		cmp.Compare(len(xDims), len(yDims)),
		slices.CompareFunc(xDims, yDims, func(c, d Dim) int { return cmp.Compare(c.Len, d.Len) }),
		slices.CompareFunc(xDims, yDims, func(c, d Dim) int { return cmp.Compare(c.Lower, d.Lower) }),
	)
}

func (a *arrayType) key(dst []byte, v *vector.Vector, i int) []byte {
	w := newWorkspace()
	defer w.release()
	var room [MaxDims]Dim
	dims, cells := CutArray(v.Bytes(i), room[:0])
	for len(cells) > 0 {
		var c cell
		c, cells = cutCell(cells)
		dst = w.key(dst, &a.element, c)
	}
	dst = append(dst, keyArrayEnd, byte(len(dims)))
	for _, d := range dims {
		dst = appendInt32(dst, d.Len)
	}
	for _, d := range dims {
		dst = appendInt32(dst, d.Lower^math.MinInt32)
	}
	return dst
}

// An array travels as 32-bit fields: the number of dimensions, a flag for NULLs, the
// element type, each dimension's length and lower bound, and then each element after
// its size.
func (a *arrayType) send(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	w := newWorkspace()
	defer w.release()
	var room [MaxDims]Dim
	dims, cells := CutArray(v.Bytes(i), room[:0])
	if a.fromZero && len(dims) == 0 {
		dims = room[:1]
	}
	dst = appendInt32(appendInt32(dst, int32(len(dims))), 0)
	nullFlag := len(dst) - 1
	dst = appendInt32(dst, int32(a.element.t.ID()))
	for _, d := range dims {
		dst = appendInt32(appendInt32(dst, d.Len), d.Lower)
	}
	for n := 0; len(cells) > 0; n++ {
		s.pace(n)
		var c cell
		if c, cells = cutCell(cells); c.tag == cellNull {
			dst[nullFlag] = 1
		}
		dst = w.send(s, dst, &a.element, c)
	}
	return dst
}

func (a *arrayType) receive(s *Style, b []byte, v *vector.Vector, i int) error {
	in := wireReader{rest: b}
	n, flags, oid := in.int32(), in.int32(), in.int32()
	switch {
	case in.short:
		return errShortBinary
	case n < 0:
		return invalidBinary("invalid number of dimensions: %d", n)
	case n > MaxDims:
		return tooManyDims(int(n))
	case flags != 0 && flags != 1:
		return invalidBinary("invalid array flags")
	case isOtherType(oid, a.element.t):
		return pgerr.New(pgerr.DatatypeMismatch, "binary data has array element type %d instead of expected %d (%s)",
			uint32(oid), a.element.t.ID(), a.element.t)
	}
	var room [MaxDims]Dim
	dims := room[:n]
	for k := range dims {
		dims[k] = Dim{in.int32(), in.int32()}
	}
	if in.short {
		return errShortBinary
	}
	if err := CheckDims(dims); err != nil {
		return err
	}
	w := newWorkspace()
	defer w.release()
	for n := range Cardinality(dims) {
		s.pace(n)
		if err := w.receive(s, &a.element, &in); err != nil {
			return err
		}
	}
	if a.fromZero && (n != 1 || dims[0].Lower != 0 || HasNullCell(w.cells)) {
		return invalidBinary("invalid %svector data", a.element.t.Name)
	}
	w.storeArray(dims, v, i)
	return checkLength(in.rest, 0)
}
