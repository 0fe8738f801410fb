package lock

import (
	"context"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/pgerr"
)

var a, b, c = Tag{ID: 1}, Tag{ID: 2}, Tag{Kind: Advisory, ID: 1}

type fixture struct {
	*testing.T
	*Manager
}

func setup(t *testing.T) (f fixture, x, y, z *Owner) {
	f = fixture{t, new(Manager)}
	return f, f.NewOwner(1, 1), f.NewOwner(1, 2), f.NewOwner(1, 3)
}

// try reports whether a lock is granted without waiting.
func try(o *Owner, tag Tag, mode Mode) bool {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err := o.Acquire(ctx, tag, mode)
	return err == nil
}

func (f fixture) take(o *Owner, tag Tag, mode Mode) {
	f.Helper()
	if !try(o, tag, mode) {
		f.Fatalf("owner %d was refused %v on %v", o.id, mode, tag)
	}
}

func (f fixture) isWaiting(o *Owner) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return o.waiting != nil
}

// queue returns once the request is waiting.
func (f fixture) queue(ctx context.Context, o *Owner, tag Tag, mode Mode) <-chan error {
	f.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := o.Acquire(ctx, tag, mode)
		done <- err
	}()
	for !f.isWaiting(o) {
		if len(done) > 0 {
			f.Fatalf("owner %d did not wait for %v: %v", o.id, mode, <-done)
		}
		runtime.Gosched()
	}
	return done
}

func (f fixture) ends(done <-chan error, want pgerr.Code) {
	f.Helper()
	if err := <-done; pgerr.CodeOf(err) != want {
		f.Fatalf("got %v, want code %q", err, want)
	}
}

func TestConflictTable(t *testing.T) {
	table := []string{
		".......X",
		"......XX",
		"....XXXX",
		"...XXXXX",
		"..XX.XXX",
		"..XXXXXX",
		".XXXXXXX",
		"XXXXXXXX",
	}
	f, x, y, _ := setup(t)
	for held := AccessShare; held <= AccessExclusive; held++ {
		for wanted := AccessShare; wanted <= AccessExclusive; wanted++ {
			f.take(x, a, held)
			if granted := try(y, a, wanted); granted != (table[held-1][wanted-1] == '.') {
				t.Errorf("%v against %v: granted = %v", wanted, held, granted)
			}
			y.ReleaseAll()
			f.take(x, a, wanted)
			x.ReleaseAll()
		}
	}
	if len(f.entries) != 0 {
		t.Errorf("%d entries are left", len(f.entries))
	}
}

func TestReadersDoNotStarveAWriter(t *testing.T) {
	f, x, y, z := setup(t)
	f.take(x, a, AccessShare)
	writer := f.queue(t.Context(), y, a, AccessExclusive)
	reader := f.queue(t.Context(), z, a, AccessShare)
	x.ReleaseAll()
	f.ends(writer, "")
	if !f.isWaiting(z) {
		t.Fatal("the later reader did not wait for the writer")
	}
	y.ReleaseAll()
	f.ends(reader, "")
}

func TestHolderPassesTheQueue(t *testing.T) {
	f, x, y, _ := setup(t)
	f.take(x, a, AccessShare)
	writer := f.queue(t.Context(), y, a, AccessExclusive)
	f.take(x, a, RowExclusive)
	f.take(x, a, AccessExclusive)
	x.ReleaseAll()
	f.ends(writer, "")
}

func TestCancelUnblocksThoseBehind(t *testing.T) {
	f, x, y, z := setup(t)
	f.take(x, a, AccessShare)
	ctx, cancel := context.WithCancel(t.Context())
	writer := f.queue(ctx, y, a, AccessExclusive)
	reader := f.queue(t.Context(), z, a, AccessShare)
	cancel()
	f.ends(writer, pgerr.QueryCanceled)
	f.ends(reader, "")
}

func TestReleaseKeepsOtherModes(t *testing.T) {
	f, x, y, _ := setup(t)
	f.take(x, a, AccessShare)
	f.take(x, a, AccessExclusive)
	reader := f.queue(t.Context(), y, a, AccessShare)
	x.Release(a, AccessExclusive)
	f.ends(reader, "")
	if try(y, a, AccessExclusive) {
		t.Error("the weaker mode was released too")
	}
}

func TestUpgradeDeadlock(t *testing.T) {
	f, x, y, _ := setup(t)
	f.take(x, a, AccessShare)
	f.take(y, a, AccessShare)
	first := f.queue(t.Context(), x, a, AccessExclusive)
	if _, err := y.Acquire(t.Context(), a, AccessExclusive); pgerr.CodeOf(err) != pgerr.DeadlockDetected {
		t.Fatalf("got %v", err)
	}
	y.ReleaseAll()
	f.ends(first, "")
}

func TestDeadlockOfThree(t *testing.T) {
	f, x, y, z := setup(t)
	f.take(x, a, Exclusive)
	f.take(y, b, Exclusive)
	f.take(z, c, Exclusive)
	first := f.queue(t.Context(), x, b, Share)
	second := f.queue(t.Context(), y, c, Share)
	_, err := z.Acquire(t.Context(), a, Share)
	want := strings.Join([]string{
		"Process 3 waits for ShareLock on object 1; blocked by process 1.",
		"Process 1 waits for ShareLock on object 2; blocked by process 2.",
		"Process 2 waits for ShareLock on advisory lock 1; blocked by process 3.",
	}, "\n")
	if pgerr.CodeOf(err) != pgerr.DeadlockDetected || pgerr.From(err).Detail != want {
		t.Fatalf("got %#v", err)
	}
	z.ReleaseAll()
	f.ends(second, "")
	y.ReleaseAll()
	f.ends(first, "")
}

func TestCycleThroughAQueueIsNoDeadlock(t *testing.T) {
	f, x, y, z := setup(t)
	f.take(x, a, AccessShare)
	f.take(z, b, AccessExclusive)
	writer := f.queue(t.Context(), y, a, AccessExclusive)
	behind := f.queue(t.Context(), z, a, AccessShare)
	closing := f.queue(t.Context(), x, b, AccessShare)
	f.ends(behind, "")
	z.ReleaseAll()
	f.ends(closing, "")
	x.ReleaseAll()
	f.ends(writer, "")
}

// Random orders of locking must exclude what conflicts, and never hang.
func TestRandomLocking(t *testing.T) {
	seed := rand.Uint64()
	t.Log("seed", seed)
	var (
		m       Manager
		wg      sync.WaitGroup
		writers [4]atomic.Int32
	)
	for id := range uint64(6) {
		wg.Go(func() {
			o, r := m.NewOwner(1, id), rand.New(rand.NewPCG(seed, id))
			for range 1000 {
				var mine []int
				for range 3 {
					n, mode := r.IntN(len(writers)), Mode(1+r.IntN(8))
					fresh, err := o.Acquire(t.Context(), Tag{ID: uint64(n)}, mode)
					if err != nil {
						break
					}
					if fresh && mode == Exclusive {
						if mine = append(mine, n); writers[n].Add(1) != 1 {
							t.Error("two owners hold one exclusive lock")
						}
					}
					runtime.Gosched()
				}
				for _, n := range mine {
					writers[n].Add(-1)
				}
				o.ReleaseAll()
			}
		})
	}
	wg.Wait()
	if len(m.entries) != 0 || m.Waiters() != 0 {
		t.Errorf("%d entries and %d waiters are left", len(m.entries), m.Waiters())
	}
}

func TestUncontendedLockAllocatesNothing(t *testing.T) {
	_, x, _, _ := setup(t)
	ctx := t.Context()
	allocs := testing.AllocsPerRun(100, func() {
		if _, err := x.Acquire(ctx, a, RowExclusive); err != nil {
			t.Fatal(err)
		}
		x.ReleaseAll()
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
