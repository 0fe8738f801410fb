package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

var few, many, others = rows(1, 3), rows(2, 9000), rows(3, 8000)

func (d *db) summary(name string) (s tableam.Summary) {
	d.t.Helper()
	d.ok(d.run(on(name, lock.AccessShare, func(ctx context.Context, txn *Txn, rel *catalog.Relation) error {
		snapshot := txn.Snapshot()
		defer snapshot.Release()
		stored, err := txn.Read(rel, snapshot)
		if err == nil {
			s, err = stored.Summary(ctx)
		}
		return err
	})))
	return s
}

func TestOnlyTheFirstLoadOfAnOwnTableFreezes(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		d.ok(d.run(d.create("earlier"), d.create("truncated"), insert("truncated", few)))
		d.ok(d.run(
			d.create("new"), insert("new", many),
			truncate("truncated"), insert("truncated", nil), insert("truncated", many),
			insert("earlier", many),
			d.create("flushed"), write("flushed", lock.RowExclusive, InsertOptions{Flushes: true}, few), insert("flushed", many),
			d.create("twice"), insert("twice", many), insert("twice", others),
		))
		for name, want := range map[string]bool{"new": true, "truncated": true, "earlier": false, "flushed": false, "twice": false} {
			if s := d.summary(name); (s.Frozen == s.Units) != want {
				t.Errorf("%s: %+v", name, s)
			}
		}
		d.has("truncated", many)
		d.has("twice", slices.Concat(many, others))
	})
}

func TestFrozenRowsStayHiddenFromEarlierSnapshots(t *testing.T) {
	each(t, func(_ *testing.T, d *db) {
		reader, loader := d.begin(), d.begin()
		beforeCreation := reader.Snapshot()
		d.ok(do(loader, d.create("t")))
		ofTheStatement := loader.Snapshot()
		d.ok(do(loader, insert("t", many)))
		d.sees(loader, "t", ofTheStatement, nil)
		d.sees(loader, "t", nil, many)
		ofTheStatement.Release()
		d.ok(loader.Commit())
		d.sees(reader, "t", beforeCreation, nil)
		d.sees(reader, "t", nil, many)
		beforeCreation.Release()
		reader.Abort()
	})
}

func TestReplacedGenerationOutlivesItsReaders(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		d.ok(d.run(d.create("t"), insert("t", many)))
		reader, refresher := d.begin(), d.begin()
		d.sees(reader, "t", nil, many)
		d.ok(do(refresher, refresh("t", others)))
		old := reader.Snapshot()
		d.sees(reader, "t", old, many)
		d.ok(refresher.Commit())
		d.ok(d.Checkpoint(t.Context()))
		d.keeps(2)
		d.sees(reader, "t", old, many)
		d.sees(reader, "t", nil, others)
		old.Release()
		reader.Abort()
		d.keeps(1)
	})
}

func TestRunningStatementSurvivesItsOwnTransactionsDrop(t *testing.T) {
	each(t, func(t *testing.T, d *db) {
		d.ok(d.run(d.create("t"), insert("t", many)))
		txn := d.begin()
		snapshot := txn.Snapshot()
		rel, err := txn.Scope(path).Relation(t.Context(), catalog.Name{Name: "t"}, lock.AccessShare)
		d.ok(err)
		d.ok(do(txn, truncate("t")))
		d.sees(txn, "t", snapshot, many)
		d.ok(do(txn, drop("t")))
		d.ok(d.Checkpoint(t.Context()))
		stored, err := txn.Read(rel, snapshot)
		d.ok(err)
		d.ok(stored.Check(t.Context(), rel.Schema))
		d.keeps(1)
		snapshot.Release()
		d.ok(txn.Commit())
		d.keeps(0)
	})
}

func TestAbortLeavesNothing(t *testing.T) {
	each(t, func(_ *testing.T, d *db) {
		d.ok(d.run(d.create("t"), insert("t", many)))
		txn := d.begin()
		d.ok(do(txn, d.create("u"), insert("u", many), refresh("t", others), truncate("t"), insert("t", others), drop("t")))
		txn.Abort()
		d.keeps(1)
		d.has("t", many)
		d.fails(d.run(insert("u", few)), pgerr.UndefinedTable)
		d.fails(txn.Commit(), pgerr.NoActiveSQLTransaction)
	})
}

func TestNestedWriteCannotBeLost(t *testing.T) {
	each(t, func(_ *testing.T, d *db) {
		d.fails(d.run(d.create("t"), write("t", lock.RowExclusive, InsertOptions{}, many, insert("t", few))), pgerr.ObjectInUse)
		d.ok(d.run(d.create("t"), write("t", lock.RowExclusive, InsertOptions{Flushes: true}, nil, insert("t", few))))
		d.fails(d.run(write("t", lock.RowExclusive, InsertOptions{}, many, refresh("t", few))), pgerr.ObjectInUse)
		d.has("t", few)
	})
}

func TestPopulatedBelongsToTheGeneration(t *testing.T) {
	each(t, func(_ *testing.T, d *db) {
		unpopulated := func() {
			txn := d.begin()
			defer txn.Abort()
			_, err := read(txn, "m", nil)
			d.fails(err, pgerr.ObjectNotInPrerequisiteState)
		}
		d.ok(d.run(d.createIn("public", "m", catalog.MaterializedView)))
		unpopulated()
		d.ok(d.run(refresh("m", few)))
		d.crash()
		reader := d.begin()
		old := reader.Snapshot()
		d.ok(d.run(truncate("m")))
		d.sees(reader, "m", old, few)
		old.Release()
		reader.Abort()
		d.crash()
		unpopulated()
	})
}

// Each transaction refreshes two tables alike, so any snapshot must find them
// equal, while the background deletes old generations.
func TestRefreshIsAtomicWithSnapshots(t *testing.T) {
	o := options(vfs.NewSim(1))
	o.Tune = func(o *host.Options) { o.LogFileBytes = 64 << 10 }
	e, err := Open(o)
	d := &db{e, t, o.FS.(*vfs.Sim), "hybrid"}
	d.ok(err)
	d.ok(d.run(d.create("a"), d.create("b")))
	var done atomic.Bool
	d.ok(work.Parallel(t.Context(), 3, func(_ context.Context, worker int) (err error) {
		if worker == 0 {
			defer done.Store(true)
			for i := 0; i < 150 && err == nil; i++ {
				err = d.run(refresh("a", rows(i, 50)), refresh("b", rows(i, 50)))
			}
			return err
		}
		for !done.Load() && err == nil {
			err = d.run(func(_ context.Context, txn *Txn) error { return compare(txn, "a", "b") })
		}
		return err
	}))
	d.ok(d.Close())
	d.keeps(2)
}

func compare(txn *Txn, x, y string) error {
	snapshot := txn.Snapshot()
	defer snapshot.Release()
	a, err := read(txn, x, snapshot)
	if err != nil {
		return err
	}
	b, err := read(txn, y, snapshot)
	if err == nil && !slices.Equal(a, b) {
		return pgerr.Internal("a snapshot saw half of a commit")
	}
	return err
}
