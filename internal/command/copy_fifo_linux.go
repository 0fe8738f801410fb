package command

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/barge/barge/internal/work"
)

// Opening a named pipe waits for its other end, and nothing interrupts that. So one is opened
// without waiting, and asked at this interval whether the other end has come.
const fifoInterval = 10 * time.Millisecond

func isFIFO(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// openToRead is os.Open that gives up once ctx is done.
func openToRead(ctx context.Context, path string) (*os.File, error) {
	if !isFIFO(path) {
		return os.Open(path)
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	// A read would take the lack of a writer for the end, but poll waits for one to write or leave.
	for ctx.Err() == nil {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(fifoInterval.Milliseconds()))
		if n > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			return os.NewFile(uintptr(fd), path), nil
		}
	}
	_ = unix.Close(fd) // Nothing has been read.
	return nil, work.Err(ctx)
}

// awaitReader returns once opening path for writing will not wait, or ctx is done. The caller
// calls release after its own open, or the reader would see the end at once.
func awaitReader(ctx context.Context, path string) (release func()) {
	for ; ctx.Err() == nil && isFIFO(path); time.Sleep(fifoInterval) {
		file, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK, 0)
		if err == nil {
			return func() { file.Close() }
		} else if !errors.Is(err, unix.ENXIO) {
			break
		}
	}
	return func() {}
}
