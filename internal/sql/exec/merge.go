package exec

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

const (
	// rangeBlocks is the least number of blocks in a range of the merge.
	rangeBlocks = 512
	// readBlocks is how many blocks of a spilled run are read at a time.
	readBlocks = 4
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

// merge returns the records of all runs in order.
func (s *runStore) merge(columns []ir.Column) stream {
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
	return stream{(len(all) + step - 1) / step, func(w *worker, out consumer) (producer, error) {
		m := &merger{w: w, store: s, out: out, cursors: make([]runCursor, len(s.runs))}
		m.batch.Columns = newVectors(columns)
		return func(morsel int) error {
			var to *boundary
			if end := (morsel + 1) * step; end < len(all) {
				to = &all[end]
			}
			return m.merge(&all[morsel*step], to)
		}, nil
	}}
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

type merger struct {
	w       *worker
	store   *runStore
	out     consumer
	cursors []runCursor
	heap    []*runCursor
	batch   vector.Batch
}

// locate returns the position of the first record of a run that is not before
// b, or its end if b is nil.
func (m *merger) locate(c *runCursor, b *boundary) (runPosition, error) {
	r := m.store.runs[c.index]
	if b == nil {
		return runPosition{block: len(r.blocks)}, nil
	}
	if b.run == c.index {
		return runPosition{block: b.block}, nil
	}
	before := func(key []byte) bool { return cmp.Or(bytes.Compare(key, b.key), c.index-b.run) < 0 }
	block, _ := slices.BinarySearchFunc(r.blocks, b, func(block runBlock, _ *boundary) int {
		return 1 - 2*int(bit(before(block.firstKey)))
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
func (m *merger) load(c *runCursor) (err error) {
	r, last := m.store.runs[c.index], c.end.block+int(bit(c.end.offset > 0))
	if c.loaded = nil; c.next >= last {
		return nil
	}
	first := c.next
	c.next = min(first+readBlocks, last)
	if c.loaded, err = m.store.read(r, first, c.next, &c.buf); err == nil && c.next > c.end.block {
		c.loaded = c.loaded[:r.blocks[c.end.block].start-r.blocks[first].start+c.end.offset]
	}
	return err
}

func (m *merger) seek(from, to *boundary) error {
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
		return c.hi < d.hi || c.hi == d.hi && c.lo < d.lo
	}
	return cmp.Or(compareKeys(c.keyPrefix, c.loaded, d.keyPrefix, d.loaded), c.index-d.index) < 0
}

func (m *merger) siftDown(i int) {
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

// merge outputs the records from one boundary up to another.
func (m *merger) merge(from, to *boundary) error {
	if err := m.seek(from, to); err != nil {
		return err
	}
	for len(m.heap) > 0 {
		if err := m.w.cancelled(); err != nil {
			return err
		}
		if err := m.fill(); err != nil {
			return err
		}
		if err := m.out(&m.batch); err != nil {
			return err
		}
	}
	return nil
}

// fill makes the next batch.
func (m *merger) fill() error {
	room := min(m.store.rows, vector.MaxRows)
	for _, v := range m.batch.Columns {
		v.Reset(v.Type, room)
	}
	rows := 0
	for size := 0; rows < room && size < vector.TargetBytes && len(m.heap) > 0; rows++ {
		c := m.heap[0]
		rec := recordAt(c.loaded)
		rec.readValues(m.batch.Columns, rows)
		size += len(rec)
		if c.loaded = c.loaded[len(rec):]; len(c.loaded) == 0 {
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
	}
	m.batch.Rows = rows
	for _, v := range m.batch.Columns {
		v.Words, v.Nulls, v.Scales = v.Words[:rows], v.Nulls[:min(rows, len(v.Nulls))], v.Scales[:min(rows, len(v.Scales))]
		v.UnifyScale()
	}
	return nil
}
