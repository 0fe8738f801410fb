package importer

import (
	"bytes"
	"slices"

	"github.com/barge/barge/pgerr"
)

// maxFields is the width of a spreadsheet, which may save all its empty columns.
const maxFields = 16384

// dialect is how a file sets its fields apart. A delimiter or quote of 0 is none.
type dialect struct {
	delimiter, quote byte
	// backslash escapes a quote or itself within quotes, where a doubled quote is one too.
	backslash bool
	// trim drops the spaces around fields that are not quoted.
	trim bool
}

// quoting is what becomes of a quote at the start of a field.
type quoting uint8

const (
	// closed is followed by its match at the end of the field.
	closed quoting = iota
	// literal is part of the value, as in "Weird Al" Yankovic.
	literal
	// broken spans a delimiter or a line end, and has no match at the end of a field.
	broken
	// unfinished runs to the end of the data.
	unfinished
)

func (d *dialect) endsField(b byte) bool { return b == '\n' || b == '\r' || b == d.delimiter && b != 0 }

func (d *dialect) skipSpaces(data []byte, pos int) int {
	for pos < len(data) && data[pos] == ' ' && d.delimiter != ' ' {
		pos++
	}
	return pos
}

// closing returns the place of the quote that matches the one at open, and whether there are
// escapes between them.
func (d *dialect) closing(data []byte, open int) (end int, q quoting, escaped bool) {
	for end = open + 1; ; end++ {
		i := bytes.IndexByte(data[end:], d.quote)
		if i < 0 {
			return 0, unfinished, false
		}
		if end += i; d.backslash && (end-len(bytes.TrimRight(data[:end], `\`)))%2 == 1 {
			continue
		}
		if end+1 < len(data) && data[end+1] == d.quote {
			end, escaped = end+1, true
			continue
		}
		if next := d.skipSpaces(data, end+1); next == len(data) || d.endsField(data[next]) {
			return end, closed, escaped || d.backslash
		}
		for _, b := range data[open:end] {
			if d.endsField(b) {
				return 0, broken, false
			}
		}
		return 0, literal, false
	}
}

// boundary returns the first start of a record after least, or -1 if more data is needed.
// It agrees with [splitter.next] while it looks only at quotes.
func (d *dialect) boundary(data []byte, least int) int {
	for pos := 0; ; {
		quote := len(data)
		if i := bytes.IndexByte(data[pos:], d.quote); i >= 0 && d.quote != 0 {
			quote = pos + i
		}
		if from := max(pos, least); from < quote {
			if i := bytes.IndexAny(data[from:quote], "\r\n"); i >= 0 {
				return from + i + lineEndSize(data[from+i:])
			}
		}
		if quote == len(data) {
			return -1
		}
		before := quote
		for before > 0 && data[before-1] == ' ' && d.delimiter != ' ' {
			before--
		}
		if pos = quote + 1; before == 0 || d.endsField(data[before-1]) {
			if end, q, _ := d.closing(data, quote); q == unfinished {
				return -1
			} else if q == closed {
				pos = end + 1
			}
		}
	}
}

func lineEndSize(data []byte) int {
	if len(data) > 1 && data[0] == '\r' && data[1] == '\n' {
		return 2
	}
	return min(len(data), 1)
}

type field struct {
	text   []byte
	quoted bool
}

// record is a row of a file. It is good until the next is read.
type record struct {
	fields []field
	// raw is all of it but its line end, and line is where it starts.
	raw, lineEnd []byte
	line         int64
	// stray is set for a quote within an unquoted field, loose for spaces outside a quoted
	// one, and padded for NULs at the end of one.
	hasQuotes, stray, loose, padded bool
	// fault is why it cannot be read, and unfinished says that more data might mend it.
	fault      *pgerr.Error
	unfinished bool
}

var (
	errQuote = pgerr.New(pgerr.BadCopyFileFormat, "a quoted field is not closed, or has a stray quote").
			WithHint(`If quotes are part of the values, give --quote none; if they are escaped as \", give --backslash.`)
	errNUL           = pgerr.New(pgerr.CharacterNotInRepertoire, "a field has a NUL character, which text cannot hold")
	errTooManyFields = pgerr.New(pgerr.TooManyColumns, "a row has more than %d fields", maxFields)
)

// splitter reads the records of a chunk.
type splitter struct {
	dialect
	record
	data     []byte
	pos      int
	nextLine int64
	hasNUL   bool
	// stops are the bytes that an unquoted field does not simply run over.
	stops     [256]bool
	unescaped []byte
}

func (s *splitter) reset(d dialect, data []byte, line int64) {
	s.dialect, s.data, s.pos, s.nextLine, s.hasNUL = d, data, 0, line, bytes.IndexByte(data, 0) >= 0
	s.stops = [256]bool{'\r': true, '\n': true}
	s.stops[d.delimiter], s.stops[d.quote], s.stops[0] = true, true, false
}

func (s *splitter) next() bool {
	data, start := s.data, s.pos
	if start == len(data) {
		return false
	}
	s.record, s.unescaped = record{fields: s.fields[:0], line: s.nextLine}, s.unescaped[:0]
	pos := start
	for ; ; pos++ {
		var f field
		from := pos
		for pos < len(data) && !s.stops[data[pos]] {
			pos++
		}
		if f.text = data[from:pos]; pos < len(data) && data[pos] == s.quote {
			f, pos = s.fieldWithQuote(from, pos)
			s.hasQuotes = true
		}
		if s.trim && !f.quoted {
			f.text = bytes.Trim(f.text, " \t")
		}
		if len(s.fields) < maxFields {
			s.fields = append(s.fields, f)
		} else if len(f.text) > 0 {
			s.fault = errTooManyFields
		}
		if pos == len(data) || data[pos] != s.delimiter {
			break
		}
	}
	s.pos = pos + lineEndSize(data[pos:])
	s.raw, s.lineEnd = data[start:pos], data[pos:s.pos]
	if s.nextLine++; s.hasQuotes {
		s.nextLine += countLines(s.raw)
	}
	if s.hasNUL {
		s.dropPadding()
	}
	return true
}

// fieldWithQuote reads a field whose first quote has been found, and returns its end.
func (s *splitter) fieldWithQuote(from, quote int) (field, int) {
	if s.skipSpaces(s.data, from) == quote {
		switch end, q, escaped := s.closing(s.data, quote); q {
		case closed:
			text, next := s.data[quote+1:end], s.skipSpaces(s.data, end+1)
			if s.loose = s.loose || quote > from || next > end+1; escaped {
				text = s.unescape(text)
			}
			return field{text, true}, next
		case broken, unfinished:
			s.fault, s.unfinished = errQuote, q == unfinished
		}
	}
	end := quote
	for end < len(s.data) && !s.endsField(s.data[end]) {
		end++
	}
	s.stray = true
	return field{text: s.data[from:end]}, end
}

func (s *splitter) unescape(text []byte) []byte {
	start := len(s.unescaped)
	for i := 0; i < len(text); i++ {
		if b := text[i]; b == s.quote || s.backslash && b == '\\' && i+1 < len(text) && (text[i+1] == b || text[i+1] == s.quote) {
			i++
		}
		s.unescaped = append(s.unescaped, text[min(i, len(text)-1)])
	}
	return s.unescaped[start:]
}

// dropPadding takes off the NULs with which fixed-width exports fill their fields.
func (s *splitter) dropPadding() {
	for i := range s.fields {
		f := &s.fields[i]
		if text := bytes.TrimRight(f.text, "\x00"); len(text) < len(f.text) {
			f.text, s.padded = text, true
		}
		if bytes.IndexByte(f.text, 0) >= 0 {
			s.fault = errNUL
		}
	}
}

// filled counts the fields that have more than spaces.
func (r *record) filled() (n int) {
	for _, f := range r.fields {
		if len(bytes.TrimSpace(f.text)) > 0 {
			n++
		}
	}
	return n
}

// isBlank is false for a lone "", and for one beside a bare gap: those are an export's values.
func (r *record) isBlank() bool {
	first := r.fields[0]
	if len(first.text) > 0 && first.text[0]-'!' <= '~'-'!' || first.quoted && len(r.fields) == 1 {
		return false
	}
	return !slices.ContainsFunc(r.fields, func(f field) bool { return f.quoted != first.quoted || len(bytes.TrimSpace(f.text)) > 0 })
}
