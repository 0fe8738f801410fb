package engine

import (
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// A reaper deletes generations that are no longer needed. Unlinking a large file
// is slow, so after a commit that happens on a goroutine of its own. One that
// cannot be deleted is an orphan, which the next Open removes.
type reaper struct {
	store       *host.Store
	generations *generations
	activities  *activities
	logger      *slog.Logger
	// inline does the work on the caller's goroutine.
	inline bool

	// deleting is held from choosing generations until their files are gone.
	deleting sync.Mutex

	mu sync.Mutex
	// queue has the retired generations, roughly in order of commit, and waiting
	// says whether there are any.
	queue           []*generation
	waiting         atomic.Bool
	running, closed bool
	background      sync.WaitGroup
}

// retire queues the generations that a committed write has made obsolete.
func (r *reaper) retire(obsolete []*generation, by tableam.WriteID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, g := range obsolete {
		if g.retiredBy == tableam.NoID {
			g.retiredBy = by
			r.queue = append(r.queue, g)
			r.waiting.Store(true)
		}
	}
}

// wake starts deleting if there is something to delete. It is called whenever a
// transaction ends, as its snapshots may have been the last in the way.
func (r *reaper) wake() {
	if !r.waiting.Load() {
		return
	}
	// On a full disk the next statement is likely to want the room.
	if r.inline || r.store.Scarce() {
		r.report(r.reap())
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.running && r.hasWork() {
		r.running = true
		r.background.Go(work.Contained(r.run))
	}
}

// hasWork needs r.mu. It looks at the oldest entry alone, to stay cheap while a
// long query holds many back.
func (r *reaper) hasWork() bool {
	return !r.closed && len(r.queue) > 0 && r.store.SeenByAll(r.queue[0].retiredBy)
}

func (r *reaper) run() {
	for again := true; again; {
		r.report(r.reap())
		r.mu.Lock()
		again = r.hasWork()
		r.running = again
		r.mu.Unlock()
	}
}

// reap returns once every generation that no snapshot needs has been deleted.
func (r *reaper) reap() error {
	r.deleting.Lock()
	defer r.deleting.Unlock()
	unneeded := r.takeUnneeded()
	for _, g := range unneeded {
		r.generations.remove(g)
	}
	r.activities.forget(unneeded)
	return r.delete(unneeded)
}

func (r *reaper) takeUnneeded() (unneeded []*generation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var left []*generation
	for _, g := range r.queue {
		if r.store.SeenByAll(g.retiredBy) {
			unneeded = append(unneeded, g)
		} else {
			left = append(left, g)
		}
	}
	r.queue = left
	r.waiting.Store(len(left) > 0)
	return unneeded
}

// discard deletes the generations of an aborted transaction at once.
func (r *reaper) discard(aborted []*generation) { r.report(r.delete(aborted)) }

func (r *reaper) delete(list []*generation) error {
	var errs []error
	for _, g := range list {
		errs = append(errs, work.Protect(g.files(r.store).Drop))
	}
	return errors.Join(errs...)
}

func (r *reaper) report(err error) {
	if err != nil {
		r.logger.Warn("could not delete the files of a table", "error", err)
	}
}

func (r *reaper) close() error {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.background.Wait()
	return r.reap()
}
