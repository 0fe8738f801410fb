package rowlock

import (
	"sync"

	"github.com/barge/barge/internal/storage/lock"
)

// Owner has the row locks of one transaction. It is for one goroutine at a time.
type Owner struct {
	// Locks is what the transaction waits as. It does not change.
	Locks *lock.Owner

	// latest is the last hold, and sealed says that a savepoint has come since.
	latest *hold
	sealed bool
	place  *place
}

// A hold is the locks taken between two savepoints, which are released together.
type hold struct {
	owner   *Owner
	locks   *lock.Owner
	earlier *hold

	mu     sync.Mutex
	grants *grant
	// closing is set before the grants are revoked, and gone afterwards.
	closing, gone bool
	// released is made by the first who waits.
	released chan struct{}
}

func (o *Owner) current() *hold {
	if o.latest == nil || o.sealed {
		o.latest, o.sealed = &hold{owner: o, locks: o.Locks, earlier: o.latest}, false
	}
	return o.latest
}

// Mark is a point in the order in which a transaction takes its locks. The zero
// value is the start.
type Mark struct{ latest *hold }

// Mark returns the present point.
func (o *Owner) Mark() Mark {
	o.sealed = true
	return Mark{o.latest}
}

// ReleaseSince gives up the locks taken after a mark. The writes made under them
// must have committed or aborted.
func (o *Owner) ReleaseSince(m Mark) {
	for ; o.latest != m.latest; o.latest = o.latest.earlier {
		o.latest.release()
	}
	o.sealed = true
}

func (h *hold) adopt(g *grant) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closing {
		g.earlier, h.grants = h.grants, g
	}
	return !h.closing
}

func (h *hold) release() {
	h.mu.Lock()
	g := h.grants
	h.closing, h.grants = true, nil
	h.mu.Unlock()
	for g != nil {
		g = g.table.revoke(g)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.gone = true
	if h.released != nil {
		close(h.released)
	}
}

// watch returns a channel that is closed on release, or nil after it.
func (h *hold) watch() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.gone {
		return nil
	}
	if h.released == nil {
		h.released = make(chan struct{})
	}
	return h.released
}
