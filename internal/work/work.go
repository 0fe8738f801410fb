// Package work runs goroutines that cannot take the host process down: a panic
// becomes an error with SQLSTATE XX000. It also has the ways for long computations
// to end soon after their context does.
//
// Current.mu is a leaf. A [Mutex] has its place in the lock order of the package that uses it.
package work

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/barge/barge/pgerr"
)

// Recover, when deferred, turns a panic into *err.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case aborted:
		*err = r.error
	default:
		*err = pgerr.Internal("internal error: %v", r).WithDetail("%s", debug.Stack())
	}
}

// Protect calls f, and returns a panic as an error.
func Protect(f func() error) (err error) {
	defer Recover(&err)
	return f()
}

// Contained wraps the whole of a goroutine or a callback, which has nobody to return
// an error to. A panic is logged.
func Contained(f func()) func() {
	return func() {
		if e := pgerr.From(Protect(func() error { f(); return nil })); e != nil {
			slog.Error("barge: "+e.Message, "sqlstate", string(e.Code), "detail", e.Detail)
		}
	}
}

// Parallel calls f for workers 0 to n-1 at once, with worker 0 on the caller's
// goroutine, and waits for all. The first error cancels the context of the
// others and is returned.
func Parallel(ctx context.Context, n int, f func(ctx context.Context, worker int) error) error {
	if n <= 1 {
		return Protect(func() error { return f(ctx, 0) })
	}
	// The goroutines capture a variable of its own, so that ctx does not escape above.
	shared, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		wg    sync.WaitGroup
		once  sync.Once
		first error
	)
	run := func(worker int) {
		if err := Protect(func() error { return f(shared, worker) }); err != nil {
			once.Do(func() {
				first = err
				cancel(err)
			})
		}
	}
	for worker := 1; worker < n; worker++ {
		wg.Go(Contained(func() { run(worker) }))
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
