package bind

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// fakeCatalog holds the objects of testdata/schema.sql, with public as its
// search path. Relations are numbered from 1 and functions from 101.
type fakeCatalog struct {
	catalog.Resolver
	t         testing.TB
	relations []*catalog.Relation
	functions []*catalog.Function
}

var fakeSchemas = map[string]catalog.OID{"": 2200, "public": 2200, "s": 2201}

func (*fakeCatalog) DefaultCollation() sqltype.Collation { return 0 }

func (c *fakeCatalog) Relation(_ context.Context, name catalog.Name, _ lock.Mode) (*catalog.Relation, error) {
	for _, rel := range c.relations {
		if rel.Name == name.Name && rel.Namespace == fakeSchemas[name.Schema] {
			return rel, nil
		}
	}
	return nil, nil
}

func (c *fakeCatalog) RelationByID(_ context.Context, id catalog.OID, _ lock.Mode) (*catalog.Relation, error) {
	return c.relations[id-1], nil
}

func (c *fakeCatalog) Functions(name catalog.Name) []*catalog.Function {
	return slices.DeleteFunc(slices.Clone(c.functions), func(f *catalog.Function) bool {
		return f.Name != name.Name || f.Namespace != fakeSchemas[name.Schema]
	})
}

func (c *fakeCatalog) FunctionByID(id catalog.OID) *catalog.Function { return c.functions[id-101] }

func (c *fakeCatalog) Namespace(name string) *catalog.Namespace {
	if id, ok := fakeSchemas[name]; ok {
		return &catalog.Namespace{OID: id, Name: name}
	}
	return nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func schemaSQL() string { return string(must(os.ReadFile("testdata/schema.sql"))) }

func newCatalog(t testing.TB) *fakeCatalog {
	c := &fakeCatalog{t: t}
	c.create(schemaSQL())
	return c
}

func (c *fakeCatalog) env() Env {
	return Env{Catalog: c, Style: datum.DefaultStyle(), Database: "postgres", InferParams: true}
}

func (c *fakeCatalog) bind(sql string) (*ir.Bound, error) {
	statements, err := parse.Parse(sql)
	if err != nil {
		return nil, err
	}
	return Statement(c.t.Context(), c.env(), statements[0])
}

func (c *fakeCatalog) query(sql string) *ir.Query {
	return must(c.bind(sql)).Statement.(*ir.Select).Query
}

func (c *fakeCatalog) create(script string) {
	for _, s := range must(parse.Parse(script)) {
		b := newBinder(c.t.Context(), c.env(), s)
		switch n := s.Node.Node.(type) {
		case *ast.Node_CreateStmt:
			c.createTable(b, n.CreateStmt)
		case *ast.Node_ViewStmt:
			c.createView(n.ViewStmt.View, catalog.View, must(b.query(n.ViewStmt.Query)))
		case *ast.Node_CreateTableAsStmt:
			c.createView(n.CreateTableAsStmt.Into.Rel, catalog.MaterializedView, must(b.query(n.CreateTableAsStmt.Query)))
		case *ast.Node_CreateFunctionStmt:
			c.createFunction(b, n.CreateFunctionStmt)
		}
	}
}

func (c *fakeCatalog) add(name *ast.RangeVar, kind catalog.RelationKind) *catalog.Relation {
	rel := &catalog.Relation{
		OID: catalog.OID(len(c.relations) + 1), Namespace: fakeSchemas[name.Schemaname],
		Name: name.Relname, Kind: kind, Schema: &tableam.Schema{},
	}
	c.relations = append(c.relations, rel)
	return rel
}

func addFakeColumn(rel *catalog.Relation, name string, t sqltype.Type, defaultSQL string) {
	rel.Schema.Columns = append(rel.Schema.Columns, tableam.Column{Name: name, Type: t})
	rel.Rules = append(rel.Rules, catalog.ColumnRules{Default: defaultSQL})
}

func (c *fakeCatalog) createTable(b *binder, n *ast.CreateStmt) {
	rel := c.add(n.Relation, catalog.Table)
	for _, node := range n.TableElts {
		def, sql := node.GetColumnDef(), ""
		t := must(b.typeName(def.TypeName))
		for _, constraint := range def.Constraints {
			sql = deparse.Expr(must(b.defaultExpr(constraint.GetConstraint().RawExpr, def.Colname, t)))
		}
		addFakeColumn(rel, def.Colname, t, sql)
	}
}

func (c *fakeCatalog) createView(name *ast.RangeVar, kind catalog.RelationKind, q *ir.Query) {
	rel := c.add(name, kind)
	rel.Query = deparse.Query(q)
	for _, column := range q.Columns() {
		addFakeColumn(rel, column.Name, column.Type, "")
	}
}

func (c *fakeCatalog) createFunction(b *binder, n *ast.CreateFunctionStmt) {
	name := must(b.dottedName(n.Funcname, nowhere))
	f := &catalog.Function{
		OID: catalog.OID(len(c.functions) + 101), Namespace: fakeSchemas[name.Schema], Name: name.Name,
		Result: must(b.typeName(n.ReturnType)), ReturnsSet: n.ReturnType.Setof,
	}
	for _, node := range n.Parameters {
		p := node.GetFunctionParameter()
		param := catalog.Param{Name: p.Name, Type: must(b.typeName(p.ArgType))}
		if p.Defexpr != nil {
			param.Default = deparse.Expr(must(b.defaultExpr(p.Defexpr, p.Name, param.Type)))
		}
		f.Params = append(f.Params, param)
	}
	c.functions = append(c.functions, f)
}

func (c *fakeCatalog) Type(name catalog.Name) (sqltype.Type, bool) {
	if rel := must(c.Relation(c.t.Context(), name, lock.AccessShare)); rel != nil {
		return rel.RowType(), true
	}
	return sqltype.Type{}, false
}

func (*fakeCatalog) FindsExtension(string, string) bool { return false }

func (c *fakeCatalog) TypeByID(id catalog.OID) (sqltype.Type, bool) {
	for _, rel := range c.relations {
		if t := rel.RowType(); t.OID == id {
			return t, true
		}
	}
	return sqltype.Type{}, false
}

func (*fakeCatalog) Rights() catalog.Rights { return catalog.Rights{} }

func (c *fakeCatalog) GuardedRelation(ctx context.Context, name catalog.Name, mode lock.Mode, _ catalog.Guard) (*catalog.Relation, error) {
	return c.Relation(ctx, name, mode)
}
