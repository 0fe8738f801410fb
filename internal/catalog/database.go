package catalog

import (
	"context"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Database describes a database, in the shared catalog. It is immutable.
type Database struct {
	// Number is the OID that users see.
	Number OID
	Name   string
	Owner  OID
	ACL    ACL
	// Collate, Ctype and Locale are as they were given. Provider is 'b', 'c' or 'i'.
	Collate, Ctype, Locale string
	Provider               byte
	IsTemplate             bool
	RefusesConnections     bool
	// ConnectionLimit is -1 if there is none. Like PostgreSQL's, it spares superusers.
	ConnectionLimit int32
	Comment         string
}

// NewDatabase returns the description of a database with the default options.
func NewDatabase(name string) *Database {
	return &Database{Name: name, Owner: BootstrapRole, Collate: "C", Ctype: "C", Provider: 'c', ConnectionLimit: -1}
}

// Collation returns the label of the default collation, or what is wrong with the locale.
func (d *Database) Collation() (sqltype.Collation, error) {
	return collation.Settings{Provider: collation.Provider(d.Provider), Collate: d.Collate, Ctype: d.Ctype, Locale: d.Locale}.Default()
}

// ID returns the database's number.
func (d *Database) ID() OID { return d.Number }

func (d *Database) key() nameKey { return nameKey{databaseClass, 0, d.Name} }
func (*Database) names() []OID   { return nil }

// Dependencies returns nothing.
func (*Database) Dependencies() []Dependency { return nil }

// Database returns the description of the transaction's own database, or nil if it has none.
func (t *Txn) Database() *Database { return t.DatabaseByID(t.catalog.database) }

// DatabaseByID returns nil if there is none.
func (t *Txn) DatabaseByID(number OID) *Database {
	d, _ := t.shared.image().object(number).(*Database)
	return d
}

// DatabaseNamed returns nil if there is none.
func (t *Txn) DatabaseNamed(name string) *Database {
	return sharedNamed[*Database](t.shared.image(), nameKey{databaseClass, 0, name})
}

// Databases returns them all, the oldest first.
func (t *Txn) Databases() []*Database { return allShared[*Database](t.shared.image()) }

// ErrNoDatabase returns the error for a name that is not a database's.
func ErrNoDatabase(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

// DefaultCollation returns the label of text that has no collation of its own.
func (t *Txn) DefaultCollation() (c sqltype.Collation) {
	if d := t.Database(); d != nil {
		// The locale was checked when the database was created.
		c, _ = d.Collation()
	}
	return c
}

// LockDatabase finds a database, and keeps others from changing or dropping it.
func (t *Txn) LockDatabase(ctx context.Context, name string) (*Database, error) {
	return t.lockDatabase(ctx, name, lock.Exclusive)
}

// LockDatabaseToDrop is LockDatabase for DropShared.
func (t *Txn) LockDatabaseToDrop(ctx context.Context, name string) (*Database, error) {
	d, err := t.lockDatabase(ctx, name, lock.AccessExclusive)
	if err != nil {
		return nil, err
	}
	return d, t.lockDefaults(ctx, d.Number)
}

func (t *Txn) lockDatabase(ctx context.Context, name string, mode lock.Mode) (*Database, error) {
	d, err := lockShared[*Database](ctx, t, nameKey{databaseClass, 0, name}, mode)
	if d == nil && err == nil {
		return nil, ErrNoDatabase(name)
	}
	return d, err
}

// AlterDatabase changes a copy of any database's description, and puts it in its place.
func (t *Txn) AlterDatabase(ctx context.Context, number OID, change func(*Database)) error {
	if err := t.holdShared(ctx, number, "database", lock.Exclusive); err != nil {
		return err
	}
	d := *t.DatabaseByID(number)
	change(&d)
	t.PutShared(&d)
	return nil
}
