package hybrid

import (
	"context"
	"sync"

	"github.com/barge/barge/tableam"
)

func (t *table) Summary(ctx context.Context) (tableam.Summary, error) {
	sum, err := t.rows.Summary(ctx)
	if err != nil {
		return sum, err
	}
	c, err := t.directory.takeCensus(ctx)
	if err != nil || c.Units == 0 {
		return sum, err
	}
	sum.Rows += max(0, c.Rows-t.directory.ended.total(t.storage))
	sum.Units += c.Units
	sum.AllVisible += c.AllVisible
	sum.Frozen += c.Frozen
	return sum, nil
}

// census describes the segments, counting rows that have end stamps. It holds
// until the epoch changes, or one of the undecided writes is decided.
type census struct {
	tableam.Summary
	epoch uint64
	// undecided lists the writes of segments that were neither aborted nor seen by all.
	undecided []tableam.WriteID
}

func (c *census) holds(d *directory) bool {
	for _, id := range c.undecided {
		if d.storage.SeenByAll(id) || d.storage.Status(id) == tableam.Aborted {
			return false
		}
	}
	return c.epoch == d.epoch.Load()
}

func (d *directory) takeCensus(ctx context.Context) (*census, error) {
	if c := d.census.Load(); c != nil && c.holds(d) {
		return c, nil
	}
	list, err := d.list(ctx)
	if err != nil {
		return nil, err
	}
	c := &census{epoch: list.epoch}
	aborted, seenByAll := abortedIn(d.storage), memo{ask: d.storage.SeenByAll}
	for _, s := range list.segments {
		begin, l := s.begin(), s.layout.Load()
		frozen := begin == tableam.FrozenID
		if !frozen && aborted.of(begin) {
			continue
		}
		c.Rows += int64(l.liveRows())
		c.Units++
		switch n := len(c.undecided); {
		case !frozen && !seenByAll.of(begin):
			if n == 0 || c.undecided[n-1] != begin {
				c.undecided = append(c.undecided, begin)
			}
		case !s.stamped():
			c.AllVisible++
			c.Frozen += int64(bit(frozen))
		}
	}
	d.census.Store(c)
	return c, nil
}

// tally counts the rows that have end stamps and are not gone. It takes back those
// of writes that abort.
type tally struct {
	mu        sync.Mutex
	committed int64
	open      map[tableam.WriteID]int64
	settleAt  int
}

func (t *tally) add(s tableam.Storage, id tableam.WriteID, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[tableam.WriteID]int64{}
	}
	t.open[id] += int64(rows)
	if len(t.open) > t.settleAt {
		t.settle(s)
	}
}

func (t *tally) total(s tableam.Storage) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	running := t.settle(s)
	return t.committed + running
}

// fold takes off rows that are now gone. It also forgets the writes that have
// aborted, as a vacuum must.
func (t *tally) fold(s tableam.Storage, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle(s)
	t.committed -= int64(rows)
}

// settle forgets the writes that have ended, and returns the others' rows.
func (t *tally) settle(s tableam.Storage) (running int64) {
	for id, rows := range t.open {
		switch s.Status(id) {
		case tableam.Running:
			running += rows
			continue
		case tableam.Committed:
			t.committed += rows
		}
		delete(t.open, id)
	}
	t.settleAt = 2*len(t.open) + 32
	return running
}
