package work

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Traffic tells bulk work whether short statements need a core. Without a free one they wait
// for the time slices of the system's scheduler, and then for those of Go's.
//
// It counts only while a crew is at work, so the requests are those of other sessions.
type Traffic struct {
	crews, requests atomic.Int32
	heavy           atomic.Bool

	mu sync.Mutex
	// watched is how long the requests have been counted, up to the time seen.
	watched time.Duration
	seen    time.Time
	// contended is set while the threads have short time slices.
	contended bool
}

var ownsThreads atomic.Bool

// OwnThreads is for a process that has nothing but a database. While a crew works in heavy
// traffic, its threads ask for short time slices, so that none waits long for a core.
func OwnThreads() { ownsThreads.Store(true) }

// Traffic is heavy from heavyRequests in a trafficWindow.
const (
	trafficWindow = 25 * time.Millisecond
	heavyRequests = 5
)

type trafficKey struct{}

// Into returns a context whose crews give way to the traffic.
func (t *Traffic) Into(ctx context.Context) context.Context {
	return context.WithValue(ctx, trafficKey{}, t)
}

// Count notes a request.
func (t *Traffic) Count() {
	if t.crews.Load() > 0 {
		t.requests.Add(1)
	}
}

// look changes the number of crews, and reports whether the traffic is heavy.
func (t *Traffic) look(crews int32) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if t.crews.Add(crews)-crews > 0 {
		t.watched += now.Sub(t.seen)
	}
	if t.seen = now; t.watched >= trafficWindow {
		t.heavy.Store(time.Duration(t.requests.Swap(0))*trafficWindow >= heavyRequests*t.watched)
		t.watched = 0
	}
	if contended := t.heavy.Load() && t.crews.Load() > 0; contended != t.contended && ownsThreads.Load() {
		t.contended = contended
		shortenSlices(contended)
	}
	return t.heavy.Load()
}

// A Crew is workers that take tasks one after another, any of whom could do them all.
type Crew struct {
	workers int
	taken   atomic.Int64
	// traffic is nil if the crew leaves a core free anyway.
	traffic *Traffic
	// ending is closed once the first worker has run out of tasks.
	ending chan struct{}
	// offered is the time of the last offer, from began.
	began   time.Time
	offered atomic.Int64
}

// Together is [Parallel] for a crew.
func Together(ctx context.Context, workers int, f func(ctx context.Context, c *Crew, worker int) error) error {
	c := &Crew{workers: workers}
	if workers <= 1 {
		return Protect(func() error { return f(ctx, c, 0) })
	}
	if t, ok := ctx.Value(trafficKey{}).(*Traffic); ok && workers >= runtime.NumCPU() {
		c.traffic, c.ending, c.began = t, make(chan struct{}), time.Now()
		t.look(1)
		defer t.look(-1)
	}
	return Parallel(ctx, workers, func(ctx context.Context, worker int) error {
		if worker == 0 && c.ending != nil {
			defer close(c.ending)
		}
		return f(ctx, c, worker)
	})
}

// Pause comes before each task. It keeps the last worker from it while the traffic is heavy.
func (c *Crew) Pause(worker int) {
	if c.workers <= 1 {
		return
	}
	runtime.Gosched()
	for c.traffic != nil && worker == c.workers-1 && c.traffic.look(0) {
		select {
		case <-c.ending:
			return
		case <-time.After(trafficWindow):
		}
	}
}

// Offer may come at any point of a task. While the traffic is heavy, it lets a thread that is
// waiting for this core have it, and not only at the end of a time slice. c may be nil.
func (c *Crew) Offer() {
	const every = 200 * time.Microsecond
	if c == nil || c.traffic == nil || !c.traffic.heavy.Load() {
		return
	}
	if now := int64(time.Since(c.began)); now-c.offered.Load() >= int64(every) {
		c.offered.Store(now)
		yieldThread()
	}
}

// Next pauses, and then gives out the numbers from 0 in rising order.
func (c *Crew) Next(worker int) int {
	c.Pause(worker)
	return int(c.taken.Add(1) - 1)
}

// Each has a crew call f for the numbers below n, until ctx is done.
func Each(ctx context.Context, workers, n int, f func(ctx context.Context, worker, i int) error) error {
	return Together(ctx, min(workers, n), func(ctx context.Context, c *Crew, worker int) (err error) {
		for err == nil {
			i := c.Next(worker)
			if i >= n {
				break
			}
			if err = Err(ctx); err == nil {
				err = f(ctx, worker, i)
			}
		}
		return err
	})
}
