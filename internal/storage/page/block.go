package page

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A piece of a block file is named like a page file, with its number times Parts
// added to the part. It holds blocks, with gaps of no meaning between appends:
//
//	+---------------+-----+
//	| bytes         | CRC |
//	+---------------+-----+
//
// The CRC-32C covers the block's address as a page's does, then its bytes. A
// reference has the piece's number above the low pieceBits of its offset.
const (
	pieceBits       = 36
	directAlignment = 4096
	// blockChunk is the most that one write or one record carries.
	blockChunk = 1 << 20
)

// Append adds blocks for a write, which is nil for upkeep.
func (b *Blocks) Append(w *Write, blocks [][]byte) ([]tableam.BlockRef, error) {
	if err := b.space.usable(); err != nil || len(blocks) == 0 {
		return nil, err
	}
	total := 0
	for _, block := range blocks {
		if total += len(block) + crcSize; uint64(len(block)) > math.MaxUint32 || uint64(total) >= 1<<(pieceBits-1) {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, "%d bytes of blocks are too many", total)
		}
	}
	store := b.space.store
	if w != nil || int64(total) < store.opts.DirectBytes {
		return b.append(w, blocks, total)
	}
	// No commit follows upkeep, so it syncs for itself.
	w = &Write{Footprint: new(Footprint)}
	refs, err := b.append(w, blocks, total)
	if err == nil {
		err = store.Prepare(w.Footprint)
	}
	return refs, err
}

func (b *Blocks) append(w *Write, blocks [][]byte, total int) ([]tableam.BlockRef, error) {
	direct := w.goesDirect(b.space, total)
	p, off := b.reserve(w.id(), uint64(total), direct)
	b.space.noteChange()
	out := blockWriters.Get().(*blockWriter)
	defer out.release()
	out.file, out.off, out.direct, out.need = &p.File, off, direct, b.space.store.need(w)
	start := off
	refs := make([]tableam.BlockRef, len(blocks))
	for i, block := range blocks {
		refs[i] = tableam.BlockRef{Offset: int64(p.number())<<pieceBits | off, Len: uint32(len(block))}
		binary.LittleEndian.PutUint32(out.crc[:], wal.Checksum(p.address(off), block))
		out.write(block)
		out.write(out.crc[:])
		off += int64(len(block)) + crcSize
	}
	if out.flush(); out.err != nil {
		p.discard(start, int64(total))
		return nil, out.err
	}
	w.noteAppend(&p.File, start, total)
	if direct {
		w.wroteDirectly(&p.File, 0, 0)
	}
	return refs, nil
}

// blockWriter gathers blocks into large writes. It keeps its first error.
type blockWriter struct {
	file           *File
	off            int64
	direct         bool
	need           wal.Need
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
	if w.err = f.writeFresh(w.need, data, off, w.direct); w.err != nil || w.direct || f.space.temp {
		return
	}
	w.record = appendBlocksRecord(w.record[:0], f, off, data)
	_, w.err = f.space.store.opts.Log.AppendFor(w.need, w.record)
}

// locate returns the piece that has a block, and the offset in it.
func (b *Blocks) locate(ref tableam.BlockRef) (*piece, int64, error) {
	if err := b.space.usable(); err != nil {
		return nil, 0, err
	}
	p, off := b.pieceOf(ref), ref.Offset&(1<<pieceBits-1)
	if p == nil {
		return nil, 0, pgerr.Corrupt("block at offset %d of generation %d is in no file", ref.Offset, b.space.id)
	}
	if uint64(off)+uint64(ref.Len)+crcSize > p.size.Load() {
		return nil, 0, pgerr.Corrupt(`block at offset %d is beyond the end of file "%s"`, off, p.path())
	}
	return p, off, nil
}

// Read implements tableam.BlockFile.
func (b *Blocks) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	p, off, err := b.locate(ref)
	if err != nil {
		return nil, err
	}
	return p.read(off, int(ref.Len), buf)
}

func (p *piece) read(off int64, n int, buf []byte) ([]byte, error) {
	if cap(buf) < n+tableam.BlockSlack {
		buf = make([]byte, n+tableam.BlockSlack)
	}
	buf = buf[:n+crcSize]
	if err := p.readAt(buf, off); err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint32(buf[n:]) != wal.Checksum(p.address(off), buf[:n]) {
		return nil, p.invalidBlock(off)
	}
	return buf[:n], nil
}

func (p *piece) invalidBlock(off int64) error {
	return p.space.damaged(`invalid block at offset %d in file "%s"`, off, p.path())
}
