package activity

import (
	"cmp"
	"math"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// errHeapFull is why the guard has cancelled a statement.
var errHeapFull = pgerr.New(pgerr.OutOfMemory, "out of memory").
	WithDetail(`The memory of the process grew past "go_heap_limit" while this transaction was at work.`)

const (
	// A backend is spared unless the heap has grown by one part in blameShare of its limit
	// while it worked.
	blameShare = 64
	// unwindTime is how long a backend has to let go before another is stopped.
	unwindTime = time.Second
	// pollTime is the pause between looks at a heap that is in danger.
	pollTime = 50 * time.Millisecond
)

// heapGuard is the last resort against memory that nobody has charged. It looks at the
// live heap after each collection, and so costs an idle process nothing.
//
// Go does not tell whose an allocation is. So growth is laid to every transaction that was at
// work meanwhile, and past the limit the one that has seen the most is cancelled, or ended
// if it has outlived that. Short ones see little, and are spared.
//
// Lock order: mu, then Registry.mu or Backend.mu.
type heapGuard struct {
	mu      sync.Mutex
	limits  map[*Registry]int64
	armed   bool
	polling bool

	suspects map[*Backend]suspect
	// live is the heap as it was at the time looked.
	live, looked int64
	lastStop     time.Time
}

type suspect struct {
	Status
	blame int64
	// stopped is the start of the statement that has been cancelled, if any.
	stopped int64
}

// guard is one for the process, as the heap is.
var guard heapGuard

// Guard puts the backends at the mercy of the guard while the live heap is over limit, until
// stop is called.
func (r *Registry) Guard(limit int64) (stop func()) {
	g := &guard
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.limits == nil {
		g.limits = map[*Registry]int64{}
	}
	if g.limits[r] = limit; !g.armed {
		g.live, g.looked = heapBytes(liveHeap), Now()
		g.arm()
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if delete(g.limits, r); len(g.limits) == 0 {
			g.suspects = nil
		}
	}
}

const liveHeap, wholeHeap = "/gc/heap/live:bytes", "/memory/classes/heap/objects:bytes"

func heapBytes(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// arm has the next collection call collected.
func (g *heapGuard) arm() {
	g.armed = true
	runtime.AddCleanup(new(*byte), func(f func()) { f() }, work.Contained(g.collected))
}

func (g *heapGuard) collected() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.armed = false; len(g.limits) == 0 {
		return
	}
	g.arm()
	if g.look(heapBytes(liveHeap), time.Now()); len(g.suspects) > 0 && !g.polling {
		g.polling = true
		time.AfterFunc(pollTime, work.Contained(g.poll))
	}
}

// poll collects the heap once it may be over the limit, since the next collection may
// otherwise not come before it has doubled.
func (g *heapGuard) poll() {
	g.mu.Lock()
	limit, working := int64(math.MaxInt64), false
	for _, l := range g.limits {
		limit = min(limit, l)
	}
	for b, s := range g.suspects {
		working = working || s.continuesIn(b.Status())
	}
	due := collectionDue(limit, g.live)
	if g.polling = working; working {
		defer time.AfterFunc(pollTime, work.Contained(g.poll))
	}
	g.mu.Unlock()
	if working && heapBytes(wholeHeap) > due {
		runtime.GC()
	}
}

// collectionDue returns the size of the heap, garbage included, at which it is worth a look.
func collectionDue(limit, live int64) int64 { return max(limit, live) + limit/8 }

// CheckRoom fails while the live heap is over its limit. It is for statements that add to
// what stays in memory, since the guard spares short ones.
func (r *Registry) CheckRoom() error {
	limit := r.crowdedAt.Load()
	if limit == 0 {
		return nil
	}
	if live := heapBytes(liveHeap); live <= limit && heapBytes(wholeHeap) <= collectionDue(limit, live) {
		return nil
	}
	// What has been dropped counts as live until the next collection.
	if runtime.GC(); heapBytes(liveHeap) <= limit {
		return nil
	}
	return pgerr.New(pgerr.OutOfMemory, "out of memory").WithDetail(`The memory of the process is past "go_heap_limit".`).
		WithHint("Drop what is not needed, or raise the limit.")
}

// continuesIn reports whether a backend is in the same transaction, or in a statement that
// spans several.
func (s suspect) continuesIn(now Status) bool {
	return now.State != Idle && (now.Transaction == s.Transaction || now.QueryStart == s.QueryStart)
}

// look lays the change in the live heap to the backends, and stops one if need be.
func (g *heapGuard) look(live int64, now time.Time) {
	growth, since, before := live-g.live, g.looked, g.suspects
	g.live, g.looked, g.suspects = live, Now(), nil
	var worst *Backend
	for r, limit := range g.limits {
		if live <= limit/2 {
			r.crowdedAt.Store(0)
			continue
		}
		r.crowdedAt.Store(limit)
		if g.suspects == nil {
			g.suspects = map[*Backend]suspect{}
		}
		for _, b := range r.All() {
			s, status := before[b], b.Status()
			if status.State == Idle {
				continue
			}
			if !s.continuesIn(status) {
				s = suspect{}
			}
			working := status.State == Active && !status.Sleeping || status.Changed > since
			if s.Status = status; working {
				s.blame = max(s.blame+growth, 0)
			}
			g.suspects[b] = s
			if working && live > limit && s.blame >= limit/blameShare && (worst == nil || s.compare(g.suspects[worst]) > 0) {
				worst = b
			}
		}
	}
	if worst != nil && growth > 0 && now.Sub(g.lastStop) >= unwindTime {
		g.lastStop = now
		g.stop(worst)
	}
}

// compare puts last, of two that have seen the same growth, the one that began just before it.
func (s suspect) compare(other suspect) int {
	return cmp.Or(cmp.Compare(s.blame, other.blame), cmp.Compare(s.TransactionStart, other.TransactionStart))
}

func (g *heapGuard) stop(b *Backend) {
	s := g.suspects[b]
	if s.stopped != 0 && s.stopped != s.QueryStart {
		b.Terminate(errHeapFull)
		return
	}
	s.stopped = s.QueryStart
	g.suspects[b] = s
	b.starved.Store(Now())
	b.Cancel()
}

// Explain returns err, unless that is a cancellation which the guard has asked for since
// some time.
func (b *Backend) Explain(err error, since int64) error {
	if pgerr.CodeOf(err) != pgerr.QueryCanceled {
		return err
	}
	if at := b.starved.Swap(0); at != 0 && at >= since {
		return errHeapFull
	}
	return err
}
