package heap

import (
	"encoding/binary"
	"unsafe"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

var le = binary.LittleEndian

// page is a page of rows. Numbers are little-endian, and a page of zeros is an
// empty one.
//
//	0         16      24      26     28      30      32                       8192
//	[ storage | begin | count | used | flags | links | rows -> ... <- slot 1, slot 0 ]
//
// used counts the bytes of rows and of the holes between them. begin is the begin
// stamp of every row but those whose slot has slotOwnBegin, which follow eight
// bytes with their own. So rows loaded in bulk pay nothing for it, and share one
// test of visibility. links counts heap-only updates since the page was pruned.
//
// A slot has room for all that ending its version will ever need:
//
//	0           8
//	[ end stamp | offset:13  flags:10  successor's row id:41 ]
//
// The flags, from the lowest, are slotOwnBegin, slotChained, slotHeapOnly and
// slotGone. With slotGone there is no version, and the slot is one of these:
//
//	dead       alone               indexes may still hold its id
//	redirect   with slotChained    they do, and it leads to what is left of its chain
//	unused     with slotHeapOnly   a new version may take it
//
// Its offset is then zero, or that of the hole which its row has left.
//
// Rows grow upwards, so that neighbours are copied as one run, and so that a
// whole word can be loaded at any byte of a row without leaving the page.
type page tableam.Page

const (
	beginAt    = tableam.PageReserved
	countAt    = beginAt + 8
	usedAt     = countAt + 2
	flagsAt    = usedAt + 2
	linksAt    = flagsAt + 2
	headerSize = linksAt + 2

	stampSize = 8
	slotSize  = 16
	slotBits  = 9
	maxSlots  = 1<<slotBits - 1

	offsetMask     = 1<<13 - 1
	slotOwnBegin   = 1 << 13
	slotChained    = 1 << 14 // the successor is heap-only
	slotHeapOnly   = 1 << 15 // no index holds this version's id
	slotGone       = 1 << 16
	successorShift = 23

	slotExtent   = offsetMask | slotOwnBegin
	slotState    = slotGone | slotChained | slotHeapOnly
	slotDead     = slotGone
	slotRedirect = slotGone | slotChained
	slotUnused   = slotGone | slotHeapOnly

	maxRowSize = tableam.PageSize - headerSize - slotSize
)

type pageFlags uint16

const (
	pageAllVisible pageFlags = 1 << iota
	pageFrozen
	// pageMixed means that some row has an end stamp or its own begin stamp.
	pageMixed
	// pagePacked means that some row has a packed value.
	pagePacked
	// pageGaps means that there may be holes, or slots without a version.
	pageGaps
	// pageLost marks a page that a vacuum found all zeros. Every id on it is dead.
	pageLost
	// pageEmptied tells a page that a vacuum has emptied from one of zeros.
	pageEmptied
)

func rowID(no tableam.PageNo, slot int) tableam.RowID {
	return tableam.RowID(no)<<slotBits | tableam.RowID(slot+1)
}

// locate is the inverse of rowID. It fails for an id outside a file of n pages.
func locate(id tableam.RowID, n tableam.PageNo) (no tableam.PageNo, slot int, ok bool) {
	slot = int(id&maxSlots) - 1
	return tableam.PageNo(id >> slotBits), slot, slot >= 0 && id>>slotBits < tableam.RowID(n)
}

// slotOn returns the slot of an id, if it is on a given page.
func slotOn(no tableam.PageNo, id tableam.RowID) (slot int, ok bool) {
	slot = int(id&maxSlots) - 1
	return slot, slot >= 0 && id>>slotBits == tableam.RowID(no)
}

func appendIDs(ids []tableam.RowID, no tableam.PageNo, from, to int) []tableam.RowID {
	for slot := from; slot < to; slot++ {
		ids = append(ids, rowID(no, slot))
	}
	return ids
}

// bytesOf returns the memory of one or more pages.
func bytesOf(pages []tableam.Page) []byte {
	return unsafe.Slice(&pages[0][0], len(pages)*tableam.PageSize)
}

func damagedPage(no tableam.PageNo) error { return pgerr.Corrupt("heap page %d is damaged", no) }

func (p *page) count() int             { return int(le.Uint16(p[countAt:])) }
func (p *page) rowsEnd() int           { return headerSize + int(le.Uint16(p[usedAt:])) }
func (p *page) free() int              { return tableam.PageSize - p.count()*slotSize - p.rowsEnd() }
func (p *page) sound() bool            { return p.count() <= maxSlots && p.free() >= 0 }
func (p *page) flags() pageFlags       { return pageFlags(le.Uint16(p[flagsAt:])) }
func (p *page) has(f pageFlags) bool   { return p.flags()&f != 0 }
func (p *page) set(f pageFlags)        { le.PutUint16(p[flagsAt:], uint16(p.flags()|f)) }
func (p *page) unset(f pageFlags)      { le.PutUint16(p[flagsAt:], uint16(p.flags()&^f)) }
func (p *page) begin() tableam.WriteID { return tableam.WriteID(le.Uint64(p[beginAt:])) }

func (p *page) links() int { return int(le.Uint16(p[linksAt:])) }

func (p *page) setCount(n int)    { le.PutUint16(p[countAt:], uint16(n)) }
func (p *page) setRowsEnd(at int) { le.PutUint16(p[usedAt:], uint16(at-headerSize)) }
func (p *page) setLinks(n int)    { le.PutUint16(p[linksAt:], uint16(n)) }

// blank reports whether the page was never written, or was lost in a crash.
func (p *page) blank() bool { return p.count() == 0 && p.flags() == 0 }

func (p *page) slot(i int) *[slotSize]byte {
	// In this form a loop over the slots has no bounds checks.
	return &(*[maxSlots + 1][slotSize]byte)(unsafe.Pointer(p))[^i&maxSlots]
}

func (p *page) link(i int) uint64         { return le.Uint64(p.slot(i)[stampSize:]) }
func (p *page) offset(i int) int          { return int(p.link(i) & offsetMask) }
func (p *page) end(i int) tableam.WriteID { return tableam.WriteID(le.Uint64(p.slot(i)[:])) }

func (p *page) successor(i int) tableam.RowID { return tableam.RowID(p.link(i) >> successorShift) }

func (p *page) state(i int) uint64         { return p.link(i) & slotState }
func (p *page) setLink(i int, link uint64) { le.PutUint64(p.slot(i)[stampSize:], link) }

// holds reports whether a slot exists and has a version.
func (p *page) holds(i int) bool { return i < p.count() && p.link(i)&slotGone == 0 }

// versions counts the slots that have one.
func (p *page) versions() int {
	n := p.count()
	for i := 0; p.has(pageGaps) && i < p.count(); i++ {
		if !p.holds(i) {
			n--
		}
	}
	return n
}

// beginOf returns the begin stamp of a slot's row.
func (p *page) beginOf(i int) tableam.WriteID {
	link := p.link(i)
	if at := link & offsetMask; link&slotOwnBegin != 0 && at >= stampSize {
		return tableam.WriteID(le.Uint64(p[at-stampSize:]))
	}
	return p.begin()
}

// row returns the bytes of a slot's row, or nil if they are out of bounds.
func (p *page) row(i int) []byte {
	at := p.offset(i)
	if at < headerSize || at+minRowSize > p.rowsEnd() {
		return nil
	}
	size := rowSize(p[at:])
	if size < minRowSize || at+size > p.rowsEnd() {
		return nil
	}
	return p[at : at+size]
}

// extent returns the bytes that a slot's row or hole takes, with its begin stamp.
// The size is zero if there are none, or if they are out of bounds.
func (p *page) extent(i int) (start, size int) {
	start, size = p.offset(i), len(p.row(i))
	if size != 0 && p.link(i)&slotOwnBegin != 0 {
		start, size = start-stampSize, size+stampSize
	}
	if start < headerSize {
		return 0, 0
	}
	return start, size
}

// setEnd stamps a version as ended, or with NoID as not, with no successor.
func (p *page) setEnd(i int, id tableam.WriteID) {
	le.PutUint64(p.slot(i)[:], uint64(id))
	p.setLink(i, p.link(i)&(slotExtent|slotHeapOnly))
	p.set(pageMixed)
}

func (p *page) setSuccessor(i int, id tableam.RowID) {
	p.setLink(i, p.link(i)&(1<<successorShift-1)|uint64(id)<<successorShift)
}

// appendOffsets appends the offset of every row of a page without gaps, plus base.
func (p *page) appendOffsets(dst []int32, base int) []int32 {
	at := len(dst)
	dst = mem.Resize(dst, at+p.count())
	for i := range dst[at:] {
		dst[at+i] = int32(base + p.offset(i))
	}
	return dst
}

// fill adds as many of rows as fit while reserve bytes stay free, and returns
// their number. An empty page takes at least one.
func (p *page) fill(rows rowList, begin tableam.WriteID, reserve int) int {
	first := p.count()
	if first == 0 {
		le.PutUint64(p[beginAt:], uint64(begin))
	}
	ownBegin := begin != p.begin()
	n, at, room := first, p.rowsEnd(), p.free()-reserve
	var headers uint16
	var from, to int // rows that lie together in the source, and are still to be copied
	for _, pos := range rows.pos {
		header := le.Uint16(rows.data[pos:])
		size, link := int(header&rowSizeMask), uint64(0)
		if room -= size + slotSize; ownBegin {
			room -= stampSize
		}
		if room < 0 && n > 0 {
			break
		}
		if int(pos) != to || ownBegin {
			copy(p[at-(to-from):], rows.data[from:to])
			from = int(pos)
		}
		if ownBegin {
			le.PutUint64(p[at:], uint64(begin))
			at, link = at+stampSize, slotOwnBegin
		}
		slot := p.slot(n)
		le.PutUint64(slot[:], uint64(tableam.NoID))
		le.PutUint64(slot[stampSize:], link|uint64(at))
		n, at, to, headers = n+1, at+size, int(pos)+size, headers|header
	}
	copy(p[at-(to-from):], rows.data[from:to])
	p.setCount(n)
	p.setRowsEnd(at)
	if ownBegin && n > first {
		p.set(pageMixed)
	}
	if headers&rowPacked != 0 {
		p.set(pagePacked)
	}
	return n - first
}
