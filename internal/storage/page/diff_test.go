package page

import (
	"math/rand/v2"
	"testing"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

func TestRunsRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var before tableam.Page
	for range 2000 {
		after, touched := before, 0
		for range r.IntN(5) {
			at := []int{reserved, pageSize - 1, reserved + r.IntN(pageSize-reserved)}[r.IntN(3)]
			for i := range min(1+r.IntN(600), pageSize-at) {
				after[at+i] += byte(1 + r.IntN(255))
				touched++
			}
		}
		runs := appendRuns(nil, &before, &after, reserved)
		d := wal.NewDecoder(runs)
		if applyRuns(&before, d); d.Err() != nil || d.More() || before != after {
			t.Fatal("the runs do not rebuild the page")
		}
		if len(runs) > touched+80 {
			t.Fatalf("%d bytes of runs for %d changed", len(runs), touched)
		}
	}
}

func TestMalformedRuns(t *testing.T) {
	for _, fields := range [][]uint64{{}, {1}, {1, 2}, {1, 1024}, {1025, 0}, {1 << 63, 2}, {2, 1 << 63}} {
		d := wal.NewDecoder(wal.AppendUints(nil, fields...))
		if applyRuns(new(tableam.Page), d); d.Err() == nil {
			t.Errorf("runs %v were accepted", fields)
		}
	}
}
