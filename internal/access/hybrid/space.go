package hybrid

import (
	"math/bits"
	"sync"

	"github.com/barge/barge/tableam"
)

// space hands out the units of a page file, lowest first, so that its end can be
// cut off. Nothing of it is stored: loading the directory finds what is in use.
type space struct {
	file tableam.PageFile
	// perPage is the number of units in a page.
	perPage int

	mu   sync.Mutex
	used bitset
	// No word of used before this one has a free unit.
	firstFree int
}

// claim marks a unit as in use. It needs mu, or that nobody else has the space.
func (s *space) claim(unit int) {
	for len(s.used) <= unit>>6 {
		s.used = append(s.used, 0)
	}
	s.used.add(unit)
}

func (s *space) lowestFree() int {
	for ; s.firstFree < len(s.used); s.firstFree++ {
		if free := ^s.used[s.firstFree]; free != 0 {
			return 64*s.firstFree + bits.TrailingZeros64(free)
		}
	}
	return 64 * len(s.used)
}

// take returns a free unit, extending the file if there is none.
func (s *space) take() (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	unit := s.lowestFree()
	if unit/s.perPage >= int(s.file.Count()) {
		if _, err := s.file.Extend(1); err != nil {
			return 0, err
		}
	}
	s.claim(unit)
	return unit, nil
}

// takeBelow takes a unit only if one is free below a limit.
func (s *space) takeBelow(limit int) (unit int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if unit = s.lowestFree(); unit < limit {
		s.claim(unit)
	}
	return unit, unit < limit
}

func (s *space) give(unit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used[unit>>6] &^= 1 << (unit & 63)
	s.firstFree = min(s.firstFree, unit>>6)
}

// inUse counts the units that are taken.
func (s *space) inUse() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used.countRange(0, 64*len(s.used))
}

// trim cuts off the unused pages at the end, but for the first keep.
func (s *space) trim(keep int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	have := int(s.file.Count())
	n := have
	for n > keep && s.used.countRange((n-1)*s.perPage, n*s.perPage) == 0 {
		n--
	}
	if n == have {
		return nil
	}
	_, err := s.file.Truncate(tableam.PageNo(have), tableam.PageNo(n))
	return err
}
