package command

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// createRelation returns the new relation, or nil if it was skipped.
func (x *execution) createRelation(ctx context.Context, s *ir.CreateRelation) (*catalog.Relation, error) {
	schema, rel := x.schema(), s.Relation.Clone()
	if err := x.placeRelation(ctx, s, rel); err != nil {
		return nil, err
	}
	mode := lock.None
	if s.Replace {
		mode = lock.AccessExclusive
	}
	existing, err := schema.Claim(ctx, rel, mode)
	switch {
	case err != nil:
		return nil, err
	case existing != nil && errTaken(rel, existing).Code != pgerr.DuplicateTable:
		return nil, errTaken(rel, existing)
	case existing != nil && s.Replace:
		return rel, x.replaceView(ctx, existing.(*catalog.Relation), rel)
	case existing != nil:
		return nil, x.skipIf(s.IfNotExists, errTaken(rel, existing))
	}
	if err := x.chooseMethod(rel); err != nil {
		return nil, err
	}
	if rel.OID, err = schema.NewID(ctx); err != nil {
		return nil, err
	}
	if err := schema.Put(ctx, rel); err != nil || !rel.HasStorage() {
		return rel, err
	}
	x.Txn.WatchOnCommit(rel)
	a := alteration{execution: x, id: rel.OID, isNew: true}
	if err := a.apply(ctx, s.Steps); err != nil {
		return nil, err
	}
	return a.table(), x.Txn.Reset(a.table())
}

// placeRelation settles the schema and the persistence of a new relation, each of
// which may follow from the other.
func (x *execution) placeRelation(ctx context.Context, s *ir.CreateRelation, rel *catalog.Relation) error {
	if slices.ContainsFunc(rel.Uses, x.isTemporary) {
		if rel.Kind == catalog.MaterializedView {
			return pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
		}
		if rel.Persistence != catalog.Temporary {
			rel.Persistence = catalog.Temporary
			x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `view "%s" will be a temporary view`, rel.Name))
		}
	}
	name := catalog.Name{Schema: s.Schema, Name: rel.Name}
	if name.Schema == "" && rel.Persistence == catalog.Temporary {
		name.Schema = catalog.TemporaryAlias
	}
	n, err := x.creationSchema(ctx, name)
	switch {
	case err != nil:
		return err
	case !n.Temporary && rel.Persistence == catalog.Temporary:
		return pgerr.New(pgerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	case n.Temporary && rel.Persistence == catalog.Unlogged:
		return pgerr.New(pgerr.InvalidTableDefinition, "only temporary relations may be created in temporary schemas")
	case !n.Temporary && s.OnCommit:
		return pgerr.New(pgerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	case n.Temporary:
		rel.Persistence = catalog.Temporary
	}
	rel.Namespace = n.OID
	return nil
}

func (x *execution) isTemporary(id catalog.OID) bool {
	schema := x.schema()
	o := schema.Object(catalog.Owner(id))
	return o != nil && schema.IsTemporary(o)
}

func (x *execution) chooseMethod(rel *catalog.Relation) error {
	if !rel.Indexable() {
		return nil
	}
	rel.Method = cmp.Or(rel.Method, x.Settings.DefaultMethod)
	if method, ok := x.Txn.Engine().Method(rel.Method); ok {
		return method.CheckOptions(rel.Schema.Options)
	}
	if slices.Contains([]string{"btree", "hash", "gist", "gin", "spgist", "brin"}, rel.Method) {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `access method "%s" is not of type TABLE`, rel.Method)
	}
	return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, rel.Method)
}

// replaceView lets a view gain columns at its end, which its users never notice.
func (x *execution) replaceView(ctx context.Context, old, view *catalog.Relation) error {
	if old.Kind != catalog.View {
		return errWrongKind(old, catalog.View)
	}
	if err := checkKeepsColumns(old, view); err != nil {
		return err
	}
	view.OID = old.OID
	copy(view.Rules, old.Rules)
	return x.schema().Put(ctx, view)
}

func errWrongKind(rel *catalog.Relation, want catalog.RelationKind) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, rel.Name, want.WithArticle())
}

func (x *execution) createAs(ctx context.Context, s *ir.CreateAs) (tag string, err error) {
	rel, err := x.createRelation(ctx, s.Create)
	var rows int64
	switch {
	case rel == nil || err != nil:
	case rel.Kind == catalog.MaterializedView:
		rows, err = x.populateNew(ctx, rel, s.Query)
	case s.Query != nil:
		rows, err = x.load(ctx, rel, s.Query, true)
	}
	if rel == nil || s.Query == nil {
		return s.Command(), err
	}
	return "SELECT " + strconv.FormatInt(rows, 10), err
}
