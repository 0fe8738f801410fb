package page

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// Checkpoint makes durable all that the log holds before a new redo point, and
// returns that point and the state of the files:
//
//	{ generation | part | size in bytes | blank pages (set) } ...
//
// The state may reflect later records, so the caller must sync the log before
// storing it. Calls must not overlap.
func (s *Store) Checkpoint(ctx context.Context) (redo wal.LSN, state []byte, err error) {
	s.gate.Lock()
	redo = s.opts.Log.End()
	s.redo = redo
	s.gate.Unlock()
	if err := s.writeDirtyPages(ctx); err != nil {
		return 0, nil, err
	}
	// The order matters. A page that is still blank here has no change before the
	// redo point, and one that is not has been written before the sync below.
	for f := range s.durableFiles {
		state = f.appendState(state)
	}
	return redo, state, s.disk.syncDirty()
}

// Restore gives a new store the results of a checkpoint.
func (s *Store) Restore(redo wal.LSN, state []byte) error {
	s.redo = redo
	d := wal.NewDecoder(state)
	for d.More() {
		f := s.Space(d.Uint(), false).decodeFile(d)
		f.size.Store(d.Uint())
		f.blank = d.Set()
	}
	return d.Err()
}

func (s *Store) durableFiles(yield func(*File) bool) {
	for _, sp := range s.Spaces() {
		for part := range sp.files {
			if f := sp.files[part].Load(); f != nil && !sp.temp && f.size.Load() > 0 && !yield(f) {
				return
			}
		}
	}
}

func (f *File) appendState(dst []byte) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	blank := slices.Clone(f.blank)
	blank.AddSet(f.unsynced)
	return wal.AppendSet(wal.AppendUints(dst, f.space.id, uint64(f.part), f.size.Load()), blank)
}

type pageID struct {
	file *File
	no   tableam.PageNo
}

func (s *Store) dirtyPages() (pages []pageID) {
	for _, fr := range s.cache.allFrames() {
		if f := fr.file.Load(); f != nil && !f.space.temp && fr.dirty.Load() {
			f.mu.Lock()
			if fr.file.Load() == f {
				pages = append(pages, pageID{f, fr.no})
			}
			f.mu.Unlock()
		}
	}
	slices.SortFunc(pages, func(a, b pageID) int { return cmp.Or(compareFiles(a.file, b.file), cmp.Compare(a.no, b.no)) })
	return pages
}

func (s *Store) writeDirtyPages(ctx context.Context) error {
	// One sync now spares most pages from waiting for one under their latch.
	if err := s.opts.Log.Sync(s.opts.Log.End()); err != nil {
		return err
	}
	for _, p := range s.dirtyPages() {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := p.writeOut(); err != nil {
			return err
		}
	}
	return nil
}

func (p pageID) writeOut() error {
	p.file.mu.Lock()
	fr, err := p.file.pinCached(p.no)
	p.file.mu.Unlock()
	if fr == nil {
		return err
	}
	defer fr.unpin()
	fr.latch.RLock()
	defer fr.latch.RUnlock()
	return fr.writeOut(p.file)
}
