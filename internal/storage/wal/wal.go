// Package wal is the write-ahead log: a sequence of checksummed records, of
// which a crash keeps a prefix that includes everything synced.
//
// Records gather in memory. One goroutine at a time, the leader, writes them
// out, and those who need a sync meanwhile share the next one. A file is synced
// before the next is created, so only the last can have a torn tail. Any failure
// to write or sync blows the fuse.
//
// The log's mutex is last in every lock order, and is not held during I/O.
package wal

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
)

// LSN is a position in the log, in bytes since the database was created.
type LSN uint64

// Options says where a log is and how it behaves.
type Options struct {
	FS   vfs.FS
	Dir  string
	Fuse *vfs.Fuse
	// Salt is a random number that is fixed for the life of the log.
	Salt uint32
	// FileBytes is the size after which the next file is begun.
	FileBytes int64
	// Written, if set, is told the end of the log after each write. It must not block.
	Written func(end LSN)
}

const (
	// Appenders write the buffer out at flushBytes, unless there is a leader. At
	// maxBufferBytes they wait for it.
	flushBytes     = 1 << 20
	maxBufferBytes = 8 << 20
	// Zeros are written ahead of small writes, so that most syncs have no
	// change of the file's size to commit.
	fillBytes  = 128 << 10
	smallWrite = 32 << 10
)

var zeros [fillBytes]byte

// Log is an open log. It is safe for concurrent use.
type Log struct {
	opts   Options
	synced atomic.Uint64

	mu      sync.Mutex
	idle    sync.Cond // signalled when a leader is done
	leading bool
	buffer  []byte // the records that end at end
	short   []byte // for AppendUints
	end     LSN
	starts  []LSN // of the files, rising

	// Owned by the leader.
	spare                  []byte
	file                   vfs.File
	start, written, filled LSN
}

func (o *Options) path(start LSN) string {
	return filepath.Join(o.Dir, fmt.Sprintf("%016x", uint64(start)))
}

// End returns the position after the last record.
func (l *Log) End() LSN {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.end
}

// Append adds a record that starts with its Kind, and returns the position after
// it. It does not keep body.
func (l *Log) Append(body []byte) (LSN, error) {
	crc := Checksum(0, body)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaitRoom()
	return l.add(body, crc)
}

// AppendUints adds a record of uvarints.
func (l *Log) AppendUints(kind Kind, values ...uint64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaitRoom()
	l.short = AppendUints(append(l.short[:0], kind), values...)
	_, err := l.add(l.short, Checksum(0, l.short))
	return err
}

func (l *Log) awaitRoom() {
	for l.leading && len(l.buffer) >= maxBufferBytes {
		l.idle.Wait()
	}
}

// add needs l.mu.
func (l *Log) add(body []byte, crc uint32) (LSN, error) {
	if err := l.opts.Fuse.Err(); err != nil {
		return 0, err
	}
	l.buffer = appendRecord(l.buffer, l.opts.Salt, l.end, LSN(l.synced.Load()), body, crc)
	l.end += LSN(recordSize(len(body)))
	end := l.end
	if len(l.buffer) >= flushBytes && !l.leading {
		return end, l.lead(false)
	}
	return end, nil
}

// Sync returns once the log is durable up to a position.
func (l *Log) Sync(upTo LSN) error {
	if upTo <= LSN(l.synced.Load()) {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for min(upTo, l.end) > LSN(l.synced.Load()) {
		if l.leading {
			l.idle.Wait()
		} else if err := l.lead(true); err != nil {
			return err
		}
	}
	return nil
}

// AppendSync adds a record and makes it durable.
func (l *Log) AppendSync(body []byte) error {
	end, err := l.Append(body)
	if err != nil {
		return err
	}
	return l.Sync(end)
}

// lead writes the buffer out. It needs l.mu, and releases it meanwhile.
func (l *Log) lead(durable bool) error {
	if err := l.opts.Fuse.Err(); err != nil {
		return err
	}
	batch := l.buffer
	l.buffer, l.spare, l.leading = l.spare[:0], batch, true
	l.mu.Unlock()
	err := l.opts.Fuse.Blow(work.Protect(func() error { return l.write(batch, durable) }))
	l.mu.Lock()
	l.leading = false
	l.idle.Broadcast()
	return err
}

func (l *Log) write(batch []byte, durable bool) error {
	if len(batch) > 0 {
		if err := l.writeBatch(batch); err != nil {
			return err
		}
	}
	if durable {
		return l.syncFile()
	}
	l.file.StartWriteback(int64(l.written-l.start)-int64(len(batch)), int64(len(batch)))
	return nil
}

func (l *Log) writeBatch(batch []byte) error {
	if int64(l.written-l.start) >= l.opts.FileBytes {
		if err := l.nextFile(); err != nil {
			return err
		}
	}
	if _, err := l.file.WriteAt(batch, int64(l.written-l.start)); err != nil {
		return err
	}
	l.written += LSN(len(batch))
	size := int64(l.written - l.start)
	if n := min(fillBytes, l.opts.FileBytes-size); n > 0 && l.written >= l.filled && len(batch) < smallWrite {
		// The zeros only buy speed, so a full disk need not fail this commit.
		done, _ := l.file.WriteAt(zeros[:n], size)
		l.filled = l.written + LSN(done)
	}
	if l.opts.Written != nil {
		l.opts.Written(l.written)
	}
	return nil
}

func (l *Log) syncFile() error {
	if l.written == LSN(l.synced.Load()) {
		return nil
	}
	if err := l.file.Sync(); err != nil {
		return err
	}
	l.synced.Store(uint64(l.written))
	return nil
}

func (l *Log) nextFile() error {
	if err := l.syncFile(); err != nil {
		return err
	}
	next, err := l.opts.FS.Create(l.opts.path(l.written))
	if err != nil {
		return err
	}
	old := l.file
	l.file, l.start, l.filled = next, l.written, l.written
	if err := old.Close(); err != nil {
		return err
	}
	if err := l.opts.FS.SyncDir(l.opts.Dir); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.starts = append(l.starts, l.start)
	return nil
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
		if err := l.opts.FS.Remove(l.opts.path(oldest)); err != nil {
			return err
		}
	}
}

// Close drops the records that were not written. If the log may still be in
// use, the fuse must have been blown.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.leading {
		l.idle.Wait()
	}
	return l.file.Close()
}
