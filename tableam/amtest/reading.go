package amtest

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func testOptions(db *database) {
	db.must(db.method.CheckOptions(nil))
	err := db.method.CheckOptions([]tableam.Option{{Name: "no_such_option", Value: "1"}})
	if pgerr.CodeOf(err) != pgerr.InvalidParameterValue || db.method.Name() == "" {
		db.t.Errorf("method %q answers an unknown option with %v, want SQLSTATE 22023", db.method.Name(), err)
	}
}

func (t *table) summary() tableam.Summary {
	t.db.t.Helper()
	s, err := t.Summary(t.db.t.Context())
	t.db.must(err)
	if s.Rows < 0 || s.Frozen < 0 || s.Frozen > s.AllVisible || s.AllVisible > s.Units {
		t.db.t.Errorf("summary %+v contradicts itself", s)
	}
	return s
}

func testEmpty(db *database) {
	t := db.create(simpleSchema())
	t.expect()
	if s := t.summary(); s != (tableam.Summary{}) {
		db.t.Errorf("summary of a new table is %+v", s)
	}
	if main, large := db.store.Generation(t.generation, false).Size(); main+large != 0 {
		db.t.Errorf("opening and reading a new table wrote %d bytes", main+large)
	}
	t.load(writing{frozen: true}).expect()
	t.load(writing{workers: 2}, nil, nil, nil).expect()
}

func testValues(db *database) {
	eachShape(func(n int, how writing) {
		rows := fullRows(n, nil)
		db.create(fullSchema()).load(how, rows).expectOrder(rows)
	})
}

func testNullPatterns(db *database) {
	for _, isNull := range sampled([]func(row, column int) bool{
		func(row, column int) bool { return row>>(column-1)&1 != 0 },
		func(_, _ int) bool { return true },
		func(row, column int) bool { return column%2 == 0 && row%vector.MaxRows == column },
		func(row, column int) bool { return row%1000 != column },
	}) {
		for _, n := range []int{few, bulk} {
			rows := fullRows(n, isNull)
			db.create(fullSchema()).load(writing{}, rows).expectOrder(rows)
		}
	}
}

// testVectorForms writes constant vectors, shared spans, a vector that stands in
// two places and masks that say nothing.
func testVectorForms(db *database) {
	schema := schemaOf(sqltype.Int8, sqltype.Int8, sqltype.Text, sqltype.Text, sqltype.Numeric, sqltype.Numeric, sqltype.Int4)
	eachShape(func(n int, how writing) {
		rows := makeRows(0, n, func(i int) row {
			return row{integer(i), integer(i), text("same"), text("abc"[i%3:]), wide("infinity"), {word: int64(i), scale: 3}, null}
		})
		t := db.create(schema)
		t.fill(how, 1, func(ctx context.Context, _ int, to tableam.Part) error {
			for some := range slices.Chunk(rows, 1500) {
				b := batchOf(schema, some)
				b.Columns[1] = b.Columns[0]
				b.Columns[0].NullMask()
				for _, id := range []int{2, 4, 6} {
					b.Columns[id].Repeat(vectorOf(schema.Columns[id].Type, some[0][id]), 0, len(some))
				}
				b.Columns[3].Borrow([]byte("abc"))
				for i, r := range some {
					b.Columns[3].Words[i] = vector.Span(r.key()%3, 3-r.key()%3)
				}
				b.Columns[5].Scale, b.Columns[5].Scales = 0, slices.Repeat([]uint8{3}, len(some))
				if err := to.Append(ctx, b); err != nil {
					return err
				}
			}
			return nil
		})
		t.expectOrder(rows)
	})
}

func testColumnLists(db *database) {
	for _, n := range []int{few, bulk} {
		rows := fullRows(n, func(row, column int) bool { return (row+column)%7 == 0 })
		t := db.create(fullSchema()).load(writing{}, rows)
		o := t.scanOptions(db.snapshot())
		o.RowIDs = false
		for _, o.Columns = range [][]int{nil, {0}, {12}, {13, 1}, {3, 5, 10, 11}, {12, 10, 7, 5, 3, 1, 0}} {
			c, err := t.read(o)
			db.must(err)
			db.must(difference(c.rows, project(rows, o.Columns...)))
		}
		t.expectSeeks(o)
	}
}

// expectSeeks reads the morsels backwards, each after leaving another half read.
func (t *table) expectSeeks(o tableam.ScanOptions) {
	ctx := t.db.t.Context()
	want, err := t.read(o)
	t.db.must(err)
	s, err := t.Scan(ctx, o)
	t.db.must(err)
	cursor := s.Cursor()
	defer cursor.Close()
	var got []row
	for morsel := s.Morsels() - 1; morsel >= 0; morsel-- {
		cursor.Seek(0)
		_, err := cursor.Next(ctx)
		t.db.must(err)
		var c contents
		t.db.must(eachBatch(ctx, cursor, morsel, func(b *vector.Batch) error { return c.add(&o, b, nil) }))
		got = append(c.rows, got...)
	}
	t.db.must(difference(got, want.rows))
}

func testNoColumns(db *database) {
	eachShape(func(n int, how writing) {
		rows := make([]row, n)
		db.create(schemaOf()).load(how, rows).expectOrder(rows)
	})
}

func testManyColumns(db *database) {
	types := slices.Repeat([]sqltype.Type{sqltype.Int4, sqltype.Text, sqltype.Int8, sqltype.Numeric}, 400)
	for _, n := range []int{3, scaled(400, 40)} {
		rows := makeRows(0, n, func(i int) row {
			r := slices.Repeat(row{integer(i), text("t"), integer(-i), integer(i)}, 400)
			for id := 1; id < len(r); id++ {
				if (id+i)%(2+i%5) != 0 {
					r[id] = null
				}
			}
			return r
		})
		db.create(schemaOf(types...)).load(writing{}, rows).expectOrder(rows)
	}
}

func testDroppedColumns(db *database) {
	eachShape(func(n int, how writing) {
		rows := fullRows(2*n, nil)
		t := db.create(fullSchema()).load(how, rows[:n])
		t.alter(func(s *tableam.Schema) {
			for _, id := range []int{1, 4, 12, 13} {
				s.Columns[id].Dropped = true
			}
		})
		t.load(writing{}, rows[n:]).expect(project(rows, liveColumns(t.schema)...))
	})
}

func testMissingColumns(db *database) {
	added := schemaOf(sqltype.Int8, sqltype.Text, sqltype.Int2, sqltype.Numeric, sqltype.Numeric, sqltype.Text, sqltype.Float4)
	missing := row{integer(-7), text("default"), null, {word: 12345, scale: 3}, wide("very wide"), null, float(0.5)}
	for id, v := range missing[:5] {
		added.Columns[id].Missing = vectorOf(added.Columns[id].Type, v)
	}
	added.Columns[6].Missing = vectorOf(sqltype.Float4, missing[6])
	eachShape(func(n int, how writing) {
		t := db.create(simpleSchema()).load(how, simpleRows(0, n))
		t.alter(func(s *tableam.Schema) { s.Columns = append(s.Columns, added.Columns...) })
		old := makeRows(0, n, func(i int) row { return append(simpleRow(i), missing...) })
		t.expectOrder(old)
		db.create(t.schema).copyFrom(t, writing{}, nil).expectOrder(old)

		recent := makeRows(n, n+few, func(i int) row {
			if i%2 == 0 {
				return append(simpleRow(i), null, null, null, null, null, null, null)
			}
			return append(simpleRow(i), integer(i), text("given"), integer(1), integer(i), integer(2), text(""), float(2))
		})
		t.load(writing{}, recent).expect(old, recent)
		t.expectFiltered(slices.Concat(old, recent), tableam.Range{Column: 3, Min: -7, Max: -7})

		plain := &tableam.Schema{Columns: slices.Clone(t.schema.Columns)}
		for id := range plain.Columns {
			plain.Columns[id].Missing = nil
		}
		db.create(plain).copyFrom(t, writing{}, nil).expect(old, recent)
	})
}

// expectFiltered checks that filters lose none of the rows that pass them.
func (t *table) expectFiltered(rows []row, filters ...tableam.Range) {
	t.db.t.Helper()
	passing := func(rows []row) []row {
		return sorted(keep(rows, func(i int) bool {
			return !slices.ContainsFunc(filters, func(f tableam.Range) bool {
				v := rows[i][f.Column]
				return v.null || v.word < f.Min || v.word > f.Max
			})
		}))
	}
	o := t.scanOptions(t.db.snapshot())
	o.Filters = filters
	c, err := t.read(o)
	t.db.must(err)
	t.db.must(difference(passing(c.rows), passing(rows)))
}

func testFilters(db *database) {
	for _, n := range []int{few, bulk} {
		rows := fullRows(n, func(row, column int) bool { return column == 6 && row > 3000 || column == 7 && row%5 == 0 })
		t := db.create(fullSchema()).load(writing{}, rows)
		for _, filters := range [][]tableam.Range{
			{{Column: 0, Min: 0, Max: 0}},
			{{Column: 0, Min: 2047, Max: 2048}},
			{{Column: 0, Min: int64(n - 1), Max: math.MaxInt64}},
			{{Column: 0, Min: 5, Max: 4}},
			{{Column: 7, Min: math.MinInt64, Max: math.MinInt64}},
			{{Column: 7, Min: math.MaxInt64, Max: math.MaxInt64}},
			{{Column: 8, Min: math.MaxInt32, Max: math.MaxInt64}},
			{{Column: 6, Min: -1, Max: 0}, {Column: 0, Min: 10, Max: 5000}},
			{{Column: 13, Min: 4300, Max: 4400}, {Column: 2, Min: 1, Max: 1}},
		} {
			t.expectFiltered(rows, filters...)
		}
	}
}

func testFetch(db *database) {
	eachShape(func(n int, how writing) {
		t := db.create(fullSchema()).load(how, fullRows(n, func(row, column int) bool { return row%9 == column }))
		all := t.committed()
		if ids := slices.Compact(slices.Sorted(slices.Values(all.ids))); len(ids) != n || ids[0] == 0 {
			db.t.Fatalf("%d rows have %d different ids, from %d", n, len(ids), ids[0])
		}
		var want contents
		random := rand.New(rand.NewPCG(1, 1))
		for len(want.ids) < min(2*n, 600) {
			for i := random.IntN(n); i < n && random.IntN(4) != 0; i++ {
				want.ids, want.rows = append(want.ids, all.ids[i]), append(want.rows, all.rows[i])
			}
		}
		o := t.scanOptions(db.snapshot())
		t.expectFetch(o, all.ids, all)
		o.Columns, o.Filters = []int{5, 0, 3}, []tableam.Range{{Column: 0, Min: -1, Max: -1}}
		t.expectFetch(o, want.ids, contents{project(want.rows, o.Columns...), want.ids})

		stop := errors.New("stop")
		if err := t.Fetch(db.t.Context(), o, all.ids[:1], func(tableam.Fetched) error { return stop }); !errors.Is(err, stop) {
			db.t.Errorf("Fetch returned %v, want the error of emit", err)
		}
	})
}

func (t *table) expectFetch(o tableam.ScanOptions, ids []tableam.RowID, want contents) {
	t.db.t.Helper()
	got, err := t.fetch(o, ids)
	t.db.must(err)
	t.db.must(difference(got.rows, want.rows))
	if !slices.Equal(got.ids, want.ids) {
		t.db.t.Fatal("Fetch gave the right rows with the wrong ids")
	}
}
