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
}

// morsel is some segments or, if there are none, a piece of the heap.
type morsel struct {
	segments []*segment
	piece
}

func (t *table) Scan(ctx context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	segments, err := t.wantedSegments(ctx, &o)
	if err != nil {
		return nil, err
	}
	if len(segments) == 0 {
		return t.rows.Scan(ctx, o)
	}
	s := &scan{ScanOptions: o, table: t, read: slices.Clip(o.Columns)}
	for _, f := range o.Filters {
		at := slices.Index(s.read, f.Column)
		if at < 0 {
			at, s.read = len(s.read), append(s.read, f.Column)
		}
		s.filterAt = append(s.filterAt, at)
	}
	// Where segments lie among the heap's rows, only ids tell which come first.
	o.RowIDs = o.RowIDs || segments[len(segments)-1].after != 0
	if s.rows, err = t.rows.Scan(ctx, o); err != nil {
		return nil, err
	}
	return s, s.plan(ctx, segments)
}

// wantedSegments returns those that the snapshot sees and the filters allow.
func (t *table) wantedSegments(ctx context.Context, o *tableam.ScanOptions) ([]*segment, error) {
	all, err := t.directory.list(ctx)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	wanted, snapshot := make([]*segment, 0, len(all)), memo{ask: o.Snapshot.Sees}
	for _, s := range all {
		switch {
		case !sees(&snapshot, s, o.Stats):
		case slices.ContainsFunc(o.Filters, s.excludes):
			o.Stats.Skipped.Add(int64(s.rows()))
		default:
			wanted = append(wanted, s)
		}
	}
	return wanted, nil
}

// excludes reports whether no row can pass a filter.
func (s *segment) excludes(f tableam.Range) bool {
	c := s.column(f.Column)
	return c != nil && c.kind == sqltype.Int && disjoint(f, c.min, c.max)
}

func (s *scan) plan(ctx context.Context, segments []*segment) error {
	cutter := heapCutter{scan: s.rows}
	defer cutter.close()
	s.morsels = make([]morsel, 0, len(segments)+s.rows.Morsels())
	for len(segments) > 0 {
		var err error
		if s.morsels, err = cutter.cut(ctx, s.morsels, segments[0].after); err != nil {
			return err
		}
		n := s.sharing(segments)
		s.morsels, segments = append(s.morsels, morsel{segments: segments[:n]}), segments[n:]
	}
	s.morsels = cutter.rest(s.morsels)
	return nil
}

// sharing returns how many of the first segments make one morsel. Few rows may
// still be much work, if they are wide or stand for large values.
func (s *scan) sharing(segments []*segment) int {
	c, size := &s.table.config, amount{}
	for n, next := range segments {
		size = size.plus(amount{next.rows(), next.bytes})
		if n > 0 && (size.rows > c.SegmentRows || size.bytes > c.SegmentBytes/2 || next.after != segments[0].after) {
			return n
		}
	}
	return len(segments)
}

func (s *scan) Morsels() int { return len(s.morsels) }

func (s *scan) Cursor() tableam.Cursor {
	return &cursor{
		scan:     s,
		rows:     pieceCursor{scan: s.rows},
		segments: segmentCursor{reader: newReader(&s.ScanOptions, s.read), scan: s, sees: memo{ask: s.Snapshot.Sees}},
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
		c.segments.seek(m.segments)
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
