package vfs

import (
	"io"

	"github.com/barge/barge/pgerr"
)

// IsFull reports whether an error says that the disk, or the user's quota, is full.
func IsFull(err error) bool { return err != nil && pgerr.CodeOf(err) == pgerr.DiskFull }

// UnlessFull returns err, or nil if that is for a full disk.
func UnlessFull(err error) error {
	if IsFull(err) {
		return nil
	}
	return err
}

var zeros [128 << 10]byte

// WriteZeros overwrites a range of a file.
func WriteZeros(f io.WriterAt, off, n int64) error {
	for end := off + n; off < end; off += int64(len(zeros)) {
		if _, err := f.WriteAt(zeros[:min(end-off, int64(len(zeros)))], off); err != nil {
			return err
		}
	}
	return nil
}

// Grow allocates the bytes that take a file from one size to a larger one. If it fails, the
// file does not keep a part of them.
func Grow(f File, from, to int64) error {
	err := f.Allocate(from, to-from)
	if err != nil {
		_ = f.Truncate(from) // which only costs room if it fails too
	}
	return err
}
