package tableam

import "sync"

// Inheritance lets an update pass out-of-line values from the versions that it
// ends to those that it begins, so that a value which it leaves alone is not
// copied. Such a value keeps its stamps and gains no end stamp, so it lives until
// its last holder is gone, whichever writes abort.
//
// A method calls Offer with the packed values of the old versions, stores the new
// ones with WriteOptions.Inherit set, and then calls LargeValues.End for each
// offered value that was not Taken. Both must be the work of one write.
//
// The zero value offers nothing, and neither does nil. It is safe for concurrent
// use.
type Inheritance struct {
	mu    sync.Mutex
	taken map[string]bool
}

// Offer makes a packed value available.
func (h *Inheritance) Offer(packed []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.taken == nil {
		h.taken = map[string]bool{}
	}
	h.taken[string(packed)] = false
}

// Take is for a Packer. It succeeds once for each value that was offered, since
// a value can have only one holder at a time.
func (h *Inheritance) Take(packed []byte) bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if taken, offered := h.taken[string(packed)]; taken || !offered {
		return false
	}
	h.taken[string(packed)] = true
	return true
}

// Taken reports whether a value has passed to a new version.
func (h *Inheritance) Taken(packed []byte) bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.taken[string(packed)]
}
