package engine

import (
	"testing"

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
	ctx, stop := untilWaitedFor(t.Context(), background.conn.locks)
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
