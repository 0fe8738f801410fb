package simd

// SlopeBits is the number of a slope's bits that are a fraction.
const SlopeBits = 16

// Bounds returns the least and the greatest of at least one number.
func Bounds(v []int64) (lo, hi int64) {
	lo, hi = v[0], v[0]
	if n := head(len(v), 16); n > 0 {
		lo, hi = boundsAVX2(v[:n])
		v = v[n:]
	}
	for ; len(v) >= 4; v = v[4:] {
		lo = min(lo, min(min(v[0], v[1]), min(v[2], v[3])))
		hi = max(hi, max(max(v[0], v[1]), max(v[2], v[3])))
	}
	for _, x := range v {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}

// IsSeries reports whether each v[i] is x + i*step.
func IsSeries(v []int64, x, step int64) bool {
	if n := head(len(v), 16); n > 0 {
		if !isSeriesAVX2(v[:n], x, step) {
			return false
		}
		v, x = v[n:], x+int64(n)*step
	}
	for ; len(v) >= 8; v, x = v[8:], x+8*step {
		y := x + 4*step
		if (v[0]^x)|(v[1]^(x+step))|(v[2]^(x+2*step))|(v[3]^(y-step))|
			(v[4]^y)|(v[5]^(y+step))|(v[6]^(y+2*step))|(v[7]^(y+3*step)) != 0 {
			return false
		}
	}
	for i := range v {
		if v[i] != x+int64(i)*step {
			return false
		}
	}
	return true
}

// FillSeries sets each dst[i] to x + i*step.
func FillSeries(dst []int64, x, step int64) {
	if n := head(len(dst), 16); n > 0 {
		fillSeriesAVX2(dst[:n], x, step)
		dst, x = dst[n:], x+int64(n)*step
	}
	for ; len(dst) >= 4; dst, x = dst[4:], x+4*step {
		dst[0], dst[1], dst[2], dst[3] = x, x+step, x+2*step, x+3*step
	}
	for i := range dst {
		dst[i] = x + int64(i)*step
	}
}

// Fill sets all of dst to x.
func Fill(dst []int64, x int64) { FillSeries(dst, x, 0) }

// SubtractLine sets each dst[i] to values[i] - slope*i>>SlopeBits.
func SubtractLine(dst, values []int64, slope int64) {
	values = first(values, len(dst))
	n := head(len(dst), 8)
	if n > 0 {
		subtractLineAVX2(dst[:n], values, slope)
	}
	dst, line := dst[n:], slope*int64(n)
	for i, x := range values[n:][:len(dst)] {
		dst[i] = x - line>>SlopeBits
		line += slope
	}
}

// AddLine sets each v[i] to base + step*(v[i] + slope*i>>SlopeBits).
func AddLine(v []int64, base, step, slope int64) {
	n := head(len(v), 8)
	if n > 0 {
		addLineAVX2(v[:n], base, step, slope)
	}
	v, line := v[n:], slope*int64(n)
	for i, x := range v {
		v[i] = base + step*(x+line>>SlopeBits)
		line += slope
	}
}
