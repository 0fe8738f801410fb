package heap

import (
	"math"
	"math/bits"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// run is one pass over one field of every row. Its methods read the
// values at the positions at, set next to where they end, and report false if
// one is out of bounds.
type run struct {
	data     []byte
	at, next []int32
	absent   []bool
}

func (r *run) isAbsent(i int) bool { return r.absent != nil && r.absent[i] }

// word loads the eight bytes at a position, if a value can start there.
func (r *run) word(at int) (uint64, bool) {
	if at > len(r.data)-slack {
		return 0, false
	}
	return le.Uint64(r.data[at : at+8]), true
}

func (r *run) skip(f *field) bool {
	for i, at := range r.at {
		if !r.isAbsent(i) {
			word, ok := r.word(int(at))
			if !ok {
				return false
			}
			size, _ := f.extent(word)
			at += int32(size)
		}
		r.next[i] = at
	}
	return true
}

func (r *run) fixed(dst *vector.Vector, f *field) bool {
	words, shift := dst.Words[:len(r.at)], (64-8*uint(f.width))&63
	if r.absent == nil {
		data := r.data
		for i, pos := range r.at {
			at := int(pos)
			if at > len(data)-slack {
				return false
			}
			words[i] = int64(le.Uint64(data[at:at+8])<<shift) >> shift
		}
	} else {
		for i, at := range r.at {
			words[i], r.next[i] = 0, at
			if r.absent[i] {
				continue
			}
			word, ok := r.word(int(at))
			if !ok {
				return false
			}
			words[i], r.next[i] = int64(word<<shift)>>shift, at+int32(f.width)
		}
	}
	switch {
	case f.kind == sqltype.Float && f.width == 4:
		for i, w := range words {
			words[i] = int64(math.Float64bits(float64(math.Float32frombits(uint32(w)))))
		}
	case dst.Type.Unsigned:
		for i, w := range words {
			words[i] = int64(uint64(w) << shift >> shift)
		}
	}
	return true
}

// span decodes the string at a position into row i of dst, and returns its end,
// or a negative number if it is out of bounds.
func (r *run) span(dst *vector.Vector, i, at int, s tableam.Storage) int32 {
	word, ok := r.word(at)
	header, length, packed := stringHeader(word)
	end := at + header + length
	if !ok || end > len(r.data) {
		return -1
	}
	dst.Words[i] = vector.Span(at+header, length)
	if packed {
		dst.MarkPacked(i, s.Large())
	}
	return int32(end)
}

func (r *run) strings(dst *vector.Vector, s tableam.Storage) bool {
	data, words, next := r.data, dst.Words[:len(r.at)], r.next[:len(r.at)]
	for i, pos := range r.at {
		at := int(pos)
		switch {
		case r.isAbsent(i):
			words[i], next[i] = 0, pos
		case at+maxShortString < len(data) && data[at]&stringLong == 0:
			length := int(data[at] >> 1)
			words[i], next[i] = vector.Span(at+1, length), int32(at+1+length)
		default:
			if next[i] = r.span(dst, i, at, s); next[i] < 0 {
				return false
			}
		}
	}
	return true
}

func (r *run) decimals(dst *vector.Vector, s tableam.Storage) bool {
	dst.Scales = mem.Resize(dst.Scales, len(r.at))
	data, words, scales, next := r.data, dst.Words[:len(r.at)], dst.Scales[:len(r.at)], r.next[:len(r.at)]
	var seen uint32 // a bit for each scale
	for i, pos := range r.at {
		at := int(pos)
		if r.isAbsent(i) {
			words[i], scales[i], next[i] = 0, 0, pos
			continue
		}
		if at > len(data)-slack {
			return false
		}
		value := data[at : at+9]
		scale, n := value[0]&scaleMask, uint(value[0]>>scaleBits)+1
		seen |= 1 << scale
		if scale == wideTag {
			if scales[i], next[i] = vector.Wide, r.span(dst, i, at+1, s); next[i] < 0 {
				return false
			}
			continue
		}
		shift := (64 - 8*n) & 63
		words[i], scales[i], next[i] = int64(le.Uint64(value[1:])<<shift)>>shift, scale, pos+1+int32(n)
	}
	switch {
	case seen&(1<<wideTag) != 0:
		dst.Borrow(r.data)
	case seen&(seen-1) == 0:
		dst.Scale, dst.Scales = uint8(bits.TrailingZeros32(seen)%32), scales[:0]
	}
	return seen&^(1<<wideTag)>>(vector.MaxScale+1) == 0
}
