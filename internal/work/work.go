// Package work runs goroutines that cannot take the host process down: a panic
// becomes an error with SQLSTATE XX000.
package work

import (
	"context"
	"runtime/debug"
	"sync"

	"github.com/barge/barge/pgerr"
)

// Recover, when deferred, turns a panic into *err.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = pgerr.Internal("internal error: %v", r).WithDetail("%s", debug.Stack())
	}
}

// Protect calls f, and returns a panic as an error.
func Protect(f func() error) (err error) {
	defer Recover(&err)
	return f()
}

// Parallel calls f for workers 0 to n-1 at once, with worker 0 on the caller's
// goroutine, and waits for all. The first error cancels the context of the
// others and is returned.
func Parallel(ctx context.Context, n int, f func(ctx context.Context, worker int) error) error {
	if n <= 1 {
		return Protect(func() error { return f(ctx, 0) })
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		wg    sync.WaitGroup
		once  sync.Once
		first error
	)
	run := func(worker int) {
		if err := Protect(func() error { return f(ctx, worker) }); err != nil {
			once.Do(func() {
				first = err
				cancel(err)
			})
		}
	}
	for worker := 1; worker < n; worker++ {
		wg.Go(func() { run(worker) })
	}
	run(0)
	wg.Wait()
	return first
}

// Err returns why ctx is done, with a SQLSTATE, or nil if it is not.
func Err(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return pgerr.From(context.Cause(ctx))
}
