package mem

import (
	"os"
	"runtime/debug"
	"sync"
)

// TuneGC is for a process that has nothing but a database on disk. It collects seldom while the
// heap is small, and often as it nears memory_limit. GOGC and GOMEMLIMIT win.
func TuneGC(memoryLimit int64) {
	// headroom is for what memory_limit does not count: batches in flight,
	// connections and the catalog.
	const gcPercent, headroom, ballastBytes, maxAdvised = 300, 160 << 20, 8 << 20, 1 << 30
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
		ballast = make([]byte, ballastBytes)
		adviseHeap(min(memoryLimit, maxAdvised))
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		processLimit.Lock()
		processLimit.bytes = memoryLimit + headroom
		processLimit.Unlock()
		limitHeap()
	}
}

// processLimit, unless zero, is what the Go heap and the mapped memory may take together.
var processLimit struct {
	sync.Mutex
	bytes int64
}

// limitHeap leaves the Go heap what is not mapped.
func limitHeap() {
	processLimit.Lock()
	defer processLimit.Unlock()
	if limit := processLimit.bytes; limit > 0 {
		debug.SetMemoryLimit(max(limit-offHeap(), limit/2))
	}
}

// ballast is never touched. It keeps a small heap from being collected hundreds of
// times a second under short statements.
var ballast []byte //nolint:unused // being reachable is its use
