package host

import (
	"context"
	"errors"
	"io/fs"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
)

func (s *Store) openDurable() (err error) {
	if s.lock, err = s.dir.acquire(&s.opts); err != nil {
		return err
	}
	format, err := s.dir.readFormat()
	if err != nil {
		return err
	}
	s.meta = format.meta
	s.checkpointing, s.logGrew = make(chan struct{}, 1), make(chan struct{}, 1)
	err = s.recoverState(format.salt)
	if errors.Is(err, fs.ErrNotExist) {
		return pgerr.Corrupt(`data directory "%s" is incomplete`, s.dir.root).WithDetail("%s.", pgerr.From(err).Message)
	}
	if err != nil {
		return err
	}
	// The state is sound without this checkpoint, and a database on a full disk
	// must open so that tables can be dropped.
	if err := s.Checkpoint(context.Background()); err != nil {
		if pgerr.CodeOf(err) != pgerr.DiskFull || s.Err() != nil {
			return err
		}
		s.opts.Logger.Error("checkpoint failed", "error", err)
	}
	if err := s.secureReserves(); err != nil {
		return err
	}
	if !s.opts.ManualCheckpoints {
		s.startCheckpointer()
	}
	return nil
}

func (s *Store) recoverState(salt uint32) error {
	c, err := s.dir.lastCheckpoint()
	if err != nil {
		return err
	}
	s.number = c.number
	s.redo.Store(uint64(c.redo))
	s.log, err = wal.Open(wal.Options{
		FS: s.opts.FS, Dir: s.dir.path(logDir), Fuse: &s.fuse,
		Salt: salt, FileBytes: s.opts.LogFileBytes, Written: s.logWritten, Full: s.noteFull,
	}, c.redo)
	if err != nil {
		return err
	}
	if err := s.dir.emptyTemp(); err != nil {
		return err
	}
	s.pages = s.newPageStore()
	if err := s.pages.Restore(c.redo, c.files); err != nil {
		return err
	}
	if n := s.sinceCheckpoint(s.log.End()); n > 0 {
		s.opts.Logger.Info("database was not closed cleanly; replaying the log", "bytes", n)
	}
	if err := s.pages.BeginRedo(); err != nil {
		return err
	}
	dropped, err := s.preview(c.redo)
	if err != nil {
		return err
	}
	if err := s.log.Replay(c.redo, func(end wal.LSN, body []byte) error { return s.redoRecord(c, dropped, end, body) }); err != nil {
		return err
	}
	s.resume(c)
	if err := s.pages.FinishRedo(); err != nil || s.sinceCheckpoint(s.log.End()) == 0 {
		return err
	}
	return s.shedLost()
}

// preview finds the log's truncations, and returns where it last drops each
// generation. Redo skips what comes before, as the room that those files had may
// have been taken since.
func (s *Store) preview(redo wal.LSN) (map[uint64]wal.LSN, error) {
	dropped := map[uint64]wal.LSN{}
	return dropped, s.log.Replay(redo, func(end wal.LSN, body []byte) error {
		switch body[0] {
		case wal.KindDrop:
			dropped[generationOf(body)] = end
		case wal.KindTruncate:
			return s.pages.Preview(wal.NewDecoder(body[1:]), end)
		}
		return nil
	})
}

// generationOf reads the first field of any record of package page.
func generationOf(body []byte) uint64 { return wal.NewDecoder(body[1:]).Uint() }

func (s *Store) redoRecord(c *checkpoint, dropped map[uint64]wal.LSN, end wal.LSN, body []byte) error {
	switch kind, d := body[0], wal.NewDecoder(body[1:]); kind {
	case wal.KindCommit, wal.KindTouch, wal.KindChanged, wal.KindWriteLease:
		return c.txns.Redo(kind, d)
	case wal.KindObjectLease:
		c.idLimit = max(c.idLimit, d.UpTo(wal.MaxCount))
		return d.Err()
	default:
		if end < dropped[generationOf(body)] {
			return nil
		}
		return s.pages.Redo(kind, d, end)
	}
}

// lastCheckpoint returns the newer of the valid checkpoints. If a newer one was
// damaged rather than torn, the log either still reaches back to this one, or is
// reported as missing.
func (d directory) lastCheckpoint() (last *checkpoint, err error) {
	for i, name := range checkpointFiles {
		b, err := vfs.ReadFile(d.fs, d.path(name))
		if err != nil {
			return nil, err
		}
		if c := decodeCheckpoint(b); c != nil && c.number%2 == uint64(i) && (last == nil || c.number > last.number) {
			last = c
		}
	}
	if last == nil {
		return nil, pgerr.Corrupt(`data directory "%s" has no valid checkpoint`, d.root)
	}
	// A killed process may not have synced it, and the next one overwrites the other.
	f, err := d.fs.Open(d.path(checkpointFiles[last.number%2]))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// If its sync failed, it may be only in the system's cache, which will not store
	// it unless it is written again. The first was synced before the database
	// existed, and a full disk must not keep the database from opening.
	if last.number > 0 {
		if _, err := f.WriteAt(last.encode(), 0); err != nil && pgerr.CodeOf(err) != pgerr.DiskFull {
			return nil, err
		}
	}
	return last, f.Sync()
}
