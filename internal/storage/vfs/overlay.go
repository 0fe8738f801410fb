package vfs

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/barge/barge/internal/storage/interval"
)

// NewOverlay returns a file system that starts out as base and never changes it. What is written
// goes to sparse files in an empty directory of scratch, and is never synced. Locks are base's.
func NewOverlay(base, scratch FS, dir string) FS {
	return &overlay{base: base, scratch: scratch, dir: dir, files: map[string]*layers{}, dirs: map[string]bool{}}
}

type overlay struct {
	base, scratch FS
	dir           string

	mu sync.Mutex // comes before layers.mu
	// files has the names that have been used, with nil for one that is gone.
	files map[string]*layers
	dirs  map[string]bool
	made  int
}

// layers is a file of an overlay. It holds descriptors only while it is open.
type layers struct {
	of                    *overlay
	baseName, scratchName string

	mu           sync.Mutex
	below, above File
	users        int
	removed      bool
	// The first inherited bytes are the base's, unless they have been written.
	size, inherited int64
	written         interval.Set
}

// find needs o.mu.
func (o *overlay) find(name string, create bool) (*layers, error) {
	l, known := o.files[name]
	if l != nil {
		return l, nil
	}
	o.made++
	l = &layers{of: o, baseName: name, scratchName: filepath.Join(o.dir, strconv.Itoa(o.made))}
	err := Failure("open file", name, fs.ErrNotExist)
	if !known {
		err = l.inherit()
	}
	if err != nil && (!create || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	o.files[name] = l
	return l, nil
}

func (l *layers) inherit() error {
	f, err := l.of.base.Open(l.baseName)
	if err != nil {
		return err
	}
	defer f.Close()
	l.size, err = f.Size()
	l.inherited = l.size
	return err
}

func (o *overlay) Open(name string) (File, error)   { return o.open(name, false) }
func (o *overlay) Create(name string) (File, error) { return o.open(name, true) }

func (o *overlay) open(name string, create bool) (File, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	l, err := o.find(filepath.Clean(name), create)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.users++
	return l, nil
}

func (o *overlay) Remove(name string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	name = filepath.Clean(name)
	if _, err := o.find(name, false); err != nil {
		return err
	}
	return o.replace(name, nil)
}

func (o *overlay) Rename(from, to string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	from = filepath.Clean(from)
	l, err := o.find(from, false)
	if err != nil {
		return err
	}
	o.files[from] = nil
	return o.replace(filepath.Clean(to), l)
}

// replace needs o.mu.
func (o *overlay) replace(name string, with *layers) error {
	old := o.files[name]
	if o.files[name] = with; old == nil {
		return nil
	}
	old.mu.Lock()
	defer old.mu.Unlock()
	old.removed = true
	return old.release()
}

func (o *overlay) Mkdir(name string) error {
	if _, err := o.List(name); err == nil {
		return Failure("create directory", name, fs.ErrExist)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.dirs[filepath.Clean(name)] = true
	return nil
}

func (o *overlay) List(dir string) ([]string, error) {
	dir = filepath.Clean(dir)
	names, err := o.base.List(dir)
	o.mu.Lock()
	defer o.mu.Unlock()
	if err != nil && !o.dirs[dir] {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, known := o.files[filepath.Join(dir, name)]
		return known
	})
	for name, l := range o.files {
		if l != nil && filepath.Dir(name) == dir {
			names = append(names, filepath.Base(name))
		}
	}
	for name := range o.dirs {
		if filepath.Dir(name) == dir {
			names = append(names, filepath.Base(name))
		}
	}
	slices.Sort(names)
	return names, nil
}

func (*overlay) SyncDir(string) error                  { return nil }
func (o *overlay) Lock(name string) (io.Closer, error) { return o.base.Lock(name) }

func (l *layers) ReadAt(p []byte, off int64) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	end := max(off, min(off+int64(len(p)), l.size))
	clear(p[:end-off])
	if to := min(end, l.inherited); to > off {
		if err := readLayer(&l.below, l.of.base, l.baseName, p[:to-off], off); err != nil {
			return 0, err
		}
	}
	first := sort.Search(len(l.written), func(i int) bool { return l.written[i].Hi > uint64(off) })
	for _, r := range l.written[first:] {
		from, to := max(off, int64(r.Lo)), min(end, int64(r.Hi))
		if from >= to {
			break
		}
		if err := readLayer(&l.above, l.of.scratch, l.scratchName, p[from-off:to-off], from); err != nil {
			return 0, err
		}
	}
	if n := int(end - off); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}

func readLayer(f *File, fsys FS, name string, p []byte, off int64) (err error) {
	if *f == nil {
		if *f, err = fsys.Open(name); err != nil {
			return err
		}
	}
	_, err = (*f).ReadAt(p, off)
	return err
}

func (l *layers) WriteAt(p []byte, off int64) (n int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.above == nil {
		if l.above, err = l.of.scratch.Create(l.scratchName); err != nil {
			return 0, err
		}
	}
	if n, err = l.above.WriteAt(p, off); n > 0 {
		l.written.Add(uint64(off), uint64(off)+uint64(n))
		l.size = max(l.size, off+int64(n))
	}
	return n, err
}

func (l *layers) Size() (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size, nil
}

func (l *layers) Truncate(size int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.size, l.inherited = size, min(size, l.inherited)
	l.written.Remove(uint64(size), math.MaxUint64)
	return nil
}

func (l *layers) Allocate(off, n int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.size = max(l.size, off+n)
	return nil
}

func (*layers) Discard(int64, int64)        {}
func (*layers) Sync() error                 { return nil }
func (*layers) StartWriteback(int64, int64) {}

func (l *layers) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.users--
	return l.release()
}

// release gives back what a file that is not open no longer needs. It needs l.mu.
func (l *layers) release() (err error) {
	if l.users > 0 {
		return nil
	}
	for _, f := range []File{l.below, l.above} {
		if f != nil {
			err = errors.Join(err, f.Close())
		}
	}
	if l.below, l.above = nil, nil; l.removed && len(l.written) > 0 {
		err = errors.Join(err, l.of.scratch.Remove(l.scratchName))
	}
	return err
}
