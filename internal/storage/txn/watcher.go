package txn

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

// Watcher ties a bookmark to a generation. It tells whether a write that the bookmark does
// not see has changed the generation and, while it holds, keeps the bookmark in force there.
// It is safe for concurrent use.
//
// Whoever places one stores it, and brings it back with Resume. The table itself makes only
// the fact of a change durable. The first commit to make one logs, ahead of its own record,
//
//	KindChanged | generation | the watcher's id
//
// and later commits find nothing to do.
type Watcher struct {
	bookmark   *Bookmark
	generation *Generation
	id         uint64
	// changed is set before the record is logged, so that a checkpoint has one or the
	// other. reported is set after it, so that no commit overtakes the record.
	changed, reported atomic.Bool
	holding           atomic.Bool
	released          bool // guarded by Table.mu

	// placer is the transaction that placed the watcher, or nil. late is the least id, not
	// aborted, under which that has written to the generation since, or 0.
	placer *Txn
	late   atomic.Uint64
}

// Watching says what a watcher is for.
type Watching struct {
	Bookmark *Bookmark
	// ID is one that no other watcher of the generation has ever had.
	ID   tableam.WriteID
	Hold bool
}

func (w *Watcher) key() touch { return touch{w.generation.Number, w.id} }

func (g *Generation) watching() []*Watcher {
	if list := g.watchers.Load(); list != nil {
		return *list
	}
	return nil
}

// watch needs Table.mu.
func (g *Generation) watch(o Watching, placer *Txn) *Watcher {
	w := &Watcher{bookmark: o.Bookmark, generation: g, id: uint64(o.ID), placer: placer}
	w.holding.Store(o.Hold)
	g.watchers.Store(new(append(slices.Clip(g.watching()), w)))
	return w
}

// Place starts watching a generation, for a bookmark from a snapshot of x that has not been
// released yet. The watcher is returned even with an error, and outlasts an abort.
func (x *Txn) Place(g *Generation, o Watching) (*Watcher, error) {
	t := x.table
	x.touching.Lock()
	t.mu.Lock()
	w := g.watch(o, x)
	if s, ok := x.touched[g]; ok && !o.Bookmark.covers(tableam.WriteID(s.last)) {
		w.late.Store(s.last)
	}
	x.placed = append(x.placed, w)
	x.hasPlaced.Store(true)
	// A transaction that is committing may have looked for watchers already.
	missed := g.lastCommit > o.Bookmark.commit || slices.ContainsFunc(t.blocks, func(b *block) bool {
		_, touched := b.owner.touched[g]
		return touched && b.owner.committing
	})
	t.mu.Unlock()
	x.touching.Unlock()
	if missed {
		return w, w.MarkChanged()
	}
	return w, nil
}

// Resume brings back a stored watcher, before anything writes to the generation or vacuums it.
func (t *Table) Resume(g *Generation, o Watching) *Watcher {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := g.watch(o, nil)
	if _, changed := t.changed[w.key()]; changed {
		t.changed[w.key()] = w
		w.changed.Store(true)
		w.reported.Store(true)
	}
	return w
}

// Resumed forgets the watchers of an earlier process that have not been brought back.
func (t *Table) Resumed() {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.changed, func(_ touch, w *Watcher) bool { return w == nil })
}

// MarkChanged records a change, which is durable along with the next commit. If it fails for a
// full disk, Changed says so all the same, but a crash may undo that.
func (w *Watcher) MarkChanged() error {
	t := w.bookmark.table
	t.mu.Lock()
	w.mark()
	t.mu.Unlock()
	if w.reported.Load() {
		return nil
	}
	room, err := t.log.Secure(wal.Upkeep, wal.ShortRecord)
	if err != nil {
		return err
	}
	defer room.Release()
	return w.report(&room)
}

func (w *Watcher) report(room *wal.Room) error {
	if w.reported.Load() {
		return nil
	}
	err := room.AppendUints(wal.KindChanged, w.generation.Number, w.id)
	if err == nil {
		w.reported.Store(true)
	}
	return err
}

// mark needs Table.mu.
func (w *Watcher) mark() {
	w.changed.Store(true)
	if t := w.bookmark.table; t.log == nil {
		w.reported.Store(true)
	} else if !w.released {
		t.changed[w.key()] = w
	}
}

// Changed reports whether a write that the bookmark does not see has committed, or is about to.
func (w *Watcher) Changed() bool { return w.changed.Load() }

// HasChanged reports whether x has changed a watcher's generation, unseen by the bookmark.
func (x *Txn) HasChanged(w *Watcher) bool {
	x.touching.Lock()
	defer x.touching.Unlock()
	_, touched := x.touched[w.generation]
	return touched && w.misses(x)
}

// misses is HasChanged for a transaction that has touched the generation.
func (w *Watcher) misses(x *Txn) bool { return w.placer != x || w.late.Load() != 0 }

// Overtaken reports whether a write that the bookmark sees has gone on after the watcher was
// placed, as that of an enclosing statement may. Stamps then no longer tell what is new.
func (w *Watcher) Overtaken() bool {
	late := w.late.Load()
	return late != 0 && w.bookmark.covers(tableam.WriteID(late))
}

// Holding reports whether the watcher keeps its bookmark in force.
func (w *Watcher) Holding() bool { return w.holding.Load() }

// Unhold lets go of what only the bookmark sees. No crash may bring the hold back.
func (w *Watcher) Unhold() { w.holding.Store(false) }

// Release ends the watcher, which no crash may bring back. Changed keeps its answer.
func (w *Watcher) Release() {
	t := w.bookmark.table
	t.mu.Lock()
	defer t.mu.Unlock()
	w.release()
}

// release needs Table.mu.
func (w *Watcher) release() {
	w.released = true
	w.Unhold()
	delete(w.bookmark.table.changed, w.key())
	g := w.generation
	g.watchers.Store(new(slices.DeleteFunc(slices.Clone(g.watching()), func(other *Watcher) bool { return other == w })))
}

// Watches reports whether x may have placed a watcher on g. Every change that it makes there
// must then be preceded by a Touch, and not just the first of each write.
func (x *Txn) Watches(g *Generation) bool { return x.hasPlaced.Load() && len(g.watching()) > 0 }

// noteLate needs x.touching.
func (x *Txn) noteLate(g *Generation, id uint64) {
	for _, w := range g.watching() {
		if late := w.late.Load(); w.placer == x && (late == 0 || id < late) {
			w.late.Store(id)
		}
	}
}

// forgetLate follows the abort of the ids from lo on.
func (x *Txn) forgetLate(lo uint64) {
	for _, w := range x.placed {
		if w.late.Load() >= lo {
			w.late.Store(0)
		}
	}
}

// markAll needs Table.mu.
func markAll(watchers []*Watcher) {
	for _, w := range watchers {
		w.mark()
	}
}

// unreported returns the watchers that a commit has to mark and report. It needs table.mu.
func (x *Txn) unreported() (unreported []*Watcher) {
	for g := range x.touched {
		for _, w := range g.watching() {
			if !w.reported.Load() && w.misses(x) {
				unreported = append(unreported, w)
			}
		}
	}
	return unreported
}

// publishChanges comes as the commit becomes visible. It needs table.mu.
func (x *Txn) publishChanges() {
	for g := range x.touched {
		g.lastCommit = x.table.commits
	}
	if x.table.log == nil {
		markAll(x.unreported())
	}
}

// SeenByAllIn is SeenByAll, for the bookmarks that hold a generation as well. The live
// snapshots come first, since a hold is placed before its snapshot is released.
func (t *Table) SeenByAllIn(g *Generation, id tableam.WriteID) bool {
	return t.ObsoleteIn(g, tableam.FrozenID, id)
}

// ObsoleteIn reports whether no present or future snapshot, nor any bookmark that holds a
// generation, sees a version with these stamps.
func (t *Table) ObsoleteIn(g *Generation, begin, end tableam.WriteID) bool {
	if !t.SeenByAll(end) {
		return false
	}
	for _, w := range g.watching() {
		if w.Holding() && !w.bookmark.covers(end) && w.bookmark.covers(begin) {
			return false
		}
	}
	return true
}
