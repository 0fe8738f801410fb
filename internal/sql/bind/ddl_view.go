package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

func selectNode(s *ast.SelectStmt) *ast.Node {
	return &ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: s}}
}

// withoutInto splits SELECT INTO. It works on a copy, as a prepared statement
// binds its tree again.
func withoutInto(s *ast.SelectStmt) (*ast.SelectStmt, *ast.IntoClause) {
	s = proto.CloneOf(s)
	arm := leftmost(s)
	into := arm.IntoClause
	arm.IntoClause = nil
	return s, into
}

// takeColumns gives rel the columns of a query, the first ones under other names.
func (b *binder) takeColumns(rel *catalog.Relation, q *ir.Query, names []*ast.Node) error {
	for i, t := range q.Targets {
		if i < len(names) {
			t.Name = names[i].GetString_().GetSval()
		}
		addColumn(rel, t.Name, b.withDefault(t.Type))
	}
	return checkNewColumns(rel)
}

func firstParam(q *ir.Query) (found *ir.Param) {
	q.Contains(func(e ir.Expr) (ok bool) {
		found, ok = e.(*ir.Param)
		return ok
	})
	return found
}

func (b *binder) createAs(n *ast.CreateTableAsStmt) (ir.Statement, error) {
	kind := catalog.Table
	if n.Objtype == ast.ObjectType_OBJECT_MATVIEW {
		kind = catalog.MaterializedView
	}
	create, err := b.newRelation(kind, n.Into)
	if err != nil {
		return nil, err
	}
	q, err := b.query(n.Query)
	if err != nil {
		return nil, err
	}
	if kind == catalog.MaterializedView {
		if err := defineMaterializedView(create.Relation, q); err != nil {
			return nil, err
		}
	}
	if len(n.Into.ColNames) > len(q.Targets) {
		return nil, pgerr.New(pgerr.SyntaxError, "too many column names were specified")
	}
	create.IfNotExists = n.IfNotExists
	s := &ir.CreateAs{Create: create, SelectInto: n.IsSelectInto}
	if !n.Into.SkipData {
		s.Query = q
	}
	return s, b.takeColumns(create.Relation, q, n.Into.ColNames)
}

func defineMaterializedView(rel *catalog.Relation, q *ir.Query) error {
	if firstParam(q) != nil {
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views may not be defined using bound parameters")
	}
	if rel.Persistence == catalog.Unlogged {
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views cannot be unlogged")
	}
	rel.Query, rel.Uses = deparse.Query(q), deparse.Dependencies(q)
	return nil
}

func (b *binder) createView(n *ast.ViewStmt) (ir.Statement, error) {
	if leftmost(n.Query.GetSelectStmt()).GetIntoClause() != nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	s, err := b.newRelation(catalog.View, &ast.IntoClause{Rel: n.View})
	if err != nil {
		return nil, err
	}
	if s.Relation.Schema.Options, err = viewOptions(withCheckOption(n)); err != nil {
		return nil, err
	}
	q, err := b.query(n.Query)
	if err != nil {
		return nil, err
	}
	switch param := firstParam(q); {
	case param != nil:
		return nil, pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", param.Index+1)
	case len(n.Aliases) > len(q.Targets):
		return nil, pgerr.New(pgerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	case s.Relation.Persistence == catalog.Unlogged:
		return nil, pgerr.New(pgerr.SyntaxError, "views cannot be unlogged because they do not have storage")
	}
	if s.Relation.CheckOption() != "" {
		if err := checkCheckable(q); err != nil {
			return nil, err
		}
	}
	s.Replace = n.Replace
	s.Relation.Query, s.Relation.Uses = deparse.Query(q), deparse.Dependencies(q)
	return s, b.takeColumns(s.Relation, q, n.Aliases)
}

// withCheckOption returns the options of a view, with WITH CHECK OPTION as one of them.
func withCheckOption(n *ast.ViewStmt) []*ast.Node {
	level := map[ast.ViewCheckOption]string{ast.ViewCheckOption_LOCAL_CHECK_OPTION: "local", ast.ViewCheckOption_CASCADED_CHECK_OPTION: "cascaded"}[n.WithCheckOption]
	if level == "" {
		return n.Options
	}
	return append(slices.Clip(n.Options), &ast.Node{Node: &ast.Node_DefElem{DefElem: &ast.DefElem{Defname: "check_option", Arg: stringNode(level)}}})
}

func isCheckOption(o tableam.Option) bool { return o.Name == "check_option" }

// viewOptions reads the options of a view.
func viewOptions(nodes []*ast.Node) ([]tableam.Option, error) {
	options, err := storageOptions(nodes)
	for i, o := range options {
		switch _, invalid := datum.Parse(datum.DefaultStyle(), sqltype.Bool, o.Value); {
		case slices.ContainsFunc(options[:i], func(earlier tableam.Option) bool { return earlier.Name == o.Name }):
			return nil, pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" specified more than once`, o.Name)
		case isCheckOption(o):
			if !strings.EqualFold(o.Value, "local") && !strings.EqualFold(o.Value, "cascaded") {
				return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid value for enum option "%s": %s`, o.Name, o.Value).
					WithDetail(`Valid values are "local" and "cascaded".`)
			}
		case o.Name != "security_barrier" && o.Name != "security_invoker":
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, o.Name)
		case invalid != nil:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid value for boolean option "%s": %s`, o.Name, o.Value)
		}
	}
	return options, err
}

func (b *binder) refresh(n *ast.RefreshMatViewStmt) (ir.Statement, error) {
	rel, err := b.guardedRelation(n.Relation, lock.Exclusive, catalog.Needing(catalog.MayMaintain))
	if err != nil {
		return nil, err
	}
	if rel.Kind != catalog.MaterializedView {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `"%s" is not a materialized view`, rel.Name)
	}
	s := &ir.Refresh{Relation: rel, Concurrently: n.Concurrent}
	if !n.SkipData {
		err = b.refreshQuery(s)
	}
	return s, err
}
