package faulttest

import (
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/barge/barge/internal/storage/vfs"
)

// A mishap is what strikes in a round.
type mishap uint8

const (
	powerCut mishap = iota
	kill
	fault
	fullDisk
)

// A site is a kind of operation on a kind of file.
type site struct {
	kind vfs.OpKind
	area string
}

func siteOf(op vfs.Op) site {
	area, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(op.Name), directory+"/"), "/")
	area, _, _ = strings.Cut(area, ".")
	return site{op.Kind, area}
}

// sites counts the operations of a life, so that rare ones can be struck more often than
// their number would have it.
type sites struct {
	seen  map[site]int
	total int
}

// weight is about one on average over the operations.
func (s *sites) weight(at site) float64 {
	s.seen[at]++
	s.total++
	return 0.5 + 0.5*float64(s.total)/float64(len(s.seen)*s.seen[at])
}

// A saboteur picks operations of the disk, and has a mishap strike at them.
type saboteur struct {
	disk   *vfs.Sim
	mishap mishap
	counts *counts
	trace  func(string, ...any)
	// when goes into the names of the counts.
	when string
	// yield lets other goroutines overtake an operation.
	yield bool

	mu    sync.Mutex
	rand  *rand.Rand
	sites *sites
	// odds is the chance that an average operation is struck, and left how many more may be.
	odds   float64
	left   int
	struck bool
	// only, unless zero, is the number of the one operation to strike.
	only, passed int
	// A persistent fault fails what matches with an error, until so many more operations have come.
	matches func(vfs.Op) bool
	failure error
	lasts   int
}

func (s *saboteur) hook(op vfs.Op) error {
	s.mu.Lock()
	err := s.decide(op)
	yield := s.yield && s.rand.IntN(4) == 0
	s.mu.Unlock()
	if yield {
		runtime.Gosched()
	}
	return err
}

func (s *saboteur) decide(op vfs.Op) error {
	if s.lasts--; s.lasts > 0 && s.matches(op) {
		return s.failure
	}
	if s.left == 0 || s.mishap != fault && !op.Kind.Counts() || !s.picks(op) {
		return nil
	}
	s.left--
	s.struck = true
	s.trace("mishap %d at %+v", s.mishap, op)
	switch s.mishap {
	case fault:
		return s.fail(op)
	case fullDisk:
		s.disk.SetCapacity(s.disk.Used() + s.rand.Int64N(pick[int64](s.rand, 1, 8<<10, 64<<10)))
	default:
		s.disk.CutAfter(0)
	}
	return nil
}

func (s *saboteur) picks(op vfs.Op) bool {
	if s.passed++; s.only > 0 {
		return s.passed == s.only
	}
	odds := s.odds * s.sites.weight(siteOf(op))
	if !op.Kind.Counts() {
		odds /= 3
	}
	return s.rand.Float64() < min(odds, 0.3)
}

func (s *saboteur) fail(op vfs.Op) error {
	name, err := "EIO", error(syscall.EIO)
	if op.Kind.Counts() && s.rand.IntN(3) == 0 {
		name, err = "ENOSPC", syscall.ENOSPC
	}
	switch {
	case op.Kind == vfs.OpSync:
		name = "lost fsync"
	case op.Kind == vfs.OpWrite && op.Bytes > 1 && s.rand.IntN(2) == 0:
		name, err = "short write", &vfs.ShortWrite{Bytes: 1 + s.rand.IntN(op.Bytes-1), Err: err}
	case op.Kind == vfs.OpWrite:
		err = &vfs.ShortWrite{Err: err}
	}
	s.counts.add(eventPrefix + name + s.when)
	s.counts.add("faults of " + string(op.Kind))
	if s.rand.IntN(3) == 0 {
		s.counts.add("faults that persisted")
		s.failure, s.lasts = err, pick(s.rand, 10, 100, 1<<30)
		s.matches = pick(s.rand,
			func(o vfs.Op) bool { return o.Name == op.Name },
			func(o vfs.Op) bool { return o.Kind == op.Kind },
			func(o vfs.Op) bool { return siteOf(o) == siteOf(op) },
			func(o vfs.Op) bool { return o.Kind.Counts() == op.Kind.Counts() })
	}
	return err
}

// hasStruck reports whether errors of the disk are to be expected.
func (s *saboteur) hasStruck() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.struck
}

// relent ends the faults. It cannot bring the power back.
func (s *saboteur) relent() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.left, s.lasts = 0, 0
	s.disk.SetCapacity(vfs.Unlimited)
}
