package exec

import (
	"sort"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// keyRow remembers the keys of one row, to find where they change among sorted rows.
// NULLs are equal to each other.
type keyRow struct {
	at        []int
	values    []*vector.Vector
	comparers []func(a *vector.Vector, i int, b *vector.Vector, j int) int
	known     bool
}

func newKeyRow(layout, keys []ir.Column) *keyRow {
	k := &keyRow{at: positions(layout, keys), values: newVectors(keys)}
	for _, c := range keys {
		k.comparers = append(k.comparers, datum.Comparer(c.Type))
	}
	return k
}

func (k *keyRow) set(b *vector.Batch, row int) {
	emptyAll(k.values)
	for i, v := range k.values {
		v.AppendRow(b.Columns[k.at[i]], row)
	}
	k.known = true
}

func (k *keyRow) differs(key int, a *vector.Vector, i int, b *vector.Vector, j int) bool {
	if a.IsNull(i) || b.IsNull(j) {
		return a.IsNull(i) != b.IsNull(j)
	}
	return k.comparers[key](a, i, b, j) != 0
}

func (k *keyRow) matches(b *vector.Batch, row int) bool {
	for i, v := range k.values {
		if !k.known || k.differs(i, v, 0, b.Columns[k.at[i]], row) {
			return false
		}
	}
	return k.known
}

// runEnd returns the first row of a flat batch, from one on, that has other keys.
func (k *keyRow) runEnd(b *vector.Batch, from int) int {
	return from + sort.Search(b.Rows-from, func(i int) bool { return !k.matches(b, from+i) })
}

// markChanges sets the flag of each row of a flat batch whose keys are not those of the
// row before, and remembers the last.
func (k *keyRow) markChanges(b *vector.Batch, flags []bool) {
	flags[0] = flags[0] || !k.matches(b, 0)
	for key, at := range k.at {
		v := b.Columns[at]
		if v.Type.Kind == sqltype.Int && len(v.Nulls) == 0 {
			for i := 1; i < len(flags); i++ {
				flags[i] = flags[i] || v.Words[i] != v.Words[i-1]
			}
			continue
		}
		for i := 1; i < len(flags); i++ {
			flags[i] = flags[i] || k.differs(key, v, i, v, i-1)
		}
	}
	k.set(b, b.Rows-1)
}

// slicer cuts flat batches.
type slicer struct{ piece vector.Batch }

// slice returns some rows of b, which last until the next call.
func (s *slicer) slice(b *vector.Batch, from, to int) *vector.Batch {
	if to-from == b.Rows {
		return b
	}
	if s.piece.Columns == nil {
		s.piece.Columns = newVectors(make([]ir.Column, len(b.Columns)))
	}
	for i, v := range b.Columns {
		s.piece.Columns[i].Slice(v, from, to)
	}
	s.piece.Rows = to - from
	return &s.piece
}
