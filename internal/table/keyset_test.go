package table

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func TestKeyTableAgreesWithAMap(t *testing.T) {
	var table keyTable
	r := rand.New(rand.NewPCG(1, 2))
	for _, distinct := range []int{5000, 3, fewKeys + 1, 700} {
		table.reset()
		numbers := map[string]int{}
		for range 4 * distinct {
			key := strconv.Itoa(r.IntN(distinct))
			want, known := numbers[key]
			if !known {
				want = len(numbers)
				numbers[key] = want
			}
			if got, added := table.add([]byte(key)); got != want || added == known || string(table.key(got)) != key {
				t.Fatalf("adding %s gave %d, %v; want %d, %v", key, got, added, want, !known)
			}
		}
	}
}

func TestKeySetKeepsTheFirstOfEachKey(t *testing.T) {
	keys := &vector.Vector{Type: sqltype.Int4, Words: []int64{7, 0, 7, 0, 9, 8}, Nulls: []bool{false, true, false, false, false, false}}
	payload := &vector.Vector{Type: sqltype.Int4, Words: []int64{1, 2, 3, 4, 5, 6}}
	var s keySet
	s.collect([]*vector.Vector{keys, payload}, 1, func(row int) bool { return row != 4 })
	if got := s.values[1].Words; !slices.Equal(got, []int64{1, 2, 4, 6}) {
		t.Errorf("kept the rows %v", got)
	}
	rest := s.without([]bool{true, false, false, true})
	if got := rest.values[1].Words; !slices.Equal(got, []int64{2, 4}) {
		t.Errorf("left the rows %v", got)
	}
	wider := []*vector.Vector{{Type: sqltype.Int8, Words: []int64{0, 7}}}
	if zero, seven := rest.numberOf(wider, 0), rest.numberOf(wider, 1); zero != 1 || seven != -1 {
		t.Errorf("found 0 at %d and 7 at %d", zero, seven)
	}
}
