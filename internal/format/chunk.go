package format

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

const (
	// firstBufferSize keeps a small input from paying for a whole chunk.
	firstBufferSize = 4 << 10
	// maxRowSize lets any value that can be stored be loaded.
	maxRowSize = vector.MaxValue
	// maxQuotedRow is for a row of CSV that is still within quotes, nearly always because of a
	// stray one.
	maxQuotedRow = 256 << 20
	// lookahead is how far a broken character, which an error shows, can reach
	// beyond its chunk.
	lookahead     = utf8.UTFMax - 1
	byteOrderMark = "\xef\xbb\xbf"
)

// chunk is a run of whole rows, though the last chunk may stop anywhere.
type chunk struct {
	number int
	// data is followed in its array by lookahead more bytes of text, unless last.
	data []byte
	ends lineEnd
	last bool
	// unclosed says that data is one long row, with a quote that is never closed.
	unclosed bool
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

// next returns the next chunk, in buf if that is of a fitting size.
func (c *chunker) next(buf []byte) chunk {
	if cap(buf) > 4*max(c.ChunkSize, defaultChunkSize) {
		buf = nil
	}
	buf, err := c.fill(append(buf[:0], c.rest...), c.ChunkSize)
	cut, unclosed := c.cut(buf, err != nil), false
	for cut == 0 && err == nil {
		if c.Kind == Binary {
			buf, err = c.moreBinary(buf)
		} else {
			buf, unclosed, err = c.longRow(buf)
		}
		cut = c.cut(buf, err != nil)
	}
	if c.done = err != nil || c.Kind == Text && c.hasEndMarker(buf[:cut]); !c.done {
		buf, c.rest = buf[:cut], append(c.rest[:0], buf[cut:]...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	c.count++
	return chunk{number: c.count - 1, data: buf, ends: c.ends, last: c.done, unclosed: unclosed, err: err}
}

func (c *chunker) hasEndMarker(rows []byte) bool {
	if c.count == 0 {
		rows = bytes.TrimPrefix(rows, []byte(byteOrderMark))
	}
	return hasEndMarker(rows, c.ends)
}

func errRowTooLong(limit int) *pgerr.Error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "row is too long").WithDetail("A row may take up to %d bytes.", limit)
}

// longRow reads on until the row that starts in buf has ended. It takes blocks, and joins them
// only then, so a row that never ends is neither copied nor scanned again.
func (c *chunker) longRow(buf []byte) (_ []byte, unclosed bool, err error) {
	a, b := c.ends.last(), c.ends.last()
	if c.ends == unknownEnd && c.Kind != JSONL {
		b = '\r'
	}
	scanner, blocks, size := lineScanner{Options: &c.Options}, [][]byte{buf}, len(buf)
	open := scanner.passes(buf, a, b)
	for open && err == nil {
		switch {
		case size >= maxRowSize:
			return nil, false, errRowTooLong(maxRowSize)
		case size >= maxQuotedRow && scanner.quoted:
			return nil, false, errRowTooLong(maxQuotedRow).WithHint("A quote that opens in this row may never be closed.")
		}
		n := min(size, defaultChunkSize, maxRowSize-size)
		buf = make([]byte, n)
		if err := mem.Charge(c.Memory, unsafe.SliceData(buf), n); err != nil {
			return nil, false, err
		}
		buf, err = c.fill(buf[:0], n)
		blocks, size, open = append(blocks, buf), size+len(buf), scanner.passes(buf, a, b)
	}
	if len(blocks) > 1 {
		buf = make([]byte, 0, size+size/16+2*chunkPadding)
		if err := mem.Charge(c.Memory, unsafe.SliceData(buf), cap(buf)); err != nil {
			return nil, false, err
		}
		for _, block := range blocks {
			buf = append(buf, block...)
		}
	}
	if err == nil {
		buf, err = c.fill(buf, size+1+lookahead)
	}
	return buf, open && scanner.quoted && size > defaultChunkSize, err
}

// moreBinary reads on in a long row. Memory grows with the bytes that arrive, not with the
// lengths that they claim.
func (c *chunker) moreBinary(buf []byte) ([]byte, error) {
	if len(buf) >= maxRowSize {
		return nil, errRowTooLong(maxRowSize)
	}
	room := cap(buf)
	buf, err := c.fill(buf, min(2*len(buf), maxRowSize))
	if cap(buf) > room {
		if err := mem.Charge(c.Memory, unsafe.SliceData(buf), cap(buf)); err != nil {
			return nil, err
		}
	}
	return buf, err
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
			buf = slices.Grow(buf, want+want/16+chunkPadding-len(buf))
		}
		n, err := c.input.Read(buf[len(buf):min(size, cap(buf))])
		if buf = buf[:len(buf)+n]; err != nil {
			return buf, err
		}
	}
	return buf, nil
}

// cut returns the end of the last whole row in data, which starts with a row,
// or 0.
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
	end := c.ends.last()
	switch {
	case c.Kind == Text:
		return lastUnescaped(data, end) + 1
	case c.Escape == c.Quote:
		return lastUnquoted(data, end, c.Quote, false) + 1
	}
	cut := 0
	for i := c.rowLength(data, end); i < len(data); i = cut + c.rowLength(data[cut:], end) {
		cut = i + 1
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

func lastUnescaped(data []byte, c byte) int {
	for {
		i := bytes.LastIndexByte(data, c)
		if i < 0 {
			return i
		}
		if data = data[:i]; !endsInEscape(data) {
			return i
		}
	}
}

// lastUnquoted relies on an escaped quote being two quotes: a byte is outside
// quotes just when an even number of them come before it in its row.
func lastUnquoted(data []byte, c, quote byte, startsQuoted bool) int {
	mark := []byte{quote}
	for quotes := bytes.Count(data, mark); ; {
		i := bytes.LastIndexByte(data, c)
		if i < 0 {
			return i
		}
		if quotes -= bytes.Count(data[i:], mark); (quotes%2 == 1) == startsQuoted {
			return i
		}
		data = data[:i]
	}
}
