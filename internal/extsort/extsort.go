// Package extsort sorts records of opaque bytes, in parallel and beyond memory,
// and has the encodings that turn rows into such records.
//
// It works in two parallel steps. Each goroutine's [Writer] sorts its records into
// runs small enough to stay in the processor's cache, which are kept in memory
// while the budget allows and then in a temporary file. The key space is then cut
// into ranges, and a [Reader] merges any one range from all runs.
//
// No key may be a prefix of another. Equal keys from one writer keep their order.
// Sort.mu is the only lock, and is never held during a read or a write.
package extsort

import (
	"bytes"
	"context"
	"hash/crc32"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// Options configures a sort.
type Options struct {
	Budget *mem.Budget
	// Memory, if set, is charged with what does not spill: a key for each block, and the
	// blocks that are being merged. Only very large records make that much.
	Memory   *mem.Account
	TempFile func() (vfs.File, error)
	// Workers is the number of writers that share the budget.
	Workers int
	// Top, unless zero, lets the sort drop records that are not among so many first.
	Top int64
	// Spilled, if set, counts the bytes written to the temporary file.
	Spilled *atomic.Int64
}

// New starts a sort, which must be closed. Its writers give up once ctx is done.
func New(ctx context.Context, o Options) *Sort { return &Sort{ctx: ctx, opts: o} }

// Len returns the number of records that writers have flushed.
func (s *Sort) Len() int { return s.rows }

// sortedRun is a sequence of records in key order, in memory or in a file.
type sortedRun struct {
	// data is nil if the run is in the file, at offset.
	data   []byte
	offset int64
	size   int
	// blocks cut the run at record boundaries, about every blockBytes.
	blocks []runBlock
}

type runBlock struct {
	// firstKey is the key of the record at start.
	firstKey []byte
	start    int
	checksum uint32
}

const (
	blockBytes = 16 << 10
	// fetchRecords is how many records are fetched ahead of copying them.
	fetchRecords = 32
	// blockOverhead is about what a runBlock and its boundary take, besides the key.
	blockOverhead = 96
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// blockEnd returns where block i ends.
func (r *sortedRun) blockEnd(i int) int {
	if i+1 < len(r.blocks) {
		return r.blocks[i+1].start
	}
	return r.size
}

// Sort keeps the runs of one sort.
type Sort struct {
	ctx  context.Context
	opts Options
	// ranges has the first record of each range of the merge.
	ranges []boundary

	mu       sync.Mutex
	runs     []*sortedRun
	rows     int
	inMemory int64
	file     vfs.File
	fileSize int64
	buffers  [][]byte
}

// add stores the records that entries point to, in that order. They take size
// bytes.
func (s *Sort) add(records []byte, entries []sortEntry, size int) error {
	r := new(sortedRun)
	buf, keep := s.buffer(size)
	keyBytes := 0
	for i, e := range entries {
		if i%fetchRecords == 0 {
			fetch(records, entries[i:min(i+fetchRecords, len(entries))])
		}
		rec := record(records[e.offset:][:e.size])
		if len(r.blocks) == 0 || len(buf)-r.blocks[len(r.blocks)-1].start >= blockBytes {
			r.blocks = append(r.blocks, runBlock{firstKey: bytes.Clone(rec.key()), start: len(buf)})
			keyBytes += len(rec.key()) + blockOverhead
		}
		buf = append(buf, rec...)
	}
	if err := mem.Charge(s.opts.Memory, r, keyBytes); err != nil {
		return err
	}
	r.size = len(buf)
	if keep {
		r.data = buf
	} else if err := s.spill(r, buf); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs, s.rows = append(s.runs, r), s.rows+len(entries)
	if !keep {
		s.buffers = append(s.buffers, buf)
	}
	return nil
}

// buffer returns room for a run, and whether the run may stay in it. One sort
// takes at most half the budget, which leaves room for what consumes its rows.
func (s *Sort) buffer(size int) (buf []byte, keep bool) {
	s.mu.Lock()
	budget, need := s.opts.Budget, int64(size)
	if keep = s.inMemory+need <= budget.Limit()/2 && budget.TryReserve(need); keep {
		s.inMemory += need
	} else if n := len(s.buffers); n > 0 {
		buf, s.buffers = s.buffers[n-1], s.buffers[:n-1]
	}
	s.mu.Unlock()
	if cap(buf) < size+Slack {
		if !keep {
			size += size / 16
		}
		buf = make([]byte, 0, size+Slack)
	}
	return buf[:0], keep
}

func (s *Sort) spill(r *sortedRun, data []byte) (err error) {
	for i := range r.blocks {
		r.blocks[i].checksum = crc32.Checksum(data[r.blocks[i].start:r.blockEnd(i)], castagnoli)
	}
	s.mu.Lock()
	if s.file == nil {
		s.file, err = s.opts.TempFile()
	}
	file := s.file
	r.offset = s.fileSize
	s.fileSize += int64(len(data))
	s.mu.Unlock()
	if err != nil {
		return err
	}
	if s.opts.Spilled != nil {
		s.opts.Spilled.Add(int64(len(data)))
	}
	_, err = file.WriteAt(data, r.offset)
	return err
}

// read returns the records of the blocks from first up to end. It may use *buf.
func (s *Sort) read(r *sortedRun, first, end int, buf *[]byte) ([]byte, error) {
	from, to := r.blocks[first].start, r.blockEnd(end-1)
	if r.data != nil {
		return r.data[from:to], nil
	}
	room := cap(*buf)
	if *buf = mem.Resize(*buf, to-from+Slack); cap(*buf) > room {
		if err := mem.Charge(s.opts.Memory, &(*buf)[0], cap(*buf)); err != nil {
			return nil, err
		}
	}
	data := (*buf)[:to-from]
	if _, err := s.file.ReadAt(data, r.offset+int64(from)); err != nil {
		return nil, err
	}
	for i := first; i < end; i++ {
		if crc32.Checksum(data[r.blocks[i].start-from:r.blockEnd(i)-from], castagnoli) != r.blocks[i].checksum {
			return nil, pgerr.Corrupt("checksum mismatch in the temporary file of a sort")
		}
	}
	return data, nil
}

// Close gives back the memory and the file. A second call does nothing.
func (s *Sort) Close() {
	s.opts.Budget.Release(s.inMemory)
	if s.file != nil {
		// Nothing in the file is needed any more, and opening the database removes it.
		_ = s.file.Close()
	}
	s.inMemory, s.file, s.runs, s.buffers = 0, nil, nil, nil
}
