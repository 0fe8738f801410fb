// Package toast compresses large values and keeps them out of line, for any
// access method.
//
// A value is cut into chunks that are compressed independently, so a slice costs
// only the chunks that it is in. The chunks stay in the packed form (format.go),
// or each becomes a block of the block file, found through an entry in logged
// pages (directory.go). Rows name the entry and never the blocks, so a value can
// be moved or freed, by its entry's own stamps, without touching its row.
//
// Invariants:
//
//   - Blocks are stored before their entry, and the entry before its row.
//   - A value's id is its entry's number together with the write that stored it.
//     A crash can lose an entry whose row survives, aborted, and the number is
//     then used again; but write ids never recur, so neither does the pair.
//   - A value has one holder at a time. An update may hand it to a new version
//     (tableam.Inheritance), and only the last holder's end is stamped on it.
//   - Memory is allocated for what has been verified, never for a claimed size.
//
// Lock order: directory.mu, then page latches.
package toast

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/sealed"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

type store struct {
	sealed.Mark
	storage tableam.Storage
	entries directory
}

// Values is what an access method gets, and the upkeep that Barge does for it.
type Values interface {
	tableam.LargeValues
	// Vacuum frees the values that no snapshot can see, by their own stamps.
	Vacuum(ctx context.Context) error
}

// Open returns the large values kept in page file 0 and the block file of s.
// It does no I/O.
func Open(s tableam.Storage) Values {
	return &store{storage: s, entries: directory{storage: s}}
}

func (s *store) Describe(packed []byte) (vector.LargeInfo, error) {
	v, err := parse(packed)
	if err != nil {
		return vector.LargeInfo{}, err
	}
	info := vector.LargeInfo{Size: v.size, StoredSize: len(packed), OutOfLine: v.outOfLine}
	if v.outOfLine {
		info.StoredSize = v.stored
	}
	if v.form.compressed() {
		info.Compression = v.form.method().String()
	}
	return info, nil
}

func (s *store) Read(dst, packed []byte, offset, n int) ([]byte, error) {
	v, err := parse(packed)
	if err != nil {
		return dst, err
	}
	if offset < 0 {
		return dst, pgerr.Internal("read of a large value at offset %d", offset)
	}
	if n = min(n, v.size-offset); n <= 0 {
		return dst, nil
	}
	end, out := offset+n, dst
	err = s.eachChunk(&v, offset/chunkSize, chunkCount(end), func(i int, chunk []byte, b *buffers) (err error) {
		start, size := i*chunkSize, v.chunkLen(i)
		from, to := max(offset-start, 0), min(end-start, size)
		if cap(out)-len(out) < to-from {
			// Each chunk that proves sound earns trust in sixteen more.
			done := len(out) - len(dst)
			out = slices.Grow(out, min(n-done, 16*(done+chunkSize)))
		}
		at := len(out)
		switch {
		case len(chunk) == size:
			out = append(out, chunk[from:to]...)
		case to-from == size:
			out = out[:at+size]
			err = decompress(out[at:], chunk, v.form)
		default:
			err = decompress(b.plain[:size], chunk, v.form)
			out = append(out, b.plain[from:to]...)
		}
		return err
	})
	if err != nil {
		return dst, err
	}
	return out, nil
}

func (s *store) Check(packed []byte) error {
	v, err := parse(packed)
	if err != nil {
		return err
	}
	stored := 0
	err = s.eachChunk(&v, 0, chunkCount(v.size), func(i int, chunk []byte, b *buffers) error {
		if stored += len(chunk); len(chunk) == v.chunkLen(i) {
			return nil
		}
		return decompress(b.plain[:v.chunkLen(i)], chunk, v.form)
	})
	if err == nil && v.outOfLine && stored != v.stored {
		return errDamaged
	}
	return err
}

func (s *store) End(w tableam.Write, packed []byte) error {
	v, err := parse(packed)
	if err != nil || !v.outOfLine {
		return err
	}
	return s.entries.end(w, v.id)
}

// buffers is the scratch space for working on one value.
type buffers struct {
	plain [chunkSize]byte
	block [chunkSize + blockSpare]byte
	index []byte
}

// blockSpare leaves the block file ample room for its slack and its checksum.
const blockSpare = 16 * tableam.BlockSlack

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// eachChunk calls visit with the chunks of v from first up to end, as stored.
func (s *store) eachChunk(v *value, first, end int, visit func(i int, chunk []byte, b *buffers) error) error {
	b := bufferPool.Get().(*buffers)
	defer bufferPool.Put(b)
	if v.outOfLine {
		return s.eachBlock(v, first, end, b, visit)
	}
	rest := v.chunks
	for i := range end {
		var chunk []byte
		if chunk, rest = cutChunk(rest); !v.fits(i, len(chunk)) {
			return errDamaged
		}
		if i < first {
			continue
		}
		if err := visit(i, chunk, b); err != nil {
			return err
		}
	}
	if end == chunkCount(v.size) && len(rest) != 0 {
		return errDamaged
	}
	return nil
}

func (s *store) eachBlock(v *value, first, end int, b *buffers, visit func(int, []byte, *buffers) error) error {
	ref, err := s.entries.find(v.id)
	if err != nil {
		return err
	}
	blocks, indexed := s.storage.Blocks(), v.size > chunkSize
	if indexed {
		if int(ref.Len) != chunkCount(v.size)*refSize {
			return errDamaged
		}
		if b.index, err = blocks.Read(ref, b.index[:0]); err != nil {
			return err
		}
	}
	for i := first; i < end; i++ {
		if indexed {
			ref = getRef(b.index[i*refSize:])
		}
		if !v.fits(i, int(ref.Len)) {
			return errDamaged
		}
		chunk, err := blocks.Read(ref, b.block[:0])
		if err != nil {
			return err
		}
		if err := visit(i, chunk, b); err != nil {
			return err
		}
	}
	return nil
}
