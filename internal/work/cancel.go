package work

import (
	"context"
	"slices"
	"sync"
)

// aborted is the panic of Abort.
type aborted struct{ error }

// Abort leaves a computation that holds nothing and has no way to return an error, such
// as a comparison. Its entry point defers [Recover], which gives it err. A nil err does
// nothing.
func Abort(err error) {
	if err != nil {
		panic(aborted{err})
	}
}

// stride is the work between two looks at a context, in steps of a few nanoseconds
// each: a byte read, or two words compared.
const stride = 1 << 16

// Meter looks at a context once for so much work.
type Meter struct {
	Ctx   context.Context
	spent int
}

// Spend counts steps of work, and now and then returns why the context is done.
func (m *Meter) Spend(steps int) error {
	if m.spent += steps; m.spent < stride {
		return nil
	}
	return m.look()
}

func (m *Meter) look() error {
	m.spent = 0
	return Err(m.Ctx)
}

// Sort is [slices.SortFunc], which gives up once ctx is done.
func Sort[T any](ctx context.Context, s []T, compare func(a, b T) int) (err error) {
	const few = 1 << 12
	if len(s) < few {
		slices.SortFunc(s, compare)
		return nil
	}
	defer Recover(&err)
	steps := 0
	slices.SortFunc(s, func(a, b T) int {
		if steps++; steps%few == 0 {
			Abort(Err(ctx))
		}
		return compare(a, b)
	})
	return nil
}

// maxStrays bounds the calls that are still running after their callers have left, so
// that cancelling again and again cannot pile up work and memory.
const maxStrays = 4

var strays = make(chan struct{}, maxStrays)

// Detach runs a call that cannot be interrupted on another goroutine, and leaves it to
// finish alone if ctx ends first. So f must end by itself, have no effects, and use
// nothing that its caller will change.
func Detach[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var (
		result, none T
		failure      error
	)
	if err := Err(ctx); err != nil {
		return none, err
	}
	finished, left := make(chan struct{}), make(chan struct{})
	go Contained(func() {
		failure = Protect(func() (err error) {
			result, err = f()
			return err
		})
		select {
		case finished <- struct{}{}:
		case <-left:
			<-strays
		}
	})()
	select {
	case <-finished:
		return result, failure
	case <-ctx.Done():
	}
	select {
	case <-finished:
	case strays <- struct{}{}:
		close(left)
	}
	return none, Err(ctx)
}

// Mutex is a lock that is held for long, and whose waiters leave when their context ends.
// The zero value is unlocked.
type Mutex struct {
	once sync.Once
	held chan struct{}
}

// Lock takes the lock, unless it returns an error.
func (m *Mutex) Lock(ctx context.Context) error {
	m.once.Do(func() { m.held = make(chan struct{}, 1) })
	select {
	case m.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return Err(ctx)
	}
}

// Unlock releases the lock.
func (m *Mutex) Unlock() { <-m.held }

// Current holds the context of whatever its owner is doing, for code too deep to be handed
// one. The zero value and nil hold a context that never ends.
type Current struct {
	mu  sync.Mutex
	ctx context.Context
}

// Set replaces the context.
func (c *Current) Set(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ctx = ctx
}

// Context returns the context.
func (c *Current) Context() context.Context {
	if c == nil {
		return context.Background()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx == nil {
		return context.Background()
	}
	return c.ctx
}
