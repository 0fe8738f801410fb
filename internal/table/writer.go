// Package table is the one path by which rows enter a table. It enforces the
// rules of SQL on each batch, then hands the batch to the access method in the
// form in which it came, so that stored data can pass through undecoded.
//
// The package holds no locks and no shared state.
package table

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Target is a table that is being written.
type Target struct {
	Relation *catalog.Relation
	// Namespace is the name of its schema, and Style prints its values, both for
	// error messages. A nil Style is the default one.
	Namespace string
	Style     *datum.Style
}

// RowError is an error caused by one row of a batch.
type RowError struct {
	// Row is the position in the batch's vectors.
	Row int
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }

// Unwrap returns the error with its SQLSTATE.
func (e *RowError) Unwrap() error { return e.Err }

// NewWriter wraps the access method's writer. The batches appended to the
// result have one vector for each column that has not been dropped.
func NewWriter(target Target, method tableam.Writer) tableam.Writer {
	w := &writer{Writer: method, target: target}
	for id, c := range target.Relation.Schema.Columns {
		if c.Dropped {
			continue
		}
		if target.Relation.Rules[id].NotNull {
			w.notNull = append(w.notNull, len(w.ids))
		}
		w.ids = append(w.ids, id)
	}
	if len(w.notNull) == 0 && !w.hasDropped() {
		return method
	}
	return w
}

type writer struct {
	tableam.Writer
	target Target
	// ids has the column id of each vector of a batch, and notNull the positions
	// of the vectors that must hold no NULL.
	ids, notNull []int
}

func (w *writer) hasDropped() bool { return len(w.ids) < len(w.target.Relation.Schema.Columns) }

func (w *writer) Part(n int) tableam.Part {
	p := &part{Part: w.Writer.Part(n), writer: w}
	if w.hasDropped() {
		p.spread.Columns = make([]*vector.Vector, len(w.target.Relation.Schema.Columns))
	}
	return p
}

type part struct {
	tableam.Part
	writer *writer
	// spread is the batch with a nil for each dropped column, if there are any.
	spread vector.Batch
}

func (p *part) Append(ctx context.Context, b *vector.Batch) error {
	if err := p.writer.checkNotNull(b); err != nil {
		return err
	}
	if p.spread.Columns == nil {
		return p.Part.Append(ctx, b)
	}
	for i, id := range p.writer.ids {
		p.spread.Columns[id] = b.Columns[i]
	}
	p.spread.Rows, p.spread.Sel = b.Rows, b.Sel
	return p.Part.Append(ctx, &p.spread)
}
