package extsort

import (
	"bytes"
	"cmp"
	"slices"
)

const (
	// rangeBlocks is the least number of blocks in a range of the merge.
	rangeBlocks = 512
	// maxReadBlocks is the most blocks of a spilled run that are read at a time.
	maxReadBlocks = 4
)

// boundary is the first record of a block. Records are ordered by key, then by
// run, then by position, so a boundary divides even a crowd of equal keys.
type boundary struct {
	key        []byte
	run, block int
}

func compareBoundaries(a, b boundary) int {
	return cmp.Or(bytes.Compare(a.key, b.key), a.run-b.run, a.block-b.block)
}

// Finish comes after every writer's last Flush. It cuts the records into ranges,
// none of them empty, and returns their number.
func (s *Sort) Finish() int {
	var all []boundary
	for i, r := range s.runs {
		for j, b := range r.blocks {
			all = append(all, boundary{b.firstKey, i, j})
		}
	}
	slices.SortFunc(all, compareBoundaries)
	// Each range passes over part of a block in every run, so it must be long
	// beside their number.
	step := max(rangeBlocks, 4*len(s.runs))
	for i := 0; i < len(all); i += step {
		s.ranges = append(s.ranges, all[i])
	}
	return len(s.ranges)
}

// runPosition is an offset within a block of a run.
type runPosition struct{ block, offset int }

// runCursor reads a range of one run.
type runCursor struct {
	keyPrefix
	index int
	// loaded starts with the current record. next is the block that follows it,
	// and end is where the range stops.
	loaded []byte
	next   int
	end    runPosition
	buf    []byte
}

// Reader merges ranges, one at a time, for one goroutine.
type Reader struct {
	store   *Sort
	cursors []runCursor
	heap    []*runCursor
	// readBlocks is how many blocks each cursor holds.
	readBlocks int
}

// Reader returns a reader. It is safe for concurrent use, after Finish.
func (s *Sort) Reader() *Reader {
	// Every reader has a buffer for every run. Together they aim for an eighth of the budget.
	blocks := s.opts.Budget.Limit() / 8 / blockBytes / int64(max(s.opts.Workers*len(s.runs), 1))
	return &Reader{store: s, cursors: make([]runCursor, len(s.runs)), readBlocks: int(min(max(blocks, 1), maxReadBlocks))}
}

// locate returns the position of the first record of a run that is not before
// b, or its end if b is nil.
func (m *Reader) locate(c *runCursor, b *boundary) (runPosition, error) {
	r := m.store.runs[c.index]
	if b == nil {
		return runPosition{block: len(r.blocks)}, nil
	}
	if b.run == c.index {
		return runPosition{block: b.block}, nil
	}
	before := func(key []byte) bool { return cmp.Or(bytes.Compare(key, b.key), c.index-b.run) < 0 }
	block, _ := slices.BinarySearchFunc(r.blocks, b, func(block runBlock, _ *boundary) int {
		if before(block.firstKey) {
			return -1
		}
		return 1
	})
	if block == 0 {
		return runPosition{}, nil
	}
	data, err := m.store.read(r, block-1, block, &c.buf)
	for at := 0; at < len(data); at += len(recordAt(data[at:])) {
		if !before(recordAt(data[at:]).key()) {
			return runPosition{block - 1, at}, nil
		}
	}
	return runPosition{block: block}, err
}

// load reads on, and leaves c.loaded empty at the end of the range.
func (m *Reader) load(c *runCursor) (err error) {
	r, last := m.store.runs[c.index], c.end.block+min(c.end.offset, 1)
	if c.loaded = nil; c.next >= last {
		return nil
	}
	first := c.next
	c.next = min(first+m.readBlocks, last)
	if c.loaded, err = m.store.read(r, first, c.next, &c.buf); err == nil && c.next > c.end.block {
		c.loaded = c.loaded[:r.blocks[c.end.block].start-r.blocks[first].start+c.end.offset]
	}
	return err
}

// Seek moves to the first record of a range.
func (m *Reader) Seek(n int) error {
	from, to := &m.store.ranges[n], (*boundary)(nil)
	if n+1 < len(m.store.ranges) {
		to = &m.store.ranges[n+1]
	}
	m.heap = m.heap[:0]
	for i := range m.cursors {
		c := &m.cursors[i]
		c.index = i
		start, err := m.locate(c, from)
		if err != nil {
			return err
		}
		if c.end, err = m.locate(c, to); err != nil {
			return err
		}
		if start == c.end {
			continue
		}
		c.next = start.block
		if err := m.load(c); err != nil {
			return err
		}
		c.loaded = c.loaded[start.offset:]
		c.keyPrefix = prefixOf(record(c.loaded).key())
		m.heap = append(m.heap, c)
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.siftDown(i)
	}
	return nil
}

func (c *runCursor) before(d *runCursor) bool {
	if c.keyPrefix != d.keyPrefix {
		return c.less(d.keyPrefix)
	}
	return cmp.Or(compareKeys(c.keyPrefix, c.loaded, d.keyPrefix, d.loaded), c.index-d.index) < 0
}

func (m *Reader) siftDown(i int) {
	heap := m.heap
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

// Valid reports whether the range has a record left.
func (m *Reader) Valid() bool { return len(m.heap) > 0 }

// Record returns the current record, which lasts until the reader moves.
func (m *Reader) Record() (key, payload []byte) {
	r := recordAt(m.heap[0].loaded)
	key = r.key()
	return key, r[recordHeader+len(key):]
}

// Next moves on by one record.
func (m *Reader) Next() error {
	c := m.heap[0]
	if c.loaded = c.loaded[len(recordAt(c.loaded)):]; len(c.loaded) == 0 {
		if err := m.load(c); err != nil {
			return err
		}
	}
	if len(c.loaded) == 0 {
		m.heap[0] = m.heap[len(m.heap)-1]
		m.heap = m.heap[:len(m.heap)-1]
	} else {
		c.keyPrefix = prefixOf(record(c.loaded).key())
	}
	m.siftDown(0)
	return nil
}
