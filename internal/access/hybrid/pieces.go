package hybrid

import (
	"context"
	"math"
	"slices"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// The heap's row ids rise in the order of its scans, and new rows go to its end.
// So a write of segments notes the heap's last row, and scans cut the heap there.

const beyondRows = tableam.RowID(math.MaxUint64)

// unaborted is the snapshot of everything that has happened or may yet.
type unaborted struct{ table *table }

func (u unaborted) Sees(id tableam.WriteID) bool {
	return id == tableam.FrozenID || id != tableam.NoID && u.table.storage.Status(id) != tableam.Aborted
}

// lastHeapRow returns zero if the heap has no live rows.
func (t *table) lastHeapRow(ctx context.Context, schema *tableam.Schema) (last tableam.RowID, err error) {
	s, err := t.rows.Scan(ctx, tableam.ScanOptions{Schema: schema, Snapshot: unaborted{t}, RowIDs: true, Stats: new(tableam.ScanStats)})
	if err != nil || s.Morsels() == 0 {
		return 0, err
	}
	c := s.Cursor()
	defer c.Close()
	for m := s.Morsels() - 1; m >= 0 && last == 0; m-- {
		for c.Seek(m); ; {
			b, err := c.Next(ctx)
			if err != nil {
				return 0, err
			}
			if b == nil {
				break
			}
			last = c.RowIDs()[b.Row(b.Len()-1)]
		}
	}
	return last, nil
}

// piece is the rows of a morsel of the heap with ids above after, up to upTo.
type piece struct {
	morsel      int
	after, upTo tableam.RowID
}

// heapCutter divides a scan of the heap into pieces, from its start on.
type heapCutter struct {
	scan tableam.Scan
	// The rows up to after are dealt with, and so are the morsels before morsel.
	morsel int
	after  tableam.RowID
}

// cut appends the pieces that reach up to a row.
func (h *heapCutter) cut(morsels []morsel, upTo tableam.RowID) []morsel {
	if upTo <= h.after {
		return morsels
	}
	morsels = h.whole(morsels, min(heap.MorselOf(h.scan, upTo), h.scan.Morsels()))
	if h.morsel < h.scan.Morsels() {
		morsels = append(morsels, morsel{piece: piece{h.morsel, h.after, upTo}})
	}
	h.after = upTo
	return morsels
}

// whole appends what remains of the morsels before end.
func (h *heapCutter) whole(morsels []morsel, end int) []morsel {
	for ; h.morsel < end; h.morsel, h.after = h.morsel+1, 0 {
		morsels = append(morsels, morsel{piece: piece{h.morsel, h.after, beyondRows}})
	}
	return morsels
}

// pieceCursor reads pieces. It goes on from one to a later one of the same
// morsel without reading that again.
type pieceCursor struct {
	scan   tableam.Scan
	cursor tableam.Cursor
	piece
	// held is the heap's last batch if it reaches beyond the piece, and done says
	// that its share has been given out.
	held  *vector.Batch
	done  bool
	batch vector.Batch
}

func (c *pieceCursor) seek(p piece) {
	if c.cursor == nil {
		c.cursor = c.scan.Cursor()
	}
	if c.held == nil || p.morsel != c.morsel || p.after < c.upTo {
		c.cursor.Seek(p.morsel)
		c.held = nil
	}
	c.piece, c.done = p, false
}

func (c *pieceCursor) next(ctx context.Context) (*vector.Batch, error) {
	if c.after == 0 && c.upTo == beyondRows {
		return c.cursor.Next(ctx)
	}
	for !c.done {
		b := c.held
		if c.held = nil; b == nil {
			var err error
			if b, err = c.cursor.Next(ctx); b == nil {
				return nil, err
			}
		}
		sel := b.Selection()
		from, to := c.above(sel, c.after), c.above(sel, c.upTo)
		if to < len(sel) {
			c.held, c.done = b, true
		}
		if to-from == len(sel) {
			return b, nil
		}
		if from < to {
			c.batch = vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: sel[from:to]}
			return &c.batch, nil
		}
	}
	return nil, nil
}

// above returns the first position in sel of a row with a higher id.
func (c *pieceCursor) above(sel []int32, id tableam.RowID) int {
	ids := c.cursor.RowIDs()
	at, _ := slices.BinarySearchFunc(sel, id, func(row int32, id tableam.RowID) int {
		if ids[row] > id {
			return 1
		}
		return -1
	})
	return at
}

func (c *pieceCursor) close() {
	if c.cursor != nil {
		c.cursor.Close()
		c.cursor = nil
	}
}
