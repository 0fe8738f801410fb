package page

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Lineage returns the part of a space's id that checksums cover. A copy has the same, so
// its blocks are valid as they are. They could not be sealed anew, since only the access
// method knows where each begins.
func Lineage(id uint64) uint64 { return id & math.MaxUint32 }

// Image is what a space held at one time, in memory. It never changes, and any number of
// spaces share its bytes for as long as they do not overwrite them.
type Image struct{ files []fileImage }

type fileImage struct {
	part  int
	size  uint64
	blank interval.Set
	data  vfs.File // nil if the file was never written
}

// Image captures a space that nobody is changing. If its files are in memory, that costs
// only the writing out of its dirty pages.
func (sp *Space) Image() (*Image, error) {
	image := new(Image)
	for f := range sp.liveFiles {
		if err := f.writeOutAll(); err != nil {
			return nil, err
		}
		data := vfs.NewMemFile()
		err := sp.store.disk.use(f, false, func(h vfs.File) error { return vfs.Copy(data, h) })
		if errors.Is(err, fs.ErrNotExist) {
			data = nil
		} else if err != nil {
			return nil, err
		}
		f.mu.Lock()
		image.files = append(image.files, fileImage{f.part, f.size.Load(), slices.Clone(f.blank), data})
		f.mu.Unlock()
	}
	return image, nil
}

func (f *File) writeOutAll() error {
	if err := f.writeStranded(); err != nil {
		return err
	}
	var dirty []tableam.PageNo
	f.mu.Lock()
	for no, fr := range f.frames {
		if fr.dirty() {
			dirty = append(dirty, no)
		}
	}
	f.mu.Unlock()
	// The last page first sizes a file in memory once, and not by doubling.
	slices.Sort(dirty)
	for _, no := range slices.Backward(dirty) {
		if err := (pageID{f, no}).writeOut(); err != nil {
			return err
		}
	}
	return nil
}

// adopt fills a temporary space that nobody else can reach yet.
func (sp *Space) adopt(image *Image) {
	for _, from := range image.files {
		f := sp.newFile(from.part)
		f.size.Store(from.size)
		f.blank, f.inherited = slices.Clone(from.blank), from.data
	}
}

// newFile returns an empty file for a copy. If that is a piece, later writes begin another
// rather than append to it, so its bytes stay shared.
func (sp *Space) newFile(part int) *File {
	if part%AreaParts != blockPart {
		return sp.File(part)
	}
	b := sp.Blocks(part % Parts / AreaParts)
	b.mu.Lock()
	defer b.mu.Unlock()
	return &b.piece(part / Parts).File
}

// CopyFrom fills a new space with what another of its Lineage holds. Nobody may be
// changing either. The copy is durable once the write has committed.
func (sp *Space) CopyFrom(ctx context.Context, w *Write, source *Space) error {
	if Lineage(sp.id) != Lineage(source.id) {
		return pgerr.Internal("generation %d cannot be a copy of %d", sp.id, source.id)
	}
	if sp.temp {
		image, err := source.Image()
		if err == nil {
			sp.adopt(image)
		}
		return err
	}
	for from := range source.liveFiles {
		to := sp.newFile(from.part)
		copyFile := to.copyPages
		if from.part%AreaParts == blockPart {
			copyFile = to.copyPiece
		}
		if err := copyFile(ctx, w, from); err != nil {
			return err
		}
	}
	return nil
}

// copyPages goes by the cache, which may be ahead of the disk, and checks what it reads.
func (f *File) copyPages(ctx context.Context, w *Write, from *File) error {
	buffer := make([]tableam.Page, min(from.Count(), directPages))
	for no := tableam.PageNo(0); no < from.Count(); no = f.Count() {
		if err := work.Err(ctx); err != nil {
			return err
		}
		pages := buffer[:min(from.Count()-no, directPages)]
		if err := from.Read(no, pages); err != nil {
			return err
		}
		if _, err := f.Append(w, pages); err != nil {
			return err
		}
	}
	return nil
}

// copyPiece keeps every block at its offset. A piece may end in room that a failed write
// had reserved, so what the disk lacks is copied as zeros, which pass for no block.
func (f *File) copyPiece(ctx context.Context, w *Write, from *File) error {
	if err := from.writeStranded(); err != nil {
		return err
	}
	size := int64(from.size.Load())
	out := blockWriters.Get().(*blockWriter)
	defer out.release()
	out.file, out.off, out.direct = f, 0, w.goesDirect(f.space, int(min(size, math.MaxInt32)))
	out.need = w.Need
	f.size.Store(uint64(size))
	f.space.noteChange()
	buffer := make([]byte, min(size, blockChunk))
	for out.off < size && out.err == nil {
		if err := work.Err(ctx); err != nil {
			return err
		}
		chunk, n := buffer[:min(size-out.off, blockChunk)], 0
		err := f.space.store.disk.use(from, false, func(h vfs.File) (err error) {
			n, err = h.ReadAt(chunk, out.off)
			return err
		})
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		clear(chunk[n:])
		out.write(chunk)
		out.flush()
	}
	if out.err == nil && out.direct {
		w.wroteDirectly(f, 0, 0)
	}
	return out.err
}
