package table

import (
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// RowStore keeps rows in memory while the budget allows, and otherwise in a file.
type RowStore interface {
	// Add appends a copy of a flat batch.
	Add(b *vector.Batch) error
	// Reader returns a function that gives from one up to n rows, beginning with a row
	// counted from 0, until its next call. Different readers may run at once.
	Reader() func(row, n int64) (*vector.Batch, error)
	Close()
}

// A rowLog is a growing list of rows. The latest are gathered in tail, so that a short
// statement needs no store and rows that come one by one are stored in batches.
type rowLog struct {
	triggers Triggers
	types    []sqltype.Type
	store    RowStore
	stored   int64
	tail     vector.Batch
}

// maxTailBytes bounds what a log keeps outside the memory budget.
const maxTailBytes = 256 << 10

func (l *rowLog) len() int64 { return l.stored + int64(l.tail.Rows) }

// add appends a copy of a flat batch.
func (l *rowLog) add(b *vector.Batch) error {
	if l.types == nil {
		for _, v := range b.Columns {
			l.types = append(l.types, v.Type)
		}
		l.tail.Columns = newVectors(l.types)
	}
	if l.tail.Rows+b.Rows > vector.MaxRows {
		if err := l.flush(); err != nil {
			return err
		}
	}
	size := 0
	for i, v := range l.tail.Columns {
		v.Append(b.Columns[i], nil)
		size += v.Size()
	}
	if l.tail.Rows += b.Rows; size > maxTailBytes {
		return l.flush()
	}
	return nil
}

func (l *rowLog) flush() error {
	if l.store == nil {
		l.store = l.triggers.NewRowStore(l.types)
	}
	if err := l.store.Add(&l.tail); err != nil {
		return err
	}
	l.stored, l.tail.Rows = l.len(), 0
	for _, v := range l.tail.Columns {
		v.Reset(v.Type, 0)
	}
	return nil
}

func (l *rowLog) close() {
	if l.store != nil {
		l.store.Close()
		l.store = nil
	}
}

// A logReader reads a log for one goroutine.
type logReader struct {
	log    *rowLog
	stored func(row, n int64) (*vector.Batch, error)
	piece  vector.Batch
}

// read returns from one up to n rows, which last until the next read or add.
func (r *logReader) read(row, n int64) (*vector.Batch, error) {
	l := r.log
	if row < l.stored {
		if r.stored == nil {
			r.stored = l.store.Reader()
		}
		return r.stored(row, n)
	}
	if r.piece.Columns == nil {
		r.piece.Columns = newVectors(l.types)
	}
	from := int(row - l.stored)
	r.piece.Rows = min(int(n), l.tail.Rows-from)
	for i, v := range r.piece.Columns {
		v.Slice(l.tail.Columns[i], from, from+r.piece.Rows)
	}
	return &r.piece, nil
}
