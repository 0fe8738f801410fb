package vfs

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
)

// Sim is a file system in memory that can lose power. It stands for one run of
// one process: Crash and Restart end it, and return the next.
type Sim struct {
	disk *disk
	live *memFS
	hook atomic.Pointer[func(Op) error]

	// Guarded by disk.mu.
	ops, cutAfter int
	open          map[*simFile]struct{}
	dead          bool
}

// Op describes an operation.
type Op struct {
	Kind OpKind
	Name string
	// Offset and Bytes are the range of a read or a write.
	Offset int64
	Bytes  int
}

// OpKind is what an Op does, in the words of its error message.
type OpKind string

// The kinds of operation.
const (
	OpCreate   OpKind = "create file"
	OpRemove   OpKind = "remove file"
	OpRename   OpKind = "rename file"
	OpMkdir    OpKind = "create directory"
	OpWrite    OpKind = "write to file"
	OpTruncate OpKind = "truncate file"
	OpAllocate OpKind = "extend file"
	OpDiscard  OpKind = "free part of file"
	OpSync     OpKind = "fsync file"
	OpSyncDir  OpKind = "fsync directory"
	OpOpen     OpKind = "open file"
	OpRead     OpKind = "read file"
	OpSize     OpKind = "stat file"
	OpList     OpKind = "read directory"
	OpClose    OpKind = "close file"
)

// Counts reports whether the operation changes or syncs something.
func (k OpKind) Counts() bool {
	return k != OpOpen && k != OpRead && k != OpSize && k != OpList && k != OpClose
}

var errPowerCut = errors.New("simulated power cut")

// NewSim returns an empty simulator. The seed decides what survives a crash.
func NewSim(seed uint64) *Sim { return newDisk(seed).mount() }

func (d *disk) mount() *Sim {
	return &Sim{disk: d, live: &memFS{root: d.root}, cutAfter: math.MaxInt, open: map[*simFile]struct{}{}}
}

// Ops returns the number of operations so far that changed or synced something.
func (s *Sim) Ops() int {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	return s.ops
}

// OpenFiles returns the number of files that have been opened and not closed.
func (s *Sim) OpenFiles() int {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	return len(s.open)
}

// CutAfter lets Ops reach n. The next operation that would count fails, and so
// does everything after it, reads included.
func (s *Sim) CutAfter(n int) {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	s.cutAfter = n
}

// Intercept is InterceptAll for the operations that count.
func (s *Sim) Intercept(hook func(Op) error) {
	s.InterceptAll(func(op Op) error {
		if hook == nil || !op.Kind.Counts() {
			return nil
		}
		return hook(op)
	})
}

// InterceptAll has hook called, with no lock held, before each operation. If it
// returns an error, such as syscall.EIO or syscall.ENOSPC, the operation fails with
// it. A nil hook ends this.
//
// A write that fails first stores half of its bytes, or what a [ShortWrite] says. A
// sync of a file that fails does as Linux does: some or all of the unsynced writes
// never reach the disk, though reads still show them and the next sync succeeds. A
// close that fails still closes.
func (s *Sim) InterceptAll(hook func(Op) error) { s.hook.Store(&hook) }

// Crash cuts the power, and returns what survives: all that was synced, and a
// random choice among the sectors and names that were not. Each call chooses anew.
func (s *Sim) Crash() *Sim {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	s.dead = true
	next := newDisk(s.disk.rand.Uint64())
	c := crash{from: s.disk, to: next, rand: rand.New(rand.NewPCG(s.disk.rand.Uint64(), 0)), done: map[*node]*node{}}
	next.root, next.capacity = c.survivor(s.disk.root), s.disk.capacity
	return next.mount()
}

// Restart kills the process but keeps the power on. The result has everything
// that was written, and can still lose what was not synced. What a failed sync has
// lost may or may not still show.
func (s *Sim) Restart() *Sim {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	s.dead = true
	s.disk.evict()
	return s.disk.mount()
}

func (s *Sim) intercept(op Op) error {
	if hook := s.hook.Load(); hook != nil && *hook != nil {
		return Failure(string(op.Kind), op.Name, (*hook)(op))
	}
	return nil
}

// count runs an operation that counts, unless the power is off.
func (s *Sim) count(op Op, run func() error) error {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	if s.dead = s.dead || s.ops >= s.cutAfter; s.dead {
		return Failure(string(op.Kind), op.Name, errPowerCut)
	}
	s.ops++
	return run()
}

func (s *Sim) change(op Op, run func() error) error {
	if err := s.intercept(op); err != nil {
		return err
	}
	return s.count(op, run)
}

// look runs an operation that does not count, unless the power is off.
func (s *Sim) look(op Op, run func() error) error {
	if err := s.intercept(op); err != nil {
		return err
	}
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	if s.dead {
		return Failure(string(op.Kind), op.Name, errPowerCut)
	}
	return run()
}

// relink runs an operation on names, and notes what it did to their directories.
func (s *Sim) relink(kind OpKind, run func() error, names ...string) error {
	return s.change(Op{Kind: kind, Name: names[0]}, func() error {
		if (kind == OpCreate || kind == OpMkdir) && s.room() == 0 {
			return Failure(string(kind), names[0], syscall.ENOSPC)
		}
		if err := run(); err != nil {
			return err
		}
		changes := map[*node][]link{}
		for _, name := range names {
			p, err := s.live.find(name)
			if err != nil {
				return err
			}
			changes[p.dir] = append(changes[p.dir], link{p.base, p.node})
		}
		for dir, links := range changes {
			h := s.disk.history(dir)
			h.links = append(h.links, links)
		}
		return nil
	})
}

// Open implements FS.
func (s *Sim) Open(name string) (f File, err error) {
	err = s.look(Op{Kind: OpOpen, Name: name}, func() error {
		p, err := s.live.open(name, false)
		if err == nil {
			opened := &simFile{sim: s, name: name, node: p.node}
			f, s.open[opened] = opened, struct{}{}
		}
		return err
	})
	return f, err
}

// Create implements FS.
func (s *Sim) Create(name string) (File, error) {
	if f, err := s.Open(name); !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	create := func() error {
		_, err := s.live.open(name, true)
		return err
	}
	if err := s.relink(OpCreate, create, name); err != nil {
		return nil, err
	}
	return s.Open(name)
}

// Remove implements FS.
func (s *Sim) Remove(name string) error {
	return s.relink(OpRemove, func() error { return s.live.Remove(name) }, name)
}

// Rename implements FS.
func (s *Sim) Rename(from, to string) error {
	return s.relink(OpRename, func() error { return s.live.Rename(from, to) }, from, to)
}

// Mkdir implements FS.
func (s *Sim) Mkdir(name string) error {
	return s.relink(OpMkdir, func() error { return s.live.Mkdir(name) }, name)
}

// List implements FS.
func (s *Sim) List(dir string) (names []string, err error) {
	err = s.look(Op{Kind: OpList, Name: dir}, func() error {
		names, err = s.live.List(dir)
		return err
	})
	return names, err
}

// SyncDir implements FS.
func (s *Sim) SyncDir(dir string) error {
	return s.change(Op{Kind: OpSyncDir, Name: dir}, func() error {
		n, err := s.live.findDir(dir)
		if err == nil {
			s.disk.history(n).sync()
		}
		return err
	})
}

// Lock implements FS.
func (s *Sim) Lock(name string) (lock io.Closer, err error) {
	f, err := s.Create(name)
	if err != nil {
		return nil, err
	}
	f.Close()
	err = s.look(Op{Kind: OpOpen, Name: name}, func() error {
		lock, err = s.live.Lock(name)
		return err
	})
	return lock, err
}
