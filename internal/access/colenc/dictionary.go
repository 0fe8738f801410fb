package colenc

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/barge/barge/vector"
)

const (
	dictSlotBits = 12
	keyBytes     = 16
)

// textDictionary finds the distinct strings of a block.
type textDictionary struct {
	// A slot holds a position in spans and keys, counted from 1.
	slots [1 << dictSlotBits]uint16
	spans words
	keys  [vector.MaxRows]key
}

// key is a string of up to keyBytes, padded with zeros, or else its hash. Names
// are mostly short, and so are hashed and compared with no branch on their length.
type key struct{ lo, hi uint64 }

var keyMasks = func() (masks [keyBytes + 1]key) {
	for n := range masks {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func slowKey(s []byte) key {
	if len(s) > keyBytes {
		return key{lo: xxh3.Hash(s)}
	}
	var padded [keyBytes]byte
	copy(padded[:], s)
	return key{le.Uint64(padded[:]), le.Uint64(padded[8:])}
}

// build returns the distinct spans and sets each one's position in codes, or
// returns nil if too many are distinct.
func (d *textDictionary) build(codes []int64, data []byte, spans []int64, constant bool, m *Model) []int64 {
	if constant || allEqual(data, spans) {
		clear(codes)
		return append(d.spans[:0], spans[0])
	}
	if m.dictionaryRest > 0 {
		m.dictionaryRest--
		return nil
	}
	dict := d.collect(codes, data, spans)
	if dict == nil {
		m.dictionaryRest = restBlocks * len(spans) / vector.MaxRows
	}
	return dict
}

func (d *textDictionary) collect(codes []int64, data []byte, spans []int64) []int64 {
	clear(d.slots[:])
	size, limit := 0, len(spans)*5/8
	for i, w := range spans {
		var k key
		start, n := int(uint64(w)>>32), vector.SpanLen(w)
		if n <= keyBytes && start+keyBytes <= len(data) {
			s := (*[keyBytes]byte)(data[start:])
			k = key{le.Uint64(s[:]) & keyMasks[n].lo, le.Uint64(s[8:]) & keyMasks[n].hi}
		} else {
			k = slowKey(data[start : start+n])
		}
		hi, lo := bits.Mul64(k.lo^golden, k.hi^0xd6e8feb86659fd93)
		for h := (hi ^ lo) * golden >> (64 - dictSlotBits); ; h = (h + 1) % (1 << dictSlotBits) {
			if d.slots[h] == 0 {
				if size == limit {
					return nil
				}
				d.spans[size], d.keys[size] = w, k
				size++
				d.slots[h] = uint16(size)
			}
			at := (d.slots[h] - 1) % vector.MaxRows
			if d.keys[at] == k && uint32(d.spans[at]) == uint32(w) && (n <= keyBytes || sameString(data, d.spans[at], w)) {
				codes[i] = int64(at)
				break
			}
		}
	}
	return d.spans[:size]
}

func sameString(data []byte, a, b int64) bool {
	return a == b || uint32(a) == uint32(b) && bytes.Equal(spanBytes(data, a), spanBytes(data, b))
}

func allEqual(data []byte, spans []int64) bool {
	for _, w := range spans[1:] {
		if !sameString(data, spans[0], w) {
			return false
		}
	}
	return true
}
