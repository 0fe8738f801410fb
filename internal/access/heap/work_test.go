package heap

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func TestWideCopyDecodesNothing(t *testing.T) {
	store := openStore(t)
	from, to := newFixture(t, store, wideTypes()...), newFixture(t, store, wideTypes()...)
	from.load(false, from.series(vector.MaxRows), 10)
	o := from.scanOptions()
	stats := to.copyFrom(from, o)
	if decoded := o.Stats.Decoded.Load(); decoded != 0 || stats.Encoded != 0 || stats.Copied != 33*10*vector.MaxRows {
		t.Errorf("copy decoded %d values, with %+v", decoded, stats)
	}
}

func TestOnlyUsedColumnsAreDecoded(t *testing.T) {
	f := newFixture(t, openStore(t), wideTypes()...)
	f.load(true, f.series(1000), 1)
	o := f.scanOptions()
	must(t, f.scan(o, func(_ tableam.Cursor, b *vector.Batch) error {
		if b.Columns[3].Stored().MayHaveNulls() {
			t.Error("a column without NULLs may have some")
		}
		return b.Columns[30].Load()
	}))
	if n := o.Stats.Decoded.Load(); n != 1000 {
		t.Errorf("decoded %d values, want 1000", n)
	}
}

func TestVisibilityCostsNothingPerRow(t *testing.T) {
	store := openStore(t)
	for _, frozen := range []bool{true, false} {
		f := newFixture(t, store, sqltype.Int4)
		stats := f.load(frozen, f.series(vector.MaxRows), 100)
		pages, appends := int64(f.pages.Count()), f.meter.appends.Load()
		wantMarks, wantChecks := pages, int64(0)
		if !frozen {
			wantMarks, wantChecks = 0, pages
		}
		if stats.VisibilityMarks != wantMarks || f.meter.changes.Load() > appends || appends > pages/chunkPages+1 {
			t.Errorf("frozen %t: %d pages took %d marks, %d changes and %d appends", frozen, pages, stats.VisibilityMarks, f.meter.changes.Load(), appends)
		}
		o := f.scanOptions()
		must(t, f.scan(o, loadAll))
		if n := o.Stats.VisibilityChecks.Load(); n != wantChecks {
			t.Errorf("frozen %t: scan made %d checks, want %d", frozen, n, wantChecks)
		}
	}
}

func TestLargeValuesAreCompressedOnce(t *testing.T) {
	store := openStore(t)
	compressible := strings.Repeat("barge", 2000)
	for value, outOfLine := range map[string]int64{compressible: 0, noise(5000) + compressible: 300} {
		from, to := newFixture(t, store, sqltype.Text), newFixture(t, store, sqltype.Text)
		if stats := from.load(true, textRow(value), 300); stats.Large != (tableam.LargeStats{Compressed: 300, OutOfLine: outOfLine}) {
			t.Errorf("load has %+v", stats.Large)
		}
		stats := to.copyFrom(from, from.scanOptions())
		if stats.Large != (tableam.LargeStats{Copied: outOfLine, OutOfLine: outOfLine}) || stats.Copied != 300-outOfLine {
			t.Errorf("copy has %+v", stats)
		}
	}
}

func TestAllocations(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random")
	}
	store := openStore(t)
	f := newFixture(t, store, append(wideTypes(), sqltype.Text)...)
	b, one := f.series(vector.MaxRows), f.series(1)
	const batches = 20
	f.load(true, b, batches)
	o := f.scanOptions()
	sink := newFixture(t, store, append(wideTypes(), sqltype.Text)...)
	sink.meter.discard = true
	small := newFixture(t, store, append(wideTypes(), sqltype.Text)...)
	for name, c := range map[string]struct {
		run   func()
		limit float64
	}{
		"scan":    {func() { must(t, f.scan(o, loadAll)) }, batches},
		"encode":  {func() { sink.load(false, b, batches) }, batches},
		"one row": {func() { small.load(false, one, 1) }, 12},
	} {
		if n := testing.AllocsPerRun(5, c.run); n > c.limit {
			t.Errorf("%s makes %.0f allocations, want at most %.0f", name, n, c.limit)
		}
	}
}

func TestSmallWriteLogsEachPageOnce(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	f.load(false, f.series(100), 1)
	f.meter.changes.Store(0)
	f.load(false, f.series(2000), 1)
	if changes, pages := f.meter.changes.Load(), int64(f.pages.Count()); changes != pages || f.meter.appends.Load() != 0 {
		t.Errorf("%d pages took %d changes and %d appends", pages, changes, f.meter.appends.Load())
	}
}

func TestSmallPartsFillPages(t *testing.T) {
	store := openStore(t)
	whole, f := newFixture(t, store, sqltype.Int4), newFixture(t, store, sqltype.Int4)
	const parts = 2000
	b := f.series(50)
	whole.load(true, b, parts)
	txn, w := f.begin()
	writer, err := f.Insert(t.Context(), tableam.WriteOptions{Schema: f.schema, Write: w})
	must(t, err)
	for n := range parts {
		p := writer.Part(n)
		must(t, p.Append(t.Context(), b))
		must(t, p.Close(t.Context()))
	}
	_, err = writer.Finish(t.Context())
	must(t, err)
	must(t, txn.Commit())
	if got, want := f.pages.Count(), whole.pages.Count(); got > want+want/chunkPages || f.meter.appends.Load() > 3 {
		t.Errorf("small parts took %d pages and %d appends, want %d pages", got, f.meter.appends.Load(), want)
	}
}

// A part that is ahead must stop once the queue is full, and go on when its turn
// comes or give up when it is cancelled.
func TestQueueIsBounded(t *testing.T) {
	store := openStore(t)
	for _, cancelled := range []bool{false, true} {
		f := newFixture(t, store, sqltype.Text)
		f.meter.discard = true
		txn, w := f.begin()
		b := textRow(noise(1900))
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			open, err := f.Insert(ctx, tableam.WriteOptions{Schema: f.schema, Write: w})
			must(t, err)
			defer open.Abort()
			first, second, done := open.Part(0), open.Part(1), make(chan error, 1)
			go func() {
				var err error
				for i := 0; i < 4*2*maxQueuedPages && err == nil; i++ {
					err = second.Append(ctx, b)
				}
				done <- err
			}()
			synctest.Wait()
			if queued := open.(*writer).queued; len(done) != 0 || queued > maxQueuedPages+3*chunkPages {
				t.Errorf("second part did not wait, with %d pages queued", queued)
			}
			want := pgerr.Code("")
			if cancelled {
				want = pgerr.QueryCanceled
				cancel()
			} else {
				must(t, first.Close(ctx))
			}
			if err := <-done; pgerr.CodeOf(err) != want {
				t.Errorf("second part ended with %v", err)
			}
		})
		txn.Abort()
	}
}

func eachWidth(b *testing.B, run func(b *testing.B, f *fixture, types []sqltype.Type)) {
	for _, c := range []struct {
		name  string
		types []sqltype.Type
	}{{"int", []sqltype.Type{sqltype.Int4}}, {"wide", wideTypes()}, {"text", slices.Repeat([]sqltype.Type{sqltype.Text}, 8)}} {
		b.Run(c.name, func(b *testing.B) {
			run(b, newFixture(b, openStore(b), c.types...), c.types)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchBatches*vector.MaxRows*len(c.types)), "ns/value")
		})
	}
}

const benchBatches = 50

func BenchmarkEncode(b *testing.B) {
	eachWidth(b, func(b *testing.B, f *fixture, _ []sqltype.Type) {
		batch := f.series(vector.MaxRows)
		f.meter.discard = true
		for b.Loop() {
			f.load(true, batch, benchBatches)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	eachWidth(b, func(b *testing.B, f *fixture, _ []sqltype.Type) {
		f.load(true, f.series(vector.MaxRows), benchBatches)
		o := f.scanOptions()
		for b.Loop() {
			must(b, f.scan(o, loadAll))
		}
	})
}

func BenchmarkCopy(b *testing.B) {
	eachWidth(b, func(b *testing.B, f *fixture, types []sqltype.Type) {
		f.load(true, f.series(vector.MaxRows), benchBatches)
		to, o := newFixture(b, f.store, types...), f.scanOptions()
		to.meter.discard = true
		for b.Loop() {
			to.copyFrom(f, o)
		}
	})
}
