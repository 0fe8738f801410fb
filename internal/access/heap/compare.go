package heap

import (
	"context"

	"github.com/barge/barge/tableam"
)

// changedMorselPages is less than morselPages, since a change is small beside its
// table and should still keep several workers busy.
const changedMorselPages = 128

// Compare implements tableam.Comparer.
func (t *Table) Compare(_ context.Context, o tableam.ScanOptions, c tableam.Comparison) (tableam.Scan, error) {
	s, err := t.newScan(o)
	if err != nil {
		return nil, err
	}
	if s.comparison = &c; c.Rows == tableam.Kept {
		return s, nil
	}
	kind := beginStamps
	if c.Rows == tableam.Removed {
		kind = endStamps
	}
	if s.runs, err = t.runsReaching(kind, c.Agreed, s.pages); err != nil {
		return nil, err
	}
	s.morsel = min(s.morsel, changedMorselPages)
	if n := len(s.runs); n == 0 {
		s.pages = 0
	} else {
		s.pages = (n-1)*runPages + min(runPages, s.pages-s.runs[n-1])
	}
	return s, nil
}

// comparer judges versions by two snapshots, remembering its last answers.
type comparer struct {
	tableam.Comparison
	later              tableam.Snapshot
	baseBegin, baseEnd verdict
	begin, end         verdict
}

func (c *comparer) includes(p *page, slot int) bool {
	begin, end := p.beginOf(slot), p.end(slot)
	switch c.Rows {
	case tableam.Added:
		return begin >= c.Agreed && !c.baseBegin.sees(c.Base, begin) && c.begin.sees(c.later, begin) && !c.end.seesEnd(c.later, end)
	case tableam.Removed:
		return end >= c.Agreed && c.end.seesEnd(c.later, end) && !c.baseEnd.sees(c.Base, end) && c.baseBegin.sees(c.Base, begin)
	default:
		return c.baseBegin.sees(c.Base, begin) && !c.end.seesEnd(c.later, end)
	}
}

// findCompared is findVisible for a comparison.
func (r *reader) findCompared(i int, no tableam.PageNo, c *comparer, rowIDs bool) {
	p, base := (*page)(&r.window[i]), i*tableam.PageSize
	switch {
	case p.count() == 0 || p.has(pageAllVisible) && c.Rows != tableam.Kept:
		return
	case p.has(pageGaps | pageMixed):
		r.judge.checks += int64(p.count())
		for slot := range p.count() {
			if p.holds(slot) && c.includes(p, slot) {
				r.found.pos, r.ids = append(r.found.pos, int32(base+p.offset(slot))), append(r.ids, rowID(no, slot))
			}
		}
	default:
		if r.judge.checks++; c.includes(p, 0) {
			r.findAll(p, base, no, rowIDs)
		}
	}
	r.packed = r.packed || p.has(pagePacked)
}
