package exec

import (
	"math/bits"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// windowStage adds the calls of one window to sorted rows. It spools them until a batch
// ends a partition, and then computes all the partitions that are complete, a batch at a
// time. So many small ones cost no more than a large one, and a huge one goes to disk.
type windowStage struct {
	w    *worker
	out  consumer
	rows *spool
	slicer

	partitionKey, orderKey     *keyRow
	newPartition, newPeerGroup []bool
	// partitions has the first spooled row of each, and peerGroups a bit for the first of each.
	partitions []int64
	peerGroups bitmap

	cursors []*spoolCursor
	framer  *framer
	calls   []windowCall
	page    windowPage
	result  vector.Batch
}

// windowPage is a spooled batch whose results are being computed.
type windowPage struct {
	*vector.Batch
	// first is the number of its first row, and places has an entry for each row.
	first  int64
	places []place
}

// place is where a row stands.
type place struct {
	partition, peers span
	// peerGroup counts from 1 in each partition.
	peerGroup int64
}

// span is the spooled rows from one up to, not including, another.
type span struct{ from, to int64 }

func (s span) len() int64            { return s.to - s.from }
func (s span) has(row int64) bool    { return s.from <= row && row < s.to }
func (s span) clamp(row int64) int64 { return min(max(row, s.from), s.to) }

// windowCall computes one call.
type windowCall interface {
	// compute returns a value for each row of a page. Pages come in order, starting
	// from row 0 whenever the spool has been filled anew.
	compute(p *windowPage) (*vector.Vector, error)
}

func newWindowStage(w *worker, n plan.Node, spec plan.WindowSpec, layout []ir.Column, offsets frameOffsets, out consumer) *windowStage {
	s := &windowStage{
		w: w, out: out, rows: w.newSpool(n, layout),
		partitionKey: newKeyRow(layout, spec.PartitionBy), orderKey: newKeyRow(layout, keyColumns(spec.OrderBy)),
	}
	w.closers = append(w.closers, s.rows.close)
	s.framer = newFramer(s, spec, layout, offsets)
	for _, call := range spec.Calls {
		if call.Func.Accumulator != nil {
			s.calls = append(s.calls, newFrameAggregate(s, call, layout))
		} else {
			s.calls = append(s.calls, newWindowFunction(s, call, layout))
		}
	}
	return s
}

func (s *windowStage) push(b *vector.Batch) error {
	s.newPartition = mem.Resize(s.newPartition, b.Rows)
	clear(s.newPartition)
	s.partitionKey.markChanges(b, s.newPartition)
	s.newPeerGroup = append(s.newPeerGroup[:0], s.newPartition...)
	s.orderKey.markChanges(b, s.newPeerGroup)
	open := b.Rows - 1
	for open >= 0 && !s.newPartition[open] {
		open--
	}
	if open < 0 {
		return s.hold(b, 0, b.Rows)
	}
	if err := s.hold(b, 0, open); err != nil {
		return err
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.hold(b, open, b.Rows)
}

func (s *windowStage) hold(b *vector.Batch, from, to int) error {
	if from == to {
		return nil
	}
	row := s.rows.rows()
	s.peerGroups.cover(row + int64(to-from))
	for i := from; i < to; i, row = i+1, row+1 {
		if s.newPartition[i] {
			s.partitions = append(s.partitions, row)
		}
		if s.newPeerGroup[i] {
			s.peerGroups.set(row)
		}
	}
	return s.rows.add(s.slice(b, from, to))
}

// finish ends a morsel.
func (s *windowStage) finish() error {
	s.partitionKey.known = false
	return s.flush()
}

// flush outputs the spooled rows with their results.
func (s *windowStage) flush() error {
	total := s.rows.rows()
	s.peerGroups.cover(total + 1)
	s.peerGroups.set(total)
	s.partitions = append(s.partitions, total)
	var at place
	ends, reader := s.partitions[1:], s.rows.reader()
	for i, row := 0, int64(0); row < total; i++ {
		b, err := reader.read(i)
		if err != nil {
			return err
		}
		s.page = windowPage{b, row, mem.Resize(s.page.places, b.Rows)}
		for j := range s.page.places {
			if row == at.partition.to {
				at.partition, at.peerGroup, ends = span{row, ends[0]}, 0, ends[1:]
			}
			if row == at.peers.to {
				at.peers, at.peerGroup = span{row, s.peerGroups.after(row)}, at.peerGroup+1
			}
			s.page.places[j] = at
			row++
		}
		if err := s.output(); err != nil {
			return err
		}
	}
	s.rows.close()
	s.partitions, s.peerGroups = s.partitions[:0], s.peerGroups[:0]
	for _, c := range s.cursors {
		c.span = span{}
	}
	return nil
}

func (s *windowStage) output() error {
	if err := s.w.cancelled(); err != nil {
		return err
	}
	if err := s.framer.compute(&s.page); err != nil {
		return err
	}
	s.result.Columns, s.result.Rows = append(s.result.Columns[:0], s.page.Columns...), s.page.Rows
	for _, call := range s.calls {
		v, err := call.compute(&s.page)
		if err != nil {
			return err
		}
		s.result.Columns = append(s.result.Columns, v)
	}
	return s.out(&s.result)
}

// spoolCursor reads rows of a spool by their numbers, fastest if they are near each other.
type spoolCursor struct {
	reader *spoolReader
	// batch is the spool's with that number, and has the rows of span.
	batch  *vector.Batch
	number int
	span
}

func (s *windowStage) newCursor() *spoolCursor {
	c := &spoolCursor{reader: s.rows.reader()}
	s.cursors = append(s.cursors, c)
	return c
}

// seek loads the batch that has a row, and returns the row's position there.
func (c *spoolCursor) seek(row int64) (_ int, err error) {
	if !c.has(row) {
		c.number, c.from = c.reader.spool.locate(row)
		if c.batch, err = c.reader.read(c.number); err != nil {
			return 0, err
		}
		c.to = c.from + int64(c.batch.Rows)
	}
	return int(row - c.from), nil
}

type bitmap []uint64

// cover makes room for n bits.
func (b *bitmap) cover(n int64) {
	for int64(len(*b))<<6 < n {
		*b = append(*b, 0)
	}
}

func (b *bitmap) set(i int64) { (*b)[i>>6] |= 1 << (i & 63) }

// after returns the first set bit after i. There must be one.
func (b *bitmap) after(i int64) int64 {
	for i++; ; i = (i | 63) + 1 {
		if word := (*b)[i>>6] >> (i & 63); word != 0 {
			return i + int64(bits.TrailingZeros64(word))
		}
	}
}
