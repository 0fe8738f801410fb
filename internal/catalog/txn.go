package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// Txn is the catalog as one transaction sees it: the latest committed image
// with its own changes. It is for one goroutine at a time. To abort it, forget
// it and release its locks.
type Txn struct {
	// The embedded layer is on the database's own catalog.
	layer
	shared layer
	locks  *lock.Owner
	// tempName is the name of the connection's temporary schema.
	tempName string
}

// A layer is a transaction's changes to one catalog.
type layer struct {
	catalog *Catalog
	// The rest is set by the first change. own is base's image with changes.
	changes map[OID]Object
	base    *commit
	own     *image
}

// Begin starts a transaction that takes its locks through an owner, and keeps
// temporary objects in the schema with the given name.
func (c *Catalog) Begin(locks *lock.Owner, tempName string) Txn {
	return Txn{layer: layer{catalog: c}, shared: layer{catalog: c.shared}, locks: locks, tempName: tempName}
}

// image returns the present state, with all that others have committed.
func (t *layer) image() *image {
	latest := t.catalog.latest()
	if t.own == nil {
		return latest.image
	}
	for t.base != latest {
		t.base = t.base.next.Load()
		t.own = t.own.with(t.base.changes)
	}
	return t.own
}

// set records a change; a nil object is a drop.
func (t *layer) set(id OID, o Object) {
	if t.own == nil {
		t.base = t.catalog.latest()
		t.own, t.changes = t.base.image, map[OID]Object{}
	}
	t.own = t.own.with(map[OID]Object{id: o})
	t.changes[id] = o
}

// Object returns the object with an id, or nil. It takes no lock.
func (t *Txn) Object(id OID) Object { return t.image().object(id) }

// IsTemporary reports whether an object ends with its connection.
func (t *Txn) IsTemporary(o Object) bool { return t.image().temporarySchema(o) != nil }

// TemporarySchema returns the connection's temporary schema, or nil.
func (t *Txn) TemporarySchema() *Namespace { return t.image().namespace(t.tempName) }

// LockTag names the lock on an object.
func LockTag(id OID) lock.Tag { return lock.Tag{Kind: lock.Object, ID: uint64(id)} }

// Lock locks an object and returns it as it is then, or nil if it is gone.
func (t *Txn) Lock(ctx context.Context, id OID, mode lock.Mode) (Object, error) {
	if err := checkSystemObject(id, mode); err != nil {
		return nil, err
	}
	fresh, err := t.locks.Acquire(ctx, LockTag(id), mode)
	if err != nil {
		return nil, err
	}
	o := t.Object(id)
	if o == nil && fresh {
		t.locks.Release(LockTag(id), mode)
	}
	return o, nil
}

// MarkLocks returns a function that releases the locks that have been taken since. Nothing
// may have been changed under them.
func (t *Txn) MarkLocks() (release func()) {
	mark := t.locks.Mark()
	return func() { t.locks.ReleaseSince(mark) }
}

// lockFound locks what find returns, and returns it as it is once locked. While
// this waits the name may go, or pass to another object, so it looks again.
func (t *Txn) lockFound(ctx context.Context, mode lock.Mode, find func(*image) (Object, error)) (Object, error) {
	before := t.image()
	o, err := find(before)
	for o != nil && err == nil {
		id := o.ID()
		if err := checkSystemObject(id, mode); err != nil {
			return nil, err
		}
		var fresh bool
		if fresh, err = t.locks.Acquire(ctx, LockTag(id), mode); err != nil {
			return nil, err
		}
		after := t.image()
		if after == before {
			return o, nil
		}
		before = after
		if o, err = find(after); o != nil && o.ID() == id {
			return o, err
		}
		if fresh {
			t.locks.Release(LockTag(id), mode)
		}
	}
	return nil, err
}

// Claim reserves the name of an object that is about to be created, waiting for
// any other transaction that is creating one of that name. If the name is
// taken, it returns the object that has it instead, locked in the given mode.
func (t *Txn) Claim(ctx context.Context, o Object, mode lock.Mode) (existing Object, err error) {
	key := o.key()
	tag := lock.Tag{Kind: lock.Name, ID: uint64(key.namespace), Name: key.name}
	if f, ok := o.(*Function); ok {
		tag.Name = f.Signature()
	}
	find := func(m *image) (Object, error) { return m.rival(o), nil }
	for {
		if existing, err = t.lockFound(ctx, mode, find); existing != nil || err != nil {
			return existing, err
		}
		fresh, err := t.locks.Acquire(ctx, tag, lock.AccessExclusive)
		if err != nil || t.image().rival(o) == nil {
			return nil, err
		}
		if fresh {
			t.locks.Release(tag, lock.AccessExclusive)
		}
	}
}

// NewID returns the id for a new object, locked exclusively.
func (t *Txn) NewID(ctx context.Context) (OID, error) {
	id, err := t.catalog.newID()
	if err == nil {
		_, err = t.locks.Acquire(ctx, LockTag(id), lock.AccessExclusive)
	}
	return id, err
}

// Put adds an object whose name has been claimed and whose id is from NewID, or
// replaces one that has been locked against other changes. It locks whatever
// the object needs, and fails if any of that has been dropped meanwhile.
func (t *Txn) Put(ctx context.Context, o Object) error {
	if err := cmp.Or(checkApartFromBarge(o), work.Err(ctx)); err != nil {
		return err
	}
	for _, d := range needs(o) {
		if d.On == AnyRole {
			return pgerr.New(pgerr.FeatureNotSupported, "constant of the type regrole cannot be used here")
		}
		if systemRelations.byID[d.On] != nil || systemRelations.byType[d.On] != nil {
			continue
		}
		used, err := t.Lock(ctx, d.On, lock.AccessShare)
		if err != nil {
			return err
		}
		if used == nil {
			return pgerr.New(pgerr.UndefinedObject, "an object that %q depends on was concurrently dropped", o.key().name)
		}
		if temp := t.image().temporarySchema(used); temp != nil && temp != t.image().temporarySchema(o) {
			return pgerr.Unsupported("a permanent object that depends on a temporary one").
				WithDetail("%q would depend on %q.", o.key().name, used.key().name)
		}
	}
	before := t.image()
	t.set(o.ID(), o)
	return t.image().checkTypes(o.ID(), before)
}

// Change is the net effect of a transaction on one object.
type Change struct {
	// Old is nil for a new object, and New for a dropped one.
	Old, New Object
	ID       OID
	// Temporary is set if the object ends with its connection.
	Temporary bool
}

// Changes returns what the transaction has done, in order of id. An object that
// it has created and dropped again has neither Old nor New.
func (t *Txn) Changes() []Change { return t.netChanges() }

// SharedChanges is Changes for the shared catalog.
func (t *Txn) SharedChanges() []Change { return t.shared.netChanges() }

func (t *layer) netChanges() []Change {
	if t.own == nil {
		return nil
	}
	var changes []Change
	for id, o := range t.changes {
		c := Change{ID: id, Old: t.base.image.object(id), New: o}
		if c.New != nil {
			c.Temporary = t.own.temporarySchema(c.New) != nil
		} else if c.Old != nil {
			c.Temporary = t.base.image.temporarySchema(c.Old) != nil
		}
		changes = append(changes, c)
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.ID, b.ID) })
	return changes
}

// Commit calls commit and, if that succeeds, publishes the changes. Others see
// them, in both catalogs at once, as soon as visible reports true. That may be
// called from any goroutine.
// The transaction's locks must be held until Commit returns.
func (t *Txn) Commit(commit func() error, visible func() bool) error {
	t.releaseLabels()
	return t.publish(func() error { return t.shared.publish(commit, visible) }, visible)
}

func (t *layer) publish(commit func() error, visible func() bool) error {
	if t.own == nil {
		return commit()
	}
	result := t.image()
	c, p := t.catalog, &pendingCommit{base: t.base, result: result, changes: t.changes, visible: visible}
	t.changes, t.base, t.own = nil, nil, nil
	c.announce(p)
	committed := false
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.settle(p, committed)
	}()
	err := commit()
	committed = err == nil
	return err
}

// Relations returns the ids of all relations, in rising order.
func (t *Txn) Relations() []OID {
	var ids []OID
	for it := t.image().objects.Iterator(); !it.Done(); {
		id, o, _ := it.Next()
		if _, ok := o.(*Relation); ok {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
