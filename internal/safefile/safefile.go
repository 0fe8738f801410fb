// Package safefile writes a file under another name and then renames it, so that readers
// never see half of it and a failure leaves what was there before.
//
// A symbolic link stays, and its target is replaced. What cannot be replaced is written in
// place: pipes, devices, and files in a directory that may not be written to. A file that cannot
// be renamed over, or would lose its owner or group by that, is overwritten at the end.
package safefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// File is being written. Discard may be called from any goroutine.
type File struct {
	file *os.File
	name string
	// target is what the file will replace, or empty if it is written in place.
	target string
	// foreign says that the target has an owner or group that the file cannot be given.
	foreign bool

	mu   sync.Mutex
	over bool
}

// Create starts a file, which must be kept or discarded. One that replaces another has
// its owner and permissions, and any other has perm less the umask.
func Create(path string, perm fs.FileMode) (*File, error) {
	f := &File{name: path}
	if target, old, ok := replaceable(path); ok {
		err := f.createBeside(target, old, perm)
		if err == nil {
			return f, nil
		}
		if old == nil || !errors.Is(err, fs.ErrPermission) {
			return nil, f.failure("open", err)
		}
	}
	var err error
	if f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm); err != nil {
		return nil, err
	}
	return f, nil
}

// replaceable follows links to a name that is free, or is that of an ordinary file that
// may be written.
func replaceable(path string) (target string, old fs.FileInfo, ok bool) {
	const maxLinks = 40
	// The system has the say on links and files that others have put in a shared directory.
	given := path
	if _, err := os.Stat(given); errors.Is(err, fs.ErrPermission) {
		return "", nil, false
	}
	for range maxLinks {
		info, err := os.Lstat(path)
		switch {
		case err != nil:
			return path, nil, errors.Is(err, fs.ErrNotExist) && path != ""
		case info.Mode().IsRegular():
			file, err := os.OpenFile(given, os.O_WRONLY|os.O_CREATE, info.Mode().Perm())
			return path, info, err == nil && file.Close() == nil && !isDescriptor(path)
		}
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			break
		}
		if !filepath.IsAbs(link) {
			link = sibling(path, link)
		}
		path = link
	}
	return "", nil, false
}

// isDescriptor is true of such names as /dev/fd/1, which stand for a file that is open.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/fd/")
}

// sibling does not clean the path, since ".." after a link is not its parent.
func sibling(path, name string) string {
	dir, _ := filepath.Split(path)
	return dir + name
}

func (f *File) createBeside(target string, old fs.FileInfo, perm fs.FileMode) error {
	if old != nil {
		perm = 0o600
	}
	file, err := os.OpenFile(sibling(target, ".barge-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if f.foreign = old != nil && !copyOwner(file, old); old != nil && !f.foreign {
		// Some file systems have no permissions.
		_ = file.Chmod(old.Mode().Perm())
	}
	f.file, f.target = file, target
	return nil
}

// Name returns the path that Create was given.
func (f *File) Name() string { return f.name }

// InPlace returns the open file if it is written in place, and otherwise nil.
func (f *File) InPlace() *os.File {
	if f.target != "" {
		return nil
	}
	return f.file
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.failure("write", err)
}

// Keep gives the file its name once it is on the disk.
func (f *File) Keep() error { return f.keep(true) }

// KeepUnsynced is Keep for a file that need not outlast a loss of power.
func (f *File) KeepUnsynced() error { return f.keep(false) }

func (f *File) keep(durable bool) error {
	if durable = durable && f.target != ""; durable && !f.foreign {
		if err := f.file.Sync(); err != nil {
			return f.failure("sync", err)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.file.Close(); err != nil {
		return f.failure("close", err)
	}
	if f.target != "" {
		if err := f.replace(durable); err != nil {
			return f.failure("replace", err)
		}
	}
	f.over = true
	return nil
}

func (f *File) replace(durable bool) error {
	if !f.foreign {
		switch err := os.Rename(f.file.Name(), f.target); {
		case err == nil && durable:
			// Not every system can sync a directory, and the old file is gone either way.
			if dir, err := os.Open(sibling(f.target, ".")); err == nil {
				_ = dir.Sync()
				dir.Close()
			}
			return nil
		case !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EBUSY):
			return err
		}
	}
	// EBUSY is for a file that is mounted by itself, as into a container.
	if err := overwrite(f.target, f.file.Name(), durable); err != nil {
		return err
	}
	os.Remove(f.file.Name())
	return nil
}

func overwrite(target, source string, durable bool) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	if _, err = io.Copy(to, from); err == nil && durable {
		err = to.Sync()
	}
	if err != nil {
		_ = to.Truncate(0)
	}
	return cmp.Or(err, to.Close())
}

// Discard takes back what has been written, unless it has been kept. There is an error
// to report already, so its own are dropped.
func (f *File) Discard() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.over {
		return
	}
	f.over = true
	// Part of a file that was written in place must not pass for all of it.
	_ = f.file.Truncate(0)
	f.file.Close()
	if f.target != "" {
		os.Remove(f.file.Name())
	}
}

// failure keeps the temporary name out of an error.
func (f *File) failure(action string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: action, Path: f.name, Err: err}
}
