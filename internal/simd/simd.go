// Package simd has the hottest loops over words and bytes, each in AVX2 assembly and in Go.
//
// An exported function checks its bounds, gives the assembly as many whole groups as lie
// within its slices, and leaves the rest to the portable twin. That does all the work on
// other processors and under the build tag purego. The two give the same bits, so neither
// files nor results depend on the processor. Arithmetic wraps.
//
// A result may take the place of an input, but must not overlap one otherwise. The package
// has no locks and keeps nothing between calls.
package simd

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg simd

var useAVX2 = hasAssembly && cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// MaxRun is the most elements that one call gives to assembly, which cannot be preempted.
// Longer slices are handled correctly, but are faster in pieces.
const MaxRun = 8192

// head returns how many of n elements go to a kernel that takes them in groups.
func head(n, group int) int {
	if !useAVX2 {
		return 0
	}
	return min(n, MaxRun) &^ (group - 1)
}

// first is s[:n], except that it does not reach into spare capacity.
func first[T any](s []T, n int) []T { return s[:len(s):len(s)][:n] }

// setBits lists the positions of the ones in each byte.
var setBits = func() (table [256][8]uint8) {
	for b := range table {
		for i, rest := 0, uint8(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[b][i] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return table
}()

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
