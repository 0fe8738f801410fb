package exec

import (
	"sort"
	"sync"
	"unsafe"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// spool is a growing sequence of flat batches, numbered from 0. It keeps them in
// memory while the budget allows, and in a temporary file beyond. Any number of
// goroutines may add and read at once.
type spool struct {
	columns []ir.Column
	memory  *allowance
	file    *spillFile

	// writing guards buf, and is taken before mu.
	writing sync.Mutex
	buf     []byte

	mu      sync.RWMutex
	entries []spoolEntry
	total   int64
	account *mem.Account
}

type spoolEntry struct {
	// batch is nil if it is in the file.
	batch *vector.Batch
	extent
	firstRow int64
}

// newSpool returns a spool that must be closed. What it writes counts as spilled
// by n.
func (r *run) newSpool(n plan.Node, columns []ir.Column) *spool {
	return &spool{columns: columns, memory: r.newAllowance(1), file: r.newSpillFile(n), account: r.env.Context.Memory}
}

// add appends a copy of a flat batch.
func (s *spool) add(b *vector.Batch) (err error) {
	var e spoolEntry
	if s.memory.grow(copySize(b)) {
		e.batch = cloneBatch(b)
	} else {
		s.writing.Lock()
		defer s.writing.Unlock()
		if e.extent, err = s.file.write(b, &s.buf); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e.firstRow = s.total
	room := cap(s.entries)
	s.entries, s.total = append(s.entries, e), s.total+int64(b.Rows)
	// The list itself does not spill, and a batch may be a single row.
	if size := cap(s.entries) * int(unsafe.Sizeof(e)); cap(s.entries) > room && size >= mem.Grain {
		return mem.Charge(s.account, &s.entries[0], size)
	}
	return nil
}

// len returns the number of batches.
func (s *spool) len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.entries)
}

// rows returns the number of rows.
func (s *spool) rows() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.total
}

// locate returns the batch that has a row, and the number of that batch's first row.
func (s *spool) locate(row int64) (batch int, firstRow int64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	batch = sort.Search(len(s.entries), func(i int) bool { return s.entries[i].firstRow > row }) - 1
	return batch, s.entries[batch].firstRow
}

// close gives back the memory and the file, and leaves the spool empty and ready
// for use. Nothing else may run beside it.
func (s *spool) close() {
	s.memory.release()
	s.file.close()
	s.entries, s.total = nil, 0
}

// stream returns the batches that have been added so far.
func (s *spool) stream() stream {
	// starts has the first batch of each morsel, and then the end.
	var starts []int
	for row, rows := int64(0), s.rows(); row < rows; row += morselRows {
		batch, _ := s.locate(row)
		starts = append(starts, batch)
	}
	starts = append(starts, s.len())
	return stream{len(starts) - 1, func(w *worker, out consumer) (producer, error) {
		reader := s.reader()
		return func(morsel int) error {
			for i := starts[morsel]; i < starts[morsel+1]; i++ {
				if err := w.cancelled(); err != nil {
					return err
				}
				b, err := reader.read(i)
				if err != nil {
					return err
				}
				if err := out(b); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}}
}

// spoolReader reads a spool for one goroutine.
type spoolReader struct {
	spool *spool
	batch vector.Batch
	buf   []byte
}

func (s *spool) reader() *spoolReader { return &spoolReader{spool: s} }

// read returns a batch, which is read-only and lasts until the next call.
func (r *spoolReader) read(i int) (*vector.Batch, error) {
	s := r.spool
	s.mu.RLock()
	e := s.entries[i]
	s.mu.RUnlock()
	if e.batch != nil {
		return e.batch, nil
	}
	if r.batch.Columns == nil {
		r.batch.Columns = newVectors(s.columns)
	}
	return &r.batch, s.file.read(e.extent, &r.batch, &r.buf)
}
