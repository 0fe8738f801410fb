package page

import (
	"encoding/binary"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A page file is named <generation>.<part>, and is an array of pages:
//
//	0       4       8       16                    8192
//	+-------+-------+-------+---------------------+
//	| CRC   | zeros | LSN   | the method's bytes  |
//	+-------+-------+-------+---------------------+
//
// The CRC-32C covers the generation's Lineage, the part and the page's offset as
// 8-byte integers, then the rest of the page. The LSN is the end of the page's last
// record, or zero if it was written directly. Integers are little-endian.
const (
	pageSize = tableam.PageSize
	reserved = tableam.PageReserved
	crcSize  = 4
	lsnAt    = 8
)

// File is a page file or a piece of a block file. It is safe for concurrent use.
type File struct {
	space *Space
	part  int
	size  atomic.Uint64 // in bytes; changed under mu, or under Blocks.mu for a piece
	// reach is the most pages that the file had before a truncation.
	reach atomic.Uint32
	// A piece is retired when the durable state no longer has it, and later deleted.
	retired, deleted atomic.Bool
	// stranded is set only by redo, and is nearly always nil.
	stranded atomic.Pointer[[]strand]
	descriptor

	// shape is held exclusively to truncate or retire the file, and shared by those
	// whose writes and records must not overtake that. Its holders wait for no latch.
	shape sync.RWMutex

	mu     sync.Mutex
	frames map[tableam.PageNo]*frame
	// blank pages read as zeros unless they are cached. unsynced pages were
	// written directly, and would be blank after a crash. filling pages are blank
	// ones whose Append is under way.
	blank, unsynced, filling interval.Set
	filled                   chan struct{} // closed when filling shrinks
	// cuts has the lengths of all truncations. A footprint must forget the pages that they
	// took, even those that the cache had written since, as their numbers are used again.
	cuts []uint64
}

func offset(no tableam.PageNo) int64 { return int64(no) * pageSize }

func pageBytes(pages []tableam.Page) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pages))), len(pages)*pageSize)
}

// address starts the checksum of something at an offset.
func (f *File) address(off int64) uint32 {
	return wal.ChecksumWord(wal.ChecksumWord(wal.ChecksumWord(0, Lineage(f.space.id)), uint64(f.part)), uint64(off))
}

func (f *File) seal(no tableam.PageNo, p *tableam.Page, lsn wal.LSN) {
	clear(p[:lsnAt])
	binary.LittleEndian.PutUint64(p[lsnAt:], uint64(lsn))
	binary.LittleEndian.PutUint32(p[:], wal.Checksum(f.address(offset(no)), p[crcSize:]))
}

func (f *File) sealed(no tableam.PageNo, p *tableam.Page) bool {
	return binary.LittleEndian.Uint32(p[:]) == wal.Checksum(f.address(offset(no)), p[crcSize:])
}

// isGone reports whether the file has been deleted, or is about to be.
func (f *File) isGone() bool { return f.deleted.Load() || f.space.dropped.Load() }

// Count returns the number of pages.
func (f *File) Count() tableam.PageNo { return tableam.PageNo(f.size.Load() / pageSize) }

func (f *File) checkRange(first tableam.PageNo, n int) error {
	if end := uint64(first) + uint64(n); end > uint64(f.Count()) && end > uint64(f.reach.Load()) {
		return f.errBeyondEnd(end - 1)
	}
	return f.space.usable()
}

func (f *File) errBeyondEnd(no uint64) error {
	return pgerr.Corrupt(`page %d is beyond the end of file "%s"`, no, f.path())
}

// View implements tableam.PageFile.
func (f *File) View(no tableam.PageNo, read func(*tableam.Page) error) error {
	err := f.view(no, read)
	if err != nil && errors.Is(err, errTruncated) {
		return read(new(tableam.Page))
	}
	return err
}

func (f *File) view(no tableam.PageNo, read func(*tableam.Page) error) error {
	fr, err := f.pin(no)
	if err != nil {
		return err
	}
	defer fr.unpin()
	fr.latch.RLock()
	defer fr.latch.RUnlock()
	if fr.err != nil {
		return fr.err
	}
	return f.space.store.underLatch(func() error { return read(fr.page) })
}

// underLatch runs a method's code, and stops the database if it panics.
func (s *Store) underLatch(run func() error) (err error) {
	panicked := work.Protect(func() error {
		err = run()
		return nil
	})
	if panicked != nil {
		return s.opts.Fuse.Blow(panicked)
	}
	return err
}

// source is where the present contents of a page are.
type source uint8

const (
	onDisk source = iota
	inCache
	nowhere
)

// nextRun returns the source of a page, and how many of n pages share it.
func (f *File) nextRun(first tableam.PageNo, n int) (source, int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	locate := func(no tableam.PageNo) source {
		switch {
		case f.frames[no] != nil:
			return inCache
		case no >= f.Count() || f.blank.Contains(uint64(no)):
			return nowhere
		}
		return onDisk
	}
	from, run := locate(first), 1
	for run < n && locate(first+tableam.PageNo(run)) == from {
		run++
	}
	return from, run
}

// Read implements tableam.PageFile.
func (f *File) Read(first tableam.PageNo, dst []tableam.Page) error {
	if err := f.checkRange(first, len(dst)); err != nil {
		return err
	}
	for len(dst) > 0 {
		from, n := f.nextRun(first, len(dst))
		if err := f.readRun(from, first, dst[:n]); err != nil {
			return err
		}
		first, dst = first+tableam.PageNo(n), dst[n:]
	}
	return nil
}

func (f *File) readRun(from source, first tableam.PageNo, dst []tableam.Page) error {
	switch from {
	case nowhere:
		clear(dst)
		return nil
	case onDisk:
		if err := f.tryReadAt(pageBytes(dst), offset(first)); err != nil {
			if f.reach.Load() == 0 {
				return f.judgeRead(err, offset(first+tableam.PageNo(len(dst))))
			}
			from = inCache // which can tell a truncation from damage
		}
	}
	for i := range dst {
		no := first + tableam.PageNo(i)
		// A bad checksum may only mean that the read raced with a write from the
		// cache, so the verdict is left to the cache.
		if from == onDisk && f.sealed(no, &dst[i]) {
			continue
		}
		if err := f.View(no, func(p *tableam.Page) error { dst[i] = *p; return nil }); err != nil {
			return err
		}
	}
	return nil
}

// Extend implements tableam.PageFile.
func (f *File) Extend(n int) (tableam.PageNo, error) { return f.reserve(nil, n, false) }

// reserve adds blank pages. If they are to be filled, they are kept out of the
// cache until endFilling, so that nobody takes them for free space.
func (f *File) reserve(w *Write, n int, fill bool) (tableam.PageNo, error) {
	if err := f.space.usable(); err != nil || n <= 0 {
		return f.Count(), err
	}
	room, err := f.space.secure(f.space.store.need(w), wal.ShortRecord)
	if err != nil {
		return 0, err
	}
	defer room.Release()
	f.shape.RLock()
	defer f.shape.RUnlock()
	f.mu.Lock()
	first := f.Count()
	lo, hi := uint64(first), uint64(first)+uint64(n)
	if hi > math.MaxUint32 {
		f.mu.Unlock()
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, `cannot extend file "%s" beyond %d pages`, f.path(), uint32(math.MaxUint32))
	}
	f.growPages(hi)
	if fill {
		f.filling.Add(lo, hi)
	}
	f.mu.Unlock()
	if f.space.temp {
		return first, nil
	}
	f.space.noteChange()
	if err := room.AppendUints(wal.KindGrow, f.space.id, uint64(f.part), hi); err != nil {
		f.endFilling(first, n)
		return 0, err
	}
	return first, nil
}

// growPages makes the file at least count pages long. It needs f.mu.
func (f *File) growPages(count uint64) {
	if old := uint64(f.Count()); count > old {
		f.blank.Add(old, count)
		f.size.Store(count * pageSize)
	}
}

func (f *File) endFilling(first tableam.PageNo, n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.filling.Remove(uint64(first), uint64(first)+uint64(n))
	if f.filled != nil {
		close(f.filled)
		f.filled = nil
	}
}

// Append adds pages for a write, which is nil for upkeep. If it fails, any of
// them may stay blank.
func (f *File) Append(w *Write, pages []tableam.Page) (tableam.PageNo, error) {
	first, err := f.reserve(w, len(pages), true)
	if err != nil || len(pages) == 0 {
		return first, err
	}
	defer f.endFilling(first, len(pages))
	if w.goesDirect(f.space, len(pages)*pageSize) {
		return first, f.appendDirect(w, first, pages)
	}
	for i := range pages {
		if err := f.appendCached(w, first+tableam.PageNo(i), &pages[i]); err != nil {
			return 0, err
		}
	}
	return first, nil
}

// directPages is the size of one direct write: small enough that the bytes are
// still in the processor's cache after their checksum.
const directPages = 128

func (f *File) appendDirect(w *Write, first tableam.PageNo, pages []tableam.Page) error {
	for done := 0; done < len(pages); done += directPages {
		run, no := pages[done:min(len(pages), done+directPages)], first+tableam.PageNo(done)
		for i := range run {
			f.seal(no+tableam.PageNo(i), &run[i], 0)
		}
		if err := f.writeFresh(w.Need, pageBytes(run), offset(no), true); err != nil {
			f.discard(offset(first), int64(done+len(run))*pageSize)
			return err
		}
	}
	lo, hi := uint64(first), uint64(first)+uint64(len(pages))
	f.mu.Lock()
	f.blank.Remove(lo, hi)
	f.unsynced.Add(lo, hi)
	f.mu.Unlock()
	w.wroteDirectly(f, lo, hi)
	w.noteAppend(f, offset(first), len(pages)*pageSize)
	return nil
}

func (f *File) appendCached(w *Write, no tableam.PageNo, p *tableam.Page) error {
	return f.space.change(w, 0, func(e *editor) error {
		fr, err := f.pinUnchecked(no, false)
		if err == nil {
			err = e.latch(f, fr)
		}
		if err == nil {
			*fr.page = *p
		}
		return err
	})
}
