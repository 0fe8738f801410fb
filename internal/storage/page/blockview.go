package page

import (
	"encoding/binary"
	"sync"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A block has one checksum, so verifying any of it takes reading all of it. Once the cache is
// full, a block that has been read leaves only a checksum for each of its slices. With those, a
// later view reads and verifies just the slices that it wants, and evicts nothing.
const (
	sliceBytes = 2 << 10
	// Blocks of other sizes are always cached whole.
	minSliced, maxSliced = 4 * sliceBytes, 1 << 20
	// viewsToCache is the number of views by slices that earns a block its place in the cache.
	viewsToCache = 32
)

var viewBuffers = sync.Pool{New: func() any { return new([]byte) }}

// View implements tableam.BlockFile.
func (b *Blocks) View(ref tableam.BlockRef, from, to uint32, read func([]byte) error) error {
	if from > to || to > ref.Len {
		return pgerr.Internal("bytes %d to %d are not in a block of %d", from, to, ref.Len)
	}
	p, off, err := b.locate(ref)
	if err != nil {
		return err
	}
	store, n := b.space.store, int(ref.Len)
	if data, _ := store.blockCache.find(p, off, n); data != nil {
		return read(data[from:to])
	}
	sums, views := store.sumCache.find(p, off, n)
	// Only adding a block makes that cache give memory back.
	starved := sums == nil && store.opts.Budget.Used()+sliceBytes > store.opts.Budget.Limit()
	if n < minSliced || n > maxSliced || views%viewsToCache == viewsToCache-1 || starved || store.blockCache.hasRoom(n) {
		data, err := p.read(off, n, nil)
		if err != nil {
			return err
		}
		store.blockCache.add(p, off, n, data)
		return read(data[from:to])
	}
	buf := viewBuffers.Get().(*[]byte)
	defer viewBuffers.Put(buf)
	if cap(*buf) < n+tableam.BlockSlack {
		*buf = make([]byte, 2*n)
	}
	data := (*buf)[:n]
	if sums != nil {
		err = p.readSlices(data, off, int(from), int(to), sums)
	} else if _, err = p.read(off, n, data); err == nil {
		store.sumCache.add(p, off, n, sliceSums(data))
	}
	if err != nil {
		return err
	}
	return read(data[from:to])
}

func sliceAt(block []byte, start int) []byte { return block[start:min(start+sliceBytes, len(block))] }

func sliceSums(block []byte) []byte {
	sums := make([]byte, 0, (len(block)/sliceBytes+1)*crcSize)
	for start := 0; start < len(block); start += sliceBytes {
		sums = binary.LittleEndian.AppendUint32(sums, wal.Checksum(0, sliceAt(block, start)))
	}
	return sums
}

// readSlices fills in at least a range of a block.
func (p *piece) readSlices(block []byte, off int64, from, to int, sums []byte) error {
	from, to = from/sliceBytes*sliceBytes, min((to+sliceBytes-1)/sliceBytes*sliceBytes, len(block))
	if err := p.readAt(block[from:to], off+int64(from)); err != nil {
		return err
	}
	for start := from; start < to; start += sliceBytes {
		if binary.LittleEndian.Uint32(sums[start/sliceBytes*crcSize:]) != wal.Checksum(0, sliceAt(block, start)) {
			return p.invalidBlock(off)
		}
	}
	return nil
}

// forgetBlocks drops what is cached about a piece.
func (s *Store) forgetBlocks(p *piece) {
	s.blockCache.forget(p)
	s.sumCache.forget(p)
}

// BlockCacheBytes returns the most that the cache of blocks holds.
func (s *Store) BlockCacheBytes() int64 { return s.blockCache.limit }
