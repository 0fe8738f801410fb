package page

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/barge/barge/internal/storage/vfs"
)

// strand is logged blocks for which redo has found no room. They stay in memory until a
// checkpoint can write them, so that a database opens on a full disk. That is rare: they
// had their room before the crash, and the reserve is spent first.
type strand struct {
	off  int64
	data []byte
}

// restoreBlocks is for redo.
func (f *File) restoreBlocks(data []byte, off int64) error {
	s := f.space.store
	err := s.reserve.spend(len(data), func() error { return f.writeAt(data, off, false) })
	if !vfs.IsFull(err) {
		return err
	}
	if f.stranded.Load() == nil {
		f.stranded.Store(new([]strand))
		s.stranded = append(s.stranded, f)
	}
	list := f.stranded.Load()
	*list = append(*list, strand{off, slices.Clone(data)})
	return nil
}

// readStranded reads a file that has strands. What neither has is zeros, which pass for no block.
func (f *File) readStranded(list []strand, p []byte, off int64) error {
	clear(p)
	err := f.space.store.disk.use(f, false, func(h vfs.File) error {
		_, err := h.ReadAt(p, off)
		return err
	})
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, s := range list {
		if s.off < off+int64(len(p)) && off < s.off+int64(len(s.data)) {
			copy(p[max(s.off-off, 0):], s.data[max(off-s.off, 0):])
		}
	}
	return nil
}

// writeStranded leaves the file with none, or fails.
func (f *File) writeStranded() error {
	list := f.stranded.Load()
	if list == nil {
		return nil
	}
	for _, s := range *list {
		if err := f.space.store.reserve.spend(len(s.data), func() error { return f.writeAt(s.data, s.off, false) }); err != nil {
			return err
		}
	}
	f.stranded.Store(nil)
	return nil
}

// writeStranded is for a checkpoint.
func (s *Store) writeStranded() error {
	for ; len(s.stranded) > 0; s.stranded = s.stranded[1:] {
		if err := s.stranded[0].writeStranded(); err != nil {
			return err
		}
	}
	return nil
}
