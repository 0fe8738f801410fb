package engine

import (
	"context"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
)

// Locks returns the owner of the connection's locks.
func (c *Conn) Locks() *lock.Owner { return c.locks }

// TryLock locks an object unless that would mean waiting. The object may have been
// changed or dropped since the caller found it.
func (t *Txn) TryLock(id catalog.OID, mode lock.Mode) bool {
	return t.conn.locks.TryAcquire(catalog.LockTag(id), mode)
}

// WaitForLockers waits until the transactions that now hold a lock on an object
// against a mode have ended. It holds nobody up meanwhile.
func (t *Txn) WaitForLockers(ctx context.Context, id catalog.OID, mode lock.Mode) error {
	return t.conn.locks.WaitForHolders(ctx, catalog.LockTag(id), mode)
}

func (t *Txn) waitForWrite(ctx context.Context, other *host.Txn, changed <-chan struct{}) error {
	return t.conn.locks.WaitFor(ctx, changed, other.Owner.(*lock.Owner))
}
