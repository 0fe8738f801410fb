package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// loader loads one file into one table, inside the transaction of the import.
type loader struct {
	conn *pgconn.PgConn
	// table is quoted, and created says that this transaction has made it.
	table   string
	created bool
	src     *source
	// rejectTable is quoted, or empty.
	rejectTable string
	// rows counts what has been loaded, and rejected what has not.
	rows, rejected int64
}

// copyIn is one COPY FROM STDIN.
type copyIn struct {
	// columns are not quoted. If there are none, the statement lists none.
	columns []string
	// options is the text between the parentheses. REJECT_TABLE is added to it.
	options string
	// write produces the data, on a goroutine of its own.
	write func(w io.Writer) error
	// line turns a line that the server reports into that of the file, if they can differ.
	line func(sent int64) int64
	// origin takes the place of line where rows are rewritten. It is called with rising lines.
	origin func(sent int64) (origin, error)
}

// origin is a row as the file has it.
type origin struct {
	line int64
	raw  []byte
	// fault is set if the importer has refused the row itself, and column if for one value.
	column string
	fault  error
}

func (c *copyIn) find(sent int64) (origin, error) {
	switch {
	case c.origin != nil:
		return c.origin(sent)
	case c.line != nil:
		return origin{line: c.line(sent)}, nil
	}
	return origin{line: sent}, nil
}

// copy runs the statement and counts its rows. An error names the file and its line.
func (l *loader) copy(ctx context.Context, c copyIn) error {
	sql := "COPY " + l.table
	if len(c.columns) > 0 {
		sql += " " + nameList(c.columns)
	}
	sql += " FROM STDIN (" + c.options
	if l.rejectTable != "" {
		return l.copyRejecting(ctx, sql, c)
	}
	return l.copyRows(ctx, sql+")", c)
}

func (l *loader) copyRows(ctx context.Context, sql string, c copyIn) error {
	rows, err := l.stream(ctx, sql, c.write)
	l.rows += rows
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		e.Where = l.place(e.Where, &c)
	}
	return err
}

// stream returns the server's error if it has one of its own, since that is of an earlier row.
func (l *loader) stream(ctx context.Context, sql string, write func(io.Writer) error) (int64, error) {
	r, w := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := work.Protect(func() error { return write(w) })
		w.CloseWithError(err)
		written <- err
	}()
	tag, err := l.conn.CopyFrom(context.WithoutCancel(ctx), r, sql)
	_ = r.Close()
	writeErr := <-written
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == string(pgerr.QueryCanceled) && writeErr != nil && !errors.Is(writeErr, io.ErrClosedPipe) {
		return 0, writeErr
	}
	return tag.RowsAffected(), err
}

var copyContext = regexp.MustCompile(`(?ms)^COPY .*?, (line|row) (\d+)(, column .*)?.*`)

// place turns the context of an error into a place in the file.
func (l *loader) place(where string, c *copyIn) string {
	m := copyContext.FindStringSubmatchIndex(where)
	if m == nil {
		return l.src.name
	}
	sent, _ := strconv.ParseInt(where[m[4]:m[5]], 10, 64)
	row, err := c.find(sent)
	if err != nil {
		return l.src.name
	}
	return fmt.Sprintf("%s%s, %s %d%s", where[:m[0]], l.src.name, where[m[2]:m[3]], row.line, copyContext.ExpandString(nil, "$3", where, m))
}

func (l *loader) exec(ctx context.Context, sql string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.conn.Exec(context.WithoutCancel(ctx), sql).Close()
}

func (l *loader) query(ctx context.Context, sql string, args ...[]byte) ([][][]byte, error) {
	result := l.conn.ExecParams(context.WithoutCancel(ctx), sql, args, nil, nil, nil).Read()
	return result.Rows, result.Err
}
