package builtin

import (
	"encoding/binary"
	"math/bits"
)

// addHashes adds the hash functions whose values applications keep, as the keys of
// advisory locks or the numbers of buckets. So they must be PostgreSQL's to the bit.
func addHashes(t *table) {
	t.fn("hashtext", of(tText), tInt4, ints(func(r *row) (int64, error) { return int64(int32(lookup3(r.bytes(0), 0))), nil }))
	t.fn("hashtextextended", of(tText, tInt8), tInt8, ints(func(r *row) (int64, error) {
		return int64(lookup3(r.bytes(0), uint64(r.int(1)))), nil
	}))
}

// lookup3 is Bob Jenkins's hash, started and padded as in PostgreSQL.
func lookup3(data []byte, seed uint64) uint64 {
	start := 0x9e3779b9 + 3923095 + uint32(len(data))
	s := hashState{start, start, start}
	if seed != 0 {
		s[0], s[1] = s[0]+uint32(seed>>32), s[1]+uint32(seed)
		s.mix()
	}
	for ; len(data) >= hashBlock; data = data[hashBlock:] {
		s.add(data)
		s.mix()
	}
	// The last word leaves its lowest byte empty.
	var tail [hashBlock]byte
	copy(tail[9:], data[copy(tail[:8], data):])
	s.add(tail[:])
	s.finish()
	return uint64(s[1])<<32 | uint64(s[2])
}

const hashBlock = 12

type hashState [3]uint32

func (s *hashState) add(block []byte) {
	for i := range s {
		s[i] += binary.LittleEndian.Uint32(block[4*i:])
	}
}

func (s *hashState) mix() {
	for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
		x, next, last := &s[i%3], s[(i+1)%3], &s[(i+2)%3]
		*x = (*x - *last) ^ bits.RotateLeft32(*last, turn)
		*last += next
	}
}

func (s *hashState) finish() {
	for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		x, last := &s[(i+2)%3], s[(i+1)%3]
		*x = (*x ^ last) - bits.RotateLeft32(last, turn)
	}
}
