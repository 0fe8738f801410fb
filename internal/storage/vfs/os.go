package vfs

import (
	"errors"
	"io"
	"os"
	"slices"
)

// OS returns the file system of the operating system.
func OS() FS { return osFS{} }

type osFS struct{}

func (osFS) Open(name string) (File, error)   { return openOS("open file", name, 0) }
func (osFS) Create(name string) (File, error) { return openOS("create file", name, os.O_CREATE) }

func openOS(action, name string, flag int) (File, error) {
	f, err := os.OpenFile(name, os.O_RDWR|flag, 0o600)
	if err != nil {
		return nil, Failure(action, name, err)
	}
	return osFile{f}, nil
}

func (osFS) Remove(name string) error { return Failure("remove file", name, os.Remove(name)) }

func (osFS) Rename(from, to string) error {
	return Failure("rename file", from, os.Rename(from, to))
}

func (osFS) Mkdir(name string) error {
	return Failure("create directory", name, os.Mkdir(name, 0o700))
}

func (osFS) List(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, Failure("open directory", dir, err)
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	slices.Sort(names)
	return names, Failure("read directory", dir, err)
}

func (osFS) SyncDir(dir string) error { return Failure("fsync directory", dir, syncDir(dir)) }

func (osFS) Lock(name string) (io.Closer, error) {
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, Failure("open lock file", name, err)
	}
	return lockOS(f, false)
}

// lockOS closes f unless it gets the lock.
func lockOS(f *os.File, shared bool) (io.Closer, error) {
	got, err := tryLock(f, shared)
	if got {
		return osLock{osFile{f}}, nil
	}
	f.Close()
	if err != nil {
		return nil, Failure("lock file", f.Name(), err)
	}
	return nil, ErrLocked
}

type osLock struct{ osFile }

// Close does not leave the lock to the descriptor, of which a child that is being started has a copy.
func (l osLock) Close() error {
	return errors.Join(Failure("unlock file", l.f.Name(), unlock(l.f)), l.osFile.Close())
}

type osFile struct{ f *os.File }

func (f osFile) ReadAt(p []byte, off int64) (int, error) {
	n, err := f.f.ReadAt(p, off)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, Failure("read file", f.f.Name(), err)
}

func (f osFile) WriteAt(p []byte, off int64) (int, error) {
	n, err := f.f.WriteAt(p, off)
	return n, Failure("write to file", f.f.Name(), err)
}

func (f osFile) Size() (int64, error) {
	info, err := f.f.Stat()
	if err != nil {
		return 0, Failure("stat file", f.f.Name(), err)
	}
	return info.Size(), nil
}

func (f osFile) Truncate(size int64) error {
	return Failure("truncate file", f.f.Name(), f.f.Truncate(size))
}

func (f osFile) Sync() error                 { return Failure("fsync file", f.f.Name(), syncData(f.f)) }
func (f osFile) StartWriteback(off, n int64) { startWriteback(f.f, off, n) }
func (f osFile) Close() error                { return Failure("close file", f.f.Name(), f.f.Close()) }
func (f osFile) Discard(off, n int64)        { discard(f.f, off, n) }

func (f osFile) Allocate(off, n int64) error {
	return Failure("extend file", f.f.Name(), allocate(f.f, off, n))
}
