package wal

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
)

// nextName is that of a file while it is given its room. Under a position's name it would
// break the log, were it given up and then brought back by a crash.
const nextName = "next"

// retryShare is the part of a file's size after which a new one is tried again.
const retryShare = 16

// settle removes whatever follows the last record, unless that is all zeros: whole
// records may lie beyond a torn one, and must not come back to life once the gap is
// filled. It syncs because a killed process can leave records that the disk does not have
// yet. It first writes the records from a position on again: after a failed sync the
// system may still return them from its cache, and yet never store them.
func (l *Log) settle(from LSN) error {
	data, err := l.readFrom(l.start, from)
	if err != nil {
		return err
	}
	records, tail := data[:l.end-from], data[l.end-from:]
	if !l.isSpare(tail) {
		if err := l.file.Truncate(int64(l.end - l.start)); err != nil {
			return err
		}
	}
	// The room of the last run is taken over at once, since the disk may be full. Asking
	// for it again fills any holes that a crash or a copy has left.
	l.limit.Store(uint64(l.end))
	for n := int64(len(tail)); n > 0; n = n / 2 / minStep * minStep {
		if err := l.grow(n); err == nil {
			break
		} else if !vfs.IsFull(err) {
			return err
		}
	}
	if len(records) > 0 {
		if _, err := l.file.WriteAt(records, int64(from-l.start)); err != nil {
			return err
		}
	}
	if err := l.file.Sync(); err != nil {
		return err
	}
	l.nextAt = l.start + LSN(l.opts.FileBytes)
	return l.opts.FS.SyncDir(l.opts.Dir)
}

func allZeros(b []byte) bool { return bytes.Count(b, []byte{0}) == len(b) }

// nextFile goes on in a new file with the same room. On a full disk it leaves the log in
// the present one, which has the room already. It is for the leader.
func (l *Log) nextFile() error {
	if err := l.syncFile(); err != nil {
		return err
	}
	l.sizing.Lock()
	defer l.sizing.Unlock()
	next := filepath.Join(l.opts.Dir, nextName)
	err := l.prepare(next, int64(LSN(l.limit.Load())-l.written))
	if err == nil {
		err = l.opts.FS.Rename(next, l.opts.path(l.written))
	}
	if err != nil {
		_ = l.opts.FS.Remove(next) // the next attempt uses what stays behind
		l.nextAt = l.written + LSN(l.opts.FileBytes/retryShare)
		return vfs.UnlessFull(err)
	}
	_ = l.file.Truncate(int64(l.written - l.start)) // which only frees room
	if err := l.file.Close(); err != nil {
		return err
	}
	if err := l.enter(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.starts = append(l.starts, l.start)
	return nil
}

func (l *Log) prepare(name string, size int64) error {
	f, err := l.opts.FS.Create(name)
	if err != nil {
		return err
	}
	if err := f.Allocate(0, size); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

// enter opens the file that has just been named for the end of what is written.
func (l *Log) enter() error {
	f, err := l.opts.FS.Open(l.opts.path(l.written))
	if err != nil {
		return err
	}
	l.file, l.start, l.filled, l.nextAt = f, l.written, l.written, l.written+LSN(l.opts.FileBytes)
	return l.opts.FS.SyncDir(l.opts.Dir)
}

// Trim deletes the files that hold nothing at or after a position. Calls must
// not overlap.
func (l *Log) Trim(before LSN) error {
	for {
		l.mu.Lock()
		oldest, needed := l.starts[0], len(l.starts) == 1 || l.starts[1] > before
		if !needed {
			l.starts = l.starts[1:]
		}
		l.mu.Unlock()
		if needed {
			return nil
		}
		if err := l.opts.FS.Remove(l.opts.path(oldest)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			l.mu.Lock()
			l.starts = slices.Insert(l.starts, 0, oldest) // for the next call
			l.mu.Unlock()
			return err
		}
	}
}

// Recycle follows Trim on a full disk. If nothing has been written from the position on,
// the last file starts over from there. That restores the reserve without needing any
// room, and frees the rest. Nobody may be reading the log.
func (l *Log) Recycle(before LSN) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.leading {
		l.idle.Wait()
	}
	if err := l.opts.Fuse.Err(); err != nil || l.written != before || l.start == before || len(l.starts) > 1 {
		return err
	}
	return l.asLeader(l.startOver)
}

func (l *Log) startOver() error {
	l.sizing.Lock()
	defer l.sizing.Unlock()
	size, room := l.size(), int64(LSN(l.limit.Load())-l.written)
	keep := min(size, max(room, l.reserve()*3/2))
	// Under the new name, the old records would look like damage.
	if err := vfs.WriteZeros(l.file, 0, keep); err != nil {
		return err
	}
	if err := l.file.Sync(); err != nil {
		return err
	}
	// Windows renames no open file.
	if err := l.file.Close(); err != nil {
		return err
	}
	if err := l.opts.FS.Rename(l.opts.path(l.start), l.opts.path(l.written)); vfs.IsFull(err) {
		return l.reopen()
	} else if err != nil {
		return err
	}
	if err := l.enter(); err != nil {
		return err
	}
	l.mu.Lock()
	l.starts[0] = l.start
	l.mu.Unlock()
	if err := l.file.Truncate(keep); err != nil {
		return err
	}
	if err := l.file.Sync(); err != nil {
		return err
	}
	l.limit.Add(uint64(keep - room))
	l.free.Add(keep - room)
	return nil
}

func (l *Log) reopen() error {
	f, err := l.opts.FS.Open(l.opts.path(l.start))
	if err == nil {
		l.file = f
	}
	return err
}

// asLeader runs I/O whose failure stops the database. It needs l.mu, with no leader, and
// releases it meanwhile.
func (l *Log) asLeader(run func() error) error {
	l.leading = true
	l.mu.Unlock()
	err := l.opts.Fuse.Blow(work.Protect(run))
	l.mu.Lock()
	l.leading = false
	l.idle.Broadcast()
	return err
}
