package mem

import (
	"runtime"
	"testing"

	"github.com/barge/barge/pgerr"
)

const testLimit = 64 << 20

func claim(t *testing.T, a *Account, n int, want pgerr.Code) *Claim {
	t.Helper()
	c, err := a.Claim(n)
	if got := pgerr.CodeOf(err); got != want {
		t.Fatalf("%d bytes: got %v, want %q", n, err, want)
	}
	return c
}

func TestSessionsShareThePool(t *testing.T) {
	p := NewPool(testLimit)
	hog, other, modest := p.NewAccount(), p.NewAccount(), p.NewAccount()
	claim(t, hog, testLimit*3/4+1, pgerr.OutOfMemory)
	most := claim(t, hog, testLimit*3/4, "")
	claim(t, other, testLimit/4+1, pgerr.OutOfMemory)
	rest := claim(t, other, testLimit/4, "")
	claim(t, modest, testLimit/assuredShare+1, pgerr.OutOfMemory)
	claim(t, modest, testLimit/assuredShare, "")
	runtime.KeepAlive(most)
	// The hog's claim is garbage now, and nobody has given it back.
	claim(t, modest, testLimit/2, "")
	runtime.KeepAlive(rest)
}

func TestSmallChargesAddUp(t *testing.T) {
	const size = 1 << 10
	a := NewPool(testLimit).NewAccount()
	var kept []*Claim
	// A client that ignores refusals gains nothing by it.
	for refusals := 0; refusals < 5 && len(kept) < 2*testLimit/size; {
		// Short-lived charges in step with the lasting ones must not hide them.
		_, _ = a.Claim(size)
		if c, err := a.Claim(size); err == nil {
			kept = append(kept, c)
		} else {
			refusals++
		}
	}
	if held := len(kept) * size; held < testLimit/2 || held > testLimit {
		t.Errorf("refused at %d bytes", held)
	}
	runtime.KeepAlive(kept)
	claim(t, a, 1, "")
}

func TestLapsedEntriesDoNotPileUp(t *testing.T) {
	p := NewPool(1 << 40)
	a := p.NewAccount()
	for range 5 {
		for range 4 * minSweep {
			claim(t, a, Grain, "")
		}
		runtime.GC()
	}
	if len(p.entries) > 8*minSweep {
		t.Errorf("%d entries", len(p.entries))
	}
}
