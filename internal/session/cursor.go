package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sysview"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// Portals and cursors share one namespace. This file lets the protocol reach what SQL has
// declared, and SQL what the protocol has bound.

// fieldsOf describes a result. It is not nil even without columns.
func fieldsOf(columns []ir.Column, origin func(column int) ir.Origin) []Field {
	fields := make([]Field, len(columns))
	for i, c := range columns {
		fields[i] = Field{Name: c.Name, Type: c.Type, Origin: origin(i)}
	}
	return fields
}

// executeCursor is Execute for a cursor that SQL has opened.
func (s *Session) executeCursor(ctx context.Context, c *command.Cursor, limit int) error {
	s.startStatement(c.Text())
	if err := s.admit(nil); err != nil {
		return err
	}
	ctx, timing := s.withTimeout(ctx)
	defer timing.stop()
	motion, x := ir.Motion{Count: rowLimit(limit)}, s.commandContext()
	printers := printers(fieldsOf(c.Columns(), c.Origin), x.TextPrinter)
	rows, err := c.Move(ctx, motion, func(b *vector.Batch) error {
		return s.client.Rows(Rows{Columns: b.Columns, End: b.Rows, Printers: printers, Style: x.Settings.Style})
	})
	switch {
	case err != nil:
	case rows == motion.Count:
		s.client.Suspended()
	default:
		s.client.Complete("SELECT " + strconv.FormatInt(rows, 10))
	}
	return err
}

// simpleFields returns the formats of a statement in a Query message, where only a FETCH
// from a BINARY cursor is not text.
func (s *Session) simpleFields(st *statement) []Field {
	if st.fields == nil || st.prepared == nil {
		return st.fields
	}
	if c := s.cursors.Named(st.prepared.Fetches()); c == nil || !c.Binary() {
		return st.fields
	}
	return withFormats(st.fields, []int16{binaryFormat})
}

// current returns a statement as it would be prepared now. Only a FETCH may change its
// columns, since its name may have passed to another cursor.
func (s *Session) current(ctx context.Context, st *statement) (*statement, error) {
	if st.prepared == nil || st.prepared.Fetches() == "" || s.state == failed {
		return st, nil
	}
	fresh, err := s.prepare(ctx, st.parsed, st.params, false)
	if err == nil {
		fresh.text = st.text
	}
	return fresh, err
}

// boundPortals implements command.Portals.
type boundPortals Session

func (s *boundPortals) Portal(name string) command.Portal {
	if p := s.portals[name]; p != nil {
		return boundPortal{(*Session)(s), name, p}
	}
	return nil
}

func (s *boundPortals) Reading(relation catalog.OID) bool {
	for _, p := range s.portals {
		if p.cursor != nil && !p.running && p.statement.prepared != nil && p.statement.prepared.Uses(relation) {
			return true
		}
	}
	return false
}

func (s *boundPortals) List() (list []sysview.Cursor) {
	for _, name := range slices.SortedFunc(maps.Keys(s.portals), func(a, b string) int { return cmp.Compare(s.portals[a].number, s.portals[b].number) }) {
		list = append(list, sysview.Cursor{Name: name, Text: s.portals[name].statement.text, Opened: s.portals[name].bound})
	}
	return list
}

func (s *boundPortals) CloseAll() {
	for name, p := range s.portals {
		if !p.running {
			(*Session)(s).ClosePortal(name)
		}
	}
}

// boundPortal implements command.Portal.
type boundPortal struct {
	session *Session
	name    string
	*portal
}

func (p boundPortal) Columns() []ir.Column {
	if p.fields == nil {
		return nil
	}
	columns := make([]ir.Column, len(p.fields))
	for i, f := range p.fields {
		columns[i] = ir.Column{Name: f.Name, Type: f.Type}
	}
	return columns
}

func (p boundPortal) Origin(column int) ir.Origin { return p.fields[column].Origin }

func (p boundPortal) Close() error {
	if p.running {
		return pgerr.New(pgerr.InvalidCursorState, `cannot drop active portal "%s"`, p.name)
	}
	p.session.ClosePortal(p.name)
	return nil
}

// Move goes only forward, since the rows that a portal has passed are gone.
func (p boundPortal) Move(ctx context.Context, m ir.Motion, emit func(*vector.Batch) error) (rows int64, err error) {
	if p.failed || p.running || p.fields == nil {
		return 0, errCannotRun(p.name)
	}
	skip, take := int64(0), m.Count
	switch m.Kind {
	case ir.MoveBackward:
		take = -m.Count
	case ir.MoveAbsolute:
		take = max(m.Count, -1) - p.position
		fallthrough
	case ir.MoveRelative:
		skip, take = max(take, 1)-1, min(take, 1)
	}
	if take < 0 || take == 0 && p.position > 0 && p.tag == "" {
		return 0, command.ErrForwardOnly
	}
	s, started := p.session, p.session.started
	p.running, p.failed = true, true
	defer func() { s.started, p.running = started, false }()
	if _, err := s.pull(ctx, p.portal, skip, func(Rows) error { return nil }); err != nil {
		return 0, err
	}
	some := vector.Batch{Columns: make([]*vector.Vector, len(p.fields))}
	rows, err = s.pull(ctx, p.portal, take, func(rows Rows) error {
		for i, v := range rows.Columns {
			some.Columns[i] = new(vector.Vector)
			some.Columns[i].Slice(v, rows.First, rows.End)
		}
		some.Rows = rows.End - rows.First
		return emit(&some)
	})
	p.failed = err != nil
	return rows, err
}
