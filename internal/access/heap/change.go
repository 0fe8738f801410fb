package heap

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// change is a call of Delete, or of Update for some of its rows.
type change struct {
	table    *Table
	layout   *layout
	options  tableam.WriteOptions
	noWait   bool
	ids      []tableam.RowID
	outcomes []tableam.Outcome
	// successors has a row for each id in an update, and none in a delete.
	successors rowList
	sameKeys   []bool

	next    int             // the first id without an outcome
	blocker tableam.WriteID // the running write that next has to wait for
	changeBuffers
}

// changeBuffers is what one change leaves to the next.
type changeBuffers struct {
	// ended has copies of the rows whose out-of-line values are still to be ended.
	ended rowList
	// homeless lists the outcomes whose successors need another page.
	homeless  []int
	positions []int32
	placed    []tableam.RowID
	// These are methods, bound once so that a small change allocates little.
	endRun, linkRun func(tableam.Editor) error
}

var changes = sync.Pool{New: func() any {
	c := new(change)
	c.endRun, c.linkRun = c.endOnPage, c.linkOnPage
	return c
}}

func (t *Table) newChange(o *tableam.ChangeOptions) (*change, error) {
	l, err := t.layoutOf(o.Schema)
	if err != nil {
		return nil, err
	}
	c := changes.Get().(*change)
	c.table, c.layout, c.noWait = t, l, o.NoWait
	c.options = tableam.WriteOptions{Schema: o.Schema, Write: o.Write, Compression: o.Compression}
	return c, nil
}

func (c *change) release() {
	*c = change{changeBuffers: c.changeBuffers}
	changes.Put(c)
}

// Delete implements tableam.Table.
func (t *Table) Delete(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID) ([]tableam.Outcome, error) {
	c, err := t.newChange(&o)
	if err != nil {
		return nil, err
	}
	defer c.release()
	c.ids, c.outcomes = ids, make([]tableam.Outcome, len(ids))
	if err := c.endVersions(ctx); err != nil {
		return nil, err
	}
	done := 0
	for _, outcome := range c.outcomes {
		if outcome.Result == tableam.Done {
			done++
		}
	}
	t.census.add(t.storage, o.Write.ID(), -done)
	return c.outcomes, nil
}

// Update implements tableam.Table. A successor goes on its predecessor's page,
// in the same change, if there is room or pruning makes some. Otherwise it is
// placed and linked afterwards.
func (t *Table) Update(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID, b *vector.Batch) ([]tableam.Outcome, error) {
	if b.Len() != len(ids) || o.SameKeys != nil && len(o.SameKeys) != len(ids) {
		return nil, pgerr.Internal("update has %d rows and %d flags for %d ids", b.Len(), len(o.SameKeys), len(ids))
	}
	c, err := t.newChange(&o)
	if err != nil {
		return nil, err
	}
	defer c.release()
	if err := loadColumns(c.layout, b); err != nil {
		return nil, err
	}
	outcomes, sel := make([]tableam.Outcome, len(ids)), b.Selection()
	for from := 0; from < len(ids); from += len(c.ids) {
		// A row that may inherit goes alone, since nothing must pass between a row
		// that is updated and one that turns out not to be.
		c.options.Inherit = nil
		to := from + c.beforeHeir(b.Columns, sel[from:])
		if to == from {
			if c.options.Inherit, err = c.inheritance(ids[from]); err != nil {
				return nil, err
			}
			to++
		}
		if c.ids, c.outcomes = ids[from:to], outcomes[from:to]; o.SameKeys != nil {
			c.sameKeys = o.SameKeys[from:to]
		}
		if err := c.update(ctx, b.Columns, sel[from:to]); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (c *change) update(ctx context.Context, columns []*vector.Vector, sel []int32) (err error) {
	e := newEncoder(c.table, c.layout, &c.options)
	defer e.release()
	if c.successors, err = e.encode(columns, sel); err != nil {
		return err
	}
	if err := e.shrinker.flush(); err != nil {
		return err
	}
	if err := c.endVersions(ctx); err != nil {
		return err
	}
	return c.placeSuccessors()
}

// beforeHeir counts the rows before the first with a value that this table keeps
// out of line.
func (c *change) beforeHeir(columns []*vector.Vector, sel []int32) int {
	for _, v := range columns {
		if v == nil || v.Large == nil || v.Large != c.table.storage.Large() {
			continue
		}
		at := slices.IndexFunc(sel, func(r int32) bool {
			if !v.IsPacked(int(r)) {
				return false
			}
			// The packer reports a damaged value.
			info, err := v.Large.Describe(v.Bytes(int(r)))
			return err == nil && info.OutOfLine
		})
		if at >= 0 {
			sel = sel[:at]
		}
	}
	return len(sel)
}

// inheritance offers the packed values of a version.
func (c *change) inheritance(id tableam.RowID) (*tableam.Inheritance, error) {
	no, slot, ok := locate(id, c.table.pages.Count())
	if !ok {
		return nil, unknownRow(id)
	}
	h := new(tableam.Inheritance)
	return h, c.table.view(no, func(p *page) error {
		if !p.holds(slot) || p.row(slot) == nil {
			return unknownRow(id)
		}
		return c.layout.walk(p.row(slot), func(_ int, packed []byte) error {
			h.Offer(packed)
			return nil
		})
	})
}

// endVersions gives every id an outcome, with one change for each run of ids on
// one page.
func (c *change) endVersions(ctx context.Context) error {
	w := c.options.Write
	for c.next = 0; c.next < len(c.ids); {
		if err := work.Err(ctx); err != nil {
			return err
		}
		c.ended = rowList{c.ended.data[:0], c.ended.pos[:0]}
		if err := c.table.storage.Change(w, c.endRun); err != nil {
			return err
		}
		c.ended.data = mem.Resize(c.ended.data, len(c.ended.data)+slack)
		for i := range c.ended.pos {
			if err := c.endValues(c.ended.row(i)); err != nil {
				return err
			}
		}
		if c.blocker != tableam.NoID {
			if err := w.Wait(ctx, c.blocker); err != nil {
				return err
			}
			c.blocker = tableam.NoID
		}
	}
	return nil
}

// unknownRow is for an id that an index or a successor link has given.
func unknownRow(id tableam.RowID) error { return pgerr.Corrupt("heap has no row with id %#x", id) }

func (c *change) endOnPage(e tableam.Editor) error {
	t := c.table
	no, _, ok := locate(c.ids[c.next], t.pages.Count())
	if !ok {
		return unknownRow(c.ids[c.next])
	}
	p, err := t.latch(e, no)
	if err != nil {
		return err
	}
	rows, changed := p.markedRows(), false
	a := allocator{page: p, no: no, storage: t.storage}
	if p.links() >= pruneAfter {
		a.prune()
	}
	for ; c.next < len(c.ids); c.next++ {
		slot, ok := slotOn(no, c.ids[c.next])
		if !ok {
			break
		}
		if !p.holds(slot) {
			return unknownRow(c.ids[c.next])
		}
		outcome := c.judge(p, slot)
		if outcome.Result == tableam.WouldBlock && !c.noWait {
			c.blocker = p.end(slot)
			break
		}
		if outcome.Result == tableam.Done {
			if outcome, err = c.end(&a, slot); err != nil {
				return err
			}
			changed = true
		}
		c.outcomes[c.next] = outcome
	}
	if !changed {
		return nil
	}
	return t.visible.unmark(e, no, p, rows)
}

// judge says what becomes of a version, by its end stamp.
func (c *change) judge(p *page, slot int) tableam.Outcome {
	end, w := p.end(slot), c.options.Write
	switch {
	case end == tableam.NoID:
		return tableam.Outcome{Result: tableam.Done}
	case end == w.ID():
		return tableam.Outcome{Result: tableam.ChangedByThisWrite}
	case w.Owns(end):
		return tableam.Outcome{Result: tableam.ChangedByThisTransaction}
	}
	switch status := c.table.storage.Status(end); {
	case status == tableam.Aborted:
		return tableam.Outcome{Result: tableam.Done}
	case status == tableam.Running:
		return tableam.Outcome{Result: tableam.WouldBlock}
	case p.successor(slot) != 0:
		return tableam.Outcome{Result: tableam.Updated, Successor: p.successor(slot)}
	}
	return tableam.Outcome{Result: tableam.Deleted}
}

// end stamps a version, and adds its successor if that fits on the page.
func (c *change) end(a *allocator, slot int) (outcome tableam.Outcome, err error) {
	p, id := a.page, c.options.Write.ID()
	row := p.row(slot)
	if row == nil {
		return outcome, damagedPage(a.no)
	}
	if le.Uint16(row)&rowOutOfLine != 0 {
		c.ended.pos = append(c.ended.pos, int32(len(c.ended.data)))
		c.ended.data = append(c.ended.data, row...)
	}
	p.revive(slot)
	c.table.watermarks.raise(a.no, endStamps, id)
	if p.setEnd(slot, id); len(c.successors.pos) == 0 {
		return outcome, nil
	}
	next, err := a.add(c.successors.from(c.next), id, 0)
	if next == noSlot {
		return outcome, err
	}
	c.table.watermarks.raise(a.no, beginStamps, id)
	outcome.Successor, outcome.Chained = rowID(a.no, next), c.sameKeys != nil && c.sameKeys[c.next]
	if p.setSuccessor(slot, outcome.Successor); outcome.Chained {
		p.join(slot, next)
	}
	return outcome, nil
}

// endValues ends the out-of-line values that a row does not share with another.
func (c *change) endValues(row []byte) error {
	if le.Uint16(row)&rowOutOfLine == 0 {
		return nil
	}
	large := c.table.storage.Large()
	return c.layout.walk(row, func(_ int, packed []byte) error {
		if c.options.Inherit.Taken(packed) {
			return nil
		}
		return large.End(c.options.Write, packed)
	})
}

// placeSuccessors stores those that found no room beside their predecessors,
// and ends the large values of those that are not needed.
func (c *change) placeSuccessors() (err error) {
	c.homeless, c.positions = c.homeless[:0], c.positions[:0]
	for i, outcome := range c.outcomes {
		if outcome.Result != tableam.Done {
			if err := c.endValues(c.successors.row(i)); err != nil {
				return err
			}
		} else if outcome.Successor == 0 {
			c.homeless, c.positions = append(c.homeless, i), append(c.positions, c.successors.pos[i])
		}
	}
	if len(c.homeless) == 0 {
		return nil
	}
	w := c.options.Write
	pl := placer{table: c.table, write: w, begin: w.ID(), reserve: c.layout.settings.reserve}
	if c.placed, err = pl.place(rowList{c.successors.data, c.positions}, c.placed[:0]); err != nil {
		return err
	}
	for c.next = 0; err == nil && c.next < len(c.homeless); {
		err = c.table.storage.Change(w, c.linkRun)
	}
	return err
}

// linkOnPage tells the predecessors of the homeless, from the next one on that
// share its page, where their successors went.
func (c *change) linkOnPage(e tableam.Editor) error {
	no := tableam.PageNo(c.ids[c.homeless[c.next]] >> slotBits)
	p, err := c.table.latch(e, no)
	for ; err == nil && c.next < len(c.homeless); c.next++ {
		i := c.homeless[c.next]
		slot, ok := slotOn(no, c.ids[i])
		if !ok {
			break
		}
		c.outcomes[i].Successor = c.placed[c.next]
		p.setSuccessor(slot, c.placed[c.next])
	}
	return err
}
