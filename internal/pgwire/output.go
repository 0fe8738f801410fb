package pgwire

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/pgerr"
)

// shutdownGrace is how long a closing server waits for a client to take its
// last messages.
const shutdownGrace = 200 * time.Millisecond

// output buffers whole messages for a client.
type output struct {
	nc  net.Conn
	buf []byte
	// err is final, and later messages are dropped.
	err error
}

func (o *output) send(m pgproto3.BackendMessage) {
	buf, err := m.Encode(o.buf)
	if err != nil {
		o.err = pgerr.Internal("could not encode a message: %w", err)
		return
	}
	o.buf = buf
	_ = o.flushIfFull() // Kept in o.err.
}

// sendBytes buffers a message with the given body.
func (o *output) sendBytes(kind byte, body ...byte) {
	o.buf = binary.BigEndian.AppendUint32(append(o.buf, kind), uint32(lengthSize+len(body)))
	o.buf = append(o.buf, body...)
}

// open begins a message, and returns the place of its length.
func (o *output) open(kind byte) int {
	o.sendBytes(kind)
	return len(o.buf) - lengthSize
}

// finish is given the buffer with the body appended.
func (o *output) finish(start int, buf []byte) {
	binary.BigEndian.PutUint32(buf[start:], uint32(len(buf)-start))
	o.buf = buf
	_ = o.flushIfFull() // Kept in o.err.
}

func (o *output) flushIfFull() error {
	if len(o.buf) < bufferSize {
		return o.err
	}
	return o.flush()
}

func (o *output) flush() error {
	if o.err == nil && len(o.buf) > 0 {
		if _, err := write(o.nc, o.buf); err != nil {
			o.err = errConnectionLost
		}
	}
	if o.buf = o.buf[:0]; cap(o.buf) > 16*bufferSize {
		o.buf = nil
	}
	return o.err
}

// write outlasts a deadline by shutdownGrace. Only the end of a connection sets one, and
// the client should still learn whether its last transaction committed, if it is listening.
func write(nc net.Conn, p []byte) (int, error) {
	n, err := nc.Write(p)
	if errors.Is(err, os.ErrDeadlineExceeded) && nc.SetWriteDeadline(time.Now().Add(shutdownGrace)) == nil {
		var more int
		more, err = nc.Write(p[n:])
		n += more
	}
	return n, err
}

// sendError sends at once, since the client may be busy sending.
func (o *output) sendError(severity string, e *pgerr.Error) {
	o.send(errorFields(severity, e))
	_ = o.flush() // Kept in o.err.
}

func errorFields(severity string, e *pgerr.Error) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{
		Severity:            severity,
		SeverityUnlocalized: severity,
		Code:                string(e.Code),
		Message:             printable(e.Message),
		Detail:              printable(e.Detail),
		Hint:                printable(e.Hint),
		Position:            int32(e.Position),
		InternalPosition:    int32(e.InternalPosition),
		InternalQuery:       printable(e.InternalQuery),
		Routine:             e.Routine,
		Where:               printable(e.Where),
		SchemaName:          printable(e.Schema),
		TableName:           printable(e.Table),
		ColumnName:          printable(e.Column),
		DataTypeName:        printable(e.DataType),
		ConstraintName:      printable(e.Constraint),
	}
}

// printable makes a field safe whatever input it quotes: a NUL would end it early.
func printable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// The methods below, with those for COPY, make a conn a session.Client.

func (c *conn) Fields(fields []session.Field) {
	start := c.out.open('T')
	buf := binary.BigEndian.AppendUint16(c.out.buf, uint16(len(fields)))
	for _, f := range fields {
		buf = binary.BigEndian.AppendUint32(append(append(buf, f.Name...), 0), uint32(f.Origin.Relation))
		buf = binary.BigEndian.AppendUint16(buf, uint16(f.Origin.Number))
		buf = binary.BigEndian.AppendUint32(buf, uint32(f.Type.OID))
		buf = binary.BigEndian.AppendUint16(buf, uint16(f.Type.Size))
		buf = binary.BigEndian.AppendUint32(buf, uint32(f.Type.Mod))
		buf = append(buf, 0, formatCode(f.Binary))
	}
	c.out.finish(start, buf)
}

func formatCode(binary bool) byte {
	if binary {
		return pgproto3.BinaryFormat
	}
	return pgproto3.TextFormat
}

// Rows prints values straight into the output buffer. A row joins the buffer
// only once whole, so a failure cannot leave half a message.
func (c *conn) Rows(rows session.Rows) error {
	o := c.out
	for i := rows.First; i < rows.End; i++ {
		start := len(o.buf) + 1
		buf := binary.BigEndian.AppendUint16(append(o.buf, 'D', 0, 0, 0, 0), uint16(len(rows.Columns)))
		for k, v := range rows.Columns {
			const null = 0xff
			buf = append(buf, null, null, null, null)
			if v.IsNull(i) {
				continue
			}
			at := len(buf)
			buf = rows.Printers[k](rows.Style, buf, v, i)
			if len(buf)-start > maxLargeMessage {
				return errRowTooLarge
			}
			binary.BigEndian.PutUint32(buf[at-lengthSize:], uint32(len(buf)-at))
		}
		binary.BigEndian.PutUint32(buf[start:], uint32(len(buf)-start))
		o.buf = buf
		if err := o.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

var errRowTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "row is too large to send").
	WithDetail("A message holds at most %d bytes.", maxLargeMessage)

func (c *conn) Complete(tag string) {
	start := c.out.open('C')
	c.out.finish(start, append(append(c.out.buf, tag...), 0))
}

func (c *conn) Suspended() { c.out.send(&pgproto3.PortalSuspended{}) }
func (c *conn) Empty()     { c.out.send(&pgproto3.EmptyQueryResponse{}) }

func (c *conn) Notice(severity command.Severity, notice *pgerr.Error) {
	c.out.send((*pgproto3.NoticeResponse)(errorFields(string(severity), notice)))
	_ = c.out.flush() // Kept in c.out.err.
}
