package btree

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/pierrec/lz4/v4"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A cell holds one string, in the first of these forms that can:
//
//	| 0  size (7 bits)  | string |
//	| 10 size (14 bits) | string |
//	| 11 size (14 bits) | length of the string (u32) | LZ4 block |
//
// Sizes are big-endian, and count the bytes after them.
const (
	longCell   = 0x80
	packedCell = 0xc0

	// MaxEntry is the most that an entry may take, compressed if need be. Three
	// separators of this size fit in a node, so splits leave two children a side.
	MaxEntry = (capacity-(slotSize+1+childSize))/3 - (slotSize + 2 + childSize)
	// maxExpanded is more than LZ4 can pack into MaxEntry.
	maxExpanded = 256 * MaxEntry
)

var emptyCell = []byte{0}

func cellSize(cell []byte) int {
	if cell[0] < longCell {
		return 1 + int(cell[0])
	}
	return 2 + int(binary.BigEndian.Uint16(cell)&^(packedCell<<8))
}

// cellString returns the string of a cell. That of a damaged one is empty.
func cellString(cell []byte) []byte {
	size := cellSize(cell)
	switch {
	case cell[0] < longCell:
		return cell[1:size]
	case cell[0] < packedCell:
		return cell[2:size]
	case size < 6 || binary.LittleEndian.Uint32(cell[2:]) > maxExpanded:
		return cell[:0]
	}
	s := make([]byte, binary.LittleEndian.Uint32(cell[2:]))
	if n, err := lz4.UncompressBlock(cell[6:size], s); err != nil || n != len(s) {
		return s[:0]
	}
	return s
}

var compressors = sync.Pool{New: func() any { return &lz4.CompressorHC{Level: lz4.Level1} }}

// appendCell appends the cell for a string, unless that is too large.
func appendCell(dst, s []byte) ([]byte, bool) {
	switch {
	case len(s) < longCell:
		return append(append(dst, byte(len(s))), s...), true
	case len(s) <= MaxEntry:
		return append(binary.BigEndian.AppendUint16(dst, longCell<<8|uint16(len(s))), s...), true
	case len(s) > maxExpanded:
		return dst, false
	}
	c := compressors.Get().(*lz4.CompressorHC)
	defer compressors.Put(c)
	start, bound := len(dst), lz4.CompressBlockBound(len(s))
	dst = slices.Grow(dst, 6+bound)
	n, err := c.CompressBlock(s, dst[start+6:start+6+bound])
	if err != nil || n == 0 || 4+n > MaxEntry {
		return dst, false
	}
	dst = binary.BigEndian.AppendUint16(dst, packedCell<<8|uint16(4+n))
	return binary.LittleEndian.AppendUint32(dst, uint32(len(s)))[:start+6+n], true
}

// CheckSize returns the error that inserting an entry would, if it is too large.
func (t *Tree) CheckSize(entry []byte) error {
	if _, ok := appendCell(nil, entry); !ok {
		return t.tooLarge(entry)
	}
	return nil
}

func (t *Tree) tooLarge(entry []byte) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, `index row size %d exceeds btree maximum %d for index "%s"`, len(entry), MaxEntry, t.name).
		WithHint("Values larger than 1/3 of a buffer page cannot be indexed.\n" +
			"Consider a function index of an MD5 hash of the value, or use full text indexing.")
}

func commonPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// separator returns the cell of a short string that is above left and not above
// the entry right.
func separator(left, right []byte) []byte {
	cell, ok := appendCell(nil, right[:min(commonPrefix(left, right)+1, len(right))])
	if !ok {
		// Part of a string can compress worse than the whole, which is known to fit.
		cell, _ = appendCell(nil, right)
	}
	return cell
}

// MaxID is the most bytes that AppendID writes.
const MaxID = 9

// AppendID appends a row id in a form that keeps its order. The first byte has its
// top four bits, where methods keep flags, and the number of bytes that the rest
// needs. Those follow, big-endian.
func AppendID(dst []byte, id tableam.RowID) []byte {
	rest := uint64(id) << 4 >> 4
	size := (bits.Len64(rest) + 7) >> 3
	end := len(dst) + 1 + size
	return binary.BigEndian.AppendUint64(append(dst, byte(id>>60<<4)|byte(size)), rest<<(64-8*size))[:end]
}

// ReadID returns the id at the start of b and its size, or zeros if there is none.
func ReadID(b []byte) (tableam.RowID, int) {
	if len(b) == 0 || int(b[0]&0xf) >= len(b) {
		return 0, 0
	}
	size, rest := 1+int(b[0]&0xf), uint64(0)
	for _, c := range b[1:size] {
		rest = rest<<8 | uint64(c)
	}
	return tableam.RowID(uint64(b[0]>>4)<<60 | rest), size
}
