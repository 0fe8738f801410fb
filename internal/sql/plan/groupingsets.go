package plan

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// Replicate outputs each row once for each grouping set, so that one Aggregate can
// group by them all. Its output is its input's columns, a copy of Keys, and the tags.
type Replicate struct {
	header
	Keys []ir.Column
	Sets []GroupingSet
}

// GroupingSet is what a Replicate adds to the rows of one set.
type GroupingSet struct {
	// Has marks the keys that are copied. The others are NULL.
	Has []bool
	// Tags has the set's number, the value of each GROUPING, and true. A set with no keys
	// must form a group whatever the input, so it gets one more row, in which that is false
	// and the input's columns are NULL, and which no aggregate takes.
	Tags []int64
}

// IsEmpty reports whether the set has no keys.
func (s GroupingSet) IsEmpty() bool { return !slices.Contains(s.Has, true) }

// groupBySets makes an Aggregate, planned for all the keys of q, group by each of its sets.
func (p *planner) groupBySets(n *Aggregate, q *ir.Query) {
	in, keys, sets := n.inputs[0], ir.ColumnsOf(q.GroupBy), q.Sets
	if sets == nil {
		sets = [][]int{nil}
		for i := range keys {
			sets[0] = append(sets[0], i)
		}
	}
	copies, groups := &Replicate{Keys: n.Keys}, 0.0
	for number, set := range sets {
		copies.Sets = append(copies.Sets, newGroupingSet(q, number, set))
		exprs := make([]ir.Expr, len(set))
		for i, key := range set {
			exprs[i] = q.GroupBy[key].Expr
		}
		groups += p.groups(exprs, in.Rows())
	}
	keys = append(keys, p.newColumn("grouping set", sqltype.Int4))
	for _, g := range q.Groupings {
		keys = append(keys, g.Column)
	}
	isRow := p.newColumn("is_row", sqltype.Bool)
	copies.header = header{slices.Concat(in.Output(), keys, []ir.Column{isRow}), in.Rows() * float64(len(sets)), []Node{in}}
	for i, call := range n.Calls {
		if call.Filter.ID == 0 && slices.ContainsFunc(copies.Sets, GroupingSet.IsEmpty) {
			n.Calls[i].Filter = isRow
		}
	}
	n.Keys, n.header = keys, header{slices.Concat(keys, n.output[len(q.GroupBy):]), groups, []Node{copies}}
}

func newGroupingSet(q *ir.Query, number int, keys []int) GroupingSet {
	set := GroupingSet{Has: make([]bool, len(q.GroupBy)), Tags: []int64{int64(number)}}
	for _, key := range keys {
		set.Has[key] = true
	}
	for _, g := range q.Groupings {
		var bits int64
		for _, key := range g.Keys {
			if bits <<= 1; !set.Has[key] {
				bits |= 1
			}
		}
		set.Tags = append(set.Tags, bits)
	}
	set.Tags = append(set.Tags, 1)
	return set
}

func describeSets(n *Replicate) []string {
	return detail("Sets", n.Sets, ", ", func(set GroupingSet) string {
		var names []string
		for i, key := range n.Keys {
			if set.Has[i] {
				names = append(names, key.Name)
			}
		}
		return "(" + strings.Join(names, ", ") + ")"
	})
}
