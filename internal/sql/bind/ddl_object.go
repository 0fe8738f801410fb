package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// This file binds the statements that apply to any class of object.

var relationKinds = map[ast.ObjectType]catalog.RelationKind{
	ast.ObjectType_OBJECT_TABLE:    catalog.Table,
	ast.ObjectType_OBJECT_VIEW:     catalog.View,
	ast.ObjectType_OBJECT_MATVIEW:  catalog.MaterializedView,
	ast.ObjectType_OBJECT_INDEX:    catalog.IndexRelation,
	ast.ObjectType_OBJECT_SEQUENCE: catalog.SequenceRelation,
}

var objectClasses = map[ast.ObjectType]ir.ObjectClass{
	ast.ObjectType_OBJECT_SCHEMA:    ir.SchemaClass,
	ast.ObjectType_OBJECT_FUNCTION:  ir.FunctionClass,
	ast.ObjectType_OBJECT_PROCEDURE: ir.ProcedureClass,
	ast.ObjectType_OBJECT_ROUTINE:   ir.RoutineClass,
	ast.ObjectType_OBJECT_TYPE:      ir.TypeClass,
	ast.ObjectType_OBJECT_DOMAIN:    ir.DomainClass,
	ast.ObjectType_OBJECT_EXTENSION: ir.ExtensionClass,
}

// An objectSyntax is the name of an object in any of the forms that the parser has.
type objectSyntax struct {
	class    ast.ObjectType
	relation *ast.RangeVar
	node     *ast.Node
	ifExists bool
}

// object reads the name of an object. For a class that is not built it refuses the
// statement, whose name is a format for that of the class.
func (b *binder) object(statement string, n objectSyntax) (o ir.ObjectName, err error) {
	if n.class == ast.ObjectType_OBJECT_TRIGGER {
		return b.triggerName(n)
	}
	if o.Class, o.Kind = objectClasses[n.class], relationKinds[n.class]; o.Kind != 0 {
		o.Class = ir.RelationClass(o.Kind)
	}
	switch {
	case o.Class == "":
		err = pgerr.Unsupported(statement, objectTypeName(n.class))
	case n.relation != nil:
		o.Name, err = b.name(n.relation)
	case n.node.GetObjectWithArgs() != nil:
		err = b.routineName(&o, n.node.GetObjectWithArgs(), n.ifExists)
	case n.node.GetTypeName() != nil:
		if o.Name, err = b.objectName(n.node.GetTypeName().Names, "qualified"); len(n.node.GetTypeName().ArrayBounds) > 0 {
			o.Name.Name = "_" + o.Name.Name
		}
	case n.node.GetList() == nil:
		o.Name.Name = n.node.GetString_().GetSval()
	case o.Kind != 0:
		o.Name, err = b.objectName(n.node.GetList().Items, "relation")
	default:
		o.Name, err = b.objectName(n.node.GetList().Items, "qualified")
	}
	return o, err
}

func (b *binder) routineName(o *ir.ObjectName, n *ast.ObjectWithArgs, ifExists bool) (err error) {
	o.AnyParams = n.ArgsUnspecified
	if o.Name, err = b.objectName(n.Objname, "qualified"); err != nil {
		return err
	}
	var written []string
	for _, arg := range n.Objargs {
		written = append(written, dotted(arg.GetTypeName().GetNames()))
		t, err := b.typeName(arg.GetTypeName())
		if ifExists && pgerr.CodeOf(err) == pgerr.UndefinedObject {
			o.MissingType = written[len(written)-1]
			return nil
		}
		if err != nil {
			return err
		}
		o.Params = append(o.Params, t)
	}
	o.WrittenParams = strings.Join(written, ",")
	return nil
}

func (b *binder) drop(n *ast.DropStmt) (ir.Statement, error) {
	s := &ir.Drop{IfExists: n.MissingOk, Cascade: n.Behavior == ast.DropBehavior_DROP_CASCADE, Concurrently: n.Concurrent}
	for _, node := range n.Objects {
		target, err := b.object("DROP %s", objectSyntax{class: n.RemoveType, node: node, ifExists: n.MissingOk})
		if err != nil {
			return nil, err
		}
		s.Targets = append(s.Targets, target)
	}
	return s, nil
}

func (b *binder) renameObject(n *ast.RenameStmt) (_ ir.Statement, err error) {
	s := &ir.Rename{To: n.Newname}
	name := objectSyntax{class: n.RenameType, relation: n.Relation, node: n.Object}
	switch n.RenameType {
	case ast.ObjectType_OBJECT_COLUMN, ast.ObjectType_OBJECT_ATTRIBUTE:
		name.class, s.Member.Column = n.RelationType, n.Subname
	case ast.ObjectType_OBJECT_TABCONSTRAINT:
		name.class, s.Member.Constraint = ast.ObjectType_OBJECT_TABLE, n.Subname
	case ast.ObjectType_OBJECT_DOMCONSTRAINT:
		name.class, s.Member.Constraint = ast.ObjectType_OBJECT_DOMAIN, n.Subname
	case ast.ObjectType_OBJECT_SCHEMA, ast.ObjectType_OBJECT_TRIGGER:
		name.node = stringNode(n.Subname)
	}
	s.IfExists = n.MissingOk
	if s.Object, err = b.object("ALTER %s ... RENAME", name); n.RenameType == ast.ObjectType_OBJECT_ATTRIBUTE {
		s.Object.Kind = catalog.CompositeType
	}
	return s, err
}

func (b *binder) setSchema(n *ast.AlterObjectSchemaStmt) (ir.Statement, error) {
	o, err := b.object("ALTER %s ... SET SCHEMA", objectSyntax{class: n.ObjectType, relation: n.Relation, node: n.Object})
	return &ir.SetSchema{AlterObject: ir.AlterObject{Object: o, IfExists: n.MissingOk}, Schema: n.Newschema}, err
}

func (b *binder) alterOwner(n *ast.AlterOwnerStmt) (ir.Statement, error) {
	o, err := b.object("ALTER %s ... OWNER TO", objectSyntax{class: n.ObjectType, relation: n.Relation, node: n.Object})
	return &ir.AlterOwner{AlterObject: ir.AlterObject{Object: o}, Role: roleSpec(n.Newowner)}, err
}

func (b *binder) comment(n *ast.CommentStmt) (_ ir.Statement, err error) {
	if n.Objtype == ast.ObjectType_OBJECT_DATABASE {
		return &ir.AlterDatabase{Name: n.Object.GetString_().GetSval(), IsComment: true, Options: func(d *catalog.Database) { d.Comment = n.Comment }}, nil
	}
	s := &ir.Comment{Text: n.Comment}
	name, parts := objectSyntax{class: n.Objtype, node: n.Object}, n.Object.GetList().GetItems()
	last := len(parts) - 1
	switch n.Objtype {
	case ast.ObjectType_OBJECT_COLUMN:
		if last == 0 {
			return nil, pgerr.New(pgerr.SyntaxError, "column name must be qualified")
		}
		s.Member.Column = parts[last].GetString_().GetSval()
	case ast.ObjectType_OBJECT_TABCONSTRAINT, ast.ObjectType_OBJECT_DOMCONSTRAINT:
		s.Member.Constraint = parts[last].GetString_().GetSval()
	}
	if n.Objtype == ast.ObjectType_OBJECT_DOMCONSTRAINT {
		name = objectSyntax{class: ast.ObjectType_OBJECT_DOMAIN, node: parts[0]}
	} else if s.Member != (ir.Member{}) {
		name = objectSyntax{class: ast.ObjectType_OBJECT_TABLE, node: listNode(parts[:last])}
	}
	s.Object, err = b.object("COMMENT ON %s", name)
	return s, err
}

func listNode(items []*ast.Node) *ast.Node {
	return &ast.Node{Node: &ast.Node_List{List: &ast.List{Items: items}}}
}
