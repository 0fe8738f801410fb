package heap

import (
	"errors"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// chained makes a heap-only update if it can, and commits.
func (f *fixture) chained(id tableam.RowID, b *vector.Batch) tableam.Outcome {
	txn, w := f.begin()
	outcomes, err := f.Update(f.t.Context(), tableam.ChangeOptions{Schema: f.schema, Write: w, SameKeys: []bool{true}}, []tableam.RowID{id}, b)
	if err == nil {
		err = txn.Commit()
	}
	if err != nil {
		f.t.Fatal(err)
	}
	return outcomes[0]
}

// liveIDs holds no snapshot afterwards.
func (f *fixture) liveIDs() (ids []tableam.RowID) {
	snapshot := f.store.Snapshot()
	defer snapshot.Release()
	o := tableam.ScanOptions{Schema: f.schema, Snapshot: snapshot, RowIDs: true, Stats: new(tableam.ScanStats)}
	must(f.t, f.scan(o, func(c tableam.Cursor, _ *vector.Batch) error {
		ids = append(ids, c.RowIDs()...)
		return nil
	}))
	return ids
}

func (f *fixture) remove(ids []tableam.RowID) *host.Txn {
	txn, w := f.begin()
	_, err := f.Delete(f.t.Context(), tableam.ChangeOptions{Schema: f.schema, Write: w}, ids)
	must(f.t, err)
	return txn
}

func (f *fixture) vacuum(o tableam.VacuumOptions) tableam.VacuumStats {
	if o.Schema = f.schema; o.Forget == nil {
		o.Forget = func(*tableam.RowSet) error { return nil }
	}
	stats, err := f.Vacuum(f.t.Context(), o)
	must(f.t, err)
	must(f.t, f.Check(f.t.Context(), f.schema))
	return stats
}

func (f *fixture) summary() tableam.Summary {
	s, err := f.Summary(f.t.Context())
	must(f.t, err)
	return s
}

func TestHotRowNeedsNoVacuum(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4, sqltype.Text)
	f.load(true, f.series(10), 1)
	root, one := rowID(0, 4), f.series(1)
	id := root
	var early page
	for i := range 5000 {
		outcome := f.chained(id, one)
		chain, err := f.Versions(t.Context(), []tableam.RowID{root}, true, nil)
		must(t, err)
		if id = outcome.Successor; !outcome.Chained || len(chain) > pruneAfter+1 || chain[len(chain)-1].ID != id {
			t.Fatalf("update %d has outcome %+v, and leaves a chain of %d", i, outcome, len(chain))
		}
		if i == 50 {
			f.edit(0, 0, func(p *page) { early = *p })
		}
	}
	f.edit(0, 0, func(p *page) {
		if p.count() != early.count() || p.rowsEnd() != early.rowsEnd() {
			t.Errorf("slots and holes were not used again: %d slots and %d bytes", p.count(), p.rowsEnd())
		}
	})
	must(t, f.Check(t.Context(), f.schema))
}

func TestCompactionMakesRoom(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Text)
	f.load(true, textRow(noise(500)), 12)
	ids := f.liveIDs()
	for i := range 600 {
		outcome := f.chained(ids[i%12], textRow(noise(400+i*37%180)))
		if ids[i%12] = outcome.Successor; !outcome.Chained {
			t.Fatalf("update %d left the page", i)
		}
	}
	must(t, f.Check(t.Context(), f.schema))
	must(t, f.Fetch(t.Context(), f.scanOptions(), ids, func(got tableam.Fetched) error {
		must(t, loadAll(nil, got.Batch))
		for i := range ids {
			if string(got.Batch.Columns[0].Bytes(i)) != noise(400+(588+i)*37%180) {
				t.Errorf("row %d has changed", i)
			}
		}
		return nil
	}))
}

func TestInsertPrunesButKeepsIndexedIDs(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Text)
	f.load(false, textRow(noise(1900)), 4)
	old := f.liveIDs()
	must(t, f.remove(old).Commit())
	f.load(false, textRow(noise(1900)), 4)
	if ids := f.liveIDs(); f.pages.Count() != 1 || ids[0] <= old[3] {
		t.Errorf("new rows have the ids %#x, in %d pages", ids, f.pages.Count())
	}
}

func TestVacuumMarksSkipsAndTruncates(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	f.load(false, f.series(2000), 10)
	ids, pages := f.liveIDs(), int64(f.pages.Count())
	if stats, s := f.vacuum(tableam.VacuumOptions{}), f.summary(); stats.Visited != pages || s != (tableam.Summary{Rows: 20000, Units: pages, AllVisible: pages, Frozen: pages}) {
		t.Errorf("first vacuum did %+v, and left %+v", stats, s)
	}
	f.meter.changes.Store(0)
	if stats := f.vacuum(tableam.VacuumOptions{}); stats.Visited != 0 || f.meter.changes.Load() != 0 {
		t.Errorf("idle vacuum did %+v, with %d changes", stats, f.meter.changes.Load())
	}

	must(t, f.remove(ids[500:]).Commit())
	if f.vacuum(tableam.VacuumOptions{KeepSize: true}); int64(f.pages.Count()) != pages {
		t.Error("KeepSize shortened the file")
	}
	// A scan that began before the cut reads past the new end.
	scan, err := f.Scan(t.Context(), tableam.ScanOptions{Schema: f.schema, Stats: new(tableam.ScanStats)})
	must(t, err)
	f.vacuum(tableam.VacuumOptions{})
	c := scan.Cursor()
	defer c.Close()
	c.Seek(0)
	for _, want := range []bool{true, false} {
		if b, err := c.Next(t.Context()); err != nil || (b != nil) != want || want && b.Rows != 500 {
			t.Errorf("scan across the cut gives %+v, %v", b, err)
		}
	}
	f.reopen()
	if s := f.summary(); s != (tableam.Summary{Rows: 500, Units: 2, AllVisible: 2, Frozen: 2}) {
		t.Errorf("summary is %+v", s)
	}

	must(t, f.remove(ids[:500]).Commit())
	f.vacuum(tableam.VacuumOptions{})
	if n := f.pages.Count() + f.visible.pages.Count() + f.space.pages.Count(); n != 0 {
		t.Errorf("an empty table has %d pages", n)
	}
	f.load(false, f.series(3), 1)
	if got := f.liveIDs(); !slices.Equal(got, ids[:3]) {
		t.Errorf("new rows have the ids %#x", got)
	}
}

// What dies, or is written, while indexes are being cleaned is for the next vacuum.
func TestVacuumFreesOnlyWhatItReported(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	f.load(false, f.series(4), 1)
	_, err := f.pages.Extend(1)
	must(t, err)
	must(t, f.remove([]tableam.RowID{rowID(0, 0)}).Commit())
	f.vacuum(tableam.VacuumOptions{Forget: func(dead *tableam.RowSet) error {
		must(t, f.remove([]tableam.RowID{rowID(0, 1)}).Commit())
		f.load(false, f.series(400), 1)
		if slices.ContainsFunc(f.liveIDs(), dead.Contains) || !dead.Contains(rowID(0, 0)) || !dead.Contains(rowID(1, maxSlots-1)) {
			t.Error("the wrong ids are reported")
		}
		return nil
	}})
	f.edit(0, 0, func(p *page) {
		if p.state(0) != slotUnused || p.state(1) != slotDead || p.has(pageAllVisible) {
			t.Errorf("slots have the states %#x and %#x, and the page the flags %#x", p.state(0), p.state(1), p.flags())
		}
	})
}

func TestSummaryFollowsWrites(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	expect := func(rows int64) {
		t.Helper()
		if s := f.summary(); s.Rows != rows {
			t.Errorf("summary has %d rows, want %d", s.Rows, rows)
		}
	}
	f.load(false, f.series(1000), 3)
	ids := f.liveIDs()
	txn := f.remove(ids[:100])
	expect(2900)
	f.vacuum(tableam.VacuumOptions{})
	expect(2900)
	txn.Abort()
	expect(3000)
	must(t, f.remove(ids[:10]).Commit())
	f.update(ids[20], f.series(1))
	expect(2990)
	f.reopen()
	expect(2990)
}

// Each column of the new row is given one of the old row's two values.
func TestUpdateSharesLargeValues(t *testing.T) {
	store := openStore(t)
	for _, c := range []struct {
		picks  [2]int
		copies int64
	}{{[2]int{0, 1}, 0}, {[2]int{1, 0}, 0}, {[2]int{1, 1}, 1}} {
		f := newFixture(t, store, sqltype.Text, sqltype.Text)
		f.load(true, textRow(noise(30000), noise(40000)), 1)
		g := f.meter.Storage.(*host.Generation)
		_, before := g.Size()
		ids, old := f.liveIDs(), store.Snapshot()
		o := tableam.ScanOptions{Schema: f.schema, Snapshot: old, Columns: []int{0, 1}, Stats: new(tableam.ScanStats)}
		must(t, f.Fetch(t.Context(), o, ids, func(got tableam.Fetched) error {
			b := &vector.Batch{Rows: 1, Columns: []*vector.Vector{got.Batch.Columns[c.picks[0]], got.Batch.Columns[c.picks[1]]}}
			f.update(ids[0], b)
			if _, after := g.Size(); (after-before)/40000 != c.copies {
				t.Errorf("picking %v added %d bytes", c.picks, after-before)
			}
			f.update(ids[0], b) // loses, and must end nothing that the winner holds
			return nil
		}))
		old.Release()
		must(t, g.VacuumLarge(t.Context()))
		must(t, f.Check(t.Context(), f.schema))
		must(t, f.remove(f.liveIDs()).Commit())
		must(t, errors.Join(g.VacuumLarge(t.Context()), g.Reclaim()))
		if _, left := g.Size(); left != 0 {
			t.Errorf("picking %v leaked %d bytes", c.picks, left)
		}
	}
}

func TestOneRowAllocations(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random")
	}
	f := newFixture(t, openStore(t), sqltype.Int4, sqltype.Text)
	f.load(false, f.series(100), 1)
	ctx, o, ids, one := t.Context(), f.scanOptions(), f.ids()[:1], f.series(1)
	o.Indexed = true
	versions := make([]tableam.Version, 0, 1)
	txn, w := f.begin()
	defer txn.Abort()
	for name, c := range map[string]struct {
		run   func() error
		limit float64
	}{
		"fetch": {func() error {
			return f.Fetch(ctx, o, ids, func(got tableam.Fetched) error { return loadAll(nil, got.Batch) })
		}, 0},
		"versions": {func() error {
			_, err := f.Versions(ctx, ids, false, versions)
			return err
		}, 0},
		"update": {func() error {
			outcomes, err := f.Update(ctx, tableam.ChangeOptions{Schema: f.schema, Write: w}, ids, one)
			ids[0] = outcomes[0].Successor
			return err
		}, 1},
	} {
		if n := testing.AllocsPerRun(20, func() { must(t, c.run()) }); n > c.limit {
			t.Errorf("%s makes %.0f allocations, want at most %.0f", name, n, c.limit)
		}
	}
}

func BenchmarkFetchOne(b *testing.B) {
	f := newFixture(b, openStore(b), sqltype.Int4, sqltype.Int4, sqltype.Int4, sqltype.Text)
	f.load(true, f.series(2000), 10)
	ctx, o, ids, i := b.Context(), f.scanOptions(), f.ids(), 0
	o.Indexed = true
	for b.Loop() {
		i = (i + 7919) % len(ids)
		if err := f.Fetch(ctx, o, ids[i:i+1], func(got tableam.Fetched) error { return loadAll(nil, got.Batch) }); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkUpdateOne(b *testing.B) {
	for name, rows := range map[string]int{"hot": 1, "spread": 2000} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, openStore(b), sqltype.Int4, sqltype.Int4, sqltype.Int4, sqltype.Text)
			f.load(true, f.series(rows), 10)
			ids, one, i := f.liveIDs(), f.series(1), 0
			for b.Loop() {
				i = (i + 7919) % len(ids)
				ids[i] = f.chained(ids[i], one).Successor
			}
		})
	}
}
