package btree

import (
	"context"
	"slices"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

const crashPad, crashKeys = 700, 400

func crashOptions(sim *vfs.Sim) host.Options {
	return host.Options{
		FS: sim, Dir: "/db", ManualCheckpoints: true,
		DirectWriteBytes: 3 * tableam.PageSize, LogFileBytes: 256 << 10, CacheBytes: 8 * tableam.PageSize,
	}
}

func keysWhere(keep func(int) bool) []int {
	return slices.DeleteFunc(upTo(crashKeys), func(k int) bool { return !keep(k) })
}

// crashSteps build a tree, split it all over, vacuum most of it away and let it grow
// again. Each is a transaction, after which the tree has the keys that holds picks.
var crashSteps = []struct {
	run   func(context.Context, *Tree, tableam.Write) error
	holds func(int) bool
}{
	{func(_ context.Context, tree *Tree, w tableam.Write) error {
		return load(tree, w, items(crashPad, keysWhere(func(k int) bool { return k%2 == 0 })), 2)
	}, func(k int) bool { return k%2 == 0 }},
	{insertAllKeys, func(int) bool { return true }},
	{func(ctx context.Context, tree *Tree, w tableam.Write) error {
		if err := tree.Vacuum(ctx, func(e []byte) bool { return keyOf(crashPad, e)%10 != 0 }); err != nil {
			return err
		}
		// Upkeep is durable only with a later commit.
		_, err := tree.Insert(ctx, w, items(crashPad, []int{1}), nil)
		return err
	}, func(k int) bool { return k%10 == 0 || k == 1 }},
	{insertAllKeys, func(int) bool { return true }},
}

func insertAllKeys(ctx context.Context, tree *Tree, w tableam.Write) error {
	_, err := tree.Insert(ctx, w, items(crashPad, upTo(crashKeys)), nil)
	return err
}

// runSteps returns the number that have committed.
func runSteps(ctx context.Context, s *host.Store) int {
	tree := treeIn(s)
	for i, step := range crashSteps {
		x := s.Begin()
		w, err := x.NewWrite(nil)
		if err != nil || step.run(ctx, tree, w) != nil || x.Commit() != nil {
			return i
		}
		if i == 1 && s.Checkpoint(ctx) != nil {
			return i + 1
		}
	}
	return len(crashSteps)
}

func TestPowerCuts(t *testing.T) {
	whole := vfs.NewSim(0)
	s := openStore(t, crashOptions(whole))
	first := whole.Ops()
	if done := runSteps(t.Context(), s); done != len(crashSteps) {
		t.Fatalf("step %d failed", done)
	}
	r := seeded(t)
	for range unlessShort(60, 6) {
		sim := vfs.NewSim(r.Uint64())
		s := openStore(t, crashOptions(sim))
		sim.CutAfter(first + r.IntN(whole.Ops()-first+20))
		done := runSteps(t.Context(), s)
		recovered := openStore(t, crashOptions(sim.Crash()))
		if done > 0 {
			verifyRecovery(t, treeIn(recovered), done)
		}
		s.Close()
		ok(t, recovered.Close())
	}
}

func verifyRecovery(t *testing.T, tree *Tree, done int) {
	t.Helper()
	check(t, tree)
	has := map[int]bool{}
	for _, e := range scan(tree, nil, nil, false, 100) {
		has[keyOf(crashPad, []byte(e))] = true
	}
	before, after := crashSteps[done-1].holds, crashSteps[min(done, len(crashSteps)-1)].holds
	for k := range crashKeys {
		if k != 1 && has[k] != before(k) && has[k] != after(k) {
			t.Fatalf("after %d steps, key %d is present: %v", done, k, has[k])
		}
	}
	ok(t, insertAllKeys(t.Context(), tree, nil))
	wantKeys(t, tree, crashPad, upTo(crashKeys))
	ok(t, tree.Vacuum(t.Context(), func([]byte) bool { return true }))
	if n := tree.pages.Count(); n != 1 {
		t.Fatalf("after %d steps, an emptied tree keeps %d pages", done, n)
	}
}
