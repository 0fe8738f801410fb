//go:build invariants

package invariant

// Enabled reports whether costly assertions are compiled in.
const Enabled = true
