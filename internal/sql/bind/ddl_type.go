package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

func (b *binder) createEnum(n *ast.CreateEnumStmt) (ir.Statement, error) {
	name, err := b.objectName(n.TypeName, "qualified")
	if err != nil {
		return nil, err
	}
	labels, seen := identifiers(n.Vals), map[string]bool{}
	for _, label := range labels {
		if err := checkLabel(label); err != nil {
			return nil, err
		}
		if seen[label] {
			return nil, pgerr.New(pgerr.UniqueViolation, `enum label "%s" used more than once`, label)
		}
		seen[label] = true
	}
	return &ir.CreateType{Schema: name.Schema, Type: &catalog.Type{Name: name.Name, Kind: catalog.Enum, Labels: catalog.NewLabels(labels)}}, nil
}

func checkLabel(label string) error {
	if len(label) > catalog.MaxName {
		return pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", catalog.MaxName)
	}
	return nil
}

func (b *binder) alterEnum(n *ast.AlterEnumStmt) (ir.Statement, error) {
	name, err := b.objectName(n.TypeName, "qualified")
	target := ir.AlterObject{Object: ir.ObjectName{Class: ir.TypeClass, Name: name}}
	if err = cmp.Or(err, checkLabel(n.NewVal)); n.OldVal != "" {
		return &ir.RenameLabel{AlterObject: target, From: n.OldVal, To: n.NewVal}, err
	}
	return &ir.AddLabel{AlterObject: target, Label: n.NewVal, Neighbour: n.NewValNeighbor, After: n.NewValIsAfter, IfNotExists: n.SkipIfNewValExists}, err
}

func (b *binder) createComposite(n *ast.CompositeTypeStmt) (ir.Statement, error) {
	s, err := b.newRelation(catalog.CompositeType, &ast.IntoClause{Rel: n.Typevar})
	if err != nil {
		return nil, err
	}
	for _, node := range n.Coldeflist {
		def := node.GetColumnDef()
		t, err := b.declaredType(def.Colname, def.TypeName, def.CollClause)
		if err != nil {
			return nil, err
		}
		addColumn(s.Relation, def.Colname, t)
	}
	return s, checkNewColumns(s.Relation)
}

// declaredType binds the type of an attribute or a domain, or a column's new type.
func (b *binder) declaredType(name string, n *ast.TypeName, collation *ast.CollateClause) (sqltype.Type, error) {
	if n.Setof {
		return sqltype.Type{}, pgerr.New(pgerr.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, name)
	}
	t, err := b.typeName(n)
	if err != nil {
		return t, err
	}
	return b.collatedType(t, collation)
}

func (b *binder) createDomain(n *ast.CreateDomainStmt) (ir.Statement, error) {
	name, err := b.objectName(n.Domainname, "qualified")
	if err != nil {
		return nil, err
	}
	d := &catalog.Type{Name: name.Name, Kind: catalog.Domain}
	if d.Over, err = b.declaredType(d.Name, n.TypeName, n.CollClause); err != nil {
		return nil, err
	}
	if isPseudoType(d.Over) {
		return nil, b.failAt(n.TypeName.Location, pgerr.DatatypeMismatch, `"%s" is not a valid base type for a domain`, d.Over)
	}
	if d.Over.Domain != nil {
		under := b.env.Catalog.TypeDefinition(d.Over.Domain.OID)
		d.Default, d.Uses = under.Default, under.Uses
	}
	var seen []ast.ConstrType
	for _, node := range n.Constraints {
		c := node.GetConstraint()
		if err := b.domainConstraint(d, c, seen); err != nil {
			return nil, err
		}
		seen = append(seen, c.Contype)
	}
	return &ir.CreateType{Schema: name.Schema, Type: d}, nil
}

// domainConstraint adds to d a clause that follows some others.
func (b *binder) domainConstraint(d *catalog.Type, c *ast.Constraint, earlier []ast.ConstrType) (err error) {
	const null, notNull = ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_NOTNULL
	switch repeated := slices.Contains(earlier, c.Contype); {
	case c.Contype == ast.ConstrType_CONSTR_DEFAULT && repeated:
		return b.failAt(c.Location, pgerr.SyntaxError, "multiple default expressions")
	case c.Contype == ast.ConstrType_CONSTR_DEFAULT:
		d.Default, d.Uses, err = b.storedDefault(c.RawExpr, d.Name, d.Over)
		return err
	case c.Contype == null && d.NotNull, c.Contype == notNull && slices.Contains(earlier, null):
		return b.failAt(c.Location, pgerr.SyntaxError, "conflicting NULL/NOT NULL constraints")
	case c.Contype == notNull && repeated:
		return b.failAt(c.Location, pgerr.InvalidObjectDefinition, "redundant NOT NULL constraint definition")
	case c.Contype == null:
		return nil
	}
	switch step, err := b.domainRule(d, c); s := step.(type) {
	case *ir.SetNotNull:
		d.NotNull, d.NotNullName = true, s.Name
		return nil
	case *ir.AddDomainCheck:
		d.Checks = append(d.Checks, s.Check)
		return nil
	default:
		return err
	}
}

var constraintWords = map[ast.ConstrType]string{
	ast.ConstrType_CONSTR_UNIQUE: "unique", ast.ConstrType_CONSTR_PRIMARY: "primary key", ast.ConstrType_CONSTR_FOREIGN: "foreign key",
}

// domainRule binds NOT NULL or CHECK.
func (b *binder) domainRule(d *catalog.Type, c *ast.Constraint) (ir.Alteration, error) {
	switch {
	case c.IsNoInherit:
		return nil, b.failAt(c.Location, pgerr.InvalidObjectDefinition, "constraints for domains cannot be marked NO INHERIT")
	case c.Contype == ast.ConstrType_CONSTR_NOTNULL:
		return &ir.SetNotNull{Name: c.Conname}, nil
	case constraintWords[c.Contype] != "":
		return nil, b.failAt(c.Location, pgerr.SyntaxError, "%s constraints not possible for domains", constraintWords[c.Contype])
	case c.Contype != ast.ConstrType_CONSTR_CHECK:
		return nil, b.refuseAt(c.Location, "%s for a domain", cmp.Or(attributeNames[c.Contype], "GENERATED"))
	}
	row := &catalog.Relation{Schema: new(tableam.Schema)}
	addColumn(row, "value", d.Over)
	e, err := b.rowCondition(row, inCheck, "CHECK", c.RawExpr)
	if err != nil {
		return nil, err
	}
	check := catalog.DomainCheck{Name: c.Conname, Expr: deparse.Expr(e), Uses: deparse.ExprDependencies(e), Validated: !c.SkipValidation}
	return &ir.AddDomainCheck{Check: check}, nil
}

func (b *binder) alterDomain(n *ast.AlterDomainStmt) (ir.Statement, error) {
	name, err := b.objectName(n.TypeName, "qualified")
	s := &ir.AlterDomain{AlterObject: ir.AlterObject{Object: ir.ObjectName{Class: ir.DomainClass, Name: name}}}
	s.Change = deferred(b, func(b *binder, d *catalog.Type) (ir.Alteration, error) {
		switch n.Subtype {
		case "T":
			sql, uses, err := b.storedDefault(n.Def, d.Name, d.Over)
			return &ir.SetDefault{Default: sql, Uses: uses}, err
		case "N":
			return new(ir.DropNotNull), nil
		case "O":
			return new(ir.SetNotNull), nil
		case "X":
			return &ir.DropConstraint{Name: n.Name, IfExists: n.MissingOk}, nil
		case "V":
			return &ir.ValidateConstraint{Name: n.Name}, nil
		}
		return b.domainRule(d, n.Def.GetConstraint())
	})
	return s, err
}
