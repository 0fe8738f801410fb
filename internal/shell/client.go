package shell

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/progress"
)

// Client is a connection for the program's other commands, which asks for a password,
// shows notices and fails as the shell's does.
type Client struct {
	// Conn is to be given contexts that do not end, since that would close it. An interrupt
	// cancels its statement instead.
	Conn *pgconn.PgConn
	s    *shell
}

// Connect calls f with a connection, and cancels f's statement if ctx ends. Of the options
// it uses Config and the streams. [Report] shows its error.
func Connect(ctx context.Context, application string, o Options, f func(*Client) error) (err error) {
	o.Config = o.Config.Copy()
	o.Config.RuntimeParams["application_name"] = cmp.Or(o.Config.RuntimeParams["application_name"], application)
	s := newShell(o)
	defer context.AfterFunc(ctx, s.canceller.interrupt)()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = errInterrupted
		}
	}()
	defer keepTerminal(o.Stdin)()
	// The prompt for a password cannot be ended, so it is not waited for.
	connected := make(chan error, 1)
	go func() { connected <- s.connect(ctx, o.Config) }()
	select {
	case err = <-connected:
	case <-ctx.Done():
		err = errInterrupted
	}
	if err != nil {
		return err
	}
	defer func() { _ = s.conn.Close(context.WithoutCancel(ctx)) }()
	done, err := s.cancellable()
	if err != nil {
		return err
	}
	defer done()
	defer s.stopProgress()
	return f(&Client{s.conn, s})
}

// Failure prepares an error of Conn, if there is one, for [Report]. The SQL is what the
// error's position counts in, or empty if the user did not write it.
func (c *Client) Failure(err error, sql string) error {
	if err == nil {
		return nil
	}
	err = c.s.failure(err)
	if e, ok := errors.AsType[*serverError](err); ok {
		e.sql = sql
	}
	return err
}

// Progress starts a bar on standard error that makes way for notices.
func (c *Client) Progress(label string, totalBytes int64) *progress.Bar {
	return c.s.startProgress(label, totalBytes)
}

func (s *shell) startProgress(label string, totalBytes int64) *progress.Bar {
	w := s.Stderr
	if s.Quiet {
		w = io.Discard
	}
	bar := progress.Start(w, label, totalBytes)
	s.bar.Swap(bar).Stop()
	return bar
}

func (s *shell) stopProgress() { s.bar.Load().Stop() }
