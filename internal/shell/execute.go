package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// request is a string of statements to run.
type request struct {
	sql   string
	place place
	// copyIn supplies the data of COPY FROM STDIN.
	copyIn copySource
	// copyOut is a file for the data of COPY TO STDOUT.
	copyOut  destination
	expanded bool
}

// execute runs a request and prints what it returns. It speaks the protocol
// itself, because only the server's reply tells whether a statement is a COPY.
func (s *shell) execute(ctx context.Context, r request) error {
	if strings.IndexByte(r.sql, 0) >= 0 {
		// The protocol would end the statement there.
		return r.place.locate(errors.New("the statement holds a zero byte"))
	}
	start := time.Now()
	out := s.newReply(r)
	s.running = r
	err := s.exchange(ctx, r, out)
	s.running = request{}
	s.stopProgress()
	elapsed := time.Since(start)
	if outErr := out.finish(ctx); outErr != nil && (err == nil || !errors.Is(outErr, errInterrupted) && !s.conn.IsClosed()) {
		// A failure to write is the reason why the statement was cancelled.
		err = outErr
	}
	if s.timing && err == nil {
		fmt.Fprintf(s.aside(), "Time: %s\n", formatDuration(elapsed))
	}
	if flushErr := s.flush(); err == nil {
		err = flushErr
	}
	return r.place.locate(err)
}

func formatDuration(d time.Duration) string {
	text := fmt.Sprintf("%.3f ms", float64(d)/float64(time.Millisecond))
	if d >= time.Second {
		text += fmt.Sprintf(" (%v)", d.Round(time.Millisecond))
	}
	return text
}

// exchange reads to the end of the reply whatever fails, so that the session can
// go on.
func (s *shell) exchange(ctx context.Context, r request, out *reply) (failure error) {
	done, err := s.cancellable()
	if err != nil {
		return err
	}
	defer done()
	if err := send(s.conn.Conn(), &pgproto3.Query{String: r.sql}); err != nil {
		return s.failure(err)
	}
	var sender *copySender
	defer func() { sender.wait() }()
	for {
		message, err := s.conn.ReceiveMessage(context.Background())
		if err != nil {
			return s.failure(err)
		}
		switch m := message.(type) {
		case *pgproto3.ReadyForQuery:
			return failure
		case *pgproto3.ErrorResponse:
			failure = &serverError{PgError: pgconn.ErrorResponseToPgError(m), sql: r.sql, place: r.place}
		case *pgproto3.CopyInResponse:
			sender.wait()
			sender = s.startCopy(ctx, r.copyIn, m.OverallFormat != 0)
		case *pgproto3.NoticeResponse, *pgproto3.NotificationResponse, *pgproto3.ParameterStatus:
			// The connection has dealt with these.
		default:
			out.take(m)
		}
	}
}

func send(w io.Writer, m pgproto3.FrontendMessage) error {
	encoded, err := m.Encode(nil)
	if err == nil {
		_, err = w.Write(encoded)
	}
	return err
}

// copySender sends COPY data from a goroutine of its own. Otherwise a server that
// has notices to send would wait for the shell, and the shell for it.
type copySender struct {
	conn    io.Writer
	message []byte
	over    atomic.Bool
	done    chan struct{}
}

var errCopyOver = errors.New("the statement has ended")

func (s *shell) startCopy(ctx context.Context, source copySource, binary bool) *copySender {
	c := &copySender{conn: s.conn.Conn(), done: make(chan struct{})}
	go func() {
		defer close(c.done)
		w := bufio.NewWriterSize(c, chunkSize)
		err := source(w, binary)
		if err == nil {
			err = w.Flush()
		}
		if ctx.Err() != nil || s.canceller.interrupted.Load() {
			// The same Ctrl-C may have cut the input short.
			err = errInterrupted
		}
		// If these cannot be sent, the reader finds the connection broken too.
		if err != nil {
			_ = send(c.conn, &pgproto3.CopyFail{Message: err.Error()})
		} else {
			_ = send(c.conn, &pgproto3.CopyDone{})
		}
	}()
	return c
}

func (c *copySender) Write(p []byte) (n int, err error) {
	if c.over.Load() {
		return 0, errCopyOver
	}
	if c.message, err = (&pgproto3.CopyData{Data: p}).Encode(c.message[:0]); err == nil {
		_, err = c.conn.Write(c.message)
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// wait is called once the server wants no more data.
func (c *copySender) wait() {
	if c != nil {
		c.over.Store(true)
		<-c.done
	}
}
