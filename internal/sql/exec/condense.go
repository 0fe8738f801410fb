package exec

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const (
	condenserBits = 10
	// A batch is worth condensing to at most a quarter of its rows and of the slots.
	maxCondensed = 1 << condenserBits / 4
	minCondensed = 16
	// condenserRest is how many batches pass untried after one that was not.
	condenserRest = 32
)

// condenser reduces a batch of keys that repeat to one row for each, so that text
// is canonicalized, hashed and compared once for each value rather than each row.
// It knows equal values by a word alone: a short string is its bytes, and a longer
// one its span, which the rows from a dictionary or a join's table share. Equal
// values that it misses are still found equal by the table.
type condenser struct {
	// keys has the distinct rows, firsts the row that each came from, and of the
	// position among them of every row.
	keys       []*vector.Vector
	firsts, of []int32

	// codes has a word for each row, for each part of the key in turn.
	codes, hashes []uint64
	rest          int
}

// condense reports whether it has reduced n rows of keys.
func (c *condenser) condense(keys []*vector.Vector, n int) bool {
	if n < minCondensed {
		return false
	}
	if c.rest > 0 {
		c.rest--
		return false
	}
	// Integers and floats are looked up as fast as they are matched, but not as fast as
	// neighbours are compared.
	reduce := c.findRuns
	if slices.ContainsFunc(keys, func(v *vector.Vector) bool { return v.Type.Kind == sqltype.Bytes || v.Type.Kind == sqltype.Decimal }) {
		reduce = c.match
	}
	c.codes = c.codes[:0]
	for _, v := range keys {
		c.encode(v, n)
	}
	if !reduce(n) {
		c.rest = condenserRest
		return false
	}
	for i, v := range keys {
		if i == len(c.keys) {
			c.keys = append(c.keys, new(vector.Vector))
		}
		c.keys[i].Gather(v, c.firsts)
	}
	return true
}

func (c *condenser) extend(n int) []uint64 {
	at := len(c.codes)
	c.codes = slices.Grow(c.codes, n)[:at+n]
	return c.codes[at:]
}

func (c *condenser) encode(v *vector.Vector, n int) {
	if codes := c.extend(n); v.Type.Kind == sqltype.Bytes {
		encodeStrings(codes, v)
	} else {
		for i, w := range v.Words[:n] {
			codes[i] = uint64(w)
		}
	}
	if len(v.Nulls) != 0 || len(v.Scales) != 0 {
		codes := c.extend(n)
		for i := range codes {
			codes[i] = uint64(v.ScaleAt(i))<<1 | uint64(bit(v.IsNull(i)))
		}
	}
}

// encodeStrings gives a short string an odd code, and any other an even one: its
// span, turned so that the bit for packed values, which is clear, comes last.
func encodeStrings(codes []uint64, v *vector.Vector) {
	data := v.Data
	for i, w := range v.Words[:len(codes)] {
		start, size := uint64(w)>>32, uint64(uint32(w))
		if size >= 8 {
			codes[i] = bits.RotateLeft64(uint64(w), -31)
			continue
		}
		var content uint64
		if start+8 <= uint64(len(data)) {
			content = binary.LittleEndian.Uint64(data[start:]) & (1<<(8*size&63) - 1)
		} else {
			for j := start + size; j > start; j-- {
				content = content<<8 | uint64(data[j-1])
			}
		}
		codes[i] = content<<8 | size<<1 | 1
	}
}

// findRuns groups the neighbours with equal codes, and reports whether that left few.
func (c *condenser) findRuns(n int) bool {
	c.of, c.firsts = mem.Resize(c.of, n), mem.Resize(c.firsts, n)
	of, firsts := c.of, c.firsts
	clear(of)
	for codes := range slices.Chunk(c.codes, n) {
		for i := 1; i < n; i++ {
			of[i] |= int32(bit(codes[i] != codes[i-1]))
		}
	}
	of[0] = 1
	run := int32(-1)
	for i, begins := range of {
		firsts[run+1] = int32(i)
		run += begins
		of[i] = run
	}
	c.firsts = firsts[:run+1]
	return 2*len(c.firsts) <= n
}

// match groups the rows by their codes, and reports whether that left few.
func (c *condenser) match(n int) bool {
	c.hashes, c.of, c.firsts = mem.Resize(c.hashes, n), mem.Resize(c.of, n), c.firsts[:0]
	hashes, of := c.hashes, c.of
	clear(hashes)
	for codes := range slices.Chunk(c.codes, n) {
		for i, code := range codes {
			hashes[i] = (bits.RotateLeft64(hashes[i], 29) ^ code) * 0x9e3779b97f4a7c15
		}
	}
	var (
		slots [1 << condenserBits]uint16
		known [maxCondensed + 1]uint64
	)
	for i, hash := range hashes {
		at := hash >> (64 - condenserBits)
		for slots[at] != 0 && known[slots[at]] != hash {
			at = (at + 1) % uint64(len(slots))
		}
		if slots[at] == 0 {
			if len(c.firsts) == min(maxCondensed, n/4) {
				return false
			}
			c.firsts = append(c.firsts, int32(i))
			slots[at], known[len(c.firsts)] = uint16(len(c.firsts)), hash
		}
		of[i] = int32(slots[at]) - 1
	}
	// Each step of the hash can be undone, so the last part need not be compared.
	var differs uint64
	for codes := range slices.Chunk(c.codes[:len(c.codes)-n], n) {
		for k, first := range c.firsts {
			known[k] = codes[first]
		}
		for i, code := range codes {
			differs |= code ^ known[of[i]]
		}
	}
	return differs == 0
}

// spread gives every row the number that its distinct row has.
func (c *condenser) spread(numbers []int32) []int32 {
	for i, k := range c.of {
		c.of[i] = numbers[k]
	}
	return c.of
}
