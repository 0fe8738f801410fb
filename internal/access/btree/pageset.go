package btree

import (
	"math/bits"

	"github.com/barge/barge/tableam"
)

// pageSet is a set of page numbers. The zero value is empty.
type pageSet struct {
	words []uint64
	len   int
	first int // no earlier word has a member
}

func (s *pageSet) has(no tableam.PageNo) bool {
	return int(no/64) < len(s.words) && s.words[no/64]>>(no%64)&1 != 0
}

// add takes a page that is not a member, and remove one that is.
func (s *pageSet) add(no tableam.PageNo) {
	if short := int(no/64) + 1 - len(s.words); short > 0 {
		s.words = append(s.words, make([]uint64, short)...)
	}
	s.words[no/64] |= 1 << (no % 64)
	s.len, s.first = s.len+1, min(s.first, int(no/64))
}

func (s *pageSet) remove(no tableam.PageNo) {
	s.words[no/64] &^= 1 << (no % 64)
	s.len--
}

func (s *pageSet) lowest() (tableam.PageNo, bool) {
	if s.len == 0 {
		return 0, false
	}
	for s.words[s.first] == 0 {
		s.first++
	}
	return tableam.PageNo(64*s.first + bits.TrailingZeros64(s.words[s.first])), true
}
