package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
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

// reference completes a foreign key with what it refers to.
func (a *alteration) reference(ctx context.Context, c *catalog.Constraint, s *ir.AddConstraint) error {
	rel := a.table()
	if c.Name == "" {
		c.Name = a.constraintName(rel, joinedNames(rel, c.Columns), "fkey")
	}
	target, err := a.guarded(ctx, s.Target, lock.ShareRowExclusive, referring)
	if err != nil {
		return err
	}
	if err := checkReferable(rel, target); err != nil {
		return err
	}
	c.Referenced = target.OID
	if len(s.TargetColumns) == 0 {
		err = referToPrimaryKey(c, target)
	} else {
		err = referToColumns(c, target, s.TargetColumns)
	}
	if err != nil {
		return err
	}
	if !a.schema().Rights().HasOnColumns(target, c.ReferencedColumns, catalog.MayReference) {
		return catalog.ErrDenied(target)
	}
	return checkForeignKey(c, rel, target)
}

func checkReferable(rel, target *catalog.Relation) error {
	var allowed string
	switch {
	case target.Index != nil:
		return catalog.WrongKind(target, `cannot open relation "%s"`)
	case target.Kind != catalog.Table:
		return pgerr.New(pgerr.WrongObjectType, `referenced relation "%s" is not a table`, target.Name)
	case rel.Persistence == target.Persistence:
		return nil
	case rel.Persistence == catalog.Permanent:
		allowed = "permanent tables may reference only permanent"
	case rel.Persistence == catalog.Temporary:
		allowed = "temporary tables may reference only temporary"
	case target.Persistence == catalog.Temporary:
		allowed = "unlogged tables may reference only permanent or unlogged"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidTableDefinition, "constraints on %s tables", allowed)
}

func referToPrimaryKey(c *catalog.Constraint, target *catalog.Relation) error {
	key := target.PrimaryKey()
	switch {
	case key == nil:
		return pgerr.New(pgerr.UndefinedObject, `there is no primary key for referenced table "%s"`, target.Name)
	case key.Deferrable:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot use a deferrable primary key for referenced table "%s"`, target.Name)
	}
	c.Index, c.ReferencedColumns = key.Index, key.Columns
	return nil
}

func referToColumns(c *catalog.Constraint, target *catalog.Relation, names []string) (err error) {
	if c.ReferencedColumns, err = bind.ForeignKeyColumns(target, names); err != nil {
		return err
	}
	wanted := slices.Compact(slices.Sorted(slices.Values(c.ReferencedColumns)))
	if len(wanted) < len(names) {
		return pgerr.New(pgerr.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	err = pgerr.New(pgerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, target.Name)
	for _, index := range target.Indexes {
		switch ix := index.Index; {
		case !ix.Unique || !ix.Valid || ix.Predicate != "" || !slices.Equal(wanted, slices.Sorted(slices.Values(keyColumns(ix)))):
		case ix.Deferrable:
			err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot use a deferrable unique constraint for referenced table "%s"`, target.Name)
		default:
			c.Index = index.OID
			return nil
		}
	}
	return err
}

func checkForeignKey(c *catalog.Constraint, rel, target *catalog.Relation) error {
	if slices.ContainsFunc(c.Columns, func(id int) bool { return rel.Rules[id].Generated != "" }) {
		const message = "invalid %s action for foreign key constraint containing generated column"
		if c.OnUpdate != catalog.NoAction && c.OnUpdate != catalog.Restrict {
			return pgerr.New(pgerr.SyntaxError, message, "ON UPDATE")
		}
		if c.OnDelete == catalog.SetNull || c.OnDelete == catalog.SetDefault {
			return pgerr.New(pgerr.SyntaxError, message, "ON DELETE")
		}
	}
	if len(c.Columns) != len(c.ReferencedColumns) {
		return pgerr.New(pgerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	for i, id := range c.Columns {
		if from, to := rel.Schema.Columns[id], target.Schema.Columns[c.ReferencedColumns[i]]; !canReference(from.Type, to.Type) {
			return pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, c.Name).
				WithDetail(`Key columns "%s" of the referencing table and "%s" of the referenced table are of incompatible types: %s and %s.`,
					from.Name, to.Name, from.Type.SQLName, to.Type.SQLName)
		}
	}
	return nil
}

// keyFamilies are the groups of types that one index compares with each other.
var keyFamilies = [][]sqltype.Type{
	{sqltype.Int2, sqltype.Int4, sqltype.Int8},
	{sqltype.Float4, sqltype.Float8},
	{sqltype.Text, sqltype.Varchar, systype.Name},
	{sqltype.Date, sqltype.Timestamp, sqltype.Timestamptz},
}

func canReference(from, to sqltype.Type) bool {
	together := func(family []sqltype.Type) bool {
		return slices.ContainsFunc(family, from.Is) && slices.ContainsFunc(family, to.Is)
	}
	if from.Is(to) || slices.ContainsFunc(keyFamilies, together) {
		return true
	}
	_, context, ok := builtin.Cast(from.WithMod(sqltype.NoMod), to.WithMod(sqltype.NoMod))
	return ok && context == builtin.Implicit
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
