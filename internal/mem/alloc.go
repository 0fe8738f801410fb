package mem

import (
	"sync/atomic"

	"github.com/barge/barge/pgerr"
)

// HugePage is the size from which Alloc asks for pages that are cheaper to reach at random.
const HugePage = 2 << 20

var mapped atomic.Int64

// Mapped returns the bytes that the process has had from Alloc and not freed.
func Mapped() int64 { return mapped.Load() }

// Alloc returns n > 0 zero bytes that the garbage collector neither scans nor
// counts, where the system offers such memory. They must hold no Go pointer,
// and stay until they are given to Free.
func Alloc(n int) ([]byte, error) {
	b, err := mapMemory(n)
	if err != nil {
		return nil, pgerr.New(pgerr.OutOfMemory, "out of memory").WithDetail("Failed on a request of size %d: %v.", n, err)
	}
	if n >= HugePage {
		preferHugePages(b)
	}
	mapped.Add(int64(n))
	limitHeap()
	return b, nil
}

// Free gives back the very slice that Alloc returned. Touching it afterwards
// ends the process.
func Free(b []byte) error {
	if err := unmapMemory(b); err != nil {
		return pgerr.Internal("could not free %d bytes: %w", len(b), err)
	}
	mapped.Add(-int64(len(b)))
	limitHeap()
	return nil
}
