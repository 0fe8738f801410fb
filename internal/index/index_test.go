package index

import (
	"context"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	*Index
	store *host.Store
}

// newIndex has a column in one order for each type. def has no Columns yet.
func newIndex(t testing.TB, def catalog.Index, order catalog.IndexColumn, types ...sqltype.Type) fixture {
	s := must(host.Open(host.Options{Volatile: true}))
	t.Cleanup(func() { s.Close() })
	rel := &catalog.Relation{Name: "i", Schema: &tableam.Schema{}, Index: &def}
	for _, typ := range types {
		rel.Schema.Columns, def.Columns = append(rel.Schema.Columns, tableam.Column{Type: typ}), append(def.Columns, order)
	}
	return fixture{Open(s.Generation(host.FirstID, false), rel), s}
}

func intIndex(t testing.TB) fixture {
	return newIndex(t, catalog.Index{Keys: 1}, catalog.IndexColumn{}, sqltype.Int4)
}

// parsed makes a vector from text forms and NULL.
func parsed(typ sqltype.Type, texts ...string) *vector.Vector {
	v := vector.New(typ)
	v.Reset(typ, len(texts))
	for i, text := range texts {
		if text == "NULL" {
			v.SetNull(i)
		} else if err := datum.TextParser(typ)(datum.DefaultStyle(), []byte(text), v, i); err != nil {
			panic(err)
		}
	}
	return v
}

func printed(v *vector.Vector, row int) string {
	if v.IsNull(row) {
		return "NULL"
	}
	return datum.Text(datum.DefaultStyle(), v, row)
}

func ints(n int, value func(int) int) *vector.Vector {
	v := vector.New(sqltype.Int4)
	for i := range n {
		v.AppendInt(int64(value(i)))
	}
	return v
}

// encode gives the rows ids from first on.
func (x fixture) encode(first int, columns ...*vector.Vector) *Entries {
	e := new(Entries)
	if err := x.Encode(e, columns, columns[0].Len()); err != nil {
		panic(err)
	}
	for i := range e.Len() {
		e.SetID(i, tableam.RowID(first+i))
	}
	return e
}

func (x fixture) scan(r Range, backward bool) (all []tableam.RowID) {
	c := x.Cursor(nil)
	defer c.Close()
	for c.Seek(r, backward); ; {
		ids, _, err := c.Next(1000)
		if len(must(ids, err)) == 0 {
			return all
		}
		all = append(all, ids...)
	}
}

var samples = map[sqltype.Type][]string{
	sqltype.Bool:     {"t", "f"},
	sqltype.Int8:     {"0", "1", "-1", "-2", "255", "256", "-256", "-257", "9223372036854775807", "-9223372036854775808", "4294967296"},
	sqltype.Date:     {"2000-01-01", "1999-12-31", "infinity", "-infinity"},
	sqltype.Float8:   {"0", "-0", "1.5", "-1.5", "NaN", "Infinity", "-Infinity", "5e-324"},
	sqltype.Float4:   {"0.1", "-0", "NaN"},
	sqltype.Numeric:  {"0", "0.00", "1.0", "1.00", "-1", "256", "NaN", "Infinity", "-Infinity", "1e40", "-1234567890123456789012345.678", "1234567890123456789012345.678"},
	sqltype.Interval: {"1 day", "24 hours", "-1 mon", "0"},
	sqltype.Bpchar:   {"", "  ", "a", "a  ", "a b ", "b"},
	sqltype.Bytea:    {`\x`, `\x00`, `\x0000`, `\x0001`, `\x01`, `\xff`, `\xff00`, `\xfffe`, `\x00ff`},
	sqltype.Text:     {"", "a", "a ", "ab", "é", strings.Repeat("long", 5000), strings.Repeat("long", 5000) + "er"},
}

func TestEveryTypeInEveryOrder(t *testing.T) {
	for typ, texts := range samples {
		for _, order := range []catalog.IndexColumn{{}, {Desc: true}, {NullsFirst: true}, {Desc: true, NullsFirst: true}} {
			x, v := newIndex(t, catalog.Index{Keys: 2}, order, typ, typ, typ), parsed(typ, append([]string{"NULL"}, texts...)...)
			ok(t, x.Insert(t.Context(), nil, x.encode(1, v, v, v)))
			ok(t, x.Check(t.Context()))
			want := sortedIDs(v, order)
			wantValues(t, x, v, want)
			wantRanges(t, x, v, want)
		}
	}
}

func sortedIDs(v *vector.Vector, order catalog.IndexColumn) (ids []tableam.RowID) {
	for i := 1; i < v.Len(); i++ {
		ids = append(ids, tableam.RowID(i+1))
	}
	slices.SortStableFunc(ids, func(a, b tableam.RowID) int {
		if order.Desc {
			a, b = b, a
		}
		return datum.Comparer(v.Type)(v, int(a-1), v, int(b-1))
	})
	if order.NullsFirst {
		return slices.Insert(ids, 0, 1)
	}
	return append(ids, 1)
}

func wantValues(t *testing.T, x fixture, v *vector.Vector, want []tableam.RowID) {
	t.Helper()
	for _, columns := range [][]int{{1}, {2, 0, 1}} {
		c := x.Cursor(columns)
		c.Seek(Range{}, false)
		ids, b, err := c.Next(100)
		if !slices.Equal(must(ids, err), want) {
			t.Fatalf("%v: got order %v, want %v", v.Type, ids, want)
		}
		for row, id := range ids {
			for _, column := range b.Columns {
				if got, want := printed(column, row), printed(v, int(id-1)); got != want {
					t.Fatalf("%v: %q came back as %q", v.Type, want, got)
				}
			}
		}
		c.Close()
	}
}

// wantRanges tries each value as each kind of bound. Row 0 is NULL.
func wantRanges(t *testing.T, x fixture, v *vector.Vector, all []tableam.RowID) {
	t.Helper()
	for row := 1; row < v.Len(); row++ {
		one := new(vector.Vector)
		one.Slice(v, row, row+1)
		open, closed, prefix := Bound{one, false}, Bound{one, true}, x.AppendKey(nil, 0, v, row)
		for i, c := range []struct {
			r     Range
			signs []int
		}{
			{x.Between(nil, 0, Bound{}, Bound{}), []int{-1, 0, 1}},
			{x.Between(nil, 0, open, Bound{}), []int{1}}, {x.Between(nil, 0, closed, Bound{}), []int{0, 1}},
			{x.Between(nil, 0, Bound{}, open), []int{-1}}, {x.Between(nil, 0, Bound{}, closed), []int{-1, 0}},
			{x.Between(prefix, 1, closed, closed), []int{0}}, {x.Between(prefix, 1, open, open), nil}, {x.Prefix(prefix), []int{0}},
		} {
			want := slices.DeleteFunc(slices.Clone(all), func(id tableam.RowID) bool {
				return id == 1 || !slices.Contains(c.signs, datum.Comparer(v.Type)(v, int(id-1), v, row))
			})
			back := x.scan(c.r, true)
			if slices.Reverse(back); !slices.Equal(x.scan(c.r, false), want) || !slices.Equal(back, want) {
				t.Fatalf("%v: range %d at row %d has %v, want %v", v.Type, i, row, back, want)
			}
		}
	}
	if got := must(x.Find(x.AppendKey(nil, 0, v, 0), nil)); !slices.Equal(got, []tableam.RowID{1}) {
		t.Fatalf("%v: NULL finds %v", v.Type, got)
	}
}

func TestEntryFormat(t *testing.T) {
	x := newIndex(t, catalog.Index{Keys: 3}, catalog.IndexColumn{}, sqltype.Int4, sqltype.Bpchar, sqltype.Int2, sqltype.Text)
	e := x.encode(0x105, parsed(sqltype.Int4, "-300"), parsed(sqltype.Bpchar, "a  "), parsed(sqltype.Int2, "NULL"), parsed(sqltype.Text, "hi"))
	if got := hex.EncodeToString(e.appendEntry(nil, 0)); got != "7dfed4"+"016100"+"ff"+"020105"+"02"+"01026869" {
		t.Fatal(got)
	}
}

func TestKeySizeLimit(t *testing.T) {
	x, r := newIndex(t, catalog.Index{Keys: 1}, catalog.IndexColumn{}, sqltype.Text), rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 2800)
	for i := range text {
		text[i] = "0123456789abcdef"[r.IntN(16)]
	}
	// PostgreSQL takes up to 2,692 bytes of such text.
	ok(t, x.Insert(t.Context(), nil, x.encode(1, parsed(sqltype.Text, string(text[:2692]), strings.Repeat("x", 200000)))))
	if err := x.Encode(new(Entries), []*vector.Vector{parsed(sqltype.Text, string(text))}, 1); pgerr.CodeOf(err) != pgerr.ProgramLimitExceeded {
		t.Fatal(err)
	}
}

func TestUniqueInserts(t *testing.T) {
	for _, notDistinct := range []bool{false, true} {
		x := newIndex(t, catalog.Index{Keys: 1, NullsNotDistinct: notDistinct}, catalog.IndexColumn{}, sqltype.Numeric)
		ok(t, x.Insert(t.Context(), nil, x.encode(50, parsed(sqltype.Numeric, "9"))))
		e := x.encode(1, parsed(sqltype.Numeric, "9.0", "2", "NULL", "2.00", "NULL"))
		e.SetID(1, 40)
		want := []Clash{{0, []tableam.RowID{50}, 0}, {3, []tableam.RowID{40}, 0}}
		if notDistinct {
			want = append(want, Clash{4, []tableam.RowID{3}, 0})
		}
		got := must(x.InsertUnique(t.Context(), nil, e))
		if !slices.EqualFunc(got, want, func(a, b Clash) bool { return a.Entry == b.Entry && slices.Equal(a.Rivals, b.Rivals) }) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if len(must(x.InsertBeside(nil, e, Clash{3, []tableam.RowID{7}, 0})).Rivals) != 1 || len(must(x.InsertBeside(nil, e, got[1])).Rivals) != 0 {
			t.Fatal("InsertBeside misjudged the rivals")
		}
		var dead tableam.RowSet
		dead.Add(40, 1)
		ok(t, x.Vacuum(t.Context(), &dead))
		if ids := must(x.Find(e.Key(3), nil)); !slices.Equal(ids, []tableam.RowID{4}) {
			t.Fatal(ids)
		}
	}
}

func (x fixture) builder(t testing.TB, budget int64, lists ...*Entries) *Builder {
	b := x.NewBuilder(context.Background(), BuildOptions{Budget: mem.NewBudget(budget), TempFile: x.store.TempFile, Workers: 2})
	t.Cleanup(b.Close)
	for _, e := range lists {
		ok(t, b.Worker().Add(e))
	}
	return b
}

// The entries are wide enough to make several ranges, and each key occurs twice.
func TestBuildFindsEveryDuplicate(t *testing.T) {
	const n = 20001
	x, wide := newIndex(t, catalog.Index{Keys: 1}, catalog.IndexColumn{}, sqltype.Int4, sqltype.Text), new(vector.Vector)
	wide.Repeat(parsed(sqltype.Text, strings.Repeat("x", 500)), 0, n)
	keys := ints(n, func(i int) int { return i * 7919 % n })
	keys.SetNull(0)
	lists, pairs := []*Entries{x.encode(1, keys, wide), x.encode(n+1, keys, wide)}, 0
	ok(t, x.builder(t, 8<<20, lists...).Finish(t.Context(), func(a, b tableam.RowID) error {
		if pairs++; b != a+n {
			t.Errorf("rows %d and %d do not clash", a, b)
		}
		return nil
	}))
	ok(t, x.Check(t.Context()))
	var each []tableam.RowID
	ok(t, x.builder(t, 1<<30, lists...).Each(t.Context(), func(e *Entries) error {
		for i := range e.Len() {
			each = append(each, e.ID(i))
		}
		return x.Insert(t.Context(), nil, e)
	}))
	if entries, _, _ := x.Summary(); pairs != n-1 || entries != 2*n || !slices.Equal(each, x.scan(Range{}, false)) {
		t.Fatalf("%d pairs, %d entries, %d handed over", pairs, entries, len(each))
	}
	x, stop := intIndex(t), errors.New("stop")
	err := x.builder(t, 1<<20, x.encode(1, parsed(sqltype.Int4, "1", "1"))).Finish(t.Context(), func(_, _ tableam.RowID) error { return stop })
	if !errors.Is(err, stop) {
		t.Fatal(err)
	}
}

func TestEmptyBuild(t *testing.T) {
	x := intIndex(t)
	ok(t, x.builder(t, 1<<20, new(Entries)).Finish(t.Context(), nil))
	if entries, pages, err := x.Summary(); entries != 0 || pages != 0 || err != nil || x.scan(Range{}, true) != nil {
		t.Fatal(entries, pages, err)
	}
}

const million = 1_000_000

func scattered(i int) int { return int(int64(i) * 7919 % (3 * million)) }

func BenchmarkBuild3M(b *testing.B) {
	for name, key := range map[string]func(int) int{"rising": func(i int) int { return i }, "scattered": scattered} {
		b.Run(name, func(b *testing.B) {
			keys := ints(3*million, key)
			e := intIndex(b).encode(1, keys)
			for b.Loop() {
				x := intIndex(b)
				builder := x.builder(b, 1<<30, e)
				ok(b, builder.Finish(b.Context(), func(_, _ tableam.RowID) error { return errors.New("duplicate") }))
				_, pages, _ := x.Summary()
				b.ReportMetric(float64(pages*tableam.PageSize)/(3*million), "B/entry")
				builder.Close()
				x.store.Close()
			}
		})
	}
}

func BenchmarkFind(b *testing.B) {
	x := intIndex(b)
	e := x.encode(1, ints(million, scattered))
	ok(b, x.builder(b, 1<<30, e).Finish(b.Context(), nil))
	var ids []tableam.RowID
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		ids = must(x.Find(e.Key(i%million), ids[:0]))
	}
}

func BenchmarkInsertMillion(b *testing.B) {
	for name, key := range map[string]func(int) int{"rising": func(i int) int { return i }, "scattered": scattered} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				x := intIndex(b)
				for at := 0; at < million; at += vector.MaxRows {
					must(x.InsertUnique(b.Context(), nil, x.encode(at+1, ints(vector.MaxRows, func(i int) int { return key(at + i) }))))
				}
			}
		})
	}
}
