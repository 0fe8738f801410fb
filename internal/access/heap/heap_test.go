package heap

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func expectHex(t *testing.T, what string, got []byte, want string) {
	t.Helper()
	if want = strings.Join(strings.Fields(want), ""); hex.EncodeToString(got) != want {
		t.Errorf("%s is\n%x, want\n%s", what, got, want)
	}
}

func TestPageFormat(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Text, sqltype.Int2, sqltype.Numeric, sqltype.Float4)
	b := f.series(0)
	b.Rows = 2
	b.Columns[0].AppendString("hi")
	b.Columns[0].AppendNull()
	b.Columns[1].AppendInt(-2)
	b.Columns[1].AppendInt(3)
	b.Columns[2].AppendInt(-300)
	b.Columns[2].SetScale(0, 2)
	b.Columns[2].AppendString("N")
	b.Columns[2].SetScale(1, vector.Wide)
	b.Columns[3].AppendFloat(1.5)
	b.Columns[3].AppendNull()
	l, err := newLayout(f.schema)
	must(t, err)
	rows, err := (&encoder{layout: l}).encode(b.Columns, b.Selection())
	must(t, err)

	var p page
	p.fill(rowList{rows.data, rows.pos[:1]}, 0x11, 0)
	p.fill(rows.from(1), 0x22, 0)
	p.setEnd(0, 0x22)
	p.setSuccessor(0, rowID(5, 1))
	expectHex(t, "start of page", p[tableam.PageReserved:p.rowsEnd()], `
		1100000000000000 0200 2000 0400 0000
		0f00 04 feff 0000c03f 046869 22d4fe
		2200000000000000 0920 04 09 0300 1f024e`)
	expectHex(t, "end of page", p[tableam.PageSize-2*slotSize:], `
		0000000000000000 3720000000000000
		2200000000000000 2000000105000000`)

	// The first row is pruned from a chain, and a third takes its hole.
	p.join(0, 1)
	p.vacate(0, slotRedirect)
	p.setSuccessor(0, rowID(5, 1))
	a := allocator{page: &p, no: 5}
	_, err = a.add(rows.from(1), 0x11, 0)
	must(t, err)
	expectHex(t, "header", p[tableam.PageReserved:headerSize], "1100000000000000 0300 2000 1400 0100")
	expectHex(t, "slots", p[tableam.PageSize-3*slotSize:], `
		0000000000000000 2000000000000000
		0000000000000000 37a0000000000000
		0000000000000000 0040010105000000`)
}

func TestMapFormats(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	f.load(true, f.series(2000), 1)
	f.update(rowID(1, 0), nil)
	must(t, f.space.record(offer{2, 4096 / spaceUnit}))
	f.edit(1, 0, func(p *page) {
		expectHex(t, "visibility map", p[tableam.PageReserved:marksAt+3], "05000000 05000000 6e06000000000000 f30f00")
	})
	f.edit(2, 0, func(p *page) { expectHex(t, "free space map", p[tableam.PageReserved:][:4], "00008000") })
}

func TestVisibilityMapSpansPages(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	must(t, f.visible.markFrozen(nil, marksPerPage-2, make([]tableam.Page, 5)))
	for no := tableam.PageNo(marksPerPage - 3); no < marksPerPage+4; no++ {
		flags, err := f.visible.get(no)
		if marked := no >= marksPerPage-2 && no < marksPerPage+3; err != nil || marked != (flags == visibilityFlags) {
			t.Errorf("page %d has flags %d, %v", no, flags, err)
		}
	}
	must(t, f.visible.check())
}

func TestSmallInsertsKeepOrder(t *testing.T) {
	f, random := newFixture(t, openStore(t), sqltype.Text), rand.New(rand.NewPCG(1, 1))
	var want, got []int
	for i := range 300 {
		if i%100 == 0 {
			f.reopen()
		}
		want = append(want, random.IntN(1990))
		f.load(false, textRow(noise(want[i])), 1)
	}
	must(t, f.scan(f.scanOptions(), func(c tableam.Cursor, b *vector.Batch) error {
		err := loadAll(c, b)
		for i := range b.Rows {
			got = append(got, len(b.Columns[0].Bytes(i)))
		}
		return err
	}))
	if !slices.Equal(got, want) || f.meter.changes.Load() > 300+int64(f.pages.Count()) {
		t.Errorf("rows are out of order, or took %d changes", f.meter.changes.Load())
	}
}

func TestFreeSpaceIsUsedAgain(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Text)
	f.schema.Columns[0].Storage = sqltype.Plain
	f.load(false, textRow(noise(5000)), 10)
	f.reopen()
	for range 30 {
		f.load(false, textRow(noise(1000)), 1)
	}
	if n := f.pages.Count(); n != 10 {
		t.Errorf("table has %d pages, want 10", n)
	}
	must(t, f.Check(t.Context(), f.schema))
}

// After a crash the map may offer a page that is gone, or that an append has yet
// to write.
func TestZeroPagesTakeNoRows(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	_, err := f.pages.Extend(2)
	must(t, err)
	must(t, errors.Join(f.space.record(offer{0, 250}), f.space.record(offer{50, 250})))
	for range 2 {
		f.load(false, f.series(354), 1)
	}
	if ids := f.ids(); len(ids) != 708 || ids[0] != rowID(2, 0) || f.pages.Count() != 4 {
		t.Errorf("%d rows start at id %#x, in %d pages", len(ids), ids[0], f.pages.Count())
	}
}

func TestFillFactorLeavesRoomForUpdates(t *testing.T) {
	store := openStore(t)
	for _, times := range []int{1, 20} {
		f := newFixture(t, store, sqltype.Int4)
		f.schema.Options = []tableam.Option{{Name: "fillfactor", Value: "50"}}
		f.load(true, f.series(2000), times)
		f.edit(0, 0, func(p *page) {
			if p.free() < 4096 || p.free() > 4096+32 {
				t.Errorf("page has %d bytes free", p.free())
			}
		})
		one := f.series(1)
		f.meter.changes.Store(0)
		if successor := f.update(rowID(3, 7), one); successor>>slotBits != 3 || f.meter.changes.Load() != 1 {
			t.Errorf("successor is %#x, after %d changes", successor, f.meter.changes.Load())
		}
	}
}

func TestLargestValuesArePackedFirst(t *testing.T) {
	const x, e, m, p = sqltype.Extended, sqltype.External, sqltype.Main, sqltype.Plain
	same := func(n int) string { return strings.Repeat("a", n) }
	store := openStore(t)
	// Each value of want is as PostgreSQL stores it: in line, compressed or out of line.
	for _, c := range []struct {
		modes  []sqltype.Storage
		values []string
		want   string
	}{
		{[]sqltype.Storage{x, x, x}, []string{same(500), same(600), same(700)}, "---"},
		{[]sqltype.Storage{x, x, x}, []string{same(500), same(1500), same(700)}, "-c-"},
		{[]sqltype.Storage{x, x, x}, []string{noise(1500), same(900), noise(1000)}, "oc-"},
		{[]sqltype.Storage{e, x}, []string{same(1500), same(1000)}, "-c"},
		{[]sqltype.Storage{m, e}, []string{same(1500), same(1000)}, "-o"},
		{[]sqltype.Storage{m, p}, []string{same(1000), same(3000)}, "c-"},
		{[]sqltype.Storage{m, m}, []string{noise(3000), noise(4000)}, "--"},
		{[]sqltype.Storage{m, m}, []string{noise(5000), noise(4000)}, "o-"},
	} {
		f := newFixture(t, store, slices.Repeat([]sqltype.Type{sqltype.Text}, len(c.modes))...)
		for id, mode := range c.modes {
			f.schema.Columns[id].Storage = mode
		}
		f.load(false, textRow(c.values...), 1)
		got := []byte(strings.Repeat("-", len(c.modes)))
		must(t, f.scan(f.scanOptions(), func(cursor tableam.Cursor, b *vector.Batch) error {
			must(t, loadAll(cursor, b))
			for id, v := range b.Columns {
				if v.IsPacked(0) {
					info, err := v.Large.Describe(v.Bytes(0))
					must(t, err)
					got[id] = map[bool]byte{false: 'c', true: 'o'}[info.OutOfLine]
				}
			}
			return nil
		}))
		if string(got) != c.want {
			t.Errorf("modes %c give %s, want %s", c.modes, got, c.want)
		}
	}
}

func TestRowTooBig(t *testing.T) {
	store := openStore(t)
	f := newFixture(t, store, sqltype.Text)
	f.schema.Columns[0].Storage = sqltype.Plain
	f.load(false, textRow("small"), 1)
	f.load(false, textRow(noise(maxRowSize-5)), 2)
	f.update(f.ids()[0], textRow(noise(maxRowSize-5)))
	ints := newFixture(t, store, slices.Repeat([]sqltype.Type{sqltype.Int8}, 1100)...)
	for table, b := range map[*fixture]*vector.Batch{f: textRow(noise(maxRowSize - 4)), ints: ints.series(1)} {
		_, err := table.write(false, func(p tableam.Part) error { return p.Append(t.Context(), b) })
		if e := pgerr.From(err); e == nil || e.Code != pgerr.ProgramLimitExceeded || !strings.HasPrefix(e.Message, "row is too big: size") {
			t.Errorf("got %v", err)
		}
		must(t, table.Check(t.Context(), table.schema))
	}
}

// endRecorder notes the out-of-line values that are ended.
type endRecorder struct {
	tableam.Storage
	ended []string
}

type recordedValues struct {
	tableam.LargeValues
	recorder *endRecorder
}

func (r *endRecorder) Large() tableam.LargeValues { return recordedValues{r.Storage.Large(), r} }

func (v recordedValues) End(w tableam.Write, packed []byte) error {
	info, err := v.Describe(packed)
	v.recorder.ended = append(v.recorder.ended, fmt.Sprint(info.Size))
	return errors.Join(err, v.LargeValues.End(w, packed))
}

func TestLargeValuesEndWithTheirRows(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Text)
	recorder := &endRecorder{Storage: f.meter.Storage}
	f.meter.Storage = recorder
	f.load(true, textRow(noise(3000)), 1)
	first := f.ids()[0]
	second := f.update(first, textRow(noise(4000)))
	f.update(first, textRow(noise(5000))) // loses, so its value is not needed
	f.update(second, nil)
	if got := strings.Join(recorder.ended, " "); got != "3000 5000 4000" {
		t.Errorf("ended the values of sizes %s", got)
	}
}

func TestUnknownRowIDs(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4)
	f.load(false, f.series(3), 1)
	txn, w := f.begin()
	defer txn.Abort()
	for _, id := range []tableam.RowID{0, rowID(0, 3), rowID(1, 0), 1<<41 | 1, math.MaxUint64} {
		ids := []tableam.RowID{id}
		must(t, f.Fetch(t.Context(), f.scanOptions(), ids, func(tableam.Fetched) error { return errors.New("found a row") }))
		if _, err := f.Delete(t.Context(), tableam.ChangeOptions{Schema: f.schema, Write: w}, ids); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("delete of %#x gives %v", id, err)
		}
	}
}

func damageRounds() int {
	if testing.Short() {
		return 200
	}
	return 3000
}

// Damage that has a valid checksum may go unnoticed where it leaves another
// value, but what Check accepts must be readable, and nothing may panic.
func TestDamagedPages(t *testing.T) {
	store, random := openStore(t), rand.New(rand.NewPCG(7, 7))
	types := []sqltype.Type{sqltype.Text, sqltype.Int4, sqltype.Numeric, sqltype.Int8, sqltype.Text}
	f, sink := newFixture(t, store, types...), newFixture(t, store, types...)
	b := f.series(12)
	b.Columns[1].SetNull(3)
	b.Columns[0].SetString(4, strings.Repeat("a", 5000))
	b.Columns[2].SetString(5, "wide")
	b.Columns[2].SetScale(5, vector.Wide)
	f.load(true, b, 1)
	f.update(rowID(0, 0), f.series(1))
	var good page
	f.edit(0, 0, func(p *page) { good = *p })
	ids, o, noticed := f.ids(), f.scanOptions(), 0
	for range damageRounds() {
		f.edit(0, 0, func(p *page) {
			copy(p[tableam.PageReserved:], good[tableam.PageReserved:])
			at := tableam.PageReserved + random.IntN(good.rowsEnd()-tableam.PageReserved)
			if random.IntN(4) == 0 {
				at = tableam.PageSize - 1 - random.IntN(good.count()*slotSize)
			}
			p[at] = byte(random.Uint32())
			if random.IntN(2) == 0 {
				p.unset(pagePacked)
			}
		})
		checkErr := f.Check(t.Context(), f.schema)
		_, copyErr := sink.write(false, func(p tableam.Part) error {
			return f.scan(o, func(_ tableam.Cursor, b *vector.Batch) error { return p.Append(t.Context(), b) })
		})
		fetchErr := f.Fetch(t.Context(), o, ids, func(got tableam.Fetched) error {
			b := got.Batch
			return loadAll(nil, b)
		})
		for _, err := range []error{checkErr, copyErr, fetchErr, f.scan(o, loadAll)} {
			if err != nil && (pgerr.CodeOf(err) != pgerr.DataCorrupted || checkErr == nil) {
				t.Fatalf("damage gives %v, and Check gives %v", err, checkErr)
			}
		}
		if copyErr != nil {
			noticed++
		}
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

// A panic under a latch would stop the database, and a cycle would hang it.
func TestDamagedChains(t *testing.T) {
	f, random := newFixture(t, openStore(t), sqltype.Text), rand.New(rand.NewPCG(8, 8))
	f.load(false, textRow(noise(900)), 6)
	ids := f.liveIDs()
	for i := range 9 {
		ids[i%3] = f.chained(ids[i%3], textRow(noise(800+i))).Successor
	}
	var good, damaged page
	f.edit(0, 0, func(p *page) { good = *p })
	ctx, roots, noticed := t.Context(), appendIDs(nil, 0, 0, good.count()), 0
	for range damageRounds() {
		f.edit(0, 0, func(p *page) {
			copy(p[tableam.PageReserved:], good[tableam.PageReserved:])
			for range 2 {
				slot := random.IntN(good.count())
				p.setLink(slot, p.link(slot)^1<<random.IntN(successorShift+slotBits))
			}
			damaged = *p
		})
		checkErr := f.Check(ctx, f.schema)
		_, versionsErr := f.Versions(ctx, roots, true, nil)
		txn, w := f.begin()
		_, updateErr := f.Update(ctx, tableam.ChangeOptions{Schema: f.schema, Write: w, SameKeys: []bool{true}}, ids[5:], textRow(noise(1500)))
		txn.Abort()
		if !damaged.holds(5) {
			updateErr = nil // one bit turns a row into a sound dead slot
		}
		_, vacuumErr := f.Vacuum(ctx, tableam.VacuumOptions{Schema: f.schema, Freeze: true, Forget: func(*tableam.RowSet) error { return nil }})
		must(t, f.store.Err())
		if err := errors.Join(versionsErr, updateErr, vacuumErr); err != nil && checkErr == nil {
			t.Fatalf("damage that Check accepts gives %v", err)
		}
		if checkErr != nil {
			noticed++
		}
		// The vacuum may have marked or cut off the page.
		if f.pages.Count() == 0 {
			_, err := f.pages.Extend(1)
			must(t, err)
		}
		must(t, f.visible.forget(0, 1))
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

func TestCheckComparesMapWithPages(t *testing.T) {
	store := openStore(t)
	for name, damage := range map[string]func(*fixture){
		"stale mark":   func(f *fixture) { f.edit(0, 1, func(p *page) { p.unset(visibilityFlags) }) },
		"stale flag":   func(f *fixture) { f.edit(0, 1, func(p *page) { p.setEnd(0, 5) }) },
		"wrong counts": func(f *fixture) { f.edit(1, 0, func(p *page) { p[frozenCountAt]++ }) },
	} {
		f := newFixture(t, store, sqltype.Int4)
		f.load(true, f.series(1000), 1)
		damage(f)
		if err := f.Check(t.Context(), f.schema); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
