package txn

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

func write(t *testing.T, x *Txn, g *Generation) tableam.WriteID {
	t.Helper()
	id := newID(t, x)
	expect(t, "Touch succeeds", x.Touch(g, id, x.table.log != nil) == nil)
	return id
}

func commit(t *testing.T, x *Txn) {
	t.Helper()
	expect(t, "Commit succeeds", x.Commit(true, 0) == nil)
}

func place(t *testing.T, x *Txn, g *Generation, s *Snapshot) *Watcher {
	t.Helper()
	defer s.Release()
	w, err := x.Place(g, Watching{Bookmark: s.Bookmark(), ID: newID(t, x), Hold: true})
	expect(t, "Place succeeds", err == nil)
	return w
}

func TestBookmarkSeesWhatItsSnapshotDid(t *testing.T) {
	for seed := range uint64(200) {
		r, table := rand.New(rand.NewPCG(seed, 0)), NewTable(nil, State{})
		own, others := table.Begin(), []*Txn{table.Begin(), table.Begin(), table.Begin()}
		var ids []tableam.WriteID
		churn := func() {
			for range r.IntN(30) {
				switch i := r.IntN(len(others)); r.IntN(7) {
				case 0:
					commit(t, others[i])
					others[i] = table.Begin()
				case 1:
					others[i].Abort()
					others[i] = table.Begin()
				case 2:
					ids = append(ids, newID(t, own))
				case 3:
					ids = append(ids, newID(t, own))
					own.AbortFrom(ids[len(ids)-1])
				default:
					ids = append(ids, newID(t, others[i]))
				}
			}
		}
		churn()
		base := own.Snapshot()
		churn()
		s := own.SnapshotSince(base)
		base.Release()
		churn()
		b := s.Bookmark()
		churn()
		seen := slices.DeleteFunc(slices.Clone(ids), func(id tableam.WriteID) bool { return !s.Sees(id) })
		s.Release()
		commit(t, own)
		commit(t, others[0])
		restarted := NewTable(nil, table.Final(func(uint64) bool { return true }))
		stored, err := restarted.DecodeBookmark(b.Encode())
		expect(t, "it decodes", err == nil)
		now := table.Snapshot()
		for _, id := range ids {
			if want := slices.Contains(seen, id); b.Sees(id) != want || stored.Sees(id) != want || id < b.Agreed() && now.Sees(id) != want {
				t.Fatalf("seed %d: id %d should be seen: %v", seed, id, want)
			}
		}
	}
	for _, bad := range [][]byte{nil, {1, 0}, {9, 1, 8, 5}, {9, 0, 0}} {
		_, err := NewTable(nil, State{}).DecodeBookmark(bad)
		expect(t, "a bad bookmark is refused", err != nil)
	}
}

func TestHoldIsForOneGeneration(t *testing.T) {
	table, g, other := NewTable(nil, State{}), &Generation{Number: 1}, &Generation{Number: 2}
	committed := func() tableam.WriteID {
		x := table.Begin()
		defer commit(t, x)
		return write(t, x, g)
	}
	before, x := committed(), table.Begin()
	w := place(t, x, g, x.Snapshot())
	commit(t, x)
	first, second := committed(), committed()
	expect(t, "it holds its generation", table.SeenByAllIn(g, before) && !table.SeenByAllIn(g, first))
	expect(t, "and nothing else", table.SeenByAllIn(other, first) && table.SeenByAll(first) && table.Frozen() > second)
	expect(t, "what it sees stays", !table.ObsoleteIn(g, before, first) && !table.ObsoleteIn(g, tableam.FrozenID, first))
	expect(t, "what came and went since may go", table.ObsoleteIn(g, first, second))
	live := table.Snapshot()
	third := committed()
	expect(t, "unless a live snapshot sees it", !table.ObsoleteIn(g, second, third))
	live.Release()
	w.Unhold()
	expect(t, "without the hold it still watches", table.SeenByAllIn(g, third) && w.Changed())
}

func TestWatcherCountsOnlySurvivingUnseenWrites(t *testing.T) {
	table, g := NewTable(nil, State{}), &Generation{Number: 1}
	x, loser, partial := table.Begin(), table.Begin(), table.Begin()
	write(t, x, g)
	write(t, loser, g)
	w := place(t, x, g, x.Snapshot())
	expect(t, "earlier own writes are seen", !x.HasChanged(w) && loser.HasChanged(w))
	undone := write(t, x, g)
	expect(t, "later ones are not", x.HasChanged(w) && !w.Changed() && !w.Overtaken())
	x.AbortFrom(undone)
	commit(t, x)
	loser.Abort()
	newID(t, partial)
	partial.AbortFrom(write(t, partial, g))
	commit(t, partial)
	expect(t, "what is rolled back does not count", !w.Changed())

	x, other := table.Begin(), table.Begin()
	write(t, other, g)
	s := x.Snapshot()
	commit(t, other)
	expect(t, "a commit before the placing counts", place(t, x, g, s).Changed())
	enclosing := write(t, x, g)
	w = place(t, x, g, x.Snapshot())
	expect(t, "a seen write may go on", x.Touch(g, enclosing, false) == nil && w.Overtaken() && x.HasChanged(w))
	commit(t, x)
	expect(t, "and counts", w.Changed())
}

func TestWatcherBesideACommitAwaitingItsSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := vfs.NewSim(1)
		expect(t, "the log is created", wal.Create(sim, ".") == nil)
		log, err := wal.Open(wal.Options{FS: sim, Dir: ".", Fuse: new(vfs.Fuse), FileBytes: 4096}, 0)
		expect(t, "the log opens", err == nil)
		table, g := NewTable(log, State{}), &Generation{Number: 1}
		writer, x := table.Begin(), table.Begin()
		write(t, writer, g)
		early := place(t, x, g, x.Snapshot())
		release, done := make(chan struct{}), make(chan error, 1)
		defer func() { close(release); expect(t, "Commit succeeds", <-done == nil) }()
		sim.Intercept(func(vfs.Op) error { <-release; return nil })
		go func() { done <- writer.Commit(true, 0) }()
		synctest.Wait()
		late := place(t, x, g, x.Snapshot())
		expect(t, "both have the change", early.Changed() && late.Changed())

		state := table.State()
		recovered := NewTable(nil, DecodeState(wal.NewDecoder(state.Append(nil))))
		b, _ := recovered.DecodeBookmark(late.bookmark.Encode())
		again := recovered.Resume(&Generation{Number: 1}, Watching{Bookmark: b, ID: tableam.WriteID(late.id)})
		expect(t, "so has a checkpoint", again.Changed())
		recovered.Resumed()
		expect(t, "an unclaimed one is forgotten", len(recovered.State().changed) == 1)
		early.Release()
		table.Drop(g)
		expect(t, "so are those that have ended", len(table.State().changed) == 0)
	})
}

func TestWatcherRacesWithACommit(t *testing.T) {
	sim := vfs.NewSim(1)
	expect(t, "the log is created", wal.Create(sim, ".") == nil)
	durable, err := wal.Open(wal.Options{FS: sim, Dir: ".", Fuse: new(vfs.Fuse), FileBytes: 1 << 20}, 0)
	expect(t, "the log opens", err == nil)
	for _, log := range []*wal.Log{nil, durable} {
		table, g := NewTable(log, State{}), &Generation{Number: 1}
		for i := range 500 {
			writer, x, done := table.Begin(), table.Begin(), make(chan error)
			id := write(t, writer, g)
			go func() { done <- writer.Commit(false, 0) }()
			if i%2 == 0 {
				runtime.Gosched()
			}
			w := place(t, x, g, x.Snapshot())
			expect(t, "the commit is either seen or a change", <-done == nil && w.bookmark.Sees(id) != w.Changed())
			expect(t, "and is held unless seen", table.SeenByAllIn(g, id) == w.bookmark.Sees(id))
			w.Release()
			commit(t, x)
		}
	}
}
