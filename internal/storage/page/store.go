// Package page owns the files of generations: checksummed pages and their
// cache, append-only blocks, the log records that protect both, and their redo.
//
// # What the disk holds
//
// The length of a file on disk means nothing. Checkpoints and the log give each
// file its size, and each page file a set of blank pages, which read as zeros
// whatever the disk holds there. Every other page must pass its checksum, so a
// lost, zeroed or shortened file is reported rather than taken for an empty one.
//
// A new page is blank. It stops being so in one of two ways:
//
//   - It is changed in the cache. The first change after a redo point logs the
//     whole page, so redo never reads what a crash may have torn, and the page is
//     written out only after the log is synced up to its last change.
//   - It is written directly, and later synced by its transaction's commit, which
//     then logs the fact. Between the two it can be read, but is still blank to
//     a checkpoint.
//
// So a torn direct write needs no repair: its pages are blank, or some later
// change has logged them whole.
//
// Sizes and blank sets change in memory before the change is logged, and their
// redo is idempotent. A checkpoint can therefore capture them without stopping
// anyone, at any time after its redo point.
//
// # Lock order
//
// Page latches by file and page; Store.gate; the log. Store.mu, cache.mu and
// File.mu come after latches and are not held during I/O; Store.mu comes before
// File.mu. Eviction runs under other pages' latches, so it never waits for one.
package page

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
)

// Options configures a Store.
type Options struct {
	FS vfs.FS
	// Dir holds durable files. TempDir holds the rest, and is emptied by the
	// caller before each use.
	Dir, TempDir string
	// Log is nil if every space is temporary.
	Log    *wal.Log
	Fuse   *vfs.Fuse
	Budget *mem.Budget
	// CacheBytes is exceeded only while every cached page is in use.
	CacheBytes int64
	// DirectBytes is how much a write appends before it bypasses the log.
	DirectBytes int64
	// OpenFiles bounds the descriptors that are kept while not in use.
	OpenFiles int
	// Serial runs syncs and deletions on the caller's goroutine, in a fixed order.
	Serial bool
}

// Store is the files of one database. It is safe for concurrent use.
type Store struct {
	opts  Options
	cache cache
	disk  disk

	// gate makes the choice between a whole page and a difference, and the
	// logging of it, atomic with respect to a move of the redo point.
	gate sync.RWMutex
	redo wal.LSN

	mu     sync.Mutex
	spaces map[uint64]*Space
}

// NewStore returns a store with no spaces. It does no I/O.
func NewStore(o Options) *Store {
	s := &Store{opts: o, spaces: map[uint64]*Space{}}
	s.cache.init(&s.opts)
	s.disk.opts = &s.opts
	return s
}

// Close waits for pages in use, and gives back all memory and descriptors
// without writing anything. The fuse must have been blown.
func (s *Store) Close() error { return errors.Join(s.cache.close(), s.disk.close()) }

// Parts is the number of files in a space.
const Parts = 18

// Space is the files of one generation, each either a page file or a block file.
type Space struct {
	store   *Store
	id      uint64
	temp    bool
	dropped atomic.Bool
	files   [Parts]atomic.Pointer[File]
}

// Space returns the space with an id, which is empty if it was unknown. A
// temporary one is never logged or synced.
func (s *Store) Space(id uint64, temp bool) *Space {
	s.mu.Lock()
	defer s.mu.Unlock()
	sp := s.spaces[id]
	if sp == nil {
		sp = &Space{store: s, id: id, temp: temp || s.opts.Log == nil}
		s.spaces[id] = sp
	}
	return sp
}

// Spaces returns every space, in order of id.
func (s *Store) Spaces() []*Space {
	s.mu.Lock()
	all := slices.Collect(maps.Values(s.spaces))
	s.mu.Unlock()
	slices.SortFunc(all, func(a, b *Space) int { return cmp.Compare(a.id, b.id) })
	return all
}

// ID returns the number of the generation.
func (sp *Space) ID() uint64 { return sp.id }

// Temporary reports whether the space is gone after a restart.
func (sp *Space) Temporary() bool { return sp.temp }

// File returns one of the space's files.
func (sp *Space) File(part int) *File {
	slot := &sp.files[part]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, &File{space: sp, part: part})
	}
	return slot.Load()
}

// Size returns the bytes in a file, whether or not they have reached the disk.
func (sp *Space) Size(part int) int64 {
	if f := sp.files[part].Load(); f != nil && !sp.dropped.Load() {
		return int64(f.size.Load())
	}
	return 0
}

// Drop deletes a space that nobody uses, and that no committed state refers to.
// The record need not be durable: if it is lost, the space is an orphan whose
// files recovery never reads.
func (sp *Space) Drop() error {
	if err := sp.store.opts.Fuse.Err(); err != nil {
		return err
	}
	written, err := sp.discard()
	if written && !sp.temp {
		if _, err := sp.store.opts.Log.Append(dropRecord(sp)); err != nil {
			return err
		}
	}
	return err
}

func (sp *Space) discard() (written bool, err error) {
	if sp.dropped.Swap(true) {
		return false, nil
	}
	s := sp.store
	s.mu.Lock()
	delete(s.spaces, sp.id)
	s.mu.Unlock()
	for part := range sp.files {
		if f := sp.files[part].Load(); f != nil && f.size.Load() > 0 {
			written = true
			s.cache.forget(f)
			err = errors.Join(err, s.disk.remove(f))
		}
	}
	return written, err
}

func (f *File) name() string {
	return strconv.FormatUint(f.space.id, 10) + "." + strconv.Itoa(f.part)
}

func (f *File) path() string {
	if f.space.temp {
		return filepath.Join(f.space.store.opts.TempDir, f.name())
	}
	return filepath.Join(f.space.store.opts.Dir, f.name())
}

func compareFiles(a, b *File) int {
	return cmp.Or(cmp.Compare(a.space.id, b.space.id), cmp.Compare(a.part, b.part))
}
