package heap

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t testing.TB) *host.Store {
	store, err := host.Open(host.Options{FS: vfs.NewMem(), Dir: "db", Volatile: true, Budget: mem.NewBudget(256 << 20)})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

// meter counts the calls that a table makes on its storage.
type meter struct {
	tableam.Storage
	changes, appends atomic.Int64
	// discard drops appended pages, to leave only the cost of filling them.
	discard bool
}

func (m *meter) Change(w tableam.Write, edit func(tableam.Editor) error) error {
	m.changes.Add(1)
	return m.Storage.Change(w, edit)
}

func (m *meter) Pages(file int) tableam.PageFile { return meteredFile{m.Storage.Pages(file), m} }

type meteredFile struct {
	tableam.PageFile
	meter *meter
}

func (f meteredFile) Append(w tableam.Write, pages []tableam.Page) (tableam.PageNo, error) {
	if f.meter.appends.Add(1); f.meter.discard {
		return 0, nil
	}
	return f.PageFile.Append(w, pages)
}

type fixture struct {
	*Table
	t      testing.TB
	store  *host.Store
	meter  *meter
	schema *tableam.Schema
}

func newFixture(t testing.TB, store *host.Store, types ...sqltype.Type) *fixture {
	id, err := store.NextID()
	must(t, err)
	f := &fixture{t: t, store: store, meter: &meter{Storage: store.Generation(id, false)}, schema: new(tableam.Schema)}
	for i, typ := range types {
		f.schema.Columns = append(f.schema.Columns, tableam.Column{Name: strconv.Itoa(i), Type: typ, Storage: typ.Storage})
	}
	f.reopen()
	return f
}

func (f *fixture) reopen() {
	var err error
	f.Table, err = Open(f.meter, 0)
	must(f.t, err)
}

func (f *fixture) begin() (*host.Txn, tableam.Write) {
	txn := f.store.Begin()
	w, err := txn.NewWrite(nil)
	must(f.t, err)
	return txn, w
}

// write commits what fill appends to one part.
func (f *fixture) write(frozen bool, fill func(tableam.Part) error) (tableam.WriteStats, error) {
	txn, w := f.begin()
	writer, err := f.Insert(f.t.Context(), tableam.WriteOptions{Schema: f.schema, Write: w, Frozen: frozen})
	must(f.t, err)
	defer writer.Abort()
	part := writer.Part(0)
	if err := fill(part); err != nil {
		txn.Abort()
		return tableam.WriteStats{}, err
	}
	must(f.t, part.Close(f.t.Context()))
	stats, err := writer.Finish(f.t.Context())
	must(f.t, err)
	return stats, txn.Commit()
}

func (f *fixture) load(frozen bool, b *vector.Batch, times int) tableam.WriteStats {
	stats, err := f.write(frozen, func(p tableam.Part) (err error) {
		for i := 0; i < times && err == nil; i++ {
			err = p.Append(f.t.Context(), b)
		}
		return err
	})
	must(f.t, err)
	return stats
}

func (f *fixture) scanOptions() tableam.ScanOptions {
	snapshot := f.store.Snapshot()
	f.t.Cleanup(snapshot.Release)
	o := tableam.ScanOptions{Schema: f.schema, Snapshot: snapshot, Stats: new(tableam.ScanStats)}
	for id := range f.schema.Columns {
		o.Columns = append(o.Columns, id)
	}
	return o
}

func (f *fixture) scan(o tableam.ScanOptions, visit func(tableam.Cursor, *vector.Batch) error) error {
	s, err := f.Scan(f.t.Context(), o)
	if err != nil {
		return err
	}
	c := s.Cursor()
	defer c.Close()
	for morsel := range s.Morsels() {
		c.Seek(morsel)
		for {
			b, err := c.Next(f.t.Context())
			if err == nil && b != nil {
				err = visit(c, b)
			}
			if err != nil {
				return err
			}
			if b == nil {
				break
			}
		}
	}
	return nil
}

func (f *fixture) ids() (ids []tableam.RowID) {
	o := f.scanOptions()
	o.RowIDs = true
	must(f.t, f.scan(o, func(c tableam.Cursor, _ *vector.Batch) error {
		ids = append(ids, c.RowIDs()...)
		return nil
	}))
	return ids
}

func (f *fixture) copyFrom(from *fixture, o tableam.ScanOptions) tableam.WriteStats {
	stats, err := f.write(true, func(p tableam.Part) error {
		return from.scan(o, func(_ tableam.Cursor, b *vector.Batch) error { return p.Append(f.t.Context(), b) })
	})
	must(f.t, err)
	return stats
}

// update replaces a row, or deletes it if b is nil, and commits.
func (f *fixture) update(id tableam.RowID, b *vector.Batch) (successor tableam.RowID) {
	txn, w := f.begin()
	o, ids := tableam.ChangeOptions{Schema: f.schema, Write: w}, []tableam.RowID{id}
	var outcomes []tableam.Outcome
	var err error
	if b == nil {
		outcomes, err = f.Delete(f.t.Context(), o, ids)
	} else {
		outcomes, err = f.Update(f.t.Context(), o, ids, b)
	}
	must(f.t, err)
	must(f.t, txn.Commit())
	return outcomes[0].Successor
}

func (f *fixture) edit(file int, no tableam.PageNo, change func(*page)) {
	must(f.t, f.meter.Change(nil, func(e tableam.Editor) error {
		p, err := e.Page(file, no)
		if err == nil {
			change((*page)(p))
		}
		return err
	}))
}

func loadAll(_ tableam.Cursor, b *vector.Batch) error {
	for _, v := range b.Columns {
		if err := v.Load(); err != nil {
			return err
		}
	}
	return nil
}

func wideTypes() []sqltype.Type {
	return slices.Concat(slices.Repeat([]sqltype.Type{sqltype.Int4}, 16), slices.Repeat([]sqltype.Type{sqltype.Numeric}, 17))
}

// series returns a batch in which every column counts up.
func (f *fixture) series(rows int) *vector.Batch {
	b := &vector.Batch{Rows: rows}
	for _, c := range f.schema.Columns {
		v := vector.New(c.Type)
		for i := range rows {
			if c.Type.Kind == sqltype.Bytes {
				v.AppendString("row number " + strconv.Itoa(i))
			} else {
				v.AppendInt(int64(100_000_000 + i))
			}
		}
		b.Columns = append(b.Columns, v)
	}
	return b
}

// textRow returns a batch of one row.
func textRow(values ...string) *vector.Batch {
	b := &vector.Batch{Rows: 1}
	for _, s := range values {
		v := vector.New(sqltype.Text)
		v.AppendString(s)
		b.Columns = append(b.Columns, v)
	}
	return b
}

func noise(n int) string {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return string(b)
}
