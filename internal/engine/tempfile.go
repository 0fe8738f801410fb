package engine

import (
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// MaxTempFiles is how many temporary files a connection may have at once. Each takes a
// descriptor.
const MaxTempFiles = 500

var errTooManyTempFiles = pgerr.New(pgerr.ConfigurationLimitExceeded, "too many temporary files").
	WithDetail("A session may have %d at once.", MaxTempFiles).WithHint("Close some cursors.")

// tempSpace is what the temporary files of a connection take. It is safe for concurrent use.
type tempSpace struct {
	limit atomic.Int64

	mu    sync.Mutex
	files int
	bytes int64
}

// SetTempFileLimit bounds the bytes in all the connection's temporary files, unless it is negative.
func (c *Conn) SetTempFileLimit(bytes int64) { c.temp.limit.Store(bytes) }

// TempFile returns a file for spilling, which is deleted when it is closed. It is safe for
// concurrent use.
func (t *Txn) TempFile() (_ vfs.File, err error) {
	c := t.conn
	c.temp.mu.Lock()
	defer c.temp.mu.Unlock()
	if c.temp.files == MaxTempFiles {
		return nil, errTooManyTempFiles
	}
	f := &tempFile{conn: c}
	if f.File, err = c.engine.store.TempFile(); err != nil {
		return nil, err
	}
	c.temp.files++
	return f, nil
}

type tempFile struct {
	vfs.File
	conn *Conn

	// These are guarded by tempSpace.mu. held stands for the bytes of a file in memory.
	size   int64
	held   mem.Meter
	closed bool
}

func (f *tempFile) WriteAt(p []byte, off int64) (int, error) {
	if err := f.growTo(off + int64(len(p))); err != nil {
		return 0, err
	}
	return f.File.WriteAt(p, off)
}

func (f *tempFile) growTo(size int64) error {
	space := &f.conn.temp
	space.mu.Lock()
	defer space.mu.Unlock()
	if size <= f.size || f.closed {
		return nil
	}
	total := space.bytes + size - f.size
	if limit := space.limit.Load(); limit >= 0 && total > limit {
		return pgerr.New(pgerr.ConfigurationLimitExceeded, `temporary file size exceeds "temp_file_limit" (%dkB)`, limit>>10)
	}
	if f.conn.engine.storage.Volatile {
		if err := f.held.Cover(f.conn.backend.Memory, int(size)); err != nil {
			return err
		}
	}
	space.bytes, f.size = total, size
	return nil
}

func (f *tempFile) Close() error {
	space := &f.conn.temp
	space.mu.Lock()
	closed := f.closed
	if f.closed = true; !closed {
		space.files, space.bytes = space.files-1, space.bytes-f.size
	}
	space.mu.Unlock()
	if !closed {
		f.conn.engine.totals.Add(activity.Work{TempFiles: 1, TempBytes: f.size})
	}
	return f.File.Close()
}
