package hybrid

import (
	"bytes"
	"context"
	"slices"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func (t *table) Check(ctx context.Context, schema *tableam.Schema) error {
	t.vacuuming.Lock()
	defer t.vacuuming.Unlock()
	if err := t.rows.Check(ctx, schema); err != nil {
		return err
	}
	list, err := t.directory.list(ctx)
	if err != nil {
		return err
	}
	slots, _, err := readSlots(t.directory.slots.file)
	if err != nil {
		return err
	}
	for i, s := range list.segments {
		if i > 0 && (list.segments[i-1].compare(s.ordinal) == 0 || list.segments[i-1].after > s.after) {
			return pgerr.Corrupt("segment %d is out of order", s.number)
		}
		if s.begin() != tableam.FrozenID && t.storage.Status(s.begin()) == tableam.Aborted {
			continue
		}
		if err := t.checkEntry(s, slots); err != nil {
			return err
		}
		if err := t.checkSegment(ctx, schema, s); err != nil {
			return err
		}
	}
	return nil
}

// checkEntry compares a segment in memory with its slot and its entry.
func (t *table) checkEntry(s *segment, slots []slot) error {
	l := s.layout.Load()
	i, found := slices.BinarySearchFunc(slots, s.slot, func(s slot, at int) int { return s.at - at })
	if !found || slots[i] != slotFor(s.slot, l, s.begin()) {
		return pgerr.Corrupt("segment %d differs from its slot in the directory", s.number)
	}
	stored, err := t.directory.readLayout(slots[i])
	if err != nil {
		return err
	}
	want, err := l.encode()
	if err != nil {
		return err
	}
	got, err := stored.encode()
	if err == nil && !bytes.Equal(got, want) {
		return pgerr.Corrupt("segment %d differs from its entry", s.number)
	}
	return err
}

func (t *table) checkSegment(ctx context.Context, schema *tableam.Schema, s *segment) error {
	var (
		stamps probe
		r      columnReader
		v      vector.Vector
	)
	l, err := stamps.read(&t.directory, s, 0, maxSegmentRows)
	if err != nil {
		return err
	}
	ended := bitset(nil).copyOf(l.gone, l.rows())
	for _, r := range liveRuns(stamps.runs, t.storage) {
		ended.addRange(l.before(r.from), l.before(r.to))
	}
	for i := range l.columns {
		if err := work.Err(ctx); err != nil {
			return err
		}
		c := &l.columns[i]
		if c.id >= len(schema.Columns) || !schema.Columns[c.id].Dropped && schema.Columns[c.id].Type.Kind != c.kind {
			return pgerr.Corrupt("column %d of segment %d does not match the table", c.id+1, s.number)
		}
		r.open(t.storage, l, c)
		if err := checkColumn(&r, &v, ended); err != nil {
			return err
		}
	}
	return t.checkStamps(s)
}

// checkColumn decodes every block, and compares what it finds with the headers
// and the entry. The large values of ended rows may have been freed.
func checkColumn(r *columnReader, v *vector.Vector, ended bitset) error {
	all := zone{min: 1}
	for g := range r.layout.groups() {
		v.Reset(typeOfKind(r.column.kind), 0)
		if err := r.decode(v, g); err != nil {
			return err
		}
		found, err := checkValues(v, r.storage, func(row int) bool { return ended.has(int(r.layout.starts[g]) + row) })
		if err != nil {
			return err
		}
		if found != zoneOf(&r.block.Info) || r.next == r.end && len(r.rest) != 0 {
			return r.corrupt(g)
		}
		all = all.union(found)
	}
	if all != r.column.zone {
		return pgerr.Corrupt("column %d of segment %d differs from its entry", r.column.id+1, r.layout.number)
	}
	return nil
}

func checkValues(v *vector.Vector, storage tableam.Storage, ended func(row int) bool) (zone, error) {
	z := zone{min: 1}
	for row, w := range v.Words {
		switch {
		case v.IsNull(row):
			z.nulls = true
		case v.Type.Kind == sqltype.Int:
			z = z.union(zone{min: w, max: w})
		case v.IsPacked(row):
			info, err := v.Large.Describe(v.Bytes(row))
			if err == nil && !ended(row) {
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
		err := t.directory.stamps.file.View(page.no, func(p *tableam.Page) (err error) {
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
