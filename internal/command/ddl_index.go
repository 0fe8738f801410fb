package command

import (
	"context"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// indexRole says what an index is for, by the label in its default name.
type indexRole string

const (
	plainIndex   indexRole = "idx"
	uniqueIndex  indexRole = "key"
	primaryIndex indexRole = "pkey"
)

func (x *execution) createIndex(ctx context.Context, s *ir.CreateIndex) error {
	if s.Concurrently {
		if err := x.Session.RequireOwnTransaction("CREATE INDEX CONCURRENTLY"); err != nil {
			return err
		}
	}
	if err := x.checkUnused(s.Table, s.Command()); err != nil {
		return err
	}
	index, err := x.placeIndex(ctx, s.Table, s.Index, s.Index.Name, plainIndex)
	switch {
	case pgerr.CodeOf(err) == pgerr.DuplicateTable:
		return x.skipIf(s.IfNotExists, pgerr.From(err))
	case err != nil:
		return err
	case s.Concurrently && isShared(s.Table):
		if err := x.buildConcurrently(ctx, index); err != nil {
			return err
		}
		return x.edit(ctx, index.OID, func(r *catalog.Relation) { r.Index.Valid = true })
	}
	return x.buildIndex(ctx, index)
}

// isShared reports whether other sessions can use a relation. If not,
// CONCURRENTLY has nobody to make way for.
func isShared(rel *catalog.Relation) bool { return rel.Persistence != catalog.Temporary }

// placeIndex returns a new index of rel with its name claimed and its id.
func (x *execution) placeIndex(ctx context.Context, rel, definition *catalog.Relation, name string, role indexRole) (_ *catalog.Relation, err error) {
	if err := x.checkCreateBeside(rel); err != nil {
		return nil, err
	}
	index := definition.Clone()
	index.Name, index.Namespace, index.Persistence = name, rel.Namespace, rel.Persistence
	index.Index.Table, index.Index.Valid = rel.OID, true
	if name != "" {
		if err = x.claim(ctx, index); err == nil && role != plainIndex && hasConstraint(rel, name) {
			err = errConstraintExists(rel, name)
		}
	} else {
		var columns []string
		for _, c := range index.Schema.Columns {
			if role != primaryIndex {
				columns = append(columns, c.Name)
			}
		}
		err = x.claimDefault(ctx, index, rel.Name, strings.Join(columns, "_"), string(role), func(name string) bool {
			return role != plainIndex && (hasConstraint(rel, name) || x.schema().HasConstraint(rel.Namespace, name))
		})
	}
	if err != nil {
		return nil, err
	}
	index.OID, err = x.schema().NewID(ctx)
	return index, err
}

func (a *alteration) addIndex(ctx context.Context, definition *catalog.Relation, name string, role indexRole) (*catalog.Relation, error) {
	index, err := a.placeIndex(ctx, a.table(), definition, name, role)
	switch {
	case err != nil:
		return nil, err
	case a.isNew:
		return index, a.schema().Put(ctx, index)
	}
	return index, a.buildIndex(ctx, index)
}

// buildIndex puts an index in the catalog, unless it is there as given, and gives
// it the rows of its table, which is locked against writers.
func (x *execution) buildIndex(ctx context.Context, index *catalog.Relation) error {
	if x.relation(index.OID) != index {
		if err := x.schema().Put(ctx, index); err != nil {
			return err
		}
		// Put may have waited for a change to the type of a key.
		index = x.relation(index.OID)
	}
	return x.maintainAs(ctx, index, func(s *engine.Statement) error { return s.BuildIndex(ctx, x.relation(index.Index.Table), index) })
}

// lockIndex finds a relation, and locks it after its table if it is an index.
// That is the order of every other statement. It returns nil if there is none.
func (x *execution) lockIndex(ctx context.Context, name catalog.Name, tableMode, mode lock.Mode, guard catalog.Guard) (*catalog.Relation, error) {
	for {
		seen, err := x.schema().GuardedRelation(ctx, name, lock.None, guard)
		if seen == nil || seen.Index == nil {
			return seen, err
		}
		if _, err := x.schema().Lock(ctx, seen.Index.Table, tableMode); err != nil {
			return nil, err
		}
		index, err := x.schema().GuardedRelation(ctx, name, mode, guard)
		if index == nil || index.Index == nil || index.Index.Table == seen.Index.Table {
			return index, err
		}
	}
}

func (x *execution) reindex(ctx context.Context, s *ir.Reindex) error {
	mode, indexMode := lock.Share, lock.AccessExclusive
	if s.Concurrently {
		mode, indexMode = lock.ShareUpdateExclusive, lock.ShareUpdateExclusive
		if err := x.Session.RequireOwnTransaction("REINDEX CONCURRENTLY"); err != nil {
			return err
		}
	}
	switch s.Scope {
	case ir.ReindexIndex:
		index, err := x.lockIndex(ctx, s.Name, mode, indexMode, x.reindexing)
		switch {
		case err != nil:
			return err
		case index == nil:
			return x.errNoRelation(s.Name)
		case index.Index == nil:
			return errWrongKind(index, catalog.IndexRelation)
		}
		return x.rebuild(ctx, s, index)
	case ir.ReindexTable:
		rel, err := x.guarded(ctx, s.Name, mode, x.reindexing)
		switch {
		case err != nil:
			return err
		case !rel.Indexable():
			return pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, rel.Name)
		case len(rel.Indexes) == 0 && s.Concurrently:
			x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `table "%s" has no indexes that can be reindexed concurrently`, rel.Name))
		case len(rel.Indexes) == 0:
			x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `table "%s" has no indexes to reindex`, rel.Name))
		}
		return x.reindexTable(ctx, s, rel)
	}
	return x.reindexMany(ctx, s, mode)
}

// reindexMany gives each table of a schema or the database its own transaction.
func (x *execution) reindexMany(ctx context.Context, s *ir.Reindex, mode lock.Mode) error {
	if err := x.Session.RequireOwnTransaction("REINDEX " + string(s.Scope)); err != nil {
		return err
	}
	var ids []catalog.OID
	var whole catalog.Object
	if s.Scope == ir.ReindexDatabase {
		ids, whole = x.schema().Relations(), x.schema().Database()
	} else if n := x.schema().Namespace(s.Name.Name); n != nil {
		ids, whole = x.schema().TablesIn(n.OID), n
	} else {
		return catalog.ErrNoSchema(s.Name.Name)
	}
	if rights := x.schema().Rights(); !rights.Inherits(catalog.MaintainRole) && !rights.Owns(whole) {
		return rights.CheckOwner(whole)
	}
	for _, id := range ids {
		rel, own := x.relation(id), x.schema().TemporarySchema()
		if rel == nil || len(rel.Indexes) == 0 || !isShared(rel) && (own == nil || own.OID != rel.Namespace) {
			continue
		}
		rel, err := x.schema().RelationByID(ctx, id, mode)
		if rel != nil {
			err = x.reindexTable(ctx, s, rel)
		}
		if err != nil {
			return err
		}
		if err := x.Txn.CommitAndContinue(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) reindexTable(ctx context.Context, s *ir.Reindex, rel *catalog.Relation) error {
	for _, index := range rel.Indexes {
		if s.Concurrently && !index.Index.Valid {
			x.Session.Notify(Warning, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `skipping reindex of invalid index "%s"`, x.qualifiedName(index)).
				WithHint("Use DROP INDEX or REINDEX INDEX."))
		} else if err := x.rebuild(ctx, s, index); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) qualifiedName(rel *catalog.Relation) catalog.Name {
	return catalog.Name{Schema: x.schema().NamespaceByID(rel.Namespace).Name, Name: rel.Name}
}

// rebuild gives an index of a locked table new storage, and makes it valid.
func (x *execution) rebuild(ctx context.Context, s *ir.Reindex, index *catalog.Relation) (err error) {
	if err := x.checkUnused(x.relation(index.Index.Table), "REINDEX INDEX"); err != nil {
		return err
	}
	if s.Concurrently && isShared(index) {
		err = x.rebuildConcurrently(ctx, index)
	} else if _, err = x.schema().Lock(ctx, index.OID, lock.AccessExclusive); err == nil {
		if index = x.relation(index.OID); !index.Index.Valid {
			index = index.Clone()
			index.Index.Valid, index.Index.Retired = true, false
		}
		err = x.buildIndex(ctx, index)
	}
	if err == nil && s.Verbose {
		x.Session.Notify(Info, pgerr.New(pgerr.SuccessfulCompletion, `index "%s" was reindexed`, index.Name))
	}
	return err
}
