package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func TestRealDirectory(t *testing.T) {
	o := Options{Dir: filepath.Join(t.TempDir(), "a", "b"), Meta: []byte("first"), Budget: mem.NewBudget(4 << 20)}
	s := openWith(t, o)
	if info := must(os.Stat(o.Dir)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("mode is %v", info.Mode())
	}
	_, err := Open(o)
	if wantCode(t, err, pgerr.ObjectInUse); !strings.Contains(err.Error(), o.Dir) {
		t.Errorf("%v does not name the directory", err)
	}
	id := must(s.NextID())
	commitPages(t, s.Generation(id, false), filled(1, 300))
	for no := range tableam.PageNo(300) {
		ok(t, s.Generation(id, false).Pages(0).View(no, func(*tableam.Page) error { return nil }))
	}
	if used := o.Budget.Used(); used != 1<<20 {
		t.Errorf("the cache takes %d bytes", used)
	}
	commitPages(t, s.Generation(2, true), filled(2, 300))
	doomed := s.Generation(must(s.NextID()), false)
	commitPages(t, doomed, filled(3, 300))
	ok(t, doomed.Drop())
	must(must(s.TempFile()).WriteAt([]byte("spill"), 0))
	ok(t, s.Close())
	files := slices.Concat(must(os.ReadDir(filepath.Join(o.Dir, tempDir))), must(os.ReadDir(filepath.Join(o.Dir, dataDir))))
	if len(files) != 1 || o.Budget.Used() != 0 {
		t.Errorf("Close left %v and %d bytes", files, o.Budget.Used())
	}

	o.Meta = []byte("second")
	s = openWith(t, o)
	wantPages(t, s.Generation(id, false).Pages(0), 0, filled(1, 300))
	if next := must(s.NextID()); id != FirstID || next != id+2 || string(s.Meta()) != "first" {
		t.Errorf("ids %d and %d, meta %q", id, next, s.Meta())
	}
}

func TestForeignDirectory(t *testing.T) {
	for name, want := range map[string]pgerr.Code{
		"notes.txt": pgerr.ObjectNotInPrerequisiteState, "data": pgerr.ObjectNotInPrerequisiteState, "lost+found": "",
	} {
		dir := t.TempDir()
		ok(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		s, err := Open(Options{Dir: dir})
		if wantCode(t, err, want); err == nil {
			ok(t, s.Close())
		} else if entries := must(os.ReadDir(dir)); len(entries) != 1 {
			t.Errorf("a refused directory holds %v", entries)
		}
	}
	_, err := Open(Options{})
	wantCode(t, err, pgerr.InvalidParameterValue)
}

func TestSyncCounts(t *testing.T) {
	sim := vfs.NewSim(1)
	o := tiny(sim)
	o.LogFileBytes, o.CacheBytes = 0, 0
	s := openWith(t, o)
	g := s.Generation(FirstID, false)
	commitPages(t, g, filled(1, 1)) // takes the lease
	ok(t, s.Checkpoint(t.Context()))
	var synced []string
	sim.Intercept(func(op vfs.Op) error {
		if op.Kind == vfs.OpSync || op.Kind == vfs.OpSyncDir {
			synced = append(synced, strings.TrimSuffix(filepath.ToSlash(op.Name)[len(testDir)+1:], "/0000000000000000"))
		}
		return nil
	})
	checkpoint := func() { ok(t, s.Checkpoint(t.Context())) }
	for _, c := range []struct {
		name, want string
		run        func()
	}{
		{"read-only", "", func() { x := s.Begin(); x.Snapshot().Release(); ok(t, x.Commit()) }},
		{"idle checkpoint", "", checkpoint},
		{"temporary", "", func() { commitPages(t, s.Generation(9, true), filled(1, bulk)) }},
		{"bulk", "data/16385.0 data log", func() { commitPages(t, s.Generation(FirstID+1, false), filled(1, bulk)) }},
		{"checkpoint after bulk", "checkpoint.0", checkpoint},
		{"small", "log", func() { commitPages(t, g, filled(1, 2)) }},
		{"checkpoint after small", "data/16384.0 checkpoint.1", checkpoint},
	} {
		synced = nil
		if c.run(); strings.Join(synced, " ") != c.want {
			t.Errorf("%s synced %q, want %q", c.name, synced, c.want)
		}
	}
}

func TestTemporaryDataIsGoneAfterARestart(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	g := s.Generation(9, true)
	commitPages(t, g, filled(1, 10))
	ok(t, increment(g, nil, 0, 1, 2, 3, 4, 5))
	must(s.TempFile())
	ok(t, s.RemoveOrphans(func(uint64) bool { return false }))
	ok(t, s.Checkpoint(t.Context()))
	if main, large := g.Size(); main != 10*tableam.PageSize || large != 0 || s.Generation(9, true) != g {
		t.Errorf("sizes are %d and %d", main, large)
	}
	sim = sim.Restart()
	if s = open(t, sim); s.Generation(9, true).Pages(0).Count() != 0 || len(must(sim.List(testDir+"/temp"))) != 0 {
		t.Error("temporary data survived")
	}
}

func TestDescriptorsAreBounded(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	x, w := begin(s)
	var refs []tableam.BlockRef
	for id := range uint64(2 * defaultOpenFiles) {
		refs = append(refs, must(s.Generation(id, false).Blocks().Append(w, [][]byte{bytes.Repeat([]byte{byte(id)}, 1000)}))...)
	}
	ok(t, errors.Join(x.Commit(), s.Checkpoint(t.Context())))
	if n := sim.OpenFiles(); n > defaultOpenFiles+2 { // with the log and the reserve
		t.Errorf("%d files are open", n)
	}
	s = open(t, sim.Crash())
	for id, ref := range refs {
		if b := must(s.Generation(uint64(id), false).Blocks().Read(ref, nil)); b[999] != byte(id) || cap(b) < len(b)+tableam.BlockSlack {
			t.Fatalf("block of generation %d is wrong", id)
		}
	}
}

func TestBlocksLargerThanARecord(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	blocks := [][]byte{{}, bytes.Repeat([]byte("large"), 500_000), {7}}
	x, w := begin(s)
	f := s.Generation(1, false).Blocks()
	refs := slices.Concat(must(f.Append(nil, blocks)), must(f.Append(w, blocks)))
	ok(t, x.Commit())
	f = open(t, sim.Crash()).Generation(1, false).Blocks()
	for i, ref := range refs {
		if !bytes.Equal(must(f.Read(ref, nil)), blocks[i%3]) {
			t.Errorf("block %d differs", i)
		}
	}
	if refs[3].Offset%4096 != 0 {
		t.Errorf("a direct write starts at %d", refs[3].Offset)
	}
}

func TestBackgroundCheckpointTrimsTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := tiny(vfs.NewMem())
		o.ManualCheckpoints, o.LogFileBytes, o.CheckpointBytes = false, 2<<10, 4<<10
		g := openWith(t, o).Generation(1, false)
		for range 100 {
			commitPages(t, g, filled(1, 2))
			synctest.Wait()
		}
		if names := must(o.FS.List(testDir + "/log")); len(names) > 4 {
			t.Errorf("log files: %v", names)
		}
	})
}

func TestWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openWith(t, Options{Volatile: true})
		holder, first := begin(s)
		second := must(holder.NewWrite(nil))
		_, w := begin(s)
		onFirst := async(func() error { return w.Wait(t.Context(), first.ID()) })
		onSecond := async(func() error { return w.Wait(t.Context(), second.ID()) })
		synctest.Wait()
		holder.AbortFrom(second.ID())
		ok(t, <-onSecond)
		if synctest.Wait(); len(onFirst) > 0 {
			t.Fatal("the wait for a running write has ended")
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		wantCode(t, w.Wait(cancelled, first.ID()), pgerr.QueryCanceled)
		routed := must(s.Begin().NewWrite(func(_ context.Context, other *Txn, _ <-chan struct{}) error {
			if other != holder {
				return nil
			}
			return pgerr.New(pgerr.DeadlockDetected, "deadlock detected")
		}))
		wantCode(t, routed.Wait(t.Context(), first.ID()), pgerr.DeadlockDetected)
		ok(t, errors.Join(holder.Commit(), <-onFirst))
	})
}

// TestFormats pins every file and every kind of record.
func TestFormats(t *testing.T) {
	fsys := vfs.NewMem()
	ok(t, open(t, fsys).Close())
	writeFile(t, fsys, FormatFile, format{salt: 0x01020304, meta: []byte("meta")}.encode())
	s := open(t, fsys)
	g, doomed := s.Generation(must(s.NextID()), false), s.Generation(must(s.NextID()), false)
	x, w := begin(s)
	must(g.Blocks().Append(w, [][]byte{[]byte("block")}))
	must(g.Pages(0).Append(w, make([]tableam.Page, 3)))
	must(g.Pages(0).Extend(1))
	must(doomed.Pages(0).Extend(1))
	ok(t, errors.Join(increment(g, w, 1), increment(g, w, 1), doomed.Drop(), x.Commit()))
	begin(s)
	ok(t, s.Close())

	var got strings.Builder
	for _, name := range []string{FormatFile, checkpointFiles[0], "log/0000000000000000", "data/16384.0", "data/16384.8"} {
		data := readFile(fsys, name)
		fmt.Fprintf(&got, "%s, %d bytes\n", name, len(data))
		for off := 0; off < len(data); off += 16 {
			if line := data[off:min(len(data), off+16)]; len(bytes.Trim(line, "\x00")) > 0 {
				fmt.Fprintf(&got, "  %04x  % x\n", off, line)
			}
		}
	}
	if want, _ := os.ReadFile("testdata/formats.txt"); got.String() != strings.ReplaceAll(string(want), "\r", "") {
		t.Fatalf("the disk format has changed, which needs a new format version:\n%s", &got)
	}
}

func BenchmarkOpen(b *testing.B) {
	for name, volatile := range map[string]bool{"volatile": true, "new directory": false} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				o := Options{Volatile: volatile}
				if !volatile {
					o.Dir = b.TempDir()
				}
				ok(b, must(Open(o)).Close())
			}
		})
	}
}

func BenchmarkChange(b *testing.B) {
	g := openWith(b, Options{Dir: b.TempDir()}).Generation(1, false)
	must(g.Pages(0).Extend(1))
	b.ReportAllocs()
	for b.Loop() {
		ok(b, increment(g, nil, 0))
	}
}

func BenchmarkLoad(b *testing.B) {
	s := openWith(b, Options{Dir: b.TempDir()})
	pages := filled(1, 128)
	for _, megabytes := range []int{2, 128} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.SetBytes(int64(megabytes) << 20)
			for b.Loop() {
				g := s.Generation(must(s.NextID()), false)
				x, w := begin(s)
				for range megabytes {
					must(g.Pages(0).Append(w, pages))
				}
				ok(b, errors.Join(x.Commit(), s.Checkpoint(b.Context()), g.Drop()))
			}
		})
	}
}
