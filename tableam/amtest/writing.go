package amtest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// fill writes parts and commits.
func (t *table) fill(how writing, parts int, from source) (stats tableam.WriteStats) {
	t.db.t.Helper()
	t.db.must(t.db.transact(func(w tableam.Write) (err error) {
		stats, err = t.write(w, how, parts, from)
		return err
	}))
	return stats
}

func testSmallWrites(db *database) {
	t := db.create(simpleSchema())
	for i := range 600 {
		t.load(writing{}, simpleRows(i, i+1))
	}
	t.load(writing{}, simpleRows(600, bulk)).load(writing{}, simpleRows(bulk, bulk+3))
	t.expect(simpleRows(0, bulk+3))
	if s := t.summary(); s.Rows < bulk/2 || s.Rows > 2*bulk {
		db.t.Errorf("summary estimates %d rows as %d", bulk+3, s.Rows)
	}
}

// placements collects what a writer reports.
type placements struct {
	busy atomic.Bool
	ids  [][]tableam.RowID
}

func (p *placements) placed(part int, ids []tableam.RowID) error {
	if p.busy.Swap(true) {
		return errors.New("calls of Placed overlap")
	}
	defer p.busy.Store(false)
	p.ids[part] = append(p.ids[part], ids...)
	return nil
}

func testParts(db *database) {
	for i, sizes := range sampled([][]int{
		slices.Repeat([]int{10, 0, 7}, 500),
		{0, 3, 0, 0, 1, 2, 0},
		{70000, 1, 0, 30000, 5, 5, 2500, 9000, 0, 3},
		{2, 5000, 2, 5000, 2, 5000},
	}) {
		var parts [][]row
		total := 0
		for _, n := range sizes {
			parts, total = append(parts, simpleRows(total, total+n)), total+n
		}
		p := placements{ids: make([][]tableam.RowID, len(parts))}
		t := db.create(simpleSchema()).load(writing{workers: 4, frozen: i%2 == 1, placed: p.placed}, parts...)
		c := t.committed()
		db.must(difference(c.rows, slices.Concat(parts...)))
		for n, ids := range p.ids {
			if !slices.Equal(ids, c.ids[:sizes[n]]) {
				db.t.Fatalf("Placed told part %d of %d ids that are not those of its %d rows", n, len(ids), sizes[n])
			}
			c.ids = c.ids[sizes[n]:]
		}
	}
}

// selectKeys narrows a batch, whose first column is the key, to the keys wanted.
func selectKeys(b *vector.Batch, wanted func(key int) bool) (*vector.Batch, error) {
	narrowed := &vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: []int32{}}
	if err := b.Columns[0].Load(); err != nil {
		return nil, err
	}
	for _, r := range b.Selection() {
		if wanted(int(b.Columns[0].Words[r])) {
			narrowed.Sel = append(narrowed.Sel, r)
		}
	}
	return narrowed, nil
}

func testSelections(db *database) {
	rows := fullRows(bulk, func(row, column int) bool { return row%5 == column%5 })
	parts := slices.Collect(slices.Chunk(rows, 1000))
	for _, wanted := range sampled([]func(int) bool{
		func(key int) bool { return key%3 != 0 },
		func(key int) bool { return key%1700 == 9 },
		func(int) bool { return true },
	}) {
		t := db.create(fullSchema())
		t.fill(writing{workers: 2}, len(parts), func(ctx context.Context, n int, to tableam.Part) error {
			b, err := selectKeys(batchOf(t.schema, parts[n]), wanted)
			if err != nil {
				return err
			}
			return to.Append(ctx, b)
		})
		t.expectOrder(keep(rows, wanted))
	}
}

func testFlush(db *database) {
	for _, sizes := range [][]int{slices.Repeat([]int{1}, 60), {3, 0, bulk, 2, bulk, 1}} {
		t, txn, ctx := db.create(simpleSchema()), db.store.Begin(), db.t.Context()
		p := placements{ids: make([][]tableam.RowID, 1)}
		writer, err := t.Insert(ctx, tableam.WriteOptions{Schema: t.schema, Write: db.newWrite(txn), Placed: p.placed})
		db.must(err)
		db.newWrite(txn)
		part, own := writer.Part(0), db.snapshotOf(txn)
		var rows []row
		for _, n := range sizes {
			more := simpleRows(len(rows), len(rows)+n)
			if n == 2 {
				more[0][1] = text(noise(n, 9000))
			}
			rows = append(rows, more...)
			db.must(t.appendRows(ctx, part, more))
			db.must(writer.Flush(ctx))
			t.expectAt(own, rows)
			t.expectFetch(t.scanOptions(own), p.ids[0], contents{rows, p.ids[0]})
			t.expect()
		}
		db.must(part.Close(ctx))
		_, err = writer.Finish(ctx)
		db.must(err)
		writer.Abort()
		db.must(txn.Commit())
		t.expectOrder(rows)
	}
}

func testFrozen(db *database) {
	for _, n := range []int{1, few, bulk, scaled(70000, 2)} {
		before, rows := db.snapshot(), simpleRows(0, n)
		t := db.create(simpleSchema()).load(writing{frozen: true, workers: 2}, slices.Collect(slices.Chunk(rows, 4000))...)
		t.expectAt(before, rows)
		if s := t.summary(); s.Rows != int64(n) || s.Units == 0 || s.Frozen != s.Units {
			db.t.Errorf("summary of %d frozen rows is %+v", n, s)
		}
		ids := t.committed().ids
		txn := db.store.Begin()
		db.must(t.insert(db.newWrite(txn), writing{}, simpleRows(n, n+1)))
		t.mustApply(db.newWrite(txn), ids[n/2:n/2+1], nil)
		if s := t.summary(); s.AllVisible == s.Units {
			db.t.Errorf("summary %+v calls a changed table visible to all", s)
		}
		db.must(txn.Commit())
		t.expectAt(before, rows)
		t.expect(rows[:n/2], rows[n/2+1:], simpleRows(n, n+1))
	}
}

// reshape turns a scanned batch into one to write.
type reshape func(*vector.Batch) (*vector.Batch, error)

// copyFrom appends the committed rows of a table, a part for each morsel.
func (t *table) copyFrom(from *table, how writing, f reshape) *table {
	t.db.t.Helper()
	t.copyCounting(from, how, f)
	return t
}

func (t *table) copyCounting(from *table, how writing, f reshape) tableam.WriteStats {
	t.db.t.Helper()
	snapshot := t.db.store.Snapshot()
	defer snapshot.Release()
	o := from.scanOptions(snapshot)
	o.RowIDs = false
	s, err := from.Scan(t.db.t.Context(), o)
	t.db.must(err)
	return t.fill(how, s.Morsels(), func(ctx context.Context, n int, to tableam.Part) error {
		c := s.Cursor()
		defer c.Close()
		return eachBatch(ctx, c, n, func(b *vector.Batch) (err error) {
			if f != nil {
				if b, err = f(b); err != nil {
					return err
				}
			}
			return to.Append(ctx, b)
		})
	})
}

// methods returns the method under test, and heap as a foreign one.
func (db *database) methods() []tableam.Method {
	return sampled([]tableam.Method{db.method, heap.New()})
}

func testCopy(db *database) {
	odd := func(key int) bool { return key%2 == 1 }
	for _, m := range db.methods() {
		for _, n := range []int{few, bulk} {
			rows := fullRows(n, func(row, column int) bool { return row%13 == column })
			from := db.createUsing(m, fullSchema()).load(writing{frozen: true}, rows)
			whole := db.create(fullSchema()).copyFrom(from, writing{frozen: true, workers: 3}, nil)
			whole.expectOrder(rows)
			db.createUsing(heap.New(), fullSchema()).copyFrom(whole, writing{}, nil).expectOrder(rows)
			db.create(fullSchema()).copyFrom(from, writing{workers: 3}, func(b *vector.Batch) (*vector.Batch, error) {
				return selectKeys(b, odd)
			}).expectOrder(keep(rows, odd))

			// Neither the stamps of the source nor the rows that they hide may come along.
			db.must(db.transact(func(w tableam.Write) error {
				_, err := from.apply(w, from.committed().ids[5:20], nil)
				return err
			}))
			before := db.snapshot()
			thinned := db.create(fullSchema()).copyFrom(from, writing{}, nil)
			thinned.expectOrder(slices.Concat(rows[:5], rows[20:]))
			thinned.expectAt(before)
		}
	}
}

// testCopyRearranged writes stored columns that look as if they could be copied
// whole, but are in other places, fewer, or mixed with computed ones.
func testCopyRearranged(db *database) {
	types := []sqltype.Type{sqltype.Int4, sqltype.Int4, sqltype.Text, sqltype.Text}
	rows := makeRows(0, bulk, func(i int) row {
		return row{integer(i), integer(-i), text(strings.Repeat("a", i%9)), text(strings.Repeat("b", i%7))}
	})
	for _, m := range db.methods() {
		from := db.createUsing(m, schemaOf(types...)).load(writing{frozen: true}, rows)
		for _, order := range [][]int{{1, 0, 3, 2}, {0, 0, 2, 2}, {0, 1, 2}, {0, 1, 2, 3, 1}} {
			var picked []sqltype.Type
			for _, id := range order {
				picked = append(picked, types[id])
			}
			db.create(schemaOf(picked...)).copyFrom(from, writing{}, func(b *vector.Batch) (*vector.Batch, error) {
				out := &vector.Batch{Rows: b.Rows, Sel: b.Sel}
				for _, id := range order {
					out.Columns = append(out.Columns, b.Columns[id])
				}
				return out, nil
			}).expectOrder(project(rows, order...))
		}
		db.create(from.schema).copyFrom(from, writing{}, func(b *vector.Batch) (*vector.Batch, error) {
			out := &vector.Batch{Columns: slices.Clone(b.Columns), Rows: b.Rows, Sel: b.Sel}
			err := b.Columns[0].Load()
			out.Columns[1] = b.Columns[0].Clone()
			return out, err
		}).expectOrder(project(rows, 0, 0, 2, 3))
	}
}

func testCopyIntoItself(db *database) {
	eachShape(func(n int, how writing) {
		rows := simpleRows(0, n)
		rows[3][1] = text(noise(3, 5000))
		t := db.create(simpleSchema()).load(how, rows)
		t.copyFrom(t, writing{workers: 2}, nil).copyFrom(t, writing{}, nil).expect(rows, rows, rows, rows)
	})
}

// testAbandonedWriter fails a write in its first part while later ones are far
// ahead, and in Placed.
func testAbandonedWriter(db *database) {
	t := db.create(simpleSchema()).load(writing{}, simpleRows(0, few))
	failure, rows, ahead := errors.New("failure"), simpleRows(few, bulk), make(chan struct{})
	for _, write := range []func(w tableam.Write) error{
		func(w tableam.Write) error {
			_, err := t.write(w, writing{workers: 3}, 12, func(ctx context.Context, n int, to tableam.Part) error {
				if n == 1 {
					close(ahead)
				}
				if err := t.appendRows(ctx, to, rows); err != nil || n > 0 {
					return err
				}
				<-ahead
				return failure
			})
			return err
		},
		func(w tableam.Write) error {
			return t.insert(w, writing{placed: func(int, []tableam.RowID) error { return failure }}, rows)
		},
	} {
		if err := db.transact(write); !errors.Is(err, failure) {
			db.t.Fatalf("write returned %v, want its first failure", err)
		}
		t.expect(simpleRows(0, few))
	}
	t.load(writing{}, rows).expect(simpleRows(0, bulk))
}
