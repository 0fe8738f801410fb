package engine

import (
	"slices"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/table"
)

// Backends returns the registry of the directory's sessions.
func (e *Engine) Backends() *activity.Registry { return e.backends }

// Enter returns a connection for a session in the database with a name, unless admit refuses
// it. The database cannot be dropped or renamed until the connection has called Leave.
func (e *Engine) Enter(name string, who activity.Identity, client activity.Client, admit func(*Engine, activity.Census) error) (*Conn, error) {
	e.listing.Lock()
	defer e.listing.Unlock()
	target, err := e.enterable(name)
	if err != nil {
		return nil, err
	}
	who.Kind = activity.Session
	c := target.connect(who)
	if err := e.backends.Add(c.backend, client, func(others activity.Census) error { return admit(target, others) }); err != nil {
		return nil, err
	}
	return c, nil
}

// Leave closes a connection that Enter has returned. Cause is why, or nil if its client asked.
func (c *Conn) Leave(cause error) error {
	defer c.engine.backends.Remove(c.backend, cause)
	return c.Close()
}

// sessions returns those that are using e's own database.
func (e *Engine) sessions() []*activity.Backend {
	return slices.DeleteFunc(e.backends.In(e.number), func(b *activity.Backend) bool { return b.Kind != activity.Session })
}

// ID returns the OID of e's own database.
func (e *Engine) ID() catalog.OID { return e.number }

// SiblingByID returns nil unless the directory has such a database.
func (e *Engine) SiblingByID(id catalog.OID) *Engine {
	all := e.Databases()
	if i := slices.IndexFunc(all, func(other *Engine) bool { return other.number == id }); i >= 0 {
		return all[i]
	}
	return nil
}

// Engine returns the connection's database.
func (c *Conn) Engine() *Engine { return c.engine }

// Backend returns the connection as others see it.
func (c *Conn) Backend() *activity.Backend { return c.backend }

// Mailbox returns the connection's notifications.
func (c *Conn) Mailbox() *activity.Mailbox { return &c.mailbox }

// Backend is that of the connection. It is safe for concurrent use.
func (t *Txn) Backend() *activity.Backend { return t.conn.backend }

// Mailbox is that of the connection. What it is asked to do follows the transaction.
func (t *Txn) Mailbox() *activity.Mailbox { return &t.conn.mailbox }

// NotificationBacklog returns the share of its limit that the slowest listener has used.
func (e *Engine) NotificationBacklog() float64 { return e.notifications.Usage() }

// Locks returns what is held and awaited in all the directory's databases.
func (e *Engine) Locks() ([]lock.Held, []lock.Wait) { return e.locks.List() }

// LockWaits returns only what is awaited.
func (e *Engine) LockWaits() []lock.Wait { return e.locks.Waits() }

// Totals returns the counts of the database, with all that its backends have done so far.
func (e *Engine) Totals() *activity.Totals {
	for _, b := range e.backends.In(e.number) {
		b.Flush()
	}
	return &e.totals
}

// count books what a transaction has changed, whatever its outcome.
func (t *Txn) count(tallies []table.Tally) {
	for _, n := range tallies {
		t.conn.backend.Count(n.Table, activity.Use{Inserted: n.Inserted, Updated: n.Updated, Deleted: n.Deleted, Chained: n.Chained})
	}
}

// done books a vacuum or an analysis.
func (t *Txn) done(rel *catalog.Relation, chore, automatic activity.Chore, began int64) {
	if t.conn.backend.Kind == activity.Autovacuum {
		chore = automatic
	}
	t.Engine().totals.Done(rel.OID, chore, began)
}
