package catalog

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
)

// ThisDatabase is the id under which each catalog describes its own database.
const ThisDatabase OID = 2

// Database describes the database that a catalog belongs to. It is immutable.
type Database struct {
	// Number is the OID that users see.
	Number OID
	Name   string
	// Collate, Ctype and Locale are as they were given. Provider is 'b', 'c' or 'i'.
	Collate, Ctype, Locale string
	Provider               byte
	IsTemplate             bool
	RefusesConnections     bool
	// ConnectionLimit is -1 if there is none. Like PostgreSQL's, it spares superusers.
	ConnectionLimit int32
	Comment         string
	// Settings has the defaults of its sessions, each as name=value.
	Settings []string
	// Others, in the first database, has the numbers of all the others. A database
	// exists for just as long as it is listed here.
	Others []OID
}

// NewDatabase returns the description of a database with the default options.
func NewDatabase(name string) *Database {
	return &Database{Name: name, Collate: "C", Ctype: "C", Provider: 'c', ConnectionLimit: -1}
}

// Collation returns the label of the default collation, or what is wrong with the locale.
func (d *Database) Collation() (sqltype.Collation, error) {
	return collation.Settings{Provider: collation.Provider(d.Provider), Collate: d.Collate, Ctype: d.Ctype, Locale: d.Locale}.Default()
}

// ID returns ThisDatabase.
func (*Database) ID() OID { return ThisDatabase }

func (*Database) key() nameKey { return nameKey{class: databaseClass} }

// Dependencies returns nothing.
func (*Database) Dependencies() []Dependency { return nil }

// Database returns the description of the catalog's database, or nil if it has none.
func (t *Txn) Database() *Database {
	d, _ := t.Object(ThisDatabase).(*Database)
	return d
}

// DefaultCollation returns the label of text that has no collation of its own.
func (t *Txn) DefaultCollation() (c sqltype.Collation) {
	if d := t.Database(); d != nil {
		// The locale was checked when the database was created.
		c, _ = d.Collation()
	}
	return c
}

// AlterDatabase changes a copy of the description, and puts it in its place.
func (t *Txn) AlterDatabase(ctx context.Context, change func(*Database)) error {
	if _, err := t.Lock(ctx, ThisDatabase, lock.Exclusive); err != nil {
		return err
	}
	d := *t.Database()
	d.Settings, d.Others = slices.Clone(d.Settings), slices.Clone(d.Others)
	change(&d)
	t.set(ThisDatabase, &d)
	return nil
}
