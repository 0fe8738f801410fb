package engine

import (
	"context"
	"strconv"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// Conn is one connection: a series of transactions, and the owner of temporary
// objects. It is for one goroutine at a time.
type Conn struct {
	// LoadsDump, if set, reports whether the connection is restoring a dump.
	LoadsDump func() bool
	// Statement has the context of the statement that is running.
	Statement work.Current
	// onCommit has the temporary tables that are emptied or dropped by a commit.
	onCommit []catalog.OID

	engine   *Engine
	backend  *activity.Backend
	mailbox  activity.Mailbox
	locks    *lock.Owner
	tempName string
	temp     tempSpace
	// current is the transaction that has not ended, if any.
	current   *Txn
	sequences usedSequences
}

// Connect returns a new connection for the engine's own work, which no report lists.
func (e *Engine) Connect() *Conn { return e.connect(activity.Identity{}) }

func (e *Engine) connect(who activity.Identity) *Conn {
	who.Database = e.number
	b := e.backends.NewBackend(who, &e.totals)
	locks := e.locks.NewOwner(uint32(e.number), uint64(b.ProcessID))
	locks.OnDeadlock = func() { e.totals.Add(activity.Work{Deadlocks: 1}) }
	if who.Kind == activity.Session || who.Kind == activity.Refresh {
		b.Memory = e.pool.NewAccount()
	}
	c := &Conn{engine: e, backend: b, mailbox: e.notifications.Mailbox(b), locks: locks, tempName: "pg_temp_" + strconv.Itoa(int(b.ProcessID))}
	c.SetTempFileLimit(-1)
	return c
}

// Begin starts a transaction, first aborting the last one if it has not ended.
func (c *Conn) Begin() *Txn {
	if c.current != nil {
		c.current.Abort()
	}
	c.start(new(Txn))
	return c.current
}

func (c *Conn) start(t *Txn) {
	*t = Txn{conn: c, storage: c.engine.store.Begin(), schema: c.engine.catalog.Begin(c.locks, c.tempName)}
	t.storage.Owner, t.storage.Statement = c.locks, &c.Statement
	c.current = t
	t.forgetDropped()
}

// Close aborts the open transaction, if any, releases the connection's advisory
// locks and drops its temporary objects.
func (c *Conn) Close() error {
	if c.current != nil {
		c.current.Abort()
	}
	c.mailbox.Close()
	c.locks.UnpinAll()
	c.locks.SetTimeout(0)
	c.engine.mu.RLock()
	defer c.engine.mu.RUnlock()
	for !c.engine.closed {
		// Another connection's DROP ... CASCADE may be after the same objects.
		if err := c.dropTemporary(); pgerr.CodeOf(err) != pgerr.DeadlockDetected {
			return err
		}
	}
	return nil
}

func (c *Conn) dropTemporary() error {
	txn := c.Begin()
	defer txn.Abort()
	if txn.schema.TemporarySchema() == nil {
		return nil
	}
	if err := txn.DropTemporary(context.Background()); err != nil {
		return err
	}
	return txn.Commit()
}

// DropTemporary drops the connection's temporary objects.
func (t *Txn) DropTemporary(ctx context.Context) error {
	schema := t.schema.TemporarySchema()
	if schema == nil {
		return nil
	}
	casualties, err := t.schema.Casualties(ctx, []catalog.Object{schema})
	if err == nil {
		t.schema.Drop(casualties)
	}
	return err
}

// ForgetSequences forgets the values that currval and lastval return.
func (c *Conn) ForgetSequences() { c.sequences = usedSequences{} }
