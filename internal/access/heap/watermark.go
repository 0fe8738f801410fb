package heap

import (
	"sync"
	"sync/atomic"

	"github.com/barge/barge/tableam"
)

const (
	// runPages is the number of pages that share a watermark. Windows and morsels
	// start at multiples of it.
	runPages  = 4
	zoneRuns  = 64
	zonePages = zoneRuns * runPages
)

// stampKind tells begin stamps from end stamps.
type stampKind uint8

const (
	beginStamps stampKind = iota
	endStamps
)

// watermarks bounds the stamps in each run of pages from above, so that a comparison
// can pass over the runs that no recent write has touched. It is kept in memory only,
// where it takes a 2,000th of the table's size.
//
// Writers raise a mark before their write ends. The stamps from before the table was
// opened are unknown until a reader has raised the marks for them. Marks never fall,
// so neither has to wait for the other, and a vacuum takes no part.
type watermarks struct {
	// inherited is the number of pages that the table had when it was opened.
	inherited int
	zones     atomic.Pointer[[]*zone]
	mu        sync.Mutex // for adding zones
}

type zone struct {
	// unknown has a bit for each run, which is cleared after its marks are raised.
	unknown atomic.Uint64
	all     watermark
	runs    [zoneRuns]watermark
}

// watermark has the highest stamp of each kind.
type watermark [2]atomic.Uint64

func (m *watermark) raise(kind stampKind, id tableam.WriteID) {
	for old := m[kind].Load(); old < uint64(id) && !m[kind].CompareAndSwap(old, uint64(id)); {
		old = m[kind].Load()
	}
}

func (m *watermark) reaches(kind stampKind, id tableam.WriteID) bool {
	return m[kind].Load() >= uint64(id)
}

func runOf(no int) int { return no / runPages % zoneRuns }

func (w *watermarks) zoneOf(no int) *zone {
	if zones := w.zones.Load(); zones != nil && no/zonePages < len(*zones) {
		return (*zones)[no/zonePages]
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var zones []*zone
	if old := w.zones.Load(); old != nil {
		zones = *old
	}
	for len(zones) <= no/zonePages {
		z, pages := new(zone), max(w.inherited-len(zones)*zonePages, 0)
		z.unknown.Store(1<<((pages+runPages-1)/runPages) - 1)
		zones = append(zones, z)
	}
	w.zones.Store(&zones)
	return zones[no/zonePages]
}

// raise accounts for a stamp on a page. It may be called under a latch.
func (w *watermarks) raise(no tableam.PageNo, kind stampKind, id tableam.WriteID) {
	if id > tableam.FrozenID {
		z := w.zoneOf(int(no))
		z.runs[runOf(int(no))].raise(kind, id)
		z.all.raise(kind, id)
	}
}

// learn takes copies of pages from the start of a run to the end of one, or of the file.
func (w *watermarks) learn(first int, pages []tableam.Page) {
	for at := 0; at < len(pages) && first+at < w.inherited; at += runPages {
		z, bit := w.zoneOf(first+at), uint64(1)<<runOf(first+at)
		if z.unknown.Load()&bit == 0 {
			continue
		}
		for i := at; i < min(at+runPages, len(pages)); i++ {
			begin, end := (*page)(&pages[i]).highestStamps()
			w.raise(tableam.PageNo(first+i), beginStamps, begin)
			w.raise(tableam.PageNo(first+i), endStamps, end)
		}
		z.unknown.And(^bit)
	}
}

func (p *page) highestStamps() (begin, end tableam.WriteID) {
	begin = p.begin()
	for slot := 0; p.has(pageMixed) && slot < p.count(); slot++ {
		if p.holds(slot) {
			begin, end = max(begin, p.beginOf(slot)), max(end, p.end(slot))
		}
	}
	return begin, end
}

// runsReaching returns the first page of each run, among so many pages, that may have
// a stamp of id or above. It learns from the visibility map which runs have none at all.
func (t *Table) runsReaching(kind stampKind, id tableam.WriteID, pages int) (runs []int, err error) {
	visible := markReader{of: &t.visible}
	for first := 0; first < pages; first += zonePages {
		z := t.watermarks.zoneOf(first)
		unknown := z.unknown.Load()
		if unknown == 0 && !z.all.reaches(kind, id) {
			continue
		}
		for no := first; no < min(first+zonePages, pages); no += runPages {
			bit := uint64(1) << runOf(no)
			known := unknown&bit == 0
			if !known {
				if known, err = visible.allFrozen(no, min(no+runPages, pages)); err != nil {
					return nil, err
				} else if known {
					z.unknown.And(^bit)
				}
			}
			if !known || z.runs[runOf(no)].reaches(kind, id) {
				runs = append(runs, no)
			}
		}
	}
	return runs, nil
}
