package faulttest

import (
	"context"
	"io"
	"strings"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/pgerr"
)

// A conn is a session with no wire in between.
type conn struct {
	*session.Session
	input string
	// row is given the text of each row, with a bar between its values.
	row    func([]byte)
	buffer []byte
}

func connect(e *engine.Engine, config *session.Config, database string) (c *conn, err error) {
	c = &conn{}
	c.Session, err = session.New(e, config, c, session.Login{Database: database})
	return c, err
}

// A statement is one request, which may have several commands.
type statement struct {
	sql string
	// input is for COPY FROM STDIN.
	input string
	row   func([]byte)
	// answered, if set, judges the result of a request that has succeeded.
	answered func() error
}

func (c *conn) run(s statement) error {
	c.input, c.row = s.input, s.row
	return c.Query(context.Background(), s.sql)
}

func (c *conn) Rows(rows session.Rows) error {
	for i := rows.First; i < rows.End && c.row != nil; i++ {
		c.buffer = c.buffer[:0]
		for k, v := range rows.Columns {
			if k > 0 {
				c.buffer = append(c.buffer, '|')
			}
			if !v.IsNull(i) {
				c.buffer = rows.Printers[k](rows.Style, c.buffer, v, i)
			}
		}
		c.row(c.buffer)
	}
	return nil
}

func (c *conn) CopyIn(int, bool) (io.Reader, error) { return strings.NewReader(c.input), nil }

func (*conn) CopyOut(int, bool) (io.WriteCloser, error) { return nil, pgerr.Unsupported("COPY TO") }
func (*conn) Fields([]session.Field)                    {}
func (*conn) Complete(string)                           {}
func (*conn) Suspended()                                {}
func (*conn) Empty()                                    {}
func (*conn) Notice(command.Severity, *pgerr.Error)     {}
func (*conn) Cancel()                                   {}
func (*conn) Terminate(error)                           {}
func (*conn) Notified()                                 {}
