package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// A pass orders the actions of one statement, as PostgreSQL does.
type pass uint8

const (
	dropPass pass = iota
	notNullPass
	existingIndexPass
	newIndexPass
	addPass
	lastPass
)

// alterAction describes one form of ALTER TABLE.
type alterAction struct {
	name string
	pass pass
	mode lock.Mode
	// physical actions apply to materialized views too.
	physical bool
}

var alterActions = map[ast.AlterTableType]alterAction{
	ast.AlterTableType_AT_ColumnDefault:      {"ALTER COLUMN ... SET DEFAULT", addPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_SetNotNull:         {"ALTER COLUMN ... SET NOT NULL", notNullPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_DropNotNull:        {"ALTER COLUMN ... DROP NOT NULL", dropPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_SetStorage:         {"ALTER COLUMN ... SET STORAGE", lastPass, lock.AccessExclusive, true},
	ast.AlterTableType_AT_SetCompression:     {"ALTER COLUMN ... SET COMPRESSION", lastPass, lock.AccessExclusive, true},
	ast.AlterTableType_AT_AddIdentity:        {"ALTER COLUMN ... ADD IDENTITY", addPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_SetIdentity:        {"ALTER COLUMN ... SET", lastPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_DropIdentity:       {"ALTER COLUMN ... DROP IDENTITY", dropPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_DropExpression:     {"ALTER COLUMN ... DROP EXPRESSION", dropPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_AddConstraint:      {"ADD CONSTRAINT", addPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_DropConstraint:     {"DROP CONSTRAINT", dropPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_AlterConstraint:    {"ALTER CONSTRAINT", lastPass, lock.AccessExclusive, false},
	ast.AlterTableType_AT_ValidateConstraint: {"VALIDATE CONSTRAINT", lastPass, lock.ShareUpdateExclusive, false},
	ast.AlterTableType_AT_SetRelOptions:      {"SET", lastPass, lock.ShareUpdateExclusive, true},
	ast.AlterTableType_AT_ResetRelOptions:    {"RESET", lastPass, lock.ShareUpdateExclusive, true},
	ast.AlterTableType_AT_ClusterOn:          {"CLUSTER ON", lastPass, lock.ShareUpdateExclusive, true},
	ast.AlterTableType_AT_DropCluster:        {"SET WITHOUT CLUSTER", lastPass, lock.ShareUpdateExclusive, true},
}

func actionOf(c *ast.AlterTableCmd) alterAction {
	a := alterActions[c.Subtype]
	switch con := c.Def.GetConstraint(); {
	case c.Subtype == ast.AlterTableType_AT_ColumnDefault && c.Def == nil:
		a.pass = dropPass
	case con.GetContype() == ast.ConstrType_CONSTR_FOREIGN:
		a.mode = lock.ShareRowExclusive
	case con.GetContype() == ast.ConstrType_CONSTR_NOTNULL:
		a.pass = notNullPass
	case con.GetIndexname() != "":
		a.pass = existingIndexPass
	case len(con.GetKeys()) > 0:
		a.pass = newIndexPass
	}
	return a
}

func (b *binder) alterRelation(n *ast.AlterTableStmt) (ir.Statement, error) {
	commands, mode, err := alterCommands(n)
	if err != nil {
		return nil, err
	}
	s := &ir.AlterRelation{Kind: relationKinds[n.Objtype]}
	if s.Name, err = b.name(n.Relation); err != nil {
		return nil, err
	}
	rel, err := b.relation(n.Relation, mode)
	switch {
	case n.MissingOk && pgerr.CodeOf(err) == pgerr.UndefinedTable:
		return s, nil
	case err != nil:
		return nil, err
	case s.Kind != catalog.Table && s.Kind != rel.Kind:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, rel.Name, s.Kind.WithArticle())
	}
	s.Relation = rel
	for _, c := range commands {
		if err := checkAlterable(rel, c.Subtype); err != nil {
			return nil, err
		}
		step, err := b.alteration(rel, c)
		if err != nil {
			return nil, err
		}
		s.Steps = append(s.Steps, step)
	}
	return s, nil
}

// alterCommands returns the actions in order, and the lock that they need.
func alterCommands(n *ast.AlterTableStmt) (commands []*ast.AlterTableCmd, mode lock.Mode, err error) {
	if relationKinds[n.Objtype] == 0 {
		return nil, 0, pgerr.Unsupported("ALTER %s", objectTypeName(n.Objtype))
	}
	for _, node := range n.Cmds {
		c := node.GetAlterTableCmd()
		if _, ok := alterActions[c.Subtype]; !ok {
			return nil, 0, pgerr.Unsupported("ALTER %s ... %s", objectTypeName(n.Objtype), alterActionName(c.Subtype))
		}
		commands, mode = append(commands, c), max(mode, actionOf(c).mode)
	}
	slices.SortStableFunc(commands, func(x, y *ast.AlterTableCmd) int { return cmp.Compare(actionOf(x).pass, actionOf(y).pass) })
	return commands, mode, nil
}

func checkAlterable(rel *catalog.Relation, action ast.AlterTableType) error {
	options := action == ast.AlterTableType_AT_SetRelOptions || action == ast.AlterTableType_AT_ResetRelOptions
	switch {
	case rel.Kind == catalog.Table, rel.Kind == catalog.MaterializedView && alterActions[action].physical:
		return nil
	case rel.Kind == catalog.View && action == ast.AlterTableType_AT_ColumnDefault:
		return pgerr.Unsupported("a default on a column of a view")
	case options && rel.Kind != catalog.SequenceRelation:
		return pgerr.Unsupported("changing the options of %s", rel.Kind.WithArticle())
	}
	return catalog.WrongKind(rel, "ALTER action "+alterActions[action].name+` cannot be performed on relation "%s"`)
}

func (b *binder) alteration(rel *catalog.Relation, c *ast.AlterTableCmd) (ir.Alteration, error) {
	switch c.Subtype {
	case ast.AlterTableType_AT_AddConstraint:
		if con := c.Def.GetConstraint(); con.Contype == ast.ConstrType_CONSTR_NOTNULL {
			id, err := alteredColumn(rel, dotted(con.Keys))
			return &ir.SetNotNull{Column: id, Name: con.Conname}, cmp.Or(b.checkModifiers(con), err)
		}
		return b.constraint(rel, c.Def.GetConstraint())
	case ast.AlterTableType_AT_DropConstraint:
		return &ir.DropConstraint{Name: c.Name, IfExists: c.MissingOk, Cascade: c.Behavior == ast.DropBehavior_DROP_CASCADE}, nil
	case ast.AlterTableType_AT_ValidateConstraint:
		return &ir.ValidateConstraint{Name: c.Name}, nil
	case ast.AlterTableType_AT_AlterConstraint:
		return alterConstraint(c.Def.GetAtalterConstraint())
	case ast.AlterTableType_AT_SetRelOptions, ast.AlterTableType_AT_ResetRelOptions:
		return alterOptions(c.Def.GetList().GetItems(), c.Subtype == ast.AlterTableType_AT_ResetRelOptions)
	case ast.AlterTableType_AT_ClusterOn, ast.AlterTableType_AT_DropCluster:
		return &ir.ClusterOn{Index: c.Name}, nil
	}
	id, err := alteredColumn(rel, c.Name)
	if err != nil {
		return nil, err
	}
	return b.alterColumn(rel, id, c)
}

func alterConstraint(n *ast.ATAlterConstraint) (ir.Alteration, error) {
	switch {
	case n.AlterEnforceability:
		return nil, pgerr.Unsupported("ALTER CONSTRAINT ... [NOT] ENFORCED")
	case n.AlterInheritability:
		return nil, pgerr.Unsupported("ALTER CONSTRAINT ... [NO] INHERIT")
	case !n.AlterDeferrability:
		return nil, pgerr.Unsupported("ALTER CONSTRAINT with no change")
	}
	return &ir.AlterConstraint{Name: n.Conname, Deferrable: n.Deferrable, InitiallyDeferred: n.Initdeferred}, nil
}

func alterOptions(nodes []*ast.Node, reset bool) (ir.Alteration, error) {
	if reset && slices.ContainsFunc(nodes, func(n *ast.Node) bool { return n.GetDefElem().Arg != nil }) {
		return nil, pgerr.New(pgerr.SyntaxError, "RESET must not include values for parameters")
	}
	options, err := storageOptions(nodes)
	return &ir.SetOptions{Options: options, Reset: reset}, err
}

func alteredColumn(rel *catalog.Relation, name string) (int, error) {
	id := rel.Column(name)
	if id < 0 && slices.Contains(reservedColumnNames, name) {
		return 0, pgerr.New(pgerr.FeatureNotSupported, `cannot alter system column "%s"`, name)
	} else if id < 0 {
		return 0, errNoSuchColumn(rel, name)
	}
	return id, nil
}

func (b *binder) alterColumn(rel *catalog.Relation, id int, c *ast.AlterTableCmd) (ir.Alteration, error) {
	switch column, name := rel.Schema.Columns[id], c.Def.GetString_().GetSval(); c.Subtype {
	case ast.AlterTableType_AT_SetStorage:
		err := setStorage(&column, name)
		return &ir.SetStorage{Column: id, Storage: column.Storage}, err
	case ast.AlterTableType_AT_SetCompression:
		err := setCompression(&column, name)
		return &ir.SetCompression{Column: id, Compression: column.Compression}, err
	case ast.AlterTableType_AT_ColumnDefault:
		if c.Def == nil {
			return &ir.SetDefault{Column: id}, nil
		}
		e, err := b.defaultExpr(c.Def, column.Name, column.Type)
		if err != nil {
			return nil, err
		}
		return &ir.SetDefault{Column: id, Default: deparse.Expr(e), Uses: deparse.ExprDependencies(e)}, nil
	case ast.AlterTableType_AT_SetNotNull:
		return &ir.SetNotNull{Column: id}, nil
	case ast.AlterTableType_AT_DropNotNull:
		return &ir.DropNotNull{Column: id}, nil
	case ast.AlterTableType_AT_AddIdentity:
		return b.addIdentity(id, c.Def.GetConstraint())
	case ast.AlterTableType_AT_SetIdentity:
		return b.setIdentity(id, c.Def.GetList().GetItems())
	case ast.AlterTableType_AT_DropIdentity:
		return &ir.DropIdentity{Column: id, IfExists: c.MissingOk}, nil
	}
	return &ir.DropExpression{Column: id, IfExists: c.MissingOk}, nil
}
