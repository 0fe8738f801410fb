package host

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

func countLogSyncs(sim *vfs.Sim) *atomic.Int64 {
	var n atomic.Int64
	sim.Intercept(func(op vfs.Op) error {
		if op.Kind == vfs.OpSync && strings.Contains(op.Name, "log") {
			n.Add(1)
		}
		return nil
	})
	return &n
}

func TestEvictionsShareALogSync(t *testing.T) {
	const cached, pages = 64, 1024
	sim := vfs.NewSim(1)
	o := tiny(sim)
	o.CacheBytes, o.LogFileBytes = cached*tableam.PageSize, 0
	g := openWith(t, o).Generation(FirstID, false)
	must(g.Pages(0).Extend(pages))
	syncs := countLogSyncs(sim)
	for no := range tableam.PageNo(pages) {
		ok(t, increment(g, nil, no))
	}
	if syncs.Load() > 2*pages/cached {
		t.Errorf("%d syncs for %d evictions", syncs.Load(), pages-cached)
	}
}

func TestWaitingCommitsShareOneSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := vfs.NewSim(1)
		s := open(t, sim)
		g := s.Generation(FirstID, false)
		commitPages(t, g, make([]tableam.Page, 1))
		commit := func() error {
			x, w := begin(s)
			return errors.Join(increment(g, w, 0), x.Commit())
		}
		paused, resume := pauseAt(sim, vfs.OpSync, "log")
		commits := []<-chan error{async(commit)}
		<-paused
		for range 7 {
			commits = append(commits, async(commit))
		}
		synctest.Wait()
		syncs := countLogSyncs(sim)
		resume()
		for _, done := range commits {
			ok(t, <-done)
		}
		if syncs.Load() != 1 {
			t.Errorf("seven commits took %d syncs", syncs.Load())
		}
	})
}

func TestPageIsChangedWhileACheckpointWritesIt(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	g := s.Generation(FirstID, false)
	commitPages(t, g, filled(1, 1))
	paused, resume := pauseAt(sim, vfs.OpWrite, "16384.0")
	done := async(func() error { return s.Checkpoint(t.Context()) })
	<-paused
	x, w := begin(s)
	ok(t, errors.Join(increment(g, w, 0), x.Commit()))
	resume()
	ok(t, errors.Join(<-done, s.Checkpoint(t.Context())))
	if counter(&readAll(t, open(t, sim.Crash()).Generation(FirstID, false).Pages(0))[0]) != 1 {
		t.Error("the change was taken for written")
	}
}

// bump returns an edit that allocates nothing.
func bump(no tableam.PageNo) func(tableam.Editor) error {
	return func(e tableam.Editor) error {
		p, err := e.Page(0, no)
		if err == nil {
			setCounter(p, counter(p)+1)
		}
		return err
	}
}

func TestChangeAndViewDoNotAllocate(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools")
	}
	s := open(t, vfs.NewMem())
	g := s.Generation(FirstID, false)
	commitPages(t, g, filled(1, 1))
	ref := commitBlocks(t, g, 1)[0]
	_, w := begin(s)
	var storage tableam.Storage = g
	edit, readPage, readBlock := bump(0), func(*tableam.Page) error { return nil }, func([]byte) error { return nil }
	if n := testing.AllocsPerRun(1000, func() {
		ok(t, storage.Change(w, edit))
		ok(t, storage.Pages(0).View(0, readPage))
		ok(t, storage.Blocks().View(ref, 0, ref.Len, readBlock))
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

// BenchmarkSmallTransaction has eight clients run five statements of one change each.
func BenchmarkSmallTransaction(b *testing.B) {
	const clients, statements = 8, 5
	for name, o := range map[string]Options{"memory": {Volatile: true}, "disk": {Dir: b.TempDir()}} {
		s := openWith(b, o)
		var tables [statements]*Generation
		for i := range tables {
			tables[i] = s.Generation(FirstID+uint64(i), false)
			commitPages(b, tables[i], filled(1, clients))
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			ok(b, work.Parallel(b.Context(), clients, func(_ context.Context, client int) error {
				edit := bump(tableam.PageNo(client))
				for i := client; i < b.N; i += clients {
					x := s.Begin()
					for _, g := range tables {
						snapshot := x.Snapshot()
						if err := g.Change(must(x.NewWrite(nil)), edit); err != nil {
							return err
						}
						snapshot.Release()
					}
					if err := x.Commit(); err != nil {
						return err
					}
				}
				return nil
			}))
		})
	}
}
