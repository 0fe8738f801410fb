package simd

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkKernels times each kernel and its twin on one batch.
func BenchmarkKernels(b *testing.B) {
	const n = 2048
	var (
		dst, values, other, flags, series, floats [n]int64
		rows, kept                                [n]int32
		hashes                                    [n]uint64
		packed                                    [8*n + Slack]byte
		marks                                     [n]uint16
		// There is enough text that branch predictors cannot learn it.
		text [256][n]byte
	)
	cents := Scaling{Power: 100}
	for i := range n {
		values[i], other[i], flags[i], series[i] = rand.Int64N(8), rand.Int64N(8), rand.Int64N(2), int64(i)
		floats[i] = cents.Quotient(rand.Int64N(1e6))
		for j := range text {
			text[j][i] = ",abcdefg"[rand.IntN(8)]
		}
	}
	run := func(name string, f func(i int)) {
		eachPath(func(path string) {
			b.Run(name+"/"+path, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					f(i)
				}
			})
		})
	}
	for _, width := range []uint{3, 12, 20, 40} {
		run(fmt.Sprint("Pack", width), func(int) { Pack(packed[:], values[:], 0, width) })
		run(fmt.Sprint("Unpack", width), func(int) { Unpack(dst[:], packed[:], 1, width) })
	}
	run("Bounds", func(int) { Bounds(values[:]) })
	run("IsSeries", func(int) { IsSeries(series[:], 0, 1) })
	run("FillSeries", func(int) { FillSeries(dst[:], 1, 3) })
	run("SubtractLine", func(int) { SubtractLine(dst[:], values[:], 12345) })
	run("AddLine", func(int) { AddLine(dst[:], 1, 1000, 12345) })
	run("Numerators", func(int) { cents.Numerators(dst[:], floats[:], packed[:]) })
	run("Quotients", func(int) { copy(dst[:], values[:]); cents.Quotients(dst[:]) })
	run("Add", func(int) { Add(dst[:], values[:], other[:]) })
	run("Subtract", func(int) { Subtract(dst[:], values[:], other[:]) })
	run("Multiply", func(int) { Multiply(dst[:], values[:], other[:]) })
	run("MultiplyAdd", func(int) { MultiplyAdd(dst[:], values[:], 100, 7) })
	run("Equal", func(int) { Equal(dst[:], values[:], other[:], 0) })
	run("Less", func(int) { Less(dst[:], values[:], other[:], 0) })
	run("Keep", func(int) { Keep(kept[:], rows[:], flags[:]) })
	run("MixAll", func(int) { MixAll(hashes[:], values[:]) })
	stripes, codes := make([]byte, Lanes*StripeBytes, Lanes*StripeBytes+Slack), new([Lanes][StripeBytes]byte)
	for i := range stripes {
		stripes[i] = "abcd"[rand.IntN(4)]
	}
	run("CodeStripes", func(int) { matcher.CodeStripes(codes, stripes) })
	run("Marks", func(i int) { Marks(marks[:], text[i%len(text)][:], ',', '"') })
}
