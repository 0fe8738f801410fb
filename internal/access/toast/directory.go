package toast

import (
	"sync"
	"sync/atomic"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// directory is the array of entries, one for each value that is out of line.
// Its pages hold nothing else, and an entry of zeros is unused.
//
//	0          8           16             24             28      32
//	[ write id | end stamp | block offset | block length | flags ]
//
// The begin stamp is the write id, or FrozenID with the flag entryFrozen. With
// entryIndexed the block is an index of chunks.
type directory struct {
	storage tableam.Storage

	mu sync.Mutex
	// free has unused entries, from the page before next.
	free  []uint64
	next  tableam.PageNo
	known bool // next is set
	// promised has the entries that were given to a write, and are not yet recorded.
	promised map[uint64]tableam.WriteID

	// tidy says that the last vacuum left nothing to do, and nothing has happened since.
	tidy atomic.Bool
}

const (
	entryFile      = 0
	entrySize      = 32
	entriesPerPage = (tableam.PageSize - tableam.PageReserved) / entrySize

	endAt   = 8
	refAt   = 16
	flagsAt = refAt + refSize

	entryFrozen  = 1
	entryIndexed = 2
)

// entry is what a packer has to record about a value.
type entry struct {
	number  uint64
	ref     tableam.BlockRef
	indexed bool
}

func entryIn(p *tableam.Page, number uint64) []byte {
	return p[tableam.PageReserved+number%entriesPerPage*entrySize:][:entrySize]
}

func pageOf(number uint64) tableam.PageNo { return tableam.PageNo(number / entriesPerPage) }

// allocate returns the number of an unused entry, whose page exists.
func (d *directory) allocate(w tableam.WriteID) (uint64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	pages := d.storage.Pages(entryFile)
	if !d.known {
		d.next, d.known = max(pages.Count(), 1)-1, true
	}
	for len(d.free) == 0 {
		if err := d.findFree(pages); err != nil {
			return 0, err
		}
	}
	if d.promised == nil {
		d.promised = map[uint64]tableam.WriteID{}
	}
	number := d.free[0]
	d.free, d.promised[number] = d.free[1:], w
	return number, nil
}

// findFree collects the unused entries of the next page.
func (d *directory) findFree(pages tableam.PageFile) error {
	if d.next >= pages.Count() {
		if _, err := pages.Extend(1); err != nil {
			return err
		}
	}
	return pages.View(d.next, func(p *tableam.Page) error {
		first := uint64(d.next) * entriesPerPage
		d.free, d.next = make([]uint64, 0, entriesPerPage), d.next+1
		for number := first; number < first+entriesPerPage; number++ {
			if le.Uint64(entryIn(p, number)) == 0 && d.promised[number] == tableam.NoID {
				d.free = append(d.free, number)
			}
		}
		return nil
	})
}

// record writes entries, with one change for each run of them on a page. Without a
// write it only tells entries that exist where their blocks have moved.
func (d *directory) record(w tableam.Write, frozen bool, entries []entry) (err error) {
	rest := entries
	recordRun := func(e tableam.Editor) error {
		no := pageOf(rest[0].number)
		p, err := e.Page(entryFile, no)
		for ; err == nil && len(rest) > 0 && pageOf(rest[0].number) == no; rest = rest[1:] {
			b := entryIn(p, rest[0].number)
			if appendRef(b[:refAt], rest[0].ref); w != nil {
				le.PutUint64(b, uint64(w.ID()))
				le.PutUint32(b[flagsAt:], flag(frozen, entryFrozen)|flag(rest[0].indexed, entryIndexed))
			}
		}
		return err
	}
	for err == nil && len(rest) > 0 {
		err = d.storage.Change(w, recordRun)
	}
	if w != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, e := range entries[:len(entries)-len(rest)] {
			delete(d.promised, e.number)
		}
	}
	return err
}

func flag(set bool, bit uint32) uint32 {
	if set {
		return bit
	}
	return 0
}

func missing(id valueID) error {
	return pgerr.Corrupt("large value %d of write %d is missing", id.entry, id.write)
}

func (d *directory) covers(id valueID) bool {
	return id.write != tableam.NoID && id.entry/entriesPerPage < uint64(d.storage.Pages(entryFile).Count())
}

// lookup carries a question and its answer through PageFile.View, which would
// otherwise cost an allocation for each value.
type lookup struct {
	id   valueID
	ref  tableam.BlockRef
	read func(*tableam.Page) error
}

var lookups = sync.Pool{New: func() any {
	l := new(lookup)
	l.read = func(p *tableam.Page) error {
		b := entryIn(p, l.id.entry)
		if le.Uint64(b) != uint64(l.id.write) {
			return missing(l.id)
		}
		l.ref = getRef(b[refAt:])
		return nil
	}
	return l
}}

func (d *directory) find(id valueID) (tableam.BlockRef, error) {
	if !d.covers(id) {
		return tableam.BlockRef{}, missing(id)
	}
	l := lookups.Get().(*lookup)
	defer lookups.Put(l)
	l.id = id
	err := d.storage.Pages(entryFile).View(pageOf(id.entry), l.read)
	return l.ref, err
}

// end sets an end stamp. The caller has won the row, so any stamp that is there
// already is an aborted one.
func (d *directory) end(w tableam.Write, id valueID) error {
	if !d.covers(id) {
		return missing(id)
	}
	defer d.tidy.Store(false)
	return d.storage.Change(w, func(e tableam.Editor) error {
		p, err := e.Page(entryFile, pageOf(id.entry))
		if err != nil {
			return err
		}
		b := entryIn(p, id.entry)
		if le.Uint64(b) != uint64(id.write) {
			return missing(id)
		}
		le.PutUint64(b[endAt:], uint64(w.ID()))
		return nil
	})
}
