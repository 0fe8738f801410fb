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

func TestScanReadsOnlyWhatIsLoaded(t *testing.T) {
	f := newTable(t, Config{}, sqltype.Int4, sqltype.Text, sqltype.Int8)
	f.insert(0, 40000, 40000)
	var stats tableam.ScanStats
	f.read(tableam.ScanOptions{Stats: &stats})
	if reads, decoded := f.meter.reads.Load(), stats.Decoded.Load(); reads != 2 || decoded != 80000 {
		t.Errorf("one column of two segments took %d reads and decoded %d values", reads, decoded)
	}
}

func TestFiltersSkipSegmentsAndBlocks(t *testing.T) {
	f := newTable(t, tiny, sqltype.Int4, sqltype.Int8)
	f.insert(0, 64, 64, 64)
	var stats tableam.ScanStats
	keys, _ := f.read(tableam.ScanOptions{Columns: []int{0}, Filters: []tableam.Range{{Column: 1, Min: 2 * 95, Max: 2 * 96}}, Stats: &stats})
	if !slices.Equal(keys, count(80, 32)) || stats.Skipped.Load() != 160 || f.meter.reads.Load() != 2 {
		t.Errorf("got %v after skipping %d rows, in %d reads", keys, stats.Skipped.Load(), f.meter.reads.Load())
	}
}

func TestFetchDecodesSingleValues(t *testing.T) {
	f := newTable(t, Config{}, sqltype.Int4, sqltype.Text)
	f.insert(0, 65536)
	ids := f.wantKeys(t, count(0, 65536))
	f.meter.readBytes.Store(0)
	o, release := f.options(tableam.ScanOptions{})
	defer release()
	var got string
	check(f.Fetch(ctx, o, ids[50000:50001], func(f tableam.Fetched) error {
		got = string(f.Batch.Columns[1].Bytes(0))
		return nil
	}))
	if want := string(f.series(50000, 1).Columns[1].Bytes(0)); got != want || o.Stats.Decoded.Load() != 2 || f.meter.readBytes.Load() > 2*chunkBytes {
		t.Errorf("got %q, want %q; decoded %d values of %d bytes", got, want, o.Stats.Decoded.Load(), f.meter.readBytes.Load())
	}
}

func TestFetchKeepsTheOrderGiven(t *testing.T) {
	f := newTable(t, Config{SegmentRows: 200, BlockRows: 50, MinSegmentRows: 8}, sqltype.Int4, sqltype.Text)
	f.insert(0, 5)
	f.insert(5, 595)
	ids := f.wantKeys(t, count(0, 600))
	want := slices.Concat(rand.New(rand.NewPCG(1, 1)).Perm(600), count(0, 600), slices.Repeat([]int{77}, 40))
	asked := []tableam.RowID{segmentBit | 99<<offsetBits, ids[599] + 1}
	for _, key := range want {
		asked = append(asked, ids[key])
	}
	o, release := f.options(tableam.ScanOptions{})
	defer release()
	var got []int
	batches := 0
	check(f.Fetch(ctx, o, asked, func(fetched tableam.Fetched) error {
		b, found := fetched.Batch, fetched.IDs
		batches++
		check(b.Columns[0].Load())
		check(b.Columns[1].Load())
		for row, key := range b.Columns[0].Words {
			got = append(got, int(key))
			if found[row] != ids[key] || asked[fetched.Places[row]] != ids[key] || !slices.Equal(b.Columns[1].Bytes(row), f.series(int(key), 1).Columns[1].Bytes(0)) {
				t.Errorf("row %d has the wrong id or text", key)
			}
		}
		return nil
	}))
	if !slices.Equal(got, want) || batches != 1 {
		t.Errorf("got %v in %d batches", got, batches)
	}
}

func TestBatchesAreCappedInBytes(t *testing.T) {
	const rows, size = 200, 100 << 10
	f := newTable(t, Config{}, sqltype.Text)
	value := vector.New(sqltype.Text)
	value.AppendString(strings.Repeat("x", size))
	b := &vector.Batch{Columns: []*vector.Vector{new(vector.Vector)}, Rows: rows}
	b.Columns[0].Repeat(value, 0, rows)
	f.commit(tableam.WriteOptions{}, 1, func(_ int, p tableam.Part) { check(p.Append(ctx, b)) })
	f.schema = schemaOf(sqltype.Text, sqltype.Text)
	f.schema.Columns[1].Missing = value
	value.SetString(0, strings.Repeat("y", 3*size))

	for column, size := range []int{size, 3 * size} {
		o, release := f.options(tableam.ScanOptions{Columns: []int{column}})
		s, total := must(f.Scan(ctx, o)), 0
		c := s.Cursor()
		for m := range s.Morsels() {
			eachBatch(c, m, func(b *vector.Batch) {
				if total += b.Len(); b.Len()*size > vector.TargetBytes {
					t.Errorf("a batch has %d values of %d bytes", b.Len(), size)
				}
			})
		}
		c.Close()
		release()
		if total != rows {
			t.Errorf("read %d rows", total)
		}
	}
}
