package hybrid

import (
	"context"
	"slices"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// scan interleaves segments with the rows of the heap, in the order in which
// they were written.
type scan struct {
	tableam.ScanOptions
	table   *table
	rows    tableam.Scan
	morsels []morsel
	// read lists Columns, then the other columns that Filters name. filterAt has
	// each filter's position in it.
	read, filterAt []int
	// comparison is nil in a plain scan. With one, all segments of a morsel are wanted.
	comparison *tableam.Comparison
}

// morsel is some segments, of which the first is wanted, or, if there are none, a
// piece of the heap.
type morsel struct {
	segments []*segment
	// offsets, unless zero, leaves out the other rows of the segments.
	offsets offsetRange
	piece
}

type offsetRange struct{ from, to int }

func (t *table) Scan(ctx context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	bundles, err := t.wantedBundles(ctx, &o)
	if err != nil {
		return nil, err
	}
	if len(bundles) == 0 {
		return t.rows.Scan(ctx, o)
	}
	s := t.newScan(o)
	// Where segments lie among the heap's rows, only ids tell which come first.
	o.RowIDs = o.RowIDs || bundles[len(bundles)-1][0].after != 0
	if s.rows, err = t.rows.Scan(ctx, o); err != nil {
		return nil, err
	}
	s.plan(bundles)
	return s, nil
}

func (t *table) newScan(o tableam.ScanOptions) *scan {
	s := &scan{ScanOptions: o, table: t, read: slices.Clip(o.Columns)}
	for _, f := range o.Filters {
		at := slices.Index(s.read, f.Column)
		if at < 0 {
			at, s.read = len(s.read), append(s.read, f.Column)
		}
		s.filterAt = append(s.filterAt, at)
	}
	return s
}

// wantedBundles returns the bundles that have a wanted segment, each from that
// segment on. The rest are tested by the cursors.
func (t *table) wantedBundles(ctx context.Context, o *tableam.ScanOptions) ([][]*segment, error) {
	all, err := t.directory.list(ctx)
	if err != nil || len(all.bundles) == 0 {
		return nil, err
	}
	bundles, sight := make([][]*segment, 0, len(all.bundles)), sight{snapshot: o.Snapshot}
	for _, b := range all.bundles {
		for len(b) > 0 && !wanted(b[0], &sight, o) {
			b = b[1:]
		}
		if len(b) > 0 {
			bundles = append(bundles, b)
		}
	}
	return bundles, nil
}

// wanted reports whether the snapshot sees a segment and the filters allow it.
func wanted(s *segment, sight *sight, o *tableam.ScanOptions) bool {
	return sight.seesSegment(s, o.Stats) && allowed(s, o)
}

func allowed(s *segment, o *tableam.ScanOptions) bool {
	l := s.layout.Load()
	for _, f := range o.Filters {
		if c := l.column(f.Column); c != nil && c.kind == sqltype.Int && disjoint(f, c.min, c.max) {
			o.Stats.Skipped.Add(int64(l.liveRows()))
			return false
		}
	}
	return true
}

func (s *scan) plan(bundles [][]*segment) {
	cutter := heapCutter{scan: s.rows}
	s.morsels = make([]morsel, 0, len(bundles)+s.rows.Morsels())
	for _, b := range bundles {
		// The ids of chains do not rise, so such a scan leaves the heap for last.
		if !s.Indexed {
			s.morsels = cutter.cut(s.morsels, b[0].after)
		}
		s.morsels = append(s.morsels, morsel{segments: b})
	}
	s.morsels = cutter.whole(s.morsels, s.rows.Morsels())
}

func (s *scan) Morsels() int { return len(s.morsels) }

func (s *scan) Cursor() tableam.Cursor {
	return &cursor{
		scan:     s,
		rows:     pieceCursor{scan: s.rows},
		segments: segmentCursor{reader: newReader(&s.ScanOptions, s.read), scan: s, sight: sight{snapshot: s.Snapshot}},
	}
}

type cursor struct {
	scan     *scan
	inHeap   bool
	rows     pieceCursor
	segments segmentCursor
}

func (c *cursor) Seek(n int) {
	m := &c.scan.morsels[n]
	if c.inHeap = m.segments == nil; c.inHeap {
		c.rows.seek(m.piece)
	} else {
		c.segments.seek(m.segments, m.offsets)
	}
}

func (c *cursor) Next(ctx context.Context) (*vector.Batch, error) {
	if c.inHeap {
		return c.rows.next(ctx)
	}
	return c.segments.next(ctx)
}

func (c *cursor) RowIDs() []tableam.RowID {
	switch {
	case !c.scan.RowIDs:
		return nil
	case c.inHeap:
		return c.rows.cursor.RowIDs()
	default:
		return c.segments.rowIDs()
	}
}

func (c *cursor) Close() {
	c.rows.close()
	if c.segments.reader != nil {
		c.segments.release()
		c.segments.reader = nil
	}
}
