package main

import (
	"errors"
	"io"
	"strings"

	"github.com/barge/barge/internal/sql/parse"
)

// chunkSize is how much is read or written at a time.
const chunkSize = 64 << 10

// script reads statements, and the COPY data between them, from a stream of any
// length. It never waits for more input than the next statement needs.
type script struct {
	r io.Reader
	// pending has been read but not used, and begins on the given line.
	pending string
	line    int
	started bool
	ended   bool
}

// fill reads more input. It asks for as much as is pending, so that a long
// statement is not scanned again for every chunk.
func (s *script) fill() error {
	buf := make([]byte, max(chunkSize, len(s.pending)))
	n, err := s.r.Read(buf)
	s.pending += string(buf[:n])
	if s.ended = errors.Is(err, io.EOF); s.ended {
		return nil
	}
	return err
}

func (s *script) take(n int) string {
	taken := s.pending[:n]
	s.pending = s.pending[n:]
	s.line += strings.Count(taken, "\n")
	return taken
}

// statement returns the next statement and the line on which its text begins,
// or io.EOF. The last one needs no semicolon.
func (s *script) statement() (sql string, line int, err error) {
	for {
		if sql, _, complete := parse.Split(s.pending); complete || s.ended {
			line = s.line
			s.take(len(sql))
			if !s.started {
				const byteOrderMark = "\uFEFF"
				sql, s.started = strings.TrimPrefix(sql, byteOrderMark), true
			}
			if sql == "" {
				return "", 0, io.EOF
			}
			return sql, line, nil
		}
		if err := s.fill(); err != nil {
			return "", 0, err
		}
	}
}

// nextLine returns a line with its newline, or nothing at the end of the input.
func (s *script) nextLine() (string, error) {
	for {
		if i := strings.IndexByte(s.pending, '\n'); i >= 0 {
			return s.take(i + 1), nil
		}
		if s.ended {
			return s.take(len(s.pending)), nil
		}
		if err := s.fill(); err != nil {
			return "", err
		}
	}
}

// copyData writes the lines after the last statement's own, up to one that holds
// only `\.`. Whatever followed the statement on its line is still SQL.
func (s *script) copyData(w io.Writer) error {
	rest, err := s.nextLine()
	for err == nil {
		var line string
		if line, err = s.nextLine(); line == "" || strings.TrimRight(line, "\r\n") == `\.` {
			break
		}
		_, err = io.WriteString(w, line)
	}
	if strings.TrimSpace(rest) != "" {
		s.pending = rest + s.pending
		s.line -= strings.Count(rest, "\n")
	}
	return err
}
