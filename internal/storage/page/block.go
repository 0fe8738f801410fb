package page

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A block file is named like a page file, and holds blocks with gaps of no
// meaning between appends:
//
//	+---------------+-----+
//	| bytes         | CRC |
//	+---------------+-----+
//
// The CRC-32C covers the block's address as a page's does, then its bytes.
const (
	directAlignment = 4096
	// blockChunk is the most that one write or one record carries.
	blockChunk = 1 << 20
)

// AppendBlocks adds blocks for a write, which is nil for upkeep.
func (f *File) AppendBlocks(w *Write, blocks [][]byte) ([]tableam.BlockRef, error) {
	if err := f.usable(); err != nil || len(blocks) == 0 {
		return nil, err
	}
	total := 0
	for _, b := range blocks {
		if uint64(len(b)) > math.MaxUint32 {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, "block of %d bytes is too large", len(b))
		}
		total += len(b) + crcSize
	}
	direct := w.goesDirect(f, total)
	off := f.reserveBytes(total, direct)
	out := blockWriters.Get().(*blockWriter)
	defer out.release()
	out.file, out.off, out.direct = f, off, direct
	refs := make([]tableam.BlockRef, len(blocks))
	for i, b := range blocks {
		refs[i] = tableam.BlockRef{Offset: off, Len: uint32(len(b))}
		binary.LittleEndian.PutUint32(out.crc[:], wal.Checksum(f.address(off), b))
		out.write(b)
		out.write(out.crc[:])
		off += int64(len(b)) + crcSize
	}
	if out.flush(); out.err != nil {
		return nil, out.err
	}
	if direct {
		w.wroteDirectly(f, 0, 0)
	}
	return refs, nil
}

func (f *File) reserveBytes(n int, align bool) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	off := f.size.Load()
	if align {
		off = (off + directAlignment - 1) &^ (directAlignment - 1)
	}
	f.size.Store(off + uint64(n))
	return int64(off)
}

// blockWriter gathers blocks into large writes. It keeps its first error.
type blockWriter struct {
	file           *File
	off            int64
	direct         bool
	err            error
	crc            [crcSize]byte
	buffer, record []byte
}

var blockWriters = sync.Pool{New: func() any { return new(blockWriter) }}

func (w *blockWriter) release() {
	w.file, w.err = nil, nil
	blockWriters.Put(w)
}

func (w *blockWriter) write(data []byte) {
	for len(data) > 0 {
		n := min(len(data), blockChunk-len(w.buffer))
		w.buffer, data = append(w.buffer, data[:n]...), data[n:]
		if len(w.buffer) == blockChunk {
			w.flush()
		}
	}
}

// flush writes before it logs, so that a checkpoint whose redo point is beyond
// the record finds the file in need of a sync.
func (w *blockWriter) flush() {
	data, off, f := w.buffer, w.off, w.file
	w.buffer, w.off = w.buffer[:0], w.off+int64(len(data))
	if w.err != nil || len(data) == 0 {
		return
	}
	if w.err = f.writeAt(data, off, w.direct); w.err != nil || w.direct || f.space.temp {
		return
	}
	w.record = appendBlocksRecord(w.record[:0], f, off, data)
	_, w.err = f.space.store.opts.Log.Append(w.record)
}

// ReadBlock implements Read of tableam.BlockFile.
func (f *File) ReadBlock(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	if err := f.usable(); err != nil {
		return nil, err
	}
	if ref.Offset < 0 || uint64(ref.Offset)+uint64(ref.Len)+crcSize > f.size.Load() {
		return nil, pgerr.Corrupt(`block at offset %d is beyond the end of file "%s"`, ref.Offset, f.path())
	}
	n := int(ref.Len)
	if cap(buf) < n+tableam.BlockSlack {
		buf = make([]byte, n+tableam.BlockSlack)
	}
	buf = buf[:n+crcSize]
	if err := f.readAt(buf, ref.Offset); err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint32(buf[n:]) != wal.Checksum(f.address(ref.Offset), buf[:n]) {
		return nil, pgerr.Corrupt(`invalid block at offset %d in file "%s"`, ref.Offset, f.path())
	}
	return buf[:n], nil
}
