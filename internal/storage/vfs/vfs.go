// Package vfs is the only way in which the storage reaches files: those of the
// operating system, those in memory, or those of a power-loss simulator.
//
// The storage assumes no more of a disk than [Sim] gives. A file's contents are
// durable after File.Sync, and its name after SyncDir of its directory. Until
// then any 512-byte sector of a write may be lost, but a write never harms
// bytes outside its own range.
//
// Errors carry a SQLSTATE, and wrap fs.ErrNotExist and fs.ErrExist where those
// apply. Everything here is safe for concurrent use, and calls no other layer
// while it holds a lock.
package vfs

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/barge/barge/pgerr"
)

// FS is a tree of files. What it creates is private to the user.
type FS interface {
	// Open opens a file for reading and writing.
	Open(name string) (File, error)
	// Create is like Open, but makes the file if there is none. It never truncates.
	Create(name string) (File, error)
	Remove(name string) error
	// Rename replaces any file at to. Within a directory it is atomic in a crash.
	Rename(from, to string) error
	Mkdir(name string) error
	// List returns the sorted names in a directory.
	List(dir string) ([]string, error)
	SyncDir(dir string) error
	// Lock creates a file if need be, and holds it until the result is closed or
	// the process ends. It returns ErrLocked if any process, this one included,
	// holds it already.
	Lock(name string) (io.Closer, error)
}

// File is an open file. ReadAt returns a bare io.EOF at its end.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	Sync() error
	// StartWriteback hints that a range will soon be synced.
	StartWriteback(off, n int64)
	// Allocate sets room aside for a range, so that writing there cannot find the disk
	// full, unless the file system copies on write. The range must be beyond the end of
	// the file, which grows, or hold only zeros.
	Allocate(off, n int64) error
	// Discard hints that a range will not be read before it is written again, so that its
	// room can be freed. The size stays.
	Discard(off, n int64)
}

// ErrLocked is the error of Lock for a file that is held.
var ErrLocked error = pgerr.New(pgerr.ObjectInUse, "lock file is held")

// Failure gives an error of the file system its SQLSTATE.
func Failure(action, name string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	code := pgerr.IOError
	if isDiskFull(err) {
		code = pgerr.DiskFull
	}
	return pgerr.New(code, `could not %s "%s": %w`, action, name, err)
}

// MkdirAll durably creates a directory and its missing parents.
func MkdirAll(fsys FS, dir string) error {
	parent := filepath.Dir(dir)
	switch _, err := fsys.List(dir); {
	case errors.Is(err, fs.ErrNotExist) && parent != dir:
	case err != nil && !errors.Is(err, fs.ErrPermission):
		return err
	default:
		// A killed process may have made this one without syncing its name. If the
		// parent cannot be synced, that process could hardly have written there.
		_ = fsys.SyncDir(parent)
		return nil
	}
	if err := MkdirAll(fsys, parent); err != nil {
		return err
	}
	if err := fsys.Mkdir(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return fsys.SyncDir(parent)
}

// ReadFile returns the contents of a file.
func ReadFile(fsys FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Size()
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	n, err := f.ReadAt(data, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// Fuse stops a database after a failure that leaves its state in doubt. A
// failed sync is one: the system may have dropped the data, and a second sync
// would then succeed. The zero value is intact.
type Fuse struct{ err atomic.Pointer[pgerr.Error] }

// Err returns what blew the fuse, or nil.
func (f *Fuse) Err() error {
	if e := f.err.Load(); e != nil {
		return e
	}
	return nil
}

// Blow stops the database unless cause is nil, and returns the first cause.
func (f *Fuse) Blow(cause error) error {
	if cause == nil {
		return nil
	}
	f.err.CompareAndSwap(nil, pgerr.From(cause).WithHint("The database has stopped, and must be opened again."))
	return f.Err()
}
