package bind

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/work"
)

// Refresh binds an ir.Refresh of a materialized view that is locked already.
func Refresh(ctx context.Context, env Env, view *catalog.Relation) (_ *ir.Bound, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{Text: view.Query})
	defer b.release()
	s := &ir.Refresh{Relation: view}
	if err := b.refreshQuery(s); err != nil {
		return nil, err
	}
	return b.finish(s)
}

func (b *binder) refreshQuery(s *ir.Refresh) (err error) {
	b.caller, b.inlinesWith = b.caller.OfOwner(s.Relation), s.Relation.IsIncremental()
	if s.Query, err = b.storedQuery(s.Relation); err == nil && s.Relation.IsIncremental() {
		s.Rows, err = b.tableScan(s.Relation, s.Relation.Name)
	}
	return err
}
