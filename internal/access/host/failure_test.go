package host

import (
	"errors"
	"runtime"
	"syscall"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func TestDamagedDataIsReported(t *testing.T) {
	const size = tableam.PageSize
	for name, damage := range map[string]func(b []byte) []byte{
		"flipped":   func(b []byte) []byte { b[size+99] ^= 1; return b },
		"zeroed":    func(b []byte) []byte { clear(b[size:]); return b },
		"misplaced": func(b []byte) []byte { copy(b[size:], b[:size]); return b },
		"shortened": func(b []byte) []byte { return b[:size+1] },
		"missing":   nil,
	} {
		t.Run(name, func(t *testing.T) {
			sim := vfs.NewSim(1)
			s := open(t, sim)
			x, w := begin(s)
			must(s.Generation(1, false).Pages(0).Append(w, filled(1, bulk)))
			block := make([]byte, size-4)
			refs := must(s.Generation(1, false).Blocks().Append(w, [][]byte{block, block}))
			ok(t, x.Commit())
			sim = sim.Crash()
			for _, file := range []string{"data/1.0", "data/1.8"} {
				if damage == nil {
					ok(t, sim.Remove(testDir+"/"+file))
				} else {
					writeFile(t, sim, file, damage(readFile(sim, file)))
				}
			}
			g := open(t, sim).Generation(1, false)
			wantCode(t, g.Pages(0).Read(0, make([]tableam.Page, bulk)), pgerr.DataCorrupted)
			wantCode(t, increment(g, nil, 1), pgerr.DataCorrupted)
			_, err := g.Blocks().Read(refs[1], nil)
			wantCode(t, err, pgerr.DataCorrupted)
			ok(t, g.Drop())
		})
	}
}

func TestDamagedControlFiles(t *testing.T) {
	for name, c := range map[string]struct {
		damage func(vfs.FS)
		want   pgerr.Code
	}{
		"version":      {func(f vfs.FS) { flipBit(t, f, FormatFile, 8) }, pgerr.DataCorrupted},
		"next version": {func(f vfs.FS) { writeFile(t, f, FormatFile, []byte(formatMagic+"\x63\x00\x00\x00")) }, pgerr.ObjectNotInPrerequisiteState},
		"format":       {func(f vfs.FS) { flipBit(t, f, FormatFile, 17) }, pgerr.DataCorrupted},
		"no format":    {func(f vfs.FS) { ok(t, f.Remove(testDir+"/"+FormatFile)) }, pgerr.DataCorrupted},
		"checkpoint":   {func(f vfs.FS) { flipBit(t, f, checkpointFiles[0], 13) }, pgerr.DataCorrupted},
		"its file":     {func(f vfs.FS) { ok(t, f.Remove(testDir+"/"+checkpointFiles[1])) }, pgerr.DataCorrupted},
		"synced log":   {func(f vfs.FS) { flipBit(t, f, "log/0000000000000000", 60) }, pgerr.DataCorrupted},
		"missing log":  {func(f vfs.FS) { ok(t, f.Remove(testDir+"/log/0000000000000000")) }, pgerr.DataCorrupted},
	} {
		t.Run(name, func(t *testing.T) {
			sim := vfs.NewSim(1)
			g := open(t, sim).Generation(1, false)
			commitPages(t, g, filled(1, 1))
			commitPages(t, g, filled(2, 1))
			sim = sim.Crash()
			c.damage(sim)
			for range 2 {
				_, err := Open(tiny(sim))
				wantCode(t, err, c.want)
			}
			if sim.OpenFiles() != 0 {
				t.Fatal("a failed Open left files open")
			}
		})
	}
}

func TestFailedSyncStopsTheStore(t *testing.T) {
	for _, file := range []string{"log", "1.0"} {
		sim := vfs.NewSim(1)
		s := open(t, sim)
		g := s.Generation(1, false)
		commitPages(t, g, filled(1, bulk))
		x, w := begin(s)
		must(g.Pages(0).Append(w, filled(2, bulk)))
		failAt(sim, vfs.OpSync, file, errors.New("device error"))
		wantCode(t, x.Commit(), pgerr.IOError)
		sim.Intercept(nil)
		if s.Status(w.ID()) != tableam.Aborted {
			t.Fatal("a failed commit is still running, or visible")
		}
		before := sim.Ops()
		_, err := s.Begin().NewWrite(nil)
		for _, err := range []error{err, s.Err(), increment(g, nil, 0), g.Drop(), s.Checkpoint(t.Context()), s.Close()} {
			wantCode(t, err, pgerr.IOError)
		}
		if sim.Ops() != before {
			t.Fatal("a stopped store touched the disk")
		}
		wantPages(t, open(t, sim).Generation(1, false).Pages(0), 0, filled(1, bulk))
	}
}

func TestFullDiskFailsOnlyTheStatement(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("ENOSPC is not Windows' error")
	}
	sim := vfs.NewSim(1)
	s := open(t, sim)
	g := s.Generation(1, false)
	commitPages(t, g, filled(1, 2))
	failAt(sim, vfs.OpWrite, "1.0", syscall.ENOSPC)
	x, w := begin(s)
	_, err := g.Pages(0).Append(w, filled(2, 3))
	wantCode(t, err, pgerr.DiskFull)
	x.Abort()
	wantCode(t, s.Checkpoint(t.Context()), pgerr.DiskFull)
	ok(t, s.Err())
	want := append(filled(1, 2), make([]tableam.Page, 3)...)
	wantPages(t, g.Pages(0), 0, want)

	sim = sim.Restart()
	failAt(sim, vfs.OpWrite, "1.0", syscall.ENOSPC)
	s = open(t, sim)
	sim.Intercept(nil)
	commitPages(t, s.Generation(1, false), filled(3, bulk))
	afterCrashes(t, sim, func(s *Store) {
		wantPages(t, s.Generation(1, false).Pages(0), 0, append(want, filled(3, bulk)...))
	})
}

func TestFailedEditChangesNothing(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	g := s.Generation(1, false)
	commitPages(t, g, filled(1, 2))
	wantCode(t, increment(g, nil, 0, 1, 2), pgerr.DataCorrupted)
	wantPages(t, g.Pages(0), 0, filled(1, 2))
	ok(t, s.Err())

	wantCode(t, g.Change(nil, func(e tableam.Editor) error {
		setCounter(must(e.Page(0, 0)), 1)
		panic("bug")
	}), pgerr.InternalError)
	wantCode(t, s.Err(), pgerr.InternalError)
	wantCode(t, s.Close(), pgerr.InternalError)
	wantPages(t, open(t, sim).Generation(1, false).Pages(0), 0, filled(1, 2))
}

func TestBadRequests(t *testing.T) {
	s := openWith(t, Options{Volatile: true})
	g := s.Generation(1, false)
	must(g.Pages(0).Extend(20))
	var many []tableam.PageNo
	for no := range tableam.PageNo(17) {
		many = append(many, no)
	}
	wantCode(t, increment(g, nil, many...), pgerr.InternalError)
	wantCode(t, g.Pages(tableam.MaxPageFiles).Read(0, nil), pgerr.InternalError)
	for _, ref := range []tableam.BlockRef{{Offset: -1}, {Len: 1<<32 - 1}, {Offset: 1<<63 - 1, Len: 9}} {
		_, err := g.Blocks().Read(ref, nil)
		wantCode(t, err, pgerr.DataCorrupted)
	}
	ok(t, s.Close())
	wantCode(t, increment(g, nil, 0), pgerr.AdminShutdown)
}
