package extsort

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"runtime"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	minRunBytes = 32 << 10
	maxRunBytes = 16 << 20
	// maxRunRecords keeps the entries of very short records within the cache.
	maxRunRecords = 512 << 10
	// topSlack is how many records beyond the wanted ones a top-N sort collects
	// before it sorts them to learn which later ones it can ignore.
	topSlack = 8192
)

// Writer makes runs from one goroutine's records. A record is built in place: the
// caller appends its key to what Begin returns, shows that to EndKey, appends the
// payload and hands the result to End.
type Writer struct {
	sort                 *Sort
	top                  int64
	runBytes, runRecords int

	records []byte
	keyEnd  int
	// longKeys is set once a key has not fitted in its prefix.
	longKeys       bool
	entries, spare []sortEntry
	// cutoff, if set, is a key that at least top records do not exceed.
	cutoff []byte
}

type sortEntry struct {
	keyPrefix
	// A run ends with the record that crosses maxRunBytes, so offsets are small.
	offset, size uint32
}

// fetch brings the records of some entries into the processor's cache, all at once.
func fetch(records []byte, entries []sortEntry) {
	const line, most = 64, 256
	sum := byte(0)
	for _, e := range entries {
		r := records[e.offset:][:min(e.size, most)]
		for at := 0; at < len(r); at += line {
			sum += r[at]
		}
		sum += r[len(r)-1]
	}
	runtime.KeepAlive(sum)
}

// Writer returns a writer for one goroutine. It is safe for concurrent use.
func (s *Sort) Writer() *Writer {
	share := s.opts.Budget.Limit() / int64(16*max(s.opts.Workers, 1))
	top := cmp.Or(s.opts.Top, math.MaxInt64)
	w := &Writer{sort: s, top: top, runBytes: int(min(max(share, minRunBytes), maxRunBytes)), runRecords: maxRunRecords}
	if top < maxRunRecords {
		w.runRecords = int(top) + topSlack
	}
	return w
}

// Err returns why the sort is no longer wanted, or nil.
func (s *Writer) Err() error { return work.Err(s.sort.ctx) }

// Choosy reports whether EndKey may abandon records.
func (s *Writer) Choosy() bool { return s.cutoff != nil }

// Begin starts a record.
func (s *Writer) Begin() []byte { return binary.LittleEndian.AppendUint64(s.records, 0) }

// EndKey marks the end of the key. If it reports false, the record cannot be among
// the top ones, and is abandoned.
func (s *Writer) EndKey(buf []byte) bool {
	s.keyEnd = len(buf)
	if s.cutoff != nil && bytes.Compare(buf[len(s.records)+recordHeader:], s.cutoff) >= 0 {
		s.records = buf[:len(s.records)]
		return false
	}
	return true
}

// End adds the record.
func (s *Writer) End(buf []byte) error {
	start := len(s.records)
	if int64(len(buf)-start) > math.MaxUint32 {
		return pgerr.New(pgerr.ProgramLimitExceeded, "row is too big to sort")
	}
	// Quadrupling copies far less than append's own growth.
	if room := cap(buf) - len(buf); room < Slack || room < len(buf)/8 && cap(buf) < s.runBytes {
		buf = slices.Grow(buf, max(Slack, min(3*len(buf), s.runBytes+s.runBytes/8-len(buf))))
	}
	if n := len(s.entries); n == cap(s.entries) {
		s.entries = slices.Grow(s.entries, min(3*n, s.runRecords-n))
	}
	s.longKeys = s.longKeys || s.keyEnd-start-recordHeader > prefixSize
	binary.LittleEndian.PutUint32(buf[start:], uint32(len(buf)-start))
	binary.LittleEndian.PutUint32(buf[start+4:], uint32(s.keyEnd-start-recordHeader))
	s.records, s.entries = buf, append(s.entries, sortEntry{prefixOf(buf[start+recordHeader : s.keyEnd]), uint32(start), uint32(len(buf) - start)})
	if len(buf) >= s.runBytes || len(s.entries) >= s.runRecords {
		return s.Flush()
	}
	return nil
}

// Flush sorts the records collected so far and stores them as a run.
func (s *Writer) Flush() error {
	if len(s.entries) == 0 {
		return nil
	}
	if err := s.sortEntries(); err != nil {
		return err
	}
	sorted, size := s.entries, len(s.records)
	if int64(len(sorted)) >= s.top {
		sorted, size = sorted[:s.top], 0
		for _, e := range sorted {
			size += int(e.size)
		}
		s.cutoff = bytes.Clone(recordAt(s.records[sorted[len(sorted)-1].offset:]).key())
	}
	err := s.sort.add(s.records, sorted, size)
	s.records, s.entries = s.records[:0], s.entries[:0]
	return err
}

// sortEntries sorts by radix on the first few bytes in which prefixes differ,
// and then by comparison wherever those bytes are equal.
func (s *Writer) sortEntries() error {
	const minRadixRows, maxPasses = 256, 4
	if s.rising() {
		return nil
	}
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
	meter := work.Meter{Ctx: s.sort.ctx}
	for rest := s.entries; len(rest) > 1; {
		n := 1
		for n < len(rest) && (rest[n].hi^rest[0].hi)&sorted.hi|(rest[n].lo^rest[0].lo)&sorted.lo == 0 {
			n++
		}
		// Radix passes are stable, so keys that are known to be equal are in order.
		if n > 1 && (rest[0].keyPrefix != rest[n-1].keyPrefix || !s.allEqual(rest[:n])) {
			if err := work.Sort(s.sort.ctx, rest[:n], compare); err != nil {
				return err
			}
			if err := meter.Spend(n); err != nil {
				return err
			}
		}
		rest = rest[n:]
	}
	return s.Err()
}

// rising reports whether the prefixes alone show that the entries are in order.
func (s *Writer) rising() bool {
	for i := 1; i < len(s.entries); i++ {
		if !s.entries[i-1].less(s.entries[i].keyPrefix) {
			return false
		}
	}
	return true
}

// allEqual reports whether entries have one key that fits in its prefix.
func (s *Writer) allEqual(entries []sortEntry) bool {
	first := entries[0]
	return (!s.longKeys || len(record(s.records[first.offset:]).key()) <= prefixSize) &&
		!slices.ContainsFunc(entries, func(e sortEntry) bool { return e.keyPrefix != first.keyPrefix })
}

// distribute is one stable pass of the radix sort.
func (s *Writer) distribute(digit int) {
	var next [256]int
	for i := range s.entries {
		next[s.entries[i].digit(digit)]++
	}
	at := 0
	for d, n := range next {
		next[d], at = at, at+n
	}
	s.spare = mem.Resize(s.spare, len(s.entries))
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
