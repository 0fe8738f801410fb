package maintain

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// A grouping is a GROUP BY or a DISTINCT. Its state table has a row for each group, whatever
// HAVING says about it:
//
//	hash of the keys | keys ... | count of rows | other fields ...
//
// Groups are found by their hash alone. One that only shares its hash with a group that has
// changed is written again as it was.
type grouping struct {
	*builder
	from   ir.Source
	where  ir.Expr
	keys   []ir.Expr
	fields []*field
	// state is the scan by which the rest of the query reads the groups.
	state *ir.TableScan
}

// group returns a query that reads the keys and the aggregates from a new grouping's state.
func (p *Program) group(from ir.Source, where ir.Expr, keys []ir.Target, calls []*ir.Aggregate) (*ir.Query, error) {
	g := &grouping{builder: &p.builder, from: from, where: where}
	g.state = &ir.TableScan{Columns: []ir.Column{p.column(sqltype.Int8)}}
	out := &ir.Query{From: g.state}
	for _, key := range keys {
		c := p.column(key.Type)
		g.keys, g.state.Columns = append(g.keys, key.Expr), append(g.state.Columns, c)
		out.Targets = append(out.Targets, ir.Target{Column: key.Column, Expr: c.Ref()})
	}
	g.count(nil)
	for _, key := range g.keys {
		g.watchSpelling(key)
	}
	for _, call := range calls {
		value, err := g.maintain(call)
		if err != nil {
			return nil, err
		}
		out.Targets = append(out.Targets, ir.Target{Column: call.Column, Expr: value})
	}
	for _, c := range g.state.Columns {
		if err := checkStorable(c.Type); err != nil {
			return nil, err
		}
	}
	p.groupings = append(p.groupings, g)
	return out, nil
}

// groupScan is a scan of a table whose first columns are those of the state.
type groupScan struct {
	*ir.TableScan
	hash         ir.Column
	keys, fields []ir.Column
	// last is the column behind those, if there is one.
	last ir.Expr
}

func (g *grouping) scanGroups(table *catalog.Relation) groupScan {
	s := g.scan(table)
	return groupScan{s, s.Columns[0], s.Columns[1:][:len(g.keys)], s.Columns[1+len(g.keys):][:len(g.fields)], s.Columns[len(s.Columns)-1].Ref()}
}

func (s groupScan) state() []ir.Expr { return refs(s.Columns[:1+len(s.keys)+len(s.fields)]) }

// summarize gives the state that the rows of from would have by themselves. filter, and sign
// for one more column, may be nil.
func (g *grouping) summarize(from ir.Source, filter, sign ir.Expr) *ir.Query {
	a := g.aggregation(from, and(g.where, filter), g.keys)
	exprs := append([]ir.Expr{hashOf(a.keys()...)}, a.keys()...)
	for _, f := range g.fields {
		exprs = append(exprs, a.add(f.call))
	}
	if sign != nil {
		exprs = append(exprs, sign)
	}
	return a.giving(exprs...)
}

// updateState replaces the groups that some terms have rows for.
func (r *refresh) updateState(ctx context.Context, g *grouping, terms []term) error {
	queries := make([]*ir.Query, len(terms))
	for i, t := range terms {
		queries[i] = g.summarize(t.from, nil, t.sign())
	}
	parts, err := r.store(ctx, queries...)
	if parts == nil {
		return err
	}
	merged, err := r.store(ctx, g.merge(parts))
	if err != nil {
		return err
	}
	old, where := g.touchedBy(parts)
	if _, err := r.Delete(ctx, old.Relation, r.selection(old.TableScan, where, old.RowID.Ref())); err != nil || merged == nil {
		return err
	}
	s := g.scanGroups(merged)
	a := r.aggregation(s.TableScan, nil, nil)
	counts, err := r.Integers(ctx, a.giving(a.of("count", s.last), a.of("count", operator(s.fields[0].Ref(), "<", number(0)))))
	switch {
	case err != nil:
		return err
	case counts[1] != 0:
		return errMismatch
	case counts[0] != 0:
		return r.regroup(ctx, g, merged)
	}
	_, err = r.Insert(ctx, old.Relation, r.selection(s.TableScan, nil, s.state()...))
	return err
}

// touchedBy returns a scan of the state, and the condition for the groups that parts may change.
func (g *grouping) touchedBy(parts *catalog.Relation) (groupScan, ir.Expr) {
	old, changed := g.scanGroups(g.state.Relation), g.scanGroups(parts)
	return old, g.in(old.hash.Ref(), changed.TableScan, changed.hash, nil)
}

// merge gives the new state of each touched group that still has rows, and then whether that
// is in doubt, so that the group must be computed anew.
func (g *grouping) merge(parts *catalog.Relation) *ir.Query {
	old, touched := g.touchedBy(parts)
	changes := g.scanGroups(parts)
	columns := g.renumber(changes.Columns)
	union := &ir.SetOp{
		Kind: ir.Union, All: true, Columns: columns,
		Left:  g.selection(old.TableScan, touched, append(old.state(), number(0))...),
		Right: g.selection(changes.TableScan, nil, refs(changes.Columns)...),
	}
	keys, fields, sign := columns[1:][:len(g.keys)], columns[1+len(g.keys):], columns[len(columns)-1].Ref()
	m := &merging{
		aggregation: g.aggregation(union, nil, refs(keys)),
		lost:        operator(sign, "<", number(0)), notLost: operator(sign, ">=", number(0)), changed: operator(sign, "<>", number(0)),
		merged: map[*field]ir.Expr{},
	}
	exprs := append([]ir.Expr{hashOf(m.keys()...)}, m.keys()...)
	for i, f := range g.fields {
		m.merged[f] = f.merge(m, fields[i].Ref())
		exprs = append(exprs, m.merged[f])
	}
	// Without keys there is one group, rows or no rows.
	if len(g.keys) != 0 {
		m.Having = operator(m.merged[g.fields[0]], "<>", number(0))
	}
	return m.giving(append(exprs, isTrue(or(append(m.doubts, ir.Int(sqltype.Bool, 0))...)))...)
}

// regroup stores the merged groups, but computes from the inputs those that are in doubt, and
// those that share their hashes.
func (r *refresh) regroup(ctx context.Context, g *grouping, merged *catalog.Relation) error {
	all, marked := g.scanGroups(merged), g.scanGroups(merged)
	doubtful, err := r.store(ctx, r.selection(all.TableScan, r.in(all.hash.Ref(), marked.TableScan, marked.hash, marked.last), all.state()...))
	if err != nil {
		return err
	}
	s := g.scanGroups(doubtful)
	shares := &ir.Subquery{Kind: ir.Exists, Query: r.selection(s.TableScan, operator(s.hash.Ref(), "=", all.hash.Ref()))}
	settled := r.selection(all.TableScan, &ir.Logic{Op: ir.Not, Args: []ir.Expr{shares}}, all.state()...)
	groups, present, err := r.countPresent(ctx, s.TableScan, nil, s.keys)
	if err != nil {
		return err
	}
	// The tests of single keys let the planner use an index or skip blocks.
	var filters []ir.Expr
	for i, key := range g.keys {
		if _, isColumn := key.(*ir.Ref); isColumn && present[i] == groups {
			s := g.scanGroups(doubtful)
			filters = append(filters, r.in(key, s.TableScan, s.keys[i], nil))
		}
	}
	if exact := len(g.keys) == 1 && len(filters) == 1 && !slices.Contains(filters, nil); len(g.keys) != 0 && !exact {
		filters = append(filters, r.in(hashOf(g.keys...), s.TableScan, s.hash, nil))
	}
	_, err = r.insertAll(ctx, g.state.Relation, []*ir.Query{settled, g.summarize(g.from, and(filters...), nil)})
	return err
}
