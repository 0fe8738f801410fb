package hybrid

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// denseRows is the number of rows from which decoding their whole block is
// cheaper than reading each alone.
const denseRows = 16

func (t *table) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && inSegment(ids[n]) == inSegment(ids[0]) {
			n++
		}
		fetch := t.rows.Fetch
		if inSegment(ids[0]) {
			fetch = t.fetchFromSegments
		}
		if err := fetch(ctx, o, ids[:n], emit); err != nil {
			return err
		}
		ids = ids[n:]
	}
	return nil
}

// fetcher collects rows of segments into batches.
type fetcher struct {
	*reader
	tableam.ScanOptions
	storage tableam.Storage
	emit    func(tableam.Fetched) error
	sees    memo
	// whole holds a group's decoded blocks when many of its rows are wanted.
	whole []vector.Vector
	bytes int
}

func (t *table) fetchFromSegments(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	if err := t.directory.load(ctx); err != nil {
		return err
	}
	f := fetcher{reader: newReader(&o, o.Columns), ScanOptions: o, storage: t.storage, emit: emit, sees: memo{ask: o.Snapshot.Sees}}
	defer f.release()
	f.clear()
	for len(ids) > 0 {
		if err := work.Err(ctx); err != nil {
			return err
		}
		n := 1
		if s := t.directory.find(ids[0]); s != nil && sees(&f.sees, s, o.Stats) {
			g := s.groupOf(offsetOf(ids[0]))
			for n < len(ids) && ids[n] >= s.rowID(int(s.starts[g])) && ids[n] < s.rowID(int(s.starts[g+1])) {
				n++
			}
			if err := f.fetchGroup(s, g, ids[:n]); err != nil {
				return err
			}
		}
		ids = ids[n:]
	}
	return f.flush()
}

func (f *fetcher) fetchGroup(s *segment, g int, ids []tableam.RowID) error {
	from, to := offsetOf(slices.Min(ids)), offsetOf(slices.Max(ids))+1
	if err := f.findDead(f.storage, s, from, to, &f.sees, f.Stats); err != nil {
		return err
	}
	f.open(f.storage, s, f.Columns)
	dense := len(ids) >= denseRows
	if dense {
		f.whole = resize(f.whole, len(f.stored))
		for i := range f.stored {
			f.stored[i].group = g
			f.whole[i].SetStored(f.stored[i].def.Type, &f.stored[i])
		}
	}
	for _, id := range ids {
		if len(f.dead) != 0 && f.dead[offsetOf(id)-from] {
			continue
		}
		for i := range f.stored {
			if err := f.appendValue(i, g, offsetOf(id)-int(s.starts[g]), dense); err != nil {
				return err
			}
		}
		f.ids = append(f.ids, id)
		if f.bytes >= vector.TargetBytes || len(f.ids) == vector.MaxRows {
			if err := f.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fetcher) appendValue(i, g, row int, dense bool) (err error) {
	switch c, dst := &f.stored[i], &f.vectors[i]; {
	case dense:
		if err = f.whole[i].Load(); err == nil {
			dst.Append(&f.whole[i], vector.Range(row, row+1))
		}
	case c.column != nil:
		f.Stats.Decoded.Add(1)
		err = c.appendRow(dst, g, row)
	case c.def.Missing != nil:
		dst.Append(c.def.Missing, nil)
	default:
		dst.AppendNull()
	}
	if err != nil {
		return err
	}
	size, err := spanSize(&f.vectors[i], len(f.ids))
	f.bytes += size
	return err
}

func (f *fetcher) flush() error {
	if len(f.ids) == 0 {
		return nil
	}
	f.batch.Rows, f.batch.Sel = len(f.ids), nil
	err := f.emit(tableam.Fetched{Batch: &f.batch, IDs: f.ids})
	f.clear()
	return err
}

func (f *fetcher) clear() {
	f.ids, f.bytes = f.ids[:0], 0
	for i := range f.vectors {
		f.vectors[i].Reset(f.stored[i].def.Type, 0)
	}
}
