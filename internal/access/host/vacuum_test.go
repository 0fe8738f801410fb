package host

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func bytesOnDisk(s *Store) (total int) {
	for _, name := range must(s.opts.FS.List(testDir + "/data")) {
		total += len(readFile(s.opts.FS, "data/"+name))
	}
	return total
}

func truncate(t *testing.T, f tableam.PageFile, n tableam.PageNo) {
	t.Helper()
	if !must(f.Truncate(f.Count(), n)) {
		t.Fatal("the truncation was refused")
	}
}

func TestTruncate(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	g := s.Generation(FirstID, false)
	f := g.Pages(0)
	commitPages(t, g, filled(1, 10))
	ok(t, increment(g, nil, 8))
	if must(f.Truncate(9, 2)) || f.Count() != 10 {
		t.Fatal("a file that had grown was truncated")
	}
	truncate(t, f, 2)
	if size, _ := g.Size(); size != 2*tableam.PageSize || bytesOnDisk(s) != int(size) {
		t.Errorf("the size is %d, and %d on disk", size, bytesOnDisk(s))
	}
	wantPages(t, f, 0, append(filled(1, 2), make([]tableam.Page, 8)...))
	ok(t, f.View(8, func(p *tableam.Page) error {
		if !isZero(p) {
			t.Error("a truncated page is still cached")
		}
		return nil
	}))
	wantCode(t, increment(g, nil, 8), pgerr.DataCorrupted)
	afterCrashes(t, sim, func(s *Store) {
		if n := bytesOnDisk(s); n != 2*tableam.PageSize {
			t.Fatalf("%d bytes are on disk after recovery", n)
		}
	})
}

func TestCommitForgetsItsTruncatedPages(t *testing.T) {
	sim := vfs.NewSim(2)
	s := open(t, sim)
	f := s.Generation(FirstID, false).Pages(0)
	x, _ := begin(s)
	undone := must(x.NewWrite(nil))
	must(f.Append(undone, filled(1, bulk)))
	x.AbortFrom(undone.ID())
	truncate(t, f, 0)
	must(f.Extend(bulk))
	ok(t, x.Commit())
	afterCrashes(t, sim, func(s *Store) { wantPages(t, s.Generation(FirstID, false).Pages(0), 0, make([]tableam.Page, bulk)) })
}

func TestReadersAndCheckpointsBesideTruncation(t *testing.T) {
	s := open(t, vfs.NewMem())
	g, want := s.Generation(FirstID, false), filled(1, 2*bulk)
	var stop atomic.Bool
	check := func(no int, p tableam.Page) error {
		if setCounter(&p, 0); !isZero(&p) && !same(&p, &want[no]) {
			return errors.New("a page is neither whole nor blank")
		}
		return nil
	}
	commitPages(t, g, filled(1, len(want)))
	ok(t, work.Parallel(t.Context(), 4, func(ctx context.Context, worker int) (err error) {
		defer stop.Store(true)
		got := make([]tableam.Page, len(want))
		for n := 0; err == nil && !stop.Load() && (worker > 0 || n < 300); n++ {
			switch no := n % len(want); worker {
			case 0:
				must(g.Pages(0).Truncate(2*bulk, 0))
				commitPages(t, g, filled(1, len(want)))
				err = increment(g, nil, tableam.PageNo(no))
			case 1:
				err = errors.Join(g.Pages(0).Read(0, got), check(no, got[no]))
			case 2:
				err = g.Pages(0).View(tableam.PageNo(no), func(p *tableam.Page) error { return check(no, *p) })
			default:
				err = s.Checkpoint(ctx)
			}
		}
		return err
	}))
}

func block(tag byte) []byte { return bytes.Repeat([]byte{tag}, 996) }

func commitBlocks(t *testing.T, g *Generation, n int) (refs []tableam.BlockRef) {
	t.Helper()
	x, w := begin(g.store)
	for i := range n {
		refs = append(refs, must(g.Blocks().Append(w, [][]byte{block(byte(i))}))...)
	}
	ok(t, x.Commit())
	return refs
}

func retain(t *testing.T, g *Generation, refs ...tableam.BlockRef) {
	t.Helper()
	ok(t, g.Blocks().Retain(func(keep func(tableam.BlockRef)) error {
		for _, ref := range refs {
			keep(ref)
		}
		return nil
	}))
}

func wantSize(t *testing.T, g *Generation, want int) {
	t.Helper()
	if size, _ := g.Size(); int(size) != want || bytesOnDisk(g.store) != want {
		t.Fatalf("the size is %d, and %d on disk; want %d", size, bytesOnDisk(g.store), want)
	}
}

func TestSparsePieceIsMovedAndOutlivesItsReaders(t *testing.T) {
	s := open(t, vfs.NewMem())
	g := s.Generation(FirstID, false)
	f, refs := g.Blocks(), commitBlocks(t, g, 10)
	if retain(t, g, refs[:6]...); f.Sparse(refs[0]) {
		t.Error("a piece that is mostly live is sparse")
	}
	if retain(t, g, refs[0]); !f.Sparse(refs[0]) {
		t.Error("a piece that is mostly dead is not sparse")
	}
	live := append(must(f.Append(nil, [][]byte{block(0)})), commitBlocks(t, g, 1)...)
	older := s.Snapshot()
	retain(t, g, live...)
	defer s.Snapshot().Release()
	ok(t, g.Reclaim())
	wantSize(t, g, 12_000)
	if !bytes.Equal(must(f.Read(refs[7], nil)), block(7)) || f.Sparse(live[0]) {
		t.Error("a freed block has changed")
	}
	older.Release()
	wantSize(t, g, 2000)
	_, err := f.Read(refs[7], nil)
	wantCode(t, err, pgerr.DataCorrupted)
}

func TestRetainSparesRunningAndLaterWrites(t *testing.T) {
	s := open(t, vfs.NewMem())
	g := s.Generation(FirstID, false)
	x, w := begin(s)
	must(g.Blocks().Append(w, [][]byte{block(1)}))
	ok(t, g.Blocks().Retain(func(func(tableam.BlockRef)) error { return x.Commit() }))
	wantSize(t, g, 1000)
	ok(t, g.Blocks().Retain(func(func(tableam.BlockRef)) error { commitBlocks(t, g, 1); return nil }))
	wantSize(t, g, 2000)
	wantCode(t, g.Blocks().Retain(func(func(tableam.BlockRef)) error { return pgerr.Corrupt("unreadable") }), pgerr.DataCorrupted)
	wantSize(t, g, 2000)
	x, w = begin(s)
	must(g.Blocks().Append(w, [][]byte{block(1)}))
	x.Abort()
	retain(t, g)
	wantSize(t, g, 0)
}

func TestManySmallPiecesAreSparse(t *testing.T) {
	g := open(t, vfs.NewMem()).Generation(FirstID, false)
	var refs []tableam.BlockRef
	for i := range 20 {
		refs = append(refs, must(g.Blocks().Append(nil, [][]byte{block(1)}))...)
		if retain(t, g, refs...); g.Blocks().Sparse(refs[0]) != (i >= 16) {
			t.Fatalf("with %d pieces, Sparse is wrong", i+1)
		}
	}
}

func TestViewCachesWithinTheBudget(t *testing.T) {
	o := tiny(vfs.NewMem())
	o.Budget = mem.NewBudget(1 << 20)
	s := openWith(t, o)
	g := s.Generation(FirstID, false)
	f, refs := g.Blocks(), commitBlocks(t, g, 100)
	view := func(i int) error {
		return f.View(refs[i], 0, refs[i].Len, func(b []byte) error {
			if !bytes.Equal(b, block(byte(i))) || cap(b) < len(b)+tableam.BlockSlack {
				t.Errorf("block %d is wrong", i)
			}
			return nil
		})
	}
	ok(t, view(0))
	flipBit(t, o.FS, "data/16384.8", 5)
	for i := range refs {
		ok(t, errors.Join(view(i), view(0)))
	}
	if used := o.Budget.Used(); used == 0 || used > o.CacheBytes/2 {
		t.Errorf("the cache takes %d bytes", used)
	}
	for i := 1; i < len(refs); i++ {
		ok(t, view(i))
	}
	wantCode(t, view(0), pgerr.DataCorrupted)
	if ok(t, g.Drop()); o.Budget.Used() != 0 {
		t.Errorf("a dropped generation holds %d bytes", o.Budget.Used())
	}
}

func TestViewReadsSlicesOnceTheCacheIsFull(t *testing.T) {
	const size, wanted, elsewhere = 20_001, 9000, 15_000
	o := tiny(vfs.NewMem())
	o.CacheBytes = 200_000
	s := openWith(t, o)
	g := s.Generation(FirstID, false)
	contents := make([][]byte, 8)
	for i := range contents {
		contents[i] = make([]byte, size)
		_, _ = rand.Read(contents[i])
	}
	x, w := begin(s)
	refs := must(g.Blocks().Append(w, contents))
	ok(t, x.Commit())
	view := func(i int, from, to uint32) error {
		return g.Blocks().View(refs[i], from, to, func(b []byte) error {
			if !bytes.Equal(b, contents[i][from:to]) || cap(b) < len(b)+tableam.BlockSlack {
				t.Errorf("bytes %d to %d of block %d are wrong", from, to, i)
			}
			return nil
		})
	}
	for _, r := range [][2]uint32{{5, 9}, {0, size}, {0, 0}, {2047, 2049}, {2048, 4096}, {size - 1, size}, {size, size}} {
		for i := range refs {
			ok(t, view(i, r[0], r[1]))
		}
	}
	wantCode(t, view(0, 1, size+1), pgerr.InternalError)

	last := len(refs) - 1
	flipBit(t, o.FS, "data/16384.8", int(refs[last].Offset)+elsewhere)
	ok(t, view(last, wanted, wanted+100))
	wantCode(t, view(last, elsewhere-3000, elsewhere+1), pgerr.DataCorrupted)

	// A block that is viewed often is cached whole, and no longer read.
	for range 50 {
		ok(t, view(last-1, 0, 1))
	}
	flipBit(t, o.FS, "data/16384.8", int(refs[last-1].Offset)+wanted)
	ok(t, view(last-1, wanted, wanted+100))
}

func TestOnlyTouchedGenerationsHoldBack(t *testing.T) {
	s := open(t, vfs.NewMem())
	clean, dirty, doomed := s.Generation(FirstID, false), s.Generation(FirstID+1, false), s.Generation(FirstID+2, true)
	x, kept := begin(s)
	undone := must(x.NewWrite(nil))
	ok(t, errors.Join(putStamp(clean, kept), putStamp(dirty, kept), putStamp(dirty, undone), putStamp(doomed, undone)))
	ok(t, putStamp(s.Generation(FirstID+3, false).Stampless(), undone))
	if s.FrozenID() != kept.ID() {
		t.Error("the frozen id has passed a running write")
	}
	x.AbortFrom(undone.ID())
	ok(t, x.Commit())
	if !slices.Equal(s.HoldingBack(), []uint64{FirstID + 1, FirstID + 2}) || clean.OldestAborted() != tableam.NoID ||
		clean.FrozenID() <= undone.ID() || dirty.FrozenID() != undone.ID() {
		t.Fatalf("%v are holding back; the frozen ids are %d and %d", s.HoldingBack(), clean.FrozenID(), dirty.FrozenID())
	}

	done := dirty.BeginVacuum()
	y, late := begin(s)
	ok(t, errors.Join(putStamp(dirty, late), removeAborted(dirty)))
	y.Abort()
	if ok(t, done()); dirty.OldestAborted() != late.ID() || s.FrozenID() != undone.ID() {
		t.Fatalf("the oldest aborted id is %d, and the frozen id %d", dirty.OldestAborted(), s.FrozenID())
	}

	reader := s.Snapshot()
	if ok(t, doomed.Drop()); s.FrozenID() != late.ID() || reader.Sees(undone.ID()) {
		t.Fatal("a drop has not released the id, or an older snapshot sees it")
	}
	if reader.Release(); s.Status(undone.ID()) != tableam.Committed || s.Status(late.ID()) != tableam.Aborted {
		t.Fatal("the wrong aborted ids were forgotten")
	}
}

func TestSnapshotSince(t *testing.T) {
	s := openWith(t, Options{Volatile: true})
	other, concurrent := begin(s)
	x := s.Begin()
	base := x.Snapshot()
	later, after := begin(s)
	ok(t, errors.Join(other.Commit(), later.Commit()))
	defer s.Snapshot().Release()
	own := must(x.NewWrite(nil))
	since := x.SnapshotSince(base)
	base.Release()
	if !since.Sees(own.ID()) || since.Sees(must(x.NewWrite(nil)).ID()) || since.Sees(concurrent.ID()) || since.Sees(after.ID()) ||
		since.CommitNumber() != base.CommitNumber() || s.SeenByAll(concurrent.ID()) {
		t.Error("the snapshot sees the wrong writes")
	}
	if since.Release(); !s.SeenByAll(after.ID()) {
		t.Error("a released snapshot holds commits back")
	}
}

// growAll gives each of n generations one more page.
func growAll(t *testing.T, s *Store, n uint64) {
	t.Helper()
	for id := range n {
		must(s.Generation(FirstID+id, false).Pages(0).Extend(1))
	}
	ok(t, s.log.Sync(s.log.End()))
}

func TestCheckpointStoresOnlyWhatHasChanged(t *testing.T) {
	sim := vfs.NewSim(1)
	s := open(t, sim)
	growAll(t, s, 2000)
	ok(t, s.Checkpoint(t.Context()))
	ok(t, s.Generation(FirstID+7, false).Drop())
	growAll(t, s, 1)
	sim.Intercept(func(op vfs.Op) error {
		if strings.Contains(op.Name, "manifest") {
			t.Errorf("a small checkpoint did %v", op)
		}
		return nil
	})
	ok(t, s.Checkpoint(t.Context()))
	if n := len(readFile(sim, checkpointFiles[0])); n > 100 {
		t.Errorf("the checkpoint has %d bytes", n)
	}
	sim = sim.Crash()
	s = open(t, sim)
	for id, want := range map[uint64]tableam.PageNo{0: 2, 7: 0, 1999: 1} {
		if got := s.Generation(FirstID+id, false).Pages(0).Count(); got != want {
			t.Errorf("generation %d has %d pages", id, got)
		}
	}
	ok(t, s.Close())
	flipBit(t, sim, "manifest.0", 100)
	_, err := Open(tiny(sim))
	wantCode(t, err, pgerr.DataCorrupted)
}

func TestCrashesWhileTheManifestIsWritten(t *testing.T) {
	const generations = 260
	sim := vfs.NewSim(1)
	s := open(t, sim)
	for round := 1; round <= 45; round++ {
		growAll(t, s, generations)
		if round%7 == 0 {
			failAt(sim, vfs.OpWrite, "checkpoint", errors.New("no room"))
			if s.Checkpoint(t.Context()) == nil {
				t.Fatal("the checkpoint did not fail")
			}
			sim.Intercept(nil)
		}
		sim.CutAfter(sim.Ops() + round%15)
		_ = s.Checkpoint(t.Context()) // which the cut may or may not stop
		sim = sim.Crash()
		s = open(t, sim)
		for id := range uint64(generations) {
			if n := s.Generation(FirstID+id, false).Pages(0).Count(); int(n) != round {
				t.Fatalf("generation %d has %d pages in round %d", id, n, round)
			}
		}
	}
	if n := len(readFile(sim, "manifest.0")) + len(readFile(sim, "manifest.1")); n > 20_000 {
		t.Errorf("the manifests have grown to %d bytes", n)
	}
}

func TestUndoneStampsHoldBackAfterACrash(t *testing.T) {
	for _, checkpoint := range []bool{false, true} {
		sim := vfs.NewSim(1)
		s := open(t, sim)
		g := s.Generation(FirstID, false)
		x, kept := begin(s)
		undone := must(x.NewWrite(nil))
		ok(t, errors.Join(putStamp(g, kept), putStamp(g, undone)))
		if checkpoint {
			ok(t, s.Checkpoint(t.Context()))
		}
		x.AbortFrom(undone.ID())
		ok(t, x.Commit())
		afterCrashes(t, sim, func(s *Store) {
			if id := s.Generation(FirstID, false).OldestAborted(); id != undone.ID() {
				t.Fatalf("the oldest aborted id is %d", id)
			}
		})
	}
}
