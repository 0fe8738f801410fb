package catalog

import (
	"context"
	"strings"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
)

// Role is a user or a group, in the shared catalog. It is immutable.
type Role struct {
	OID  OID
	Name string
	// Inherit is only the default for the role's new memberships.
	Superuser, Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS bool
	// ConnectionLimit is -1 if there is none. It spares superusers.
	ConnectionLimit int32
	// Verifier is what package password makes of the password, or empty.
	Verifier string
	// ValidUntil is a timestamptz, and counts only if Expires is set.
	Expires    bool
	ValidUntil int64
	Comment    string
}

const (
	// Public stands for every role, as a grantee.
	Public OID = 0
	// BootstrapRole is a superuser that is always there, and owns the system's objects.
	BootstrapRole OID = 10
)

// AnyRole is what a regrole constant in stored SQL depends on. Nothing keeps DROP ROLE from
// breaking such a dependency so, as in PostgreSQL, no object may have it.
var AnyRole = systype.Regrole.OID

// The predefined roles, under PostgreSQL's ids.
const (
	MonitorRole                OID = 3373
	ReadAllSettingsRole        OID = 3374
	ReadAllStatsRole           OID = 3375
	StatScanTablesRole         OID = 3377
	SignalBackendRole          OID = 4200
	CheckpointRole             OID = 4544
	UseReservedConnectionsRole OID = 4550
	ReadServerFilesRole        OID = 4569
	WriteServerFilesRole       OID = 4570
	ExecuteServerProgramRole   OID = 4571
	DatabaseOwnerRole          OID = 6171
	ReadAllDataRole            OID = 6181
	WriteAllDataRole           OID = 6182
	CreateSubscriptionRole     OID = 6304
	MaintainRole               OID = 6337
	SignalAutovacuumWorkerRole OID = 6392
)

// NewRole returns a role with the default attributes.
func NewRole(name string) *Role { return &Role{Name: name, Inherit: true, ConnectionLimit: -1} }

// InitialRoles returns the roles and the memberships of a new directory.
func InitialRoles() []Object {
	predefined := func(id OID, name string) *Role {
		r := NewRole(name)
		r.OID = id
		return r
	}
	monitors := func(id, role OID) *Membership {
		return &Membership{OID: id, Role: role, Member: MonitorRole, Grantor: BootstrapRole, Inherit: true, Set: true}
	}
	return []Object{
		&Role{
			OID: BootstrapRole, Name: "postgres", ConnectionLimit: -1,
			Superuser: true, Inherit: true, CreateRole: true, CreateDB: true, Login: true, Replication: true, BypassRLS: true,
		},
		predefined(MonitorRole, "pg_monitor"),
		predefined(ReadAllSettingsRole, "pg_read_all_settings"),
		predefined(ReadAllStatsRole, "pg_read_all_stats"),
		predefined(StatScanTablesRole, "pg_stat_scan_tables"),
		predefined(SignalBackendRole, "pg_signal_backend"),
		predefined(CheckpointRole, "pg_checkpoint"),
		predefined(UseReservedConnectionsRole, "pg_use_reserved_connections"),
		predefined(ReadServerFilesRole, "pg_read_server_files"),
		predefined(WriteServerFilesRole, "pg_write_server_files"),
		predefined(ExecuteServerProgramRole, "pg_execute_server_program"),
		predefined(DatabaseOwnerRole, "pg_database_owner"),
		predefined(ReadAllDataRole, "pg_read_all_data"),
		predefined(WriteAllDataRole, "pg_write_all_data"),
		predefined(CreateSubscriptionRole, "pg_create_subscription"),
		predefined(MaintainRole, "pg_maintain"),
		predefined(SignalAutovacuumWorkerRole, "pg_signal_autovacuum_worker"),
		monitors(10308, ReadAllSettingsRole), monitors(10309, ReadAllStatsRole), monitors(10310, StatScanTablesRole),
	}
}

// ID returns the role's OID.
func (r *Role) ID() OID { return r.OID }

func (r *Role) key() nameKey { return roleKey(r.Name) }
func (*Role) names() []OID   { return nil }

func roleKey(name string) nameKey { return nameKey{roleClass, 0, name} }

// Dependencies returns nothing.
func (*Role) Dependencies() []Dependency { return nil }

// Expired reports whether the role's password is no longer valid at some time.
func (r *Role) Expired(now time.Time) bool {
	return r.Expires && r.ValidUntil < datum.TimestampFromTime(now)
}

// IsPinned reports whether the role came with the directory, and so cannot be dropped.
func (r *Role) IsPinned() bool { return r.OID == BootstrapRole || IsReservedRoleName(r.Name) }

// IsReservedRoleName reports whether a name is kept for predefined roles.
func IsReservedRoleName(name string) bool { return strings.HasPrefix(name, "pg_") }

// CheckRoleName fails unless a role may be given a name.
func CheckRoleName(name string) error {
	switch err := pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name); {
	case IsReservedRoleName(name):
		return err.WithDetail(`Role names starting with "pg_" are reserved.`)
	case name == "public" || name == "none":
		return err
	}
	return nil
}

// ErrNoRole returns the error for a name that is not a role's.
func ErrNoRole(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
}

// ErrRoleExists returns the error for a name that is taken.
func ErrRoleExists(name string) error {
	return pgerr.New(pgerr.DuplicateObject, `role "%s" already exists`, name)
}

// UseRole keeps a role from being dropped until the transaction ends. It is for whoever
// is about to name the role in an object.
func (t *Txn) UseRole(ctx context.Context, id OID) error {
	if id == Public || id == BootstrapRole {
		return nil
	}
	return t.holdShared(ctx, id, "role", lock.AccessShare)
}

// LockRole finds a role, and locks it for DropShared. It returns nil if there is none.
func (t *Txn) LockRole(ctx context.Context, name string) (*Role, error) {
	r, err := lockShared[*Role](ctx, t, roleKey(name), lock.AccessExclusive)
	if r == nil {
		return nil, err
	}
	return r, t.lockDefaults(ctx, r.OID)
}

// claimRoleName waits for any other transaction that is giving the name to a role.
func (t *Txn) claimRoleName(ctx context.Context, name string) error {
	if err := CheckRoleName(name); err != nil {
		return err
	}
	if t.Roles().ByName(name) == nil {
		if err := t.lockName(ctx, roleKey(name)); err != nil {
			return err
		}
	}
	if t.Roles().ByName(name) != nil {
		return ErrRoleExists(name)
	}
	return nil
}

// AddRole gives a new role its OID, and adds it.
func (t *Txn) AddRole(ctx context.Context, r *Role) (err error) {
	if err := t.claimRoleName(ctx, r.Name); err != nil {
		return err
	}
	if r.OID, err = t.catalog.newID(); err != nil {
		return err
	}
	return t.AddShared(ctx, r)
}

// AlterRole changes a copy of a role, as it is once others have finished changing it, and
// puts that in its place.
func (t *Txn) AlterRole(ctx context.Context, id OID, change func(*Role) error) error {
	if err := t.UseRole(ctx, id); err != nil {
		return err
	}
	if _, err := t.locks.Acquire(ctx, sharedTag(id, "attributes"), lock.Exclusive); err != nil {
		return err
	}
	old := t.Roles().ByID(id)
	r := *old
	err := change(&r)
	if err == nil && r.Name != old.Name {
		err = t.claimRoleName(ctx, r.Name)
	}
	if err == nil {
		t.PutShared(&r)
	}
	return err
}
