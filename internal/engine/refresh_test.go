package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func relation(txn *Txn, name string) *catalog.Relation {
	rel, _ := txn.Scope(path).Relation(context.Background(), catalog.Name{Name: name}, lock.None)
	return rel
}

func (d *db) createView(name, input string) step {
	return func(_ context.Context, txn *Txn) error {
		return do(txn, d.createIn("public", name, catalog.MaterializedView), redefine(name, "first", input))
	}
}

func redefine(name, query, input string) step {
	return on(name, lock.AccessExclusive, func(ctx context.Context, txn *Txn, rel *catalog.Relation) error {
		rel = rel.Clone()
		rel.Query, rel.Uses = query, []catalog.OID{relation(txn, input).OID}
		return txn.schema.Put(ctx, rel)
	})
}

// copyInto refreshes a view to the rows of a table, with a hold.
func copyInto(name, input string, during ...step) step {
	return on(name, lock.Exclusive, func(_ context.Context, txn *Txn, view *catalog.Relation) error {
		r, s := txn.BeginRefresh(view), txn.Snapshot()
		defer r.Close()
		defer s.Release()
		values, err := read(txn, input, s)
		if err == nil {
			err = do(txn, append(during, refresh(name, values))...)
		}
		if err != nil {
			return err
		}
		return r.Record(s, Refresh{At: time.Now(), Rows: int64(len(values)), Signature: "\xff"}, true)
	})
}

// deleteAll and vacuum work on the table t.
func deleteAll() step {
	return on("t", lock.RowExclusive, func(ctx context.Context, txn *Txn, rel *catalog.Relation) error {
		s := txn.Snapshot()
		defer s.Release()
		stored, err := txn.Read(rel, s)
		w, werr := txn.NewWrite()
		if err = errors.Join(err, werr); err != nil {
			return err
		}
		var all []tableam.RowID
		err = table.Scan(ctx, stored, tableam.ScanOptions{Schema: rel.Schema, Snapshot: s, RowIDs: true}, func(b *vector.Batch, ids []tableam.RowID) error {
			for i := range b.Len() {
				all = append(all, ids[b.Row(i)])
			}
			return nil
		})
		if err == nil {
			_, err = stored.Delete(ctx, tableam.ChangeOptions{Schema: rel.Schema, Write: w}, all)
		}
		return err
	})
}

func vacuum(retention time.Duration, report *VacuumReport) step {
	return on("t", lock.ShareUpdateExclusive, func(ctx context.Context, txn *Txn, rel *catalog.Relation) (err error) {
		*report, err = txn.Vacuum(ctx, rel, VacuumOptions{Freeze: true, Retention: &retention})
		return err
	})
}

func isStale(txn *Txn, name string) bool {
	s := txn.Snapshot()
	defer s.Release()
	return txn.Stale(relation(txn, name), s)
}

// baseline returns the rows of an input that a view's bookmark sees, or why it has none.
func (d *db) baseline(txn *Txn, name, input string) (values []int64, reason string) {
	d.t.Helper()
	r, s := txn.BeginRefresh(relation(txn, name)), txn.Snapshot()
	defer r.Close()
	defer s.Release()
	b, reason := r.Baseline(s)
	if b == nil {
		return nil, reason
	}
	values, err := read(txn, input, b.Snapshot)
	if d.ok(err); b.Rows != int64(len(values)) || b.Signature != "\xff" {
		d.t.Fatalf("the bookmark sees %d rows, and its report is %+v", len(values), b.Refresh)
	}
	return values, ""
}

// expects checks the view v of the table t. A reason need only be part of the one given.
func (d *db) expects(stale bool, held []int64, reason string) {
	d.t.Helper()
	txn := d.begin()
	defer txn.Abort()
	got, why := d.baseline(txn, "v", "t")
	if is := isStale(txn, "v"); is != stale || !slices.Equal(got, held) || !strings.Contains(why, reason) || (why == "") != (reason == "") {
		d.t.Fatalf("stale %v, %d rows held, reason %q; want %v, %d, %q", is, len(got), why, stale, len(held), reason)
	}
}

func (d *db) setUpView() []int64 {
	d.t.Helper()
	d.ok(d.run(d.create("t"), insert("t", rows(1, 100)), d.createView("v", "t"), copyInto("v", "t")))
	return rows(1, 100)
}

func TestRecordFollowsItsTransaction(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		first := d.setUpView()
		d.expects(false, first, "")
		txn := d.begin()
		d.ok(do(txn, insert("t", rows(2, 1))))
		if !isStale(txn, "v") {
			t.Error("the transaction's own write does not count")
		}
		d.ok(do(txn, copyInto("v", "t")))
		txn.Savepoint()
		d.ok(do(txn, deleteAll(), copyInto("v", "t"), truncate("v")))
		txn.RollbackTo(0)
		d.expects(false, nil, reasonUnseen)
		old := d.begin()
		d.ok(old.SetIsolation(RepeatableRead, false, false))
		s := old.Snapshot()
		d.ok(txn.Commit())
		d.expects(false, slices.Concat(first, rows(2, 1)), "")
		if r, _ := old.LastRefresh(relation(old, "v"), s); r.Rows != 100 {
			t.Errorf("an old snapshot sees a refresh of %d rows", r.Rows)
		}
		s.Release()
		old.Abort()

		// A commit in flight during a refresh is left for the next.
		writer := d.begin()
		d.ok(do(writer, deleteAll()))
		d.ok(d.run(copyInto("v", "t", func(context.Context, *Txn) error { return writer.Commit() })))
		d.expects(true, slices.Concat(first, rows(2, 1)), "")
		if n := len(d.records.all()[0]); n != 1 {
			t.Errorf("%d versions are kept", n)
		}
		d.ok(d.run(copyInto("v", "t"), truncate("v")))
		d.crash()
		d.expects(true, nil, reasonFirst)
		d.ok(d.run(copyInto("v", "t"), drop("v")))
		if d.crash(); len(d.records.all()) != 0 {
			t.Error("a dropped view has a record")
		}
	})
}

func TestWhatKeepsARefreshFromBuildingOnTheLast(t *testing.T) {
	d := open(t, vfs.NewSim(1), "hybrid")
	defer func() { d.ok(d.Close()) }()
	d.setUpView()
	d.ok(d.run(d.create("u"), insert("u", rows(3, 1))))
	readU := func(_ context.Context, txn *Txn) error { _, err := read(txn, "u", nil); return err }
	release := on("v", lock.Exclusive, func(_ context.Context, txn *Txn, view *catalog.Relation) error { return txn.ReleaseHold(view) })
	for _, c := range []struct {
		change step
		stale  bool
		reason string
	}{
		{release, false, reasonNotHeld},
		{redefine("v", "second", "t"), true, `materialized view "v" was redefined`},
		{insert("u", rows(4, 1)), true, `table "u", which a function reads`},
		{write("t", lock.RowExclusive, InsertOptions{}, rows(5, 1), copyInto("v", "t")), true, reasonOvertaken},
		{truncate("t"), true, `table "t" was truncated`},
		{drop("u"), true, "dropped"},
	} {
		d.ok(d.run(copyInto("v", "t", readU)))
		d.ok(d.run(c.change))
		d.expects(c.stale, nil, c.reason)
		d.crash()
		d.expects(c.stale, nil, c.reason)
	}
}

func TestStalenessPassesAlongAChain(t *testing.T) {
	d := open(t, vfs.NewSim(1), "heap")
	defer d.Close()
	d.setUpView()
	d.ok(d.run(d.createView("w", "v"), copyInto("w", "v")))
	for i, change := range []step{insert("t", rows(2, 1)), copyInto("v", "t"), copyInto("w", "v")} {
		d.ok(d.run(change))
		txn := d.begin()
		if got := isStale(txn, "w"); got != (i < 2) {
			t.Errorf("after step %d, stale is %v", i, got)
		}
		txn.Abort()
	}
}

func TestRetention(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		var r VacuumReport
		first := d.setUpView()
		d.ok(d.run(vacuum(0, &r)))
		d.expects(false, first, "")
		d.ok(d.run(deleteAll()))
		d.ok(d.run(vacuum(time.Hour, &r)))
		if r.Kept != 100 || !slices.Equal(r.HeldBy, []string{"v"}) {
			t.Errorf("within the retention: %+v", r)
		}
		refresher := d.begin()
		d.ok(do(refresher, copyInto("v", "t")))
		d.ok(d.run(vacuum(0, &r)))
		refresher.Abort()
		d.expects(true, first, "")
		d.ok(d.run(vacuum(0, &r)))
		if r.Removed != 100 || !slices.Equal(r.Lapsed, []string{"v"}) {
			t.Errorf("past the retention: %+v", r)
		}
		d.crash()
		d.expects(true, nil, "incremental_retention")
	})
}

func TestAutovacuumWaitsForAHoldToEnd(t *testing.T) {
	for _, ending := range []string{"refresh", "retention"} {
		synctest.Test(t, func(t *testing.T) {
			o := options(vfs.NewMem())
			o.AutovacuumNaptime, o.Retention = time.Second, new(time.Hour)
			e, err := Open(o)
			d := &db{Engine: e, t: t, method: "heap"}
			d.ok(err)
			defer d.Close()
			d.setUpView()
			d.ok(d.run(deleteAll()))
			id := relation(d.begin(), "t").OID
			d.activities.assume(id, Activity{Dead: 100, stored: d.generations.newest(id).stored.Load()})
			d.autovacuum.wake()
			time.Sleep(time.Minute)
			if synctest.Wait(); d.activities.of(id).Dead != 100 || d.autovacuum.armed.Load() {
				t.Fatalf("under the hold: %+v, another round due: %v", d.activities.of(id), d.autovacuum.armed.Load())
			}
			if ending == "refresh" {
				d.ok(d.run(copyInto("v", "t")))
				time.Sleep(time.Minute)
			} else {
				time.Sleep(time.Hour)
			}
			if synctest.Wait(); d.activities.of(id).Dead != 0 {
				t.Errorf("dead rows outlast the %s", ending)
			}
		})
	}
}

func TestCopiesKeepRecordsApart(t *testing.T) {
	d := open(t, vfs.NewSim(1), "hybrid")
	first := d.setUpView()
	in := func(e *Engine, name string) *db {
		sibling, err := e.Sibling(name)
		d.ok(err)
		return &db{Engine: sibling, t: t, method: d.method}
	}
	d.ok(d.CreateDatabase(t.Context(), catalog.NewDatabase("fresh"), d.Engine))
	d.ok(d.run(deleteAll()))
	d.ok(d.CreateDatabase(t.Context(), catalog.NewDatabase("behind"), d.Engine))
	d.ok(d.run(copyInto("v", "t")))
	check := func(e *Engine) {
		t.Helper()
		in(e, FirstDatabase).expects(false, nil, "")
		in(e, "fresh").expects(false, first, "")
		d.ok(in(e, "behind").run(vacuum(time.Hour, new(VacuumReport))))
		in(e, "behind").expects(true, first, "")
	}
	check(d.Engine)
	d.crash()
	check(d.Engine)
	image, err := d.Freeze()
	d.ok(err)
	for range 2 {
		clone, err := Open(Options{Base: image})
		d.ok(err)
		check(clone)
		fresh := in(clone, "fresh")
		d.ok(fresh.run(deleteAll()))
		d.ok(fresh.run(vacuum(time.Hour, new(VacuumReport))))
		fresh.expects(true, first, "")
		d.ok(clone.Close())
	}
}

// Wherever the power is cut, the bookmark sees the rows that the view was made from, and the view
// is stale if the table has others. A commit that was cut short may make it stale too.
func TestPowerCutAtEachStepOfRefreshes(t *testing.T) {
	initial := open(t, vfs.NewSim(1), "heap")
	initial.setUpView()
	initial.ok(initial.Close())
	checkpoint := func(ctx context.Context, txn *Txn) error { return txn.Engine().Checkpoint(ctx) }
	clean := vacuum(time.Hour, new(VacuumReport))
	script := []struct {
		steps  []step
		writes bool
	}{
		{[]step{deleteAll(), checkpoint}, true},
		{[]step{clean}, false},
		{[]step{checkpoint}, false},
		{[]step{insert("t", rows(2, 9)), copyInto("v", "t")}, true},
		{[]step{clean}, false},
		{[]step{copyInto("v", "t"), checkpoint, deleteAll()}, true},
		{[]step{vacuum(0, new(VacuumReport))}, false},
		{[]step{copyInto("v", "t")}, false},
	}
	for cut, finished := 0, false; !finished; cut++ {
		d := open(t, initial.fs.Crash(), "heap")
		var survivor *vfs.Sim
		var ops int
		d.fs.Intercept(func(vfs.Op) error {
			if ops++; ops > cut {
				return errors.New("power cut")
			}
			return nil
		})
		done := 0
		for done < len(script) && d.run(script[done].steps...) == nil && ops <= cut {
			done++
		}
		finished, survivor = done == len(script), d.fs.Crash()
		_ = d.Close() // every operation now fails
		d = open(t, survivor, "heap")
		d.ok(d.run(clean))
		txn := d.begin()
		now, err := read(txn, "t", nil)
		d.ok(err)
		contents, err := read(txn, "v", nil)
		d.ok(err)
		held, reason := d.baseline(txn, "v", "t")
		if reason == "" && !slices.Equal(held, contents) || reason != "" && (reason != reasonRetention || done < 6 || finished) {
			t.Fatalf("cut %d: the bookmark sees %d rows of %d; %s", cut, len(held), len(contents), reason)
		}
		if stale, behind := isStale(txn, "v"), !slices.Equal(now, contents); behind && !stale || stale && !behind && (finished || !script[done].writes) {
			t.Fatalf("cut %d, in step %d: stale is %v", cut, done, stale)
		}
		txn.Abort()
		d.ok(d.Close())
	}
}
