package exec

import (
	"math"
	"slices"
	"sync"

	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const (
	minFanout, maxFanout = 4, 64
	// The rows for a partition are written once they take between so many bytes.
	minPieceBytes, maxPieceBytes = 8 << 10, 256 << 10
	// maxLevel ends the dividing of a partition, should that ever fail to help.
	maxLevel = 16
)

// partitioning divides keys by their hashes. Each level divides them in a way that
// is unrelated to those before it, and to the choice of a slot in a keyTable.
type partitioning struct{ level, fanout int }

func (p partitioning) of(hash uint32) int32 {
	return int32(simd.Mix(uint64(p.level+1)<<32, uint64(hash)) >> 32 * uint64(p.fanout) >> 32)
}

// firstPartitioning is for input of unknown size: it is as fine as the memory of
// one worker has buffers for.
func firstPartitioning(memory int64) partitioning {
	return partitioning{0, int(min(max(memory/(8*minPieceBytes), minFanout), maxFanout))}
}

// next divides so many bytes into parts that should fit in memory.
func (p partitioning) next(bytes, memory int64) partitioning {
	return partitioning{p.level + 1, int(min(2+2*bytes/max(memory, 1), int64(firstPartitioning(memory).fanout)))}
}

// partitions holds rows in a temporary file, divided by their first columns. The
// rows of one writer stay in order within a partition.
type partitions struct {
	partitioning
	file       *spillFile
	columns    []ir.Column
	keys       int
	pieceBytes int

	mu      sync.Mutex
	parts   []partition
	writers []*partitionWriter
	// bounds has those of each key, if it is an integer.
	bounds []struct{ least, most int64 }
}

type partition struct {
	pieces []extent
	// bytes is what the rows take in memory.
	rows, bytes int64
	// mixed is set once a row has had another hash than the first.
	hash  uint32
	mixed bool
}

// newPartitions returns partitions that must be closed. The buffers of each writer
// take a part of memory.
func (r *run) newPartitions(n plan.Node, columns []ir.Column, keys int, by partitioning, memory int64) *partitions {
	return &partitions{
		bounds:       slices.Repeat([]struct{ least, most int64 }{{math.MaxInt64, math.MinInt64}}, keys),
		partitioning: by, file: r.newSpillFile(n), columns: columns, keys: keys, parts: make([]partition, by.fanout),
		pieceBytes: int(min(max(memory/int64(4*by.fanout), minPieceBytes), maxPieceBytes)),
	}
}

func (p *partitions) close() { p.file.close() }

func (p *partitions) rows() (total int64) {
	for i := range p.parts {
		total += p.parts[i].rows
	}
	return total
}

// finish writes what the writers still hold, and ends them.
func (p *partitions) finish() error {
	for _, w := range p.writers {
		for i := range w.pending {
			if err := w.flush(i); err != nil {
				return err
			}
		}
		*w = partitionWriter{}
	}
	p.writers = nil
	return nil
}

// source calls a consumer for each of some flat batches, and can do so again.
type source func(consumer) error

// source returns the rows of a partition, once it is finished.
func (p *partitions) source(w *worker, i int) source {
	return func(out consumer) error {
		b := vector.Batch{Columns: newVectors(p.columns)}
		var buf []byte
		for _, e := range p.parts[i].pieces {
			if err := w.cancelled(); err != nil {
				return err
			}
			if err := p.file.read(e, &b, &buf); err != nil {
				return err
			}
			if err := out(&b); err != nil {
				return err
			}
		}
		return nil
	}
}

// divide returns a partition divided further. The result must be closed, even
// after an error.
func (p *partitions) divide(w *worker, n plan.Node, i int, by partitioning, memory int64) (*partitions, error) {
	finer := w.newPartitions(n, p.columns, p.keys, by, memory)
	if err := p.source(w, i)(finer.writer().add); err != nil {
		return finer, err
	}
	return finer, finer.finish()
}

// partitionWriter adds one goroutine's rows to partitions.
type partitionWriter struct {
	to      *partitions
	pending []pendingPiece
	probe   keyProbe
	buf     []byte
}

type pendingPiece struct {
	vector.Batch
	// chosen lists the piece's rows in the batch at hand.
	chosen []int32
	hash   uint32
	mixed  bool
}

func (p *partitions) writer() *partitionWriter {
	w := &partitionWriter{to: p}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writers = append(p.writers, w)
	return w
}

// add takes the selected rows of a batch that is otherwise flat.
func (w *partitionWriter) add(b *vector.Batch) error {
	if w.pending == nil {
		w.pending = make([]pendingPiece, w.to.fanout)
	}
	w.probe.prepare(b.Columns[:w.to.keys], b.Rows)
	for _, row := range b.Selection() {
		hash := uint32(w.probe.hashes[row] >> 32)
		piece := &w.pending[w.to.of(hash)]
		if piece.Rows+len(piece.chosen) == 0 {
			piece.hash = hash
		}
		piece.chosen, piece.mixed = append(piece.chosen, row), piece.mixed || hash != piece.hash
	}
	for i := range w.pending {
		if err := w.take(i, b); err != nil {
			return err
		}
	}
	return nil
}

// take copies the chosen rows to a piece, and writes that when it is full.
func (w *partitionWriter) take(i int, b *vector.Batch) error {
	piece := &w.pending[i]
	if len(piece.chosen) == 0 {
		return nil
	}
	if piece.Columns == nil {
		piece.Columns = newVectors(w.to.columns)
	}
	if piece.Rows+len(piece.chosen) > vector.MaxRows {
		if err := w.flush(i); err != nil {
			return err
		}
	}
	for c, v := range piece.Columns {
		v.Append(b.Columns[c], piece.chosen)
	}
	piece.Rows, piece.chosen = piece.Rows+len(piece.chosen), piece.chosen[:0]
	if piece.bytes() < w.to.pieceBytes {
		return nil
	}
	return w.flush(i)
}

func (p *pendingPiece) bytes() int {
	bytes := 0
	for _, v := range p.Columns {
		bytes += 8*p.Rows + len(v.Data)
	}
	return bytes
}

func (w *partitionWriter) flush(i int) error {
	piece, to := &w.pending[i], w.to
	if piece.Rows == 0 {
		return nil
	}
	e, err := to.file.write(&piece.Batch, &w.buf)
	if err != nil {
		return err
	}
	bytes := piece.bytes()
	to.mu.Lock()
	part := &to.parts[i]
	if part.rows == 0 {
		part.hash = piece.hash
	}
	part.pieces, part.mixed = append(part.pieces, e), part.mixed || piece.mixed || part.hash != piece.hash
	part.rows, part.bytes = part.rows+int64(piece.Rows), part.bytes+int64(bytes)
	for k := range to.bounds {
		if b, v := &to.bounds[k], piece.Columns[k]; v.Type.Kind == sqltype.Int {
			least, most := boundsOf(v)
			b.least, b.most = min(b.least, least), max(b.most, most)
		}
	}
	to.mu.Unlock()
	// A run of rows with one key must not leave every piece with buffers of its size.
	if piece.Rows = 0; bytes > 2*to.pieceBytes {
		piece.Columns = newVectors(to.columns)
	}
	emptyAll(piece.Columns)
	return nil
}
