package amtest

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

func testReopen(db *database) {
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		rows[7][1] = text(prose(7, 100_000))
		t := db.create(simpleSchema()).load(how, rows)
		before, summary := t.committed(), t.summary()
		db.reopen()
		if !slices.Equal(t.committed().ids, before.ids) || how.frozen && t.summary() != summary {
			db.t.Fatal("reopening changed the row ids or the summary")
		}
		var successor []tableam.RowID
		db.must(db.transact(func(w tableam.Write) (err error) {
			successor, err = t.apply(w, before.ids[:1], rows[:1])
			return err
		}))
		aborted := db.store.Begin()
		db.must(t.insert(db.newWrite(aborted), writing{}, rows))
		t.mustApply(db.newWrite(aborted), before.ids[1:], nil)
		aborted.Abort()
		db.reopen()
		t.expectOutcomes(db.store.Begin(), before.ids[:1], tableam.Outcome{Result: tableam.Updated, Successor: successor[0]})
		t.load(writing{}, rows).expect(rows, rows)
	})
}

// step is a transaction, and the rows that it leaves.
type step struct {
	run   func(t *table, w tableam.Write) error
	after []row
}

func crashWorkload() []step {
	rows := simpleRows(0, 2*crashRows)
	for _, i := range []int{2, 100, crashRows + 5} {
		rows[i][1] = text(noise(i, 3000+i*20))
	}
	insert := func(frozen bool, parts ...[]row) func(*table, tableam.Write) error {
		return func(t *table, w tableam.Write) error { return t.insert(w, writing{frozen: frozen}, parts...) }
	}
	changed := simpleRows(-3, 0)
	changed[0][1] = text(noise(9, 9000))
	return []step{
		{insert(true, rows[:crashRows]), rows[:crashRows]},
		{insert(false, rows[crashRows:crashRows+9]), rows[:crashRows+9]},
		{func(t *table, w tableam.Write) error {
			c, err := t.readCommitted()
			if err != nil {
				return err
			}
			ids := keep(c.ids, func(i int) bool { return c.rows[i].key() < 6 })
			_, deleteErr := t.apply(w, ids[:3], nil)
			_, updateErr := t.apply(w, ids[3:], changed)
			return errors.Join(deleteErr, updateErr)
		}, slices.Concat(changed, rows[6:crashRows+9])},
		{func(t *table, w tableam.Write) error {
			return errors.Join(insert(false, rows[crashRows+9:2*crashRows-1])(t, w), t.db.store.Checkpoint(t.db.t.Context()),
				insert(false, rows[2*crashRows-1:])(t, w))
		}, slices.Concat(changed, rows[6:])},
	}
}

const crashRows = 5000

// testPowerCuts cuts the power during a frozen load, small writes, changes and a
// bulk load that spans a checkpoint. What was acknowledged must be whole, the
// rest all or nothing, and the table fit for more writes.
func testPowerCuts(db *database) { db.cutPowerThroughout(crashWorkload()) }

// cutPowerThroughout cuts at evenly spaced operations, to bound the time of the suite.
func (db *database) cutPowerThroughout(steps []step) {
	operations := cutPower(db.t, db.method, steps, -1)
	for cut := 0; cut < operations; cut += 1 + operations/scaled(60, 6) {
		cutPower(db.t, db.method, steps, cut)
	}
}

// changeKeys updates the committed rows with some keys, or deletes them if revise
// is nil.
func (t *table) changeKeys(w tableam.Write, wanted func(key int) bool, revise func([]row) []row) error {
	c, err := t.readCommitted()
	if err != nil {
		return err
	}
	chosen := func(i int) bool { return wanted(c.rows[i].key()) }
	o, ids := tableam.ChangeOptions{Write: w}, keep(c.ids, chosen)
	var successors []row
	if revise != nil {
		successors, o.SameKeys = revise(keep(c.rows, chosen)), slices.Repeat([]bool{true}, len(ids))
	}
	_, err = t.change(o, ids, successors)
	return err
}

// testPowerCutsInVacuum cuts the power during updates that prune and chain, during
// vacuums that free, move and shorten, and during the writes that use the space.
// Checkpoints in between make the files change as well as the log.
func testPowerCutsInVacuum(db *database) {
	rows := simpleRows(0, crashRows)
	for i := 0; i < 200; i += 20 {
		rows[i+i%3][1] = text(noise(i, 3000+i*400))
	}
	steps := []step{{func(t *table, w tableam.Write) error { return t.insert(w, writing{}, rows) }, rows}}
	then := func(after []row, run func(*table, tableam.Write) error) { steps = append(steps, step{run, after}) }
	vacuum := func(t *table, _ tableam.Write) error {
		_, err := t.vacuum(tableam.VacuumOptions{})
		return errors.Join(err, t.db.store.Checkpoint(t.db.t.Context()))
	}
	left := rows
	for revision := range 3 {
		left = slices.Concat(revised(left[:5], revision), left[5:])
		then(left, func(t *table, w tableam.Write) error {
			return t.changeKeys(w, func(key int) bool { return key < 5 }, func(old []row) []row { return revised(old, revision) })
		})
	}
	for _, stays := range []func(key int) bool{
		func(key int) bool { return key%10 == 0 && key < crashRows/2 },
		func(key int) bool { return key < 100 },
	} {
		left = keep(left, func(i int) bool { return stays(left[i].key()) })
		then(left, func(t *table, w tableam.Write) error {
			return t.changeKeys(w, func(key int) bool { return !stays(key) }, nil)
		})
		then(left, vacuum)
		more := simpleRows(crashRows, 2*crashRows)
		left = slices.Concat(left, more)
		then(left, func(t *table, w tableam.Write) error { return t.insert(w, writing{}, more) })
	}
	db.cutPowerThroughout(steps)
}

// cutPower returns the number of operations that the steps got to. A negative
// cut lets them finish.
func cutPower(test *testing.T, m tableam.Method, steps []step, cut int) int {
	sim := vfs.NewSim(uint64(cut))
	db := &database{t: test, method: m, fs: sim}
	db.must(db.open())
	t, start, done := db.create(simpleSchema()), sim.Ops(), 0
	if cut >= 0 {
		sim.CutAfter(start + cut)
	}
	for ; done < len(steps); done++ {
		if err := db.transact(func(w tableam.Write) error { return steps[done].run(t, w) }); err != nil {
			if cut < 0 {
				test.Fatal(err)
			}
			break
		}
	}
	operations := sim.Ops() - start
	db.fs = sim.Crash()
	_ = db.store.Close() // fails, without power
	if done == 0 {
		return operations // the storage of a failed frozen write is thrown away
	}
	db.must(db.open())
	if err := t.expectRecovered(steps[done-1 : min(done+1, len(steps))]); err != nil {
		test.Fatalf("power cut at operation %d, after %d commits: %v", cut, done, err)
	}
	db.must(db.store.Close())
	return operations
}

// expectRecovered checks that the table is as one of the steps left it, and
// that neither new rows nor a vacuum disturb anything.
func (t *table) expectRecovered(steps []step) error {
	more := simpleRows(2*crashRows, 2*crashRows+3)
	more[1][1] = text(noise(1, 5000))
	if err := t.db.transact(func(w tableam.Write) error { return t.insert(w, writing{}, more) }); err != nil {
		return err
	}
	c, err := t.readCommitted()
	if err != nil {
		return err
	}
	got := sorted(c.rows)
	for _, s := range steps {
		if err = difference(got, slices.Concat(s.after, more)); err == nil {
			return t.expectVacuumKeeps(got)
		}
	}
	return fmt.Errorf("no commit left these rows: %w", err)
}

func (t *table) expectVacuumKeeps(want []row) error {
	if err := t.Check(t.db.t.Context(), t.schema); err != nil {
		return err
	}
	if _, err := t.vacuum(tableam.VacuumOptions{}); err != nil {
		return err
	}
	c, err := t.readCommitted()
	if err != nil {
		return err
	}
	if s := t.summary(); s.Rows != int64(len(want)) {
		return fmt.Errorf("after a vacuum, the summary of %d rows is %+v", len(want), s)
	}
	return errors.Join(difference(sorted(c.rows), want), t.Check(t.db.t.Context(), t.schema))
}
