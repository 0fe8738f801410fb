package format

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

const (
	// firstBufferSize keeps a small input from paying for a whole chunk.
	firstBufferSize = 4 << 10
	maxRowSize      = vector.MaxValue
	// lookahead is how far a broken character, which an error shows, can reach
	// beyond its chunk.
	lookahead     = utf8.UTFMax - 1
	byteOrderMark = "\xef\xbb\xbf"
)

// lineEnd is the way that all lines end, which the first one decides.
type lineEnd uint8

const (
	unknownEnd lineEnd = iota
	lf
	cr
	crlf
)

// chunk is a run of whole rows, though the last chunk may stop anywhere.
type chunk struct {
	number int
	// data is followed in its array by lookahead more bytes of text, unless last.
	data []byte
	ends lineEnd
	last bool
	// err is what stopped the input after data, if it did not simply end.
	err error
}

// chunker cuts the input into chunks.
type chunker struct {
	*Reader
	input io.Reader
	// rest is what has been read beyond the previous chunk.
	rest  []byte
	ends  lineEnd
	count int
	done  bool
}

func openChunks(r *Reader, input io.Reader) (Source, error) {
	if r.Kind == Binary {
		if err := readBinaryHeader(input); err != nil {
			return nil, err
		}
	} else if r.Encoding != nil {
		input = r.Encoding.reader(input)
	}
	return &chunker{Reader: r, input: input}, nil
}

func (c *chunker) Next(spent Piece) (Piece, bool) {
	p, ok := spent.(*parser)
	if !ok {
		p = newParser(c.Reader)
	}
	p.chunk = c.next(p.data)
	return p, p.chunk.last
}

// next returns the next chunk, in buf if that is large enough.
func (c *chunker) next(buf []byte) chunk {
	buf = append(buf[:0], c.rest...)
	var (
		cut int
		err error
	)
	for size := c.ChunkSize; ; size = min(2*size, maxRowSize) {
		buf, err = c.fill(buf, size)
		if cut = c.cut(buf, err != nil); cut > 0 || err != nil {
			break
		}
		if len(buf) >= maxRowSize {
			buf, err = buf[:0], pgerr.New(pgerr.ProgramLimitExceeded, "row is too long").
				WithDetail("A row may take up to %d bytes.", maxRowSize)
			break
		}
	}
	if c.done = err != nil || c.Kind == Text && hasEndMarker(buf[:cut]); !c.done {
		buf, c.rest = buf[:cut], append(c.rest[:0], buf[cut:]...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	c.count++
	return chunk{number: c.count - 1, data: buf, ends: c.ends, last: c.done, err: err}
}

// fill reads until buf has size bytes.
func (c *chunker) fill(buf []byte, size int) ([]byte, error) {
	for len(buf) < size {
		if len(buf) == cap(buf) {
			want := size
			if c.count == 0 {
				want = min(size, max(8*len(buf), firstBufferSize))
			}
			// The splitter puts unescaped fields after the chunk.
			buf = slices.Grow(buf, want+want/16+blockSize-len(buf))
		}
		n, err := c.input.Read(buf[len(buf):min(size, cap(buf))])
		if buf = buf[:len(buf)+n]; err != nil {
			return buf, err
		}
	}
	return buf, nil
}

// cut returns the end of the last whole row in data, which starts with a row,
// or 0. A line end of the wrong kind may pass for one: its row is refused.
func (c *chunker) cut(data []byte, final bool) int {
	if c.Kind == Binary {
		return binaryRowsEnd(data, len(c.Columns))
	}
	if c.Kind == JSONL {
		return bytes.LastIndexByte(data, '\n') + 1
	}
	if c.ends == unknownEnd {
		if c.ends = c.firstLineEnd(data, final); c.ends == unknownEnd {
			return 0
		}
	}
	if !final {
		data = data[:max(len(data)-lookahead, 0)]
	}
	end := byte('\n')
	if c.ends == cr {
		end = '\r'
	}
	switch {
	case c.Kind == Text:
		return lastUnescaped(data, end) + 1
	case c.Escape == c.Quote:
		return lastUnquoted(data, end, c.Quote) + 1
	}
	cut := 0
	for i := c.lineLength(data); i < len(data); i += 1 + c.lineLength(data[i+1:]) {
		if data[i] == end {
			cut = i + 1
		}
	}
	return cut
}

func (c *chunker) firstLineEnd(data []byte, final bool) lineEnd {
	switch rest := data[c.lineLength(data):]; {
	case len(rest) == 0:
		return unknownEnd
	case rest[0] == '\n':
		return lf
	case len(rest) == 1 && !final:
		return unknownEnd
	case len(rest) > 1 && rest[1] == '\n':
		return crlf
	}
	return cr
}

// lineLength returns the position of the first CR or LF that is neither quoted
// nor escaped, or len(data).
func (o *Options) lineLength(data []byte) int {
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case !quoted && (c == '\n' || c == '\r'):
			return i
		case o.Kind == Text:
			if c == '\\' {
				i++
			}
		case quoted && o.escapes(data[i:]):
			i++
		case c == o.Quote:
			quoted = !quoted
		}
	}
	return len(data)
}

// escapes reports whether quoted CSV text starts with an escape sequence.
func (o *Options) escapes(text []byte) bool {
	return len(text) > 1 && text[0] == o.Escape && (text[1] == o.Escape || text[1] == o.Quote)
}

func lastUnescaped(data []byte, c byte) int {
	for {
		i := bytes.LastIndexByte(data, c)
		if i < 0 {
			return i
		}
		if data = bytes.TrimRight(data[:i], `\`); (i-len(data))%2 == 0 {
			return i
		}
	}
}

// lastUnquoted relies on an escaped quote being two quotes: a byte is outside
// quotes just when an even number of them come before it.
func lastUnquoted(data []byte, c, quote byte) int {
	mark := []byte{quote}
	for quotes := bytes.Count(data, mark); ; {
		i := bytes.LastIndexByte(data, c)
		if i < 0 {
			return i
		}
		if quotes -= bytes.Count(data[i:], mark); quotes%2 == 0 {
			return i
		}
		data = data[:i]
	}
}

// hasEndMarker reports whether text has a `\.`, which either ends it or is an error.
func hasEndMarker(data []byte) bool {
	for {
		i := bytes.IndexByte(data, '\\')
		if i < 0 || i+1 == len(data) {
			return false
		}
		if data[i+1] == '.' {
			return true
		}
		data = data[i+2:]
	}
}
