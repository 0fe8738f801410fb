package page

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/mem"
)

const (
	cachedBlockOverhead = 160
	// minCachedBlocks keeps one large block from pushing out all the others.
	minCachedBlocks = 4
)

// cachedBlock is a block that has passed its checksum, or something made from one. Its bytes
// are immutable and on the Go heap, so a reader needs no pin, and eviction waits for nobody.
type cachedBlock struct {
	piece   *piece
	key     cacheKey
	length  int // of the block
	data    []byte
	finds   uint32        // guarded by piece.mu
	recent  bool          // guarded by piece.mu
	element *list.Element // guarded by blockCache.mu
}

// cacheKey is a block's offset, which has its bits inverted in the cache of checksums.
type cacheKey int64

func (b *cachedBlock) cost() int64 { return int64(cap(b.data)) + cachedBlockOverhead }

// blockCache bounds the blocks that pieces keep, by a clock. Its mutex comes
// before File.mu, and a hit does not take it.
type blockCache struct {
	budget *mem.Budget
	// mask turns an offset into a key.
	mask  int64
	limit int64
	used  atomic.Int64 // changed under mu

	mu     sync.Mutex
	closed bool
	clock  list.List // of *cachedBlock, with the hand at the front
}

// find returns what is kept for a block, or nil, and how often it has been found before.
func (c *blockCache) find(p *piece, off int64, length int) (data []byte, finds uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := p.cached[cacheKey(off^c.mask)]
	if b == nil || b.length != length {
		return nil, 0
	}
	b.recent = true
	b.finds++
	return b.data, b.finds - 1
}

// hasRoom reports whether so many bytes would evict nothing.
func (c *blockCache) hasRoom(n int) bool {
	cost := int64(n) + cachedBlockOverhead
	return c.used.Load()+cost <= c.limit && c.budget.Used()+cost <= c.budget.Limit()
}

// add keeps data for a block, if room can be made for it.
func (c *blockCache) add(p *piece, off int64, length int, data []byte) {
	b := &cachedBlock{piece: p, key: cacheKey(off ^ c.mask), length: length, data: data}
	c.mu.Lock()
	defer c.mu.Unlock()
	p.mu.Lock()
	known := p.cached[b.key] != nil
	p.mu.Unlock()
	if b.cost() > c.limit/minCachedBlocks || c.closed || p.isGone() || known {
		return
	}
	for c.used.Load()+b.cost() > c.limit || !c.budget.TryReserve(b.cost()) {
		if c.clock.Len() == 0 {
			return
		}
		c.turn()
	}
	c.used.Add(b.cost())
	b.element = c.clock.PushBack(b)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cached == nil {
		p.cached = map[cacheKey]*cachedBlock{}
	}
	p.cached[b.key] = b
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
	delete(b.piece.cached, b.key)
	c.clock.Remove(b.element)
	c.used.Add(-b.cost())
	c.budget.Release(b.cost())
}

// forget drops the blocks of a piece.
func (c *blockCache) forget(p *piece) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.cached {
		if (b.key < 0) == (c.mask < 0) {
			c.remove(b)
		}
	}
}

func (c *blockCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.closed = true; c.clock.Len() > 0; {
		c.turn()
	}
}
