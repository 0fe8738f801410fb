package heap

import (
	"math"
	"sync"

	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

const (
	// chunkPages is the least that is appended at once before a write ends: enough
	// to go straight to the file.
	chunkPages = 128
	// fewPages is the size below which rows are moved one by one to fill the page
	// before them, rather than leave it part empty.
	fewPages = 16
)

// chunk is pages in private memory. It grows as needed, so that a small write
// holds little.
type chunk struct {
	pages []tableam.Page
	// Scratch space for moving the rows and reporting their ids.
	pos []int32
	ids []tableam.RowID
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func newChunk() *chunk { return chunks.Get().(*chunk) }

func (c *chunk) release() {
	if c != nil {
		c.pages = c.pages[:0]
		chunks.Put(c)
	}
}

func (c *chunk) page(i int) *page { return (*page)(&c.pages[i]) }

func (c *chunk) count() (rows int) {
	for i := range c.pages {
		rows += c.page(i).count()
	}
	return rows
}

func (c *chunk) rows() rowList {
	c.pos = c.pos[:0]
	for i := range c.pages {
		c.pos = c.page(i).appendOffsets(c.pos, i*tableam.PageSize)
	}
	return rowList{bytesOf(c.pages), c.pos}
}

// fill adds rows, and returns those for which limit pages have no room.
func (c *chunk) fill(rows rowList, begin tableam.WriteID, reserve, limit int) rowList {
	for n := len(c.pages); ; n++ {
		if n > 0 {
			rows = rows.from(c.page(n-1).fill(rows, begin, reserve))
		}
		if len(rows.pos) == 0 || n == limit {
			return rows
		}
		c.extend(1)
		c.pages[n] = tableam.Page{}
		if begin == tableam.FrozenID {
			c.page(n).set(visibilityFlags)
		}
	}
}

// extend adds n pages with undefined contents.
func (c *chunk) extend(n int) {
	n += len(c.pages)
	if n > cap(c.pages) {
		// Few steps, each of a size that later writes can use again.
		size := max(n, 2*chunkPages+fewPages)
		for _, step := range [...]int{chunkPages, fewPages, 1} {
			if n <= step {
				size = step
			}
		}
		c.pages = append(make([]tableam.Page, 0, size), c.pages...)
	}
	c.pages = c.pages[:n]
}

// output takes chunks in their final order, and stores them in large writes.
type output struct {
	placer
	placed   func(part int, ids []tableam.RowID) error
	pending  *chunk
	shares   []share // whose rows are in pending, if placed is set
	appended bool
}

// share is a number of consecutive rows from one part.
type share struct{ part, rows int }

// add takes over a chunk.
func (o *output) add(part int, c *chunk) error {
	if o.placed != nil {
		o.shares = append(o.shares, share{part, c.count()})
	}
	switch {
	case o.pending == nil:
		o.pending, c = c, nil
	case len(c.pages) < fewPages:
		o.pending.fill(c.rows(), o.begin, o.reserve, math.MaxInt)
	default:
		at := len(o.pending.pages)
		o.pending.extend(len(c.pages))
		copy(o.pending.pages[at:], c.pages)
	}
	c.release()
	if len(o.pending.pages) < chunkPages {
		return nil
	}
	return o.flush()
}

func (o *output) flush() error {
	c := o.pending
	if c == nil {
		return nil
	}
	o.pending, c.ids = nil, c.ids[:0]
	defer c.release()
	if err := o.store(c); err != nil {
		return err
	}
	return o.report(c.ids)
}

// store appends a chunk's pages, unless they are few or a vacuum has left room.
func (o *output) store(c *chunk) (err error) {
	t, byRows := o.table, len(c.pages) < fewPages
	if !byRows {
		if byRows, err = t.space.roomy(o.floor); err != nil {
			return err
		}
	}
	if byRows {
		c.ids, err = o.place(c.rows(), c.ids)
	} else {
		err = o.appendPages(c)
	}
	if err == nil {
		t.census.add(t.storage, o.write.ID(), c.count())
	}
	return err
}

func (o *output) appendPages(c *chunk) error {
	t := o.table
	t.growing.RLock()
	defer t.growing.RUnlock()
	first, err := t.pages.Append(o.write, c.pages)
	if err != nil {
		return err
	}
	for i := range c.pages {
		t.watermarks.raise(first+tableam.PageNo(i), beginStamps, o.begin)
	}
	if o.begin == tableam.FrozenID {
		if err := t.visible.markFrozen(o.write, first, c.pages); err != nil {
			return err
		}
		o.marked += int64(len(c.pages))
	}
	o.appended, o.floor = true, first+tableam.PageNo(len(c.pages))
	t.space.appended(o.floor - 1)
	for i := 0; o.placed != nil && i < len(c.pages); i++ {
		c.ids = appendIDs(c.ids, first+tableam.PageNo(i), 0, c.page(i).count())
	}
	return nil
}

// report tells each part's ids, no more at once than can be fetched at once.
func (o *output) report(ids []tableam.RowID) error {
	for _, s := range o.shares {
		for s.rows > 0 {
			n := min(s.rows, vector.MaxRows)
			if err := o.placed(s.part, ids[:n:n]); err != nil {
				return err
			}
			ids, s.rows = ids[n:], s.rows-n
		}
	}
	o.shares = o.shares[:0]
	return nil
}
