package lock

import (
	"context"
	"slices"
	"time"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// SetTimeout limits each later wait of the owner. Zero means no limit.
func (o *Owner) SetTimeout(d time.Duration) { o.timeout.Store(int64(d)) }

// Yield marks an owner, before its first request, as one that gives up its locks whenever it
// is Blocking. No wait of its own lasts longer than patience, whatever the timeout. So a
// cycle through it ends by itself, and is no deadlock.
func (o *Owner) Yield(patience time.Duration) { o.patience = patience }

func (o *Owner) yields() bool { return o.patience > 0 }

// WaitFor waits until done is closed, which cannot happen while any of the others
// is itself waiting. It is how to wait for a row lock or an uncommitted write: the
// holder closes done when it ends or rolls back to a savepoint, and the waiter
// looks again. done must be closed, never sent on, and must be closed as soon as
// the others are no longer the ones in the way.
//
// It fails with 40P01 if waiting would be a deadlock, with 55P03 after the
// owner's timeout, and with the context's error if that ends first.
func (o *Owner) WaitFor(ctx context.Context, done <-chan struct{}, others ...*Owner) error {
	return o.WaitAs(ctx, ForRows, done, others...)
}

// WaitAs is WaitFor with another cause to report.
func (o *Owner) WaitAs(ctx context.Context, cause Cause, done <-chan struct{}, others ...*Owner) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	r := &request{owner: o, cause: cause, others: others, done: done}
	o.manager.mu.Lock()
	err := o.manager.enqueue(r)
	o.manager.mu.Unlock()
	if err != nil {
		return err
	}
	return o.await(ctx, r)
}

func (o *Owner) await(ctx context.Context, r *request) (err error) {
	var expired <-chan time.Time
	d := time.Duration(o.timeout.Load())
	if o.yields() && (d == 0 || d > o.patience) {
		d = o.patience
	}
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case <-r.done:
	case <-ctx.Done():
		err = work.Err(ctx)
	case <-expired:
		err = pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout")
	}
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	if o.waiting != r {
		return nil
	}
	o.manager.withdraw(r)
	return err
}

// WaitForHolders waits until the others that now hold a tag against a mode have
// let go of it. It does not join the queue, so it holds nobody up.
func (o *Owner) WaitForHolders(ctx context.Context, tag Tag, mode Mode) error {
	for _, h := range o.manager.watch(o, tag, mode) {
		if err := o.WaitAs(ctx, ForHolder, h.gone, h.owner); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) watch(o *Owner, tag Tag, mode Mode) (found []holder) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entries[o.qualify(tag)]
	if e == nil {
		return nil
	}
	for i := range e.holders {
		if h := &e.holders[i]; h.blocks(o, mode) {
			if h.gone == nil {
				h.gone = make(chan struct{})
			}
			found = append(found, *h)
		}
	}
	return found
}

// Blocking reports whether anyone is waiting for the owner. It never waits itself.
func (o *Owner) Blocking() bool {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	return slices.ContainsFunc(o.manager.waiting, func(r *request) bool {
		return slices.ContainsFunc(r.edges(false), func(e edge) bool { return e.to == o })
	})
}
