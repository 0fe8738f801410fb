package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
)

// Defaults has the settings with which the sessions of a role begin in a database. It is
// immutable.
type Defaults struct {
	OID OID
	// Zero stands for every database, or for every role.
	Database, Role OID
	Settings       []Setting
}

// ID returns an id that users never see.
func (d *Defaults) ID() OID { return d.OID }

func (d *Defaults) key() nameKey {
	return nameKey{defaultsClass, 0, fmt.Sprint(d.Database, d.Role)}
}

func (d *Defaults) names() []OID {
	return slices.DeleteFunc([]OID{d.Database, d.Role}, func(id OID) bool { return id == 0 })
}

// Dependencies returns nothing.
func (*Defaults) Dependencies() []Dependency { return nil }

// Defaults returns the settings that are stored for just this database and role, either of
// which may be zero. The result is read-only.
func (r Roles) Defaults(database, role OID) []Setting {
	if d := sharedNamed[*Defaults](r.image, (&Defaults{Database: database, Role: role}).key()); d != nil {
		return d.Settings
	}
	return nil
}

// AllDefaults returns every set of them, the oldest first.
func (r Roles) AllDefaults() []*Defaults { return allShared[*Defaults](r.image) }

// lockDefaults locks the settings that go with a role or a database that is locked to be
// dropped. Those of a role in a database go with either, and only one may remove them.
func (t *Txn) lockDefaults(ctx context.Context, id OID) error {
	for _, d := range t.Roles().AllDefaults() {
		if d.Role != id && d.Database != id {
			continue
		}
		if err := t.lockName(ctx, d.key()); err != nil {
			return err
		}
	}
	return nil
}

// ChangeSettings replaces the settings for a database and a role by what change makes of a
// copy of them.
func (t *Txn) ChangeSettings(ctx context.Context, database, role OID, change func([]Setting) ([]Setting, error)) (err error) {
	if database != 0 {
		if err := t.holdShared(ctx, database, "database", lock.AccessShare); err != nil {
			return err
		}
	}
	if err := t.UseRole(ctx, role); err != nil {
		return err
	}
	d := Defaults{Database: database, Role: role}
	if err := t.lockName(ctx, d.key()); err != nil {
		return err
	}
	if old := sharedNamed[*Defaults](t.shared.image(), d.key()); old != nil {
		d = *old
	} else if d.OID, err = t.catalog.newID(); err != nil {
		return err
	}
	if d.Settings, err = change(slices.Clone(d.Settings)); err != nil {
		return err
	}
	if len(d.Settings) == 0 {
		t.DropShared(d.OID)
	} else {
		t.PutShared(&d)
	}
	return nil
}
