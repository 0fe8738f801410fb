package mem

import "slices"

// Resize returns s with n elements, for scratch space. Those within its capacity keep what they
// had, such as buffers of their own, and any others are zero.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
