package ledger

import (
	"context"
	"encoding/binary"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Page 0 is the header and every other page is an array of entries. Each begins
// after the bytes that the storage reserves. Numbers are little-endian.
//
//	header  | rows 8 | stamped 8 |
//	entry   | begin 8 | end 8 | successor 8 | block offset 8 | block length 4 |
//
// An entry of zeros is free, so a page that was never written is empty.
const (
	pageFile   = 0
	headerPage = 0
	firstPage  = 1
	entrySize  = 36
	perPage    = (tableam.PageSize - tableam.PageReserved) / entrySize
)

var le = binary.LittleEndian

// No entry is on page 0, so no row has the id zero.
func idOf(no tableam.PageNo, slot int) tableam.RowID {
	return tableam.RowID(no)*perPage + tableam.RowID(slot)
}

func pageOf(id tableam.RowID) tableam.PageNo { return tableam.PageNo(id / perPage) }
func slotOf(id tableam.RowID) int            { return int(id % perPage) }

// entry is one row version.
type entry struct {
	begin, end tableam.WriteID
	successor  tableam.RowID
	values     tableam.BlockRef
}

func (e entry) free() bool { return e.begin == tableam.NoID }

func readEntry(p *tableam.Page, slot int) entry {
	b := p[tableam.PageReserved+slot*entrySize:]
	return entry{
		begin:     tableam.WriteID(le.Uint64(b)),
		end:       tableam.WriteID(le.Uint64(b[8:])),
		successor: tableam.RowID(le.Uint64(b[16:])),
		values:    tableam.BlockRef{Offset: int64(le.Uint64(b[24:])), Len: le.Uint32(b[32:])},
	}
}

func (e entry) write(p *tableam.Page, slot int) {
	b := p[tableam.PageReserved+slot*entrySize:]
	le.PutUint64(b, uint64(e.begin))
	le.PutUint64(b[8:], uint64(e.end))
	le.PutUint64(b[16:], uint64(e.successor))
	le.PutUint64(b[24:], uint64(e.values.Offset))
	le.PutUint32(b[32:], e.values.Len)
}

// header counts the entries that have not ended, and those that name a write.
type header struct{ rows, stamped int64 }

func readHeader(p *tableam.Page) header {
	b := p[tableam.PageReserved:]
	return header{rows: int64(le.Uint64(b)), stamped: int64(le.Uint64(b[8:]))}
}

func (h *header) write(p *tableam.Page) {
	b := p[tableam.PageReserved:]
	le.PutUint64(b, uint64(h.rows))
	le.PutUint64(b[8:], uint64(h.stamped))
}

func (h *header) count(e entry, n int64) {
	if !e.free() && e.end == tableam.NoID {
		h.rows += n
	}
	if e.begin > tableam.FrozenID || e.end != tableam.NoID {
		h.stamped += n
	}
}

// finder reads entries from its own copy of the last page that it was asked about.
type finder struct {
	pages tableam.PageFile
	no    tableam.PageNo
	page  tableam.Page
}

// find takes an id that is outside the file for a free entry.
func (f *finder) find(id tableam.RowID) (entry, error) {
	if id < idOf(firstPage, 0) || id >= idOf(f.pages.Count(), 0) {
		return entry{}, nil
	}
	if no := pageOf(id); no != f.no {
		err := f.pages.View(no, func(p *tableam.Page) error {
			f.no, f.page = no, *p
			return nil
		})
		if err != nil {
			return entry{}, err
		}
	}
	return readEntry(&f.page, slotOf(id)), nil
}

// eachEntry visits the entries in use, holding no latch.
func (t *table) eachEntry(ctx context.Context, visit func(tableam.RowID, entry) error) error {
	page := make([]tableam.Page, 1)
	for no, count := tableam.PageNo(firstPage), t.pages.Count(); no < count; no++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.pages.Read(no, page); err != nil {
			return err
		}
		for slot := range perPage {
			if e := readEntry(&page[0], slot); !e.free() {
				if err := visit(idOf(no, slot), e); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// edit is the only way that a page changes. The entries and the header are logged
// as one record, so they agree after any crash.
func (t *table) edit(w tableam.Write, no tableam.PageNo, change func(entries []entry)) error {
	if no < firstPage {
		return pgerr.Internal("page %d has no rows", no)
	}
	return t.store.Change(w, func(editor tableam.Editor) error {
		first, err := editor.Page(pageFile, headerPage)
		if err != nil {
			return err
		}
		page, err := editor.Page(pageFile, no)
		if err != nil {
			return err
		}
		h, entries := readHeader(first), make([]entry, perPage)
		for slot := range entries {
			entries[slot] = readEntry(page, slot)
			h.count(entries[slot], -1)
		}
		change(entries)
		for slot, e := range entries {
			e.write(page, slot)
			h.count(e, +1)
		}
		h.write(first)
		return nil
	})
}

// editEach changes the entries with some ids, in order. Neighbours on a page share
// one record of the log.
func (t *table) editEach(w tableam.Write, ids []tableam.RowID, change func(i int, e *entry)) error {
	for i := 0; i < len(ids); {
		no := pageOf(ids[i])
		err := t.edit(w, no, func(entries []entry) {
			for ; i < len(ids) && pageOf(ids[i]) == no; i++ {
				change(i, &entries[slotOf(ids[i])])
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
