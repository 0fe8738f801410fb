package command

import (
	"cmp"
	"maps"
	"slices"

	"github.com/barge/barge/internal/sysview"
)

// system returns what the statement's system relations are computed from.
func (x *execution) system() *sysview.Source {
	return &sysview.Source{
		Catalog: x.schema().Frozen(), Txn: x.Txn, Snapshot: x.snapshot, Database: x.Session.Database(), User: x.Session.User(), Role: x.Session.CurrentRole(),
		Style: x.Settings.Style, Session: x.Session,
	}
}

// List describes the cursors, the oldest first.
func (cs *Cursors) List() (list []sysview.Cursor) {
	for _, c := range slices.SortedFunc(maps.Values(cs.open), func(a, b *Cursor) int { return cmp.Compare(a.number, b.number) }) {
		list = append(list, sysview.Cursor{Name: c.name, Text: c.text, Holdable: c.hold, Scrollable: c.scroll, Opened: c.opened})
	}
	return list
}
