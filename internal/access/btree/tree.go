// Package btree keeps an ordered set of byte strings, called entries, in logged
// pages. An entry is a key, a row id and a payload; no entry is a prefix of another.
//
// The root is always page 0, and a page is referred to by its parent alone: there
// are no sibling links and no stored free list. A descent learns the bounds of its
// leaf from the separators that it passes, and reaches the next leaf by descending
// to that bound. So every split, merge and move is one small atomic change, and the
// tree is whole wherever a crash cuts the log. Pages that a crash leaks are found
// by the next vacuum.
//
// Readers take no lock but one page latch at a time. Every change of shape raises
// a counter while it holds its latches; a reader that finds the counter changed
// under a latch starts again. Writers share Tree.structure, and take it exclusively
// only to change the shape, or to insert a unique key whose rivals may lie in
// several leaves.
//
// Lock order: Tree.vacuuming, Tree.structure, page latches.
package btree

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

const (
	pageFile = 0
	root     = tableam.PageNo(0)
	// DefaultFill is the usual fill factor, and always that of the upper levels.
	DefaultFill = 90
)

// Tree is one B-tree. It is safe for concurrent use.
type Tree struct {
	storage tableam.Storage
	pages   tableam.PageFile
	name    string
	fill    int

	shape atomic.Uint64
	// entries follows every change, and is the true number once counted is set.
	entries atomic.Int64
	counted atomic.Bool

	vacuums   atomic.Uint64
	vacuuming sync.Mutex
	structure sync.RWMutex
	// free has pages that are out of the tree: all of them once swept is set.
	free  pageSet
	swept bool
}

// Open returns the tree kept in s, which may never have been written. At most one
// may be open on a storage. Builds and rising keys fill leaves to fill percent.
// The name is for messages.
func Open(s tableam.Storage, name string, fill int) *Tree {
	return &Tree{storage: s, pages: s.Pages(pageFile), name: name, fill: fill}
}

func (t *Tree) corrupt(no tableam.PageNo, what string) error {
	return pgerr.Corrupt(`page %d of index "%s" %s`, no, t.name, what)
}

// fillBytes returns how much of a node to fill when nothing is expected to land in
// it later.
func (t *Tree) fillBytes(level int) int {
	if level > 0 {
		return capacity * DefaultFill / 100
	}
	return capacity * t.fill / 100
}

// load returns a private copy of a node, to be given back with release.
func (t *Tree) load(no tableam.PageNo) (*node, error) {
	n := nodes.Get().(*node)
	err := t.pages.View(no, func(p *tableam.Page) error {
		if *n = node(*p); !n.sane() {
			return t.corrupt(no, "has a bad header")
		}
		return nil
	})
	if err == nil && !n.wellFormed() {
		err = t.corrupt(no, "has bad cells")
	}
	return n, err
}

// blame, when deferred, turns a panic into corruption if the node is malformed. So a visit
// need not verify every cell first, and a bad page does not stop the database.
func (t *Tree) blame(no tableam.PageNo, n *node, err *error) {
	if r := recover(); r == nil {
		return
	} else if n.sane() && n.wellFormed() {
		panic(r)
	}
	*err = t.corrupt(no, "has bad cells")
}

var nodes = sync.Pool{New: func() any { return new(node) }}

func blank(level int) *node {
	n := nodes.Get().(*node)
	n.reset(level)
	return n
}

func release(n *node) { nodes.Put(n) }

// image is the next contents of a page.
type image struct {
	no   tableam.PageNo
	node *node
}

// reshape replaces pages in one change. It needs t.structure exclusively.
func (t *Tree) reshape(w tableam.Write, images ...image) error {
	slices.SortFunc(images, func(a, b image) int { return cmp.Compare(a.no, b.no) })
	return t.storage.Change(w, func(e tableam.Editor) error {
		for _, im := range images {
			p, err := e.Page(pageFile, im.no)
			if err != nil {
				return err
			}
			cells := tableam.PageSize - im.node.get(heapAt)
			copy(p[levelAt:], im.node[levelAt:slotsAt+slotSize*im.node.count()])
			copy(p[cells:], im.node[cells:])
		}
		t.shape.Add(1)
		return nil
	})
}

// allocate needs t.structure exclusively.
func (t *Tree) allocate() (tableam.PageNo, error) {
	if no, ok := t.free.lowest(); ok {
		t.free.remove(no)
		return no, nil
	}
	return t.pages.Extend(1)
}

// errMoved ends a descent that a change of shape has overtaken.
var errMoved = errors.New("the tree changed shape")

// step is a node on the way down, and the slot that was followed there.
type step struct {
	no   tableam.PageNo
	slot int
}

// descent finds the node that covers a key. It is reused, with its callback, so
// that a lookup allocates nothing.
type descent struct {
	tree *Tree
	key  []byte
	// below asks for the node that covers what comes just before key, or the end if
	// key is nil.
	below bool
	// level is that of the node wanted. A lower root will do instead.
	level int
	// arrive, if set, is called with the node under its latch. Otherwise the node is
	// not read, unless it is the root.
	arrive func(*node)

	// The results. The node covers the strings from lower up to upper, which are
	// empty where it has no bound.
	no           tableam.PageNo
	path         []step
	lower, upper []byte

	shape   uint64
	expect  int // the level of page no, or -1 for the root
	arrived bool
	visit   func(*tableam.Page) error
}

// run descends a tree that has a root. Its caller either holds t.structure or is
// ready for errMoved.
func (d *descent) run() error {
	if d.visit == nil {
		d.visit = d.visitPage
	}
	t := d.tree
	d.no, d.path, d.lower, d.upper = root, d.path[:0], d.lower[:0], d.upper[:0]
	d.shape, d.expect, d.arrived = t.shape.Load(), -1, false
	for !d.arrived && (d.expect != d.level || d.arrive != nil) {
		if err := t.pages.View(d.no, d.visit); err != nil {
			if t.shape.Load() != d.shape {
				return errMoved
			}
			return err
		}
	}
	return nil
}

// runUnlocked is run for a caller that need not hold t.structure. It takes the
// lock only when changes of shape keep overtaking it.
func (d *descent) runUnlocked() error {
	const attempts = 4
	for range attempts {
		if err := d.run(); !errors.Is(err, errMoved) {
			return err
		}
	}
	d.tree.structure.RLock()
	defer d.tree.structure.RUnlock()
	return d.run()
}

func (d *descent) visitPage(p *tableam.Page) (err error) {
	n := (*node)(p)
	defer d.tree.blame(d.no, n, &err)
	if d.tree.shape.Load() != d.shape {
		return errMoved
	}
	if !n.sane() || d.expect >= 0 && n.level() != d.expect {
		return d.tree.corrupt(d.no, "has a bad header")
	}
	if d.arrived = n.level() <= d.level; d.arrived {
		if d.arrive != nil {
			d.arrive(n)
		}
		return nil
	}
	i := d.choose(n)
	if i > 0 {
		d.lower = append(d.lower[:0], n.entry(i)...)
	}
	if i+1 < n.count() {
		d.upper = append(d.upper[:0], n.entry(i+1)...)
		// Whoever goes on from such a bound would never end.
		if !d.below && compare(d.upper, d.key) <= 0 {
			return d.tree.corrupt(d.no, "has entries out of order")
		}
	}
	d.path = append(d.path, step{d.no, i})
	d.no, d.expect = n.child(i), n.level()-1
	return nil
}

func (d *descent) choose(n *node) int {
	count := n.count()
	if d.below && d.key == nil {
		return count - 1
	}
	i := n.search(1, count, d.key)
	if !d.below && i < count && compare(n.entry(i), d.key) == 0 {
		return i
	}
	return i - 1
}

// covers reports whether a string belongs in the node that was found.
func (d *descent) covers(s []byte) bool {
	return (len(d.upper) == 0 || compare(s, d.upper) < 0) && compare(s, d.lower) >= 0
}

// Summary returns the numbers of entries and of pages. The first is estimated from
// a sample if a large tree has been neither built nor vacuumed since it was opened.
func (t *Tree) Summary() (entries, pages int64, err error) {
	const sample = 64
	if t.counted.Load() {
		return t.entries.Load(), int64(t.pages.Count()), nil
	}
	t.structure.RLock()
	defer t.structure.RUnlock()
	pages = int64(t.pages.Count())
	taken := min(pages, sample)
	for i := range taken {
		err := t.pages.View(tableam.PageNo((2*i+1)*pages/(2*taken)), func(p *tableam.Page) error {
			if n := (*node)(p); n.level() == 0 {
				entries += int64(n.count())
			}
			return nil
		})
		if err != nil {
			return 0, 0, err
		}
	}
	return entries * pages / max(taken, 1), pages, nil
}
