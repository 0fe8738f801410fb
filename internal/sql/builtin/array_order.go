package builtin

import (
	"math/rand/v2"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

func addArrayOrders(t *table) {
	args := of(tAnyArray, tBool, tBool)
	t.optional("array_sort", 1, args, tAnyArray, rearrange(sortSlices))
	t.nameParams("array_sort", "array", "descending", "nulls_first")
	t.fn("array_reverse", of(tAnyArray), tAnyArray, rearrange(func(_ *row, order []int32) ([]int32, error) {
		slices.Reverse(order)
		return order, nil
	}))
	t.fn("array_shuffle", of(tAnyArray), tAnyArray, rearrange(sampleSlices), volatile)
	t.fn("array_sample", of(tAnyArray, tInt4), tAnyArray, rearrange(sampleSlices), volatile)
}

// rearrange adapts a function that orders, and may choose among, the numbers of the
// slices along an array's first dimension.
func rearrange(arrange func(r *row, order []int32) ([]int32, error)) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		a := r.array(0)
		order := r.order[:0]
		for k := range outerLen(a.dims) {
			order = append(order, int32(k))
		}
		r.order = order
		order, err := arrange(r, order)
		if err != nil || len(order) == 0 {
			return datum.AppendDims(dst, nil), err
		}
		dims, _ := r.cutArray(0)
		if dims[0].Len = int32(len(order)); r.has(1) && r.args[1].Type.Is(tInt4) {
			dims[0].Lower = 1 // a sample does not keep its subscripts
		}
		dst = datum.AppendDims(dst, dims)
		size := a.sliceSize()
		for _, slice := range order {
			for k := range size {
				dst = datum.AppendCell(dst, &a.elements, int(slice)*size+k)
			}
		}
		return dst, nil
	})
}

// sliceSize returns the number of elements that share a first subscript.
func (a *arrayArg) sliceSize() int { return a.elements.Len() / outerLen(a.dims) }

func sortSlices(r *row, order []int32) ([]int32, error) {
	if len(order) < 2 {
		return order, nil
	}
	a, err := r.comparableArray(0, true)
	if err != nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "%s", pgerr.From(err).Message)
	}
	descending := r.intOr(1, 0)
	sign, nullSign := int(1-2*descending), int(1-2*r.intOr(2, descending))
	if len(a.dims) > 1 {
		// Slices compare as arrays do, and are never NULL themselves.
		nullSign = sign
	}
	v, size := &a.elements, a.sliceSize()
	err = work.Sort(r.Ctx, order, func(x, y int32) int {
		for k := range size {
			i, j := int(x)*size+k, int(y)*size+k
			c := nullSign * int(flag(v.IsNull(i))-flag(v.IsNull(j)))
			if !v.IsNull(i) && !v.IsNull(j) {
				c = sign * a.compare(v, i, v, j)
			}
			if c != 0 {
				return c
			}
		}
		return int(x - y)
	})
	return order, err
}

// sampleSlices draws as many slices as the second argument says, or all.
func sampleSlices(r *row, order []int32) ([]int32, error) {
	n := r.intOr(1, int64(len(order)))
	if n < 0 || n > int64(len(order)) {
		return nil, invalidParameter("sample size must be between 0 and %d", len(order))
	}
	for i := range int(n) {
		j := i + rand.IntN(len(order)-i)
		order[i], order[j] = order[j], order[i]
	}
	return order[:n], nil
}
