package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// Sink takes the rows of one piece, good and bad.
type Sink struct {
	load *load
	task *task
	part Part
	rows int64
	// skipped has the bad rows that the load has not been told of, and held their size.
	skipped []BadRow
	held    int
}

// Append stores some rows, or none.
func (s *Sink) Append(ctx context.Context, rows *Rows) error {
	if err := work.Err(ctx); err != nil {
		return err
	}
	if rows.Rows > 0 {
		rows.sink, s.rows = s, s.rows+int64(rows.Rows)
		if err := s.part.Append(ctx, rows); err != nil {
			return err
		}
	}
	if len(s.skipped) < vector.MaxRows && s.held < vector.TargetBytes {
		return nil
	}
	return s.report(ctx, nil)
}

// Refuse returns nil if the load goes on without a row, and otherwise the error for
// the caller to return. Since an earlier row of the same batch may yet be refused by the
// part, a decoder that gets an error should first append the rows before this one.
func (s *Sink) Refuse(bad BadRow) error {
	bad.Raw, bad.Value = bytes.Clone(bad.Raw), bytes.Clone(bad.Value)
	if bad.Fault > s.load.Tolerated {
		return &rowError{bad}
	}
	s.skipped, s.held = append(s.skipped, bad), s.held+len(bad.Raw)+len(bad.Value)
	return nil
}

// report waits for the earlier pieces, and tells the load of the rows that were skipped
// before failure, which may be nil.
func (s *Sink) report(ctx context.Context, failure error) error {
	skipped := s.skipped
	s.skipped, s.held = s.skipped[:0], 0
	if stop, ok := errors.AsType[*rowError](failure); ok {
		skipped = slices.DeleteFunc(skipped, func(bad BadRow) bool { return bad.Line > stop.Line })
	}
	if len(skipped) == 0 {
		return nil
	}
	before, err := s.load.awaitTurn(ctx, s.task)
	if err != nil {
		return err
	}
	slices.SortStableFunc(skipped, func(a, b BadRow) int { return cmp.Compare(a.Line, b.Line) })
	for i := range skipped {
		skipped[i].File = s.task.file.Name()
		skipped[i].Line += before
	}
	return s.load.Skipped(ctx, skipped)
}

// rowError ends a load at a line that is counted from the start of its piece.
type rowError struct{ BadRow }

func (e *rowError) Error() string { return e.Err.Error() }
func (e *rowError) Unwrap() error { return e.Err }

// Place returns what follows the line number in the context of an error.
func (b *BadRow) Place() string {
	switch {
	case b.Column != nil && b.Value != nil:
		return ", column " + b.Column.Name + excerpt(b.Value)
	case b.Column != nil:
		return ", column " + b.Column.Name
	case b.Raw != nil:
		return excerpt(b.Raw)
	}
	return ""
}

func excerpt(text []byte) string {
	const limit = 100
	if len(text) > limit {
		return fmt.Sprintf(`: "%s..."`, datum.Clip(text, limit))
	}
	return fmt.Sprintf(`: "%s"`, text)
}
