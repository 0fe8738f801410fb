package heap

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/invariant"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

const (
	morselPages = 512
	// packedMorselPages is for tables whose rows stand for far more than they hold.
	packedMorselPages = 8
	// windowPages is how many pages a cursor copies at once: few enough to stay in
	// the processor's cache while each column is decoded.
	windowPages = 32
)

type scan struct {
	table   *Table
	layout  *layout
	options tableam.ScanOptions
	pages   int
	morsel  int
	// comparison is nil in a plain scan. If runs is not nil, only the runs that start
	// at those pages are read, and pages counts what they hold.
	comparison *tableam.Comparison
	runs       []int
}

// Scan implements tableam.Table.
func (t *Table) Scan(_ context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	s, err := t.newScan(o)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (t *Table) newScan(o tableam.ScanOptions) (*scan, error) {
	l, err := t.layoutOf(o.Schema)
	if err != nil {
		return nil, err
	}
	s := &scan{table: t, layout: l, options: o, pages: int(t.pages.Count()), morsel: morselPages}
	if s.pages > packedMorselPages {
		if err := s.sizeMorsels(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// sizeMorsels makes morsels smaller if most rows of a sample page are packed.
func (s *scan) sizeMorsels() error {
	return s.table.view(tableam.PageNo(s.pages/2), func(p *page) error {
		packed := 0
		for i := 0; p.has(pagePacked) && i < p.count(); i++ {
			if row := p.row(i); row != nil && p.holds(i) && le.Uint16(row)&rowPacked != 0 {
				packed++
			}
		}
		if 2*packed > p.versions() {
			s.morsel = packedMorselPages
		}
		return nil
	})
}

func (s *scan) Morsels() int { return (s.pages + s.morsel - 1) / s.morsel }

// pageAt returns the number of the ith page to be read.
func (s *scan) pageAt(i int) int {
	if s.runs == nil {
		return i
	}
	return s.runs[i/runPages] + i%runPages
}

func (s *scan) Cursor() tableam.Cursor {
	c := &cursor{scan: s, reader: newReader(s.table, s.layout, &s.options)}
	if s.comparison != nil {
		c.comparer = &comparer{Comparison: *s.comparison, later: s.options.Snapshot}
	}
	return c
}

// reader holds copies of rows, and hands them out in batches.
type reader struct {
	decoder
	judge  judge
	window []tableam.Page
	fetch  fetch
	roots  []int16 // of a page's chains, for an indexed scan

	found  rowList
	ids    []tableam.RowID
	packed bool // some of found may have packed values
	// The last batch was found's rows from up to to.
	from, to int
}

var readers = sync.Pool{New: func() any {
	r := new(reader)
	r.fetch.copyRun = r.copyRun
	return r
}}

func newReader(t *Table, l *layout, o *tableam.ScanOptions) *reader {
	r := readers.Get().(*reader)
	r.start(t, l, o.Columns, o.Stats)
	r.judge = judge{snapshot: o.Snapshot}
	if o.Snapshot == nil {
		r.judge.storage = t.storage
	}
	r.empty()
	return r
}

func (r *reader) empty() {
	r.found, r.ids, r.packed, r.from, r.to = rowList{pos: r.found.pos[:0]}, r.ids[:0], false, 0, 0
}

func (r *reader) release() {
	if r.judge.checks != 0 {
		r.stats.VisibilityChecks.Add(r.judge.checks)
	}
	r.fetch.ids = nil
	invariant.Poison(r.found.data)
	r.layout, r.storage, r.stats, r.judge = nil, nil, nil, judge{}
	for i := range r.vectors {
		r.vectors[i].Large = nil
	}
	readers.Put(r)
}

// nextBatch returns more of the rows found, or nil.
func (r *reader) nextBatch() (*vector.Batch, error) {
	rest := r.found.from(r.to)
	n := min(len(rest.pos), vector.MaxRows)
	if n == 0 {
		return nil, nil
	}
	if r.packed && len(r.stored) != 0 {
		var err error
		if n, err = r.fitting(rowList{rest.data, rest.pos[:n]}); err != nil {
			return nil, err
		}
	}
	r.from, r.to = r.to, r.to+n
	return r.present(rowList{rest.data, rest.pos[:n]}), nil
}

// readWindow copies n of a scan's pages, and forgets the rows found before.
func (r *reader) readWindow(s *scan, first, n int) error {
	r.empty()
	r.window = mem.Resize(r.window, n)
	r.found.data = bytesOf(r.window)
	for from, to := 0, 0; from < n; from = to {
		no := s.pageAt(first + from)
		for to < n && s.pageAt(first+to) == no+to-from {
			to = min(to+runPages, n)
		}
		if err := s.table.readRuns(no, r.window[from:to]); err != nil {
			return err
		}
	}
	return nil
}

// readRuns copies pages from the start of a run to the end of one, or of the file.
func (t *Table) readRuns(first int, dst []tableam.Page) error {
	if err := t.pages.Read(tableam.PageNo(first), dst); err != nil {
		return err
	}
	for i := range dst {
		if !(*page)(&dst[i]).sound() {
			return damagedPage(tableam.PageNo(first + i))
		}
	}
	t.watermarks.learn(first, dst)
	return nil
}

// findVisible adds the visible rows of the window's ith page, which is page no.
func (r *reader) findVisible(i int, no tableam.PageNo, o *tableam.ScanOptions) {
	p, base := (*page)(&r.window[i]), i*tableam.PageSize
	r.packed = r.packed || p.has(pagePacked)
	if p.has(pageGaps) || p.has(pageMixed) && !p.has(pageAllVisible) {
		r.findEach(p, base, no, o.RowIDs && o.Indexed)
	} else if p.count() != 0 && r.judge.seesRow(p, 0) {
		r.findAll(p, base, no, o.RowIDs)
	}
}

func (r *reader) findAll(p *page, base int, no tableam.PageNo, rowIDs bool) {
	r.found.pos = p.appendOffsets(r.found.pos, base)
	if rowIDs {
		r.ids = appendIDs(r.ids, no, 0, p.count())
	}
}

func (r *reader) findEach(p *page, base int, no tableam.PageNo, indexed bool) {
	if indexed {
		r.roots = p.roots(r.roots)
	}
	for slot := range p.count() {
		if !p.holds(slot) || !r.judge.seesRow(p, slot) {
			continue
		}
		r.found.pos = append(r.found.pos, int32(base+p.offset(slot)))
		if indexed {
			slot = int(r.roots[slot])
		}
		r.ids = append(r.ids, rowID(no, slot))
	}
}

// judge compares stamps with a snapshot, remembering its last answers.
type judge struct {
	snapshot   tableam.Snapshot
	storage    tableam.Storage // if there is no snapshot
	begin, end verdict
	checks     int64
}

// verdict's zero value is right: no snapshot sees NoID.
type verdict struct {
	id   tableam.WriteID
	seen bool
}

func (v *verdict) sees(s tableam.Snapshot, id tableam.WriteID) bool {
	if id != v.id {
		*v = verdict{id, id == tableam.FrozenID || s.Sees(id)}
	}
	return v.seen
}

// seesEnd keeps the last answer through the versions that have not ended.
func (v *verdict) seesEnd(s tableam.Snapshot, id tableam.WriteID) bool {
	return id != tableam.NoID && v.sees(s, id)
}

func (j *judge) seesRow(p *page, slot int) bool {
	if p.has(pageAllVisible) {
		return true
	}
	j.checks++
	if j.snapshot == nil {
		begin := p.beginOf(slot)
		return begin == tableam.FrozenID || j.storage.Status(begin) != tableam.Aborted
	}
	end := p.end(slot)
	return j.begin.sees(j.snapshot, p.beginOf(slot)) && (end == tableam.NoID || !j.end.sees(j.snapshot, end))
}

// follow returns the version of a chain that the snapshot sees, or noSlot. None
// begins before the last one ends, so only the first that has not ended can be it.
func (j *judge) follow(p *page, root int) int {
	for slot := range p.chain(root) {
		if end := p.end(slot); end != tableam.NoID && j.snapshot != nil && j.end.sees(j.snapshot, end) {
			continue
		}
		if j.seesRow(p, slot) {
			return slot
		}
		break
	}
	return noSlot
}

type cursor struct {
	scan      *scan
	reader    *reader
	comparer  *comparer // nil in a plain scan
	next, end int       // the pages of the morsel that are still to be read
}

func (c *cursor) Seek(morsel int) {
	c.next = morsel * c.scan.morsel
	c.end = min(c.next+c.scan.morsel, c.scan.pages)
	c.reader.empty()
}

func (c *cursor) Next(ctx context.Context) (*vector.Batch, error) {
	r := c.reader
	for {
		if err := work.Err(ctx); err != nil {
			return nil, err
		}
		if b, err := r.nextBatch(); b != nil || err != nil || c.next >= c.end {
			return b, err
		}
		n := min(windowPages, c.end-c.next)
		if err := r.readWindow(c.scan, c.next, n); err != nil {
			return nil, err
		}
		for i := range n {
			if no := tableam.PageNo(c.scan.pageAt(c.next + i)); c.comparer == nil {
				r.findVisible(i, no, &c.scan.options)
			} else {
				r.findCompared(i, no, c.comparer, c.scan.options.RowIDs)
			}
		}
		c.next += n
		r.stats.VisibilityChecks.Add(r.judge.checks)
		r.judge.checks = 0
	}
}

func (c *cursor) RowIDs() []tableam.RowID {
	if !c.scan.options.RowIDs {
		return nil
	}
	return c.reader.ids[c.reader.from:c.reader.to]
}

func (c *cursor) Close() {
	if c.reader != nil {
		c.reader.release()
		c.reader = nil
	}
}
