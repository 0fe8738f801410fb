package engine

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
)

func TestAutovacuumGivesWayToAWaiter(t *testing.T) {
	e, err := Open(Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	const table = 20000
	background, user := e.Connect().Begin(), e.Connect().Begin()
	defer user.Abort()
	if !background.TryLock(table, lock.ShareUpdateExclusive) {
		t.Fatal("the table is locked")
	}
	ctx, stop := untilWaitedFor(t.Context(), background.conn.locks, 0)
	defer stop()
	if !user.TryLock(table, lock.RowExclusive) || ctx.Err() != nil {
		t.Fatal("a writer and a vacuum are in each other's way")
	}
	go func() {
		<-ctx.Done()
		background.Abort()
	}()
	if _, err := user.schema.Lock(t.Context(), table, lock.AccessExclusive); err != nil {
		t.Fatal(err)
	}
}

func TestEachTableHasItsOwnPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const large, small, locked = 1, 2, 3
		var p pace
		p.attempted(large, 10*time.Second, false)
		p.attempted(small, time.Millisecond, false)
		time.Sleep(3 * time.Second)
		if !p.resting(large) || p.resting(small) {
			t.Errorf("large rests: %v, small rests: %v", p.resting(large), p.resting(small))
		}
		for i, want := range []time.Duration{0, 0, insistence, 0, 0, insistence} {
			p.forget(func(id catalog.OID) bool { return id == locked })
			if got := p.patience(locked); got != want {
				t.Errorf("attempt %d has a patience of %v, want %v", i+1, got, want)
			}
			p.attempted(locked, 0, true)
		}
		time.Sleep(maxRest)
		if p.forget(func(catalog.OID) bool { return false }); len(p.tables) != 0 {
			t.Errorf("still known: %v", p.tables)
		}
	})
}

func TestAutovacuumInsistsForALimitedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, err := Open(Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		const table = 20000
		background, first, second := e.Connect().Begin(), e.Connect().Begin(), e.Connect().Begin()
		defer second.Abort()
		if !first.TryLock(table, lock.AccessExclusive) || background.lockWithin(t.Context(), table, insistence) {
			t.Fatal("got a lock that another holds")
		}
		time.AfterFunc(insistence/2, first.Abort)
		if !background.lockWithin(t.Context(), table, insistence) {
			t.Fatal("missed a lock that came free in time")
		}
		ctx, stop := untilWaitedFor(t.Context(), background.conn.locks, insistence)
		defer stop()
		context.AfterFunc(ctx, background.Abort)
		time.Sleep(2 * insistence)
		began := time.Now()
		if _, err := second.schema.Lock(t.Context(), table, lock.AccessExclusive); err != nil {
			t.Fatal(err)
		}
		if waited := time.Since(began); (waited - insistence).Abs() > 2*waiterPoll {
			t.Errorf("waited %v by the test's clock, want %v", waited, insistence)
		}
	})
}
