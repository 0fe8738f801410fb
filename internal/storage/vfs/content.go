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
}

func (c *content) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, failure("read file", "in memory", fs.ErrInvalid)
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
		return 0, failure("write to file", "in memory", fs.ErrInvalid)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for rest := p; len(rest) > 0; {
		i, at := int(off/chunkSize), int(off%chunkSize)
		n := copy(c.chunk(i, min(chunkSize, at+len(rest)))[at:], rest)
		rest, off = rest[n:], off+int64(n)
		c.size = max(c.size, off)
	}
	return len(p), nil
}

// chunk returns chunk i, at least n bytes long.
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
	}
	return c.chunks[i]
}

func (c *content) Truncate(size int64) error {
	if size < 0 {
		return failure("truncate file", "in memory", fs.ErrInvalid)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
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

func (*content) Sync() error                 { return nil }
func (*content) StartWriteback(int64, int64) {}
func (*content) Close() error                { return nil }

// copyFrom makes c equal to other. Nobody else may be using either.
func (c *content) copyFrom(other *content) {
	c.size, c.chunks = other.size, make([][]byte, len(other.chunks))
	for i, chunk := range other.chunks {
		c.chunks[i] = slices.Clone(chunk)
	}
}
