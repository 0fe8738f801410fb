package mem

import (
	"os"
	"runtime/debug"
)

// TuneGC is for a process that has nothing but a database on disk. It collects seldom while the
// heap is small, and often as it nears memory_limit. GOGC and GOMEMLIMIT win.
func TuneGC(memoryLimit int64) {
	// headroom is for what memory_limit does not count: batches in flight,
	// connections and the catalog.
	const gcPercent, headroom, ballastBytes = 300, 128 << 20, 8 << 20
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
		ballast = make([]byte, ballastBytes)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit + headroom)
	}
}

// ballast is never touched. It keeps a small heap from being collected hundreds of
// times a second under short statements.
var ballast []byte //nolint:unused // being reachable is its use
