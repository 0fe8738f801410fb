// Package wal is the write-ahead log: a sequence of checksummed records, of
// which a crash keeps a prefix that includes everything synced.
//
// Records gather in memory. One goroutine at a time, the leader, writes them
// out, and those who need a sync meanwhile share the next one. A file is synced
// before the next is created, so only the last can have a torn tail. Any failure
// to write or sync blows the fuse.
//
// The last file is given its room on the disk before a record is accepted, so a full
// disk refuses an append, which changes nothing, and cannot fail a write. The end of
// that room is a reserve, which only some records may use: see Need.
//
// Log.sizing and then Log.mu are last in every lock order, and the latter is not held
// during I/O.
package wal

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/vfs"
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
	// Full, if set, is told when the disk is too full for a record, or soon will be and
	// the log is long. It must not block.
	Full func()
}

const (
	// Appenders write the buffer out at flushBytes, unless there is a leader. At
	// maxBufferBytes they wait for it.
	flushBytes     = 1 << 20
	maxBufferBytes = 8 << 20
	// Zeros are written ahead of small writes, so that most syncs have no
	// change of the file's extents to commit.
	fillBytes  = 128 << 10
	smallWrite = 32 << 10
)

// Log is an open log. It is safe for concurrent use.
type Log struct {
	opts   Options
	synced atomic.Uint64
	// limit is the position up to which the last file has room, and changes under sizing.
	// free is how much of that room is neither used nor promised.
	limit  atomic.Uint64
	free   atomic.Int64
	sizing sync.Mutex

	mu      sync.Mutex
	idle    sync.Cond // signalled when a leader is done
	leading bool
	buffer  []byte // the records that end at end
	short   []byte // for AppendUints
	end     LSN
	starts  []LSN // of the files, rising

	// Owned by the leader, which changes file and start under sizing.
	spare                  []byte
	file                   vfs.File
	start, written, filled LSN
	nextAt                 LSN // where to begin another file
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

// Append adds an Ordinary record that starts with its Kind, and returns the position
// after it. It does not keep body.
func (l *Log) Append(body []byte) (LSN, error) { return l.AppendFor(Ordinary, body) }

// AppendFor is Append for any need.
func (l *Log) AppendFor(need Need, body []byte) (LSN, error) {
	room, err := l.Secure(need, RecordSize(body))
	if err != nil {
		return 0, err
	}
	return room.Append(body)
}

// AppendUints adds a record of up to three uvarints.
func (l *Log) AppendUints(need Need, kind Kind, values ...uint64) error {
	room, err := l.Secure(need, ShortRecord)
	if err != nil {
		return err
	}
	defer room.Release()
	return room.AppendUints(kind, values...)
}

func (l *Log) awaitBuffer() {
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

// AppendSync adds a record, for which the reserve may be used, and makes it durable.
func (l *Log) AppendSync(body []byte) error {
	end, err := l.AppendFor(Finishing, body)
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
	l.buffer, l.spare = l.spare[:0], batch
	return l.asLeader(func() error { return l.write(batch, durable) })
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
	if l.written >= l.nextAt {
		if err := l.nextFile(); err != nil {
			return err
		}
	}
	if _, err := l.file.WriteAt(batch, int64(l.written-l.start)); err != nil {
		return err
	}
	l.written += LSN(len(batch))
	if end := min(l.written+fillBytes, l.nextAt, LSN(l.limit.Load())); end > l.written && l.written >= l.filled && len(batch) < smallWrite {
		// The zeros only buy speed, so a failure need not fail this commit.
		_ = vfs.WriteZeros(l.file, int64(l.written-l.start), int64(end-l.written))
		l.filled = end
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
