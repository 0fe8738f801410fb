package amtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// database is a store with some tables. Its methods and those of its tables
// fail the test on an error, unless they return one.
type database struct {
	t      *testing.T
	method tableam.Method
	fs     vfs.FS
	store  *host.Store
	tables []*table
	// created counts the tables, dropped ones included.
	created uint64
}

func newDatabase(t *testing.T, m tableam.Method) *database {
	db := &database{t: t, method: m, fs: vfs.NewMem()}
	db.must(db.open())
	t.Cleanup(func() { db.must(db.store.Close()) })
	return db
}

func (db *database) must(err error) {
	db.t.Helper()
	if err != nil {
		db.t.Fatal(err)
	}
}

// open starts the store, with limits low enough that modest tables are written
// directly and outgrow the cache.
func (db *database) open() error {
	store, err := host.Open(host.Options{
		FS: db.fs, Dir: "db", Budget: mem.NewBudget(64 << 20), ManualCheckpoints: true,
		DirectWriteBytes: 64 << 10, LogFileBytes: 256 << 10, CacheBytes: 2 << 20,
	})
	if err != nil {
		return err
	}
	db.store = store
	for _, t := range db.tables {
		if err := t.open(); err != nil {
			return err
		}
	}
	return nil
}

func (db *database) reopen() {
	db.t.Helper()
	db.must(db.store.Close())
	db.must(db.open())
}

func (db *database) check() {
	db.t.Helper()
	for _, t := range db.tables {
		db.must(t.Check(db.t.Context(), t.schema))
	}
}

type table struct {
	tableam.Table
	db         *database
	method     tableam.Method
	generation uint64
	schema     *tableam.Schema
}

func (db *database) create(schema *tableam.Schema) *table { return db.createUsing(db.method, schema) }

func (db *database) createUsing(m tableam.Method, schema *tableam.Schema) *table {
	db.t.Helper()
	db.created++
	t := &table{db: db, method: m, generation: db.created, schema: schema}
	db.must(t.open())
	db.tables = append(db.tables, t)
	return t
}

func (t *table) open() (err error) {
	t.Table, err = t.method.Open(t.db.store.Generation(t.generation, false))
	return err
}

func (t *table) drop() {
	t.db.t.Helper()
	t.db.tables = slices.DeleteFunc(t.db.tables, func(u *table) bool { return u == t })
	t.db.must(t.db.store.Generation(t.generation, false).Drop())
}

// alter gives the table a changed copy of its schema.
func (t *table) alter(change func(*tableam.Schema)) {
	t.schema = &tableam.Schema{Columns: slices.Clone(t.schema.Columns)}
	change(t.schema)
}

// transact runs f as the only write of a transaction, and commits.
func (db *database) transact(f func(w tableam.Write) error) error {
	txn := db.store.Begin()
	w, err := txn.NewWrite(nil)
	if err == nil {
		err = f(w)
	}
	if err != nil {
		txn.Abort()
		return err
	}
	return txn.Commit()
}

func (db *database) newWrite(txn *host.Txn) tableam.Write {
	db.t.Helper()
	w, err := txn.NewWrite(nil)
	db.must(err)
	return w
}

// writing says how rows are handed to a writer.
type writing struct {
	frozen      bool
	compression tableam.Compression
	placed      func(part int, ids []tableam.RowID) error
	// workers is the number of goroutines. Zero means one.
	workers int
}

// source appends the rows of one part.
type source func(ctx context.Context, part int, to tableam.Part) error

// write runs a writer as the contract prescribes.
func (t *table) write(w tableam.Write, how writing, parts int, from source) (tableam.WriteStats, error) {
	ctx := t.db.t.Context()
	writer, err := t.Insert(ctx, tableam.WriteOptions{
		Schema: t.schema, Write: w, Frozen: how.frozen, Compression: how.compression, Placed: how.placed,
	})
	if err != nil {
		return tableam.WriteStats{}, err
	}
	defer writer.Abort()
	var next atomic.Int64
	err = work.Parallel(ctx, how.workers, func(ctx context.Context, _ int) error {
		for n := int(next.Add(1) - 1); n < parts; n = int(next.Add(1) - 1) {
			part := writer.Part(n)
			if err := from(ctx, n, part); err != nil {
				return err
			}
			if err := part.Close(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return tableam.WriteStats{}, err
	}
	return writer.Finish(ctx)
}

// appendRows spoils each batch after use, to catch a part that keeps it.
func (t *table) appendRows(ctx context.Context, to tableam.Part, rows []row) error {
	for some := range slices.Chunk(rows, vector.MaxRows) {
		b := batchOf(t.schema, some)
		if err := to.Append(ctx, b); err != nil {
			return err
		}
		for _, id := range liveColumns(t.schema) {
			v := b.Columns[id]
			clear(v.Words)
			clear(v.Data)
			clear(v.Nulls)
			clear(v.Scales)
		}
	}
	return nil
}

func (t *table) insert(w tableam.Write, how writing, parts ...[]row) error {
	stats, err := t.write(w, how, len(parts), func(ctx context.Context, n int, to tableam.Part) error {
		return t.appendRows(ctx, to, parts[n])
	})
	if n := len(slices.Concat(parts...)); err == nil && stats.Rows != int64(n) {
		return fmt.Errorf("writer counts %d rows, want %d", stats.Rows, n)
	}
	return err
}

// load inserts rows and commits.
func (t *table) load(how writing, parts ...[]row) *table {
	t.db.t.Helper()
	t.db.must(t.db.transact(func(w tableam.Write) error { return t.insert(w, how, parts...) }))
	return t
}

func (t *table) scanOptions(s tableam.Snapshot) tableam.ScanOptions {
	return tableam.ScanOptions{Schema: t.schema, Snapshot: s, Columns: liveColumns(t.schema), RowIDs: true, Stats: new(tableam.ScanStats)}
}

// eachBatch reads one morsel.
func eachBatch(ctx context.Context, c tableam.Cursor, morsel int, visit func(*vector.Batch) error) error {
	c.Seek(morsel)
	for {
		b, err := c.Next(ctx)
		if b == nil || err != nil {
			return err
		}
		if b.Len() == 0 || b.Rows > vector.MaxRows || !slices.IsSorted(b.Sel) {
			return fmt.Errorf("batch selects %d of %d rows, or not in order", b.Len(), b.Rows)
		}
		if err := visit(b); err != nil {
			return err
		}
	}
}

// scan visits every batch, in order.
func (t *table) scan(o tableam.ScanOptions, visit func(tableam.Cursor, *vector.Batch) error) error {
	s, err := t.Scan(t.db.t.Context(), o)
	if err != nil {
		return err
	}
	c := s.Cursor()
	defer c.Close()
	for morsel := 0; err == nil && morsel < s.Morsels(); morsel++ {
		err = eachBatch(t.db.t.Context(), c, morsel, func(b *vector.Batch) error { return visit(c, b) })
	}
	return err
}

// contents is rows with their ids.
type contents struct {
	rows []row
	ids  []tableam.RowID
}

func (c *contents) add(o *tableam.ScanOptions, b *vector.Batch, ids []tableam.RowID) error {
	if !slices.EqualFunc(b.Columns, o.Columns, func(v *vector.Vector, id int) bool { return v.Type.Is(o.Schema.Columns[id].Type) }) {
		return errors.New("batch does not have the columns asked for")
	}
	rows, err := rowsOf(b)
	c.rows = append(c.rows, rows...)
	if o.RowIDs && len(ids) != b.Rows {
		return fmt.Errorf("batch of %d rows has %d ids", b.Rows, len(ids))
	}
	for i := 0; o.RowIDs && i < b.Len(); i++ {
		c.ids = append(c.ids, ids[b.Row(i)])
	}
	return err
}

func (t *table) read(o tableam.ScanOptions) (c contents, err error) {
	err = t.scan(o, func(cursor tableam.Cursor, b *vector.Batch) error {
		if !o.RowIDs {
			return c.add(&o, b, nil)
		}
		return c.add(&o, b, cursor.RowIDs())
	})
	return c, err
}

func (t *table) fetch(o tableam.ScanOptions, ids []tableam.RowID) (c contents, err error) {
	for some := range slices.Chunk(ids, vector.MaxRows) {
		err := t.Fetch(t.db.t.Context(), o, some, func(got tableam.Fetched) error {
			b, ids := got.Batch, got.IDs
			return c.add(&o, b, ids)
		})
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

// snapshot returns what is committed now. It lasts until the end of the test,
// so the store must not be reopened meanwhile.
func (db *database) snapshot() tableam.Snapshot {
	s := db.store.Snapshot()
	db.t.Cleanup(s.Release)
	return s
}

func (db *database) snapshotOf(txn *host.Txn) tableam.Snapshot {
	s := txn.Snapshot()
	db.t.Cleanup(s.Release)
	return s
}

func (t *table) readCommitted() (contents, error) {
	s := t.db.store.Snapshot()
	defer s.Release()
	return t.read(t.scanOptions(s))
}

func (t *table) committed() contents {
	t.db.t.Helper()
	c, err := t.readCommitted()
	t.db.must(err)
	return c
}

// expectOrder compares the committed rows with want, in order.
func (t *table) expectOrder(want []row) {
	t.db.t.Helper()
	t.db.must(difference(t.committed().rows, want))
}

// expect compares the committed rows with want, in any order.
func (t *table) expect(want ...[]row) {
	t.db.t.Helper()
	t.db.must(difference(sorted(t.committed().rows), sorted(slices.Concat(want...))))
}

// expectAt compares the rows that a snapshot sees with want, in any order.
func (t *table) expectAt(s tableam.Snapshot, want ...[]row) {
	t.db.t.Helper()
	c, err := t.read(t.scanOptions(s))
	t.db.must(err)
	t.db.must(difference(sorted(c.rows), sorted(slices.Concat(want...))))
}

// change updates rows, or deletes them if successors is nil.
func (t *table) change(o tableam.ChangeOptions, ids []tableam.RowID, successors []row) (all []tableam.Outcome, err error) {
	o.Schema = t.schema
	for some := range slices.Chunk(ids, vector.MaxRows) {
		var outcomes []tableam.Outcome
		if successors == nil {
			outcomes, err = t.Delete(t.db.t.Context(), o, some)
		} else {
			outcomes, err = t.Update(t.db.t.Context(), o, some, batchOf(t.schema, successors[len(all):][:len(some)]))
		}
		if err != nil {
			return nil, err
		}
		if len(outcomes) != len(some) {
			return nil, fmt.Errorf("%d outcomes for %d rows", len(outcomes), len(some))
		}
		all = append(all, outcomes...)
	}
	return all, nil
}

// apply is a change in which every row must be Done. It returns the successors.
func (t *table) apply(w tableam.Write, ids []tableam.RowID, successors []row) ([]tableam.RowID, error) {
	outcomes, err := t.change(tableam.ChangeOptions{Write: w}, ids, successors)
	next := make([]tableam.RowID, len(outcomes))
	for i, o := range outcomes {
		if next[i] = o.Successor; o.Result != tableam.Done || (o.Successor == 0) != (successors == nil) {
			return nil, fmt.Errorf("row %d has outcome %+v, want Done", i, o)
		}
	}
	return next, err
}

func (t *table) mustApply(w tableam.Write, ids []tableam.RowID, successors []row) []tableam.RowID {
	t.db.t.Helper()
	next, err := t.apply(w, ids, successors)
	t.db.must(err)
	return next
}
