package heap

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

const (
	// maxDeadRanges bounds the memory for ids that wait to be forgotten, to 32 MB.
	maxDeadRanges = 2 << 20
	// maxOffers is the number of entries that go to the free space map together.
	maxOffers = spacesPerPage
	// truncateStep bounds the pages that are examined while inserts are held up.
	truncateStep = 1024
)

// vacuum is one call of Vacuum. It prunes the pages that are not marked, has the
// ids of their dead slots forgotten, and then visits those pages again to free the
// slots. Each step leaves a whole table, so a crash needs no repair. It moves no
// rows: whoever needs the room compacts a page.
type vacuum struct {
	table   *Table
	options tableam.VacuumOptions
	reserve int
	fates   fates
	stats   tableam.VacuumStats
	live    int64

	dead    tableam.RowSet
	waiting []tableam.PageNo // the pages of dead
	lost    []tableam.PageNo // likewise, those that are left as zeros
	offers  []offer
}

// Vacuum implements tableam.Table.
func (t *Table) Vacuum(ctx context.Context, o tableam.VacuumOptions) (tableam.VacuumStats, error) {
	l, err := t.layoutOf(o.Schema)
	if err != nil {
		return tableam.VacuumStats{}, err
	}
	v := &vacuum{table: t, options: o, reserve: l.settings.reserve, fates: fates{storage: t.storage}}
	marked, err := t.visible.eachUnmarked(t.settledPages(), func(no tableam.PageNo) error {
		if t.space.isVacant(no) {
			return nil
		}
		if err := v.visit(ctx, no, v.collect); err != nil || v.dead.NumRanges() < maxDeadRanges {
			return err
		}
		return v.forget(ctx)
	})
	if err != nil {
		return v.stats, err
	}
	t.census.set(t.storage, marked+v.live)
	if err := v.forget(ctx); err != nil {
		return v.stats, err
	}
	if err := t.space.publish(v.offers); err != nil || o.KeepSize {
		return v.stats, err
	}
	return v.stats, t.truncate(ctx)
}

// settledPages returns a number of pages among which no zero page will ever get
// the rows of a write that is under way.
func (t *Table) settledPages() tableam.PageNo {
	t.growing.Lock()
	defer t.growing.Unlock()
	return t.pages.Count()
}

// visit prunes a page, runs a step on it, and marks it if nothing is left to do.
func (v *vacuum) visit(ctx context.Context, no tableam.PageNo, step func(tableam.PageNo, *page) pageSurvey) error {
	t := v.table
	if err := work.Err(ctx); err != nil {
		return err
	}
	if err := t.visible.cover(no); err != nil {
		return err
	}
	err := t.storage.Change(nil, func(e tableam.Editor) error {
		p, err := t.latch(e, no)
		if err != nil {
			return err
		}
		if t.space.isLost(no, p) {
			v.stats.Visited, v.lost = v.stats.Visited+1, append(v.lost, no)
			v.dead.Add(rowID(no, 0), maxSlots)
			return nil
		}
		v.stats.Removed += int64(p.prune(no, &v.fates, true))
		s := step(no, p)
		if p.has(pageLost) {
			return nil
		}
		p.trim()
		v.offers = append(v.offers, offer{no, offerOf(p.room(), v.reserve)})
		settled := s.unsettled == 0 && s.dead == 0
		if settled || v.options.Freeze {
			p.freeze(&v.fates)
		}
		if !settled {
			return nil
		}
		le.PutUint64(p[beginAt:], uint64(tableam.FrozenID))
		p.unset(pageMixed)
		return t.visible.mark(e, no, p)
	})
	if err != nil {
		return err
	}
	return v.publishMany()
}

func (v *vacuum) publishMany() (err error) {
	if len(v.offers) >= maxOffers {
		err, v.offers = v.table.space.publish(v.offers), v.offers[:0]
	}
	return err
}

// collect is the first step. A zero page may have had any ids before a crash.
func (v *vacuum) collect(no tableam.PageNo, p *page) pageSurvey {
	s := p.survey(&v.fates)
	v.stats.Visited, v.stats.Kept, v.live = v.stats.Visited+1, v.stats.Kept+s.ended, v.live+s.live
	if p.blank() || p.has(pageLost) {
		p.set(pageLost)
		v.dead.Add(rowID(no, 0), maxSlots)
	} else if s.dead == 0 {
		return s
	}
	for slot := range p.count() {
		if p.state(slot) == slotDead {
			v.dead.Add(rowID(no, slot), 1)
		}
	}
	v.waiting = append(v.waiting, no)
	return s
}

// release is the second step. Slots that have died since the first stay dead.
func (v *vacuum) release(no tableam.PageNo, p *page) pageSurvey {
	p.unset(pageLost)
	for slot := range p.count() {
		if p.state(slot) == slotDead && v.dead.Contains(rowID(no, slot)) {
			p.vacate(slot, slotUnused)
		}
	}
	return p.survey(&v.fates)
}

func (v *vacuum) forget(ctx context.Context) error {
	if len(v.waiting) == 0 && len(v.lost) == 0 {
		return nil
	}
	if err := v.options.Forget(&v.dead); err != nil {
		return err
	}
	for _, no := range v.waiting {
		if err := v.visit(ctx, no, v.release); err != nil {
			return err
		}
	}
	for _, no := range v.lost {
		v.table.space.vacate(no)
		v.offers = append(v.offers, offer{no, offerOf(emptyRoom, v.reserve)})
		if err := v.publishMany(); err != nil {
			return err
		}
	}
	v.dead, v.waiting, v.lost = tableam.RowSet{}, v.waiting[:0], v.lost[:0]
	return nil
}

// truncate cuts off the pages at the end that a vacuum has emptied. Updates and
// deletes touch only pages with rows, and readers get zeros.
func (t *Table) truncate(ctx context.Context) error {
	for {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if more, err := t.truncateSome(); err != nil || !more {
			return err
		}
	}
}

func (t *Table) truncateSome() (more bool, err error) {
	t.growing.Lock()
	defer t.growing.Unlock()
	have := t.pages.Count()
	n, empty := have, true
	for empty && n > 0 && have-n < truncateStep {
		if t.space.isVacant(n - 1) {
			n--
			continue
		}
		err := t.view(n-1, func(p *page) error {
			empty = p.count() == 0 && p.has(pageEmptied)
			return nil
		})
		if err != nil {
			return false, err
		}
		if empty {
			n--
		}
	}
	if n == have {
		return false, nil
	}
	// The maps go first, so that no crash leaves them an entry beyond the end.
	if err := t.visible.forget(n, have); err != nil {
		return false, err
	}
	if err := t.visible.shorten(n, marksPerPage); err != nil {
		return false, err
	}
	if err := t.space.cut(n, have); err != nil {
		return false, err
	}
	done, err := t.pages.Truncate(have, n)
	return done && empty, err
}
