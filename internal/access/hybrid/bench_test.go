package hybrid

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// accounts returns a table of three numbers and a filler, with its ids.
func accounts(t testing.TB, rows int) (*fixture, []tableam.RowID) {
	f := openTable(openStore(t, nil), 1, Config{}, schemaOf(sqltype.Int4, sqltype.Int4, sqltype.Int4, sqltype.Text))
	filler := vector.New(sqltype.Text)
	filler.AppendString(strings.Repeat(" ", 84))
	f.commit(tableam.WriteOptions{Frozen: true}, 1, func(_ int, p tableam.Part) {
		for from := 0; from < rows; from += vector.MaxRows {
			b := f.series(from, min(rows-from, vector.MaxRows))
			b.Columns[3].Repeat(filler, 0, b.Rows)
			check(p.Append(ctx, b))
		}
	})
	_, ids := f.read(tableam.ScanOptions{})
	return f, ids
}

func ignore(tableam.Fetched) error { return nil }

func BenchmarkFetchOneRow(b *testing.B) {
	f, ids := accounts(b, 1e6)
	for name, every := range map[string]int{"clean": 0, "stamped": 20} {
		b.Run(name, func(b *testing.B) {
			f := f
			if every != 0 {
				f, _ = accounts(b, 1e6)
				check(f.tryDelete(filter(ids, func(id tableam.RowID) bool { return offsetOf(id)%every == 0 })))
			}
			o, release := f.options(tableam.ScanOptions{})
			defer release()
			for i := 0; b.Loop(); i = (i + 7919) % len(ids) {
				check(f.Fetch(ctx, o, ids[i:i+1], ignore))
			}
		})
	}
}

func BenchmarkUpdateOneRow(b *testing.B) {
	f, ids := accounts(b, b.N+4096)
	row, order := f.series(0, 1), rand.Perm(b.N)
	x := f.store.Begin()
	defer x.Abort()
	o := f.change(x)
	b.ResetTimer()
	for _, i := range order {
		must(f.Update(ctx, o, ids[i:i+1], row))
	}
}

func BenchmarkInsertOneRow(b *testing.B) {
	f, _ := accounts(b, 1e5)
	for name, table := range map[string]tableam.Table{"hybrid": f.table, "heap": f.rows} {
		b.Run(name, func(b *testing.B) {
			x, row := f.store.Begin(), f.series(0, 1)
			defer x.Abort()
			o := tableam.WriteOptions{Schema: f.schema, Write: must(x.NewWrite(nil))}
			for b.Loop() {
				w := must(table.Insert(ctx, o))
				p := w.Part(0)
				check(p.Append(ctx, row))
				check(p.Close(ctx))
				must(w.Finish(ctx))
			}
		})
	}
}

// BenchmarkUpdateAll rewrites a table by full batches, which make segments, and
// by batches that are just too small for that.
func BenchmarkUpdateAll(b *testing.B) {
	const rows = 1 << 20
	for name, size := range map[string]int{"segments": vector.MaxRows, "pages": minSegmentUpdate - 1} {
		b.Run(name, func(b *testing.B) {
			var bytes int64
			for b.Loop() {
				b.StopTimer()
				f, ids := accounts(b, rows)
				x, batch := f.store.Begin(), f.series(0, size)
				o := f.change(x)
				b.StartTimer()
				for ; len(ids) >= size; ids = ids[size:] {
					must(f.Update(ctx, o, ids[:size], batch))
				}
				check(x.Commit())
				bytes = f.size()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
			b.ReportMetric(float64(bytes)/rows, "bytes/row")
		})
	}
}

func BenchmarkManySegments(b *testing.B) {
	f := openTable(openStore(b, nil), 1, tiny, schemaOf(sqltype.Int4))
	f.insert(0, 5000*64)
	f = openTable(f.store, f.id, Config{}, f.schema)
	o, release := f.options(tableam.ScanOptions{})
	defer release()
	must(f.Summary(ctx))
	b.Run("Summary", func(b *testing.B) {
		for b.Loop() {
			must(f.Summary(ctx))
		}
	})
	b.Run("Scan", func(b *testing.B) {
		for b.Loop() {
			must(f.Scan(ctx, o))
		}
	})
}

// BenchmarkCopySeries shows the fixed cost of a segment.
func BenchmarkCopySeries(b *testing.B) {
	const segments = 64
	src := newTable(b, Config{}, sqltype.Int4)
	src.insert(0, slices.Repeat([]int{64 << 10}, segments)...)
	for b.Loop() {
		dst := src.sibling(nil)
		dst.copyFrom(src, nil)
		check(src.store.Generation(dst.id, false).Drop())
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/segments, "ns/segment")
}
