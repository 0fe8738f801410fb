package pgwire

import (
	"context"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

func copyFormats(columns int, binary bool) []uint16 {
	return slices.Repeat([]uint16{uint16(formatCode(binary))}, columns)
}

func (c *conn) CopyIn(columns int, binary bool) (io.Reader, error) {
	c.out.send(&pgproto3.CopyInResponse{OverallFormat: formatCode(binary), ColumnFormatCodes: copyFormats(columns, binary)})
	return &copyReader{ctx: c.request, in: c.in}, c.out.flush()
}

// copyReader joins the bodies of CopyData messages.
type copyReader struct {
	ctx context.Context
	in  *input
	err error
}

func (r *copyReader) Read(p []byte) (int, error) {
	in := r.in
	for r.err == nil && in.unread == 0 {
		r.err = r.advance()
	}
	if r.err != nil {
		return 0, r.err
	}
	var n int
	n, r.err = in.read(p)
	return n, r.err
}

// advance moves to the next message, and leaves a body unread only if it is data.
func (r *copyReader) advance() error {
	in := r.in
	kind, err := in.next()
	switch {
	case err != nil:
		return err
	case kind == 'd':
		// Reading a slow client's data must not put off a cancellation.
		return work.Err(r.ctx)
	case kind == 'c':
		return io.EOF
	case kind != 'f' && kind != 'H' && kind != 'S':
		return in.fail(pgerr.New(pgerr.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind))
	}
	// Clients send Flush and Sync before they know that a statement is a COPY.
	body, err := in.body()
	if err != nil || kind != 'f' {
		return err
	}
	var m pgproto3.CopyFail
	if err := m.Decode(body); err != nil {
		return malformed(err)
	}
	return pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", m.Message)
}

func (c *conn) CopyOut(columns int, binary bool) (io.WriteCloser, error) {
	c.out.send(&pgproto3.CopyOutResponse{OverallFormat: formatCode(binary), ColumnFormatCodes: copyFormats(columns, binary)})
	return copyWriter{c.out}, c.out.err
}

// copyWriter sends each write as one CopyData message.
type copyWriter struct{ out *output }

func (w copyWriter) Write(p []byte) (int, error) {
	if len(p) > maxLargeMessage-lengthSize {
		return 0, errRowTooLarge
	}
	w.out.sendBytes('d', p...)
	if err := w.out.flushIfFull(); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w copyWriter) Close() error {
	w.out.send(&pgproto3.CopyDone{})
	return w.out.err
}
