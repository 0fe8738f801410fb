package vector

import (
	"slices"

	"github.com/barge/barge/sqltype"
)

// Gather makes v the given rows of the loaded vector src, in any order. It
// borrows src's arena, so v is valid only as long as src is.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset(src.Type, len(rows))
	v.Borrow(src.Data)
	v.Scale, v.Const, v.Large = src.Scale, src.Const, src.Large
	pick(v.Words, src.Words, rows)
	if len(src.Nulls) != 0 {
		pick(v.NullMask(), src.Nulls, rows)
	}
	if len(src.Scales) != 0 {
		v.Scales = slices.Grow(v.Scales, len(rows))[:len(rows)]
		pick(v.Scales, src.Scales, rows)
	}
}

func pick[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, r := range rows {
		dst[i] = src[r]
	}
}

// Slice makes v the rows from up to to of the loaded vector src, borrowing its
// arena.
func (v *Vector) Slice(src *Vector, from, to int) {
	v.Reset(src.Type, to-from)
	v.Borrow(src.Data)
	v.Scale, v.Const, v.Large = src.Scale, src.Const, src.Large
	copy(v.Words, src.Words[from:to])
	if len(src.Nulls) != 0 {
		v.Nulls = append(v.Nulls, src.Nulls[from:to]...)
	}
	if len(src.Scales) != 0 {
		v.Scales = append(v.Scales, src.Scales[from:to]...)
	}
}

// Repeat makes v n copies of one row of the loaded vector src, borrowing its
// arena.
func (v *Vector) Repeat(src *Vector, row, n int) {
	v.Reset(src.Type, n)
	v.Borrow(src.Data)
	v.Const, v.Large = true, src.Large
	fill(v.Words, src.Words[row])
	switch scale := src.ScaleAt(row); {
	case src.IsNull(row):
		fill(v.NullMask(), true)
	case scale == Wide:
		v.spreadScale()
		fill(v.Scales, Wide)
	default:
		v.Scale = scale
	}
}

func fill[T any](s []T, x T) {
	for i := range s {
		s[i] = x
	}
}

// Set copies row j of src, which is loaded and has no packed values, into
// row i.
func (v *Vector) Set(i int, src *Vector, j int) {
	if src.IsNull(j) {
		v.SetNull(i)
		return
	}
	if len(v.Nulls) != 0 {
		v.Nulls[i] = false
	}
	if src.IsSpan(j) {
		v.SetBytes(i, src.Bytes(j))
	} else {
		v.Words[i] = src.Words[j]
	}
	if src.Type.Kind == sqltype.Decimal {
		scale := src.ScaleAt(j)
		if len(v.Words) == 1 && scale != Wide {
			v.Scale = scale
		}
		v.SetScale(i, scale)
	}
}

// AppendRow adds a copy of row j of src, which is loaded and has no packed
// values.
func (v *Vector) AppendRow(src *Vector, j int) { v.Set(v.Extend(1), src, j) }

// Append adds copies of the given rows of the loaded vector src, or of all its
// rows if rows is nil. Packed values stay packed, so all that one vector
// collects must come from one LargeReader.
func (v *Vector) Append(src *Vector, rows []int32) {
	at, n := len(v.Words), len(rows)
	if rows == nil {
		n = len(src.Words)
	}
	if n == 0 {
		return
	}
	if at == 0 {
		v.Scale = src.Scale
	}
	v.Words = slices.Grow(v.Words, n)[:at+n]
	v.extendMasks(n)
	take(v.Words[at:], src.Words, rows)
	if len(src.Nulls) != 0 {
		take(v.NullMask()[at:], src.Nulls, rows)
	}
	if len(src.Scales) != 0 || len(v.Scales) != 0 || src.Scale != v.Scale {
		v.appendScales(at, src, rows)
	}
	if src.Large != nil {
		v.Large = src.Large
	}
	if v.Type.Kind == sqltype.Bytes || len(src.Scales) != 0 {
		v.adoptSpans(at, src.Data)
	}
}

func take[T any](dst, src []T, rows []int32) {
	if rows == nil {
		copy(dst, src)
	} else {
		pick(dst, src, rows)
	}
}

func (v *Vector) appendScales(at int, src *Vector, rows []int32) {
	if len(v.Scales) == 0 {
		v.spreadScale()
	}
	if len(src.Scales) == 0 {
		fill(v.Scales[at:], src.Scale)
	} else {
		take(v.Scales[at:], src.Scales, rows)
	}
}

// adoptSpans copies the bytes of the rows from at on, whose spans point into
// from, into v's arena.
func (v *Vector) adoptSpans(at int, from []byte) {
	words, data := v.Words[at:], v.Data
	mixed := v.Type.Kind != sqltype.Bytes
	for i, w := range words {
		if w == 0 || mixed && v.Scales[at+i] != Wide {
			continue
		}
		start := int(uint64(w) >> 32)
		words[i] = int64(len(data))<<32 | int64(uint32(w))
		data = append(data, from[start:start+SpanLen(w)]...)
	}
	v.Data = data
}

// Clone returns a copy of a loaded vector that shares no memory with it.
func (v *Vector) Clone() *Vector {
	c := New(v.Type)
	c.Append(v, nil)
	return c
}
