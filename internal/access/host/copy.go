package host

import (
	"context"

	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/txn"
)

// Image is some generations of a store, with the fate of the writes that have stamped them.
// It is in memory and never changes. Any number of volatile stores can start from it, at a
// cost that does not depend on what the generations hold.
type Image struct {
	spaces map[uint64]*page.Image
	txns   txn.State
	nextID uint64
}

// Image captures some generations of a store that nobody is using.
func (s *Store) Image(generations []uint64) (_ *Image, err error) {
	image := &Image{spaces: make(map[uint64]*page.Image, len(generations))}
	for _, id := range generations {
		if image.spaces[id], err = s.pages.Space(id, false).Image(); err != nil {
			return nil, err
		}
	}
	image.txns = s.txns.Final(func(id uint64) bool { return image.spaces[id] != nil })
	image.nextID, err = s.NextID()
	return image, err
}

// CopyID returns the number for a copy of a generation, given a base whose low 32 bits are
// zero and that no other copy of it has had.
func CopyID(generation, base uint64) uint64 { return base + page.Lineage(generation) }

// CopyFrom fills a new generation, numbered by CopyID, with what another holds. Nobody may be
// changing or vacuuming either. In a volatile store the two share their bytes.
func (g *Generation) CopyFrom(ctx context.Context, w *Write, source *Generation) error {
	if err := g.store.txns.Inherit(g.space.ID(), source.space.ID(), !g.space.Temporary()); err != nil {
		return err
	}
	return g.space.CopyFrom(ctx, &w.pages, source.space)
}
