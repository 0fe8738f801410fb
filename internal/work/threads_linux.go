package work

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func yieldThread() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }

const shortSlice = 300 * time.Microsecond

// shortenSlices gives the process's threads, and so those that they start, short time slices or
// the system's own. It is only advice, which Linux ignores before 6.12.
func shortenSlices(short bool) {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attr, err := unix.SchedGetAttr(id, 0); err == nil && attr.Policy == unix.SCHED_NORMAL {
			if attr.Runtime = 0; short {
				attr.Runtime = uint64(shortSlice)
			}
			_ = unix.SchedSetAttr(id, attr, 0)
		}
	}
}
