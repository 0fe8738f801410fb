// Package exporter is "barge export": a client that writes a table or a query to a file.
//
// The server prints the rows, with COPY TO STDOUT. Compressing text and escaping formulas
// happen here, so that CSV can be exported from PostgreSQL too. Names reach the server
// quoted, and a query only once the server has found it to be one whole statement.
package exporter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/progress"
	"github.com/barge/barge/internal/safefile"
	"github.com/barge/barge/internal/shell"
	"github.com/barge/barge/pgerr"
)

// Run carries out the job. [shell.Report] shows its error.
func (j *Job) Run(ctx context.Context, o shell.Options) error {
	return shell.Connect(ctx, "barge export", o, func(c *shell.Client) error {
		e := &export{Job: j, client: c, ctx: ctx, stdout: o.Stdout, stderr: o.Stderr, bar: new(progress.Bar)}
		// What a query deletes must stay until the file that has it is safe.
		if err := e.exec("BEGIN"); err != nil {
			return err
		}
		if err := e.run(); err != nil {
			return err
		}
		return e.exec("COMMIT")
	})
}

// export is one run of a job.
type export struct {
	*Job
	client         *shell.Client
	ctx            context.Context
	stdout, stderr io.Writer
	bar            *progress.Bar
}

// lasting is the context for the connection, which the end of ctx would close.
func (e *export) lasting() context.Context { return context.WithoutCancel(e.ctx) }

func (e *export) exec(sql string) error {
	return e.client.Failure(e.client.Conn.Exec(e.lasting(), sql).Close(), "")
}

func (e *export) run() error {
	src, err := e.source()
	if err != nil {
		return err
	}
	if e.file == "" {
		_, err := e.write(src, e.stdout, isTerminal(e.stdout))
		return err
	}
	file, err := safefile.Create(e.file, 0o666)
	if err != nil {
		return err
	}
	defer file.Discard()
	rows, err := e.write(src, file, isTerminal(file.InPlace()))
	if err == nil {
		err = file.Keep()
	}
	if e.bar.Stop(); err == nil && !e.bar.Silent() {
		noun := "rows"
		if rows == 1 {
			noun = "row"
		}
		fmt.Fprintf(shell.Harmless(e.stderr), "Exported %s %s to %s\n", progress.Count(rows), noun, e.file)
	}
	return err
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && f != nil && term.IsTerminal(int(f.Fd()))
}

func (e *export) write(src source, out io.Writer, toTerminal bool) (rows int64, err error) {
	compression := e.compression
	if toTerminal && (e.kind == format.Parquet || compression != format.Uncompressed) {
		return 0, shell.WithStatus(shell.StatusUsage, errors.New("binary data is not written to a terminal: name a file, or redirect the output"))
	}
	if e.kind == format.Parquet {
		compression = format.Uncompressed
	}
	packed, err := format.Compress(out, compression, runtime.GOMAXPROCS(0))
	if err != nil {
		return 0, err
	}
	defer packed.Abort()
	if out = packed; toTerminal {
		out = shell.Harmless(packed)
	} else if !e.quiet {
		e.bar = e.client.Progress(e.label(), 0)
	}
	r := &receiver{ctx: e.ctx, out: out, bar: e.bar, byRow: e.kind != format.Parquet}
	if r.byRow {
		e.bar.ExpectRows(src.estimate)
	}
	if e.bom {
		if _, err := io.WriteString(r.out, "\uFEFF"); err != nil {
			return 0, err
		}
	}
	if e.escapeFormulas {
		r.out = newFormulaEscaper(r.out, src.fields, e.delimiter, e.null, e.header)
	}
	if rows, err = e.copy(src, r); err != nil {
		return 0, err
	}
	return rows, errors.Join(packed.Finish(), e.ctx.Err())
}

func (e *export) copy(src source, r *receiver) (rows int64, err error) {
	if err := e.ctx.Err(); err != nil {
		return 0, err
	}
	// The line end closes a comment within the query.
	tag, err := e.client.Conn.CopyTo(e.lasting(), r, "COPY ("+src.query+"\n) TO STDOUT ("+e.copyOptions()+")")
	if r.err != nil {
		return 0, r.err
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == string(pgerr.InvalidParameterValue) &&
		strings.HasPrefix(refusal.Message, "COPY format") {
		refusal.Hint = "Only CSV and TSV can be exported from a server that is not Barge."
	}
	return tag.RowsAffected(), e.client.Failure(err, "")
}

// receiver takes the messages of a COPY, each of which is a row unless the format is Parquet.
type receiver struct {
	ctx   context.Context
	out   io.Writer
	bar   *progress.Bar
	byRow bool
	// err tells a failure of the output from one of the connection.
	err error
}

func (r *receiver) Write(p []byte) (n int, _ error) {
	if r.err = r.ctx.Err(); r.err != nil {
		return 0, r.err
	}
	if r.bar.Add(int64(len(p))); r.byRow {
		r.bar.AddRows(1)
	}
	n, r.err = r.out.Write(p)
	return n, r.err
}
