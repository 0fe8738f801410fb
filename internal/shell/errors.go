package shell

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/pgerr"
)

// Status is an exit status of the program.
type Status int

// The last two are what a Unix shell reports for SIGINT and SIGPIPE.
const (
	StatusOK          Status = 0
	StatusFailed      Status = 1
	StatusUsage       Status = 2
	StatusNoDatabase  Status = 3
	StatusInterrupted Status = 130
	StatusClosedPipe  Status = 141
)

var (
	errInterrupted = WithStatus(StatusInterrupted, errors.New("interrupted"))
	errQuit        = errors.New("quit")
	// errShown stands for errors that have been printed already.
	errShown = errors.New("a statement failed")
)

type statusError struct {
	error
	status Status
}

func (e *statusError) Unwrap() error { return e.error }

// WithStatus gives an error the status that the program exits with. A nil error
// stays nil.
func WithStatus(status Status, err error) error {
	if err == nil {
		return nil
	}
	return &statusError{err, status}
}

func statusOf(err error) Status {
	const windowsNoReader = syscall.Errno(232)
	e, hasStatus := errors.AsType[*statusError](err)
	switch {
	case err == nil:
		return StatusOK
	case hasStatus:
		return e.status
	case errors.Is(err, syscall.EPIPE), runtime.GOOS == "windows" && errors.Is(err, windowsNoReader):
		return StatusClosedPipe
	}
	return StatusFailed
}

// place is a line of a script. The zero place is none.
type place struct {
	file string
	line int
}

// placedError is an error of the shell's own, in a script.
type placedError struct {
	error
	place place
}

func (e *placedError) Unwrap() error { return e.error }

// locate gives an error a place, unless it has one in an included script.
func (p place) locate(err error) error {
	if _, placed := errors.AsType[*placedError](err); placed || err == nil || p.file == "" {
		return err
	}
	if e, ok := errors.AsType[*serverError](err); ok {
		if e.place.file == "" {
			e.place = p
		}
		return err
	}
	return &placedError{err, p}
}

// serverError is an error or a notice, with the user's SQL that caused it and the
// place where that begins.
type serverError struct {
	*pgconn.PgError
	sql   string
	place place
}

// Report prints an error, unless there is nothing to say of it, and returns the
// status to exit with.
func Report(w io.Writer, err error) Status {
	status := statusOf(err)
	if err == nil || status == StatusClosedPipe || errors.Is(err, errShown) {
		return status
	}
	var b strings.Builder
	if e, ok := errors.AsType[*serverError](err); ok {
		e.print(&b)
	} else {
		prefix := "barge"
		if e, ok := errors.AsType[*placedError](err); ok {
			prefix = fmt.Sprintf("%s:%d", e.place.file, e.place.line)
		}
		fmt.Fprintf(&b, "%s: %v\n", prefix, err)
		if e, ok := errors.AsType[*pgerr.Error](err); ok {
			printField(&b, "DETAIL", e.Detail)
			printField(&b, "HINT", e.Hint)
			printField(&b, "CONTEXT", e.Where)
		}
	}
	_, _ = io.WriteString(w, harmless(b.String()))
	return status
}

func (e *serverError) print(w io.Writer) {
	// Without a position, the error is placed where the statement ends.
	before, after := cutAt(e.sql, e.Position)
	line := max(e.place.line, 1) + strings.Count(before, "\n")
	if e.place.file != "" {
		fmt.Fprintf(w, "%s:%d: ", e.place.file, line)
	}
	if e.Code == string(pgerr.SuccessfulCompletion) {
		fmt.Fprintf(w, "%s:  %s\n", e.Severity, e.Message)
	} else {
		fmt.Fprintf(w, "%s:  %s (SQLSTATE %s)\n", e.Severity, e.Message, e.Code)
	}
	if e.Position > 0 && e.sql != "" {
		printPosition(w, line, before, after)
	} else if e.InternalPosition > 0 && e.InternalQuery != "" {
		before, after = cutAt(e.InternalQuery, e.InternalPosition)
		printPosition(w, 1+strings.Count(before, "\n"), before, after)
	}
	printField(w, "DETAIL", e.Detail)
	printField(w, "HINT", e.Hint)
	printField(w, "QUERY", e.InternalQuery)
	printField(w, "CONTEXT", e.Where)
}

// cutAt splits SQL before a character, counted from one, or else at its end.
func cutAt(sql string, position int32) (before, after string) {
	sql = strings.TrimRight(sql, spaces)
	for offset := range sql {
		if position--; position == 0 {
			return sql[:offset], sql[offset:]
		}
	}
	return sql, ""
}

// printPosition shows the line where two texts meet, shortened, and marks the spot.
func printPosition(w io.Writer, line int, before, after string) {
	const reach = 60
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after = strings.TrimRight(after[:lineLength(after)], "\r\n")
	if r := []rune(before); len(r) > reach {
		before = "..." + string(r[len(r)-reach:])
	}
	if r := []rune(after); len(r) > reach {
		after = string(r[:reach]) + "..."
	}
	before = harmless(fmt.Sprintf("LINE %d: %s", line, strings.ReplaceAll(before, "\t", " ")))
	fmt.Fprintf(w, "%s%s\n%*s^\n", before, after, displayWidth(before), "")
}

func printField(w io.Writer, label, text string) {
	if text != "" {
		fmt.Fprintf(w, "%s:  %s\n", label, text)
	}
}
