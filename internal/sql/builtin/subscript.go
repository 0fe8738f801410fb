package builtin

import (
	"slices"
	"sync"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	elementFunc    = construct("element", ir.SubscriptSyntax, each(selectElement))
	sliceFunc      = construct("slice", ir.SliceSyntax, texts(selectSlice))
	byteFunc       = construct("element", ir.SubscriptSyntax, parts(selectByte))
	setElementFunc = construct("set_element", ir.FunctionSyntax, texts(replaceElement), takesNulls)
	setSliceFunc   = construct("set_slice", ir.FunctionSyntax, texts(replaceSlice), takesNulls)
)

var jsonbSubscript = sync.OnceValue(func() *ir.Func {
	f := *Functions("jsonb_subscript")[0]
	f.Syntax = ir.SubscriptSyntax
	return &f
})

func jsonbAssignment() *ir.Func { return Functions("jsonb_subscript_assign")[0] }

// Subscripts names a part of an array or of a jsonb value.
type Subscripts struct {
	// Args are integers or, for jsonb, also texts.
	Args []ir.Expr
	// Slice makes Args pairs of bounds. One that is left out is of type void.
	Slice bool
}

// Type returns the type of the part of a container.
func (s Subscripts) Type(container sqltype.Type) sqltype.Type {
	switch {
	case container.Is(sqltype.JSONB):
		return sqltype.JSONB
	case !s.Slice:
		return container.Elem()
	}
	return container.Elem().ArrayOf()
}

// Of returns the part of a container.
func (s Subscripts) Of(container ir.Expr) ir.Expr {
	f := s.choose(container.Type(), elementFunc, sliceFunc, jsonbSubscript)
	return &ir.Call{Func: f, Args: append([]ir.Expr{container}, s.Args...), T: s.Type(container.Type())}
}

// ByteOf returns the "char" at an offset in a name.
func ByteOf(name, offset ir.Expr) ir.Expr {
	return &ir.Call{Func: byteFunc, Args: []ir.Expr{name, offset}, T: systype.Char}
}

// selectByte sees a name as padded with zeros.
func selectByte(r *row) ([]byte, error) {
	name, offset := r.bytes(0), r.int(1)
	if offset < 0 || offset >= int64(tName.Size) {
		r.setNull()
		return nil, nil
	}
	return name[min(int(offset), len(name)):min(int(offset)+1, len(name))], nil
}

// With returns a container, which may be NULL, with another value for the part. The
// result has no domain.
func (s Subscripts) With(container, value ir.Expr) ir.Expr {
	t := container.Type()
	f := s.choose(t, setElementFunc, setSliceFunc, jsonbAssignment)
	return &ir.Call{Func: f, Args: append([]ir.Expr{container, value}, s.Args...), T: t.WithMod(t.Mod)}
}

func (s Subscripts) choose(container sqltype.Type, element, slice *ir.Func, jsonb func() *ir.Func) *ir.Func {
	switch {
	case container.Is(sqltype.JSONB):
		return jsonb()
	case s.Slice:
		return slice
	}
	return element
}

func subscriptError(message string) *pgerr.Error {
	return pgerr.New(pgerr.ArraySubscriptError, "%s", message)
}

// arrayOrEmpty takes apart an argument, with NULL for an empty array.
func (r *row) arrayOrEmpty(arg int, dims []datum.Dim) (_ []datum.Dim, cells []byte) {
	if r.isNull(arg) {
		return dims, nil
	}
	return datum.CutArray(r.bytes(arg), dims)
}

// bounds is a range of subscripts, with both its ends.
type bounds struct{ low, high int64 }

func boundsOf(d datum.Dim) bounds { return bounds{int64(d.Lower), int64(d.Upper())} }

func (b bounds) len() int { return int(b.high - b.low + 1) }

// box returns the bounds of a slice in each dimension, from the pairs of arguments
// that begin at first. What they leave open is as in the array.
func (r *row) box(dst []bounds, first int, dims []datum.Dim) []bounds {
	for i, d := range dims {
		b, arg := boundsOf(d), first+2*i
		if r.has(arg) && !r.args[arg].Type.Is(tVoid) {
			b.low = r.int(arg)
		}
		if r.has(arg) && !r.args[arg+1].Type.Is(tVoid) {
			b.high = r.int(arg + 1)
		}
		dst = append(dst, b)
	}
	return dst
}

// visitBox cuts the cells of an array into runs, and tells which lie inside a box
// that the array contains.
func visitBox(cells []byte, dims []datum.Dim, box []bounds, visit func(run []byte, inside bool)) (rest []byte) {
	stride, whole, b := max(datum.Cardinality(dims[1:]), 1), boundsOf(dims[0]), box[0]
	run, cells := datum.CutCells(cells, stride*int(b.low-whole.low))
	visit(run, false)
	if len(dims) == 1 {
		run, cells = datum.CutCells(cells, b.len())
		visit(run, true)
	} else {
		for range b.len() {
			cells = visitBox(cells, dims[1:], box[1:], visit)
		}
	}
	run, cells = datum.CutCells(cells, stride*int(whole.high-b.high))
	visit(run, false)
	return cells
}

func selectElement(r *row) error {
	var space [datum.MaxDims]datum.Dim
	dims, cells := datum.CutArray(r.bytes(0), space[:0])
	if len(dims) != len(r.args)-1 {
		r.setNull()
		return nil
	}
	place := 0
	for i, d := range dims {
		offset := r.int(1+i) - int64(d.Lower)
		if offset < 0 || offset >= int64(d.Len) {
			r.setNull()
			return nil
		}
		place = place*int(d.Len) + int(offset)
	}
	datum.ReadField(cells, place, r.out, r.i)
	return nil
}

func selectSlice(r *row, dst []byte) ([]byte, error) {
	var (
		space, resultSpace [datum.MaxDims]datum.Dim
		boxSpace           [datum.MaxDims]bounds
	)
	dims, cells := datum.CutArray(r.bytes(0), space[:0])
	if len(dims) < len(r.args)/2 {
		return datum.AppendDims(dst, nil), nil
	}
	box, result := r.box(boxSpace[:0], 1, dims), resultSpace[:0]
	for i, d := range dims {
		box[i] = bounds{max(box[i].low, int64(d.Lower)), min(box[i].high, int64(d.Upper()))}
		if box[i].len() <= 0 {
			return datum.AppendDims(dst, nil), nil
		}
		result = append(result, datum.Dim{Len: int32(box[i].len()), Lower: 1})
	}
	dst = datum.AppendDims(dst, result)
	visitBox(cells, dims, box, func(run []byte, inside bool) {
		if inside {
			dst = append(dst, run...)
		}
	})
	return dst, nil
}

var (
	errSubscriptCount = subscriptError("wrong number of array subscripts")
	errSmallSource    = subscriptError("source array too small")
)

// checkAssignedSubscripts checks the arguments that follow the array and the value.
func (r *row) checkAssignedSubscripts() error {
	for arg := 2; r.has(arg); arg++ {
		if r.isNull(arg) {
			return pgerr.New(pgerr.NullValueNotAllowed, "array subscript in assignment must not be null")
		}
	}
	return nil
}

func replaceElement(r *row, dst []byte) ([]byte, error) {
	if err := r.checkAssignedSubscripts(); err != nil {
		return nil, err
	}
	var (
		space    [datum.MaxDims]datum.Dim
		boxSpace [datum.MaxDims]bounds
	)
	dims, cells := r.arrayOrEmpty(0, space[:0])
	box := boxSpace[:0]
	for arg := 2; r.has(arg); arg++ {
		box = append(box, bounds{r.int(arg), r.int(arg)})
	}
	if len(dims) > 0 && len(dims) != len(box) {
		return nil, errSubscriptCount
	}
	r.scratch = datum.AppendCell(r.scratch[:0], r.args[1], r.i)
	return replaceBox(dst, dims, cells, box, r.scratch, 1)
}

func replaceSlice(r *row, dst []byte) ([]byte, error) {
	if err := r.checkAssignedSubscripts(); err != nil {
		return nil, err
	}
	dims, cells := r.arrayOrEmpty(0, nil)
	if r.isNull(1) {
		return append(datum.AppendDims(dst, dims), cells...), nil
	}
	shape, given := dims, len(r.args)/2-1
	switch {
	case len(dims) == 0 && slices.ContainsFunc(r.args[2:], func(v *vector.Vector) bool { return v.Type.Is(tVoid) }):
		return nil, subscriptError("array slice subscript must provide both boundaries").WithDetail(
			"When assigning to a slice of an empty array value, slice boundaries must be fully specified.")
	case len(dims) == 0:
		shape = make([]datum.Dim, given)
	case len(dims) < given:
		return nil, errSubscriptCount
	}
	box := r.box(nil, 2, shape)
	if len(dims) > 0 && slices.ContainsFunc(box, func(b bounds) bool { return b.len() <= 0 }) {
		return nil, subscriptError("upper bound cannot be less than lower bound")
	}
	sourceDims, source := datum.CutArray(r.bytes(1), nil)
	return replaceBox(dst, dims, cells, box, source, datum.Cardinality(sourceDims))
}

// replaceBox appends an array with the cells inside a box taken from the n of source.
// An empty array becomes the box, and one of one dimension grows to contain it.
func replaceBox(dst []byte, dims []datum.Dim, cells []byte, box []bounds, source []byte, n int) ([]byte, error) {
	var space [datum.MaxDims]datum.Dim
	result, needed := space[:0], 1
	for i, b := range box {
		needed *= b.len()
		if len(dims) > 0 {
			old := boundsOf(dims[i])
			if b = (bounds{min(b.low, old.low), max(b.high, old.high)}); len(dims) > 1 && b != old {
				return nil, subscriptError("array subscript out of range")
			}
		}
		if b.len() < 0 || b.len() > datum.MaxElements {
			return nil, datum.ErrArraySize
		}
		result = append(result, datum.Dim{Len: int32(b.len()), Lower: int32(b.low)})
	}
	if err := datum.CheckDims(result); err != nil {
		return nil, err
	}
	if n < needed {
		return nil, errSmallSource
	}
	dst = datum.AppendDims(dst, result)
	if len(dims) > 1 {
		visitBox(cells, dims, box, func(run []byte, inside bool) {
			if inside {
				run, source = datum.CutCells(source, box[len(box)-1].len())
			}
			dst = append(dst, run...)
		})
		return dst, nil
	}
	source, _ = datum.CutCells(source, needed)
	if len(dims) == 0 {
		return append(dst, source...), nil
	}
	old, b := boundsOf(dims[0]), box[0]
	before, _ := datum.CutCells(cells, min(int(b.low-old.low), old.len()))
	_, after := datum.CutCells(cells, min(int(b.high-old.low+1), old.len()))
	dst = appendNullCells(append(dst, before...), b.low-old.high-1)
	dst = appendNullCells(append(dst, source...), old.low-b.high-1)
	return append(dst, after...), nil
}

func appendNullCells(dst []byte, n int64) []byte {
	for range n {
		dst = datum.AppendCell(dst, nil, 0)
	}
	return dst
}
