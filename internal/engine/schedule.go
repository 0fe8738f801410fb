package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

const (
	// maxRefreshWorkers is how many views of one database are refreshed at once.
	maxRefreshWorkers = 4
	// postponement is the longest that a view waits after it has given way, and
	// maxPostponements how often in a row it does so before that counts as a failure.
	postponement, maxPostponements = time.Second, 10
)

// A schedule refreshes the materialized views of one database that have a refresh_interval.
// It follows the catalog through commits, and has one timer, for the view that is due next.
// A view that is not stale by then costs no session, and is looked at an interval later.
//
// Workers never wait for each other: a view starts only when no other is at work on its
// chain. Views start in the order in which they fell due, and one that waits for its chain
// keeps later ones from taking that.
//
// Lock order: table locks, mu.
type schedule struct {
	engine *Engine

	mu    sync.Mutex
	conn  *Conn
	views map[catalog.OID]*scheduled
	// active is set while the database is listed, open and not being copied.
	active, closed bool
	timer          *time.Timer
	running        map[*attempt]struct{}
	workers        sync.WaitGroup
}

// scheduled is what is known of one view. It is lost with the process.
type scheduled struct {
	view *catalog.Relation
	due  time.Time
	// restoring marks a view that came from a dump, until it has had its first refresh.
	// Before that its inputs may be half loaded, and its owner not yet its own.
	restoring bool
	attempt   *attempt
	postponed int
	failure   *pgerr.Error
	failedAt  time.Time
}

// resume starts or continues the schedule, with the views of the committed catalog.
func (s *schedule) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, view := range s.engine.Committed().ScheduledViews() {
		s.enter(view)
	}
	s.active = !s.closed
	s.arm(time.Now())
}

// pause interrupts the workers, and returns when they have gone.
func (s *schedule) pause() {
	s.mu.Lock()
	s.active = false
	s.disarm()
	for a := range s.running {
		a.cancel(errGaveWay)
	}
	s.mu.Unlock()
	s.workers.Wait()
}

func (s *schedule) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.pause()
}

// follow takes note of a commit, whose transaction still has its locks.
func (s *schedule) follow(c *Conn, changes []catalog.Change) {
	for _, change := range changes {
		if intervalOf(change.Old) > 0 || intervalOf(change.New) > 0 {
			s.change(c, change)
		}
	}
}

func intervalOf(o catalog.Object) time.Duration {
	if view, ok := o.(*catalog.Relation); ok {
		return view.RefreshInterval()
	}
	return 0
}

func (s *schedule) change(c *Conn, change catalog.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if interval := intervalOf(change.New); interval == 0 {
		delete(s.views, change.ID)
	} else if v := s.enter(change.New.(*catalog.Relation)); change.Old == nil {
		v.due, v.restoring = now.Add(interval), c.LoadsDump != nil && c.LoadsDump()
	}
	s.arm(now)
}

// enter adds or updates a view. With a new interval, only its last refresh says when it is due.
func (s *schedule) enter(view *catalog.Relation) *scheduled {
	v := s.views[view.OID]
	if v == nil {
		if s.views == nil {
			s.views = map[catalog.OID]*scheduled{}
		}
		v = new(scheduled)
		s.views[view.OID] = v
	} else if v.view.RefreshInterval() != view.RefreshInterval() {
		v.due = time.Time{}
	}
	v.view = view
	return v
}

// arm sets the timer, if there is a view to refresh and a means to do so.
func (s *schedule) arm(at time.Time) {
	s.disarm()
	if s.active && len(s.views) > 0 && s.engine.refresher.Load() != nil && !s.engine.storage.ManualCheckpoints {
		s.timer = time.AfterFunc(time.Until(at), work.Contained(s.tick))
	}
}

func (s *schedule) disarm() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

func (s *schedule) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for _, a := range s.claim(context.Background(), now, maxRefreshWorkers-len(s.running)) {
		go work.Contained(func() { s.run(a) })()
	}
	// What is due but has not started waits for a worker, whose end brings another tick.
	var next time.Time
	for _, v := range s.views {
		if v.attempt == nil && v.due.After(now) && (next.IsZero() || v.due.Before(next)) {
			next = v.due
		}
	}
	if !next.IsZero() {
		s.arm(next)
	}
}

// RefreshDue does, one view after another, what the background would do if it were now.
func (e *Engine) RefreshDue(ctx context.Context, now time.Time) {
	for s := &e.schedule; ctx.Err() == nil; {
		s.mu.Lock()
		claimed := s.claim(ctx, now, 1)
		s.mu.Unlock()
		if len(claimed) == 0 {
			return
		}
		s.run(claimed[0])
	}
}

// claim returns up to most attempts, each of which must be run. It needs s.mu.
func (s *schedule) claim(ctx context.Context, now time.Time, most int) (claimed []*attempt) {
	if !s.active || s.engine.refresher.Load() == nil {
		return nil
	}
	due := slices.DeleteFunc(slices.Collect(maps.Values(s.views)), func(v *scheduled) bool { return v.attempt != nil || v.due.After(now) })
	slices.SortFunc(due, func(a, b *scheduled) int { return cmp.Or(a.due.Compare(b.due), cmp.Compare(a.view.OID, b.view.OID)) })
	taken := map[catalog.OID]bool{}
	for a := range s.running {
		take(taken, a.chain)
	}
	for _, v := range due {
		if len(claimed) == most {
			break
		}
		var chain []catalog.OID
		if err := work.Protect(func() error { chain = s.examine(v, now); return nil }); err != nil {
			s.conclude(v, now, err)
		}
		if chain == nil || !take(taken, chain) {
			continue
		}
		v.attempt = newAttempt(ctx, v, chain, now)
		if s.running == nil {
			s.running = map[*attempt]struct{}{}
		}
		s.running[v.attempt] = struct{}{}
		s.workers.Add(1)
		claimed = append(claimed, v.attempt)
	}
	return claimed
}

// take adds a chain to a set, and reports whether all of it was free.
func take(taken map[catalog.OID]bool, chain []catalog.OID) (free bool) {
	free = true
	for _, id := range chain {
		free, taken[id] = free && !taken[id], true
	}
	return free
}

// look begins a transaction for reading the records of refreshes. It needs s.mu until end.
func (s *schedule) look() (_ *Txn, _ tableam.Snapshot, end func()) {
	if s.conn == nil {
		s.conn = s.engine.Connect()
	}
	t := s.conn.Begin()
	snapshot := t.Latest()
	return t, snapshot, func() {
		snapshot.Release()
		t.Abort()
	}
}

// examine returns a view and the materialized views below it, if it needs a refresh now.
// Otherwise it says when to look again.
func (s *schedule) examine(v *scheduled, now time.Time) (chain []catalog.OID) {
	t, snapshot, end := s.look()
	defer end()
	interval := v.view.RefreshInterval()
	last, refreshed := t.LastRefresh(v.view, snapshot)
	v.restoring = v.restoring && !refreshed
	// A refresh in the future means that the clock has been set back.
	if ended := last.At.Add(last.Duration); refreshed && ended.Add(interval).After(now) && !ended.After(time.Now()) {
		v.due = now.Add(ended.Add(interval).Sub(now))
		return nil
	}
	if v.restoring || !t.Stale(v.view, snapshot) {
		v.due, v.postponed = now.Add(interval), 0
		return nil
	}
	seen := map[catalog.OID]bool{v.view.OID: true}
	for pending := []*catalog.Relation{v.view}; len(pending) > 0; pending = pending[1:] {
		chain = append(chain, pending[0].OID)
		for _, id := range t.ViewInputs(pending[0], snapshot) {
			if input, ok := t.schema.Object(id).(*catalog.Relation); ok && input.Kind == catalog.MaterializedView && !seen[id] {
				seen[id], pending = true, append(pending, input)
			}
		}
	}
	return chain
}

func (s *schedule) run(a *attempt) {
	defer s.workers.Done()
	err := work.Protect(func() error { return a.refresh(s.engine) })
	a.cancel(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, a)
	a.of.attempt = nil
	now := time.Now()
	if s.views[a.view.OID] == a.of {
		s.conclude(a.of, slices.MaxFunc([]time.Time{now, a.began}, time.Time.Compare), err)
	}
	s.arm(now)
}

// conclude books the outcome of an attempt. It needs s.mu.
func (s *schedule) conclude(v *scheduled, now time.Time, err error) {
	interval := v.view.RefreshInterval()
	v.due = now.Add(interval)
	switch {
	case err == nil:
		v.postponed, v.failure = 0, nil
	case pgerr.CodeOf(err) == pgerr.LockNotAvailable && v.postponed+1 < maxPostponements:
		v.due = now.Add(min(interval, postponement))
		v.postponed++
	default:
		v.postponed, v.failure, v.failedAt = 0, pgerr.From(err), time.Now()
		s.engine.storage.Logger.Warn("background refresh failed", "database", s.engine.Database().Name, "view", v.view.Name, "error", err)
	}
}

// RefreshFailure returns why a view's last refresh in the background failed, and when. It
// returns nil once any refresh has succeeded since.
func (e *Engine) RefreshFailure(view catalog.OID) (err *pgerr.Error, at time.Time) {
	s := &e.schedule
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.views[view]
	if v == nil || v.failure == nil {
		return nil, time.Time{}
	}
	t, snapshot, end := s.look()
	defer end()
	if last, ok := t.LastRefresh(v.view, snapshot); ok && last.At.Add(last.Duration).After(v.failedAt) {
		return nil, time.Time{}
	}
	return v.failure, v.failedAt
}
