package toast

import (
	"sync"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// directory is the array of entries, one for each value that is out of line.
// Its pages hold nothing else, and an entry of zeros is unused.
//
//	0          8           16             24             28      32
//	[ write id | end stamp | block offset | block length | flags ]
//
// The begin stamp is the write id, or FrozenID with the flag entryFrozen.
type directory struct {
	storage tableam.Storage

	mu    sync.Mutex
	next  uint64
	known bool // next is set
}

const (
	entryFile      = 0
	entrySize      = 32
	entriesPerPage = (tableam.PageSize - tableam.PageReserved) / entrySize

	endAt   = 8
	refAt   = 16
	flagsAt = refAt + refSize

	entryFrozen = 1
)

// entry is what a packer has to record about a value.
type entry struct {
	number uint64
	ref    tableam.BlockRef
}

func entryIn(p *tableam.Page, number uint64) []byte {
	return p[tableam.PageReserved+number%entriesPerPage*entrySize:][:entrySize]
}

func pageOf(number uint64) tableam.PageNo { return tableam.PageNo(number / entriesPerPage) }

// allocate returns the number of an unused entry, whose page exists.
func (d *directory) allocate() (uint64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	pages := d.storage.Pages(entryFile)
	if !d.known {
		if err := d.findEnd(pages); err != nil {
			return 0, err
		}
	}
	if pageOf(d.next) >= pages.Count() {
		if _, err := pages.Extend(1); err != nil {
			return 0, err
		}
	}
	d.next++
	return d.next - 1, nil
}

func (d *directory) findEnd(pages tableam.PageFile) (err error) {
	if n := pages.Count(); n > 0 {
		err = pages.View(n-1, func(p *tableam.Page) error {
			d.next = uint64(n) * entriesPerPage
			for pageOf(d.next-1) == n-1 && d.next > 0 && le.Uint64(entryIn(p, d.next-1)) == 0 {
				d.next--
			}
			return nil
		})
	}
	d.known = err == nil
	return err
}

// record writes entries, given in rising order, with one change for each page.
func (d *directory) record(w tableam.Write, frozen bool, entries []entry) (err error) {
	var flags uint32
	if frozen {
		flags = entryFrozen
	}
	recordRun := func(e tableam.Editor) error {
		no := pageOf(entries[0].number)
		p, err := e.Page(entryFile, no)
		for ; err == nil && len(entries) > 0 && pageOf(entries[0].number) == no; entries = entries[1:] {
			b := entryIn(p, entries[0].number)
			le.PutUint64(b, uint64(w.ID()))
			appendRef(b[:refAt], entries[0].ref)
			le.PutUint32(b[flagsAt:], flags)
		}
		return err
	}
	for err == nil && len(entries) > 0 {
		err = d.storage.Change(w, recordRun)
	}
	return err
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
