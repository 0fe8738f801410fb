package host

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// forgetfulFS fails a sync as Linux does: the bytes stay readable from the
// system's cache, but no later sync brings them to the disk. It is for one
// goroutine at a time.
type forgetfulFS struct {
	vfs.FS
	// failing, if set, is part of the names whose next sync fails.
	failing string
	// cached has the files that have been written meanwhile, as reads see them.
	cached map[string][]byte
}

func forgetful(fsys vfs.FS) *forgetfulFS { return &forgetfulFS{FS: fsys, cached: map[string][]byte{}} }

func (fs *forgetfulFS) Open(name string) (vfs.File, error) {
	f, err := fs.FS.Open(name)
	if err != nil {
		return nil, err
	}
	return forgetfulFile{f, fs, name}, nil
}

type forgetfulFile struct {
	vfs.File
	fs   *forgetfulFS
	name string
}

func (f forgetfulFile) failing() bool {
	return f.fs.failing != "" && strings.Contains(f.name, f.fs.failing)
}

func resized(b []byte, n int) []byte { return append(b, make([]byte, max(0, n-len(b)))...)[:n] }

func (f forgetfulFile) WriteAt(p []byte, off int64) (int, error) {
	b, cached := f.fs.cached[f.name]
	if !cached && f.failing() {
		b, cached = must(vfs.ReadFile(f.fs.FS, f.name)), true
	}
	if cached {
		b = resized(b, max(len(b), int(off)+len(p)))
		copy(b[off:], p)
		f.fs.cached[f.name] = b
	}
	if f.failing() {
		return len(p), nil
	}
	return f.File.WriteAt(p, off)
}

func (f forgetfulFile) Truncate(size int64) error {
	if b, cached := f.fs.cached[f.name]; cached {
		f.fs.cached[f.name] = slices.Clip(resized(b, int(size)))
	}
	return f.File.Truncate(size)
}

func (f forgetfulFile) Size() (int64, error) {
	if b, cached := f.fs.cached[f.name]; cached {
		return int64(len(b)), nil
	}
	return f.File.Size()
}

func (f forgetfulFile) ReadAt(p []byte, off int64) (int, error) {
	b, cached := f.fs.cached[f.name]
	if !cached {
		return f.File.ReadAt(p, off)
	}
	if n := copy(p, b[min(int(off), len(b)):]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}

func (f forgetfulFile) Sync() error {
	if f.failing() {
		f.fs.failing = ""
		return pgerr.New(pgerr.IOError, "device error")
	}
	return f.File.Sync()
}

func TestCommitAfterALostSyncOfTheLog(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("ENOSPC is not Windows' error")
	}
	sim := vfs.NewSim(1)
	fs := forgetful(sim)
	s := open(t, fs)
	commitPages(t, s.Generation(1, false), filled(1, 1))
	x, w := begin(s)
	must(s.Generation(1, false).Pages(0).Append(w, filled(2, 1)))
	fs.failing = logDir
	wantCode(t, x.Commit(), pgerr.IOError)
	wantCode(t, s.Close(), pgerr.IOError)

	// Without a checkpoint, the next recovery reads the same stretch of the log.
	failAt(sim, vfs.OpWrite, "1.0", syscall.ENOSPC)
	s = open(t, fs)
	sim.Intercept(nil)
	commitPages(t, s.Generation(1, false), filled(3, 1))
	want := readAll(t, s.Generation(1, false).Pages(0))
	afterCrashes(t, sim, func(s *Store) { wantPages(t, s.Generation(1, false).Pages(0), 0, want) })
}

func TestTornCheckpointAfterALostSyncOfTheLast(t *testing.T) {
	sim := vfs.NewSim(1)
	fs := forgetful(sim)
	s := open(t, fs)
	g := s.Generation(1, false)
	for i := range 40 { // enough for the first log file to go
		commitPages(t, g, filled(uint64(i), 2))
	}
	ok(t, s.Checkpoint(t.Context()))
	commitPages(t, g, filled(1, 1))
	fs.failing = "checkpoint"
	wantCode(t, s.Close(), pgerr.IOError)

	s = open(t, fs)
	for id := range uint64(20) { // enough for half a checkpoint to be of no use
		commitPages(t, s.Generation(id+1, false), filled(id, 1))
	}
	want := readAll(t, s.Generation(1, false).Pages(0))
	failAt(sim, vfs.OpWrite, "checkpoint", errors.New("device error"))
	wantCode(t, s.Checkpoint(t.Context()), pgerr.IOError)
	afterCrashes(t, sim, func(s *Store) { wantPages(t, s.Generation(1, false).Pages(0), 0, want) })
}
