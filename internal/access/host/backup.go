package host

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// backups is the part of a Store that lets one backup run at a time.
type backups struct {
	// keptLog, unless nil, is where the log that a backup has yet to copy begins.
	keptLog atomic.Pointer[wal.LSN]

	backupMu sync.Mutex
	running  *backup
	refusing bool // once the store is closing
}

// backup is one run of Store.Backup.
type backup struct {
	store  *Store
	cancel context.CancelCauseFunc
	// released is closed once the backup holds nothing.
	released chan struct{}

	format     []byte
	checkpoint *checkpoint
	files      *page.Backup
}

// CanBackUp fails for a store that has no log, which is what fixes the moment of a backup.
func (s *Store) CanBackUp() error {
	if s.log == nil {
		return pgerr.Unsupported("a backup of a database in memory").WithHint("Serve it and use pg_dump, or keep it in a directory.")
	}
	return s.Err()
}

// Backup writes to w a tar archive of the directory, as a crash would leave it at one
// moment after the call. It waits for any other backup, and holds nobody else up. When
// ctx ends or the store closes, all that it holds is released, even if w is blocked.
//
// The format file comes last, so that a part of the archive is no database.
func (s *Store) Backup(ctx context.Context, w io.Writer) error {
	if err := s.CanBackUp(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	b := &backup{store: s, cancel: cancel, released: make(chan struct{})}
	if err := s.admit(ctx, b); err != nil {
		return err
	}
	err := work.Protect(func() error { return b.start(ctx) })
	context.AfterFunc(ctx, work.Contained(func() { b.release(work.Err(ctx)) }))
	if err == nil {
		err = work.Protect(func() error { return b.send(ctx, tar.NewWriter(w)) })
	}
	if err != nil && ctx.Err() != nil {
		// Reading what had been released may have looked like damage.
		err = work.Err(ctx)
	}
	cancel(nil)
	<-b.released
	return err
}

// admit waits for the backup's turn.
func (s *Store) admit(ctx context.Context, b *backup) error {
	for {
		s.backupMu.Lock()
		other, refusing := s.running, s.refusing
		if other == nil && !refusing {
			s.running = b
		}
		s.backupMu.Unlock()
		if refusing {
			return errClosed
		} else if other == nil {
			return nil
		}
		select {
		case <-other.released:
		case <-ctx.Done():
			return work.Err(ctx)
		}
	}
}

// stopBackups makes the running backup fail, and all later ones.
func (s *Store) stopBackups() {
	s.backupMu.Lock()
	b := s.running
	s.refusing = true
	s.backupMu.Unlock()
	if b != nil {
		b.cancel(errClosed)
		<-b.released
	}
}

// trimPoint returns where the log that must be kept begins. It needs s.checkpointing.
func (s *Store) trimPoint() wal.LSN {
	if kept := s.keptLog.Load(); kept != nil {
		return *kept
	}
	return wal.LSN(s.redo.Load())
}

// start fixes the moment of the backup.
func (b *backup) start(ctx context.Context) error {
	s := b.store
	format, err := s.dir.readFormat()
	if err != nil {
		return err
	}
	b.format = format.encode()
	// This only shortens the log to copy, and a full disk is a time to want a backup.
	if err := s.Checkpoint(ctx); err != nil && (pgerr.CodeOf(err) != pgerr.DiskFull || s.Err() != nil) {
		return err
	}
	return s.whileCheckpointing(ctx, b.hold)
}

// hold keeps the last checkpoint's log and the files as they are now.
func (b *backup) hold() error {
	s := b.store
	c, err := s.readCheckpoint()
	if err != nil {
		return err
	}
	if c.files, err = s.pages.StandaloneState(c.files); err != nil {
		return err
	}
	s.keptLog.Store(&c.redo)
	b.checkpoint, b.files = c, s.pages.StartBackup(s.TempFile)
	return nil
}

func (b *backup) release(cause error) {
	s := b.store
	if b.files != nil {
		b.releaseLog()
		_ = s.fuse.Blow(work.Protect(func() error {
			b.files.Release(cause)
			return nil
		}))
	}
	s.backupMu.Lock()
	defer s.backupMu.Unlock()
	s.running = nil
	close(b.released)
}

func (b *backup) releaseLog() { b.store.keptLog.CompareAndSwap(&b.checkpoint.redo, nil) }

func (b *backup) send(ctx context.Context, archive *tar.Writer) error {
	create := func(name string, size int64) (io.Writer, error) {
		if err := work.Err(ctx); err != nil {
			return nil, err
		}
		return archive, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Size: size, Mode: 0o600})
	}
	put := func(name string, data []byte) error {
		w, err := create(name, int64(len(data)))
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}
	survey, err := b.survey(ctx)
	if err != nil {
		return err
	}
	skip := func(wal.LSN, []byte) error { return nil }
	if err := b.readLog(skip, func(e wal.Excerpt) error { return put(logDir+"/"+e.Name, e.Data) }); err != nil {
		return err
	}
	b.releaseLog()
	if err := survey.CopyFiles(func(name string, size int64) (io.Writer, error) { return create(dataDir+"/"+name, size) }); err != nil {
		return err
	}
	if err := b.sendRoot(put); err != nil {
		return err
	}
	return archive.Close()
}

func (b *backup) readLog(apply func(wal.LSN, []byte) error, emit func(wal.Excerpt) error) error {
	return b.store.log.Excerpts(b.checkpoint.redo, b.files.End(), apply, emit)
}

// survey comes before anything is sent, since until it ends every page must be saved.
func (b *backup) survey(ctx context.Context) (*page.Survey, error) {
	// A backup must not have a commit that the database could yet lose.
	if err := b.store.log.Sync(b.files.End()); err != nil {
		return nil, err
	}
	survey, err := b.files.Survey(b.checkpoint.files)
	if err != nil {
		return nil, err
	}
	err = b.readLog(func(end wal.LSN, body []byte) error {
		switch kind := body[0]; kind {
		case wal.KindCommit, wal.KindTouch, wal.KindChanged, wal.KindWriteLease, wal.KindObjectLease:
			return nil
		default:
			return survey.Redo(kind, wal.NewDecoder(body[1:]), end)
		}
	}, func(wal.Excerpt) error { return work.Err(ctx) })
	if err != nil {
		return nil, err
	}
	survey.Finish()
	return survey, nil
}

// sendRoot sends the files at the top of the directory.
func (b *backup) sendRoot(put func(name string, data []byte) error) error {
	s, number := b.store, b.checkpoint.number
	for _, name := range []string{SettingsFile, PasswordFile} {
		data, err := vfs.ReadFile(s.opts.FS, s.dir.path(name))
		if err == nil {
			err = put(name, data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := put(checkpointFiles[number%2], b.checkpoint.encode()); err != nil {
		return err
	}
	if err := put(checkpointFiles[(number+1)%2], nil); err != nil {
		return err
	}
	return put(FormatFile, b.format)
}
