package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// spansRows reports whether a call is, or is written as, an aggregate or a window function.
func spansRows(site *callSite, c candidate) bool {
	return site.Over != nil || site.AggWithinGroup || c.builtin != nil && (c.builtin.Accumulator != nil || c.builtin.Window != ir.NoWindowFunc)
}

// overRows binds a call for which spansRows holds.
func (b *binder) overRows(site *callSite, c candidate) (ir.Expr, error) {
	var problem string
	f := c.builtin
	isAggregate, isWindow := f != nil && f.Accumulator != nil, f != nil && f.Window != ir.NoWindowFunc
	switch {
	case isWindow && site.Over == nil:
		problem = "window function %[1]s requires an OVER clause"
	case isWindow && site.AggWithinGroup:
		problem = "window function %[1]s cannot have WITHIN GROUP"
	case !isAggregate && site.AggWithinGroup:
		problem = "WITHIN GROUP specified, but %[1]s is not an aggregate function"
	case !isAggregate && !isWindow:
		problem = "OVER specified, but %[1]s is not a window function nor an aggregate function"
	case f.OrderedSet && !site.AggWithinGroup:
		problem = "WITHIN GROUP is required for ordered-set aggregate %[1]s"
	case !f.OrderedSet && site.AggWithinGroup:
		problem = "%[1]s is not an ordered-set aggregate, so it cannot have WITHIN GROUP"
	case isAggregate && len(site.args) == 0 && !site.AggStar:
		problem = "%[1]s(*) must be used to call a parameterless aggregate function"
	case site.Over != nil:
		return b.windowCall(site, c)
	default:
		return b.aggregate(site, c)
	}
	return nil, b.failAt(site.Location, pgerr.WrongObjectType, problem, site.name)
}

// withinGroup adds the sort keys of an ordered-set aggregate to its arguments.
func (b *binder) withinGroup(site *callSite) error {
	for _, node := range site.AggOrder {
		x, err := b.expr(node.GetSortBy().Node)
		if err != nil {
			return err
		}
		site.args = append(site.args, x)
	}
	return nil
}

// aggregate adds a call to the query that it belongs to, and returns its column.
func (b *binder) aggregate(site *callSite, c candidate) (_ ir.Expr, err error) {
	a := &ir.Aggregate{Func: c.builtin, Distinct: site.AggDistinct, WithinGroup: site.AggWithinGroup, Notation: site.notation}
	if a.WithinGroup {
		err = b.orderedSetInputs(a, site, &c)
	} else {
		err = b.aggregateInputs(a, site, &c)
	}
	if err != nil {
		return nil, err
	}
	if a.Filter, err = b.aggregateFilter(site); err != nil {
		return nil, err
	}
	if err := b.forbidSets(site.sets, "aggregate function calls cannot contain set-returning function calls"); err != nil {
		return nil, err
	}
	s, err := b.aggregateLevel(a.Inputs(), "aggregate functions", site.Location)
	if err != nil {
		return nil, err
	}
	s.aggregateAt = site.Location
	if i := slices.IndexFunc(s.aggregates, func(other *ir.Aggregate) bool { return equalAggregates(a, other) }); i >= 0 {
		a = s.aggregates[i]
	} else {
		a.Column = b.newColumn(c.builtin.Name, c.result)
		b.standIn(a.Column, a.Args...)
		s.aggregates = append(s.aggregates, a)
	}
	return b.use(a.Ref(), s, site.Location), nil
}

func (b *binder) aggregateFilter(site *callSite) (ir.Expr, error) {
	if site.AggFilter == nil {
		return nil, nil
	}
	return b.condition(inFilter, site.AggFilter, "FILTER")
}

func (b *binder) aggregateInputs(a *ir.Aggregate, site *callSite, c *candidate) (err error) {
	if a.Args, err = b.callArguments(site, c); err != nil {
		return err
	}
	for i := 0; a.Distinct && i < len(a.Args); i++ {
		if a.Args[i], err = b.sortable(operand{a.Args[i], site.args[i].at}, "equality"); err != nil {
			return err
		}
	}
	for _, node := range site.AggOrder {
		x, err := b.expr(node.GetSortBy().Node)
		if err != nil {
			return err
		}
		if x.Expr, err = b.sortable(x, "ordering"); err != nil {
			return err
		}
		key, err := b.sortKey(node.GetSortBy(), x.Expr)
		if err != nil {
			return err
		}
		if a.Distinct && !slices.ContainsFunc(a.Args, func(arg ir.Expr) bool { return Equal(arg, x.Expr) }) {
			return b.failAt(x.at, pgerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
		a.OrderBy = append(a.OrderBy, key)
	}
	return nil
}

// sortable gives x a type, and checks that its values can be compared.
func (b *binder) sortable(x operand, operator string) (ir.Expr, error) {
	e, err := b.orText(x)
	if err != nil {
		return nil, err
	}
	return e, cmp.Or(b.checkComparable(e.Type(), operator, x.at), b.checkCollated(e.Type(), x))
}

func (b *binder) orderedSetInputs(a *ir.Aggregate, site *callSite, c *candidate) (err error) {
	hypothetical, direct := a.Func.Variadic, len(site.Args)
	if hypothetical && len(site.AggOrder) != direct || !hypothetical && len(site.AggOrder) != 1 {
		return b.errorAt(site.Location, functionError(site, false))
	}
	if a.Args, err = b.arguments(c.params, site.args); err != nil {
		return err
	}
	for i, node := range site.AggOrder {
		x := operand{a.Args[direct+i], site.args[direct+i].at}
		if hypothetical {
			pair, _, err := b.unify([]operand{x, {a.Args[i], site.args[i].at}}, "WITHIN GROUP")
			if err != nil {
				return err
			}
			x.Expr, a.Args[i] = pair[0], pair[1]
		}
		if a.Args[direct+i], err = b.sortable(x, "ordering"); err != nil {
			return err
		}
		key, err := b.sortKey(node.GetSortBy(), a.Args[direct+i])
		if err != nil {
			return err
		}
		a.OrderBy = append(a.OrderBy, key)
	}
	if hypothetical {
		a.Func = builtin.Hypothetical(a.Func, a.OrderBy)
		return nil
	}
	c.result, err = b.collateCall(a.Func.Collation, site.args, a.Args, c.result)
	return err
}

// aggregateLevel returns the query that computes an aggregate or a GROUPING: the
// innermost whose columns the inputs use, or else the current one.
func (b *binder) aggregateLevel(inputs []ir.Expr, what string, at int32) (*scope, error) {
	if ref := findRef(b.scope.isWindowCall, inputs...); ref != nil {
		return nil, b.failAt(b.locationOf(ref), pgerr.GroupingError, "aggregate function calls cannot contain window function calls")
	}
	level := b.scope
	for s := b.scope; s != nil && b.scope.correlated; s = s.parent {
		if findRef(func(id ir.ColumnID) bool { return b.origins[id].scope == s || s.isAggregate(id) }, inputs...) != nil {
			level = s
			break
		}
	}
	if ref := findRef(level.isAggregate, inputs...); ref != nil {
		return nil, b.failAt(b.locationOf(ref), pgerr.GroupingError, "aggregate function calls cannot be nested")
	}
	if !level.clause.aggregates {
		return nil, b.failAt(at, pgerr.GroupingError, "%s are not allowed in %s", what, cmp.Or(level.clause.name, "FROM clause of their own query level"))
	}
	return level, nil
}

// isAggregate reports whether a column is an aggregate or a GROUPING of the query.
func (s *scope) isAggregate(id ir.ColumnID) bool {
	return slices.ContainsFunc(s.aggregates, func(a *ir.Aggregate) bool { return a.ID == id }) ||
		slices.ContainsFunc(s.groupings, func(g groupingCall) bool { return g.ID == id })
}

// findRef returns the first reference to a column that matches, or nil.
func findRef(match func(ir.ColumnID) bool, exprs ...ir.Expr) (found *ir.Ref) {
	visit := func(e ir.Expr) bool {
		if ref, ok := e.(*ir.Ref); ok && match(ref.Column.ID) {
			found = ref
		}
		return found != nil
	}
	for i := 0; i < len(exprs) && found == nil; i++ {
		ir.Contains(exprs[i], visit)
	}
	return found
}

// groupingCall is a GROUPING whose arguments have yet to be matched with keys.
type groupingCall struct {
	*ir.Grouping
	args []operand
}

func (b *binder) groupingFunc(n *ast.GroupingFunc) (ir.Expr, error) {
	const maxBits = 31
	if len(n.Args) > maxBits {
		return nil, b.failAt(n.Location, pgerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxBits+1)
	}
	args, err := b.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	inputs := make([]ir.Expr, len(args))
	for i, x := range args {
		if inputs[i], err = b.orText(x); err != nil {
			return nil, err
		}
		args[i].Expr = inputs[i]
	}
	s, err := b.aggregateLevel(inputs, "grouping operations", n.Location)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(s.groupings, func(g groupingCall) bool {
		return slices.EqualFunc(g.args, inputs, func(x operand, e ir.Expr) bool { return Equal(x.Expr, e) })
	})
	if i < 0 {
		i = len(s.groupings)
		s.groupings = append(s.groupings, groupingCall{&ir.Grouping{Column: b.newColumn("grouping", sqltype.Int4)}, args})
	}
	return b.use(s.groupings[i].Ref(), s, n.Location), nil
}
