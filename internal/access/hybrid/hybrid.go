// Package hybrid is the default table access method: a heap for small writes,
// and immutable compressed column segments for large ones.
//
// A table's storage is divided as follows.
//
//	page files 0-2   the row part, a heap
//	page files 3-5   the directory, a heap with a row for each segment (segment.go)
//	page file 6      end stamps of segment rows (stamps.go)
//	page file 7      the next segment number (directory.go)
//	block file       the segments' columns, in blocks of package colenc
//
// Invariants:
//
//   - A segment exists through its directory row alone, whose begin stamp stands
//     for all its rows. Large values are stored first, then blocks, then that
//     row, and only then are row ids reported.
//   - A segment never changes. Among the end stamps of one of its rows, at most
//     one is not aborted.
//   - A segment number never recurs, so a stale row id finds nothing.
//   - Scans give rows in the order of their writes, and of each write's input.
//
// Locks are taken in this order, and all before page latches: a writer's outbox
// or catalogue lock, directory.leasing, directory.mu, a segment's changing lock,
// its pages lock. None is held while waiting for a transaction or another part.
package hybrid

import (
	"cmp"
	"context"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

const (
	rowFiles       = 0
	directoryFiles = heap.Files
	stampFile      = 2 * heap.Files
	counterFile    = stampFile + 1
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
	entries, err := heap.Open(s, directoryFiles)
	if err != nil {
		return nil, err
	}
	return &table{config: m.config, storage: s, rows: rows, directory: directory{storage: s, entries: entries}}, nil
}

type table struct {
	config    Config
	storage   tableam.Storage
	rows      *heap.Table
	directory directory
}

func (t *table) Summary(ctx context.Context) (tableam.Summary, error) {
	sum, err := t.rows.Summary(ctx)
	if err != nil {
		return sum, err
	}
	segments, err := t.directory.list(ctx)
	if err != nil {
		return sum, err
	}
	aborted, seenByAll := abortedIn(t.storage), memo{ask: t.storage.SeenByAll}
	for _, s := range segments {
		frozen := s.begin == tableam.FrozenID
		if !frozen && aborted.of(s.begin) {
			continue
		}
		sum.Rows += int64(s.rows())
		sum.Units++
		if !s.stamped() && (frozen || seenByAll.of(s.begin)) {
			sum.AllVisible++
			if frozen {
				sum.Frozen++
			}
		}
	}
	sum.Rows = max(0, sum.Rows-t.directory.ended.total(t.storage))
	return sum, nil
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
