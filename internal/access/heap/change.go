package heap

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// change is one call of Delete or Update.
type change struct {
	table    *Table
	layout   *layout
	options  tableam.ChangeOptions
	ids      []tableam.RowID
	outcomes []tableam.Outcome
	// successors has a row for each id in an update, and none in a delete.
	successors rowList

	next    int             // the first id without an outcome
	blocker tableam.WriteID // the running write that next has to wait for
	// ended has copies of the rows whose out-of-line values are still to be ended.
	ended rowList
}

func (t *Table) newChange(o tableam.ChangeOptions, ids []tableam.RowID) (*change, error) {
	l, err := t.layoutOf(o.Schema)
	return &change{table: t, layout: l, options: o, ids: ids, outcomes: make([]tableam.Outcome, len(ids))}, err
}

// Delete implements tableam.Table.
func (t *Table) Delete(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID) ([]tableam.Outcome, error) {
	c, err := t.newChange(o, ids)
	if err != nil {
		return nil, err
	}
	if err := c.endVersions(ctx); err != nil {
		return nil, err
	}
	return c.outcomes, nil
}

// Update implements tableam.Table. A successor goes on its predecessor's page,
// in the same change, if there is room. Otherwise it is placed and linked
// afterwards, which nobody can tell: others wait for the end stamp's
// transaction before they follow the link.
func (t *Table) Update(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID, b *vector.Batch) ([]tableam.Outcome, error) {
	if b.Len() != len(ids) {
		return nil, pgerr.Internal("update has %d rows for %d ids", b.Len(), len(ids))
	}
	c, err := t.newChange(o, ids)
	if err != nil {
		return nil, err
	}
	if err := loadColumns(c.layout, b); err != nil {
		return nil, err
	}
	e := newEncoder(t, c.layout, &tableam.WriteOptions{Schema: o.Schema, Write: o.Write, Compression: o.Compression})
	defer e.release()
	if c.successors, err = e.encode(b.Columns, b.Selection()); err != nil {
		return nil, err
	}
	if err := e.shrinker.flush(); err != nil {
		return nil, err
	}
	if err := c.endVersions(ctx); err != nil {
		return nil, err
	}
	if err := c.placeSuccessors(); err != nil {
		return nil, err
	}
	return c.outcomes, nil
}

// endVersions gives every id an outcome, with one change for each run of ids on
// one page.
func (c *change) endVersions(ctx context.Context) error {
	w := c.options.Write
	for c.next < len(c.ids) {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := c.table.storage.Change(w, c.endRun); err != nil {
			return err
		}
		c.ended.data = resize(c.ended.data, len(c.ended.data)+slack)
		for i := range c.ended.pos {
			if err := c.endValues(c.ended.row(i)); err != nil {
				return err
			}
		}
		c.ended = rowList{c.ended.data[:0], c.ended.pos[:0]}
		if c.blocker != tableam.NoID {
			if err := w.Wait(ctx, c.blocker); err != nil {
				return err
			}
			c.blocker = tableam.NoID
		}
	}
	return nil
}

func unknownRow(id tableam.RowID) error { return pgerr.Internal("heap has no row with id %#x", id) }

func (c *change) endRun(e tableam.Editor) error {
	t := c.table
	pages := t.pages.Count()
	no, _, ok := locate(c.ids[c.next], pages)
	if !ok {
		return unknownRow(c.ids[c.next])
	}
	p, err := t.latch(e, no)
	if err != nil {
		return err
	}
	rows, changed := p.count(), false
	for ; c.next < len(c.ids); c.next++ {
		on, slot, ok := locate(c.ids[c.next], pages)
		if !ok || on != no {
			break
		}
		if slot >= p.count() {
			return unknownRow(c.ids[c.next])
		}
		outcome := c.judge(p, slot)
		if outcome.Result == tableam.WouldBlock && !c.options.NoWait {
			c.blocker = p.end(slot)
			break
		}
		if outcome.Result == tableam.Done {
			if outcome.Successor, err = c.end(p, no, slot); err != nil {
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
		return tableam.Outcome{Result: tableam.ChangedByOwnWrite}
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

// end stamps a version, and returns its successor if that fits on the page.
func (c *change) end(p *page, no tableam.PageNo, slot int) (tableam.RowID, error) {
	row, id := p.row(slot), c.options.Write.ID()
	if row == nil {
		return 0, damagedPage(no)
	}
	if le.Uint16(row)&rowOutOfLine != 0 {
		c.ended.pos = append(c.ended.pos, int32(len(c.ended.data)))
		c.ended.data = append(c.ended.data, row...)
	}
	p.setEnd(slot, id)
	if len(c.successors.pos) == 0 || p.fill(rowList{c.successors.data, c.successors.pos[c.next : c.next+1]}, id, 0) == 0 {
		return 0, nil
	}
	successor := rowID(no, p.count()-1)
	p.setSuccessor(slot, successor)
	return successor, nil
}

func (c *change) endValues(row []byte) error {
	if le.Uint16(row)&rowOutOfLine == 0 {
		return nil
	}
	large := c.table.storage.Large()
	return c.layout.walk(row, func(_ int, packed []byte) error { return large.End(c.options.Write, packed) })
}

// placeSuccessors stores those that found no room beside their predecessors,
// and ends the large values of those that are not needed.
func (c *change) placeSuccessors() error {
	var homeless []int
	rows := rowList{data: c.successors.data}
	for i, outcome := range c.outcomes {
		if outcome.Result != tableam.Done {
			if err := c.endValues(c.successors.row(i)); err != nil {
				return err
			}
		} else if outcome.Successor == 0 {
			homeless, rows.pos = append(homeless, i), append(rows.pos, c.successors.pos[i])
		}
	}
	if len(homeless) == 0 {
		return nil
	}
	w := c.options.Write
	pl := placer{table: c.table, write: w, begin: w.ID(), reserve: c.layout.settings.reserve}
	placed, err := pl.place(rows, nil)
	if err != nil {
		return err
	}
	for i, id := range placed {
		c.outcomes[homeless[i]].Successor = id
	}
	return c.link(homeless)
}

// link writes the successors of the given outcomes into their predecessors' slots.
func (c *change) link(outcomes []int) (err error) {
	pages := c.table.pages.Count()
	linkRun := func(e tableam.Editor) error {
		no, _, _ := locate(c.ids[outcomes[0]], pages)
		p, err := c.table.latch(e, no)
		for ; err == nil && len(outcomes) > 0; outcomes = outcomes[1:] {
			on, slot, _ := locate(c.ids[outcomes[0]], pages)
			if on != no {
				break
			}
			p.setSuccessor(slot, c.outcomes[outcomes[0]].Successor)
		}
		return err
	}
	for err == nil && len(outcomes) > 0 {
		err = c.table.storage.Change(c.options.Write, linkRun)
	}
	return err
}
