// Package invariant switches on costly assertions under the build tag
// "invariants".
package invariant

// Poison overwrites a buffer that has been given back, so that a stale
// reference to it fails at once. It does nothing without the build tag.
func Poison(b []byte) {
	if Enabled {
		b = b[:cap(b)]
		for i := range b {
			b[i] = 0xdb
		}
	}
}
