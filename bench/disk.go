package main

import (
	"crypto/rand"
	"errors"
	"os"
	"time"

	"github.com/barge/barge/internal/storage/vfs"
)

// timeDisk returns how long it takes to store so many bytes in a new file, with the disk at
// work from the first megabyte.
func timeDisk(path string, size int64) (_ time.Duration, err error) {
	chunk := make([]byte, 1<<20)
	rand.Read(chunk)
	// The file system must not be busy with the table that has just been dropped.
	time.Sleep(time.Duration(size) / 2)
	began := time.Now()
	f, err := vfs.OS().Create(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, f.Truncate(0), f.Sync(), f.Close(), os.Remove(path)) }()
	for at := int64(0); at < size; at += int64(len(chunk)) {
		n, err := f.WriteAt(chunk[:min(int64(len(chunk)), size-at)], at)
		if err != nil {
			return 0, err
		}
		f.StartWriteback(at, int64(n))
	}
	err = f.Sync()
	return time.Since(began), err
}
