package page

import (
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Backup keeps the files readable as a crash at one position of the log would leave
// them, while the store goes on. With the last checkpoint and the log up to that
// position, they are a database.
//
// Until a part of a file has been copied,
//
//   - a page is saved in a temporary file before it is first overwritten, and
//   - the file is neither deleted nor shortened on disk.
//
// Blocks are never overwritten. A write that was under way at the start concerns a
// page that the log has whole or that is still blank, and neither is read. If a page
// cannot be saved, the backup fails and the write goes ahead.
//
// Its mutex comes after File.shape, and is held while a page is saved.
type Backup struct {
	store    *Store
	end      wal.LSN
	tempFile func() (vfs.File, error)
	// live has the spaces that had not been dropped at the start.
	live map[uint64]*Space

	mu  sync.Mutex
	err error // why it cannot go on
	// wanted has the files that are yet to be copied, and the pages of each. While it
	// is nil, anything may be.
	wanted map[fileID]*interval.Set
	// saved has offsets in spill, or absent.
	saved     map[savedPage]int64
	spill     vfs.File
	spillSize int64
	// postponed has the files to delete or to shorten once they have been copied.
	postponed map[fileID]*File
}

type savedPage struct {
	file fileID
	no   uint64
}

// absent stands for a page that the disk did not have.
const absent = -1

func (f *File) id() fileID { return fileID{f.space.id, uint64(f.part)} }

// StartBackup fixes the present end of the log as the moment of a backup, which must be
// released. No other backup may be running, nor any checkpoint.
func (s *Store) StartBackup(tempFile func() (vfs.File, error)) *Backup {
	b := &Backup{store: s, tempFile: tempFile, saved: map[savedPage]int64{}, postponed: map[fileID]*File{}}
	// Whoever finds the backup waits here, so what is saved was not written after the end.
	b.mu.Lock()
	defer b.mu.Unlock()
	s.backup.Store(b)
	s.mu.Lock()
	defer s.mu.Unlock()
	b.live, b.end = maps.Clone(s.spaces), s.opts.Log.End()
	return b
}

// End returns the position of the log at which the backup stands.
func (b *Backup) End() wal.LSN { return b.end }

// preserve must come before bytes of a file are overwritten.
func (f *File) preserve(off int64, n int) {
	b := f.space.store.backup.Load()
	if b == nil || f.space.temp || f.isPiece() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	pages := b.wanted[f.id()]
	if b.wanted != nil && pages == nil {
		return
	}
	for no := uint64(off / pageSize); int64(no)*pageSize < off+int64(n) && b.err == nil; no++ {
		if _, saved := b.saved[savedPage{f.id(), no}]; !saved && (pages == nil || pages.Contains(no)) {
			b.err = b.save(f, no)
		}
	}
}

// save needs b.mu.
func (b *Backup) save(f *File, no uint64) error {
	p := scratchPages.Get().(*tableam.Page)
	defer scratchPages.Put(p)
	key := savedPage{f.id(), no}
	err := f.tryReadAt(p[:], offset(tableam.PageNo(no)))
	switch {
	case errors.Is(err, errDropped):
		return nil // it will not be written either
	case isAbsence(err) || pgerr.CodeOf(err) == pgerr.DataCorrupted:
		b.saved[key] = absent
		return nil
	case err == nil && b.spill == nil:
		b.spill, err = b.tempFile()
	}
	if err == nil {
		_, err = b.spill.WriteAt(p[:], b.spillSize)
	}
	if err != nil {
		return pgerr.From(err).WithWhere("saving a page that changed during the backup")
	}
	b.saved[key] = b.spillSize
	b.spillSize += pageSize
	return nil
}

// postpone reports whether a backup still needs what the disk has of a file, and so
// takes over deleting it or shortening it.
func (f *File) postpone() bool {
	b := f.space.store.backup.Load()
	if b == nil || f.space.temp {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.wants(f.id()) {
		return false
	}
	b.postponed[f.id()] = f
	return true
}

// wants needs b.mu.
func (b *Backup) wants(id fileID) bool { return b.wanted == nil || b.wanted[id] != nil }

// remove deletes a file that is gone, as soon as no backup needs it.
func (s *Store) remove(f *File) error {
	if f.postpone() {
		return nil
	}
	return s.disk.remove(f)
}

// letGo calls forget under b.mu, and then does what was postponed for the files that are
// no longer wanted. If that fails, they only take up room.
func (b *Backup) letGo(forget func() []fileID) {
	var due []*File
	b.mu.Lock()
	for _, id := range forget() {
		if f := b.postponed[id]; f != nil && !b.wants(id) {
			due = append(due, f)
			delete(b.postponed, id)
		}
	}
	b.mu.Unlock()
	slices.SortFunc(due, compareFiles)
	for _, f := range due {
		if f.isGone() {
			_ = b.store.disk.remove(f)
			continue
		}
		f.shape.Lock()
		_ = f.shrink()
		f.shape.Unlock()
	}
}

// want replaces b.wanted.
func (b *Backup) want(files map[fileID]*interval.Set) {
	b.letGo(func() []fileID {
		if b.wanted = files; b.err != nil {
			b.wanted = map[fileID]*interval.Set{}
		}
		return slices.Collect(maps.Keys(b.postponed))
	})
}

// Release gives up all that the backup holds. It may come while files are being copied,
// which then fails with cause.
func (b *Backup) Release(cause error) {
	b.mu.Lock()
	spill := b.spill
	b.err, b.spill, b.saved = cause, nil, nil
	b.mu.Unlock()
	b.want(nil)
	b.store.backup.CompareAndSwap(b, nil)
	if spill != nil {
		spill.Close()
	}
}

// restore turns pages that have just been read from the disk into what they were at
// the start, and stops saving them. A write that overlapped the read has saved its page.
func (b *Backup) restore(f *File, first uint64, pages []tableam.Page) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return b.err
	}
	for i := range pages {
		key := savedPage{f.id(), first + uint64(i)}
		switch at, ok := b.saved[key]; {
		case !ok:
			continue
		case at == absent:
			clear(pages[i][:])
		default:
			if _, err := b.spill.ReadAt(pages[i][:], at); errors.Is(err, io.EOF) {
				return pgerr.New(pgerr.IOError, "the temporary file of the backup has been cut short")
			} else if err != nil {
				return err
			}
		}
		delete(b.saved, key)
	}
	if len(pages) > 0 {
		b.wanted[f.id()].Remove(0, first+uint64(len(pages)))
	}
	return b.store.opts.Fuse.Err()
}
