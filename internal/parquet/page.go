package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
	"strconv"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// olderDictionary is PLAIN_DICTIONARY, which the format deprecates and Spark still writes.
const olderDictionary pq.Encoding = 2

// pageHeader leaves out a page's statistics. The library's would write that it has no NULLs.
type pageHeader struct {
	Type                 pq.PageType                          `thrift:"1,required"`
	UncompressedPageSize int32                                `thrift:"2,required"`
	CompressedPageSize   int32                                `thrift:"3,required"`
	CRC                  int32                                `thrift:"4,optional"`
	DataPageHeader       thrift.Null[dataPageHeader]          `thrift:"5,optional"`
	DictionaryPageHeader thrift.Null[pq.DictionaryPageHeader] `thrift:"7,optional"`
	DataPageHeaderV2     thrift.Null[pq.DataPageHeaderV2]     `thrift:"8,optional"`
}

type dataPageHeader struct {
	NumValues               int32       `thrift:"1,required"`
	Encoding                pq.Encoding `thrift:"2,required"`
	DefinitionLevelEncoding pq.Encoding `thrift:"3,required"`
	RepetitionLevelEncoding pq.Encoding `thrift:"4,required"`
}

// A workspace is what the leaves that one worker reads have in common.
type workspace struct {
	budget
	decompressor
	file           *io.SectionReader
	header, stored []byte
	counted        int
	numbers        []int32
}

// A pageReader steps through the pages of one chunk, and holds one of them.
type pageReader struct {
	*workspace
	node *node
	// size is the width of a plain value, or zero if that varies or is one bit.
	size   int
	isText bool

	chunk *chunkPages
	// offset is that of the next page, and unread counts the entries from there on.
	offset, unread int64

	dictionary dictionary
	page       []byte
	counted    int
	rewriter   rewriter
	// left counts the entries of the page that have not been read, and weight is about the
	// bytes of each.
	left, weight int
	reps, defs   runs
	// The values are in plain, or else in numbers: booleans, or places in the dictionary.
	plain     []byte
	inNumbers bool
	values    runs
	// zeros has those that Barge added to each decimal, if hasZeros is set.
	zeros     runs
	hasZeros  bool
	zerosHeld int
}

type dictionary struct {
	vector.Vector
	present bool
	longest int
	// suspect says that some of its text is not valid.
	suspect bool
	counted int
}

// plainSize returns the size field of a [pageReader].
func plainSize(e *pq.SchemaElement) int {
	switch e.Type.V {
	case pq.Int32, pq.Float:
		return 4
	case pq.Int64, pq.Double:
		return 8
	case pq.Int96:
		return 12
	case pq.FixedLenByteArray:
		return int(e.TypeLength.V)
	}
	return 0
}

func (p *pageReader) open(c *chunk) error {
	if c.OtherFile != "" {
		return pgerr.Unsupported("a Parquet column that is kept in another file")
	}
	p.chunk, p.offset, p.unread, p.left, p.dictionary.present = &c.Pages, c.Pages.Data, c.Pages.Entries, 0, false
	if at := c.Pages.Dictionary; at > 0 && (at < p.offset || p.offset == 0) {
		p.offset = at
	}
	if c.Pages.Type != p.node.element.Type.V || p.offset < int64(len(magic)) {
		return damaged("A row group does not agree with the schema.")
	}
	return p.readZeros()
}

// readZeros loads what [chunkEncoder.writeZeros] wrote.
func (p *pageReader) readZeros() error {
	size, err := strconv.Atoi(property(p.chunk.Properties, zerosKey))
	at := p.offset + p.chunk.Bytes
	if p.hasZeros = err == nil && size > 0 && at > 0 && int64(size) <= p.file.Size()-at; !p.hasZeros {
		return nil
	}
	if err := p.grow(&p.zerosHeld, size); err != nil {
		return err
	}
	p.zeros.start(padded(nil, size), zerosWidth)
	return readAt(p.file, p.zeros.src, at)
}

var errHeader = damaged("The header of a page is not valid.")

// more makes sure that the page has entries left, unless the chunk has none.
func (p *pageReader) more() (bool, error) {
	for p.left == 0 && p.unread > 0 {
		h, err := p.readHeader()
		switch {
		case err != nil:
		case h.Type == pq.DictionaryPage && h.DictionaryPageHeader.Valid:
			err = p.readDictionary(h)
		case h.Type == pq.DataPage && h.DataPageHeader.Valid:
			err = p.readPage(h)
		case h.Type == pq.DataPageV2 && h.DataPageHeaderV2.Valid:
			err = p.readPageV2(h)
		case h.Type == pq.IndexPage:
			p.offset += int64(h.CompressedPageSize)
		default:
			err = errHeader
		}
		if err != nil {
			return false, err
		}
	}
	return p.left > 0, nil
}

func (p *pageReader) readHeader() (*pageHeader, error) {
	rest := max(p.file.Size()-p.offset, 0)
	// Nothing says how long a header is, and its statistics may hold long values.
	for guess := int64(256); ; guess *= 16 {
		p.header = mem.Resize(p.header, int(min(guess, rest)))
		if err := readAt(p.file, p.header, p.offset); err != nil {
			return nil, err
		}
		h := new(pageHeader)
		if n, err := unmarshal(p.header, h); err == nil {
			if p.offset += int64(n); h.UncompressedPageSize < 0 || h.CompressedPageSize < 0 || int64(h.CompressedPageSize) > rest-int64(n) {
				return nil, errHeader
			}
			return h, nil
		}
		if guess >= min(rest, maxPageHeader) {
			return nil, errHeader
		}
	}
}

// readBody loads a page, and returns its first bare bytes, which are never compressed, apart
// from the others.
func (p *pageReader) readBody(h *pageHeader, bare int, compressed bool) (head, body []byte, err error) {
	stored, size := int(h.CompressedPageSize), int(h.UncompressedPageSize)
	compressed = compressed && p.chunk.Codec != pq.Uncompressed
	if bare > min(stored, size) || !compressed && stored != size {
		return nil, nil, errHeader
	}
	buffer, counted := &p.page, &p.counted
	if compressed {
		buffer, counted = &p.stored, &p.workspace.counted
	}
	if err := p.grow(counted, stored); err != nil {
		return nil, nil, err
	}
	*buffer = padded(*buffer, stored)
	if err := readAt(p.file, *buffer, p.offset); err != nil {
		return nil, nil, err
	}
	if p.offset += int64(stored); h.CRC != 0 && crc32.ChecksumIEEE(*buffer) != uint32(h.CRC) {
		return nil, nil, damaged("The checksum of a page is wrong.")
	}
	if !compressed {
		return p.page[:bare], p.page[bare:], nil
	}
	if err := p.grow(&p.counted, size); err != nil {
		return nil, nil, err
	}
	if body, err = p.expand(p.chunk.Codec, p.page, p.stored[bare:], size-bare); err != nil {
		return nil, nil, err
	}
	p.page = append(append(body, p.stored[:bare]...), make([]byte, padding)...)
	return p.page[len(body):size], p.page[:len(body)], nil
}

func (p *pageReader) readDictionary(h *pageHeader) (err error) {
	d, n := &p.dictionary, int(h.DictionaryPageHeader.V.NumValues)
	if e := h.DictionaryPageHeader.V.Encoding; d.present || n < 0 || e != pq.Plain && e != olderDictionary {
		return errHeader
	}
	_, body, err := p.readBody(h, 0, true)
	if err != nil {
		return err
	}
	if n/8 > len(body) {
		return errValues
	}
	if err := p.grow(&d.counted, len(body)+8*n); err != nil {
		return err
	}
	d.Reset(d.Type, n)
	p.startPlain(body)
	if d.suspect, err = p.readValues(&d.Vector, d.Words); err != nil {
		return err
	}
	if d.present, d.longest = true, p.size; p.chunk.Type == pq.ByteArray {
		for _, span := range d.Words {
			d.longest = max(d.longest, vector.SpanLen(span))
		}
	}
	return nil
}

func (p *pageReader) readPage(h *pageHeader) error {
	data := &h.DataPageHeader.V
	if err := p.count(data.NumValues); err != nil {
		return err
	}
	_, body, err := p.readBody(h, 0, true)
	if err != nil {
		return err
	}
	if body, err = p.cutLevels(&p.reps, body, p.node.rep, data.RepetitionLevelEncoding); err != nil {
		return err
	}
	if body, err = p.cutLevels(&p.defs, body, p.node.def, data.DefinitionLevelEncoding); err != nil {
		return err
	}
	return p.startValues(body, data.Encoding)
}

func (p *pageReader) readPageV2(h *pageHeader) error {
	data := &h.DataPageHeaderV2.V
	reps, defs := int(data.RepetitionLevelsByteLength), int(data.DefinitionLevelsByteLength)
	if err := p.count(data.NumValues); err != nil || reps < 0 || defs < 0 {
		return errHeader
	}
	levels, body, err := p.readBody(h, reps+defs, data.IsCompressed.V || !data.IsCompressed.Valid)
	if err != nil {
		return err
	}
	p.reps.start(levels[:reps], levelWidth(p.node.rep))
	p.defs.start(levels[reps:], levelWidth(p.node.def))
	return p.startValues(body, data.Encoding)
}

func (p *pageReader) count(entries int32) error {
	if entries < 0 || int64(entries) > p.unread {
		return errHeader
	}
	p.left, p.unread = int(entries), p.unread-int64(entries)
	return nil
}

func levelWidth(highest int32) int { return bits.Len32(uint32(highest)) }

var errLevels = damaged("The levels of a page are not valid.")

func (p *pageReader) cutLevels(r *runs, body []byte, highest int32, encoding pq.Encoding) (rest []byte, err error) {
	switch width := levelWidth(highest); {
	case highest == 0:
		return body, nil
	case encoding == pq.RLE:
		if levels, rest, ok := cutPrefixed(body); ok {
			r.start(levels, width)
			return rest, nil
		}
	case encoding == pq.BitPacked && (p.left*width+7)/8 <= len(body):
		// The oldest encoding packs from the high bit.
		if err := p.grow(&p.counted, len(p.page)+2*p.left); err != nil {
			return nil, err
		}
		levels := padded(nil, p.left)
		for bit := range p.left * width {
			levels[bit/width] = levels[bit/width]<<1 | body[bit/8]>>(7-bit%8)&1
		}
		r.start(levels, 8)
		r.packed = p.left
		return body[(p.left*width+7)/8:], nil
	}
	return nil, errLevels
}

// cutPrefixed splits off the bytes that follow a length.
func cutPrefixed(b []byte) (value, rest []byte, ok bool) {
	if len(b) < 4 || int64(binary.LittleEndian.Uint32(b)) > int64(len(b)-4) {
		return nil, nil, false
	}
	end := 4 + int(binary.LittleEndian.Uint32(b))
	return b[4:end], b[end:], true
}
