package amtest

import (
	"fmt"
	"strings"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func largeSchema(mode sqltype.Storage, method tableam.Compression) *tableam.Schema {
	s := schemaOf(sqltype.Int4, sqltype.Bytea, sqltype.Numeric)
	s.Columns[1].Storage, s.Columns[1].Compression = mode, method
	return s
}

// largeRows starts with a value that compresses well and one that does not. All
// fit a page unless huge is set. Small rows follow, up to n in all.
func largeRows(n int, huge bool) []row {
	values := []string{strings.Repeat("ab", 3000), noise(1, 6000), prose(1, 7000), noise(2, tableam.LargeThreshold),
		noise(3, tableam.LargeThreshold+1), strings.Repeat("c", tableam.LargeThreshold+1), ""}
	if huge {
		values = append(values, prose(2, 1<<16), prose(3, 1<<16+1), noise(4, 200_000), strings.Repeat("z", 300_000), noise(5, 70_000)+prose(4, 70_000))
	}
	return makeRows(0, n, func(i int) row {
		switch {
		case i < len(values):
			return row{integer(i), text(values[i]), integer(i)}
		case i == len(values):
			return row{integer(i), null, wide(strings.Repeat("1234", 9000))}
		case i == len(values)+1:
			return row{integer(i), text("beside a wide decimal"), wide(noise(6, 20_000))}
		}
		return row{integer(i), text("small"), null}
	})
}

// packing returns how the second column of the first two keys is stored.
func (t *table) packing() (infos [2]vector.LargeInfo) {
	t.db.t.Helper()
	t.db.must(t.scan(t.scanOptions(t.db.snapshot()), func(_ tableam.Cursor, b *vector.Batch) error {
		b, err := selectKeys(b, func(key int) bool { return key < len(infos) })
		if err != nil {
			return err
		}
		v := b.Columns[1]
		err = v.Load()
		for _, r := range b.Sel {
			if err == nil && v.IsPacked(int(r)) {
				infos[b.Columns[0].Words[r]], err = v.Large.Describe(v.Bytes(int(r)))
			}
		}
		return err
	}))
	return infos
}

func (t *table) expectPacking(compression string) {
	t.db.t.Helper()
	mode, infos := t.schema.Columns[1].Storage, t.packing()
	moves := mode == sqltype.Extended || mode == sqltype.External
	if repeats := infos[0]; repeats.Compression != compression || repeats.OutOfLine != (moves && compression == "") {
		t.db.t.Errorf("mode %c stores a repetitive value as %+v, want compression %q", mode, repeats, compression)
	}
	// Whether MAIN has come to its last resort is for the method to say.
	if random := infos[1]; random.Compression != "" || mode != sqltype.Main && random.OutOfLine != moves {
		t.db.t.Errorf("mode %c stores a random value as %+v", mode, random)
	}
}

func testLargeValues(db *database) {
	for _, c := range sampled([]struct {
		mode              sqltype.Storage
		declared, setting tableam.Compression
		want              string
	}{
		{sqltype.Extended, tableam.DefaultCompression, tableam.Zstd, "zstd"},
		{sqltype.Plain, tableam.LZ4, tableam.LZ4, ""},
		{sqltype.External, tableam.LZ4, tableam.LZ4, ""},
		{sqltype.Main, tableam.DefaultCompression, tableam.LZ4, "lz4"},
		{sqltype.Extended, tableam.PGLZ, tableam.Zstd, "pglz"},
	}) {
		eachShape(func(n int, how writing) {
			rows := largeRows(n, c.mode != sqltype.Plain)
			how.compression = c.setting
			t := db.create(largeSchema(c.mode, c.declared)).load(how, rows)
			t.expectOrder(rows)
			t.expectPacking(c.want)
			ids := t.committed().ids[:few]
			t.expectFetch(t.scanOptions(db.snapshot()), ids, contents{rows[:few], ids})
		})
	}
}

// testLargeCopies drops each source, so that a reference into it would fail.
func testLargeCopies(db *database) {
	for _, c := range sampled([]struct {
		from, to sqltype.Storage
		want     string
	}{
		{sqltype.Extended, sqltype.Extended, "zstd"},
		{sqltype.External, sqltype.External, ""},
		{sqltype.Extended, sqltype.External, "zstd"},
		{sqltype.Extended, sqltype.Main, "zstd"},
		{sqltype.Extended, sqltype.Plain, ""},
		{sqltype.External, sqltype.Plain, ""},
		{sqltype.Plain, sqltype.Extended, "lz4"},
	}) {
		for _, m := range db.methods() {
			for _, n := range []int{few, bulk} {
				rows := largeRows(n, c.from != sqltype.Plain && c.to != sqltype.Plain)
				from := db.createUsing(m, largeSchema(c.from, tableam.Zstd)).load(writing{frozen: true}, rows)
				t := db.create(largeSchema(c.to, tableam.LZ4))
				stats := t.copyCounting(from, writing{frozen: true, workers: 2}, nil)
				if c.from == sqltype.External && c.to == sqltype.External && stats.Large.Compressed != 0 {
					db.t.Errorf("a copy compressed %d values again", stats.Large.Compressed)
				}
				from.drop()
				t.expectOrder(rows)
				t.expectPacking(c.want)
			}
		}
	}
}

// testLargeBatches checks that a batch's values can be unpacked in bounded memory.
func testLargeBatches(db *database) {
	const size = 1 << 20
	big := text(strings.Repeat("m", size))
	rows := makeRows(0, 14, func(i int) row { return row{integer(i), big, null} })
	t := db.create(largeSchema(sqltype.Extended, tableam.LZ4)).load(writing{}, rows)
	bounded := func(b *vector.Batch) error {
		if (b.Len()-1)*size > vector.TargetBytes {
			return fmt.Errorf("batch holds %d values of %d bytes", b.Len(), size)
		}
		return nil
	}
	o := t.scanOptions(db.snapshot())
	db.must(t.scan(o, func(_ tableam.Cursor, b *vector.Batch) error { return bounded(b) }))
	c := t.committed()
	db.must(difference(c.rows, rows))
	db.must(t.Fetch(db.t.Context(), o, c.ids, func(got tableam.Fetched) error {
		b := got.Batch
		return bounded(b)
	}))
}

// testLargeChanges updates rows with their own packed values, as an UPDATE of
// another column does.
func testLargeChanges(db *database) {
	eachShape(func(n int, how writing) {
		rows := largeRows(n, true)
		t := db.create(largeSchema(sqltype.Extended, tableam.LZ4)).load(how, rows)
		before, ids := db.snapshot(), t.committed().ids
		for _, commit := range []bool{false, true} {
			txn := db.store.Begin()
			o := tableam.ChangeOptions{Schema: t.schema, Write: db.newWrite(txn)}
			db.must(t.Fetch(db.t.Context(), t.scanOptions(before), ids[2:few], func(got tableam.Fetched) error {
				b, ids := got.Batch, got.IDs
				var selected []tableam.RowID
				for _, r := range b.Selection() {
					selected = append(selected, ids[r])
				}
				_, err := t.Update(db.t.Context(), o, selected, b)
				return err
			}))
			t.mustApply(o.Write, ids[:2], nil)
			if commit {
				db.must(txn.Commit())
			} else {
				txn.Abort()
				t.expect(rows)
			}
		}
		t.expect(rows[2:])
		t.expectAt(before, rows)
	})
}
