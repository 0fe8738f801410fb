package engine

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Reshape is Rewrite for a table that has been altered since it was old, so that its
// present descriptor does not describe its rows. Only uniqueness is checked. Snapshots
// that do not see the new generation can no longer read the table.
func (s *Statement) Reshape(ctx context.Context, old, rel *catalog.Relation, fill func(tableam.Writer) error) error {
	t := s.txn
	defer func(outer []*catalog.Relation) { t.reshaping = outer }(t.reshaping)
	t.reshaping = append(t.reshaping, old)
	if err := s.rewrite(ctx, rel, &table.Fresh{Replaces: true, Trusted: true, NewKeys: true}, fill); err != nil {
		return err
	}
	g := t.newest[rel.OID]
	g.reshaped.Store(true)
	g.statistics.Store(nil)
	return nil
}

// checkShape fails unless rel describes the rows of g.
func (t *Txn) checkShape(rel *catalog.Relation, g *generation) error {
	// A function that computes the new rows may try to read the table.
	for _, old := range t.reshaping {
		for id := 0; old.OID == rel.OID && id < len(old.Schema.Columns); id++ {
			if c := rel.Schema.Columns[id]; !c.Dropped && !c.Type.Is(old.Schema.Columns[id].Type) {
				return ErrInUse(rel, "read")
			}
		}
	}
	for _, later := range slices.Backward(t.Engine().generations.of(rel.OID)) {
		if later == g {
			break
		}
		if later.reshaped.Load() {
			return errRewritten(rel)
		}
	}
	return nil
}

func errRewritten(rel *catalog.Relation) error {
	return pgerr.New(pgerr.SerializationFailure, `could not serialize access due to concurrent rewrite of %s "%s"`, rel.Kind, rel.Name)
}
