package vfs

import (
	"errors"
	"io/fs"
	"math"
	"slices"
	"syscall"
)

// ShortWrite is an error with which a hook says how much of a write is stored.
type ShortWrite struct {
	Bytes int
	Err   error
}

func (e *ShortWrite) Error() string { return e.Err.Error() }
func (e *ShortWrite) Unwrap() error { return e.Err }

type simFile struct {
	sim  *Sim
	name string
	node *node
}

// ifOpen makes run fail on a closed file, as a real one does.
func (f *simFile) ifOpen(run func() error) func() error {
	return func() error {
		if _, open := f.sim.open[f]; !open {
			return Failure("use file", f.name, fs.ErrClosed)
		}
		return run()
	}
}

func (f *simFile) ReadAt(p []byte, off int64) (n int, err error) {
	err = f.sim.look(Op{Kind: OpRead, Name: f.name, Offset: off, Bytes: len(p)}, f.ifOpen(func() error {
		n, err = f.node.ReadAt(p, off)
		return err
	}))
	return n, err
}

func (f *simFile) Size() (size int64, err error) {
	err = f.sim.look(Op{Kind: OpSize, Name: f.name}, f.ifOpen(func() error {
		size, err = f.node.Size()
		return err
	}))
	return size, err
}

func (f *simFile) WriteAt(p []byte, off int64) (int, error) {
	op := Op{Kind: OpWrite, Name: f.name, Offset: off, Bytes: len(p)}
	refusal := f.sim.intercept(op)
	if short, ok := errors.AsType[*ShortWrite](refusal); ok {
		p = p[:min(len(p), short.Bytes)]
	} else if refusal != nil {
		p = p[:len(p)/2]
	}
	err := f.sim.count(op, f.ifOpen(func() error {
		if n := f.sim.take(f.node, off, int64(len(p))); n < int64(len(p)) {
			p, refusal = p[:n], Failure(string(op.Kind), f.name, syscall.ENOSPC)
		}
		if len(p) == 0 {
			return nil
		}
		return f.apply(write{off: off, data: slices.Clone(p)})
	}))
	if err != nil {
		return 0, err
	}
	return len(p), refusal
}

func (f *simFile) Truncate(size int64) error {
	return f.sim.change(Op{Kind: OpTruncate, Name: f.name}, f.ifOpen(func() error {
		f.sim.disk.history(f.node).taken.Remove(sectorsTo(size), math.MaxUint64)
		return f.apply(write{off: size, truncate: true})
	}))
}

func (f *simFile) Allocate(off, n int64) error {
	op := Op{Kind: OpAllocate, Name: f.name, Offset: off, Bytes: int(n)}
	return f.sim.change(op, f.ifOpen(func() error {
		got := f.sim.take(f.node, off, n)
		if size, _ := f.node.Size(); got > 0 && off+got > size {
			_ = f.apply(write{off: off + got, truncate: true})
		}
		if got < n {
			return Failure(string(op.Kind), f.name, syscall.ENOSPC)
		}
		return nil
	}))
}

func (f *simFile) Discard(off, n int64) {
	_ = f.sim.change(Op{Kind: OpDiscard, Name: f.name, Offset: off, Bytes: int(n)}, f.ifOpen(func() error {
		f.sim.disk.history(f.node).taken.Remove(sectorsTo(off), uint64(off+n)/sectorSize)
		if size, _ := f.node.Size(); off < size {
			return f.apply(write{off: off, data: make([]byte, min(n, size-off))})
		}
		return nil
	}))
}

func (f *simFile) apply(w write) error {
	h := f.sim.disk.history(f.node)
	h.writes = append(h.writes, w)
	return w.apply(&f.node.content)
}

func (f *simFile) Sync() error {
	op := Op{Kind: OpSync, Name: f.name}
	refusal := f.sim.intercept(op)
	return f.sim.count(op, f.ifOpen(func() error {
		if refusal != nil {
			f.sim.disk.failSync(f.node)
		} else {
			f.sim.disk.history(f.node).sync()
		}
		return refusal
	}))
}

func (*simFile) StartWriteback(int64, int64) {}

func (f *simFile) Close() error {
	refusal := f.sim.intercept(Op{Kind: OpClose, Name: f.name})
	f.sim.disk.mu.Lock()
	defer f.sim.disk.mu.Unlock()
	return f.ifOpen(func() error {
		delete(f.sim.open, f)
		return refusal
	})()
}
