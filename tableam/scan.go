package tableam

import (
	"context"
	"sync/atomic"

	"github.com/barge/barge/vector"
)

// ScanOptions says what to read.
type ScanOptions struct {
	_ struct{}

	Schema   *Schema
	Snapshot Snapshot
	// Columns lists the ids of the columns wanted, without repeats, in the
	// order in which batches hold them. It may be empty.
	Columns []int
	// Filters lets the method skip rows that fail any of them. It need not: the
	// caller tests every row again.
	Filters []Range
	// RowIDs asks for Cursor.RowIDs.
	RowIDs bool
	// Indexed says that ids are those that indexes hold. Fetch then follows each
	// chain (see Outcome.Chained) to the version that the snapshot sees, and
	// Cursor.RowIDs gives the id of each row's chain.
	Indexed bool
	// Stats is where the scan counts its work. It is never nil.
	Stats *ScanStats
}

// Range is a filter that keeps the rows where a column of kind Int is not NULL
// and lies between two bounds, both included.
type Range struct {
	// Column is an index of Schema.Columns.
	Column   int
	Min, Max int64
}

// ScanStats counts the work of a scan.
type ScanStats struct {
	_ struct{}

	// Decoded counts values turned from stored form into vectors.
	Decoded atomic.Int64
	// VisibilityChecks counts the rows, pages and segments whose stamps were
	// compared with the snapshot.
	VisibilityChecks atomic.Int64
	// Skipped counts rows left out because of Filters.
	Skipped atomic.Int64
}

// Scan is a table split into morsels, which are pieces that goroutines read
// independently. Read in order, the morsels give the rows
// of a table that one write has filled in the order of that write's input.
// A Scan is safe for concurrent use.
type Scan interface {
	// Morsels returns their number, which does not change. One should be some tens of thousands of
	// rows, or a few megabytes.
	Morsels() int
	// Cursor returns a reader for one goroutine.
	Cursor() Cursor
}

// Cursor reads morsels, one at a time, reusing its buffers.
type Cursor interface {
	// Seek moves to the start of a morsel. They are numbered from 0.
	Seek(morsel int)
	// Next returns the next batch, which selects at least one row, or nil at the
	// end of the morsel. Its columns should be in stored form. The batch is
	// valid until the next call of Seek, Next or Close.
	Next(ctx context.Context) (*vector.Batch, error)
	// RowIDs returns an id for each of the last batch's Rows, selected or not.
	RowIDs() []RowID
	// Close gives back the cursor's buffers.
	Close()
}
