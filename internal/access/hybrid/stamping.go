package hybrid

import (
	"context"
	"slices"
	"sort"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// loadStamps gives segments their stamp pages, and counts the ended rows.
func (d *directory) loadStamps(ctx context.Context, byNumber map[uint64]*segment) (ended int64, err error) {
	aborted := abortedIn(d.storage)
	var runs []run
	for no := range d.stamps.file.Count() {
		if err := work.Err(ctx); err != nil {
			return 0, err
		}
		var (
			s     *segment
			first int
		)
		err := d.stamps.file.View(no, func(p *tableam.Page) (err error) {
			s, first = byNumber[le.Uint64(p[stampSegmentAt:])], int(le.Uint32(p[stampFirstAt:]))
			runs, err = appendOverlapping(runs[:0], p, 0, maxSegmentRows)
			return err
		})
		if err != nil {
			return 0, err
		}
		if s == nil || len(runs) == 0 {
			continue
		}
		s.stampPages = slices.Insert(s.stampPages, s.pageFor(first)+1, stampPage{no, first})
		for _, r := range runs {
			if !aborted.of(r.end) {
				s.noteEnd(r.end)
				ended += int64(s.layout.Load().existing(r))
			}
		}
	}
	for _, s := range byNumber {
		s.widenFirstPage()
	}
	return ended, nil
}

// widenFirstPage gives it the range of earlier pages that have been freed.
func (s *segment) widenFirstPage() {
	if len(s.stampPages) != 0 {
		s.stampPages[0].first = 0
	}
}

func (s *segment) stamped() bool {
	s.pagesMu.RLock()
	defer s.pagesMu.RUnlock()
	return len(s.stampPages) != 0
}

// pageFor returns the position in stampPages of the page for a row, or -1.
func (s *segment) pageFor(offset int) int {
	return sort.Search(len(s.stampPages), func(i int) bool { return s.stampPages[i].first > offset }) - 1
}

// pageEnd returns the offset at which the range of the ith page ends.
func (s *segment) pageEnd(i int) int {
	if i+1 < len(s.stampPages) {
		return s.stampPages[i+1].first
	}
	return s.layout.Load().span
}

// probe reads end stamps without allocating. It must not be copied.
type probe struct {
	runs     []run
	from, to int
	collect  func(*tableam.Page) error
}

// read makes runs those that touch a range of offsets, aborted or not, and
// returns the layout that goes with them.
func (p *probe) read(d *directory, s *segment, from, to int) (*layout, error) {
	if p.collect == nil {
		p.collect = func(page *tableam.Page) (err error) {
			p.runs, err = appendOverlapping(p.runs, page, p.from, p.to)
			return err
		}
	}
	p.runs, p.from, p.to = p.runs[:0], from, to
	s.pagesMu.RLock()
	defer s.pagesMu.RUnlock()
	for _, page := range s.stampPages[max(0, s.pageFor(from)):] {
		if page.first >= to {
			break
		}
		if err := d.stamps.file.View(page.no, p.collect); err != nil {
			return nil, err
		}
	}
	return s.layout.Load(), nil
}

// nearRows is the distance up to which two rows' stamps are read in one go.
const nearRows = 32

// near returns how many of the first ids rise by small steps within one segment.
func near(ids []tableam.RowID) int {
	n := 1
	for n < len(ids) && ids[n]-ids[n-1] <= nearRows && numberOf(ids[n]) == numberOf(ids[0]) {
		n++
	}
	return n
}

func sortRuns(runs []run) {
	if len(runs) > 1 {
		slices.SortFunc(runs, func(a, b run) int { return a.from - b.from })
	}
}

// liveRuns drops the aborted runs and sorts the others, which do not overlap.
func liveRuns(runs []run, storage tableam.Storage) []run {
	live, last, aborted := runs[:0], tableam.NoID, false
	for _, r := range runs {
		if r.end != last {
			last, aborted = r.end, storage.Status(r.end) == tableam.Aborted
		}
		if !aborted {
			live = append(live, r)
		}
	}
	sortRuns(live)
	return live
}

// covering drops the sorted runs that end before an offset, and reports whether
// the first of the rest has it.
func covering(runs []run, offset int) (rest []run, found bool) {
	for len(runs) > 0 && runs[0].to <= offset {
		runs = runs[1:]
	}
	return runs, len(runs) > 0 && runs[0].from <= offset
}

// stamp stores sorted runs. The caller holds s.changing.
func (s *segment) stamp(d *directory, w tableam.Write, runs []run) error {
	if len(runs) > 0 {
		s.noteEnd(w.ID())
	}
	for len(runs) > 0 {
		i := s.pageFor(runs[0].from)
		end, n := s.pageEnd(i), 0
		// With no more than maxSorted-maxTail new runs, one split is always enough.
		for n < min(len(runs), maxSorted-maxTail) && runs[n].from < end {
			n++
		}
		last := runs[n-1]
		runs[n-1].to = min(last.to, end)
		if err := s.stampOnPage(d, w, i, runs[:n]); err != nil {
			return err
		}
		if last.to > end {
			n--
			runs[n] = run{end, last.to, last.end, last.successorOf(end)}
		}
		runs = runs[n:]
	}
	return nil
}

// stampOnPage adds runs to the ith page, or to a first one if i is -1.
func (s *segment) stampOnPage(d *directory, w tableam.Write, i int, runs []run) error {
	if i < 0 {
		return s.split(d, w, i, nil, runs)
	}
	page, appended := s.stampPages[i], false
	var all []run
	err := d.storage.Change(w, func(e tableam.Editor) error {
		p, err := e.Page(stampFile, page.no)
		if err != nil {
			return err
		}
		sorted, count, err := runCounts(p)
		if appended = err == nil && count+len(runs) <= min(sorted+maxTail, maxRuns); appended {
			putRuns(p, count, runs)
			return nil
		}
		all, err = appendOverlapping(make([]run, 0, count+len(runs)), p, 0, maxSegmentRows)
		return err
	})
	if err != nil || appended {
		return err
	}
	all = append(liveRuns(all, d.storage), runs...)
	sortRuns(all)
	merged := all[:0]
	for _, r := range all {
		merged = appendRun(merged, r)
	}
	keep := len(merged)
	switch {
	case keep <= maxSorted:
	case merged[keep-1].to == runs[len(runs)-1].to:
		// Stamps that arrive in order will not come back to fill this page.
		keep = maxSorted
	default:
		keep /= 2
	}
	if keep == len(merged) {
		return d.storage.Change(w, func(e tableam.Editor) error { return s.format(e, page, merged) })
	}
	return s.split(d, w, i, merged[:keep], merged[keep:])
}

func (s *segment) format(e tableam.Editor, page stampPage, sorted []run) error {
	p, err := e.Page(stampFile, page.no)
	if err == nil {
		formatStampPage(p, s.number, page.first, sorted)
	}
	return err
}

// latchBoth latches two stamp pages in the right order.
func latchBoth(e tableam.Editor, a, b tableam.PageNo) error {
	_, err := e.Page(stampFile, min(a, b))
	if err == nil {
		_, err = e.Page(stampFile, max(a, b))
	}
	return err
}

// split makes kept the runs of the ith page, unless i is -1, and moved those of a
// new page behind it.
func (s *segment) split(d *directory, w tableam.Write, i int, kept, moved []run) error {
	no, err := d.stamps.take()
	if err != nil {
		return err
	}
	fresh := stampPage{no: tableam.PageNo(no)}
	s.pagesMu.Lock()
	defer s.pagesMu.Unlock()
	err = d.storage.Change(w, func(e tableam.Editor) error {
		if i >= 0 {
			fresh.first = moved[0].from
			if err := latchBoth(e, s.stampPages[i].no, fresh.no); err != nil {
				return err
			}
			if err := s.format(e, s.stampPages[i], kept); err != nil {
				return err
			}
		}
		return s.format(e, fresh, moved)
	})
	if err != nil {
		d.stamps.give(no)
		return err
	}
	if s.stampPages = slices.Insert(s.stampPages, i+1, fresh); i < 0 {
		d.epoch.Add(1)
	}
	return nil
}

// sweepStamps removes the stamps that have aborted or whose rows are gone.
func (s *segment) sweepStamps(d *directory) error {
	for i := 0; ; {
		var err error
		if i, err = s.sweepPage(d, i); i < 0 || err != nil {
			return err
		}
	}
}

// sweepPage sweeps the ith page, and returns the next position or -1. Splits
// between calls only put pages that were swept in the way again.
func (s *segment) sweepPage(d *directory, i int) (next int, err error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.pagesMu.Lock()
	defer s.pagesMu.Unlock()
	if i >= len(s.stampPages) {
		return -1, nil
	}
	page, l := s.stampPages[i], s.layout.Load()
	var runs []run
	err = d.stamps.file.View(page.no, func(p *tableam.Page) (err error) {
		runs, err = appendOverlapping(make([]run, 0, maxRuns), p, 0, maxSegmentRows)
		return err
	})
	all := len(runs)
	runs = liveRuns(slices.DeleteFunc(runs, func(r run) bool { return l.existing(r) == 0 }), d.storage)
	if err != nil || len(runs) == all {
		return i + 1, err
	}
	err = d.storage.Change(nil, func(e tableam.Editor) error { return s.format(e, page, runs) })
	if err != nil || len(runs) != 0 {
		return i + 1, err
	}
	s.stampPages = slices.Delete(s.stampPages, i, i+1)
	s.widenFirstPage()
	d.stamps.give(int(page.no))
	return i, nil
}

// lowerStamps moves the pages from a number on into free ones below it.
func (s *segment) lowerStamps(d *directory, limit int) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	for i, page := range s.stampPages {
		if int(page.no) < limit {
			continue
		}
		to, ok := d.stamps.takeBelow(limit)
		if !ok {
			return nil
		}
		if err := s.movePage(d, &s.stampPages[i], tableam.PageNo(to)); err != nil {
			d.stamps.give(to)
			return err
		}
		d.stamps.give(int(page.no))
	}
	return nil
}

// movePage moves a page to a lower one.
func (s *segment) movePage(d *directory, page *stampPage, to tableam.PageNo) error {
	s.pagesMu.Lock()
	defer s.pagesMu.Unlock()
	err := d.storage.Change(nil, func(e tableam.Editor) error {
		dst, err := e.Page(stampFile, to)
		if err != nil {
			return err
		}
		src, err := e.Page(stampFile, page.no)
		if err == nil {
			copy(dst[tableam.PageReserved:], src[tableam.PageReserved:])
			formatStampPage(src, 0, 0, nil)
		}
		return err
	})
	if err == nil {
		page.no = to
	}
	return err
}
