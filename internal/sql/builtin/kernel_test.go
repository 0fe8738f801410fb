package builtin

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// find returns the overload that takes exactly these types.
func find(t testing.TB, name string, args ...sqltype.Type) callee {
	t.Helper()
	for _, f := range slices.Concat(Functions(name), Operators(name)) {
		if slices.EqualFunc(f.Args, args, func(p, a sqltype.Type) bool { return p == a || p == tAny }) {
			return callee{name: name, f: f, args: args, result: f.Result}
		}
	}
	t.Fatalf("no %s%v", name, args)
	return callee{}
}

func castOf(from, to sqltype.Type) callee {
	f, _, _ := Cast(from, to)
	if from.Is(to) {
		f = ModCast(to, false)
	}
	return callee{name: "cast", f: f, args: of(from), result: to}
}

func TestDivisorIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		by := rapid.Int64Min(2).Draw(t, "by")
		d, near := newDivisor(by), rapid.Int64().Draw(t, "near")/by*by
		for _, x := range []int64{near - 1, near, near + 1, math.MinInt64, math.MaxInt64, math.MaxInt64/by*by - 1} {
			if got := d.divide(x); got != x/by {
				t.Fatalf("%d / %d = %d", x, by, got)
			}
		}
	})
}

func decimals(t *rapid.T, n int, mixed bool) []string {
	scale, values := rapid.IntRange(0, 18).Draw(t, "scale"), make([]string, n)
	for i := range values {
		if mixed {
			scale = rapid.IntRange(0, 20).Draw(t, "scale")
		}
		values[i] = datum.NumericFromScaled(rapid.Int64().Draw(t, "word"), scale).String()
	}
	return values
}

func TestDecimalLoopsAgreeWithTheGeneralCode(outer *testing.T) {
	ctx := newContext(outer, "UTC")
	general := map[string]func(x, y numeric) (numeric, error){"+": numeric.Add, "-": numeric.Sub, "*": numeric.Mul}
	rapid.Check(outer, func(t *rapid.T) {
		a, b := decimals(t, 2, false), decimals(t, 2, false)
		x, y := column(outer, ctx, tNumeric, a...), column(outer, ctx, tNumeric, b...)
		rows := [][]string{{a[0], b[0]}, {a[1], b[1]}}
		for name, f := range general {
			for i, got := range find(outer, name, tNumeric, tNumeric).call(outer, ctx, rows...) {
				if want, _ := f(datum.NumericAt(x, i), datum.NumericAt(y, i)); got != want.String() {
					t.Fatalf("%s %s %s = %s, want %s", a[i], name, b[i], got, want)
				}
			}
		}
		for i, got := range find(outer, "<", tNumeric, tNumeric).call(outer, ctx, rows...) {
			if got == "t" != (datum.NumericAt(x, i).Cmp(datum.NumericAt(y, i)) < 0) {
				t.Fatalf("%s < %s is %s", a[i], b[i], got)
			}
		}
		scale := rapid.IntRange(0, 19).Draw(t, "digits")
		got := find(outer, "round", tNumeric, tInt4).call(outer, ctx, []string{a[0], strconv.Itoa(scale)})[0]
		if want, _ := datum.NumericAt(x, 0).Round(scale); got != want.String() {
			t.Fatalf("round(%s, %d) = %s", a[0], scale, got)
		}
	})
}

func TestSumIsExact(outer *testing.T) {
	ctx, sum := newContext(outer, "UTC"), find(outer, "sum", tNumeric)
	rapid.Check(outer, func(t *rapid.T) {
		values := slices.Concat(decimals(t, 20, false), decimals(t, 5, true), decimals(t, 20, false))
		want, scale := new(big.Rat), 0
		for _, s := range values {
			x, _ := new(big.Rat).SetString(s)
			_, fraction, _ := strings.Cut(s, ".")
			want, scale = want.Add(want, x), max(scale, len(fraction))
		}
		rows := slices.Collect(slices.Chunk(values, 1))
		got := sum.aggregate(outer, ctx, rows, rapid.IntRange(0, 1).Draw(t, "group"), rapid.IntRange(1, 20).Draw(t, "batch"), rapid.Bool().Draw(t, "merge"))
		if got != want.FloatString(scale) {
			t.Fatalf("got %s, want %s", got, want.FloatString(scale))
		}
	})
}

func TestSumBeyond128Bits(t *testing.T) {
	rows := append([][]string{{"0.000000000000000001"}}, slices.Repeat([][]string{{"9000000000000000000"}}, 1000)...)
	got := find(t, "sum", tNumeric).aggregate(t, newContext(t, "UTC"), rows, 1, 7, false)
	if want := "9000000000000000000000.000000000000000001"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMaxDropsReplacedValues(t *testing.T) {
	ctx, k := newContext(t, "UTC"), newKeeper(tText, 1)
	k.Grow(3)
	padding := strings.Repeat("x", 1000)
	for n := 1000; n < 2000; n++ {
		v := column(t, ctx, tText, strconv.Itoa(n)+padding, strconv.Itoa(-n))
		if err := k.Add(ctx, []int32{2, 0}, []*vector.Vector{v}, 2); err != nil {
			t.Fatal(err)
		}
	}
	out := result(tText, 3)
	if err := k.Result(0, out); err != nil || !slices.Equal(show(ctx, out), []string{"-1999", null, "1999" + padding}) {
		t.Errorf("got %.10q, %v", show(ctx, out), err)
	}
	if size := len(k.best.Data); size > 100_000 {
		t.Errorf("the arena holds %d bytes", size)
	}
}

func TestSeriesSplits(t *testing.T) {
	ctx, series := newContext(t, "UTC"), find(t, "generate_series", tInt8, tInt8, tInt8)
	for _, c := range []struct {
		args       []string
		length, at int64
		want       string
	}{
		{list("1§10§3"), 4, 2, "7 10"},
		{list("10§1§-4"), 3, 1, "6 2"},
		{list("1§0§1"), 0, 5, ""},
		{list("-9223372036854775808§9223372036854775807§9223372036854775807"), 3, 2, "9223372036854775806"},
		{list("-9223372036854775808§9223372036854775807§1"), math.MaxInt64, 1, "-9223372036854775807 -9223372036854775806 -9223372036854775805"},
	} {
		g, out := series.f.Generator().(ir.Splitter), vector.New(tInt8)
		if err := g.Start(ctx, series.columns(t, ctx, [][]string{c.args}), 0); err != nil {
			t.Fatal(err)
		}
		g.MoveTo(c.at)
		if err := g.Next(out, 3); err != nil || g.Len() != c.length || strings.Join(show(ctx, out), " ") != c.want {
			t.Errorf("%v: %d rows, %v, %v", c.args, g.Len(), show(ctx, out), err)
		}
	}
}

// Total kernels are run on rows whose arguments are NULL.
func TestTotalKernelsTakeZeroWords(t *testing.T) {
	ctx := newContext(t, "UTC")
	for _, c := range callees() {
		if c.f.Total {
			row := slices.Repeat([]string{null}, len(c.args))
			if got := c.call(t, ctx, row, row); got[0] == null || strings.HasPrefix(got[0], "ERROR") {
				t.Errorf("%s: %s", c.title(), got[0])
			}
		}
	}
}

func TestLargeResults(t *testing.T) {
	ctx := newContext(t, "UTC")
	long := strings.Repeat("a", 1<<16)
	for _, c := range []struct {
		callee
		args []string
	}{
		{find(t, "repeat", tText, tInt4), list("abcdefgh§2000000000")},
		{find(t, "lpad", tText, tInt4), list("a§2000000000")},
		{find(t, "replace", tText, tText, tText), []string{long, "a", long}},
		{find(t, "format", tText, tText), list("%2000000000s§a")},
	} {
		if got := c.call(t, ctx, c.args)[0]; got != failure(errValueTooLarge) {
			t.Errorf("%s: %.40s", c.name, got)
		}
	}
	var shared vector.Vector
	shared.Repeat(column(t, ctx, tText, long), 0, vector.MaxRows)
	for _, c := range []callee{find(t, "||", tText, tText), find(t, "reverse", tText), find(t, "concat_ws", tText, tText)} {
		err := c.f.Kernel(ctx, []*vector.Vector{&shared, &shared}[:len(c.args)], result(tText, vector.MaxRows))
		if !errors.Is(err, mem.ErrBatchTooLarge) {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestAssignmentRefusesLongStrings(t *testing.T) {
	ctx, c := newContext(t, "UTC"), castOf(tVarchar, tVarchar.WithLength(2))
	if got := c.call(t, ctx, list("éé"), list("ab  ")); !slices.Equal(got, list("éé§ab")) {
		t.Errorf("got %q", got)
	}
	if got := c.call(t, ctx, list("abc"))[0]; got != "ERROR 22001 value too long for type character varying(2)" {
		t.Errorf("got %q", got)
	}
}

// countingReader holds one large value, and counts the bytes read from it.
type countingReader struct {
	value string
	read  int
}

func (r *countingReader) Describe([]byte) (vector.LargeInfo, error) {
	return vector.LargeInfo{Size: len(r.value), StoredSize: 77, Compression: "lz4"}, nil
}

func (r *countingReader) Read(dst, _ []byte, offset, n int) ([]byte, error) {
	part := r.value[offset:min(offset+n, len(r.value))]
	r.read += len(part)
	return append(dst, part...), nil
}

func TestPackedValuesAreReadInPart(t *testing.T) {
	ctx, value := newContext(t, "UTC"), "aé😀"+strings.Repeat("x", 1000)+"日本語"
	for _, c := range []struct {
		callee
		args, want string
		read       int
	}{
		{find(t, "left", tText, tInt4), "3", "aé😀§ab", 12},
		{find(t, "left", tText, tInt4), "-1004", "aé§", len(value)},
		{find(t, "right", tText, tInt4), "2", "本語§ab", 8},
		{find(t, "substr", tText, tInt4, tInt4), "2§2", "é😀§b", 12},
		{find(t, "substring", tBytea, tInt4, tInt4), "500§2", `\x7878§\x`, 2},
		{find(t, "starts_with", tText, tText), "aé", "t§f", 3},
		{find(t, "get_byte", tBytea, tInt4), "1", "195§98", 1},
		{find(t, "octet_length", tText), "", "1016§2", 0},
		{find(t, "length", tBytea), "", "1016§2", 0},
		{find(t, "pg_column_size", tText), "", "77§3", 0},
		{find(t, "pg_column_compression", tText), "", "lz4§" + null, 0},
	} {
		reader, rest := &countingReader{value: value}, list(c.args)
		args := c.columns(t, ctx, [][]string{append(list("packed"), rest...), append(list("ab"), rest...)})
		args[0].MarkPacked(0, reader)
		out := result(c.result, 2)
		err := c.f.Kernel(ctx, args, out)
		if err != nil || !c.f.TakesPacked || !slices.Equal(show(ctx, out), list(c.want)) || reader.read != c.read {
			t.Errorf("%s: %q after reading %d bytes, %v", c.id(), show(ctx, out), reader.read, err)
		}
	}
}

func TestRandomKeepsToItsRange(t *testing.T) {
	ctx := newContext(t, "UTC")
	for _, c := range []struct {
		callee
		bounds, want string
	}{
		{find(t, "random", tInt4, tInt4), "-1§1", "-1§0§1"},
		{find(t, "random", tInt8, tInt8), "9223372036854775806§9223372036854775807", "9223372036854775806§9223372036854775807"},
		{find(t, "random", tNumeric, tNumeric), "0.98§1", "0.98§0.99§1.00"},
		{find(t, "random", tInt4, tInt4), "2§1", failure(errEmptyRange)},
	} {
		got := c.call(t, ctx, slices.Repeat([][]string{list(c.bounds)}, 500)...)
		if slices.Sort(got); !slices.Equal(slices.Compact(got), list(c.want)) {
			t.Errorf("%s: %q", c.bounds, got)
		}
	}
	for _, c := range []callee{find(t, "random"), find(t, "random", tNumeric, tNumeric)} {
		sum := 0.0
		for _, s := range c.call(t, ctx, slices.Repeat([][]string{list("0§1." + strings.Repeat("0", 40))}, 2000)...) {
			x, err := strconv.ParseFloat(s, 64)
			if sum += x; err != nil || x < 0 || x > 1 {
				t.Fatalf("%s gave %s", c.id(), s)
			}
		}
		if math.Abs(sum-1000) > 150 {
			t.Errorf("%s has mean %g", c.id(), sum/2000)
		}
	}
}

// hotCall is a call on a full batch. An argument is a constant, or has # where
// the number of the row goes.
type hotCall struct {
	callee
	args string
}

func hotCalls(t testing.TB) []hotCall {
	return []hotCall{
		{find(t, "+", tInt4, tInt4), "#§1"},
		{find(t, "+", tInt8, tInt8), "#§#"},
		{find(t, "*", tInt8, tInt8), "#§#"},
		{find(t, "/", tInt4, tInt4), "#§7"},
		{find(t, "%", tInt4, tInt4), "#§7"},
		{find(t, "<", tInt4, tInt4), "#§700"},
		{find(t, "*", tFloat8, tFloat8), "#§1.5"},
		{find(t, "<", tFloat8, tFloat8), "#§700"},
		{find(t, "+", tNumeric, tNumeric), "#§0.01"},
		{find(t, "*", tNumeric, tNumeric), "#.25§#.5"},
		{find(t, "/", tNumeric, tNumeric), "#.25§3"},
		{find(t, "<", tNumeric, tNumeric), "#.25§700"},
		{castOf(tInt4, tNumeric), "#"},
		{castOf(tInt4, tText), "#"},
		{castOf(tNumeric, sqltype.NumericOf(12, 2)), "#.125"},
		{castOf(tTimestamp, tDate), "2024-01-01 10:00:00.#"},
		{find(t, "date_trunc", tText, tTimestamptz), "hour§2024-01-01 10:00:00.#"},
		{find(t, "date_trunc", tText, tTimestamp), "month§2024-01-01 10:00:00.#"},
		{find(t, "extract", tText, tTimestamp), "year§2024-01-01 10:00:00.#"},
		{find(t, "+", tTimestamp, tInterval), "2024-01-01 10:00:00.#§1 day"},
		{find(t, "=", tText, tText), "name #§name 1000"},
		{find(t, "||", tText, tText), "name #§ and more"},
		{find(t, "upper", tText), "some name of #"},
		{find(t, "substr", tText, tInt4, tInt4), "some name of #§3§5"},
		{find(t, "~~", tText, tText), "some name of #§%of 1%"},
		{find(t, "~~", tText, tText), "some name of #§some%"},
		{find(t, "ln", tFloat8), "#.5"},
		{find(t, "random"), ""},
		{find(t, "count"), ""},
		{find(t, "sum", tInt4), "#"},
		{find(t, "sum", tNumeric), "#.25"},
		{find(t, "avg", tFloat8), "#.25"},
		{find(t, "max", tInt8), "#"},
		{find(t, "max", tFloat8), "#"},
		{find(t, "max", tNumeric), "#.25"},
		{find(t, "min", tText), "name #"},
	}
}

// prepare returns a function that runs the call once.
func (c hotCall) prepare(t testing.TB) func() {
	ctx, rows, groups := newContext(t, "UTC"), make([][]string, vector.MaxRows), make([]int32, vector.MaxRows)
	for i := range rows {
		rows[i], groups[i] = list(strings.ReplaceAll(c.args, "#", strconv.Itoa(i))), int32(i%100)
	}
	args, out := c.columns(t, ctx, rows), vector.New(c.result)
	run := func() error {
		out.Reset(c.result, len(rows))
		return c.f.Kernel(ctx, args, out)
	}
	if c.f.Accumulator != nil {
		a := c.f.Accumulator(c.callee.args)
		a.Grow(100)
		run = func() error { return a.Add(ctx, groups, args, len(rows)) }
	}
	return func() {
		if err := run(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoAllocationForEachRow(t *testing.T) {
	for _, c := range hotCalls(t) {
		if n := testing.AllocsPerRun(3, c.prepare(t)); n > 16 {
			t.Errorf("%s allocates %g times for a batch", c.id(), n)
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	for _, c := range hotCalls(b) {
		b.Run(c.id(), func(b *testing.B) {
			run := c.prepare(b)
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/vector.MaxRows, "ns/row")
		})
	}
}

func BenchmarkTable(b *testing.B) {
	for b.Loop() {
		newTable()
	}
}
