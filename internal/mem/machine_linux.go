package mem

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// machineMemory returns the least of the memory that is fitted and the limits of the
// process and its control groups, or 0.
func machineMemory() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	least := min(uint64(info.Totalram)*uint64(info.Unit), math.MaxInt) //nolint:unconvert // narrower on some platforms
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) == nil {
		// The runtime reserves addresses that it never fills.
		least = min(least, space.Cur-space.Cur/4)
	}
	for _, name := range groupLimitFiles() {
		if text, err := os.ReadFile(name); err == nil {
			if n, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
				least = min(least, n)
			}
		}
	}
	return int64(least)
}

// groupLimitFiles names the limits of the process's control group and those around it,
// in either version.
func groupLimitFiles() (names []string) {
	groups, _ := os.ReadFile("/proc/self/cgroup") // Without it there are none.
	for line := range strings.Lines(string(groups)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		file, ok := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		for group = path.Clean("/" + group); ok; group, ok = path.Dir(group), group != "/" {
			names = append(names, path.Join("/sys/fs/cgroup", controller, group, file))
		}
	}
	return names
}
