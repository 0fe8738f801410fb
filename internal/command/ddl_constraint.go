package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// notNullColumn returns the column whose not-null constraint has a name, or -1.
func notNullColumn(rel *catalog.Relation, name string) int {
	return slices.IndexFunc(rel.Rules, func(r catalog.ColumnRules) bool { return r.NotNullName == name })
}

func hasConstraint(rel *catalog.Relation, name string) bool {
	return rel.Constraint(name) != nil || notNullColumn(rel, name) >= 0
}

func errConstraintExists(rel *catalog.Relation, name string) error {
	return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, rel.Name)
}

func errNoConstraint(rel *catalog.Relation, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, rel.Name)
}

// constraintName makes up a name that no constraint in the schema of rel has.
func (x *execution) constraintName(rel *catalog.Relation, columns, label string) string {
	for attempt := 0; ; attempt++ {
		if name := catalog.DefaultName(rel.Name, columns, label, attempt); !hasConstraint(rel, name) && !x.schema().HasConstraint(rel.Namespace, name) {
			return name
		}
	}
}

func joinedNames(rel *catalog.Relation, columns []int) string {
	names := make([]string, len(columns))
	for i, id := range columns {
		names[i] = rel.Schema.Columns[id].Name
	}
	return strings.Join(names, "_")
}

func (a *alteration) addConstraint(ctx context.Context, s *ir.AddConstraint) (err error) {
	rel, c := a.table(), s.Constraint
	c.Table, c.Namespace = rel.OID, rel.Namespace
	taken := c.Name != "" && hasConstraint(rel, c.Name)
	switch {
	case c.Kind == catalog.PrimaryKey && rel.PrimaryKey() != nil:
		err = pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, rel.Name)
	case s.Index != nil:
		err = a.addKey(ctx, &c, s.Index)
	case taken && a.isNew && c.Kind == catalog.Check:
		err = pgerr.New(pgerr.DuplicateObject, `check constraint "%s" already exists`, c.Name)
	case s.UsingIndex != "":
		err = a.adoptIndex(ctx, &c, s.UsingIndex)
	case taken:
		err = errConstraintExists(rel, c.Name)
	case c.Kind == catalog.ForeignKey:
		err = a.reference(ctx, &c, s)
	case c.Name == "" && len(c.Columns) == 1:
		c.Name = a.constraintName(rel, joinedNames(rel, c.Columns), "check")
	case c.Name == "":
		c.Name = a.constraintName(rel, "", "check")
	}
	if err != nil {
		return err
	}
	if c.OID, err = a.schema().NewID(ctx); err != nil {
		return err
	}
	if c.Validated {
		a.unverified = append(a.unverified, c.OID)
	}
	if err := a.schema().Put(ctx, &c); err != nil {
		return err
	}
	if s.IndexComment != "" {
		err = a.schema().SetComment(ctx, c.Index, catalog.Itself, s.IndexComment)
	}
	return cmp.Or(err, a.schema().SetComment(ctx, c.OID, catalog.Itself, s.Comment))
}

func (a *alteration) addKey(ctx context.Context, c *catalog.Constraint, definition *catalog.Relation) error {
	role := uniqueIndex
	if c.Kind == catalog.PrimaryKey {
		role = primaryIndex
	}
	if err := a.forbidNulls(ctx, c); err != nil {
		return err
	}
	index, err := a.addIndex(ctx, definition, c.Name, role)
	if err == nil {
		c.Name, c.Index = index.Name, index.OID
	}
	return err
}

// forbidNulls makes the columns of a primary key NOT NULL.
func (a *alteration) forbidNulls(ctx context.Context, c *catalog.Constraint) error {
	if c.Kind != catalog.PrimaryKey {
		return nil
	}
	for _, column := range c.Columns {
		if err := a.setNotNull(ctx, column, ""); err != nil {
			return err
		}
	}
	return nil
}

// adoptIndex gives a key an existing index, and the index the key's name.
func (a *alteration) adoptIndex(ctx context.Context, c *catalog.Constraint, name string) error {
	rel := a.table()
	index, err := a.sibling(ctx, rel, name)
	if index == nil {
		return cmp.Or[error](err, pgerr.New(pgerr.UndefinedObject, `index "%s" does not exist`, name))
	}
	if err := a.checkAdoptable(index, c.Kind); err != nil {
		return err
	}
	index = index.Clone()
	c.Name, c.Index, c.Columns = cmp.Or(c.Name, name), index.OID, keyColumns(index.Index)
	index.Name, index.Index.Deferrable = c.Name, c.Deferrable
	if c.Deferrable && slices.ContainsFunc(rel.ReferencedBy, func(f *catalog.Constraint) bool { return f.Index == index.OID }) {
		return pgerr.Unsupported("a deferrable key on an index that a foreign key uses")
	}
	if c.Name != name {
		a.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, name, c.Name))
		if err := a.claim(ctx, index); err != nil {
			return err
		}
	}
	if hasConstraint(rel, c.Name) {
		return errConstraintExists(rel, c.Name)
	}
	if err := a.forbidNulls(ctx, c); err != nil {
		return err
	}
	return a.schema().Put(ctx, index)
}

// keyOf returns the key that an index enforces, or nil. Its table need not be locked.
func (x *execution) keyOf(index *catalog.Relation) *catalog.Constraint {
	if rel := x.relation(index.Index.Table); rel != nil {
		return rel.KeyOf(index.OID)
	}
	return nil
}

func keyColumns(index *catalog.Index) []int {
	ids := make([]int, index.Keys)
	for i := range ids {
		ids[i] = index.Columns[i].Column
	}
	return ids
}

func (a *alteration) checkAdoptable(index *catalog.Relation, kind catalog.ConstraintKind) error {
	unfit := func(format string, args ...any) error {
		return pgerr.New(pgerr.WrongObjectType, format, args...).WithDetail("Cannot create a primary key or unique constraint using such an index.")
	}
	rel, ix := a.table(), index.Index
	switch {
	case ix == nil:
		return errWrongKind(index, catalog.IndexRelation)
	case a.keyOf(index) != nil:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, index.Name)
	case ix.Table != rel.OID:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" does not belong to table "%s"`, index.Name, rel.Name)
	case !ix.Valid:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is not valid`, index.Name)
	case !ix.Unique:
		return unfit(`"%s" is not a unique index`, index.Name)
	case slices.Contains(keyColumns(ix), -1):
		return unfit(`index "%s" contains expressions`, index.Name)
	case ix.Predicate != "":
		return unfit(`"%s" is a partial index`, index.Name)
	case ix.NullsNotDistinct && kind == catalog.PrimaryKey:
		return pgerr.New(pgerr.InvalidTableDefinition, "primary keys cannot use NULLS NOT DISTINCT indexes")
	}
	if i := slices.IndexFunc(ix.Columns, func(c catalog.IndexColumn) bool { return c.Desc || c.NullsFirst || c.Class != "" || c.Collated }); i >= 0 {
		return unfit(`index "%s" column number %d does not have default sorting behavior`, index.Name, i+1)
	}
	return nil
}

func (a *alteration) dropConstraint(ctx context.Context, s *ir.DropConstraint) error {
	rel := a.table()
	if column := notNullColumn(rel, s.Name); column >= 0 {
		return a.dropNotNull(ctx, column, pgerr.ObjectNotInPrerequisiteState)
	}
	c := rel.Constraint(s.Name)
	switch {
	case c == nil:
		return a.skipIf(s.IfExists, errNoConstraint(rel, s.Name))
	case c.Kind == catalog.ForeignKey:
		if err := a.checkUnused(a.relation(c.Referenced), "ALTER TABLE"); err != nil {
			return err
		}
	case c.Kind != catalog.Check:
		return a.dropObjects(ctx, s.Cascade, []catalog.Object{c}, a.relation(c.Index))
	}
	return a.dropObjects(ctx, s.Cascade, []catalog.Object{c})
}

func (a *alteration) validateConstraint(ctx context.Context, name string) error {
	rel := a.table()
	c := rel.Constraint(name)
	switch {
	case notNullColumn(rel, name) >= 0:
		return nil
	case c == nil:
		return errNoConstraint(rel, name)
	case c.Kind != catalog.Check && c.Kind != catalog.ForeignKey:
		return pgerr.New(pgerr.WrongObjectType, `cannot validate constraint "%s" of relation "%s"`, name, rel.Name).
			WithDetail("This operation is not supported for this type of constraint.")
	case c.Validated:
		return nil
	case c.Kind == catalog.ForeignKey:
		if _, err := a.schema().Lock(ctx, c.Referenced, lock.RowShare); err != nil {
			return err
		}
	}
	valid := *c
	valid.Validated, a.unverified = true, append(a.unverified, c.OID)
	return a.schema().Put(ctx, &valid)
}

func (a *alteration) alterConstraint(ctx context.Context, s *ir.AlterConstraint) error {
	rel := a.table()
	c := rel.Constraint(s.Name)
	switch {
	case !hasConstraint(rel, s.Name):
		return errNoConstraint(rel, s.Name)
	case c == nil || c.Kind != catalog.ForeignKey:
		return pgerr.New(pgerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, s.Name, rel.Name)
	}
	altered := *c
	altered.Deferrable, altered.InitiallyDeferred = s.Deferrable, s.InitiallyDeferred
	return a.schema().Put(ctx, &altered)
}

func (x *execution) setConstraints(ctx context.Context, s *ir.SetConstraints) error {
	if err := x.Session.RequireBlock(s.Command()); err != nil {
		x.Session.Notify(Warning, pgerr.From(err))
	}
	var ids []catalog.OID
	for _, name := range s.Names {
		deferrable := map[catalog.OID]bool{}
		for _, c := range x.schema().Constraints(name) {
			deferrable[c.OID] = c.Deferrable
		}
		for _, t := range x.schema().ConstraintTriggers(name) {
			deferrable[t.OID] = t.Deferrable
		}
		if len(deferrable) == 0 {
			return x.missing(name, pgerr.New(pgerr.UndefinedObject, `constraint "%s" does not exist`, name.Name))
		}
		for id, ok := range deferrable {
			if ok {
				ids = append(ids, id)
			} else if s.Deferred {
				return pgerr.New(pgerr.WrongObjectType, `constraint "%s" is not deferrable`, name.Name)
			}
		}
	}
	return x.Txn.SetConstraints(ctx, len(s.Names) == 0, ids, s.Deferred)
}
