package engine

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

var path = []string{"public"}

// A db is an engine whose tables have one integer column and one method.
type db struct {
	*Engine
	t      *testing.T
	fs     *vfs.Sim
	method string
}

func options(fs vfs.FS) Options {
	return Options{Dir: "data", FS: fs, Tune: func(o *host.Options) {
		o.ManualCheckpoints, o.DirectWriteBytes, o.LogFileBytes = true, 16<<10, 64<<10
	}}
}

func open(t *testing.T, fs *vfs.Sim, method string) *db {
	t.Helper()
	e, err := Open(options(fs))
	if err != nil {
		t.Fatal(err)
	}
	return &db{e, t, fs, method}
}

// each runs a test on both methods, and checks the structures afterwards.
func each(t *testing.T, test func(*testing.T, *db)) {
	for _, method := range []string{"heap", "hybrid"} {
		t.Run(method, func(t *testing.T) {
			d := open(t, vfs.NewSim(1), method)
			test(t, d)
			d.ok(d.Check(t.Context()))
			d.ok(d.Close())
		})
	}
}

func (d *db) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *db) fails(err error, want pgerr.Code) {
	d.t.Helper()
	if pgerr.CodeOf(err) != want {
		d.t.Fatalf("got %v, want code %s", err, want)
	}
}

// crash cuts the power and opens what is left.
func (d *db) crash() {
	d.t.Helper()
	survivor := d.fs.Crash()
	_ = d.Close() // every operation now fails
	*d = *open(d.t, survivor, d.method)
}

func (d *db) begin() *Txn { return d.Connect().Begin() }

// run does some steps in one transaction.
func (d *db) run(steps ...step) error {
	txn := d.begin()
	defer txn.Abort()
	if err := do(txn, steps...); err != nil {
		return err
	}
	return txn.Commit()
}

// blocked starts f, and returns once that waits for a lock.
func (d *db) blocked(f func() error) <-chan error {
	d.t.Helper()
	done := make(chan error, 1)
	go func() { done <- f() }()
	for d.LockWaiters() == 0 {
		if len(done) > 0 {
			d.t.Fatalf("did not wait: %v", <-done)
		}
		runtime.Gosched()
	}
	return done
}

type step func(context.Context, *Txn) error

func do(txn *Txn, steps ...step) error {
	for _, s := range steps {
		if err := s(context.Background(), txn); err != nil {
			return err
		}
	}
	return nil
}

func (d *db) create(name string) step { return d.createIn("public", name, catalog.Table) }

func (d *db) createIn(schema, name string, kind catalog.RelationKind) step {
	return func(ctx context.Context, txn *Txn) error {
		scope := txn.Scope(path)
		n, err := scope.CreationSchema(ctx, schema)
		if err != nil {
			return err
		}
		rel := &catalog.Relation{
			Namespace: n.OID, Name: name, Kind: kind, Persistence: catalog.Permanent, Method: d.method,
			Schema: &tableam.Schema{Columns: []tableam.Column{{Name: "a", Type: sqltype.Int8, Storage: sqltype.Plain}}},
			Rules:  make([]catalog.ColumnRules, 1),
		}
		if n.Temporary {
			rel.Persistence = catalog.Temporary
		}
		if rel.OID, err = scope.NewID(ctx); err != nil {
			return err
		}
		if err := scope.Put(ctx, rel); err != nil {
			return err
		}
		return txn.Reset(rel)
	}
}

func on(name string, mode lock.Mode, f func(context.Context, *Txn, *catalog.Relation) error) step {
	return func(ctx context.Context, txn *Txn) error {
		rel, err := txn.Scope(path).Relation(ctx, catalog.Name{Name: name}, mode)
		if err != nil {
			return err
		}
		if rel == nil {
			return pgerr.New(pgerr.UndefinedTable, "no table %s", name)
		}
		return f(ctx, txn, rel)
	}
}

func drop(name string) step {
	return on(name, lock.AccessExclusive, func(ctx context.Context, txn *Txn, rel *catalog.Relation) error {
		casualties, err := txn.schema.Casualties(ctx, []catalog.Object{rel})
		txn.schema.Drop(casualties)
		return err
	})
}

func truncate(name string) step {
	return on(name, lock.AccessExclusive, func(_ context.Context, txn *Txn, rel *catalog.Relation) error { return txn.Reset(rel) })
}

func insert(name string, rows []int64) step {
	return write(name, lock.RowExclusive, InsertOptions{}, rows)
}

func refresh(name string, rows []int64) step {
	return write(name, lock.Exclusive, InsertOptions{Replace: true}, rows)
}

// write inserts rows, and does some more steps just before it finishes.
func write(name string, mode lock.Mode, o InsertOptions, rows []int64, during ...step) step {
	return on(name, mode, func(ctx context.Context, txn *Txn, rel *catalog.Relation) (err error) {
		s := txn.Statement(StatementOptions{Write: txn.NewWrite})
		defer s.Close()
		w, err := s.Insert(ctx, rel, o)
		if err != nil {
			return err
		}
		defer w.Abort()
		part := w.Part(0)
		for chunk := range slices.Chunk(rows, vector.MaxRows) {
			v := &vector.Vector{Type: sqltype.Int8, Words: chunk}
			if err := part.Append(ctx, &vector.Batch{Columns: []*vector.Vector{v}, Rows: len(chunk)}); err != nil {
				return err
			}
		}
		if err := do(txn, during...); err != nil {
			return err
		}
		if err := part.Close(ctx); err != nil {
			return err
		}
		_, err = w.Finish(ctx)
		return err
	})
}

// rows returns n values that do not compress, and differ with the seed.
func rows(seed, n int) []int64 {
	values := make([]int64, n)
	x := uint64(seed)
	for i := range values {
		x = x*6364136223846793005 + 1442695040888963407
		values[i] = int64(x)
	}
	return values
}

// read returns the rows that a snapshot sees, or a new one if that is nil.
func read(txn *Txn, name string, snapshot tableam.Snapshot) (values []int64, err error) {
	err = do(txn, on(name, lock.AccessShare, func(ctx context.Context, txn *Txn, rel *catalog.Relation) error {
		if snapshot == nil {
			s := txn.Snapshot()
			defer s.Release()
			snapshot = s
		}
		stored, err := txn.Read(rel, snapshot)
		if err != nil {
			return err
		}
		o := tableam.ScanOptions{Schema: rel.Schema, Snapshot: snapshot, Columns: []int{0}}
		return table.Scan(ctx, stored, o, func(b *vector.Batch, _ []tableam.RowID) error {
			v, err := vector.Values(b.Columns[0], b.Sel, new(vector.Vector))
			if err == nil {
				values = append(values, v.Words...)
			}
			return err
		})
	}))
	return values, err
}

func (d *db) sees(txn *Txn, name string, snapshot tableam.Snapshot, want []int64) {
	d.t.Helper()
	got, err := read(txn, name, snapshot)
	if d.ok(err); !slices.Equal(got, want) {
		d.t.Fatalf("%s has %d rows, which are not the %d expected", name, len(got), len(want))
	}
}

func (d *db) has(name string, want []int64) {
	d.t.Helper()
	txn := d.begin()
	defer txn.Abort()
	d.sees(txn, name, nil, want)
}

// stored returns the number of tables' generations that have files.
func (d *db) stored() int {
	d.t.Helper()
	names, err := d.fs.List("data/data")
	d.ok(err)
	found := map[int]bool{}
	for _, name := range names {
		number, _, _ := strings.Cut(name, ".")
		id, err := strconv.Atoi(number)
		if d.ok(err); id >= host.FirstID {
			found[id] = true
		}
	}
	return len(found)
}

func (d *db) keeps(generations int) {
	d.t.Helper()
	if got := d.stored(); got != generations {
		d.t.Fatalf("%d generations have files, want %d", got, generations)
	}
}
