package colenc

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// column is a kind of data, and the most bits that a value of it should take.
type column struct {
	name string
	typ  sqltype.Type
	bits float64
	add  func(v *vector.Vector, r *rand.Rand, i int64)
}

func ints(name string, bits float64, f func(r *rand.Rand, i int64) int64) column {
	return column{name, sqltype.Int8, bits, func(v *vector.Vector, r *rand.Rand, i int64) { v.AppendInt(f(r, i)) }}
}

func floats(name string, t sqltype.Type, bits float64, f func(r *rand.Rand) float64) column {
	return column{name, t, bits, func(v *vector.Vector, r *rand.Rand, _ int64) { v.AppendFloat(f(r)) }}
}

func texts(name string, bits float64, f func(r *rand.Rand, i int64) string) column {
	return column{name, sqltype.Text, bits, func(v *vector.Vector, r *rand.Rand, i int64) { v.AppendString(f(r, i)) }}
}

var vocabulary = strings.Fields(`the of and to in is that for it as was with be by on not this are or from at which
	but have an had they you were their one all we can has there been if more when will would who so no order parcel
	delivery customer refund arrived late damaged quickly support ticket invoice payment account address warehouse
	replacement shipping tracking number please thanks again never always product quality excellent terrible returned
	package missing wrong colour size small large received expected yesterday tomorrow morning evening called waiting`)

func sentence(r *rand.Rand, _ int64) string {
	var b strings.Builder
	for range 3 + r.IntN(12) {
		b.WriteString(vocabulary[r.IntN(1+r.IntN(len(vocabulary)))])
		b.WriteString([]string{" ", " ", " ", " ", " ", " ", " ", ", "}[r.IntN(8)])
	}
	return b.String()
}

var columns = []column{
	ints("constant", 0.1, func(*rand.Rand, int64) int64 { return 42 }),
	ints("series", 0.1, func(_ *rand.Rand, i int64) int64 { return 1e9 - 7*i }),
	ints("flags", 1.1, func(r *rand.Rand, _ int64) int64 { return r.Int64N(2) }),
	ints("small", 10.1, func(r *rand.Rand, _ int64) int64 { return r.Int64N(1000) - 500 }),
	ints("keys", 20.1, func(r *rand.Rand, _ int64) int64 { return r.Int64N(1e6) }),
	ints("random", 64.2, func(r *rand.Rand, _ int64) int64 { return int64(r.Uint64()) }),
	ints("seconds", 8.2, func(r *rand.Rand, i int64) int64 { return (8e8 + 10*i + r.Int64N(100)) * 1e6 }),
	ints("outliers", 11.5, func(r *rand.Rand, _ int64) int64 {
		if r.IntN(100) == 0 {
			return []int64{math.MinInt64, math.MaxInt64}[r.IntN(2)]
		}
		return 5000 + r.Int64N(500)
	}),
	ints("few", 4.7, func(r *rand.Rand, _ int64) int64 { return 1e15 / (11 + r.Int64N(16)) }),
	{"sparse", sqltype.Int4, 3.2, func(v *vector.Vector, r *rand.Rand, _ int64) {
		if r.IntN(10) != 0 {
			v.AppendNull()
		} else {
			v.AppendInt(1e9 + r.Int64N(1e6))
		}
	}},
	floats("prices", sqltype.Float8, 17.2, func(r *rand.Rand) float64 { return float64(r.IntN(1e5)) / 100 }),
	floats("reals", sqltype.Float4, 17.2, func(r *rand.Rand) float64 { return float64(float32(r.IntN(1e5)) / 100) }),
	floats("gaps", sqltype.Float8, 12, func(r *rand.Rand) float64 {
		if r.IntN(100) == 0 {
			return math.NaN()
		}
		return float64(r.IntN(1000)) / 10
	}),
	floats("doubles", sqltype.Float8, 57, (*rand.Rand).Float64),
	{"money", sqltype.Numeric, 17.1, func(v *vector.Vector, r *rand.Rand, _ int64) {
		v.Scale = 2
		v.AppendInt(r.Int64N(1e5))
	}},
	{"scales", sqltype.Numeric, 19.2, func(v *vector.Vector, r *rand.Rand, _ int64) {
		v.AppendInt(r.Int64N(1e5))
		v.SetScale(v.Len()-1, uint8(r.IntN(4)))
	}},
	texts("filler", 0.5, func(*rand.Rand, int64) string { return strings.Repeat(" ", 84) }),
	texts("names", 6, func(r *rand.Rand, _ int64) string { return vocabulary[60+r.IntN(30)] }),
	texts("tokens", 140, func(r *rand.Rand, _ int64) string { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }),
	texts("emails", 64, func(r *rand.Rand, _ int64) string { return fmt.Sprintf("user%d@example.com", r.IntN(1e7)) }),
	texts("sentences", 128, sentence),
	texts("noise", 64.2, func(r *rand.Rand, _ int64) string { return string(le.AppendUint64(nil, r.Uint64())) }),
}

// block returns the nth vector of the column.
func (c column) block(n, rows int) *vector.Vector {
	r, v := rand.New(rand.NewPCG(1, uint64(n))), vector.New(c.typ)
	for i := range rows {
		c.add(v, r, int64(n*rows+i))
	}
	return v
}
