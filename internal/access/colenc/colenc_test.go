package colenc

import (
	"bytes"
	"encoding/hex"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var update = flag.Bool("update", false, "rewrite the golden file")

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// fakeLarge takes a packed value for 1,000 bytes, out of line if its length is odd.
type fakeLarge struct{ vector.LargeReader }

func (fakeLarge) Describe(packed []byte) (vector.LargeInfo, error) {
	return vector.LargeInfo{Size: 1000, OutOfLine: len(packed)%2 == 1}, nil
}

func encode(t failer, e *Encoder, m *Model, v *vector.Vector) *Block {
	t.Helper()
	data, info, err := e.Encode([]byte("before"), v, m)
	if err != nil || !bytes.HasPrefix(data, []byte("before")) {
		t.Fatalf("Encode: %v, %.6q", err, data)
	}
	b := new(Block)
	if err := b.Parse(data[len("before"):]); err != nil || b.Info != info {
		t.Fatalf("Parse: %v, %+v, want %+v", err, b.Info, info)
	}
	if err := b.Encodings(new([EncodingCount]bool)); err != nil {
		t.Fatalf("Encodings: %v", err)
	}
	return b
}

func sameRow(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return a.IsNull(i) == b.IsNull(j) && a.Words[i] == b.Words[j]
	case a.ScaleAt(i) != b.ScaleAt(j):
		return false
	case a.IsSpan(i):
		return a.IsPacked(i) == b.IsPacked(j) && bytes.Equal(a.Bytes(i), b.Bytes(j))
	}
	return a.Words[i] == b.Words[j]
}

// verify reads b as a whole and by single rows.
func verify(t failer, b *Block, want *vector.Vector) {
	t.Helper()
	got, single := vector.New(want.Type), vector.New(want.Type)
	if err := b.Decode(got, fakeLarge{}); err != nil || got.Len() != want.Len() {
		t.Fatalf("Decode: %v, %d rows, want %d", err, got.Len(), want.Len())
	}
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for i, w := range want.Words {
		if !sameRow(got, i, want, i) {
			t.Fatalf("row %d decodes to %#x, want %#x", i, got.Words[i], w)
		}
		if !want.IsNull(i) {
			lo, hi = min(lo, w), max(hi, w)
		}
		if i%7 != 0 && i != want.Len()-1 {
			continue
		}
		if err := b.AppendRow(single, i, fakeLarge{}); err != nil || !sameRow(single, single.Len()-1, want, i) {
			t.Fatalf("row %d differs when read alone (%v)", i, err)
		}
	}
	if b.Kind == sqltype.Int && lo <= hi && (b.Min != lo || b.Max != hi) || lo > hi && b.Min <= b.Max {
		t.Fatalf("bounds are %d to %d, want %d to %d", b.Min, b.Max, lo, hi)
	}
	if b.HasNulls() != want.HasNulls() {
		t.Fatalf("HasNulls = %v", b.HasNulls())
	}
}

func TestTypicalColumns(t *testing.T) {
	e := new(Encoder)
	for _, c := range columns {
		m, size := new(Model), 0
		const blocks = 4
		for n := range blocks {
			v := c.block(n, vector.MaxRows)
			b := encode(t, e, m, v)
			verify(t, b, v)
			size += len(b.Bytes())
		}
		if bits := 8 * float64(size) / blocks / vector.MaxRows; bits > c.bits {
			t.Errorf("%s takes %.2f bits a value, want at most %.2f", c.name, bits, c.bits)
		}
	}
}

func TestEveryWidth(t *testing.T) {
	e, r := new(Encoder), rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		for _, rows := range []int{1, 2, 3, 7, 64, 67, 2047, 2048} {
			v := vector.New(sqltype.Int8)
			for range rows {
				v.AppendInt(int64(r.Uint64()>>(64-width)) - 3)
			}
			verify(t, encode(t, e, new(Model), v), v)
		}
	}
}

func drawWords(t *rapid.T, r *rand.Rand) func(i int64) int64 {
	edge := rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{0, 1, -1, 1e6, math.MinInt64, math.MaxInt64, math.MaxInt64 - 100}))
	base, slope, step := edge.Draw(t, "base"), edge.Draw(t, "slope"), edge.Draw(t, "step")
	shift, rare := rapid.IntRange(0, 64).Draw(t, "shift"), rapid.SampledFrom([]int{3, 50, 1000, 1e9}).Draw(t, "rare")
	outliers := rapid.SliceOfN(edge, 1, 5).Draw(t, "outliers")
	return func(i int64) int64 {
		if r.IntN(rare) == 0 {
			return outliers[r.IntN(len(outliers))]
		}
		return base + slope*i + step*int64(r.Uint64()>>(64-shift))
	}
}

func drawStrings(t *rapid.T, r *rand.Rand) func() []byte {
	pieces := rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, 12), 1, 40).Draw(t, "pieces")
	most := rapid.SampledFrom([]int{1, 2, 6, 30}).Draw(t, "most")
	return func() (s []byte) {
		for range 1 + r.IntN(most) {
			s = append(s, pieces[r.IntN(len(pieces))]...)
		}
		return s
	}
}

func drawVector(t *rapid.T, typ sqltype.Type) *vector.Vector {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	rows := rapid.OneOf(rapid.IntRange(1, vector.MaxRows), rapid.IntRange(2040, vector.MaxRows)).Draw(t, "rows")
	share := rapid.SampledFrom([]float64{0, 0, 0, 0.01, 0.5, 1})
	nulls, odd, packed := share.Draw(t, "nulls"), share.Draw(t, "odd"), share.Draw(t, "packed")
	scale := rapid.IntRange(0, vector.MaxScale).Draw(t, "scale")
	word, text, v := drawWords(t, r), drawStrings(t, r), vector.New(typ)
	for i := range rows {
		unusual := r.Float64() < odd
		switch x := word(int64(i)); {
		case r.Float64() < nulls:
			v.AppendNull()
			continue
		case typ.Kind == sqltype.Bytes:
			v.AppendBytes(text())
		case typ.Kind == sqltype.Decimal && unusual:
			v.AppendBytes(text())
			v.SetScale(i, vector.Wide)
		case typ.Kind == sqltype.Decimal:
			v.AppendInt(x)
			v.SetScale(i, uint8(scale-r.IntN(1+scale%3)))
		case typ == sqltype.Float4 && !unusual:
			v.AppendFloat(float64(float32(float64(x) / powersOfTen[scale])))
		case typ == sqltype.Float8 && !unusual:
			v.AppendFloat(float64(x) / powersOfTen[scale])
		default:
			v.AppendInt(x)
		}
		if v.IsSpan(i) && r.Float64() < packed {
			v.MarkPacked(i, fakeLarge{})
		}
	}
	if rapid.IntRange(0, 15).Draw(t, "repeat") == 15 {
		v.Repeat(v.Clone(), 0, rows)
	}
	return v
}

func TestRoundTrip(t *testing.T) {
	e := new(Encoder)
	for _, typ := range []sqltype.Type{sqltype.Int8, sqltype.Float4, sqltype.Float8, sqltype.Numeric, sqltype.Bytea} {
		t.Run(typ.Name, rapid.MakeCheck(func(t *rapid.T) {
			m := new(Model)
			for range 3 {
				v := drawVector(t, typ)
				verify(t, encode(t, e, m, v), v)
			}
		}))
	}
}

func TestSpecialFloatsKeepTheirBits(t *testing.T) {
	v := vector.New(sqltype.Float8)
	for _, bits := range []uint64{1 << 63, 1, 0x7ff0 << 48, 0xfff0 << 48, 0x7ff0<<48 | 1, 0xfff8<<48 | 99, math.Float64bits(math.MaxFloat64)} {
		v.AppendInt(int64(bits))
		for i := range 50 {
			v.AppendFloat(float64(i) / 4)
		}
	}
	verify(t, encode(t, new(Encoder), new(Model), v), v)
}

func TestHeaderDescribesLargeValues(t *testing.T) {
	v := vector.New(sqltype.Text)
	check := func(size, longest int, packed, outOfLine bool) {
		t.Helper()
		b := encode(t, new(Encoder), new(Model), v)
		if b.Size != size || b.Longest != longest || b.HasPacked() != packed || b.HasOutOfLine() != outOfLine {
			t.Errorf("header is %+v", b.Info)
		}
	}
	v.AppendString("plain")
	check(5, 5, false, false)
	v.AppendString("inline")
	v.MarkPacked(1, fakeLarge{})
	check(1005, 6, true, false)
	v.AppendString("far")
	v.MarkPacked(2, fakeLarge{})
	check(2005, 6, true, true)
}

func TestSymbolsFollowChangingText(t *testing.T) {
	e, m := new(Encoder), new(Model)
	english := texts("", 0, sentence)
	accented := texts("", 0, func(r *rand.Rand, i int64) string { return sentence(r, i) + "é" })
	digits := texts("", 0, func(r *rand.Rand, _ int64) string { return fmt.Sprint("№", r.IntN(1e9), "-0000-0000") })
	for _, c := range []column{english, accented, digits} {
		var b *Block
		for n := range restBlocks + 2 {
			v := c.block(n, 1000)
			b = encode(t, e, m, v)
			verify(t, b, v)
		}
		if len(b.Bytes()) > b.Size/2 {
			t.Errorf("%d bytes of text take %d", b.Size, len(b.Bytes()))
		}
	}
}

func TestNoAllocationPerBlock(t *testing.T) {
	e := new(Encoder)
	for _, c := range columns {
		v, dst, m := c.block(0, vector.MaxRows), vector.New(c.typ), new(Model)
		out := make([]byte, 0, 1<<18)
		var b Block
		allocs := testing.AllocsPerRun(10, func() {
			out, _, _ = e.Encode(out[:0], v, m)
			if b.Parse(out) != nil || b.Decode(dst, nil) != nil {
				t.Fatal("cannot read", c.name)
			}
		})
		if allocs != 0 {
			t.Errorf("%s: %v allocations", c.name, allocs)
		}
	}
}

// samples has a small block of every form.
func samples(t failer) (names []string, blocks []*Block) {
	wide := column{"wide", sqltype.Numeric, 0, func(v *vector.Vector, _ *rand.Rand, i int64) {
		if v.AppendInt(i); i%50 == 0 {
			v.SetString(int(i), "opaque")
			v.SetScale(int(i), vector.Wide)
			v.MarkPacked(int(i), fakeLarge{})
		}
	}}
	null := column{"null", sqltype.Text, 0, func(v *vector.Vector, _ *rand.Rand, _ int64) { v.AppendNull() }}
	for _, c := range append([]column{wide, null}, columns...) {
		v := c.block(0, 130)
		names = append(names, c.name)
		blocks = append(blocks, encode(t, new(Encoder), new(Model), v))
	}
	return names, blocks
}

func TestGolden(t *testing.T) {
	const path = "testdata/blocks.golden"
	names, blocks := samples(t)
	var got strings.Builder
	for i, b := range blocks {
		fmt.Fprintln(&got, names[i], hex.EncodeToString(b.Bytes()))
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got.String() != string(want) {
		t.Errorf("blocks differ from %s (%v)", path, err)
	}
}

// readAnyway reads bytes that may be no block. It must give XX001 or a vector
// that is safe to use.
func readAnyway(t *testing.T, data []byte) error {
	var b Block
	err := b.Parse(data)
	if err == nil {
		typ := []sqltype.Type{sqltype.Int8, sqltype.Float8, sqltype.Numeric, sqltype.Bytea}[b.Kind-sqltype.Int]
		v, single := vector.New(typ), vector.New(typ)
		singleErr := b.AppendRow(single, b.Rows/2, fakeLarge{})
		if err = b.Decode(v, fakeLarge{}); err == nil {
			if singleErr != nil || single.IsNull(0) != v.IsNull(b.Rows/2) {
				t.Fatalf("a row of %x differs when read alone (%v)", data, singleErr)
			}
			v.Clone()
			single.Clone()
		}
	}
	if err != nil && pgerr.CodeOf(err) != pgerr.DataCorrupted {
		t.Fatalf("%x: %v", data, err)
	}
	return err
}

func TestDamagedBlocks(t *testing.T) {
	names, blocks := samples(t)
	for i, b := range blocks {
		data := b.Bytes()
		for at := range data {
			if readAnyway(t, data[:at:at]) == nil {
				t.Fatalf("%s: accepted %d of %d bytes", names[i], at, len(data))
			}
			for _, flip := range []byte{1, 0x80, 0xff} {
				data[at] ^= flip
				_ = readAnyway(t, data)
				data[at] ^= flip
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	_, blocks := samples(f)
	for _, b := range blocks {
		f.Add(b.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = readAnyway(t, data) })
}
