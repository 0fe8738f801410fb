package hybrid

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// tryVacuum returns those among some ids that Forget was given.
func (f *fixture) tryVacuum(among []tableam.RowID) (stats tableam.VacuumStats, forgotten []tableam.RowID, err error) {
	g := f.store.Generation(f.id, false)
	done := g.BeginVacuum()
	stats, err = f.Vacuum(ctx, tableam.VacuumOptions{Schema: f.schema, Forget: func(dead *tableam.RowSet) error {
		f.meter.forgets.Add(1)
		forgotten = append(forgotten, filter(among, dead.Contains)...)
		return nil
	}})
	if err == nil {
		err = errors.Join(done(), g.Reclaim())
	}
	return stats, forgotten, err
}

func (f *fixture) vacuum() tableam.VacuumStats {
	stats, _, err := f.tryVacuum(nil)
	check(err)
	return stats
}

func (f *fixture) size() int64 {
	main, _ := f.store.Generation(f.id, false).Size()
	return main
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !keep(x) })
}

func pick(ids []tableam.RowID, keys []int) (picked []tableam.RowID) {
	for _, key := range keys {
		picked = append(picked, ids[key])
	}
	return picked
}

func (f *fixture) tryDelete(ids []tableam.RowID) error {
	x := f.store.Begin()
	defer x.Abort()
	w, err := x.NewWrite(nil)
	for rest := ids; len(rest) > 0 && err == nil; rest = rest[min(len(rest), vector.MaxRows):] {
		_, err = f.Delete(ctx, tableam.ChangeOptions{Schema: f.schema, Write: w}, rest[:min(len(rest), vector.MaxRows)])
	}
	if err != nil {
		return err
	}
	return x.Commit()
}

// fetchKeys returns the first column, having checked the second against it.
func (f *fixture) fetchKeys(t testing.TB, o tableam.ScanOptions, ids []tableam.RowID) (keys []int) {
	for ids := range slices.Chunk(ids, vector.MaxRows) {
		check(f.Fetch(ctx, o, ids, func(got tableam.Fetched) error {
			check(errors.Join(got.Batch.Columns[0].Load(), got.Batch.Columns[1].Load()))
			for row, key := range got.Batch.Columns[0].Words {
				if keys = append(keys, int(key)); string(got.Batch.Columns[1].Bytes(row)) != textOf(int(key)) {
					t.Errorf("row %d has the wrong text", key)
				}
			}
			return nil
		}))
	}
	return keys
}

func TestVacuumGivesSpaceBack(t *testing.T) {
	rows := scaled(100_000, 20_000)
	random := rand.New(rand.NewPCG(1, 1)).Perm(rows)
	for name, stays := range map[string]func(key int) bool{
		"every tenth": func(key int) bool { return key%10 == 0 },
		"random":      func(key int) bool { return random[key]%10 == 0 },
		"first":       func(key int) bool { return key < rows/10 },
		"middle":      func(key int) bool { return key*10/rows == 4 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newTable(t, Config{SegmentRows: rows / 12}, sqltype.Int4, sqltype.Text)
			f.insert(0, rows)
			ids, loaded := f.wantKeys(t, count(0, rows)), f.size()
			left, dead := filter(count(0, rows), stays), pick(ids, filter(count(0, rows), func(key int) bool { return !stays(key) }))
			check(f.tryDelete(dead))
			stats, forgotten, err := f.tryVacuum(ids)
			if err != nil || !slices.Equal(forgotten, dead) || stats.Removed != int64(len(dead)) || f.meter.forgets.Load() != 1 {
				t.Fatalf("%d of %d ids were forgotten: %+v, %v", len(forgotten), len(dead), stats, err)
			}
			if size := f.size(); 100*size > 30*loaded {
				t.Errorf("%d of %d bytes are left", size, loaded)
			}
			for range 2 {
				if !slices.Equal(f.wantKeys(t, left), pick(ids, left)) {
					t.Error("row ids have changed")
				}
				o, release := f.options(tableam.ScanOptions{})
				if !slices.Equal(f.fetchKeys(t, o, ids), left) || len(must(f.Versions(ctx, dead[:2000], true, nil))) != 0 {
					t.Error("fetching finds the wrong rows")
				}
				release()
				if sum := must(f.Summary(ctx)); sum.Rows != int64(len(left)) || sum.Frozen != sum.Units {
					t.Errorf("summary is %+v", sum)
				}
				*f = *openTable(f.store, f.id, f.config, f.schema)
			}
		})
	}
}

func TestIdleVacuumTouchesNothing(t *testing.T) {
	f := openTable(openStore(t, vfs.NewSim(1)), 1, tiny, schemaOf(sqltype.Int4))
	f.insert(0, 1000)
	check(f.tryDelete(f.wantKeys(t, count(0, 1000))[100:300]))
	f.vacuum()
	*f.meter = meter{Storage: f.meter.Storage}
	end := f.store.Generation(f.id, false).LogEnd()
	if stats := f.vacuum(); stats != (tableam.VacuumStats{}) || f.store.Generation(f.id, false).LogEnd() != end {
		t.Errorf("it wrote to the log, or did %+v", stats)
	}
	if n := f.meter.reads.Load() + f.meter.appends.Load() + f.meter.forgets.Load(); n != 0 {
		t.Errorf("it made %d calls", n)
	}
}

func TestReadersOutliveRewrites(t *testing.T) {
	const rows = 640
	f := newTable(t, tiny, sqltype.Int4, sqltype.Text)
	f.insert(0, rows)
	ids := f.wantKeys(t, count(0, rows))
	stays := func(key int) bool { return key%5 == 0 && key/64 != 3 }
	left := filter(count(0, rows), stays)
	check(f.tryDelete(pick(ids, filter(count(0, rows), func(key int) bool { return !stays(key) }))))

	o, release := f.options(tableam.ScanOptions{})
	s := must(f.Scan(ctx, o))
	c := s.Cursor()
	c.Seek(0)
	unread := must(c.Next(ctx))
	check(f.tryDelete(pick(ids, left[:len(left)/2])))
	if stats := f.vacuum(); stats.Rewritten != 9 || stats.Kept != int64(len(left)/2) {
		t.Errorf("vacuum did %+v", stats)
	}
	held := f.size()

	var keys []int
	for m := 0; m < s.Morsels(); unread = must(c.Next(ctx)) {
		if unread == nil {
			if m++; m < s.Morsels() {
				c.Seek(m)
			}
			continue
		}
		for _, key := range must(vector.Values(unread.Columns[0], unread.Sel, new(vector.Vector))).Words {
			keys = append(keys, int(key))
		}
	}
	c.Close()
	if !slices.Equal(keys, left) || !slices.Equal(f.fetchKeys(t, o, ids), left) {
		t.Errorf("the old snapshot reads %v", keys)
	}
	release()
	f.vacuum()
	if f.wantKeys(t, left[len(left)/2:]); f.size() >= held {
		t.Errorf("the size went from %d to %d", held, f.size())
	}
}

func TestVacuumRemovesAbortedWork(t *testing.T) {
	for _, crash := range []bool{false, true} {
		sim := vfs.NewSim(1)
		f := openTable(openStore(t, sim), 1, tiny, schemaOf(sqltype.Int4))
		f.insert(0, 100)
		before, x := f.size(), f.store.Begin()
		var lost []tableam.RowID
		f.write(x, tableam.WriteOptions{Placed: func(_ int, ids []tableam.RowID) error {
			lost = append(lost, ids...)
			return nil
		}}, 1, func(_ int, p tableam.Part) { f.appendSeries(p, 100, 64*(slotsPerPage+1)) })
		must(f.Delete(ctx, f.change(x), append(f.wantKeys(t, count(0, 100)), lost[:100]...)))
		if crash {
			f.sibling(nil).insert(0, 1)
			f = openTable(openStore(t, sim.Crash()), 1, tiny, f.schema)
		} else {
			x.Abort()
		}
		if _, forgotten, err := f.tryVacuum(lost); err != nil || !slices.Equal(forgotten, lost) {
			t.Fatalf("%d of %d ids were forgotten: %v", len(forgotten), len(lost), err)
		}
		for range 2 {
			f.wantKeys(t, count(0, 100))
			if sum := must(f.Summary(ctx)); sum != (tableam.Summary{Rows: 100, Units: 2, AllVisible: 2, Frozen: 2}) || f.size() > before+4096 {
				t.Errorf("%d bytes became %d, with %+v", before, f.size(), sum)
			}
			f = openTable(f.store, f.id, tiny, f.schema)
		}
		check(f.Check(ctx, f.schema))
	}
}

func TestStampPagesMoveDown(t *testing.T) {
	f := newTable(t, tiny, sqltype.Int4)
	f.insert(0, 640)
	ids := f.wantKeys(t, count(0, 640))
	check(f.tryDelete(pick(ids, []int{0, 64, 128, 192})))
	x := f.store.Begin()
	must(f.Delete(ctx, f.change(x), pick(ids, []int{500, 600})))
	f.vacuum()
	check(x.Commit())
	if n := f.storage.Pages(stampFile).Count(); n != 2 {
		t.Errorf("%d stamp pages are left", n)
	}
	*f = *openTable(f.store, f.id, tiny, f.schema)
	f.wantKeys(t, filter(count(0, 640), func(key int) bool { return !slices.Contains([]int{0, 64, 128, 192, 500, 600}, key) }))
}

func TestRewriteKeepsLargeValuesAndShedsDroppedColumns(t *testing.T) {
	const rows = 40
	f := newTable(t, tiny, sqltype.Int4, sqltype.Bytea, sqltype.Int8, sqltype.Bytea)
	b, noise := f.series(0, rows), make([]byte, 5000)
	for row := range rows {
		_, _ = rand.NewChaCha8([32]byte{byte(row)}).Read(noise)
		b.Columns[1].SetBytes(row, noise)
		b.Columns[3].SetBytes(row, noise)
	}
	f.commit(tableam.WriteOptions{}, 1, func(_ int, p tableam.Part) { check(p.Append(ctx, b)) })
	ids := f.wantKeys(t, count(0, rows))
	f.schema = &tableam.Schema{Columns: slices.Clone(f.schema.Columns)}
	f.schema.Columns[2].Dropped, f.schema.Columns[3].Dropped = true, true
	check(f.tryDelete(ids[:rows-1]))
	f.vacuum()
	check(f.store.Generation(f.id, false).VacuumLarge(ctx))
	if l := must(f.directory.list(ctx)).segments[0].layout.Load(); l.rows() != 1 || l.column(2) != nil || l.column(3) == nil {
		t.Errorf("the layout is %+v", l)
	}
	o, release := f.options(tableam.ScanOptions{Columns: []int{1}})
	var got []byte
	check(f.Fetch(ctx, o, ids, func(f tableam.Fetched) error {
		got = must(vector.Values(f.Batch.Columns[0], nil, new(vector.Vector))).Bytes(0)
		return nil
	}))
	if release(); !slices.Equal(got, noise) {
		t.Error("the last row has lost its value")
	}
}

// TestPowerCutsDuringVacuum cuts the power at every operation of a vacuum that
// folds, rewrites, removes and moves segments.
func TestPowerCutsDuringVacuum(t *testing.T) {
	const rows = 384
	stays := func(key int) bool { return key < 64 || key < 128 && key%8 != 0 || key >= 256 && key%8 == 0 }
	left := filter(count(0, rows), stays)
	for cut, finished := 0, false; !finished; cut++ {
		for seed := range uint64(scaled(4, 1)) {
			sim := vfs.NewSim(seed<<16 | uint64(cut))
			f := openTable(openStore(t, sim), 1, tiny, schemaOf(sqltype.Int4, sqltype.Text))
			f.insert(0, rows)
			ids := f.wantKeys(t, count(0, rows))
			check(f.tryDelete(pick(ids, filter(count(0, rows), func(key int) bool { return !stays(key) }))))
			sim.CutAfter(cut)
			_, _, err := f.tryVacuum(nil)
			finished = err == nil && f.store.Checkpoint(ctx) == nil

			f = openTable(openStore(t, sim.Crash()), 1, tiny, f.schema)
			for range 2 {
				if !slices.Equal(f.wantKeys(t, left), pick(ids, left)) || must(f.Summary(ctx)).Rows != int64(len(left)) {
					t.Fatalf("cut %d, seed %d: the ids or the count have changed", cut, seed)
				}
				check(f.Check(ctx, f.schema))
				f.vacuum()
			}
			if got := f.segmentRows(); !slices.Equal(got, []int{64, 64, 8, 8}) || f.storage.Pages(stampFile).Count() != 0 {
				t.Fatalf("cut %d, seed %d: segments have %v rows", cut, seed, got)
			}
		}
	}
}

// TestVacuumBesideWriters has writers move rows about, by ones and by segments,
// so that every snapshot must see each key once, by scan and by id.
func TestVacuumBesideWriters(t *testing.T) {
	const rows, writers = 1200, 2
	f := newTable(t, Config{SegmentRows: 600, BlockRows: 64, MinSegmentRows: 30}, sqltype.Int4, sqltype.Text)
	f.insert(0, rows)
	ids := f.wantKeys(t, count(0, rows))
	var finished atomic.Int32
	write := func(worker int) {
		defer finished.Add(1)
		r, mine := rand.New(rand.NewPCG(5, uint64(worker))), rows/writers
		for range scaled(400, 80) {
			n := []int{1, 1, 3, 40, 200}[r.IntN(5)]
			from, x := worker*mine+r.IntN(mine-n), f.store.Begin()
			outcomes := must(f.Update(ctx, f.change(x), ids[from:from+n], f.series(from, n)))
			if r.IntN(4) == 0 {
				x.Abort()
				continue
			}
			check(x.Commit())
			for i, outcome := range outcomes {
				if ids[from+i] = outcome.Successor; outcome.Result != tableam.Done {
					t.Errorf("row %d: %+v", from+i, outcome)
				}
			}
		}
	}
	read := func() {
		o, release := f.options(tableam.ScanOptions{})
		defer release()
		keys, ids := f.readWith(o)
		if !slices.Equal(f.fetchKeys(t, o, ids), keys) || !slices.Equal(slices.Sorted(slices.Values(keys)), count(0, rows)) {
			t.Errorf("a snapshot saw %d rows, or fetched others", len(keys))
		}
	}
	check(work.Parallel(ctx, writers+2, func(_ context.Context, worker int) error {
		if worker < writers {
			write(worker)
		}
		for finished.Load() < writers && worker >= writers && !t.Failed() {
			if worker == writers {
				f.vacuum()
			} else {
				read()
			}
		}
		return nil
	}))
	f.vacuum()
	if read(); must(f.Summary(ctx)).Rows != rows || f.storage.Pages(stampFile).Count() != 0 {
		t.Errorf("summary is %+v", must(f.Summary(ctx)))
	}
}

func TestSteadyChangesDoNotGrowTheTable(t *testing.T) {
	const rows, step = 8000, 100
	f, r := newTable(t, Config{SegmentRows: 2000, MinSegmentRows: step}, sqltype.Int4, sqltype.Text), rand.New(rand.NewPCG(1, 1))
	f.insert(0, rows)
	ids := f.wantKeys(t, count(0, rows))
	var sizes []int64
	for range scaled(800, 400) {
		from, x := r.IntN(rows/step)*step, f.store.Begin()
		for i, outcome := range must(f.Update(ctx, f.change(x), ids[from:from+step], f.series(from, step))) {
			ids[from+i] = outcome.Successor
		}
		check(x.Commit())
		f.vacuum()
		sizes = append(sizes, f.size())
	}
	if early, late := slices.Max(sizes[:len(sizes)/2]), slices.Max(sizes[len(sizes)/2:]); late > early+early/10 {
		t.Errorf("the size peaked at %d, and then at %d", early, late)
	}
}

// TestRegularDeletesCostNoBitmap has a table that is smaller than a bit for each row.
func TestRegularDeletesCostNoBitmap(t *testing.T) {
	f, ids := accounts(t, scaled(1e6, 6e5))
	loaded := f.size()
	check(f.tryDelete(filter(ids, func(id tableam.RowID) bool { return offsetOf(id)%10 != 0 })))
	if f.vacuum(); 100*f.size() > 35*loaded {
		t.Errorf("%d of %d bytes are left", f.size(), loaded)
	}
}
