package ledger

import (
	"context"

	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// reader collects visible versions in a batch. No version is ever chained, so
// ScanOptions.Indexed makes no difference, and filters are left to the caller.
type reader struct {
	table   *table
	options tableam.ScanOptions
	entries finder
	row     row

	batch vector.Batch
	ids   []tableam.RowID
	bytes int
}

func (t *table) newReader(o tableam.ScanOptions) *reader {
	r := &reader{table: t, options: o, entries: finder{pages: t.pages}}
	for _, id := range o.Columns {
		r.batch.Columns = append(r.batch.Columns, vector.New(o.Schema.Columns[id].Type))
	}
	return r
}

func (r *reader) reset() {
	for i, id := range r.options.Columns {
		r.batch.Columns[i].Reset(r.options.Schema.Columns[id].Type, 0)
	}
	r.batch.Rows, r.ids, r.bytes = 0, r.ids[:0], 0
}

func (r *reader) full() bool { return r.batch.Rows == vector.MaxRows || r.bytes >= vector.TargetBytes }

func (r *reader) visible(e entry) bool {
	s := r.options.Snapshot
	switch {
	case e.free():
		return false
	case s == nil:
		return !r.table.aborted(e.begin)
	}
	r.options.Stats.VisibilityChecks.Add(1)
	return s.Sees(e.begin) && !s.Sees(e.end)
}

// add adds a version to the batch, and reports false if it is not visible.
func (r *reader) add(id tableam.RowID) (bool, error) {
	e, err := r.entries.find(id)
	if err != nil || !r.visible(e) {
		return false, err
	}
	r.batch.Rows, r.ids = r.batch.Rows+1, append(r.ids, id)
	if len(r.options.Columns) == 0 {
		return true, nil
	}
	return true, r.addValues(e.values)
}

func (r *reader) addValues(ref tableam.BlockRef) error {
	store, schema := r.table.store, r.options.Schema
	if err := r.row.read(store.Blocks(), ref, schema); err != nil {
		return err
	}
	for i, id := range r.options.Columns {
		switch v, missing := r.batch.Columns[i], schema.Columns[id].Missing; {
		case id < len(r.row.values):
			size, err := r.row.values[id].appendTo(v, store.Large())
			if err != nil {
				return err
			}
			r.bytes += size
		case missing != nil: // the row is older than the column
			v.AppendRow(missing, 0)
			r.bytes += len(missing.Data)
		default:
			v.AppendNull()
		}
	}
	r.options.Stats.Decoded.Add(int64(len(r.options.Columns)))
	return nil
}

func (t *table) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	r := t.newReader(o)
	var places []int32
	for place, id := range ids {
		added, err := r.add(id)
		if err != nil {
			return err
		}
		if added {
			places = append(places, int32(place))
		}
		if r.full() || place == len(ids)-1 && len(places) > 0 {
			if err := emit(tableam.Fetched{Batch: &r.batch, IDs: r.ids, Places: places}); err != nil {
				return err
			}
			r.reset()
			places = places[:0]
		}
	}
	return ctx.Err()
}

func (t *table) Versions(_ context.Context, ids []tableam.RowID, _ bool, dst []tableam.Version) ([]tableam.Version, error) {
	entries := finder{pages: t.pages}
	for place, id := range ids {
		e, err := entries.find(id)
		if err != nil {
			return dst, err
		}
		if !e.free() {
			dst = append(dst, tableam.Version{Place: int32(place), ID: id, Begin: e.begin, End: e.end, Successor: e.successor})
		}
	}
	return dst, nil
}

// morselSize is the number of row ids that one goroutine scans at a time.
const morselSize = 1 << 15

// scan stops at the end that the file had when it began. Whatever its snapshot sees
// was stored before then.
type scan struct {
	table   *table
	options tableam.ScanOptions
	end     tableam.RowID
}

func (t *table) Scan(_ context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	return &scan{table: t, options: o, end: idOf(t.pages.Count(), 0)}, nil
}

func (s *scan) Morsels() int           { return int((s.end + morselSize - 1) / morselSize) }
func (s *scan) Cursor() tableam.Cursor { return &cursor{scan: s, reader: s.table.newReader(s.options)} }

type cursor struct {
	scan      *scan
	reader    *reader
	next, end tableam.RowID
}

func (c *cursor) Seek(morsel int) {
	c.next = tableam.RowID(morsel) * morselSize
	c.end = min(c.next+morselSize, c.scan.end)
}

func (c *cursor) Next(ctx context.Context) (*vector.Batch, error) {
	r := c.reader
	for r.reset(); c.next < c.end && !r.full(); c.next++ {
		if _, err := r.add(c.next); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil || r.batch.Rows == 0 {
		return nil, err
	}
	return &r.batch, nil
}

func (c *cursor) RowIDs() []tableam.RowID { return c.reader.ids }
func (c *cursor) Close()                  {}
