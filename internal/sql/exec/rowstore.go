package exec

import (
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/vector"
)

// RowStore keeps rows beyond the statement that made them: in memory while the budget
// allows, and otherwise in a temporary file. It is for one goroutine.
type RowStore struct {
	spool  *spool
	reader *spoolReader
	// last is the batch that was read last, which begins with row first.
	last  *vector.Batch
	first int64
	piece vector.Batch
}

// NewRowStore returns an empty store, which must be closed.
func NewRowStore(budget *mem.Budget, memory *mem.Account, tempFile func() (vfs.File, error), columns []ir.Column) *RowStore {
	s := (&run{env: &Env{Context: ir.Context{Memory: memory}, Budget: budget, TempFile: tempFile}, workers: 1}).newSpool(nil, columns)
	return &RowStore{spool: s, reader: s.reader(), piece: vector.Batch{Columns: newVectors(columns)}}
}

// Add appends a copy of a batch that has no selection and no stored or packed value.
func (s *RowStore) Add(b *vector.Batch) error { return s.spool.add(b) }

// Len returns the number of rows.
func (s *RowStore) Len() int64 { return s.spool.rows() }

// Read returns from one up to n rows, beginning with a row counted from 0. They last
// until the next call.
func (s *RowStore) Read(row, n int64) (_ *vector.Batch, err error) {
	if s.last == nil || row < s.first || row >= s.first+int64(s.last.Rows) {
		var number int
		number, s.first = s.spool.locate(row)
		if s.last, err = s.reader.read(number); err != nil {
			s.last = nil
			return nil, err
		}
	}
	from := int(row - s.first)
	s.piece.Rows = int(min(n, int64(s.last.Rows-from)))
	for i, v := range s.piece.Columns {
		v.Slice(s.last.Columns[i], from, from+s.piece.Rows)
	}
	return &s.piece, nil
}

// Reader returns a Read with a position of its own, which may run beside others.
func (s *RowStore) Reader() func(row, n int64) (*vector.Batch, error) {
	return (&RowStore{spool: s.spool, reader: s.spool.reader(), piece: vector.Batch{Columns: newVectors(s.spool.columns)}}).Read
}

// Close gives back the memory and the file.
func (s *RowStore) Close() { s.spool.close() }
