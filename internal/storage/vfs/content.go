package vfs

import (
	"io"
	"io/fs"
	"slices"
	"sync"
)

const chunkSize = 256 << 10

// content is a file in memory. It is kept in chunks so that a large file grows
// without being copied. Bytes beyond the length of a chunk are zeros.
type content struct {
	mu     sync.RWMutex
	chunks [][]byte
	size   int64
	// shared is set while other files may have the very list of chunks. After that,
	// borrowed tells the chunks that they may still have.
	shared   bool
	borrowed []bool
}

// NewMemFile returns an empty file in memory that has no name.
func NewMemFile() File { return new(content) }

func (c *content) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, Failure("read file", "in memory", fs.ErrInvalid)
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	total := int(max(0, min(int64(len(p)), c.size-off)))
	for rest := p[:total]; len(rest) > 0; {
		i, at := int(off/chunkSize), int(off%chunkSize)
		n, copied := min(len(rest), chunkSize-at), 0
		if i < len(c.chunks) && at < len(c.chunks[i]) {
			copied = copy(rest[:n], c.chunks[i][at:])
		}
		clear(rest[copied:n])
		rest, off = rest[n:], off+int64(n)
	}
	if total < len(p) {
		return total, io.EOF
	}
	return total, nil
}

func (c *content) WriteAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, Failure("write to file", "in memory", fs.ErrInvalid)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unshare()
	for rest := p; len(rest) > 0; {
		i, at := int(off/chunkSize), int(off%chunkSize)
		n := copy(c.chunk(i, min(chunkSize, at+len(rest)))[at:], rest)
		rest, off = rest[n:], off+int64(n)
		c.size = max(c.size, off)
	}
	return len(p), nil
}

// unshare must come before a change to the list of chunks.
func (c *content) unshare() {
	if c.shared {
		c.chunks, c.borrowed, c.shared = slices.Clone(c.chunks), slices.Repeat([]bool{true}, len(c.chunks)), false
	}
}

// chunk returns chunk i for writing, at least n bytes long.
func (c *content) chunk(i, n int) []byte {
	if i >= len(c.chunks) {
		c.chunks = append(c.chunks, make([][]byte, i+1-len(c.chunks))...)
	}
	if old := c.chunks[i]; len(old) < n {
		size := chunkSize
		if i == 0 {
			size = min(chunkSize, max(n, 2*len(old)))
		}
		c.chunks[i] = make([]byte, size)
		copy(c.chunks[i], old)
	} else if i < len(c.borrowed) && c.borrowed[i] {
		c.chunks[i] = slices.Clone(old)
	}
	if i < len(c.borrowed) {
		c.borrowed[i] = false
	}
	return c.chunks[i]
}

func (c *content) Truncate(size int64) error {
	if size < 0 {
		return Failure("truncate file", "in memory", fs.ErrInvalid)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unshare()
	if i, at := int(size/chunkSize), int(size%chunkSize); i < len(c.chunks) {
		c.chunks = slices.Delete(c.chunks, i+1, len(c.chunks))
		c.chunks[i] = c.chunks[i][:min(at, len(c.chunks[i]))]
	}
	c.size = size
	return nil
}

func (c *content) Size() (int64, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.size, nil
}

func (c *content) Allocate(off, n int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.size = max(c.size, off+n)
	return nil
}

func (*content) Discard(int64, int64)        {}
func (*content) Sync() error                 { return nil }
func (*content) StartWriteback(int64, int64) {}
func (*content) Close() error                { return nil }

// copyFrom makes c equal to other in constant time: each copies a chunk when it first
// writes to it.
func (c *content) copyFrom(other *content) {
	other.mu.Lock()
	other.shared = true
	chunks, size := other.chunks, other.size
	other.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chunks, c.size, c.shared = chunks, size, true
}

// Copy gives an empty file the contents of another. Two files in memory share them until
// either is written.
func Copy(dst, src File) error {
	to, _ := dst.(*content)
	if from, ok := src.(*content); ok && to != nil {
		to.copyFrom(from)
		return nil
	}
	size, err := src.Size()
	if err == nil {
		_, err = io.Copy(io.NewOffsetWriter(dst, 0), io.NewSectionReader(src, 0, size))
	}
	return err
}
