package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// This file binds the subcommands of ALTER TABLE that add, drop and change columns.

var inTransform = clause{name: "transform expressions", noSubquery: "transform expression"}

// CheckColumnName fails unless rel can have a new column of that name.
func CheckColumnName(rel *catalog.Relation, name string) *pgerr.Error {
	switch {
	case rel.Column(name) >= 0:
		return pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, rel.Name)
	case rel.HasStorage() && slices.Contains(reservedColumnNames, name):
		return pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, name)
	}
	return nil
}

// ColumnToChange finds a column for a statement whose verb says what it does to it.
func ColumnToChange(rel *catalog.Relation, name, verb string) (int, error) {
	id := rel.Column(name)
	if id < 0 && rel.HasStorage() && slices.Contains(reservedColumnNames, name) {
		return 0, pgerr.New(pgerr.FeatureNotSupported, `cannot %s system column "%s"`, verb, name)
	} else if id < 0 {
		return 0, catalog.ErrNoColumn(rel, name)
	}
	return id, nil
}

// storedDefault returns the canonical SQL of a DEFAULT clause, which may be nil, and the
// objects that it names. A plain NULL is no default, unless it overrides a domain's.
func (b *binder) storedDefault(node *ast.Node, name string, t sqltype.Type) (string, []catalog.OID, error) {
	if node == nil {
		return "", nil, nil
	}
	e, err := b.defaultExpr(node, name, t)
	if c, ok := e.(*ir.Const); err != nil || ok && c.IsNull() && t.Domain == nil {
		return "", nil, err
	}
	return deparse.Assigned(e), deparse.ExprDependencies(e), nil
}

func (b *binder) appendColumn(rel *catalog.Relation, c *ast.AlterTableCmd) (_ []ir.Alteration, err error) {
	def := c.Def.GetColumnDef()
	if taken := CheckColumnName(rel, def.Colname); taken != nil && c.MissingOk && rel.Column(def.Colname) >= 0 {
		b.notify(pgerr.New(taken.Code, "%s, skipping", taken.Message))
		return nil, nil
	} else if taken != nil {
		return nil, taken
	}
	t, id := tableElements{binder: b, rel: rel.Clone()}, len(rel.Rules)
	if rel.Kind == catalog.CompositeType {
		typ, err := b.declaredType(def.Colname, def.TypeName, def.CollClause)
		if err != nil {
			return nil, err
		}
		addColumn(t.rel, def.Colname, typ)
	} else if err := t.defineColumn(def); err != nil {
		return nil, err
	}
	if err := t.finishColumns(); err != nil {
		return nil, err
	}
	add, constraints := &ir.AddColumn{Column: t.rel.Schema.Columns[id], Rules: t.rel.Rules[id]}, t.constraints
	add.Constraints = deferred(b, func(b *binder, rel *catalog.Relation) ([]ir.Alteration, error) {
		return (&tableElements{binder: b, rel: rel, constraints: constraints}).constraintSteps()
	})
	return slices.Concat([]ir.Alteration{add}, t.sequences, []ir.Alteration{&ir.FillColumn{Column: id}}), nil
}

func (b *binder) dropColumn(rel *catalog.Relation, c *ast.AlterTableCmd) ([]ir.Alteration, error) {
	id, err := ColumnToChange(rel, c.Name, "drop")
	if c.MissingOk && pgerr.CodeOf(err) == pgerr.UndefinedColumn {
		b.notify(pgerr.New(pgerr.SuccessfulCompletion, "%s, skipping", pgerr.From(err).Message))
		return nil, nil
	}
	return []ir.Alteration{&ir.DropColumn{Column: id, Cascade: c.Behavior == ast.DropBehavior_DROP_CASCADE}}, err
}

// setType binds ALTER COLUMN ... TYPE on rel. USING reads the rows of old.
func (b *binder) setType(old, rel *catalog.Relation, c *ast.AlterTableCmd) (ir.Alteration, error) {
	id, err := ColumnToChange(rel, c.Name, "alter")
	if err != nil {
		return nil, err
	}
	def, s := c.Def.GetColumnDef(), &ir.SetType{Column: id}
	if s.Type, err = b.declaredType(c.Name, def.TypeName, def.CollClause); err != nil {
		return nil, err
	}
	switch generated := rel.Rules[id].Generated != ""; {
	case isPseudoType(s.Type):
		return nil, pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, c.Name, s.Type)
	case rel.Rules[id].Identity != catalog.NoIdentity && (!IsSequenceType(s.Type) || s.Type.Domain != nil):
		return nil, ErrIdentityType
	case generated && def.RawDefault != nil:
		return nil, pgerr.New(pgerr.InvalidColumnDefinition, "cannot specify USING when altering type of generated column").
			WithDetail(`Column "%s" is a generated column.`, c.Name)
	case rel.Kind == catalog.CompositeType:
		return s, nil
	}
	column := old.Schema.Columns[id]
	inner, x := b.overRow(old), operand{ir.Column{ID: ir.ColumnID(id + 1), Name: column.Name, Type: column.Type}.Ref(), nowhere}
	if def.RawDefault != nil {
		if x, err = inner.exprIn(inTransform, def.RawDefault); err != nil {
			return nil, err
		}
	}
	if !canCoerce(x.Type(), s.Type, builtin.Assignment) {
		if def.RawDefault != nil {
			return nil, pgerr.New(pgerr.DatatypeMismatch, `result of USING clause for column "%s" cannot be cast automatically to type %s`, c.Name, typeWord(s.Type)).
				WithHint("You might need to add an explicit cast.")
		}
		return nil, pgerr.New(pgerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, c.Name, typeWord(s.Type)).
			WithHint(`You might need to specify "USING %s::%s".`, builtin.QuoteIdent(c.Name), s.Type)
	}
	e, err := inner.convert(x, s.Type, builtin.Assignment)
	if err == nil && !b.keepsValues(e, id) {
		s.Using = deparse.Expr(e)
	}
	return s, err
}

// typeWord names a type without its modifier.
func typeWord(t sqltype.Type) string {
	t.Mod = sqltype.NoMod
	return t.String()
}

// keepsValues reports whether an expression bound by overRow only gives the values of
// a column another type, under which they are stored and sorted as they were.
func (b *binder) keepsValues(e ir.Expr, id int) bool {
	for {
		switch x := e.(type) {
		case *ir.Ref:
			return int(x.Column.ID) == id+1
		case *ir.Constrain:
			if x.T.Domain == nil || IsConstrained(b.env.Catalog, x.T) {
				return false
			}
			e = x.Arg
		case *ir.Cast:
			if !widens(x.Arg.Type(), x.T) {
				return false
			}
			e = x.Arg
		default:
			return false
		}
	}
}

// widens reports whether every value of one type is, bit for bit, a value of another.
func widens(from, to sqltype.Type) bool {
	isText := func(t sqltype.Type) bool { return t.Is(sqltype.Text) || t.Is(sqltype.Varchar) }
	switch {
	case from.Collation != to.Collation || !from.Is(to) && (!isText(from) || !isText(to)):
		return false
	case to.Mod == sqltype.NoMod || to.Mod == from.Mod:
		return true
	case from.Mod == sqltype.NoMod:
		return false
	case to.Is(sqltype.Numeric):
		precision, scale := from.PrecisionScale()
		newPrecision, newScale := to.PrecisionScale()
		return newScale == scale && newPrecision >= precision
	}
	return (isText(to) || to.Category == sqltype.DateTime) && to.Mod >= from.Mod
}

// IsConstrained reports whether t is a domain that some values would not pass.
func IsConstrained(r catalog.Resolver, t sqltype.Type) bool {
	for t.Domain != nil {
		d := r.TypeDefinition(t.Domain.OID)
		if d.NotNull || len(d.Checks) > 0 {
			return true
		}
		t = d.Over
	}
	return false
}

func (b *binder) setExpression(rel *catalog.Relation, id int, node *ast.Node) (ir.Alteration, error) {
	if rel.Rules[id].Generated == "" {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `column "%s" of relation "%s" is not a generated column`, rel.Schema.Columns[id].Name, rel.Name)
	}
	rel = rel.Clone()
	err := b.setGenerated(rel, id, node, nil)
	return &ir.SetExpression{Column: id, Expr: rel.Rules[id].Generated, Uses: rel.Rules[id].DefaultUses}, err
}

func (b *binder) setStatistics(id int, node *ast.Node) (ir.Alteration, error) {
	const maxTarget = 10_000
	s := &ir.SetStatistics{Column: id, Target: -1}
	if node != nil {
		s.Target = int(node.GetInteger().GetIval())
	}
	if s.Target < -1 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "statistics target %d is too low", s.Target)
	}
	if s.Target > maxTarget {
		s.Target = maxTarget
		b.notify(pgerr.New(pgerr.InvalidParameterValue, "lowering statistics target to %d", maxTarget))
	}
	return s, nil
}
