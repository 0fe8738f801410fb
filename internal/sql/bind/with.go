package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// withQuery is a query of a WITH clause. Each use gets a tree of its own.
type withQuery struct {
	*ast.CommonTableExpr
	// unused is the tree that checking the definition made, until a use takes it.
	unused   *ir.Query
	volatile bool
	// correlated is set if the query refers to an outer column.
	correlated bool
}

// with pushes a scope for each query of a WITH clause, which may be nil.
func (b *binder) with(n *ast.WithClause) error {
	if n.GetRecursive() {
		return b.refuseAt(n.Location, "WITH RECURSIVE")
	}
	seen := map[string]bool{}
	for _, node := range n.GetCtes() {
		w := &withQuery{CommonTableExpr: node.GetCommonTableExpr()}
		switch {
		case seen[w.Ctename]:
			return b.failAt(w.Location, pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, w.Ctename)
		case w.SearchClause != nil || w.CycleClause != nil:
			return b.failAt(w.Location, pgerr.SyntaxError, "WITH query is not recursive")
		case w.Ctequery.GetSelectStmt() == nil:
			return b.refuseAt(w.Location, "a data-modifying statement in WITH")
		}
		seen[w.Ctename] = true
		own := b.pushScope()
		var err error
		if w.unused, err = b.withBody(w); err != nil {
			return err
		}
		w.volatile, w.correlated = w.unused.Contains(ir.IsVolatile), own.correlated
		own.with = w
	}
	return nil
}

func (b *binder) withBody(w *withQuery) (*ir.Query, error) {
	q, err := b.query(w.Ctequery)
	if err != nil {
		return nil, err
	}
	if len(w.Aliascolnames) > len(q.Targets) {
		return nil, b.failAt(w.Location, pgerr.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, w.Ctename, len(q.Targets), len(w.Aliascolnames))
	}
	for i, name := range identifiers(w.Aliascolnames) {
		q.Targets[i].Name = name
	}
	return q, nil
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
	w := owner.with
	// The query that has the WITH clause runs a use once each time it runs itself.
	// One further in may run it again for each outer row.
	for s := b.scope; s != owner; s = s.parent {
		s.correlated = s.correlated || w.correlated
		if w.volatile && !s.isRightInside(owner) {
			s.volatileWith = w.Ctename
		}
	}
	if q := w.unused; q != nil {
		w.unused = nil
		return q, nil
	}
	if w.volatile {
		return nil, b.refuseAt(r.Location, `reading volatile WITH query "%s" more than once`, w.Ctename)
	}
	defer func(use *scope) { b.scope = use }(b.scope)
	b.scope = owner.parent
	return b.withBody(w)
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
