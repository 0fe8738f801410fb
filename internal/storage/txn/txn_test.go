package txn

import (
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

func newID(t *testing.T, x *Txn) tableam.WriteID {
	t.Helper()
	id, err := x.NewID()
	expect(t, "NewID succeeds", err == nil)
	return id
}

func expect(t *testing.T, what string, holds bool) {
	t.Helper()
	if !holds {
		t.Fatalf("expected: %s", what)
	}
}

func commitMany(t *testing.T, table *Table) {
	for range 10 * minSweep {
		x := table.Begin()
		newID(t, x)
		expect(t, "Commit succeeds", x.Commit(false, 0) == nil)
	}
}

func TestOwnWritesAndSavepoints(t *testing.T) {
	table := NewTable(nil, State{})
	x, other := table.Begin(), table.Begin()
	first, foreign := newID(t, x), newID(t, other)
	second := newID(t, x)
	early := x.Snapshot()
	third, fourth := newID(t, x), newID(t, x)
	expect(t, "a snapshot sees own earlier writes only", early.Sees(first) && early.Sees(second) && !early.Sees(third) && !early.Sees(foreign))
	expect(t, "the fixed ids", early.Sees(tableam.FrozenID) && !early.Sees(tableam.NoID) && table.SeenByAll(tableam.FrozenID) && !table.SeenByAll(tableam.NoID))
	x.AbortFrom(second)
	fifth := newID(t, x)
	expect(t, "aborted writes vanish", !early.Sees(second) && !x.Owns(third) && table.Status(fourth) == tableam.Aborted)
	expect(t, "the rest go on", x.Owns(first) && x.Owns(fifth) && !x.Owns(foreign) && table.Status(foreign) == tableam.Running)
	expect(t, "Commit succeeds", x.Commit(false, 0) == nil)
	x.Abort()
	late := table.Snapshot()
	expect(t, "the survivors are committed", late.Sees(first) && late.Sees(fifth) && !late.Sees(second) && !late.Sees(fourth))
	expect(t, "a snapshot stays fixed after its commit", early.Sees(first) && !early.Sees(fifth))
	_, err := x.NewID()
	expect(t, "an ended transaction refuses work", err != nil && x.Commit(false, 0) != nil)
}

func TestOldSnapshotHoldsBackSeenByAll(t *testing.T) {
	table := NewTable(nil, State{})
	x, loser := table.Begin(), table.Begin()
	id, lost := newID(t, x), newID(t, loser)
	old, twin := table.Snapshot(), table.Snapshot()
	expect(t, "a running write is not seen by all", !table.SeenByAll(id))
	expect(t, "Commit succeeds", x.Commit(false, 0) == nil)
	loser.Abort()
	newer := table.Snapshot()
	twin.Release()
	twin.Release()
	commitMany(t, table)
	expect(t, "the old snapshot is remembered", !old.Sees(id) && newer.Sees(id) && !table.SeenByAll(id))
	old.Release()
	expect(t, "the newer one does not hold it back", table.SeenByAll(id) && !table.SeenByAll(lost))
	newer.Release()
	commitMany(t, table)
	expect(t, "the table shrinks", len(table.blocks) <= minSweep && len(table.aborted) == 0 && len(*table.settledAborts.Load()) == 1)
	expect(t, "outcomes outlive their entries", table.Snapshot().Sees(id) && table.Status(lost) == tableam.Aborted)
}

// A commit whose record is waiting for its sync is invisible, yet a checkpoint
// must count it, because recovery may start beyond the record.
func TestCommitAwaitingItsSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := vfs.NewSim(1)
		expect(t, "the log is created", wal.Create(sim, ".") == nil)
		log, err := wal.Open(wal.Options{FS: sim, Dir: ".", Fuse: new(vfs.Fuse), FileBytes: 4096}, 0)
		expect(t, "the log opens", err == nil)
		table := NewTable(log, State{})
		x := table.Begin()
		id, running := newID(t, x), newID(t, table.Begin())
		release, done := make(chan struct{}), make(chan error, 1)
		defer func() { close(release); expect(t, "Commit succeeds", <-done == nil) }()
		sim.Intercept(func(vfs.Op) error { <-release; return nil })
		go func() { done <- x.Commit(true, 0) }()
		synctest.Wait()
		expect(t, "it is not visible", !table.Snapshot().Sees(id))
		recovered := NewTable(nil, table.State())
		expect(t, "the checkpoint counts it", recovered.Status(id) == tableam.Committed && recovered.Status(running) == tableam.Aborted)
	})
}
