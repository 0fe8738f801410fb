package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

func syncData(f *os.File) error { return control(f, unix.Fdatasync) }

func startWriteback(f *os.File, off, n int64) {
	// Without a WAIT flag the call consumes no write error, so Sync still reports it.
	_ = control(f, func(fd int) error { return unix.SyncFileRange(fd, off, n, unix.SYNC_FILE_RANGE_WRITE) })
}
