package format

import (
	"bytes"
	"unicode/utf8"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

// This file has the rules for where a line of text or CSV ends, and for the lines that
// cannot be read. The splitter leaves every line to it that does not end as it should.

// lineEnd is the way that all lines end, which the first one decides.
type lineEnd uint8

const (
	unknownEnd lineEnd = iota
	lf
	cr
	crlf
)

func (e lineEnd) String() string { return [...]string{"\n", "\n", "\r", "\r\n"}[e] }

// last returns the byte that ends a row, even one whose line end is of the wrong kind.
func (e lineEnd) last() byte {
	if e == cr {
		return '\r'
	}
	return '\n'
}

const endMarker = `\.`

// lineScanner looks for line ends that are neither quoted nor escaped, in text that may come
// in several blocks.
type lineScanner struct {
	*Options
	quoted, escaped bool
}

// find returns the position of the first such a or b, or len(data).
func (s *lineScanner) find(data []byte, a, b byte) int {
	for i, c := range data {
		switch {
		case s.escaped:
			s.escaped = false
		case !s.quoted && (c == a || c == b):
			return i
		case s.Kind == Text:
			s.escaped = c == '\\'
		case s.Kind != CSV:
		case c == s.Quote:
			s.quoted = !s.quoted
		case c == s.Escape:
			s.escaped = s.quoted
		}
	}
	return len(data)
}

// passes goes through a block, and reports whether it has no such a or b. If it has one,
// the scanner is spent.
func (s *lineScanner) passes(data []byte, a, b byte) bool {
	has := func(c byte) bool { return bytes.IndexByte(data, c) >= 0 }
	if s.Kind == JSONL || !s.escaped && !has(s.opener()) && !has(s.Escape) {
		return s.quoted || !has(a) && !has(b)
	}
	if s.Kind == CSV && s.Escape == s.Quote && a == b {
		found := lastUnquoted(data, a, s.Quote, s.quoted) >= 0
		s.quoted = s.quoted != (bytes.Count(data, []byte{s.Quote})%2 == 1)
		return !found
	}
	return s.find(data, a, b) == len(data)
}

// lineLength returns the position of the first CR or LF that is neither quoted
// nor escaped, or len(data).
func (o *Options) lineLength(data []byte) int {
	return (&lineScanner{Options: o}).find(data, '\n', '\r')
}

// rowLength is lineLength for one of those bytes.
func (o *Options) rowLength(data []byte, end byte) int {
	return (&lineScanner{Options: o}).find(data, end, end)
}

// nextInvalid returns the position of the first NUL or broken character from pos on, or
// len(data). It looks no further than it must, since a file may have one in every line.
func nextInvalid(data []byte, pos int) int {
	for size := 128; pos < len(data); size = min(4*size, 32<<10) {
		to := min(pos+size, len(data))
		for back := 0; to < len(data) && back < lookahead && !utf8.RuneStart(data[to]); back++ {
			to--
		}
		pos += datum.ValidUTF8Prefix(data[pos:to])
		// A run of continuation bytes can hide where a character starts.
		if pos < to && datum.ValidUTF8Prefix(data[pos:min(pos+utf8.UTFMax, len(data))]) == 0 {
			break
		}
	}
	return pos
}

// irregularLine goes on from the row at pos, which is the end marker, is bad, or is the last
// and has no line end.
func (s *splitter) irregularLine() {
	start, scanner := s.pos, lineScanner{Options: &s.Options}
	stop := start + scanner.find(s.data[start:s.end], s.ends.last(), s.ends.last())
	s.lineEnd, s.pos = stop, min(stop+1, s.end)
	if s.ends == crlf && stop < s.end && start+s.rowLength(s.data[start:stop], '\r') < stop && s.data[stop-1] == '\r' {
		s.lineEnd--
	}
	line := s.data[start:s.lineEnd]

	// PostgreSQL reads a line from the left, and checks each character as it gets to it.
	at, seen, err := s.firstSurprise(start)
	switch {
	case s.invalid <= seen && s.invalid < s.end:
		at, err = s.invalid, s.encodingError()
	case seen >= s.end && s.cutShort != nil:
		err = s.cutShort
	case err == nil && s.Kind == Text && string(line) == endMarker:
		s.finished = true
		return
	}
	bad := &problem{err: err, fault: RowFault, at: at, field: s.end, unread: true}
	switch {
	case stop == s.end && s.cutShort != nil:
		if bad.fault = FileFault; s.skipsRows {
			bad.err = s.cutShort
		}
	case s.Kind == Text && string(bytes.Trim(line, "\r\n")) == endMarker,
		scanner.quoted && bytes.ContainsAny(bytes.TrimRight(line, "\r\n"), "\r\n"):
		// What follows may or may not be meant as rows.
		bad.fault = FileFault
	}
	if err == nil && scanner.quoted {
		bad.err, bad.unread = malformed("unterminated CSV quoted field"), false
	}
	if bad.err != nil {
		s.problem = bad
	}
	if s.invalid < s.pos {
		s.invalid = nextInvalid(s.data[:s.end], s.pos)
	}
	s.seek(s.pos)
}

// firstSurprise returns where the line at start first seems to end, how far one must look to
// know whether it does, and the error if it does not.
func (s *splitter) firstSurprise(start int) (at, seen int, err error) {
	at = start + s.lineLength(s.data[start:s.end])
	if s.Kind == Text {
		if i := indexEndMarker(s.data[start:at]); i >= 0 {
			seen, err = s.checkEndMarker(start, start+i)
			return start + i, seen, err
		}
	}
	switch c := s.data[at]; {
	case c == '\r' && s.ends == crlf:
		if s.data[at+1] != '\n' {
			err = s.strayLineEnd(c)
		}
		return at, at + 1, err
	case at < s.end && (s.ends == crlf || c != s.ends.last()):
		err = s.strayLineEnd(c)
	}
	return at, at, err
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

func indexEndMarker(line []byte) int {
	for i := 0; i+1 < len(line); i++ {
		if line[i] == '\\' {
			if i++; line[i] == '.' {
				return i - 1
			}
		}
	}
	return -1
}

// checkEndMarker checks the one at pos, in the line at start.
func (s *splitter) checkEndMarker(start, pos int) (seen int, err error) {
	seen, want := pos+len(endMarker), s.ends.String()[0]
	if s.ends == crlf && s.data[seen] == '\r' {
		seen, want = seen+1, '\n'
	}
	switch c := s.data[seen]; {
	case c != want && (c == '\n' || c == '\r'):
		err = malformed("end-of-copy marker does not match previous newline style")
	case c != want || pos != start:
		err = malformed("end-of-copy marker is not alone on its line")
	}
	return seen, err
}

// hasEndMarker reports whether one of some rows of text is the end marker.
func hasEndMarker(rows []byte, ends lineEnd) bool {
	marker := []byte(endMarker + ends.String())
	for from := 0; ; {
		i := bytes.Index(rows[from:], marker)
		if i < 0 {
			return false
		}
		if i += from; i == 0 || rows[i-1] == ends.last() && !endsInEscape(rows[:i-1]) {
			return true
		}
		from = i + len(marker)
	}
}

// endsInEscape reports whether the byte after some text is escaped.
func endsInEscape(text []byte) bool { return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1 }

// following returns the text at pos, which may reach beyond the chunk.
func (s *splitter) following(pos int) []byte {
	return append(bytes.Clone(s.data[pos:min(pos+utf8.UTFMax, s.end)]), s.beyond...)
}

func (s *splitter) encodingError() error {
	if s.Encoding != nil {
		return s.Encoding.checkText(s.data[s.invalid:min(s.invalid+2*utf8.UTFMax+2, s.end)])
	}
	text := s.following(s.invalid)
	if s.cutShort != nil && !utf8.FullRune(text) {
		return s.cutShort
	}
	return datum.CheckUTF8(text)
}

// foreignFiles are the starts of files that are often taken for text.
var foreignFiles = [...]struct{ magic, hint string }{
	{"\xff\xfe", hintUTF16},
	{"\xfe\xff", hintUTF16},
	// A single-byte encoding makes letters of the byte order mark.
	{"ÿþ", hintUTF16},
	{"þÿ", hintUTF16},
	{"PAR1", "The data seems to be Parquet. Use FORMAT parquet."},
	{"PK\x03\x04", "The data seems to be a zip archive or a workbook. Unpack it, or save it as CSV."},
	{"BZh", "The data seems to be compressed with bzip2. Only gzip and zstd are read."},
	{"\xfd7zXZ", "The data seems to be compressed with xz. Only gzip and zstd are read."},
}

const hintUTF16 = "The data seems to be UTF-16. Load it with barge import, or convert it to UTF-8."

// explainFile ends the load, with a hint, if the first line's bad bytes are due to the kind
// of the file.
func (s *splitter) explainFile(bad *problem) {
	text, hint := s.data[:s.lineEnd], ""
	if len(text) >= 4 && (text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0) && (text[0] == 0) != (text[1] == 0) {
		hint = hintUTF16
	}
	for _, file := range foreignFiles {
		if bytes.HasPrefix(text, []byte(file.magic)) {
			hint = file.hint
		}
	}
	if e := pgerr.From(bad.err); e.Code == pgerr.CharacterNotInRepertoire && hint != "" {
		bad.err, bad.fault = e.WithHint("%s", hint), FileFault
	}
}
