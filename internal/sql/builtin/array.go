package builtin

import (
	"math"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	tAnyArray        = systype.AnyArray
	tAnyElement      = systype.AnyElement
	tCompatible      = systype.AnyCompatible
	tCompatibleArray = systype.AnyCompatibleArray
	tInt4Array       = tInt4.ArrayOf()
)

func addArrays(t *table) {
	t.checkedComparisons(tAnyArray, compareValues)
	addArrayShapes(t)
	addArrayBuilding(t)
	addArraySearches(t)
	addArrayOrders(t)
	addArrayTexts(t)
	addArraySets(t)
}

// cutArray returns the dimensions and the cells of an argument, or none if it is NULL.
// The caller may change the dimensions.
func (r *row) cutArray(arg int) (dims []datum.Dim, cells []byte) {
	if r.isNull(arg) {
		return nil, nil
	}
	a := r.arrayState(arg)
	a.cutDims, cells = datum.CutArray(r.bytes(arg), a.cutDims[:0])
	return a.cutDims, cells
}

// arrayArg is an argument taken apart.
type arrayArg struct {
	dims     []datum.Dim
	elements vector.Vector
	compare  func(a *vector.Vector, i int, b *vector.Vector, j int) int
	// keys has the keys of the elements, once a search has called for them.
	keys map[string]struct{}
	// span is where the array came from, so that a constant is read only once.
	span    int64
	cutDims []datum.Dim
}

func (r *row) arrayState(arg int) *arrayArg {
	if r.arrays == nil {
		r.arrays = make([]arrayArg, len(r.args))
	}
	return &r.arrays[arg]
}

// array returns an argument that is not NULL. The result is read-only.
func (r *row) array(arg int) *arrayArg {
	a := r.arrayState(arg)
	if a.span != r.int(arg) {
		a.elements.Reset(r.args[arg].Type.Elem(), 0)
		a.dims, a.keys, a.span = datum.ReadArray(r.bytes(arg), a.dims[:0], &a.elements), nil, r.int(arg)
	}
	return a
}

// arrays adapts a function that gives NULL for a NULL first argument, but sees other NULLs.
func arrays(f func(r *row, dst []byte) ([]byte, error)) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		if r.isNull(0) {
			r.setNull()
			return dst, nil
		}
		return f(r, dst)
	})
}

func addArrayShapes(t *table) {
	t.fn("cardinality", of(tAnyArray), tInt4, ints(func(r *row) (int64, error) {
		dims, _ := r.cutArray(0)
		return int64(datum.Cardinality(dims)), nil
	}))
	t.fn("array_ndims", of(tAnyArray), tInt4, ints(func(r *row) (int64, error) {
		dims, _ := r.cutArray(0)
		if len(dims) == 0 {
			r.setNull()
		}
		return int64(len(dims)), nil
	}))
	t.fn("array_dims", of(tAnyArray), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		dims, _ := r.cutArray(0)
		if len(dims) == 0 {
			r.setNull()
		}
		return datum.AppendBounds(dst, dims), nil
	}))
	t.fn("array_length", of(tAnyArray, tInt4), tInt4, measure(func(d datum.Dim) int32 { return d.Len }))
	t.fn("array_lower", of(tAnyArray, tInt4), tInt4, measure(func(d datum.Dim) int32 { return d.Lower }))
	t.fn("array_upper", of(tAnyArray, tInt4), tInt4, measure(datum.Dim.Upper))
}

// measure adapts a function of the dimension that the second argument names.
func measure(f func(datum.Dim) int32) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		dims, _ := r.cutArray(0)
		if n := r.int(1); n >= 1 && n <= int64(len(dims)) {
			return int64(f(dims[n-1])), nil
		}
		r.setNull()
		return 0, nil
	})
}

func addArrayBuilding(t *table) {
	for _, join := range []struct {
		name   string
		args   []sqltype.Type
		kernel ir.Kernel
	}{
		{"array_append", of(tCompatibleArray, tCompatible), addElement(0)},
		{"array_prepend", of(tCompatible, tCompatibleArray), addElement(1)},
		{"array_cat", of(tCompatibleArray, tCompatibleArray), texts(joinArrays)},
	} {
		t.fn(join.name, join.args, tCompatibleArray, join.kernel, takesNulls)
		t.op("||", join.args, tCompatibleArray, join.kernel, takesNulls)
	}
	t.optional("array_fill", 2, of(tAnyElement, tInt4Array, tInt4Array), tAnyArray, texts(fillArray), takesNulls)
	t.fn("trim_array", of(tAnyArray, tInt4), tAnyArray, texts(trimArray))
}

// addElement puts one argument beside the other, which is the array, keeping its lower bound.
func addElement(array int) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		dims, cells := r.cutArray(array)
		grown := []datum.Dim{{Len: 1, Lower: 1}}
		switch {
		case len(dims) > 1:
			return nil, pgerr.New(pgerr.DataException, "argument must be empty or one-dimensional array")
		case len(dims) == 1 && array == 1 && dims[0].Lower == math.MinInt32:
			return nil, outOfRange(tInt4)
		case len(dims) == 1:
			grown[0] = datum.Dim{Len: dims[0].Len + 1, Lower: dims[0].Lower}
		}
		if dst = datum.AppendDims(dst, grown); array == 0 {
			dst = datum.AppendCell(append(dst, cells...), r.args[1], r.i)
		} else {
			dst = append(datum.AppendCell(dst, r.args[0], r.i), cells...)
		}
		return dst, datum.CheckDims(grown)
	})
}

// joinArrays joins arrays along the outer dimension, or adds one as a slice of the other.
func joinArrays(r *row, dst []byte) ([]byte, error) {
	left, first := r.cutArray(0)
	right, second := r.cutArray(1)
	incompatible := func(format string, args ...any) ([]byte, error) {
		return nil, pgerr.New(pgerr.ArraySubscriptError, "cannot concatenate incompatible arrays").WithDetail(format, args...)
	}
	dims, other := left, right
	if len(right) > len(left) {
		dims, other = right, left
	}
	switch {
	case r.isNull(0) && r.isNull(1):
		r.setNull()
	case len(other) == 0:
	case len(dims) > len(other)+1:
		return incompatible("Arrays of %d and %d dimensions are not compatible for concatenation.", len(left), len(right))
	case len(dims) > len(other):
		if dims[0].Len++; !slices.Equal(dims[1:], other) {
			return incompatible("Arrays with differing dimensions are not compatible for concatenation.")
		}
	default:
		if dims[0].Len += other[0].Len; !slices.Equal(dims[1:], other[1:]) {
			return incompatible("Arrays with differing element dimensions are not compatible for concatenation.")
		}
	}
	return append(append(datum.AppendDims(dst, dims), first...), second...), datum.CheckDims(dims)
}

func fillArray(r *row, dst []byte) ([]byte, error) {
	dims, err := filledDims(r)
	if err != nil {
		return nil, err
	}
	r.scratch = datum.AppendCell(r.scratch[:0], r.args[0], r.i)
	n := datum.Cardinality(dims)
	if err := reserve(r.Context, r.out, int64(n)*int64(len(r.scratch))); err != nil {
		return nil, err
	}
	dst = datum.AppendDims(r.out.Data[:len(dst)], dims)
	for range n {
		dst = append(dst, r.scratch...)
	}
	return dst, nil
}

// filledDims reads the lengths and any lower bounds that array_fill is given.
func filledDims(r *row) ([]datum.Dim, error) {
	wrongCount := func(detail string) error {
		return pgerr.New(pgerr.ArraySubscriptError, "wrong number of array subscripts").WithDetail("%s", detail)
	}
	if r.isNull(1) || r.has(2) && r.isNull(2) {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	for arg := 1; r.has(arg); arg++ {
		switch {
		case len(r.array(arg).dims) > 1:
			return nil, wrongCount("Dimension array must be one dimensional.")
		case r.array(arg).elements.HasNulls():
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension values cannot be null")
		case r.array(arg).elements.Len() != r.array(1).elements.Len():
			return nil, wrongCount("Low bound array has different size than dimensions array.")
		}
	}
	dims := make([]datum.Dim, r.array(1).elements.Len())
	for k, length := range r.array(1).elements.Words {
		if dims[k] = (datum.Dim{Len: int32(length), Lower: 1}); r.has(2) {
			dims[k].Lower = int32(r.array(2).elements.Words[k])
		}
	}
	return dims, datum.CheckDims(dims)
}

// outerLen returns the length of the first dimension, if there is one.
func outerLen(dims []datum.Dim) int {
	if len(dims) == 0 {
		return 0
	}
	return int(dims[0].Len)
}

func trimArray(r *row, dst []byte) ([]byte, error) {
	dims, cells := r.cutArray(0)
	if n := r.int(1); n < 0 || n > int64(outerLen(dims)) {
		return nil, pgerr.New(pgerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", outerLen(dims))
	} else if n > 0 {
		dims[0].Len -= int32(n)
	}
	for k := range dims {
		dims[k].Lower = 1
	}
	cells, _ = datum.CutCells(cells, datum.Cardinality(dims))
	return append(datum.AppendDims(dst, dims), cells...), nil
}
