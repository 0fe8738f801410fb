package page

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// checkPages is the size of one read of a check.
const checkPages = 32

// damaged reports a fault in the space's files, and says whose they are.
func (sp *Space) damaged(format string, args ...any) error {
	err := pgerr.Corrupt(format, args...)
	if blame := sp.store.opts.Blame; blame != nil {
		return blame(sp.id, err)
	}
	return err
}

func (f *File) errInvalid(no tableam.PageNo) error {
	return f.space.damaged(`invalid page %d in file "%s"`, no, f.path())
}

// Check verifies the checksum of every page that the disk should have, whatever the cache holds.
// Only their owner knows which blocks are live, so it makes the next read of each go to the disk.
// It runs beside writers.
func (sp *Space) Check(ctx context.Context) error {
	for area := range sp.blocks {
		if b := sp.blocks[area].Load(); b != nil {
			for _, p := range b.all() {
				sp.store.forgetBlocks(p)
			}
		}
	}
	var first error
	bad := 0
	for part := range sp.files {
		f := sp.files[part].Load()
		if f == nil {
			continue
		}
		err := f.check(ctx, func(fault error) {
			if bad++; first == nil {
				first = fault
			}
		})
		if err != nil {
			return err
		}
	}
	if bad > 1 {
		return pgerr.From(first).WithDetail("In all, %d pages are damaged.", bad)
	}
	return first
}

func (f *File) check(ctx context.Context, report func(error)) error {
	count := f.Count()
	pages := make([]tableam.Page, min(count, checkPages))
	for first := tableam.PageNo(0); first < count; first += tableam.PageNo(len(pages)) {
		if err := work.Err(ctx); err != nil {
			return err
		}
		pages = pages[:min(count-first, checkPages)]
		failure := f.tryReadAt(pageBytes(pages), offset(first))
		for i := range pages {
			no := first + tableam.PageNo(i)
			if failure == nil && f.sealed(no, &pages[i]) && !f.isAhead(&pages[i]) {
				continue
			}
			if err := f.checkAgain(no, &pages[i]); pgerr.CodeOf(err) == pgerr.DataCorrupted {
				report(err)
			} else if err != nil && !errors.Is(err, errTruncated) {
				return err
			}
		}
	}
	return nil
}

// checkAgain judges a page that looked bad, while it cannot be written. What the disk has does not
// matter if the page is blank, or has changed since.
func (f *File) checkAgain(no tableam.PageNo, p *tableam.Page) error {
	fr, err := f.pin(no)
	if err != nil {
		return err
	}
	defer fr.unpin()
	fr.beginWrite(true)
	defer fr.writing.Unlock()
	err, dirty := fr.err, fr.dirty()
	fr.latch.RUnlock()
	if err != nil || dirty {
		return err
	}
	f.shape.RLock()
	defer f.shape.RUnlock()
	f.mu.Lock()
	stored := fr.file.Load() == f && !f.blank.Contains(uint64(no))
	f.mu.Unlock()
	if !stored {
		return nil
	}
	if err := f.readAt(p[:], offset(no)); err != nil {
		return err
	}
	switch {
	case !f.sealed(no, p):
		return f.errInvalid(no)
	case f.isAhead(p):
		return f.space.damaged(`page %d in file "%s" has changes that the log has lost`, no, f.path())
	}
	return nil
}

// isAhead reports whether a page's last record lies beyond the end of the log.
func (f *File) isAhead(p *tableam.Page) bool {
	return !f.space.temp && wal.LSN(binary.LittleEndian.Uint64(p[lsnAt:])) > f.space.store.opts.Log.End()
}

// CheckManifest reads the manifest of the last checkpoint. It must not overlap with Checkpoint.
func (s *Store) CheckManifest() error {
	_, err := s.readManifest(s.manifest)
	return err
}
