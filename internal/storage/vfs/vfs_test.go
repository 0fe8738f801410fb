package vfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestFileSystemsAgree(t *testing.T) {
	for name, fsys := range map[string]FS{"os": OS(), "mem": NewMem(), "sim": NewSim(1)} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "x", "y")
			a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
			ok(t, MkdirAll(fsys, dir), MkdirAll(fsys, dir))
			if _, err := fsys.Open(a); !errors.Is(err, fs.ErrNotExist) || pgerr.CodeOf(err) != pgerr.IOError {
				t.Fatalf("opening a missing file: %v", err)
			}
			f := must(fsys.Create(a))
			must(f.WriteAt([]byte("across"), chunkSize-3))
			ok(t, f.Truncate(chunkSize+1))
			must(f.WriteAt([]byte("far"), 3*chunkSize))
			f.StartWriteback(0, chunkSize)
			if n, err := f.ReadAt(make([]byte, 9), 3*chunkSize+1); n != 2 || !errors.Is(err, io.EOF) {
				t.Fatalf("reading over the end: %d, %v", n, err)
			}
			ok(t, f.Sync(), f.Close(), must(fsys.Create(a)).Close(), fsys.Rename(a, b), fsys.SyncDir(dir))
			want := make([]byte, 3*chunkSize+3)
			copy(want[chunkSize-3:], "acro")
			copy(want[3*chunkSize:], "far")
			if !bytes.Equal(must(ReadFile(fsys, b)), want) {
				t.Fatal("contents differ")
			}
			lock := must(fsys.Lock(a))
			if _, err := fsys.Lock(a); !errors.Is(err, ErrLocked) {
				t.Fatalf("second lock: %v", err)
			}
			ok(t, lock.Close(), must(fsys.Lock(a)).Close(), fsys.Remove(b))
			if names := must(fsys.List(dir)); !slices.Equal(names, []string{"a"}) {
				t.Fatalf("names: %v", names)
			}
		})
	}
}

func TestCrashOutcomes(t *testing.T) {
	sectors := func(s string) (b []byte) {
		for _, c := range []byte(s) {
			b = append(b, bytes.Repeat([]byte{c}, sectorSize)...)
		}
		return b
	}
	sim := NewSim(1)
	f := must(sim.Create("old"))
	must(f.WriteAt(sectors("aaa"), 0))
	ok(t, f.Sync(), sim.SyncDir("."))
	must(f.WriteAt(sectors("bb"), sectorSize))
	ok(t, sim.Rename("old", "renamed"), must(sim.Create("unlisted")).Sync())
	sim = sim.Restart()
	if !bytes.Equal(must(ReadFile(sim, "renamed")), sectors("abb")) {
		t.Fatal("a restart lost a write")
	}
	contents, listings := map[string]bool{}, map[string]bool{}
	for range 300 {
		next := sim.Crash()
		names := must(next.List("."))
		listings[strings.Join(names, " ")] = true
		contents[string(must(ReadFile(next, names[0])))] = true
	}
	for i, listing := range []string{"old", "renamed", "old unlisted", "renamed unlisted"} {
		if content := []string{"aaa", "aab", "aba", "abb"}[i]; !listings[listing] || !contents[string(sectors(content))] {
			t.Errorf("never saw %q, or never %q", listing, content)
		}
	}
	if len(contents) != 4 || len(listings) != 4 {
		t.Errorf("%d contents, and listings %v", len(contents), listings)
	}
}

func TestCutAfter(t *testing.T) {
	sim := NewSim(1)
	sim.CutAfter(2)
	f := must(sim.Create("f"))
	must(f.WriteAt([]byte{1}, 0))
	must(f.ReadAt(make([]byte, 1), 0))
	syncErr := f.Sync()
	_, readErr := f.ReadAt(make([]byte, 1), 0)
	if pgerr.CodeOf(syncErr) != pgerr.IOError || readErr == nil || sim.Ops() != 2 {
		t.Fatalf("after %d operations: %v, %v", sim.Ops(), syncErr, readErr)
	}
}

func TestMkdirAllAfterAKilledAttempt(t *testing.T) {
	for cut := range 6 {
		sim := NewSim(1)
		sim.CutAfter(cut)
		if MkdirAll(sim, "/a/b/c") == nil {
			t.Fatalf("finished in %d operations", cut)
		}
		sim = sim.Restart()
		ok(t, MkdirAll(sim, "/a/b/c"))
		for range 20 {
			_, err := sim.Crash().List("/a/b/c")
			ok(t, err)
		}
	}
}
