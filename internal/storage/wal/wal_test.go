package wal

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

const firstFile = "0000000000000000"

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

func options(fsys vfs.FS) Options {
	return Options{FS: fsys, Dir: ".", Fuse: new(vfs.Fuse), Salt: 7, FileBytes: 4096}
}

func create(t *testing.T, fsys vfs.FS) *Log {
	ok(t, Create(fsys, "."))
	return must(Open(options(fsys), 0))
}

// record makes a body that takes one sector, with its header.
func record(c byte) []byte { return bytes.Repeat([]byte{c}, 512-headerSize-1) }

func reopen(t *testing.T, fsys vfs.FS, from LSN) (*Log, string) {
	t.Helper()
	l, err := Open(options(fsys), from)
	ok(t, err)
	var got []byte
	ok(t, l.Replay(from, func(_ LSN, body []byte) error {
		got = append(got, body[0])
		return nil
	}))
	return l, string(got)
}

func appendAll(t *testing.T, l *Log, records string) {
	for _, c := range []byte(records) {
		must(l.Append(record(c)))
	}
	ok(t, l.Sync(l.End()))
}

func TestCrashKeepsAPrefix(t *testing.T) {
	const all = "abcdefghijklmnopqrstuvwxyz0"
	for cut := range 40 {
		sim := vfs.NewSim(uint64(cut))
		l, acked := create(t, sim), 0
		sim.CutAfter(sim.Ops() + cut)
		for i, c := range []byte(all) {
			if end, err := l.Append(record(c)); err == nil && i%3 == 2 && l.Sync(end) == nil {
				acked = i + 1
			}
		}
		for range 20 {
			if _, got := reopen(t, sim.Crash(), 0); !strings.HasPrefix(all, got) || len(got) < acked {
				t.Fatalf("cut %d: got %q after %d were synced", cut, got, acked)
			}
		}
	}
}

func TestStaleRecordsStayDead(t *testing.T) {
	sim := vfs.NewSim(1)
	l := create(t, sim)
	appendAll(t, l, "a")
	appendAll(t, l, "bcd")
	f := must(sim.Open(firstFile))
	must(f.WriteAt(make([]byte, 512), 512)) // b did not reach the disk, but c and d did
	ok(t, f.Sync())
	sim = sim.Crash()
	l, got := reopen(t, sim, 0)
	appendAll(t, l, "x")
	for range 30 {
		if _, again := reopen(t, sim.Crash(), 0); got != "a" || again != "ax" {
			t.Fatalf("got %q, then %q", got, again)
		}
	}
}

func TestDamageIsNotATornTail(t *testing.T) {
	for _, later := range [][]string{nil, {"c"}, {"cdefgh", "i"}} {
		for off := int64(0); off < 1024; off += 7 {
			if off%512 == 511 {
				continue // the trailer holds nothing
			}
			fsys := vfs.NewMem()
			l := create(t, fsys)
			for _, records := range slices.Concat([]string{"ab"}, later) {
				appendAll(t, l, records)
			}
			damaged := must(vfs.ReadFile(fsys, firstFile))
			damaged[off] ^= 4
			must(must(fsys.Open(firstFile)).WriteAt(damaged, 0))
			if _, err := Open(options(fsys), 0); pgerr.CodeOf(err) != pgerr.DataCorrupted {
				t.Fatalf("damage at %d: %v", off, err)
			}
			if !bytes.Equal(must(vfs.ReadFile(fsys, firstFile)), damaged) {
				t.Fatal("the damaged log was changed")
			}
		}
	}
}

func TestAttestedTail(t *testing.T) {
	for _, attested := range []bool{false, true} {
		fsys := vfs.NewMem()
		l := create(t, fsys)
		appendAll(t, l, "a")
		l.Attest()
		if appendAll(t, l, "bc"); attested {
			l.Attest()
		}
		ok(t, l.Check(0))
		if _, got := reopen(t, vfs.NewOverlay(fsys, vfs.NewMem(), "."), 0); got != "abc" {
			t.Fatalf("got %q", got)
		}
		must(must(fsys.Open(firstFile)).WriteAt(make([]byte, 512), 1024))
		if err := l.Check(0); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Fatalf("checking a log that has lost a sector: %v", err)
		}
		if _, err := Open(options(fsys), 0); (pgerr.CodeOf(err) == pgerr.DataCorrupted) != attested {
			t.Fatalf("opening a log that has lost its last sector, attested %v: %v", attested, err)
		}
	}
}

func TestTrim(t *testing.T) {
	fsys := vfs.NewMem()
	l := create(t, fsys)
	for _, records := range []string{"abcdefgh", "ijklmnop", "q"} {
		appendAll(t, l, records)
	}
	ok(t, l.Trim(15*512), l.Close())
	if _, got := reopen(t, fsys, 15*512); got != "pq" {
		t.Fatalf("got %q", got)
	}
	if _, err := Open(options(fsys), 0); pgerr.CodeOf(err) != pgerr.DataCorrupted {
		t.Fatalf("opening from a trimmed position: %v", err)
	}
}

func TestCommitsShareASync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := vfs.NewSim(1)
		l := create(t, sim)
		var syncs atomic.Int32
		release := make(chan struct{})
		sim.Intercept(func(op vfs.Op) error {
			if op.Kind == vfs.OpSync {
				syncs.Add(1)
				<-release
			}
			return nil
		})
		var wg sync.WaitGroup
		errs := make([]error, 50)
		for i := range errs {
			wg.Go(func() { errs[i] = l.AppendSync([]byte{'c'}) })
			synctest.Wait()
		}
		close(release)
		wg.Wait()
		ok(t, errs...)
		if _, got := reopen(t, sim.Crash(), 0); len(got) != 50 || syncs.Load() != 2 {
			t.Fatalf("%d records took %d syncs", len(got), syncs.Load())
		}
	})
}

func TestChecksumWord(t *testing.T) {
	if got, want := ChecksumWord(9, 0x0807060504030201), Checksum(9, []byte{1, 2, 3, 4, 5, 6, 7, 8}); got != want {
		t.Fatalf("got %x, want %x", got, want)
	}
}
