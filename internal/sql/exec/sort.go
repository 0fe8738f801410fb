package exec

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// sort works in two parallel steps. Workers sort their rows into runs small
// enough to stay in the processor's cache; then the key space is cut into ranges,
// and merging each range from all runs is one morsel of the output.
func (r *run) sort(ctx context.Context, n *plan.Sort, in stream) (stream, error) {
	top := int64(math.MaxInt64)
	if n.Top != nil {
		limit, offset, err := r.window(ctx, *n.Top)
		if err != nil {
			return stream{}, err
		}
		top = limit + min(offset, top-limit)
	}
	store := &runStore{run: r, stats: r.env.Profile.Of(n)}
	r.cleanups = append(r.cleanups, store.close)

	at := positions(n.Inputs()[0].Output(), slices.Concat(keyColumns(n.Keys), n.Output()))
	in = in.through(rearrange(at)).through(flatten)
	workers := r.workersFor(in)
	runBytes := int(min(max(r.env.Budget.Limit()/int64(16*workers), minRunBytes), maxRunBytes))
	err := r.drain(ctx, in, workers, func(*worker) (sink, error) {
		s := &sorter{store: store, encoder: newKeyEncoder(n.Keys), top: top, runBytes: runBytes}
		return sink{begin: func(morsel int) { s.morsel = uint32(morsel) }, push: s.push, done: s.seal}, nil
	})
	if err != nil {
		return stream{}, err
	}
	return store.merge(n.Output()), nil
}

const (
	minRunBytes = 32 << 10
	maxRunBytes = 16 << 20
	// topSlack is how many rows beyond the wanted ones a top-N sort collects
	// before it sorts them to learn which later ones it can ignore.
	topSlack = 4 * vector.MaxRows
)

// sorter makes runs from one worker's rows.
type sorter struct {
	store    *runStore
	encoder  keyEncoder
	top      int64
	runBytes int
	morsel   uint32

	records        []byte
	entries, spare []sortEntry
	// cutoff, if set, is a key that at least top rows do not exceed.
	cutoff []byte
}

type sortEntry struct {
	keyPrefix
	offset int
}

func (s *sorter) push(b *vector.Batch) error {
	keys, values := b.Columns[:len(s.encoder)], b.Columns[len(s.encoder):]
	for row := range b.Rows {
		start := len(s.records)
		buf := s.encoder.append(append(s.records, make([]byte, recordHeader)...), keys, row)
		buf = binary.BigEndian.AppendUint32(buf, s.morsel)
		keySize := len(buf) - start - recordHeader
		if s.cutoff != nil && bytes.Compare(buf[start+recordHeader:], s.cutoff) >= 0 {
			s.records = buf[:start]
			continue
		}
		buf = appendValues(buf, values, row)
		if int64(len(buf)-start) > math.MaxUint32 {
			return pgerr.New(pgerr.ProgramLimitExceeded, "row is too big to sort")
		}
		binary.LittleEndian.PutUint32(buf[start:], uint32(len(buf)-start))
		binary.LittleEndian.PutUint32(buf[start+4:], uint32(keySize))
		s.records, s.entries = buf, append(s.entries, sortEntry{prefixOf(record(buf[start:]).key()), start})
		if len(buf) >= s.runBytes || int64(len(s.entries)-topSlack) >= s.top {
			if err := s.seal(); err != nil {
				return err
			}
		}
	}
	if room := cap(s.records) - len(s.records); room < len(s.records)/8 && cap(s.records) < s.runBytes {
		// Quadrupling copies far less than append's own growth.
		s.records = slices.Grow(s.records, min(3*len(s.records), s.runBytes+s.runBytes/8-len(s.records)))
	}
	return nil
}

// seal sorts the rows collected so far and stores them as a run.
func (s *sorter) seal() error {
	if len(s.entries) == 0 {
		return nil
	}
	s.sortEntries()
	sorted, size := s.entries, len(s.records)
	if int64(len(sorted)) >= s.top {
		sorted, size = sorted[:s.top], 0
		for _, e := range sorted {
			size += len(recordAt(s.records[e.offset:]))
		}
		s.cutoff = bytes.Clone(recordAt(s.records[sorted[len(sorted)-1].offset:]).key())
	}
	err := s.store.add(s.records, sorted, size)
	s.records, s.entries = s.records[:0], s.entries[:0]
	return err
}

// sortEntries sorts by radix on the first few bytes in which prefixes differ,
// and then by comparison wherever those bytes are equal.
func (s *sorter) sortEntries() {
	const minRadixRows, maxPasses = 256, 4
	var differs, sorted keyPrefix
	for _, e := range s.entries {
		differs.hi |= e.hi ^ s.entries[0].hi
		differs.lo |= e.lo ^ s.entries[0].lo
	}
	var digits []int
	for digit := 0; digit < prefixSize && len(digits) < maxPasses && len(s.entries) >= minRadixRows; digit++ {
		if differs.digit(digit) != 0 {
			digits = append(digits, digit)
			sorted = sorted.withDigit(digit)
		}
	}
	for _, digit := range slices.Backward(digits) {
		s.distribute(digit)
	}
	compare := func(a, b sortEntry) int {
		if c := compareKeys(a.keyPrefix, s.records[a.offset:], b.keyPrefix, s.records[b.offset:]); c != 0 {
			return c
		}
		return cmp.Compare(a.offset, b.offset)
	}
	for rest := s.entries; len(rest) > 1; {
		n := 1
		for n < len(rest) && (rest[n].hi^rest[0].hi)&sorted.hi|(rest[n].lo^rest[0].lo)&sorted.lo == 0 {
			n++
		}
		// Radix passes are stable, so keys that are known to be equal are in order.
		if n > 1 && (rest[0].keyPrefix != rest[n-1].keyPrefix || !s.allEqual(rest[:n])) {
			slices.SortFunc(rest[:n], compare)
		}
		rest = rest[n:]
	}
}

// allEqual reports whether entries have one key that fits in its prefix.
func (s *sorter) allEqual(entries []sortEntry) bool {
	first := entries[0]
	return len(record(s.records[first.offset:]).key()) <= prefixSize &&
		!slices.ContainsFunc(entries, func(e sortEntry) bool { return e.keyPrefix != first.keyPrefix })
}

// distribute is one stable pass of the radix sort.
func (s *sorter) distribute(digit int) {
	var next [256]int
	for i := range s.entries {
		next[s.entries[i].digit(digit)]++
	}
	at := 0
	for d, n := range next {
		next[d], at = at, at+n
	}
	s.spare = resize(s.spare, len(s.entries))
	for _, e := range s.entries {
		d := e.digit(digit)
		s.spare[next[d]] = e
		next[d]++
	}
	s.entries, s.spare = s.spare, s.entries
}

// digit returns byte i of the prefix.
func (p keyPrefix) digit(i int) byte {
	if i < 8 {
		return byte(p.hi >> (56 - 8*(i&7)))
	}
	return byte(p.lo >> (56 - 8*(i&7)))
}

// withDigit returns p with all the bits of byte i set.
func (p keyPrefix) withDigit(i int) keyPrefix {
	if i < 8 {
		p.hi |= 0xff << (56 - 8*i)
	} else {
		p.lo |= 0xff << (56 - 8*(i-8))
	}
	return p
}
