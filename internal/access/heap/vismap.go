package heap

import (
	"math/bits"
	"sync"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// mapFile is a page file with an entry for each page of rows. It is only as
// long as its last entry that was ever set.
type mapFile struct {
	storage tableam.Storage
	file    int
	pages   tableam.PageFile
}

func newMapFile(s tableam.Storage, file int) mapFile { return mapFile{s, file, s.Pages(file)} }

// extendTo makes sure that a page exists. Calls must not overlap.
func (m *mapFile) extendTo(no tableam.PageNo) (err error) {
	if n := m.pages.Count(); n <= no {
		_, err = m.pages.Extend(int(no-n) + 1)
	}
	return err
}

// shorten cuts the file to the pages that cover some pages of rows.
func (m *mapFile) shorten(rows tableam.PageNo, perPage int) (err error) {
	if have, need := m.pages.Count(), tableam.PageNo((int64(rows)+int64(perPage)-1)/int64(perPage)); need < have {
		_, err = m.pages.Truncate(have, need)
	}
	return err
}

// visibilityMap repeats the flags pageAllVisible and pageFrozen, for those who
// would rather not read the pages. A page of the map is:
//
//	0         16            20       24     32                       8192
//	[ storage | all-visible | frozen | rows | two bits for each page ]
//
// The counts are of the pages marked here, and of the rows on them.
type visibilityMap struct {
	mapFile
	mu sync.Mutex // for extending the file
}

const (
	visibleCountAt = tableam.PageReserved
	frozenCountAt  = visibleCountAt + 4
	rowCountAt     = frozenCountAt + 4
	marksAt        = rowCountAt + 8
	marksPerPage   = (tableam.PageSize - marksAt) * 4

	visibilityFlags = pageAllVisible | pageFrozen
)

type marks tableam.Page

func (m *marks) get(no tableam.PageNo) pageFlags {
	i := no % marksPerPage
	return pageFlags(m[marksAt+i/4]>>(i%4*2)) & visibilityFlags
}

// put sets the flags of a page, and adds to the count of rows.
func (m *marks) put(no tableam.PageNo, flags pageFlags, rows int) {
	i, old := no%marksPerPage, m.get(no)
	m[marksAt+i/4] ^= byte(old^flags) << (i % 4 * 2)
	le.PutUint32(m[visibleCountAt:], le.Uint32(m[visibleCountAt:])+uint32(flags&1)-uint32(old&1))
	le.PutUint32(m[frozenCountAt:], le.Uint32(m[frozenCountAt:])+uint32(flags>>1)-uint32(old>>1))
	le.PutUint64(m[rowCountAt:], le.Uint64(m[rowCountAt:])+uint64(rows))
}

// cover makes room for the mark of a page. The caller holds no latch.
func (v *visibilityMap) cover(no tableam.PageNo) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.extendTo(no / marksPerPage)
}

func (v *visibilityMap) latch(e tableam.Editor, no tableam.PageNo) (*marks, error) {
	p, err := e.Page(v.file, no/marksPerPage)
	return (*marks)(p), err
}

// markFrozen marks a run of pages that has just been appended, with one change
// for each page of the map.
func (v *visibilityMap) markFrozen(w tableam.Write, first tableam.PageNo, pages []tableam.Page) error {
	for len(pages) > 0 {
		n := min(len(pages), int(marksPerPage-first%marksPerPage))
		if err := v.cover(first); err != nil {
			return err
		}
		err := v.storage.Change(w, func(e tableam.Editor) error {
			m, err := v.latch(e, first)
			for i := 0; err == nil && i < n; i++ {
				m.put(first+tableam.PageNo(i), visibilityFlags, (*page)(&pages[i]).count())
			}
			return err
		})
		if err != nil {
			return err
		}
		first, pages = first+tableam.PageNo(n), pages[n:]
	}
	return nil
}

// markedRows returns the number of rows that the map counts for a page, if any.
func (p *page) markedRows() int {
	if !p.has(visibilityFlags) {
		return 0
	}
	return p.versions()
}

// mark flags a latched page whose rows are all frozen. The map must cover it.
func (v *visibilityMap) mark(e tableam.Editor, no tableam.PageNo, p *page) error {
	p.set(visibilityFlags)
	m, err := v.latch(e, no)
	if err == nil && m.get(no) == 0 {
		m.put(no, visibilityFlags, p.versions())
	}
	return err
}

// forget clears the marks of empty pages that are about to be cut off.
func (v *visibilityMap) forget(from, to tableam.PageNo) (err error) {
	for err == nil && from < to && from/marksPerPage < v.pages.Count() {
		err = v.storage.Change(nil, func(e tableam.Editor) error {
			m, err := v.latch(e, from)
			for at := from / marksPerPage; err == nil && from < to && from/marksPerPage == at; from++ {
				m.put(from, 0, 0)
			}
			return err
		})
	}
	return err
}

// markReader reads the map through a copy of one of its pages.
type markReader struct {
	of   *visibilityMap
	copy *marks
	no   tableam.PageNo // of the copy
}

// moveTo makes the copy that of the page which has the mark for a page of rows.
func (r *markReader) moveTo(no tableam.PageNo) error {
	if r.copy != nil && r.no == no/marksPerPage {
		return nil
	}
	if r.copy, r.no = new(marks), no/marksPerPage; r.no >= r.of.pages.Count() {
		return nil
	}
	return r.of.pages.View(r.no, func(p *tableam.Page) error { *r.copy = marks(*p); return nil })
}

func (r *markReader) allFrozen(from, to int) (bool, error) {
	for no := tableam.PageNo(from); no < tableam.PageNo(to); no++ {
		if err := r.moveTo(no); err != nil || r.copy.get(no)&pageFrozen == 0 {
			return false, err
		}
	}
	return true, nil
}

// eachUnmarked calls visit with the unmarked pages before end, holding no latch.
// It returns the number of rows on the pages that it passed over.
func (v *visibilityMap) eachUnmarked(end tableam.PageNo, visit func(tableam.PageNo) error) (rows int64, err error) {
	r := markReader{of: v}
	for no := tableam.PageNo(0); no < end && err == nil; no++ {
		if no%marksPerPage == 0 {
			err = r.moveTo(no)
			rows += int64(le.Uint64(r.copy[rowCountAt:]))
		}
		if err == nil && r.copy.get(no) == 0 {
			err = visit(no)
		}
	}
	return rows, err
}

// unmark is part of every change that stamps or adds rows. The page is latched,
// and rows is what markedRows returned before the change.
func (v *visibilityMap) unmark(e tableam.Editor, no tableam.PageNo, p *page, rows int) error {
	if !p.has(visibilityFlags) {
		return nil
	}
	p.unset(visibilityFlags)
	if no/marksPerPage >= v.pages.Count() {
		return nil
	}
	m, err := v.latch(e, no)
	if err == nil && m.get(no) != 0 {
		m.put(no, 0, -rows)
	}
	return err
}

func (v *visibilityMap) get(no tableam.PageNo) (flags pageFlags, err error) {
	if no/marksPerPage < v.pages.Count() {
		err = v.pages.View(no/marksPerPage, func(p *tableam.Page) error {
			flags = (*marks)(p).get(no)
			return nil
		})
	}
	return flags, err
}

// totals counts the pages that are marked.
func (v *visibilityMap) totals() (s tableam.Summary, err error) {
	for no := tableam.PageNo(0); err == nil && no < v.pages.Count(); no++ {
		err = v.pages.View(no, func(p *tableam.Page) error {
			s.AllVisible += int64(le.Uint32(p[visibleCountAt:]))
			s.Frozen += int64(le.Uint32(p[frozenCountAt:]))
			return nil
		})
	}
	return s, err
}

// check compares the counts of pages with the marks.
func (v *visibilityMap) check() (err error) {
	for no := tableam.PageNo(0); err == nil && no < v.pages.Count(); no++ {
		err = v.pages.View(no, func(p *tableam.Page) error {
			var visible, frozen int
			for _, b := range p[marksAt:] {
				visible += bits.OnesCount8(b & 0x55)
				frozen += bits.OnesCount8(b & 0xaa)
			}
			if uint32(visible) != le.Uint32(p[visibleCountAt:]) || uint32(frozen) != le.Uint32(p[frozenCountAt:]) {
				return pgerr.Corrupt("page %d of the visibility map has wrong counts", no)
			}
			return nil
		})
	}
	return err
}
