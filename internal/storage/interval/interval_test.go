package interval

import (
	"math/rand/v2"
	"testing"
)

func TestAgainstABitmap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var s Set
	var want [64]bool
	for range 20000 {
		lo, add := r.Uint64N(56), r.IntN(2) == 0
		hi := lo + r.Uint64N(8)
		if add {
			s.Add(lo, hi)
		} else {
			s.Remove(lo, hi)
		}
		for x := range uint64(len(want)) {
			if lo <= x && x < hi {
				want[x] = add
			}
			if s.Contains(x) != want[x] {
				t.Fatalf("%v is wrong about %d", s, x)
			}
		}
		for i, r := range s {
			if r.Lo >= r.Hi || i > 0 && s[i-1].Hi >= r.Lo {
				t.Fatalf("%v is not canonical", s)
			}
		}
	}
}
