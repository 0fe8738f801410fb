package amtest

import (
	"errors"
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

func (x *indexed) commitDelete(ids []tableam.RowID) {
	x.db.t.Helper()
	x.db.must(x.db.transact(func(w tableam.Write) error {
		_, err := x.apply(w, ids, nil)
		return err
	}))
}

// expectClean checks a table that has been vacuumed with no snapshot in the way.
func (x *indexed) expectClean(want []row) {
	x.db.t.Helper()
	x.verify(want)
	if s := x.summary(); s.Rows != int64(len(want)) {
		x.db.t.Errorf("after a vacuum, the summary of %d rows is %+v", len(want), s)
	}
	ids, _ := x.entries(-noKey, noKey)
	if len(ids) != len(want) {
		x.db.t.Errorf("after a vacuum, the index has %d entries for %d rows", len(ids), len(want))
	}
	for some := range slices.Chunk(ids, 1000) {
		for _, v := range x.versions(some, true) {
			if v.End != tableam.NoID || v.Begin != tableam.FrozenID && x.db.store.Status(v.Begin) != tableam.Committed {
				x.db.t.Fatalf("a vacuum has left the version %+v", v)
			}
		}
	}
}

func testVacuum(db *database) {
	db.createIndexed(simpleSchema()).clean()
	for _, stays := range sampled([]func(i int) bool{
		func(i int) bool { return i%10 == 0 },
		func(i int) bool { return i < few/2 },
		func(i int) bool { return i%1000 != 7 },
		func(int) bool { return false },
	}) {
		eachShape(func(n int, how writing) {
			rows := simpleRows(0, n)
			x := db.createIndexed(simpleSchema()).commitRows(how, rows)
			old, left := db.store.Snapshot(), keep(rows, stays)
			gone := keep(x.current(0, n).ids, func(i int) bool { return !stays(i) })
			x.commitDelete(gone)
			if stats := x.clean(); stats.Removed != 0 || stats.Kept != int64(len(gone)) {
				db.t.Errorf("with %d rows deleted under a snapshot, a vacuum did %+v", len(gone), stats)
			}
			x.verifyAt(old, rows)
			old.Release()
			if stats := x.clean(); stats.Removed != int64(len(gone)) || stats.Kept != 0 {
				db.t.Errorf("with %d rows deleted, a vacuum did %+v", len(gone), stats)
			}
			x.expectClean(left)
			x.expectFetch(x.scanOptions(nil), gone, contents{})
			if got := x.versions(gone[:min(len(gone), 100)], false); len(got) != 0 {
				db.t.Errorf("removed rows have the versions %+v", got)
			}
			x.commitRows(writing{}, simpleRows(n, n+few)).verify(left, simpleRows(n, n+few))
		})
	}
}

// testVacuumAborted checks that no aborted stamp is left, since Barge then forgets
// that those writes aborted.
func testVacuumAborted(db *database) {
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		rows[1][1], rows[12][1] = text(noise(1, 5000)), text(noise(2, 5000))
		x := db.createIndexed(simpleSchema()).commitRows(how, rows)
		ids, old, txn := x.current(0, 10).ids, x.current(10, 20), db.store.Begin()
		x.mustApply(db.newWrite(txn), ids, nil)
		_, err := x.replace(db.newWrite(txn), old, slices.Concat(revised(old.rows[:5], 1), simpleRows(-5, 0)))
		db.must(errors.Join(err, x.add(db.newWrite(txn), writing{}, simpleRows(n, 2*n))))
		x.clean()
		own := txn.Snapshot()
		x.verifyAt(own, simpleRows(-5, 0), revised(old.rows[:5], 1), rows[20:], simpleRows(n, 2*n))
		own.Release()
		txn.Abort()
		x.clean()
		x.expectClean(rows)
		db.reopen()
		x.clean()
		x.expectClean(rows)
	})
}

// testVacuumOptions also fails Forget, after which no id may be used again.
func testVacuumOptions(db *database) {
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		x := db.createIndexed(simpleSchema()).commitRows(how, rows)
		x.commitDelete(x.current(few/2, n).ids)
		failure := errors.New("failure")
		if _, err := x.vacuum(tableam.VacuumOptions{Forget: func(*tableam.RowSet) error { return failure }}); !errors.Is(err, failure) {
			db.t.Fatalf("Vacuum returned %v, want the error of Forget", err)
		}
		db.reopen()
		x.commitRows(writing{}, rows[few/2:few])
		_, err := x.vacuum(tableam.VacuumOptions{Forget: x.forget, Freeze: true, KeepSize: true})
		db.must(err)
		x.expectClean(rows[:few])
		for _, v := range x.versions(x.current(0, few).ids, false) {
			if v.Begin != tableam.FrozenID {
				db.t.Fatalf("Freeze has left the version %+v", v)
			}
		}
	})
}

func (t *table) size() (main, large int64) {
	return t.db.store.Generation(t.generation, false).Size()
}

// testVacuumReuse uses a table as a queue, which must stop growing.
func testVacuumReuse(db *database) {
	for _, n := range sampled([]int{300, bulk}) {
		x := db.createIndexed(simpleSchema())
		var early, late int64
		for round := range 12 {
			x.commitRows(writing{}, makeRows(round*n, (round+1)*n, func(i int) row { return row{integer(i), text(noise(i, 60)), null} }))
			x.commitDelete(x.current(0, round*n).ids)
			x.clean()
			if late, _ = x.size(); round < 4 {
				early = max(early, late)
			}
		}
		if late > 2*early {
			db.t.Errorf("a queue of %d rows has grown from %d bytes to %d", n, early, late)
		}
	}
}

// testVacuumLargeValues passes values from version to version, as an UPDATE of
// another column does, and then deletes most.
func testVacuumLargeValues(db *database) {
	const large = 20
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		for i := range large {
			rows[i][1] = text(noise(i, 20_000+i*3000))
		}
		t := db.create(simpleSchema()).load(how, rows)
		_, loaded := t.size()
		old := db.store.Snapshot()
		for round := range 4 {
			txn := db.store.Begin()
			t.rewrite(txn.Snapshot(), db.newWrite(txn), large)
			undone := db.newWrite(txn)
			t.rewrite(txn.Snapshot(), db.newWrite(txn), large)
			if txn.AbortFrom(undone.ID()); round == 1 {
				txn.Abort()
			} else {
				db.must(txn.Commit())
			}
			_, err := t.vacuum(tableam.VacuumOptions{})
			db.must(err)
		}
		t.expectAt(old, rows)
		old.Release()
		c := t.committed()
		db.must(db.transact(func(w tableam.Write) error {
			_, err := t.apply(w, keep(c.ids, func(i int) bool { return c.rows[i].key() < large-2 }), nil)
			return err
		}))
		_, err := t.vacuum(tableam.VacuumOptions{})
		db.must(err)
		t.expect(rows[large-2:])
		if _, left := t.size(); left > loaded/2 {
			db.t.Errorf("a tenth of the large values take %d bytes, and all took %d", left, loaded)
		}
	})
}

// rewrite updates the keys below a limit with their own values, as they are stored,
// and releases the snapshot.
func (t *table) rewrite(s *host.Snapshot, w tableam.Write, limit int) {
	t.db.t.Helper()
	defer s.Release()
	o := t.scanOptions(s)
	c, err := t.read(o)
	t.db.must(err)
	t.db.must(t.Fetch(t.db.t.Context(), o, keep(c.ids, func(i int) bool { return c.rows[i].key() < limit }), func(got tableam.Fetched) error {
		_, err := t.Update(t.db.t.Context(), tableam.ChangeOptions{Schema: t.schema, Write: w}, got.IDs, got.Batch)
		return err
	}))
}

// testLostRows loses a bulk load in a crash that its index entries survive, as they
// do when another transaction's commit has synced the log. Its ids must not go to
// other rows before a vacuum has reported them, and the vacuum must report them all.
func testLostRows(db *database) {
	for seed := range scaled(4, 1) {
		db.must(db.store.Close())
		sim := vfs.NewSim(uint64(seed))
		db.fs, db.tables = sim, nil
		db.must(db.open())
		kept := simpleRows(0, few)
		x := db.createIndexed(simpleSchema()).commitRows(writing{}, kept)
		db.must(x.add(db.newWrite(db.store.Begin()), writing{}, simpleRows(few, few+bulk)))
		db.create(simpleSchema()).load(writing{}, kept)
		db.fs = sim.Crash()
		_ = db.store.Close() // fails, without power
		db.must(db.open())
		next := few + bulk
		for _, vacuum := range []bool{seed%2 == 1, true, false} {
			if vacuum {
				x.clean()
				x.expectClean(kept)
			}
			for _, n := range []int{few, bulk / 2} {
				more := simpleRows(next, next+n)
				kept, next = append(kept, more...), next+n
				x.commitRows(writing{}, more)
			}
			x.verify(kept)
		}
	}
}
