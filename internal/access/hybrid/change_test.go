package hybrid

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// TestStampsAgainstAModel changes single rows, ranges and scattered rows, and
// aborts some, until the stamp pages have been sorted and split many times.
func TestStampsAgainstAModel(t *testing.T) {
	const rows = 12000
	f, r := newTable(t, Config{SegmentRows: 6000}, sqltype.Int4), rand.New(rand.NewPCG(3, 4))
	f.insert(0, rows/2, rows/2)
	ids := f.wantKeys(t, count(0, rows))
	ended := map[int]tableam.Outcome{}
	for step := range scaled(400, 100) {
		keys := count(r.IntN(rows), []int{1, 1, 1, 5, 40, 700}[r.IntN(6)])
		stride := []int{1, 2, 3, 7919}[r.IntN(4)]
		var targets []tableam.RowID
		for i := range keys {
			keys[i] = (keys[0] + i*stride) % rows
			targets = append(targets, ids[keys[i]])
		}
		x := f.store.Begin()
		var outcomes []tableam.Outcome
		result := tableam.Deleted
		if r.IntN(2) == 0 {
			outcomes = must(f.Delete(ctx, f.change(x), targets))
		} else {
			outcomes, result = must(f.Update(ctx, f.change(x), targets, f.series(rows, len(keys)))), tableam.Updated
		}
		changed := map[int]tableam.Outcome{}
		for i, key := range keys {
			want, was := ended[key]
			if !was {
				want.Successor = outcomes[i].Successor
				changed[key] = tableam.Outcome{Result: result, Successor: want.Successor}
			}
			if outcomes[i] != want || !was && (want.Successor != 0) != (result == tableam.Updated) {
				t.Fatalf("step %d, row %d: got %+v, want %+v", step, key, outcomes[i], want)
			}
		}
		if r.IntN(3) != 0 {
			x.Abort()
		} else {
			check(x.Commit())
			maps.Copy(ended, changed)
		}
		if step%50 != 49 {
			continue
		}
		if got := f.directory.ended.total(f.storage); got != int64(len(ended)) {
			t.Fatalf("step %d: counted %d ended rows, want %d", step, got, len(ended))
		}
		*f = *openTable(f.store, f.id, f.config, f.schema)
		check(f.Check(ctx, f.schema))
		live, _ := f.read(tableam.ScanOptions{})
		live = slices.DeleteFunc(live, func(key int) bool { return key >= rows })
		if !slices.Equal(live, slices.DeleteFunc(count(0, rows), func(key int) bool { _, ok := ended[key]; return ok })) {
			t.Fatalf("step %d: the wrong rows are live", step)
		}
	}
	if n := f.storage.Pages(stampFile).Count(); int(n) < scaled(8, 3) {
		t.Errorf("only %d stamp pages were made", n)
	}
}

func TestDeletingEverythingTakesAPageForEachSegment(t *testing.T) {
	f := newTable(t, Config{}, sqltype.Int4)
	f.insert(0, 90000, 40000)
	x := f.store.Begin()
	o := f.change(x)
	for ids := range slices.Chunk(f.wantKeys(t, count(0, 130000)), vector.MaxRows) {
		must(f.Delete(ctx, o, ids))
	}
	check(x.Commit())
	f.wantKeys(t, nil)
	if pages, sum := f.storage.Pages(stampFile).Count(), must(f.Summary(ctx)); pages != 2 || sum != (tableam.Summary{Units: 2}) {
		t.Errorf("%d pages, summary %+v", pages, sum)
	}
}

func TestRacingUpdatersEndEachRowOnce(t *testing.T) {
	const workers = 4
	rows := scaled(1500, 400)
	f := newTable(t, Config{SegmentRows: rows}, sqltype.Int4)
	f.insert(0, rows)
	ids := f.wantKeys(t, count(0, rows))
	check(work.Parallel(ctx, workers, func(ctx context.Context, worker int) error {
		for i, key := range rand.New(rand.NewPCG(1, uint64(worker))).Perm(rows) {
			x := f.store.Begin()
			must(f.Update(ctx, f.change(x), ids[key:key+1], f.series(key, 1)))
			if worker == 0 {
				x.Abort()
			} else {
				check(x.Commit())
			}
			if i%100 != 0 {
				continue
			}
			if keys, _ := f.read(tableam.ScanOptions{}); !slices.Equal(slices.Sorted(slices.Values(keys)), count(0, rows)) {
				t.Errorf("a scan saw %d rows, or one twice", len(keys))
			}
		}
		return nil
	}))
	if _, now := f.read(tableam.ScanOptions{}); len(now) != rows || slices.ContainsFunc(now, inSegment) {
		t.Errorf("%d rows are left, or one was not updated", len(now))
	}
}

func TestSegmentNumbersNeverRecur(t *testing.T) {
	for seed := range uint64(8) {
		sim := vfs.NewSim(seed)
		f := openTable(openStore(t, sim), 1, tiny, schemaOf(sqltype.Int4))
		var lost []tableam.RowID
		f.write(f.store.Begin(), tableam.WriteOptions{Placed: func(_ int, ids []tableam.RowID) error {
			lost = append(lost, ids...)
			return nil
		}}, 1, func(_ int, p tableam.Part) { f.appendSeries(p, 0, 200) })
		// This commit stands for anything durable that could hold those ids.
		openTable(f.store, 2, tiny, f.schema).insert(0, 1)

		f = openTable(openStore(t, sim.Crash()), 1, tiny, f.schema)
		f.insert(1000, 200)
		if ids := f.wantKeys(t, count(1000, 200)); len(lost) != 200 || slices.Min(ids) <= slices.Max(lost) {
			t.Fatalf("ids from %x follow %d lost ones", slices.Min(ids), len(lost))
		}
		check(f.Check(ctx, f.schema))
	}
}

func TestLargeUpdatesMakeSegments(t *testing.T) {
	const rows = 3 * vector.MaxRows
	f := newTable(t, Config{SegmentRows: 1500}, sqltype.Int4, sqltype.Text)
	f.insert(0, rows)
	ids, x := f.wantKeys(t, count(0, rows)), f.store.Begin()
	o := f.change(x)
	var successors []tableam.RowID
	for _, n := range []int{vector.MaxRows, vector.MaxRows, vector.MaxRows - 10, 10} {
		from := len(successors)
		for _, outcome := range must(f.Update(ctx, o, ids[from:from+n], f.series(rows+from, n))) {
			successors = append(successors, outcome.Successor)
		}
	}
	check(x.Commit())
	if !slices.Equal(f.wantKeys(t, count(rows, rows)), successors) || len(filter(successors, inSegment)) != rows-10 {
		t.Errorf("%d successors are in segments", len(filter(successors, inSegment)))
	}
	for i, v := range must(f.Versions(ctx, ids[:vector.MaxRows], true, nil)) {
		if v.ID != ids[i] || int(v.Place) != i || v.End != o.Write.ID() || v.Successor != successors[i] {
			t.Fatalf("row %d has %+v", i, v)
		}
	}
}

func TestOnlyTheRowPartChains(t *testing.T) {
	f := newTable(t, tiny, sqltype.Int4)
	f.insert(0, 10)
	f.insert(10, 2)
	ids, x := f.wantKeys(t, count(0, 12)), f.store.Begin()
	defer x.Abort()
	o := f.change(x)
	o.SameKeys = []bool{true, false, true}
	if got := must(f.Update(ctx, o, ids[9:], f.series(9, 3))); got[0].Chained || got[1].Chained || !got[2].Chained {
		t.Errorf("outcomes are %+v", got)
	}
}
