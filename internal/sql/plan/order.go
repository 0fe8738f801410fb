package plan

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// Costs, in units of probing a hash table with one row.
const (
	scanCost   = 0.3
	buildCost  = 2
	lookupCost = 75
)

// exhaustive is the number of trees among which every order of joins is tried.
const exhaustive = 8

// tree is a way to join some items.
type tree struct {
	// A leaf has an item, and any other tree two sides.
	item        *item
	left, right *tree
	has         []bool
	rows, cost  float64
	// blind counts the joins that have no condition.
	blind int
}

func (t *tree) kind() joinKind {
	if t.item == nil {
		return innerJoin
	}
	return t.item.kind
}

func (t *tree) hasAll(items []*item) bool {
	return !slices.ContainsFunc(items, func(it *item) bool { return !t.has[it.number] })
}

// member returns the member of a class that stands for it in t. That of the largest
// item is the one at which a join's keys can rule out most rows early.
func (t *tree) member(c *class) (best *member, distinct float64) {
	for i := range c.members {
		if m := &c.members[i]; t.has[m.item.number] {
			if best == nil || m.distinct < distinct {
				distinct = m.distinct
			}
			if best == nil || m.item.node.Rows() > best.item.node.Rows() {
				best = m
			}
		}
	}
	return best, distinct
}

// order joins the pairs with the smallest results until few trees are left, and then
// finds the cheapest way to join those.
func (g *graph) order() *tree {
	trees := make([]*tree, len(g.items))
	for i, it := range g.items {
		trees[i] = &tree{item: it, has: make([]bool, len(trees)), rows: it.node.Rows(), cost: scanCost * unfiltered(it.node)}
		trees[i].has[i] = true
	}
	known := map[[2]*tree]*tree{}
	for len(trees) > exhaustive {
		var best *tree
		for _, a := range trees {
			g.p.check()
			for _, b := range trees {
				t, ok := known[[2]*tree{a, b}]
				if !ok && a != b {
					t = g.estimate(a, b)
					known[[2]*tree{a, b}] = t
				}
				if t != nil && (best == nil || cmp.Or(t.newlyBlind()-best.newlyBlind(), cmp.Compare(t.rows, best.rows)) < 0) {
					best = t
				}
			}
		}
		trees = append(slices.DeleteFunc(trees, func(t *tree) bool { return t == best.left || t == best.right }), best.complete())
	}
	best := make([]*tree, 1<<len(trees))
	for set := 1; set < len(best); set++ {
		if set&(set-1) == 0 {
			best[set] = trees[bits.TrailingZeros(uint(set))]
			continue
		}
		var found *tree
		for right := (set - 1) & set; right > 0; right = (right - 1) & set {
			a, b := best[set^right], best[right]
			// An inner join is the same either way round.
			if a == nil || b == nil || b.kind() == innerJoin && right < set^right {
				continue
			}
			if t := g.estimate(a, b); t != nil && (found == nil || cmp.Or(t.blind-found.blind, cmp.Compare(t.cost, found.cost)) < 0) {
				found = t
			}
		}
		if found != nil {
			best[set] = found.complete()
		}
	}
	return best[len(best)-1]
}

func (t *tree) newlyBlind() int { return t.blind - t.left.blind - t.right.blind }

func (t *tree) complete() *tree {
	t.has = slices.Clone(t.left.has)
	for i, has := range t.right.has {
		t.has[i] = t.has[i] || has
	}
	return t
}

// completedBy reports whether joining a with b is what lets a condition be tested.
func (c *condition) completedBy(a, b *tree) bool {
	inA, inB := false, false
	for _, it := range c.items {
		if !a.has[it.number] && !b.has[it.number] {
			return false
		}
		inA, inB = inA || a.has[it.number], inB || b.has[it.number]
	}
	return inB && (inA || b.kind() != innerJoin)
}

// estimate returns the join of a with b, or nil if they cannot be joined so.
func (g *graph) estimate(a, b *tree) *tree {
	if g.p.check(); a.kind() != innerJoin || b.item != nil && !a.hasAll(b.item.after) {
		return nil
	}
	t := &tree{left: a, right: b, blind: a.blind + b.blind}
	var aKeys, bKeys []ir.Expr
	connected := true
	if b.kind() == innerJoin {
		var share float64
		aKeys, bKeys, share = g.keys(a, b)
		t.rows, connected = a.rows*b.rows*share, len(aKeys) != 0
	} else {
		bKeys, t.rows = g.matches(a, b.item)
	}
	hashed := len(bKeys) != 0
	for i := range g.conditions {
		if c := &g.conditions[i]; c.completedBy(a, b) {
			_, equal := equality(c.expr)
			t.rows, connected, hashed = t.rows*c.share, true, hashed || equal
		}
	}
	if !connected {
		t.blind++
	}
	t.rows = min(max(t.rows, 1), 1e30)
	t.cost = a.cost + b.cost + max(a.rows, b.rows) + buildCost*min(a.rows, b.rows)
	if !hashed {
		// A guess of one row is too often wrong to make this look free.
		t.cost += (a.rows + 10) * (b.rows + 10)
	} else if cost, ok := g.lookingUp(a, b, bKeys, t.rows); ok {
		t.cost = min(t.cost, cost)
	} else if cost, ok := g.lookingUp(b, a, aKeys, t.rows); ok {
		t.cost = min(t.cost, cost)
	}
	t.cost += t.rows
	return t
}

// lookingUp returns the cost of a join that finds so many rows of inner in an index, if one can.
func (g *graph) lookingUp(outer, inner *tree, keys []ir.Expr, rows float64) (cost float64, ok bool) {
	if inner.item == nil || len(keys) == 0 {
		return 0, false
	}
	path := g.p.lookUpPath(inner.item.node, keys, outer.rows)
	if path == nil {
		return 0, false
	}
	s, _ := scanUnder(inner.item.node)
	return outer.cost + s.lookupCost(path)*max(outer.rows, rows), true
}

// keys returns the two sides of the equalities between a and b, and the share of
// pairs that meet them.
func (g *graph) keys(a, b *tree) (aKeys, bKeys []ir.Expr, share float64) {
	combinations, most, aRows, bRows := 1.0, 1.0, 1.0, 1.0
	for _, c := range g.classes {
		x, xDistinct := a.member(c)
		y, yDistinct := b.member(c)
		if x != nil && y != nil {
			aKeys, bKeys = append(aKeys, x.expr), append(bKeys, y.expr)
			combinations, most = combinations*max(xDistinct, yDistinct), max(most, xDistinct, yDistinct)
			aRows, bRows = max(aRows, unfiltered(x.item.node)), max(bRows, unfiltered(y.item.node))
		}
	}
	// Several columns are taken for a key of the smaller table, not for independent.
	return aKeys, bKeys, 1 / max(most, min(combinations, aRows, bRows))
}

// matches returns an item's keys in its outer, semi or anti join with t, and the rows
// of that join.
func (g *graph) matches(t *tree, it *item) (keys []ir.Expr, rows float64) {
	if it.fanout == 0 {
		left := Columns{}
		for _, other := range it.after {
			left = left.with(exprsOf(passThrough(other.node.Output()))...)
		}
		leftKeys, keys, rest := equalities(it.on, left, setOf(it.node.Output()))
		distinct := 1.0
		for i, key := range keys {
			own := g.p.distinctIn(it.node, key)
			distinct = max(distinct, own, g.p.distinctIn(g.itemsOf(leftKeys[i])[0].node, leftKeys[i]))
		}
		it.keys, it.fanout = keys, max(it.node.Rows()/distinct*g.p.selectivity(rest), 1e-12)
	}
	switch it.kind {
	case leftJoin:
		return it.keys, t.rows * max(it.fanout, 1)
	case semiJoin:
		return it.keys, t.rows * min(it.fanout, 1)
	}
	return it.keys, t.rows * max(1-it.fanout, 0.2)
}

// plan makes the nodes of a tree, to produce the columns in need.
func (t *tree) plan(g *graph, need Columns) Node {
	if t.item != nil {
		return t.item.node
	}
	var on, after []ir.Expr
	for _, c := range g.classes {
		x, _ := t.left.member(c)
		y, _ := t.right.member(c)
		if x == nil || y == nil {
			continue
		}
		if c.uniform() {
			on = append(on, &ir.Call{Func: c.equal.Func, Args: []ir.Expr{x.expr, y.expr}, T: c.equal.T})
		} else {
			on = append(on, c.equal)
		}
	}
	for _, c := range g.conditions {
		if c.completedBy(t.left, t.right) {
			after = append(after, c.expr)
		}
	}
	kind := t.right.kind()
	if kind == innerJoin {
		on, after = append(on, after...), nil
	} else {
		on = t.right.item.on
	}
	need = need.with(after...)
	below := need.with(on...)
	return g.p.filter(g.p.hashJoin(kind, t.left.plan(g, below), t.right.plan(g, below), on, need, t.rows), after)
}
