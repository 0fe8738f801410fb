package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
)

const (
	// maxObjectSize bounds the memory for a file of JSON.
	maxObjectSize    = 256 << 20
	objectBufferSize = 1 << 20
)

// errShort says that the buffer ends before it is known what it holds.
var errShort = errors.New("the file ends in the middle of an object")

// nonFinite has the numbers that JSON lacks, as Python and others write them all the same.
var nonFinite = [...]string{"NaN", "Infinity", "-Infinity"}

var jsonNull = []byte("null")

// A jsonObject is one row. Its slices last until the next is read.
type jsonObject struct {
	line    int64
	members []jsonMember
	raw     []byte
	// broken is set for a line that is no object, if the reader passes those on.
	broken bool
	// spans says that the object has line ends in it.
	spans bool
}

type jsonMember struct {
	// key has its quotes, and so has a value that is a string.
	key, value []byte
	// text is what a string holds, and nil for other values.
	text      []byte
	escaped   bool
	nonFinite bool
}

// objectReader reads objects however they are laid out: a line each, several lines each,
// or as the elements of arrays.
type objectReader struct {
	name  string
	input io.Reader
	// lenient passes on the broken lines of a file that has had an object on each line.
	lenient bool
	// nulls are strings that are read as null.
	nulls []string

	buf   []byte
	pos   int
	ended bool
	// line is that of buf[pos], counted from 0, and afterCR says that a CR comes before it.
	line    int64
	afterCR bool
	inArray bool
	// byLines is set after a broken line, so that the next is not followed far beyond its end.
	byLines bool
	object  jsonObject
	// unescaped has the texts of the object that differ from their spelling.
	unescaped []byte

	// What has been seen so far. Irregular is anything that COPY would not take.
	arrays, spans, irregular bool
	comments                 int64
}

// next returns nil at the end.
func (r *objectReader) next() (*jsonObject, error) {
	for {
		if r.skipSeparators() {
			switch size, err := r.read(r.buf[r.pos:]); {
			case err == nil:
				r.pos += size
				return &r.object, nil
			case !errors.Is(err, errShort):
				return nil, r.placed(err, size)
			}
		}
		switch {
		case !r.ended:
		case r.pos < len(r.buf):
			return nil, r.placed(errShort, 0)
		case r.inArray:
			return nil, fmt.Errorf("%s, line %d: the file ends before its array is closed", r.name, r.line+1)
		default:
			return nil, nil
		}
		if err := r.fill(); err != nil {
			return nil, err
		}
	}
}

// placed gives an error the line of a position in the current object.
func (r *objectReader) placed(err error, offset int) error {
	start, further := r.line+1, countLines(r.buf[r.pos:][:offset])
	if further > 0 {
		err = fmt.Errorf("%w, in the object that starts on line %d", err, start)
	}
	return fmt.Errorf("%s, line %d: %w", r.name, start+further, err)
}

// fill reads at least as much again as is left.
func (r *objectReader) fill() error {
	left := len(r.buf) - r.pos
	if left >= maxObjectSize {
		return fmt.Errorf("%s, line %d: an object is larger than %d MB", r.name, r.line+1, maxObjectSize>>20)
	}
	r.buf, r.pos = slices.Grow(append(r.buf[:0], r.buf[r.pos:]...), max(left, objectBufferSize)), 0
	for want := min(max(2*left, left+1), maxObjectSize); len(r.buf) < want && !r.ended; {
		n, err := r.input.Read(r.buf[len(r.buf):min(cap(r.buf), maxObjectSize)])
		if r.buf, r.ended = r.buf[:len(r.buf)+n], errors.Is(err, io.EOF); err != nil && !r.ended {
			return err
		}
	}
	return nil
}

// skipSeparators reports whether it has reached something else. Besides JSON's own, it
// skips comments, the record separator of RFC 7464, and the marks at the ends of files that
// have been joined.
func (r *objectReader) skipSeparators() bool {
	const recordSeparator, endOfFile = 0x1e, 0x1a
	for ; r.pos < len(r.buf); r.pos++ {
		c, afterCR := r.buf[r.pos], r.afterCR
		if r.afterCR = c == '\r'; afterCR && c != '\n' {
			r.irregular = true
		}
		switch {
		case c == ' ', c == '\t', c == '\n' && afterCR:
		case c == '\n', c == '\r':
			r.line++
		case c == '[' && !r.inArray && (r.arrays || r.object.line == 0):
			r.inArray, r.arrays, r.irregular = true, true, true
		case c == ']' && r.inArray:
			r.inArray = false
		case c == ',', c == recordSeparator, c == endOfFile:
			r.irregular = true
		case c == byteOrderMark[0] && bytes.HasPrefix(r.buf[r.pos:], []byte(byteOrderMark)):
			r.pos, r.irregular = r.pos+len(byteOrderMark)-1, true
		case c != '{' && isJSONComment(r.buf[r.pos:]):
			size := bytes.IndexAny(r.buf[r.pos:], "\r\n")
			if size < 0 && !r.ended {
				return false
			} else if size < 0 {
				size = len(r.buf) - r.pos
			}
			r.pos, r.comments, r.irregular = r.pos+size-1, r.comments+1, true
		default:
			return c == '{' || r.ended || len(r.buf)-r.pos >= len(byteOrderMark)
		}
	}
	return false
}

// isJSONComment also takes the fence of a block of code in Markdown for a comment.
func isJSONComment(text []byte) bool {
	return text[0] == '#' || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```"))
}

// read takes the object that starts text, and returns its size or the place of its fault.
func (r *objectReader) read(text []byte) (int, error) {
	o, whole := &r.object, r.ended
	if r.byLines {
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			text, whole = text[:end], true
		}
	}
	size, err := r.scan(text)
	passOn := r.lenient && !r.arrays && !r.spans
	if passOn && err == nil {
		// An object that is followed by rubbish is itself in doubt.
		rest := bytes.TrimLeft(text[size:], " \t")
		if len(rest) == 0 && !whole || len(rest) > 0 && strings.IndexByte("\r\n,{#/\x1a\x1e\xef", rest[0]) < 0 {
			size, err = unexpected(text, len(text)-len(rest), "the end of the line")
		}
	}
	if err != nil {
		if errors.Is(err, errShort) && !whole || !passOn {
			return size, err
		}
		end := bytes.IndexAny(text, "\r\n")
		switch {
		case end < 0 && !whole:
			return 0, errShort
		case end < 0:
			end = len(text)
		case o.line == 0 && string(bytes.TrimSpace(text[:end])) == "{":
			return size, err
		}
		size, o.members, o.broken, r.byLines = end, o.members[:0], true, true
	}
	inside := countLines(text[:size])
	o.raw, o.spans = text[:size], inside > 0
	r.spans, r.irregular = r.spans || o.spans, r.irregular || o.spans || o.line == r.line+1
	o.line, r.line = r.line+1, r.line+inside
	return size, nil
}

func (r *objectReader) scan(text []byte) (int, error) {
	o := &r.object
	if o.members, o.broken, r.unescaped = o.members[:0], false, r.unescaped[:0]; text[0] != '{' {
		return unexpected(text, 0, "an object")
	}
	i := datum.SkipJSONSpace(text, 1)
	if byteAt(text, i) == '}' {
		return i + 1, nil
	}
	for {
		if byteAt(text, i) != '"' {
			return unexpected(text, i, "a key in double quotes")
		}
		end, _ := datum.ScanJSON(text, i)
		if end < 0 {
			return faultOfValue(text, i)
		}
		m := jsonMember{key: text[i:end]}
		if i = datum.SkipJSONSpace(text, end); byteAt(text, i) != ':' {
			return unexpected(text, i, `":"`)
		}
		i = datum.SkipJSONSpace(text, i+1)
		if end, m.escaped = datum.ScanJSON(text, i); end < 0 {
			if end = i + nonFiniteSize(text[i:]); end == i {
				return faultOfValue(text, i)
			}
			m.nonFinite, r.irregular = true, true
		}
		if m.value = text[i:end]; byteAt(text, i) == '"' {
			r.readString(&m)
		}
		o.members = append(o.members, m)
		switch i = datum.SkipJSONSpace(text, end); byteAt(text, i) {
		case '}':
			return i + 1, nil
		case ',':
			if i = datum.SkipJSONSpace(text, i+1); byteAt(text, i) == '}' {
				r.irregular = true
				return i + 1, nil
			}
		default:
			return unexpected(text, i, `"," or "}"`)
		}
	}
}

func (r *objectReader) readString(m *jsonMember) {
	if m.text = m.value[1 : len(m.value)-1]; m.escaped {
		start := len(r.unescaped)
		r.unescaped = datum.JSON(m.value).AppendText(r.unescaped)
		m.text = r.unescaped[start:]
	}
	if slices.Contains(r.nulls, string(m.text)) {
		m.value, m.text, r.irregular = jsonNull, nil, true
	}
}

func byteAt(text []byte, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

// nonFiniteSize returns the size of such a number at the start of text, which may cut it short.
func nonFiniteSize(text []byte) int {
	for _, word := range nonFinite {
		if n := min(len(word), len(text)); string(text[:n]) == word[:n] {
			return n
		}
	}
	return 0
}

func unexpected(text []byte, i int, what string) (int, error) {
	if i == len(text) {
		return i, errShort
	}
	found := chars.Clip(text[i:], 20)
	if end := bytes.IndexAny(found, "\r\n"); end >= 0 {
		found = found[:end]
	}
	return i, fmt.Errorf("invalid JSON: expected %s, but found %#q", what, found)
}

// faultOfValue asks package json, which tells where it has stopped.
func faultOfValue(text []byte, i int) (int, error) {
	fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[i:], new(struct{})))
	switch {
	case !ok:
		return i, fmt.Errorf("invalid JSON: values are nested more than %d deep", datum.MaxJSONDepth)
	case i+int(fault.Offset) >= len(text):
		return len(text), errShort
	}
	return i + int(fault.Offset) - 1, fmt.Errorf("invalid JSON: %s", strings.Replace(fault.Error(), "top-level", "a", 1))
}
