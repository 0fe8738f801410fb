package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/vector"
)

const (
	// A page ends with the row that reaches either size.
	pageBytes   = 1 << 20
	pageEntries = 32 << 10
	// dictionarySample is the number of values after which a dictionary must have paid off.
	dictionarySample = 8 << 10
	// maxStatistic is the longest least or greatest value that is recorded.
	maxStatistic = 256
)

// encoded is one column of a row group.
type encoded struct {
	data []byte
	// chunks have offsets within data.
	chunks []pq.ColumnChunk
}

// A chunkEncoder belongs to one worker.
type chunkEncoder struct {
	compressor
	style *datum.Style
	out   *encoded
	meta  *pq.ColumnMetaData

	// present has the values that are not NULL, and physical the form that they are written in.
	present, physical vector.Vector
	rows              []int32
	// codes has each value's place in the dictionary, and distinct the first value with each.
	codes, distinct []int32
	ofWord          map[int64]int32
	ofBytes         map[string]int32
	page, scratch   []byte
}

func (c *chunkEncoder) encodeColumn(f *field, v *vector.Vector, out *encoded) error {
	c.out, out.data, out.chunks = out, out.data[:0], nil
	return f.shred(entries{values: v}, c.encodeLeaf)
}

func (c *chunkEncoder) encodeLeaf(f *field, e entries) error {
	c.rows = c.rows[:0]
	for i, def := range e.defs {
		if def == e.def {
			c.rows = append(c.rows, int32(i))
		}
	}
	c.present.Gather(e.values, c.rows)
	if c.physical.Slice(&c.present, 0, len(c.rows)); f.store.encode != nil {
		if err := f.store.encode(f, c.style, &c.present, &c.physical); err != nil {
			return err
		}
	}
	start := int64(len(c.out.data))
	c.meta = &pq.ColumnMetaData{
		Type: f.store.element.Type.V, Encoding: []pq.Encoding{pq.Plain, pq.RLE}, PathInSchema: e.path, Codec: c.codec, NumValues: int64(len(e.defs)),
	}
	coded := c.makeDictionary()
	if coded {
		c.meta.Encoding = append(c.meta.Encoding, pq.RLEDictionary)
		c.page = c.appendPlain(c.page[:0], c.distinct)
		header := pq.DictionaryPageHeader{NumValues: int32(len(c.distinct)), Encoding: pq.Plain}
		if err := c.writePage(&pageHeader{Type: pq.DictionaryPage, DictionaryPageHeader: thrift.New(header)}); err != nil {
			return err
		}
	}
	c.meta.DictionaryPageOffset, c.meta.DataPageOffset = start, int64(len(c.out.data))
	for i := range c.rows {
		c.rows[i] = int32(i)
	}
	if err := c.writePages(e, coded); err != nil {
		return err
	}
	c.meta.TotalCompressedSize, c.meta.Statistics.NullCount = int64(len(c.out.data))-start, int64(len(e.defs)-len(c.rows))
	if coded {
		c.bound(c.distinct)
	} else {
		c.bound(c.rows)
	}
	if f.digits != nil && f.precision > 0 {
		if err := c.writeZeros(f.scale); err != nil {
			return err
		}
	}
	c.out.chunks = append(c.out.chunks, pq.ColumnChunk{MetaData: *c.meta})
	return nil
}

func (c *chunkEncoder) hasBytes() bool { return c.meta.Type >= pq.ByteArray }

// makeDictionary gives up where most values are distinct, or the dictionary is large.
func (c *chunkEncoder) makeDictionary() bool {
	v := &c.physical
	switch {
	case c.meta.Type == pq.Boolean || v.Len() == 0:
		return false
	case c.hasBytes():
		return codeValues(c, &c.ofBytes, func(i int) (string, int) { b := v.Bytes(i); return unsafecast.String(b), len(b) })
	}
	return codeValues(c, &c.ofWord, func(i int) (int64, int) { return v.Words[i], 8 })
}

func codeValues[K comparable](c *chunkEncoder, table *map[K]int32, keyAt func(int) (key K, size int)) bool {
	if *table == nil {
		*table = map[K]int32{}
	}
	known, n, total := *table, c.physical.Len(), 0
	defer clear(known)
	c.codes, c.distinct = mem.Resize(c.codes, n), c.distinct[:0]
	for i := range n {
		key, size := keyAt(i)
		code, ok := known[key]
		if !ok {
			code, c.distinct = int32(len(c.distinct)), append(c.distinct, int32(i))
			if total += size; total > pageBytes || i >= dictionarySample && len(c.distinct) > i/8*7 {
				return false
			}
			known[key] = code
		}
		c.codes[i] = code
	}
	return len(c.distinct) <= n/2
}

// appendPlain appends some of the physical values in the PLAIN encoding.
func (c *chunkEncoder) appendPlain(dst []byte, rows []int32) []byte {
	switch v := &c.physical; c.meta.Type {
	case pq.Boolean:
		for k, i := range rows {
			if k%8 == 0 {
				dst = append(dst, 0)
			}
			dst[len(dst)-1] |= byte(v.Words[i]) << (k % 8)
		}
	case pq.Int32:
		for _, i := range rows {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(v.Words[i]))
		}
	case pq.Float:
		for _, i := range rows {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats()[i])))
		}
	case pq.Int64, pq.Double:
		for _, i := range rows {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(v.Words[i]))
		}
	case pq.ByteArray:
		for _, i := range rows {
			dst = appendPrefixed(dst, v.Bytes(int(i)))
		}
	default:
		for _, i := range rows {
			dst = append(dst, v.Bytes(int(i))...)
		}
	}
	return dst
}

func appendPrefixed(dst, value []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
}

func (c *chunkEncoder) writePages(e entries, coded bool) (err error) {
	varies := c.meta.Type == pq.ByteArray && !coded
	for from, value := 0, 0; from < len(e.defs); {
		to, first, size := from, value, 0
		for ; to < len(e.defs) && (size < pageBytes && to-from < pageEntries || levelAt(e.reps, to) > 0); to++ {
			if e.defs[to] == e.def {
				if varies {
					size += vector.SpanLen(c.physical.Words[value])
				}
				value++
			}
		}
		if c.page = c.page[:0]; e.rep > 0 {
			err = c.appendLevels(e.reps[from:to], e.rep)
		}
		err = cmp.Or(err, c.appendLevels(e.defs[from:to], e.def))
		header := dataPageHeader{NumValues: int32(to - from), DefinitionLevelEncoding: pq.RLE, RepetitionLevelEncoding: pq.RLE}
		if coded {
			header.Encoding, err = pq.RLEDictionary, cmp.Or(err, c.appendCodes(c.codes[first:value]))
		} else {
			c.page = c.appendPlain(c.page, c.rows[first:value])
		}
		if err != nil {
			return err
		}
		if err := c.writePage(&pageHeader{Type: pq.DataPage, DataPageHeader: thrift.New(header)}); err != nil {
			return err
		}
		from = to
	}
	return nil
}

func (c *chunkEncoder) appendLevels(levels []uint8, highest uint8) (err error) {
	c.scratch, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(c.scratch, levels)
	c.page = appendPrefixed(c.page, c.scratch)
	return err
}

func (c *chunkEncoder) appendCodes(codes []int32) (err error) {
	width := max(bits.Len(uint(len(c.distinct)-1)), 1)
	c.scratch, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(c.scratch, codes)
	c.page = append(append(c.page, byte(width)), c.scratch...)
	return err
}

func (c *chunkEncoder) writePage(h *pageHeader) error {
	if len(c.page) > maxHeld {
		return errValueSize
	}
	stored, err := c.compress(c.page)
	if err != nil {
		return err
	}
	h.UncompressedPageSize, h.CompressedPageSize, h.CRC = int32(len(c.page)), int32(len(stored)), int32(crc32.ChecksumIEEE(stored))
	header, err := thrift.Marshal(&compact, h)
	c.out.data = append(append(c.out.data, header...), stored...)
	c.meta.TotalUncompressedSize += int64(len(header) + len(c.page))
	return err
}

// bound records the least and the greatest of some values.
func (c *chunkEncoder) bound(rows []int32) {
	v, t := &c.physical, c.meta.Type
	isFloat := t == pq.Float || t == pq.Double
	// A reader that skips chunks by their bounds would miss a NaN.
	if len(rows) == 0 || isFloat && slices.ContainsFunc(v.Floats(), math.IsNaN) {
		return
	}
	order := func(i, j int32) int { return cmp.Compare(v.Words[i], v.Words[j]) }
	switch {
	case isFloat:
		order = func(i, j int32) int { return cmp.Compare(v.Floats()[i], v.Floats()[j]) }
	case t == pq.ByteArray:
		order = func(i, j int32) int { return bytes.Compare(v.Bytes(int(i)), v.Bytes(int(j))) }
	case t == pq.FixedLenByteArray:
		order = func(i, j int32) int {
			x, y := v.Bytes(int(i)), v.Bytes(int(j))
			if x[0] != y[0] {
				return cmp.Compare(int8(x[0]), int8(y[0]))
			}
			return bytes.Compare(x, y)
		}
	}
	ends := []int32{slices.MinFunc(rows, order), slices.MaxFunc(rows, order)}
	if t == pq.ByteArray && max(len(v.Bytes(int(ends[0]))), len(v.Bytes(int(ends[1])))) > maxStatistic {
		return
	}
	least, greatest := c.appendPlain(nil, ends[:1]), c.appendPlain(nil, ends[1:])
	if t == pq.ByteArray {
		least, greatest = least[4:], greatest[4:]
	}
	// A bound of zero must take in both zeros.
	if isFloat && v.Floats()[ends[0]] == 0 {
		least[len(least)-1] = 0x80
	}
	if isFloat && v.Floats()[ends[1]] == 0 {
		greatest[len(greatest)-1] = 0
	}
	c.meta.Statistics.MinValue, c.meta.Statistics.MaxValue = least, greatest
}

// writeZeros follows a chunk of decimals with the number of zeros that each was given to reach
// the common scale. Other readers never look there.
func (c *chunkEncoder) writeZeros(scale int) (err error) {
	v := &c.present
	if v.UnifyScale(); v.Len() == 0 || len(v.Scales) == 0 && int(v.Scale) == scale {
		return nil
	}
	zeros := make([]uint8, v.Len())
	for i := range zeros {
		zeros[i] = uint8(scale - datum.NumericAt(v, i).Scale())
	}
	c.scratch, err = (&rle.Encoding{BitWidth: zerosWidth}).EncodeLevels(c.scratch, zeros)
	c.out.data = append(c.out.data, c.scratch...)
	c.meta.KeyValueMetadata = []pq.KeyValue{{Key: zerosKey, Value: strconv.Itoa(len(c.scratch))}}
	return err
}
