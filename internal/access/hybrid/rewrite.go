package hybrid

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// revisionBytes is how much a vacuum gathers for one append, which may cost a sync.
const revisionBytes = 16 << 20

// revisions is new layouts of segments, with their chunks that are not stored yet.
type revisions struct {
	segments []*segment
	layouts  []*layout
	chunks   [][]byte
	bytes    int
}

// revise gives a segment a new layout, by the next call of switchLayouts. It
// keeps the chunks.
func (v *vacuum) revise(s *segment, l *layout, chunks [][]byte) error {
	r := &v.revisions
	r.segments, r.layouts, r.chunks = append(r.segments, s), append(r.layouts, l), append(r.chunks, chunks...)
	for _, c := range chunks {
		r.bytes += len(c)
	}
	if r.bytes < revisionBytes {
		return nil
	}
	return v.switchLayouts()
}

func (v *vacuum) switchLayouts() error {
	r := v.revisions
	if v.revisions = (revisions{}); len(r.layouts) == 0 {
		return nil
	}
	if err := storeLayouts(v.directory.blocks, nil, r.layouts, r.chunks); err != nil {
		return err
	}
	for i, s := range r.segments {
		if err := v.switchLayout(s, r.layouts[i]); err != nil {
			return err
		}
	}
	return nil
}

func (v *vacuum) switchLayout(s *segment, l *layout) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if err := v.table.storage.Change(nil, slotFor(s.slot, l, s.begin()).put); err != nil {
		return err
	}
	removed := s.layout.Swap(l).liveRows() - l.liveRows()
	v.directory.ended.fold(v.table.storage, removed)
	v.stats.Removed += int64(removed)
	return nil
}

// rewrite encodes the rows that are not gone anew, in full groups. Stamps go by
// offset, so writers carry on meanwhile.
func (v *vacuum) rewrite(ctx context.Context, s *segment, old *layout) error {
	schema := rewriteSchema(v.Schema, old)
	w := v.table.newWriter(tableam.WriteOptions{Schema: schema})
	w.rewriting = true
	e := newEncoder(w)
	defer e.release()
	p := newPile(schema)
	defer p.release()
	offsets, err := v.copyLiveRows(ctx, old, e, p)
	if err != nil {
		return err
	}
	l, chunks := p.layout(len(p.groups))
	l.number, l.ordinal, l.span, l.offsets = old.number, old.ordinal, old.span, ranked(offsets)
	for i, c := range chunks {
		chunks[i] = slices.Clone(c)
	}
	v.stats.Rewritten++
	return v.revise(s, l, chunks)
}

// rewriteSchema has the columns of a layout that are worth keeping. A dropped
// one stays if it is needed to end its out-of-line values.
func rewriteSchema(table *tableam.Schema, l *layout) *tableam.Schema {
	s := new(tableam.Schema)
	for _, c := range l.columns {
		typ := typeOfKind(c.kind)
		if c.id < len(table.Columns) {
			if def := &table.Columns[c.id]; !def.Dropped {
				typ = def.Type
			} else if !c.outOfLine {
				continue
			}
		}
		for len(s.Columns) < c.id {
			s.Columns = append(s.Columns, tableam.Column{Dropped: true})
		}
		s.Columns = append(s.Columns, tableam.Column{Type: typ})
	}
	return s
}

// copyLiveRows adds the rows that are not gone to a pile, and returns their offsets.
func (v *vacuum) copyLiveRows(ctx context.Context, l *layout, e *encoder, p *pile) (bitset, error) {
	o := tableam.ScanOptions{Schema: e.w.Schema, Stats: new(tableam.ScanStats)}
	for id := range o.Schema.Columns {
		if !o.Schema.Columns[id].Dropped {
			o.Columns = append(o.Columns, id)
		}
	}
	r := newReader(&o, o.Columns)
	defer r.release()
	r.open(v.table.storage, l, o.Columns)
	b, offsets := &vector.Batch{Columns: make([]*vector.Vector, len(o.Schema.Columns))}, newBitset(l.span)
	for g := range l.groups() {
		if err := work.Err(ctx); err != nil {
			return nil, err
		}
		if r.sel = l.gone.appendAbsent(r.sel[:0], int(l.starts[g]), int(l.starts[g+1])); len(r.sel) == 0 {
			continue
		}
		b.Rows, b.Sel, r.ids = l.groupRows(g), r.sel, l.appendRowIDs(r.ids[:0], g)
		for _, row := range b.Sel {
			offsets.add(offsetOf(r.ids[row]))
		}
		for i, id := range o.Columns {
			r.stored[i].group, b.Columns[id] = g, &r.vectors[i]
			r.vectors[i].SetStored(r.stored[i].def.Type, &r.stored[i])
		}
		if err := e.stage(p, b); err != nil {
			return nil, err
		}
	}
	return offsets, e.seal(p)
}

// reclaimBlocks frees the blocks that no layout needs, and then those that keep
// much freed space from going back, by storing them anew.
func (v *vacuum) reclaimBlocks(ctx context.Context) error {
	if err := v.retain(ctx); err != nil {
		return err
	}
	list, err := v.directory.list(ctx)
	if err != nil {
		return err
	}
	moved := false
	for _, s := range list.segments {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if !v.worthMoving(s) {
			continue
		}
		if err := v.move(s); err != nil {
			return err
		}
		moved = true
	}
	if err := v.switchLayouts(); err != nil || !moved {
		return err
	}
	return v.retain(ctx)
}

func (v *vacuum) retain(ctx context.Context) error {
	return v.directory.blocks.Retain(func(keep func(tableam.BlockRef)) error {
		// Only a list taken now has the segments of every write that has ended.
		list, err := v.directory.list(ctx)
		if err != nil {
			return err
		}
		for _, s := range list.segments {
			for ref := range s.layout.Load().refs {
				keep(ref)
			}
		}
		return nil
	})
}

func (v *vacuum) worthMoving(s *segment) bool {
	for ref := range s.layout.Load().refs {
		if v.directory.blocks.Sparse(ref) {
			return s.begin() == tableam.FrozenID || v.table.storage.Status(s.begin()) == tableam.Committed
		}
	}
	return false
}

// move stores a segment's entry and its sparse chunks anew, as they are.
func (v *vacuum) move(s *segment) error {
	old, blocks := s.layout.Load(), v.directory.blocks
	l := old.withGone(old.gone)
	l.columns = slices.Clone(l.columns)
	var chunks [][]byte
	for i := range l.columns {
		c := &l.columns[i]
		c.chunks = slices.Clone(c.chunks)
		for j, k := range c.chunks {
			if !blocks.Sparse(k.ref) {
				continue
			}
			data, err := blocks.Read(k.ref, nil)
			if err != nil {
				return err
			}
			chunks, c.chunks[j].ref = append(chunks, data), tableam.BlockRef{}
		}
	}
	return v.revise(s, l, chunks)
}
