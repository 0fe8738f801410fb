package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// ReadOnly returns the operating system's files as the base of an overlay, which needs no right to
// write. Its Lock keeps out that of OS but not its own, and creates no file.
func ReadOnly() FS { return readOnlyFS{} }

type readOnlyFS struct{ osFS }

func (readOnlyFS) Open(name string) (File, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, Failure("open file", name, err)
	}
	return osFile{f}, nil
}

func (readOnlyFS) Create(name string) (File, error) {
	return nil, Failure("create file", name, fs.ErrPermission)
}

func (readOnlyFS) Remove(name string) error    { return Failure("remove file", name, fs.ErrPermission) }
func (readOnlyFS) Rename(from, _ string) error { return Failure("rename file", from, fs.ErrPermission) }
func (readOnlyFS) Mkdir(name string) error {
	return Failure("create directory", name, fs.ErrPermission)
}

func (readOnlyFS) Lock(name string) (io.Closer, error) {
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return io.NopCloser(nil), nil
	} else if err != nil {
		return nil, Failure("open lock file", name, err)
	}
	return lockOS(f, true)
}
