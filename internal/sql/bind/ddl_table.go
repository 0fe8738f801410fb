package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

const maxTableColumns = 1600

// newRelation binds what all statements that create a relation have in common.
func (b *binder) newRelation(kind catalog.RelationKind, into *ast.IntoClause) (*ir.CreateRelation, error) {
	if err := checkTablespace(into.TableSpaceName); err != nil {
		return nil, err
	}
	name, err := b.name(into.Rel)
	if err != nil {
		return nil, err
	}
	read := storageOptions
	if kind == catalog.MaterializedView {
		read = matviewOptions
	}
	options, err := read(into.Options)
	if err != nil {
		return nil, err
	}
	rel := &catalog.Relation{
		Name: name.Name, Kind: kind, Persistence: catalog.Permanent, Method: into.AccessMethod,
		Schema: &tableam.Schema{},
	}
	rel.SetOptions(options)
	if p := into.Rel.Relpersistence; p != "" {
		rel.Persistence = catalog.Persistence(p[0])
	}
	s := &ir.CreateRelation{Schema: name.Schema, Relation: rel}
	rel.OnCommit, s.OnCommit = commitActions[into.OnCommit]
	return s, nil
}

var commitActions = map[ast.OnCommitAction]catalog.OnCommit{
	ast.OnCommitAction_ONCOMMIT_PRESERVE_ROWS: catalog.PreserveRows,
	ast.OnCommitAction_ONCOMMIT_DELETE_ROWS:   catalog.DeleteRows,
	ast.OnCommitAction_ONCOMMIT_DROP:          catalog.DropTable,
}

// checkTablespace accepts the one tablespace that there is.
func checkTablespace(name string) error {
	if name != "" && name != "pg_default" {
		return pgerr.Unsupported("TABLESPACE")
	}
	return nil
}

// storageOptions reads WITH (...), which the access method validates.
func storageOptions(nodes []*ast.Node) ([]tableam.Option, error) {
	var options []tableam.Option
	for _, node := range nodes {
		def := node.GetDefElem()
		o := tableam.Option{Name: def.Defname, Value: definitionText(def.Arg)}
		if def.Defnamespace != "" {
			o.Name = def.Defnamespace + "." + o.Name
		}
		if o.Name != "oids" {
			options = append(options, o)
		} else if !slices.Contains([]string{"false", "off", "0"}, strings.ToLower(o.Value)) {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported")
		}
	}
	return options, nil
}

// matviewOptions is storageOptions, and validates those that the method never sees.
func matviewOptions(nodes []*ast.Node) ([]tableam.Option, error) {
	options, err := storageOptions(nodes)
	if err != nil {
		return nil, err
	}
	return options, catalog.CheckRefreshOptions(options)
}

func (b *binder) createTable(n *ast.CreateStmt) (ir.Statement, error) {
	switch {
	case n.Partbound != nil:
		return nil, pgerr.Unsupported("PARTITION OF")
	case n.Partspec != nil:
		return nil, pgerr.Unsupported("PARTITION BY")
	case len(n.InhRelations) > 0:
		return nil, pgerr.Unsupported("INHERITS")
	case n.OfTypename != nil:
		return nil, pgerr.Unsupported("CREATE TABLE ... OF")
	}
	if err := b.checkSchemaOf(n.Relation); err != nil {
		return nil, err
	}
	s, err := b.newRelation(catalog.Table, &ast.IntoClause{
		Rel: n.Relation, AccessMethod: n.AccessMethod, Options: n.Options, OnCommit: n.Oncommit, TableSpaceName: n.Tablespacename,
	})
	if err != nil {
		return nil, err
	}
	s.IfNotExists = n.IfNotExists
	s.Steps, err = b.tableElements(s.Relation, n.TableElts)
	return s, err
}

func addColumn(rel *catalog.Relation, name string, t sqltype.Type) (id int) {
	rel.Schema.Columns = append(rel.Schema.Columns, tableam.Column{Name: name, Type: t, Storage: t.Storage})
	rel.Rules = append(rel.Rules, catalog.ColumnRules{})
	return len(rel.Rules) - 1
}

var reservedColumnNames = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

func checkNewColumns(rel *catalog.Relation) error {
	if len(rel.Schema.Columns) > maxTableColumns {
		return pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxTableColumns)
	}
	names, constraints := map[string]bool{}, map[string]bool{}
	for i, c := range rel.Schema.Columns {
		constraint := rel.Rules[i].NotNullName
		switch {
		case c.Dropped:
		case names[c.Name]:
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, c.Name)
		case rel.HasStorage() && slices.Contains(reservedColumnNames, c.Name):
			return pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, c.Name)
		case isPseudoType(c.Type):
			return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, c.Name, c.Type)
		case c.Type.Collation == collation.Indeterminate:
			return errUncollatedColumn(rel, c)
		case constraint != "" && constraints[constraint]:
			return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, constraint, rel.Name)
		}
		names[c.Name], constraints[constraint] = true, true
	}
	return nil
}

func errUncollatedColumn(rel *catalog.Relation, c tableam.Column) error {
	if rel.Kind == catalog.View {
		return errIndeterminate(`view column "` + c.Name + `"`)
	}
	return pgerr.New(pgerr.IndeterminateCollation, `no collation was derived for column "%s" with collatable type %s`, c.Name, typeLabel(c.Type)).
		WithHint(collateHint)
}

func isPseudoType(t sqltype.Type) bool {
	if t.Category == sqltype.Array {
		t = t.Elem()
	}
	return t.Category == sqltype.Pseudo || t.Category == sqltype.Untyped || t.OID == systype.Record.OID
}

var storageModes = map[string]sqltype.Storage{
	"plain": sqltype.Plain, "main": sqltype.Main, "external": sqltype.External, "extended": sqltype.Extended,
}

func setStorage(c *tableam.Column, name string) error {
	mode, ok := storageModes[strings.ToLower(name)]
	switch {
	case name == "" || strings.EqualFold(name, "default"):
		mode = c.Type.Storage
	case !ok:
		return pgerr.New(pgerr.InvalidParameterValue, `invalid storage type "%s"`, name)
	case mode != sqltype.Plain && c.Type.Storage == sqltype.Plain:
		return pgerr.New(pgerr.FeatureNotSupported, "column data type %s can only have storage PLAIN", c.Type.SQLName)
	}
	c.Storage = mode
	return nil
}

func setCompression(c *tableam.Column, name string) error {
	method, ok := catalog.ParseCompression(name)
	switch {
	case name == "" || name == "default":
	case c.Type.Storage == sqltype.Plain:
		return pgerr.New(pgerr.FeatureNotSupported, "column data type %s does not support compression", c.Type.SQLName)
	case !ok:
		return pgerr.New(pgerr.InvalidParameterValue, `invalid compression method "%s"`, name)
	}
	c.Compression = method
	return nil
}
