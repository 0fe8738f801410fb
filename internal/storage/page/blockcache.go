package page

import (
	"container/list"
	"sync"

	"github.com/barge/barge/internal/mem"
)

const (
	cachedBlockOverhead = 160
	// minCachedBlocks keeps one large block from pushing out all the others.
	minCachedBlocks = 4
)

// cachedBlock has passed its checksum. Its bytes are immutable and on the Go heap,
// so a reader needs no pin, and eviction waits for nobody.
type cachedBlock struct {
	piece   *piece
	off     int64
	data    []byte
	recent  bool          // guarded by piece.mu
	element *list.Element // guarded by blockCache.mu
}

func (b *cachedBlock) cost() int64 { return int64(cap(b.data)) + cachedBlockOverhead }

// blockCache bounds the blocks that pieces keep, by a clock. Its mutex comes
// before File.mu, and a hit does not take it.
type blockCache struct {
	budget *mem.Budget

	mu          sync.Mutex
	used, limit int64
	clock       list.List // of *cachedBlock, with the hand at the front
}

func (p *piece) cachedBlock(off int64) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if b := p.cached[off]; b != nil {
		b.recent = true
		return b.data
	}
	return nil
}

// add keeps a block, if room can be made for it.
func (c *blockCache) add(p *piece, off int64, data []byte) {
	b := &cachedBlock{piece: p, off: off, data: data}
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.cost() > c.limit/minCachedBlocks || p.isGone() || p.cachedBlock(off) != nil {
		return
	}
	for c.used+b.cost() > c.limit || !c.budget.TryReserve(b.cost()) {
		if c.clock.Len() == 0 {
			return
		}
		c.turn()
	}
	c.used += b.cost()
	b.element = c.clock.PushBack(b)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cached == nil {
		p.cached = map[int64]*cachedBlock{}
	}
	p.cached[off] = b
}

// turn evicts the block at the hand, unless it has been used since the last turn.
func (c *blockCache) turn() {
	b := c.clock.Front().Value.(*cachedBlock)
	b.piece.mu.Lock()
	defer b.piece.mu.Unlock()
	if b.recent {
		b.recent = false
		c.clock.MoveToBack(b.element)
	} else {
		c.remove(b)
	}
}

// remove needs c.mu and the mutex of the block's piece.
func (c *blockCache) remove(b *cachedBlock) {
	delete(b.piece.cached, b.off)
	c.clock.Remove(b.element)
	c.used -= b.cost()
	c.budget.Release(b.cost())
}

// forget drops the blocks of a piece.
func (c *blockCache) forget(p *piece) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.cached {
		c.remove(b)
	}
}

func (c *blockCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.limit = 0; c.clock.Len() > 0; {
		c.turn()
	}
}
