package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// A pass orders the actions of one statement, as PostgreSQL does.
type pass uint8

const (
	dropPass pass = iota
	typePass
	columnPass
	expressionPass
	// The passes from here on leave the rows as they are.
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
	// kinds has the letters of the kinds of relation that it applies to.
	kinds string
}

var alterActions = map[ast.AlterTableType]alterAction{
	ast.AlterTableType_AT_AddColumn:          {"ADD COLUMN", columnPass, lock.AccessExclusive, "rc"},
	ast.AlterTableType_AT_DropColumn:         {"DROP COLUMN", dropPass, lock.AccessExclusive, "rc"},
	ast.AlterTableType_AT_AlterColumnType:    {"ALTER COLUMN ... SET DATA TYPE", typePass, lock.AccessExclusive, "rc"},
	ast.AlterTableType_AT_ColumnDefault:      {"ALTER COLUMN ... SET DEFAULT", addPass, lock.AccessExclusive, "rv"},
	ast.AlterTableType_AT_SetNotNull:         {"ALTER COLUMN ... SET NOT NULL", notNullPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_DropNotNull:        {"ALTER COLUMN ... DROP NOT NULL", dropPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_SetStatistics:      {"ALTER COLUMN ... SET STATISTICS", lastPass, lock.ShareUpdateExclusive, "rm"},
	ast.AlterTableType_AT_SetStorage:         {"ALTER COLUMN ... SET STORAGE", lastPass, lock.AccessExclusive, "rm"},
	ast.AlterTableType_AT_SetCompression:     {"ALTER COLUMN ... SET COMPRESSION", lastPass, lock.AccessExclusive, "rm"},
	ast.AlterTableType_AT_AddIdentity:        {"ALTER COLUMN ... ADD IDENTITY", addPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_SetIdentity:        {"ALTER COLUMN ... SET", lastPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_DropIdentity:       {"ALTER COLUMN ... DROP IDENTITY", dropPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_SetExpression:      {"ALTER COLUMN ... SET EXPRESSION", expressionPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_DropExpression:     {"ALTER COLUMN ... DROP EXPRESSION", dropPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_AddConstraint:      {"ADD CONSTRAINT", addPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_DropConstraint:     {"DROP CONSTRAINT", dropPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_AlterConstraint:    {"ALTER CONSTRAINT", lastPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_ValidateConstraint: {"VALIDATE CONSTRAINT", lastPass, lock.ShareUpdateExclusive, "r"},
	ast.AlterTableType_AT_SetRelOptions:      {"SET", lastPass, lock.ShareUpdateExclusive, "rmvi"},
	ast.AlterTableType_AT_ResetRelOptions:    {"RESET", lastPass, lock.ShareUpdateExclusive, "rmvi"},
	ast.AlterTableType_AT_ClusterOn:          {"CLUSTER ON", lastPass, lock.ShareUpdateExclusive, "rm"},
	ast.AlterTableType_AT_DropCluster:        {"SET WITHOUT CLUSTER", lastPass, lock.ShareUpdateExclusive, "rm"},
	ast.AlterTableType_AT_SetAccessMethod:    {"SET ACCESS METHOD", expressionPass, lock.AccessExclusive, "rm"},
	ast.AlterTableType_AT_SetLogged:          {"SET LOGGED", lastPass, lock.AccessExclusive, "rS"},
	ast.AlterTableType_AT_SetUnLogged:        {"SET UNLOGGED", lastPass, lock.AccessExclusive, "rS"},
	ast.AlterTableType_AT_SetTableSpace:      {"SET TABLESPACE", lastPass, lock.AccessExclusive, "rmi"},
	ast.AlterTableType_AT_DropOids:           {"SET WITHOUT OIDS", dropPass, lock.AccessExclusive, "r"},
	ast.AlterTableType_AT_ChangeOwner:        {"OWNER TO", lastPass, lock.AccessExclusive, "rmviS"},
	ast.AlterTableType_AT_ReplicaIdentity:    {"REPLICA IDENTITY", lastPass, lock.AccessExclusive, "rm"},
}

func actionOf(c *ast.AlterTableCmd) alterAction {
	a := alterActions[c.Subtype]
	switch con := c.Def.GetConstraint(); {
	case enablements[c.Subtype] != 0:
		a = alterAction{alterActionName(c.Subtype), lastPass, lock.ShareRowExclusive, "r"}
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
	case a.mode == lock.ShareUpdateExclusive && slices.ContainsFunc(c.Def.GetList().GetItems(), namesIncremental):
		// It changes what a refresh keeps, so it takes the same lock.
		a.mode = lock.Exclusive
	}
	return a
}

func namesIncremental(option *ast.Node) bool {
	return option.GetDefElem().GetDefname() == catalog.IncrementalOption
}

func (b *binder) alterRelation(n *ast.AlterTableStmt) (ir.Statement, error) {
	s := &ir.AlterRelation{Kind: relationKinds[n.Objtype]}
	if n.Objtype == ast.ObjectType_OBJECT_TYPE {
		s.Kind = catalog.CompositeType
	} else if s.Kind == 0 {
		return nil, pgerr.Unsupported("ALTER %s", objectTypeName(n.Objtype))
	}
	commands, mode, err := alterCommands(n)
	if err != nil {
		return nil, err
	}
	if s.Name, err = b.name(n.Relation); err != nil {
		return nil, err
	}
	rel, err := b.guardedRelation(n.Relation, mode, catalog.GuardOf(mode))
	switch {
	case n.MissingOk && isMissingRelation(err):
		return s, nil
	case err != nil:
		return nil, err
	}
	if err := catalog.CheckAlterAs(rel, s.Kind); err != nil {
		return nil, err
	}
	s.Relation = rel
	for _, c := range commands {
		action := actionOf(c)
		if strings.IndexByte(action.kinds, byte(rel.Kind)) < 0 {
			return nil, catalog.WrongKind(rel, "ALTER action "+action.name+` cannot be performed on relation "%s"`)
		}
		subcommand := deferred(b, func(b *binder, now *catalog.Relation) ([]ir.Alteration, error) { return b.subcommand(rel, now, c) })
		if action.pass < notNullPass {
			s.Columns = append(s.Columns, subcommand)
		} else {
			s.Rules = append(s.Rules, subcommand)
		}
	}
	return s, nil
}

// alterCommands returns the actions in order, and the lock that they need.
func alterCommands(n *ast.AlterTableStmt) (commands []*ast.AlterTableCmd, mode lock.Mode, err error) {
	for _, node := range n.Cmds {
		c := node.GetAlterTableCmd()
		if actionOf(c).name == "" {
			return nil, 0, pgerr.Unsupported("ALTER %s ... %s", objectTypeName(n.Objtype), alterActionName(c.Subtype))
		}
		commands, mode = append(commands, c), max(mode, actionOf(c).mode)
	}
	slices.SortStableFunc(commands, func(x, y *ast.AlterTableCmd) int { return cmp.Compare(actionOf(x).pass, actionOf(y).pass) })
	return commands, mode, nil
}

// subcommand binds an action on rel, which was old when the statement began.
func (b *binder) subcommand(old, rel *catalog.Relation, c *ast.AlterTableCmd) ([]ir.Alteration, error) {
	switch c.Subtype {
	case ast.AlterTableType_AT_AddColumn:
		return b.appendColumn(rel, c)
	case ast.AlterTableType_AT_DropColumn:
		return b.dropColumn(rel, c)
	case ast.AlterTableType_AT_AlterColumnType:
		step, err := b.setType(old, rel, c)
		return []ir.Alteration{step}, err
	case ast.AlterTableType_AT_SetTableSpace:
		return nil, checkTablespace(c.Name)
	case ast.AlterTableType_AT_DropOids:
		return nil, nil
	}
	step, err := b.alteration(rel, c)
	return []ir.Alteration{step}, err
}

func (b *binder) alteration(rel *catalog.Relation, c *ast.AlterTableCmd) (ir.Alteration, error) {
	if enablements[c.Subtype] != 0 {
		return enableTriggers(c), nil
	}
	switch c.Subtype {
	case ast.AlterTableType_AT_AddConstraint:
		if con := c.Def.GetConstraint(); con.Contype == ast.ConstrType_CONSTR_NOTNULL {
			id, err := ColumnToChange(rel, dotted(con.Keys), "alter")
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
		return b.alterOptions(rel, c.Def.GetList().GetItems(), c.Subtype == ast.AlterTableType_AT_ResetRelOptions)
	case ast.AlterTableType_AT_ClusterOn, ast.AlterTableType_AT_DropCluster:
		return &ir.ClusterOn{Index: c.Name}, nil
	case ast.AlterTableType_AT_SetAccessMethod:
		return &ir.SetMethod{Method: c.Name}, nil
	case ast.AlterTableType_AT_SetLogged:
		return &ir.SetPersistence{Persistence: catalog.Permanent}, nil
	case ast.AlterTableType_AT_SetUnLogged:
		return &ir.SetPersistence{Persistence: catalog.Unlogged}, nil
	case ast.AlterTableType_AT_ChangeOwner:
		return &ir.SetOwner{Role: roleSpec(c.Newowner)}, nil
	case ast.AlterTableType_AT_ReplicaIdentity:
		identity := c.Def.GetReplicaIdentityStmt()
		return &ir.SetReplicaIdentity{Identity: identity.IdentityType[0], Index: identity.Name}, nil
	}
	id, err := ColumnToChange(rel, c.Name, "alter")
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

func (b *binder) alterOptions(rel *catalog.Relation, nodes []*ast.Node, reset bool) (ir.Alteration, error) {
	if reset && slices.ContainsFunc(nodes, func(n *ast.Node) bool { return n.GetDefElem().Arg != nil }) {
		return nil, pgerr.New(pgerr.SyntaxError, "RESET must not include values for parameters")
	}
	read := storageOptions
	switch {
	case reset:
	case rel.Kind == catalog.View:
		read = viewOptions
	case rel.Kind == catalog.MaterializedView:
		read = matviewOptions
	case rel.Kind == catalog.IndexRelation:
		read = indexOptions
	}
	options, err := read(nodes)
	if err == nil && !reset && rel.Kind == catalog.View && slices.ContainsFunc(options, isCheckOption) {
		var q *ir.Query
		if q, err = b.storedQuery(rel); err == nil {
			err = checkCheckable(q)
		}
	}
	return &ir.SetOptions{Options: options, Reset: reset}, err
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
		sql, uses, err := b.storedDefault(c.Def, column.Name, column.Type)
		return &ir.SetDefault{Column: id, Default: sql, Uses: uses}, err
	case ast.AlterTableType_AT_SetStatistics:
		return b.setStatistics(id, c.Def)
	case ast.AlterTableType_AT_SetExpression:
		return b.setExpression(rel, id, c.Def)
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
