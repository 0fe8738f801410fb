// Package interval keeps sets of integers as sorted ranges. Its types do no
// locking.
package interval

import (
	"slices"
	"sort"
)

// Range is the integers from Lo up to but not including Hi.
type Range struct{ Lo, Hi uint64 }

// Set is a rising list of ranges that are not empty and do not touch. The zero
// value is the empty set.
type Set []Range

// after returns the index of the first range that ends after x.
func (s Set) after(x uint64) int {
	return sort.Search(len(s), func(i int) bool { return s[i].Hi > x })
}

// Contains reports whether x is in the set.
func (s Set) Contains(x uint64) bool {
	i := s.after(x)
	return i < len(s) && s[i].Lo <= x
}

// Next returns the least member that is x or more.
func (s Set) Next(x uint64) (uint64, bool) {
	if i := s.after(x); i < len(s) {
		return max(x, s[i].Lo), true
	}
	return 0, false
}

// Add puts [lo, hi) into the set.
func (s *Set) Add(lo, hi uint64) {
	if lo >= hi {
		return
	}
	set := *s
	i := set.after(lo)
	if i > 0 && set[i-1].Hi == lo {
		i--
	}
	j := i
	for ; j < len(set) && set[j].Lo <= hi; j++ {
		lo, hi = min(lo, set[j].Lo), max(hi, set[j].Hi)
	}
	*s = slices.Replace(set, i, j, Range{lo, hi})
}

// Remove takes [lo, hi) out of the set.
func (s *Set) Remove(lo, hi uint64) {
	set := *s
	i := set.after(lo)
	j := i
	for j < len(set) && set[j].Lo < hi {
		j++
	}
	if lo >= hi || i == j {
		return
	}
	rest := make([]Range, 0, 2)
	if set[i].Lo < lo {
		rest = append(rest, Range{set[i].Lo, lo})
	}
	if set[j-1].Hi > hi {
		rest = append(rest, Range{hi, set[j-1].Hi})
	}
	*s = slices.Replace(set, i, j, rest...)
}

// AddSet puts all of other into the set.
func (s *Set) AddSet(other Set) {
	for _, r := range other {
		s.Add(r.Lo, r.Hi)
	}
}

// RemoveSet takes all of other out of the set.
func (s *Set) RemoveSet(other Set) {
	for _, r := range other {
		s.Remove(r.Lo, r.Hi)
	}
}

// End returns the first integer above the whole set.
func (s Set) End() uint64 {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].Hi
}
