package heap

import (
	"math"
	"sync"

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

	mu     sync.Mutex
	target tableam.PageNo
	known  bool // target is set
	// bounds has an upper limit for the bytes of each page of the map, so that
	// a search that found nothing is not repeated.
	bounds []byte
}

const (
	spaceUnit     = 32
	spacesPerPage = tableam.PageSize - tableam.PageReserved
	// minOffer is the least room for which a page is offered again. It is more
	// than an ordinary row needs, so a table that is only appended to keeps the
	// order of insertion.
	minOffer = tableam.PageSize / 4
)

// current returns the target page.
func (f *freeSpace) current() (tableam.PageNo, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known {
		return f.target, nil
	}
	if n := f.rows.Count(); n > 0 {
		if ok, err := f.adopt(n - 1); ok || err != nil {
			return f.target, err
		}
	}
	return f.extend()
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
	if f.target != r.full {
		return f.target, nil
	}
	if r.free-r.reserve >= minOffer {
		if err := f.record(r.full, r.free); err != nil {
			return 0, err
		}
	}
	for {
		no, found, err := f.search(r.floor, (r.need+r.reserve+spaceUnit-1)/spaceUnit)
		if err != nil {
			return 0, err
		}
		if !found {
			return f.extend()
		}
		if err := f.record(no, 0); err != nil {
			return 0, err
		}
		if ok, err := f.adopt(no); ok || err != nil {
			return no, err
		}
	}
}

// adopt makes an existing page the target, unless it is a zero page.
func (f *freeSpace) adopt(no tableam.PageNo) (ok bool, err error) {
	if no < f.rows.Count() {
		err = f.rows.View(no, func(p *tableam.Page) error {
			ok = (*page)(p).count() != 0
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
		f.target, f.known = no, true
	}
	return no, err
}

func (f *freeSpace) record(no tableam.PageNo, free int) error {
	at, units := no/spacesPerPage, byte(free/spaceUnit)
	if err := f.extendTo(at); err != nil {
		return err
	}
	if int(at) < len(f.bounds) {
		f.bounds[at] = max(f.bounds[at], units)
	}
	return f.storage.Change(nil, func(e tableam.Editor) error {
		p, err := e.Page(f.file, at)
		if err == nil {
			p[tableam.PageReserved+no%spacesPerPage] = units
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
			for i, offer := range p[tableam.PageReserved:] {
				no, most = at*spacesPerPage+tableam.PageNo(i), max(most, offer)
				if found = int(offer) >= units && no >= floor; found {
					return nil
				}
			}
			f.bounds[at] = most
			return nil
		})
	}
	return no, found, err
}
