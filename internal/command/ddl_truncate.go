package command

import (
	"cmp"
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

func (x *execution) truncate(ctx context.Context, s *ir.Truncate) error {
	tables, err := x.tablesToTruncate(ctx, s)
	if err != nil {
		return err
	}
	var watches []*table.Watch
	for _, rel := range tables {
		if len(rel.Triggers) > 0 {
			w, err := x.statement().Watch(ctx, rel, catalog.OnTruncate, nil)
			if err != nil {
				return err
			}
			watches = append(watches, w)
		}
	}
	for _, rel := range tables {
		// A trigger may have altered or dropped one of the other tables.
		if rel = x.relation(rel.OID); rel == nil {
			continue
		}
		if err := cmp.Or(x.Txn.Reset(rel), work.Err(ctx)); err != nil {
			return err
		}
		if s.RestartIdentity {
			if err := x.restartSequences(ctx, rel); err != nil {
				return err
			}
		}
	}
	for _, w := range watches {
		if err := w.End(ctx); err != nil {
			return err
		}
	}
	return nil
}

// tablesToTruncate locks the tables that are named, and those that refer to them.
func (x *execution) tablesToTruncate(ctx context.Context, s *ir.Truncate) (tables []*catalog.Relation, err error) {
	seen := map[catalog.OID]bool{}
	for _, name := range s.Tables {
		switch rel, err := x.guarded(ctx, name, lock.AccessExclusive, catalog.Needing(catalog.MayTruncate)); {
		case err != nil:
			return nil, err
		case rel.Kind != catalog.Table:
			return nil, errWrongKind(rel, catalog.Table)
		case !seen[rel.OID]:
			tables, seen[rel.OID] = append(tables, rel), true
		}
	}
	for i := 0; i < len(tables); i++ {
		if err := x.checkUnused(tables[i], "TRUNCATE"); err != nil {
			return nil, err
		}
		for _, c := range tables[i].ReferencedBy {
			if seen[c.Table] {
				continue
			}
			if !s.Cascade {
				name := x.relation(c.Table).Name
				return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, name, tables[i].Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, name)
			}
			referring := x.relation(c.Table)
			x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `truncate cascades to table "%s"`, referring.Name))
			if err := x.schema().Rights().Check(referring, catalog.MayTruncate); err != nil {
				return nil, err
			}
			// The key, and so its table, cannot go while the referenced table is locked.
			rel, err := x.schema().RelationByID(ctx, c.Table, lock.AccessExclusive)
			if err != nil {
				return nil, err
			}
			tables, seen[rel.OID] = append(tables, rel), true
		}
	}
	return tables, nil
}

func (x *execution) restartSequences(ctx context.Context, rel *catalog.Relation) error {
	for _, owned := range rel.Sequences {
		if err := x.schema().Rights().CheckOwner(owned); err != nil {
			return err
		}
		seq, err := x.schema().RelationByID(ctx, owned.OID, lock.AccessExclusive)
		if seq != nil {
			err = x.Txn.ResetSequence(seq, seq.Sequence.Start, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
