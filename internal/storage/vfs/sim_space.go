package vfs

import "math"

// Unlimited is the capacity of a new simulator.
const Unlimited = math.MaxInt64

// SetCapacity bounds Used, for this run and those that follow it. A write that needs
// more stores what fits and fails with ENOSPC, and nothing can be created on a full
// disk. Overwriting needs no room, but filling a hole does.
func (s *Sim) SetCapacity(bytes int64) {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	s.disk.capacity = bytes
}

// Used returns the bytes in the written sectors of the files that have a name or are open.
func (s *Sim) Used() int64 {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	return s.used()
}

// used needs disk.mu, as does all that follows.
func (s *Sim) used() (bytes int64) {
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, r := range s.disk.history(n).taken {
			bytes += int64(r.Hi-r.Lo) * sectorSize
		}
		for _, child := range n.entries {
			visit(child)
		}
	}
	visit(s.disk.root)
	for f := range s.open {
		visit(f.node)
	}
	return bytes
}

// room returns the number of free sectors.
func (s *Sim) room() int64 {
	if s.disk.capacity == Unlimited {
		return Unlimited
	}
	return max(0, s.disk.capacity-s.used()) / sectorSize
}

// take finds space for a range of a file, and returns how many of its bytes have some.
func (s *Sim) take(n *node, off, bytes int64) int64 {
	if off < 0 || bytes == 0 {
		return bytes
	}
	taken := &s.disk.history(n).taken
	lo, hi := uint64(off/sectorSize), sectorsTo(off+bytes)
	if room := s.room(); room < int64(hi-lo) {
		for i := lo; i < hi; i++ {
			if taken.Contains(i) {
				continue
			}
			if room--; room < 0 {
				hi = i
			}
		}
	}
	taken.Add(lo, hi)
	return max(0, min(bytes, int64(hi)*sectorSize-off))
}

func sectorsTo(end int64) uint64 { return uint64(end+sectorSize-1) / sectorSize }
