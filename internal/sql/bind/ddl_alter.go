package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// columnActions are the forms of ALTER COLUMN that exist.
var columnActions = map[ast.AlterTableType]string{
	ast.AlterTableType_AT_ColumnDefault:  "SET DEFAULT",
	ast.AlterTableType_AT_SetNotNull:     "SET NOT NULL",
	ast.AlterTableType_AT_DropNotNull:    "DROP NOT NULL",
	ast.AlterTableType_AT_SetStorage:     "SET STORAGE",
	ast.AlterTableType_AT_SetCompression: "SET COMPRESSION",
}

func (b *binder) alterRelation(n *ast.AlterTableStmt) (ir.Statement, error) {
	commands, err := alterCommands(n)
	if err != nil {
		return nil, err
	}
	s := &ir.AlterRelation{Kind: relationKinds[n.Objtype]}
	if s.Name, err = b.name(n.Relation); err != nil {
		return nil, err
	}
	rel, err := b.relation(n.Relation, lock.AccessExclusive)
	switch {
	case n.MissingOk && pgerr.CodeOf(err) == pgerr.UndefinedTable:
		return s, nil
	case err != nil:
		return nil, err
	case s.Kind != catalog.Table && s.Kind != rel.Kind:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a %s`, rel.Name, s.Kind)
	}
	s.Altered = rel.Clone()
	for _, c := range commands {
		if err := b.alterColumn(s.Altered, c); err != nil {
			return nil, err
		}
	}
	for id, rules := range s.Altered.Rules {
		if rules.NotNull && !rel.Rules[id].NotNull {
			s.Validate = append(s.Validate, id)
		}
	}
	return s, nil
}

// alterCommands returns the actions in the order in which they apply: as in
// PostgreSQL, those that drop something come first.
func alterCommands(n *ast.AlterTableStmt) ([]*ast.AlterTableCmd, error) {
	if relationKinds[n.Objtype] == 0 {
		return nil, pgerr.Unsupported("ALTER %s", objectTypeName(n.Objtype))
	}
	var drops, rest []*ast.AlterTableCmd
	for _, node := range n.Cmds {
		switch c := node.GetAlterTableCmd(); {
		case columnActions[c.Subtype] == "":
			return nil, pgerr.Unsupported("ALTER %s ... %s", objectTypeName(n.Objtype), alterActionName(c.Subtype))
		case c.Subtype == ast.AlterTableType_AT_DropNotNull, c.Subtype == ast.AlterTableType_AT_ColumnDefault && c.Def == nil:
			drops = append(drops, c)
		default:
			rest = append(rest, c)
		}
	}
	return append(drops, rest...), nil
}

func (b *binder) alterColumn(rel *catalog.Relation, c *ast.AlterTableCmd) error {
	if err := checkAlterable(rel, c.Subtype); err != nil {
		return err
	}
	id := rel.Column(c.Name)
	if id < 0 && slices.Contains(reservedColumnNames, c.Name) {
		return pgerr.New(pgerr.FeatureNotSupported, `cannot alter system column "%s"`, c.Name)
	} else if id < 0 {
		return errNoSuchColumn(rel, c.Name)
	}
	switch name := c.Def.GetString_().GetSval(); c.Subtype {
	case ast.AlterTableType_AT_SetStorage:
		return setStorage(&rel.Schema.Columns[id], name)
	case ast.AlterTableType_AT_SetCompression:
		return setCompression(&rel.Schema.Columns[id], name)
	case ast.AlterTableType_AT_ColumnDefault:
		return b.setDefault(rel, id, c.Def)
	case ast.AlterTableType_AT_SetNotNull:
		rel.Rules[id].NotNull = true
	default:
		rel.Rules[id].NotNull, rel.Rules[id].NotNullName = false, ""
	}
	return nil
}

func checkAlterable(rel *catalog.Relation, action ast.AlterTableType) error {
	physical := action == ast.AlterTableType_AT_SetStorage || action == ast.AlterTableType_AT_SetCompression
	switch {
	case rel.Kind == catalog.Table, rel.Kind == catalog.MaterializedView && physical:
		return nil
	case rel.Kind == catalog.View && action == ast.AlterTableType_AT_ColumnDefault:
		return pgerr.Unsupported("a default on a column of a view")
	}
	return pgerr.New(pgerr.WrongObjectType, `ALTER action ALTER COLUMN ... %s cannot be performed on relation "%s"`, columnActions[action], rel.Name).
		WithDetail("This operation is not supported for %ss.", rel.Kind)
}
