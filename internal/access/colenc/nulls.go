package colenc

import (
	"math/bits"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/vector"
)

// nullBits has a bit for each row, lowest first, or is empty.
type nullBits []byte

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// dropNulls copies the elements of src that are not NULL to dst, without a
// branch that depends on the data.
func dropNulls[T any](dst, src []T, nulls []bool) []T {
	n := 0
	for i, null := range nulls[:len(src)] {
		dst[n] = src[i]
		n += 1 - bit(null)
	}
	return dst[:n]
}

func appendNullBits(dst []byte, nulls []bool) []byte {
	for ; len(nulls) >= 8; nulls = nulls[8:] {
		dst = append(dst, byte(bit(nulls[0])|bit(nulls[1])<<1|bit(nulls[2])<<2|bit(nulls[3])<<3|
			bit(nulls[4])<<4|bit(nulls[5])<<5|bit(nulls[6])<<6|bit(nulls[7])<<7))
	}
	if len(nulls) == 0 {
		return dst
	}
	last := 0
	for i, null := range nulls {
		last |= bit(null) << i
	}
	return append(dst, byte(last))
}

func (b nullBits) has(row int) bool { return len(b) != 0 && b[row/8]>>(row%8)&1 != 0 }

// before counts the NULLs ahead of a row.
func (b nullBits) before(row int) int {
	if len(b) == 0 {
		return 0
	}
	n := 0
	for ; row >= 64; row, b = row-64, b[8:] {
		n += bits.OnesCount64(le.Uint64(b))
	}
	return n + bits.OnesCount64(le.Uint64(b[:8])&(1<<row-1))
}

// flagsOf has the bits of each byte.
var flagsOf = func() (flags [256][8]bool) {
	for i := range 8 * len(flags) {
		flags[i/8][i%8] = i/8>>(i%8)&1 != 0
	}
	return flags
}()

// spread moves the first n values of v to the rows that are not NULL.
func (b nullBits) spread(v *vector.Vector, n int) {
	nulls := mem.Resize(v.Nulls, v.Len())
	whole := len(nulls) / 8
	for i, eight := range b[:whole] {
		*(*[8]bool)(nulls[8*i:]) = flagsOf[eight]
	}
	for i := 8 * whole; i < len(nulls); i++ {
		nulls[i] = b.has(i)
	}
	v.Nulls = nulls
	spreadValues(v.Words, nulls, n)
	if len(v.Scales) != 0 {
		spreadValues(v.Scales, nulls, n)
	}
}

func spreadValues[T int64 | uint8](s []T, nulls []bool, n int) {
	s = s[:len(nulls)]
	for i := len(nulls) - 1; i >= n; i-- {
		present := 1 - bit(nulls[i])
		n -= present
		s[i] = s[n] & -T(present)
	}
}
