package host

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/access/toast"
	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A generation has two areas, one for its method and one for its large values.
// Each is the page files and then a block file.
const (
	blockPart = tableam.MaxPageFiles
	areaParts = page.Parts / 2
)

// Generation is the storage of one table, and implements tableam.Storage.
type Generation struct {
	area
	openLarge sync.Once
	large     tableam.LargeValues
}

// Generation returns the generation with a number, which is empty if it was never
// written. A temporary one is never logged or synced, and is gone after a
// restart. Every call for a number gives the same object, until it is dropped. A
// number from NextID must not be written again after that.
func (s *Store) Generation(id uint64, temp bool) *Generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.generations[id]
	if g == nil {
		g = &Generation{area: area{store: s, space: s.pages.Space(id, temp)}}
		s.generations[id] = g
	}
	return g
}

// RemoveOrphans drops the durable generations that keep does not claim: those
// whose creation did not commit, or whose deletion a crash has interrupted.
func (s *Store) RemoveOrphans(keep func(id uint64) bool) error {
	for _, sp := range s.pages.Spaces() {
		if !sp.Temporary() && !keep(sp.ID()) {
			if err := s.Generation(sp.ID(), false).Drop(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Large implements tableam.Storage.
func (g *Generation) Large() tableam.LargeValues {
	g.openLarge.Do(func() { g.large = toast.Open(&area{g.store, g.space, areaParts}) })
	return g.large
}

// Size returns the bytes of the method's files and of the large values, whether
// or not they have reached the disk.
func (g *Generation) Size() (main, large int64) {
	for part := range areaParts {
		main += g.space.Size(part)
		large += g.space.Size(areaParts + part)
	}
	return main, large
}

// Drop deletes the generation. Nobody may be using it, and either the commit that
// dropped its table is durable or the write that made it has aborted.
func (g *Generation) Drop() error {
	s, id := g.store, g.space.ID()
	err := g.space.Drop()
	s.mu.Lock()
	if s.generations[id] == g {
		delete(s.generations, id)
	}
	s.mu.Unlock()
	if err != nil || id >= FirstID || g.space.Temporary() {
		return err
	}
	// A fixed number may be used again, and redo of this drop would then delete
	// the direct writes of its successor.
	return s.Checkpoint(context.Background())
}

// area is a tableam.Storage, but for large values.
type area struct {
	store     *Store
	space     *page.Space
	firstPart int
}

func (a *area) Pages(file int) tableam.PageFile {
	if file < 0 || file >= tableam.MaxPageFiles {
		return noPageFile{pgerr.Internal("there is no page file %d", file)}
	}
	return pageFile{a.space.File(a.firstPart + file)}
}

func (a *area) Blocks() tableam.BlockFile { return blockFile{a.space.File(a.firstPart + blockPart)} }

func (a *area) Change(w tableam.Write, edit func(tableam.Editor) error) error {
	pw, err := pageWrite(w)
	if err != nil {
		return err
	}
	return a.space.Change(pw, a.firstPart, edit)
}

// Large returns nil: large values have none of their own.
func (*area) Large() tableam.LargeValues { return nil }

func (a *area) Status(id tableam.WriteID) tableam.Status { return a.store.Status(id) }
func (a *area) SeenByAll(id tableam.WriteID) bool        { return a.store.SeenByAll(id) }

type pageFile struct{ *page.File }

func (f pageFile) Append(w tableam.Write, pages []tableam.Page) (tableam.PageNo, error) {
	pw, err := pageWrite(w)
	if err != nil {
		return 0, err
	}
	return f.File.Append(pw, pages)
}

// noPageFile stands for a page file with a number out of range.
type noPageFile struct{ err error }

func (noPageFile) Count() tableam.PageNo                                  { return 0 }
func (f noPageFile) View(tableam.PageNo, func(*tableam.Page) error) error { return f.err }
func (f noPageFile) Read(tableam.PageNo, []tableam.Page) error            { return f.err }
func (f noPageFile) Extend(int) (tableam.PageNo, error)                   { return 0, f.err }
func (f noPageFile) Append(tableam.Write, []tableam.Page) (tableam.PageNo, error) {
	return 0, f.err
}

type blockFile struct{ file *page.File }

func (f blockFile) Append(w tableam.Write, blocks [][]byte) ([]tableam.BlockRef, error) {
	pw, err := pageWrite(w)
	if err != nil {
		return nil, err
	}
	return f.file.AppendBlocks(pw, blocks)
}

func (f blockFile) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	return f.file.ReadBlock(ref, buf)
}
