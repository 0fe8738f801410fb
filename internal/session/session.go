// Package session is one connection to a database, apart from its wire format:
// the transaction state, prepared statements, portals and settings.
//
// A Session is used by one goroutine at a time and takes no lock of its own. To
// cancel a statement, cancel the context that it was given.
//
// Every request that returns an error has already failed the transaction: back to
// its last savepoint, its writes are undone, its locks are released, and its
// settings are put back. A panic below this package is such an error, with
// SQLSTATE XX000. Portals are closed before their transaction ends, so no
// suspended statement outlives it.
package session

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Client receives what statements produce.
type Client interface {
	// Fields announces the columns of a statement that Session.Query runs.
	Fields([]Field)
	Rows(Rows) error
	// Complete, Suspended or Empty ends a statement that has not failed.
	Complete(tag string)
	Suspended()
	Empty()
	Notice(command.Severity, *pgerr.Error)
	// CopyIn and CopyOut are as in command.Session.
	CopyIn(columns int, binary bool) (io.Reader, error)
	CopyOut(columns int, binary bool) (io.WriteCloser, error)
	// These are called on other goroutines: for other sessions, and when a timeout has passed.
	activity.Client
}

// Field is a column of a result.
type Field struct {
	Name   string
	Type   sqltype.Type
	Origin ir.Origin
	Binary bool
}

// Rows is the rows of some columns from First up to End, valid during one call,
// with a printer for each column.
type Rows struct {
	Columns    []*vector.Vector
	First, End int
	Printers   []datum.Printer
	Style      *datum.Style
}

// Session is the state of one connection.
type Session struct {
	engine   *engine.Engine
	database string
	conn     *engine.Conn
	client   Client
	backend  *activity.Backend
	// text is that of the present request, and application the name that the backend shows.
	text, application string
	// sendRows is client.Rows, bound once.
	sendRows func(Rows) error
	// context is the last that a statement was given.
	context *command.Context
	recent  recent
	random  ir.Random

	transaction
	identity
	settings   settings
	statements map[string]*statement
	portals    map[string]*portal
	lastPortal uint64
	// started is the portal that began to run last.
	started *portal
	// coroutines counts the portals that are running or suspended part of the way.
	coroutines int
	routines   command.Routines
	cursors    command.Cursors
	idleAlarm  alarm
	// copyIn is the client's data while COPY FROM STDIN runs.
	copyIn io.Reader
}

// Close rolls back the open transaction and drops temporary objects. Cause is why the
// session ends, or nil if its client has asked.
func (s *Session) Close(cause error) error {
	return work.Protect(func() (err error) {
		defer func() { err = s.conn.Leave(cause) }()
		s.Wake()
		s.rollback()
		s.cursors.CloseAll()
		return nil
	})
}

// request runs one request of the client, and fails the transaction if it fails.
func (s *Session) request(f func() error) error {
	err := work.Protect(f)
	if err != nil {
		err = s.backend.Explain(err, min(s.transactionTime, s.statementTime))
		s.Fail()
	}
	if s.backend.Memory.Strained() {
		s.routines.Forget()
	}
	return err
}

// Query runs the statements of a string. Outside a transaction block they form
// one transaction, which has committed by the time the last one is reported
// complete.
func (s *Session) Query(ctx context.Context, sql string) error {
	return s.request(func() error {
		delete(s.statements, "")
		s.ClosePortal("")
		// As in PostgreSQL, it takes a Sync or a Query of several statements to end the
		// transaction that an Execute has left open.
		pipelined := s.state == implicit && s.grouped
		s.startStatement(sql)
		if _, ok := s.recent.statements[sql]; ok {
			if done, err := s.runRecent(ctx, sql, !pipelined); done || err != nil {
				return err
			}
		}
		shaped := len(sql) <= maxRecentText && s.recent.shape.Lift(sql)
		if shaped {
			if done, err := s.runShape(ctx, !pipelined); done || err != nil {
				return err
			}
		}
		parsed, err := s.parse(ctx, sql)
		if err != nil {
			return err
		}
		for i, p := range parsed {
			s.begin()
			s.grouped = s.grouped || len(parsed) > 1
			only := len(parsed) == 1
			if err := s.runParsed(ctx, p, only, shaped, i == len(parsed)-1 && (!only || !pipelined)); err != nil {
				return err
			}
		}
		if len(parsed) > 0 {
			return nil
		}
		if s.client.Empty(); pipelined {
			return nil
		}
		return s.commitImplicit(ctx)
	})
}

// parse reads the statements of a Query, under a timeout of its own.
func (s *Session) parse(ctx context.Context, sql string) ([]*parse.Statement, error) {
	timed, timing := s.withTimeout(ctx)
	defer timing.stop()
	return parse.Within(timed, s.backend.Memory, sql)
}

func (s *Session) runRecent(ctx context.Context, sql string, last bool) (found bool, err error) {
	timed, timing := s.withTimeout(ctx)
	defer timing.stop()
	st, err := s.recall(timed, source{sql: sql})
	if st == nil || err != nil {
		return false, err
	}
	return true, s.runText(ctx, timed, st, nil, last)
}

func (s *Session) runParsed(ctx context.Context, parsed *parse.Statement, only, shaped, last bool) error {
	timed, timing := s.withTimeout(ctx)
	defer timing.stop()
	effects := s.recent.effects.Load()
	st, err := s.prepare(timed, parsed, nil, false)
	if err != nil {
		return err
	}
	if only && effects == s.recent.effects.Load() {
		if s.remember(source{sql: parsed.Source}, st); shaped {
			s.rememberShape(timed)
		}
	}
	return s.runText(ctx, timed, st, nil, last)
}

// runText sends all the rows of a statement as text. timed has its timeout, which
// does not reach the commit after the last.
func (s *Session) runText(ctx, timed context.Context, st *statement, params []*vector.Vector, last bool) error {
	fields := s.simpleFields(st)
	if fields != nil {
		s.client.Fields(fields)
	}
	tag, err := s.run(timed, &portal{statement: st, fields: fields, params: params}, s.sendRows)
	if err == nil && last {
		err = s.commitImplicit(ctx)
	}
	if err == nil {
		s.client.Complete(tag)
	}
	return err
}

// commandContext describes the session as it is now to one statement.
func (s *Session) commandContext() *command.Context {
	current := s.settings.current
	c := command.Context{
		Txn:             s.engineTxn(),
		Session:         (*host)(s),
		Routines:        &s.routines,
		Cursors:         &s.cursors,
		Settings:        s.commandSettings(),
		ReadOnly:        current.readOnly,
		TransactionTime: s.transactionTime,
		StatementTime:   s.statementTime,
	}
	if s.context == nil || *s.context != c {
		s.context = new(c)
	}
	return s.context
}

func (s *Session) notify(severity command.Severity, notice *pgerr.Error) {
	s.recent.effects.Add(1)
	level := strings.ToLower(string(severity))
	if level == "debug" {
		level = "debug1"
	}
	if severity == command.Info || slices.Index(messageLevels, level) >= s.settings.current.minMessages {
		s.client.Notice(severity, notice)
	}
}

func (s *Session) warn(code pgerr.Code, format string, args ...any) {
	s.notify(command.Warning, pgerr.New(code, format, args...))
}
