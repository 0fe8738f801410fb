package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// everyKind returns objects that use every field that the catalog stores.
func everyKind(tables int) []catalog.Object {
	const schema, function, view = 9000, 9001, 9002
	objects := []catalog.Object{
		&catalog.Namespace{OID: schema, Name: "s é"},
		&catalog.Function{
			OID: function, Namespace: schema, Name: "f", Result: sqltype.Text, ReturnsSet: true, Volatility: catalog.Stable, Strict: true,
			Params: []catalog.Param{{Type: systype.Oid}, {Name: "b", Type: sqltype.Date, Default: "NULL"}},
			Body:   fmt.Sprint(rows(1, 20000)), Canonical: true, Uses: []catalog.OID{schema},
		},
	}
	for i := range catalog.OID(tables) {
		objects = append(objects, &catalog.Relation{
			OID: view + i, Namespace: schema, Name: fmt.Sprint("v", i), Kind: catalog.View, Persistence: catalog.Unlogged,
			Method: "m", Query: strings.Repeat("SELECT ", int(i%3)*500), Uses: []catalog.OID{function},
			Schema: &tableam.Schema{
				Columns: []tableam.Column{
					{Name: "a", Type: sqltype.NumericOf(10, -2), Storage: sqltype.Main, Compression: tableam.Zstd},
					{Name: "b", Type: sqltype.Int2, Dropped: true},
				},
				Options: []tableam.Option{{Name: "fillfactor", Value: "50"}, {Name: "x"}},
			},
			Rules: []catalog.ColumnRules{{NotNull: true, NotNullName: "n", Default: "f()", DefaultUses: []catalog.OID{function}}, {}},
		})
	}
	return objects
}

func put(objects []catalog.Object) step {
	return func(ctx context.Context, txn *Txn) error {
		for _, o := range objects {
			if err := txn.schema.Put(ctx, o); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestCatalogOnEitherMethod(t *testing.T) {
	for _, method := range []string{"heap", "hybrid"} {
		t.Run(method, func(t *testing.T) {
			fs := vfs.NewSim(1)
			o := options(fs)
			o.CatalogMethod = method
			e, err := Open(o)
			d := &db{e, t, fs, method}
			d.ok(err)
			objects := everyKind(3000)
			d.ok(d.run(put(objects), d.create("t"), insert("t", many), d.create("gone")))
			d.crash()
			changed := objects[5].(*catalog.Relation).Clone()
			changed.Schema.Columns[0].Storage, objects[5] = sqltype.External, changed
			d.ok(d.run(put(objects[5:6]), refresh("t", others), drop("gone")))
			d.ok(d.run(put(objects[5:6]), refresh("t", few)))
			d.ok(d.Close())

			d = open(t, d.fs, method)
			if meta := string(d.store.Meta()); !strings.HasPrefix(meta, metaPrefix+method+"\n") {
				t.Errorf("the meta bytes are %q", meta)
			}
			txn := d.begin()
			// A catalog completes the descriptors that it is given.
			expected := catalog.New(nil, nil).ForDatabase(1, objects).Begin(nil, "")
			for _, o := range objects {
				want := expected.Object(o.ID())
				if got := txn.schema.Object(want.ID()); !reflect.DeepEqual(got, want) {
					t.Fatalf("got %+v, want %+v", got, want)
				}
			}
			d.has("t", few)
			d.fails(d.run(insert("gone", few)), pgerr.UndefinedTable)
			d.ok(errors.Join(d.Check(t.Context()), d.Close()))
		})
	}
}

type renamed struct{ tableam.Method }

func (renamed) Name() string { return "other" }

func TestMissingMethod(t *testing.T) {
	fs := vfs.NewSim(1)
	o := options(fs)
	o.Methods = []tableam.Method{renamed{heap.New()}}
	e, err := Open(o)
	d := &db{e, t, fs, "other"}
	d.ok(err)
	d.ok(d.run(d.create("t"), insert("t", many)))
	d.crash()
	d.fails(d.run(insert("t", few)), pgerr.UndefinedObject)
	d.keeps(1)
	d.ok(d.run(drop("t")))
	d.keeps(0)
	d.ok(d.Close())

	o.FS, o.CatalogMethod = vfs.NewMem(), "other"
	e, err = Open(o)
	d.ok(err)
	d.ok(e.Close())
	_, err = Open(options(o.FS))
	d.fails(err, pgerr.UndefinedObject)
	e, err = Open(o)
	d.ok(err)
	d.ok(e.Close())
}

func TestDroppedPublicSchemaStaysDropped(t *testing.T) {
	d := open(t, vfs.NewSim(1), "heap")
	d.ok(d.run(func(ctx context.Context, txn *Txn) error {
		casualties, err := txn.schema.Casualties(ctx, []catalog.Object{txn.Scope(nil).Namespace("public")})
		txn.schema.Drop(casualties)
		return err
	}))
	d.crash()
	d.fails(d.run(d.create("t")), pgerr.InvalidSchemaName)
	d.ok(d.Close())
}

func TestTemporaryTables(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		syncs := 0
		d.fs.Intercept(func(op vfs.Op) error {
			if op.Kind == vfs.OpSync {
				syncs++
			}
			return nil
		})
		conn := d.Connect()
		for _, s := range []step{d.createIn(catalog.TemporaryAlias, "t", catalog.Table), insert("t", many), refresh("t", others)} {
			syncs = 0
			txn := conn.Begin()
			d.ok(do(txn, s))
			d.ok(txn.Commit())
		}
		if syncs != 0 {
			t.Errorf("%d syncs for a temporary table", syncs)
		}
		d.sees(conn.Begin(), "t", nil, others)
		d.fails(d.run(insert("t", few)), pgerr.UndefinedTable)
		d.ok(conn.Close())
		if left := d.begin().schema.Relations(); len(left) != 0 || len(d.generations.lists) != 0 {
			t.Errorf("relations %v and generations %v are left", left, d.generations.lists)
		}

		d.ok(d.run(d.createIn(catalog.TemporaryAlias, "t", catalog.Table), insert("t", many), d.create("u")))
		d.crash()
		if left := d.begin().schema.Relations(); len(left) != 1 {
			t.Errorf("relations %v survived", left)
		}
	})
}

func TestDeadlockThroughATransactionWait(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		d.ok(d.run(d.create("t")))
		a, b := d.begin(), d.begin()
		wa, err := a.NewWrite()
		d.ok(err)
		wb, err := b.NewWrite()
		d.ok(err)
		d.ok(do(a, truncate("t")))
		waiter := d.blocked(func() error { return wa.Wait(t.Context(), wb.ID()) })
		d.fails(do(b, insert("t", few)), pgerr.DeadlockDetected)
		b.Abort()
		d.ok(<-waiter)
		d.ok(a.Commit())
	})
}

func TestSizeAndEstimateIgnoreAnotherTransactionsRefresh(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		d.ok(d.run(d.create("t"), insert("t", many)))
		refresher := d.begin()
		d.ok(do(refresher, refresh("t", nil)))
		d.ok(d.run(on("t", lock.AccessShare, func(ctx context.Context, txn *Txn, rel *catalog.Relation) error {
			size, _, err := txn.RelationSize(rel)
			if n := txn.EstimateRows(ctx, rel); n != int64(len(many)) || size < 8*n || txn.IsNew(rel) {
				t.Errorf("%d rows in %d bytes", n, size)
			}
			return err
		})))
		refresher.Abort()
	})
}

// A state has the rows of each table that exists.
type state map[string][]int64

func (d *db) state() state {
	s := state{}
	txn := d.begin()
	defer txn.Abort()
	for _, id := range txn.schema.Relations() {
		name := txn.schema.Object(id).(*catalog.Relation).Name
		values, err := read(txn, name, nil)
		d.ok(err)
		s[name] = values
	}
	return s
}

// history commits transactions until one fails, and returns how many did not.
func history(d *db) (acknowledged int) {
	for _, steps := range [][]step{
		{d.create("a"), insert("a", many)},
		{refresh("a", others), d.create("b"), insert("b", few)},
		{truncate("a"), insert("a", few), drop("b"), d.create("b"), insert("b", many)},
		{drop("a")},
	} {
		if d.run(steps...) != nil {
			break
		}
		if acknowledged++; acknowledged == 2 && d.Checkpoint(context.Background()) != nil {
			break
		}
	}
	return acknowledged
}

var historyStates = []state{{}, {"a": many}, {"a": others, "b": few}, {"a": few, "b": many}, {"b": many}}

func (d *db) recovers(label string, acknowledged int) {
	d.t.Helper()
	d.crash()
	got := d.state()
	allowed := historyStates[acknowledged:min(acknowledged+2, len(historyStates))]
	if !slices.ContainsFunc(allowed, func(s state) bool { return maps.EqualFunc(s, got, slices.Equal) }) {
		d.t.Fatalf("%s: tables %v are wrong after %d commits", label, slices.Sorted(maps.Keys(got)), acknowledged)
	}
	if d.stored() > len(got) {
		d.t.Fatalf("%s: orphans are left", label)
	}
	d.ok(errors.Join(d.Check(d.t.Context()), d.Close()))
}

func TestPowerCutAtEveryOperation(t *testing.T) {
	for _, method := range []string{"heap", "hybrid"} {
		for cut, acknowledged := 0, 0; acknowledged < len(historyStates)-1; cut++ {
			d := &db{t: t, fs: vfs.NewSim(uint64(cut)), method: method}
			d.fs.CutAfter(cut)
			var err error
			if d.Engine, err = Open(options(d.fs)); err == nil {
				acknowledged = history(d)
			} else {
				d = open(t, d.fs.Crash(), method)
			}
			d.recovers(fmt.Sprint(method, ", cut ", cut), acknowledged)
		}
	}
}

// A commit whose fsync fails may be on disk all the same, so its files must stay.
func TestFailureOfAnyOneOperation(t *testing.T) {
	for failing, reached := 0, true; reached; failing++ {
		d := open(t, vfs.NewSim(uint64(failing)), "heap")
		var ops atomic.Int64
		d.fs.Intercept(func(vfs.Op) error {
			if ops.Add(1) == int64(failing+1) {
				return errors.New("injected failure")
			}
			return nil
		})
		acknowledged := history(d)
		reached = ops.Load() > int64(failing)
		d.recovers(fmt.Sprint("operation ", failing), acknowledged)
	}
}
