// Package shell is "barge sql": a client of the PostgreSQL protocol that runs
// scripts, and on a terminal is an interactive shell. It knows nothing of the
// engine, so an embedded database and a server behave alike.
//
// One goroutine reads the input and owns the connection and the output. Another
// sends the data of a COPY, and reads the input only while the first waits for
// that statement. The caller's watches for signals, and touches only the progress bar,
// the file of \copy and the canceller, whose lock is the only one of the shell's that
// is held across a call.
//
// Text from the database reaches a terminal only through [harmless]. Names that
// the user types reach the database only as parameters.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"

	"github.com/barge/barge/internal/progress"
	"github.com/barge/barge/internal/safefile"
)

// Source is SQL or backslash commands, or else the path of a script.
type Source struct {
	Text   string
	IsFile bool
}

// StandardInput is the path that stands for it.
const StandardInput = "-"

const standardInputName = "<stdin>"

// Options say what [Run] does.
type Options struct {
	Config *pgconn.Config
	// Sources are run in order. Without any, standard input is.
	Sources []Source
	Style   Style
	// Quiet leaves out command tags and confirmations.
	Quiet bool
	// Banner greets the user of a terminal.
	Banner         string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

type shell struct {
	Options
	conn      *pgconn.PgConn
	canceller canceller
	types     jsonTypes
	// stdout takes messages. Results go to out, which is stdout until \o.
	stdout, out *output
	// editor is set in an interactive session.
	editor *editor
	// script is what is being read, and depth the number of scripts around it.
	script *script
	depth  int
	// running is the statement that notices belong to.
	running request
	// bar is the latest progress bar, and is never nil.
	bar atomic.Pointer[progress.Bar]
	// unfinished is the latest file of \copy.
	unfinished atomic.Pointer[safefile.File]
	// last is the statement that \g repeats.
	last              string
	timing, keepGoing bool
	// failed is set once an error in a script has been shown and passed over.
	failed bool
}

func newShell(o Options) *shell {
	s := &shell{Options: o, stdout: newOutput(o.Stdout), types: jsonTypes{}}
	s.out = s.stdout
	s.bar.Store(new(progress.Bar))
	return s
}

// Run connects and runs the sources. [Report] shows its error.
func Run(ctx context.Context, o Options) error {
	s := newShell(o)
	defer s.stopProgress()
	defer s.abandonDownload()
	interrupts := make(chan os.Signal, 1)
	defer keepTerminal(o.Stdin)()
	if _, ok := terminal(o.Stdin); ok {
		if len(o.Sources) == 0 && s.stdout.isTerminal {
			var err error
			if s.editor, err = newEditor(s.complete); err != nil {
				return err
			}
			defer s.editor.close()
			// Ctrl-C is taken from whoever would end ctx for it.
			signal.Ignore(os.Interrupt)
			signal.Notify(interrupts, os.Interrupt)
			defer signal.Stop(interrupts)
		}
	}
	done := make(chan error, 1)
	go func() { done <- s.run(ctx) }()
	for {
		select {
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				return errInterrupted
			}
			return err
		case <-interrupts:
			s.canceller.interrupt()
		case <-ctx.Done():
			// Nothing is waited for, since a read of the input cannot be ended.
			s.canceller.interrupt()
			return errInterrupted
		}
	}
}

func (s *shell) run(ctx context.Context) (err error) {
	if err := s.connect(ctx, s.Config); err != nil {
		return err
	}
	defer func() {
		if err == nil && s.failed {
			err = errShown
		}
		if closeErr := s.redirect(s.stdout); err == nil {
			err = closeErr
		}
		_ = s.conn.Close(ctx)
	}()
	switch {
	case s.editor != nil:
		err = s.interact(ctx)
	case len(s.Sources) == 0:
		err = s.runFile(ctx, StandardInput)
	}
	for _, source := range s.Sources {
		if err = s.passOver(s.runSource(ctx, source)); err != nil {
			break
		}
	}
	if err != nil && !errors.Is(err, errQuit) {
		return err
	}
	s.warnOfRollback("the input ended")
	return nil
}

func (s *shell) warnOfRollback(event string) {
	if !s.conn.IsClosed() && s.conn.TxStatus() != idle {
		fmt.Fprintf(s.Stderr, "WARNING:  %s inside a transaction block, which is rolled back\n", event)
	}
}

func (s *shell) runSource(ctx context.Context, source Source) error {
	switch {
	case source.IsFile:
		return s.runFile(ctx, source.Text)
	case strings.HasPrefix(strings.TrimSpace(source.Text), `\`):
		commands := newScript("", strings.NewReader(source.Text))
		commands.data = s.Stdin
		return s.runScript(ctx, commands)
	}
	return s.execute(ctx, request{sql: source.Text, copyIn: copyAll(s.Stdin)})
}

func (s *shell) runFile(ctx context.Context, path string) error {
	if path == StandardInput {
		return s.runScript(ctx, newScript(standardInputName, s.Stdin))
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return s.runScript(ctx, newScript(path, f))
}

func (s *shell) runScript(ctx context.Context, sc *script) error {
	const maxDepth = 64
	if s.depth == maxDepth {
		return fmt.Errorf("scripts include each other more than %d deep", maxDepth)
	}
	outer := s.script
	s.script, s.depth = sc, s.depth+1
	defer func() { s.script, s.depth = outer, s.depth-1 }()
	for {
		next, err := sc.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("could not read %s: %w", sc.name, err)
		}
		if err := s.passOver(s.runItem(ctx, next)); err != nil {
			return err
		}
	}
}

// passOver shows and drops an error that a script may go on after.
func (s *shell) passOver(err error) error {
	if !s.keepGoing || err == nil || errors.Is(err, errQuit) || statusOf(err) != StatusFailed || s.canceller.interrupted.Load() {
		return err
	}
	Report(s.Stderr, err)
	s.failed = s.editor == nil
	return nil
}

func (s *shell) runItem(ctx context.Context, it item) error {
	if it.command == nil {
		return s.runStatement(ctx, request{sql: it.sql, place: it.place})
	}
	err := s.runCommand(ctx, it.command)
	if flushErr := s.flush(); err == nil {
		err = flushErr
	}
	return it.place.locate(err)
}

// runStatement runs a statement of the current script, which has its COPY data.
func (s *shell) runStatement(ctx context.Context, r request) error {
	s.last = r.sql
	r.copyIn = s.script.copyData
	copies := s.script.copies
	err := s.execute(ctx, r)
	if err != nil && s.script.copies == copies && s.script.name != "" && readsStandardInput(r.sql) {
		// The data of a COPY that was refused must not be taken for SQL.
		s.script.beginData()
	}
	return err
}

// talkative reports whether standard output is for people, and so takes more
// than results.
func (s *shell) talkative() bool {
	return s.editor != nil || s.Style.Format == Aligned || s.Style.Format == Unaligned
}

// say prints a command tag or a confirmation.
func (s *shell) say(format string, args ...any) {
	if !s.Quiet && s.talkative() {
		fmt.Fprintf(s.stdout, format+"\n", args...)
	}
}

// aside returns where to print what was asked for but is no result.
func (s *shell) aside() io.Writer {
	if s.talkative() {
		return s.stdout
	}
	return s.Stderr
}

func (s *shell) flush() error {
	if err := s.out.flush(); err != nil {
		return err
	}
	return s.stdout.flush()
}

// redirect sends results to out from now on.
func (s *shell) redirect(out *output) error {
	old := s.out
	s.out = out
	return old.close()
}

// keepTerminal returns a function that puts a terminal back as it is now. A signal may end
// the program at a prompt, while the terminal does not echo.
func keepTerminal(stream any) (restore func()) {
	if fd, ok := terminal(stream); ok {
		if state, err := term.GetState(fd); err == nil {
			return func() { _ = term.Restore(fd, state) }
		}
	}
	return func() {}
}

// terminal returns the descriptor of a stream that is a terminal.
func terminal(stream any) (fd int, ok bool) {
	f, ok := stream.(*os.File)
	if !ok || f == nil {
		return 0, false
	}
	fd = int(f.Fd())
	return fd, term.IsTerminal(fd)
}
