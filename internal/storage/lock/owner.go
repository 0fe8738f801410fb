package lock

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/barge/barge/pgerr"
)

// Owner holds the locks of one connection: those of its present transaction, and
// those that it has pinned beyond that. It is safe for concurrent use; its
// requests are made one after another.
type Owner struct {
	// OnDeadlock, if set, is called when a request of the owner would close a cycle. It must
	// not use the manager.
	OnDeadlock func()

	manager  *Manager
	database uint32
	id       uint64
	timeout  atomic.Int64
	// patience is zero unless the owner yields.
	patience time.Duration

	mu sync.Mutex
	// held has the transaction's locks, and taken the order in which it got them.
	// One that has been released early stays in taken with the mode None.
	held  map[Tag]modeSet
	taken []grant
	// pinned counts the calls of Pin that Unpin has not matched.
	pinned map[grant]int

	waiting *request // guarded by Manager.mu
}

// MaxLocks is the number of locks at which an owner is refused further advisory ones. Other
// locks are bounded by the objects that exist.
const MaxLocks = 250_000

var errTooManyLocks = pgerr.New(pgerr.OutOfMemory, "out of shared memory").WithDetail("A session may hold %d locks.", MaxLocks)

type grant struct {
	tag  Tag
	mode Mode
}

// NewOwner returns an owner without locks, in a database. The id names it in deadlock
// reports.
func (m *Manager) NewOwner(database uint32, id uint64) *Owner {
	return &Owner{manager: m, database: database, id: id, held: map[Tag]modeSet{}}
}

// qualify returns a tag as the manager knows it.
func (o *Owner) qualify(tag Tag) Tag {
	if tag.Kind < Shared {
		tag.Database = o.database
	}
	return tag
}

// Acquire takes a lock for the transaction, waiting for it if need be, and
// reports whether it did not have it in that mode before. It fails as WaitFor does.
func (o *Owner) Acquire(ctx context.Context, tag Tag, mode Mode) (fresh bool, err error) {
	fresh, _, err = o.acquire(ctx, grant{tag, mode}, true)
	return fresh, err
}

// TryAcquire is like Acquire, but gives up instead of waiting.
func (o *Owner) TryAcquire(tag Tag, mode Mode) bool {
	granted, _ := o.Try(context.Background(), tag, mode)
	return granted
}

// Try is TryAcquire for a lock that may be refused with an error.
func (o *Owner) Try(ctx context.Context, tag Tag, mode Mode) (bool, error) {
	_, granted, err := o.acquire(ctx, grant{tag, mode}, false)
	return granted, err
}

func (o *Owner) acquire(ctx context.Context, g grant, wait bool) (fresh, granted bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	held := o.held[g.tag]
	if g.mode == None || held.has(g.mode) {
		return false, true, nil
	}
	if granted, err = o.obtain(ctx, g, wait); granted {
		o.held[g.tag] = held | setOf(g.mode)
		o.taken = append(o.taken, g)
	}
	return granted, granted, err
}

func (o *Owner) obtain(ctx context.Context, g grant, wait bool) (bool, error) {
	if len(o.held)+len(o.pinned) >= MaxLocks && (g.tag.Kind == Advisory || g.tag.Kind == AdvisoryPair) {
		return false, errTooManyLocks
	}
	granted, r, err := o.manager.request(o, g.tag, g.mode, wait)
	if r != nil && err == nil {
		err = o.await(ctx, r)
		granted = err == nil
	}
	return granted, err
}

// Release gives up one mode of one lock before the transaction ends.
func (o *Owner) Release(tag Tag, mode Mode) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.held[tag].has(mode) {
		return
	}
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	for i, g := range slices.Backward(o.taken) {
		if g == (grant{tag, mode}) {
			o.drop(g)
			o.taken[i] = grant{}
			return
		}
	}
}

// drop takes a lock from the transaction. It needs both mutexes.
func (o *Owner) drop(g grant) {
	if g.mode == None {
		return
	}
	held := o.held[g.tag] &^ setOf(g.mode)
	if held == 0 {
		delete(o.held, g.tag)
	} else {
		o.held[g.tag] = held
	}
	o.manager.reduce(o, g.tag, held|o.pinnedModes(g.tag))
}

// A Mark is a point in the order in which a transaction takes its locks.
type Mark int

// Mark returns the present point.
func (o *Owner) Mark() Mark {
	o.mu.Lock()
	defer o.mu.Unlock()
	return Mark(len(o.taken))
}

// ReleaseSince gives up the locks that the transaction did not have at a mark.
func (o *Owner) ReleaseSince(mark Mark) { o.release(mark, nil) }

// ReleaseAll gives up the transaction's locks, apart from those on keep, which
// pass to the next transaction.
func (o *Owner) ReleaseAll(keep ...Tag) { o.release(0, keep) }

func (o *Owner) release(mark Mark, keep []Tag) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.taken) == int(mark) {
		return
	}
	left := o.taken[:mark]
	o.manager.mu.Lock()
	for _, g := range o.taken[mark:] {
		if slices.Contains(keep, g.tag) {
			left = append(left, g)
		} else {
			o.drop(g)
		}
	}
	o.manager.mu.Unlock()
	if o.taken = left; len(left) == 0 && cap(left) > maxSpare {
		o.held, o.taken = map[Tag]modeSet{}, nil
	}
}

// Pin takes a lock that outlives transactions, until Unpin has been called as
// often as Pin. Without wait it gives up instead of waiting, and reports false.
func (o *Owner) Pin(ctx context.Context, tag Tag, mode Mode, wait bool) (bool, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	g := grant{tag, mode}
	if o.pinned[g] == 0 {
		if granted, err := o.obtain(ctx, g, wait); !granted {
			return false, err
		}
	}
	if o.pinned == nil {
		o.pinned = map[grant]int{}
	}
	o.pinned[g]++
	return true, nil
}

// Unpin undoes one Pin, and reports whether there was one.
func (o *Owner) Unpin(tag Tag, mode Mode) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	g := grant{tag, mode}
	n := o.pinned[g]
	if n == 1 {
		o.unpin(g)
	} else if n > 1 {
		o.pinned[g]--
	}
	return n > 0
}

// UnpinAll undoes every Pin.
func (o *Owner) UnpinAll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for g := range o.pinned {
		o.unpin(g)
	}
	o.pinned = nil
}

func (o *Owner) unpin(g grant) {
	delete(o.pinned, g)
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	o.manager.reduce(o, g.tag, o.held[g.tag]|o.pinnedModes(g.tag))
}

func (o *Owner) pinnedModes(tag Tag) (modes modeSet) {
	for mode := AccessShare; mode <= AccessExclusive && len(o.pinned) > 0; mode++ {
		if o.pinned[grant{tag, mode}] > 0 {
			modes |= setOf(mode)
		}
	}
	return modes
}
