package hybrid

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// directory keeps a table's segments in memory. It reads them at first use, and
// from then on writers and vacuums tell it what they do.
type directory struct {
	storage tableam.Storage
	blocks  tableam.BlockFile
	config  *Config
	loaded  atomic.Bool

	slots, stamps space
	ended         tally

	// entering is held while the directory is loaded or segments are added.
	entering   sync.Mutex
	nextNumber uint64
	// lost has the slots of writes that had aborted before loading, whose blocks a
	// crash may have lost. After loading it belongs to the vacuum.
	lost []slot

	mu       sync.RWMutex
	byNumber map[uint64]*segment
	// ordered is shared with scans, so it is replaced or appended to, never
	// changed. recent holds the segments that it still lacks.
	ordered, recent []*segment
	// latest has the highest after and write that have been given out.
	latest ordinal

	// epoch counts the changes that put a listing or a census out of date.
	epoch   atomic.Uint64
	listing atomic.Pointer[listing]
	census  atomic.Pointer[census]
}

// listing is the segments in scan order, whatever their stamps. It is read-only.
type listing struct {
	epoch    uint64
	segments []*segment
	// bundles divides them into morsels.
	bundles [][]*segment
}

func (d *directory) open(s tableam.Storage, c *Config) {
	d.storage, d.blocks, d.config = s, s.Blocks(), c
	d.slots.file, d.slots.perPage = s.Pages(directoryFile), slotsPerPage
	d.stamps.file, d.stamps.perPage = s.Pages(stampFile), 1
}

func (d *directory) load(ctx context.Context) error {
	if d.loaded.Load() {
		return nil
	}
	d.entering.Lock()
	defer d.entering.Unlock()
	if d.loaded.Load() {
		return nil
	}
	slots, counter, err := readSlots(d.slots.file)
	if err != nil {
		return err
	}
	byNumber, lost, err := d.readSegments(ctx, slots)
	if err != nil {
		return err
	}
	ended, err := d.loadStamps(ctx, byNumber)
	if err != nil {
		return err
	}
	for _, slot := range slots {
		d.slots.claim(slot.at)
	}
	for _, s := range byNumber {
		d.recent = append(d.recent, s)
		d.latest.after, d.latest.write = max(d.latest.after, s.after), max(d.latest.write, s.write)
		for _, page := range s.stampPages {
			d.stamps.claim(int(page.no))
		}
	}
	// Nothing is stamped before the directory is loaded, so no run is still open.
	d.byNumber, d.lost, d.nextNumber, d.ended.committed = byNumber, lost, counter, ended
	d.loaded.Store(true)
	return nil
}

func (d *directory) readSegments(ctx context.Context, slots []slot) (byNumber map[uint64]*segment, lost []slot, err error) {
	byNumber, aborted := make(map[uint64]*segment, len(slots)), abortedIn(d.storage)
	for _, slot := range slots {
		if err := work.Err(ctx); err != nil {
			return nil, nil, err
		}
		if byNumber[slot.number] != nil {
			return nil, nil, pgerr.Corrupt("segment %d is in the directory twice", slot.number)
		}
		if slot.begin != tableam.FrozenID && aborted.of(slot.begin) {
			lost = append(lost, slot)
			continue
		}
		l, err := d.readLayout(slot)
		if err != nil {
			return nil, nil, err
		}
		byNumber[slot.number] = newSegment(l, slot.begin, slot.at)
	}
	return byNumber, lost, nil
}

func (d *directory) readLayout(s slot) (*layout, error) {
	entry, err := d.blocks.Read(s.entry, nil)
	if err != nil {
		return nil, err
	}
	l, err := parseEntry(entry, s.number, s.span)
	if err == nil {
		l.entry = s.entry
	}
	return l, err
}

// nextWrite places a write behind all earlier ones, and behind a heap row.
func (d *directory) nextWrite(after tableam.RowID) ordinal {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest = ordinal{after: max(d.latest.after, after), write: d.latest.write + 1}
	return d.latest
}

// enter makes segments of stored layouts, and gives them their numbers.
func (d *directory) enter(w tableam.Write, begin tableam.WriteID, layouts []*layout) error {
	d.entering.Lock()
	defer d.entering.Unlock()
	for _, l := range layouts {
		if l.number = d.nextNumber; l.number >= maxNumber {
			return pgerr.New(pgerr.ProgramLimitExceeded, "table has run out of segment numbers")
		}
		at, err := d.slots.take()
		if err != nil {
			return err
		}
		if err := d.storage.Change(w, slotFor(at, l, begin).putNew); err != nil {
			d.slots.give(at)
			return err
		}
		d.nextNumber++
		d.add(newSegment(l, begin, at))
	}
	return nil
}

func (d *directory) add(s *segment) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byNumber[s.number], d.recent = s, append(d.recent, s)
	d.epoch.Add(1)
}

// freeSlot removes a segment from the pages.
func (d *directory) freeSlot(at int) error {
	err := d.storage.Change(nil, slot{at: at}.put)
	if err == nil {
		d.slots.give(at)
	}
	return err
}

// unlist forgets segments that have been listed.
func (d *directory) unlist(segments []*segment) {
	if len(segments) == 0 {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range segments {
		delete(d.byNumber, s.number)
	}
	d.ordered = slices.DeleteFunc(slices.Clone(d.ordered), func(s *segment) bool { return d.byNumber[s.number] == nil })
	d.epoch.Add(1)
}

func (d *directory) list(ctx context.Context) (*listing, error) {
	if l := d.listing.Load(); l != nil && l.epoch == d.epoch.Load() {
		return l, nil
	}
	if err := d.load(ctx); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sortRecent()
	l := &listing{epoch: d.epoch.Load(), segments: d.ordered}
	for rest := l.segments; len(rest) > 0; {
		n := d.config.sharing(rest)
		l.bundles, rest = append(l.bundles, rest[:n]), rest[n:]
	}
	d.listing.Store(l)
	return l, nil
}

func (d *directory) sortRecent() {
	if len(d.recent) == 0 {
		return
	}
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

// sharing returns how many of the first segments make one morsel. Few rows may
// still be much work, if they are wide or stand for large values.
func (c *Config) sharing(segments []*segment) int {
	var size amount
	for n, next := range segments {
		l := next.layout.Load()
		size = size.plus(amount{l.rows(), l.bytes})
		if n > 0 && (size.rows > c.SegmentRows || size.bytes > c.SegmentBytes/2 || next.after != segments[0].after) {
			return n
		}
	}
	return len(segments)
}

// find returns a segment, or nil. The directory must be loaded.
func (d *directory) find(number uint64) *segment {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.byNumber[number]
}
