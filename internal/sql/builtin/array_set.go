package builtin

import (
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// addArraySets adds the ways from arrays to rows and back.
func addArraySets(t *table) {
	t.set("unnest", of(tAnyArray), tAnyElement, generator[unnester])
	t.set("generate_subscripts", of(tAnyArray, tInt4), tInt4, generator[subscripts])
	t.set("generate_subscripts", of(tAnyArray, tInt4, tBool), tInt4, generator[subscripts])
	t.aggregate("array_agg", of(systype.AnyNonArray), tAnyArray, func() ir.Accumulator { return new(collector) }, takesNulls, ordered)
	t.aggregate("array_agg", of(tAnyArray), tAnyArray, func() ir.Accumulator { return &collector{stacks: true} }, takesNulls, ordered)
	for name, sign := range extremeSigns {
		t.polymorphicAggregate(name, of(tAnyArray), tAnyArray, func(args []sqltype.Type) ir.Accumulator { return newKeeper(args[0], sign) })
	}
}

type unnester struct{ cells []byte }

func (u *unnester) Start(_ *ir.Context, args []*vector.Vector, i int) error {
	var room [datum.MaxDims]datum.Dim
	_, u.cells = datum.CutArray(args[0].Bytes(i), room[:0])
	return nil
}

func (u *unnester) Next(out *vector.Vector, n int) error {
	for ; n > 0 && len(u.cells) > 0; n-- {
		u.cells = datum.ReadCell(u.cells, out, out.Extend(1))
	}
	return nil
}

type subscripts struct{ intSeries }

func (s *subscripts) Start(_ *ir.Context, args []*vector.Vector, i int) error {
	var room [datum.MaxDims]datum.Dim
	dims := datum.ReadArray(args[0].Bytes(i), room[:0], nil)
	s.intSeries = intSeries{}
	if n := args[1].Words[i]; n >= 1 && n <= int64(len(dims)) {
		d := dims[n-1]
		s.first, s.step, s.length = int64(d.Lower), 1, int64(d.Len)
		if len(args) > 2 && args[2].Words[i] != 0 {
			s.first, s.step = int64(d.Upper()), -1
		}
	}
	return nil
}

// collector is array_agg.
type collector struct {
	// stacks is set if the inputs are arrays, which become slices of the result.
	stacks bool
	groups []collection
}

// collection is what a group has been given. If that is arrays, data starts with the
// whole of the first, which keeps their dimensions; otherwise it is all cells.
type collection struct {
	data  []byte
	count int32
}

func (a *collector) Grow(n int) { a.groups = grow(a.groups, n, collection{}) }

func (a *collector) Add(ctx *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	added := 0
	for i := range n {
		c := &a.groups[groupOf(groups, i)]
		before := len(c.data)
		if !a.stacks {
			c.data = datum.AppendCell(c.data, args[0], i)
		} else if err := c.stack(args[0], i); err != nil {
			return err
		}
		added += len(c.data) - before
		switch c.count++; {
		case c.count > datum.MaxElements:
			return datum.ErrArraySize
		case len(c.data) > vector.MaxValue:
			return errValueTooLarge
		}
	}
	return chargeState(ctx, a, added)
}

func (c *collection) stack(v *vector.Vector, i int) error {
	if v.IsNull(i) {
		return pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
	}
	var room, firstRoom [datum.MaxDims]datum.Dim
	dims, cells := datum.CutArray(v.Bytes(i), room[:0])
	switch {
	case c.count == 0 && len(dims) == 0:
		return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate empty arrays")
	case c.count == 0:
		cells = v.Bytes(i)
	case !slices.Equal(dims, datum.ReadArray(c.data, firstRoom[:0], nil)):
		return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
	}
	c.data = append(c.data, cells...)
	return nil
}

func (a *collector) Merge(ir.Accumulator, []int32, []int32) error {
	return pgerr.Internal("array_agg cannot be merged")
}

func (a *collector) Result(first int, out *vector.Vector) error {
	var dims []datum.Dim
	for i, c := range a.groups[first : first+out.Len()] {
		if c.count == 0 {
			out.SetNull(i)
			continue
		}
		cells := c.data
		if dims = append(dims[:0], datum.Dim{Len: c.count, Lower: 1}); a.stacks {
			dims, cells = datum.CutArray(c.data, dims)
		}
		if err := datum.CheckDims(dims); err != nil {
			return err
		}
		start := len(out.Data)
		if int64(start)+int64(len(cells)) > maxGroupBytes {
			return errGroupsTooLarge
		}
		out.Data = append(datum.AppendDims(out.Data, dims), cells...)
		out.SetTail(i, start)
	}
	return nil
}
