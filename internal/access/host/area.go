package host

import (
	"github.com/barge/barge/internal/sealed"
	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// area is a tableam.Storage, but for large values.
type area struct {
	sealed.Mark
	store      *Store
	generation *Generation
	number     int
}

// begin notes that a write is about to use the generation. It returns nil for
// upkeep.
func (a *area) begin(w tableam.Write) (*page.Write, error) {
	switch w := w.(type) {
	case nil:
		return nil, a.store.relieve(nil)
	case *Write:
		if err := a.store.relieve(w.txn.Statement); err != nil {
			return nil, err
		}
		return &w.pages, w.touch(a.generation)
	default:
		return nil, pgerr.Internal("write of type %T does not come from Barge", w)
	}
}

func (a *area) Pages(file int) tableam.PageFile {
	if file < 0 || file >= tableam.MaxPageFiles {
		return noPageFile{err: pgerr.Internal("there is no page file %d", file)}
	}
	slot := &a.generation.pageFiles[a.number][file]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, &pageFile{File: a.generation.space.File(a.number*page.AreaParts + file), area: a})
	}
	return slot.Load()
}

func (a *area) Blocks() tableam.BlockFile { return blockFile{area: a} }

func (a *area) Change(w tableam.Write, edit func(tableam.Editor) error) error {
	pw, err := a.begin(w)
	if err != nil {
		return err
	}
	return a.generation.space.Change(pw, a.number*page.AreaParts, edit)
}

// Large returns nil: large values have none of their own.
func (*area) Large() tableam.LargeValues { return nil }

func (a *area) Status(id tableam.WriteID) tableam.Status { return a.store.Status(id) }

type pageFile struct {
	sealed.Mark
	*page.File
	area *area
}

func (f *pageFile) Append(w tableam.Write, pages []tableam.Page) (tableam.PageNo, error) {
	pw, err := f.area.begin(w)
	if err != nil {
		return 0, err
	}
	return f.File.Append(pw, pages)
}

// noPageFile stands for a page file with a number out of range.
type noPageFile struct {
	sealed.Mark
	err error
}

func (noPageFile) Count() tableam.PageNo                                  { return 0 }
func (f noPageFile) View(tableam.PageNo, func(*tableam.Page) error) error { return f.err }
func (f noPageFile) Read(tableam.PageNo, []tableam.Page) error            { return f.err }
func (f noPageFile) Extend(int) (tableam.PageNo, error)                   { return 0, f.err }
func (f noPageFile) Truncate(_, _ tableam.PageNo) (bool, error)           { return false, f.err }
func (f noPageFile) Append(tableam.Write, []tableam.Page) (tableam.PageNo, error) {
	return 0, f.err
}

type blockFile struct {
	sealed.Mark
	area *area
}

func (a *area) blocks() *page.Blocks { return a.generation.space.Blocks(a.number) }

func (f blockFile) Append(w tableam.Write, blocks [][]byte) ([]tableam.BlockRef, error) {
	pw, err := f.area.begin(w)
	if err != nil {
		return nil, err
	}
	return f.area.blocks().Append(pw, blocks)
}

func (f blockFile) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	return f.area.blocks().Read(ref, buf)
}

func (f blockFile) View(ref tableam.BlockRef, from, to uint32, read func([]byte) error) error {
	return f.area.blocks().View(ref, from, to, read)
}

func (f blockFile) Sparse(ref tableam.BlockRef) bool { return f.area.blocks().Sparse(ref) }

func (f blockFile) Retain(live func(keep func(tableam.BlockRef)) error) error {
	blocks, s := f.area.blocks(), f.area.store
	release, err := blocks.Retain(live)
	if release == nil {
		return err
	}
	s.txns.AfterSnapshots(func() {
		release()
		// What stays behind is removed at the next start.
		if err := work.Protect(blocks.Reclaim); err != nil && s.Err() == nil {
			s.opts.Logger.Warn("could not delete a file of a table", "error", err)
		}
	})
	return nil
}
