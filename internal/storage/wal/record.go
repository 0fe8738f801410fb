package wal

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/pgerr"
)

// A log file is named by the LSN of its first byte, in 16 hex digits, and holds
// whole records followed by zeros. Integers are little-endian.
//
//	0        4          8       12           16     17
//	+--------+----------+-------+------------+------+------+----------------+
//	| length | body CRC | lag   | header CRC | kind | data | 0xFF, to 8n    |
//	+--------+----------+-------+------------+------+------+----------------+
//	                                         |<-- length ->|
//
// The header CRC covers the log's salt, the record's LSN and the 12 bytes before
// it, so that neither a misplaced record nor a user's data passes for a record.
// The lag is the distance back to the point up to which the log had been synced
// when the record was made. It tells damage from a torn tail, and so do the one to
// eight trailing bytes, which no crash leaves at the end of an unfinished record.
const (
	headerSize = 16
	alignment  = 8
	trailer    = 0xff
	unknownLag = math.MaxUint32
)

// Kind is the first byte of a record. The package that writes a kind describes
// the rest.
type Kind = byte

// The kinds of record.
const (
	KindChange Kind = iota + 1
	KindGrow
	KindSynced
	KindBlocks
	KindDrop
	KindCommit
	KindWriteLease
	KindObjectLease
	KindTouch
	KindTruncate
	KindDropPiece
	KindChanged
	// KindLimit is above them all.
	KindLimit
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum continues a CRC-32C over data.
func Checksum(crc uint32, data []byte) uint32 { return crc32.Update(crc, castagnoli, data) }

// ChecksumWord continues a CRC-32C over a little-endian integer. Unlike
// Checksum, it needs no buffer on the heap.
func ChecksumWord(crc uint32, word uint64) uint32 {
	crc = ^crc
	for range 8 {
		crc = castagnoli[byte(crc)^byte(word)] ^ crc>>8
		word >>= 8
	}
	return ^crc
}

func recordSize(body int) int { return (headerSize + body + alignment) &^ (alignment - 1) }

func headerChecksum(salt uint32, at LSN, header []byte) uint32 {
	return Checksum(ChecksumWord(salt, uint64(at)), header[:12])
}

func appendRecord(dst []byte, salt uint32, at, synced LSN, body []byte, bodyCRC uint32) []byte {
	start := len(dst)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(body)))
	dst = binary.LittleEndian.AppendUint32(dst, bodyCRC)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(min(at-synced, unknownLag)))
	dst = binary.LittleEndian.AppendUint32(dst, headerChecksum(salt, at, dst[start:]))
	dst = append(dst, body...)
	padding := [alignment]byte{trailer, trailer, trailer, trailer, trailer, trailer, trailer, trailer}
	return append(dst, padding[:start+recordSize(len(body))-len(dst)]...)
}

// parseHeader reports whether data starts with the header of a record at an LSN.
func parseHeader(data []byte, salt uint32, at LSN) (length, lag uint32, ok bool) {
	if len(data) < headerSize {
		return 0, 0, false
	}
	length, lag = binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[8:])
	return length, lag, length != 0 && binary.LittleEndian.Uint32(data[12:]) == headerChecksum(salt, at, data)
}

// parseRecord returns the body of the record that data starts with, or nil.
func parseRecord(data []byte, salt uint32, at LSN) []byte {
	length, _, ok := parseHeader(data, salt, at)
	if !ok || uint64(length) > uint64(len(data)) || recordSize(int(length)) > len(data) {
		return nil
	}
	body := data[headerSize:][:length]
	if Checksum(0, body) != binary.LittleEndian.Uint32(data[4:]) {
		return nil
	}
	return body
}

// AppendUints appends integers as uvarints.
func AppendUints(dst []byte, values ...uint64) []byte {
	for _, v := range values {
		dst = binary.AppendUvarint(dst, v)
	}
	return dst
}

// AppendSet appends the number of ranges, and for each its distance from the end
// of the one before and its length, all as uvarints.
func AppendSet(dst []byte, set interval.Set) []byte {
	dst = AppendUints(dst, uint64(len(set)))
	var end uint64
	for _, r := range set {
		dst = AppendUints(dst, r.Lo-end, r.Hi-r.Lo)
		end = r.Hi
	}
	return dst
}

// Decoder reads the fields of a record or a checkpoint. After a failure it
// returns zeros.
type Decoder struct {
	data   []byte
	failed bool
}

// NewDecoder returns a decoder whose results may point into data.
func NewDecoder(data []byte) *Decoder { return &Decoder{data: data} }

// Fail marks the data as malformed.
func (d *Decoder) Fail() { d.data, d.failed = nil, true }

// More reports whether any bytes are left.
func (d *Decoder) More() bool { return len(d.data) > 0 }

// Err reports whether all fields so far were well formed.
func (d *Decoder) Err() error {
	if d.failed {
		return pgerr.Corrupt("malformed record in the log or the checkpoint")
	}
	return nil
}

// Uint reads a uvarint.
func (d *Decoder) Uint() uint64 {
	v, n := binary.Uvarint(d.data)
	if n <= 0 {
		d.Fail()
		return 0
	}
	d.data = d.data[n:]
	return v
}

// MaxCount is above every id, position and number that a database can reach, and leaves
// room to add to any of them.
const MaxCount = 1 << 62

// UpTo reads a uvarint that may not exceed a limit.
func (d *Decoder) UpTo(limit uint64) uint64 {
	v := d.Uint()
	if v > limit {
		d.Fail()
		return 0
	}
	return v
}

// Bytes reads n bytes.
func (d *Decoder) Bytes(n uint64) []byte {
	if n > uint64(len(d.data)) {
		d.Fail()
		return nil
	}
	b := d.data[:n]
	d.data = d.data[n:]
	return b
}

// Set reads what AppendSet wrote.
func (d *Decoder) Set() (set interval.Set) {
	for n := d.Uint(); n > 0 && !d.failed; n-- {
		lo := set.End() + d.UpTo(MaxCount-set.End())
		set.Add(lo, lo+d.UpTo(MaxCount-lo))
	}
	return set
}

// Rest reads all that is left.
func (d *Decoder) Rest() []byte { return d.Bytes(uint64(len(d.data))) }
