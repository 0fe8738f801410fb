package page

import (
	"math"
	"path/filepath"
	"regexp"
	"sort"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// The records of this package. Integers are uvarints.
//
//	KindChange    | generation | { part | page | form | runs } ...
//	KindGrow      | generation | part | number of pages
//	KindSynced    | generation | part | size in bytes | pages no longer blank (set)
//	KindBlocks    | generation | part | offset | length | bytes
//	KindDrop      | generation
//	KindTruncate  | generation | part | number of pages
//	KindDropPiece | generation | part
//
// The runs of a change (see appendRuns) apply to the page as it was, or to zeros.
const (
	formDifference = 0
	formWhole      = 1
)

func appendHeader(dst []byte, kind wal.Kind, f *File) []byte {
	return wal.AppendUints(append(dst, kind), f.space.id, uint64(f.part))
}

func syncedRecord(f *File, pages interval.Set) []byte {
	return wal.AppendSet(wal.AppendUints(appendHeader(nil, wal.KindSynced, f), f.size.Load()), pages)
}

func appendBlocksRecord(dst []byte, f *File, off int64, data []byte) []byte {
	return append(wal.AppendUints(appendHeader(dst, wal.KindBlocks, f), uint64(off), uint64(len(data))), data...)
}

const maxPart = Parts << (63 - pieceBits)

func (sp *Space) decodeFile(d *wal.Decoder) *File {
	part := d.Uint()
	if part%AreaParts == blockPart && part < maxPart {
		return &sp.Blocks(int(part % Parts / AreaParts)).recoverPiece(int(part / Parts)).File
	}
	if part >= Parts {
		d.Fail()
		part = 0
	}
	return sp.File(int(part))
}

// decodePageFile and decodePiece are for records that suit only one sort of file.
func (sp *Space) decodePageFile(d *wal.Decoder) *File { return sp.decodeSort(d, false) }
func (sp *Space) decodePiece(d *wal.Decoder) *File    { return sp.decodeSort(d, true) }

func (sp *Space) decodeSort(d *wal.Decoder, piece bool) *File {
	f := sp.decodeFile(d)
	if f.isPiece() != piece {
		d.Fail()
	}
	return f
}

// decodeSize reads a size in bytes, or an offset, that the file can have.
func (f *File) decodeSize(d *wal.Decoder) uint64 {
	if f.isPiece() {
		return d.UpTo(1<<pieceBits - 1)
	}
	size := d.UpTo(math.MaxUint32 * pageSize)
	if size%pageSize != 0 {
		d.Fail()
	}
	return size
}

type fileID struct{ space, part uint64 }

type truncation struct {
	end   wal.LSN
	pages uint64
}

// BeginRedo takes over the room that the last run had set aside. Until FinishRedo, the cache
// keeps whatever the disk has no room for, as it did in that run.
func (s *Store) BeginRedo() error {
	s.cache.ceiling = math.MaxInt
	return s.reserve.adopt()
}

// Preview must be shown every record of KindTruncate before Redo begins.
func (s *Store) Preview(d *wal.Decoder, end wal.LSN) error {
	if s.truncations == nil {
		s.truncations = map[fileID][]truncation{}
	}
	id, t := fileID{d.Uint(), d.Uint()}, truncation{end, d.Uint()}
	// The lengths are kept rising, so that the next truncation is also the deepest.
	list := s.truncations[id]
	for len(list) > 0 && list[len(list)-1].pages >= t.pages {
		list = list[:len(list)-1]
	}
	s.truncations[id] = append(list, t)
	return d.Err()
}

// isCutLater reports whether a record after end truncates a page away.
func (f *File) isCutLater(no uint64, end wal.LSN) bool {
	list := f.space.store.truncations[fileID{f.space.id, uint64(f.part)}]
	i := sort.Search(len(list), func(i int) bool { return list[i].end > end })
	return i < len(list) && list[i].pages <= no
}

// Redo applies a record that ends at a position. Nothing else may be using the
// store. It reads from a file only what it has itself written there, so it does
// not mind a generation whose files are gone.
func (s *Store) Redo(kind wal.Kind, d *wal.Decoder, end wal.LSN) (err error) {
	sp := s.Space(d.Uint(), false)
	sp.noteChange()
	switch kind {
	case wal.KindChange:
		for d.More() && err == nil {
			err = sp.decodePageFile(d).redoChange(d, end)
		}
	case wal.KindGrow:
		sp.decodePageFile(d).growPages(d.UpTo(math.MaxUint32))
	case wal.KindSynced:
		f := sp.decodeFile(d)
		f.redoSynced(f.decodeSize(d), d.Set())
	case wal.KindBlocks:
		f := sp.decodePiece(d)
		if off := f.decodeSize(d); d.Err() == nil {
			err = f.redoBlocks(off, d.Bytes(d.UpTo(1<<pieceBits-1-off)))
		}
	case wal.KindTruncate:
		if f, pages := sp.decodePageFile(d), d.UpTo(math.MaxUint32); d.Err() == nil {
			f.cut(tableam.PageNo(pages))
		}
	case wal.KindDropPiece:
		if f := sp.decodePiece(d); d.Err() == nil {
			err = sp.Blocks(f.part % Parts / AreaParts).delete(func(p *piece) bool { return &p.File == f })
		}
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
	if f.isCutLater(no, end) {
		unused := scratchPages.Get().(*tableam.Page)
		defer scratchPages.Put(unused)
		applyRuns(unused, d)
		return nil
	}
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
	f.space.store.reserve.claim(fr)
	fr.version.Add(1)
	return nil
}

func (f *File) redoSynced(size uint64, pages interval.Set) {
	if f.isPiece() {
		f.size.Store(max(size, f.size.Load()))
		return
	}
	f.growPages(size / pageSize)
	f.blank.RemoveSet(pages)
}

func (f *File) redoBlocks(off uint64, data []byte) error {
	f.size.Store(max(off+uint64(len(data)), f.size.Load()))
	return f.restoreBlocks(data, int64(off))
}

var fileName = regexp.MustCompile(`^[0-9]+\.[0-9]+$`)

// FinishRedo repeats the truncations that a crash may have lost, and deletes the
// files that neither the checkpoint nor the log knows: those whose first record or
// whose deletion it has lost.
func (s *Store) FinishRedo() error {
	names, err := s.opts.FS.List(s.opts.Dir)
	if err != nil {
		return err
	}
	known := make(map[string]bool, len(names))
	for _, sp := range s.Spaces() {
		for f := range sp.durableFiles {
			known[f.name()] = true
			if s.truncations[fileID{sp.id, uint64(f.part)}] != nil {
				if err := f.shrink(); err != nil {
					return err
				}
			}
		}
	}
	s.truncations = nil
	s.cache.setCeiling()
	for _, name := range names {
		if !known[name] && fileName.MatchString(name) {
			if err := s.opts.FS.Remove(filepath.Join(s.opts.Dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
