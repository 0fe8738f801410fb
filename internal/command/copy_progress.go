package command

import (
	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/sql/ir"
)

// showCopy lists a statement in pg_stat_progress_copy until end is called.
func (x *execution) showCopy(s *ir.Copy) (end func()) {
	x.copied = &activity.Copy{From: s.Query == nil, Client: s.Client}
	if s.Relation != nil {
		x.copied.Relation = s.Relation.ID()
	}
	return x.Txn.Backend().ShowCopy(x.copied)
}
