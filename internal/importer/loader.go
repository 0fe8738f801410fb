package importer

import (
	"context"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// loader loads one file into one table, inside the transaction of the import.
type loader struct {
	conn *pgconn.PgConn
	// table is quoted, and created says that this transaction has made it.
	table   string
	created bool
	// rows counts what has been loaded.
	rows int64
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
}

// copy runs the statement and counts its rows. An error names the file and its line.
func (l *loader) copy(ctx context.Context, c copyIn) error {
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(c.write(w)) }()
	tag, err := l.conn.CopyFrom(ctx, r, "COPY "+l.table+" FROM STDIN ("+c.options+")")
	l.rows += tag.RowsAffected()
	return err
}

func (l *loader) exec(ctx context.Context, sql string) error {
	return l.conn.Exec(ctx, sql).Close()
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
