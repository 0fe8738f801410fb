package exec

import (
	"bytes"
	"context"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// keyTable numbers distinct keys from 0, with NULLs equal to each other. It is
// the hash table behind grouping, joins, DISTINCT and IN. Many goroutines may
// find in it while none inserts.
//
// A batch is looked up in passes: hashes by column, then slots by hash alone,
// then keys by column. The few rows whose hash matched another key go round
// again, one by one.
type keyTable struct {
	// slots hold hash<<32 | number+1, or 0, with linear probing. insert fills at most half.
	slots  []uint64
	hashes []uint32
	// keys has each key in a form in which equal values have equal bits.
	keys []*vector.Vector
}

// keyProbe is one goroutine's scratch space for lookups.
type keyProbe struct {
	keys    []*vector.Vector
	scratch []vector.Vector
	hashes  []uint64
	numbers []int32
	fresh   []int32
	wrong   []bool
	sink    uint64
	few     condenser
}

func newKeyTable(columns []ir.Column) *keyTable {
	t := &keyTable{slots: make([]uint64, 16), keys: newVectors(columns)}
	for _, v := range t.keys {
		if !isCanonical(v.Type) && v.Type.Kind != sqltype.Float {
			v.Type = sqltype.Bytea
		}
	}
	return t
}

// isCanonical reports whether equal values of a type always have equal bits.
func isCanonical(t sqltype.Type) bool { return t.Kind == sqltype.Int || t.Bytewise }

func (t *keyTable) len() int { return len(t.hashes) }

func (t *keyTable) size() int { return 8*len(t.slots) + 4*cap(t.hashes) + sizeOf(t.keys) }

// peak is size, with what the next batch could allocate.
func (t *keyTable) peak() int {
	slots := len(t.slots)
	if 2*(t.len()+vector.MaxRows) > slots {
		slots *= 3
	}
	return 8*slots + 4*cap(t.hashes) + peakOf(t.keys)
}

// insert returns the number of the key in each of n rows, adding those that are
// new. fresh has the row that brought each new key, in the order of their numbers.
func (t *keyTable) insert(p *keyProbe, keys []*vector.Vector, n int) (numbers, fresh []int32, err error) {
	if !p.few.condense(keys, n) {
		return t.insertEach(p, keys, n)
	}
	if numbers, fresh, err = t.insertEach(p, p.few.keys[:len(keys)], len(p.few.firsts)); err != nil {
		return nil, nil, err
	}
	for i, at := range fresh {
		fresh[i] = p.few.firsts[at]
	}
	return p.few.spread(numbers), fresh, nil
}

func (t *keyTable) insertEach(p *keyProbe, keys []*vector.Vector, n int) (numbers, fresh []int32, err error) {
	p.prepare(keys, n)
	t.reserve(n)
	t.prefetch(p)
	mask := uint32(len(t.slots) - 1)
	p.fresh = p.fresh[:0]
	for row, full := range p.hashes {
		hash := uint32(full >> 32)
		for at := hash & mask; ; at = (at + 1) & mask {
			slot := t.slots[at]
			if slot == 0 {
				p.numbers[row] = t.claim(at, hash)
				p.fresh = append(p.fresh, int32(row))
				break
			}
			if uint32(slot>>32) == hash {
				p.numbers[row] = int32(slot) - 1
				break
			}
		}
	}
	if len(p.fresh) != 0 {
		if err := collect(t.keys, p.keys, p.fresh); err != nil {
			return nil, nil, err
		}
	}
	if !t.verify(p) {
		t.resolve(p, true)
	}
	return p.numbers, p.fresh, nil
}

// find returns the number of the key in each of n rows, or -1.
func (t *keyTable) find(p *keyProbe, keys []*vector.Vector, n int) []int32 {
	if p.few.condense(keys, n) {
		return p.few.spread(t.findEach(p, p.few.keys[:len(keys)], len(p.few.firsts)))
	}
	return t.findEach(p, keys, n)
}

func (t *keyTable) findEach(p *keyProbe, keys []*vector.Vector, n int) []int32 {
	p.prepare(keys, n)
	t.prefetch(p)
	mask := uint32(len(t.slots) - 1)
	for row, full := range p.hashes {
		hash := uint32(full >> 32)
		at := hash & mask
		for t.slots[at] != 0 && uint32(t.slots[at]>>32) != hash {
			at = (at + 1) & mask
		}
		p.numbers[row] = int32(t.slots[at]) - 1
	}
	if !t.verify(p) {
		t.resolve(p, false)
	}
	return p.numbers
}

// cachedSlots is the size up to which a table is expected to be in the cache.
const cachedSlots = 1 << 16

// prefetch touches the slots of a batch in a loop without branches, so that
// their cache misses overlap. It may run beside enter.
func (t *keyTable) prefetch(p *keyProbe) {
	if len(t.slots) <= cachedSlots {
		return
	}
	mask, sum := uint32(len(t.slots)-1), uint64(0)
	for _, hash := range p.hashes {
		sum += atomic.LoadUint64(&t.slots[uint32(hash>>32)&mask])
	}
	p.sink = sum
}

// prefetchText does the same for the text of the keys that rows have been given.
func (p *keyProbe) prefetchText(stored *vector.Vector) {
	last, sum := uint64(len(stored.Data)-1), uint64(0)
	for _, number := range p.numbers {
		sum += uint64(stored.Data[min(uint64(stored.Words[max(number, 0)])>>32, last)])
	}
	p.sink = sum
}

func (t *keyTable) claim(at, hash uint32) int32 {
	t.hashes = append(t.hashes, hash)
	t.slots[at] = uint64(hash)<<32 | uint64(len(t.hashes))
	return int32(len(t.hashes) - 1)
}

// reserve makes room for n more keys.
func (t *keyTable) reserve(n int) { _ = t.reserveWithin(context.Background(), n) } // That never ends.

// reserveWithin is reserve that leaves the table as it was if ctx ends meanwhile.
func (t *keyTable) reserveWithin(ctx context.Context, n int) error {
	need := 2 * (t.len() + n)
	if need <= len(t.slots) {
		return nil
	}
	slots := make([]uint64, 1<<bits.Len(uint(need-1)))
	mask := uint32(len(slots) - 1)
	for from, to := range stretches(ctx, len(t.slots)) {
		for _, slot := range t.slots[from:to] {
			if slot != 0 {
				at := uint32(slot>>32) & mask
				for slots[at] != 0 {
					at = (at + 1) & mask
				}
				slots[at] = slot
			}
		}
	}
	if err := work.Err(ctx); err != nil {
		return err
	}
	t.slots, t.hashes = slots, slices.Grow(t.hashes, len(slots)/2-t.len())
	return nil
}

// verify flags the rows whose key is not the one that they were given, and
// reports whether there are none.
func (t *keyTable) verify(p *keyProbe) bool {
	p.wrong = mem.Resize(p.wrong, len(p.numbers))
	clear(p.wrong)
	ok := true
	for c, v := range p.keys {
		stored := t.keys[c]
		if len(t.slots) > cachedSlots && v.Type.Kind == sqltype.Bytes && len(stored.Data) != 0 {
			p.prefetchText(stored)
		}
		words := v.Type.Kind != sqltype.Bytes && len(v.Nulls) == 0 && len(stored.Nulls) == 0
		for row, number := range p.numbers {
			if number < 0 || words && v.Words[row] == stored.Words[number] {
				continue
			}
			if !sameKey(v, row, stored, int(number)) {
				p.wrong[row], ok = true, false
			}
		}
	}
	return ok
}

func sameKey(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	if a.IsNull(i) != b.IsNull(j) {
		return false
	}
	if a.Type.Kind == sqltype.Bytes {
		return bytes.Equal(a.Bytes(i), b.Bytes(j))
	}
	return a.Words[i] == b.Words[j]
}

// holds reports whether a row of canonical keys is the key with some number.
func (t *keyTable) holds(number int32, keys []*vector.Vector, row int) bool {
	for c, v := range keys {
		if !sameKey(v, row, t.keys[c], int(number)) {
			return false
		}
	}
	return true
}

// resolve looks up the flagged rows again, comparing keys on the way.
func (t *keyTable) resolve(p *keyProbe, add bool) {
	mask := uint32(len(t.slots) - 1)
	for row, wrong := range p.wrong {
		if !wrong {
			continue
		}
		hash := uint32(p.hashes[row] >> 32)
		at := hash & mask
		for t.slots[at] != 0 && (uint32(t.slots[at]>>32) != hash || !t.holds(int32(t.slots[at])-1, p.keys, row)) {
			at = (at + 1) & mask
		}
		if p.numbers[row] = int32(t.slots[at]) - 1; p.numbers[row] < 0 && add {
			p.numbers[row] = t.claim(at, hash)
			p.fresh = append(p.fresh, int32(row))
			for c, v := range p.keys {
				t.keys[c].AppendRow(v, row)
			}
		}
	}
}

// prepare puts keys in canonical form and hashes them.
func (p *keyProbe) prepare(keys []*vector.Vector, n int) {
	p.keys, p.numbers = append(p.keys[:0], keys...), mem.Resize(p.numbers, n)
	for c, v := range keys {
		if !isCanonical(v.Type) {
			if p.scratch == nil {
				p.scratch = make([]vector.Vector, len(keys))
			}
			canonicalize(&p.scratch[c], v)
			p.keys[c] = &p.scratch[c]
		}
	}
	p.hash(p.keys, n)
}

// hash hashes canonical keys.
func (p *keyProbe) hash(keys []*vector.Vector, n int) {
	p.hashes = mem.Resize(p.hashes, n)
	clear(p.hashes)
	for _, v := range keys {
		mixColumn(p.hashes, v)
	}
}

func canonicalize(dst, src *vector.Vector) {
	if src.Type.Kind == sqltype.Float {
		dst.Slice(src, 0, src.Len())
		floats := dst.Floats()
		for i, f := range floats {
			if f == 0 {
				floats[i] = 0
			} else if math.IsNaN(f) {
				floats[i] = math.NaN()
			}
		}
		return
	}
	dst.Reset(sqltype.Bytea, src.Len())
	appendKey := datum.KeyAppender(datum.Uncollated(src.Type))
	for i := range src.Words {
		if src.IsNull(i) {
			dst.SetNull(i)
			continue
		}
		start := len(dst.Data)
		dst.Data = appendKey(dst.Data, src, i)
		dst.SetTail(i, start)
	}
}

// mixColumn folds a column into hashes.
func mixColumn(hashes []uint64, v *vector.Vector) {
	if v.Type.Kind == sqltype.Bytes {
		for i := range hashes {
			hashes[i] = simd.Mix(hashes[i], xxh3.Hash(v.Bytes(i)))
		}
	} else {
		simd.MixAll(hashes, v.Words)
	}
	for i, null := range v.Nulls {
		hashes[i] ^= -uint64(bit(null))
	}
}
