package hybrid

import (
	"math/bits"
	"sort"

	"github.com/barge/barge/internal/mem"
)

// bitset is a set of small numbers. Those beyond its words are not in it.
type bitset []uint64

func newBitset(limit int) bitset { return make(bitset, (limit+63)/64) }

// copyOf makes b a copy of src with room for the numbers below limit.
func (b bitset) copyOf(src bitset, limit int) bitset {
	b = mem.Resize(b, (limit+63)/64)
	clear(b[copy(b, src):])
	return b
}

func (b bitset) has(i int) bool { return i>>6 < len(b) && b[i>>6]>>(i&63)&1 != 0 }

func (b bitset) add(i int) { b[i>>6] |= 1 << (i & 63) }

// rangeMask returns the bits of a word that stand for numbers in a range, which
// must touch that word.
func rangeMask(word, from, to int) uint64 {
	return ^uint64(0) << max(from-64*word, 0) & (^uint64(0) >> max(64*word+64-to, 0))
}

func (b bitset) addRange(from, to int) {
	for w := from >> 6; 64*w < to; w++ {
		b[w] |= rangeMask(w, from, to)
	}
}

func (b bitset) invert() {
	for w := range b {
		b[w] = ^b[w]
	}
}

func (b bitset) countRange(from, to int) (n int) {
	for w := from >> 6; 64*w < to && w < len(b); w++ {
		n += bits.OnesCount64(b[w] & rangeMask(w, from, to))
	}
	return n
}

// next returns the first member from i on, or -1.
func (b bitset) next(i int) int {
	for w, mask := i>>6, ^uint64(0)<<(i&63); w < len(b); w, mask = w+1, ^uint64(0) {
		if x := b[w] & mask; x != 0 {
			return 64*w + bits.TrailingZeros64(x)
		}
	}
	return -1
}

// appendAbsent appends the numbers of a range that are not members, counted from
// its start. b must have room for the range.
func (b bitset) appendAbsent(dst []int32, from, to int) []int32 {
	for w := from >> 6; 64*w < to; w++ {
		for x := ^b[w] & rangeMask(w, from, to); x != 0; x &= x - 1 {
			dst = append(dst, int32(64*w-from+bits.TrailingZeros64(x)))
		}
	}
	return dst
}

// rankedSet is an immutable bitset that can count its members at once.
type rankedSet struct {
	bitset
	// ranks counts the members before each word, and then all.
	ranks []int32
}

func ranked(b bitset) *rankedSet {
	s := &rankedSet{b, make([]int32, len(b)+1)}
	for w, x := range b {
		s.ranks[w+1] = s.ranks[w] + int32(bits.OnesCount64(x))
	}
	return s
}

// rank counts the members below i, which is at most the set's limit.
func (s *rankedSet) rank(i int) int {
	n := int(s.ranks[i>>6])
	if i&63 != 0 {
		n += bits.OnesCount64(s.bitset[i>>6] << (64 - i&63))
	}
	return n
}

// nth returns the member that has n below it.
func (s *rankedSet) nth(n int) int {
	w := sort.Search(len(s.bitset), func(w int) bool { return int(s.ranks[w+1]) > n })
	x := s.bitset[w]
	for range n - int(s.ranks[w]) {
		x &= x - 1
	}
	return 64*w + bits.TrailingZeros64(x)
}
