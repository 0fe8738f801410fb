package host

import (
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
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
