package hybrid

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/internal/invariant"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func TestSegmentSizes(t *testing.T) {
	const k = 1 << 10
	for name, c := range map[string]struct{ parts, segments []int }{
		"one row":             {[]int{1}, nil},
		"small parts":         {[]int{2048, 0, 2000, 47}, nil},
		"just large enough":   {[]int{2048, 2048}, []int{4096}},
		"no small remainder":  {[]int{70000}, []int{70000}},
		"long part":           {[]int{200 * k}, []int{64 * k, 64 * k, 72 * k}},
		"many tiny parts":     {slices.Repeat([]int{10}, 5000), []int{50000}},
		"selective filter":    {slices.Repeat([]int{655}, 220), []int{64 * k, 220*655 - 64*k}},
		"small between large": {[]int{5, 40 * k, 3, 4, 64 * k, 0, 9}, []int{5, 40 * k, 7, 64 * k, 9}},
		"encoded and merged":  {slices.Repeat([]int{16 * k}, 8), []int{64 * k, 64 * k}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newTable(t, Config{}, sqltype.Int4)
			stats := f.insert(0, c.parts...)
			total := 0
			for _, n := range c.parts {
				total += n
			}
			f.wantKeys(t, count(0, total))
			if got := f.segmentRows(); !slices.Equal(got, c.segments) {
				t.Errorf("segments have %v rows, want %v", got, c.segments)
			}
			if stats.Rows != int64(total) || stats.Encoded != stats.Rows || (stats.Path == segmentPath) != (c.segments != nil) {
				t.Errorf("stats are %+v", stats)
			}
			if n := f.meter.appends.Load(); n > 2 {
				t.Errorf("tiny segments and their entries took %d appends", n)
			}
		})
	}
}

func TestWritesKeepTheirOrder(t *testing.T) {
	f, r, total := newTable(t, tiny, sqltype.Int4, sqltype.Text), rand.New(rand.NewPCG(1, 1)), 0
	for range 60 {
		n := []int{1, 3, 7, 20, 150}[r.IntN(5)]
		f.insert(total, n/2, n-n/2)
		total += n
	}
	f.wantKeys(t, count(0, total))
	f = openTable(f.store, f.id, tiny, f.schema)
	f.insert(total, 100)
	f.wantKeys(t, count(0, total+100))
}

func TestOrderWithManyHeapMorsels(t *testing.T) {
	f, total := newTable(t, Config{SegmentBytes: 1 << 30, MinSegmentBytes: 1 << 30}, sqltype.Int4, sqltype.Text), 0
	for i := range 14 {
		if i%4 == 1 || i == 12 {
			f.insert(total, 5000)
			total += 5000
			continue
		}
		b := f.series(total, 1000)
		for row := range b.Rows {
			b.Columns[1].SetString(row, strings.Repeat("x", 1500))
		}
		f.commit(tableam.WriteOptions{}, 1, func(_ int, p tableam.Part) { check(p.Append(ctx, b)) })
		total += b.Rows
	}
	f.wantKeys(t, count(0, total))

	o, release := f.options(tableam.ScanOptions{})
	defer release()
	if n := must(f.rows.Scan(ctx, o)).Morsels(); n < 3 {
		t.Fatalf("the heap has only %d morsels", n)
	}
	s := must(f.Scan(ctx, o))
	c, keys := s.Cursor(), make([][]int, s.Morsels())
	defer c.Close()
	for _, m := range rand.New(rand.NewPCG(1, 1)).Perm(s.Morsels()) {
		eachBatch(c, m, func(b *vector.Batch) {
			for _, key := range must(vector.Values(b.Columns[0], b.Sel, new(vector.Vector))).Words {
				keys[m] = append(keys[m], int(key))
			}
		})
	}
	if !slices.Equal(slices.Concat(keys...), count(0, total)) {
		t.Error("morsels differ when they are read out of order")
	}
}

func TestFlushTurnsToTheHeap(t *testing.T) {
	for _, before := range []int{0, 3, 200} {
		f := newTable(t, tiny, sqltype.Int4)
		x, placed := f.store.Begin(), map[int][]tableam.RowID{}
		w := must(f.Insert(ctx, tableam.WriteOptions{Schema: f.schema, Write: must(x.NewWrite(nil)), Placed: func(part int, ids []tableam.RowID) error {
			placed[part] = append(placed[part], ids...)
			return nil
		}}))
		for n := range 3 {
			p := w.Part(n)
			f.appendSeries(p, n*(before+1), before)
			if n == 1 {
				check(w.Flush(ctx))
			}
			f.appendSeries(p, n*(before+1)+before, 1)
			check(p.Close(ctx))
		}
		must(w.Finish(ctx))
		check(x.Commit())
		ids := f.wantKeys(t, count(0, 3*(before+1)))
		for n, want := range slices.Collect(slices.Chunk(ids, before+1)) {
			if !slices.Equal(placed[n], want) {
				t.Errorf("with %d rows, part %d was told %x, want %x", before, n, placed[n], want)
			}
		}
		if slices.ContainsFunc(ids[2*before+1:], inSegment) || inSegment(ids[0]) != (before == 200) {
			t.Errorf("with %d rows, ids are %x", before, ids)
		}
	}
}

func TestBacklogIsBounded(t *testing.T) {
	f := newTable(t, Config{}, sqltype.Int4, sqltype.Text)
	b := f.series(0, 500)
	for row := range b.Rows {
		b.Columns[1].SetString(row, strings.Repeat("x", 1900))
	}
	x := f.store.Begin()
	defer x.Abort()
	synctest.Test(t, func(t *testing.T) {
		const parts = 60
		w := must(f.Insert(ctx, tableam.WriteOptions{Schema: f.schema, Write: must(x.NewWrite(nil))}))
		defer w.Abort()
		slow, closed := w.Part(0), 0
		go func() {
			for n := 1; n <= parts; n++ {
				p := w.Part(n)
				check(p.Append(ctx, b))
				check(p.Close(ctx))
				closed++
			}
		}()
		synctest.Wait()
		if closed == 0 || closed*len(b.Columns[1].Data) > maxBacklog*9/8 {
			t.Errorf("%d parts of 1 MB closed ahead of the first", closed)
		}
		check(slow.Close(ctx))
		synctest.Wait()
		if rows := must(w.Finish(ctx)).Rows; rows != parts*500 {
			t.Errorf("wrote %d rows", rows)
		}
	})
}

func TestThrottledPartWatchesItsContext(t *testing.T) {
	m := merger{backlog: maxBacklog + 1}
	canceled, cancel := context.WithCancel(ctx)
	cancel()
	if err := m.deposit(canceled, nil, 1, leftover{}); pgerr.CodeOf(err) != pgerr.QueryCanceled {
		t.Errorf("got %v", err)
	}
}

func TestCopyDecodesNothing(t *testing.T) {
	const rows = 70000
	types := slices.Concat(slices.Repeat([]sqltype.Type{sqltype.Int4, sqltype.Numeric}, 16), []sqltype.Type{sqltype.Text})
	src := newTable(t, Config{}, types...)
	src.insert(0, rows-100, 100)
	dst := src.sibling(nil)
	written, read := dst.copyFrom(src, nil)
	if written.Encoded != 0 || written.Copied != 33*rows || read.Decoded.Load() != 0 {
		t.Errorf("wrote %+v, decoded %d", written, read.Decoded.Load())
	}
	if written.VisibilityMarks != 2 || read.VisibilityChecks.Load() != 2 {
		t.Errorf("two segments took %d marks and %d checks", written.VisibilityMarks, read.VisibilityChecks.Load())
	}
	var stats tableam.ScanStats
	if keys, _ := dst.read(tableam.ScanOptions{Stats: &stats}); !slices.Equal(keys, count(0, rows)) || stats.VisibilityChecks.Load() != 0 {
		t.Errorf("the frozen copy has %d rows and took %d checks", len(keys), stats.VisibilityChecks.Load())
	}
	if got := must(dst.Summary(ctx)); got != (tableam.Summary{Rows: rows, Units: 2, AllVisible: 2, Frozen: 2}) {
		t.Errorf("summary is %+v", got)
	}
	check(dst.Check(ctx, dst.schema))
}

func TestCopyGoesColumnByColumn(t *testing.T) {
	const rows = 5000
	src := newTable(t, Config{}, sqltype.Int4, sqltype.Int4, sqltype.Varchar.WithLength(20))
	src.insert(0, rows)
	for name, c := range map[string]struct {
		last   sqltype.Type
		step   func(*vector.Batch) *vector.Batch
		copied int64
	}{
		"other modifier": {sqltype.Varchar, nil, 2 * rows},
		"loaded and computed": {sqltype.Varchar.WithLength(20), func(b *vector.Batch) *vector.Batch {
			check(b.Columns[0].Load())
			return &vector.Batch{Columns: []*vector.Vector{b.Columns[0], b.Columns[0].Clone(), b.Columns[2]}, Rows: b.Rows}
		}, 2 * rows},
		"selected": {sqltype.Varchar.WithLength(20), func(b *vector.Batch) *vector.Batch {
			return &vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: vector.Range(1, b.Rows)}
		}, 0},
	} {
		dst := src.sibling(schemaOf(sqltype.Int4, sqltype.Int4, c.last))
		if stats, _ := dst.copyFrom(src, c.step); stats.Copied != c.copied || stats.Copied+stats.Encoded != 3*stats.Rows {
			t.Errorf("%s: %+v", name, stats)
		}
		check(dst.Check(ctx, dst.schema))
	}
}

func TestLargeValuesFollowStorage(t *testing.T) {
	const rows = 20
	noise := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	short, long := strings.Repeat("ab", 3000), string(noise)+strings.Repeat("ab", 3000)
	withMode := func(mode sqltype.Storage) *tableam.Schema {
		s := schemaOf(sqltype.Bytea)
		s.Columns[0].Storage = mode
		return s
	}
	for _, c := range []struct {
		value    string
		from, to sqltype.Storage
		blocks   int64
		large    tableam.LargeStats
	}{
		{short, sqltype.Extended, sqltype.Extended, rows, tableam.LargeStats{}},
		{long, sqltype.Extended, sqltype.Extended, 0, tableam.LargeStats{Copied: rows, OutOfLine: rows}},
		{long, sqltype.Extended, sqltype.Main, 0, tableam.LargeStats{Copied: rows}},
		{long, sqltype.External, sqltype.External, 0, tableam.LargeStats{Copied: rows, OutOfLine: rows}},
		{long, sqltype.Plain, sqltype.Plain, rows, tableam.LargeStats{}},
		{short, sqltype.Plain, sqltype.Extended, 0, tableam.LargeStats{Compressed: rows}},
		{short, sqltype.Extended, sqltype.Plain, 0, tableam.LargeStats{}},
	} {
		src := openTable(openStore(t, nil), 1, tiny, withMode(c.from))
		b := &vector.Batch{Columns: []*vector.Vector{vector.New(sqltype.Bytea)}, Rows: rows}
		for range rows {
			b.Columns[0].AppendString(c.value)
		}
		src.commit(tableam.WriteOptions{}, 1, func(_ int, p tableam.Part) { check(p.Append(ctx, b)) })
		dst := src.sibling(withMode(c.to))
		if stats, _ := dst.copyFrom(src, nil); stats.Copied != c.blocks || stats.Large != c.large {
			t.Errorf("%c to %c: %+v", c.from, c.to, stats)
		}
		check(src.store.Generation(src.id, false).Drop())
		check(dst.Check(ctx, dst.schema))
		dst.sibling(nil).copyFrom(dst, func(b *vector.Batch) *vector.Batch {
			v := must(vector.Values(b.Columns[0], nil, new(vector.Vector)))
			if string(v.Bytes(0)) != c.value || b.Columns[0].IsPacked(0) == (c.to == sqltype.Plain) {
				t.Errorf("%c to %c: wrong value or form", c.from, c.to)
			}
			return b
		})
	}
}

func TestWidestTable(t *testing.T) {
	f := newTable(t, tiny, slices.Repeat([]sqltype.Type{sqltype.Int8}, 1600)...)
	f.insert(1e9, 100)
	f = openTable(f.store, f.id, tiny, f.schema)
	if keys, _ := f.read(tableam.ScanOptions{Columns: []int{1599}}); len(keys) != 100 || keys[99] != (1e9+99)*1600 {
		t.Errorf("got %v", keys)
	}
}

func TestAllocations(t *testing.T) {
	if invariant.Enabled || raceEnabled {
		t.Skip("instrumented builds allocate more")
	}
	f := newTable(t, Config{}, sqltype.Int4, sqltype.Text)
	x := f.store.Begin()
	defer x.Abort()
	o := tableam.WriteOptions{Schema: f.schema, Write: must(x.NewWrite(nil))}
	insert := func(table tableam.Table, b *vector.Batch, batches int) float64 {
		return testing.AllocsPerRun(10, func() {
			w := must(table.Insert(ctx, o))
			p := w.Part(0)
			for range batches {
				check(p.Append(ctx, b))
			}
			check(p.Close(ctx))
			must(w.Finish(ctx))
		})
	}
	plain := must(heap.New().Open(f.store.Generation(2, false)))
	if got, base := insert(f.table, f.series(0, 1), 1), insert(plain, f.series(0, 1), 1); got > base+2 {
		t.Errorf("one row takes %v allocations, and %v in a heap", got, base)
	}
	loaded, ids := accounts(t, 5000)
	reading, release := loaded.options(tableam.ScanOptions{})
	defer release()
	check(loaded.tryDelete(ids[:1]))
	versions := make([]tableam.Version, 0, 1)
	if n := testing.AllocsPerRun(100, func() {
		check(loaded.Fetch(ctx, reading, ids[1:2], ignore))
		must(loaded.Versions(ctx, ids[:1], true, versions))
	}); n != 0 {
		t.Errorf("reading one row takes %v allocations", n)
	}
	b := f.series(0, vector.MaxRows)
	if few, many := insert(f.table, b, 4), insert(f.table, b, 44); many > few+20 {
		t.Errorf("4 batches take %v allocations, and 44 take %v", few, many)
	}
}
