package hybrid

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// directorySchema lets the entry of a very wide table be a large value.
var directorySchema = &tableam.Schema{Columns: []tableam.Column{
	{Name: "entry", Type: sqltype.Bytea, Storage: sqltype.Extended, Compression: tableam.LZ4},
}}

// counterAt is where page 0 of counterFile holds, as a u64, a segment number
// that has not been used, nor has any above it.
const counterAt = tableam.PageReserved

// directory keeps a table's segments in memory. It reads them at first use, and
// from then on writers tell it of new ones.
type directory struct {
	storage tableam.Storage
	entries *heap.Table
	loaded  atomic.Bool
	ended   tally

	leasing    sync.Mutex
	nextNumber uint64

	mu       sync.RWMutex
	byNumber map[uint64]*segment
	// ordered is shared with scans, so it is replaced or appended to, never
	// changed. recent holds the segments that it still lacks.
	ordered, recent []*segment
	// latest has the highest after and write that have been given out.
	latest ordinal
}

func (d *directory) load(ctx context.Context) error {
	if d.loaded.Load() {
		return nil
	}
	d.leasing.Lock()
	defer d.leasing.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.loaded.Load() {
		return nil
	}
	byNumber, err := d.readEntries(ctx)
	if err != nil {
		return err
	}
	if d.nextNumber, err = d.readCounter(); err != nil {
		return err
	}
	if err := d.loadStamps(ctx, byNumber); err != nil {
		return err
	}
	for _, s := range byNumber {
		d.recent = append(d.recent, s)
		d.nextNumber = max(d.nextNumber, s.number+1)
		d.latest.after, d.latest.write = max(d.latest.after, s.after), max(d.latest.write, s.write)
	}
	d.byNumber = byNumber
	d.loaded.Store(true)
	return nil
}

// readEntries leaves out aborted writes, whose blocks and large values a crash
// may have lost.
func (d *directory) readEntries(ctx context.Context) (map[uint64]*segment, error) {
	byNumber, aborted := map[uint64]*segment{}, abortedIn(d.storage)
	var scratch vector.Vector
	err := d.entries.EachVersion(ctx, directorySchema, func(_ tableam.RowID, begin, _ tableam.WriteID, b *vector.Batch, row int) error {
		if begin != tableam.FrozenID && aborted.of(begin) {
			return nil
		}
		v, err := vector.Values(b.Columns[0], vector.Range(row, row+1), &scratch)
		if err != nil {
			return err
		}
		s, err := parseEntry(v.Bytes(0))
		if err != nil {
			return err
		}
		if byNumber[s.number] != nil {
			return pgerr.Corrupt("segment %d is in the directory twice", s.number)
		}
		s.begin, byNumber[s.number] = begin, s
		return nil
	})
	return byNumber, err
}

func (d *directory) readCounter() (next uint64, err error) {
	if file := d.storage.Pages(counterFile); file.Count() > 0 {
		err = file.View(0, func(p *tableam.Page) error {
			next = le.Uint64(p[counterAt:])
			return nil
		})
	}
	return next, err
}

// lease returns the first of n new segment numbers. The counter is logged ahead
// of anything that could mention them. A frozen write needs no counter: if it
// fails its storage is thrown away, and otherwise its entries speak for it.
func (d *directory) lease(o *tableam.WriteOptions, n int) (uint64, error) {
	d.leasing.Lock()
	defer d.leasing.Unlock()
	first := d.nextNumber
	if first > maxNumber-uint64(n) {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "table has run out of segment numbers")
	}
	d.nextNumber += uint64(n)
	if o.Frozen {
		return first, nil
	}
	if file := d.storage.Pages(counterFile); file.Count() == 0 {
		if _, err := file.Extend(1); err != nil {
			return 0, err
		}
	}
	return first, d.storage.Change(o.Write, func(e tableam.Editor) error {
		p, err := e.Page(counterFile, 0)
		if err == nil {
			le.PutUint64(p[counterAt:], d.nextNumber)
		}
		return err
	})
}

// nextWrite places a write behind all earlier ones, and behind a heap row.
func (d *directory) nextWrite(after tableam.RowID) ordinal {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest = ordinal{after: max(d.latest.after, after), write: d.latest.write + 1}
	return d.latest
}

func (d *directory) add(segments []*segment) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range segments {
		d.byNumber[s.number] = s
	}
	d.recent = append(d.recent, segments...)
}

// list returns the segments in scan order, whatever their stamps. The result is
// read-only.
func (d *directory) list(ctx context.Context) ([]*segment, error) {
	if err := d.load(ctx); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.recent) != 0 {
		inOrder := func(a, b *segment) int { return a.compare(b.ordinal) }
		slices.SortFunc(d.recent, inOrder)
		if n := len(d.ordered); n == 0 || inOrder(d.ordered[n-1], d.recent[0]) < 0 {
			d.ordered = append(d.ordered, d.recent...)
		} else {
			d.ordered = slices.Concat(d.ordered, d.recent)
			slices.SortFunc(d.ordered, inOrder)
		}
		d.recent = nil
	}
	return d.ordered, nil
}

// find returns the segment that has a row, or nil. The directory must be loaded.
func (d *directory) find(id tableam.RowID) *segment {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if s := d.byNumber[numberOf(id)]; s != nil && offsetOf(id) < s.rows() {
		return s
	}
	return nil
}

// tally counts ended rows, and takes back those of writes that abort.
type tally struct {
	mu        sync.Mutex
	committed int64
	open      map[tableam.WriteID]int64
	settleAt  int
}

func (t *tally) add(s tableam.Storage, id tableam.WriteID, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[tableam.WriteID]int64{}
	}
	t.open[id] += int64(rows)
	if len(t.open) > t.settleAt {
		t.settle(s)
	}
}

func (t *tally) total(s tableam.Storage) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	running := t.settle(s)
	return t.committed + running
}

// settle forgets the writes that have ended, and returns the others' rows.
func (t *tally) settle(s tableam.Storage) (running int64) {
	for id, rows := range t.open {
		switch s.Status(id) {
		case tableam.Running:
			running += rows
			continue
		case tableam.Committed:
			t.committed += rows
		}
		delete(t.open, id)
	}
	t.settleAt = 2*len(t.open) + 32
	return running
}
