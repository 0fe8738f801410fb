package amtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func testSnapshots(db *database) {
	for _, n := range []int{few, bulk} {
		t, a, b := db.create(simpleSchema()), db.store.Begin(), db.store.Begin()
		first, second, third := simpleRows(0, n), simpleRows(n, 2*n), simpleRows(2*n, 2*n+few)
		db.must(t.insert(db.newWrite(a), writing{}, first))
		db.must(t.insert(db.newWrite(b), writing{}, second))
		neither, early := db.snapshot(), db.snapshotOf(a)
		db.must(t.insert(db.newWrite(a), writing{}, third))
		t.expectAt(db.snapshotOf(a), first, third)
		t.expectAt(db.snapshotOf(b), second)
		db.must(b.Commit())
		onlyB := db.snapshot()
		db.must(a.Commit())
		t.expect(first, second, third)
		t.expectAt(neither)
		t.expectAt(early, first)
		t.expectAt(onlyB, second)
		t.expectFetch(t.scanOptions(neither), t.committed().ids, contents{})
	}
}

func testAborts(db *database) {
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		t := db.create(simpleSchema()).load(how, rows)
		ids, schema, txn := t.committed().ids, t.schema, db.store.Begin()
		t.mustApply(db.newWrite(txn), ids[:10], nil)
		t.mustApply(db.newWrite(txn), ids[10:20], simpleRows(n, n+10))
		// The transaction also adds a column, which is forgotten with it.
		t.alter(func(s *tableam.Schema) { s.Columns = append(s.Columns, schemaOf(sqltype.Int8).Columns...) })
		db.must(t.insert(db.newWrite(txn), writing{}, makeRows(n, 2*n, func(i int) row { return append(simpleRow(i), integer(i)) })))
		txn.Abort()
		t.schema = schema
		t.expectOrder(rows)

		txn = db.store.Begin()
		t.mustApply(db.newWrite(txn), ids[5:15], nil)
		db.must(txn.Commit())
		t.expect(rows[:5], rows[15:])
		t.expectOutcomes(db.store.Begin(), ids[12:13], tableam.Outcome{Result: tableam.Deleted})
	})
}

func testSavepoints(db *database) {
	for _, n := range []int{few, bulk} {
		t, txn, kept := db.create(simpleSchema()), db.store.Begin(), simpleRows(0, n)
		db.must(t.insert(db.newWrite(txn), writing{}, kept))
		c, err := t.read(t.scanOptions(db.snapshotOf(txn)))
		db.must(err)
		undone := db.newWrite(txn)
		db.must(t.insert(undone, writing{}, simpleRows(n, 2*n)))
		t.mustApply(db.newWrite(txn), c.ids[:10], nil)
		txn.AbortFrom(undone.ID())
		t.expectAt(db.snapshotOf(txn), kept)
		t.mustApply(db.newWrite(txn), c.ids[:3], simpleRows(-3, 0))
		db.must(txn.Commit())
		t.expect(kept[3:], simpleRows(-3, 0))
	}
}

func testDeleteAndUpdate(db *database) {
	eachShape(func(n int, how writing) {
		t := db.create(simpleSchema()).load(how, simpleRows(0, n))
		original, before := t.committed(), db.snapshot()
		current, random := t.committed(), rand.New(rand.NewPCG(2, 2))
		// The first round ends every version, so each must have room for its stamp.
		for round, share := range []int{1, 3, 50} {
			txn := db.store.Begin()
			w, order := db.newWrite(txn), random.Perm(len(current.ids))
			changed := order[:len(order)/share]
			slices.Sort(changed[min(len(changed), 200):])
			var deleted, updated []tableam.RowID
			var next contents
			for j, i := range changed {
				if j%4 == 0 {
					deleted = append(deleted, current.ids[i])
				} else {
					updated, next.rows = append(updated, current.ids[i]), append(next.rows, simpleRow((round+1)*n+i))
				}
			}
			t.mustApply(w, deleted, nil)
			next.ids = t.mustApply(w, updated, next.rows)
			for _, i := range order[len(changed):] {
				next.ids, next.rows = append(next.ids, current.ids[i]), append(next.rows, current.rows[i])
			}
			t.expect(current.rows)
			db.must(txn.Commit())
			t.expect(next.rows)
			t.expectFetch(t.scanOptions(db.snapshot()), slices.Concat(deleted, next.ids, updated), next)
			current = next
		}
		t.expectAt(before, original.rows)
		t.expectFetch(t.scanOptions(before), slices.Concat(current.ids, original.ids), original)
	})
}

// expectOutcomes tries to delete and to update rows, none of which must be Done,
// and ends the transaction.
func (t *table) expectOutcomes(txn *host.Txn, ids []tableam.RowID, want ...tableam.Outcome) {
	t.db.t.Helper()
	for _, successors := range [][]row{nil, simpleRows(-len(ids), 0)} {
		got, err := t.change(tableam.ChangeOptions{Write: t.db.newWrite(txn), NoWait: true}, ids, successors)
		t.db.must(err)
		if !slices.Equal(got, want) {
			t.db.t.Errorf("outcomes are %+v, want %+v", got, want)
		}
	}
	t.db.must(txn.Commit())
}

func testOutcomes(db *database) {
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		t := db.create(simpleSchema()).load(how, rows)
		ids, txn := t.committed().ids, db.store.Begin()
		w := db.newWrite(txn)
		t.mustApply(w, ids[:1], nil)
		successor := t.mustApply(w, ids[1:2], simpleRows(n, n+1))[0]

		// One row is new to this write, and stands twice; only the first counts.
		b := batchOf(t.schema, simpleRows(n, n+8))
		b.Sel = []int32{0, 2, 5, 7}
		got, err := t.Update(db.t.Context(), tableam.ChangeOptions{Schema: t.schema, Write: w}, []tableam.RowID{ids[0], ids[2], ids[1], ids[2]}, b)
		db.must(err)
		again := tableam.Outcome{Result: tableam.ChangedByThisWrite}
		if len(got) != 4 || got[1].Successor == 0 || !slices.Equal(got, []tableam.Outcome{again, {Successor: got[1].Successor}, again, again}) {
			db.t.Fatalf("outcomes within one write are %+v", got)
		}

		blocked, own := tableam.Outcome{Result: tableam.WouldBlock}, tableam.Outcome{Result: tableam.ChangedByThisTransaction}
		t.expectOutcomes(db.store.Begin(), ids[:2], blocked, blocked)
		t.expectOutcomes(txn, ids[:2], own, own)
		t.expectOutcomes(db.store.Begin(), ids[:2], tableam.Outcome{Result: tableam.Deleted}, tableam.Outcome{Result: tableam.Updated, Successor: successor})
		t.expect(rows[3:], simpleRows(n, n+1), simpleRows(n+2, n+3))
	})
}

// waitingWrite runs a function just before its write would wait.
type waitingWrite struct {
	before func() error
	waits  int
}

func (w *waitingWrite) wait(context.Context, *host.Txn, <-chan struct{}) error {
	w.waits++
	return w.before()
}

func testWaiting(db *database) {
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		t := db.create(simpleSchema()).load(how, rows)
		ids := t.committed().ids
		// contend deletes three rows while another transaction has updated the middle one.
		contend := func(at int, end func(*host.Txn) error) (tableam.RowID, []tableam.Outcome, error) {
			holder, waiter := db.store.Begin(), db.store.Begin()
			defer waiter.Abort()
			successor := t.mustApply(db.newWrite(holder), ids[at+1:at+2], rows[at+1:at+2])[0]
			hook := &waitingWrite{before: func() error {
				// A method that waited under a latch would hang here.
				t.mustApply(db.newWrite(holder), ids[at+3:at+4], rows[at+3:at+4])
				return end(holder)
			}}
			w, err := waiter.NewWrite(hook.wait)
			db.must(err)
			outcomes, err := t.change(tableam.ChangeOptions{Write: w}, ids[at:at+3], nil)
			if hook.waits != 1 {
				db.t.Fatalf("a delete waited %d times, want 1", hook.waits)
			}
			return successor, outcomes, err
		}
		successor, got, err := contend(0, (*host.Txn).Commit)
		if want := []tableam.Outcome{{}, {Result: tableam.Updated, Successor: successor}, {}}; err != nil || !slices.Equal(got, want) {
			db.t.Errorf("after a commit, outcomes are %+v, %v; want %+v", got, err, want)
		}
		_, got, err = contend(10, func(holder *host.Txn) error { holder.Abort(); return nil })
		if err != nil || !slices.Equal(got, make([]tableam.Outcome, 3)) {
			db.t.Errorf("after an abort, outcomes are %+v, %v; want Done", got, err)
		}
		_, _, err = contend(20, func(holder *host.Txn) error { holder.Abort(); return pgerr.New(pgerr.DeadlockDetected, "deadlock") })
		if pgerr.CodeOf(err) != pgerr.DeadlockDetected {
			db.t.Errorf("a failed wait gives %v", err)
		}
		t.expect(rows)
	})
}

// testConcurrency has writers count up a few contended rows and add batches that
// sum to zero, while readers check that each snapshot adds up.
func testConcurrency(db *database) {
	const counters, writers, rounds = 3, 4, 25
	schema := schemaOf(sqltype.Int4, sqltype.Int8)
	t := db.create(schema).load(writing{frozen: true}, makeRows(0, bulk, func(i int) row { return row{integer(i), integer(0)} }))
	// The snapshot keeps every version, so that writers can start from the first.
	db.snapshot()
	ids := t.committed().ids
	var running atomic.Int32
	running.Store(writers)
	db.must(work.Parallel(db.t.Context(), writers+1, func(ctx context.Context, worker int) (err error) {
		for worker == writers && running.Load() > 0 && err == nil {
			err = t.expectBalance()
		}
		for round := 0; worker < writers && round < rounds && err == nil && ctx.Err() == nil; round++ {
			err = db.transact(func(w tableam.Write) error {
				added := makeRows(0, 1+round%12/11*5000, func(int) row { return row{integer(-1), integer(0)} })
				added[len(added)-1][1] = integer(-1)
				if err := t.insert(w, writing{}, added); err != nil {
					return err
				}
				return t.increment(w, ids[round%counters])
			})
		}
		running.Add(-1)
		return err
	}))
	db.must(t.expectBalance())
	total := 0
	for _, r := range t.committed().rows {
		total += max(int(r[1].word), 0)
	}
	if total != writers*rounds {
		db.t.Errorf("counters add up to %d, want %d", total, writers*rounds)
	}
}

// increment follows a row's successors, as READ COMMITTED does.
func (t *table) increment(w tableam.Write, id tableam.RowID) error {
	for {
		s := t.db.store.Snapshot()
		c, err := t.fetch(t.scanOptions(s), []tableam.RowID{id})
		s.Release()
		if err != nil {
			return err
		}
		next := row{null, null}
		if len(c.rows) == 1 {
			next = row{c.rows[0][0], integer(int(c.rows[0][1].word) + 1)}
		}
		outcomes, err := t.change(tableam.ChangeOptions{Write: w}, []tableam.RowID{id}, []row{next})
		switch {
		case err != nil:
			return err
		case outcomes[0].Result == tableam.Updated:
			id = outcomes[0].Successor
		case outcomes[0].Result == tableam.Done && len(c.rows) == 1:
			return nil
		default:
			return fmt.Errorf("update of %d visible rows has outcome %+v", len(c.rows), outcomes[0])
		}
	}
}

func (t *table) expectBalance() error {
	s := t.db.store.Snapshot()
	defer s.Release()
	var sum, keys int64
	err := t.scan(t.scanOptions(s), func(_ tableam.Cursor, b *vector.Batch) error {
		rows, err := rowsOf(b)
		for _, r := range rows {
			if sum += r[1].word; r.key() >= 0 {
				keys++
			}
		}
		return err
	})
	if err == nil && (sum != 0 || keys != bulk) {
		return fmt.Errorf("a snapshot sees a balance of %d and %d keys, want 0 and %d", sum, keys, bulk)
	}
	return err
}
