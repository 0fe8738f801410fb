package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/pgerr"
)

// The numbers of the templates that a directory starts with.
const (
	DefaultTemplateOID = 1
	EmptyTemplateOID   = 4
)

// initialDatabases describes those of a new directory.
func initialDatabases() []catalog.Object {
	describe := func(number catalog.OID, name, comment string) *catalog.Database {
		d := catalog.NewDatabase(name)
		d.Number, d.Comment, d.RefusesConnections = number, comment, number == EmptyTemplateOID
		if d.IsTemplate = number != firstDatabaseOID; d.IsTemplate {
			d.ACL = catalog.ACL{
				{Grantee: catalog.Public, Grantor: d.Owner, Privileges: catalog.MayConnect},
				{Grantee: d.Owner, Grantor: d.Owner, Privileges: catalog.MayCreate | catalog.MayCreateTemporary | catalog.MayConnect},
			}
		}
		return d
	}
	return []catalog.Object{
		describe(DefaultTemplateOID, "template1", "default template for new databases"),
		describe(EmptyTemplateOID, "template0", "unmodifiable empty database"),
		describe(firstDatabaseOID, FirstDatabase, "default administrative connection database"),
	}
}

// initialSchema is what a database holds until it is first changed.
var initialSchema = sync.OnceValue(catalog.InitialTemplate)

// IsEmpty reports whether the database has no relation.
func (e *Engine) IsEmpty() bool { return len(e.Committed().Relations()) == 0 }

// unstored stands for the initial objects of a template whose catalog's tables are still
// empty, so that a template costs no file until somebody changes it.
type unstored struct {
	mu      sync.Mutex
	objects []catalog.Object
}

// storeInitial must come before any write to the catalog's tables. It commits by itself,
// which changes nothing that anybody sees.
func (e *Engine) storeInitial() error {
	e.unstored.mu.Lock()
	defer e.unstored.mu.Unlock()
	if e.unstored.objects == nil {
		return nil
	}
	txn := e.store.Begin()
	defer txn.Abort()
	w, err := txn.NewWrite(nil)
	if err != nil {
		return err
	}
	stored, err := e.tables.Write(context.Background(), w, e.entries(e.unstored.objects))
	if err == nil {
		err = txn.Commit()
	}
	if err == nil {
		stored()
		e.unstored.objects = nil
	}
	return err
}

// entries returns what the catalog's tables must be told of some objects.
func (e *Engine) entries(objects []catalog.Object) []systable.Change {
	changes := make([]systable.Change, len(objects))
	for i, o := range objects {
		changes[i] = systable.Change{ID: o.ID(), Entry: systable.Entry{Object: o}}
		if g := e.generations.newest(o.ID()); g != nil {
			changes[i].Storage = g.Storage
		}
		if r := e.records.last(o.ID()); r != nil {
			changes[i].Refresh, changes[i].Refreshed = r.Refresh, true
		}
	}
	return changes
}

// CreateDatabase durably adds a copy of a template, and gives d its Number. No session may
// be using the template, but for the caller's if that is e, and new ones wait meanwhile.
// The caller keeps the roles that d names from being dropped.
//
// The copy has the template's object ids, row ids and stamps. In memory it shares the
// template's pages and blocks until either changes them.
func (e *Engine) CreateDatabase(ctx context.Context, d *catalog.Database, template *Engine) (err error) {
	if err := e.changing.Lock(ctx); err != nil {
		return err
	}
	defer e.changing.Unlock()
	if !slices.Contains(e.Databases(), template) {
		return ErrNoTemplate(template.Database().Name)
	}
	if err := e.checkFree(d.Name); err != nil {
		return err
	}
	reopen, err := template.keepStill(ctx, template == e)
	if err != nil {
		return err
	}
	defer reopen()
	if d.Number, err = e.newOID(); err != nil {
		return err
	}
	made := e.newEngine(d.Number)
	if err = made.load(map[uint64]bool{}); err == nil {
		err = made.copyFrom(ctx, template, d)
	}
	if err == nil {
		made.list(d.Name)
		return nil
	}
	err = errors.Join(err, made.stop())
	// After a failed fsync only recovery can tell whether these are orphans.
	if e.store.Err() == nil {
		made.reaper.discard(made.allGenerations())
	}
	return err
}

// ErrNoTemplate returns the error for a template that is not a database.
func ErrNoTemplate(name string) error {
	return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, name)
}

// keepStill waits for the sessions of a database to end, and until reopen is called keeps
// both sessions and the background from changing it.
func (e *Engine) keepStill(ctx context.Context, callerIsInside bool) (reopen func(), err error) {
	copied := make(chan struct{})
	stay := 0
	if callerIsInside {
		stay = 1
	}
	if err := e.awaitDepartures(ctx, "source database", stay, nil, func() { e.copied = copied }); err != nil {
		return nil, err
	}
	e.schedule.pause()
	e.autovacuum.running.Lock()
	return func() {
		e.schedule.resume()
		e.autovacuum.running.Unlock()
		e.listing.Lock()
		defer e.listing.Unlock()
		e.copied = nil
		close(copied)
	}, nil
}

// enterable is sibling, but waits while the database is being copied. It needs in.listing,
// and lets go of it to wait.
func (in *instance) enterable(name string) (*Engine, error) {
	for {
		e, err := in.sibling(name)
		if err != nil || e.copied == nil {
			return e, err
		}
		copied := e.copied
		in.listing.Unlock()
		<-copied
		in.listing.Lock()
	}
}

// copyFrom fills a new database, and stores its description, in one transaction.
func (e *Engine) copyFrom(ctx context.Context, template *Engine, d *catalog.Database) error {
	if err := template.surrenderSequences(); err != nil {
		return err
	}
	c := template.contents()
	sources := make([]uint64, len(c.relations))
	for i := range c.relations {
		r := &c.relations[i]
		sources[i], r.Generation = r.Generation, host.CopyID(r.Generation, e.base)
	}
	for i := range c.records {
		c.records[i].renumber(e.base)
	}
	if err := e.adopt(c); err != nil {
		return err
	}

	txn := e.Connect().Begin()
	defer txn.Abort()
	w, err := txn.storage.NewWrite(nil)
	if err != nil {
		return err
	}
	for i, r := range c.relations {
		if err := e.store.Generation(r.Generation, false).CopyFrom(ctx, w, e.store.Generation(sources[i], false)); err != nil {
			return err
		}
	}
	stored, err := e.write(w, e.entries(txn.schema.Own()))
	if err != nil {
		return err
	}
	if err := txn.schema.AddShared(ctx, d); err != nil {
		return err
	}
	if err := txn.Commit(); err != nil {
		return err
	}
	stored()
	return nil
}
