package heap

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/tableam"
)

// freeSpace chooses pages for small writes. They all fill one target page, then
// move on to a page from the free space map, or else to a new one.
//
// A page of the map has a byte for each page of rows: its free bytes divided by
// spaceUnit, or zero if it is not on offer.
//
//	0         16                     8192
//	[ storage | a byte for each page ]
type freeSpace struct {
	mapFile
	rows tableam.PageFile
	// fresh is the number, plus one, of the zero page that may take rows. It is stored under mu.
	fresh atomic.Uint64

	mu     sync.Mutex
	target tableam.PageNo
	known  bool // target is set
	// bounds has an upper limit for the bytes of each page of the map, so that
	// a search that found nothing is not repeated.
	bounds []byte
	vacant vacancies
}

const (
	spaceUnit     = 32
	spacesPerPage = tableam.PageSize - tableam.PageReserved
	emptyRoom     = tableam.PageSize - headerSize
	// minOffer is the least room for which a page is offered again. It is more
	// than an ordinary row needs, so a table that is only appended to keeps the
	// order of insertion.
	minOffer = tableam.PageSize / 4
)

// offerOf returns what the map says of a page with some free bytes, of which the
// fill factor reserves a part.
func offerOf(free, reserve int) byte {
	if free-reserve < minOffer && free < emptyRoom {
		return 0
	}
	return byte(free / spaceUnit)
}

// current returns the target page, which is not before the one that precedes floor.
func (f *freeSpace) current(floor tableam.PageNo) (tableam.PageNo, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known && f.target+1 >= floor {
		return f.target, nil
	}
	if ok, err := f.adoptOffer(floor, minOffer/spaceUnit); ok || err != nil {
		return f.target, err
	}
	return f.adoptEnd(f.rows.Count() >= max(floor, 1))
}

// adoptEnd makes a new page the target, or the last one if that is worth a try.
func (f *freeSpace) adoptEnd(tryLast bool) (tableam.PageNo, error) {
	if tryLast {
		if ok, err := f.adopt(f.rows.Count() - 1); ok || err != nil {
			return f.target, err
		}
	}
	return f.extend()
}

// roomy reports whether some page from floor on is at least half empty.
func (f *freeSpace) roomy(floor tableam.PageNo) (bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	no, found, err := f.search(floor, tableam.PageSize/2/spaceUnit)
	// The last page of any table is likely to be.
	return found && no+1 < f.rows.Count(), err
}

// appended moves the target to the last page of a bulk write.
func (f *freeSpace) appended(last tableam.PageNo) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.target, f.known = last, true
}

// request asks for a page in place of one that had too little room.
type request struct {
	full       tableam.PageNo
	free, need int
	// reserve is the room that the fill factor keeps for updates.
	reserve int
	// floor is the first page that would keep the write's rows in order.
	floor tableam.PageNo
}

// advance returns the next target page.
func (f *freeSpace) advance(r request) (tableam.PageNo, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.record(offer{r.full, offerOf(r.free, r.reserve)}); err != nil {
		return 0, err
	}
	if f.target != r.full && f.target >= r.floor {
		return f.target, nil
	}
	// An empty page takes any row, whatever the fill factor.
	units := (min(r.need+r.reserve, emptyRoom) + spaceUnit - 1) / spaceUnit
	if ok, err := f.adoptOffer(r.floor, units); ok || err != nil {
		return f.target, err
	}
	return f.adoptEnd(f.rows.Count() > max(r.floor, r.full+1))
}

// adoptOffer makes the first page from floor on that offers enough the target.
func (f *freeSpace) adoptOffer(floor tableam.PageNo, units int) (bool, error) {
	for {
		no, found, err := f.search(floor, units)
		if err != nil || !found {
			return false, err
		}
		if ok, err := f.adopt(no); ok || err != nil {
			return ok, err
		}
		if err := f.record(offer{no, 0}); err != nil {
			return false, err
		}
	}
}

// adopt makes an existing page the target, unless it is a zero page that is not vacant.
func (f *freeSpace) adopt(no tableam.PageNo) (ok bool, err error) {
	if f.vacant.has(no) {
		f.vacant.remove(no)
		f.aimAtFresh(no)
		return true, nil
	}
	if no < f.rows.Count() {
		err = f.rows.View(no, func(p *tableam.Page) error {
			ok = !(*page)(p).blank()
			return nil
		})
	}
	if ok {
		f.target, f.known = no, true
	}
	return ok, err
}

func (f *freeSpace) extend() (tableam.PageNo, error) {
	no, err := f.rows.Extend(1)
	if err == nil {
		f.aimAtFresh(no)
	}
	return no, err
}

// offer is an entry of the map.
type offer struct {
	no    tableam.PageNo
	units byte
}

// publish takes what a vacuum has found, and starts again from the first page on
// offer, so that the end of the file has a chance to empty.
func (f *freeSpace) publish(offers []offer) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if slices.ContainsFunc(offers, func(o offer) bool { return o.units != 0 }) {
		f.known = false
	}
	return f.record(offers...)
}

// cut forgets the pages from one up to another, which are leaving the file.
func (f *freeSpace) cut(from, to tableam.PageNo) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.known, f.bounds = false, nil
	f.fresh.Store(0)
	offers := make([]offer, to-from)
	for i := range offers {
		offers[i].no = from + tableam.PageNo(i)
		f.vacant.remove(offers[i].no)
	}
	if err := f.record(offers...); err != nil {
		return err
	}
	return f.shorten(from, spacesPerPage)
}

// record writes entries, with one change for each run of them on a page of the map.
func (f *freeSpace) record(offers ...offer) error {
	for len(offers) > 0 {
		at, n, most := offers[0].no/spacesPerPage, 0, byte(0)
		for ; n < len(offers) && offers[n].no/spacesPerPage == at; n++ {
			most = max(most, offers[n].units)
		}
		if most != 0 || at < f.pages.Count() {
			if err := f.recordRun(at, slices.Clone(offers[:n]), most); err != nil {
				return err
			}
		}
		offers = offers[n:]
	}
	return nil
}

func (f *freeSpace) recordRun(at tableam.PageNo, offers []offer, most byte) error {
	if err := f.extendTo(at); err != nil {
		return err
	}
	if int(at) < len(f.bounds) {
		f.bounds[at] = max(f.bounds[at], most)
	}
	return f.storage.Change(nil, func(e tableam.Editor) error {
		p, err := e.Page(f.file, at)
		for i := 0; err == nil && i < len(offers); i++ {
			p[tableam.PageReserved+offers[i].no%spacesPerPage] = offers[i].units
		}
		return err
	})
}

// search returns the first page from floor on that offers enough units.
func (f *freeSpace) search(floor tableam.PageNo, units int) (no tableam.PageNo, found bool, err error) {
	for len(f.bounds) < int(f.pages.Count()) {
		f.bounds = append(f.bounds, math.MaxUint8)
	}
	for at := floor / spacesPerPage; int(at) < len(f.bounds) && !found && err == nil; at++ {
		if int(f.bounds[at]) < units {
			continue
		}
		err = f.pages.View(at, func(p *tableam.Page) error {
			var most byte
			for i, offered := range p[tableam.PageReserved:] {
				no, most = at*spacesPerPage+tableam.PageNo(i), max(most, offered)
				if found = int(offered) >= units && no >= floor; found {
					return nil
				}
			}
			f.bounds[at] = most
			return nil
		})
	}
	return no, found, err
}
