package tableam

import (
	"context"

	"github.com/barge/barge/vector"
)

// WriteOptions says who inserts rows, and how.
type WriteOptions struct {
	_ struct{}

	Schema *Schema
	Write  Write
	// Frozen promises that the storage is empty and that nobody else reaches it
	// before Finish has returned; if the write aborts, the storage is thrown
	// away. The method stamps rows and large values with FrozenID and marks
	// them visible to all.
	Frozen bool
	// Compression is for the columns that have DefaultCompression.
	Compression Compression
	// Placed, if set, is told the ids of rows once they can be fetched. Calls
	// never overlap, and those for one part follow the order of its rows.
	Placed func(part int, ids []RowID) error
	// Inherit, if set, has out-of-line values that the rows may keep as they are.
	// It is for a method that inserts the successors of an update.
	Inherit *Inheritance
}

// Writer takes the rows of one statement. Its input comes in parts numbered
// from 0 without gaps, which several goroutines fill at once; their numbers
// give the order of the rows. Parts may be empty.
//
// A goroutine closes one part before it opens a later one, and whenever a part
// is open every earlier one is closed, open or about to be opened. So a part may
// wait for earlier ones, as long as it also watches its context, which is
// cancelled when any goroutine fails.
type Writer interface {
	// Part opens a part. It is safe for concurrent use.
	Part(n int) Part
	// Flush makes the rows appended so far readable. It is called between two
	// appends, and only when a single goroutine is writing.
	Flush(ctx context.Context) error
	// Finish stores what is still buffered, after every part has been closed.
	Finish(ctx context.Context) (WriteStats, error)
	// Abort gives back the writer's buffers, once no part is in use, even if
	// some were never closed. It does nothing after a successful Finish.
	Abort()
}

// Part is one goroutine's share of a write.
type Part interface {
	// Append adds the selected rows of b, which has a vector of the column's
	// type, though perhaps not of its modifier, for each column of the schema.
	// Columns may be in any method's stored form, and may hold values packed by
	// another table. The part must not keep b.
	Append(ctx context.Context, b *vector.Batch) error
	// Close ends the part. Its rows may stay buffered until Finish.
	Close(ctx context.Context) error
}

// WriteStats counts the work of a write.
type WriteStats struct {
	_ struct{}

	// Path names how the rows were stored, for EXPLAIN ANALYZE.
	Path string
	Rows int64
	// Copied counts values taken over in stored form; Encoded counts the rest.
	Copied, Encoded int64
	// VisibilityMarks counts the times that a page or segment was marked as
	// visible to all.
	VisibilityMarks int64
	// Large is the sum of the Stats of the write's packers.
	Large LargeStats
}

// LargeStats counts the work done on large values.
type LargeStats struct {
	_ struct{}

	// Compressed counts values given to a compressor, and Copied those taken
	// from another table in packed form.
	Compressed, Copied int64
	// OutOfLine counts values stored outside their rows.
	OutOfLine int64
}

// Add adds other's counts to s.
func (s *LargeStats) Add(other LargeStats) {
	s.Compressed += other.Compressed
	s.Copied += other.Copied
	s.OutOfLine += other.OutOfLine
}
