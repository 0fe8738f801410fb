package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/pgerr"
)

// statementError is an error or a notice with the SQL that caused it.
type statementError struct {
	*pgconn.PgError
	sql string
	// file is set for a script, in which sql begins on firstLine.
	file      string
	firstLine int
}

func printError(w io.Writer, err error) {
	if e, ok := errors.AsType[*statementError](err); ok {
		e.print(w)
	} else if e, ok := errors.AsType[*pgerr.Error](err); ok {
		fmt.Fprintf(w, "barge: %v\n", err)
		printFields(w, e.Detail, e.Hint, e.Where)
	} else {
		fmt.Fprintf(w, "barge: %v\n", err)
	}
}

func (e *statementError) print(w io.Writer) {
	// Without a position, the error is placed where the statement ends.
	text := []rune(strings.TrimRight(e.sql, " \t\r\n"))
	at := len(text)
	if e.Position > 0 {
		at = min(int(e.Position)-1, at)
	}
	before := string(text[:at])
	line := max(e.firstLine, 1) + strings.Count(before, "\n")
	if e.file != "" {
		fmt.Fprintf(w, "%s:%d: ", e.file, line)
	}
	if e.Code == string(pgerr.SuccessfulCompletion) {
		fmt.Fprintf(w, "%s:  %s\n", e.Severity, e.Message)
	} else {
		fmt.Fprintf(w, "%s:  %s (SQLSTATE %s)\n", e.Severity, e.Message, e.Code)
	}
	if e.Position > 0 {
		after, _, _ := strings.Cut(string(text[at:]), "\n")
		printPosition(w, line, before[strings.LastIndexByte(before, '\n')+1:], after)
	}
	printFields(w, e.Detail, e.Hint, e.Where)
}

// printPosition shows a line of SQL, shortened, with a mark between its two parts.
func printPosition(w io.Writer, line int, before, after string) {
	const reach = 60
	if r := []rune(before); len(r) > reach {
		before = "..." + string(r[len(r)-reach:])
	}
	if r := []rune(after); len(r) > reach {
		after = string(r[:reach]) + "..."
	}
	before = fmt.Sprintf("LINE %d: %s", line, strings.ReplaceAll(before, "\t", " "))
	fmt.Fprintf(w, "%s%s\n%*s^\n", before, strings.TrimRight(after, "\r"), displayWidth(before), "")
}

func printFields(w io.Writer, detail, hint, where string) {
	for _, f := range [...]struct{ label, text string }{{"DETAIL", detail}, {"HINT", hint}, {"CONTEXT", where}} {
		if f.text != "" {
			fmt.Fprintf(w, "%s:  %s\n", f.label, f.text)
		}
	}
}
