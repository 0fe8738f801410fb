package vfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func allocate(f *os.File, off, n int64) error {
	err := control(f, func(fd int) error { return unix.Fallocate(fd, 0, off, n) })
	if errors.Is(err, errors.ErrUnsupported) {
		return WriteZeros(f, off, n)
	}
	return err
}

func discard(f *os.File, off, n int64) {
	const mode = unix.FALLOC_FL_PUNCH_HOLE | unix.FALLOC_FL_KEEP_SIZE
	_ = control(f, func(fd int) error { return unix.Fallocate(fd, mode, off, n) })
}
