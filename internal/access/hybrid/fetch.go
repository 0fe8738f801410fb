package hybrid

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// denseRows is the number of rows from which decoding their whole block is
// cheaper than reading each alone.
const denseRows = 16

// Fetch first finds which segment rows are visible, and then merges those with
// the heap's, so that ids from both parts in any order still make full batches.
func (t *table) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	if !slices.ContainsFunc(ids, inSegment) {
		return t.rows.Fetch(ctx, o, ids, emit)
	}
	if err := work.Err(ctx); err != nil {
		return err
	}
	if err := t.directory.load(ctx); err != nil {
		return err
	}
	f := fetchers.Get().(*fetcher)
	defer f.release()
	f.start(t, &o, ids, emit)
	if err := f.findHits(); err != nil {
		return err
	}
	if len(f.inHeap.ids) != 0 {
		if len(f.hits) == 0 {
			return t.rows.Fetch(ctx, o, f.inHeap.ids, f.onOnlyHeapRows)
		}
		if err := t.rows.Fetch(ctx, o, f.inHeap.ids, f.onHeapRows); err != nil {
			return err
		}
	}
	if err := f.addHits(int32(len(ids))); err != nil {
		return err
	}
	return f.flush()
}

// placed is some ids, each with a position among those that a caller gave.
type placed struct {
	ids    []tableam.RowID
	places []int32
}

func (p *placed) add(id tableam.RowID, place int32) {
	p.ids, p.places = append(p.ids, id), append(p.places, place)
}

func (p *placed) reset() { p.ids, p.places = p.ids[:0], p.places[:0] }

// divide sorts ids by the part of the table that they are in.
func divide(ids []tableam.RowID, inHeap, inSegments *placed) {
	inHeap.reset()
	inSegments.reset()
	for i, id := range ids {
		if inSegment(id) {
			inSegments.add(id, int32(i))
		} else {
			inHeap.add(id, int32(i))
		}
	}
}

// hit is a segment row that is to be fetched.
type hit struct {
	layout          *layout
	id              tableam.RowID
	position, place int32
}

// fetcher is one call of Fetch.
type fetcher struct {
	fetchCall
	inHeap, inSegments placed
	stamps             probe
	hits               []hit

	// out has the rows of batch, and then those that are about to be added.
	out     placed
	batch   vector.Batch
	vectors []vector.Vector
	// whole holds the group's decoded blocks if it is dense, and copies their bytes.
	whole  []*vector.Vector
	copies [][]byte
	rows   []int32
	sizes  []int
	block  colenc.Block

	// These are bound once, since passing a new closure would allocate.
	onHeapRows, onOnlyHeapRows func(tableam.Fetched) error
	onChunk, onBlock           func([]byte) error
}

// fetchCall is what a fetcher does not keep between calls.
type fetchCall struct {
	tableam.ScanOptions
	table *table
	emit  func(tableam.Fetched) error
	sight sight
	// next is the first hit that has not been added, and bytes the batch's size.
	next, bytes int

	// The hits up to groupEnd are in one group of a layout.
	layout          *layout
	group, groupEnd int
	dense           bool
	// onBlock reads a row of column, which is at target in the batch.
	column      *column
	target, row int
}

var fetchers = sync.Pool{New: func() any {
	f := new(fetcher)
	f.onHeapRows, f.onOnlyHeapRows, f.onChunk, f.onBlock = f.mergeHeapRows, f.passHeapRows, f.readChunk, f.readBlock
	return f
}}

func (f *fetcher) start(t *table, o *tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) {
	f.ScanOptions, f.table, f.emit, f.sight.snapshot = *o, t, emit, o.Snapshot
	if o.Snapshot == nil {
		f.sight.snapshot = unaborted{t}
	}
	divide(ids, &f.inHeap, &f.inSegments)
	f.out.reset()
	f.vectors, f.batch.Columns = mem.Resize(f.vectors, len(o.Columns)), mem.Resize(f.batch.Columns, len(o.Columns))
	for i := range f.vectors {
		f.batch.Columns[i] = &f.vectors[i]
	}
	f.clear()
}

func (f *fetcher) release() {
	for i := range f.vectors {
		f.vectors[i].Large = nil
	}
	for _, v := range f.whole {
		v.Reset(sqltype.Type{}, 0)
	}
	clear(f.hits)
	f.fetchCall, f.hits, f.whole, f.block = fetchCall{}, f.hits[:0], f.whole[:0], colenc.Block{}
	fetchers.Put(f)
}

func (f *fetcher) findHits() error {
	var s *segment
	for ids, places := f.inSegments.ids, f.inSegments.places; len(ids) > 0; {
		n := near(ids)
		if s == nil || s.number != numberOf(ids[0]) {
			s = f.table.directory.find(numberOf(ids[0]))
		}
		if s != nil && f.sight.seesSegment(s, f.Stats) {
			l, ended, err := f.endedIn(s, offsetOf(ids[0]), offsetOf(ids[n-1])+1)
			if err != nil {
				return err
			}
			for i, id := range ids[:n] {
				var found bool
				ended, found = covering(ended, offsetOf(id))
				if position, exists := l.find(offsetOf(id)); exists && !found {
					f.hits = append(f.hits, hit{l, id, int32(position), places[i]})
				}
			}
		}
		ids, places = ids[n:], places[n:]
	}
	return nil
}

// endedIn returns, in order, the runs in a range that the snapshot sees.
func (f *fetcher) endedIn(s *segment, from, to int) (*layout, []run, error) {
	if f.Snapshot == nil {
		return s.layout.Load(), nil, nil
	}
	l, err := f.stamps.read(&f.table.directory, s, from, to)
	if err != nil || len(f.stamps.runs) == 0 {
		return l, nil, err
	}
	f.Stats.VisibilityChecks.Add(int64(len(f.stamps.runs)))
	runs := slices.DeleteFunc(f.stamps.runs, func(r run) bool { return !f.sight.sees(r.end) })
	sortRuns(runs)
	return l, runs, nil
}

// passHeapRows hands on the heap's batch when there is nothing to merge it with.
func (f *fetcher) passHeapRows(got tableam.Fetched) error {
	f.rows = f.rows[:0]
	for _, place := range got.Places {
		f.rows = append(f.rows, f.inHeap.places[place])
	}
	got.Places = f.rows
	return f.emit(got)
}

func (f *fetcher) mergeHeapRows(got tableam.Fetched) error {
	for _, v := range got.Batch.Columns {
		if err := v.Load(); err != nil {
			return err
		}
	}
	placeOf := func(row int) int32 { return f.inHeap.places[got.Places[row]] }
	for row := 0; row < len(got.IDs); {
		if err := f.addHits(placeOf(row)); err != nil {
			return err
		}
		first := row
		for ; row < len(got.IDs) && (f.next == len(f.hits) || placeOf(row) < f.hits[f.next].place); row++ {
			f.out.add(got.IDs[row], placeOf(row))
		}
		if err := f.addRows(got.Batch.Columns, vector.Range(first, row)); err != nil {
			return err
		}
	}
	return nil
}

// addHits adds the segment rows that come before a place.
func (f *fetcher) addHits(before int32) (err error) {
	for err == nil && f.next < len(f.hits) && f.hits[f.next].place < before {
		if f.next == f.groupEnd {
			if err := f.enterGroup(); err != nil {
				return err
			}
		}
		f.rows = f.rows[:0]
		for ; f.next < f.groupEnd && f.hits[f.next].place < before; f.next++ {
			h := &f.hits[f.next]
			f.out.add(h.id, h.place)
			f.rows = append(f.rows, h.position-f.layout.starts[f.group])
		}
		if f.dense {
			err = f.addRows(f.whole, f.rows)
		} else {
			err = f.addSingly(f.rows)
		}
	}
	return err
}

// enterGroup moves to the group of the next hit, and decodes it if it is dense.
func (f *fetcher) enterGroup() error {
	l := f.hits[f.next].layout
	f.layout, f.group = l, l.groupOf(int(f.hits[f.next].position))
	for _, h := range f.hits[f.next:] {
		if h.layout != l || h.position < l.starts[f.group] || h.position >= l.starts[f.group+1] {
			break
		}
		f.groupEnd++
	}
	if f.dense = f.groupEnd-f.next >= denseRows; !f.dense {
		return nil
	}
	f.whole, f.copies = mem.Resize(f.whole, len(f.Columns)), mem.Resize(f.copies, len(f.Columns))
	for i, id := range f.Columns {
		if f.whole[i] == nil {
			f.whole[i] = new(vector.Vector)
		}
		f.whole[i].Reset(f.Schema.Columns[id].Type, 0)
	}
	for i, id := range f.Columns {
		if f.column = l.column(id); f.column == nil {
			fillMissing(f.whole[i], &f.Schema.Columns[id], l.groupRows(f.group))
		} else if err := f.view(i); err != nil {
			return err
		}
	}
	f.Stats.Decoded.Add(int64(len(f.Columns) * l.groupRows(f.group)))
	return nil
}

// view reads from the cache for the column at a position of the batch.
func (f *fetcher) view(target int) error {
	k, _ := f.column.chunkOf(f.group)
	f.target = target
	if extent := f.column.extents[f.group].Load(); extent != 0 {
		return f.table.directory.blocks.View(k.ref, uint32(extent>>32), uint32(extent), f.onBlock)
	}
	return f.table.directory.blocks.View(k.ref, 0, k.ref.Len, f.onChunk)
}

// readChunk notes where all its blocks are, and reads the group's.
func (f *fetcher) readChunk(chunk []byte) error {
	k, first := f.column.chunkOf(f.group)
	var wanted []byte
	for g, rest := first, chunk; g < int(k.end); g++ {
		block, after, ok := cutBlock(rest)
		if !ok {
			return f.layout.corrupt(f.column, g)
		}
		end := uint64(len(chunk) - len(after))
		f.column.extents[g].Store((end-uint64(len(block)))<<32 | end)
		if rest = after; g == f.group {
			wanted = block
		}
	}
	return f.readBlock(wanted)
}

func (f *fetcher) readBlock(data []byte) (err error) {
	if f.dense {
		// Decoded text may borrow from its block, which the cache only lends.
		f.copies[f.target] = append(slices.Grow(f.copies[f.target][:0], len(data)+tableam.BlockSlack), data...)
		data = f.copies[f.target]
	}
	if !f.layout.parse(&f.block, data, f.column, f.group) {
		return f.layout.corrupt(f.column, f.group)
	}
	if large := largeOf(&f.block, f.table.storage); f.dense {
		err = f.block.Decode(f.whole[f.target], large)
	} else {
		err = f.block.AppendRow(&f.vectors[f.target], f.row, large)
	}
	if err != nil {
		return f.layout.corrupt(f.column, f.group)
	}
	return nil
}

// addSingly adds rows of the group, decoding one value at a time.
func (f *fetcher) addSingly(rows []int32) error {
	f.Stats.Decoded.Add(int64(len(rows) * len(f.Columns)))
	for _, row := range rows {
		f.row = int(row)
		for i, id := range f.Columns {
			if err := f.addValue(i, id); err != nil {
				return err
			}
		}
		if f.batch.Rows++; f.full(0) {
			if err := f.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fetcher) addValue(i, id int) error {
	dst := &f.vectors[i]
	if f.column = f.layout.column(id); f.column != nil {
		if err := f.view(i); err != nil {
			return err
		}
	} else if missing := f.Schema.Columns[id].Missing; missing != nil {
		dst.Append(missing, nil)
	} else {
		dst.AppendNull()
	}
	size, err := spanSize(dst, f.batch.Rows)
	f.bytes += size
	return err
}

// addRows adds rows of loaded vectors.
func (f *fetcher) addRows(from []*vector.Vector, rows []int32) error {
	f.sizes = mem.Resize(f.sizes, len(rows))
	sizes := f.sizes
	clear(sizes)
	for _, v := range from {
		if _, err := measure(v, rows, sizes); err != nil {
			return err
		}
	}
	for len(rows) > 0 {
		n := 0
		for ; n < len(rows) && !f.full(n); n++ {
			f.bytes += sizes[n]
		}
		for i, v := range from {
			f.vectors[i].Append(v, rows[:n])
		}
		f.batch.Rows, rows, sizes = f.batch.Rows+n, rows[n:], sizes[n:]
		if f.full(0) {
			if err := f.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// full reports whether the batch must end once it has some more rows.
func (f *fetcher) full(more int) bool {
	return f.bytes >= vector.TargetBytes || f.batch.Rows+more == vector.MaxRows
}

func (f *fetcher) flush() error {
	n := f.batch.Rows
	if n == 0 {
		return nil
	}
	err := f.emit(tableam.Fetched{Batch: &f.batch, IDs: f.out.ids[:n], Places: f.out.places[:n]})
	f.out.ids, f.out.places = slices.Delete(f.out.ids, 0, n), slices.Delete(f.out.places, 0, n)
	f.clear()
	return err
}

func (f *fetcher) clear() {
	f.batch.Rows, f.batch.Sel, f.bytes = 0, nil, 0
	for i, id := range f.Columns {
		f.vectors[i].Reset(f.Schema.Columns[id].Type, 0)
	}
}
