package simd

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// A trial is one run of a kernel on random input.
type trial struct {
	*testing.T
	*rand.Rand
	shape
	// fences are the bytes on both sides of each buffer.
	fences [][]byte
}

type shape struct {
	seed  uint64
	n     int
	width uint
	// Buffers lie gap elements from a guard page: the one before them, or the one after.
	gap   int
	front bool
}

const maxLength = MaxRun + 100

var (
	regions = [...][]byte{guarded(9 * maxLength), guarded(9 * maxLength), guarded(9 * maxLength)}
	fence   = bytes.Repeat([]byte{0xa5}, 64)
)

// buffer returns n elements of any value.
func buffer[T any](t *trial, n int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	region, from := regions[len(t.fences)/2], t.gap*size
	if !t.front {
		from = len(region) - (t.gap+n)*size
	}
	to := from + n*size
	for _, f := range [][]byte{region[max(from-len(fence), 0):from], region[to:min(to+len(fence), len(region))]} {
		copy(f, fence)
		t.fences = append(t.fences, f)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(region[from:]))), n)
}

func filled[T any](t *trial, n int, element func(i int) T) []T {
	s := buffer[T](t, n)
	for i := range s {
		s[i] = element(i)
	}
	return s
}

// word favours the numbers at which signs and halves of words matter.
func (t *trial) word(int) int64 {
	edges := [...]int64{0, math.MinInt64, 1 << 31, 1 << 32, 1 << 51, 1 << 53}
	if t.IntN(4) == 0 {
		return edges[t.IntN(len(edges))] + t.Int64N(3) - 1
	}
	return int64(t.Uint64()) >> t.IntN(64)
}

func (t *trial) words() []int64 { return filled(t, t.n, t.word) }

// output returns a buffer for the result of an input, which is that input half of the time.
func output[T any](t *trial, input []T) []T {
	if t.IntN(2) == 0 {
		return input
	}
	return buffer[T](t, len(input))
}

func (t *trial) expected(f func(i int) int64) []int64 {
	want := make([]int64, t.n)
	for i := range want {
		want[i] = f(i)
	}
	return want
}

func same[T comparable](t *trial, got, want []T) {
	if !slices.Equal(got, want) {
		t.Helper()
		t.Fatalf("%+v, AVX2 %v:\ngot  %v\nwant %v", t.shape, useAVX2, got, want)
	}
}

// eachPath runs f with the twins alone, and with the assembly if that can run.
func eachPath(f func(name string)) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	if useAVX2 {
		f("avx2")
	}
	useAVX2 = false
	f("go")
}

func (s shape) run(t *testing.T, check func(*trial)) {
	eachPath(func(path string) {
		tr := &trial{T: t, Rand: rand.New(rand.NewPCG(s.seed, 1)), shape: s}
		check(tr)
		for _, f := range tr.fences {
			if !bytes.HasPrefix(fence, f) {
				t.Fatalf("%+v: %s wrote outside a buffer", s, path)
			}
		}
	})
}
