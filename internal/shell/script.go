package shell

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/barge/barge/internal/sql/parse"
)

// chunkSize is how much is read or written at a time.
const chunkSize = 64 << 10

const (
	spaces    = " \t\r\n\f\v"
	endOfData = `\.`
)

// script cuts an input of any length into statements, commands and the COPY data
// between them. It never waits for a line that the next item does not need.
type script struct {
	// name is empty unless the input is a file or standard input.
	name string
	// read returns whole lines, and with io.EOF whatever is left.
	read func() (string, error)
	// data replaces the script's own lines as the data of COPY.
	data io.Reader
	// key is set between \restrict and \unrestrict.
	key string

	// pending has been read but not used, and begins on the given line. It is
	// the end of store.
	pending string
	store   strings.Builder
	line    int
	ended   bool
	split   parse.Splitter
	// unfinished is the length of the statement that the last command was in.
	unfinished int

	// inData is set while the next lines are COPY data. afterCopy is what
	// followed the statement on its line, and is still SQL.
	inData    bool
	afterCopy string
	// copies counts the statements that have asked for data.
	copies int
}

// item is a statement or a command.
type item struct {
	sql     string
	command *call
	place   place
}

func newScript(name string, r io.Reader) *script {
	in, started := bufio.NewReaderSize(r, chunkSize), false
	return &script{name: name, line: 1, read: func() (string, error) {
		first, err := in.ReadString('\n')
		if !started {
			const byteOrderMark = "\uFEFF"
			first, started = strings.TrimPrefix(first, byteOrderMark), true
		}
		more, _ := in.Peek(in.Buffered())
		more = more[:bytes.LastIndexByte(more, '\n')+1]
		_, _ = in.Discard(len(more))
		return first + string(more), err
	}}
}

func (s *script) fill() error {
	lines, err := s.read()
	if s.store.Len() != len(s.pending) {
		s.replace(s.pending)
	}
	s.store.WriteString(lines)
	s.pending = s.store.String()
	if s.ended = errors.Is(err, io.EOF); s.ended {
		return nil
	}
	return err
}

func (s *script) replace(pending string) {
	s.store.Reset()
	s.store.WriteString(pending)
	s.pending = s.store.String()
}

func (s *script) take(n int) string {
	taken := s.pending[:n]
	s.pending, s.split = s.pending[n:], parse.Splitter{}
	s.line += strings.Count(taken, "\n")
	return taken
}

// discard forgets everything that has been read.
func (s *script) discard() {
	s.take(len(s.pending))
	s.inData, s.afterCopy = false, ""
}

// lineLength returns the length of the first line of text, with its newline.
func lineLength(text string) int {
	if i := strings.IndexByte(text, '\n'); i >= 0 {
		return i + 1
	}
	return len(text)
}

// next returns io.EOF after the last item. The last statement needs no semicolon.
func (s *script) next() (item, error) {
	if s.inData {
		if err := s.sendData(io.Discard, false); err != nil {
			return item{}, err
		}
	}
	for {
		s.skipBlank()
		at, found := s.split.Next(s.pending)
		switch {
		case found && s.pending[at] == ';':
			return s.statement(at + 1), nil
		case found:
			return s.command(at), nil
		case s.ended && s.pending == "":
			return item{}, io.EOF
		case s.ended:
			return s.statement(len(s.pending)), nil
		}
		if err := s.fill(); err != nil {
			return item{}, err
		}
	}
}

// skipBlank drops the white space and line comments before a statement.
func (s *script) skipBlank() {
	rest := strings.TrimLeft(s.pending, spaces)
	for strings.HasPrefix(rest, "--") {
		end := strings.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		rest = strings.TrimLeft(rest[end:], spaces)
	}
	if n := len(s.pending) - len(rest); n > 0 {
		s.take(n)
	}
}

func (s *script) place(offset int) place {
	if s.name == "" {
		return place{}
	}
	return place{s.name, s.line + strings.Count(s.pending[:offset], "\n")}
}

func (s *script) statement(length int) item {
	at := s.place(0)
	return item{sql: s.take(length), place: at}
}

// command cuts out the one at an offset. A statement that it interrupts goes on.
func (s *script) command(at int) item {
	line := strings.TrimRight(s.pending[at:at+lineLength(s.pending[at:])], "\r\n")
	c, length := parseCall(line)
	it := item{command: c, place: s.place(at)}
	if s.unfinished = at; at == 0 {
		s.take(length)
	} else {
		s.replace(s.pending[:at] + s.pending[at+length:])
	}
	return it
}

// takeUnfinished returns the statement that the last command interrupted.
func (s *script) takeUnfinished() item { return s.statement(s.unfinished) }

// copyData writes the lines after the last statement's own, up to one that holds
// only `\.`. If it fails, the rest of them are skipped by next.
func (s *script) copyData(w io.Writer, binary bool) error {
	s.copies++
	if s.data != nil {
		return copyAll(s.data)(w, binary)
	}
	s.beginData()
	return s.sendData(w, binary)
}

func (s *script) beginData() { s.inData, s.afterCopy = true, s.take(lineLength(s.pending)) }

func (s *script) sendData(w io.Writer, binary bool) error {
	for s.pending != "" || !s.ended {
		if s.pending == "" {
			if err := s.fill(); err != nil {
				return err
			}
			continue
		}
		line := s.take(lineLength(s.pending))
		if !binary && strings.HasPrefix(line, endOfData) && strings.TrimRight(line, "\r\n") == endOfData {
			break
		}
		if _, err := io.WriteString(w, line); err != nil {
			return err
		}
	}
	if s.inData = false; strings.Trim(s.afterCopy, spaces) != "" {
		s.replace(s.afterCopy + s.pending)
		s.line -= strings.Count(s.afterCopy, "\n")
	}
	return nil
}
