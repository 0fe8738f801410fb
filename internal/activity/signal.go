package activity

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
)

// Signal is a way to interrupt a backend, in the words of its refusals.
type Signal struct{ verb, participle, object, objects string }

// The signals.
var (
	Cancellation = Signal{"cancel", "canceled", "query", "queries"}
	Termination  = Signal{"terminate", "terminated", "process", "processes"}
)

// Check fails unless a role may send the signal to a backend.
func (s Signal) Check(roles catalog.Roles, sender catalog.OID, b *Backend) error {
	denied := pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s %s", s.verb, s.object)
	switch {
	case roles.IsSuperuser(sender):
	case b.Kind == Autovacuum:
		if !roles.HasPrivilegesOf(sender, catalog.SignalAutovacuumWorkerRole) {
			return denied.WithDetail(`Only roles with privileges of the "pg_signal_autovacuum_worker" role may %s autovacuum workers.`, s.verb)
		}
	case roles.IsSuperuser(b.Role):
		return denied.WithDetail("Only roles with the SUPERUSER attribute may %s %s of roles with the SUPERUSER attribute.", s.verb, s.objects)
	case !roles.HasPrivilegesOf(sender, b.Role) && !roles.HasPrivilegesOf(sender, catalog.SignalBackendRole):
		return denied.WithDetail(
			`Only roles with privileges of the role whose %s is being %s or with privileges of the "pg_signal_backend" role may %s this %[1]s.`,
			s.object, s.participle, s.verb)
	}
	return nil
}
