package mem

import (
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// preferHugePages is only advice, which a system without such pages refuses.
func preferHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }

// adviseHeap asks for huge pages for the next n bytes of the Go heap, as many systems give them
// only on request. The heap grows by a block that is never touched, and later reuses its addresses.
func adviseHeap(n int64) {
	advised.Do(func() {
		preferHugePages(make([]byte, min(n, machine()/4)))
		runtime.GC()
	})
}

// advised keeps a second block from being cleared, as one at used addresses would be.
var advised sync.Once
