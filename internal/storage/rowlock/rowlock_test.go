package rowlock

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

type fixture struct {
	Table
	manager lock.Manager
	owners  uint64
	aborted tableam.WriteID
}

func newFixture() *fixture {
	f := new(fixture)
	f.Status = func(id tableam.WriteID) tableam.Status {
		if id == f.aborted {
			return tableam.Aborted
		}
		return tableam.Running
	}
	return f
}

func (f *fixture) owner() *Owner {
	f.owners++
	return &Owner{Locks: f.manager.NewOwner(1, f.owners)}
}

func (f *fixture) try(o *Owner, mode Mode, ids ...tableam.RowID) int {
	n, _ := f.TryLock(o, Request{Mode: mode, Epoch: f.Epoch()}, ids)
	return n
}

// lock waits for the version that latest gives each time.
func (f *fixture) lock(ctx context.Context, o *Owner, mode Mode, latest func() tableam.RowID) error {
	for {
		epoch, id := f.Epoch(), latest()
		n, obstacle := f.TryLock(o, Request{Mode: mode, Epoch: epoch}, []tableam.RowID{id})
		var err error
		if obstacle.Exists() {
			err = f.Wait(ctx, o, obstacle)
		}
		if n == 1 || err != nil {
			f.Leave(o, id)
			return err
		}
	}
}

func version(id tableam.RowID) func() tableam.RowID { return func() tableam.RowID { return id } }

func (f *fixture) awaitWaiters(n int) {
	for f.manager.Waiters() != n {
		runtime.Gosched()
	}
}

func (f *fixture) expectEmpty(t *testing.T) {
	t.Helper()
	if len(f.spans)+len(f.lines)+f.keyShares != 0 {
		t.Errorf("%d spans, %d lines and %d key shares are left", len(f.spans), len(f.lines), f.keyShares)
	}
}

func TestConflicts(t *testing.T) {
	against := map[Mode][]Mode{
		KeyShare: {Update}, Share: {NoKeyUpdate, Update},
		NoKeyUpdate: {Share, NoKeyUpdate, Update}, Update: {KeyShare, Share, NoKeyUpdate, Update},
	}
	for held, blocked := range against {
		for wanted := range against {
			f := newFixture()
			a, b := f.owner(), f.owner()
			f.try(a, held, 600)
			want := 4
			if slices.Contains(blocked, wanted) {
				want = 2
			}
			if got := f.try(b, wanted, 88, 601, 600, 2); got != want {
				t.Errorf("mode %d against %d locked %d rows, want %d", wanted, held, got, want)
			}
			a.ReleaseSince(Mark{})
			b.ReleaseSince(Mark{})
			f.expectEmpty(t)
		}
	}
}

func TestAPassedEpochLocksNothing(t *testing.T) {
	f := newFixture()
	a, b := f.owner(), f.owner()
	f.try(a, Update, 1)
	r := Request{Mode: Update, Epoch: f.Epoch()}
	a.ReleaseSince(Mark{})
	if n, obstacle := f.TryLock(b, r, []tableam.RowID{1}); n != 0 || obstacle.Exists() {
		t.Errorf("locked %d rows, with obstacle %v", n, obstacle)
	}
}

func TestRollbackKeepsTheWeakerLock(t *testing.T) {
	f := newFixture()
	a, b := f.owner(), f.owner()
	f.try(a, KeyShare, 1)
	mark := a.Mark()
	for range 2 {
		f.try(a, Update, 1, 2)
		done := make(chan error)
		go func() { done <- f.lock(t.Context(), b, NoKeyUpdate, version(1)) }()
		f.awaitWaiters(1)
		a.ReleaseSince(mark)
		if err := <-done; err != nil {
			t.Fatal(err)
		}
		if n := f.try(b, Update, 2, 1); n != 1 {
			t.Errorf("locked %d rows, want 1", n)
		}
		b.ReleaseSince(Mark{})
	}
}

func TestKeyShareIsInheritedUnlessTheUpdateAborts(t *testing.T) {
	f := newFixture()
	sharer, updater, deleter := f.owner(), f.owner(), f.owner()
	f.try(sharer, KeyShare, 1)
	f.try(updater, NoKeyUpdate, 1, 2)
	f.Inherit(updater, 77, []tableam.RowID{1, 2}, []tableam.Outcome{{Successor: 9001}, {Successor: 9002}})
	updater.ReleaseSince(Mark{})
	if n := f.try(deleter, Update, 9002, 9001); n != 1 {
		t.Errorf("locked %d successors, want 1", n)
	}
	if f.aborted = 77; f.try(deleter, Update, 9001) != 1 {
		t.Error("a row that has taken the id of an aborted version is locked")
	}
	sharer.ReleaseSince(Mark{})
	deleter.ReleaseSince(Mark{})
	f.expectEmpty(t)
}

func TestWaitersFollowARowInOrder(t *testing.T) {
	f := newFixture()
	var (
		mu     sync.Mutex
		at     = tableam.RowID(1)
		served []int
		wg     sync.WaitGroup
	)
	latest := func() tableam.RowID {
		mu.Lock()
		defer mu.Unlock()
		return at
	}
	update := func(o *Owner, who int) {
		mu.Lock()
		at, served = at+1, append(served, who)
		mu.Unlock()
		o.ReleaseSince(Mark{})
	}
	first := f.owner()
	f.try(first, NoKeyUpdate, 1)
	impatient, giveUp := context.WithCancel(t.Context())
	gone := make(chan error)
	for who := 1; who <= 5; who++ {
		o := f.owner()
		wg.Go(func() {
			if who == 3 {
				gone <- f.lock(impatient, o, NoKeyUpdate, latest)
			} else if f.lock(t.Context(), o, NoKeyUpdate, latest) == nil {
				update(o, who)
			}
		})
		f.awaitWaiters(who)
	}
	if giveUp(); <-gone == nil {
		t.Error("a cancelled wait got the lock")
	}
	f.awaitWaiters(4)
	update(first, 0)
	wg.Wait()
	if !slices.Equal(served, []int{0, 1, 2, 4, 5}) {
		t.Errorf("served in the order %v", served)
	}
	f.expectEmpty(t)
}

func TestDeadlockThroughALine(t *testing.T) {
	f := newFixture()
	a, b, c := f.owner(), f.owner(), f.owner()
	f.try(a, Update, 1)
	f.try(c, Update, 2)
	var wg sync.WaitGroup
	for i, o := range []*Owner{b, c} {
		wg.Go(func() {
			if err := f.lock(t.Context(), o, Update, version(1)); err != nil {
				t.Error(err)
			}
			o.ReleaseSince(Mark{})
		})
		f.awaitWaiters(i + 1)
	}
	if err := f.lock(t.Context(), a, Update, version(2)); pgerr.CodeOf(err) != pgerr.DeadlockDetected {
		t.Errorf("got %v", err)
	}
	a.ReleaseSince(Mark{})
	wg.Wait()
	f.expectEmpty(t)
}
