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

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The only role and the only database.
const (
	User     = "postgres"
	Database = "postgres"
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
	// Terminate is called on another goroutine when a timeout has passed. It must
	// cancel the running request, and have the session closed.
	Terminate(cause error)
}

// Field is a column of a result.
type Field struct {
	Name   string
	Type   sqltype.Type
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
	engine    *engine.Engine
	conn      *engine.Conn
	client    Client
	processID int32

	transaction
	settings   settings
	statements map[string]*statement
	portals    map[string]*portal
	lastPortal uint64
	idleAlarm  alarm
	// copyIn is the client's data while COPY FROM STDIN runs.
	copyIn io.Reader
}

// New starts a session whose settings are the server's, then the given ones.
func New(e *engine.Engine, config *Config, client Client, processID int32, startup []Setting) (*Session, error) {
	s := &Session{
		engine:     e,
		client:     client,
		processID:  processID,
		statements: map[string]*statement{},
		portals:    map[string]*portal{},
	}
	if err := s.initSettings(config, startup); err != nil {
		return nil, err
	}
	s.conn = e.Connect()
	return s, nil
}

// Close rolls back the open transaction and drops temporary objects.
func (s *Session) Close() error {
	return work.Protect(func() error {
		s.Wake()
		s.rollback()
		return s.conn.Close()
	})
}

// request runs one request of the client, and fails the transaction if it fails.
func (s *Session) request(f func() error) error {
	err := work.Protect(f)
	if err != nil {
		s.Fail()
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
		s.startStatement()
		parsed, err := parse.Parse(sql)
		if err != nil {
			return err
		}
		for i, p := range parsed {
			s.begin()
			s.grouped = s.grouped || len(parsed) > 1
			tag, err := s.runText(ctx, p)
			if err == nil && i == len(parsed)-1 {
				err = s.commitImplicit(ctx)
			}
			if err != nil {
				return err
			}
			s.client.Complete(tag)
		}
		if len(parsed) > 0 {
			return nil
		}
		s.client.Empty()
		return s.commitImplicit(ctx)
	})
}

// runText prepares one statement and sends all its rows as text.
func (s *Session) runText(ctx context.Context, parsed *parse.Statement) (tag string, err error) {
	ctx, stop := s.withTimeout(ctx)
	defer stop()
	st, err := s.prepare(ctx, parsed, nil, false)
	if err != nil {
		return "", err
	}
	if st.fields != nil {
		s.client.Fields(st.fields)
	}
	return s.run(ctx, &portal{statement: st, fields: st.fields}, s.client.Rows)
}

// commandContext describes the session as it is now to one statement.
func (s *Session) commandContext() *command.Context {
	current := s.settings.current
	return &command.Context{
		Txn:             s.engineTxn(),
		Session:         (*host)(s),
		Settings:        &current.command,
		ReadOnly:        current.readOnly,
		TransactionTime: s.transactionTime,
		StatementTime:   s.statementTime,
	}
}

func (s *Session) notify(severity command.Severity, notice *pgerr.Error) {
	if slices.Index(messageLevels, strings.ToLower(string(severity))) >= s.settings.current.minMessages {
		s.client.Notice(severity, notice)
	}
}

func (s *Session) warn(code pgerr.Code, format string, args ...any) {
	s.notify(command.Warning, pgerr.New(code, format, args...))
}
