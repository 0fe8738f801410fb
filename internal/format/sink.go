package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/work"
)

const (
	// maxHeld is about how much memory a worker fills with bad rows before it waits for its
	// turn to report them. It is enough for a piece of ordinary rows that are mostly bad, so
	// that those too are decoded in parallel.
	maxHeld = 32 << 20
	// badRowSize is about what a bad row and its error take besides their text.
	badRowSize = 400
	// excerptSize is how much of a row or value an error's context shows.
	excerptSize = 100
)

// Sink takes the rows of one piece, good and bad.
type Sink struct {
	load *load
	task *task
	part Part
	// failed is set once the part has returned an error.
	failed bool
	rows   int64
	// refused is for the next [Rows.Refused].
	refused []int64
	// skipped has the bad rows that the load has not been told of, and held their size.
	skipped []BadRow
	held    int
	// unreported is the error of a report, which comes before that of any later row.
	unreported error
}

// Append stores some rows, or none.
func (s *Sink) Append(ctx context.Context, rows *Rows) error {
	if err := work.Err(ctx); err != nil {
		return err
	}
	if rows.Refused, s.refused = s.refused, s.refused[:0]; rows.Rows > 0 || len(rows.Refused) > 0 {
		rows.sink, s.rows = s, s.rows+int64(rows.Rows)
		if err := s.part.Append(ctx, rows); err != nil {
			s.failed = true
			return err
		}
	}
	if s.held < maxHeld {
		return nil
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	return s.report(ctx, math.MaxInt64)
}

func (s *Sink) settle(ctx context.Context) error {
	part, ok := s.part.(Settler)
	if !ok || s.failed {
		return nil
	}
	err := part.Settle(ctx)
	s.failed = err != nil
	return err
}

// Refuse returns nil if the load goes on without a row, and otherwise the error for
// the caller to return. Since an earlier row of the same batch may yet be refused by the
// part, a decoder that gets an error should first append the rows before this one.
func (s *Sink) Refuse(bad BadRow) error {
	err := s.keep(bad)
	if err == nil {
		s.refused = append(s.refused, bad.Line)
	}
	return err
}

func (s *Sink) keep(bad BadRow) error {
	if bad.Fault > s.load.Tolerated {
		start := func(text []byte) []byte { return bytes.Clone(text[:min(len(text), excerptSize+1)]) }
		bad.Raw, bad.Value = start(bad.Raw), start(bad.Value)
		return &rowError{bad}
	}
	bad.Raw, bad.Value = bytes.Clone(bad.Raw), bytes.Clone(bad.Value)
	if s.load.Encoding != nil && bytes.IndexByte(bad.Raw, faultMark) >= 0 {
		bad.Raw = unmarked(bad.Raw)
	}
	// The message often repeats the value.
	s.skipped, s.held = append(s.skipped, bad), s.held+badRowSize+len(bad.Raw)+2*len(bad.Value)
	return nil
}

// drain decodes a piece into the part, and reports its bad rows.
func (s *Sink) drain(ctx context.Context, piece Piece) (lines int64, err error) {
	lines, err = piece.Decode(ctx, s)
	if err == nil {
		err = s.part.Close(ctx)
	} else if stop, ok := errors.AsType[*rowError](err); ok {
		// A row that the part has held back may be an earlier bad one.
		if earlier, ok := errors.AsType[*rowError](s.settle(ctx)); ok && earlier.Line < stop.Line {
			err = earlier
		}
	}
	last := int64(math.MaxInt64)
	if stop, ok := errors.AsType[*rowError](err); ok {
		last = stop.Line
	}
	return lines, cmp.Or(s.report(ctx, last), err)
}

// report waits for the earlier pieces, and tells the load of the rows that were skipped
// up to a line.
func (s *Sink) report(ctx context.Context, last int64) error {
	slices.SortStableFunc(s.skipped, func(a, b BadRow) int { return cmp.Compare(a.Line, b.Line) })
	n := sort.Search(len(s.skipped), func(i int) bool { return s.skipped[i].Line > last })
	// The rest go with the next report. Counting them would bring that on at once.
	if s.held = 0; n == 0 || s.unreported != nil {
		return s.unreported
	}
	before, err := s.load.awaitTurn(ctx, s.task)
	if err == nil {
		for i := range n {
			s.skipped[i].File = s.task.file.Name()
			s.skipped[i].Line += before
		}
		err = s.load.Skipped(ctx, s.skipped[:n])
	}
	s.skipped, s.unreported = slices.Delete(s.skipped, 0, n), err
	return err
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
	case b.Column != nil && b.Null:
		return ", column " + b.Column.Name + ": null input"
	case b.Column != nil:
		return ", column " + b.Column.Name
	case b.Raw != nil && !b.unread:
		return excerpt(b.Raw)
	}
	return ""
}

func excerpt(text []byte) string {
	if len(text) > excerptSize {
		return fmt.Sprintf(`: "%s..."`, chars.Clip(text, excerptSize))
	}
	return fmt.Sprintf(`: "%s"`, text)
}
