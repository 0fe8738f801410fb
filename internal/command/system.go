package command

import (
	"github.com/barge/barge/internal/sysview"
)

// system returns what the statement's system relations are computed from.
func (x *execution) system() *sysview.Source {
	return &sysview.Source{
		Catalog: x.schema().Frozen(), Txn: x.Txn, Snapshot: x.snapshot, Database: x.Session.Database(), Role: x.Session.CurrentRole(),
		Style: x.Settings.Style, Session: x.Session,
	}
}
