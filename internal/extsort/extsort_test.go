package extsort

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/mem"
)

type pair struct {
	key      string
	sequence uint32
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sorted(t *testing.T, o Options, input []pair) (output []pair, ranges int) {
	t.Helper()
	s := New(t.Context(), o)
	defer s.Close()
	w := s.Writer()
	for _, p := range input {
		if buf := append(w.Begin(), p.key...); w.EndKey(buf) {
			ok(t, w.End(binary.LittleEndian.AppendUint32(buf, p.sequence)))
		}
	}
	ok(t, w.Flush())
	ranges = s.Finish()
	r := s.Reader()
	for i := range ranges {
		for ok(t, r.Seek(i)); r.Valid(); ok(t, r.Next()) {
			key, payload := r.Record()
			output = append(output, pair{string(key), binary.LittleEndian.Uint32(payload)})
		}
	}
	return output, ranges
}

func TestSortIsStableInAndBeyondMemory(t *testing.T) {
	store, err := host.Open(host.Options{Volatile: true})
	ok(t, err)
	defer store.Close()
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		pad, keys   int
		budget, top int64
		spills      bool
		ranges      int
	}{
		{pad: 0, keys: 1 << 30, budget: 1 << 30, ranges: 1},
		{pad: 0, keys: 50, budget: 256 << 10, spills: true, ranges: 1},
		{pad: 300, keys: 3, budget: 4 << 20, spills: true, ranges: 2},
		{pad: 20, keys: 1000, budget: 1 << 30, top: 77, ranges: 1},
	} {
		input := make([]pair, 30000)
		for i := range input {
			input[i] = pair{fmt.Sprintf("%s%d.", strings.Repeat("p", c.pad), r.IntN(c.keys)), uint32(i)}
		}
		budget, spilled := mem.NewBudget(c.budget), new(atomic.Int64)
		got, ranges := sorted(t, Options{Budget: budget, TempFile: store.TempFile, Top: c.top, Spilled: spilled}, input)
		slices.SortStableFunc(input, func(a, b pair) int { return cmp.Compare(a.key, b.key) })
		if c.top > 0 {
			got, input = got[:c.top], input[:c.top]
		}
		if !slices.Equal(got, input) || ranges != c.ranges || spilled.Load() > 0 != c.spills || budget.Used() != 0 {
			t.Errorf("%+v: in order: %v; %d ranges, %d bytes spilled, %d still reserved", c, slices.Equal(got, input), ranges, spilled.Load(), budget.Used())
		}
	}
}
