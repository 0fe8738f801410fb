package maintain

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// A field is a column of a state: an aggregate over the rows of a group.
type field struct {
	call ir.Aggregate
	// stored reads it from the state table.
	stored ir.Expr
	// merge returns its new value, given its values in the old state and in the summaries of
	// the rows gained and lost.
	merge func(m *merging, values ir.Expr) ir.Expr
}

// merging is a query over the old state of each group, and the summaries of its changes.
type merging struct {
	*aggregation
	// lost, notLost and changed are filters for aggregates.
	lost, notLost, changed ir.Expr
	// merged has the new values of the earlier fields.
	merged map[*field]ir.Expr
	// doubts are conditions under which a new value may be wrong.
	doubts []ir.Expr
}

func (m *merging) doubt(condition ir.Expr) { m.doubts = append(m.doubts, condition) }

// has reports whether a group has a row that passes a filter.
func (m *merging) has(filter ir.Expr) ir.Expr { return operator(m.of("count", filter), ">", number(0)) }

// again applies an aggregate to its own results.
func (m *merging) again(call ir.Aggregate, filter, values ir.Expr) ir.Expr {
	return m.add(ir.Aggregate{Column: call.Column, Func: call.Func, Args: []ir.Expr{values}, Filter: filter})
}

func (g *grouping) field(call ir.Aggregate, merge func(*merging, ir.Expr) ir.Expr) *field {
	c := g.column(call.Type)
	f := &field{call, c.Ref(), merge}
	g.fields, g.state.Columns = append(g.fields, f), append(g.state.Columns, c)
	return f
}

// maintain adds the fields that an aggregate needs, and returns its value in terms of the state.
func (g *grouping) maintain(a *ir.Aggregate) (ir.Expr, error) {
	call := *a
	call.OrderBy = nil
	switch name := a.Func.Name; {
	case !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, name):
		return nil, refuse("the aggregate %s", name).WithHint("The aggregates count, sum, avg, min and max can be maintained.")
	case name == "min" || name == "max":
		call.Distinct = false
		return g.extreme(call).stored, nil
	case a.Distinct:
		return g.opaque(call).stored, nil
	case name == "count":
		return g.count(a.Filter, a.Args...).stored, nil
	case name == "sum":
		sum, _ := g.sum(a.Filter, a.Args[0])
		return sum.stored, nil
	}
	return g.average(a), nil
}

// count makes the first field the count of rows.
func (g *grouping) count(filter ir.Expr, args ...ir.Expr) *field {
	if filter == nil && len(args) == 0 && len(g.fields) != 0 {
		return g.fields[0]
	}
	return g.field(aggregate("count", filter, args...), func(m *merging, counts ir.Expr) ir.Expr {
		return cast(operator(orZero(m.of("sum", m.notLost, counts)), "-", orZero(m.of("sum", m.lost, counts))), sqltype.Int8)
	})
}

func (g *grouping) sum(filter, arg ir.Expr) (sum, count *field) {
	call, count := aggregate("sum", filter, arg), g.count(filter, arg)
	if !call.Type.Is(sqltype.Int8) && !call.Type.Is(sqltype.Numeric) {
		// Subtracting does not undo the rounding of floats, nor an infinite interval.
		return g.field(call, func(m *merging, sums ir.Expr) ir.Expr {
			m.doubt(notNull(m.of("any_value", m.lost, sums)))
			return m.again(call, m.notLost, sums)
		}), count
	}
	var leastScale *field
	if t := arg.Type(); t.Is(sqltype.Numeric) && t.Mod == sqltype.NoMod {
		leastScale = g.bound("min", filter, function("scale", arg))
	}
	return g.field(call, func(m *merging, sums ir.Expr) ir.Expr {
		all, lost := m.of("sum", m.notLost, sums), m.of("sum", m.lost, sums)
		// NaN and the infinities have no scale.
		m.doubt(and(notNull(lost), isNull(function("scale", lost))))
		if leastScale != nil {
			// A sum shows as many decimals as the value with the most, which may have been lost.
			most := function("scale", all)
			m.doubt(and(operator(function("scale", lost), ">=", most), operator(m.merged[leastScale], "<", most)))
		}
		return ir.OnlyIf(operator(m.merged[count], ">", number(0)), cast(operator(all, "-", orZero(lost)), call.Type))
	}), count
}

func (g *grouping) average(a *ir.Aggregate) ir.Expr {
	arg, divisor := a.Args[0], sqltype.Float8
	if a.Type.Is(sqltype.Numeric) {
		divisor = sqltype.Numeric
	} else {
		arg = cast(arg, a.Type)
	}
	sum, count := g.sum(a.Filter, arg)
	total := cast(sum.stored, a.Type)
	if a.Type.Is(sqltype.Float8) {
		// Unlike a sum, an average is never minus zero.
		total = operator(total, "+", cast(number(0), a.Type))
	}
	return ir.OnlyIf(operator(count.stored, ">", number(0)), operator(total, "/", cast(count.stored, divisor)))
}

// extreme is in doubt once a row that has its value is lost.
func (g *grouping) extreme(call ir.Aggregate) *field {
	return g.field(call, func(m *merging, values ir.Expr) ir.Expr {
		best, lost := m.again(call, m.notLost, values), m.again(call, m.lost, values)
		m.doubt(and(notNull(lost), operator(hashOf(lost), "=", hashOf(best))))
		return best
	})
}

// bound is the min or max over the rows that a group has had since it was last computed.
func (g *grouping) bound(name string, filter, arg ir.Expr) *field {
	call := aggregate(name, filter, arg)
	return g.field(call, func(m *merging, values ir.Expr) ir.Expr { return m.again(call, nil, values) })
}

// opaque is in doubt after any change.
func (g *grouping) opaque(call ir.Aggregate) *field {
	return g.field(call, func(m *merging, values ir.Expr) ir.Expr {
		m.doubt(m.has(m.changed))
		return m.of("any_value", nil, values)
	})
}

// watchSpelling sees to it that a key is spelled as in some row that its group still has.
func (g *grouping) watchSpelling(key ir.Expr) {
	if !hasSpellings(key.Type()) {
		return
	}
	spelling := hashOf(imageOf(key))
	least, most := g.bound("min", nil, spelling), g.bound("max", nil, spelling)
	merge := most.merge
	most.merge = func(m *merging, values ir.Expr) ir.Expr {
		value := merge(m, values)
		m.doubt(and(m.has(m.lost), operator(m.merged[least], "<>", value)))
		return value
	}
}
