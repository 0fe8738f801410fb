package page

import (
	"math"
	"path/filepath"
	"regexp"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// The records of this package. Integers are uvarints.
//
//	KindChange | generation | { part | page | form | runs } ...
//	KindGrow   | generation | part | number of pages
//	KindSynced | generation | part | size in bytes | pages no longer blank (set)
//	KindBlocks | generation | part | offset | length | bytes
//	KindDrop   | generation
//
// The runs of a change (see appendRuns) apply to the page as it was, or to zeros.
const (
	formDifference = 0
	formWhole      = 1
)

func appendHeader(dst []byte, kind wal.Kind, f *File) []byte {
	return wal.AppendUints(append(dst, kind), f.space.id, uint64(f.part))
}

func growRecord(f *File, pages uint64) []byte {
	return wal.AppendUints(appendHeader(make([]byte, 0, 24), wal.KindGrow, f), pages)
}

func syncedRecord(f *File, pages interval.Set) []byte {
	return wal.AppendSet(wal.AppendUints(appendHeader(nil, wal.KindSynced, f), f.size.Load()), pages)
}

func appendBlocksRecord(dst []byte, f *File, off int64, data []byte) []byte {
	return append(wal.AppendUints(appendHeader(dst, wal.KindBlocks, f), uint64(off), uint64(len(data))), data...)
}

func dropRecord(sp *Space) []byte { return wal.AppendUints([]byte{wal.KindDrop}, sp.id) }

func (sp *Space) decodeFile(d *wal.Decoder) *File {
	part := d.Uint()
	if part >= Parts {
		d.Fail()
		part = 0
	}
	return sp.File(int(part))
}

// Redo applies a record that ends at a position. Nothing else may be using the
// store. It reads from a file only what it has itself written there, so it does
// not mind a generation whose files are gone.
func (s *Store) Redo(kind wal.Kind, d *wal.Decoder, end wal.LSN) (err error) {
	switch sp := s.Space(d.Uint(), false); kind {
	case wal.KindChange:
		for d.More() && err == nil {
			err = sp.decodeFile(d).redoChange(d, end)
		}
	case wal.KindGrow:
		sp.decodeFile(d).growPages(d.Uint())
	case wal.KindSynced:
		sp.decodeFile(d).redoSynced(d.Uint(), d.Set())
	case wal.KindBlocks:
		err = sp.decodeFile(d).redoBlocks(d.Uint(), d.Bytes(d.Uint()))
	case wal.KindDrop:
		if d.Err() == nil {
			_, err = sp.discard()
		}
	default:
		err = pgerr.Corrupt("log record of unknown kind %d", kind)
	}
	if err != nil {
		return err
	}
	return d.Err()
}

func (f *File) redoChange(d *wal.Decoder, end wal.LSN) error {
	no, form := d.Uint(), d.Uint()
	if no >= math.MaxUint32 || form > formWhole {
		d.Fail()
	}
	if err := d.Err(); err != nil {
		return err
	}
	f.growPages(no + 1)
	fr, err := f.pinCached(tableam.PageNo(no))
	if fr == nil && err == nil {
		fr, err = f.pinUnchecked(tableam.PageNo(no), form == formDifference)
	}
	if err != nil {
		return err
	}
	defer fr.unpin()
	if fr.err != nil {
		return fr.err
	}
	if form == formWhole {
		clear(fr.page[:])
	}
	applyRuns(fr.page, d)
	fr.lsn = end
	fr.dirty.Store(true)
	return nil
}

func (f *File) redoSynced(size uint64, pages interval.Set) {
	if len(pages) > 0 {
		f.growPages(size / pageSize)
		f.blank.RemoveSet(pages)
	}
	f.size.Store(max(size, f.size.Load()))
}

func (f *File) redoBlocks(off uint64, data []byte) error {
	f.size.Store(max(off+uint64(len(data)), f.size.Load()))
	return f.writeAt(data, int64(off), false)
}

var fileName = regexp.MustCompile(`^[0-9]+\.[0-9]+$`)

// RemoveStrays deletes, after redo, the files that neither the checkpoint nor
// the log knows: those whose first record or whose deletion a crash has lost.
func (s *Store) RemoveStrays() error {
	names, err := s.opts.FS.List(s.opts.Dir)
	if err != nil {
		return err
	}
	known := make(map[string]bool, len(names))
	for f := range s.durableFiles {
		known[f.name()] = true
	}
	for _, name := range names {
		if !known[name] && fileName.MatchString(name) {
			if err := s.opts.FS.Remove(filepath.Join(s.opts.Dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
