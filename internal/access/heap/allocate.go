package heap

import (
	"slices"

	"github.com/barge/barge/tableam"
)

// allocator adds rows to a page one by one, during one change. It tries what logs
// least first: a hole, the free space, pruning, and only then compaction. A row that
// is updated again and again therefore goes round a few holes, and moves no other.
type allocator struct {
	page    *page
	no      tableam.PageNo
	storage tableam.Storage

	pruned, measured bool
	room             int // if measured
	// No slot before unused is unused, and none before hole has one worth trying.
	unused, hole int
}

func (a *allocator) prune() {
	a.page.prune(a.no, &fates{storage: a.storage}, false)
	a.pruned, a.measured, a.unused, a.hole = true, false, 0, 0
}

// add stores the first of rows, if reserve bytes stay free, and returns its slot or
// else noSlot. It prunes the page before it compacts it or gives up.
func (a *allocator) add(rows rowList, begin tableam.WriteID, reserve int) (int, error) {
	for p := a.page; ; a.prune() {
		if p.has(pageGaps) {
			if slot, err := a.addInGaps(rows.row(0), begin, reserve); slot != noSlot || err != nil {
				return slot, err
			}
		} else if p.fill(rowList{rows.data, rows.pos[:1]}, begin, reserve) != 0 {
			return p.count() - 1, nil
		}
		if a.pruned {
			return noSlot, nil
		}
	}
}

func (a *allocator) addInGaps(row []byte, begin tableam.WriteID, reserve int) (int, error) {
	p := a.page
	slot, count, size, growth := a.unused, p.count(), len(row), 0
	for slot < count && p.state(slot) != slotUnused {
		slot++
	}
	if a.unused = slot; slot == count {
		growth = slotSize
	}
	if begin != p.begin() {
		size += stampSize
	}
	if reserve > 0 && !a.hasRoom(size+growth+reserve) {
		return noSlot, nil
	}
	at, ok := a.takeHole(size, growth)
	if !ok {
		if size+growth > p.free() {
			if !a.pruned || !a.hasRoom(size+growth) {
				return noSlot, nil
			}
			if !p.compact() || size+growth > p.free() {
				return noSlot, damagedPage(a.no)
			}
		}
		at = p.rowsEnd()
		p.setRowsEnd(at + size)
	}
	a.room -= size + growth
	p.setCount(max(count, slot+1))
	p.put(slot, at, row, begin)
	return slot, nil
}

// hasRoom reports whether compaction would leave n bytes free.
func (a *allocator) hasRoom(n int) bool {
	if n <= a.page.free() {
		return true
	}
	if !a.measured {
		a.room, a.measured = a.page.room(), true
	}
	return n <= a.room
}

// takeHole returns the start of a hole for size bytes, if the slots can grow too.
func (a *allocator) takeHole(size, growth int) (int, bool) {
	p := a.page
	if growth > p.free() {
		return 0, false
	}
	for slot, count := a.hole, p.count(); slot < count; slot++ {
		link := p.link(slot)
		if link&slotGone == 0 || link&offsetMask == 0 {
			continue
		}
		if start, n := p.extent(slot); n >= size {
			p.setLink(slot, link&^slotExtent)
			a.hole = slot
			return start, true
		}
	}
	a.hole = p.count()
	return 0, false
}

// put writes a version into space that has been found for it.
func (p *page) put(slot, at int, row []byte, begin tableam.WriteID) {
	var link uint64
	if begin != p.begin() {
		le.PutUint64(p[at:], uint64(begin))
		at, link = at+stampSize, slotOwnBegin
		p.set(pageMixed)
	}
	copy(p[at:], row)
	le.PutUint64(p.slot(slot)[:], uint64(tableam.NoID))
	p.setLink(slot, link|uint64(at))
	if le.Uint16(row)&rowPacked != 0 {
		p.set(pagePacked)
	}
}

// room returns the bytes that would be free after compaction.
func (p *page) room() int {
	if !p.has(pageGaps) {
		return p.free()
	}
	room := emptyRoom - p.count()*slotSize
	for slot := range p.count() {
		if link := p.link(slot); link&slotGone == 0 {
			room -= rowSize(p[min(link&offsetMask, maxRowSize+headerSize):]) + int(link&slotOwnBegin/slotOwnBegin)*stampSize
		}
	}
	return max(room, p.free())
}

// slotAt is a slot's number below its offset, so that it sorts by the latter.
type slotAt uint32

func (x slotAt) slot() int { return int(x & maxSlots) }

// byOffset appends the slots wanted, in the order of their rows.
func (p *page) byOffset(dst []slotAt, wanted func(slot int) bool) []slotAt {
	for slot := range p.count() {
		if wanted(slot) {
			dst = append(dst, slotAt(p.offset(slot)<<slotBits|slot))
		}
	}
	slices.Sort(dst)
	return dst
}

// compact closes the holes. Rows keep their order, so those before the first hole
// stay where they are. It reports false if the page is damaged.
func (p *page) compact() bool {
	var buffer [maxSlots]slotAt
	end := headerSize
	for _, x := range p.byOffset(buffer[:0], p.holds) {
		start, size := p.extent(x.slot())
		if size == 0 || start < end {
			return false
		}
		copy(p[end:], p[start:start+size])
		p.setLink(x.slot(), p.link(x.slot())-uint64(start-end))
		end += size
	}
	for slot := range p.count() {
		if !p.holds(slot) {
			p.setLink(slot, p.link(slot)&^slotExtent)
		}
	}
	p.setRowsEnd(end)
	return true
}
