// Package mem accounts for memory, and allocates large pointer-free buffers outside
// the Go heap. What can spill or be evicted is reserved from a Budget. What cannot,
// and grows with a user's input, is charged to a session's Account in a Pool.
//
// A Budget takes no lock. Lock order: Pool.collecting, then Pool.mu.
package mem

import "sync/atomic"

// Budget is the memory that the caches and operators of one database share. It
// is safe for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes now reserved.
func (b *Budget) Used() int64 { return b.used.Load() }

// TryReserve takes n bytes if they are free.
func (b *Budget) TryReserve(n int64) bool {
	for {
		used := b.used.Load()
		if used+n > b.limit {
			return false
		}
		if b.used.CompareAndSwap(used, used+n) {
			return true
		}
	}
}

// Reserve takes n bytes even beyond the limit, for memory that its holder
// cannot do without. Others then spill or evict sooner.
func (b *Budget) Reserve(n int64) { b.used.Add(n) }

// Release gives back n bytes.
func (b *Budget) Release(n int64) { b.used.Add(-n) }
