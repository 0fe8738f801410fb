package hybrid

import (
	"cmp"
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
// until the epoch changes, a running write ends, or all snapshots come to see oldest.
type census struct {
	tableam.Summary
	epoch uint64
	// Of the writes that made segments, running lists those that had not ended, and
	// oldest is the lowest that had committed and was not seen by all. It stands for
	// the rest, which pile up for as long as a snapshot is kept for comparisons.
	running []tableam.WriteID
	oldest  tableam.WriteID
}

func (c *census) holds(d *directory) bool {
	for _, id := range c.running {
		if d.storage.Status(id) != tableam.Running {
			return false
		}
	}
	return c.epoch == d.epoch.Load() && (c.oldest == tableam.NoID || !d.storage.SeenByAll(c.oldest))
}

// watch notes a write that is not seen by all. The status was read before its rows
// were counted.
func (c *census) watch(id tableam.WriteID, status tableam.Status) {
	if status == tableam.Committed {
		c.oldest = min(cmp.Or(c.oldest, id), id)
	} else if n := len(c.running); n == 0 || c.running[n-1] != id {
		c.running = append(c.running, id)
	}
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
	seenByAll, last, status := memo{ask: d.storage.SeenByAll}, tableam.NoID, tableam.Aborted
	for _, s := range list.segments {
		begin, l := s.begin(), s.layout.Load()
		frozen := begin == tableam.FrozenID
		if !frozen && begin != last {
			last, status = begin, d.storage.Status(begin)
		}
		if !frozen && status == tableam.Aborted {
			continue
		}
		c.Rows += int64(l.liveRows())
		c.Units++
		switch {
		case !frozen && !seenByAll.of(begin):
			c.watch(begin, status)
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
