package txn

import (
	"container/heap"
	"maps"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

// Generation is something that writes put their stamps in. There is one for each
// number at a time.
type Generation struct {
	Number uint64
	// These are guarded by Table.mu. lastCommit is the number of the last one that has
	// touched the generation.
	dropped    bool
	lastCommit uint64
	// watchers is replaced under Table.mu, and loaded without it.
	watchers atomic.Pointer[[]*Watcher]
}

// span bounds the ids, not aborted, under which a transaction has written to a
// generation.
type span struct {
	first, last uint64
	durable     bool
}

// Touch must come before a write puts its stamp in a generation. It is safe for
// concurrent use. A transaction's first touch of a durable generation is logged:
//
//	KindTouch | generation | id
//
// which says that the generation holds aborted stamps from that id on, unless the
// id commits.
func (x *Txn) Touch(g *Generation, id tableam.WriteID, durable bool) error {
	x.touching.Lock()
	defer x.touching.Unlock()
	n := uint64(id)
	if len(x.placed) > 0 {
		x.noteLate(g, n)
	}
	s, known := x.touched[g]
	if known && s.first <= n && n <= s.last && (s.durable || !durable) {
		return nil
	}
	if !known {
		s.first = n
	}
	now := span{min(s.first, n), max(s.last, n), s.durable || durable}
	var room wal.Room
	logged := now.durable && (!s.durable || n < s.first)
	if logged {
		var err error
		if room, err = x.table.log.Secure(x.Need, wal.ShortRecord); err != nil {
			return err
		}
		defer room.Release()
	}
	x.table.mu.Lock()
	if x.touched == nil {
		x.touched = map[*Generation]span{}
	}
	x.touched[g] = now
	x.table.mu.Unlock()
	if logged {
		return room.AppendUints(wal.KindTouch, g.Number, now.first)
	}
	return nil
}

// logAborted logs where aborted ids have left stamps. Until it has, x must not commit.
func (x *Txn) logAborted(need wal.Need) error {
	for ; len(x.unlogged) > 0; x.unlogged = x.unlogged[1:] {
		if err := x.table.log.AppendUints(need, wal.KindTouch, x.unlogged[0].generation, x.unlogged[0].id); err != nil {
			return err
		}
	}
	return nil
}

// holdAborted records where the ids from lo on have left stamps, before they are
// taken out of x.ids. It returns what the log does not imply. It needs table.mu.
func (x *Txn) holdAborted(lo uint64) (unlogged []touch) {
	for g, s := range x.touched {
		id, ok := x.ids.Next(max(lo, s.first))
		if !ok || id > s.last {
			continue
		}
		if !g.dropped {
			x.table.holds.add(g.Number, id, s.durable)
		}
		if s.first >= lo {
			delete(x.touched, g)
			continue
		}
		s.last = lo - 1
		x.touched[g] = s
		if s.durable {
			unlogged = append(unlogged, touch{g.Number, id})
		}
	}
	return unlogged
}

// hold is a generation that may have aborted stamps.
type hold struct {
	generation, oldest uint64
	durable            bool
	// since is the oldest id that has aborted after the last vacuum began.
	vacuums, since uint64
	index          int
}

// holds is a heap by oldest id, so that the minimum is never searched for.
type holds struct {
	heap         []*hold
	byGeneration map[uint64]*hold
}

func (h *holds) Len() int           { return len(h.heap) }
func (h *holds) Less(i, j int) bool { return h.heap[i].oldest < h.heap[j].oldest }

func (h *holds) Swap(i, j int) {
	h.heap[i], h.heap[j] = h.heap[j], h.heap[i]
	h.heap[i].index, h.heap[j].index = i, j
}

func (h *holds) Push(v any) {
	e := v.(*hold)
	e.index, h.heap = len(h.heap), append(h.heap, e)
	h.byGeneration[e.generation] = e
}

func (h *holds) Pop() any {
	e := h.heap[len(h.heap)-1]
	h.heap = h.heap[:len(h.heap)-1]
	delete(h.byGeneration, e.generation)
	return e
}

func (h *holds) add(generation, id uint64, durable bool) {
	if e := h.byGeneration[generation]; e != nil {
		e.oldest, e.since, e.durable = min(e.oldest, id), min(e.since, id), e.durable || durable
		heap.Fix(h, e.index)
		return
	}
	if h.byGeneration == nil {
		h.byGeneration = map[uint64]*hold{}
	}
	heap.Push(h, &hold{generation: generation, oldest: id, durable: durable})
}

// OldestAborted returns an id below which a generation has no aborted stamp now,
// or NoID if it has none at all.
func (t *Table) OldestAborted(generation uint64) tableam.WriteID {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.holds.byGeneration[generation]; e != nil {
		return tableam.WriteID(e.oldest)
	}
	return tableam.NoID
}

// Inherit must come before a generation is given the stamps of another, which nobody
// is writing to or vacuuming.
func (t *Table) Inherit(to, from uint64, durable bool) error {
	t.mu.Lock()
	e := t.holds.byGeneration[from]
	if e == nil {
		t.mu.Unlock()
		return nil
	}
	c := touch{to, e.oldest}
	t.holds.add(to, c.id, durable)
	t.mu.Unlock()
	if !durable {
		return nil
	}
	return t.log.AppendUints(wal.Ordinary, wal.KindTouch, c.generation, c.id)
}

// FrozenIn returns the id below which a generation has no aborted stamp, and
// never will.
func (t *Table) FrozenIn(generation uint64) tableam.WriteID {
	settled := tableam.WriteID(t.settled.Load())
	if oldest := t.OldestAborted(generation); oldest != tableam.NoID {
		return min(settled, oldest)
	}
	return settled
}

// Next returns an id above all that have been issued.
func (t *Table) Next() tableam.WriteID {
	t.mu.Lock()
	defer t.mu.Unlock()
	return tableam.WriteID(t.next)
}

// Frozen returns the least FrozenIn of all generations.
func (t *Table) Frozen() tableam.WriteID {
	t.mu.Lock()
	defer t.mu.Unlock()
	return tableam.WriteID(t.frozen())
}

func (t *Table) frozen() uint64 {
	if len(t.holds.heap) > 0 {
		return min(t.settled.Load(), t.holds.heap[0].oldest)
	}
	return t.settled.Load()
}

// Holding returns the generations that may have aborted stamps, in rising order.
func (t *Table) Holding() []uint64 {
	t.mu.Lock()
	all := slices.Collect(maps.Keys(t.holds.byGeneration))
	t.mu.Unlock()
	slices.Sort(all)
	return all
}

// BeginVacuum returns a function to call once every stamp that is aborted by now
// has been removed from a generation. The call is not logged: it lasts from the
// next checkpoint, which syncs the log first.
func (t *Table) BeginVacuum(generation uint64) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.holds.byGeneration[generation]
	if e == nil {
		return t.forgetAborts
	}
	e.vacuums++
	e.since = math.MaxUint64
	vacuum := e.vacuums
	return func() {
		t.mu.Lock()
		switch {
		case t.holds.byGeneration[generation] != e || e.vacuums != vacuum:
		case e.since == math.MaxUint64:
			heap.Remove(&t.holds, e.index)
		default:
			e.oldest = e.since
			heap.Fix(&t.holds, e.index)
		}
		t.mu.Unlock()
		t.forgetAborts()
	}
}

// Drop says that a generation is gone, with its stamps and its watchers.
func (t *Table) Drop(g *Generation) {
	t.mu.Lock()
	g.dropped = true
	for _, w := range g.watching() {
		w.release()
	}
	e := t.holds.byGeneration[g.Number]
	if e != nil {
		heap.Remove(&t.holds, e.index)
	}
	t.mu.Unlock()
	if e != nil {
		t.forgetAborts()
	}
}

// forgetAborts drops the aborted ranges that no generation holds. It waits for
// the present snapshots, whose readers may have copied such stamps.
func (t *Table) forgetAborts() {
	t.mu.Lock()
	set, frozen := *t.settledAborts.Load(), t.frozen()
	n := sort.Search(len(set), func(i int) bool { return set[i].Hi > frozen })
	more := n > 0 && set[n-1].Hi > t.forgotten
	if more {
		t.forgotten = set[n-1].Hi
	}
	t.mu.Unlock()
	if !more {
		return
	}
	t.AfterSnapshots(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		set := *t.settledAborts.Load()
		set = set[sort.Search(len(set), func(i int) bool { return set[i].Hi > frozen }):]
		t.settledAborts.Store(&set)
	})
}
