package vfs

import (
	"errors"
	"syscall"
	"testing"

	"github.com/barge/barge/pgerr"
)

func TestCapacity(t *testing.T) {
	sim := NewSim(1)
	sim.SetCapacity(3 * sectorSize)
	f := must(sim.Create("f"))
	must(f.WriteAt(make([]byte, sectorSize), 9*sectorSize))
	if n, err := f.WriteAt(make([]byte, 3*sectorSize), 0); n != 2*sectorSize || pgerr.CodeOf(err) != pgerr.DiskFull {
		t.Fatalf("filling a hole: %d, %v", n, err)
	}
	if _, err := sim.Create("g"); pgerr.CodeOf(err) != pgerr.DiskFull {
		t.Fatalf("creating on a full disk: %v", err)
	}
	must(f.WriteAt(make([]byte, 2*sectorSize), 0))
	ok(t, f.Truncate(sectorSize+1), sim.Remove("f"))
	whileOpen := sim.Used()
	ok(t, f.Close())
	if whileOpen != 2*sectorSize || sim.Used() != 0 {
		t.Fatalf("a removed file takes %d bytes while open, and then %d", whileOpen, sim.Used())
	}
}

func TestFailedSyncLosesWrites(t *testing.T) {
	lost := false
	for seed := range uint64(20) {
		sim := NewSim(seed)
		f := must(sim.Create("f"))
		must(f.WriteAt([]byte("data"), 0))
		sim.Intercept(func(Op) error { return syscall.EIO })
		failure := f.Sync()
		sim.Intercept(nil)
		ok(t, f.Sync(), sim.SyncDir("."))
		if shown := string(must(ReadFile(sim, "f"))); failure == nil || shown != "data" {
			t.Fatalf("after %v the cache shows %q", failure, shown)
		}
		lost = lost || string(must(ReadFile(sim.Crash(), "f"))) != "data"
	}
	if !lost {
		t.Fatal("the second sync always stored the data")
	}
}

func TestFaultsOnEveryOperation(t *testing.T) {
	sim := NewSim(1)
	f := must(sim.Create("f"))
	sim.InterceptAll(func(Op) error { return &ShortWrite{Bytes: 1, Err: syscall.EIO} })
	n, writeErr := f.WriteAt([]byte("data"), 0)
	_, readErr := f.ReadAt(make([]byte, 1), 0)
	_, sizeErr := f.Size()
	_, openErr := sim.Open("f")
	_, listErr := sim.List(".")
	for i, err := range []error{writeErr, readErr, sizeErr, openErr, listErr, f.Close()} {
		if !errors.Is(err, syscall.EIO) || pgerr.CodeOf(err) != pgerr.IOError {
			t.Errorf("operation %d: %v", i, err)
		}
	}
	if n != 1 || sim.OpenFiles() != 0 {
		t.Errorf("%d bytes written, %d files open", n, sim.OpenFiles())
	}
}
