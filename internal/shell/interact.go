package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// interact runs what the user types until they leave, or the database is gone.
func (s *shell) interact(ctx context.Context) error {
	s.script = &script{line: 1, read: s.readLine}
	s.say("%s\nType \\? for help, and \\q to leave.\n", s.Banner)
	s.editor.loadHistory(s.Stderr)
	defer s.editor.endEntry()
	for {
		next, err := s.script.next()
		if err == nil {
			err = s.runItem(ctx, next)
		} else if errors.Is(err, errLineCleared) {
			s.script.discard()
			continue
		} else {
			return err
		}
		if errors.Is(err, errQuit) || ctx.Err() != nil {
			return err
		}
		if s.canceller.interrupted.Swap(false) {
			// What was typed or pasted ahead is not wanted either.
			s.script.discard()
			s.editor.discardInput()
		}
		Report(s.Stderr, err)
		if s.conn.IsClosed() {
			if err := s.connect(ctx, s.Config); err != nil {
				return err
			}
			s.script.discard()
			s.editor.discardInput()
			fmt.Fprintln(s.Stderr, "Connected again, to a new session. Any open transaction was lost.")
		}
	}
}

// readLine is the input of an interactive session.
func (s *shell) readLine() (string, error) {
	if s.script.inData {
		return s.readData()
	}
	if err := s.flush(); err != nil {
		return "", err
	}
	open := s.script.split.Open()
	if open == '=' {
		s.editor.endEntry()
	}
	line, err := s.editor.prompt(s.prompt(open), s.script.pending)
	s.canceller.interrupted.Store(false)
	if errors.Is(err, io.EOF) {
		fmt.Fprintln(s.Stdout)
		return "", errQuit
	}
	if err != nil {
		return "", err
	}
	s.editor.addToEntry(line)
	if open == '=' {
		// What users of other shells try first.
		switch word := strings.ToLower(strings.Trim(line, spaces+";")); {
		case word == "quit", word == "exit", word == ".quit", word == ".exit":
			return "", errQuit
		case word == "help", strings.HasPrefix(word, "."):
			line = `\?`
		}
	}
	return line + "\n", nil
}

func (s *shell) readData() (string, error) {
	line, err := s.editor.promptData()
	switch {
	case errors.Is(err, io.EOF):
		fmt.Fprintln(s.Stdout)
		line = endOfData
	case err != nil:
		s.canceller.interrupted.Store(true)
		return "", err
	}
	return line + "\n", nil
}

// prompt is psql's: the database, what is open, the state of the transaction, and
// whether the user is a superuser.
func (s *shell) prompt(open byte) string {
	state, end := "", "> "
	switch s.conn.TxStatus() {
	case inBlock:
		state = "*"
	case failedBlock:
		state = "!"
	}
	if s.conn.ParameterStatus("is_superuser") == "on" {
		end = "# "
	}
	name := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.C, r) {
			return '?'
		}
		return r
	}, s.database())
	return name + string(open) + state + end
}

// edit puts the statement that comes back from the user's editor in their input.
func (s *shell) edit(context.Context, *call) error {
	if s.editor == nil || s.depth > 0 {
		return errors.New(`\e works only at a prompt`)
	}
	before := s.currentStatement().sql
	after, err := s.editor.runExternal(before)
	// Ctrl-C in the other program reaches this one too.
	s.canceller.interrupted.Store(false)
	if after = strings.TrimRight(after, spaces); err != nil || after == "" || after == strings.TrimRight(before, spaces) {
		// Leaving the editor must not repeat a statement, nor lose an unfinished one.
		if before != s.last {
			s.script.replace(before + s.script.pending)
		}
		return err
	}
	fmt.Fprintln(s.stdout, after)
	s.editor.endEntry()
	s.editor.addToEntry(after)
	s.script.replace(after + s.script.pending)
	return s.flush()
}
