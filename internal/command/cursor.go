package command

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// Cursors are the open cursors of a session, by name. The zero value has none.
type Cursors struct {
	open map[string]*Cursor
	// opened counts the cursors so far, and unnamed the names that were made up.
	opened, unnamed uint64
}

// add makes up a name if it is given none.
func (cs *Cursors) add(name string, c *Cursor) (string, error) {
	if cs.open[name] != nil {
		return "", pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	for name == "" || cs.open[name] != nil {
		cs.unnamed++
		name = "<unnamed portal " + strconv.FormatUint(cs.unnamed, 10) + ">"
	}
	if cs.open == nil {
		cs.open = map[string]*Cursor{}
	}
	cs.opened++
	c.owner, c.name, c.number, cs.open[name] = cs, name, cs.opened, c
	return name, nil
}

func (cs *Cursors) find(name string) (*Cursor, error) {
	if c := cs.open[name]; c != nil {
		return c, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `cursor "%s" does not exist`, name)
}

func (cs *Cursors) close(name string) error {
	c, err := cs.find(name)
	if err != nil {
		return err
	}
	if c.pinned {
		return pgerr.New(pgerr.InvalidCursorState, `cannot drop pinned portal "%s"`, name)
	}
	delete(cs.open, name)
	return nil
}

// Mark returns the present moment, for CloseSince.
func (cs *Cursors) Mark() uint64 { return cs.opened }

// CloseSince closes the cursors that were opened after a mark, or all if that is zero.
func (cs *Cursors) CloseSince(mark uint64) {
	maps.DeleteFunc(cs.open, func(_ string, c *Cursor) bool { return c.number > mark && !c.pinned })
}

// Cursor is the rows of a query that has run to its end, with a position among them.
type Cursor struct {
	owner          *Cursors
	name           string
	number         uint64
	scroll, pinned bool

	columns []ir.Column
	batches []*vector.Batch
	// ends has the number of each batch's last row.
	ends []int64
	// Rows count from 1. The position is 0 before them, and rows+1 after them.
	rows, position int64
}

func (c *Cursor) keep(b *vector.Batch) error {
	kept := &vector.Batch{Rows: b.Rows}
	for _, v := range b.Columns {
		kept.Columns = append(kept.Columns, v.Clone())
	}
	c.rows += int64(b.Rows)
	c.batches, c.ends = append(c.batches, kept), append(c.ends, c.rows)
	return nil
}

// Columns returns the columns of the query.
func (c *Cursor) Columns() []ir.Column { return c.columns }

// Pin keeps the cursor open, even past the end of the transaction, until the returned
// function closes it.
func (c *Cursor) Pin() (release func()) {
	c.pinned = true
	return func() { delete(c.owner.open, c.name) }
}

// Move passes the rows that a FETCH would return to emit, and counts them.
func (c *Cursor) Move(_ context.Context, m ir.Motion, emit func(*vector.Batch) error) (rows int64, err error) {
	first, last := c.span(m)
	fromEnd := m.Kind == ir.MoveAbsolute && m.Count < 0
	if !c.scroll && (fromEnd || last < c.position || last == c.position && last > 0) {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
			WithHint("Declare it with SCROLL option to enable backward scan.")
	}
	step := int64(1)
	if last < first {
		step = -1
	}
	c.position = min(max(last, 0), c.rows+1)
	one := &vector.Batch{Rows: 1}
	for _, column := range c.columns {
		one.Columns = append(one.Columns, vector.New(column.Type))
	}
	for row := first; row >= 1 && row <= c.rows && step*row <= step*last && err == nil; row += step {
		i, _ := slices.BinarySearch(c.ends, row)
		at := c.batches[i].Rows - 1 - int(c.ends[i]-row)
		for j, v := range one.Columns {
			v.Slice(c.batches[i].Columns[j], at, at+1)
		}
		rows, err = rows+1, emit(one)
	}
	return rows, err
}

// span returns the first and the last row of a motion, which may be beyond either end.
func (c *Cursor) span(m ir.Motion) (first, last int64) {
	count := min(max(m.Count, -c.rows-2), c.rows+2)
	switch {
	case m.Kind == ir.MoveAbsolute && count < 0:
		return c.rows + 1 + count, c.rows + 1 + count
	case m.Kind == ir.MoveAbsolute:
		return count, count
	case m.Kind == ir.MoveRelative:
		return c.position + count, c.position + count
	case m.Kind == ir.MoveBackward:
		count = -count
	}
	return c.position + min(max(count, -1), 1), c.position + count
}
