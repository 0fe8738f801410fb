package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var (
	inCheck      = clause{name: "check constraints", noSubquery: "check constraint"}
	inGeneration = clause{name: "column generation expressions", noSubquery: "column generation expression"}
)

// overRow returns a binder that sees one row of rel and no parameters. The id of
// each column there is its position, so its expressions can be stored.
func (b *binder) overRow(rel *catalog.Relation) *binder {
	env, source := b.env, *b.source
	env.Function, env.Params, env.InferParams, source.Notices = nil, nil, false, nil
	inner := newBinder(b.ctx, env, &source)
	inner.foreign = b.foreign
	row := &item{name: rel.Name, relation: rel}
	for i, c := range inner.rowColumns(rel) {
		if c.ID != 0 {
			row.fields = append(row.fields, field{name: c.Name, position: i + 1, expr: c.Ref()})
		}
	}
	inner.scope.items, inner.scope.visible = []*item{row}, expose(row)
	return inner
}

func (b *binder) rowCondition(rel *catalog.Relation, c clause, construct string, node *ast.Node) (ir.Expr, error) {
	inner := b.overRow(rel)
	x, err := inner.exprIn(c, node)
	if err != nil {
		return nil, err
	}
	return inner.require(x, sqltype.Bool, construct)
}

// columnsRead returns the ids of the columns in an expression bound by overRow.
func columnsRead(rel *catalog.Relation, e ir.Expr) (ids []int) {
	ir.Contains(e, func(e ir.Expr) bool {
		if ref, ok := e.(*ir.Ref); ok {
			if id := int(ref.Column.ID) - 1; id < len(rel.Rules) && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		return false
	})
	return ids
}

// setGenerated binds the expression of a column, one of those in all.
func (b *binder) setGenerated(rel *catalog.Relation, id int, node *ast.Node, all []int) error {
	inner, column := b.overRow(rel), rel.Schema.Columns[id]
	x, err := inner.exprIn(inGeneration, node)
	if err != nil {
		return err
	}
	for _, m := range inner.mentions {
		if read := int(m.ref.Column.ID) - 1; slices.Contains(all, read) || rel.Rules[read].Generated != "" {
			return b.errorAt(m.at, pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, m.ref.Column.Name).
				WithDetail("A generated column cannot reference another generated column."))
		}
	}
	switch {
	case isMutable(x.Expr):
		return pgerr.New(pgerr.InvalidObjectDefinition, "generation expression is not immutable")
	case !canCoerce(x.Type(), column.Type, builtin.Assignment):
		return mismatch(column.Name, column.Type, "default expression", x.Type())
	}
	e, err := inner.convert(x, column.Type, builtin.Assignment)
	if err == nil {
		rel.Rules[id].Generated, rel.Rules[id].DefaultUses = deparse.Assigned(e), deparse.ExprDependencies(e)
	}
	return err
}

// withAttributes returns the constraints of a column as if they had been written
// for the table, with DEFERRABLE and its like folded into the one before.
func (b *binder) withAttributes(n *ast.ColumnDef) ([]*ast.Constraint, error) {
	var list []*ast.Constraint
	var attributes constraintAttributes
	name := []*ast.Node{{Node: &ast.Node_String_{String_: &ast.String{Sval: n.Colname}}}}
	for _, node := range n.Constraints {
		c := node.GetConstraint()
		if word, ok := attributeNames[c.Contype]; ok {
			if problem := attributes.apply(c.Contype, word); problem != "" {
				return nil, b.failAt(c.Location, pgerr.SyntaxError, "%s", problem)
			}
			continue
		}
		switch c.Contype {
		case ast.ConstrType_CONSTR_PRIMARY, ast.ConstrType_CONSTR_UNIQUE:
			c = proto.CloneOf(c)
			c.Keys = name
		case ast.ConstrType_CONSTR_FOREIGN:
			c = proto.CloneOf(c)
			c.FkAttrs = name
		case ast.ConstrType_CONSTR_CHECK:
			c = proto.CloneOf(c)
		}
		list, attributes = append(list, c), constraintAttributes{of: c}
	}
	return list, nil
}

var attributeNames = map[ast.ConstrType]string{
	ast.ConstrType_CONSTR_ATTR_DEFERRABLE:     "DEFERRABLE",
	ast.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE: "NOT DEFERRABLE",
	ast.ConstrType_CONSTR_ATTR_DEFERRED:       "INITIALLY DEFERRED",
	ast.ConstrType_CONSTR_ATTR_IMMEDIATE:      "INITIALLY IMMEDIATE",
	ast.ConstrType_CONSTR_ATTR_ENFORCED:       "ENFORCED",
	ast.ConstrType_CONSTR_ATTR_NOT_ENFORCED:   "NOT ENFORCED",
}

// constraintAttributes remembers which attributes a constraint has been given.
type constraintAttributes struct {
	of                              *ast.Constraint
	deferrable, initially, enforced bool
}

// apply returns what is wrong with an attribute, if anything.
func (a *constraintAttributes) apply(attribute ast.ConstrType, word string) (problem string) {
	c, kind := a.of, a.of.GetContype()
	seen, pair := &a.initially, "INITIALLY IMMEDIATE/DEFERRED"
	fits := kind == ast.ConstrType_CONSTR_PRIMARY || kind == ast.ConstrType_CONSTR_UNIQUE
	switch attribute {
	case ast.ConstrType_CONSTR_ATTR_DEFERRABLE, ast.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE:
		seen, pair = &a.deferrable, "DEFERRABLE/NOT DEFERRABLE"
	case ast.ConstrType_CONSTR_ATTR_ENFORCED, ast.ConstrType_CONSTR_ATTR_NOT_ENFORCED:
		seen, pair, fits = &a.enforced, "ENFORCED/NOT ENFORCED", kind == ast.ConstrType_CONSTR_CHECK
	}
	switch {
	case !fits && kind != ast.ConstrType_CONSTR_FOREIGN:
		return "misplaced " + word + " clause"
	case *seen:
		return "multiple " + pair + " clauses not allowed"
	}
	switch *seen = true; seen {
	case &a.deferrable:
		c.Deferrable = attribute == ast.ConstrType_CONSTR_ATTR_DEFERRABLE
	case &a.initially:
		c.Initdeferred = attribute == ast.ConstrType_CONSTR_ATTR_DEFERRED
		c.Deferrable = c.Deferrable || c.Initdeferred && !a.deferrable
	default:
		c.IsEnforced = attribute == ast.ConstrType_CONSTR_ATTR_ENFORCED
	}
	if c.Initdeferred && !c.Deferrable {
		return "constraint declared INITIALLY DEFERRED must be DEFERRABLE"
	}
	return ""
}

// checkModifiers refuses the clauses of a constraint that are not built.
func (b *binder) checkModifiers(c *ast.Constraint) error {
	var clause string
	switch {
	case c.Contype == ast.ConstrType_CONSTR_EXCLUSION:
		clause = "EXCLUDE"
	case c.IsNoInherit:
		clause = "NO INHERIT"
	case c.WithoutOverlaps:
		clause = "WITHOUT OVERLAPS"
	case c.FkWithPeriod || c.PkWithPeriod:
		clause = "PERIOD"
	case c.Contype == ast.ConstrType_CONSTR_NOTNULL && c.SkipValidation:
		clause = "NOT VALID"
	case !c.IsEnforced && (c.Contype == ast.ConstrType_CONSTR_CHECK || c.Contype == ast.ConstrType_CONSTR_FOREIGN):
		clause = "NOT ENFORCED"
	default:
		return nil
	}
	return b.refuseAt(c.Location, "%s", clause)
}

// constraint binds a check, a key or a foreign key of rel.
func (b *binder) constraint(rel *catalog.Relation, c *ast.Constraint) (*ir.AddConstraint, error) {
	if err := b.checkModifiers(c); err != nil {
		return nil, err
	}
	s := &ir.AddConstraint{Constraint: catalog.Constraint{
		Name: c.Conname, Deferrable: c.Deferrable, InitiallyDeferred: c.Initdeferred, Validated: !c.SkipValidation,
	}}
	switch c.Contype {
	case ast.ConstrType_CONSTR_CHECK:
		e, err := b.rowCondition(rel, inCheck, "CHECK", c.RawExpr)
		if err == nil {
			con := &s.Constraint
			con.Kind, con.Columns = catalog.Check, columnsRead(rel, e)
			con.Expr, con.Uses = deparse.Expr(e), deparse.ExprDependencies(e)
		}
		return s, err
	case ast.ConstrType_CONSTR_FOREIGN:
		return s, b.foreignKey(rel, c, s)
	}
	return s, b.key(rel, c, s)
}

func (b *binder) key(rel *catalog.Relation, c *ast.Constraint, s *ir.AddConstraint) (err error) {
	con, word := &s.Constraint, "unique"
	if con.Kind = catalog.Unique; c.Contype == ast.ConstrType_CONSTR_PRIMARY {
		con.Kind, word = catalog.PrimaryKey, "primary key"
	}
	if s.UsingIndex = c.Indexname; s.UsingIndex != "" {
		return nil
	}
	var elements []*ast.Node
	for i, name := range identifiers(slices.Concat(c.Keys, c.Including)) {
		id := rel.Column(name)
		switch {
		case id < 0 && slices.Contains(reservedColumnNames, name):
			return errSystemColumnIndexed()
		case id < 0 && rel.OID == 0:
			return b.failAt(c.Location, pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		case id < 0 && con.Kind == catalog.PrimaryKey && i < len(c.Keys):
			return catalog.ErrNoColumn(rel, name)
		case id < 0:
			return pgerr.New(pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		case i >= len(c.Keys):
		case slices.Contains(con.Columns, id):
			return b.failAt(c.Location, pgerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, word)
		default:
			con.Columns = append(con.Columns, id)
		}
		elements = append(elements, &ast.Node{Node: &ast.Node_IndexElem{IndexElem: &ast.IndexElem{Name: name}}})
	}
	s.Index, err = b.defineIndex(rel, &ast.IndexStmt{
		IndexParams: elements[:len(c.Keys)], IndexIncludingParams: elements[len(c.Keys):], Options: c.Options,
		TableSpace: c.Indexspace, Unique: true, NullsNotDistinct: c.NullsNotDistinct, Deferrable: c.Deferrable,
	})
	return err
}

func (b *binder) foreignKey(rel *catalog.Relation, c *ast.Constraint, s *ir.AddConstraint) (err error) {
	con := &s.Constraint
	con.Kind, con.MatchFull = catalog.ForeignKey, c.FkMatchtype == "f"
	con.OnUpdate, con.OnDelete = catalog.Action(c.FkUpdAction[0]), catalog.Action(c.FkDelAction[0])
	s.TargetColumns = identifiers(c.PkAttrs)
	if s.Target, err = b.name(c.Pktable); err != nil {
		return err
	}
	if con.Columns, err = ForeignKeyColumns(rel, identifiers(c.FkAttrs)); err != nil {
		return err
	}
	set, err := ForeignKeyColumns(rel, identifiers(c.FkDelSetCols))
	if err != nil {
		return err
	}
	for _, id := range set {
		if !slices.Contains(con.Columns, id) {
			return pgerr.New(pgerr.InvalidColumnReference,
				`column "%s" referenced in ON DELETE SET action must be part of foreign key`, rel.Schema.Columns[id].Name)
		}
		if !slices.Contains(con.SetColumns, id) {
			con.SetColumns = append(con.SetColumns, id)
		}
	}
	return nil
}

// ForeignKeyColumns returns the ids of the columns on one side of a foreign key.
func ForeignKeyColumns(rel *catalog.Relation, names []string) (ids []int, err error) {
	for _, name := range names {
		id := rel.Column(name)
		switch {
		case id < 0 && slices.Contains(reservedColumnNames, name):
			return nil, pgerr.New(pgerr.FeatureNotSupported, "system columns cannot be used in foreign keys")
		case id < 0:
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name)
		case len(ids) == maxIndexColumns:
			return nil, pgerr.New(pgerr.TooManyColumns, "cannot have more than %d keys in a foreign key", maxIndexColumns)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (b *binder) setConstraints(n *ast.ConstraintsSetStmt) (ir.Statement, error) {
	names, err := b.names(n.Constraints)
	return &ir.SetConstraints{Names: names, Deferred: n.Deferred}, err
}
