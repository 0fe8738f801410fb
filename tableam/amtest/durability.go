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

// maxPowerCuts bounds the time of the suite. A workload with more operations
// than this is cut at evenly spaced ones.
const maxPowerCuts = 120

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
func testPowerCuts(db *database) {
	steps := crashWorkload()
	operations := cutPower(db.t, db.method, steps, -1)
	for cut := 0; cut < operations; cut += 1 + operations/maxPowerCuts {
		cutPower(db.t, db.method, steps, cut)
	}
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
// that new rows disturb nothing.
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
			return t.Check(t.db.t.Context(), t.schema)
		}
	}
	return fmt.Errorf("no commit left these rows: %w", err)
}
