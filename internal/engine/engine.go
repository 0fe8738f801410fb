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
// A materialized view has a record of its last refresh, whose versions are stamped and listed
// likewise. The record's bookmark watches the generations that the refresh read, and may hold
// them. Its predecessor's watchers are released only once the commit is durable.
//
// Lock order: the lock on a database, instance.changing, autovacuum.running, Engine.mu, table locks,
// unstored.mu, reaper.deleting, activities.mu, then any one of reaper.mu, versions.mu and generation.mu.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/access/hybrid"
	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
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
	// Base, unless nil, is what a database in memory starts with.
	Base *Image
	// FS holds Dir. Nil means the operating system's.
	FS vfs.FS
	// MemoryLimit is in bytes. Zero means 512 MiB.
	MemoryLimit int64
	// HardMemoryLimit bounds what sessions hold and cannot spill. Past HeapLimit, of the whole
	// process, statements that make the heap grow are cancelled. Zero means a default.
	HardMemoryLimit, HeapLimit int64
	// Methods come besides heap and hybrid, or replace them by name.
	Methods []tableam.Method
	// CatalogMethod stores the catalog of a new directory. The default is heap.
	CatalogMethod string
	// AutovacuumNaptime is the least time between rounds of autovacuum. With zero,
	// they run only when Engine.Autovacuum is called.
	AutovacuumNaptime time.Duration
	// Retention is how long autovacuum lets the bookmark of an incremental view hold it back.
	// Nil means DefaultRetention.
	Retention *time.Duration
	// Logger may be nil.
	Logger *slog.Logger
	// Tune lets tests change the options of the storage. With ManualCheckpoints
	// the engine too does nothing in the background.
	Tune func(*host.Options)
	// BatchRows, unless zero, lets tests limit the rows in the batches of queries.
	BatchRows int

	// skipDatabase, if set, is told of a damaged catalog but the first, whose database is then left out.
	skipDatabase func(fault error)
}

const defaultMemoryLimit = 512 << 20

// metaPrefix has the version of the catalog's tables. In the directory's meta
// bytes, the name of their access method follows it, and then a line of random text.
const metaPrefix = "catalog 8 "

// Engine is an open database. It is safe for concurrent use.
type Engine struct {
	exports exports
	*instance
	number catalog.OID
	// opened is the description that the database had at first.
	opened *catalog.Database
	// base is added to the numbers of the catalog's generations.
	base    uint64
	catalog *catalog.Catalog
	// copied, under listing, is set while the database is being copied, and then closed.
	copied chan struct{}
	// tables is nil in memory, where nothing would ever read them.
	tables        *systable.Tables
	unstored      unstored
	generations   generations
	records       records
	activities    activities
	autovacuum    autovacuum
	schedule      schedule
	reaper        reaper
	serializable  ssi.Manager
	totals        activity.Totals
	notifications activity.Hub

	// mu is held shared while a connection cleans up, and exclusively to close.
	mu     sync.RWMutex
	closed bool
}

// Open opens a directory, creating or recovering it as needed, and returns its first
// database.
func Open(o Options) (*Engine, error) {
	in := &instance{budget: mem.NewBudget(cmp.Or(o.MemoryLimit, defaultMemoryLimit)), methods: map[string]tableam.Method{}, databases: map[string]*Engine{}}
	in.pool = mem.NewPool(cmp.Or(o.HardMemoryLimit, mem.DefaultHardLimit(in.budget.Limit())))
	in.batchRows, in.backends = o.BatchRows, activity.NewRegistry()
	for _, m := range slices.Concat([]tableam.Method{heap.New(), hybrid.New()}, o.Methods) {
		in.methods[m.Name()] = m
	}
	o.CatalogMethod = cmp.Or(o.CatalogMethod, "heap")
	if _, err := in.method(o.CatalogMethod); err != nil {
		return nil, err
	}
	in.storage, in.naptime = o.storage(in.budget), o.AutovacuumNaptime
	in.storage.Blame = in.blameGeneration
	in.retention = *cmp.Or(o.Retention, new(DefaultRetention))
	var err error
	if in.store, err = host.Open(in.storage); err != nil {
		return nil, err
	}
	if o.Base != nil {
		err = in.restore(o.Base)
	} else if err = in.findCatalogMethod(); err == nil {
		err = work.Protect(func() error { return in.loadAll(o.skipDatabase) })
	}
	// A failed close of a file stops the store without failing the read that caused it.
	if err = cmp.Or(err, in.store.Err()); err != nil {
		return nil, errors.Join(err, in.store.Close())
	}
	in.unguard = in.backends.Guard(cmp.Or(o.HeapLimit, mem.DefaultHeapLimit(in.budget.Limit())))
	for _, e := range in.databases {
		if len(e.autovacuum.unsurveyed) > 0 {
			e.autovacuum.wake()
		}
	}
	return in.first, nil
}

func (in *instance) newEngine(number catalog.OID) *Engine {
	e := &Engine{instance: in, number: number, activities: newActivities()}
	e.totals.Exists = func(id catalog.OID) bool { return e.generations.newest(id) != nil }
	if number != firstDatabaseOID {
		e.base = uint64(number) << catalogShift
	}
	e.reaper = reaper{store: e.store, generations: &e.generations, activities: &e.activities, logger: in.storage.Logger, inline: in.storage.ManualCheckpoints}
	e.autovacuum = autovacuum{engine: e, logger: in.storage.Logger, naptime: in.naptime, damagedAt: map[catalog.OID]time.Time{}}
	e.schedule.engine = e
	return e
}

func (o Options) storage(budget *mem.Budget) host.Options {
	s := host.Options{
		FS: o.FS, Dir: o.Dir, Volatile: o.Dir == "", Budget: budget, Meta: []byte(metaPrefix + o.CatalogMethod + "\n" + rand.Text()),
		Logger: cmp.Or(o.Logger, slog.New(slog.DiscardHandler)),
	}
	if o.Base != nil {
		s.Base = o.Base.store
	}
	if o.Tune != nil {
		o.Tune(&s)
	}
	return s
}

// Secret returns bytes that cannot be guessed, and that last as long as the directory.
func (in *instance) Secret() []byte { return in.store.Meta() }

func (in *instance) findCatalogMethod() (err error) {
	layout, _, _ := strings.Cut(string(in.store.Meta()), "\n")
	name, ok := strings.CutPrefix(layout, metaPrefix)
	if !ok {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the data directory has an unknown catalog format").
			WithDetail("It says %q.", layout)
	}
	if in.catalogMethod, err = in.method(name); err != nil {
		return pgerr.From(err).WithDetail("The catalog of this data directory is stored with it.")
	}
	return nil
}

// load reads the catalog, and adds the generations that it names to live. The first
// database brings the shared catalog with it.
func (e *Engine) load(live map[uint64]bool) (err error) {
	var entries []systable.Entry
	if !e.storage.Volatile {
		snapshot := e.store.Snapshot()
		defer snapshot.Release()
		storage := func(id uint64) tableam.Storage {
			live[e.base+id] = true
			return e.store.Generation(e.base+id, false)
		}
		if e.tables, entries, err = systable.Open(context.Background(), e.catalogMethod, storage, snapshot); err != nil {
			return err
		}
	}
	var objects, shared []catalog.Object
	var refreshes []storedRecord
	for _, entry := range entries {
		if catalog.IsShared(entry.Object) {
			shared = append(shared, entry.Object)
			continue
		}
		objects = append(objects, entry.Object)
		if entry.Refresh != nil {
			refreshes = append(refreshes, storedRecord{view: entry.Object.ID(), Refresh: entry.Refresh})
		}
		if rel, ok := entry.Object.(*catalog.Relation); ok && rel.HasStorage() {
			e.generations.add(&generation{Storage: entry.Storage, relation: rel.OID, method: rel.Method, stamp: tableam.FrozenID})
			live[entry.Storage.Generation] = true
			if rel.Indexable() {
				e.autovacuum.unsurveyed = append(e.autovacuum.unsurveyed, rel.OID)
			}
		}
	}
	if e == e.first {
		e.shared = catalog.New(shared, e.newOID)
	}
	if len(objects) == 0 && e.number < firstDatabaseOID {
		e.catalog, e.unstored.objects = e.shared.ForCopy(e.number, initialSchema()), catalog.Initial()
	} else {
		e.catalog = e.shared.ForDatabase(e.number, objects)
	}
	return e.resumeRecords(refreshes)
}

// bootstrap stores the first objects of the first database, and the shared ones, in one
// transaction.
func (e *Engine) bootstrap(shared ...catalog.Object) error {
	objects := catalog.Initial()
	if e.storage.Volatile {
		e.catalog, objects = e.shared.ForCopy(e.number, initialSchema()), nil
	}
	return e.change(func(schema *catalog.Txn) error {
		for _, o := range shared {
			schema.PutShared(o)
		}
		for _, o := range objects {
			if err := schema.Put(context.Background(), o); err != nil {
				return err
			}
		}
		return nil
	})
}

// change runs a transaction that only changes the catalog.
func (e *Engine) change(body func(*catalog.Txn) error) error {
	txn := e.Connect().Begin()
	defer txn.Abort()
	if err := body(&txn.schema); err != nil {
		return err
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

// Close deletes retired generations, checkpoints and releases the directory, with all
// its databases. Every transaction must have ended. Closing again does nothing.
func (e *Engine) Close() error { return e.close(func() error { return nil }) }

// close calls last once all work has stopped, unless that fails.
func (e *Engine) close(last func() error) (err error) {
	e.closing.Do(func() {
		e.unguard()
		for _, database := range e.Databases() {
			err = errors.Join(err, database.stop())
		}
		if err == nil {
			err = work.Protect(last)
		}
		err = errors.Join(err, e.store.Close())
	})
	return err
}

// stop ends the background work of one database.
func (e *Engine) stop() error {
	e.schedule.close()
	e.autovacuum.close()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	// On a full disk sequences skip some values, as after a crash.
	return errors.Join(e.reaper.close(), vfs.UnlessFull(e.surrenderSequences()))
}

// Checkpoint deletes the generations that no snapshot needs, and writes every
// change to the tables' files.
func (e *Engine) Checkpoint(ctx context.Context) error {
	if err := e.Reap(); err != nil {
		return err
	}
	return e.store.Checkpoint(ctx)
}

// BatchRows returns Options.BatchRows.
func (e *Engine) BatchRows() int { return e.batchRows }

// Budget returns the memory that caches and operators share.
func (e *Engine) Budget() *mem.Budget { return e.budget }

// LockWaiters returns the number of transactions that are waiting for a lock, in any database.
func (e *Engine) LockWaiters() int { return e.locks.Waiters() }

// Method finds an access method by name.
func (e *Engine) Method(name string) (tableam.Method, bool) {
	m, ok := e.methods[name]
	return m, ok
}

func (in *instance) method(name string) (tableam.Method, error) {
	if m, ok := in.methods[name]; ok {
		return m, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}
