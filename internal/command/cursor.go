package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sysview"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// Portals are the cursors that the protocol has bound, which compute their rows on demand.
type Portals interface {
	// Portal returns nil unless there is one of that name.
	Portal(name string) Portal
	// Reading reports whether a suspended one uses a relation.
	Reading(relation catalog.OID) bool
	List() []sysview.Cursor
	// CloseAll spares those that are running.
	CloseAll()
}

// Portal is what FETCH, MOVE and CLOSE need of a cursor of either kind.
type Portal interface {
	// Columns is nil if there is no result.
	Columns() []ir.Column
	Origin(column int) ir.Origin
	// Move passes the rows that a FETCH would return to emit, and counts them.
	Move(ctx context.Context, m ir.Motion, emit func(*vector.Batch) error) (rows int64, err error)
	Close() error
}

// ErrForwardOnly is the error for going back in a cursor that cannot scroll.
var ErrForwardOnly = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

// Cursors are the open cursors of a session, by name.
type Cursors struct {
	// Portals share the namespace.
	Portals Portals

	open map[string]*Cursor
	// opened counts the cursors so far, and unnamed the names that were made up.
	opened, unnamed uint64
	// committed is the value that opened had at the last commit.
	committed uint64
}

// add makes up a name if it is given none.
func (cs *Cursors) add(name string, c *Cursor) (string, error) {
	if cs.lookup(name) != nil {
		return "", pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	for name == "" || cs.lookup(name) != nil {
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

// lookup never finds the protocol's unnamed portal, which SQL cannot name.
func (cs *Cursors) lookup(name string) Portal {
	if name == "" {
		return nil
	}
	if c := cs.open[name]; c != nil {
		return c
	}
	return cs.Portals.Portal(name)
}

func (cs *Cursors) find(name string) (Portal, error) {
	if c := cs.lookup(name); c != nil {
		return c, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `cursor "%s" does not exist`, name)
}

func (cs *Cursors) close(name string) error {
	c, err := cs.find(name)
	if err != nil {
		return err
	}
	return c.Close()
}

// Origin returns where a column of a statement's result comes from.
func (cs *Cursors) Origin(p *Prepared, column int) ir.Origin {
	if name := p.Fetches(); name != "" {
		return cs.lookup(name).Origin(column)
	}
	return ir.OriginOf(p.current.Statement, column)
}

// Mark returns the present moment, for CloseSince.
func (cs *Cursors) Mark() uint64 { return cs.opened }

// CloseSince closes the cursors that were opened after a mark.
func (cs *Cursors) CloseSince(mark uint64) {
	cs.closeIf(func(c *Cursor) bool { return c.number > mark })
}

// CloseAll closes the held cursors too.
func (cs *Cursors) CloseAll() { cs.CloseSince(0) }

// Commit closes the cursors that were not declared WITH HOLD.
func (cs *Cursors) Commit() {
	cs.committed = cs.opened
	cs.Rollback()
}

// Rollback closes all cursors but those that are held from an earlier transaction.
func (cs *Cursors) Rollback() {
	cs.closeIf(func(c *Cursor) bool { return !c.hold || c.number > cs.committed })
	for _, c := range cs.open {
		c.forget()
	}
}

func (cs *Cursors) closeIf(match func(*Cursor) bool) {
	for _, c := range cs.open {
		if match(c) && !c.pinned {
			c.close()
		}
	}
}

// Named returns nil unless there is such a cursor.
func (cs *Cursors) Named(name string) *Cursor { return cs.open[name] }

// Close closes a cursor, if there is one of that name and no loop is reading it.
func (cs *Cursors) Close(name string) {
	if c := cs.open[name]; c != nil && !c.pinned {
		c.close()
	}
}

// columnsOf returns nil unless there is such a cursor.
func (cs *Cursors) columnsOf(name string) []ir.Column {
	if c := cs.lookup(name); c != nil {
		return c.Columns()
	}
	return nil
}

// cursorBytes is about what a cursor takes besides its rows.
const cursorBytes = 8 << 10

// openCursor fills a cursor with the rows that run gives for a statement, and returns
// its name.
func (x *execution) openCursor(name string, c *Cursor, s *tracking, run func(keep func(*vector.Batch) error) error) (_ string, err error) {
	e := x.Txn.Engine()
	columns, _ := s.Result()
	c.store = exec.NewRowStore(e.Budget(), x.Memory(), x.Txn.TempFile, columns)
	c.columns, c.tables, c.reads = columns[:len(columns)-len(s.tables)], s.tables, s.Relations
	c.statement = s.Statement
	if c.tables != nil {
		c.retain(x.Txn, x.snapshot)
	}
	defer func() {
		if c.owner == nil {
			c.store.Close()
			c.forget()
		}
	}()
	if err := mem.Charge(x.Memory(), c, cursorBytes+len(c.text)); err != nil {
		return "", err
	}
	if err := run(c.store.Add); err != nil {
		return "", err
	}
	c.rows, c.opened = c.store.Len(), x.StatementTime
	if c.tables != nil {
		c.noteGenerations(x.Txn)
	}
	return x.Cursors.add(name, c)
}

// Cursor is the rows of a query that has run to its end, with a position among them.
type Cursor struct {
	owner                        *Cursors
	name                         string
	number                       uint64
	scroll, hold, binary, pinned bool
	// text and opened are the statement that declared it, and the time of that.
	text   string
	opened int64

	provenance
	statement ir.Statement
	columns   []ir.Column
	store     *exec.RowStore
	// shown is the rows last read, without their ids.
	shown vector.Batch
	// Rows count from 1. The position is 0 before them, and rows+1 after them.
	rows, position int64
}

func (c *Cursor) close() {
	delete(c.owner.open, c.name)
	c.forget()
	c.store.Close()
}

// Columns returns the columns of the query.
func (c *Cursor) Columns() []ir.Column { return c.columns }

// Origin returns where one of them comes from.
func (c *Cursor) Origin(column int) ir.Origin { return ir.OriginOf(c.statement, column) }

// Text returns the statement that declared the cursor, if one did.
func (c *Cursor) Text() string { return c.text }

// Binary reports whether it was declared BINARY.
func (c *Cursor) Binary() bool { return c.binary }

// Close fails while a loop is reading the cursor.
func (c *Cursor) Close() error {
	if c.pinned {
		return pgerr.New(pgerr.InvalidCursorState, `cannot drop pinned portal "%s"`, c.name)
	}
	c.close()
	return nil
}

// pin keeps the cursor open, even past the end of the transaction, until the returned
// function closes it.
func (c *Cursor) pin() (release func()) {
	c.pinned = true
	return c.close
}

// Move passes the rows that a FETCH would return to emit, and counts them.
func (c *Cursor) Move(ctx context.Context, m ir.Motion, emit func(*vector.Batch) error) (rows int64, err error) {
	first, last := c.span(m)
	fromEnd := m.Kind == ir.MoveAbsolute && m.Count < 0
	if !c.scroll && (fromEnd || last < c.position || last == c.position && last > 0) {
		return 0, ErrForwardOnly
	}
	step := int64(1)
	if last < first {
		step = -1
	}
	c.position = min(max(last, 0), c.rows+1)
	for row := first; row >= 1 && row <= c.rows && step*row <= step*last && err == nil; row = first + step*rows {
		var b *vector.Batch
		if b, err = c.store.Read(row-1, max(last-row+1, 1)); err == nil {
			c.shown.Columns, c.shown.Rows = b.Columns[:len(c.columns)], b.Rows
			rows, err = rows+int64(b.Rows), cmp.Or(emit(&c.shown), work.Err(ctx))
		}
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

// List describes the cursors and the portals, the oldest of each first.
func (cs *Cursors) List() (list []sysview.Cursor) {
	for _, c := range slices.SortedFunc(maps.Values(cs.open), func(a, b *Cursor) int { return cmp.Compare(a.number, b.number) }) {
		list = append(list, sysview.Cursor{Name: c.name, Text: c.text, Holdable: c.hold, Binary: c.binary, Scrollable: c.scroll, Opened: c.opened})
	}
	return append(list, cs.Portals.List()...)
}
