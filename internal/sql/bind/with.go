package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// withQuery is a query of a WITH clause. One that is read once becomes part of the
// query that reads it. Otherwise all uses read one ir.CTE, unless NOT MATERIALIZED
// asks for a tree for each.
type withQuery struct {
	*ast.CommonTableExpr
	// first is the tree that checking the definition made. The first use takes it.
	first *ir.Query
	used  bool
	// renamed is as in ir.WithQuery.
	renamed []string
	// volatile is set if the query calls a volatile function or locks rows, and
	// correlated if it refers to an outer column.
	volatile, correlated bool
	// cte is set once the uses share their rows.
	cte *ir.CTE
	// firstID is the lowest id that a column of the query may have.
	firstID ir.ColumnID
	// recursive is set if the query reads itself, and recursion while that part of
	// it is being bound.
	recursive bool
	recursion *recursion
}

// with pushes a scope for each query of a WITH clause, which may be nil.
func (b *binder) with(n *ast.WithClause) error {
	var queries []*withQuery
	names := map[string]bool{}
	for _, node := range n.GetCtes() {
		w := &withQuery{CommonTableExpr: node.GetCommonTableExpr()}
		if names[w.Ctename] {
			return b.failAt(w.Location, pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, w.Ctename)
		}
		queries, names[w.Ctename] = append(queries, w), true
	}
	if n.GetRecursive() {
		var err error
		if queries, err = b.orderRecursive(queries); err != nil {
			return err
		}
	}
	top := b.scope.parent == nil
	for _, w := range queries {
		define := b.defineWith
		switch {
		case !w.recursive && (w.SearchClause != nil || w.CycleClause != nil):
			return b.failAt(w.Location, pgerr.SyntaxError, "WITH query is not recursive")
		case w.Ctequery.GetSelectStmt() != nil:
		case top:
			define = b.defineChangingWith
		default:
			return b.failAt(w.Location, pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level")
		}
		if err := define(w); err != nil {
			return err
		}
	}
	return nil
}

func indexOfWith(queries []*withQuery, name string) int {
	return slices.IndexFunc(queries, func(w *withQuery) bool { return w.Ctename == name })
}

func (b *binder) defineWith(w *withQuery) (err error) {
	own, effects := b.pushScope(), b.effects
	w.firstID = ir.ColumnID(len(b.origins))
	if w.recursive {
		own.with = w
		w.first, err = b.recursiveBody(w)
	} else {
		w.first, err = b.withBody(w)
	}
	if err != nil {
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
	w.renamed = nil
	for i, name := range identifiers(w.Aliascolnames) {
		w.renamed, targets[i].Name = append(w.renamed, targets[i].Name), name
	}
	return nil
}

// findWith returns the scope of the WITH query that r names, or nil if it names none.
func (b *binder) findWith(r *ast.RangeVar) *scope {
	for s := b.scope; s != nil && r.Schemaname == ""; s = s.parent {
		if s.with != nil && s.with.Ctename == r.Relname {
			return s
		}
	}
	return nil
}

// readWith returns a tree for one more use of a scope's WITH query.
func (b *binder) readWith(owner *scope, at int32) (*ir.Query, error) {
	w := owner.with
	for s := b.scope; s != owner; s = s.parent {
		s.correlated = s.correlated || w.correlated
	}
	// The query that has the WITH clause runs a use once each time it runs itself.
	// One further in may run it again for each outer row.
	repeated := w.used || b.scope != owner && !b.scope.isRightInside(owner)
	if w.cte == nil && (w.recursive || !b.inlinesWith) && (w.Ctematerialized == ast.CTEMaterialize_CTEMaterializeAlways || w.volatile && repeated ||
		w.used && (w.recursive || w.Ctematerialized == ast.CTEMaterialize_CTEMaterializeDefault)) {
		b.share(owner)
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

// share makes a scope's WITH query run once for all its uses, past and future.
func (b *binder) share(owner *scope) {
	w := owner.with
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
	w.cte = &ir.CTE{
		Name: w.Ctename, Query: &q, Visible: b.visibleNodes(&q, owner),
		Gradual: w.volatile || slices.ContainsFunc(b.withs, func(other *withQuery) bool { return other.recursive }),
	}
	*w.first = *b.project(b.scanCTE(w.cte))
	for i, c := range columns {
		w.first.Targets[i].Column = c
	}
}

// visibleNodes lists what ir.CTE.Visible calls for.
func (b *binder) visibleNodes(q *ir.Query, owner *scope) (nodes []ir.Expr) {
	seen := map[ir.Expr]bool{}
	q.Contains(func(e ir.Expr) bool {
		visible := isA[*ir.Param](e) || ir.IsVolatile(e) || ir.IsSerial(e)
		if ref, ok := e.(*ir.Ref); ok {
			visible = ref.Column.ID < owner.with.firstID
			// An outer aggregate or hidden column gets its id only when it is first used.
			for s := owner; s != nil && !visible; s = s.parent {
				visible = s.isAggregate(ref.Column.ID) || b.origins[ref.Column.ID].scope == s
			}
		}
		if visible && !seen[e] {
			seen[e], nodes = true, append(nodes, e)
		}
		return false
	})
	return nodes
}

var materializations = [...]ir.Materialization{
	ast.CTEMaterialize_CTEMaterializeAlways: ir.Materialized, ast.CTEMaterialize_CTEMaterializeNever: ir.NotMaterialized,
}

// definedBetween lists the queries of the WITH scopes between two others, apart from
// those that change rows.
func definedBetween(outer, inner *scope) (ctes []ir.WithQuery) {
	for s := inner; s != outer; s = s.parent {
		switch w := s.with; {
		case w == nil:
		case w.cte == nil:
			ctes = append(ctes, ir.WithQuery{CTE: &ir.CTE{Name: w.Ctename, Query: w.first}, Said: materializations[w.Ctematerialized], Renamed: w.renamed})
		case w.cte.Query != nil:
			ctes = append(ctes, ir.WithQuery{CTE: w.cte, Said: materializations[w.Ctematerialized], Renamed: w.renamed})
		}
	}
	slices.Reverse(ctes)
	return ctes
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

// ctes lists the WITH queries that run apart from the statement's own plan, in order
// of definition.
func (b *binder) ctes() (ctes []*ir.CTE) {
	if !slices.ContainsFunc(b.withs, func(w *withQuery) bool { return w.cte != nil && w.cte.Change != nil }) {
		return nil
	}
	for _, w := range b.withs {
		if w.cte != nil && !w.correlated {
			w.cte.Ahead = w.cte.Query != nil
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
