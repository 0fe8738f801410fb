package engine

import (
	"context"
	"errors"
	"time"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
)

// refreshPatience is the longest that a worker waits for one lock.
const refreshPatience = 250 * time.Millisecond

var (
	errGaveWay  = pgerr.New(pgerr.LockNotAvailable, "canceling refresh because another session needs its locks")
	errCanceled = pgerr.New(pgerr.QueryCanceled, "canceling statement due to user request")
)

// A Refresher refreshes a view, and what it reads, where they are stale. The connection is
// listed as the role's that owns the view, and the Refresher makes it Leave.
type Refresher func(ctx context.Context, c *Conn, view *catalog.Relation) error

// SetRefresher starts the refreshes in the background, in all the directory's databases.
func (e *Engine) SetRefresher(r Refresher) {
	e.refresher.Store(&r)
	for _, database := range e.Databases() {
		s := &database.schedule
		s.mu.Lock()
		s.arm(time.Now())
		s.mu.Unlock()
	}
}

// An attempt is one worker's turn at a view.
type attempt struct {
	of    *scheduled
	view  *catalog.Relation
	chain []catalog.OID
	began time.Time

	ctx    context.Context
	cancel context.CancelCauseFunc
}

func newAttempt(ctx context.Context, v *scheduled, chain []catalog.OID, now time.Time) *attempt {
	a := &attempt{of: v, view: v.view, chain: chain, began: now}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	return a
}

// Cancel, Terminate and Notified make an attempt the client of its backend.
func (a *attempt) Cancel()               { a.cancel(errCanceled) }
func (a *attempt) Terminate(cause error) { a.cancel(cause) }
func (*attempt) Notified()               {}

// refresh fails with 55P03 if it has had to give way, or could not have a lock.
func (a *attempt) refresh(e *Engine) error {
	// A dropped view would seem to belong to the first superuser, so the owner is read first.
	schema := e.Committed()
	owner := schema.OwnerOf(a.view)
	if schema.Object(a.view.OID) == nil {
		return nil
	}
	c := e.connect(activity.Identity{Kind: activity.Refresh, Role: owner})
	c.locks.Yield(refreshPatience)
	_ = e.backends.Add(c.backend, a, nil) // Nothing refuses it.
	ctx, stop := untilWaitedFor(a.ctx, c.locks, 0)
	defer stop()
	err := (*e.refresher.Load())(ctx, c, a.view)
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(context.Cause(ctx), context.Canceled):
		return errGaveWay
	}
	return context.Cause(ctx)
}
