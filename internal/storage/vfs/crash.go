package vfs

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/barge/barge/internal/storage/interval"
)

const sectorSize = 512

// disk is what the runs of a simulator share until the power fails.
type disk struct {
	mu        sync.Mutex
	rand      *rand.Rand
	root      *node
	histories map[*node]*history
	capacity  int64
	// stale has the files that show what a failed sync has lost.
	stale []*node
}

func newDisk(seed uint64) *disk {
	return &disk{rand: rand.New(rand.NewPCG(seed, 0)), root: newDir(), histories: map[*node]*history{}, capacity: Unlimited}
}

// history is a node as it was last synced, and what has been done to it since.
type history struct {
	synced node
	writes []write
	links  [][]link // each group survives or is lost as a whole
	// taken has the sectors that take up space, which those of a hole do not.
	taken interval.Set
}

func (d *disk) history(n *node) *history {
	h := d.histories[n]
	if h == nil {
		h = &history{}
		if n.entries != nil {
			h.synced.entries = map[string]*node{}
		}
		d.histories[n] = h
	}
	return h
}

func (h *history) sync() {
	for _, w := range h.writes {
		_ = w.apply(&h.synced.content) // an invalid write changed nothing the first time either
	}
	for _, links := range h.links {
		setLinks(h.synced.entries, links)
	}
	h.writes, h.links = nil, nil
}

// failSync forgets a file's unsynced writes, after storing what a power cut might
// have. Truncations are the journal's affair, and are not lost.
func (d *disk) failSync(n *node) {
	h, c := d.history(n), crash{rand: d.rand}
	odds := c.odds()
	for _, w := range h.writes {
		if w.truncate {
			_ = w.apply(&h.synced.content)
		} else {
			c.maybeApply(w, odds, &h.synced.content)
		}
	}
	h.writes, d.stale = nil, append(d.stale, n)
}

// evict drops some stale files from the system's cache.
func (d *disk) evict() {
	for _, n := range d.stale {
		if h := d.history(n); d.rand.IntN(4) == 0 {
			n.copyFrom(&h.synced.content)
			for _, w := range h.writes {
				_ = w.apply(&n.content)
			}
		}
	}
}

type write struct {
	off      int64
	data     []byte
	truncate bool
}

func (w write) apply(c *content) error {
	if w.truncate {
		return c.Truncate(w.off)
	}
	_, err := c.WriteAt(w.data, w.off)
	return err
}

// link gives a name to a node, or with a nil node removes the name.
type link struct {
	name string
	node *node
}

func setLinks(entries map[string]*node, links []link) {
	for _, l := range links {
		if l.node == nil {
			delete(entries, l.name)
		} else {
			entries[l.name] = l.node
		}
	}
}

// crash builds the disk that is left after a power cut.
type crash struct {
	from, to *disk
	rand     *rand.Rand
	done     map[*node]*node
}

// odds picks how likely each part of something is to survive. The extremes are
// common, since independent coin flips would almost never produce them.
func (c *crash) odds() float64 { return [...]float64{0, 0.5, 0.9, 1}[c.rand.IntN(4)] }

func (c *crash) survivor(old *node) *node {
	if n := c.done[old]; n != nil {
		return n
	}
	n := &node{}
	c.done[old] = n
	h := c.from.history(old)
	if old.entries != nil {
		n.entries = c.survivingEntries(h)
	} else {
		c.survivingContent(h, &n.content)
	}
	next := c.to.history(n)
	next.synced.entries, next.taken = maps.Clone(n.entries), slices.Clone(h.taken)
	next.synced.copyFrom(&n.content)
	next.taken.Remove(sectorsTo(n.size), math.MaxUint64)
	return n
}

func (c *crash) survivingEntries(h *history) map[string]*node {
	entries, odds := maps.Clone(h.synced.entries), c.odds()
	for _, links := range h.links {
		if c.rand.Float64() < odds {
			setLinks(entries, links)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entries[name] = c.survivor(entries[name])
	}
	return entries
}

func (c *crash) survivingContent(h *history, dst *content) {
	dst.copyFrom(&h.synced.content)
	odds := c.odds()
	for _, w := range h.writes {
		c.maybeApply(w, odds, dst)
	}
}

func (c *crash) maybeApply(w write, odds float64, dst *content) {
	switch {
	case c.rand.Float64() >= odds:
	case w.truncate || c.rand.IntN(2) == 0:
		_ = w.apply(dst)
	default:
		c.tear(w, dst)
	}
}

func (c *crash) tear(w write, dst *content) {
	odds := c.odds()
	if c.rand.IntN(2) == 0 {
		// The new length can reach the disk without the data.
		dst.size = max(dst.size, w.off+int64(len(w.data)))
	}
	for len(w.data) > 0 {
		n := min(len(w.data), sectorSize-int(w.off%sectorSize))
		if c.rand.Float64() < odds {
			_, _ = dst.WriteAt(w.data[:n], w.off)
		}
		w.data, w.off = w.data[n:], w.off+int64(n)
	}
}
