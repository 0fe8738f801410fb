package session

import (
	"context"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// portal is a statement with its parameters and the formats of its result.
type portal struct {
	statement *statement
	params    []*vector.Vector
	fields    []Field
	// cursor is set while the portal is suspended.
	cursor *cursor
	// tag is set once the statement has run to its end.
	tag string
	// failed is set if it has ended in an error, which a savepoint lets it outlive.
	failed, running bool
	// number counts the session's portals, and bound is when it was made.
	number uint64
	bound  int64
	// position counts the rows that have been pulled.
	position int64
}

// Binding is a request to make a portal.
type Binding struct {
	Portal, Statement string
	// Params holds nil for NULL.
	Params [][]byte
	// A format is 0 for text and 1 for binary. One format stands for all values,
	// and none means text.
	ParamFormats, ResultFormats []int16
}

// Bind makes a portal, which lasts until the transaction ends. The empty name
// may be reused.
func (s *Session) Bind(ctx context.Context, b Binding) error {
	return s.request(func() error {
		st, err := s.statement(b.Statement)
		if err != nil {
			return err
		}
		s.startStatement(st.text)
		if st, err = s.current(ctx, st); err != nil {
			return err
		}
		if err := b.check(st); err != nil {
			return err
		}
		if err := s.admit(st.control); err != nil {
			return err
		}
		if b.Portal == "" {
			s.ClosePortal("")
		} else if s.portals[b.Portal] != nil || s.cursors.Named(b.Portal) != nil {
			return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, b.Portal)
		}
		if st.prepared != nil && st.prepared.IsQuery() {
			ctx, timing := s.withTimeout(ctx)
			defer timing.stop()
			err := s.beforeQuery(ctx)
			if err == nil && st.alterable {
				err = s.retype(ctx, st)
			}
			if err != nil {
				return err
			}
		}
		s.lastPortal++
		p := &portal{statement: st, fields: withFormats(st.fields, b.ResultFormats), number: s.lastPortal, bound: s.statementTime}
		if p.params, err = s.parseParams(ctx, st.params, &b); err != nil {
			return err
		}
		if err := s.chargePortal(b.Portal, p); err != nil {
			return err
		}
		s.portals[b.Portal] = p
		return nil
	})
}

const (
	textFormat   = 0
	binaryFormat = 1
)

func isBinary(formats []int16, i int) bool {
	return len(formats) > 0 && formats[min(i, len(formats)-1)] == binaryFormat
}

func withFormats(fields []Field, formats []int16) []Field {
	if slices.Contains(formats, binaryFormat) {
		fields = slices.Clone(fields)
		for i := range fields {
			fields[i].Binary = isBinary(formats, i)
		}
	}
	return fields
}

func (b *Binding) check(st *statement) error {
	if n := len(b.ParamFormats); n > 1 && n != len(b.Params) {
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d parameter formats but %d parameters", n, len(b.Params))
	}
	if len(b.Params) != len(st.params) {
		return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			len(b.Params), b.Statement, len(st.params))
	}
	if n := len(b.ResultFormats); n > 1 && st.fields != nil && n != len(st.fields) {
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d result formats but query has %d columns", n, len(st.fields))
	}
	for _, formats := range [...][]int16{b.ParamFormats, b.ResultFormats} {
		for _, f := range formats {
			if f != textFormat && f != binaryFormat {
				return pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", f)
			}
		}
	}
	return nil
}

func (s *Session) parseParams(ctx context.Context, types []sqltype.Type, b *Binding) ([]*vector.Vector, error) {
	if len(types) == 0 {
		return nil, nil
	}
	if s.state == failed {
		return nil, errFailed
	}
	c, params := s.commandContext(), newParams(types)
	for i := range params {
		if err := parseParam(ctx, c, b.Params[i], isBinary(b.ParamFormats, i), params[i]); err != nil {
			return nil, pgerr.From(err).WithWhere("%s", b.describeParam(i))
		}
	}
	return params, nil
}

func newParams(types []sqltype.Type) []*vector.Vector {
	params, storage := make([]*vector.Vector, len(types)), make([]struct {
		vector.Vector
		word [1]int64
	}, len(types))
	for i, t := range types {
		storage[i].Vector = vector.Vector{Type: t, Words: storage[i].word[:]}
		params[i] = &storage[i].Vector
	}
	return params
}

func parseParam(ctx context.Context, c *command.Context, data []byte, binary bool, v *vector.Vector) error {
	if data == nil {
		v.SetNull(0)
		return nil
	}
	if binary {
		return datum.BinaryParser(v.Type)(c.Settings.Style, data, v, 0)
	}
	if err := datum.CheckUTF8(data); err != nil {
		return err
	}
	return c.TextParser(ctx, v.Type)(c.Settings.Style, data, v, 0)
}

// describeParam leaves the value out, since it may be a secret.
func (b *Binding) describeParam(i int) string {
	where := "unnamed portal"
	if b.Portal != "" {
		where = `portal "` + b.Portal + `"`
	}
	where += " parameter $" + strconv.Itoa(i+1)
	if !isBinary(b.ParamFormats, i) {
		where += " = '...'"
	}
	return where
}

func (s *Session) portal(name string) (*portal, error) {
	if p := s.portals[name]; p != nil {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `portal "%s" does not exist`, name)
}

func errCannotRun(name string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, name)
}

// DescribePortal returns the columns of a portal or a cursor, or nil if it returns no rows.
func (s *Session) DescribePortal(name string) (fields []Field, err error) {
	if c := s.cursors.Named(name); c != nil {
		fields = fieldsOf(c.Columns(), c.Origin)
	} else if p, missing := s.portal(name); missing == nil {
		fields = p.fields
	} else {
		err = missing
	}
	if s.state == failed && fields != nil {
		fields, err = nil, errFailed
	}
	if err != nil {
		s.Fail()
	}
	return fields, err
}

// ClosePortal drops a portal or a cursor, if it exists, and ends its statement.
func (s *Session) ClosePortal(name string) {
	p := s.portals[name]
	if p == nil {
		s.cursors.Close(name)
		return
	}
	delete(s.portals, name)
	if p.cursor != nil {
		p.cursor.cancel(errPortalClosed)
		p.cursor.stop()
	}
}

// Execute runs a portal or a cursor. If limit is positive, the portal is suspended after
// that many rows, and a later Execute continues it.
func (s *Session) Execute(ctx context.Context, name string, limit int) error {
	return s.request(func() error {
		if c := s.cursors.Named(name); c != nil {
			return s.executeCursor(ctx, c, limit)
		}
		p, err := s.portal(name)
		if err != nil {
			return err
		}
		if p.statement.empty() {
			s.client.Empty()
			return nil
		}
		s.startStatement(p.statement.text)
		if err := s.admit(p.statement.control); err != nil {
			return err
		}
		if p.failed || p.tag != "" && p.fields == nil {
			return errCannotRun(name)
		}
		ctx, timing := s.withTimeout(ctx)
		defer timing.stop()
		p.failed, p.running = true, true
		defer func() { p.running = false }()
		switch {
		case p.tag != "":
			p.tag = withRowCount(p.tag, 0)
		case p.cursor != nil || limit > 0 && p.fields != nil:
			_, err = s.pull(ctx, p, rowLimit(limit), s.sendRows)
		default:
			p.tag, err = s.run(ctx, p, s.sendRows)
		}
		if err == nil && s.alone {
			err = s.commitImplicit(ctx)
		}
		if err != nil {
			return err
		}
		s.grouped = s.state == implicit
		if p.failed = false; p.cursor != nil {
			s.client.Suspended()
			return nil
		}
		s.client.Complete(p.tag)
		return nil
	})
}

func rowLimit(limit int) int64 {
	if limit <= 0 {
		return math.MaxInt64
	}
	return int64(limit)
}

// withRowCount makes a tag that has a count give the rows of one Execute.
func withRowCount(tag string, rows int) string {
	if command := strings.TrimRight(tag, "0123456789"); command != tag {
		return command + strconv.Itoa(rows)
	}
	return tag
}

// run executes a portal's statement from start to end.
func (s *Session) run(ctx context.Context, p *portal, emit func(Rows) error) (tag string, err error) {
	if p.statement.control != nil {
		return s.runControl(ctx, p, emit)
	}
	if err := work.Err(ctx); err != nil {
		return "", err
	}
	s.started = p
	s.reportApplication()
	c := s.commandContext()
	printers := printers(p.fields, c.TextPrinter)
	tag, err = p.statement.prepared.Execute(ctx, c, p.params, func(b *vector.Batch) error {
		return emit(Rows{Columns: b.Columns, End: b.Rows, Printers: printers, Style: c.Settings.Style})
	})
	if err == nil && s.copyIn != nil {
		// The client may still give up after an end-of-data marker.
		_, err = io.Copy(io.Discard, s.copyIn)
		s.copyIn = nil
	}
	return tag, err
}

func printers(fields []Field, text func(sqltype.Type) datum.Printer) []datum.Printer {
	printers := make([]datum.Printer, len(fields))
	for i, f := range fields {
		if f.Binary {
			printers[i] = datum.BinaryPrinter(f.Type)
		} else {
			printers[i] = text(f.Type)
		}
	}
	return printers
}

var errPortalClosed = pgerr.New(pgerr.QueryCanceled, "canceling statement because its portal was closed")

// cursor is a statement that runs as a coroutine, paused inside its emit
// function, so that the batch at hand stays valid and nothing is copied.
type cursor struct {
	ctx    context.Context
	next   func() (Rows, bool)
	stop   func()
	cancel context.CancelCauseFunc
	unsent Rows
	// tag and err are the outcome, once next has reported the end.
	tag string
	err error
}

// newCursor gives the statement a context of its own, since it outlives the
// request that starts it.
func (s *Session) newCursor(ctx context.Context, p *portal) *cursor {
	c := &cursor{}
	ctx, c.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	c.ctx = ctx
	s.coroutines++
	c.next, c.stop = iter.Pull(func(yield func(Rows) bool) {
		defer func() { s.coroutines-- }()
		defer c.cancel(errPortalClosed)
		defer work.Recover(&c.err)
		c.tag, c.err = s.run(ctx, p, func(rows Rows) error {
			if !yield(rows) {
				return errPortalClosed
			}
			return nil
		})
	})
	return c
}

// pull passes up to limit more rows of a portal to emit, and counts them.
func (s *Session) pull(ctx context.Context, p *portal, limit int64, emit func(Rows) error) (sent int64, _ error) {
	if err := work.Err(ctx); err != nil || p.tag != "" || limit == 0 {
		return 0, err
	}
	if p.cursor == nil {
		if err := mem.Charge(s.backend.Memory, p, suspendedBytes); err != nil {
			return 0, err
		}
		p.cursor = s.newCursor(ctx, p)
	}
	c := p.cursor
	if s.coroutines == 1 {
		s.conn.Statement.Set(c.ctx)
	} else {
		s.conn.Statement.Set(context.Background())
	}
	defer s.conn.Statement.Set(context.Background())
	detach := context.AfterFunc(ctx, work.Contained(func() { c.cancel(context.Cause(ctx)) }))
	defer detach()
	for sent < limit {
		if c.unsent.First == c.unsent.End {
			var more bool
			if c.unsent, more = c.next(); !more {
				p.cursor, p.tag = nil, withRowCount(c.tag, int(sent))
				return sent, c.err
			}
		}
		rows := c.unsent
		n := min(int64(rows.End-rows.First), limit-sent)
		rows.End = rows.First + int(n)
		if err := emit(rows); err != nil {
			return sent, err
		}
		sent, p.position, c.unsent.First = sent+n, p.position+n, rows.End
	}
	if !detach() {
		// The statement is cancelled, and must not fail a later request instead.
		return sent, work.Err(ctx)
	}
	return sent, nil
}

// Suspended reports whether a statement has stopped part of the way, and may have workers running.
func (s *Session) Suspended() bool { return s.coroutines > 0 }
