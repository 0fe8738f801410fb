package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/spf13/cobra"

	"github.com/barge/barge"
)

// source is the text of a -c, or the path of a -f.
type source struct {
	text   string
	isFile bool
}

// standardInput is the path that stands for it.
const standardInput = "-"

func sqlCommand() *cobra.Command {
	var d database
	var sources []source
	var csv bool
	cmd := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL on a database without a server",
		Long: "Run SQL from -c and -f, in the order given, or else from standard input, and stop at the first error.\n" +
			"As in psql, the statements of one -c form one transaction. COPY FROM STDIN reads standard input\n" +
			`after -c, and in a script the lines that follow it, up to "\.".`,
		Example: "  barge sql -c 'SELECT 1 + 1'\n  barge sql -D data -f pipeline.sql\n" +
			"  barge sql -D data -c 'COPY sales FROM STDIN (FORMAT csv, HEADER)' < sales.csv",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c := &client{stdin: cmd.InOrStdin(), stdout: bufio.NewWriterSize(cmd.OutOrStdout(), chunkSize), stderr: cmd.ErrOrStderr()}
			if c.results = (&alignedResults{w: c.stdout}); csv {
				c.results = csvResults{c.stdout}
			}
			return d.use(c.stderr, slog.LevelWarn, func(db *barge.DB) error { return c.runUntilDone(cmd.Context(), db, sources) })
		},
	}
	add := func(isFile bool) func(string) error {
		return func(text string) error {
			sources = append(sources, source{text, isFile})
			return nil
		}
	}
	cmd.Flags().StringVarP(&d.dir, "data", "D", "", "keep the database in `DIR` (default: in memory)")
	cmd.Flags().FuncP("command", "c", "run `SQL`; may be repeated", add(false))
	cmd.Flags().FuncP("file", "f", "run the statements in `FILE`; may be repeated", add(true))
	cmd.Flags().BoolVar(&csv, "csv", false, "print results as CSV with a header, and nothing else")
	cmd.Flags().StringArrayVar(&d.settings, "set", nil, "give a setting a value, as `name=value`; may be repeated")
	d.addProfileFlag(cmd)
	return cmd
}

// client speaks the protocol itself, because only the server's reply tells
// whether a statement is a COPY.
type client struct {
	frontend *pgproto3.Frontend
	stdin    io.Reader
	stdout   *bufio.Writer
	stderr   io.Writer
	results  results
	// inBlock is set while a transaction block is open.
	inBlock bool
}

// runUntilDone does not wait for the sources once ctx ends, since a read of
// standard input cannot be interrupted. Closing db ends the running statement.
func (c *client) runUntilDone(ctx context.Context, db *barge.DB, sources []source) error {
	conn, err := db.Connect(ctx)
	if err != nil {
		return err
	}
	raw, err := conn.PgConn().Hijack()
	if err != nil {
		return err
	}
	defer raw.Conn.Close()
	c.frontend = raw.Frontend
	done := make(chan error, 1)
	go func() { done <- c.run(sources) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return errors.New("interrupted")
	}
}

func (c *client) run(sources []source) error {
	if len(sources) == 0 {
		sources = []source{{standardInput, true}}
	}
	for _, s := range sources {
		var err error
		switch {
		case !s.isFile:
			err = c.query(s.text, func(w io.Writer) error {
				_, err := io.Copy(w, c.stdin)
				return err
			})
		case s.text == standardInput:
			err = c.runScript("<stdin>", c.stdin)
		default:
			err = c.runFile(s.text)
		}
		if err != nil {
			return err
		}
	}
	if c.inBlock {
		fmt.Fprintln(c.stderr, "WARNING:  the input ended inside a transaction block, which is rolled back")
	}
	return nil
}

func (c *client) runFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return c.runScript(path, f)
}

func (c *client) runScript(name string, r io.Reader) error {
	s := &script{r: r, line: 1}
	for {
		sql, line, err := s.statement()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("could not read %s: %w", name, err)
		}
		if err := c.query(sql, s.copyData); err != nil {
			if e, ok := errors.AsType[*statementError](err); ok {
				e.file, e.firstLine = name, line
			}
			return err
		}
	}
}

// query runs a string of statements and prints what they return. copyData
// supplies the data of COPY FROM STDIN.
func (c *client) query(sql string, copyData func(io.Writer) error) (err error) {
	defer func() { err = errors.Join(err, c.stdout.Flush()) }()
	if err := c.send(&pgproto3.Query{String: sql}); err != nil {
		return err
	}
	for copiedOut := false; err == nil; {
		var message pgproto3.BackendMessage
		if message, err = c.frontend.Receive(); err != nil {
			return err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			c.results.begin(m.Fields)
		case *pgproto3.DataRow:
			err = c.results.row(m.Values)
		case *pgproto3.CommandComplete:
			if !copiedOut {
				c.results.end(string(m.CommandTag))
			}
			copiedOut = false
		case *pgproto3.CopyInResponse:
			err = c.copyIn(copyData)
		case *pgproto3.CopyOutResponse:
			copiedOut = true
		case *pgproto3.CopyData:
			_, err = c.stdout.Write(m.Data)
		case *pgproto3.NoticeResponse:
			// As psql does, show the context of errors only.
			m.Where, err = "", c.stdout.Flush()
			printError(c.stderr, &statementError{PgError: pgconn.ErrorResponseToPgError((*pgproto3.ErrorResponse)(m)), sql: sql})
		case *pgproto3.ErrorResponse:
			return &statementError{PgError: pgconn.ErrorResponseToPgError(m), sql: sql}
		case *pgproto3.ReadyForQuery:
			c.inBlock = m.TxStatus != 'I'
			return nil
		}
	}
	return err
}

func (c *client) send(m pgproto3.FrontendMessage) error {
	c.frontend.Send(m)
	return c.frontend.Flush()
}

func (c *client) copyIn(copyData func(io.Writer) error) error {
	w := bufio.NewWriterSize(copyWriter{c.frontend}, chunkSize)
	if err := errors.Join(copyData(w), w.Flush()); err != nil {
		return c.send(&pgproto3.CopyFail{Message: err.Error()})
	}
	return c.send(&pgproto3.CopyDone{})
}

type copyWriter struct{ frontend *pgproto3.Frontend }

func (w copyWriter) Write(p []byte) (int, error) {
	w.frontend.Send(&pgproto3.CopyData{Data: p})
	if err := w.frontend.Flush(); err != nil {
		return 0, err
	}
	return len(p), nil
}
