package hybrid

import (
	"bytes"
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func (t *table) Check(ctx context.Context, schema *tableam.Schema) error {
	if err := t.rows.Check(ctx, schema); err != nil {
		return err
	}
	if err := t.directory.entries.Check(ctx, directorySchema); err != nil {
		return err
	}
	segments, err := t.directory.list(ctx)
	if err != nil {
		return err
	}
	committed := memo{ask: func(id tableam.WriteID) bool { return t.storage.Status(id) == tableam.Committed }}
	// A write that commits while entries are read may be missed, so ask first.
	settled := make([]bool, len(segments))
	for i, s := range segments {
		settled[i] = s.begin != tableam.FrozenID && committed.of(s.begin)
	}
	stored, err := t.directory.readEntries(ctx)
	if err != nil {
		return err
	}
	for i, s := range segments {
		entry := stored[s.number]
		switch {
		case entry == nil && !settled[i]:
			continue
		case entry == nil || entry.begin != s.begin || !bytes.Equal(entry.appendEntry(nil), s.appendEntry(nil)):
			return pgerr.Corrupt("segment %d differs from its directory entry", s.number)
		case i > 0 && (segments[i-1].compare(s.ordinal) == 0 || segments[i-1].after > s.after):
			return pgerr.Corrupt("segment %d is out of order", s.number)
		}
		if err := t.checkSegment(ctx, schema, s); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) checkSegment(ctx context.Context, schema *tableam.Schema, s *segment) error {
	var (
		r columnReader
		v vector.Vector
	)
	for i := range s.columns {
		if err := work.Err(ctx); err != nil {
			return err
		}
		c := &s.columns[i]
		if c.id >= len(schema.Columns) || !schema.Columns[c.id].Dropped && schema.Columns[c.id].Type.Kind != c.kind {
			return pgerr.Corrupt("column %d of segment %d does not match the table", c.id+1, s.number)
		}
		r.open(t.storage, s, c)
		if err := checkColumn(&r, &v); err != nil {
			return err
		}
	}
	return t.checkStamps(s)
}

// checkColumn decodes every block, and compares what it finds with the headers
// and the directory.
func checkColumn(r *columnReader, v *vector.Vector) error {
	all := zone{min: 1}
	for g := range r.segment.groups() {
		v.Reset(typeOfKind(r.column.kind), 0)
		if err := r.decode(v, g); err != nil {
			return err
		}
		found, err := checkValues(v, r.storage)
		if err != nil {
			return err
		}
		if found != zoneOf(&r.block.Info) || r.next == r.end && len(r.rest) != 0 {
			return r.corrupt(g)
		}
		all = all.union(found)
	}
	if all != r.column.zone {
		return pgerr.Corrupt("column %d of segment %d differs from its directory entry", r.column.id+1, r.segment.number)
	}
	return nil
}

func checkValues(v *vector.Vector, storage tableam.Storage) (zone, error) {
	z := zone{min: 1}
	for row, w := range v.Words {
		switch {
		case v.IsNull(row):
			z.nulls = true
		case v.Type.Kind == sqltype.Int:
			z = z.union(zone{min: w, max: w})
		case v.IsPacked(row):
			info, err := v.Large.Describe(v.Bytes(row))
			if err == nil {
				err = storage.Large().Check(v.Bytes(row))
			}
			if err != nil {
				return z, err
			}
			z.outOfLine = z.outOfLine || info.OutOfLine
		}
	}
	return z, nil
}

func (t *table) checkStamps(s *segment) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	for i, page := range s.stampPages {
		var (
			runs   []run
			sorted int
		)
		err := t.storage.Pages(stampFile).View(page.no, func(p *tableam.Page) (err error) {
			var all int
			sorted, all, err = runCounts(p)
			for j := range all {
				runs = append(runs, runAt(p, j))
			}
			return err
		})
		if err != nil {
			return err
		}
		from, to := page.first, s.pageEnd(i)
		ok := (i == 0) == (from == 0) && inOrder(runs[:sorted], from, to)
		for j := sorted; j < len(runs); j++ {
			ok = ok && inOrder(runs[j:j+1], from, to)
		}
		if !ok || !inOrder(liveRuns(runs, t.storage), from, to) {
			return pgerr.Corrupt("invalid end stamps for segment %d in page %d", s.number, page.no)
		}
	}
	return nil
}

// inOrder reports whether runs are well formed, rise without overlap and lie
// within a range.
func inOrder(runs []run, from, to int) bool {
	for _, r := range runs {
		if r.from < from || r.to <= r.from || r.to > to || r.end <= tableam.FrozenID {
			return false
		}
		from = r.to
	}
	return true
}
