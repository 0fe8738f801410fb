package mem

import "golang.org/x/sys/unix"

func machineMemory() int64 {
	n, _ := unix.SysctlUint64("hw.memsize") // Zero stands for unknown.
	return int64(n)
}
