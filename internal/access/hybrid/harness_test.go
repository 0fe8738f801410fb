package hybrid

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

var (
	ctx  = context.Background()
	tiny = Config{SegmentRows: 64, BlockRows: 16, MinSegmentRows: 8}
)

func must[T any](x T, err error) T {
	check(err)
	return x
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// scaled picks the size of a test.
func scaled(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// meter counts the calls on a block file.
type meter struct {
	tableam.Storage
	appends, reads, readBytes, forgets atomic.Int64
}

type meteredBlocks struct {
	tableam.BlockFile
	*meter
}

func (m *meter) Blocks() tableam.BlockFile { return meteredBlocks{m.Storage.Blocks(), m} }

func (m meteredBlocks) Append(w tableam.Write, blocks [][]byte) ([]tableam.BlockRef, error) {
	m.appends.Add(1)
	return m.BlockFile.Append(w, blocks)
}

func (m meteredBlocks) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	m.reads.Add(1)
	m.readBytes.Add(int64(ref.Len))
	return m.BlockFile.Read(ref, buf)
}

func (m meteredBlocks) View(ref tableam.BlockRef, from, to uint32, read func([]byte) error) error {
	m.readBytes.Add(int64(to - from))
	return m.BlockFile.View(ref, from, to, read)
}

func openStore(t testing.TB, fs vfs.FS) *host.Store {
	s := must(host.Open(host.Options{FS: fs, Dir: "db", Volatile: fs == nil, ManualCheckpoints: true, LogFileBytes: 1 << 18}))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

type fixture struct {
	*table
	meter  *meter
	store  *host.Store
	id     uint64
	schema *tableam.Schema
}

func schemaOf(types ...sqltype.Type) *tableam.Schema {
	s := new(tableam.Schema)
	for i, typ := range types {
		s.Columns = append(s.Columns, tableam.Column{Name: fmt.Sprint("c", i), Type: typ, Storage: typ.Storage})
	}
	return s
}

func openTable(s *host.Store, id uint64, c Config, schema *tableam.Schema) *fixture {
	m := &meter{Storage: s.Generation(id, false)}
	return &fixture{must(NewWith(c).Open(m)).(*table), m, s, id, schema}
}

// newTable makes a table in memory, which is checked when the test ends.
func newTable(t testing.TB, c Config, types ...sqltype.Type) *fixture {
	f := openTable(openStore(t, nil), 1, c, schemaOf(types...))
	t.Cleanup(func() {
		if err := f.Check(ctx, f.schema); err != nil {
			t.Error(err)
		}
	})
	return f
}

// sibling makes an empty table in the same store.
func (f *fixture) sibling(schema *tableam.Schema) *fixture {
	return openTable(f.store, must(f.store.NextID()), f.config, cmp.Or(schema, f.schema))
}

func textOf(key int) string { return "value " + strconv.Itoa(key*7919%100003) }

// series returns a batch in which every value is made from its row's key.
func (f *fixture) series(from, n int) *vector.Batch {
	b := &vector.Batch{Rows: n}
	for id, c := range f.schema.Columns {
		v := vector.New(c.Type)
		for key := from; key < from+n; key++ {
			if c.Type.Kind == sqltype.Bytes {
				v.AppendString(textOf(key))
			} else {
				v.AppendInt(int64(key * (id + 1)))
			}
		}
		b.Columns = append(b.Columns, v)
	}
	return b
}

// write runs a write whose parts two workers fill, and leaves it uncommitted.
func (f *fixture) write(x *host.Txn, o tableam.WriteOptions, parts int, fill func(n int, p tableam.Part)) tableam.WriteStats {
	o.Schema, o.Write = f.schema, must(x.NewWrite(nil))
	w := must(f.Insert(ctx, o))
	defer w.Abort()
	var next atomic.Int64
	check(work.Parallel(ctx, min(parts, 2), func(ctx context.Context, _ int) error {
		for n := int(next.Add(1) - 1); n < parts; n = int(next.Add(1) - 1) {
			p := w.Part(n)
			fill(n, p)
			check(p.Close(ctx))
		}
		return nil
	}))
	return must(w.Finish(ctx))
}

func (f *fixture) commit(o tableam.WriteOptions, parts int, fill func(n int, p tableam.Part)) tableam.WriteStats {
	x := f.store.Begin()
	stats := f.write(x, o, parts, fill)
	check(x.Commit())
	return stats
}

func (f *fixture) appendSeries(p tableam.Part, from, n int) {
	for end := from + n; from < end; from += vector.MaxRows {
		check(p.Append(ctx, f.series(from, min(end-from, vector.MaxRows))))
	}
}

// insert commits consecutive keys, in parts of the given sizes.
func (f *fixture) insert(from int, sizes ...int) tableam.WriteStats {
	starts := []int{from}
	for _, n := range sizes {
		starts = append(starts, starts[len(starts)-1]+n)
	}
	return f.commit(tableam.WriteOptions{}, len(sizes), func(n int, p tableam.Part) { f.appendSeries(p, starts[n], sizes[n]) })
}

// options fills in what o lacks: all columns, and a new snapshot.
func (f *fixture) options(o tableam.ScanOptions) (_ tableam.ScanOptions, release func()) {
	snapshot := f.store.Snapshot()
	o.Schema, o.Snapshot, o.Stats = f.schema, snapshot, cmp.Or(o.Stats, new(tableam.ScanStats))
	if o.Columns == nil {
		o.Columns = count(0, len(f.schema.Columns))
	}
	return o, snapshot.Release
}

func eachBatch(c tableam.Cursor, morsel int, visit func(*vector.Batch)) {
	c.Seek(morsel)
	for b := must(c.Next(ctx)); b != nil; b = must(c.Next(ctx)) {
		visit(b)
	}
}

// read returns the first column, and the row ids.
func (f *fixture) read(o tableam.ScanOptions) (keys []int, ids []tableam.RowID) {
	o, release := f.options(o)
	defer release()
	return f.readWith(o)
}

func (f *fixture) readWith(o tableam.ScanOptions) (keys []int, ids []tableam.RowID) {
	o.RowIDs = true
	s := must(f.Scan(ctx, o))
	c := s.Cursor()
	defer c.Close()
	for m := range s.Morsels() {
		eachBatch(c, m, func(b *vector.Batch) {
			check(b.Columns[0].Load())
			rowIDs := c.RowIDs()
			for _, row := range b.Selection() {
				keys, ids = append(keys, int(b.Columns[0].Words[row])), append(ids, rowIDs[row])
			}
		})
	}
	return keys, ids
}

func (f *fixture) wantKeys(t testing.TB, want []int) []tableam.RowID {
	t.Helper()
	keys, ids := f.read(tableam.ScanOptions{})
	if !slices.Equal(keys, want) {
		t.Fatalf("got %d keys, want %d:\n%.300s\n%.300s", len(keys), len(want), fmt.Sprint(keys), fmt.Sprint(want))
	}
	return ids
}

// copyFrom is CREATE TABLE AS, with a step that may change each batch.
func (f *fixture) copyFrom(src *fixture, step func(*vector.Batch) *vector.Batch) (tableam.WriteStats, *tableam.ScanStats) {
	o, release := src.options(tableam.ScanOptions{})
	defer release()
	s := must(src.Scan(ctx, o))
	return f.commit(tableam.WriteOptions{Frozen: true}, s.Morsels(), func(n int, p tableam.Part) {
		c := s.Cursor()
		defer c.Close()
		eachBatch(c, n, func(b *vector.Batch) {
			if step != nil {
				b = step(b)
			}
			check(p.Append(ctx, b))
		})
	}), o.Stats
}

func (f *fixture) change(x *host.Txn) tableam.ChangeOptions {
	return tableam.ChangeOptions{Schema: f.schema, Write: must(x.NewWrite(nil))}
}

func (f *fixture) segmentRows() (rows []int) {
	for _, s := range must(f.directory.list(ctx)).segments {
		rows = append(rows, s.layout.Load().rows())
	}
	return rows
}

func count(from, n int) []int {
	keys := make([]int, n)
	for i := range keys {
		keys[i] = from + i
	}
	return keys
}
