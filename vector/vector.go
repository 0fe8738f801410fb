package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/barge/barge/sqltype"
)

// Wide is the scale that marks a decimal held as bytes: one with too many
// digits for a word, NaN or an infinity.
const Wide = 255

// MaxScale is the largest scale of a decimal held in a word.
const MaxScale = 18

// Vector is one column of a batch: a 64-bit word for each row.
//
//	Int      the value
//	Float    its IEEE 754 bits
//	Decimal  the value times 10^scale, never math.MinInt64; a span if the scale is Wide
//	Bytes    a span
//
// A span locates bytes in Data, so filtering and reordering move no text, and
// rows with equal values can share it, as a dictionary's do:
//
//	63            32   31    30           0
//	[    offset     |packed|    length     ]
//
// The word of a NULL is zero. A vector in stored form has no words until
// [Vector.Load]; most readers should call [Values].
type Vector struct {
	Type  sqltype.Type
	Words []int64
	// Nulls has a flag for each row, or is empty, which means no NULLs.
	Nulls []bool
	// Data is the arena that spans point into. Append to it, never overwrite it.
	Data []byte
	// Scales has the scale of each decimal, or is empty when all have Scale,
	// which is never Wide.
	Scales []uint8
	Scale  uint8
	// Const is a hint that all rows are equal. Words is filled all the same.
	Const bool
	// Large reads the packed values. It is nil when there are none.
	Large LargeReader

	stored   Stored
	unloaded bool
	borrowed bool
	arena    []byte // the vector's own arena, set aside while Data is borrowed
}

// New returns an empty vector.
func New(t sqltype.Type) *Vector { return &Vector{Type: t} }

// Reset makes v a vector of n rows with undefined words, to be filled by the
// Set methods or through Words. It keeps the buffers that v owns.
func (v *Vector) Reset(t sqltype.Type, n int) {
	if v.borrowed {
		v.Data, v.arena, v.borrowed = v.arena, nil, false
	}
	v.Type = t
	v.Words = slices.Grow(v.Words[:0], n)[:n]
	v.Nulls, v.Data, v.Scales = v.Nulls[:0], v.Data[:0], v.Scales[:0]
	v.Scale, v.Const, v.Large, v.stored, v.unloaded = 0, false, nil, nil, false
}

// Borrow makes data the arena without copying it. v never writes into it.
func (v *Vector) Borrow(data []byte) {
	if !v.borrowed {
		v.arena, v.borrowed = v.Data, true
	}
	v.Data = data[:len(data):len(data)]
}

// Len returns the number of rows of a loaded vector.
func (v *Vector) Len() int { return len(v.Words) }

// Size returns the bytes of memory that the vector's buffers take, borrowed or not.
func (v *Vector) Size() int {
	return 8*cap(v.Words) + cap(v.Nulls) + cap(v.Data) + cap(v.Scales)
}

// OwnSize is Size without an arena that is borrowed.
func (v *Vector) OwnSize() int {
	if v.borrowed {
		return v.Size() - cap(v.Data) + cap(v.arena)
	}
	return v.Size()
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) != 0 && v.Nulls[i] }

// HasNulls reports whether any row of a loaded vector is NULL.
func (v *Vector) HasNulls() bool { return slices.Contains(v.Nulls, true) }

// NullMask returns a flag for each row, adding a cleared mask if v has none.
func (v *Vector) NullMask() []bool {
	if len(v.Nulls) == 0 {
		v.Nulls = append(v.Nulls, make([]bool, len(v.Words))...)
	}
	return v.Nulls
}

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) {
	v.NullMask()[i] = true
	v.Words[i] = 0
}

// Floats returns the words as floating-point numbers, sharing their memory.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

const packedBit = 1 << 31

// Span returns the word for n bytes at an offset of the arena.
func Span(offset, n int) int64 { return int64(offset)<<32 | int64(n) }

// SpanLen returns the length in a span.
func SpanLen(word int64) int { return int(word & (packedBit - 1)) }

// Bytes returns the bytes of row i, whose word must be a span. They are read-only, and
// are not yet the value if [Vector.IsPacked].
func (v *Vector) Bytes(i int) []byte {
	w := uint64(v.Words[i])
	start := w >> 32
	end := start + w&(packedBit-1)
	return v.Data[start:end:end]
}

// IsSpan reports whether the word of row i is a span.
func (v *Vector) IsSpan(i int) bool {
	return v.Type.Kind == sqltype.Bytes || len(v.Scales) != 0 && v.Scales[i] == Wide
}

// SetBytes copies b into row i. Like SetString and SetTail, it leaves Nulls as it is.
func (v *Vector) SetBytes(i int, b []byte) {
	v.Words[i] = Span(len(v.Data), len(b))
	v.Data = append(v.Data, b...)
}

// SetString copies s into row i.
func (v *Vector) SetString(i int, s string) {
	v.Words[i] = Span(len(v.Data), len(s))
	v.Data = append(v.Data, s...)
}

// SetTail gives row i what has been appended to Data since it had length start.
func (v *Vector) SetTail(i, start int) { v.Words[i] = Span(start, len(v.Data)-start) }

// ScaleAt returns the scale of the decimal in row i.
func (v *Vector) ScaleAt(i int) uint8 {
	if len(v.Scales) != 0 {
		return v.Scales[i]
	}
	return v.Scale
}

// SetScale sets the scale of the decimal in row i.
func (v *Vector) SetScale(i int, scale uint8) {
	if len(v.Scales) == 0 {
		if scale == v.Scale {
			return
		}
		v.spreadScale()
	}
	v.Scales[i] = scale
}

func (v *Vector) spreadScale() {
	v.Scales = slices.Grow(v.Scales, len(v.Words))[:len(v.Words)]
	for i := range v.Scales {
		v.Scales[i] = v.Scale
	}
}

// UnifyScale drops Scales if every value has the same one, which lets later
// steps treat the decimals as integers.
func (v *Vector) UnifyScale() {
	common, seen := uint8(0), false
	for i, s := range v.Scales {
		if s == common && seen || v.IsNull(i) {
			continue
		}
		if seen || s == Wide {
			return
		}
		common, seen = s, true
	}
	if len(v.Scales) != 0 {
		v.Scale, v.Scales = common, v.Scales[:0]
	}
}

// Extend adds n rows that hold zero words and are not NULL, and returns the
// first one's position.
func (v *Vector) Extend(n int) int {
	at := len(v.Words)
	v.Words = append(v.Words, make([]int64, n)...)
	v.extendMasks(n)
	return at
}

func (v *Vector) extendMasks(n int) {
	v.Const = false
	if len(v.Nulls) != 0 {
		v.Nulls = append(v.Nulls, make([]bool, n)...)
	}
	if len(v.Scales) != 0 {
		v.Scales = append(v.Scales, make([]uint8, n)...)
	}
}

// AppendInt adds a row to a vector of kind Int.
func (v *Vector) AppendInt(x int64) {
	v.Words = append(v.Words, x)
	v.extendMasks(1)
}

// AppendFloat adds a row to a vector of kind Float.
func (v *Vector) AppendFloat(x float64) { v.AppendInt(int64(math.Float64bits(x))) }

// AppendBytes adds a copy of b to a vector of kind Bytes.
func (v *Vector) AppendBytes(b []byte) { v.SetBytes(v.Extend(1), b) }

// AppendString adds a copy of s to a vector of kind Bytes.
func (v *Vector) AppendString(s string) { v.SetString(v.Extend(1), s) }

// AppendNull adds a NULL.
func (v *Vector) AppendNull() { v.SetNull(v.Extend(1)) }
