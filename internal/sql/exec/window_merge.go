package exec

import (
	"math/bits"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// frameMerger computes the frames of a page by merging states.
//
// The ends of the frames cut the rows into segments, each of which is aggregated once. A
// frame is then a tail of the segments before a pivot and a head of those from it on. Heads
// grow as frames advance. Tails are all made when the pivot moves, which it does, to the
// end of a frame, once that frame starts beyond it. So each segment is merged twice at most.
//
//	segments  | a | b | c | d | e |
//	tails       abc  bc  c |
//	head                   | d  de
//
// A long segment, such as all the rows before the page, comes from summaries of the spool's
// batches, so a page costs the same wherever it is in a partition.
type frameMerger struct {
	feed     *frameFeed
	rows     *spool
	newState func(groups int) ir.Accumulator

	// state has a group for each frame, then for segments and heads. The merges within it
	// that from and into list are made together, in that order.
	state      ir.Accumulator
	groups     int32
	from, into []int32
	cuts       []int64

	// summaries has the group of summary for each block of batches computed so far.
	summaries map[batchBlock]int32
	summary   ir.Accumulator
}

// batchBlock is a run of batches whose length is a power of two that divides first.
type batchBlock struct{ first, len int }

// compute sets a row of out for each frame.
func (m *frameMerger) compute(pieces [][]span, out *vector.Vector) error {
	m.state, m.groups, m.from, m.into = m.newState(0), int32(out.Len()), m.from[:0], m.into[:0]
	for _, spans := range pieces {
		if err := m.addPiece(spans); err != nil {
			return err
		}
	}
	if err := m.feed.flush(); err != nil {
		return err
	}
	m.state.Grow(int(m.groups))
	if err := m.state.Merge(m.state, m.from, m.into); err != nil {
		return err
	}
	return m.state.Result(0, out)
}

func (m *frameMerger) merge(from, into int32) {
	m.from, m.into = append(m.from, from), append(m.into, into)
}

// cut lists the ends of spans in order, once each.
func (m *frameMerger) cut(spans []span) {
	m.cuts = m.cuts[:0]
	add := func(row int64) {
		if len(m.cuts) == 0 || m.cuts[len(m.cuts)-1] < row {
			m.cuts = append(m.cuts, row)
		}
	}
	next := 0
	for _, s := range spans {
		for ; next < len(spans) && spans[next].from <= s.to; next++ {
			add(spans[next].from)
		}
		add(s.to)
	}
}

// addPiece arranges for each span to be merged into the group of its frame.
func (m *frameMerger) addPiece(spans []span) error {
	const none = -1
	m.cut(spans)
	base := m.groups
	m.groups += int32(len(m.cuts))
	m.state.Grow(int(m.groups))
	// The frame has the segments from first up to end. Those before fed have had their rows.
	var first, end, fed int32
	pivot, head := int32(none), int32(none)
	for frame, s := range spans {
		if s.len() == 0 {
			continue
		}
		for m.cuts[first] < s.from {
			first++
		}
		headEnd := end
		for m.cuts[end] < s.to {
			end++
		}
		for fed = max(fed, first); fed < end; fed++ {
			if err := m.addSegment(base+fed, span{m.cuts[fed], m.cuts[fed+1]}); err != nil {
				return err
			}
		}
		if first > pivot {
			pivot, head, headEnd = end, none, end
			for segment := end - 1; segment > first; segment-- {
				m.merge(base+segment, base+segment-1)
			}
		}
		for ; headEnd < end; headEnd++ {
			if head == none {
				head, m.groups = m.groups, m.groups+1
			}
			m.merge(base+headEnd, head)
		}
		if first < pivot {
			m.merge(base+first, int32(frame))
		}
		if head != none {
			m.merge(head, int32(frame))
		}
	}
	return nil
}

func (m *frameMerger) addSegment(group int32, rows span) error {
	if rows.len() <= 2*vector.MaxRows {
		return m.feed.add(m.state, group, rows)
	}
	// The batches strictly between those of the first and the last row are whole.
	first, _ := m.rows.locate(rows.from)
	last, lastStart := m.rows.locate(rows.to - 1)
	if err := m.feed.addNow(m.state, group, span{rows.from, m.batchRows(first).to}); err != nil {
		return err
	}
	for block := (batchBlock{first: first + 1}); block.first < last; block.first += block.len {
		block.len = 1 << min(bits.TrailingZeros(uint(block.first)), bits.Len(uint(last-block.first))-1)
		summary, err := m.summarize(block)
		if err != nil {
			return err
		}
		if err := m.state.Merge(m.summary, []int32{summary}, []int32{group}); err != nil {
			return err
		}
	}
	return m.feed.add(m.state, group, span{lastStart, rows.to})
}

// summarize returns the group of summary that has a block's rows.
func (m *frameMerger) summarize(block batchBlock) (int32, error) {
	if group, ok := m.summaries[block]; ok {
		return group, nil
	}
	if m.summaries == nil {
		m.summaries, m.summary = map[batchBlock]int32{}, m.newState(0)
	}
	group := int32(len(m.summaries))
	m.summaries[block] = group
	m.summary.Grow(len(m.summaries))
	if block.len == 1 {
		return group, m.feed.addNow(m.summary, group, m.batchRows(block.first))
	}
	for _, first := range [...]int{block.first, block.first + block.len/2} {
		half, err := m.summarize(batchBlock{first, block.len / 2})
		if err != nil {
			return 0, err
		}
		if err := m.summary.Merge(m.summary, []int32{half}, []int32{group}); err != nil {
			return 0, err
		}
	}
	return group, nil
}

// batchRows returns the rows of a batch that is not the spool's last. Only this stage
// adds to the spool, so no lock is needed.
func (m *frameMerger) batchRows(batch int) span {
	return span{m.rows.entries[batch].firstRow, m.rows.entries[batch+1].firstRow}
}
