package simd

// Each function in this file also returns the magnitudes of each input, or-ed together, from
// which its caller can tell that nothing has overflowed.

// Magnitude returns |x| for a positive x and |x|-1 for a negative one. Or-ing the magnitudes
// of many numbers bounds them all without a branch.
func Magnitude(x int64) uint64 { return uint64(x ^ x>>63) }

// Add sets each dst[i] to a[i] + b[i].
func Add(dst, a, b []int64) (ma, mb uint64) {
	a, b = first(a, len(dst)), first(b, len(dst))
	n := head(len(dst), 4)
	if n > 0 {
		ma, mb = addAVX2(dst[:n], a, b)
	}
	for i := uint(n); i < uint(len(dst)); i++ {
		x, y := a[i], b[i]
		dst[i], ma, mb = x+y, ma|Magnitude(x), mb|Magnitude(y)
	}
	return ma, mb
}

// Subtract sets each dst[i] to a[i] - b[i].
func Subtract(dst, a, b []int64) (ma, mb uint64) {
	a, b = first(a, len(dst)), first(b, len(dst))
	n := head(len(dst), 4)
	if n > 0 {
		ma, mb = subtractAVX2(dst[:n], a, b)
	}
	for i := uint(n); i < uint(len(dst)); i++ {
		x, y := a[i], b[i]
		dst[i], ma, mb = x-y, ma|Magnitude(x), mb|Magnitude(y)
	}
	return ma, mb
}

// Multiply sets each dst[i] to a[i] * b[i].
func Multiply(dst, a, b []int64) (ma, mb uint64) {
	a, b = first(a, len(dst)), first(b, len(dst))
	n := head(len(dst), 4)
	if n > 0 {
		ma, mb = multiplyAVX2(dst[:n], a, b)
	}
	for i := uint(n); i < uint(len(dst)); i++ {
		x, y := a[i], b[i]
		dst[i], ma, mb = x*y, ma|Magnitude(x), mb|Magnitude(y)
	}
	return ma, mb
}

// MultiplyAdd sets each dst[i] to a[i]*factor + term.
func MultiplyAdd(dst, a []int64, factor, term int64) (ma uint64) {
	a = first(a, len(dst))
	n := head(len(dst), 4)
	if n > 0 {
		ma = multiplyAddAVX2(dst[:n], a, factor, term)
	}
	for i := uint(n); i < uint(len(dst)); i++ {
		x := a[i]
		dst[i], ma = x*factor+term, ma|Magnitude(x)
	}
	return ma
}
