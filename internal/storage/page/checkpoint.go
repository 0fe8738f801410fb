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
// passes that point and the state of the files to store. The state may reflect
// later records, so store must sync the log first. Calls must not overlap.
func (s *Store) Checkpoint(ctx context.Context, store func(redo wal.LSN, state []byte) error) error {
	s.gate.Lock()
	previous, redo := s.redo, s.opts.Log.End()
	if !s.opts.OmitPageImages {
		s.redo = redo
	}
	s.gate.Unlock()
	if err := s.writeDirtyPages(ctx); err != nil {
		// Otherwise each attempt on a full disk would have pages logged whole again.
		s.gate.Lock()
		s.redo = previous
		s.gate.Unlock()
		return err
	}
	// The order matters. A page that is still blank here has no change before the
	// redo point, and one that is not has been written before the sync below.
	c := s.capture()
	state, err := s.state(c)
	if err == nil {
		err = s.disk.syncDirty()
	}
	if err == nil {
		err = store(redo, state)
	}
	if err != nil {
		s.abandon(c)
		return err
	}
	s.manifest = c.manifest
	s.reserve.checkpointed(int64(len(state)) + int64(c.manifest.length))
	return nil
}

type pageID struct {
	file *File
	no   tableam.PageNo
}

func (s *Store) dirtyPages() (pages []pageID) {
	for _, fr := range s.cache.allFrames() {
		if f := fr.file.Load(); f != nil && !f.space.temp && fr.dirty() {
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

// writebackPages is how much a checkpoint writes before it starts the disk on it.
// Left to the final sync, it would all get in the way of the log's syncs at once.
const writebackPages = 128

func (s *Store) writeDirtyPages(ctx context.Context) error {
	// One sync now spares most pages from waiting for one.
	if err := s.opts.Log.Sync(s.opts.Log.End()); err != nil {
		return err
	}
	if err := s.writeStranded(); err != nil {
		return err
	}
	pages, started := s.dirtyPages(), 0
	for i, p := range pages {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := p.writeOut(); err != nil {
			return err
		}
		if first := pages[started]; first.file != p.file {
			started = i
		} else if i-started >= writebackPages {
			p.file.startWriteback(offset(first.no), offset(p.no-first.no))
			started = i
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
	_, err = fr.writeOut(p.file, true)
	return err
}
