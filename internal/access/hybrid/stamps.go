package hybrid

import (
	"math"
	"sort"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A stamp page holds the end stamps for one range of a segment's rows: from its
// first offset, or from 0 if no page of the segment has a lower one, up to the
// first offset of the segment's next page.
//
//	16  u64  segment number
//	24  u32  first offset
//	28  u16  count of sorted runs
//	30  u16  count of all runs
//	32  runs of consecutive rows that one write has ended:
//	     0  u32  offset
//	     4  u16  count of rows
//	     6  u16  zero
//	     8  u64  end stamp
//	    16  u64  successor of the first row, which those of the others follow, or 0
//
// The sorted runs do not overlap. Behind them is a short tail in order of
// arrival, so that stamping one row logs one run and not a shifted page. When
// the tail is full the page is sorted, loses its aborted runs, and splits if it
// must. Pages name their segment, so there is no map to keep: a segment without
// stamps costs nothing, and the pages are indexed when the directory is loaded.
// A page is free if it has no runs, or if its segment does not exist.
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
