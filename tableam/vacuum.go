package tableam

import (
	"cmp"
	"slices"
)

// VacuumOptions says how to vacuum.
type VacuumOptions struct {
	_ struct{}

	Schema *Schema
	// Freeze asks for every stamp that all snapshots see to be frozen, even where
	// that is the only reason to write.
	Freeze bool
	// KeepSize forbids shortening files.
	KeepSize bool
	// Forget removes ids from the table's indexes. It is never nil. An id that
	// Placed or an Outcome has reported, unless as Chained, passes through it
	// once it leads to no version that a snapshot can see, even if a crash has lost
	// the row, and names no other row before that. It is called without latches, and
	// as seldom as memory allows, since each call reads every index. It may be told
	// of ids that never were, or of one twice, and does not keep the set.
	Forget func(dead *RowSet) error
}

// VacuumStats counts the work of a vacuum.
type VacuumStats struct {
	_ struct{}

	// Removed counts the versions removed, and Kept the ended ones that some
	// snapshot may still see.
	Removed, Kept int64
	// Visited counts the pages and segments read, and Rewritten the segments or
	// other units stored anew.
	Visited, Rewritten int64
}

// RowSet is a set of row ids, kept as ranges. The zero value is empty.
type RowSet struct {
	ranges   []rowRange
	unsorted bool
}

type rowRange struct{ from, to RowID }

// Add adds n consecutive ids.
func (s *RowSet) Add(first RowID, n int) {
	r := rowRange{first, first + RowID(n)}
	if last := len(s.ranges) - 1; last >= 0 && s.ranges[last].to == first {
		s.ranges[last].to = r.to
	} else if n > 0 {
		s.unsorted = s.unsorted || last >= 0 && s.ranges[last].to > first
		s.ranges = append(s.ranges, r)
	}
}

// NumRanges returns the number of ranges, each of which takes 16 bytes.
func (s *RowSet) NumRanges() int { return len(s.ranges) }

// Contains reports whether id is in the set. The first call after Add may
// reorder the set; later ones are safe for concurrent use.
func (s *RowSet) Contains(id RowID) bool {
	if s.unsorted {
		s.sort()
	}
	lo, hi := 0, len(s.ranges)
	for lo < hi {
		if mid := int(uint(lo+hi) >> 1); s.ranges[mid].to <= id {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo < len(s.ranges) && s.ranges[lo].from <= id
}

func (s *RowSet) sort() {
	slices.SortFunc(s.ranges, func(a, b rowRange) int { return cmp.Compare(a.from, b.from) })
	merged := s.ranges[:1]
	for _, r := range s.ranges[1:] {
		if last := &merged[len(merged)-1]; r.from <= last.to {
			last.to = max(last.to, r.to)
		} else {
			merged = append(merged, r)
		}
	}
	s.ranges, s.unsorted = merged, false
}
