package catalog

import (
	"context"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// A sharedObject belongs to all the databases of a directory: a *Database, a *Role, a
// *Membership or a *Defaults.
type sharedObject interface {
	Object
	// names returns the shared objects that it cannot outlive.
	names() []OID
}

// IsShared reports whether an object belongs in the shared catalog.
func IsShared(o Object) bool {
	_, ok := o.(sharedObject)
	return ok
}

// PutShared adds or replaces an object of the shared catalog. The caller has seen to it
// that nobody else changes the object, takes its name or drops what it names.
func (t *Txn) PutShared(o Object) { t.shared.set(o.ID(), o) }

// AddShared adds an object with a new id, whose name has been claimed. Others see it before
// its commit has ended, so it is locked: a change in between would be stored beside it.
func (t *Txn) AddShared(ctx context.Context, o Object) error {
	_, err := t.locks.Acquire(ctx, sharedTag(o.ID(), ""), lock.AccessExclusive)
	if err == nil {
		t.PutShared(o)
	}
	return err
}

// DropShared removes a locked object of the shared catalog, with the memberships and
// the defaults that name it.
func (t *Txn) DropShared(id OID) {
	for p := range t.shared.image().dependentsOf(id) {
		t.shared.set(p.id, nil)
	}
	t.shared.set(id, nil)
}

// sharedTag stands for the existence of a shared object, or for one aspect of it.
func sharedTag(id OID, aspect string) lock.Tag {
	return lock.Tag{Kind: lock.Shared, ID: uint64(id), Name: aspect}
}

func (t *Txn) lockName(ctx context.Context, key nameKey) error {
	_, err := t.locks.Acquire(ctx, lock.Tag{Kind: lock.SharedName, ID: uint64(key.class), Name: key.name}, lock.AccessExclusive)
	return err
}

// holdShared locks a shared object, and fails if it is gone by then.
func (t *Txn) holdShared(ctx context.Context, id OID, kind string, mode lock.Mode) error {
	_, err := t.locks.Acquire(ctx, sharedTag(id, ""), mode)
	if err == nil && t.shared.image().object(id) == nil {
		return pgerr.New(pgerr.UndefinedObject, "%s %d was concurrently dropped", kind, id)
	}
	return err
}

// lockShared locks the object that has a name once the lock is granted, if any does.
func lockShared[T sharedObject](ctx context.Context, t *Txn, key nameKey, mode lock.Mode) (none T, err error) {
	for {
		found := t.shared.image().named(key)
		if len(found) == 0 {
			return none, nil
		}
		tag := sharedTag(found[0].ID(), "")
		fresh, err := t.locks.Acquire(ctx, tag, mode)
		if err != nil {
			return none, err
		}
		if now := t.shared.image().named(key); len(now) > 0 && now[0].ID() == found[0].ID() {
			return now[0].(T), nil
		}
		if fresh {
			t.locks.Release(tag, mode)
		}
	}
}

func sharedNamed[T sharedObject](m *image, key nameKey) (none T) {
	if found := m.named(key); len(found) > 0 {
		return found[0].(T)
	}
	return none
}

// allShared returns the objects of one type, in order of id.
func allShared[T sharedObject](m *image) (found []T) {
	for _, o := range m.inOrder(nil) {
		if t, ok := o.(T); ok {
			found = append(found, t)
		}
	}
	return found
}
