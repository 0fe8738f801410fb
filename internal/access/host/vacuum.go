package host

import (
	"errors"

	"github.com/barge/barge/tableam"
)

// touch lets an abort of the write know that it may have left stamps in g.
func (w *Write) touch(g *Generation) error {
	if w.touched.Load() == g && !w.txn.state.Watches(&g.stamps) || g.stampless.Load() {
		return nil
	}
	err := w.txn.state.Touch(&g.stamps, w.id, !g.space.Temporary())
	if err == nil {
		w.touched.Store(g)
	}
	return err
}

// Stampless declares that nothing in the generation is a write id, as in an index,
// so that no abort calls for a vacuum of it. It returns g.
func (g *Generation) Stampless() *Generation {
	g.stampless.Store(true)
	return g
}

// StampedBy declares that the caller keeps the id of the write that made the
// generation. Should that write abort, it counts as aborted until the generation has
// been dropped.
func (g *Generation) StampedBy(w tableam.Write) error {
	if w, ok := w.(*Write); ok {
		return w.txn.state.Touch(&g.stamps, w.id, false)
	}
	return nil
}

// OldestAborted returns an id below which the generation has no aborted stamp now,
// or NoID if it has none at all.
func (g *Generation) OldestAborted() tableam.WriteID { return g.store.txns.OldestAborted(g.space.ID()) }

// FrozenID returns the id below which the generation has no aborted stamp, and
// never will.
func (g *Generation) FrozenID() tableam.WriteID { return g.store.txns.FrozenIn(g.space.ID()) }

// OldestAborted is that of the generation with a number, which need not exist any more.
func (s *Store) OldestAborted(generation uint64) tableam.WriteID {
	return s.txns.OldestAborted(generation)
}

// FrozenID returns the least FrozenID of all generations.
func (s *Store) FrozenID() tableam.WriteID { return s.txns.Frozen() }

// NextWriteID returns an id above all that have been given out.
func (s *Store) NextWriteID() tableam.WriteID { return s.txns.Next() }

// HoldingBack returns the numbers of the generations that may have aborted stamps,
// temporary ones included, in rising order.
func (s *Store) HoldingBack() []uint64 { return s.txns.Holding() }

// BeginVacuum returns a function to call once every stamp that is aborted by now
// has gone from the generation, from its large values and from whatever its method
// keeps in memory. Those ids may then come to count as committed, as soon as the
// snapshots from before the call are gone. A crash before the next checkpoint undoes
// the call, which costs another vacuum.
func (g *Generation) BeginVacuum() (done func() error) {
	finish := g.store.txns.BeginVacuum(g.space.ID())
	return func() error {
		if err := g.store.Err(); err != nil {
			return err
		}
		finish()
		return nil
	}
}

// Reclaim returns once the space that Retain has freed, and that no snapshot can
// reach, has gone back to the file system. That happens without it too, when the
// last such snapshot is released.
func (g *Generation) Reclaim() error {
	return errors.Join(g.blocks().Reclaim(), g.largeArea.blocks().Reclaim())
}
