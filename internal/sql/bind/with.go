package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// withQuery is a query of a WITH clause. Each use gets a tree of its own, unless
// running the query twice could show: then all read one ir.CTE.
type withQuery struct {
	*ast.CommonTableExpr
	// first is the tree that checking the definition made. The first use takes it.
	first *ir.Query
	used  bool
	// volatile is set if the query calls a volatile function or locks rows, and
	// correlated if it refers to an outer column.
	volatile, correlated bool
	// cte is set once the uses share their rows.
	cte *ir.CTE
}

// with pushes a scope for each query of a WITH clause, which may be nil.
func (b *binder) with(n *ast.WithClause) error {
	if n.GetRecursive() {
		return b.refuseAt(n.Location, "WITH RECURSIVE")
	}
	top, seen := b.scope.parent == nil, map[string]bool{}
	for _, node := range n.GetCtes() {
		w := &withQuery{CommonTableExpr: node.GetCommonTableExpr()}
		define := b.defineWith
		switch {
		case seen[w.Ctename]:
			return b.failAt(w.Location, pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, w.Ctename)
		case w.SearchClause != nil || w.CycleClause != nil:
			return b.failAt(w.Location, pgerr.SyntaxError, "WITH query is not recursive")
		case w.Ctequery.GetSelectStmt() != nil:
		case top:
			define = b.defineChangingWith
		default:
			return b.failAt(w.Location, pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level")
		}
		seen[w.Ctename] = true
		if err := define(w); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) defineWith(w *withQuery) (err error) {
	own, effects := b.pushScope(), b.effects
	if w.first, err = b.withBody(w); err != nil {
		return err
	}
	w.volatile, w.correlated = b.effects > effects || w.first.Contains(ir.IsVolatile), own.correlated
	own.with, b.withs = w, append(b.withs, w)
	return nil
}

func (b *binder) defineChangingWith(w *withQuery) (err error) {
	switch node := b.source.Node; {
	case node.GetViewStmt() != nil:
		return pgerr.New(pgerr.FeatureNotSupported, "views must not contain data-modifying statements in WITH")
	case node.GetCreateTableAsStmt().GetObjtype() == ast.ObjectType_OBJECT_MATVIEW:
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use data-modifying statements in WITH")
	}
	own := b.pushScope()
	if w.cte, err = b.changeCTE(w.Ctename, w.Ctequery); err != nil {
		return err
	}
	own.with, b.withs = w, append(b.withs, w)
	return b.nameWithColumns(w, w.cte.Change.Returning)
}

func (b *binder) withBody(w *withQuery) (*ir.Query, error) {
	q, err := b.query(w.Ctequery)
	if err != nil {
		return nil, err
	}
	return q, b.nameWithColumns(w, q.Targets)
}

func (b *binder) nameWithColumns(w *withQuery, targets []ir.Target) error {
	if len(w.Aliascolnames) > len(targets) {
		return b.failAt(w.Location, pgerr.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, w.Ctename, len(targets), len(w.Aliascolnames))
	}
	for i, name := range identifiers(w.Aliascolnames) {
		targets[i].Name = name
	}
	return nil
}

// useWith returns a tree for the WITH query that r names, or nil if it names none.
func (b *binder) useWith(r *ast.RangeVar) (*ir.Query, error) {
	owner := b.scope
	for owner != nil && (owner.with == nil || owner.with.Ctename != r.Relname) {
		owner = owner.parent
	}
	if owner == nil || r.Schemaname != "" {
		return nil, nil
	}
	return b.readWith(owner, r.Location)
}

// readWith returns a tree for one more use of a scope's WITH query.
func (b *binder) readWith(owner *scope, at int32) (*ir.Query, error) {
	w := owner.with
	// The query that has the WITH clause runs a use once each time it runs itself.
	// One further in may run it again for each outer row.
	for s := b.scope; s != owner; s = s.parent {
		s.correlated = s.correlated || w.correlated
		if w.volatile && !s.isRightInside(owner) {
			s.volatileWiths = append(s.volatileWiths, w)
		}
	}
	if w.used && w.volatile && !b.share(w) {
		return nil, b.refuseAt(at, `reading volatile, correlated WITH query "%s" more than once`, w.Ctename)
	}
	switch {
	case w.cte != nil && w.cte.Change != nil && w.cte.Change.Returning == nil:
		return nil, b.failAt(at, pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, w.Ctename)
	case w.cte != nil:
		return b.project(b.scanCTE(w.cte)), nil
	case !w.used:
		w.used = true
		return w.first, nil
	}
	defer func(use *scope) { b.scope = use }(b.scope)
	b.scope = owner.parent
	return b.withBody(w)
}

// share makes a query that has been used run once for all its uses, if it can.
func (b *binder) share(w *withQuery) bool {
	if w.cte != nil || w.correlated {
		return w.cte != nil
	}
	// The first use keeps the ids of its columns, so the query needs new ones.
	q, columns := *w.first, w.first.Columns()
	for i, old := range columns {
		c := b.newColumn(old.Name, old.Type)
		q.Targets[i].Column = c
		if j := slices.IndexFunc(q.DistinctOn, func(key ir.Column) bool { return key.ID == old.ID }); j >= 0 {
			q.DistinctOn[j] = c
		}
		for j, key := range q.OrderBy {
			if key.Expr.(*ir.Ref).Column.ID == old.ID {
				q.OrderBy[j].Expr = c.Ref()
			}
		}
	}
	w.cte = &ir.CTE{Name: w.Ctename, Query: &q}
	b.effects++
	*w.first = *b.project(b.scanCTE(w.cte))
	for i, c := range columns {
		w.first.Targets[i].Column = c
	}
	return true
}

// shareIfRepeated deals with the volatile WITH queries that the query of s reads,
// if it may run for each outer row.
func (b *binder) shareIfRepeated(s *scope) error {
	for _, w := range s.volatileWiths {
		if s.correlated && !b.share(w) {
			return pgerr.Unsupported(`reading volatile, correlated WITH query "%s" in a subquery`, w.Ctename)
		}
	}
	return nil
}

func (b *binder) scanCTE(cte *ir.CTE) *ir.CTEScan {
	scan := &ir.CTEScan{CTE: cte, Alias: cte.Name}
	var targets []ir.Target
	if cte.Change != nil {
		targets = cte.Change.Returning
	} else {
		targets = cte.Query.Targets
	}
	for _, t := range targets {
		scan.Columns = append(scan.Columns, b.newColumn(t.Name, t.Type))
	}
	return scan
}

// ctes lists the WITH queries that run once, in order of definition.
func (b *binder) ctes() (ctes []*ir.CTE) {
	for _, w := range b.withs {
		if w.cte != nil {
			ctes = append(ctes, w.cte)
		}
	}
	return ctes
}

// isRightInside reports whether only WITH queries lie between s and outer.
func (s *scope) isRightInside(outer *scope) bool {
	for s = s.parent; s != outer; s = s.parent {
		if s.with == nil {
			return false
		}
	}
	return true
}
