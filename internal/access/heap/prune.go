package heap

import "github.com/barge/barge/tableam"

// pruneAfter is the number of heap-only updates after which a page is pruned
// though it has room. It keeps chains short.
const pruneAfter = 8

// fate is what is known of a write.
type fate uint8

const (
	// undecided is the fate of a running write, and of NoID.
	undecided fate = iota
	aborted
	committed
	seenByAll
)

// fates remembers some answers. One may be out of date, but only on the side of
// keeping a version.
type fates struct {
	storage tableam.Storage
	ids     [8]tableam.WriteID
	known   [8]fate
	// last is the last answer of Obsolete.
	last struct {
		begin, end tableam.WriteID
		obsolete   bool
	}
}

// obsolete reports whether a version with these stamps may go.
func (f *fates) obsolete(begin, end tableam.WriteID) bool {
	if fate := f.of(end); fate != committed {
		return fate == seenByAll
	}
	if last := &f.last; last.begin != begin || last.end != end {
		last.begin, last.end, last.obsolete = begin, end, f.storage.Obsolete(begin, end)
	}
	return f.last.obsolete
}

func (f *fates) of(id tableam.WriteID) fate {
	switch id {
	case tableam.NoID:
		return undecided
	case tableam.FrozenID:
		return seenByAll
	}
	i := int(id % tableam.WriteID(len(f.ids)))
	if f.ids[i] != id {
		f.ids[i], f.known[i] = id, f.ask(id)
	}
	return f.known[i]
}

func (f *fates) ask(id tableam.WriteID) fate {
	if f.storage.SeenByAll(id) {
		return seenByAll
	}
	switch f.storage.Status(id) {
	case tableam.Committed:
		return committed
	case tableam.Aborted:
		return aborted
	default:
		return undecided
	}
}

// prune removes the versions that no snapshot can see, and returns their number.
// It also clears aborted end stamps. It changes only slots, so little is logged.
// Unless thorough, it does not ask about every insert whether it has aborted.
//
// What goes is decided along the chains, so a write that ends meanwhile cannot
// leave one broken.
func (p *page) prune(no tableam.PageNo, f *fates, thorough bool) (removed int) {
	p.setLinks(0)
	if p.has(pageAllVisible) {
		return 0
	}
	undone := f.of(p.begin()) == aborted
	if !undone && !p.has(pageMixed) {
		return 0
	}
	for root := range p.count() {
		link, first := p.link(root), root
		if link&(slotGone|slotHeapOnly) != 0 {
			if link&slotState != slotRedirect {
				continue
			}
			first = int(link>>successorShift&maxSlots) - 1
		}
		if thorough || undone || p.end(first) != tableam.NoID {
			removed += p.pruneChain(no, root, f)
		}
	}
	return removed
}

func (p *page) pruneChain(no tableam.PageNo, root int, f *fates) (removed int) {
	first := root
	if !p.holds(root) {
		first = p.next(root)
	}
	// Versions after one that an aborted write began are of the same transaction.
	undone := first != noSlot && f.of(p.beginOf(first)) == aborted
	// kept is the last version that stays, and gap says that those after it have gone.
	kept, gap := noSlot, false
	// A damaged page may have a cycle.
	for slot, left := first, p.count(); slot != noSlot && left > 0; left-- {
		next, end := p.next(slot), p.end(slot)
		if undone || f.obsolete(p.beginOf(slot), end) {
			p.vacate(slot, slotUnused)
			slot, gap, removed = next, true, removed+1
			continue
		}
		if gap {
			p.bridge(no, root, kept, slot)
		}
		if f.of(end) == aborted {
			return removed + p.revive(slot)
		}
		kept, slot, gap = slot, next, false
	}
	if gap {
		p.bridge(no, root, kept, noSlot)
	}
	return removed
}

// bridge closes a gap in a chain, from a version to a later one. Either may be noSlot,
// for a gap at the start or at the end.
func (p *page) bridge(no tableam.PageNo, root, from, to int) {
	switch {
	case from == noSlot && to == noSlot:
		p.vacate(root, slotDead)
	case from == noSlot:
		p.vacate(root, slotRedirect)
		p.setSuccessor(root, rowID(no, to))
	case to == noSlot:
		p.setEnd(from, p.end(from))
	default:
		p.setSuccessor(from, rowID(no, to))
	}
}

// revive clears an aborted end stamp, and removes the rest of the chain, whose
// length it returns.
func (p *page) revive(slot int) (removed int) {
	next := p.next(slot)
	for p.setEnd(slot, tableam.NoID); next != noSlot; removed++ {
		slot, next = next, p.next(next)
		p.vacate(slot, slotUnused)
	}
	return removed
}

// vacate gives a slot one of the states without a version. Its row becomes a hole.
func (p *page) vacate(slot int, state uint64) {
	le.PutUint64(p.slot(slot)[:], uint64(tableam.NoID))
	p.setLink(slot, p.link(slot)&slotExtent|state)
	p.set(pageGaps)
}

// freeze replaces the begin stamps that all snapshots see.
func (p *page) freeze(f *fates) {
	if f.of(p.begin()) == seenByAll {
		le.PutUint64(p[beginAt:], uint64(tableam.FrozenID))
	}
	for slot := range p.count() {
		if p.link(slot)&(slotGone|slotOwnBegin) != slotOwnBegin {
			continue
		}
		if start, size := p.extent(slot); size != 0 && f.of(p.beginOf(slot)) == seenByAll {
			le.PutUint64(p[start:], uint64(tableam.FrozenID))
		}
	}
}

// trim drops the unused slots at the end.
func (p *page) trim() {
	n := p.count()
	for n > 0 && p.state(n-1) == slotUnused {
		n--
	}
	if p.setCount(n); n == 0 {
		clear(p[beginAt:headerSize])
		p.set(pageEmptied)
	}
}
