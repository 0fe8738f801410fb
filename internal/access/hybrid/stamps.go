package hybrid

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A stamp page holds the end stamps for one range of a segment's rows: from its
// first offset up to that of the segment's next page.
//
//	16  u64  segment number
//	24  u32  first offset
//	28  u16  count of sorted runs
//	30  u16  count of all runs; a page without any is unused
//	32  runs of consecutive rows that one write has ended:
//	     0  u32  offset
//	     4  u16  count of rows
//	     6  u16  flags, all clear; bit 0 is kept for "a key has changed"
//	     8  u64  end stamp
//	    16  u64  successor of the first row, which those of the others follow, or 0
//
// The sorted runs do not overlap. Behind them is a short tail in order of
// arrival, so that stamping one row logs one run and not a shifted page. When
// the tail is full the page is sorted, loses its aborted runs, and splits if it
// must. Pages name their segment, so there is no map to keep: a segment without
// stamps costs nothing, and the pages are indexed when the directory is loaded.
const (
	stampSegmentAt = tableam.PageReserved
	stampFirstAt   = stampSegmentAt + 8
	stampSortedAt  = stampFirstAt + 4
	stampCountAt   = stampSortedAt + 2
	stampRunsAt    = stampCountAt + 2
	runBytes       = 24
	maxRuns        = (tableam.PageSize - stampRunsAt) / runBytes
	maxTail        = 32
	// maxSorted leaves room for a whole tail.
	maxSorted = maxRuns - maxTail
)

type stampPage struct {
	no    tableam.PageNo
	first int
}

type run struct {
	from, to  int
	end       tableam.WriteID
	successor tableam.RowID
}

func (r run) successorOf(offset int) tableam.RowID {
	if r.successor == 0 {
		return 0
	}
	return r.successor + tableam.RowID(offset-r.from)
}

// appendRun adds r to runs, as part of the last one if it continues that.
func appendRun(runs []run, r run) []run {
	if n := len(runs); n > 0 {
		last := &runs[n-1]
		if last.to == r.from && last.end == r.end && last.successorOf(r.from) == r.successor && r.to-last.from <= math.MaxUint16 {
			last.to = r.to
			return runs
		}
	}
	return append(runs, r)
}

func runAt(p *tableam.Page, i int) run {
	b := p[stampRunsAt+i*runBytes:][:runBytes]
	from := int(le.Uint32(b) % maxSegmentRows)
	return run{from, from + int(le.Uint16(b[4:])), tableam.WriteID(le.Uint64(b[8:])), tableam.RowID(le.Uint64(b[16:]))}
}

// putRuns writes runs from a position on, and makes them the page's last.
func putRuns(p *tableam.Page, at int, runs []run) {
	for i, r := range runs {
		b := p[stampRunsAt+(at+i)*runBytes:][:runBytes]
		le.PutUint64(b, uint64(r.from)|uint64(r.to-r.from)<<32)
		le.PutUint64(b[8:], uint64(r.end))
		le.PutUint64(b[16:], uint64(r.successor))
	}
	le.PutUint16(p[stampCountAt:], uint16(at+len(runs)))
}

func formatStampPage(p *tableam.Page, number uint64, first int, sorted []run) {
	le.PutUint64(p[stampSegmentAt:], number)
	le.PutUint32(p[stampFirstAt:], uint32(first))
	le.PutUint16(p[stampSortedAt:], uint16(len(sorted)))
	putRuns(p, 0, sorted)
}

func runCounts(p *tableam.Page) (sorted, all int, err error) {
	sorted, all = int(le.Uint16(p[stampSortedAt:])), int(le.Uint16(p[stampCountAt:]))
	if sorted > all || all > maxRuns {
		return 0, 0, pgerr.Corrupt("invalid page of end stamps")
	}
	return sorted, all, nil
}

// appendOverlapping appends the runs of a page that touch a range of rows.
func appendOverlapping(runs []run, p *tableam.Page, from, to int) ([]run, error) {
	sorted, all, err := runCounts(p)
	for i := sort.Search(sorted, func(i int) bool { return runAt(p, i).to > from }); i < all; i++ {
		if r := runAt(p, i); r.from < to && r.to > from {
			runs = append(runs, r)
		} else if i < sorted {
			i = sorted - 1
		}
	}
	return runs, err
}

// loadStamps gives segments their stamp pages, and counts the ended rows.
func (d *directory) loadStamps(ctx context.Context, byNumber map[uint64]*segment) error {
	file, aborted := d.storage.Pages(stampFile), abortedIn(d.storage)
	var (
		runs  []run
		ended int64
	)
	for no := range file.Count() {
		if err := work.Err(ctx); err != nil {
			return err
		}
		var (
			s     *segment
			first int
		)
		err := file.View(no, func(p *tableam.Page) (err error) {
			s, first = byNumber[le.Uint64(p[stampSegmentAt:])], int(le.Uint32(p[stampFirstAt:]))
			runs, err = appendOverlapping(runs[:0], p, 0, maxSegmentRows)
			return err
		})
		if err != nil {
			return err
		}
		if s == nil || len(runs) == 0 {
			continue
		}
		s.stampPages = slices.Insert(s.stampPages, s.pageFor(first)+1, stampPage{no, first})
		for _, r := range runs {
			if !aborted.of(r.end) {
				ended += int64(r.to - r.from)
			}
		}
	}
	// Nothing is stamped before the directory is loaded, so no run is still open.
	d.ended.mu.Lock()
	defer d.ended.mu.Unlock()
	d.ended.committed = ended
	return nil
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
	return s.rows()
}

// readRuns appends the runs that touch a range of rows, aborted or not.
func (s *segment) readRuns(runs []run, storage tableam.Storage, from, to int) ([]run, error) {
	s.pagesMu.RLock()
	defer s.pagesMu.RUnlock()
	for _, page := range s.stampPages[max(0, s.pageFor(from)):] {
		if page.first >= to {
			break
		}
		err := storage.Pages(stampFile).View(page.no, func(p *tableam.Page) (err error) {
			runs, err = appendOverlapping(runs, p, from, to)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// liveRuns drops the aborted runs and sorts the others, which do not overlap.
func liveRuns(runs []run, storage tableam.Storage) []run {
	aborted := abortedIn(storage)
	runs = slices.DeleteFunc(runs, func(r run) bool { return aborted.of(r.end) })
	slices.SortFunc(runs, func(a, b run) int { return a.from - b.from })
	return runs
}

// stamp stores sorted runs. The caller holds s.changing.
func (s *segment) stamp(storage tableam.Storage, w tableam.Write, runs []run) error {
	for len(runs) > 0 {
		i := s.pageFor(runs[0].from)
		end, n := s.pageEnd(i), 0
		// With no more than maxSorted-maxTail new runs, one split is always enough.
		for n < min(len(runs), maxSorted-maxTail) && runs[n].from < end {
			n++
		}
		last := runs[n-1]
		runs[n-1].to = min(last.to, end)
		if err := s.stampOnPage(storage, w, i, runs[:n]); err != nil {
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
func (s *segment) stampOnPage(storage tableam.Storage, w tableam.Write, i int, runs []run) error {
	if i < 0 {
		return s.rewrite(storage, w, i, nil, runs)
	}
	page, appended := s.stampPages[i], false
	var all []run
	err := storage.Change(w, func(e tableam.Editor) error {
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
	all = append(liveRuns(all, storage), runs...)
	slices.SortFunc(all, func(a, b run) int { return a.from - b.from })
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
	return s.rewrite(storage, w, i, merged[:keep], merged[keep:])
}

// rewrite makes kept the runs of the ith page, and moved those of a new page
// behind it. Either may be empty, which leaves that page alone.
func (s *segment) rewrite(storage tableam.Storage, w tableam.Write, i int, kept, moved []run) error {
	var fresh stampPage
	if len(moved) != 0 {
		no, err := storage.Pages(stampFile).Extend(1)
		if err != nil {
			return err
		}
		if fresh.no = no; i >= 0 {
			fresh.first = moved[0].from
		}
	}
	format := func(e tableam.Editor, page stampPage, runs []run) error {
		p, err := e.Page(stampFile, page.no)
		if err == nil {
			formatStampPage(p, s.number, page.first, runs)
		}
		return err
	}
	s.pagesMu.Lock()
	defer s.pagesMu.Unlock()
	err := storage.Change(w, func(e tableam.Editor) (err error) {
		if len(kept) != 0 {
			err = format(e, s.stampPages[i], kept)
		}
		if len(moved) != 0 && err == nil {
			err = format(e, fresh, moved)
		}
		return err
	})
	if len(moved) != 0 && err == nil {
		s.stampPages = slices.Insert(s.stampPages, i+1, fresh)
	}
	return err
}
