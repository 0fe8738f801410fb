// Package hybrid is the default table access method: a heap for small writes,
// and immutable compressed column segments for large ones.
//
// A table's storage is divided as follows.
//
//	page files 0-2   the row part, a heap
//	page file 3      the directory, with a slot for each segment (slots.go)
//	page file 4      end stamps of segment rows (stamps.go)
//	block file       the segments' columns, in blocks of package colenc, and the
//	                 entries that locate those (entry.go)
//
// Invariants:
//
//   - A segment exists through its slot alone, whose begin stamp stands for all
//     its rows. Large values are stored first, then blocks, then the entry, then
//     the slot, and only then are row ids reported.
//   - Blocks and entries never change. A vacuum stores new ones and then points
//     the slot at them; rows keep their ids.
//   - Among the end stamps of a row, at most one is not aborted. That one is
//     removed only after the row is gone from the layout, and means nothing from
//     then on, so a crash between the two steps does no harm.
//   - A row's id passes through Forget before the row is gone.
//   - A segment number never recurs, so a stale row id finds nothing.
//   - Scans give rows in the order of their writes, and of each write's input.
//     Comparisons (compare.go) do not.
//
// Locks are taken in this order, and all before page latches: table.vacuuming,
// segments' changing locks by rising number, a writer's outbox or catalogue lock,
// directory.entering, directory.mu or a segment's pages lock, a space's lock.
// None is held while waiting for a transaction or another part.
package hybrid

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

const (
	rowFiles      = 0
	directoryFile = heap.Files
	stampFile     = directoryFile + 1
)

// Config sets the sizes that writers aim for; zero means the default. It is no
// part of the format, so any Config reads any table. Bytes are counted before
// compression, with large values at full size.
type Config struct {
	// SegmentRows (65,536) and SegmentBytes (16 MB) end a segment. One may grow
	// by half as much again rather than leave a small remainder.
	SegmentRows, SegmentBytes int
	// BlockRows (2,048, which is also the limit) ends a block.
	BlockRows int
	// A write goes to the heap if it has fewer than MinSegmentRows (4,096) and
	// fewer than MinSegmentBytes (1 MB).
	MinSegmentRows, MinSegmentBytes int
}

type method struct{ config Config }

// New returns the method with its default sizes.
func New() tableam.Method { return NewWith(Config{}) }

// NewWith returns the method with other sizes, which lets small tests reach segments.
func NewWith(c Config) tableam.Method {
	size := func(n, byDefault int) int { return cmp.Or(max(n, 0), byDefault) }
	c.SegmentRows = min(size(c.SegmentRows, 64<<10), maxSegmentRows/4)
	c.SegmentBytes = size(c.SegmentBytes, 16<<20)
	c.BlockRows = min(size(c.BlockRows, vector.MaxRows), vector.MaxRows, c.SegmentRows)
	c.MinSegmentRows = min(size(c.MinSegmentRows, 4096), c.SegmentRows)
	c.MinSegmentBytes = min(size(c.MinSegmentBytes, 1<<20), c.SegmentBytes)
	return &method{c}
}

func (*method) Name() string { return "hybrid" }

func (*method) CheckOptions(options []tableam.Option) error { return heap.CheckOptions(options) }

func (m *method) Open(s tableam.Storage) (tableam.Table, error) {
	rows, err := heap.Open(s, rowFiles)
	if err != nil {
		return nil, err
	}
	t := &table{config: m.config, storage: s, rows: rows}
	t.directory.open(s, &t.config)
	return t, nil
}

type table struct {
	config    Config
	storage   tableam.Storage
	rows      *heap.Table
	directory directory
	// vacuuming keeps Check from the middle of a vacuum.
	vacuuming sync.Mutex
	// updateModels is what the last update that made a segment learnt about the
	// columns, which costs more than encoding its rows. Whoever uses it takes it.
	updateModels atomic.Pointer[[]colenc.Model]
}

// memo remembers the last answer to a question about a write, since stamps come
// in runs and asking may take a lock. The answer for NoID is no.
type memo struct {
	ask    func(tableam.WriteID) bool
	id     tableam.WriteID
	answer bool
}

func (m *memo) of(id tableam.WriteID) bool {
	if id != m.id {
		m.id, m.answer = id, m.ask(id)
	}
	return m.answer
}

func abortedIn(s tableam.Storage) memo {
	return memo{ask: func(id tableam.WriteID) bool { return s.Status(id) == tableam.Aborted }}
}

// sight is a memo of a snapshot, which costs no allocation.
type sight struct {
	snapshot tableam.Snapshot
	id       tableam.WriteID
	answer   bool
}

func (s *sight) sees(id tableam.WriteID) bool {
	if id != s.id {
		s.id, s.answer = id, s.snapshot.Sees(id)
	}
	return s.answer
}

// seesSegment reports whether the snapshot sees the write that made a segment.
func (s *sight) seesSegment(of *segment, stats *tableam.ScanStats) bool {
	begin := of.begin()
	if begin == tableam.FrozenID {
		return true
	}
	stats.VisibilityChecks.Add(1)
	return s.sees(begin)
}
