package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
)

// blamed is the cause of an error that names its object already.
type blamed struct{ error }

// blame puts an object in front of what is wrong with it, unless another is named there.
func blame(object string, fault *pgerr.Error, hint string) *pgerr.Error {
	if _, ok := errors.AsType[blamed](fault); ok {
		return fault
	}
	if fault.Code != pgerr.DataCorrupted {
		failure := *fault
		failure.Message = "could not check " + object + ": " + fault.Message
		return &failure
	}
	named := pgerr.Corrupt("%s is damaged: %w", object, blamed{fault})
	named.Message = object + " is damaged: " + fault.Message
	named.Detail, named.Where, named.Hint = fault.Detail, fault.Where, hint
	return named
}

func blameCatalog(database string, fault *pgerr.Error) *pgerr.Error {
	return blame(fmt.Sprintf(`the catalog of database "%s"`, database), fault, "Restore the data directory from a backup.")
}

func (e *Engine) blameRelation(rel *catalog.Relation, fault *pgerr.Error) *pgerr.Error {
	schema := e.Committed()
	namespace := func(rel *catalog.Relation) string {
		if n, ok := schema.Object(rel.Namespace).(*catalog.Namespace); ok {
			return n.Name
		}
		return ""
	}
	name := func(rel *catalog.Relation) string {
		if n := namespace(rel); n != "" {
			return fmt.Sprintf(`%s "%s.%s"`, rel.Kind, n, rel.Name)
		}
		return fmt.Sprintf(`%s "%s"`, rel.Kind, rel.Name)
	}
	object, whole := name(rel), rel
	if rel.Index != nil {
		if table, ok := schema.Object(rel.Index.Table).(*catalog.Relation); ok {
			object, whole = object+" on "+name(table), table
		}
	}
	if whole.IsState() {
		if view, ok := schema.Object(whole.Uses[0]).(*catalog.Relation); ok {
			object, whole = object+" of "+name(view), view
		}
	}
	hint := "Restore the table from a backup. TRUNCATE and DROP TABLE still work."
	switch {
	case rel.Index != nil:
		hint = "Rebuild the index with REINDEX."
	case rel.Sequence != nil:
		hint = "Drop the sequence and create it again."
	case whole.Kind == catalog.MaterializedView:
		hint = "Empty the view with REFRESH MATERIALIZED VIEW ... WITH NO DATA, and refresh it again."
	}
	named := blame(fmt.Sprintf(`%s in database "%s"`, object, e.Database().Name), fault, hint)
	if named != fault {
		named.Schema, named.Table = namespace(rel), rel.Name
	}
	return named
}

// blameGeneration names the owner of damaged files, if it has committed. It is called under page latches.
func (in *instance) blameGeneration(number uint64, fault *pgerr.Error) error {
	databases := in.listed.Load()
	if databases == nil {
		return fault
	}
	for _, e := range *databases {
		if e.holdsCatalog(number) {
			return blameCatalog(e.Database().Name, fault)
		}
		if g := e.generations.numbered(number); g != nil {
			g.damaged.Store(true)
			if rel, ok := e.Committed().Object(g.relation).(*catalog.Relation); ok {
				return e.blameRelation(rel, fault)
			}
		}
	}
	return fault
}

func (s *generations) numbered(number uint64) *generation {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, list := range s.lists {
		if i := slices.IndexFunc(list, func(g *generation) bool { return g.Generation == number }); i >= 0 {
			return list[i]
		}
	}
	return nil
}

// IsDamaged reports whether a read has met damage in a view's rows, state tables or indexes.
func (t *Txn) IsDamaged(view *catalog.Relation) bool {
	damaged := func(rel *catalog.Relation) bool {
		g := t.Engine().generations.newest(rel.OID)
		return g != nil && g.damaged.Load()
	}
	return slices.ContainsFunc(append(t.schema.States(view.OID), view), func(rel *catalog.Relation) bool {
		return damaged(rel) || slices.ContainsFunc(rel.Indexes, damaged)
	})
}
