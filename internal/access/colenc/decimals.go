package colenc

import (
	"encoding/binary"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/vector"
)

// The body of a Decimal block is
//
//	u8       the scale of all values
//	ints     coefficients
//
// or
//
//	u8       255
//	ints     scales
//	ints     coefficients; for a wide value, its position among those
//	uvarint  count of wide values
//	text     the wide values, if there are any

const manyScales = 255

func (e *Encoder) appendDecimals(dst []byte, v *vector.Vector, values []int64, m *Model) []byte {
	if len(v.Scales) == 0 {
		return e.ints.appendShaped(append(dst, v.Scale), values, shapeOf(values, v.Const))
	}
	scales := e.derived[:len(v.Scales)]
	for i, s := range v.Scales {
		scales[i] = int64(s)
	}
	if len(values) < len(scales) {
		scales = dropNulls(scales, scales, v.Nulls)
	}
	shape := shapeOf(scales, false)
	if shape.lo == shape.hi && shape.hi != vector.Wide {
		return e.ints.append(append(dst, byte(shape.lo)), values)
	}
	dst = e.ints.appendShaped(append(dst, manyScales), scales, shape)
	if shape.hi != vector.Wide {
		return append(e.ints.append(dst, values), 0)
	}
	coefficients, wide := e.present[:len(values)], e.extra[:0]
	for i, w := range values {
		if scales[i] == vector.Wide {
			wide = append(wide, w)
			w = int64(len(wide) - 1)
		}
		coefficients[i] = w
	}
	dst = binary.AppendUvarint(e.ints.append(dst, coefficients), uint64(len(wide)))
	return e.appendText(dst, v.Data, wide, false, m)
}

func (r *reader) scale(s int64) uint8 {
	if uint64(s) > vector.MaxScale && s != vector.Wide {
		r.bad = true
	}
	return uint8(s)
}

func (r *reader) decodeDecimals(v *vector.Vector, dst []int64, packed bool) {
	first := r.scale(int64(r.byte()))
	r.decodeInts(dst)
	if first != manyScales {
		v.Scale = first
		return
	}
	v.Scales = mem.Resize(v.Scales, v.Len())
	for i, s := range dst {
		v.Scales[i] = r.scale(s)
	}
	r.decodeInts(dst)
	var buffer words
	wide := buffer[:r.count(len(dst))]
	if len(wide) != 0 {
		r.decodeText(v, wide, packed)
	}
	for i, s := range v.Scales[:len(dst)] {
		if s == vector.Wide {
			r.lookUp(dst[i:i+1], wide)
		}
	}
}

// decimalAt sets a row of v to the ith of n values.
func (r *reader) decimalAt(v *vector.Vector, row, n, i int, packed bool) {
	scale := r.scale(int64(r.byte()))
	if scale == manyScales {
		scale = r.scale(r.intAt(n, i))
	}
	w := r.intAt(n, i)
	if scale == vector.Wide {
		count := r.count(n)
		if uint64(w) >= uint64(count) {
			r.bad = true
			return
		}
		w = r.textAt(v, count, int(w), packed)
	} else if row == 0 {
		v.Scale = scale
	}
	v.Words[row] = w
	v.SetScale(row, scale)
}
