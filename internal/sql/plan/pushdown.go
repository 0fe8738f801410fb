package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// pushInto splits filters on the output of q into those that can be tested
// before its targets are computed, rewritten for that, and the rest.
func pushInto(q *ir.Query, filters []ir.Expr) (pushed, rest []ir.Expr) {
	if len(filters) == 0 || q.Limit != nil || q.Offset != nil {
		return nil, filters
	}
	definitions, barred, keys := map[ir.ColumnID]ir.Expr{}, Columns{}, setOf(q.DistinctOn)
	for _, t := range slices.Concat(q.Targets, q.Hidden) {
		if hasSet(t) || isVolatile(t.Expr) {
			return nil, filters
		}
		// Other filters could change which of its rows DISTINCT keeps.
		definitions[t.ID], barred[t.ID] = t.Expr, q.Distinct && (!hasOneForm(t.Type) || len(keys) > 0 && !keys[t.ID])
	}
	for _, f := range filters {
		if isVolatile(f) || ir.Contains(f, isSubquery) || barred.usedBy(f) {
			rest = append(rest, f)
		} else if e := substitute(f, definitions); isSmall(e) && keepsPartitionsWhole(e, q.Windows) {
			pushed = append(pushed, e)
		} else {
			rest = append(rest, f)
		}
	}
	return pushed, rest
}

// isSmall bounds the growth of a filter that is pushed through nested
// subqueries, which could double at each.
func isSmall(e ir.Expr) bool {
	const maxNodes = 200
	nodes := 0
	return !ir.Contains(e, func(ir.Expr) bool {
		nodes++
		return nodes > maxNodes
	})
}

func substitute(e ir.Expr, definitions map[ir.ColumnID]ir.Expr) ir.Expr {
	if r, ok := e.(*ir.Ref); ok && definitions[r.Column.ID] != nil {
		return definitions[r.Column.ID]
	}
	return ir.MapChildren(e, func(c ir.Expr) ir.Expr { return substitute(c, definitions) })
}

// pushBelowGroups splits conditions on the groups of q into those that can be tested on
// its rows, rewritten for that, and the rest.
func pushBelowGroups(q *ir.Query, conditions []ir.Expr) (pushed, rest []ir.Expr) {
	if len(conditions) == 0 || len(q.GroupBy) == 0 || q.Sets != nil {
		return nil, conditions
	}
	definitions, barred := map[ir.ColumnID]ir.Expr{}, Columns{}
	for _, key := range q.GroupBy {
		definitions[key.ID], barred[key.ID] = key.Expr, !hasOneForm(key.Type) || hasSet(key)
	}
	for _, a := range q.Aggregates {
		barred[a.ID] = true
	}
	for _, g := range q.Groupings {
		barred[g.ID] = true
	}
	for _, condition := range conditions {
		if e := substitute(condition, definitions); !barred.usedBy(condition) && isSmall(e) && !isVolatile(e) && !ir.Contains(e, isSubquery) {
			pushed = append(pushed, e)
		} else {
			rest = append(rest, condition)
		}
	}
	return pushed, rest
}

// hasOneForm reports whether no function can tell equal values of a type apart, as one
// can 1.0 and 1.00.
func hasOneForm(t sqltype.Type) bool { return t.Kind == sqltype.Int || t.Bytewise }
