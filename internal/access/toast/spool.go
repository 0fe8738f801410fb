package toast

import (
	"sync"

	"github.com/barge/barge/tableam"
)

// spoolSize is how much is gathered for one append to the block file.
const spoolSize = 4 << 20

// spool gathers out-of-line values, so that many share one write and one change
// of the directory. It belongs to one goroutine.
type spool struct {
	store  *store
	write  tableam.Write // nil for a vacuum that moves values
	frozen bool

	buffer *spoolBuffer
	// refs locates the chunks that have been appended, but whose values have no
	// entry yet. The buffer's chunks come after them.
	refs   []tableam.BlockRef
	sealed []sealedValue
	// The chunks of the value being added are those from first up to count.
	first, count int
}

// sealedValue is a value with all its chunks: those from first up to end.
type sealedValue struct {
	entry      uint64
	first, end int
}

type spoolBuffer struct {
	data    []byte
	ends    []int
	blocks  [][]byte
	entries []entry
}

var spoolBuffers = sync.Pool{New: func() any { return new(spoolBuffer) }}

// add takes the next chunk of a value.
func (s *spool) add(chunk []byte) error {
	if s.buffer != nil && len(s.buffer.data)+len(chunk) > spoolSize {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if s.buffer == nil {
		s.buffer = spoolBuffers.Get().(*spoolBuffer)
	}
	b := s.buffer
	if need := len(b.data) + len(chunk); need > cap(b.data) {
		b.data = append(make([]byte, 0, min(8*need, spoolSize)), b.data...)
	}
	b.data = append(b.data, chunk...)
	b.ends = append(b.ends, len(b.data))
	s.count++
	return nil
}

// seal ends a value, and returns its id.
func (s *spool) seal() (valueID, error) {
	number, err := s.store.entries.allocate(s.write.ID())
	if err != nil {
		s.abandon()
		return valueID{}, err
	}
	s.sealAs(number)
	return valueID{number, s.write.ID()}, nil
}

func (s *spool) sealAs(entry uint64) {
	s.sealed, s.first = append(s.sealed, sealedValue{entry, s.first, s.count}), s.count
}

// abandon leaves the chunks added since the last seal to no value.
func (s *spool) abandon() { s.first = s.count }

// flush stores the buffered chunks, and the entries of the sealed values.
func (s *spool) flush() error {
	b := s.buffer
	if b == nil {
		return nil
	}
	if s.write != nil {
		defer s.store.entries.tidy.Store(false)
	}
	refs, err := b.appendTo(s.store.storage.Blocks(), s.write)
	if err != nil {
		return err
	}
	s.refs = append(s.refs, refs...)
	if err := s.recordSealed(b); err != nil {
		return err
	}
	s.refs = append(s.refs[:0], s.refs[s.first:]...)
	s.buffer, s.sealed, s.first, s.count = nil, s.sealed[:0], 0, len(s.refs)
	spoolBuffers.Put(b)
	return nil
}

// appendTo empties the buffer into the block file.
func (b *spoolBuffer) appendTo(file tableam.BlockFile, w tableam.Write) ([]tableam.BlockRef, error) {
	if len(b.ends) == 0 {
		return nil, nil
	}
	b.blocks = b.blocks[:0]
	start := 0
	for _, end := range b.ends {
		b.blocks, start = append(b.blocks, b.data[start:end]), end
	}
	refs, err := file.Append(w, b.blocks)
	if err == nil {
		b.data, b.ends = b.data[:0], b.ends[:0]
	}
	return refs, err
}

// recordSealed stores the indexes of the sealed values, using the empty buffer b,
// and then their entries.
func (s *spool) recordSealed(b *spoolBuffer) error {
	for _, v := range s.sealed {
		if v.end-v.first == 1 {
			continue
		}
		for _, ref := range s.refs[v.first:v.end] {
			b.data = appendRef(b.data, ref)
		}
		b.ends = append(b.ends, len(b.data))
	}
	indexes, err := b.appendTo(s.store.storage.Blocks(), s.write)
	if err != nil {
		b.data, b.ends = b.data[:0], b.ends[:0]
		return err
	}
	b.entries = b.entries[:0]
	for _, v := range s.sealed {
		ref := s.refs[v.first]
		if v.end-v.first > 1 {
			ref, indexes = indexes[0], indexes[1:]
		}
		b.entries = append(b.entries, entry{v.entry, ref, v.end-v.first > 1})
	}
	return s.store.entries.record(s.write, s.frozen, b.entries)
}
