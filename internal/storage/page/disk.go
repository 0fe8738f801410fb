package page

import (
	"container/list"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	maxParallelSyncs = 16
	// slowDeleteBytes is the size from which a file is deleted in the background.
	slowDeleteBytes = 1 << 20
)

// disk bounds the open descriptors, and knows what has not been synced.
type disk struct {
	opts     *Options
	dir      syncState
	trash    atomic.Uint64
	deleting sync.WaitGroup

	mu    sync.Mutex // comes after descriptor.opening
	open  list.List  // of *File, most recently used first
	dirty map[*File]struct{}
}

// descriptor is the state of a File on disk.
type descriptor struct {
	opening sync.Mutex
	// inherited, under opening, is what the file will be created with.
	inherited vfs.File
	data      syncState
	// listed is the change of the directory that covers the file's name, or zero
	// before its first write. A name left by a killed process may not be durable,
	// so every file counts as new.
	listed atomic.Uint64

	// Guarded by disk.mu.
	handle  vfs.File
	element *list.Element
	users   int
	doomed  bool // to be deleted by its last user
}

// syncState lets those who need the same sync share it.
type syncState struct {
	changes, synced atomic.Uint64
	mu              sync.Mutex
}

// ensure returns once the changes up to a number are durable.
func (s *syncState) ensure(change uint64, fuse *vfs.Fuse, run func() error) error {
	if s.synced.Load() >= change {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := fuse.Err(); err != nil || s.synced.Load() >= change {
		return err
	}
	upTo := s.changes.Load()
	if err := run(); err != nil {
		return fuse.Blow(err)
	}
	s.synced.Store(upTo)
	return nil
}

var errDropped = pgerr.Internal("file has been deleted")

// use runs an operation on the file's descriptor.
func (d *disk) use(f *File, create bool, run func(vfs.File) error) error {
	h, err := d.acquire(f, create)
	if err == nil {
		err = run(h)
	}
	d.release(f)
	return err
}

// acquire counts a user even if it fails.
func (d *disk) acquire(f *File, create bool) (vfs.File, error) {
	f.opening.Lock()
	defer f.opening.Unlock()
	d.mu.Lock()
	f.users++
	h := f.handle
	if h != nil {
		d.open.MoveToFront(f.element)
	}
	d.mu.Unlock()
	if f.isGone() {
		return nil, errDropped
	}
	if err := d.opts.Fuse.Err(); h != nil || err != nil {
		return h, err
	}
	h, err := d.openFile(f, create)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	f.handle, f.element = h, d.open.PushFront(f)
	return h, nil
}

// openFile needs f.opening.
func (d *disk) openFile(f *File, create bool) (vfs.File, error) {
	if !create && f.inherited == nil {
		return d.opts.FS.Open(f.path())
	}
	h, err := d.opts.FS.Create(f.path())
	if err != nil || f.inherited == nil {
		return h, err
	}
	if err := vfs.Copy(h, f.inherited); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	f.inherited = nil
	return h, nil
}

func (d *disk) release(f *File) {
	var surplus vfs.File
	d.mu.Lock()
	f.users--
	doomed := f.doomed && f.users == 0
	if f.users == 0 && d.opts.Fuse.Err() != nil {
		surplus = d.takeHandle(f)
	}
	for e := d.open.Back(); surplus == nil && e != nil && d.open.Len() > d.opts.OpenFiles; e = e.Prev() {
		if idle := e.Value.(*File); idle.users == 0 {
			surplus = d.takeHandle(idle)
		}
	}
	d.mu.Unlock()
	if surplus != nil {
		// Some file systems report a lost write only here.
		_ = d.opts.Fuse.Blow(surplus.Close())
	}
	if doomed {
		_ = d.remove(f) // what stays behind is removed at the next start
	}
}

// takeHandle returns the file's descriptor, if any, for closing. It needs d.mu.
func (d *disk) takeHandle(f *File) vfs.File {
	h := f.handle
	if h != nil {
		d.open.Remove(f.element)
		f.handle, f.element = nil, nil
	}
	return h
}

// tryReadAt is for bytes that the disk need not have, so that their absence is no damage.
func (f *File) tryReadAt(p []byte, off int64) error {
	if list := f.stranded.Load(); list != nil {
		return f.readStranded(*list, p, off)
	}
	return f.space.store.disk.use(f, false, func(h vfs.File) error {
		_, err := h.ReadAt(p, off)
		return err
	})
}

func isAbsence(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, fs.ErrNotExist) }

func (f *File) readAt(p []byte, off int64) error {
	return f.judgeRead(f.tryReadAt(p, off), off+int64(len(p)))
}

// judgeRead takes the outcome of a read of bytes that the disk must have.
func (f *File) judgeRead(err error, end int64) error {
	if isAbsence(err) {
		return f.space.damaged(`file "%s" is missing or shorter than %d bytes`, f.path(), end)
	}
	return err
}

// writeAt does nothing once the file is dropped. A direct write is left for its
// commit to sync, and any other for the next checkpoint.
func (f *File) writeAt(p []byte, off int64, direct bool) error {
	f.preserve(off, len(p))
	d := &f.space.store.disk
	err := d.use(f, true, func(h vfs.File) error {
		if _, err := h.WriteAt(p, off); err != nil || f.space.temp {
			return err
		}
		if f.listed.Load() == 0 {
			f.listed.CompareAndSwap(0, d.dir.changes.Add(1))
		}
		f.data.changes.Add(1)
		if direct {
			h.StartWriteback(off, int64(len(p)))
		} else {
			d.markDirty(f)
		}
		return nil
	})
	if errors.Is(err, errDropped) {
		return nil
	}
	return err
}

// writeFresh is writeAt for bytes that have no room set aside.
func (f *File) writeFresh(need wal.Need, p []byte, off int64, direct bool) error {
	s := f.space.store
	if need == wal.Finishing {
		return s.reserve.spend(len(p), func() error { return f.writeAt(p, off, direct) })
	}
	if err := s.reserve.admit(need); err != nil {
		return err
	}
	err := f.writeAt(p, off, direct)
	s.opts.noteFull(err)
	return err
}

// discard frees the room of a range that nothing refers to, where the system can.
func (f *File) discard(off, n int64) {
	f.preserve(off, int(n))
	_ = f.space.store.disk.use(f, false, func(h vfs.File) error {
		h.Discard(off, n)
		return nil
	})
}

func (f *File) startWriteback(off, n int64) {
	// It is only a hint, and the sync will report what is wrong.
	_ = f.space.store.disk.use(f, false, func(h vfs.File) error {
		h.StartWriteback(off, n)
		return nil
	})
}

func (d *disk) markDirty(files ...*File) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dirty == nil {
		d.dirty = map[*File]struct{}{}
	}
	for _, f := range files {
		d.dirty[f] = struct{}{}
	}
}

// syncDirty makes durable every write so far that was not direct.
func (d *disk) syncDirty() error {
	d.mu.Lock()
	dirty := d.dirty
	d.dirty = nil
	d.mu.Unlock()
	files := slices.SortedFunc(maps.Keys(dirty), compareFiles)
	err := d.sync(files)
	if err != nil {
		d.markDirty(files...)
	}
	return err
}

// sync makes files and their names durable. Syncs that run at once share the
// file system's journal commit and the device's cache flush.
func (d *disk) sync(files []*File) error {
	var listed uint64
	for _, f := range files {
		listed = max(listed, f.listed.Load())
	}
	workers := min(len(files)+1, maxParallelSyncs)
	if d.opts.Serial {
		workers = 1
	}
	var next atomic.Int64
	return work.Parallel(context.Background(), workers, func(context.Context, int) (err error) {
		for i := int(next.Add(1)) - 1; i <= len(files) && err == nil; i = int(next.Add(1)) - 1 {
			if i < len(files) {
				err = d.syncFile(files[i])
			} else {
				err = d.dir.ensure(listed, d.opts.Fuse, func() error { return d.opts.FS.SyncDir(d.opts.Dir) })
			}
		}
		return err
	})
}

func (d *disk) syncFile(f *File) error {
	err := d.use(f, false, func(h vfs.File) error { return f.data.ensure(f.data.changes.Load(), d.opts.Fuse, h.Sync) })
	if errors.Is(err, errDropped) {
		return nil
	}
	return err
}

// remove deletes a file that is gone, or leaves that to its last user.
func (d *disk) remove(f *File) error {
	d.mu.Lock()
	delete(d.dirty, f)
	if f.doomed = f.users > 0; f.doomed {
		d.mu.Unlock()
		return nil
	}
	h := d.takeHandle(f)
	stopped := d.opts.Fuse.Err()
	if stopped == nil {
		d.deleting.Add(1)
		defer d.deleting.Done()
	}
	d.mu.Unlock()
	if h != nil {
		h.Close()
	}
	if stopped != nil {
		return stopped
	}
	if err := d.unlink(f); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (d *disk) unlink(f *File) error {
	if d.opts.Serial || d.opts.Scarce != nil && d.opts.Scarce() || f.size.Load() < slowDeleteBytes {
		return d.opts.FS.Remove(f.path())
	}
	trash := filepath.Join(d.opts.TempDir, "dropped."+strconv.FormatUint(d.trash.Add(1), 10))
	if err := d.opts.FS.Rename(f.path(), trash); err != nil {
		return d.opts.FS.Remove(f.path())
	}
	d.deleting.Go(work.Contained(func() {
		// What stays behind is removed at the next start.
		_ = work.Protect(func() error { return d.opts.FS.Remove(trash) })
	}))
	return nil
}

// close closes the idle descriptors. The fuse is blown, so any other is closed
// by its last user.
func (d *disk) close() (err error) {
	var handles []vfs.File
	d.mu.Lock()
	for e := d.open.Front(); e != nil; {
		f := e.Value.(*File)
		if e = e.Next(); f.users == 0 {
			handles = append(handles, d.takeHandle(f))
		}
	}
	d.mu.Unlock()
	for _, h := range handles {
		err = errors.Join(err, h.Close())
	}
	d.deleting.Wait()
	return err
}
