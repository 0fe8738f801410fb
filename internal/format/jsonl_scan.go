package format

import (
	"bytes"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

const (
	// maxKnownKeys bounds what a scanner remembers of a file whose keys never repeat.
	maxKnownKeys = 1 << 13
	// maxKnownKeySize is far above the size of a column's name, even all in escapes.
	maxKnownKeySize = 1 << 10

	hintImport = "FORMAT jsonl takes one object on each line. barge import also reads an array of objects, and objects that span lines."
)

// A jsonlKey is a key as a file spells it.
type jsonlKey struct {
	// quoted is empty for the start of an object.
	quoted string
	// column is -1 for a key that is not loaded.
	column int
	// next is the key that came after this one when it was last seen.
	next *jsonlKey
}

// objectScanner finds the values of the columns in a line. Files nearly always repeat
// their keys in one order, so a key is first compared with the one that is due, and only
// failing that is it read and looked up.
type objectScanner struct {
	*Layout
	start jsonlKey
	known map[string]*jsonlKey
	// escaped is set for a column once it has had a string with escapes.
	escaped []bool
}

// scan gives each column that the line at data[i:] has the span of its value. The line
// ends with data and starts with a token, and the fields are zero.
func (s *objectScanner) scan(data []byte, i int, fields []int64) error {
	line := data[i:]
	if data[i] != '{' {
		return notAnObject(line)
	}
	i = datum.SkipJSONSpace(data, i+1)
	for key, more := &s.start, i == len(data) || data[i] != '}'; more; {
		if due := key.next; due != nil && len(data)-i >= len(due.quoted) && string(data[i:i+len(due.quoted)]) == due.quoted {
			key = due
		} else {
			found, err := s.lookUp(data, i)
			if found == nil {
				return refusal(line, err)
			}
			key.next, key = found, found
		}
		if i = datum.SkipJSONSpace(data, i+len(key.quoted)); i == len(data) || data[i] != ':' {
			return refusal(line, nil)
		}
		i = datum.SkipJSONSpace(data, i+1)
		end, escaped := datum.ScanJSON(data, i)
		if end < 0 {
			return refusal(line, nil)
		}
		if c := key.column; c >= 0 {
			if fields[c] != 0 {
				return refusal(line, malformed(`object has more than one value for column "%s"`, s.Columns[c].Name))
			}
			if fields[c] = vector.Span(i, end-i); escaped {
				s.escaped[c] = true
			}
		}
		if i = datum.SkipJSONSpace(data, end); i == len(data) || data[i] != ',' && data[i] != '}' {
			return refusal(line, nil)
		}
		if more = data[i] == ','; more {
			i = datum.SkipJSONSpace(data, i+1)
		}
	}
	if datum.SkipJSONSpace(data, i+1) < len(data) {
		return refusal(line, nil)
	}
	return nil
}

// lookUp reads the key at i. It returns nil and no error if there is none.
func (s *objectScanner) lookUp(data []byte, i int) (*jsonlKey, error) {
	end, _ := datum.ScanJSON(data, i)
	if end < 0 || data[i] != '"' {
		return nil, nil
	}
	if key := s.known[string(data[i:end])]; key != nil {
		return key, nil
	}
	quoted, err := datum.JSON(data[i:end]).Checked()
	if err != nil {
		return nil, err
	}
	key := &jsonlKey{quoted: string(quoted)}
	if key.column, err = s.Match(string(quoted.AppendText(nil))); err != nil {
		return nil, err
	}
	if len(s.known) == maxKnownKeys || len(quoted) > maxKnownKeySize {
		s.start.next = nil
		clear(s.known)
	}
	s.known[key.quoted] = key
	return key, nil
}

// refusal returns what is wrong with the syntax of a line, or else err.
func refusal(line []byte, err error) error {
	broken := datum.CheckJSON(line)
	switch {
	case broken == nil:
		return err
	case spansLines(line):
		return pgerr.From(broken).WithHint(hintImport)
	}
	return broken
}

// spansLines reports whether a line that is not JSON looks like a part of a larger
// document, or like several.
func spansLines(line []byte) bool {
	if end, _ := datum.ScanJSON(line, 0); end >= 0 {
		return true
	}
	line = bytes.TrimSpace(line)
	return len(line) > 0 && bytes.IndexByte([]byte(",:[{"), line[len(line)-1]) >= 0
}

func notAnObject(line []byte) error {
	if err := refusal(line, nil); err != nil {
		return err
	}
	return malformed("line holds a JSON %s, not an object", datum.JSON(line).Kind()).WithHint(hintImport)
}

// wrongShape returns an error if the start of a file shows that it is JSON of another
// form. No line of such a file would load, and the first may be as long as the file.
func wrongShape(head []byte) error {
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return malformed("file is in UTF-16").WithHint("Convert it to UTF-8, or load it with barge import.")
	}
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	head = head[datum.SkipJSONSpace(head, 0):]
	if len(head) == 0 {
		return nil
	}
	second := datum.SkipJSONSpace(head, 1)
	switch {
	case second == len(head):
	case head[0] == '[' && head[second] == '{':
		return malformed("file is a JSON array, not JSON Lines").WithHint(hintImport)
	case head[0] == '{' && head[second] == '"' && bytes.IndexByte(head[:second], '\n') >= 0:
		return malformed("file is JSON that spans lines, not JSON Lines").WithHint(hintImport)
	}
	return nil
}
