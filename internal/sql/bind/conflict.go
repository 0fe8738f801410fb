package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// onConflict binds an ON CONFLICT clause, which may be nil.
func (c changing) onConflict(n *ast.OnConflictClause) error {
	if n == nil {
		return nil
	}
	updates := n.Action == ast.OnConflictAction_ONCONFLICT_UPDATE
	if updates && n.Infer == nil {
		return c.errorAt(n.Location, pgerr.New(pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name)."))
	}
	conflict := new(ir.OnConflict)
	if err := c.arbiters(n.Infer, conflict); err != nil {
		return err
	}
	columns, excluded, err := c.anotherRow("excluded")
	if err != nil {
		return err
	}
	conflict.Excluded = columns
	if updates {
		if conflict.Action, err = c.conflictUpdate(n, excluded); err != nil {
			return err
		}
	}
	if conflict.Infer != nil || len(conflict.Arbiters) > 0 {
		c.OnConflict = conflict
	}
	return checkArbiters(conflict.Arbiters, n.Infer != nil && conflict.Infer == nil)
}

func (c changing) conflictUpdate(n *ast.OnConflictClause, excluded *item) (ir.Action, error) {
	s := c.scope
	defer func(visible []exposure) { s.visible = visible }(s.visible)
	s.visible, s.items = slices.Concat(s.visible, expose(excluded)), append(s.items, excluded)
	action, err := c.set(n.TargetList)
	if err == nil && n.WhereClause != nil {
		action.Condition, err = c.condition(inWhere, n.WhereClause, "WHERE")
	}
	return action, err
}

// arbiters finds the unique indexes that a conflict target means: all of them if it is nil.
func (c changing) arbiters(n *ast.InferClause, conflict *ir.OnConflict) (err error) {
	switch {
	case n == nil:
		conflict.Arbiters = slices.DeleteFunc(slices.Clone(c.rel.Indexes), func(index *catalog.Relation) bool { return !index.Index.Unique })
		return nil
	case n.Conname != "":
		conflict.Arbiters, err = c.constraintArbiter(n.Conname)
		return err
	}
	target := conflictTarget{keys: make([]ir.Expr, len(n.IndexElems)), where: ir.Int(sqltype.Bool, 1), style: c.env.Style}
	for i, node := range n.IndexElems {
		if target.keys[i], err = c.conflictKey(node.GetIndexElem(), n.Location); err != nil {
			return err
		}
	}
	if n.WhereClause != nil {
		if target.where, err = c.condition(inConflictPredicate, n.WhereClause, "WHERE"); err != nil {
			return err
		}
	}
	hasParams := func(e ir.Expr) bool { return ir.Contains(e, isA[*ir.Param]) }
	table := c.Target
	if !hasParams(target.where) && !slices.ContainsFunc(target.keys, hasParams) {
		conflict.Arbiters = target.match(table, nil)
		return nil
	}
	// ORMs send the constants of an index's predicate as parameters, like any others.
	conflict.Infer = func(params []*vector.Vector) ([]*catalog.Relation, error) {
		found := target.match(table, params)
		return found, checkArbiters(found, true)
	}
	return nil
}

func checkArbiters(arbiters []*catalog.Relation, needed bool) error {
	switch {
	case len(arbiters) == 0 && needed:
		return pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	case slices.ContainsFunc(arbiters, func(index *catalog.Relation) bool { return index.Index.Deferrable }):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters")
	}
	return nil
}

// A conflictTarget describes unique indexes by their keys, and by the rows that they must cover.
type conflictTarget struct {
	keys  []ir.Expr
	where ir.Expr
	style *datum.Style
}

func (t conflictTarget) match(table *ir.TableScan, params []*vector.Vector) (found []*catalog.Relation) {
	// Values are compared, however they were written or sent.
	var plain func(ir.Expr) ir.Expr
	plain = func(e ir.Expr) ir.Expr {
		if p, ok := e.(*ir.Param); ok {
			return relabel(&ir.Const{Value: params[p.Index]}, p.T, false)
		}
		return foldCasts(t.style, ir.MapChildren(e, plain))
	}
	all := func(list []ir.Expr) (out []ir.Expr) {
		for _, e := range list {
			out = append(out, plain(e))
		}
		return out
	}
	keys, where := all(t.keys), plain(t.where)
	for _, index := range table.Indexes {
		own := index.Columns[:index.Relation.Index.Keys]
		if index.Relation.Index.Unique && inferred(index.Relation, all(own), keys) && (index.Predicate == nil || implies(where, plain(index.Predicate))) {
			found = append(found, index.Relation)
		}
	}
	return found
}

// inferred reports whether the keys of a conflict target are just those of an index.
// One without a COLLATE clause matches under any collation.
func inferred(index *catalog.Relation, own, keys []ir.Expr) bool {
	matched := make([]bool, len(own))
	for _, key := range keys {
		plain, found := withoutCollate(key), false
		for i, e := range own {
			if Equal(withoutCollate(e), plain) && (plain == key || collation.Of(key.Type()) == collation.Of(index.Schema.Columns[i].Type)) {
				matched[i], found = true, true
			}
		}
		if !found {
			return false
		}
	}
	return !slices.Contains(matched, false)
}

func (c changing) constraintArbiter(name string) ([]*catalog.Relation, error) {
	exists := slices.ContainsFunc(c.named.Rules, func(r catalog.ColumnRules) bool { return r.NotNullName == name })
	for _, constraint := range c.named.Constraints {
		if constraint.Name != name {
			continue
		}
		exists = true
		i := slices.IndexFunc(c.rel.Indexes, func(index *catalog.Relation) bool { return index.OID == constraint.Index })
		if i >= 0 && constraint.Kind != catalog.ForeignKey {
			c.need(c.reader, c.named, catalog.MaySelect, constraint.Columns...)
			return c.rel.Indexes[i : i+1], nil
		}
	}
	if exists {
		return nil, pgerr.New(pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, c.named.Name)
}

func (c changing) conflictKey(n *ast.IndexElem, at int32) (ir.Expr, error) {
	switch {
	case n.Ordering > ast.SortByDir_SORTBY_DEFAULT:
		return nil, c.failAt(at, pgerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause")
	case n.NullsOrdering > ast.SortByNulls_SORTBY_NULLS_DEFAULT:
		return nil, c.failAt(at, pgerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause")
	case len(n.Opclass) > 0:
		return nil, c.refuseAt(at, "an operator class in ON CONFLICT")
	}
	node := n.Expr
	if node == nil {
		node = &ast.Node{Node: &ast.Node_ColumnRef{ColumnRef: &ast.ColumnRef{Fields: []*ast.Node{stringNode(n.Name)}, Location: at}}}
	}
	if len(n.Collation) > 0 {
		node = &ast.Node{Node: &ast.Node_CollateClause{CollateClause: &ast.CollateClause{Arg: node, Collname: n.Collation, Location: at}}}
	}
	x, err := c.exprIn(inConflictKey, node)
	return x.Expr, err
}
