// Package catalog holds the descriptors of schema objects and the immutable
// image in which statements look them up.
//
// A [Catalog] has the latest committed image. A [Txn] lays its own changes over
// that, takes in others' commits at each lookup, and publishes its changes when
// it commits. A [Scope] adds a search path. Images share their structure, so a
// change costs the same however many objects there are.
//
// The changes of concurrent transactions commute, because of the locks that
// each holds until it has published them:
//
//   - Creating an object locks its name, and the object, exclusively.
//   - Changing or dropping an object locks it against other changes.
//   - Depending on an object, its schema included, locks it against dropping.
//
// Roles and the descriptions of databases are in a catalog of their own, which all
// databases share. A Txn has a second layer on that one, under the same rules.
//
// Temporary objects are in the image like any other, in a schema of their
// connection. Only objects of that schema may depend on them.
//
// Catalog.mu is never held while waiting for a lock.
package catalog

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Catalog is the committed state of one database's schema, or of what all the
// databases of a directory share. It is safe for concurrent use.
type Catalog struct {
	// shared and database are zero in the shared catalog.
	shared   *Catalog
	database OID

	newID func() (OID, error)
	head  atomic.Pointer[commit]

	mu sync.Mutex
	// pending has the transactions that are committing, and pendingCount their
	// number, for readers that would rather not take mu.
	pending      []*pendingCommit
	pendingCount atomic.Int32
}

// A commit is one link in the chain of committed images. The chain points
// forwards, so it is kept only as far back as some transaction needs it.
type commit struct {
	image   *image
	changes map[OID]Object
	next    atomic.Pointer[commit]
}

type pendingCommit struct {
	base *commit
	// result is base's image with the changes.
	result  *image
	changes map[OID]Object
	visible func() bool
}

// New returns a shared catalog of the given objects. It and the catalogs of its
// databases take the ids of new ones from newID. Those are multiples of IDStep.
func New(objects []Object, newID func() (OID, error)) *Catalog {
	return emptyImage().catalog(objects, newID)
}

func (m *image) catalog(objects []Object, newID func() (OID, error)) *Catalog {
	all := make(map[OID]Object, len(objects))
	for _, o := range objects {
		all[o.ID()] = o
	}
	c := &Catalog{newID: newID}
	c.head.Store(&commit{image: m.with(all)})
	return c
}

// ForDatabase returns a catalog of the given objects, for one of the databases of a
// shared catalog.
func (c *Catalog) ForDatabase(number OID, objects []Object) *Catalog {
	own := systemImage.catalog(objects, c.newID)
	own.shared, own.database = c, number
	return own
}

// latest returns the newest commit. It first publishes, on their behalf, the
// changes of transactions whose rows have become visible, so that nobody who
// has read those rows can fail to find the objects that came with them.
func (c *Catalog) latest() *commit {
	if c.pendingCount.Load() > 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, p := range slices.Clone(c.pending) {
			if p.visible() {
				c.settle(p, true)
			}
		}
	}
	return c.head.Load()
}

func (c *Catalog) announce(p *pendingCommit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = append(c.pending, p)
	c.pendingCount.Add(1)
}

// settle publishes or discards p, unless that has been done. It needs c.mu.
func (c *Catalog) settle(p *pendingCommit, committed bool) {
	i := slices.Index(c.pending, p)
	if i < 0 {
		return
	}
	if committed {
		head := c.head.Load()
		next := &commit{image: p.result, changes: p.changes}
		if head != p.base {
			next.image = head.image.with(p.changes)
		}
		head.next.Store(next)
		c.head.Store(next)
	}
	c.pending = slices.Delete(c.pending, i, i+1)
	c.pendingCount.Add(-1)
}
