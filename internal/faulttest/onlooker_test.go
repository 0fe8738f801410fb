package faulttest

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// An onlooker is a client's second connection. It holds a snapshot while the client goes on,
// and so puts off all that waits for old snapshots.
type onlooker struct {
	*conn
	// saw is the client's state when the snapshot was taken.
	saw *state
}

// look starts an onlooker, unless there is one.
func (c *client) look() {
	if c.onlooker != nil || c.doubtful != nil {
		return
	}
	there, err := connect(c.engine, c.settings, engine.FirstDatabase)
	if c.judge("connecting", err); err != nil {
		return
	}
	c.onlooker = &onlooker{conn: there}
	if c.send(there, statement{sql: "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"}) == nil {
		c.onlooker.saw = c.state
	}
}

// lookAway ends the onlooker, which may first require that a table is still as it saw it.
func (c *client) lookAway(read bool) {
	o := c.onlooker
	if c.onlooker = nil; o == nil {
		return
	}
	if read && o.saw != nil && c.going() && c.send(o.conn, c.readOne(o.saw, sharedTable)) == nil {
		c.counts.add("old snapshots read")
	}
	c.judge("closing", o.Close(nil))
}

// reload has a load abort, and its room pass to the next while an onlooker still delays what
// follows the abort.
func (c *client) reload(next *state) {
	const width = 1900
	name, _ := c.pick(next, anyTable)
	c.look()
	_ = c.sendSQL("BEGIN; " + c.generateWide(next.clone().edit(name), name, width)) // send has judged it
	for _, sql := range []string{"ROLLBACK", "VACUUM " + name, "CHECKPOINT", "VACUUM " + name} {
		if c.going() && (sql == "ROLLBACK" || !c.oneIn(4)) {
			_ = c.sendSQL(sql)
		}
	}
	if !c.going() {
		return
	}
	err := c.sendSQL("BEGIN; " + c.generateWide(next.edit(name), name, width))
	if c.lookAway(false); err == nil {
		c.commit(c.conn, next, statement{sql: "COMMIT"})
	} else {
		_ = c.sendSQL("ROLLBACK")
	}
}

// backUp requires that a backup, if it succeeds, is sound and has what the client has committed.
func (c *client) backUp() {
	disk := vfs.NewSim(c.rand.Uint64())
	err := engine.Backup{Dir: directory, FS: disk, Unchecked: true}.Save(c.ctx, func(ctx context.Context, w io.Writer) error {
		return c.engine.SendBackup(ctx, w)
	})
	if c.judge("backing up", err); err != nil || c.doubtful != nil {
		return
	}
	o := c.options
	o.FS, o.AutovacuumNaptime = disk.Crash(), 0
	restored, err := engine.Open(o)
	if err == nil {
		restored.SetEvaluator(session.Evaluator(c.settings))
		err = errors.Join(c.compare(restored), restored.Close())
	}
	if err != nil {
		c.fail(fmt.Errorf("in a backup: %w", err))
	}
	c.counts.add("backups verified")
}

func (c *client) compare(restored *engine.Engine) error {
	there, err := connect(restored, c.settings, engine.FirstDatabase)
	if err != nil {
		return err
	}
	for _, name := range c.state.names(anyTable | view) {
		read := c.readAll(name, c.state.objects[name])
		if err == nil {
			err = there.run(read)
		}
		if err == nil {
			err = read.answered()
		}
	}
	return errors.Join(err, there.Close(nil), restored.Check(c.ctx))
}

// pinch fills the disk for a moment, after which the database is keener to give room back.
func (r *round) pinch() {
	r.saboteur.Store(&saboteur{mishap: fullDisk, struck: true})
	r.disk.InterceptAll(nil)
	r.disk.SetCapacity(r.disk.Used())
	err := r.query(engine.FirstDatabase, statement{
		sql: "BEGIN; CREATE TABLE filler USING heap AS SELECT repeat('x', 1000) FROM generate_series(1, 100); ROLLBACK",
	})
	r.disk.SetCapacity(vfs.Unlimited)
	if r.judge("filling the disk", err); pgerr.CodeOf(err) == pgerr.DiskFull {
		r.counts.add("rounds after a full disk")
	}
	r.full.Store(false)
}
