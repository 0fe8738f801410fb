package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// alteration runs the steps of one statement on one table.
type alteration struct {
	*execution
	id catalog.OID
	// isNew is set within CREATE TABLE, before the table has storage.
	isNew bool
	// notNull and unverified have what the rows are checked against at the end.
	notNull    []int
	unverified []catalog.OID
	// retyped has the columns with a new type, and changed is as in bind.Reshaping.
	retyped   []int
	changed   map[int]string
	methodSet bool
	// later has the constraints of new columns.
	later []ir.Subcommand
}

func (x *execution) alterRelation(ctx context.Context, s *ir.AlterRelation) error {
	if s.Relation == nil {
		return x.skipIf(true, catalog.ErrNoRelation(catalog.Name{Name: s.Name.Name}))
	}
	if err := x.checkUnused(s.Relation, "ALTER TABLE"); err != nil {
		return err
	}
	a := alteration{execution: x, id: s.Relation.OID, changed: map[int]string{}}
	if err := a.subcommands(ctx, s.Columns); err != nil {
		return err
	}
	if err := a.reshape(ctx, s.Relation); err != nil {
		return err
	}
	if err := a.subcommands(ctx, slices.Concat(a.later, s.Rules)); err != nil {
		return err
	}
	return a.verify(ctx)
}

func (a *alteration) subcommands(ctx context.Context, list []ir.Subcommand) error {
	for _, subcommand := range list {
		steps, err := subcommand(ctx, a.catalog(), a.table())
		if err == nil {
			err = a.apply(ctx, steps)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// table returns the descriptor as the steps so far have left it.
func (a *alteration) table() *catalog.Relation { return a.relation(a.id) }

func (a *alteration) apply(ctx context.Context, steps []ir.Alteration) error {
	for _, step := range steps {
		if err := a.step(ctx, step); err != nil {
			return err
		}
	}
	return a.nameNotNulls(ctx)
}

func (a *alteration) step(ctx context.Context, step ir.Alteration) error {
	switch s := step.(type) {
	case *ir.AddColumn:
		return a.addColumn(ctx, s)
	case *ir.FillColumn:
		return a.fillColumn(ctx, s.Column)
	case *ir.DropColumn:
		return a.dropParts(ctx, s.Cascade, []catalog.Part{{Object: a.table(), Column: s.Column, Typed: true}}, 1)
	case *ir.SetType:
		return a.setType(ctx, s)
	case *ir.SetExpression:
		return a.setExpression(ctx, s)
	case *ir.SetStatistics:
		return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Rules[s.Column].Statistics = s.Target + 1 })
	case *ir.SetMethod:
		return a.setMethod(ctx, s)
	case *ir.SetPersistence:
		return a.setPersistence(ctx, s.Persistence)
	case *ir.SetOwner:
		return a.changeOwner(ctx, s.Role)
	case *ir.SetReplicaIdentity:
		return a.setReplicaIdentity(ctx, s)
	case *ir.SetComment:
		return a.schema().SetComment(ctx, a.id, s.About, s.Text)
	case *ir.SetStorage:
		return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Schema.Columns[s.Column].Storage = s.Storage })
	case *ir.SetCompression:
		return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Schema.Columns[s.Column].Compression = s.Compression })
	case *ir.SetDefault:
		return a.setDefault(ctx, s)
	case *ir.SetNotNull:
		return a.setNotNull(ctx, s.Column, s.Name)
	case *ir.DropNotNull:
		return a.dropNotNull(ctx, s.Column, pgerr.SyntaxError)
	case *ir.DropExpression:
		return a.dropExpression(ctx, s)
	case *ir.AddSequence:
		return a.addSequence(ctx, s)
	case *ir.SetIdentity:
		return a.setIdentity(ctx, s)
	case *ir.DropIdentity:
		return a.dropIdentity(ctx, s)
	case *ir.AddIndex:
		index, err := a.addIndex(ctx, s.Index, s.Index.Name, plainIndex)
		if err != nil {
			return err
		}
		return a.schema().SetComment(ctx, index.OID, catalog.Itself, s.Comment)
	case *ir.AddConstraint:
		return a.addConstraint(ctx, s)
	case *ir.DropConstraint:
		return a.dropConstraint(ctx, s)
	case *ir.ValidateConstraint:
		return a.validateConstraint(ctx, s.Name)
	case *ir.AlterConstraint:
		return a.alterConstraint(ctx, s)
	case *ir.SetOptions:
		return a.setOptions(ctx, s)
	case *ir.EnableTriggers:
		return a.enableTriggers(ctx, s)
	case *ir.ClusterOn:
		return a.clusterOn(ctx, s.Index)
	}
	return pgerr.Internal("cannot alter a table by %T", step)
}

// verify checks the table's rows against the rules that it has gained.
func (a *alteration) verify(ctx context.Context) error {
	rel := a.table()
	slices.Sort(a.notNull)
	for _, column := range slices.Compact(a.notNull) {
		if err := a.Txn.ValidateNotNull(ctx, rel, column); err != nil {
			return err
		}
	}
	for _, kind := range []catalog.ConstraintKind{catalog.Check, catalog.ForeignKey} {
		for _, c := range slices.Concat(rel.Constraints, rel.ReferencedBy) {
			if c.Kind != kind || !slices.Contains(a.unverified, c.OID) {
				continue
			}
			if err := a.maintain(ctx, func(s *engine.Statement) error { return s.Validate(ctx, a.relation(c.Table), c) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// columnError returns an error that says something about a column.
func (a *alteration) columnError(code pgerr.Code, column int, predicate string) *pgerr.Error {
	rel := a.table()
	return pgerr.New(code, `column "%s" of relation "%s" %s`, rel.Schema.Columns[column].Name, rel.Name, predicate)
}

func (a *alteration) setDefault(ctx context.Context, s *ir.SetDefault) error {
	const hint = "Use ALTER TABLE ... ALTER COLUMN ... %s instead."
	generated, identity := a.columnError(pgerr.SyntaxError, s.Column, "is a generated column"), a.columnError(pgerr.SyntaxError, s.Column, "is an identity column")
	switch rules := a.table().Rules[s.Column]; {
	case rules.Identity != catalog.NoIdentity && s.Default == "":
		return identity.WithHint(hint, "DROP IDENTITY")
	case rules.Identity != catalog.NoIdentity:
		return identity
	case rules.Generated != "" && s.Default == "":
		return generated.WithHint(hint, "DROP EXPRESSION")
	case rules.Generated != "":
		return generated.WithHint(hint, "SET EXPRESSION")
	}
	return a.edit(ctx, a.id, func(r *catalog.Relation) {
		r.Rules[s.Column].Default, r.Rules[s.Column].DefaultUses = s.Default, s.Uses
	})
}

func (a *alteration) dropExpression(ctx context.Context, s *ir.DropExpression) error {
	if a.table().Rules[s.Column].Virtual {
		return pgerr.New(pgerr.FeatureNotSupported, "ALTER TABLE / DROP EXPRESSION is not supported for virtual generated columns")
	}
	if a.table().Rules[s.Column].Generated == "" {
		return a.skipIf(s.IfExists, a.columnError(pgerr.ObjectNotInPrerequisiteState, s.Column, "is not a generated column"))
	}
	return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Rules[s.Column].Generated, r.Rules[s.Column].DefaultUses = "", nil })
}

func (a *alteration) setNotNull(ctx context.Context, column int, name string) error {
	rel := a.table()
	rules := rel.Rules[column]
	switch {
	case rules.NotNull && (name == "" || name == rules.NotNullName):
		return nil
	case rules.NotNullName != "":
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot create not-null constraint "%s" on column "%s" of table "%s"`,
			name, rel.Schema.Columns[column].Name, rel.Name).
			WithDetail(`A not-null constraint named "%s" already exists for this column.`, rules.NotNullName)
	case name != "" && hasConstraint(rel, name):
		return errConstraintExists(rel, name)
	}
	a.notNull = append(a.notNull, column)
	return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Rules[column].NotNull, r.Rules[column].NotNullName = true, name })
}

// dropNotNull refuses an identity column with the given code.
func (a *alteration) dropNotNull(ctx context.Context, column int, code pgerr.Code) error {
	rel := a.table()
	if rel.Rules[column].Identity != catalog.NoIdentity {
		return a.columnError(code, column, "is an identity column")
	}
	if key := rel.PrimaryKey(); key != nil && slices.Contains(key.Columns, column) {
		return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is in a primary key`, rel.Schema.Columns[column].Name)
	}
	if err := a.schema().SetComment(ctx, a.id, catalog.NotNullSubject(column), ""); err != nil {
		return err
	}
	return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Rules[column].NotNull, r.Rules[column].NotNullName = false, "" })
}

// nameNotNulls names the not-null constraints that the user has not.
func (a *alteration) nameNotNulls(ctx context.Context) error {
	unnamed := func(rules catalog.ColumnRules) bool { return rules.NotNull && rules.NotNullName == "" }
	if !slices.ContainsFunc(a.table().Rules, unnamed) {
		return nil
	}
	return a.edit(ctx, a.id, func(r *catalog.Relation) {
		for id, rules := range r.Rules {
			if unnamed(rules) {
				r.Rules[id].NotNullName = a.constraintName(r, r.Schema.Columns[id].Name, "not_null")
			}
		}
	})
}

func (a *alteration) setOptions(ctx context.Context, s *ir.SetOptions) error {
	// Statements that change an index lock only its table.
	if index := a.table().Index; index != nil {
		if _, err := a.schema().Lock(ctx, index.Table, lock.ShareUpdateExclusive); err != nil {
			return err
		}
	}
	rel := a.table().Clone()
	options := slices.DeleteFunc(slices.Clone(rel.Options()), func(old tableam.Option) bool {
		return slices.ContainsFunc(s.Options, func(o tableam.Option) bool { return o.Name == old.Name })
	})
	if !s.Reset {
		options = append(options, s.Options...)
	}
	rel.SetOptions(options)
	if err := a.chooseMethod(rel); err != nil {
		return err
	}
	wasIncremental := a.table().IsIncremental()
	if err := a.schema().Put(ctx, rel); err != nil || rel.IsIncremental() == wasIncremental {
		return err
	}
	if wasIncremental {
		return a.releaseIncremental(ctx, a.table())
	}
	return a.checkIncremental(ctx, a.table())
}

func (a *alteration) clusterOn(ctx context.Context, name string) error {
	if name == "" {
		return a.markClustered(ctx, a.table(), 0)
	}
	index, err := a.clusterIndex(ctx, a.table(), name)
	if err != nil {
		return err
	}
	return a.markClustered(ctx, a.table(), index.OID)
}

// sibling finds a relation in the schema of rel, or nil. It takes no lock.
func (x *execution) sibling(ctx context.Context, rel *catalog.Relation, name string) (*catalog.Relation, error) {
	schema := x.schema()
	return schema.Relation(ctx, catalog.Name{Schema: schema.NamespaceByID(rel.Namespace).Name, Name: name}, lock.None)
}

// clusterIndex returns the index with a name, if rel can be put in its order.
func (x *execution) clusterIndex(ctx context.Context, rel *catalog.Relation, name string) (*catalog.Relation, error) {
	index, err := x.sibling(ctx, rel, name)
	switch {
	case index == nil:
		return nil, cmp.Or[error](err, pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, name, rel.Name))
	case index.Index == nil:
		return nil, errWrongKind(index, catalog.IndexRelation)
	case index.Index.Table != rel.OID:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not an index for table "%s"`, name, rel.Name)
	case index.Index.Predicate != "":
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cannot cluster on partial index "%s"`, name)
	case !index.Index.Valid:
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cannot cluster on invalid index "%s"`, name)
	}
	return index, nil
}

// markClustered makes an index, or with zero none, the one that rel clusters by.
func (x *execution) markClustered(ctx context.Context, rel *catalog.Relation, id catalog.OID) error {
	for _, index := range rel.Indexes {
		if chosen := index.OID == id; chosen != index.Index.Clustered {
			if err := x.edit(ctx, index.OID, func(r *catalog.Relation) { r.Index.Clustered = chosen }); err != nil {
				return err
			}
		}
	}
	return nil
}
