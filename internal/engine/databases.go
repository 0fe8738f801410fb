package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// FirstDatabase is the database that is always there.
const FirstDatabase = "postgres"

const (
	firstDatabaseOID = 5
	// The generations of a database's catalog have its OID above this many bits. Those
	// of the first database have zero there.
	catalogShift = 32
	// departureWait is how long a database's last sessions are given to end.
	departureWait = 5 * time.Second
)

// instance is what the databases of one directory share: the log, the caches, the ids,
// the locks and the roles. Each has a catalog and an autovacuum of its own.
type instance struct {
	storage       host.Options
	naptime       time.Duration
	retention     time.Duration
	closing       sync.Once
	store         *host.Store
	budget        *mem.Budget
	pool          *mem.Pool
	unguard       func()
	methods       map[string]tableam.Method
	catalogMethod tableam.Method

	// first keeps the shared catalog in its tables. A database exists for just as long as
	// that describes it.
	first  *Engine
	shared *catalog.Catalog
	locks  lock.Manager

	// changing is held while a database is created, renamed or dropped.
	changing work.Mutex
	// listing guards databases, and is held while a session joins backends.
	listing   sync.Mutex
	databases map[string]*Engine
	backends  *activity.Registry
	// listed has the values of databases, oldest first, for reading without a lock. It
	// keeps one that is being renamed or dropped.
	listed atomic.Pointer[[]*Engine]

	refresher atomic.Pointer[Refresher]
	evaluator atomic.Pointer[Evaluator]
	batchRows int
}

// loadAll opens every database, and removes the storage that none of them claims.
func (in *instance) loadAll(skip func(fault error)) error {
	live := map[uint64]bool{}
	in.first = in.newEngine(firstDatabaseOID)
	err := in.first.load(live)
	if pgerr.CodeOf(err) == pgerr.DataCorrupted {
		return blameCatalog(FirstDatabase, pgerr.From(err))
	}
	if err == nil && in.first.Database() == nil {
		err = in.first.bootstrap(append(catalog.InitialRoles(), initialDatabases()...)...)
	}
	if err != nil {
		return err
	}
	in.first.list(FirstDatabase)
	for _, d := range in.first.Committed().Databases() {
		if d.Number == firstDatabaseOID {
			continue
		}
		e := in.newEngine(d.Number)
		err := e.load(live)
		if err == nil && e.Committed().Object(catalog.SystemSchema) == nil {
			err = pgerr.Corrupt("it is empty")
		}
		switch {
		case err == nil:
			e.list(d.Name)
		case pgerr.CodeOf(err) != pgerr.DataCorrupted:
			return err
		case skip == nil:
			return blameCatalog(d.Name, pgerr.From(err))
		default:
			skip(blameCatalog(d.Name, pgerr.From(err)))
		}
	}
	in.store.Resumed()
	return in.store.RemoveOrphans(func(id uint64) bool { return live[id] })
}

// Committed returns a view of the catalog that follows every commit. It is for reading
// only, and takes no locks.
func (e *Engine) Committed() *catalog.Txn { return new(e.catalog.Begin(nil, "")) }

// Database returns the committed description of e's own database. Whoever still holds a
// dropped one gets an old description.
func (e *Engine) Database() *catalog.Database {
	if d := e.Committed().Database(); d != nil {
		return d
	}
	return e.opened
}

// Databases returns all the databases of e's directory, oldest first.
// The list must not be changed.
func (e *Engine) Databases() []*Engine {
	if all := e.listed.Load(); all != nil {
		return *all
	}
	return nil
}

// relist follows a change of in.databases, under in.listing.
func (in *instance) relist() {
	in.listed.Store(new(slices.SortedFunc(maps.Values(in.databases), func(a, b *Engine) int { return cmp.Compare(a.base, b.base) })))
}

// Sibling returns the database with a name, or fails with 3D000.
func (e *Engine) Sibling(name string) (*Engine, error) {
	e.listing.Lock()
	defer e.listing.Unlock()
	return e.sibling(name)
}

func (in *instance) sibling(name string) (*Engine, error) {
	if e := in.databases[name]; e != nil {
		return e, nil
	}
	return nil, catalog.ErrNoDatabase(name)
}

func (e *Engine) checkFree(name string) error {
	if _, err := e.Sibling(name); err == nil {
		return pgerr.New(pgerr.DuplicateDatabase, `database "%s" already exists`, name)
	}
	return nil
}

func (e *Engine) list(name string) {
	defer e.schedule.resume()
	e.listing.Lock()
	defer e.listing.Unlock()
	if e.opened == nil {
		e.opened = e.Database()
	}
	e.databases[name] = e
	e.relist()
}

// RenameDatabase renames another database, which no session may be using. It ends with
// CommitAndContinue.
func (t *Txn) RenameDatabase(ctx context.Context, name, newName string) error {
	e := t.Engine()
	d, err := t.schema.LockDatabase(ctx, name)
	if err != nil {
		return err
	}
	if err := e.changing.Lock(ctx); err != nil {
		return err
	}
	defer e.changing.Unlock()
	if err := e.checkFree(newName); err != nil {
		return err
	}
	target, err := e.unlist(ctx, name, nil)
	if err != nil {
		return err
	}
	if err = t.schema.AlterDatabase(ctx, d.Number, func(d *catalog.Database) { d.Name = newName }); err == nil {
		err = t.CommitAndContinue(ctx)
	}
	target.list(target.Database().Name)
	return err
}

// Eviction fails for a session that may not be ended to free its database. A nil one ends none.
type Eviction func(*activity.Backend) error

// DropDatabase removes another database, which no session may be using unless force ends it.
// It ends with CommitAndContinue.
func (t *Txn) DropDatabase(ctx context.Context, name string, force Eviction) error {
	e := t.Engine()
	if target, err := e.Sibling(name); err == nil && target != e.first {
		// One of them may hold the lock.
		if err := target.evict(force); err != nil {
			return err
		}
	}
	d, err := t.schema.LockDatabaseToDrop(ctx, name)
	if err != nil {
		return err
	}
	if err := e.changing.Lock(ctx); err != nil {
		return err
	}
	defer e.changing.Unlock()
	target, err := e.unlist(ctx, name, force)
	if err != nil {
		return err
	}
	// Once this has committed, whatever a crash leaves behind is an orphan.
	t.schema.DropShared(d.Number)
	if err := t.CommitAndContinue(ctx); err != nil {
		target.list(name)
		return err
	}
	e.listing.Lock()
	e.relist()
	e.listing.Unlock()
	// The database is gone, so what fails from here on must not tell the user otherwise.
	target.reaper.report(target.stop())
	target.reaper.discard(target.allGenerations())
	return nil
}

func (e *Engine) allGenerations() (all []*generation) {
	for id := uint64(1); systable.Owns(id); id++ {
		all = append(all, &generation{Storage: systable.Storage{Generation: e.base + id}})
	}
	e.generations.mu.RLock()
	defer e.generations.mu.RUnlock()
	for _, list := range e.generations.lists {
		all = append(all, list...)
	}
	return all
}

// unlist waits for the sessions of a database to end, and keeps new ones from finding it.
func (e *Engine) unlist(ctx context.Context, name string, force Eviction) (*Engine, error) {
	target, err := e.Sibling(name)
	if err != nil {
		return nil, err
	} else if target.base == 0 {
		return nil, pgerr.Unsupported(`dropping or renaming the database "%s"`, name)
	}
	if err := target.awaitDepartures(ctx, "database", 0, force, func() { delete(e.databases, name) }); err != nil {
		return nil, err
	}
	target.schedule.pause()
	return target, nil
}

// awaitDepartures waits until no more than stay sessions are using the database, and then
// calls bar before another can enter. Its error calls the database by a noun.
func (e *Engine) awaitDepartures(ctx context.Context, noun string, stay int, force Eviction, bar func()) error {
	for deadline := time.Now().Add(departureWait); ; time.Sleep(time.Millisecond) {
		e.listing.Lock()
		others := len(e.sessions()) - stay
		if others <= 0 {
			bar()
		}
		e.listing.Unlock()
		switch err := work.Err(ctx); {
		case others <= 0:
			return nil
		case err != nil:
			return err
		case time.Now().After(deadline):
			return pgerr.New(pgerr.ObjectInUse, `%s "%s" is being accessed by other users`, noun, e.Database().Name).
				WithDetail("Sessions using the database: %d.", others)
		}
		if err := e.evict(force); err != nil {
			return err
		}
	}
}

// evict tells all the sessions of a database to end, or none.
func (e *Engine) evict(force Eviction) error {
	if force == nil {
		return nil
	}
	sessions := e.sessions()
	for _, b := range sessions {
		if err := force(b); err != nil {
			return err
		}
	}
	for _, b := range sessions {
		b.Terminate(activity.ErrTerminated)
	}
	return nil
}
