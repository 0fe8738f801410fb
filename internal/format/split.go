package format

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/vector"
)

// A field is a vector span into the splitter's data. In text and CSV, literalBit
// marks one that had quotes or escapes, and so is neither the NULL string nor the default marker; in the
// binary format it marks NULL.
const literalBit = 1 << 31

// blockSize is how many bytes are classified at once.
const blockSize = 64

// splitter finds the fields of a chunk's rows.
type splitter struct {
	*Layout
	// skipsRows is set if the load goes on after a line that cannot be read.
	skipsRows bool
	// data is the chunk up to end, then a block of NULs, and then the fields of the current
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

	// mask has a bit for each byte, in the block at base and not before the
	// current position, that may be special.
	base               int
	mask               uint64
	delimiters, quotes uint64
}

const everyByte = 0x0101010101010101

func (s *splitter) reset(c chunk) {
	*s = splitter{Layout: s.Layout, skipsRows: s.skipsRows, beyond: s.beyond[:0], end: len(c.data), ends: c.ends, cutShort: c.err, unclosed: c.unclosed}
	if s.Kind != Binary && !c.last {
		s.beyond = append(s.beyond, c.data[s.end:s.end+lookahead]...)
	}
	if s.data = append(c.data, make([]byte, blockSize)...); s.Kind == Binary {
		return
	}
	s.invalid = nextInvalid(c.data, 0)
	s.delimiters, s.quotes = everyByte*uint64(s.Delimiter), everyByte*uint64(s.opener())
	s.mask = s.classify(0)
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
func (s *splitter) dropUnescaped() { s.data = s.data[:s.end+blockSize] }

// classify returns a bit for each delimiter, opener and byte up to CR in a
// block, and for a few other bytes.
func (s *splitter) classify(base int) uint64 {
	block, delimiters, quotes := (*[blockSize]byte)(s.data[base:]), s.delimiters, s.quotes
	word := func(i int) uint64 {
		w := binary.LittleEndian.Uint64(block[i:])
		// Each subtraction sets the top bit of the ASCII bytes that it looks for.
		found := (((w ^ delimiters) - everyByte) | ((w ^ quotes) - everyByte) | (w - everyByte*('\r'+1))) &^ w
		return found & (everyByte * 0x80) * 0x0002040810204081 >> 56 << i
	}
	return word(0) | word(8) | word(16) | word(24) | word(32) | word(40) | word(48) | word(56)
}

// seek returns the base and mask for going on from pos.
func (s *splitter) seek(base int, mask uint64, pos int) (int, uint64) {
	if pos-base >= blockSize {
		base, mask = pos, s.classify(pos)
	}
	return base, mask & (^uint64(0) << (uint(pos-base) % blockSize))
}

// split puts as many of the next row's fields as fit in fields, and returns how
// many it has. It sets problem if the row is bad, and finished if there is none.
func (s *splitter) split(fields []int64) (count int) {
	if s.Kind == Binary {
		return s.splitBinary(fields)
	}
	data, delimiter, opener := s.data, s.Delimiter, s.opener()
	start, base, mask := s.pos, s.base, s.mask
	for {
		for mask == 0 {
			base += blockSize
			mask = s.classify(base)
		}
		pos := base + bits.TrailingZeros64(mask)
		field, c := vector.Span(start, pos-start), data[pos]
		if c != delimiter {
			if c == opener {
				if field, pos = s.slowField(start, pos); pos < 0 {
					s.irregularLine()
					return count
				}
				base, mask = s.seek(base, mask, pos)
				c = data[pos]
			} else if !endsLine(c) {
				mask &= mask - 1
				continue
			}
		}
		if count < len(fields) {
			fields[count] = field
		}
		count++
		if c != delimiter {
			if s.endLine(pos) {
				s.base, s.mask = s.seek(base, mask, s.pos)
			} else {
				s.irregularLine()
			}
			return count
		}
		start, mask = pos+1, mask&(mask-1)
	}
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
