package hybrid

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBitsetAgainstFlags(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		limit := 1 + r.IntN(4)*64 + []int{0, 1, 63}[r.IntN(3)]
		set, flags := newBitset(limit), make([]bool, limit)
		for range r.IntN(6) {
			from := r.IntN(limit + 1)
			to := from + r.IntN(min(limit-from, 80)+1)
			set.addRange(from, to)
			copy(flags[from:to], slices.Repeat([]bool{true}, to-from))
		}
		members, s := filter(count(0, limit), func(i int) bool { return flags[i] }), ranked(set)
		for i := 0; i <= limit; i++ {
			n, has := slices.BinarySearch(members, i)
			if s.rank(i) != n || s.has(i) != has || has && s.nth(n) != i || s.next(i) != append(members[n:], -1)[0] ||
				s.countRange(i, limit) != len(members)-n || len(s.appendAbsent(nil, 0, i)) != i-n {
				t.Fatalf("%x is wrong about %d", set, i)
			}
		}
		reader := entryReader{rest: must(appendSet(nil, set))}
		if got := reader.set(limit); reader.bad || !slices.Equal(got.copyOf(got, limit), set) {
			t.Fatalf("%x is read back as %x", set, got)
		}
	}
}
