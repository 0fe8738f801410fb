package engine

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// backupMemory is the memory limit under which a copy is opened, beside the database itself.
const backupMemory = 64 << 20

// InMemory reports whether the database has no directory.
func (e *Engine) InMemory() bool { return e.storage.Dir == "" }

// CanBackUp fails for a database in memory.
func (e *Engine) CanBackUp() error { return e.store.CanBackUp() }

// SendBackup writes the whole directory to w, for [Backup.Save]. See [host.Store.Backup].
func (e *Engine) SendBackup(ctx context.Context, w io.Writer) error { return e.store.Backup(ctx, w) }

// Backup says where a backup goes.
type Backup struct {
	// Dir must be empty or not exist.
	Dir string
	// FS holds Dir. Nil means the operating system's.
	FS vfs.FS
	// Methods are as in Options. The tables of any other method are not read back.
	Methods []tableam.Method
	// Unchecked leaves out the reading back, and so the checksums of blocks.
	Unchecked bool
}

// Save stores what send writes, opens it to read its tables back, and returns once it
// is durable. After a failure the directory is no database. send must return when its
// context ends or a write fails.
func (b Backup) Save(ctx context.Context, send func(context.Context, io.Writer) error) error {
	b.FS = cmp.Or(b.FS, vfs.OS())
	target, err := host.NewTarget(b.FS, b.Dir)
	if err != nil {
		return err
	}
	if err = work.Protect(func() error { return b.fill(ctx, target, send) }); err != nil {
		target.Discard()
		return cmp.Or(work.Err(ctx), err)
	}
	return nil
}

func (b Backup) fill(ctx context.Context, target *host.Target, send func(context.Context, io.Writer) error) error {
	if err := transfer(ctx, target, send); err != nil {
		return err
	}
	if !b.Unchecked {
		if err := b.readBack(ctx, target.Dir()); err != nil {
			return pgerr.From(err).WithWhere("reading the backup back")
		}
	}
	return target.Finish()
}

// transfer breaks the pipe only once one side's error is on record, so that it is
// the cause that is reported.
func transfer(ctx context.Context, target *host.Target, send func(context.Context, io.Writer) error) error {
	r, w := io.Pipe()
	return work.Parallel(ctx, 2, func(ctx context.Context, side int) error {
		if side == 0 {
			context.AfterFunc(ctx, work.Contained(func() { r.Close() }))
			if err := send(ctx, w); err != nil {
				return err
			}
			return w.Close()
		}
		if err := target.Receive(ctx, r); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, r)
		return err
	})
}

// readBack recovers the copy and has each method check its tables, which reads every
// block that is in use. Indexes are only pages, which were checked as they were copied. It
// evaluates nothing that the catalog holds, since that may come from a stranger's server.
func (b Backup) readBack(ctx context.Context, dir string) (err error) {
	e, err := Open(Options{Dir: dir, FS: b.FS, Methods: b.Methods, MemoryLimit: backupMemory, Tune: func(o *host.Options) {
		o.Unfinished, o.ManualCheckpoints = true, true
	}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	for _, database := range e.Databases() {
		if err := database.readTables(ctx); err != nil {
			return pgerr.From(err).WithWhere("in database %q", database.Database().Name)
		}
	}
	return nil
}

// readTables is for a database that nobody else is using.
func (e *Engine) readTables(ctx context.Context) error {
	schema := e.Committed()
	for _, id := range schema.Relations() {
		rel, ok := schema.Object(id).(*catalog.Relation)
		g := e.generations.newest(id)
		if !ok || !rel.Indexable() || g == nil || e.methods[g.method] == nil {
			continue
		}
		stored, err := g.openStored(e, rel)
		if err == nil {
			err = stored.Table.Check(ctx, rel.Schema)
		}
		if err != nil {
			return pgerr.From(err).WithWhere("checking %s %q", rel.Kind, rel.Name)
		}
	}
	return nil
}
