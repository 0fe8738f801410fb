package table

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// This file has the ways in which rows meet their BEFORE ROW and INSTEAD OF triggers.

// FollowsRows reports whether a trigger could tell in what order rows of different
// kinds of change are given.
func (c *Changer) FollowsRows() bool {
	return c.table.watch.has(func(*catalog.Trigger) bool { return true })
}

func (c *Changer) isView() bool { return c.table.stored == nil }

// admit fires the triggers for a row to be inserted. It leaves b empty if they skip it.
func (c *Changer) admit(ctx context.Context, b *vector.Batch) error {
	if !c.intercepted || b.Rows == 0 {
		return nil
	}
	proceed, err := c.w.intercept(ctx, catalog.OnInsert, nil, b)
	if !proceed {
		b.Rows = 0
	}
	return err
}

// offer fires the triggers for a row to be updated or, if next is nil, deleted. It
// reports whether the change remains to be made, and otherwise sets the row's outcome.
//
// The row is locked first. If it has moved on, the caller comes back with the latest
// version, so the triggers fire once, for the version that is changed.
func (c *Changer) offer(ctx context.Context, event catalog.Events, old, next *vector.Batch, lock func() error) (bool, error) {
	c.outcomes = append(c.outcomes[:0], tableam.Outcome{})
	if !c.isView() {
		if err := lock(); err != nil {
			return false, err
		}
	}
	switch c.outcomes[0].Result {
	case tableam.Done:
	case tableam.ChangedByThisTransaction:
		return false, ErrTriggeredChange("updated")
	default:
		return false, nil
	}
	proceed, err := c.w.intercept(ctx, event, old, next)
	if !proceed {
		c.outcomes[0].Result = Skipped
	}
	return proceed && !c.isView(), err
}

// A rowWriter loads rows through a changer one by one, each readable before the next.
// It has a single part at a time.
type rowWriter struct {
	changer *Changer
	rows    int64
	row     vector.Batch
	scratch []vector.Vector
}

func (w *rowWriter) Part(int) tableam.Part { return w }

func (w *rowWriter) Append(ctx context.Context, b *vector.Batch) error { return w.Sift(ctx, b, nil) }

// Sift judges each row as its triggers have left it.
func (w *rowWriter) Sift(ctx context.Context, b *vector.Batch, refuse Refuse) (err error) {
	var fault error
	var note Refuse
	if refuse != nil {
		note = func(_ int, reason error) error {
			fault = reason
			return nil
		}
	}
	w.row.Columns, w.scratch = mem.Resize(w.row.Columns, len(b.Columns)), mem.Resize(w.scratch, len(b.Columns))
	rows := b.Selection()
	for i, row := range rows {
		for at, v := range b.Columns {
			if w.row.Columns[at], err = vector.Select(v, rows[i:i+1], &w.scratch[at]); err != nil {
				return err
			}
		}
		w.row.Rows, fault = 1, nil
		if err = w.changer.insert(ctx, &w.row, note); err == nil {
			err = w.changer.Flush(ctx)
		}
		if err != nil {
			return &RowError{Row: int(row), Err: err}
		}
		if fault != nil {
			if err := refuse(int(row), fault); err != nil {
				return err
			}
		} else if w.row.Rows > 0 || w.changer.isView() {
			// COPY counts the rows of a view whatever its triggers return.
			w.rows++
		}
	}
	return nil
}

// The statement finishes and closes the changer.

func (w *rowWriter) Close(context.Context) error     { return nil }
func (w *rowWriter) Flush(ctx context.Context) error { return w.changer.Flush(ctx) }
func (w *rowWriter) Abort()                          {}

func (w *rowWriter) Finish(context.Context) (tableam.WriteStats, error) {
	return tableam.WriteStats{Path: "row by row, for triggers", Rows: w.rows, Encoded: w.rows}, nil
}
