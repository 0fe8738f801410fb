package format

import (
	"bytes"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/vector"
)

// A field is a vector span into the splitter's data. In text and CSV, literalBit
// marks one that had quotes or escapes, and so is neither the NULL string nor the default marker; in the
// binary format it marks NULL.
const literalBit = 1 << 31

const (
	// chunkPadding is how many NULs follow a chunk. They end its last line, and let values be read
	// as whole words.
	chunkPadding = 64
	// windowSize is how many bytes are searched for special ones at once.
	windowSize = 4 << 10
)

// splitter finds the fields of a chunk's rows.
type splitter struct {
	*Layout
	// skipsRows is set if the load goes on after a line that cannot be read.
	skipsRows bool
	// data is the chunk up to end, then NULs, and then the fields of the current
	// batch that had to be unescaped. beyond has the few bytes that follow the chunk.
	data, beyond []byte
	end          int
	ends         lineEnd
	// cutShort is the error of the row that reaches end without being complete.
	cutShort error
	// unclosed is set if the first row has a quote that is never closed.
	unclosed bool
	// invalid is the first position from pos on that has a NUL or a broken character, or end.
	invalid int

	// pos is where the next row starts, and lineEnd where the last one's text stopped.
	pos, lineEnd int
	// finished is set by the format's end marker.
	finished bool
	// problem is why the last row is bad, apart from its number of fields.
	problem *problem

	// marks has the offsets from base of the bytes that may be special, up to scanned. Those
	// before next are behind the current position.
	marks               []uint16
	base, scanned, next int
}

const everyByte = 0x0101010101010101

func (s *splitter) reset(c chunk) {
	*s = splitter{Layout: s.Layout, skipsRows: s.skipsRows, beyond: s.beyond[:0], marks: s.marks[:0], end: len(c.data), ends: c.ends, cutShort: c.err, unclosed: c.unclosed}
	if s.Kind != Binary && !c.last {
		s.beyond = append(s.beyond, c.data[s.end:s.end+lookahead]...)
	}
	if s.data = append(c.data, make([]byte, chunkPadding)...); s.Kind == Binary {
		return
	}
	s.invalid = nextInvalid(c.data, 0)
}

// opener returns the byte that takes a field off the fast path.
func (o *Options) opener() byte {
	if o.Kind == CSV {
		return o.Quote
	}
	return '\\'
}

func (s *splitter) more() bool { return !s.finished && (s.pos < s.end || s.cutShort != nil) }

// dropUnescaped frees the space that the fields of earlier rows have taken.
func (s *splitter) dropUnescaped() { s.data = s.data[:s.end+chunkPadding] }

// scan marks the delimiters, openers and bytes up to CR in the window at base.
func (s *splitter) scan(base int) {
	s.base, s.scanned, s.next = base, min(base+windowSize, s.end+1), 0
	window := s.data[base:s.scanned]
	s.marks = simd.Marks(slices.Grow(s.marks[:0], len(window))[:len(window)], window, s.Delimiter, s.opener())
}

// seek moves to the first mark at or after pos.
func (s *splitter) seek(pos int) {
	marks, next, offset := s.marks, s.next, uint16(pos-s.base)
	if pos < s.base || pos >= s.scanned || next > 0 && marks[next-1] >= offset {
		s.marks, s.base, s.scanned, s.next = s.marks[:0], pos, pos, 0
		return
	}
	for next < len(marks) && marks[next] < offset {
		next++
	}
	s.next = next
}

// split puts as many of the next row's fields as fit in fields, and returns how
// many it has. It sets problem if the row is bad, and finished if there is none.
func (s *splitter) split(fields []int64) (count int) {
	if s.Kind == Binary {
		return s.splitBinary(fields)
	}
	for start := s.pos; ; {
		if s.next == len(s.marks) {
			s.scan(s.scanned)
			continue
		}
		if count < len(fields) {
			n := plainFields(fields[count:], s.marks[s.next:], s.data[s.base:], s.base, &start, s.Delimiter)
			if count, s.next = count+n, s.next+n; s.next == len(s.marks) {
				continue
			}
		}
		pos := s.base + int(s.marks[s.next])
		field, c := vector.Span(start, pos-start), s.data[pos]
		if s.next++; c == s.opener() {
			if field, pos = s.slowField(start, pos); pos < 0 {
				s.irregularLine()
				return count
			}
			s.seek(pos + 1)
			c = s.data[pos]
		} else if !s.endsField(c) {
			continue
		}
		if count < len(fields) {
			fields[count] = field
		}
		if count, start = count+1, pos+1; c == s.Delimiter {
			continue
		}
		if !s.endLine(pos) {
			s.irregularLine()
		} else if s.pos > start {
			s.seek(s.pos)
		}
		return count
	}
}

// plainFields takes the fields that end at the leading delimiters among some marks, and
// moves start past them. It calls nothing, so that its loop stays in registers.
//
//go:noinline
func plainFields(fields []int64, marks []uint16, window []byte, base int, start *int, delimiter byte) (n int) {
	from := *start
	for marks = marks[:min(len(marks), len(fields))]; n < len(marks) && window[marks[n]] == delimiter; n++ {
		pos := base + int(marks[n])
		fields[n], from = vector.Span(from, pos-from), pos+1
	}
	*start = from
	return n
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' || c == 0 }

func (s *splitter) endsField(c byte) bool { return c == s.Delimiter || endsLine(c) }

// endLine reports whether the line is valid text and has a proper end at pos.
func (s *splitter) endLine(pos int) bool {
	switch c := s.data[pos]; {
	case pos >= s.invalid:
		return false
	case c == '\n' && s.ends == lf, c == '\r' && s.ends == cr:
		s.lineEnd, s.pos = pos, pos+1
	case c == '\r' && s.ends == crlf && s.data[pos+1] == '\n':
		s.lineEnd, s.pos = pos, pos+2
	default:
		return false
	}
	return true
}

// slowField reads a field whose first opener is at pos. It returns where the
// field ends, or -1 if the row cannot go on.
func (s *splitter) slowField(start, pos int) (field int64, end int) {
	if s.Kind == Text {
		return s.escapedField(start, pos)
	}
	if s.unclosed {
		// Unquoting all the rest of a file would only take memory.
		return 0, -1
	}
	if pos == start {
		inside := s.data[pos+1 : s.end]
		n := bytes.IndexByte(inside, s.Quote)
		if n >= 0 && s.endsField(s.data[pos+n+2]) && (s.Escape == s.Quote || bytes.IndexByte(inside[:n], s.Escape) < 0) {
			return vector.Span(pos+1, n) | literalBit, pos + n + 2
		}
	}
	return s.quotedField(start)
}

// quotedField reads any CSV field, in which quotes may open and close anywhere.
func (s *splitter) quotedField(pos int) (field int64, end int) {
	in, out, quoted := s.data, s.data, false
	for ; pos < s.end && (quoted || !s.endsField(in[pos])); pos++ {
		switch c := in[pos]; {
		case c == s.Escape && quoted && s.escapes(in[pos:]):
			pos++
			out = append(out, in[pos])
		case c == s.Quote:
			quoted = !quoted
		default:
			out = append(out, c)
		}
	}
	if s.data = out; quoted {
		return 0, -1
	}
	return vector.Span(len(in), len(out)-len(in)) | literalBit, pos
}

// escapes reports whether quoted CSV text starts with an escape sequence.
func (o *Options) escapes(text []byte) bool {
	return len(text) > 1 && text[0] == o.Escape && (text[1] == o.Escape || text[1] == o.Quote)
}

// escapedField reads a field of the text format.
func (s *splitter) escapedField(start, pos int) (field int64, end int) {
	in := s.data
	for end = pos; !s.endsField(in[end]); end++ {
		if in[end] != '\\' || end+1 == s.end {
			continue
		}
		if end++; in[end] == '.' {
			return 0, -1
		}
	}
	raw := in[start:end]
	if end == s.end && endsInEscape(raw) {
		// A backslash that ends the input escapes nothing.
		raw = raw[:len(raw)-1]
	}
	if string(raw) == s.Null || s.Default != nil && string(raw) == *s.Default {
		return vector.Span(start, len(raw)), end
	}
	s.data = appendUnescaped(in, raw)
	if err := datum.CheckUTF8(s.data[len(in):]); err != nil && s.problem == nil {
		s.problem = &problem{err: err, fault: RowFault, at: atLineEnd, field: start}
	}
	return vector.Span(len(in), len(s.data)-len(in)) | literalBit, end
}

// The control characters that have a letter as their escape.
const (
	controls       = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

func appendUnescaped(dst, raw []byte) []byte {
	for {
		plain, rest, found := bytes.Cut(raw, []byte(`\`))
		if dst = append(dst, plain...); !found {
			return dst
		}
		c, n := leadingNumber(rest, 8, 3)
		if n == 0 {
			c, n = rest[0], 1
			if k := bytes.IndexByte([]byte(controlLetters), c); k >= 0 {
				c = controls[k]
			} else if value, digits := leadingNumber(rest[1:], 16, 2); c == 'x' && digits > 0 {
				c, n = value, 1+digits
			}
		}
		dst, raw = append(dst, c), rest[n:]
	}
}

// leadingNumber returns the low byte of a number of up to limit digits.
func leadingNumber(text []byte, base byte, limit int) (value byte, digits int) {
	for _, c := range text[:min(limit, len(text))] {
		digit := c - '0'
		if letter := (c | 0x20) - 'a'; letter < 6 {
			digit = 10 + letter
		} else if digit > 9 {
			break
		}
		if digit >= base {
			break
		}
		value, digits = value*base+digit, digits+1
	}
	return value, digits
}
