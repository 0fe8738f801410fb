package format

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// A field is a vector span into the splitter's data. In text and CSV, literalBit
// marks one that had quotes or escapes, and so is not the NULL string; in the
// binary format it marks NULL.
const literalBit = 1 << 31

// blockSize is how many bytes are classified at once.
const blockSize = 64

// splitter finds the fields of a chunk's rows.
type splitter struct {
	*Layout
	// data is the chunk up to end, then a block of NULs, which the chunk cannot
	// hold, and then the fields of the current batch that had to be unescaped.
	data []byte
	end  int
	ends lineEnd
	// cutShort is the error of the row that reaches end without being complete.
	cutShort error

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

// problem is an error, and how much is known about its place.
type problem struct {
	err error
	// row counts within the batch, and lineEnd is how far its line was read.
	row, lineEnd int
	// wholeLine is set if the line can be shown.
	wholeLine bool
	// column is set if one value is at fault.
	column *Column
	value  []byte
}

const everyByte = 0x0101010101010101

func (s *splitter) reset(c chunk) {
	*s = splitter{Layout: s.Layout, end: len(c.data), ends: c.ends, cutShort: c.err}
	if s.Kind == Binary {
		s.data = append(c.data, make([]byte, blockSize)...)
		return
	}
	if s.end = datum.ValidUTF8Prefix(c.data); s.end < len(c.data) {
		if !c.last {
			c.data = c.data[:len(c.data)+lookahead]
		}
		s.cutShort = datum.CheckUTF8(c.data[s.end:])
	}
	s.data = append(c.data[:s.end], make([]byte, blockSize)...)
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
			s.endLine(pos)
			s.base, s.mask = s.seek(base, mask, s.pos)
			return count
		}
		start, mask = pos+1, mask&(mask-1)
	}
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' || c == 0 }

func (s *splitter) endsField(c byte) bool { return c == s.Delimiter || endsLine(c) }

// failLine records an error that comes before any other in its row, since the
// line itself cannot be read.
func (s *splitter) failLine(pos int, err error) { s.problem = &problem{err: err, lineEnd: pos} }

func (s *splitter) endLine(pos int) {
	s.lineEnd, s.pos = pos, min(pos+1, s.end)
	switch c := s.data[pos]; {
	case c == '\n' && s.ends == lf, c == '\r' && s.ends == cr:
	case c == '\r' && s.ends == crlf && s.data[pos+1] == '\n':
		s.pos++
	case s.cutShort != nil && (c == 0 || c == '\r' && s.ends == crlf && s.pos == s.end):
		s.failLine(pos, s.cutShort)
	case c != 0:
		s.failLine(pos, s.strayLineEnd(c))
	}
}

func (s *splitter) strayLineEnd(c byte) error {
	name, escape := "newline", `\n`
	if c == '\r' {
		name, escape = "carriage return", `\r`
	}
	if s.Kind == CSV {
		return malformed("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return malformed("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escape, name)
}

// slowField reads a field whose first opener is at pos. It returns where the
// field ends, or -1 if the row cannot go on.
func (s *splitter) slowField(start, pos int) (field int64, end int) {
	if s.Kind == Text {
		return s.escapedField(start, pos)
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
	if s.data = out; quoted && s.cutShort == nil {
		s.problem = &problem{err: malformed("unterminated CSV quoted field"), lineEnd: pos, wholeLine: true}
	}
	return vector.Span(len(in), len(out)-len(in)) | literalBit, pos
}

// escapedField reads a field of the text format.
func (s *splitter) escapedField(start, pos int) (field int64, end int) {
	in := s.data
	for end = pos; !s.endsField(in[end]); end++ {
		if in[end] != '\\' || end+1 == s.end {
			continue
		}
		if end++; in[end] == '.' {
			s.endMarker(end - 1)
			return 0, -1
		}
	}
	raw := in[start:end]
	if end == s.end && (len(raw)-len(bytes.TrimRight(raw, `\`)))%2 == 1 {
		// A backslash that ends the input escapes nothing.
		raw = raw[:len(raw)-1]
	}
	if string(raw) == s.Null {
		return vector.Span(start, len(raw)), end
	}
	s.data = appendUnescaped(in, raw)
	if err := datum.CheckUTF8(s.data[len(in):]); err != nil && s.problem == nil {
		s.problem = &problem{err: err, lineEnd: s.pos + s.lineLength(in[s.pos:s.end]), wholeLine: true}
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

// endMarker checks the `\.` at pos.
func (s *splitter) endMarker(pos int) {
	const (
		notAlone   = "end-of-copy marker is not alone on its line"
		wrongStyle = "end-of-copy marker does not match previous newline style"
	)
	next, want := pos+2, byte('\n')
	if s.ends == cr {
		want = '\r'
	} else if s.ends == crlf && s.data[next] == '\r' {
		next++
	} else if s.ends == crlf {
		want = '\r'
	}
	var err *pgerr.Error
	switch c := s.data[next]; {
	case c == 0 && s.cutShort != nil:
		err = pgerr.From(s.cutShort)
	case c != want && (c == '\n' || c == '\r'):
		err = malformed(wrongStyle)
	case c != want || pos != s.pos:
		err = malformed(notAlone)
	default:
		s.finished = true
		return
	}
	s.failLine(pos, err)
}
