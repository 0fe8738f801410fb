package index

import (
	"bytes"
	"context"

	"github.com/barge/barge/internal/access/btree"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Check verifies the tree and the form of its entries.
func (x *Index) Check(ctx context.Context) error {
	return x.tree.Check(ctx, func(entry []byte) bool {
		_, id, end := x.parse(entry)
		return id != 0 && (end == len(entry) || len(x.residues)+len(x.whole) > 0)
	})
}

// Compare verifies that the index, which has passed Check, has each of the builder's entries byte
// for byte, and with unique that no two of those clash. It gives others the ids of the index's
// other entries, in batches.
func (b *Builder) Compare(ctx context.Context, unique bool, others func([]tableam.RowID) error) error {
	ranges, err := b.endInput(ctx)
	if err != nil {
		return err
	}
	x, stored := b.index, walk{index: b.index, others: others}
	stored.cursor.Seek(x.tree, nil, nil, false)
	var previous []byte
	clash := func(a, b tableam.RowID) error { return pgerr.Corrupt("rows %d and %d have the same unique key", a, b) }
	for i := range ranges {
		err := b.read(ctx, i, func(entry []byte) error {
			if unique {
				if err := b.compare(previous, entry, clash); err != nil {
					return err
				}
				previous = append(previous[:0], entry...)
			}
			found, err := stored.past(ctx, entry)
			if err == nil && !found {
				_, id, _ := x.parse(entry)
				err = pgerr.Corrupt("the entry for row %d is missing or wrong", id)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if _, err := stored.past(ctx, nil); err != nil {
		return err
	}
	return stored.flush()
}

// A walk goes once through the entries of an index.
type walk struct {
	index  *Index
	cursor btree.Cursor
	at, n  int
	passed []tableam.RowID
	others func([]tableam.RowID) error
}

// past moves beyond an entry and reports whether it was there. With nil it moves to the end.
func (w *walk) past(ctx context.Context, entry []byte) (found bool, err error) {
	for ; ; w.at++ {
		if w.at == w.n {
			if err := work.Err(ctx); err != nil {
				return false, err
			}
			w.at = 0
			if w.n, err = w.cursor.Next(vector.MaxRows); w.n == 0 {
				return false, err
			}
		}
		stored := w.cursor.Entry(w.at)
		if order := bytes.Compare(stored, entry); entry != nil && order >= 0 {
			w.at++
			return order == 0, nil
		}
		_, id, _ := w.index.parse(stored)
		if w.passed = append(w.passed, id); len(w.passed) == vector.MaxRows {
			if err := w.flush(); err != nil {
				return false, err
			}
		}
	}
}

func (w *walk) flush() error {
	ids := w.passed
	if w.passed = w.passed[:0]; len(ids) == 0 {
		return nil
	}
	return w.others(ids)
}
