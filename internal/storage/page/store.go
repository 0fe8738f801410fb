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
// anyone, at any time after its redo point. Room in the log is secured before any
// such change, so that a full disk refuses it whole.
//
// Redo passes over the changes to pages that a later record truncates away, as
// direct writes may have taken their place.
//
// # Lock order
//
// Page latches by file and page; Store.gate or File.shape; reserve.mu or the log. Store.mu,
// cache.mu, Blocks.mu and File.mu come after those and are not held during I/O;
// File.mu is last. Eviction runs under other pages' latches, so it never waits for
// one.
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
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Options configures a Store.
type Options struct {
	FS vfs.FS
	// Dir holds durable files. TempDir holds the rest, and is emptied by the
	// caller before each use.
	Dir, TempDir string
	// ManifestDir holds the state of the files that is too old for a checkpoint.
	ManifestDir string
	// ReservePath names the file that keeps room for cached pages, if there is a log.
	ReservePath string
	// Full, if set, is told when the disk is too full for something. It must not block.
	Full func()
	// Scarce, if set, reports whether the disk has been full lately.
	Scarce func() bool
	// Log is nil if every space is temporary.
	Log    *wal.Log
	Fuse   *vfs.Fuse
	Budget *mem.Budget
	// CacheBytes is exceeded only while every cached page is in use or cannot be written. Cached blocks
	// may take half as much again, and the checksums of their slices an eighth.
	CacheBytes int64
	// DirectBytes is how much a write appends before it bypasses the log.
	DirectBytes int64
	// PieceBytes is the size from which a piece of a block file is full.
	PieceBytes int64
	// Status gives the state of a write. It is called under Blocks.mu.
	Status func(tableam.WriteID) tableam.Status
	// Blame, if set, says whose files are damaged. It is called under page latches.
	Blame func(generation uint64, fault *pgerr.Error) error
	// OpenFiles bounds the descriptors that are kept while not in use.
	OpenFiles int
	// Base has what some spaces start with. It is for a store without a log, which
	// never changes it.
	Base map[uint64]*Image
	// Serial runs syncs and deletions on the caller's goroutine, in a fixed order.
	Serial bool
	// OmitPageImages leaves pages open to tearing after a checkpoint. It exists to prove
	// that the crash test notices.
	OmitPageImages bool
}

// Store is the files of one database. It is safe for concurrent use.
type Store struct {
	opts                 Options
	cache                cache
	disk                 disk
	blockCache, sumCache blockCache
	reserve              *reserve     // nil without a log or a path
	freeing              atomic.Int32 // the number of calls of Freeing that are not done
	// manifest is that of the last checkpoint.
	manifest manifest
	// stranded has the files with strands. It is for redo, and then for checkpoints.
	stranded []*File
	// truncations has those that redo has yet to reach.
	truncations map[fileID][]truncation

	// backup is the one that is running, if any.
	backup atomic.Pointer[Backup]

	// gate makes the choice between a whole page and a difference, and the
	// logging of it, atomic with respect to a move of the redo point.
	gate sync.RWMutex
	redo wal.LSN

	mu     sync.Mutex
	spaces map[uint64]*Space
	recent map[uint64]struct{} // the spaces for which the manifest is out of date
}

// NewStore returns a store with no spaces. It does no I/O.
func NewStore(o Options) *Store {
	s := &Store{opts: o, spaces: map[uint64]*Space{}, recent: map[uint64]struct{}{}}
	s.blockCache.budget, s.blockCache.limit = o.Budget, o.CacheBytes/2
	s.sumCache.budget, s.sumCache.limit, s.sumCache.mask = o.Budget, o.CacheBytes/8, -1
	if o.Log != nil && o.ReservePath != "" {
		s.reserve = &reserve{opts: &s.opts}
	}
	s.cache.init(&s.opts)
	s.disk.opts = &s.opts
	return s
}

// Close waits for pages in use, and gives back all memory and descriptors
// without writing anything. The fuse must have been blown.
func (s *Store) Close() error {
	s.blockCache.close()
	s.sumCache.close()
	return errors.Join(s.cache.close(), s.disk.close(), s.reserve.close())
}

// A space has two areas, each of page files and then a block file.
const (
	Areas     = 2
	AreaParts = tableam.MaxPageFiles + 1
	Parts     = Areas * AreaParts
	blockPart = tableam.MaxPageFiles
)

// Space is the files of one generation.
type Space struct {
	store    *Store
	id       uint64
	temp     bool
	dropped  atomic.Bool
	noted    atomic.Bool // in Store.recent
	files    [Parts]atomic.Pointer[File]
	blocks   [Areas]atomic.Pointer[Blocks]
	shedding shedding
}

// Space returns the space with an id. One that was unknown is empty, unless
// Options.Base has it. A temporary one is never logged or synced.
func (s *Store) Space(id uint64, temp bool) *Space {
	s.mu.Lock()
	defer s.mu.Unlock()
	sp := s.spaces[id]
	if sp == nil {
		sp = &Space{store: s, id: id, temp: temp || s.opts.Log == nil}
		if image := s.opts.Base[id]; image != nil {
			sp.adopt(image)
		}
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

// File returns one of the space's page files.
func (sp *Space) File(part int) *File {
	slot := &sp.files[part]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, &File{space: sp, part: part})
	}
	return slot.Load()
}

// Blocks returns the block file of an area.
func (sp *Space) Blocks(area int) *Blocks {
	slot := &sp.blocks[area]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, &Blocks{space: sp, part: area*AreaParts + blockPart})
	}
	return slot.Load()
}

// Size returns the bytes in an area, whether or not they have reached the disk.
func (sp *Space) Size(area int) (total int64) {
	if sp.dropped.Load() {
		return 0
	}
	for i := range tableam.MaxPageFiles {
		if f := sp.files[area*AreaParts+i].Load(); f != nil {
			total += int64(f.size.Load())
		}
	}
	if b := sp.blocks[area].Load(); b != nil {
		total += b.Size()
	}
	return total
}

// durableFiles yields the files that recovery must know of.
func (sp *Space) durableFiles(yield func(*File) bool) {
	if !sp.temp {
		sp.liveFiles(yield)
	}
}

// liveFiles yields the files that hold anything.
func (sp *Space) liveFiles(yield func(*File) bool) {
	for part := range sp.files {
		if f := sp.files[part].Load(); f != nil && f.size.Load() > 0 && !yield(f) {
			return
		}
	}
	for area := range sp.blocks {
		if b := sp.blocks[area].Load(); b != nil {
			for _, p := range b.all() {
				if p.size.Load() > 0 && !p.retired.Load() && !yield(&p.File) {
					return
				}
			}
		}
	}
}

// usable returns an error once the database has stopped or the space is gone.
func (sp *Space) usable() error {
	if err := sp.store.opts.Fuse.Err(); err != nil {
		return err
	}
	if sp.dropped.Load() {
		return pgerr.Internal("generation %d was used after it was dropped", sp.id)
	}
	return nil
}

// secure returns room in the log, unless the space is not logged.
func (sp *Space) secure(need wal.Need, bytes int) (wal.Room, error) {
	if sp.temp {
		return wal.Room{}, nil
	}
	return sp.store.opts.Log.Secure(need, bytes)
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
		if err := sp.store.opts.Log.AppendUints(wal.Finishing, wal.KindDrop, sp.id); err != nil {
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
		if f := sp.files[part].Load(); f != nil && (f.size.Load() > 0 || f.reach.Load() > 0) {
			written = true
			s.cache.forget(f, 0)
			err = errors.Join(err, s.remove(f))
		}
	}
	for area := range sp.blocks {
		if b := sp.blocks[area].Load(); b != nil && len(b.all()) > 0 {
			written = true
			err = errors.Join(err, b.delete(func(*piece) bool { return true }))
		}
	}
	if written {
		sp.noted.Store(false) // a checkpoint can no longer find the space to reset it
		sp.noteChange()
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
