package simd

// Equal sets each dst[i] to 1 if a[i] == b[i] and to 0 if not, exclusive-ored with flip.
func Equal(dst, a, b []int64, flip int64) {
	a, b = first(a, len(dst)), first(b, len(dst))
	n := head(len(dst), 8)
	if n > 0 {
		equalAVX2(dst[:n], a, b, flip)
	}
	for i := uint(n); i < uint(len(dst)); i++ {
		dst[i] = bit(a[i] == b[i]) ^ flip
	}
}

// Less is like Equal, for a[i] < b[i].
func Less(dst, a, b []int64, flip int64) {
	a, b = first(a, len(dst)), first(b, len(dst))
	n := head(len(dst), 8)
	if n > 0 {
		lessAVX2(dst[:n], a, b, flip)
	}
	for i := uint(n); i < uint(len(dst)); i++ {
		dst[i] = bit(a[i] < b[i]) ^ flip
	}
}

// Keep returns the rows whose flag is odd, in dst, which must have room for all.
func Keep(dst, rows []int32, flags []int64) []int32 {
	dst, flags = first(dst, len(rows)), first(flags, len(rows))
	n, kept := head(len(rows), 8), 0
	if n > 0 {
		kept = keepAVX2(dst, rows[:n], flags, &setBits)
	}
	for i := uint(n); i < uint(len(rows)); i++ {
		dst[kept] = rows[i]
		kept += int(flags[i] & 1)
	}
	return dst[:kept]
}
