package lock

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/barge/barge/pgerr"
)

func TestReleaseSinceAMark(t *testing.T) {
	f, x, y, _ := setup(t)
	f.take(x, c, Exclusive)
	f.take(x, a, AccessShare)
	mark := x.Mark()
	x.Release(c, Exclusive)
	f.take(x, a, AccessShare)
	f.take(x, a, AccessExclusive)
	f.take(x, b, Share)
	x.ReleaseSince(mark)
	if y.TryAcquire(a, AccessExclusive) || !y.TryAcquire(a, Exclusive) || !y.TryAcquire(b, AccessExclusive) {
		t.Error("the locks are not those of the mark")
	}
}

func TestKeptAndPinnedLocksOutliveTheTransaction(t *testing.T) {
	f, x, y, _ := setup(t)
	f.take(x, a, Share)
	f.take(x, b, Share)
	f.take(x, c, Exclusive)
	if ok, err := x.Pin(t.Context(), c, Share, false); !ok || err != nil {
		t.Fatal(ok, err)
	}
	x.ReleaseAll(a)
	if y.TryAcquire(a, Exclusive) || !y.TryAcquire(b, Exclusive) || y.TryAcquire(c, Exclusive) || !y.TryAcquire(c, Share) {
		t.Error("the wrong locks are left")
	}
	x.ReleaseAll()
	x.UnpinAll()
	if y.ReleaseAll(); len(f.entries) != 0 {
		t.Errorf("%d entries are left", len(f.entries))
	}
}

func start(wait func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- wait() }()
	synctest.Wait()
	return done
}

func TestWaitForJoinsCyclesUntilItIsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, x, y, _ := setup(t)
		f.take(x, a, Exclusive)
		event := make(chan struct{})
		waited := start(func() error { return x.WaitFor(t.Context(), event, y) })
		if !y.Blocking() || x.Blocking() {
			t.Error("the wrong owner is in the way")
		}
		f.ends(start(func() error { return y.WaitFor(t.Context(), nil, x) }), pgerr.DeadlockDetected)
		close(event)
		y.SetTimeout(time.Second)
		if _, err := y.Acquire(t.Context(), a, Share); pgerr.CodeOf(err) != pgerr.LockNotAvailable {
			t.Errorf("got %v", err)
		}
		f.ends(waited, "")
	})
}

func TestWaitForHoldersIgnoresLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, x, y, z := setup(t)
		f.take(y, a, RowExclusive)
		waited := start(func() error { return x.WaitForHolders(t.Context(), a, Share) })
		if f.take(z, a, RowExclusive); len(waited) > 0 {
			t.Fatal("it did not wait")
		}
		y.ReleaseAll()
		f.ends(waited, "")
	})
}
