package amtest

import (
	"slices"

	"github.com/barge/barge/tableam"
)

func (t *table) versions(ids []tableam.RowID, indexed bool) []tableam.Version {
	t.db.t.Helper()
	kept := tableam.Version{Place: -1}
	got, err := t.Versions(t.db.t.Context(), ids, indexed, []tableam.Version{kept})
	if t.db.must(err); len(got) == 0 || got[0] != kept {
		t.db.t.Fatal("Versions did not append")
	}
	return got[1:]
}

// revised returns rows of simpleSchema with the same keys and another last column.
func revised(rows []row, revision int) []row {
	return makeRows(0, len(rows), func(i int) row { return row{rows[i][0], rows[i][1], integer(revision)} })
}

func testVersions(db *database) {
	eachShape(func(n int, how writing) {
		rows, t, loader := simpleRows(0, n), db.create(simpleSchema()), db.store.Begin()
		load := db.newWrite(loader)
		db.must(t.insert(load, how, rows))
		db.must(loader.Commit())
		begin := load.ID()
		if how.frozen {
			begin = tableam.FrozenID
		}
		ids, txn := t.committed().ids, db.store.Begin()
		w := db.newWrite(txn)
		t.mustApply(w, ids[1:2], nil)
		next := t.mustApply(w, ids[2:3], simpleRows(n, n+1))[0]
		asked := []tableam.RowID{ids[n-1], next, ids[2], ids[1], ids[n-1]}
		want := []tableam.Version{
			{Place: 0, ID: ids[n-1], Begin: begin},
			{Place: 1, ID: next, Begin: w.ID()},
			{Place: 2, ID: ids[2], Begin: begin, End: w.ID(), Successor: next},
			{Place: 3, ID: ids[1], Begin: begin, End: w.ID()},
			{Place: 4, ID: ids[n-1], Begin: begin},
		}
		for _, indexed := range []bool{false, true} {
			if got := t.versions(asked, indexed); !slices.Equal(got, want) {
				db.t.Fatalf("versions are %+v, want %+v", got, want)
			}
		}

		// Without a snapshot, only an aborted beginning hides a version.
		all := []row{rows[n-1], simpleRow(n), rows[2], rows[1], rows[n-1]}
		t.expectFetch(t.scanOptions(nil), asked, contents{all, asked})
		txn.Abort()
		survives := func(i int) bool { return i != 1 }
		t.expectFetch(t.scanOptions(nil), asked, contents{keep(all, survives), keep(asked, survives)})
		t.expectPlaces(asked, 0, 2, 3, 4)
	})
}

// expectPlaces checks a fetch of no columns, which only tests visibility.
func (t *table) expectPlaces(ids []tableam.RowID, want ...int32) {
	t.db.t.Helper()
	s := t.db.store.Snapshot()
	defer s.Release()
	o := t.scanOptions(s)
	o.Columns = nil
	var places []int32
	t.db.must(t.Fetch(t.db.t.Context(), o, ids, func(got tableam.Fetched) error {
		if places = append(places, got.Places...); got.Batch.Rows != len(got.Places) || got.Batch.Sel != nil {
			t.db.t.Errorf("batch has %d rows for %d places, or a selection", got.Batch.Rows, len(got.Places))
		}
		return nil
	}))
	if !slices.Equal(places, want) {
		t.db.t.Errorf("visible ids are at places %v, want %v", places, want)
	}
}

// testChains updates a few rows many times without changing their keys, among
// aborts and under old snapshots.
func testChains(db *database) {
	const hot = 3
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		x := db.createIndexed(simpleSchema()).commitRows(how, rows)
		held, heldRows := db.store.Snapshot(), rows[:hot]
		for round := range scaled(400, 60) {
			old, txn := x.current(0, hot), db.store.Begin()
			_, err := x.replace(db.newWrite(txn), old, revised(old.rows, round))
			db.must(err)
			want := old.rows
			if round%7 == 3 {
				txn.Abort()
			} else {
				want = revised(want, round)
				db.must(txn.Commit())
			}
			db.must(difference(x.current(0, hot).rows, want))
			if round%25 == 24 {
				c, err := x.lookUp(held, 0, hot)
				db.must(err)
				db.must(difference(c.rows, heldRows))
				held.Release()
				held, heldRows = db.store.Snapshot(), want
			}
		}
		x.verifyAt(held, heldRows, rows[hot:])
		held.Release()
		last := x.current(0, hot).rows
		x.clean()
		x.verify(last, rows[hot:])
	})
}

// testOwnChains updates rows that the same transaction has inserted.
func testOwnChains(db *database) {
	for _, n := range []int{few, bulk} {
		rows, x, txn := simpleRows(0, n), db.createIndexed(simpleSchema()), db.store.Begin()
		db.must(x.add(db.newWrite(txn), writing{}, rows))
		update := func(revision int) (tableam.Write, tableam.RowID) {
			s := txn.Snapshot()
			defer s.Release()
			old, err := x.lookUp(s, n-2, n)
			db.must(err)
			w := db.newWrite(txn)
			outcomes, err := x.replace(w, old, revised(old.rows, revision))
			db.must(err)
			return w, outcomes[1].Successor
		}
		update(1)
		early := txn.Snapshot()
		undone, _ := update(2)
		update(3)
		txn.AbortFrom(undone.ID())
		w, latest := update(4)
		x.verifyAt(early, rows[:n-2], revised(rows[n-2:], 1))
		x.verify()

		// A unique check looks at these, and must find exactly one that has not ended.
		ids, _ := x.entries(n-1, n)
		alive := slices.DeleteFunc(x.versions(ids, true), func(v tableam.Version) bool { return !w.Owns(v.Begin) || w.Owns(v.End) })
		if len(alive) != 1 || alive[0].ID != latest || alive[0].Begin != w.ID() {
			db.t.Errorf("the versions of a key that have not ended are %+v, want %#x", alive, latest)
		}
		early.Release()
		db.must(txn.Commit())
		x.clean()
		x.verify(rows[:n-2], revised(rows[n-2:], 4))
	}
}
