package host

import (
	"bytes"
	"context"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func TestRecoveryNeedsNoRoomForDroppedGenerations(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("ENOSPC is not Windows' error")
	}
	sim := vfs.NewSim(1)
	s := open(t, sim)
	id := must(s.NextID())
	g := s.Generation(id, false)
	commitPages(t, g, filled(1, 1))
	ok(t, s.Checkpoint(t.Context()))
	for i := range 8 {
		x, w := begin(s)
		must(g.Pages(0).Append(w, filled(uint64(i), 1)))
		must(g.Blocks().Append(w, [][]byte{[]byte("logged")}))
		ok(t, x.Commit())
	}
	ok(t, g.Drop())
	commitPages(t, s.Generation(1, false), filled(2, 1))

	sim = sim.Crash()
	failAt(sim, vfs.OpWrite, strconv.FormatUint(id, 10)+".", syscall.ENOSPC)
	s = open(t, sim)
	wantPages(t, s.Generation(1, false).Pages(0), 0, filled(2, 1))
	if names := must(sim.List(testDir + "/" + dataDir)); len(names) != 1 {
		t.Fatalf("files %v are left, want only that of generation 1", names)
	}
}

// takeLog leaves no room, on the disk or in the log, until release is called.
func takeLog(sim *vfs.Sim, s *Store) (release func()) {
	sim.SetCapacity(0)
	var rooms []wal.Room
	for n := 1 << 20; n > 0; {
		if room, err := s.log.Secure(wal.Finishing, n); err == nil {
			rooms = append(rooms, room)
		} else {
			n /= 2
		}
	}
	s.pressed.Store(false) // or a checkpoint would make more
	return func() {
		for _, room := range rooms {
			room.Release()
		}
		sim.SetCapacity(vfs.Unlimited)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	g, untouched := s.Generation(1, false), s.Generation(2, false)
	commitPages(t, g, filled(1, 2))
	x, w := begin(s)
	must(g.Pages(0).Append(w, filled(2, bulk)))
	logged, small := begin(s)
	ok(t, increment(g, small, 0))
	later, last := begin(s)

	release := takeLog(sim, s)
	for _, try := range []func() error{
		func() error { _, err := g.Pages(0).Extend(1); return err },
		func() error { _, err := g.Pages(0).Truncate(2+bulk, 1); return err },
		func() error { return increment(g, nil, 1) },
		func() error { return last.touch(untouched) },
		x.Commit,
		logged.Commit,
	} {
		s.pressed.Store(false)
		wantCode(t, try(), pgerr.DiskFull)
	}
	release()
	ok(t, s.Err())
	ok(t, last.touch(untouched))
	commitPages(t, s.Generation(3, false), filled(3, 1))

	check := func(s *Store) {
		g := s.Generation(1, false)
		wantPages(t, g.Pages(0), 1, filled(1, 2)[1:])
		if g.Pages(0).Count() != 2+bulk || s.Status(w.ID()) != tableam.Aborted || s.Status(small.ID()) != tableam.Aborted {
			t.Fatal("something that was refused has happened")
		}
		if s.OldestAborted(2) != last.ID() {
			t.Fatal("a touch that was refused at first is not known")
		}
	}
	later.Abort()
	check(s)
	check(open(t, sim.Crash()))
}

func TestRecoveryAndReadsWithNoRoomAtAll(t *testing.T) {
	const pages = 40
	sim := vfs.NewSim(1)
	o := tiny(sim)
	o.CacheBytes, o.DirectWriteBytes = 1<<20, 1<<20
	s := openWith(t, o)
	commitPages(t, s.Generation(1, false), filled(1, pages))
	ok(t, s.Checkpoint(t.Context()))
	commitPages(t, s.Generation(2, false), filled(2, pages))
	x, w := begin(s)
	refs := must(s.Generation(2, false).Blocks().Append(w, [][]byte{[]byte("one"), []byte("two")}))
	ok(t, x.Commit())

	sim = sim.Restart()
	ok(t, sim.Remove(testDir+"/data/2.8")) // it was never synced
	sim.SetCapacity(0)
	check := func(s *Store) {
		for id := uint64(1); id <= 2; id++ {
			for no, want := range filled(id, pages) {
				ok(t, s.Generation(id, false).Pages(0).View(tableam.PageNo(no), func(p *tableam.Page) error {
					if !same(p, &want) {
						t.Errorf("page %d of generation %d differs", no, id)
					}
					return nil
				}))
			}
		}
		if got := must(s.Generation(2, false).Blocks().Read(refs[1], nil)); string(got) != "two" {
			t.Fatalf("read block %q", got)
		}
	}
	for range 2 {
		ok(t, s.Err())
		s = open(t, sim) // with a cache of four pages
		check(s)
		wantCode(t, s.Checkpoint(t.Context()), pgerr.DiskFull)
		sim = sim.Crash()
	}
	s = open(t, sim)
	sim.SetCapacity(vfs.Unlimited)
	ok(t, s.Checkpoint(t.Context()))
	check(open(t, sim.Crash()))
}

// The log reuses its own room, so changes that need no other go on, whenever the power fails.
func TestLogStartsOverOnAFullDisk(t *testing.T) {
	const commits = 40
	step := 1
	if testing.Short() {
		step = 5
	}
	for cut, acked := 0, 0; acked < commits; cut += step {
		sim := vfs.NewSim(uint64(cut))
		s := open(t, sim)
		g := s.Generation(1, false)
		commitPages(t, g, filled(1, 1))
		ok(t, s.Checkpoint(t.Context()))
		sim.SetCapacity(sim.Used())
		sim.CutAfter(sim.Ops() + cut)
		for acked = 0; acked < commits; {
			x := s.Begin()
			w, err := x.NewWrite(nil)
			if err == nil {
				err = g.Change(w, func(e tableam.Editor) error {
					p, err := e.Page(0, 0)
					if err == nil {
						copy(p[tableam.PageReserved:], bytes.Repeat([]byte{byte(acked + 1)}, 2000))
					}
					return err
				})
			}
			if err == nil {
				err = x.Commit()
			}
			if x.Abort(); err == nil {
				acked++
			} else if !vfs.IsFull(err) {
				break
			}
		}
		got := int(readAll(t, open(t, sim.Crash()).Generation(1, false).Pages(0))[0][tableam.PageReserved+1])
		if got != acked && got != acked+1 {
			t.Fatalf("cut %d: found change %d after %d were committed", cut, got, acked)
		}
	}
}

// The log is wiped before it is renamed. If the power fails in between and the newer checkpoint
// is damaged, the older must not find a log that seems to end early.
func TestRecyclingLeavesNoCheckpointBehind(t *testing.T) {
	sim := vfs.NewSim(1)
	o := tiny(sim)
	o.LogFileBytes = 1 << 20
	s := openWith(t, o)
	commitPages(t, s.Generation(1, false), filled(1, 1))
	s.noteFull()
	paused, resume := pauseAt(sim, vfs.OpRename, logDir)
	relieved := async(func() error { return s.relieve(nil) })
	<-paused
	survivors := [len(checkpointFiles)]*vfs.Sim{sim.Crash(), sim.Crash()}
	resume()
	<-relieved
	for i, survivor := range survivors {
		flipBit(t, survivor, checkpointFiles[i], 13)
		wantPages(t, open(t, survivor).Generation(1, false).Pages(0), 0, filled(1, 1))
	}
}

func TestWaitForRoomCanBeCancelled(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	commitPages(t, s.Generation(1, false), filled(1, 1))
	s.noteFull()
	paused, resume := pauseAt(sim, vfs.OpSync, "checkpoint")
	relieved := async(func() error { return s.relieve(nil) })
	<-paused
	x := s.Begin()
	ctx, cancel := context.WithCancel(t.Context())
	x.Statement = new(work.Current)
	x.Statement.Set(ctx)
	cancel()
	_, err := x.NewWrite(nil)
	resume()
	wantCode(t, err, pgerr.QueryCanceled)
	ok(t, <-relieved)
	x.Abort()
}
