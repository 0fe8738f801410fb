// Package vector holds the batches in which Barge moves rows. It is for the authors of access
// methods: programs that only run SQL never see one.
//
// A batch is a list of column vectors and a selection. It is valid until the
// next call on whatever produced it, and a consumer changes nothing in it
// other than by loading stored columns; whoever keeps data copies it. Neither
// batches nor vectors are safe for concurrent use, though a loaded vector may
// be read by many goroutines.
//
// To read a column, call [Values], or [Vector.Load] to leave large values packed, and visit the rows
// of [Batch.Selection]. To build one, call [Vector.Reset] and then either the Set methods for rows
// that exist or the Append methods for new ones. Nothing checks that a call suits the vector's kind.
package vector

const (
	// MaxRows is the most rows in a batch.
	MaxRows = 2048
	// TargetBytes is the size at which a producer ends a batch early, counting
	// large values at their full size. One row may exceed it.
	TargetBytes = 4 << 20
	// MaxValue is the size limit of one value.
	MaxValue = 1<<30 - 1
)

// Batch is a run of rows, held by column.
type Batch struct {
	_ struct{}

	// Columns each hold Rows values. One vector may stand in several places.
	Columns []*Vector
	// Rows counts the rows, selected or not. It is at most MaxRows.
	Rows int
	// Sel lists the rows that count, in rising order. Nil selects all.
	Sel []int32
}

// Len returns the number of selected rows.
func (b *Batch) Len() int {
	if b.Sel != nil {
		return len(b.Sel)
	}
	return b.Rows
}

// Row returns the position in the vectors of the ith selected row.
func (b *Batch) Row(i int) int {
	if b.Sel != nil {
		return int(b.Sel[i])
	}
	return i
}

// Selection returns the selected rows, even when Sel is nil. It is read-only.
func (b *Batch) Selection() []int32 {
	if b.Sel != nil {
		return b.Sel
	}
	return Range(0, b.Rows)
}

var identity = func() (a [MaxRows]int32) {
	for i := range a {
		a[i] = int32(i)
	}
	return a
}()

// Range returns the read-only selection of rows from up to, not including, to, which is at
// most MaxRows.
func Range(from, to int) []int32 { return identity[from:to:to] }
