package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
)

// reply prints the results of one request as they arrive.
type reply struct {
	s     *shell
	style Style
	// rows is set within a result, and copy within the data of a COPY.
	rows printer
	copy io.Writer
	// download is set once the data of a COPY has begun to go to copyOut.
	copyOut  destination
	download *download
	// err is the first failure. Nothing is printed after it.
	err error

	// JSON needs to know what a user's type is, and the catalog cannot be asked in
	// mid-reply. So from the first such column on, the reply waits in a file.
	spool    *os.File
	spooled  *bufio.Writer
	newTypes []uint32
}

func (s *shell) newReply(r request) *reply {
	out := &reply{s: s, style: s.Style, copyOut: r.copyOut}
	if r.expanded {
		out.style.Expanded = ExpandedOn
	}
	return out
}

// take stops the statement if its results cannot be printed.
func (r *reply) take(m pgproto3.BackendMessage) {
	if r.err != nil {
		return
	}
	if d, ok := m.(*pgproto3.RowDescription); ok && (r.style.Format == JSON || r.style.Format == JSONLines) {
		r.err = r.noteTypes(d.Fields)
	}
	switch {
	case r.err != nil:
	case r.spool != nil:
		var encoded []byte
		if encoded, r.err = m.Encode(r.spooled.AvailableBuffer()); r.err == nil {
			_, r.err = r.spooled.Write(encoded)
		}
	default:
		r.err = r.print(m)
	}
	if r.err != nil && !errors.Is(r.err, errInterrupted) {
		r.s.canceller.cancel()
	}
}

func (r *reply) noteTypes(fields []pgproto3.FieldDescription) (err error) {
	for _, f := range fields {
		if _, known := r.s.types.lookup(f.DataTypeOID); !known {
			r.newTypes = append(r.newTypes, f.DataTypeOID)
		}
	}
	if r.spool == nil && len(r.newTypes) > 0 {
		if r.spool, err = os.CreateTemp("", "barge-result-"); err != nil {
			return err
		}
		// Where an open file can lose its name, not even a kill leaves it behind.
		_ = os.Remove(r.spool.Name())
		r.spooled = bufio.NewWriterSize(r.spool, chunkSize)
	}
	return nil
}

func (r *reply) print(message pgproto3.BackendMessage) (err error) {
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		columns := make([]column, len(m.Fields))
		for i, f := range m.Fields {
			columns[i] = column{string(f.Name), f.DataTypeOID}
		}
		r.rows = r.s.newPrinter(r.style, heading{columns: columns})
	case *pgproto3.DataRow:
		if r.s.canceller.interrupted.Load() {
			return errInterrupted
		}
		return r.rows.row(m.Values)
	case *pgproto3.CopyOutResponse:
		if r.copy = r.s.out; r.copyOut.path != "" && r.download == nil {
			r.download, err = r.s.startDownload(r.copyOut)
			r.copy = r.download
		}
	case *pgproto3.CopyData:
		if r.s.canceller.interrupted.Load() {
			return errInterrupted
		}
		_, err = r.copy.Write(m.Data)
	case *pgproto3.CommandComplete:
		return r.complete(string(m.CommandTag))
	}
	return err
}

func (r *reply) complete(tag string) (err error) {
	showTag := true
	switch {
	case r.rows != nil:
		verb, _, _ := strings.Cut(tag, " ")
		showTag = slices.Contains([]string{"INSERT", "UPDATE", "DELETE", "MERGE"}, verb)
		err, r.rows = r.rows.end(), nil
	case r.copy != nil:
		if showTag = r.copy != r.s.stdout; r.copy == r.download {
			err = r.download.keep()
		}
		r.copy = nil
	}
	if showTag && err == nil {
		r.s.say("%s", tag)
	}
	return err
}

// finish is called after the last message, even if the statement failed.
func (r *reply) finish(ctx context.Context) error {
	if r.spool != nil {
		defer os.Remove(r.spool.Name())
		defer r.spool.Close()
		if r.err == nil {
			r.err = r.replay(ctx)
		}
	}
	if r.rows != nil {
		r.rows.abandon()
	}
	if r.download != nil {
		r.download.close()
	}
	return r.err
}

func (r *reply) replay(ctx context.Context) error {
	if !r.s.conn.IsClosed() && r.s.conn.TxStatus() != failedBlock {
		if err := r.s.learnTypes(ctx, r.newTypes); err != nil {
			return err
		}
	}
	end, _ := (&pgproto3.ReadyForQuery{TxStatus: idle}).Encode(nil)
	_, _ = r.spooled.Write(end)
	if err := r.spooled.Flush(); err != nil {
		return err
	}
	if _, err := r.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	for messages := pgproto3.NewFrontend(r.spool, io.Discard); ; {
		m, err := messages.Receive()
		if _, last := m.(*pgproto3.ReadyForQuery); last || err != nil {
			return err
		}
		if err := r.print(m); err != nil {
			return err
		}
	}
}
