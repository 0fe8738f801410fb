package extsort

import (
	"bytes"
	"encoding/binary"
)

// A record is one piece, so that reordering it is one copy. Integers are
// little-endian.
//
//	| size u32 | key size u32 | key | payload |
type record []byte

const recordHeader = 8

// Slack is the spare capacity behind a key or a payload that has been sorted, which
// lets words be read whole.
const Slack = 16

// recordAt returns the record at the start of buf.
func recordAt(buf []byte) record { return buf[:binary.LittleEndian.Uint32(buf)] }

func (r record) key() []byte {
	return r[recordHeader : recordHeader+binary.LittleEndian.Uint32(r[4:])]
}

// keyPrefix is the start of a key, padded with zeros.
type keyPrefix struct{ hi, lo uint64 }

const prefixSize = 16

// prefixOf reads up to Slack bytes beyond the key.
func prefixOf(key []byte) keyPrefix {
	padded := key[:prefixSize]
	p := keyPrefix{binary.BigEndian.Uint64(padded), binary.BigEndian.Uint64(padded[8:])}
	if len(key) < prefixSize {
		p.hi &^= ^uint64(0) >> (8 * len(key))
		p.lo &^= ^uint64(0) >> (8 * max(len(key)-8, 0))
	}
	return p
}

func (p keyPrefix) less(q keyPrefix) bool { return p.hi < q.hi || p.hi == q.hi && p.lo < q.lo }

// compareKeys orders two records, given their prefixes.
func compareKeys(p keyPrefix, a record, q keyPrefix, b record) int {
	switch {
	case p == q:
		return bytes.Compare(a.key(), b.key())
	case p.less(q):
		return -1
	}
	return 1
}
