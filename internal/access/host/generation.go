package host

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/access/toast"
	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/txn"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

// A generation has one area for its method and one for its large values.
const (
	mainArea = iota
	largeArea
)

// Generation is the storage of one table, and implements tableam.Storage.
type Generation struct {
	area
	space  *page.Space
	stamps txn.Generation
	// stampless generations are not held back by aborts.
	stampless atomic.Bool
	largeArea area
	pageFiles [page.Areas][tableam.MaxPageFiles]atomic.Pointer[pageFile]
	openLarge sync.Once
	large     toast.Values
}

// Generation returns the generation with a number, which is empty if it was never
// written. A temporary one is never logged or synced, and is gone after a
// restart. Every call for a number gives the same object, until it is dropped. A
// number from NextID must not be written again after that.
func (s *Store) Generation(id uint64, temp bool) *Generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.generations[id]
	if g == nil {
		g = &Generation{space: s.pages.Space(id, temp), stamps: txn.Generation{Number: id}}
		g.area, g.largeArea = area{store: s, generation: g, number: mainArea}, area{store: s, generation: g, number: largeArea}
		s.generations[id] = g
	}
	return g
}

// RemoveOrphans drops the durable generations that keep does not claim: those
// whose creation did not commit, or whose deletion a crash has interrupted.
func (s *Store) RemoveOrphans(keep func(id uint64) bool) error {
	for _, id := range s.HoldingBack() {
		s.Generation(id, false) // it may have no file
	}
	for _, sp := range s.pages.Spaces() {
		if !sp.Temporary() && !keep(sp.ID()) {
			if err := s.Generation(sp.ID(), false).Drop(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Large implements tableam.Storage.
func (g *Generation) Large() tableam.LargeValues { return g.largeValues() }

// VacuumLarge frees the large values that no snapshot can see. It comes after the table's vacuum.
func (g *Generation) VacuumLarge(ctx context.Context) error { return g.largeValues().Vacuum(ctx) }

func (g *Generation) largeValues() toast.Values {
	g.openLarge.Do(func() { g.large = toast.Open(&g.largeArea) })
	return g.large
}

// Size returns the bytes of the method's files and of the large values, whether
// or not they have reached the disk.
func (g *Generation) Size() (main, large int64) {
	return g.space.Size(mainArea), g.space.Size(largeArea)
}

// LogEnd returns a position after every change to the generation so far.
func (g *Generation) LogEnd() LogPosition {
	if g.space.Temporary() {
		return 0
	}
	return g.store.log.End()
}

// Drop deletes the generation. Nobody may be using it, and either the commit that
// dropped its table is durable or the write that made it has aborted.
func (g *Generation) Drop() error {
	s, id := g.store, g.space.ID()
	err := g.space.Drop()
	if id >= FirstID && s.Err() == nil {
		err = vfs.UnlessFull(err) // without its record it is an orphan after a crash
	}
	s.txns.Drop(&g.stamps)
	s.mu.Lock()
	if s.generations[id] == g {
		delete(s.generations, id)
	}
	s.mu.Unlock()
	if err != nil || id >= FirstID || g.space.Temporary() {
		return err
	}
	// A fixed number may be used again, and redo of this drop would then delete
	// the direct writes of its successor.
	return s.Checkpoint(context.Background())
}
