// Package engine joins storage, locks and the catalog into a database with
// connections and transactions.
//
// It owns the generations of tables. A generation is stamped with the write
// that made it and is listed as soon as it is complete, before its transaction
// commits; a reader takes the newest whose stamp its snapshot sees. So a table's
// contents change at the very instant at which the commit becomes visible, and
// only one transaction at a time, under an exclusive table lock, adds to a list.
//
// A commit writes the catalog's tables, commits in storage, publishes the
// catalog image, retires replaced generations and releases its locks, in that
// order. A retired generation is deleted once every snapshot sees the commit.
//
// An index has generations of its own, each tied to one of its table's.
//
// Lock order: Engine.mu, table locks, reaper.deleting, activities.mu, then any one
// of reaper.mu, generations.mu and generation.mu.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/access/hybrid"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/ssi"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Options says which database to open, and how.
type Options struct {
	// Dir is the data directory. If it is empty, the database is in memory.
	Dir string
	// FS holds Dir. Nil means the operating system's.
	FS vfs.FS
	// MemoryLimit is in bytes. Zero means 512 MiB.
	MemoryLimit int64
	// Methods come besides heap and hybrid, or replace them by name.
	Methods []tableam.Method
	// CatalogMethod stores the catalog of a new directory. The default is heap.
	CatalogMethod string
	// AutovacuumNaptime is the least time between rounds of autovacuum. With zero,
	// they run only when Engine.Autovacuum is called.
	AutovacuumNaptime time.Duration
	// Logger may be nil.
	Logger *slog.Logger
	// Tune lets tests change the options of the storage. With ManualCheckpoints
	// the engine too does nothing in the background.
	Tune func(*host.Options)
}

const defaultMemoryLimit = 512 << 20

// metaPrefix has the version of the catalog's tables. In the directory's meta
// bytes, the name of their access method follows it.
const metaPrefix = "catalog 3 "

// Engine is an open database. It is safe for concurrent use.
type Engine struct {
	store   *host.Store
	budget  *mem.Budget
	methods map[string]tableam.Method
	locks   lock.Manager
	catalog *catalog.Catalog
	// tables is nil in memory, where nothing would ever read them.
	tables       *systable.Tables
	generations  generations
	activities   activities
	autovacuum   autovacuum
	reaper       reaper
	serializable ssi.Manager
	lastConn     atomic.Uint64

	// mu is held shared while a connection cleans up, and exclusively to close.
	mu     sync.RWMutex
	closed bool
}

// Open opens a database, creating or recovering it as needed.
func Open(o Options) (*Engine, error) {
	e := &Engine{budget: mem.NewBudget(cmp.Or(o.MemoryLimit, defaultMemoryLimit)), methods: map[string]tableam.Method{}}
	for _, m := range slices.Concat([]tableam.Method{heap.New(), hybrid.New()}, o.Methods) {
		e.methods[m.Name()] = m
	}
	o.CatalogMethod = cmp.Or(o.CatalogMethod, "heap")
	if _, err := e.method(o.CatalogMethod); err != nil {
		return nil, err
	}
	storage := o.storage(e.budget)
	var err error
	if e.store, err = host.Open(storage); err != nil {
		return nil, err
	}
	e.reaper = reaper{store: e.store, generations: &e.generations, activities: &e.activities, logger: storage.Logger, inline: storage.ManualCheckpoints}
	e.activities, e.autovacuum = newActivities(), autovacuum{engine: e, logger: storage.Logger, naptime: o.AutovacuumNaptime}
	if storage.Volatile {
		e.catalog = catalog.New(catalog.Initial(), e.newOID)
	} else if err := work.Protect(e.loadCatalog); err != nil {
		return nil, errors.Join(err, e.store.Close())
	}
	if len(e.autovacuum.unsurveyed) > 0 {
		e.autovacuum.wake()
	}
	return e, nil
}

func (o Options) storage(budget *mem.Budget) host.Options {
	s := host.Options{
		FS: o.FS, Dir: o.Dir, Volatile: o.Dir == "", Budget: budget, Meta: []byte(metaPrefix + o.CatalogMethod),
		Logger: cmp.Or(o.Logger, slog.New(slog.DiscardHandler)),
	}
	if o.Tune != nil {
		o.Tune(&s)
	}
	return s
}

func (e *Engine) loadCatalog() error {
	name, ok := strings.CutPrefix(string(e.store.Meta()), metaPrefix)
	if !ok {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the data directory has an unknown catalog format").
			WithDetail("It says %q.", e.store.Meta())
	}
	method, err := e.method(name)
	if err != nil {
		return pgerr.From(err).WithDetail("The catalog of this data directory is stored with it.")
	}
	snapshot := e.store.Snapshot()
	defer snapshot.Release()
	storage := func(id uint64) tableam.Storage { return e.store.Generation(id, false) }
	var entries []systable.Entry
	if e.tables, entries, err = systable.Open(context.Background(), method, storage, snapshot); err != nil {
		return err
	}
	if len(entries) == 0 {
		return e.bootstrap()
	}
	objects := make([]catalog.Object, len(entries))
	live := map[uint64]bool{}
	for i, entry := range entries {
		objects[i] = entry.Object
		if rel, ok := entry.Object.(*catalog.Relation); ok && rel.HasStorage() {
			e.generations.add(&generation{Storage: entry.Storage, relation: rel.OID, method: rel.Method, stamp: tableam.FrozenID})
			live[entry.Storage.Generation] = true
			if rel.Indexable() {
				e.autovacuum.unsurveyed = append(e.autovacuum.unsurveyed, rel.OID)
			}
		}
	}
	e.catalog = catalog.New(objects, e.newOID)
	return e.store.RemoveOrphans(func(id uint64) bool { return live[id] || systable.Owns(id) })
}

// bootstrap stores the first objects. Some of them can never be dropped, so an
// empty catalog always means a new database.
func (e *Engine) bootstrap() error {
	e.catalog = catalog.New(nil, e.newOID)
	txn := e.Connect().Begin()
	defer txn.Abort()
	for _, o := range catalog.Initial() {
		if err := txn.schema.Put(context.Background(), o); err != nil {
			return err
		}
	}
	return txn.Commit()
}

func (e *Engine) newOID() (catalog.OID, error) {
	id, err := e.store.NextID()
	if id *= catalog.IDStep; id > math.MaxUint32 {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "the database has run out of object ids")
	}
	return catalog.OID(id), err
}

// Close deletes retired generations, checkpoints and releases the directory.
// Every transaction must have ended. Closing again does nothing.
func (e *Engine) Close() error {
	e.autovacuum.close()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil
	}
	e.closed = true
	return errors.Join(e.reaper.close(), e.surrenderSequences(), e.store.Close())
}

// Checkpoint deletes the generations that no snapshot needs, and writes every
// change to the tables' files.
func (e *Engine) Checkpoint(ctx context.Context) error {
	if err := e.Reap(); err != nil {
		return err
	}
	return e.store.Checkpoint(ctx)
}

// Budget returns the memory that caches and operators share.
func (e *Engine) Budget() *mem.Budget { return e.budget }

// TempFile returns a file for spilling, which is deleted when it is closed.
func (e *Engine) TempFile() (vfs.File, error) { return e.store.TempFile() }

// LockWaiters returns the number of transactions that are waiting for a lock.
func (e *Engine) LockWaiters() int { return e.locks.Waiters() }

// Method finds an access method by name.
func (e *Engine) Method(name string) (tableam.Method, bool) {
	m, ok := e.methods[name]
	return m, ok
}

func (e *Engine) method(name string) (tableam.Method, error) {
	if m, ok := e.methods[name]; ok {
		return m, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}

// Check runs the structural check of every table, the catalog's included.
func (e *Engine) Check(ctx context.Context) error {
	if e.tables != nil {
		if err := e.tables.Check(ctx); err != nil {
			return err
		}
	}
	conn := e.Connect()
	txn := conn.Begin()
	ids := txn.schema.Relations()
	txn.Abort()
	for _, id := range ids {
		if err := conn.check(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) check(ctx context.Context, id catalog.OID) error {
	txn := c.Begin()
	defer txn.Abort()
	o, err := txn.schema.Lock(ctx, id, lock.AccessShare)
	rel, ok := o.(*catalog.Relation)
	if !ok || rel.Kind != catalog.Table && rel.Kind != catalog.MaterializedView {
		return err
	}
	if err := txn.Check(ctx, rel, nil); err != nil {
		return pgerr.From(err).WithWhere("checking %s %q", rel.Kind, rel.Name)
	}
	return nil
}
