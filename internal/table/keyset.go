package table

import (
	"bytes"
	"hash/maphash"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// A keyTable numbers distinct byte strings in order of arrival, with no allocation
// for each. The zero value is empty.
type keyTable struct {
	arena []byte
	ends  []int
	// slots is an open hash table, or empty while there are few keys. A slot has the
	// high half of a hash, and one more than the key's number.
	slots []uint64
}

const fewKeys = 8

var keySeed = maphash.MakeSeed()

func (t *keyTable) len() int { return len(t.ends) }

func (t *keyTable) reset() { t.arena, t.ends, t.slots = t.arena[:0], t.ends[:0], t.slots[:0] }

func (t *keyTable) key(i int) []byte {
	if i == 0 {
		return t.arena[:t.ends[0]]
	}
	return t.arena[t.ends[i-1]:t.ends[i]]
}

// find returns the number of a key, or -1 and what it would put in which slot.
func (t *keyTable) find(key []byte) (number, slot int, tag uint64) {
	if len(t.slots) == 0 {
		for i := range t.ends {
			if bytes.Equal(t.key(i), key) {
				return i, 0, 0
			}
		}
		return -1, 0, 0
	}
	hash, mask := maphash.Bytes(keySeed, key)>>32, len(t.slots)-1
	for slot = int(hash) & mask; t.slots[slot] != 0; slot = (slot + 1) & mask {
		if s := t.slots[slot]; s>>32 == hash && bytes.Equal(t.key(int(uint32(s))-1), key) {
			return int(uint32(s)) - 1, 0, 0
		}
	}
	return -1, slot, hash << 32
}

func (t *keyTable) add(key []byte) (number int, added bool) {
	number, slot, tag := t.find(key)
	if number >= 0 {
		return number, false
	}
	t.arena = append(t.arena, key...)
	t.ends = append(t.ends, len(t.arena))
	switch n := t.len(); {
	case 2*n <= len(t.slots):
		t.slots[slot] = tag | uint64(n)
	case n > fewKeys:
		t.grow()
	}
	return t.len() - 1, true
}

func (t *keyTable) grow() {
	t.slots = mem.Resize(t.slots, max(8*fewKeys, 4*len(t.slots)))
	clear(t.slots)
	for i := range t.ends {
		_, slot, tag := t.find(t.key(i))
		t.slots[slot] = tag | uint64(i+1)
	}
}

// A keySet has distinct values of a foreign key, in order of arrival.
type keySet struct {
	keyTable
	// values has the key's columns, and then any that travel with them.
	values []*vector.Vector
	// appenders has an entry for each of the key's columns.
	appenders []func(dst []byte, v *vector.Vector, row int) []byte
	buffer    []byte
	rows      []int32
	meter     mem.Meter
}

// charge accounts for what the set has grown to.
func (s *keySet) charge(memory *mem.Account) error {
	size := cap(s.arena) + 8*(cap(s.ends)+cap(s.slots))
	for _, v := range s.values {
		size += v.Size()
	}
	return s.meter.Cover(memory, size)
}

// shapeLike makes an empty set fit for columns, of which width are the key.
func (s *keySet) shapeLike(columns []*vector.Vector, width int) {
	for i, v := range columns {
		if s.values = append(s.values, vector.New(v.Type)); i < width {
			s.appenders = append(s.appenders, datum.KeyAppender(datum.Uncollated(v.Type)))
		}
	}
}

// clear empties the set, and keeps its memory.
func (s *keySet) clear() {
	s.reset()
	for _, v := range s.values {
		v.Reset(v.Type, 0)
	}
}

func (s *keySet) width() int { return len(s.appenders) }

func (s *keySet) encode(columns []*vector.Vector, row int) []byte {
	key := s.buffer[:0]
	for i, appendKey := range s.appenders {
		if columns[i].IsNull(row) {
			key = append(key, 0)
		} else {
			key = appendKey(append(key, 1), columns[i], row)
		}
	}
	s.buffer = key
	return key
}

// numberOf returns the number of the key in a row, or -1.
func (s *keySet) numberOf(columns []*vector.Vector, row int) int {
	number, _, _ := s.find(s.encode(columns, row))
	return number
}

// collect adds the keys in those rows of dense, unpacked columns that wanted passes.
func (s *keySet) collect(columns []*vector.Vector, width int, wanted func(row int) bool) {
	if s.values == nil {
		s.shapeLike(columns, width)
	}
	s.rows = s.rows[:0]
	for row := range columns[0].Len() {
		if !wanted(row) {
			continue
		}
		if _, added := s.add(s.encode(columns, row)); added {
			s.rows = append(s.rows, int32(row))
		}
	}
	if len(s.rows) == 0 {
		return
	}
	for i, v := range s.values {
		v.Append(columns[i], s.rows)
	}
}

// without returns the keys that are not marked.
func (s *keySet) without(marked []bool) *keySet {
	rest := new(keySet)
	rest.collect(s.values, s.width(), func(row int) bool { return !marked[row] })
	return rest
}

// only returns a set of one of the keys.
func (s *keySet) only(number int) *keySet {
	one, columns := new(keySet), make([]*vector.Vector, len(s.values))
	for i, v := range s.values {
		columns[i] = new(vector.Vector)
		columns[i].Slice(v, number, number+1)
	}
	one.collect(columns, s.width(), func(int) bool { return true })
	return one
}

func countNulls(columns []*vector.Vector, row int) (n int) {
	for _, v := range columns {
		if v.IsNull(row) {
			n++
		}
	}
	return n
}

func newVectors(types []sqltype.Type) []*vector.Vector {
	vectors := make([]*vector.Vector, len(types))
	for i, t := range types {
		vectors[i] = vector.New(t)
	}
	return vectors
}
