//go:build !linux && !darwin

package pgwire

// Here every client needs a password, and one that has left is noticed by the next
// read or write.

func peerIs(_, _ int) bool { return false }
func hungUp(int) bool      { return false }
