package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func TestDirectPagesInASharedFile(t *testing.T) {
	for _, checkpoints := range []int{0, 1, 2} {
		for _, commits := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d checkpoints, commits %v", checkpoints, commits), func(t *testing.T) {
				sim := vfs.NewSim(1)
				s := open(t, sim)
				g := s.Generation(FirstID, false)
				commitPages(t, g, filled(1, bulk))
				loader, w := begin(s)
				middle := must(g.Pages(0).Append(w, filled(2, bulk)))
				other, w := begin(s)
				ok(t, increment(g, w, middle+1))
				last := must(g.Pages(0).Append(w, filled(3, 1)))
				ok(t, other.Commit())
				for range checkpoints {
					ok(t, s.takeCheckpoint(t.Context()))
				}
				if commits {
					ok(t, loader.Commit())
				}
				want := filled(2, bulk)
				setCounter(&want[1], 1)
				afterCrashes(t, sim, func(s *Store) {
					f := s.Generation(FirstID, false).Pages(0)
					wantPages(t, f, 0, filled(1, bulk))
					wantPages(t, f, last, filled(3, 1))
					for i, p := range readAll(t, f)[middle:last] {
						if !same(&p, &want[i]) && (commits || i == 1 || !isZero(&p)) {
							t.Fatalf("page %d of the load is wrong (zero: %v)", i, isZero(&p))
						}
					}
				})
			})
		}
	}
}

func TestLostDirectPagesDoNotComeBack(t *testing.T) {
	sim := vfs.NewSim(2)
	s := open(t, sim)
	g := s.Generation(FirstID, false)
	commitPages(t, g, filled(1, bulk))
	_, w := begin(s)
	must(g.Pages(0).Append(w, filled(2, bulk)))

	sim = sim.Restart()
	s = open(t, sim)
	g = s.Generation(FirstID, false)
	first := must(g.Pages(0).Extend(bulk))
	commitPages(t, g, filled(3, bulk))
	afterCrashes(t, sim, func(s *Store) {
		wantPages(t, s.Generation(FirstID, false).Pages(0), first, make([]tableam.Page, bulk))
	})
}

func TestLoggedBlocksShareASector(t *testing.T) {
	sim := vfs.NewSim(3)
	s := open(t, sim)
	var refs []tableam.BlockRef
	block := func(i int) []byte { return bytes.Repeat([]byte{byte(i + 1)}, 150) }
	for i := range 6 {
		x, w := begin(s)
		refs = append(refs, must(s.Generation(FirstID, false).Blocks().Append(w, [][]byte{block(i)}))...)
		if i < 5 {
			ok(t, x.Commit())
		}
		if i == 1 {
			ok(t, s.Checkpoint(t.Context()))
		}
	}
	afterCrashes(t, sim, func(s *Store) {
		for i, ref := range refs[:5] {
			if !bytes.Equal(must(s.Generation(FirstID, false).Blocks().Read(ref, nil)), block(i)) {
				t.Fatalf("block %d differs", i)
			}
		}
	})
}

func TestRedoForDroppedAndOrphanGenerations(t *testing.T) {
	sim := vfs.NewSim(4)
	s := open(t, sim)
	for id := uint64(FirstID); id < FirstID+4; id++ {
		commitPages(t, s.Generation(id, false), filled(id, bulk))
	}
	ok(t, s.Checkpoint(t.Context()))
	x, w := begin(s)
	for id := uint64(FirstID + 1); id < FirstID+4; id++ {
		g := s.Generation(id, false)
		ok(t, increment(g, w, 0, 1, 2, 3))
		ok(t, increment(g, w, 0))
		must(g.Blocks().Append(w, [][]byte{{1}}))
	}
	ok(t, s.Generation(FirstID+1, false).Drop())
	ok(t, x.Commit())
	ok(t, s.Generation(FirstID+2, false).Drop())
	afterCrashes(t, sim, func(s *Store) {
		if s.Generation(FirstID+1, false).Pages(0).Count() != 0 {
			t.Fatal("a durably dropped generation is back")
		}
		ok(t, s.RemoveOrphans(func(id uint64) bool { return id == FirstID }))
		if names := must(s.opts.FS.List(testDir + "/data")); len(names) != 1 {
			t.Fatalf("files: %v", names)
		}
		wantPages(t, s.Generation(FirstID, false).Pages(0), 0, filled(FirstID, bulk))
	})
}

func TestFixedNumberIsUsedAgain(t *testing.T) {
	sim := vfs.NewSim(5)
	s := open(t, sim)
	commitPages(t, s.Generation(7, false), filled(1, 1))
	ok(t, s.Generation(7, false).Drop())
	commitPages(t, s.Generation(7, false), filled(2, bulk))
	afterCrashes(t, sim, func(s *Store) { wantPages(t, s.Generation(7, false).Pages(0), 0, filled(2, bulk)) })
}

func TestCheckpointAndChangeDuringDirectWrite(t *testing.T) {
	synctest.Test(t, checkpointAndChangeDuringDirectWrite)
}

func checkpointAndChangeDuringDirectWrite(t *testing.T) {
	sim := vfs.NewSim(6)
	s := open(t, sim)
	g := s.Generation(FirstID, false)
	x, w := begin(s)
	paused, resume := pauseAt(sim, vfs.OpWrite, "16384.0")
	appended := async(func() error { _, err := g.Pages(0).Append(w, filled(1, bulk)); return err })
	<-paused
	wantPages(t, g.Pages(0), 0, make([]tableam.Page, bulk))
	changed := async(func() error { return increment(g, w, 2) })
	synctest.Wait()
	ok(t, s.Checkpoint(t.Context()))
	resume()
	ok(t, errors.Join(<-appended, <-changed, x.Commit()))
	want := filled(1, bulk)
	setCounter(&want[2], 1)
	afterCrashes(t, sim, func(s *Store) { wantPages(t, s.Generation(FirstID, false).Pages(0), 0, want) })
}

func TestCommitDuringCheckpoint(t *testing.T) {
	for _, at := range []vfs.Op{{Kind: vfs.OpWrite, Name: "16384.0"}, {Kind: vfs.OpSync, Name: "16384.0"}, {Kind: vfs.OpWrite, Name: "checkpoint"}} {
		sim := vfs.NewSim(7)
		s := open(t, sim)
		g, other := s.Generation(FirstID, false), s.Generation(FirstID+1, false)
		commitPages(t, g, filled(1, 2))
		x, w := begin(s)
		must(other.Pages(0).Append(w, filled(2, bulk)))
		paused, resume := pauseAt(sim, at.Kind, at.Name)
		done := async(func() error { return s.Checkpoint(t.Context()) })
		<-paused
		ok(t, increment(g, w, 1))
		ok(t, x.Commit())
		resume()
		ok(t, <-done)
		afterCrashes(t, sim, func(s *Store) {
			wantPages(t, s.Generation(FirstID+1, false).Pages(0), 0, filled(2, bulk))
			if s.Status(w.ID()) != tableam.Committed || counter(&readAll(t, s.Generation(FirstID, false).Pages(0))[1]) != 1 {
				t.Fatalf("a commit during %v is lost", at)
			}
		})
	}
}

func TestCheckpointWaitsForTheCommitsThatItCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := vfs.NewSim(9)
		s := open(t, sim)
		g := s.Generation(FirstID, false)
		commitPages(t, g, filled(1, 1))
		paused, resumeCheckpoint := pauseAt(sim, vfs.OpSync, "16384.0")
		checkpointed := async(func() error { return s.Checkpoint(t.Context()) })
		<-paused
		x, w := begin(s)
		ok(t, increment(g, w, 0))
		paused, resumeCommit := pauseAt(sim, vfs.OpWrite, "log")
		committed := async(x.Commit)
		<-paused
		resumeCheckpoint()
		synctest.Wait()
		next := sim.Crash()
		resumeCommit()
		wantCode(t, <-checkpointed, pgerr.IOError)
		wantCode(t, <-committed, pgerr.IOError)
		if open(t, next).Status(w.ID()) != tableam.Aborted {
			t.Fatal("a transaction is committed whose changes never reached the log")
		}
	})
}

func TestKilledDuringOneCheckpointAndCutDuringTheNext(t *testing.T) {
	sim := vfs.NewSim(10)
	s := open(t, sim)
	for round := range uint64(2) {
		for id := range uint64(200) { // makes the checkpoint span sectors
			must(s.Generation(FirstID+id, false).Pages(int(round)).Extend(1))
		}
		commitPages(t, s.Generation(round, false), filled(round, 1))
		failAt(sim, vfs.OpSync, "checkpoint", errors.New("killed"))
		wantCode(t, s.Checkpoint(t.Context()), pgerr.IOError)
		if round == 0 {
			sim = sim.Restart()
			s = open(t, sim)
		}
	}
	for range 200 {
		wantPages(t, open(t, sim.Crash()).Generation(1, false).Pages(0), 0, filled(1, 1))
	}
}

// TestConcurrentCrash has writers, readers, drops and background checkpoints race
// in a tiny cache until the power fails.
func TestConcurrentCrash(t *testing.T) {
	const writers, pages = 4, 8
	for seed := range 8 {
		sim := vfs.NewSim(uint64(seed))
		o := tiny(sim)
		o.ManualCheckpoints, o.CheckpointBytes = false, 8<<10
		s := openWith(t, o)
		g := s.Generation(FirstID-1, false)
		must(g.Pages(0).Extend(pages))
		commitPages(t, g, filled(0, 1))
		cut := sim.Ops() + 300 + 150*seed
		sim.CutAfter(cut)
		var acked [writers][]load
		var stop atomic.Bool
		err := work.Parallel(t.Context(), writers+1, func(_ context.Context, worker int) (err error) {
			for n := 0; err == nil && !stop.Load(); n++ {
				if worker == writers {
					err = g.Pages(0).Read(0, make([]tableam.Page, g.Pages(0).Count()))
					continue
				}
				l := load{tag: uint64(n*writers + worker), page: tableam.PageNo(n % (pages / 2))}
				if err = l.run(g, pages/2); err == nil {
					acked[worker] = append(acked[worker], l)
				}
			}
			stop.Store(true)
			return err
		})
		if wantCode(t, err, pgerr.IOError); sim.Ops() < cut {
			t.Fatal(err)
		}
		s = open(t, sim.Crash())
		f := s.Generation(FirstID-1, false).Pages(0)
		got, least := readAll(t, f), [pages / 2]uint64{}
		for _, loads := range acked {
			for _, l := range loads {
				least[l.page]++
				if wantPages(t, f, l.first, filled(l.tag, bulk)); s.Status(l.id) != tableam.Committed {
					t.Fatalf("seed %d: commit %d is lost", seed, l.id)
				}
			}
		}
		for i, n := range least {
			if a, b := counter(&got[i]), counter(&got[i+pages/2]); a != b || a < n || a > n+writers {
				t.Fatalf("seed %d: counters are %d and %d after %d commits", seed, a, b, n)
			}
		}
	}
}

type load struct {
	tag         uint64
	page, first tableam.PageNo
	id          tableam.WriteID
}

func (l *load) run(g *Generation, twin tableam.PageNo) error {
	x := g.store.Begin()
	defer x.Abort()
	w, err := x.NewWrite(nil)
	if err != nil {
		return err
	}
	l.id = w.ID()
	scratch := g.store.Generation(FirstID+l.tag, false)
	if _, err := scratch.Pages(0).Append(w, filled(l.tag, 2)); err != nil {
		return err
	}
	if l.first, err = g.Pages(0).Append(w, filled(l.tag, bulk)); err != nil {
		return err
	}
	if err := increment(g, w, l.page, l.page+twin); err != nil {
		return err
	}
	if err := scratch.Drop(); err != nil {
		return err
	}
	return x.Commit()
}

func TestWritesInFlightStayAborted(t *testing.T) {
	sim := vfs.NewSim(8)
	var lost []tableam.WriteID
	for round := range 4 {
		s := open(t, sim)
		_, early := begin(s)
		if round%2 == 0 {
			ok(t, s.Checkpoint(t.Context()))
		}
		for range 50 {
			x, w := begin(s)
			must(x.NewWrite(nil)) // leaves an id of its block unused
			must(s.Generation(FirstID, false).Blocks().Append(w, [][]byte{{1}}))
			ok(t, x.Commit())
		}
		for _, id := range lost {
			if s.Status(id) != tableam.Aborted || id >= early.ID() {
				t.Fatalf("round %d: write %d has status %d", round, id, s.Status(id))
			}
		}
		_, late := begin(s)
		lost = append(lost, early.ID(), late.ID())
		sim = sim.Crash()
	}
	state := open(t, sim).txns.State()
	if n := len(state.Append(nil)); n > 40 {
		t.Fatalf("200 commits and 4 crashes left a state of %d bytes", n)
	}
}
