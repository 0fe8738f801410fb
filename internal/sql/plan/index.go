package plan

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
)

// IndexPath is a way to find a Scan's rows in an index. Unless it has settled its
// conditions, the Filter above the scan tests them all the same, so the executor may
// read the table instead when a path that is neither exact nor ordered turns out to
// cover much of it.
type IndexPath struct {
	Index *catalog.Relation
	// Keys restricts the index's leading columns, and Low and High the next one.
	Keys      []KeyMatch
	Low, High IndexBound
	// Exact is set if each combination of keys finds at most one row.
	Exact bool
	// Settled, if positive, is the number of conditions on the scan, all of which
	// every row found is sure to meet.
	Settled int
	// Ordered is set if the rows must come in the index's order, or its reverse.
	Ordered, Backward bool
	// Supplies, unless nil, has for each of the scan's columns the index's column from which it
	// is read, or -1. Fetches lists the others, as the scan does.
	Supplies, Fetches []int
}

// KeyMatch lists the values that a column of an index may have.
type KeyMatch struct {
	// Values are the same for every row of the scan.
	Values []ir.Expr
	// Array, in their place, is an array of such values.
	Array ir.Expr
	// Null stands for IS NULL.
	Null bool
	// JoinKey, if positive, takes the values from that probe key, counted from 1,
	// of the join that the scan is the build side of.
	JoinKey int
}

// count returns the number of values, which for an array is a guess.
func (k KeyMatch) count() int {
	const elements = 10
	if k.Array != nil {
		return elements
	}
	return max(len(k.Values), 1)
}

// IndexBound is one end of a range. Its Value is nil if there is none.
type IndexBound struct {
	Value     ir.Expr
	Inclusive bool
}

// FromJoin reports whether the path is probed by a join.
func (p *IndexPath) FromJoin() bool {
	return slices.ContainsFunc(p.Keys, func(k KeyMatch) bool { return k.JoinKey > 0 })
}

// Only reports whether the index has all the columns of the scan.
func (p *IndexPath) Only() bool { return p.Supplies != nil && len(p.Fetches) == 0 }

// score ranks paths by how much of the key they restrict.
func (p *IndexPath) score() int {
	const exact, column, bound = 1 << 20, 16, 4
	score := column * len(p.Keys)
	for _, b := range []IndexBound{p.Low, p.High} {
		if b.Value != nil {
			score += bound
		}
	}
	if p.Index.Index.Predicate != "" {
		score += 2
	}
	if p.Exact {
		score += exact
	}
	if score > 0 && p.Only() {
		score++
	}
	return score
}

// access is what is asked of a scan.
type access struct {
	scan    *Scan
	filters []ir.Expr
	// joinKeys are the scan's side of a join's equalities.
	joinKeys []ir.Expr
	order    []ir.SortKey
}

// bestPath returns the best of the paths that accept takes, or nil.
func (p *planner) bestPath(a access, accept func(*IndexPath) bool) *IndexPath {
	var best *IndexPath
	for _, ix := range a.scan.source.Indexes {
		if ix.Predicate != nil && !bind.Implies(a.filters, ix.Predicate) {
			continue
		}
		path := a.path(ix)
		if !accept(path) || best != nil && path.score() <= best.score() {
			continue
		}
		if p.tables.CanUse(a.scan.Relation, ix.Relation) {
			best = path
		} else {
			p.plan.Transient = true
		}
	}
	return best
}

// use makes a scan take a path, if there is one.
func (p *planner) use(s *Scan, path *IndexPath) {
	if path == nil {
		return
	}
	s.Index, p.plan.IndexScans = path, append(p.plan.IndexScans, s)
	if path.Exact && !path.FromJoin() {
		s.rows = 1
		for _, k := range path.Keys {
			s.rows *= float64(k.count())
		}
	}
}

func (a access) path(ix ir.ScanIndex) *IndexPath {
	// Lists multiply, so past this many ranges further columns are left to the filter.
	const maxRanges = 10_000
	path, def := &IndexPath{Index: ix.Relation}, ix.Relation.Index
	ranges := 1
	for _, column := range ix.Columns[:def.Keys] {
		k, ok := a.match(column)
		if ranges *= k.count(); !ok || ranges > maxRanges && len(path.Keys) > 0 {
			path.Low, path.High = a.bounds(column)
			break
		}
		path.Keys = append(path.Keys, k)
	}
	path.Exact = def.Unique && len(path.Keys) == def.Keys && !slices.ContainsFunc(path.Keys, func(k KeyMatch) bool { return k.Null })
	if len(a.order) != 0 {
		path.Ordered, path.Backward = a.ordering(ix, path)
	}
	if path.Exact && !slices.ContainsFunc(a.filters, func(f ir.Expr) bool { return !a.settles(ix, path, f) }) {
		path.Settled = len(a.filters)
	}
	path.Supplies, path.Fetches = a.covering(ix)
	return path
}

// settles reports whether a key of the path is just the filter f: an equality with
// a value that cannot fail to compute.
func (a access) settles(ix ir.ScanIndex, path *IndexPath, f ir.Expr) bool {
	for i, k := range path.Keys {
		if comparison, value := a.comparison(f, ix.Columns[i]); comparison == ir.Equal && len(k.Values) == 1 && k.Values[0] == value {
			switch ir.Unlabelled(value).(type) {
			case *ir.Const, *ir.Param:
				return true
			}
		}
	}
	return false
}

// sameKey reports whether e is what an index column holds, with the same equality.
func sameKey(column, e ir.Expr) bool {
	column = ir.Unlabelled(column)
	a, b := column.Type(), e.Type()
	return a.Kind == b.Kind && a.Bytewise == b.Bytewise && a.Unsigned == b.Unsigned && bind.Equal(column, ir.Unlabelled(e))
}

// sameOrder is sameKey for what needs the index's order too.
func sameOrder(column, e ir.Expr) bool { return sameKey(column, e) && sameLanguage(column, e) }

func sameLanguage(x, y ir.Expr) bool {
	return collation.OrderOf(collation.Of(x.Type())) == collation.OrderOf(collation.Of(y.Type()))
}

// comparison reads e as a comparison of column with a value that is the same for
// every row of the scan.
func (a access) comparison(e, column ir.Expr) (ir.Comparison, ir.Expr) {
	c, ok := e.(*ir.Call)
	if !ok || c.Func.Comparison == ir.NoComparison || c.Func.Comparison != ir.Equal && !sameLanguage(column, c.Args[0]) {
		return ir.NoComparison, nil
	}
	fixed := func(e ir.Expr) bool { return !a.scan.own.usedBy(e) && !isVolatile(e) }
	switch {
	case sameKey(column, c.Args[0]) && fixed(c.Args[1]):
		return c.Func.Comparison, c.Args[1]
	case sameKey(column, c.Args[1]) && fixed(c.Args[0]):
		return mirrored[c.Func.Comparison], c.Args[0]
	}
	return ir.NoComparison, nil
}

// match finds the shortest list of values that the filters allow a column.
func (a access) match(column ir.Expr) (best KeyMatch, found bool) {
	for _, f := range a.filters {
		if is, ok := f.(*ir.Is); ok && is.Test == ir.IsNull && !is.Negate && sameKey(column, is.Arg) {
			return KeyMatch{Null: true}, true
		}
		if values := a.alternatives(f, column); values != nil && (!found || len(values) < best.count()) {
			best, found = KeyMatch{Values: values}, true
		} else if array := a.elements(f, column); array != nil && !found {
			best, found = KeyMatch{Array: array}, true
		}
	}
	if key := slices.IndexFunc(a.joinKeys, func(e ir.Expr) bool { return sameKey(column, e) }); key >= 0 && len(best.Values) != 1 {
		return KeyMatch{JoinKey: key + 1}, true
	}
	return best, found
}

// elements returns the array if e is column = ANY of one that is the same for every row.
func (a access) elements(e, column ir.Expr) ir.Expr {
	c, ok := e.(*ir.Call)
	if !ok || c.Func.Syntax != ir.AnySyntax || c.Func.Of.Comparison != ir.Equal || !sameKey(column, c.Args[0]) || a.scan.own.usedBy(c.Args[1]) || isVolatile(e) {
		return nil
	}
	return c.Args[1]
}

// alternatives returns the values if e is an equality on column, or an IN or an
// OR of such.
func (a access) alternatives(e, column ir.Expr) []ir.Expr {
	tests := []ir.Expr{e}
	if in, ok := e.(*ir.In); ok && sameKey(column, in.Operand.Expr) {
		tests, column = in.Tests, in.Operand.Ref()
	} else if or, ok := e.(*ir.Logic); ok && or.Op == ir.Or {
		tests = or.Args
	}
	var values []ir.Expr
	for _, test := range tests {
		comparison, value := a.comparison(test, column)
		if comparison != ir.Equal {
			return nil
		}
		values = append(values, value)
	}
	return values
}

func (a access) bounds(column ir.Expr) (low, high IndexBound) {
	for _, f := range a.filters {
		switch comparison, value := a.comparison(f, column); comparison {
		case ir.Greater, ir.GreaterOrEqual:
			low = IndexBound{value, comparison == ir.GreaterOrEqual}
		case ir.Less, ir.LessOrEqual:
			high = IndexBound{value, comparison == ir.LessOrEqual}
		}
	}
	return low, high
}

// ordering reports whether an index gives the order asked for, and in which
// direction. Columns that have a single value do not count.
func (a access) ordering(ix ir.ScanIndex, path *IndexPath) (ordered, backward bool) {
	def := ix.Relation.Index
	single := func(i int) bool { return i < len(path.Keys) && path.Keys[i].count() == 1 }
	next, directed := 0, false
	for _, k := range a.order {
		at := slices.IndexFunc(ix.Columns[:def.Keys], func(c ir.Expr) bool { return sameOrder(c, k.Expr) })
		if at >= 0 && (at < next || single(at)) {
			continue
		}
		for single(next) {
			next++
		}
		if at != next {
			return false, false
		}
		reversed := k.Desc != def.Columns[at].Desc
		if reversed != (k.NullsFirst != def.Columns[at].NullsFirst) || directed && reversed != backward {
			return false, false
		}
		next, directed, backward = next+1, true, reversed
	}
	return true, backward
}

// covering divides the scan's columns between the index and the table. Decoding a key costs more
// than a cached value, so the index supplies only some of them only if fetches miss the cache.
func (a access) covering(ix ir.ScanIndex) (supplies, fetches []int) {
	supplies = make([]int, len(a.scan.Columns))
	for i, id := range a.scan.Columns {
		if supplies[i] = slices.IndexFunc(ix.Relation.Index.Columns, func(c catalog.IndexColumn) bool { return c.Column == id }); supplies[i] < 0 {
			fetches = append(fetches, id)
		}
	}
	if len(fetches) > 0 && (a.scan.Misses == 0 || len(fetches) == len(supplies)) {
		return nil, a.scan.Columns
	}
	return supplies, fetches
}

// scanUnder returns the scan that n is, perhaps under a filter, and that filter's
// conditions.
func scanUnder(n Node) (*Scan, []ir.Expr) {
	var conditions []ir.Expr
	if f, ok := n.(*Filter); ok {
		n, conditions = f.inputs[0], f.Conditions
	}
	s, _ := n.(*Scan)
	return s, conditions
}

// orderBy tries to make n produce its rows in an order. Reading a whole table
// through an index pays only if few rows are wanted.
func (p *planner) orderBy(n Node, order []ir.SortKey, few bool) bool {
	s, filters := scanUnder(n)
	if s == nil {
		return false
	}
	path := p.bestPath(access{scan: s, filters: filters, order: order}, func(path *IndexPath) bool {
		switch {
		case !path.Ordered:
			return false
		case s.Index == nil:
			return few
		}
		return path.Index == s.Index.Index && (few || len(path.Keys) > 0) || few && len(path.Keys) >= len(s.Index.Keys) && !s.Index.Exact
	})
	p.use(s, path)
	return path != nil
}

// lookUpPath returns a way for n to find just the rows whose keys a join's other side
// has, if that is cheaper than reading them all.
func (p *planner) lookUpPath(n Node, keys []ir.Expr, otherRows float64) *IndexPath {
	s, filters := scanUnder(n)
	if s == nil || otherRows*lookupCost >= s.rows*scanCost || s.Index != nil && s.Index.Ordered {
		return nil
	}
	path := p.bestPath(access{scan: s, filters: filters, joinKeys: keys}, (*IndexPath).FromJoin)
	if path == nil || otherRows*s.lookupCost(path) >= s.rows*scanCost {
		return nil
	} else if path.Exact {
		return path
	}
	found := otherRows * s.rows
	for _, k := range path.Keys {
		if k.JoinKey > 0 {
			found /= p.distinctIn(s, keys[k.JoinKey-1])
		}
	}
	if s.Index != nil && found > n.Rows() || found*s.lookupCost(path) >= s.rows*scanCost {
		return nil
	}
	return path
}

// lookupCost is that of one row that a path finds.
func (s *Scan) lookupCost(path *IndexPath) float64 {
	if path.Only() {
		return lookupCost
	}
	return lookupCost + scanCost*s.Misses
}

// lookUp makes n take the path of lookUpPath, if there is one.
func (p *planner) lookUp(n Node, keys []ir.Expr, otherRows float64) bool {
	path := p.lookUpPath(n, keys, otherRows)
	if path != nil {
		s, _ := scanUnder(n)
		p.use(s, path)
	}
	return path != nil
}

// extreme narrows the input of a lone min or max to the first row of an index.
func (p *planner) extreme(in Node, a *ir.Aggregate) Node {
	if a.Func.Name != "min" && a.Func.Name != "max" || a.Filter != nil {
		return in
	}
	s, filters := scanUnder(in)
	for _, nullsFirst := range []bool{false, true} {
		if p.orderBy(in, []ir.SortKey{{Expr: a.Args[0], Desc: a.Func.Name == "max", NullsFirst: nullsFirst}}, true) {
			present := p.filter(s, append(slices.Clip(filters), &ir.Is{Arg: a.Args[0], Test: ir.IsNull, Negate: true}))
			return firstRow(present)
		}
	}
	return in
}
