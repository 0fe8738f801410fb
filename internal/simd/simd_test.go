package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// Each check compares a kernel with the plainest statement of what it does.
var checks = []struct {
	name     string
	hasWidth bool
	check    func(*trial)
}{
	{"Pack", true, checkPack},
	{"Unpack", true, checkUnpack},
	{"Bounds", false, checkBounds},
	{"Series", false, checkSeries},
	{"Lines", false, checkLines},
	{"Numerators", false, checkNumerators},
	{"Quotients", false, checkQuotients},
	{"Arithmetic", false, checkArithmetic},
	{"Comparisons", false, checkComparisons},
	{"Keep", false, checkKeep},
	{"MixAll", false, checkMixAll},
	{"Marks", false, checkMarks},
	{"Stripes", false, checkStripes},
}

// widthAt counts through all widths from 0 to MaxShiftedWidth.
func widthAt(i int) uint {
	if i %= MaxShiftedWidth + 1; i > 0 {
		return uint(i)
	}
	return 64
}

func TestKernels(t *testing.T) {
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			rounds, stride, seed := 8, 1, uint64(0)
			if c.hasWidth {
				rounds = MaxShiftedWidth + 1
			}
			if testing.Short() {
				stride = 13
			}
			run := func(round, n, gap int, front bool) {
				seed++
				shape{seed, n, widthAt(round), gap, front}.run(t, c.check)
			}
			for round := range rounds {
				// At a width of 1, the assembly starts with 72 numbers.
				for n := round % stride; n < 100; n += stride {
					run(round, n, 0, false)
					run(round, n, (n+round)%33, true)
				}
				if round%stride == 0 {
					run(round, 2048, 0, round%2 == 0)
				}
			}
			run(5, maxLength, 0, false)
		})
	}
}

func FuzzKernels(f *testing.F) {
	for kernel := range checks {
		f.Add(uint8(kernel), uint64(1), uint16(300), uint8(17), uint8(0), false)
	}
	f.Fuzz(func(t *testing.T, kernel uint8, seed uint64, n uint16, width, gap uint8, front bool) {
		shape{seed, int(n) % maxLength, widthAt(int(width)), int(gap % 64), front}.run(t, checks[int(kernel)%len(checks)].check)
	})
}

// numberAt reads a packed number a byte at a time.
func numberAt(packed []byte, i int, width uint) int64 {
	var x uint64
	for at, got := uint(i)*width, uint(0); got < width; {
		n := min(8-at%8, width-got)
		x |= uint64(packed[at/8]>>(at%8)) & (1<<n - 1) << got
		at, got = at+n, got+n
	}
	return int64(x)
}

// packed returns random bytes with room for the trial's numbers, and sometimes more.
func (t *trial) packed() []byte {
	return filled(t, PackedSize(t.n, t.width)+Slack+t.IntN(2)*t.IntN(20), func(int) byte { return byte(t.Uint32()) })
}

func checkPack(t *trial) {
	base, dst := t.word(0), t.packed()
	values := filled(t, t.n, func(int) int64 { return base + int64(t.Uint64()>>(64-t.width)) })
	Pack(dst, values, base, t.width)
	same(t, t.expected(func(i int) int64 { return base + numberAt(dst, i, t.width) }), values)
	if used := uint(t.n) * t.width; used%8 != 0 {
		same(t, []byte{dst[used/8] >> (used % 8)}, []byte{0})
	}
}

func checkUnpack(t *trial) {
	base, src, dst := t.word(0), t.packed(), buffer[int64](t, t.n)
	Unpack(dst, src, base, t.width)
	same(t, dst, t.expected(func(i int) int64 { return base + numberAt(src, i, t.width) }))
}

func checkBounds(t *trial) {
	base := t.word(0)
	if v := filled(t, t.n, func(int) int64 { return base + int64(t.Uint64())>>(t.seed%64) }); t.n > 0 {
		lo, hi := Bounds(v)
		same(t, []int64{lo, hi}, []int64{slices.Min(v), slices.Max(v)})
	}
}

func checkSeries(t *trial) {
	x, step, v := t.word(0), t.word(0), buffer[int64](t, t.n)
	FillSeries(v, x, step)
	same(t, v, t.expected(func(i int) int64 { return x + int64(i)*step }))
	same(t, []bool{IsSeries(v, x, step)}, []bool{true})
	for range min(t.n, 20) {
		i, flip := t.IntN(t.n), int64(1)<<t.IntN(64)
		v[i] ^= flip
		same(t, []bool{IsSeries(v, x, step)}, []bool{false})
		v[i] ^= flip
	}
}

func checkLines(t *trial) {
	base, step, slope, v := t.word(0), t.word(0), t.word(0), t.words()
	want, dst := t.expected(func(i int) int64 { return v[i] - slope*int64(i)>>SlopeBits }), output(t, v)
	original := slices.Clone(v)
	SubtractLine(dst, v, slope)
	same(t, dst, want)
	AddLine(dst, base, step, slope)
	same(t, dst, t.expected(func(i int) int64 { return base + step*original[i] }))
}

func (t *trial) scaling() Scaling { return Scaling{math.Pow10(t.IntN(19)), t.IntN(2) == 0} }

func checkNumerators(t *trial) {
	s := t.scaling()
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.MaxFloat64, 0.5, 2.5}
	floats := filled(t, t.n, func(int) int64 {
		return [...]int64{t.word(0), int64(math.Float64bits(special[t.IntN(len(special))])), s.Quotient(t.word(0))}[min(t.IntN(5), 2)]
	})
	want, wantMissed := t.expected(func(i int) int64 { return s.Numerator(floats[i]) }), make([]byte, (t.n+7)/8)
	for i, n := range want {
		wantMissed[i/8] |= byte(bit(s.Quotient(n) != floats[i])) << (i % 8)
	}
	dst, missed := output(t, floats), filled(t, len(wantMissed), func(int) byte { return 0xff })
	s.Numerators(dst, floats, missed)
	same(t, dst, want)
	same(t, missed, wantMissed)
}

func checkQuotients(t *trial) {
	s, v := t.scaling(), t.words()
	want := t.expected(func(i int) int64 { return s.Quotient(v[i]) })
	s.Quotients(v)
	same(t, v, want)
}

func checkArithmetic(t *trial) {
	// Sparse bits keep the magnitudes from filling up.
	sparse := func(int) int64 { return (1<<t.IntN(63) | 1<<t.IntN(32)) ^ -t.Int64N(2) }
	element := [...]func(int) int64{t.word, sparse}[t.IntN(2)]
	a, b, dst, factor, term := filled(t, t.n, element), filled(t, t.n, element), buffer[int64](t, t.n), t.word(0), t.word(0)
	var wantA, wantB uint64
	for i := range a {
		wantA, wantB = wantA|uint64(max(a[i], ^a[i])), wantB|uint64(max(b[i], ^b[i]))
	}
	check := func(kernel func(dst, a, b []int64) (ma, mb uint64), want func(i int) int64) {
		ma, mb := kernel(dst, a, b)
		same(t, []uint64{ma, mb}, []uint64{wantA, wantB})
		same(t, dst, t.expected(want))
	}
	check(Add, func(i int) int64 { return a[i] + b[i] })
	check(Subtract, func(i int) int64 { return a[i] - b[i] })
	check(Multiply, func(i int) int64 { return a[i] * b[i] })
	same(t, []uint64{MultiplyAdd(dst, a, factor, term)}, []uint64{wantA})
	same(t, dst, t.expected(func(i int) int64 { return a[i]*factor + term }))
}

func checkComparisons(t *trial) {
	a, flip := t.words(), t.Int64N(2)
	b := filled(t, t.n, func(i int) int64 { return [...]int64{a[i], a[i] ^ 1<<t.IntN(64), t.word(0)}[t.IntN(3)] })
	dst := buffer[int64](t, t.n)
	Equal(dst, a, b, flip)
	same(t, dst, t.expected(func(i int) int64 { return bit(a[i] == b[i]) ^ flip }))
	want := t.expected(func(i int) int64 { return bit(a[i] < b[i]) ^ flip })
	Less(b, a, b, flip)
	same(t, b, want)
}

func checkKeep(t *trial) {
	share := t.IntN(9)
	rows := filled(t, t.n, func(int) int32 { return t.Int32() })
	flags := filled(t, t.n, func(int) int64 { return t.word(0)<<1 | bit(t.IntN(8) < share) })
	var want []int32
	for i, row := range rows {
		if flags[i]%2 != 0 {
			want = append(want, row)
		}
	}
	same(t, Keep(output(t, rows), rows, flags), want)
}

func checkMixAll(t *trial) {
	hashes, keys := filled(t, t.n, func(int) uint64 { return uint64(t.word(0)) }), t.words()
	want := slices.Clone(hashes)
	for i, key := range keys {
		want[i] = Mix(want[i], uint64(key))
	}
	MixAll(hashes, keys)
	same(t, hashes, want)
}

func checkMarks(t *trial) {
	a, b, others := byte(t.IntN(128)), byte(t.IntN(128)), 1+t.IntN(30)
	text := filled(t, min(t.n, MaxRun), func(int) byte {
		return [...]byte{a, b, '\r', '\r' + 1, a | 0x80, byte(t.Uint32())}[min(t.IntN(others), 5)]
	})
	var want []uint16
	for i, c := range text {
		if c == a || c == b || c <= '\r' {
			want = append(want, uint16(i))
		}
	}
	same(t, Marks(buffer[uint16](t, len(text)), text, a, b), want)
}

// randomMatcher has symbols of up to eight of the letters a to d.
func randomMatcher(r *rand.Rand) *Matcher {
	m := new(Matcher)
	for b := range m.Single {
		m.Single[b] = 1<<8 | uint16(b)
	}
	for code := range uint16(60) {
		size := 2 + r.IntN(7)
		mask := ^uint64(0) >> (64 - 8*size)
		text := (r.Uint64()&(3*everyByte) + 'a'*everyByte) & mask
		if difference := (uint16(size)^1)<<8 | code; size == 2 {
			m.Pair[text] = difference
		} else {
			slot := LongSlot(text)
			// With or without a pair, the length is not zero.
			m.Texts[slot], m.Masks[slot], m.Longer[slot] = text, mask, difference&^(3<<8)|4<<8
		}
	}
	return m
}

var matcher = randomMatcher(rand.New(rand.NewPCG(1, 2)))

func checkStripes(t *trial) {
	// Text without symbols fills its stripes' room for codes.
	size, letter := t.n*83%(Lanes*StripeBytes+100), "aaaz"[t.IntN(4)]
	if t.n%4 == 0 {
		size = max(t.n/4%(Lanes+1)*StripeBytes+t.IntN(3)-1, 0)
	}
	text, out := buffer[byte](t, size+Slack), (*[Lanes][StripeBytes]byte)(unsafe.Pointer(&buffer[byte](t, Lanes*StripeBytes)[0]))
	for i, bits := 0, uint64(0); i < len(text); i, bits = i+1, bits>>2 {
		if i%32 == 0 {
			bits = t.Uint64()
		}
		text[i] = letter + byte(bits%4)
	}
	for lane, n := range matcher.CodeStripes(out, text[:size]) {
		stripe := text[min(lane*StripeBytes, size):min((lane+1)*StripeBytes, size)]
		same(t, out[lane][:n], matcher.AppendCodes(nil, stripe))
	}
}

func TestShortBuffersPanic(t *testing.T) {
	const n = 128
	full, short, rows := make([]int64, n), make([]int64, n-1, n), make([]int32, n)
	packed, roomy := make([]byte, n+Slack-1, 2*n), make([]byte, 16*n)
	for i, call := range []func(){
		func() { Pack(packed, full, 0, 8) },
		func() { Unpack(full, packed, 0, 8) },
		func() { Unpack(full, roomy, 0, 0) },
		func() { Unpack(full, roomy, 0, MaxShiftedWidth+1) },
		func() { Unpack(full, roomy, 0, 65) },
		func() { SubtractLine(full, short, 1) },
		func() { Scaling{Power: 1}.Numerators(full, short, roomy) },
		func() { Scaling{Power: 1}.Numerators(full, full, roomy[:n/8-1]) },
		func() { Add(full, short, full) },
		func() { Subtract(full, full, short) },
		func() { Multiply(full, short, full) },
		func() { MultiplyAdd(full, short, 1, 1) },
		func() { Equal(full, short, full, 0) },
		func() { Equal(full, full, short, 0) },
		func() { Less(full, short, full, 0) },
		func() { Less(full, full, short, 0) },
		func() { Keep(rows[:n-1], rows, full) },
		func() { Keep(rows, rows, short) },
		func() { MixAll(make([]uint64, n), short) },
		func() { matcher.CodeStripes(new([Lanes][StripeBytes]byte), make([]byte, 5000, 5000+Slack-1)) },
		func() { Marks(make([]uint16, n-1, n), roomy[:n], ',', '"') },
	} {
		eachPath(func(path string) {
			defer func() {
				if recover() == nil {
					t.Errorf("call %d went through with %s", i, path)
				}
			}()
			call()
		})
	}
}
