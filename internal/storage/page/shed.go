package page

import (
	"slices"
	"sync"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/tableam"
)

// extent is a range of bytes that a write has appended: blocks, or pages written directly.
// Should the write abort, they can be shed at once, which leaves the file as a crash might.
// On a full disk that matters, because a vacuum needs room to free room.
type extent struct {
	write  tableam.WriteID
	file   *File
	lo, hi uint64
	cuts   int // how many the file had by then
}

func (f *File) isPiece() bool { return f.part%AreaParts == blockPart }

func (w *Write) noteAppend(f *File, off int64, n int) {
	if w == nil || w.ID == tableam.NoID || f.space.store.reserve == nil {
		return
	}
	f.mu.Lock()
	e := extent{w.ID, f, uint64(off), uint64(off) + uint64(n), len(f.cuts)}
	f.mu.Unlock()
	fp := w.Footprint
	fp.mu.Lock()
	defer fp.mu.Unlock()
	if i := len(fp.appended) - 1; i >= 0 && fp.appended[i] == (extent{e.write, f, fp.appended[i].lo, e.lo, e.cuts}) {
		fp.appended[i].hi = e.hi
	} else {
		fp.appended = append(fp.appended, e)
	}
}

// pages returns those of the extent that no truncation has taken. It needs the file's mutex.
func (e extent) pages() (lo, hi uint64) {
	lo, hi = e.lo/pageSize, e.hi/pageSize
	for _, cut := range e.file.cuts[e.cuts:] {
		hi = min(hi, cut)
	}
	return min(lo, hi), hi
}

// Forsake takes the appends of aborted writes out of a footprint. If there are any, it returns
// a function that frees their room, to call once the present snapshots are gone.
func (s *Store) Forsake(fp *Footprint) (shed func()) {
	fp.mu.Lock()
	defer fp.mu.Unlock()
	var lost []extent
	fp.appended = slices.DeleteFunc(fp.appended, func(e extent) bool {
		if s.opts.Status(e.write) != tableam.Aborted {
			return false
		}
		if d := fp.direct[e.file]; d != nil && !e.file.isPiece() {
			e.file.mu.Lock()
			d.pages.Remove(e.pages())
			e.file.mu.Unlock()
		}
		lost = append(lost, e)
		return true
	})
	if len(lost) == 0 {
		return nil
	}
	return func() {
		for _, e := range lost {
			e.file.space.shedding.add(e)
		}
	}
}

// shedding holds extents back while somebody without a snapshot may be reading them.
type shedding struct {
	mu      sync.Mutex
	readers int
	waiting []extent
}

func (s *shedding) add(e extent) {
	s.mu.Lock()
	wait := s.readers > 0
	if wait {
		s.waiting = append(s.waiting, e)
	}
	s.mu.Unlock()
	if !wait {
		e.shed()
	}
}

// KeepAborted keeps what writes that abort from now on have appended, until done is called.
func (sp *Space) KeepAborted() (done func()) {
	s := &sp.shedding
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers++
	return func() {
		s.mu.Lock()
		waiting := s.waiting
		s.readers, s.waiting = s.readers-1, nil
		s.mu.Unlock()
		for _, e := range waiting {
			s.add(e)
		}
	}
}

// shed leaves out the pages that have been in the cache since, as others may have changed them.
func (e extent) shed() {
	f := e.file
	if f.isPiece() {
		f.discard(int64(e.lo), int64(e.hi-e.lo))
		return
	}
	f.shape.Lock()
	defer f.shape.Unlock()
	var gone interval.Set
	f.mu.Lock()
	for no, end := e.pages(); no < end; no++ {
		if f.unsynced.Contains(no) && f.frames[tableam.PageNo(no)] == nil {
			gone.Add(no, no+1)
		}
	}
	// To a checkpoint they were blank already.
	f.unsynced.RemoveSet(gone)
	f.blank.AddSet(gone)
	f.mu.Unlock()
	f.discardPages(gone)
}

func (f *File) discardPages(pages interval.Set) {
	for _, r := range pages {
		f.discard(int64(r.Lo)*pageSize, int64(r.Hi-r.Lo)*pageSize)
	}
}

// ShedLost frees the room of what a crash has lost from a space, as far as the state of its
// files tells. Nothing else may be using the store.
func (sp *Space) ShedLost() error {
	for f := range sp.durableFiles {
		if err := f.shrink(); err != nil {
			return err
		}
		f.discardPages(f.blank)
	}
	return nil
}
