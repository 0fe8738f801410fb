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

// slotSet is a set of the slots of a page.
type slotSet [(maxSlots + 63) / 64]uint64

func (s *slotSet) add(slot int)      { s[slot/64] |= 1 << (slot % 64) }
func (s *slotSet) has(slot int) bool { return s[slot/64]>>(slot%64)&1 != 0 }

// prune removes the versions that no snapshot can see, and returns their number.
// It also clears aborted end stamps. It changes only slots, so little is logged.
//
// What goes is decided by walking the chains, and never by a heap-only version's
// own stamps, so a write that ends meanwhile cannot leave a chain broken.
func (p *page) prune(no tableam.PageNo, f *fates) (removed int) {
	p.setLinks(0)
	if p.has(pageAllVisible) || !p.has(pageMixed) && f.of(p.begin()) != aborted {
		return 0
	}
	var kept slotSet
	for root := range p.count() {
		if state := p.state(root); state&slotHeapOnly != 0 || state == slotDead {
			continue
		}
		first := p.keepChain(root, f, &kept)
		if first == root {
			continue
		}
		if p.holds(root) {
			removed++
		}
		if first == noSlot {
			p.vacate(root, slotDead)
		} else {
			p.vacate(root, slotRedirect)
			p.setSuccessor(root, rowID(no, first))
		}
	}
	for slot := range p.count() {
		if p.holds(slot) && !kept.has(slot) {
			p.vacate(slot, slotUnused)
			removed++
		}
	}
	return removed
}

// keepChain adds to kept the versions of a chain that some snapshot may see, and
// returns the first of them, or noSlot.
func (p *page) keepChain(root int, f *fates, kept *slotSet) int {
	first := noSlot
	for slot := range p.chain(root) {
		end := f.of(p.end(slot))
		if first == noSlot {
			if end == seenByAll {
				continue
			}
			if f.of(p.beginOf(slot)) == aborted {
				break
			}
			first = slot
		}
		if kept.add(slot); end == aborted {
			p.setEnd(slot, tableam.NoID)
		}
	}
	return first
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
