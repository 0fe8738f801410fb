package hybrid

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

const (
	// maxDeadRanges bounds the memory of the ids that wait for Forget, and
	// maxChores that of the segments' new bitmaps.
	maxDeadRanges = 4 << 20
	maxChores     = 4096
)

// vacuum is one call of Vacuum. It surveys segments, has the ids of their dead
// rows forgotten, and only then removes those rows.
type vacuum struct {
	tableam.VacuumOptions
	table     *table
	directory *directory
	stats     tableam.VacuumStats
	stamps    probe

	chores []chore
	// dead has the ids that the chores will remove, until they are forgotten.
	dead      []idRange
	revisions revisions
}

type idRange struct {
	first tableam.RowID
	n     int
}

// chore is the work that one segment needs.
type chore struct {
	segment *segment
	aborted bool
	// next is the layout with more rows gone, or nil if only stamps are to go.
	next *layout
}

func (t *table) Vacuum(ctx context.Context, o tableam.VacuumOptions) (tableam.VacuumStats, error) {
	t.vacuuming.Lock()
	defer t.vacuuming.Unlock()
	v := &vacuum{VacuumOptions: o, table: t, directory: &t.directory}
	err := v.run(ctx)
	return v.stats, err
}

func (v *vacuum) run(ctx context.Context) error {
	list, err := v.directory.list(ctx)
	if err != nil {
		return err
	}
	v.directory.ended.fold(v.table.storage, 0)
	for _, lost := range v.directory.lost {
		v.addDead(rowID(lost.number, 0), lost.span)
	}
	for _, s := range list.segments {
		if err := v.survey(ctx, s); err != nil {
			return err
		}
		if len(v.dead) >= maxDeadRanges || len(v.chores) >= maxChores {
			if err := v.doChores(ctx); err != nil {
				return err
			}
		}
	}
	if err := v.vacuumHeap(ctx); err != nil {
		return err
	}
	if err := v.doChores(ctx); err != nil {
		return err
	}
	if err := v.reclaimBlocks(ctx); err != nil || v.KeepSize {
		return err
	}
	return v.shortenFiles(ctx)
}

func (v *vacuum) addDead(first tableam.RowID, n int) {
	if last := len(v.dead) - 1; last >= 0 && v.dead[last].first+tableam.RowID(v.dead[last].n) == first {
		v.dead[last].n += n
	} else {
		v.dead = append(v.dead, idRange{first, n})
	}
}

// survey finds what a segment needs, and freezes it if it can.
func (v *vacuum) survey(ctx context.Context, s *segment) error {
	if err := work.Err(ctx); err != nil {
		return err
	}
	switch begin := s.begin(); {
	case begin == tableam.FrozenID:
	case v.table.storage.Status(begin) == tableam.Aborted:
		v.addDead(rowID(s.number, 0), s.layout.Load().span)
		v.chores = append(v.chores, chore{segment: s, aborted: true})
		v.stats.Visited++
		return nil
	case v.table.storage.SeenByAll(begin):
		if err := v.table.storage.Change(nil, slotFor(s.slot, s.layout.Load(), tableam.FrozenID).put); err != nil {
			return err
		}
		s.begun.Store(uint64(tableam.FrozenID))
		v.directory.epoch.Add(1)
	}
	return v.surveyStamps(s)
}

func (v *vacuum) surveyStamps(s *segment) error {
	l, err := v.stamps.read(v.directory, s, 0, maxSegmentRows)
	if err != nil || len(v.stamps.runs) == 0 {
		return err
	}
	v.stats.Visited++
	var gone bitset
	obsolete, needed := memo{ask: func(end tableam.WriteID) bool { return v.table.storage.Obsolete(s.begin(), end) }}, 0
	for _, r := range liveRuns(v.stamps.runs, v.table.storage) {
		switch rows := l.existing(r); {
		case rows == 0:
		case !obsolete.of(r.end):
			v.stats.Kept += int64(rows)
			needed++
		default:
			if gone == nil {
				gone = gone.copyOf(l.gone, l.rows())
			}
			gone.addRange(l.before(r.from), l.before(r.to))
			v.addDead(rowID(s.number, r.from), r.to-r.from)
		}
	}
	if gone != nil {
		v.chores = append(v.chores, chore{segment: s, next: l.withGone(gone)})
	} else if needed < len(v.stamps.runs) {
		v.chores = append(v.chores, chore{segment: s})
	}
	return nil
}

// vacuumHeap lets the segments' ids go along with the heap's first, since every
// call of Forget reads all indexes.
func (v *vacuum) vacuumHeap(ctx context.Context) error {
	o := v.VacuumOptions
	o.Forget = v.forgetWith
	stats, err := v.table.rows.Vacuum(ctx, o)
	v.stats.Removed += stats.Removed
	v.stats.Kept += stats.Kept
	v.stats.Visited += stats.Visited
	v.stats.Rewritten += stats.Rewritten
	return err
}

func (v *vacuum) forgetWith(set *tableam.RowSet) error {
	for _, r := range v.dead {
		set.Add(r.first, r.n)
	}
	v.dead = v.dead[:0]
	return v.Forget(set)
}

func (v *vacuum) doChores(ctx context.Context) error {
	if len(v.dead) != 0 {
		if err := v.forgetWith(new(tableam.RowSet)); err != nil {
			return err
		}
	}
	d := v.directory
	for ; len(d.lost) > 0; d.lost = d.lost[1:] {
		if err := d.freeSlot(d.lost[0].at); err != nil {
			return err
		}
		v.stats.Removed += int64(d.lost[0].span)
	}
	if len(v.chores) == 0 {
		return nil
	}
	defer d.epoch.Add(1)
	if err := v.changeLayouts(ctx); err != nil {
		return err
	}
	for _, c := range v.chores {
		if err := c.segment.sweepStamps(d); err != nil {
			return err
		}
	}
	v.chores = v.chores[:0]
	return nil
}

func (v *vacuum) changeLayouts(ctx context.Context) (err error) {
	var removed []*segment
	defer func() { v.directory.unlist(removed) }()
	for _, c := range v.chores {
		switch {
		case c.aborted || c.next != nil && c.next.liveRows() == 0:
			if err = v.remove(c); err == nil {
				removed = append(removed, c.segment)
			}
		case c.next == nil:
		case 2*c.next.goneRows >= c.next.rows():
			err = v.rewrite(ctx, c.segment, c.next)
		default:
			err = v.revise(c.segment, c.next, nil)
		}
		if err != nil {
			return err
		}
	}
	return v.switchLayouts()
}

// remove takes a whole segment away. Those who still hold it find no rows in it.
func (v *vacuum) remove(c chore) error {
	s, d := c.segment, v.directory
	s.changing.Lock()
	defer s.changing.Unlock()
	if err := d.freeSlot(s.slot); err != nil {
		return err
	}
	l := s.layout.Load()
	if v.stats.Removed += int64(l.liveRows()); !c.aborted {
		d.ended.fold(v.table.storage, l.liveRows())
	}
	all := newBitset(l.rows())
	all.addRange(0, l.rows())
	s.pagesMu.Lock()
	defer s.pagesMu.Unlock()
	s.layout.Store(l.withGone(all))
	for _, page := range s.stampPages {
		d.stamps.give(int(page.no))
	}
	s.stampPages = nil
	return nil
}

// shortenFiles gathers the stamp pages at the start of their file, and cuts off
// what that and the directory no longer use.
func (v *vacuum) shortenFiles(ctx context.Context) error {
	d := v.directory
	list, err := d.list(ctx)
	if err != nil {
		return err
	}
	if used := d.stamps.inUse(); used > 0 && used < int(d.stamps.file.Count()) {
		for _, s := range list.segments {
			if err := s.lowerStamps(d, used); err != nil {
				return err
			}
		}
	}
	if err := d.stamps.trim(0); err != nil {
		return err
	}
	// The first page has the counter.
	return d.slots.trim(1)
}
