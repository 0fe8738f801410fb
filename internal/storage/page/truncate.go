package page

import (
	"errors"
	"io/fs"
	"math"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

// errTruncated tells a reader that the page it wanted has gone.
var errTruncated = errors.New("page was truncated away")

// Truncate implements tableam.PageFile.
func (f *File) Truncate(have, n tableam.PageNo) (bool, error) {
	if err := f.space.usable(); err != nil {
		return false, err
	}
	f.shape.Lock()
	defer f.shape.Unlock()
	f.mu.Lock()
	refused := f.Count() != have || n > have || f.filling.End() > uint64(n)
	f.mu.Unlock()
	if refused || n == have {
		return !refused, nil
	}
	room, err := f.space.secure(wal.Finishing, wal.ShortRecord)
	if err != nil {
		return false, err
	}
	defer room.Release()
	f.cut(n)
	if !f.space.temp {
		// Until the record is durable, recovery expects the old pages: they may be
		// neither cut off nor overwritten by a direct write.
		log := f.space.store.opts.Log
		if err := room.AppendUints(wal.KindTruncate, f.space.id, uint64(f.part), uint64(n)); err != nil {
			return false, err
		}
		if err := log.Sync(log.End()); err != nil {
			return false, err
		}
	}
	return true, f.shrink()
}

// cut forgets the pages from n on.
func (f *File) cut(n tableam.PageNo) {
	f.mu.Lock()
	f.reach.Store(max(f.reach.Load(), uint32(f.Count())))
	f.size.Store(min(f.size.Load(), uint64(offset(n))))
	f.cuts = append(f.cuts, uint64(n))
	f.blank.Remove(uint64(n), math.MaxUint64)
	f.unsynced.Remove(uint64(n), math.MaxUint64)
	f.mu.Unlock()
	// A checkpoint that misses the dirty pages must not miss the new size.
	f.space.noteChange()
	f.space.store.cache.forget(f, n)
}

// shrink gives back what the disk holds beyond the file's size.
func (f *File) shrink() error {
	if f.postpone() {
		return nil
	}
	d := &f.space.store.disk
	err := d.use(f, false, func(h vfs.File) error {
		size := int64(f.size.Load())
		if onDisk, err := h.Size(); err != nil || onDisk <= size {
			return err
		}
		if err := h.Truncate(size); err != nil || f.space.temp {
			return err
		}
		// Recovery repeats it only until the next checkpoint.
		f.data.changes.Add(1)
		d.markDirty(f)
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDropped) {
		return nil
	}
	return err
}
