//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives a file the owner and group of another, and reports whether it could.
func copyOwner(file *os.File, from fs.FileInfo) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	has, want := info.Sys().(*syscall.Stat_t), from.Sys().(*syscall.Stat_t)
	return has.Uid == want.Uid && has.Gid == want.Gid || file.Chown(int(want.Uid), int(want.Gid)) == nil
}
