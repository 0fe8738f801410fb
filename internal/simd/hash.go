package simd

const odd1, odd2 = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93

// Mix folds a word into a hash, whose high bits are the best.
func Mix(hash, x uint64) uint64 {
	hash = (hash ^ x) * odd1
	return (hash ^ hash>>32) * odd2
}

// MixAll folds each key into its hash.
func MixAll(hashes []uint64, keys []int64) {
	keys = first(keys, len(hashes))
	n := head(len(hashes), 8)
	if n > 0 {
		mixAVX2(hashes[:n], keys, odd1, odd2)
	}
	for i := uint(n); i < uint(len(hashes)); i++ {
		hashes[i] = Mix(hashes[i], uint64(keys[i]))
	}
}
