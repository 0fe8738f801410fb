package page

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// StandaloneState returns the state of the last checkpoint in a form that needs no
// manifest. No checkpoint may be running.
func (s *Store) StandaloneState(state []byte) ([]byte, error) {
	d := wal.NewDecoder(state)
	if !d.More() {
		return nil, nil
	}
	filed, err := s.readManifest(manifest{number: d.Uint(), length: d.Uint(), crc: d.Uint()})
	if err != nil {
		return nil, err
	}
	return slices.Concat(wal.AppendUints(nil, 0, 0, 0), filed, d.Rest()), d.Err()
}

// Survey finds what recovery would need of the files, by a redo without contents.
type Survey struct {
	backup *Backup
	// model has the sizes and the blank pages, and no disk.
	model *Store
	// logged has the pages that the log has whole.
	logged map[fileID]*interval.Set
	files  []*File
}

// Survey starts from a result of StandaloneState.
func (b *Backup) Survey(state []byte) (*Survey, error) {
	o := b.store.opts
	o.FS, o.Fuse, o.Serial = vfs.NewMem(), new(vfs.Fuse), true
	v := &Survey{backup: b, model: NewStore(o), logged: map[fileID]*interval.Set{}}
	return v, v.model.Restore(0, state)
}

// Redo is Store.Redo.
func (v *Survey) Redo(kind wal.Kind, d *wal.Decoder, end wal.LSN) error {
	switch kind {
	case wal.KindChange:
		unused := scratchPages.Get().(*tableam.Page)
		defer scratchPages.Put(unused)
		for sp := v.model.Space(d.Uint(), false); d.More(); applyRuns(unused, d) {
			f, no, form := sp.decodeFile(d), d.Uint(), d.Uint()
			if f.growPages(no + 1); form == formWhole {
				v.loggedIn(f).Add(no, no+1)
			}
		}
	case wal.KindBlocks:
		// Redo writes them again.
	case wal.KindTruncate:
		f, pages := v.model.Space(d.Uint(), false).decodeFile(d), d.Uint()
		f.cut(tableam.PageNo(pages))
		v.loggedIn(f).Remove(pages, math.MaxUint64)
	default:
		return v.model.Redo(kind, d, end)
	}
	return d.Err()
}

func (v *Survey) loggedIn(f *File) *interval.Set {
	if v.logged[f.id()] == nil {
		v.logged[f.id()] = new(interval.Set)
	}
	return v.logged[f.id()]
}

// pagesOf returns the pages that recovery cannot do without.
func (v *Survey) pagesOf(f *File) (pages interval.Set) {
	pages.Add(0, uint64(f.Count()))
	pages.RemoveSet(f.blank)
	pages.RemoveSet(*v.loggedIn(f))
	return pages
}

// Finish follows the last record. The backup lets go of all that is not needed.
func (v *Survey) Finish() {
	var pieces []*File
	wanted := map[fileID]*interval.Set{}
	for _, sp := range v.model.Spaces() {
		// One that had been dropped is an orphan, even if the log does not say so yet.
		if v.backup.live[sp.id] == nil {
			continue
		}
		for f := range sp.durableFiles {
			if f.isPiece() {
				pieces, wanted[f.id()] = append(pieces, f), new(interval.Set)
			} else if pages := v.pagesOf(f); len(pages) > 0 {
				v.files, wanted[f.id()] = append(v.files, f), &pages
			}
		}
	}
	// Pages go first, since only they can cost writers anything.
	v.files = append(v.files, pieces...)
	v.backup.want(wanted)
}

// CopyFiles writes each file to what create returns for its name and size. It checks
// pages, but not blocks, since only an access method knows where they begin.
func (v *Survey) CopyFiles(create func(name string, size int64) (io.Writer, error)) error {
	buffer := make([]tableam.Page, directPages)
	for _, f := range v.files {
		copyFile := v.copyPages
		if f.isPiece() {
			copyFile = v.copyPiece
		}
		if err := copyFile(f, buffer, create); err != nil {
			return err
		}
		v.backup.letGo(func() []fileID {
			delete(v.backup.wanted, f.id())
			return []fileID{f.id()}
		})
	}
	return v.backup.restore(nil, 0, nil)
}

func (v *Survey) copyPages(f *File, buffer []tableam.Page, create func(string, int64) (io.Writer, error)) error {
	wanted := v.pagesOf(f)
	w, err := create(f.name(), int64(wanted.End())*pageSize)
	for first := uint64(0); err == nil && first < wanted.End(); first += directPages {
		pages := buffer[:min(wanted.End()-first, directPages)]
		if err := v.readPages(f, wanted, first, pages); err != nil {
			return err
		}
		_, err = w.Write(pageBytes(pages))
	}
	return err
}

// readPages gives zeros for those that are not wanted.
func (v *Survey) readPages(f *File, wanted interval.Set, first uint64, pages []tableam.Page) error {
	if err := v.read(f, pageBytes(pages), offset(tableam.PageNo(first))); err != nil {
		return err
	}
	if err := v.backup.restore(f, first, pages); err != nil {
		return err
	}
	for i := range pages {
		if no := first + uint64(i); !wanted.Contains(no) {
			clear(pages[i][:])
		} else if !f.sealed(tableam.PageNo(no), &pages[i]) {
			return pgerr.Corrupt(`page %d of file "%s" is invalid or missing`, no, f.path())
		}
	}
	return nil
}

func (v *Survey) copyPiece(f *File, buffer []tableam.Page, create func(string, int64) (io.Writer, error)) error {
	size := int64(f.size.Load())
	w, err := create(f.name(), size)
	for off := int64(0); err == nil && off < size; off += directPages * pageSize {
		chunk := pageBytes(buffer)[:min(size-off, directPages*pageSize)]
		if err := v.read(f, chunk, off); err != nil {
			return err
		}
		if err := v.backup.restore(f, 0, nil); err != nil {
			return err
		}
		_, err = w.Write(chunk)
	}
	return err
}

// read gives zeros for what the disk lacks, such as room that a write has only reserved.
// They pass for no page and no block. It keeps no descriptor, as the caller may stall.
func (v *Survey) read(f *File, p []byte, off int64) error {
	n := 0
	h, err := v.backup.store.opts.FS.Open(f.path())
	if err == nil {
		defer h.Close()
		n, err = h.ReadAt(p, off)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, fs.ErrNotExist) {
		clear(p[n:])
		return nil
	}
	return err
}
