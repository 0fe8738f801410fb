package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// checkSubquery refuses a subquery where none may stand.
func (b *binder) checkSubquery(n *ast.SubLink) error {
	if b.scope.clause.isolated {
		return b.failAt(n.Location, pgerr.FeatureNotSupported, "cannot use subquery in DEFAULT expression")
	}
	if place := b.scope.clause.noSubquery; place != "" {
		return b.failAt(n.Location, pgerr.FeatureNotSupported, "cannot use subquery in %s", place)
	}
	return nil
}

func (b *binder) subquery(n *ast.SubLink) (ir.Expr, error) {
	if err := b.checkSubquery(n); err != nil {
		return nil, err
	}
	// A WITH query is written elsewhere, and must not move this expression's start.
	start := b.start
	q, err := b.query(n.Subselect)
	if err != nil {
		return nil, err
	}
	b.start = start
	switch n.SubLinkType {
	case ast.SubLinkType_EXISTS_SUBLINK:
		b.nameSubquery(n, "exists")
		return &ir.Subquery{Kind: ir.Exists, Query: q}, nil
	case ast.SubLinkType_EXPR_SUBLINK, ast.SubLinkType_ARRAY_SUBLINK:
		if len(q.Targets) != 1 {
			return nil, b.failAt(n.Location, pgerr.SyntaxError, "subquery must return only one column")
		}
		if n.SubLinkType == ast.SubLinkType_ARRAY_SUBLINK {
			return b.arraySubquery(n, q)
		}
		b.nameSubquery(n, q.Targets[0].Name)
		return &ir.Subquery{Kind: ir.Scalar, Query: q}, nil
	}
	return b.quantified(n, q)
}

func (b *binder) nameSubquery(n *ast.SubLink, name string) {
	if b.subqueryNames == nil {
		b.subqueryNames = map[*ast.SubLink]string{}
	}
	b.subqueryNames[n] = name
}
