package heap

import (
	"context"
	"sync"

	"github.com/barge/barge/tableam"
)

// census counts a table's rows in memory. It starts from an estimate, follows
// inserts and deletes, takes back those that abort, and is set right by a vacuum.
type census struct {
	mu    sync.Mutex
	known bool
	// rows does not include open, which has the writes that were running when last
	// asked about. pending is their sum.
	rows, pending int64
	open          []delta
	settleAt      int
}

type delta struct {
	write tableam.WriteID
	rows  int64
}

func (c *census) add(s tableam.Storage, write tableam.WriteID, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending += int64(rows)
	if last := len(c.open) - 1; last >= 0 && c.open[last].write == write {
		c.open[last].rows += int64(rows)
		return
	}
	if c.open = append(c.open, delta{write, int64(rows)}); len(c.open) > c.settleAt {
		c.settle(s)
	}
}

// settle forgets the writes that have ended.
func (c *census) settle(s tableam.Storage) {
	running := c.open[:0]
	c.pending = 0
	for _, d := range c.open {
		switch s.Status(d.write) {
		case tableam.Running:
			running, c.pending = append(running, d), c.pending+d.rows
		case tableam.Committed:
			c.rows += d.rows
		}
	}
	c.open, c.settleAt = running, 2*len(running)+summaryWrites
}

// set takes the number of rows that committed writes have left.
func (c *census) set(s tableam.Storage, rows int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settle(s)
	c.rows, c.known = rows, true
}

// total counts the work of running writes too.
func (c *census) total(s tableam.Storage) (rows int64, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A transaction with thousands of writes must not pay for each in every statement.
	if len(c.open) <= 2*summaryWrites || s.Status(c.open[0].write) != tableam.Running {
		c.settle(s)
	}
	return max(c.rows+c.pending, 0), c.known
}

const (
	// summaryWrites is the number of open writes that is not worth settling.
	summaryWrites = 16
	// summarySamples is the most pages outside the visibility map that are read for
	// the first estimate.
	summarySamples = 64
)

// Summary implements tableam.Table.
func (t *Table) Summary(context.Context) (tableam.Summary, error) {
	s, err := t.visible.totals()
	if err != nil {
		return s, err
	}
	s.Units = int64(t.pages.Count())
	s.AllVisible, s.Frozen = min(s.AllVisible, s.Units), min(s.Frozen, s.Units)
	var known bool
	if s.Rows, known = t.census.total(t.storage); known {
		return s, nil
	}
	rows, err := t.estimate(s.Units, s.Units-s.AllVisible)
	if err != nil {
		return s, err
	}
	t.census.set(t.storage, rows)
	s.Rows, _ = t.census.total(t.storage)
	return s, nil
}

// estimate counts the committed rows, by a sample of the unmarked pages.
func (t *Table) estimate(pages, unmarked int64) (int64, error) {
	f, stride := fates{storage: t.storage}, unmarked/summarySamples+1
	var seen, samples, sum int64
	rows, err := t.visible.eachUnmarked(tableam.PageNo(pages), func(no tableam.PageNo) error {
		if seen++; (seen-1)%stride != 0 {
			return nil
		}
		return t.view(no, func(p *page) error {
			samples, sum = samples+1, sum+p.survey(&f).live
			return nil
		})
	})
	if samples > 0 {
		rows += sum * seen / samples
	}
	return rows, err
}

// pageSurvey counts what a page holds.
type pageSurvey struct {
	// live counts the versions that a new snapshot sees, and ended those that a
	// committed write has ended.
	live, ended int64
	// unsettled counts the versions that not every snapshot sees or that have an end
	// stamp, and dead the slots that wait for a vacuum.
	unsettled, dead int
}

func (p *page) survey(f *fates) (s pageSurvey) {
	for slot := range p.count() {
		if !p.holds(slot) {
			if p.state(slot) == slotDead {
				s.dead++
			}
			continue
		}
		begin, end := f.of(p.beginOf(slot)), p.end(slot)
		if begin != seenByAll || end != tableam.NoID {
			s.unsettled++
		}
		if f.of(end) >= committed {
			s.ended++
		} else if begin >= committed {
			s.live++
		}
	}
	return s
}
